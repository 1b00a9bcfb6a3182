//! Fits the template of the drop-in `libcuda.so.1` to one driver.
//!
//! The result depends on that driver, and exports only the functions that it has. So the dynamic linker gives each
//! question the answer that it would give without us: a newer function links, and an absent one is not found.

use std::collections::HashSet;
use std::fs::File;
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use elf::endian::NativeEndian;
use elf::{ElfBytes, ElfStream, abi};
use gpushim_sys::drop_in::{MARK, PATH_CAPACITY, PLACEHOLDER};
use libc::Elf64_Sym;

pub fn fit(template: &[u8], driver: &Path) -> Result<Vec<u8>> {
    let file = ElfBytes::<NativeEndian>::minimal_parse(template)?;
    let offset_of_section = |name: &str| -> Result<usize> {
        Ok(file.section_header_by_name(name)?.context("a section is missing")?.sh_offset as usize)
    };
    let mut fitted = template.to_vec();
    let mut put = |offset: usize, bytes: &[u8]| fitted[offset..][..bytes.len()].copy_from_slice(bytes);

    let mut path = std::path::absolute(driver)?.as_os_str().as_bytes().to_vec();
    ensure!(
        path.len() < PATH_CAPACITY && !path.contains(&b'$'),
        "the dynamic linker cannot take the driver's path"
    );
    path.resize(PATH_CAPACITY, 0);
    let places = template
        .windows(PATH_CAPACITY)
        .enumerate()
        .filter(|(_, text)| text[0] == b'/' && *text == PLACEHOLDER);
    places.for_each(|(offset, _)| put(offset, &path));

    let is_run_path = |entry: elf::dynamic::Dyn| [abi::DT_RUNPATH, abi::DT_RPATH].contains(&entry.d_tag);
    let run_path = file
        .dynamic()?
        .and_then(|entries| entries.iter().position(is_run_path))
        .context("it has no run path")?;
    put(offset_of_section(".dynamic")? + run_path * size_of::<[u64; 2]>(), &abi::DT_NEEDED.to_ne_bytes());

    let ((symbols, names), table) =
        (file.dynamic_symbol_table()?.context("it has no symbols")?, offset_of_section(".dynsym")?);
    let present = exports_of(driver)?;
    for (index, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| !symbol.is_undefined()) {
        let name = names.get(symbol.st_name as usize)?;
        if name.as_bytes() != MARK.to_bytes() && !present.contains(name) {
            // It becomes a weak reference, which neither linker offers to anyone or misses.
            let entry = table + index * size_of::<Elf64_Sym>();
            put(entry + offset_of!(Elf64_Sym, st_info), &[abi::STB_WEAK << 4]);
            put(entry + offset_of!(Elf64_Sym, st_shndx), &abi::SHN_UNDEF.to_ne_bytes());
            put(entry + offset_of!(Elf64_Sym, st_value), &0_u64.to_ne_bytes());
        }
    }
    Ok(fitted)
}

/// The file is asked, since a profiler may answer the dynamic linker's questions in the driver's place.
fn exports_of(driver: &Path) -> Result<HashSet<String>> {
    let mut file = ElfStream::<NativeEndian, _>::open_stream(File::open(driver)?)?;
    let (symbols, names) = file.dynamic_symbol_table()?.context("the driver has no symbols")?;
    let defined = symbols.iter().filter(|symbol| !symbol.is_undefined());
    defined.map(|symbol| Ok(names.get(symbol.st_name as usize)?.into())).collect()
}
