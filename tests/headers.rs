//! The committed headers are cbindgen's, and compile wherever a user may put them.

mod support;

use gpushim_headers::HEADERS;
use support::{compiler, nvidia_headers, run, write};

#[test]
fn the_committed_headers_are_up_to_date() {
    for header in HEADERS {
        let committed = std::fs::read_to_string(header.path()).unwrap();
        assert!(
            committed == header.generate().unwrap(),
            "include/{} is stale; run `make headers`",
            header.name
        );
    }
}

#[test]
fn each_compiles_as_c99_and_cxx11_alone_and_on_either_side_of_cuda_h() {
    let scratch = tempfile::tempdir().unwrap();
    let everything: Vec<_> = HEADERS.iter().map(|header| header.name).collect();
    for (standard, file) in [("c99", "use.c"), ("c++11", "use.cpp")] {
        let compile = |includes: &[&str], cuda: u32| {
            let path = scratch.path().join(file);
            write(&path, includes.iter().map(|name| format!("#include <{name}>\n")).collect::<String>());
            run(compiler(standard)
                .args(["-pedantic", "-fsyntax-only", "-isystem"])
                .arg(nvidia_headers(cuda))
                .arg(path));
        };
        compile(&everything, 12);
        for name in everything.iter().copied() {
            compile(&[name, name], 12);
            for cuda in [12, 13] {
                compile(&[name, "cuda.h"], cuda);
                compile(&["cuda.h", name], cuda);
            }
        }
    }
}
