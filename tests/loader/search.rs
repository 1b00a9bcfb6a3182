//! The loader, through a C program and real shared objects laid out as on users' machines.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::machine::Machine;
use crate::support::{assert_has, compiler, fixture, link_flags, make_setgid, run, staged, write};

const STUB: &str = "-DVERSION_RESULT=34";
const COMPAT: &[&str] = &["-DVERSION=12080", "-DINIT_RESULT=803"];

#[test]
fn versioned_names_alone_are_enough_and_nothing_is_started() {
    let machine = Machine::new();
    for name in ["lib/libcuda.so.1", "lib/libgdrapi.so.2", "lib/libcufile.so.0"] {
        machine.library(name, &[]);
    }
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/lib")], &["cuda", "gdrapi", "cufile"]);
    assert_has(&output, "path=@/lib/libcuda.so.1 origin=LD_LIBRARY_PATH or run path version=12.4");
    assert_has(&output, "path=@/lib/libgdrapi.so.2");
    assert_has(&output, "path=@/lib/libcufile.so.0 origin=LD_LIBRARY_PATH or run path version=0.0");
    assert!(!output.contains("cuInit") && !output.contains("was started"), "{output}");
}

#[test]
fn a_driver_without_its_links_is_found() {
    let machine = Machine::without("cuda");
    machine.library("lib/libcuda.so.550.54.15", &[]);
    assert_has(&machine.probe(&[("LD_LIBRARY_PATH", "@/lib")], &["cuda"]), "path=@/lib/libcuda.so.550.54.15");
}

#[test]
fn a_stub_that_comes_first_is_passed_over() {
    let machine = Machine::new();
    machine.library("stubs/libcuda.so.1", &[STUB, "-DVERSION=11000"]);
    machine.library("real/libcuda.so.1", &[]);
    for steps in [&["init", "cuda"][..], &["libcuda.so.1", "init", "cuda"]] {
        let output = machine.probe(&[("LD_LIBRARY_PATH", "@/stubs:@/real")], steps);
        assert_has(&output, "cuInit(0) of driver 12040\ninit: GPUSHIM_OK");
        assert_has(&output, "passed over: @/stubs/libcuda.so.1");
    }
}

#[test]
fn a_lone_stub_is_named_and_does_not_stay_loaded() {
    let machine = Machine::without("cuda");
    machine.library("stubs/libcuda.so", &[STUB]);
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/stubs")], &["init", "soname"]);
    assert_has(&output, "GPUSHIM_ERROR_LIBRARY_UNUSABLE");
    assert_has(
        &output,
        "@/stubs/libcuda.so [LD_LIBRARY_PATH or run path] is the CUDA toolkit's link-time stub",
    );
    assert_has(&output, "libcuda.so.1 is absent");
}

fn with_compat_driver(flags: &[&str]) -> Machine {
    let machine = Machine::new();
    for (folder, release, flags) in [("compat", "570.1", flags), ("host", "550.2", &[])] {
        machine.library(&format!("{folder}/libcuda.so.{release}"), flags);
        symlink(format!("libcuda.so.{release}"), machine.path(&format!("{folder}/libcuda.so.1"))).unwrap();
    }
    machine
}

#[test]
fn a_failing_compatibility_driver_gives_way_to_the_hosts() {
    for code in ["-DINIT_RESULT=803", "-DINIT_RESULT=804"] {
        let machine = with_compat_driver(&["-DVERSION=12080", code]);
        let output = machine.probe(&[("LD_LIBRARY_PATH", "@/compat:@/host")], &["init", "cuda"]);
        assert_has(&output, "cuInit(0) of driver 12080\ncuInit(0) of driver 12040\ninit: GPUSHIM_OK");
        assert_has(&output, "path=@/host/libcuda.so.1");
        assert_has(&output, "gpushim warn: @/compat/libcuda.so.570.1 fails cuInit");
    }
}

