//! A vendor library that is missing, incomplete or the wrong one.

use std::os::unix::fs::symlink;

use crate::scene::Scene;
use crate::support::assert_has;
use crate::support::machine::Machine;

#[test]
fn a_missing_driver_beside_a_loaded_module() {
    let mut scene = Scene::on(Machine::without("cuda"));
    for (changes, expected) in [
        ("", "install the package with libcuda.so.580.95.05"),
        (".dockerenv=; -dev", "Cause: this container was started without the GPU"),
        (
            ".dockerenv=; $NVIDIA_DRIVER_CAPABILITIES=utility,video",
            "is \"utility,video\", which lacks compute",
        ),
        (".dockerenv=; $NVIDIA_DRIVER_CAPABILITIES=all", "device nodes, but not the host's libcuda"),
        ("-sys/module; -proc/driver", "lists them). Install the NVIDIA driver"),
    ] {
        let said = scene.change(&format!("$LD_LIBRARY_PATH=; {changes}")).probe(&["init", "cuda"]);
        for line in said.lines().take(2) {
            assert_has(line, "GPUSHIM_ERROR_LIBRARY_NOT_FOUND");
            assert_has(line, expected);
        }
    }
}

#[test]
fn a_driver_of_another_release_than_the_module() {
    let mut scene = Scene::on(Machine::without("cuda"));
    for (folder, release) in [("new", "580.126.09"), ("old", "570.86.16"), ("right", "580.95.05")] {
        let name = format!("libcuda.so.{release}");
        scene.machine.library(&format!("{folder}/{name}"), &["-DINIT_RESULT=803"]);
        symlink(name, scene.machine.path(&format!("{folder}/libcuda.so.1"))).unwrap();
    }
    let status = "GPUSHIM_ERROR_LIBRARY_UNUSABLE";
    scene.expect(
        803,
        &[
            (
                "$LD_LIBRARY_PATH=@/new",
                &[
                    status,
                    "libcuda.so.580.126.09, and the module's release is 580.95.05",
                    "Next step: reboot",
                ],
            ),
            ("$LD_LIBRARY_PATH=@/old", &["Next step: install the libcuda of the kernel module's release"]),
            ("$LD_LIBRARY_PATH=@/new; .dockerenv=", &["remove the driver from the container's image"]),
            (
                "$GPUSHIM_LIBCUDA=@/new; $LD_LIBRARY_PATH=@/old:@/right",
                &["put @/right first on LD_LIBRARY_PATH"],
            ),
            ("$LD_LIBRARY_PATH=@/new:@/right", &["Next step: reboot"]),
        ],
    );
}

#[test]
fn on_wsl_a_distributions_driver_gives_way() {
    let machine = Machine::without("cuda");
    machine.library("distribution/libcuda.so.1", &["-DVERSION=12020", "-DINIT_RESULT=100"]);
    machine.library("layer/wsl/lib/libcuda.so.1", &[]);
    let on_wsl = |steps| {
        let mount = "mount -t overlay none -o lowerdir=@/layer:/usr/lib /usr/lib";
        machine.with_mounts(&format!("{mount}; LD_LIBRARY_PATH=@/distribution @/probe {steps}"))
    };
    let said = on_wsl("init cuda");
    assert_has(&said, "cuInit(0) of driver 12020\ncuInit(0) of driver 12040\ninit: GPUSHIM_OK");
    assert_has(&said, "path=/usr/lib/wsl/lib/libcuda.so.1");
    assert_has(&said, "gpushim warn: @/distribution/libcuda.so.1 fails cuInit");
    let said = on_wsl("libcuda.so.1 init");
    assert_has(&said, "init: GPUSHIM_ERROR_NO_DEVICE");
    assert_has(&said, "Next step: put /usr/lib/wsl/lib first on LD_LIBRARY_PATH");
    let elsewhere = machine.probe(&[("LD_LIBRARY_PATH", "@/distribution:@/layer/wsl/lib")], &["init"]);
    assert!(elsewhere.contains("GPUSHIM_ERROR_NO_DEVICE") && !elsewhere.contains("12040"), "{elsewhere}");
}

#[test]
fn an_incomplete_libgdrapi_is_passed_over() {
    let machine = Machine::new();
    machine.library("partial/libgdrapi.so.2", &["-DWITHOUT_MAP"]);
    machine.library("whole/libgdrapi.so.2", &[]);
    let said = machine.probe(&[("LD_LIBRARY_PATH", "@/partial:@/whole")], &["gdrapi"]);
    assert_has(&said, "@/partial/libgdrapi.so.2 [LD_LIBRARY_PATH or run path] lacks the symbol gdr_map");
    assert_has(&said, "path=@/whole/libgdrapi.so.2");
}
