//! The manual: its links lead somewhere, also in an installation, and its commands say why they fail.

use std::fs;
use std::path::Path;
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::install::installer;
use crate::support::{assert_has, outcome, repository, run, write};

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.into() } else { page.parent().unwrap().join(file) };
    let has_anchor =
        || fs::read_to_string(&target).is_ok_and(|text| anchors(&text).iter().any(|name| name == anchor));
    target.exists() && (anchor.is_empty() || has_anchor())
}

/// Each as `PAGE: LINK`. Links to other sites are not followed.
fn broken_links(root: &Path) -> Vec<String> {
    let pages = run(Command::new("sh").args(["-c", "find *.md docs -name '*.md'"]).current_dir(root));
    let mut broken = Vec::new();
    for page in pages.lines() {
        for event in Parser::new_ext(&fs::read_to_string(root.join(page)).unwrap(), Options::ENABLE_TABLES) {
            if let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) = event
                && !link.contains("://")
                && !leads_somewhere(&root.join(page), &link)
            {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    broken
}

#[test]
fn links_work_in_the_source_tree() {
    assert_eq!(broken_links(repository()), [""; 0]);
}

#[test]
fn links_work_in_an_installation_that_has_moved() {
    let scratch = tempfile::tempdir().unwrap();
    let (first, second) = (scratch.path().join("first"), scratch.path().join("second place"));
    run(&mut installer("install", &[("PREFIX", &first)]));
    fs::rename(first, &second).unwrap();
    assert_eq!(broken_links(&second.join("share/doc/gpushim")), [""; 0]);
}

#[test]
fn planted_broken_links_are_caught() {
    let root = tempfile::tempdir().unwrap();
    write(&root.path().join("README.md"), "[a](docs/a.md#the-gdr_-calls) [b](docs/b.md) [c](docs/a.md#gone)");
    write(
        &root.path().join("docs/a.md"),
        "## The `gdr_*` calls\n\n| A |\n|---|\n| ![d](d.svg) [e](#e) [f](../README.md) |",
    );
    let expected = ["README.md: docs/b.md", "README.md: docs/a.md#gone", "docs/a.md: d.svg", "docs/a.md: #e"];
    assert_eq!(broken_links(root.path()), expected);
}

#[test]
fn the_changelog_has_this_version() {
    let changelog = fs::read_to_string(repository().join("CHANGELOG.md")).unwrap();
    assert_has(&changelog, concat!("\n## ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn a_readme_command_that_fails_is_caught() {
    let readme = tempfile::NamedTempFile::new().unwrap();
    let lines = "true\nfalse\nfalse # fails with no GPU\nabsent # fails with no GPU\nfalse # needs root";
    write(readme.path(), format!("```sh\n{lines}\n```\nfalse\n"));
    let script = repository().join("tests/packaging/readme.sh");
    let (status, output) = outcome(Command::new(script).arg(readme.path()));
    assert_has(&output, "readme: 2 passed, 2 failed, 1 skipped\n");
    assert_eq!(status, Some(1));
}

#[test]
fn every_missing_tool_is_named_at_once() {
    let mut command = Command::new(repository().join("make/need.sh"));
    let (status, output) = outcome(command.args(["no-cargo", "sh", "no-c++", "pip"]).env("PYTHON", "false"));
    let named = Vec::from_iter(output.lines().map(|line| line.split(' ').nth(1).unwrap()));
    assert_eq!((status, named), (Some(1), vec!["no-cargo", "no-c++", "pip"]));
}
