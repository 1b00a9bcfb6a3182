//! Installing and uninstalling, and programs built against an installation that has been moved.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{assert_has, fixture, repository, run, staged, write};
use tempfile::TempDir;

/// The script that `make install` and `make uninstall` run, with the Makefile's defaults.
pub fn installer(goal: &str, variables: &[(&str, &Path)]) -> Command {
    staged("");
    let mut command = Command::new(repository().join("packaging/install.sh"));
    command.arg(goal).current_dir(repository()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command
        .envs([("PREFIX", "/usr/local"), ("LIBDIR", "lib"), ("DESTDIR", "")])
        .envs(variables.iter().copied());
    command
}

#[track_caller]
fn complaint(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?} succeeded");
    String::from_utf8(output.stderr).unwrap()
}

fn listing(folder: &Path) -> Vec<String> {
    let mut paths: Vec<_> = run(Command::new("find").arg(folder).args(["-mindepth", "1", "-printf", "%P\n"]))
        .lines()
        .map(String::from)
        .collect();
    paths.sort();
    paths
}

/// An installation that is no longer where it was made.
struct Moved {
    scratch: TempDir,
    prefix: PathBuf,
    libdir: PathBuf,
}

impl Moved {
    fn new(libdir: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let (first, prefix) = (scratch.path().join("Jo's first place"), scratch.path().join("second place"));
        run(&mut installer("install", &[("PREFIX", &first), ("LIBDIR", libdir.as_ref())]));
        fs::rename(first, &prefix).unwrap();
        Self { libdir: prefix.join(libdir), prefix, scratch }
    }

