//! Each way in which preloading or the command reaches a program that was built without libgpushim.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, nvidia_headers, run, staged, write};

/// On these the simulated vendor libraries fail as the real ones do: by an abort, and by 5027.
const HOSTILE: [(&str, &str); 2] = [("GDRCOPY_USE_DMABUF_MMAP", "1"), ("GPUSHIM_SIM_WITHOUT", "gds")];

/// A machine with `stranger`, whose run path leads to its own copies of GDRCopy and cuFile. With `--disable-new-dtags`
/// that comes before the library path, as in PyTorch.
fn machine(tags: &str) -> Machine {
    let machine = Machine::new();
    write(
        &machine.path("driver/libcuda.so.1"),
        std::fs::read(staged("lib/gpushim/sim/libcuda.so.1")).unwrap(),
    );
    std::fs::create_dir(machine.path("vendor")).unwrap();
    let libraries = ["libgdrapi.so.2", "libcufile.so.0"].map(|name| {
        std::fs::copy(staged("lib/gpushim/sim").join(name), machine.path("vendor").join(name)).unwrap();
        machine.path("vendor").join(name)
    });
    let wrappers = machine.path("vendor/libwrappers.so");
    // The program then asks for the wrappers under a symbol version that libgpushim does not have.
    write(&machine.path("wrappers.map"), "THEIRS_1 { global: *; };");
    run(compiler("c99")
        .args(["-shared", "-fPIC", "-o"])
        .args([&wrappers, &fixture("wrappers.c")])
        .arg(machine.expand("-Wl,--version-script=@/wrappers.map")));
    let mut command = compiler("gnu11");
    command
        .arg("-isystem")
        .arg(nvidia_headers(12))
        .arg(fixture("stranger.c"))
        .arg("-o")
        .arg(machine.path("stranger"));
    run(command
        .arg(wrappers)
        .args(libraries)
        .arg(staged("lib/gpushim/sim/libcuda.so.1"))
        .arg("-ldl")
        .arg(machine.expand(&format!("-Wl,{tags},-rpath,@/vendor"))));
    assert!(!run(Command::new("ldd").arg(machine.path("stranger")).env_clear()).contains("gpushim"));
    machine
}

/// `launcher` is a shell prefix, in which `$lib` and `$gpushim` are the staged folder and command.
fn stranger(machine: &Machine, launcher: &str, arguments: &str) -> String {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(format!(
        "ulimit -c 0; export LD_LIBRARY_PATH=$PWD/driver; {launcher} ./stranger {arguments} || echo status $?"
    ));
    let (lib, gpushim) = (staged("lib"), staged("bin/gpushim"));
    machine.output(
        command,
        &[HOSTILE[0], HOSTILE[1], ("lib", lib.to_str().unwrap()), ("gpushim", gpushim.to_str().unwrap())],
    )
}

const RUN_PATH_FIRST: &str = "--disable-new-dtags";
const PRELOAD: &str = "LD_PRELOAD=$lib/libgpushim.so";
const RUN: &str = "$gpushim run --";

#[test]
fn wrappers_in_a_shared_library_are_taken_over() {
    let machine = machine(RUN_PATH_FIRST);
    assert_eq!(stranger(&machine, "", "wrappers"), "fabtests -38, NCCL 2, unset\n");
    assert_eq!(stranger(&machine, PRELOAD, "wrappers"), "fabtests 0, NCCL 0, 3 arguments\n");
}

#[test]
fn gdrcopy_is_repaired_whether_it_is_linked_or_opened() {
    let machine = machine("--enable-new-dtags");
    assert_has(&stranger(&machine, "", "gdr"), "status 134");
    assert_has(&stranger(&machine, PRELOAD, "gdr libgdrapi.so.2"), "status 134");
    assert_eq!(stranger(&machine, PRELOAD, "gdr"), "GDRCopy 2.6\n");
    for arguments in ["gdr", "gdr libgdrapi.so.2", "gdr libgdrapi.so"] {
        assert_eq!(stranger(&machine, RUN, arguments), "GDRCopy 2.6\n");
    }
    assert_has(
        &stranger(&machine, &format!("GPUSHIM_LOG=info {RUN}"), "gdr libgdrapi.so"),
        "using @/vendor/libgdrapi.so.2",
    );
}

#[test]
fn cufile_is_replaced_whether_it_is_linked_or_opened() {
    let machine = machine(RUN_PATH_FIRST);
    let refused = "registered with 5027, read \"\"\n";
    assert_eq!(stranger(&machine, "", "cufile"), refused);
    assert_eq!(stranger(&machine, "$gpushim run --cufile keep", "cufile"), refused);
    assert_eq!(
        stranger(&machine, "$gpushim run --cufile replace $gpushim run --cufile keep", "cufile"),
        refused
    );
    for arguments in ["cufile", "cufile libcufile.so.0", "cufile libcufile.so"] {
        assert_eq!(
            stranger(&machine, "$gpushim run --cufile replace", arguments),
            "registered with 0, read \"ELF\"\n"
        );
    }
}

