//! Each cause is named when its evidence is there, and not otherwise.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use crate::scene::Scene;
use crate::support::{assert_has, compiler, run, skip, staged, write};

const NOT_FOUND: &str = "Cause: not found";
const NO_MODULE: &str = "-dev; -sys/module; -proc/driver";
const GPU_EVENTS: &str = "sys/bus/pci/devices/0000:17:00.0/uevent";

#[test]
fn every_code_that_is_documented_or_known_gets_its_usual_causes() {
    let mut scene = Scene::new();
    for code in [1, 4, 34, 101, 102, 214, 220, 302, 303, 500, 800, 801, 805, 806, 807, 808, 809, 810, 909] {
        scene.expect(code, &[("", &["Cause: not found; this code is known to come from "])]);
    }
}

#[test]
fn a_healthy_machine_is_not_blamed() {
    let mut scene = Scene::new();
    for code in [2, 3, 46, 100, 101, 304, 802, 999] {
        let evidence = "580.95.05 is loaded, this process can open 2 GPU device nodes, and CUDA_VISIBLE_DEVICES is not set";
        scene.expect(code, &[("", &[NOT_FOUND, evidence])]);
    }
}

#[test]
fn the_uvm_node() {
    Scene::new().expect(
        999,
        &[
            (
                "-dev/nvidia-uvm; -sys/module/nvidia_uvm",
                &[
                    "GPUSHIM_ERROR_DRIVER",
                    "Cause: the nvidia_uvm kernel module",
                    "/dev/nvidia-uvm",
                    "load it with `sudo nvidia-modprobe -u",
                ],
            ),
            (
                "-dev/nvidia-uvm; -sys/module/nvidia_uvm; .dockerenv=",
                &["on the host, and start the container again"],
            ),
            ("-dev/nvidia-uvm", &["/dev/nvidia-uvm does not exist", "create the nodes"]),
            ("-dev/nvidia-uvm; -sys/module", &["/dev/nvidia-uvm does not exist"]),
            ("-dev/nvidia-uvm; $container=podman", &["`--device /dev/nvidia-uvm "]),
            ("-dev/nvidia-uvm; dev/nvidia-uvm/file=", &["/dev/nvidia-uvm is a folder"]),
            (
                "-dev/nvidia-uvm; dev/nvidia-uvm>/dev/null",
                &["major number is 1, but /proc/devices gives the module 509"],
            ),
            ("-dev/nvidia-uvm; dev/nvidia-uvm>/dev/null; proc/devices=  1 nvidia-uvm", &[NOT_FOUND]),
            (
                "dev/nvidia-uvm.errno=5",
                &["behind /dev/nvidia-uvm does not answer", "Input/output error", "modprobe -r nvidia_uvm"],
            ),
            ("dev/nvidia-uvm.errno=13", &["may not open /dev/nvidia-uvm", "it has mode 6"]),
            ("dev/nvidia-uvm.errno=1; .dockerenv=", &["device cgroup", "--device /dev/nvidia-uvm"]),
            ("-dev/nvidia-uvm; dev/nvmap=", &[NOT_FOUND]),
        ],
    );
}

#[test]
fn the_other_nodes() {
    Scene::new().expect(
        100,
        &[
            (
                "-dev; .dockerenv=",
                &["GPUSHIM_ERROR_NO_DEVICE", "/dev/nvidiactl does not exist", "--gpus all"],
            ),
            ("dev/nvidiactl.errno=13", &["may not open /dev/nvidiactl"]),
            ("-dev/nvidia0; -dev/nvidia1", &["no GPU has a device node here"]),
            ("dev/nvidia0.errno=1; dev/nvidia1.errno=1", &["does not allow /dev/nvidia0", "--gres=gpu:1"]),
            ("dev/nvidia0.errno=1", &[NOT_FOUND, "can open 1 GPU device node,"]),
        ],
    );
}

#[test]
fn the_remedy_for_a_forbidden_node_follows_its_mode_and_group() {
    let mut scene = Scene::new();
    scene.change("$GPUSHIM_SIM_FAIL=cuInit=100; dev/nvidiactl.errno=13");
    let node = scene.machine.path("root/dev/nvidiactl");
    // Only root needs this, and only root may do it.
    if node.metadata().unwrap().gid() == 0 && chown(&node, None, Some(44)).is_err() {
        skip("needs a group other than root's");
    }
    let join = format!("join group {}", node.metadata().unwrap().gid());
    for (mode, remedy) in [(0o600, "sudo chmod a+rw /dev/nvidiactl"), (0o660, &join), (0o666, "SELinux")] {
        std::fs::set_permissions(&node, PermissionsExt::from_mode(mode)).unwrap();
        assert_has(&scene.probe(&["init"]), remedy);
    }
}

