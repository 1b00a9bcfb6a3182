//! Hosts that load and unload the library at awkward moments.

use std::path::Path;
use std::process::Command;

use crate::support::{compiler, fixture, link_flags, nvidia_headers, run, staged, write};

fn on_simulator(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")).env("GPUSHIM_THREADS", "3");
    command
}

#[test]
fn it_survives_dlclose() {
    let scratch = tempfile::tempdir().unwrap();
    let program = scratch.path().join("unloader");
    run(compiler("gnu11").arg(fixture("unloader.c")).arg("-o").arg(&program).arg("-ldl"));
    let output = run(Command::new(program)
        .arg(staged("lib/libgpushim.so.1"))
        .env_clear()
        .env("GPUSHIM_THREADS", "2")
        .env("GPUSHIM_LIBCUDA", staged("lib/gpushim/sim")));
    assert_eq!(output, "16 MiB staged\n32 MiB staged\n");
}

#[test]
fn dlclose_during_any_vendor_call_does_no_harm() {
    let scratch = tempfile::tempdir().unwrap();
    let (program, data) = (scratch.path().join("host"), scratch.path().join("data"));
    write(&data, (0..2_u32 << 20).flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    run(compiler("gnu11")
        .arg("-isystem")
        .arg(nvidia_headers(12))
        .arg(fixture("busy_unloader.c"))
        .args(["-rdynamic", "-pthread", "-ldl", "-o"])
        .arg(&program));
    let libraries = ["lib/libgpushim.so.1", "lib/gpushim/preload/libcufile.so.0"].map(staged);
    let moments = run(on_simulator(&program).args(libraries).arg(data));
    assert!(moments.trim().parse::<u32>().unwrap() > 20, "{moments}");
}

#[test]
fn a_plugin_may_transfer_from_its_constructor_and_destructor() {
    let scratch = tempfile::tempdir().unwrap();
    let (program, plugin) = (scratch.path().join("host"), scratch.path().join("plugin.so"));
    let source = fixture("eager_plugin.c");
    run(compiler("gnu11").arg(&source).args(["-DHOST", "-ldl", "-o"]).arg(&program));
    run(compiler("gnu11").arg(&source).args(["-shared", "-fPIC", "-o"]).arg(&plugin).args(link_flags()));
    for moments in ["opening\n", "closing\n", "opening\nclosing\n"] {
        assert_eq!(
            run(on_simulator(&program).arg(&plugin).env("MOMENTS", moments).current_dir(&scratch)),
            moments
        );
    }
}
