//! Random sequences of calls give the same bytes and result codes with the layer as without.

use std::process::Command;

use crate::support::{assert_has, repository, run, staged};

#[test]
fn the_layer_changes_no_byte_and_no_result() {
    let mut command = Command::new(repository().join("c_tests/layer/differential/compare.sh"));
    let output = run(command.arg("--sim").arg(staged("")).args(["150", "1", "2", "3"]));
    assert_eq!(output.matches("agree").count(), 3, "{output}");
    assert_has(&output, "through the engine");
}