#[test]
fn a_chroot_without_proc() {
    Scene::new().expect(304, &[("-proc/self", &["Cause: the driver needs /proc"])]);
}

#[test]
fn visible_devices() {
    let mut scene = Scene::new();
    let long = format!("$CUDA_VISIBLE_DEVICES={}", "é".repeat(5000));
    scene.expect(
        100,
        &[
            (
                "$CUDA_VISIBLE_DEVICES=",
                &[
                    "Cause: CUDA_VISIBLE_DEVICES hides every GPU",
                    "it is \"\", and an empty list",
                    "it takes GPU numbers",
                ],
            ),
            ("$CUDA_VISIBLE_DEVICES=all", &["it is \"all\", a word that only NVIDIA_VISIBLE_DEVICES"]),
            ("$CUDA_VISIBLE_DEVICES=-1,0", &["it is \"-1,0\", which does not start with"]),
            ("$CUDA_VISIBLE_DEVICES=“0”", &["which does not start with"]),
            ("$CUDA_VISIBLE_DEVICES='0,1'", &["the quote or bracket is part of the value"]),
            ("$CUDA_VISIBLE_DEVICES=2,0", &["Cause: CUDA_VISIBLE", "it is \"2,0\"", "numbers are 0 to 1"]),
            ("$CUDA_VISIBLE_DEVICES=57; -dev/nvidia-uvm", &["it is \"57\"", "numbers are 0 to 1"]),
            ("$CUDA_VISIBLE_DEVICES=1; -dev/nvidia0", &["only one GPU, whose number is 0"]),
            ("$CUDA_VISIBLE_DEVICES=1; dev/nvidia0.errno=1", &["only one GPU, whose number is 0"]),
            ("$CUDA_VISIBLE_DEVICES=2; dev/nvidia2=", &["numbers are 0 to 1"]),
            ("$CUDA_VISIBLE_DEVICES=1; -dev; dev/dxg=", &["Likely cause: CUDA_VISIBLE"]),
            ("$CUDA_VISIBLE_DEVICES=GPU-cc", &["has that UUID (the first has GPU-aa11)"]),
            (&long, &["é\"..., which", "with commas between them."]),
            ("$CUDA_VISIBLE_DEVICES=1,all", &[NOT_FOUND, "CUDA_VISIBLE_DEVICES is \"1,all\""]),
            ("$CUDA_VISIBLE_DEVICES=GPU-bb", &[NOT_FOUND]),
            (
                "$CUDA_VISIBLE_DEVICES=MIG-cc",
                &["Likely cause: CUDA_VISIBLE", "a MIG instance that may be gone"],
            ),
            ("$CUDA_VISIBLE_DEVICES=GPU-cc; -proc/driver/nvidia/gpus", &["Likely cause: CUDA_VISIBLE"]),
            (
                "$CUDA_VISIBLE_DEVICES=GPU-cc; proc/driver/nvidia/gpus/3/information=GPU UUID: GPU-????",
                &["Likely cause: CUDA_VISIBLE"],
            ),
            ("$CUDA_VISIBLE_DEVICES=1; -dev", &["/dev/nvidiactl does not exist"]),
        ],
    );
    scene.expect(
        101,
        &[
            ("$CUDA_VISIBLE_DEVICES=0,1, 0", &["names a GPU twice", "\"0,1, 0\""]),
            ("$CUDA_VISIBLE_DEVICES=0,-1,0", &[NOT_FOUND]),
        ],
    );
    let said = scene.change("$CUDA_VISIBLE_DEVICES=1,7,0").probe(&["device=1"]);
    assert_has(&said, "CUDA_VISIBLE_DEVICES is \"1,7,0\", and the driver ignores that list from \"7\" on");
}

#[test]
fn the_kernel_module() {
    let (unbound, none) = (format!("{NO_MODULE}; {GPU_EVENTS}="), format!("{NO_MODULE}; -sys/bus"));
    Scene::new().expect(
        100,
        &[
            (&unbound, &["the nvidia kernel module is not loaded", "GPU at 0000:17:00.0", "not been built"]),
            (
                &format!("{unbound}; sys/kernel/security/lockdown=none [integrity]"),
                &["Secure Boot", "mokutil"],
            ),
            (&format!("{unbound}; sys/kernel/security/lockdown=[none] integrity"), &["not been built"]),
            (&format!("{unbound}DRIVER=nouveau"), &["nouveau holds the GPU", "blacklist nouveau"]),
            (&format!("{GPU_EVENTS}=DRIVER=vfio-pci"), &["vfio-pci holds the GPU"]),
            (&none, &["no NVIDIA GPU is attached here", "compute node"]),
            (&format!("{none}; proc/sys/kernel/osrelease=4.4.0-Microsoft"), &["/dev/dxg does not exist"]),
            (&format!("{none}; dev/dxg="), &[NOT_FOUND]),
        ],
    );
}

