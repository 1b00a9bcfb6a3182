//! The committed headers are cbindgen's, and compile wherever a user may put them.

use gpushim_headers::HEADERS;

use crate::support::{compiler, nvidia_headers, run, write};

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

#[test]
fn each_function_says_what_it_returns_and_whether_it_is_thread_safe() {
    let mut checked = 0;
    for header in HEADERS {
        let text = std::fs::read_to_string(header.path()).unwrap();
        let Some((_, functions)) = text.split_once("extern \"C\" {") else { continue };
        for paragraph in functions.split("\n\n").filter(|paragraph| paragraph.ends_with(");")) {
            let declaration = paragraph.lines().find(|line| !line.starts_with("//")).unwrap();
            let comment = paragraph.to_lowercase();
            let has_no_result = declaration.starts_with("void ") && !declaration.starts_with("void *");
            assert!(has_no_result || comment.contains("returns"), "say what this returns:\n{paragraph}");
            assert!(comment.contains("thread-safe"), "say whether this is thread-safe:\n{paragraph}");
            checked += 1;
        }
    }
    assert!(checked > 80, "only {checked} functions were found");
}