#[test]
fn a_working_compatibility_driver_is_kept() {
    let machine = with_compat_driver(&["-DVERSION=12080"]);
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/compat:@/host")], &["init", "cuda"]);
    assert_has(&output, "path=@/compat/libcuda.so.1");
    assert!(!output.contains("12040"), "{output}");
}

#[test]
fn a_failing_driver_that_the_host_loaded_is_explained_not_replaced() {
    let machine = with_compat_driver(COMPAT);
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/compat:@/host")], &["libcuda.so.1", "init"]);
    assert_has(&output, "@/compat/libcuda.so.570.1 [already loaded] fails cuInit with CUDA error 803");
    assert_has(&output, "Also installed: @/host/libcuda.so.550.2");
    assert_has(&output, "first on LD_LIBRARY_PATH");
    assert!(!output.contains("12040"), "{output}");
}

#[test]
fn wsl_nixos_and_container_folders() {
    let machine = Machine::without("cuda");
    machine.library("libcuda.so.1", &[]);
    for (parent, folder) in
        [("/usr/lib", "wsl/lib"), ("/run", "opengl-driver/lib"), ("/usr/local", "nvidia/lib64")]
    {
        let layer = format!("layer-{}", &folder[..3]);
        write(
            &machine.path(&format!("{layer}/{folder}/libcuda.so.1")),
            fs::read(machine.path("libcuda.so.1")).unwrap(),
        );
        let mount = match parent {
            "/usr/lib" => format!("mount -t overlay none -o lowerdir=@/{layer}:{parent} {parent}"),
            _ => format!("mount --bind @/{layer} {parent}"),
        };
        let output = machine.with_mounts(&format!("{mount}; @/probe cuda"));
        assert_has(&output, format!("path={parent}/{folder}/libcuda.so.1 origin=usual install folder"));
    }
}

#[test]
fn every_entry_of_the_linkers_cache_is_tried() {
    let machine = with_compat_driver(COMPAT);
    write(&machine.path("ld.so.conf"), machine.expand("@/compat\n@/host\n"));
    let script = "mount -t tmpfs none /var/cache; ldconfig -X -f @/ld.so.conf -C @/cache; \
                  mount --bind @/cache /etc/ld.so.cache; @/probe init cuda";
    let output = machine.with_mounts(script);
    assert_has(&output, "cuInit(0) of driver 12080\n");
    assert_has(&output, "path=@/host/libcuda.so.1 origin=ld.so.cache");
}

#[test]
fn wheels_conda_and_toolkits() {
    let machine = Machine::without("cufile");
    for (variable, folder, origin) in [
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib", "pip wheel"),
        ("HOME", ".local/lib/python3.9/site-packages/nvidia/cufile/lib", "pip wheel"),
        ("PYTHONPATH", "nvidia/cufile/lib", "pip wheel"),
        ("CONDA_PREFIX", "lib", "CONDA_PREFIX"),
        ("CUDA_HOME", "lib64", "CUDA_HOME"),
    ] {
        machine.library(&format!("{variable}/{folder}/libcufile.so.0"), &[]);
        let output = machine.probe(&[(variable, &format!("@/{variable}"))], &["cufile"]);
        assert_has(&output, format!("path=@/{variable}/{folder}/libcufile.so.0 origin={origin}"));
    }
}

#[test]
fn loaded_libraries_lead_to_their_wheels_and_run_paths() {
    let machine = Machine::without("cufile");
    machine.library("site-packages/torch/libhost.so", &[]);
    machine.library("site-packages/nvidia/cufile/lib/libcufile.so.0", &[]);
    assert_has(&machine.probe(&[], &["@/site-packages/torch/libhost.so", "cufile"]), "origin=pip wheel");
    machine.library("app/libhost.so", &["-Wl,-rpath,$ORIGIN/private"]);
    machine.library("app/private/libcufile.so.0", &[]);
    assert_has(&machine.probe(&[], &["@/app/libhost.so", "cufile"]), "path=@/app/private/libcufile.so.0");
}