#[test]
fn code_3_is_a_fork_only_in_a_child_that_inherited_the_driver() {
    let mut scene = Scene::new();
    let hmm = "sys/module/nvidia_uvm/parameters/uvm_disable_hmm=N";
    scene.expect(
        3,
        &[
            ("", &["GPUSHIM_ERROR_DRIVER", NOT_FOUND, "HMM", "MIG"]),
            (
                hmm,
                &["GPUSHIM_ERROR_DRIVER", "Likely cause: the nvidia_uvm module's HMM", "uvm_disable_hmm=1"],
            ),
            (&format!("{hmm}; proc/cmdline=ro nokaslr"), &[NOT_FOUND]),
            (
                &format!("{hmm}; proc/driver/nvidia/version=NVIDIA UNIX x86_64 Kernel Module  580.95.05"),
                &[NOT_FOUND],
            ),
        ],
    );
    scene.change("$GPUSHIM_SIM_FAIL=cuInit=3");
    for steps in [&["libcuda.so.1", "init"][..], &["fork", "init"], &["init", "fork", "cuda"]] {
        let said = scene.probe(steps);
        assert!(said.contains("init: GPUSHIM_ERROR_DRIVER") && !said.contains("fork"), "{said}");
    }
    for first in ["libcuda.so.1", "cuda"] {
        let said = scene.probe(&[first, "fork", "init"]);
        assert_has(&said, "init: GPUSHIM_ERROR_FORKED");
        assert_has(&said, "Likely cause: a fork after CUDA was initialised");
    }
}

#[test]
fn a_fork_before_the_library_was_loaded_is_seen() {
    const PYTHON: &str = "/usr/bin/python3";
    if !std::path::Path::new(PYTHON).exists() {
        skip(format!("needs {PYTHON}"));
    }
    let scene = Scene::new();
    let program = r#"import ctypes, os, sys
ctypes.CDLL("libcuda.so.1").cuInit(0)
if os.fork(): os.wait(); sys.exit()
library = ctypes.CDLL(sys.argv[1])
print(library.gpushim_set_device(0))"#;
    let mut python = std::process::Command::new(PYTHON);
    python.args(["-c", program]).arg(staged("lib/libgpushim.so.1"));
    let forked = gpushim::abi::native::status::gpushim_status::GPUSHIM_ERROR_FORKED as i32;
    assert_eq!(scene.machine.output(python, &scene.variables()), format!("{forked}\n"));
}

#[test]
fn limits_on_the_address_space() {
    let mut scene = Scene::new();
    write(&scene.machine.path("asan.c"), "void __asan_init(void) {}");
    let mut command = compiler("c99");
    run(command.args(["-shared", "-fPIC", "asan.c", "-o", "asan.so"]).current_dir(scene.machine.path("")));
    let sanitized = "$LD_PRELOAD=@/files.so:@/asan.so";
    scene.expect(
        2,
        &[
            (
                "proc/self/limits=Max address space  8589934592  unlimited  bytes",
                &["GPUSHIM_ERROR_OUT_OF_MEMORY", "`ulimit -v` is 8192 MiB"],
            ),
            (sanitized, &["Likely cause: AddressSanitizer", "add protect_shadow_gap=0"]),
            (&format!("{sanitized}; $ASAN_OPTIONS=verbosity=0:protect_shadow_gap=0"), &[NOT_FOUND]),
        ],
    );
}

#[test]
fn the_fabric_manager_mps_and_mig() {
    let mut scene = Scene::new();
    scene.expect(
        802,
        &[(
            "proc/driver/nvidia-nvswitch/devices/0000:05:00.0/information=",
            &["Cause: the NVSwitch fabric", "must match 580.95.05"],
        )],
    );
    let pipes = "$CUDA_MPS_PIPE_DIRECTORY=@/root/pipes";
    scene.expect(
        805,
        &[
            (&format!("{pipes}; pipes/control="), &["MPS daemon", "\"@/root/pipes\" holds"]),
            (pipes, &[NOT_FOUND]),
        ],
    );
    let instance = "proc/driver/nvidia/capabilities/gpu0/mig/gi1";
    scene.expect(
        100,
        &[
            (&format!("{instance}/access="), &["no part has a compute instance", "mig -cci"]),
            (&format!("{instance}/ci0/access="), &[NOT_FOUND]),
        ],
    );
}