    fn shell(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.scratch).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("TMPDIR", self.scratch.path());
        command.env("PKG_CONFIG_PATH", self.libdir.join("pkgconfig"));
        run(command.env("prefix", &self.prefix).env("libdir", &self.libdir).env("probe", fixture("probe.c")))
    }

    /// `shared` and `static` are the probe, linked in those two ways.
    fn assert_both_probes_work(&self) {
        assert_has(&self.shell("ldd shared"), format!("libgpushim.so.1 => {}", self.libdir.display()));
        assert!(!self.shell("ldd static").contains("gpushim"));
        for program in ["shared", "static"] {
            let output = self.shell(&format!(r#"GPUSHIM_LIBCUDA="$libdir/gpushim/sim" ./{program} init"#));
            assert_eq!(output, "init: GPUSHIM_OK \n");
        }
    }

    fn write_cmake_project(&self, request: &str) {
        let project = format!(
            "cmake_minimum_required(VERSION 3.13)\nproject(probe C)\nfind_package(gpushim {request} REQUIRED)\n\
             add_executable(shared $ENV{{probe}})\ntarget_link_libraries(shared gpushim::gpushim dl)\n\
             add_executable(static $ENV{{probe}})\ntarget_link_libraries(static gpushim::static)\n"
        );
        write(&self.scratch.path().join("CMakeLists.txt"), project);
    }
}

const LIBDIRS: [&str; 3] = ["lib", "lib64", "lib/x86_64-linux-gnu"];

#[test]
fn pkg_config_links_it_shared_and_static() {
    for moved in LIBDIRS.map(Moved::new) {
        assert_eq!(moved.shell("pkg-config --modversion gpushim").trim(), env!("CARGO_PKG_VERSION"));
        // pkg-config escapes spaces for the shell that make would start.
        moved.shell(
            r#"eval "cc \"\$probe\" -o shared $(pkg-config --cflags --libs gpushim) -ldl -Wl,-rpath,\"\$libdir\""
               eval "cc \"\$probe\" -o static $(pkg-config --cflags --libs gpushim-static)""#,
        );
        moved.assert_both_probes_work();
    }
}

#[test]
fn cmake_links_it_shared_and_static() {
    // Which other folders CMake searches under a prefix depends on the distribution.
    for (libdir, hint) in
        [("lib", "CMAKE_PREFIX_PATH=$prefix"), (LIBDIRS[2], "gpushim_DIR=$libdir/cmake/gpushim")]
    {
        let moved = Moved::new(libdir);
        moved.write_cmake_project("0.1");
        moved.shell(&format!(r#"cmake . "-D{hint}"; cmake --build ."#));
        moved.assert_both_probes_work();
    }
}

#[test]
fn the_import_library_has_every_function() {
    let moved = Moved::new("lib64");
    run(Command::new(repository().join("tests/packaging/import.sh")).arg(&moved.libdir));
}

#[test]
fn cmake_checks_the_version() {
    let moved = Moved::new("lib");
    let exact = concat!(env!("CARGO_PKG_VERSION"), " EXACT");
    for (request, verdict) in
        [(exact, "found"), ("0.1", "found"), ("0.1 EXACT", "refused"), ("99", "refused")]
    {
        moved.write_cmake_project(request);
        let script = r#"cmake . "-DCMAKE_PREFIX_PATH=$prefix" >log 2>&1 && echo found || echo refused"#;
        assert_eq!(moved.shell(script).trim(), verdict, "{request}");
    }
}

#[test]
fn the_command_and_the_preloads_find_the_moved_library() {
    for moved in LIBDIRS.map(Moved::new) {
        let maps = moved.shell(r#""$prefix/bin/gpushim" run --sim -- cat /proc/self/maps"#);
        for library in ["libgpushim.so.1", "gpushim/preload/libcufile.so.0", "gpushim/sim/libcuda.so.1"] {
            assert_has(&maps, moved.libdir.join(library).to_str().unwrap());
        }
        let maps = moved.shell(
            r#"LD_PRELOAD=libgdrapi.so LD_LIBRARY_PATH="$libdir/gpushim/preload" cat /proc/self/maps"#,
        );
        assert_has(&maps, moved.libdir.join("libgpushim.so.1").to_str().unwrap());
    }
}

#[test]
fn destdir_gets_everything_and_the_library_path_gets_only_libgpushim() {
    let root = TempDir::new().unwrap();
    let variables =
        [("DESTDIR", root.path()), ("PREFIX", "/opt/x".as_ref()), ("LIBDIR", "/opt/y z".as_ref())];
    run(&mut installer("install", &variables));
    let libdir = root.path().join("opt/y z");
    let mut installed = listing(&libdir);
    installed.retain(|path| !["gpushim/gpushim", "gpushim/installed-files"].contains(&path.as_str()));
    assert_eq!(installed, listing(&staged("lib")));
    installed.retain(|path| !path.contains('/') && path.contains('.'));
    assert_eq!(installed, ["libgpushim-cuda.a", "libgpushim.a", "libgpushim.so", "libgpushim.so.1"]);
    assert_eq!(listing(&root.path().join("opt/x/include")), listing(&repository().join("include")));
    let flags = run(Command::new("pkg-config")
        .args(["--cflags", "gpushim"])
        .env("PKG_CONFIG_PATH", libdir.join("pkgconfig")));
    assert!(Path::new(&flags.trim()[2..].replace('\\', "")).join("gpushim.h").exists(), "{flags}");
}

#[test]
fn uninstall_removes_exactly_what_was_installed() {
    let scratch = TempDir::new().unwrap();
    let (first, second) = (scratch.path().join("a b"), scratch.path().join("c d"));
    write(&first.join("lib/pkgconfig/other.pc"), "");
    fs::create_dir(first.join("bin")).unwrap();
    let mut expected = listing(&first);
    for _ in 0..2 {
        run(&mut installer("install", &[("PREFIX", &first)]));
    }
    write(&first.join("include/gpushim/mine.h"), "");
    expected.extend(["include", "include/gpushim", "include/gpushim/mine.h"].map(String::from));
    expected.sort();
    fs::rename(first, &second).unwrap();
    run(&mut installer("uninstall", &[("PREFIX", &second)]));
    assert_eq!(listing(&second), expected);
    assert_has(&complaint(&mut installer("uninstall", &[("PREFIX", &second)])), "nothing is installed in");
}

#[test]
fn an_install_that_fails_half_way_can_be_undone() {
    let prefix = TempDir::new().unwrap();
    write(&prefix.path().join("bin"), "a file where a folder must go");
    assert_has(&complaint(&mut installer("install", &[("PREFIX", prefix.path())])), "bin");
    run(&mut installer("uninstall", &[("PREFIX", prefix.path())]));
    assert_eq!(listing(prefix.path()), ["bin"]);
}

#[test]
fn mistakes_are_named() {
    let root = TempDir::new().unwrap();
    let install =
        |name, value: &str| installer("install", &[("DESTDIR", root.path()), (name, value.as_ref())]);
    assert_has(&complaint(&mut install("PREFIX", "here")), "PREFIX is 'here', but must be an absolute path");
    assert_has(&complaint(&mut install("LIBDIR", "")), "LIBDIR is empty");
    assert!(listing(root.path()).is_empty());
}