#[test]
fn a_loaded_copy_wins_and_an_override_cannot_add_a_second() {
    let machine = with_compat_driver(&["-DVERSION=12080"]);
    let steps = ["@/host/libcuda.so.1", "init", "cuda"];
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/compat")], &steps);
    assert_has(&output, "path=@/host/libcuda.so.1 origin=already loaded");
    let output = machine.probe(&[("GPUSHIM_LIBCUDA", "@/compat")], &steps);
    assert_has(&output, "cannot be used beside @/host/libcuda.so.1, which the process has already loaded");
    assert!(!output.contains("cuInit("), "{output}");
    assert_has(&machine.probe(&[("GPUSHIM_LIBCUDA", "@/host/libcuda.so.550.2")], &steps), "init: GPUSHIM_OK");
}

#[test]
fn broken_files_are_passed_over_each_with_its_reason() {
    let machine = Machine::new();
    machine.library("good/libcuda.so.1", &[]);
    let image = fs::read(machine.path("good/libcuda.so.1")).unwrap();
    let patched = |offset: usize, byte: u8| [&image[..offset], &[byte], &image[offset + 1..]].concat();
    write(&machine.path("empty/libcuda.so.1"), "");
    write(&machine.path("text/libcuda.so.1"), "version https://git-lfs.github.com/spec/v1");
    write(&machine.path("cut/libcuda.so.1"), &image[..image.len() / 3]);
    write(&machine.path("foreign/libcuda.so.1"), patched(18, 243));
    fs::create_dir(machine.path("dangling")).unwrap();
    symlink("libcuda.so.470.1", machine.path("dangling/libcuda.so.1")).unwrap();
    machine.library("partial/libcuda.so.1", &["-DWITHOUT_INIT"]);
    machine.library("libgone.so", &["-Wl,-soname,libgone.so"]);
    machine.library("needy/libcuda.so.1", &["-Wl,--no-as-needed", "@/libgone.so"]);
    let reasons = [
        ("empty", "is an empty file"),
        ("text", "is not a complete ELF shared library"),
        ("cut", "is not a complete ELF shared library"),
        ("foreign", "is built for another architecture"),
        ("dangling", "cannot be read: No such file"),
        ("partial", "lacks the symbol cuInit"),
        ("needy", "does not load: libgone.so: cannot open"),
    ];
    let folders: String = reasons.iter().map(|(folder, _)| format!("@/{folder}:")).collect();
    let output = machine.probe(&[("LD_LIBRARY_PATH", &(folders + "@/good"))], &["cuda"]);
    for (folder, reason) in reasons {
        assert_has(
            &output,
            format!("passed over: @/{folder}/libcuda.so.1 [LD_LIBRARY_PATH or run path] {reason}"),
        );
    }
    assert_has(&output, "path=@/good/libcuda.so.1");
}

#[test]
fn not_found_says_where_it_looked_and_what_to_do() {
    let machine = Machine::without("gdrapi");
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/nowhere")], &["gdrapi"]);
    assert_has(&output, "Install GDRCopy 2.1 or later, or set GPUSHIM_LIBGDRAPI");
    assert_has(&output, "searched: @/nowhere\n");
    machine.library("old/libgdrapi.so.2", &["-DVERSION=2000"]);
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/old")], &["gdrapi"]);
    assert_has(&output, "GPUSHIM_ERROR_LIBRARY_UNUSABLE");
    assert_has(&output, "is version 2.0, and 2.1 or later is needed");
}

#[test]
fn the_shim_and_its_aliases_are_passed_over() {
    let machine = Machine::new();
    let [folder, library, _] = link_flags();
    machine.library("alias/libgdrapi.so.2", &["-Wl,--no-as-needed", &folder, &library]);
    machine.library("real/libgdrapi.so.2", &[]);
    fs::create_dir(machine.path("link")).unwrap();
    symlink(staged("lib/libgpushim.so.1"), machine.path("link/libgdrapi.so.2")).unwrap();
    for (first, preload) in [("link", ""), ("alias", ""), ("alias", "@/alias/libgdrapi.so.2")] {
        let output = machine.probe(
            &[("LD_LIBRARY_PATH", &format!("@/{first}:@/real")), ("LD_PRELOAD", preload)],
            &["gdrapi"],
        );
        assert_has(&output, "is libgpushim itself, or one of its drop-ins");
        assert_has(&output, "path=@/real/libgdrapi.so.2");
    }
}

