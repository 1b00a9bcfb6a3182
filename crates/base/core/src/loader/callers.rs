//! Finding the program or library that calls our wrappers, so that it can be asked for its release.

use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use elf::endian::AnyEndian;
use elf::{ElfStream, abi};

use super::{Image, linker};
use crate::os::StandardDescriptors;

/// The function by which an upstream project tells its release.
pub(crate) struct VersionFunction {
    pub(crate) name: &'static CStr,
    /// What our weak reference to it was bound to.
    pub(crate) linked: Option<NonNull<c_void>>,
}

/// Makes the [`VersionFunction`] of a name, and gives this library a weak reference to that symbol.
///
/// A linker exports from a program whatever its libraries refer to. So the reference keeps the function
/// within reach in a program that is linked without `-rdynamic`, or with `--gc-sections`, or is stripped.
macro_rules! version_function {
    ($name:ident) => {{
        mod reference {
            // Stable Rust cannot declare a weak symbol.
            std::arch::global_asm!(
                concat!(".weak ", stringify!($name)),
                ".pushsection .data.rel.ro.gpushim_weak, \"aw\"",
                ".balign 8",
                concat!(".globl gpushim_weak_", stringify!($name)),
                concat!(".hidden gpushim_weak_", stringify!($name)),
                concat!("gpushim_weak_", stringify!($name), ": .quad ", stringify!($name)),
                ".popsection",
            );
            // SAFETY: it is the word above, which only a linker writes.
            unsafe extern "C" {
                #[link_name = concat!("gpushim_weak_", stringify!($name))]
                pub(super) safe static ADDRESS: Option<std::ptr::NonNull<std::ffi::c_void>>;
            }
        }
        $crate::loader::VersionFunction { name: gpushim_sys::c_name!($name), linked: reference::ADDRESS }
    }};
}

pub(crate) use version_function;

/// A loaded object that uses our wrappers and has a version function.
pub(crate) struct Caller {
    /// `None` names the program.
    object: Option<PathBuf>,
    pub(crate) version_function: NonNull<c_void>,
}

/// A name in an object's dynamic symbol table.
pub(crate) struct Symbol {
    pub(crate) name: String,
    is_defined: bool,
    is_weak: bool,
}

/// Each loaded object that defines `function` and also uses one of the symbols `ours`. It imports that symbol
/// if it was linked to us, and exports it if we are preloaded.
///
/// A plain `dlsym` would miss a caller that was loaded privately, as by Python, and could find an
/// unrelated copy, such as the NCCL that PyTorch brings.
pub(crate) fn callers(function: &VersionFunction, ours: &[&str]) -> Vec<Caller> {
    let us = Image::all().into_iter().find(|image| image.holds((callers as *const ()).addr()));
    let is_beside_us =
        |address: &NonNull<c_void>| us.as_ref().is_some_and(|us| us.holds(address.addr().get()));
    let name = function.name.to_string_lossy();
    let find_in = |object: Option<&Path>| {
        let exported = linker::symbol_in(object, function.name);
        // What has libgpushim.a inside imports nothing of ours.
        if let Some(address) = exported.filter(is_beside_us) {
            return Some(address);
        }
        if exported.is_none() && object.is_some() {
            return None;
        }
        let is_wanted = |symbol: &str| symbol == name || ours.contains(&symbol);
        // A file that can no longer be read gets the benefit of the doubt.
        let Some(symbols) = dynamic_symbols(object, is_wanted) else { return exported };
        let defines = symbols.iter().any(|symbol| symbol.name == name && symbol.is_defined);
        symbols.iter().find(|symbol| symbol.name != name)?;
        if defines { exported } else { object.is_none().then(|| unexported_in_program(&name))? }
    };
    let objects = linker::loaded_objects().into_iter().map(Some).chain([None]);
    let mut found: Vec<_> = objects
        .filter_map(|object| Some(Caller { version_function: find_in(object.as_deref())?, object }))
        .collect();
    let linked = function.linked.filter(is_beside_us);
    let unexported = linked.filter(|&address| found.iter().all(|caller| caller.version_function != address));
    found.extend(unexported.map(|version_function| Caller { object: None, version_function }));
    found
}

impl Caller {
    /// Those of its dynamic symbols that are wanted, or `None` if its file can no longer be read.
    pub(crate) fn symbols(&self, is_wanted: impl Fn(&str) -> bool) -> Option<Vec<Symbol>> {
        dynamic_symbols(self.object.as_deref(), is_wanted)
    }

    /// Whether it imports `symbol` from nowhere. With lazy binding, that ends the process at the first call.
    pub(crate) fn cannot_bind(&self, symbol: &Symbol) -> bool {
        let is_found = |name: CString| {
            [self.object.as_deref(), None].into_iter().any(|scope| linker::symbol_in(scope, &name).is_some())
        };
        !symbol.is_defined && !symbol.is_weak && !CString::new(symbol.name.as_str()).is_ok_and(is_found)
    }
}

/// Whether the executable itself is linked to one of these functions.
pub(crate) fn program_imports(functions: &[&str]) -> bool {
    let symbols = dynamic_symbols(None, |name| functions.contains(&name));
    symbols.is_some_and(|symbols| symbols.iter().any(|symbol| !symbol.is_defined))
}

pub(super) fn defines(library: &Path, symbol: &CStr) -> bool {
    let symbols = dynamic_symbols(Some(library), |name| name.as_bytes() == symbol.to_bytes());
    symbols.is_some_and(|symbols| symbols.iter().any(|symbol| symbol.is_defined))
}

fn open(object: Option<&Path>) -> Option<ElfStream<AnyEndian, File>> {
    let _reserved = StandardDescriptors::reserve();
    ElfStream::open_stream(File::open(object.unwrap_or(Path::new("/proc/self/exe"))).ok()?).ok()
}

fn dynamic_symbols(object: Option<&Path>, is_wanted: impl Fn(&str) -> bool) -> Option<Vec<Symbol>> {
    let mut image = open(object)?;
    let (symbols, names) = image.dynamic_symbol_table().ok()??;
    let wanted = symbols.iter().filter_map(|symbol| {
        let name = names.get(symbol.st_name as usize).ok().filter(|name| is_wanted(name))?.to_owned();
        Some(Symbol { name, is_defined: !symbol.is_undefined(), is_weak: symbol.st_bind() == abi::STB_WEAK })
    });
    Some(wanted.collect())
}

/// A function that the program hides, from its full symbol table. A library's would not be safe to use,
/// since its file may have been replaced.
fn unexported_in_program(name: &str) -> Option<NonNull<c_void>> {
    let mut image = open(None)?;
    // SAFETY: it only reads the process's auxiliary vector.
    let shift = unsafe { libc::getauxval(libc::AT_ENTRY) }.checked_sub(image.ehdr.e_entry)?;
    let (symbols, names) = image.symbol_table().ok()??;
    let function = symbols.iter().find(|symbol| {
        let is_function = symbol.st_symtype() == abi::STT_FUNC && !symbol.is_undefined();
        is_function && names.get(symbol.st_name as usize).is_ok_and(|found| found == name)
    })?;
    NonNull::new(std::ptr::with_exposed_provenance_mut(shift.checked_add(function.st_value)? as usize))
}