/// Whether `gpushim run` with `options` replaces cuFile on a machine that `setup` has prepared.
fn replaces_cufile(setup: &str, options: &str) -> bool {
    let script = format!(
        "mount -t tmpfs none /dev; {setup}; GPUSHIM_LIBCUFILE='{}' '{}' run {options} -- sh -c 'ls $LD_LIBRARY_PATH'",
        staged("lib/gpushim/sim").display(),
        staged("bin/gpushim").display()
    );
    let drop_ins = Machine::new().with_mounts(&script);
    assert_has(&drop_ins, "libgdrapi.so");
    drop_ins.contains("libcufile")
}

#[test]
fn real_gpudirect_storage_is_left_alone() {
    assert!(replaces_cufile("true", ""));
    assert!(!replaces_cufile("touch /dev/nvidia-fs0", ""));
    assert!(replaces_cufile("touch /dev/nvidia-fs0", "--cufile replace"));
    assert!(replaces_cufile("mkdir /dev/nvidia-fs0", ""));
}

#[test]
fn gpudirect_storage_by_p2pdma_needs_both_the_driver_and_cufile_set_up() {
    let gpu = "mount -t tmpfs none /sys; mkdir -p /sys/bus/pci/drivers/nvidia/0000:01:00.0";
    let peer_memory = &format!("{gpu}/p2pmem");
    let option = |value: u8| {
        format!(
            "mount -t tmpfs none /proc/driver; mkdir /proc/driver/nvidia; \
             echo 'RegistryDwords: \"RMForceStaticBar1={value};RmForceDisableIomapWC=1;\"' > /proc/driver/nvidia/params"
        )
    };
    let json = r#"echo '{"properties": {"use_pci_p2pdma": true}}' > /dev/json; export CUFILE_ENV_PATH_JSON=/dev/json"#;
    for (driver, cufile, is_kept) in [
        (&**peer_memory, json, true),
        (peer_memory, "export CUFILE_USE_PCIP2PDMA=TRUE", true),
        (&option(1), json, true),
        (&option(0), json, false),
        (gpu, json, false),
        (peer_memory, "true", false),
        (peer_memory, &format!("{json} CUFILE_USE_PCIP2PDMA=false"), false),
    ] {
        assert_eq!(replaces_cufile(&format!("{driver}; {cufile}"), ""), !is_kept, "{driver}; {cufile}");
    }
}

#[test]
fn the_drop_in_defines_all_of_cufile_h() {
    let header = std::fs::read_to_string(nvidia_headers(13).join("cufile.h")).unwrap();
    let declarations = header.lines().filter(|line| {
        ["CUfileError_t ", "ssize_t ", "void ", "long "].iter().any(|result| line.starts_with(result))
    });
    let mut declared: Vec<_> = declarations
        .filter_map(|line| line.split([' ', '(']).find(|word| word.starts_with("cuFile")))
        .collect();
    declared.push("cuFileDriverClose_v2");
    declared.sort_unstable();
    declared.dedup();
    let listing = run(Command::new("nm")
        .args(["-D", "--defined-only", "--format=posix"])
        .arg(staged("lib/gpushim/preload/libcufile.so.0"))
        .env("LC_ALL", "C"));
    assert_eq!(
        listing
            .lines()
            .filter_map(|line| line.split(' ').next())
            .filter(|name| name.starts_with("cu"))
            .collect::<Vec<_>>(),
        declared
    );
}

#[test]
fn nvidias_client_for_object_stores_loads_and_keeps_its_own_cufile() {
    let machine = machine("--enable-new-dtags");
    let script = r#"
        echo 'int _Z20cuFileRDMADescStrPutPc(char *); void *uses[] = {_Z20cuFileRDMADescStrPutPc};' >client.c
        cc -shared -fPIC client.c -Wl,--no-as-needed vendor/libcufile.so.0 -o libcuobjclient.so"#;
    run(Command::new("sh").args(["-ec", script]).current_dir(machine.path("")));
    let launcher = "$gpushim run --cufile replace env LD_PRELOAD=./libcuobjclient.so";
    assert_eq!(stranger(&machine, launcher, "cufile"), "registered with 5027, read \"\"\n");
}

#[test]
fn a_program_that_uses_no_gpu_notices_nothing() {
    let script = "grep -E 'Threads|SigBlk|SigCgt' /proc/self/status; ls /proc/self/fd; grep -cE 'libcuda|gpushim' /proc/self/maps; ls -A; kill -TERM $$";
    let scratch = tempfile::tempdir().unwrap();
    let observe =
        |command: &mut Command| command.args(["sh", "-c", script]).current_dir(&scratch).output().unwrap();
    let (plain, preloaded) =
        (observe(&mut Command::new("env")), observe(Command::new(staged("bin/gpushim")).arg("run")));
    assert_eq!(plain.status.signal(), Some(15));
    assert_eq!(plain, preloaded);
}
