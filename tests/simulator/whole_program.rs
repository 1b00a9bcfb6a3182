//! The simulator as a whole program meets it: linking, bad settings, and the leak report.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{assert_has, compiler, extra_headers, fixture, link_flags, nvidia_headers, run, staged};

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn build_leaker(name: &str, libgpushim: &[String]) -> PathBuf {
    let mut command = compiler("gnu11");
    command.arg("-isystem").arg(nvidia_headers(12)).arg(fixture("leaker.c")).args(libgpushim);
    run(command.arg(staged("lib/gpushim/sim/libcuda.so.1")).arg("-o").arg(scratch(name)));
    scratch(name)
}

static LEAKER: LazyLock<PathBuf> = LazyLock::new(|| build_leaker("leaker", &link_flags()));

/// The exit status, standard output and standard error.
fn simulate(program: &Path, arguments: &[&str], settings: &[(&str, &str)]) -> (Option<i32>, String, String) {
    let mut command = Command::new(program);
    command.args(arguments).env_clear().env("LD_LIBRARY_PATH", staged("lib/gpushim/sim"));
    // With one CPU the engine would leave copies to the driver.
    command.env("GPUSHIM_THREADS", "2");
    let output = command
        .envs(settings.iter().map(|(name, value)| (format!("GPUSHIM_SIM_{name}"), value)))
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// The headings in the report of a program that keeps these things.
fn leaks(program: &Path, kept: &str) -> Vec<String> {
    let (status, output, report) = simulate(program, &[kept], &[("LEAKS", "fail")]);
    assert_eq!(
        (status, output.as_str()),
        (Some(if kept.is_empty() { 0 } else { 23 }), "finished"),
        "{report}"
    );
    report.lines().filter(|line| line.contains(" x ")).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn each_kind_of_leak_is_reported_alone() {
    let cases: [(&str, &[&str]); 10] = [
        ("", &[]),
        ("device", &["3 x 4096 bytes of memory on device 0"]),
        ("pinned", &["1 x 100 bytes of pinned host memory"]),
        ("registered", &["1 x 4096 bytes of registered host memory"]),
        ("dmabuf", &["1 x dma-buf descriptor for 4096 bytes"]),
        ("shareable", &["1 x shareable descriptor for 2097152 bytes"]),
        ("handle", &["1 x cuMemCreate handle for 2097152 bytes"]),
        ("segment", &["1 x 4194304 bytes of reserved addresses", "1 x cuMemMap mapping of 2097152 bytes"]),
        ("library", &["1 x 16777216 bytes of memory on device 0"]),
        (
            "gdrcopy",
            &["1 x GDRCopy session", "1 x GDRCopy pin of 65536 bytes", "1 x GDRCopy mapping of 65536 bytes"],
        ),
    ];
    for (kept, expected) in cases {
        assert_eq!(leaks(&LEAKER, kept), expected);
    }
}

#[test]
fn the_staging_pool_is_no_leak_when_the_library_is_linked_statically() {
    let libraries = [&staged("lib/libgpushim.a").display().to_string(), "-ldl", "-lm", "-pthread"];
    let program = build_leaker("static_leaker", &libraries.map(String::from));
    assert_eq!(leaks(&program, ""), [""; 0]);
    assert_eq!(leaks(&program, "registered"), ["1 x 4096 bytes of registered host memory"]);
}

#[test]
fn the_report_names_the_callers() {
    let (status, _, report) = simulate(&LEAKER, &["library pinned"], &[("LEAKS", " Report ")]);
    assert_eq!(status, Some(0));
    assert_has(&report, "exits with 2 leaks");
    let frames = report.lines().filter_map(|line| line.strip_prefix("      ")?.split(' ').next());
    assert_eq!(
        frames.collect::<Vec<_>>(),
        ["gpushim_alloc", "use_the_library", "main", "use_the_driver", "main"]
    );
}

#[test]
fn leaks_are_ignored_by_default_and_never_hide_a_failure() {
    assert_eq!(simulate(&LEAKER, &["device"], &[]), (Some(0), "finished".into(), String::new()));
    let (status, _, report) = simulate(&LEAKER, &["device", "7"], &[("LEAKS", "fail")]);
    assert_eq!(status, Some(7));
    assert_has(&report, "exits with 3 leaks");
}

#[test]
fn a_bad_setting_is_explained_and_stops_the_driver() {
    for (setting, explanation) in [
        (("DEVICES", "65"), "GPUSHIM_SIM_DEVICES is \"65\", but it takes a number up to 64"),
        (("MEMORY", "16"), "a size from 2M on"),
        (("CUDA", "10.2"), "from 11.3 on"),
        (("LEAKS", "Loud"), "is \"Loud\", but it takes off, report or fail"),
        (("WITHOUT", "kernels"), "dmabuf, gdrcopy"),
        (("FAIL", "cuInit=oom"), "a name such as CUDA_ERROR_OUT_OF_MEMORY"),
        (("FAIL", "cuMemAloc=2"), "GPUSHIM_SIM_FAIL names cumemaloc, which is not a simulated function"),
        (("FAIL", "gdr_pin=12"), "names gdr_pin, which is not"),
        (("DEVICE", "1"), "there is no setting GPUSHIM_SIM_DEVICE; the nearest is GPUSHIM_SIM_DEVICES"),
    ] {
        let (status, _, complaints) = simulate(&LEAKER, &[], &[setting]);
        assert_eq!(status, Some(99), "{setting:?}");
        assert_has(&complaints, explanation);
    }
}

/// The stand-in has the soname and the symbol version of NVIDIA's runtime, and the opposite answers.
#[test]
fn the_simulated_runtime_replaces_the_one_that_a_program_was_linked_with() {
    for soname in ["libcudart.so.12", "libcudart.so.13"] {
        let (library, program) = (scratch(soname), scratch("runtime_user"));
        let linking = format!("-Wl,-soname,{soname},--default-symver");
        run(compiler("c11")
            .args(["-DSTAND_IN", "-shared", &linking, "-o"])
            .arg(&library)
            .arg(fixture("runtime_user.c")));
        let mut command = compiler("c11");
        for headers in [nvidia_headers(12), extra_headers()] {
            command.arg("-isystem").arg(headers);
        }
        command.arg(format!("-Wl,-z,now,--disable-new-dtags,-rpath,{}", scratch("").display()));
        run(command.arg(fixture("runtime_user.c")).arg(library).arg("-o").arg(&program));
        assert_eq!(run(&mut Command::new(&program)), "1 0");
        let simulated = run(Command::new(staged("bin/gpushim")).args(["run", "--sim"]).arg(&program));
        assert!(simulated.starts_with("0 801"), "{simulated}");
    }
}

#[test]
fn what_cannot_be_done_is_explained_once() {
    let program = scratch("kernel_user");
    let mut command = compiler("gnu11");
    command.arg("-isystem").arg(nvidia_headers(12)).arg("-isystem").arg(extra_headers());
    command.arg(fixture("kernel_user.c")).arg("-L").arg(staged("lib/gpushim/sim"));
    run(command.args(["-lcudart", "-lcuda", "-Wl,-z,now", "-o"]).arg(&program));
    let not_modelled = "gpushim simulator: cuGraphCreate is not modelled, so it fails";

    let (_, codes, complaints) = simulate(&program, &[], &[]);
    assert_eq!(codes, "801 801 801 801 ");
    let [kernels, function] = complaints.lines().collect::<Vec<_>>()[..] else { panic!("{complaints}") };
    assert_has(kernels, "GPUSHIM_SIM_SKIP_KERNELS");
    assert_eq!(function, not_modelled);

    let (_, codes, complaints) = simulate(&program, &[], &[("SKIP_KERNELS", "1"), ("TRACE", "On")]);
    assert_eq!(codes, "0 801 0 801 ");
    let traced = "gpushim simulator: device 0, legacy stream queues: skip a kernel";
    let counted = "gpushim simulator: 2 kernel launches were skipped, so their results were not computed";
    assert_eq!(complaints.lines().collect::<Vec<_>>(), [traced, not_modelled, traced, counted]);
}

#[test]
fn a_refusal_of_a_modelled_functions_argument_is_explained_too() {
    let script = "import ctypes as c, os
cuda, pool = c.CDLL('libcuda.so.1'), c.c_void_p()
shareable = (c.c_int * 32)(1, 1, 1, 0)
print(os.environ['GPUSHIM_SIMULATED'], cuda.cuInit(0), *(cuda.cuMemPoolCreate(c.byref(pool), shareable) for _ in 'ab'))";
    let said = run(Command::new(staged("bin/gpushim")).args(["run", "--sim", "python3", "-c", script]));
    let complaint = "gpushim simulator: a pool that other processes can share is not modelled, so it fails";
    assert_eq!(said, format!("1 0 801 801\n{complaint}\n"));
}