#[test]
fn an_override_is_a_file_or_a_folder_and_ends_the_search() {
    let machine = with_compat_driver(COMPAT);
    let probe = |value| {
        machine.probe(
            &[("GPUSHIM_LIBCUDA", value), ("HOME", "@"), ("LD_LIBRARY_PATH", "@/host")],
            &["init", "cuda"],
        )
    };
    for value in ["@/host/libcuda.so.1", "@/host/", " \"@/host\"\r\n", "host", "~/host"] {
        assert_has(&probe(value), "path=@/host/libcuda.so.1 origin=GPUSHIM_LIBCUDA");
    }
    assert_has(&probe(" "), "origin=LD_LIBRARY_PATH");
    assert_has(
        &probe("@/typo"),
        "init: GPUSHIM_ERROR_LIBRARY_NOT_FOUND gpushim_device_count: GPUSHIM_LIBCUDA is @/typo",
    );
    assert_has(&probe("@/compat"), "init: GPUSHIM_ERROR_LIBRARY_UNUSABLE");
    assert_has(&probe("/dev/null"), "cannot be read: not a regular file");
}

#[test]
fn a_set_id_program_ignores_overrides() {
    let machine = Machine::new();
    machine.library("planted/libcuda.so.1", &[]);
    let probe = || machine.probe(&[("GPUSHIM_LIBCUDA", "@/planted"), ("CUDA_HOME", "@/planted")], &["cuda"]);
    assert_has(&probe(), "path=@/planted");
    make_setgid(&machine.path("probe"));
    assert!(!probe().contains("planted"));
}

#[test]
fn a_constructor_that_calls_back_gets_an_error_not_a_deadlock() {
    let machine = Machine::new();
    machine.library("lib/libcuda.so.1", &["-DCALLS_BACK"]);
    let output = machine.probe(&[("LD_LIBRARY_PATH", "@/lib")], &["init"]);
    assert_has(&output, "the constructor got status 10\n");
    assert_has(&output, "init: GPUSHIM_OK");
}

#[test]
fn a_layer_that_wraps_the_lookup_sees_each_binding_once() {
    let machine = Machine::new();
    run(compiler("gnu11")
        .args(["-shared", "-fPIC", "-o"])
        .arg(machine.path("layer.so"))
        .arg(fixture("layer.c"))
        .args(link_flags()));
    let simulator = staged("lib/gpushim/sim");
    let output = machine.probe(
        &[("LD_PRELOAD", "@/layer.so"), ("GPUSHIM_LIBCUDA", simulator.to_str().unwrap())],
        &["init", "init"],
    );
    let expected = "the layer saw cuDeviceGetCount at 2000, and got status 0\n\
                    the layer saw cuDeviceGet at 2000, and got status 0\n\
                    init: GPUSHIM_OK \ninit: GPUSHIM_OK \n";
    assert_eq!(output, expected);
}

#[test]
fn the_debug_log_explains_and_the_default_is_quiet() {
    let machine = Machine::new();
    machine.library("stubs/libcuda.so.1", &[STUB]);
    machine.library("real/libcuda.so.1", &[]);
    let probe =
        |level| machine.probe(&[("LD_LIBRARY_PATH", "@/stubs:@/real"), ("GPUSHIM_LOG", level)], &["init"]);
    assert_has(&probe(" Debug "), "gpushim debug: libcuda.so.1: @/stubs/libcuda.so.1");
    assert_has(&probe("info"), "gpushim info: libcuda.so.1: using @/real/libcuda.so.1");
    assert_has(&probe("loud"), "gpushim warn: GPUSHIM_LOG is \"loud\", but it takes off, error");
    assert!(!probe("").contains("gpushim "));
}
