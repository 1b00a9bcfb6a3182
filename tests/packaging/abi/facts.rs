//! Describes an ABI as a set of lines, each of which a compiled program may rely on.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use gpushim_headers::HEADERS;

use crate::support::{fixture, nvidia_headers, run, write};

/// The structs of this header are passed with their size, so they may grow at the end.
const GROWABLE: &str = "gpushim.h";

pub type Facts = BTreeSet<String>;

/// The soname, and each public export with its version and kind. Programs copy variables, so their size counts.
pub fn of_library(library: &Path) -> Facts {
    let tool =
        |name: &str, options: &[&str]| run(Command::new(name).args(options).arg(library).env("LC_ALL", "C"));
    let symbol = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "A", ..] => None,
        [name, ..] if name.ends_with("@GPUSHIM_PRIVATE") => None,
        [name, "T", ..] => Some(format!("export {name}: function")),
        [name, "B" | "D", _, size] => Some(format!("export {name}: variable of {size} bytes")),
        _ => panic!("an export of an unexpected kind: {line}"),
    };
    let mut facts: Facts =
        tool("nm", &["-DP", "--defined-only", "--radix=d"]).lines().filter_map(symbol).collect();
    let headers = tool("objdump", &["-p"]);
    let soname = headers.lines().find_map(|line| line.trim().strip_prefix("SONAME"));
    facts.extend(soname.map(|name| format!("soname {}", name.trim())));
    facts
}

/// The names among the facts of a library, without their versions.
pub fn exports(facts: &Facts) -> impl Iterator<Item = &str> {
    facts.iter().filter_map(|fact| fact.strip_prefix("export ")?.split(['@', ':']).next())
}

/// Types, values and layouts. Only the names are read from the text; the C++ compiler tells the rest.
pub fn of_headers(include: &Path, library: &Facts) -> Facts {
    let scratch = tempfile::tempdir().unwrap();
    let (source, program) = (scratch.path().join("describe.cpp"), scratch.path().join("describe"));
    let compiler = || {
        let mut command = Command::new("c++");
        command.args(["-std=c++17", "-I"]).arg(include).arg("-isystem").arg(nvidia_headers(12));
        command.arg("-I").arg(fixture("")).arg(&source);
        command
    };
    let names = ["cudaTypedefs.h"].into_iter().chain(HEADERS.iter().map(|header| header.name));
    let includes =
        names.map(|name| format!("#include <{name}>\n")).collect::<String>() + "#undef gdr_get_info\n";
    write(&source, &includes);
    let preprocessed = run(compiler().args(["-E", "-P"]));
    let declared: BTreeSet<_> = words(&preprocessed).collect();

    let mut queries: Vec<_> =
        exports(library).filter(|name| declared.contains(name)).map(|name| format!("TYPE({name})")).collect();
    for header in HEADERS {
        let text = std::fs::read_to_string(include.join(header.name)).unwrap();
        queries.extend(constants(&text).chain(layouts(&text, header.name == GROWABLE)));
    }
    write(
        &source,
        format!("{includes}#include <describe_abi.hpp>\nint main() {{ {}; }}\n", queries.join(";\n")),
    );
    run(compiler().arg("-o").arg(&program));
    run(&mut Command::new(program)).lines().map(String::from).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn constants(header: &str) -> impl Iterator<Item = String> {
    let name = |line| match str::split_whitespace(line).collect::<Vec<_>>()[..] {
        ["#define", name, _, ..] | [name, "=", _] => Some(name),
        _ => None,
    };
    let is_constant = |name: &&str| {
        !name.contains(|letter: char| letter.is_lowercase() || letter == '(')
            && !name.starts_with("GPUSHIM_VERSION")
    };
    header.lines().filter_map(name).filter(is_constant).map(|name| format!("CONSTANT({name})"))
}

/// cbindgen writes one field to a line.
fn layouts(header: &str, growable: bool) -> Vec<String> {
    let (mut queries, mut open) = (Vec::new(), None);
    for line in header.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        if let Some(name) = line.strip_prefix("struct ").and_then(|rest| rest.strip_suffix(" {")) {
            queries.push(format!("{}(struct {name})", if growable { "GROWABLE" } else { "FIXED" }));
            open = Some(name);
        } else if let Some(name) = line.strip_prefix("enum ").and_then(|rest| words(rest).next()) {
            queries.push(format!("FIXED(enum {name})"));
        } else if line == "};" {
            open = None;
        } else if let Some(name) = open {
            let field = words(line.split([':', '[']).next().unwrap()).last().unwrap();
            queries.push(format!(
                "{}(struct {name}, {field})",
                if line.contains(':') { "BITS" } else { "FIELD" }
            ));
        }
    }
    queries
}
