//! `--mappable`, on a machine without GDRCopy's kernel module.

use crate::shell;
use crate::support::assert_has;
use crate::support::machine::Machine;

const RUN: &str =
    "GPUSHIM_SIM_WITHOUT=gdrcopy LD_PRELOAD=$lib/gpushim/sim/libnvidia-module.so $gpushim run --sim";

#[test]
fn ordinary_allocations_can_be_mapped() {
    let machine = Machine::new();
    assert_eq!(
        shell(&machine, &format!("{RUN} $ordinary start map || true")).lines().next(),
        Some("!session gave 1")
    );
    assert_eq!(
        shell(&machine, &format!("{RUN} --mappable $ordinary start map map_created copy")),
        "mapped\nmapped\ncopied\n"
    );
}

#[test]
fn the_memory_behaves_as_what_the_program_asked_for() {
    let machine = Machine::new();
    let inspect =
        |option| shell(&machine, &format!("GPUSHIM_LOG=off {RUN} {option} $ordinary start inspect"));
    assert_has(&inspect(""), "type 0 after its context's end, 2 after another's, 0 after a reset");
    assert_eq!(inspect("--mappable"), inspect(""));
}

#[test]
fn peer_access_covers_earlier_and_later_allocations() {
    let output = shell(&Machine::new(), &format!("{RUN} --mappable $ordinary start reach_peer"));
    assert_eq!(output, "the peer's access is 3 and 3\n");
}

#[test]
fn where_no_window_works_the_program_runs_with_a_warning() {
    let output =
        shell(&Machine::new(), &format!("GPUSHIM_GDR=off {RUN} --mappable $ordinary start copy copy"));
    assert!(output.starts_with("copied\ncopied\n"), "{output}");
    assert_eq!(output.matches("will not be mappable").count(), 1, "{output}");
}

#[test]
fn a_capture_forbids_the_same_calls_and_the_rest_get_mappable_memory() {
    let machine = Machine::new();
    let results = |option| shell(&machine, &format!("{RUN} {option} $ordinary start allocate_in_captures"));
    assert!(results("").starts_with("900 901 0 0\n900 901 0 0\n"));
    assert_eq!(results("--mappable"), results(""));
    assert_eq!(shell(&machine, &format!("{RUN} --mappable $ordinary start map_from_capture")), "mapped\n");
}

#[test]
fn each_buffer_has_an_id_of_its_own_and_a_fault_sticks() {
    let machine = Machine::new();
    for option in ["", "--mappable"] {
        let output =
            shell(&machine, &format!("{RUN} {option} $ordinary start compare_ids allocate_after_fault"));
        assert_eq!(output, "the ids differ: 1 1 1\n700 700 700\n", "{option}");
    }
}

#[test]
fn a_save_from_a_thread_without_a_context_follows_the_owners_default_stream() {
    let output = shell(&Machine::new(), &format!("{RUN} --mappable $ordinary start save_elsewhere"));
    assert_eq!(output, "saved 7\n");
}
