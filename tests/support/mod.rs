//! What the integration tests share: the staged tree, and running compilers and programs.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod machine;
pub mod runner;

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Once};

use gpushim::gpu::Device;
pub use gpushim_headers::repository;
use libloading::Library;
pub use runner::skip;

/// A path in `build/`, which `make test-programs` fills.
pub fn staged(path: &str) -> PathBuf {
    static CHECK_AGE: Once = Once::new();
    let stamp = made_by_make(repository().join("build/.staged"));
    CHECK_AGE.call_once(|| {
        let mut find = Command::new("find");
        find.args(["src", "crates", "include", "-type", "f", "-newer"]).arg(stamp).args(["-print", "-quit"]);
        if let Some(source) = run(find.current_dir(repository())).lines().next() {
            eprintln!("warning: build/ is older than {source}; run `make test-programs` to test that change");
        }
    });
    made_by_make(repository().join("build").join(path))
}

fn made_by_make(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is missing: run `make test-programs` first, or `make test`", path.display());
    path
}

/// A device of the simulator, whose libraries the search finds because they are loaded already.
pub fn simulated_device(number: usize) -> Device {
    // SAFETY: the simulator's constructors touch only its own state.
    static SIMULATOR: LazyLock<[Library; 2]> = LazyLock::new(|| unsafe {
        ["libcuda.so.1", "libcufile.so.0"]
            .map(|name| Library::new(staged("lib/gpushim/sim").join(name)).unwrap())
    });
    LazyLock::force(&SIMULATOR);
    Device::new(number).unwrap()
}

/// The folder with NVIDIA's headers for CUDA 12 or 13.
pub fn nvidia_headers(major: u32) -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    made_by_make(repository().join(target).join(format!("nvidia/cuda{major}")))
}

/// The folder with what the runtime's header includes, and `nvml.h`.
pub fn extra_headers() -> PathBuf {
    nvidia_headers(13).with_file_name("extra")
}

pub fn fixture(name: &str) -> PathBuf {
    repository().join("c_tests/support/fixtures").join(name)
}

/// A strict compiler for a standard such as `c99` or `c++11`, with our headers on its path.
pub fn compiler(standard: &str) -> Command {
    let (variable, usual) = if standard.contains("++") { ("CXX", "c++") } else { ("CC", "cc") };
    let program = std::env::var(variable).unwrap_or(usual.into());
    let mut words = program.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or(usual));
    command
        .args(words)
        .arg(format!("-std={standard}"))
        .args(["-Wall", "-Wextra", "-Werror", "-I"])
        .arg(staged("include"));
    command
}

pub fn link_flags() -> [String; 3] {
    let folder = staged("lib").display().to_string();
    [format!("-L{folder}"), "-lgpushim".into(), format!("-Wl,-rpath,{folder}")]
}

/// Standard output, followed by standard error, of a command that must succeed.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} ended with {}:\n{text}", output.status);
    text
}

/// The exit code of a command, if no signal ended it, and its standard output followed by its standard error.
#[track_caller]
pub fn outcome(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

/// Makes `program` run with group 65534, which is not ours, or skips the test.
pub fn make_setgid(program: &Path) {
    const GROUP: u32 = 65534;
    let mount_options = run(Command::new("findmnt").args(["-no", "OPTIONS", "-T"]).arg(program));
    let is_our_group = program.metadata().unwrap().gid() == GROUP;
    if mount_options.contains("nosuid") || is_our_group || chown(program, None, Some(GROUP)).is_err() {
        skip("needs to make a setgid program");
    }
    std::fs::set_permissions(program, Permissions::from_mode(0o2755)).unwrap();
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

#[track_caller]
pub fn assert_has(text: &str, part: impl AsRef<str>) {
    assert!(text.contains(part.as_ref()), "{:?} is not in:\n{text}", part.as_ref());
}
