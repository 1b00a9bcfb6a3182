//! Writes the table of a library's functions, with one row for each exported symbol.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::{FnArg, ReturnType, Signature, Type, parse_quote};

use crate::declarations::{Declarations, TYPEDEF_PREFIX};
use crate::libraries::Library;
use crate::{Result, types};

/// A bare name means the signature that this release has, so that later releases never change its meaning.
const DEFAULT_RELEASE: u32 = 12000;

/// The parts of a name such as `cuMemcpyHtoD_v2_ptds`, or of its type `cuMemcpyHtoD_v7000_ptds`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Parts<'a> {
    name: &'a str,
    is_per_thread: bool,
    /// What follows `_v`, or else 1.
    number: u32,
    /// The whole, less its per-thread suffix.
    stem: &'a str,
}

impl<'a> Parts<'a> {
    fn of(whole: &'a str) -> Self {
        let stem = whole.strip_suffix("_ptds").or(whole.strip_suffix("_ptsz")).unwrap_or(whole);
        let numbered = stem.rsplit_once("_v").and_then(|(name, number)| Some((name, number.parse().ok()?)));
        let (name, number) = numbered.unwrap_or((stem, 1));
        Self { name, is_per_thread: stem != whole, number, stem }
    }
}

struct Row<'a> {
    parts: Parts<'a>,
    signature: &'a Signature,
    version: u32,
}

pub fn table(library: &Library, declarations: &Declarations) -> Result<String> {
    let mut rows: Vec<_> = declarations
        .functions
        .iter()
        .map(|(symbol, signature)| Row { parts: Parts::of(symbol), signature, version: 0 })
        .collect();
    rows.sort_by_key(|row| row.parts);
    if library.is_driver() {
        assign_versions(&mut rows, declarations)?;
    }
    let mut text = String::new();
    for forms in rows.chunk_by(|a, b| a.parts.name == b.parts.name) {
        let is_in_default_release = |row: &Row| (1..=DEFAULT_RELEASE).contains(&row.version);
        let default = forms.iter().rposition(|row| !row.parts.is_per_thread && is_in_default_release(row));
        for (index, row) in forms.iter().enumerate() {
            let form = match row.parts {
                Parts { is_per_thread: true, stem, .. } => &format!("PerThread {stem}"),
                _ if index == default.unwrap_or(0) => "Default",
                _ => "Other",
            };
            let (prototype, name, version) = (prototype(row.signature), row.parts.name, row.version);
            text += &format!("    {prototype} = {name} @ {version}, {form};\n");
        }
    }
    let name = library.name;
    Ok(format!(
        "/// Gives another macro a row for each symbol in [`{name}`](crate::{name}). The [crate]'s page has the syntax.\n\
         #[macro_export]\n\
         macro_rules! {name}_functions {{ ($($then:ident)::+ $({{ $($first:tt)* }})?) => {{ $($then)::+! {{ $($($first)*)?\n\
         {text}}} }} }}\n"
    ))
}

/// No header says which symbol has which version, but the symbols and the types of a function count up together.
fn assign_versions(rows: &mut [Row], declarations: &Declarations) -> Result<()> {
    let mut versions: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for typedef in declarations.items.iter().filter_map(|(name, _)| name.strip_prefix(TYPEDEF_PREFIX)) {
        let Parts { name, is_per_thread, number, .. } = Parts::of(typedef);
        versions.entry((name, is_per_thread)).or_default().push(number);
    }
    let key = |parts: Parts| (parts.name.to_owned(), parts.is_per_thread);
    for symbols in rows.chunk_by_mut(|a, b| key(a.parts) == key(b.parts)) {
        let Parts { name, is_per_thread, .. } = symbols[0].parts;
        let mut known = versions.remove(&(name, is_per_thread)).unwrap_or_default();
        if known.len() != symbols.len() {
            return Err(format!("{name} has {} symbols, but the versions {known:?}", symbols.len()).into());
        }
        known.sort_unstable();
        for (row, version) in symbols.iter_mut().zip(known) {
            row.version = version;
        }
    }
    match versions.keys().next() {
        Some((name, _)) => Err(format!("{name} has a version, but no symbol").into()),
        None => Ok(()),
    }
}

fn prototype(signature: &Signature) -> String {
    let parameter = |parameter: &FnArg| match parameter {
        FnArg::Typed(typed) => format!("{}: {}", typed.pat.to_token_stream(), on_one_line(&typed.ty)),
        FnArg::Receiver(_) => unreachable!("C has no methods"),
    };
    let parameters: Vec<_> = signature.inputs.iter().map(parameter).collect();
    let result = match &signature.output {
        ReturnType::Default => "()".into(),
        ReturnType::Type(_, result) => on_one_line(result),
    };
    format!("fn {}({}) -> {result}", signature.ident, parameters.join(", "))
}

/// prettyplease prints only whole items, so the type is printed inside one.
fn on_one_line(written: &Type) -> String {
    let item = types::print(vec![parse_quote!(type T = #written;)]);
    let words: Vec<_> = item.split_whitespace().skip(3).collect();
    words.join(" ").trim_end_matches(';').to_owned()
}
