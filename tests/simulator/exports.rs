//! What the simulated libraries export, against the registry.

use std::collections::BTreeSet;
use std::process::Command;

use gpushim_sys::{cuda, cudart, cufile, nvml};

use crate::support::{run, staged};

#[test]
fn each_library_exports_every_function_in_the_registry() {
    for (library, entry_points) in [
        ("libcuda.so.1", cuda::ENTRY_POINTS),
        ("libcudart.so", cudart::ENTRY_POINTS),
        ("libnvidia-ml.so.1", nvml::ENTRY_POINTS),
        ("libcufile.so.0", cufile::ENTRY_POINTS),
    ] {
        let path = staged(&format!("lib/gpushim/sim/{library}"));
        let listing = run(Command::new("nm").args(["-D", "--defined-only"]).arg(path));
        let symbols = listing.lines().filter_map(|line| line.rsplit(' ').next());
        let exported: BTreeSet<_> =
            symbols.filter(|name| !name.starts_with("gpushim_sim_") && !name.starts_with("__cuda")).collect();
        let listed: BTreeSet<_> = entry_points.iter().map(|entry| entry.symbol.to_str().unwrap()).collect();
        assert_eq!(exported.symmetric_difference(&listed).collect::<Vec<_>>(), [&""; 0], "{library}");
    }
}
