//! The core's imports run one way: down the layers that `docs/maintainers/architecture.md` lists, and in no circle within a layer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// A module's or an item's path from the crate's root.
type Name = Vec<String>;

/// What one file names.
#[derive(Default)]
struct Module {
    name: Name,
    /// A folder's `mod.rs` both defines what its files share and lists them.
    is_folder: bool,
    uses: BTreeSet<Name>,
    reexports: Vec<Name>,
}

impl Module {
    fn absolute(&self, path: &[String]) -> Option<Name> {
        let ups = path.iter().take_while(|part| *part == "super").count();
        let (base, rest) = match path[0].as_str() {
            "crate" => (&[][..], &path[1..]),
            "self" => (&self.name[..], &path[1..]),
            "super" => (&self.name[..self.name.len() - ups], &path[ups..]),
            _ => return None,
        };
        Some(base.iter().chain(rest).cloned().collect())
    }
}

fn leaves(tree: &UseTree, before: &[String]) -> Vec<Name> {
    let with = |part: &syn::Ident| [before, &[part.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![with(&name.ident)],
        UseTree::Rename(rename) => vec![with(&rename.ident)],
        UseTree::Glob(_) => vec![before.to_vec()],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, before)).collect(),
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        for path in leaves(&item.tree, &[]) {
            let name = self.absolute(&path);
            if !matches!(item.vis, Visibility::Inherited) {
                self.reexports.push(name.clone().unwrap_or([&self.name[..], &path].concat()));
            }
            self.uses.extend(name);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let parts = Vec::from_iter(path.segments.iter().map(|part| part.ident.to_string()));
        self.uses.extend(self.absolute(&parts).filter(|_| parts.len() > 1));
        visit::visit_path(self, path);
    }

    /// Inline modules are tests.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let parse = |(path, text): (String, String)| {
            let mut name = Vec::from_iter(path.trim_end_matches(".rs").split('/').map(String::from));
            let is_folder = name.pop_if(|last| last == "mod" || last == "lib").is_some();
            let mut module = Module { name: name.clone(), is_folder, ..Module::default() };
            module.visit_file(&syn::parse_file(&text).expect(&path));
            (name, module)
        };
        Self(files.into_iter().map(parse).collect())
    }

    /// The module that defines `name`, through any re-exports.
    fn home_of(&self, name: &[String]) -> &Module {
        let module = (0..=name.len()).rev().find_map(|len| self.0.get(&name[..len])).unwrap();
        let item = name.get(module.name.len());
        let source = module.reexports.iter().find(|source| source.last() == item && *source != name);
        source.map_or(module, |source| self.home_of(source))
    }

    /// The imports that lead up the `layers`, which are listed from the bottom, and the files that are in a circle.
    fn faults(&self, layers: &[&str]) -> Vec<String> {
        let rank = |module: &Module| {
            let layer = module.name.first()?;
            Some(
                layers
                    .iter()
                    .position(|listed| listed == layer)
                    .unwrap_or_else(|| panic!("{layer} is no layer")),
            )
        };
        let (mut faults, mut edges) = (Vec::new(), BTreeSet::new());
        for module in self.0.values().filter(|module| !module.name.is_empty()) {
            for used in module.uses.iter().map(|name| self.home_of(name)) {
                let edge = (module.name.join("::"), used.name.join("::"));
                if rank(used) > rank(module) {
                    faults.push(format!("{} imports {}, which is above it", edge.0, edge.1));
                } else if !module.is_folder && edge.0 != edge.1 {
                    edges.insert(edge);
                }
            }
        }
        let is_at_an_end = |all: &BTreeSet<(String, String)>, (from, to): &(String, String)| {
            all.iter().all(|other| other.0 != *to) || all.iter().all(|other| other.1 != *from)
        };
        while let Some(edge) = edges.iter().find(|edge| is_at_an_end(&edges, edge)).cloned() {
            edges.remove(&edge);
        }
        faults.extend(edges.iter().map(|(from, to)| format!("{from} imports {to} in a circle")));
        faults
    }
}

fn files_in(folder: &Path, top: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| match path.extension() {
        None => files_in(path, top),
        Some(extension) if extension == "rs" => {
            vec![(
                path.strip_prefix(top).unwrap().display().to_string(),
                std::fs::read_to_string(path).unwrap(),
            )]
        }
        Some(_) => Vec::new(),
    };
    folder.read_dir().unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn the_core_imports_downwards_and_in_no_circle() {
    let manual = include_str!("../../../../docs/maintainers/architecture.md");
    let table = manual
        .lines()
        .skip_while(|line| !line.starts_with("| Module |"))
        .skip(2)
        .take_while(|line| !line.is_empty());
    let mut layers =
        Vec::from_iter(table.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)));
    layers.reverse();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let faults = Crate::new(files_in(&source, &source)).faults(&layers);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_upward_import_and_a_circle_are_found_however_they_are_written() {
    let faults_with = |one: &str| {
        let files = [
            ("lib.rs", "pub use self::high::Roof;"),
            ("high.rs", "use crate::low::One;"),
            ("low/mod.rs", "pub use self::one::One; pub use two::Two;"),
            ("low/two.rs", "use super::One;"),
            ("low/one.rs", one),
        ];
        Crate::new(files.map(|(path, text)| (path.into(), text.into()))).faults(&["low", "high"])
    };
    assert_eq!(faults_with(""), [""; 0]);
    for upward in ["use crate::high::Roof;", "use crate::{Roof};", "fn f() { super::super::high::g() }"] {
        assert_eq!(faults_with(upward), ["low::one imports high, which is above it"]);
    }
    assert_eq!(
        faults_with("use super::Two;"),
        ["low::one imports low::two in a circle", "low::two imports low::one in a circle"]
    );
}
