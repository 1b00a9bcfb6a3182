//! Runs bindgen over a library's headers, and merges what several releases declare.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use quote::format_ident;
use syn::visit_mut::{self, VisitMut};
use syn::{ForeignItem, Ident, Item, Signature, UseTree, parse_quote};

use crate::Result;
use crate::libraries::Library;

/// `cudaTypedefs.h` has a type such as `PFN_cuMemAlloc_v3020` for each ABI version of each function.
pub const TYPEDEF_PREFIX: &str = "PFN_";

/// The system's headers that NVIDIA's include. They are read as empty files, after `system.h`.
const SYSTEM_HEADERS: &[&str] = &[
    "EGL/egl.h",
    "EGL/eglext.h",
    "GL/gl.h",
    "arpa/inet.h",
    "limits.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdlib.h",
    "sys/socket.h",
    "vdpau/vdpau.h",
];

/// What the headers of one library declare.
#[derive(Default)]
pub struct Declarations {
    /// Types and constants with their names, in the headers' order.
    pub items: Vec<(String, Item)>,
    /// Functions, by exported symbol.
    pub functions: BTreeMap<String, Signature>,
}

impl Declarations {
    pub fn read(library: &Library, folders: &[&Path]) -> Result<Self> {
        let mut file = syn::parse_file(&bindings(library, folders)?)?;
        Tidy.visit_file_mut(&mut file);
        let mut declarations = Self::default();
        for item in file.items {
            declarations.add(item);
        }
        Ok(declarations)
    }

    fn add(&mut self, mut item: Item) {
        match &item {
            Item::ForeignMod(block) => {
                for foreign in &block.items {
                    if let ForeignItem::Fn(function) = foreign {
                        self.functions.insert(function.sig.ident.to_string(), function.sig.clone());
                    }
                }
                return;
            }
            // bindgen writes the typedef of an enum as `use self::Tag as Name`.
            Item::Use(import) => {
                if let UseTree::Path(path) = &import.tree
                    && let UseTree::Rename(syn::UseRename { ident, rename, .. }) = &*path.tree
                {
                    item = parse_quote!(pub type #rename = #ident;);
                }
            }
            // A struct that is declared but never defined is the target of a handle.
            Item::Struct(opaque)
                if opaque
                    .fields
                    .iter()
                    .all(|field| field.ident.as_ref().is_some_and(|name| name == "_unused")) =>
            {
                let name = &opaque.ident;
                item = parse_quote!(pub enum #name {});
            }
            _ => {}
        }
        if let Some(name) = name_of(&mut item) {
            self.items.push((name.to_string(), item));
        }
    }

    /// Adds what only an older release has.
    pub fn add_older(&mut self, older: Self, library: &Library) {
        let known = self.names();
        let major = older.constant("CUDART_VERSION").unwrap_or_default() / 1000;
        for (mut name, mut item) in older.items {
            if library.changing.contains(&name.as_str()) {
                name = rename(&mut item, &format!("_v{major}"));
            }
            if !known.contains(&name) {
                self.items.push((name, item));
            }
        }
        for (symbol, signature) in older.functions {
            self.functions.entry(symbol).or_insert(signature);
        }
    }

    /// Leaves out the types and constants that `other` declares.
    pub fn remove_all(&mut self, other: &Self) {
        let theirs = other.names();
        self.items.retain(|(name, _)| !theirs.contains(name));
    }

    fn names(&self) -> HashSet<String> {
        self.items.iter().map(|(name, _)| name.clone()).collect()
    }

    fn constant(&self, wanted: &str) -> Option<u32> {
        let (_, Item::Const(constant)) = self.items.iter().find(|(name, _)| name == wanted)? else {
            return None;
        };
        let value = &constant.expr;
        syn::parse2::<syn::LitInt>(quote::quote!(#value)).ok()?.base10_parse().ok()
    }
}

/// Adds a suffix to the name that `item` defines, and returns the new name. Uses of it stay as they are.
pub fn rename(item: &mut Item, suffix: &str) -> String {
    let name = name_of(item).expect("only items with names are kept");
    *name = format_ident!("{name}{suffix}");
    name.to_string()
}

fn name_of(item: &mut Item) -> Option<&mut Ident> {
    match item {
        Item::Const(item) => Some(&mut item.ident),
        Item::Enum(item) => Some(&mut item.ident),
        Item::Struct(item) => Some(&mut item.ident),
        Item::Type(item) => Some(&mut item.ident),
        Item::Union(item) => Some(&mut item.ident),
        _ => None,
    }
}

fn bindings(library: &Library, folders: &[&Path]) -> Result<String> {
    let system = tempfile::tempdir()?;
    for header in SYSTEM_HEADERS.iter().map(|name| system.path().join(name)) {
        header.parent().map(fs::create_dir_all).transpose()?;
        fs::write(header, "")?;
    }
    let includes: String = library.headers.iter().map(|name| format!("#include <{name}>\n")).collect();
    let folders = folders.iter().copied().chain([system.path()]);
    let bindings = bindgen::builder()
        .header_contents("library.h", &[include_str!("system.h"), &includes].concat())
        .clang_args(["--target=x86_64-linux-gnu", "-std=c11", "-nostdinc"])
        .clang_args(folders.map(|folder| format!("-I{}", folder.display())))
        .clang_args(library.defines.iter().map(|name| format!("-D{name}")))
        .detect_include_paths(false)
        .allowlist_function(library.functions)
        .allowlist_type(library.items)
        .allowlist_var(library.items)
        .generate_comments(false)
        .layout_tests(false)
        .prepend_enum_name(false)
        .derive_default(true)
        .use_core()
        .formatter(bindgen::Formatter::None)
        .generate()?;
    Ok(bindings.to_string())
}

/// Writes `c_int` for `::core::ffi::c_int`, and `r#type` for a field that bindgen calls `type_`.
struct Tidy;

impl VisitMut for Tidy {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if path.leading_colon.take().is_some() {
            path.segments = path.segments.last().cloned().into_iter().collect();
        }
        visit_mut::visit_path_mut(self, path);
    }

    fn visit_field_mut(&mut self, field: &mut syn::Field) {
        if field.ident.as_ref().is_some_and(|name| name == "type_") {
            field.ident = Some(format_ident!("r#type"));
        }
        visit_mut::visit_field_mut(self, field);
    }
}
