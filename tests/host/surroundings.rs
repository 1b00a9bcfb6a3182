//! What depends on the process and machine around the library.

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, link_flags, run, staged};

#[test]
fn a_failed_gdr_open_tells_no_device_node_from_no_permission() {
    let machine = Machine::new();
    // The inner namespace takes away the right to ignore a file's mode.
    let probe = format!(
        "GPUSHIM_SIM_WITHOUT=gdrcopy LD_LIBRARY_PATH='{}' unshare -U @/probe gdrcopy",
        staged("lib/gpushim/sim").display()
    );
    let script = format!(
        "mount -t tmpfs none /dev; {probe}; touch /dev/gdrdrv; {probe}; chmod 0 /dev/gdrdrv; {probe}"
    );
    let output = machine.with_mounts(&script);
    let lines: Vec<_> = output.lines().collect();
    assert_has(
        lines[0],
        "GPUSHIM_ERROR_UNSUPPORTED gpushim_check: libgdrapi 2.6 is installed, but /dev/gdrdrv does not exist",
    );
    assert_has(
        lines[1],
        "GPUSHIM_ERROR_DRIVER gpushim_check: libgdrapi 2.6 refused the gdrdrv kernel module",
    );
    assert_has(
        lines[2],
        "GPUSHIM_ERROR_PERMISSION_DENIED gpushim_check: there is no permission to open /dev/gdrdrv",
    );
}

#[test]
fn cufile_is_chosen_only_with_its_kernel_module() {
    let machine = Machine::new();
    // No page of a sparse file is in the cache.
    std::fs::File::create(machine.path("cold")).unwrap().set_len(16 << 20).unwrap();
    let probe = format!("LD_LIBRARY_PATH='{}' @/probe read=@/cold", staged("lib/gpushim/sim").display());
    let with_module = format!("mount -t tmpfs none /dev; touch /dev/nvidia-fs0; {probe}; rm /dev/nvidia-fs0");
    let output =
        machine.with_mounts(&format!("{with_module}; truncate -s 0 @/cold; truncate -s 16M @/cold; {probe}"));
    assert_has(&output, "16777216 bytes by route 3: GPUDirect Storage is present\n");
    assert_has(&output, ": the data is not in the page cache");
}

#[test]
fn a_hosts_own_path_variable_counts_after_a_failed_search() {
    let machine = Machine::without("cuda");
    let mut command = compiler("c++11");
    run(command
        .args(["-shared", "-fPIC", "-DCALLS", "-DMINOR=2", "-o"])
        .arg(machine.path("host"))
        .arg(fixture("nvshmem_host.cpp"))
        .args(link_flags()));
    let output = machine
        .probe(&[("NVSHMEM_CUDA_PATH", staged("lib/gpushim/sim").to_str().unwrap())], &["init", "@/host"]);
    assert_has(&output, "init: GPUSHIM_ERROR_LIBRARY_NOT_FOUND");
    assert_has(&output, "result 0, 34 slots");
}
