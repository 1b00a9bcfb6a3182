//! A loaded object's own dynamic tables, read and changed in memory.
//!
//! Unlike `dlopen`, nothing here runs a constructor, so it is safe while objects are still being loaded.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use elf::abi;
use elf::dynamic::DynamicTable;
use elf::endian::NativeEndian;
use elf::file::Class::ELF64;
use elf::hash::{GnuHashTable, SysVHashTable};
use elf::relocation::RelaIterator;
use elf::string_table::StringTable;
use elf::symbol::SymbolTable;
use gpushim_sys::drop_in::MARK;

use crate::os::{NoFork, host_memory, page_size};

/// An object in the process. Its fields stay valid, but another thread may unload the tables that the methods read. So the
/// caller holds a handle on the object, or is inside a constructor.
#[derive(Clone)]
pub(crate) struct Image {
    /// Empty for the program.
    pub(crate) path: PathBuf,
    pub(crate) soname: String,
    /// Whether it is one of our libraries under a vendor's soname.
    pub(crate) is_drop_in: bool,
    shift: usize,
    segments: Vec<libc::Elf64_Phdr>,
}

/// A word of an object's tables, and its new value.
pub(super) type Change = (usize, usize);

/// Shows each loaded object to `visit`, until that returns true. None is unloaded meanwhile.
fn visit_loaded<F: FnMut(&libc::dl_phdr_info) -> bool>(mut visit: F) {
    unsafe extern "C" fn call<F: FnMut(&libc::dl_phdr_info) -> bool>(
        info: *mut libc::dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the linker passes a valid record, and the closure from below.
        unsafe { (*visit.cast::<F>())(&*info).into() }
    }
    // SAFETY: `call` takes the pointer for what it is, and does not keep it.
    let _ = NoFork::begin()
        .map(|_no_fork| unsafe { libc::dl_iterate_phdr(Some(call::<F>), (&raw mut visit).cast()) });
}

/// A number that grows whenever an object is loaded.
pub(crate) fn load_count() -> u64 {
    let mut count = 0;
    visit_loaded(|info| std::mem::replace(&mut count, info.dlpi_adds) == 0);
    count
}

impl Image {
    /// In the order in which they were loaded.
    pub(crate) fn all() -> Vec<Self> {
        let mut all = Vec::new();
        visit_loaded(|info| {
            // SAFETY: the record has a C string, and that many segments.
            let (path, segments) = unsafe {
                (
                    CStr::from_ptr(info.dlpi_name),
                    std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()),
                )
            };
            let (path, shift) = (OsStr::from_bytes(path.to_bytes()).into(), info.dlpi_addr as usize);
            let image =
                Self { path, soname: String::new(), is_drop_in: false, shift, segments: segments.into() };
            let soname = image.names(abi::DT_SONAME).collect();
            all.push(Self { soname, is_drop_in: image.export(MARK).is_some(), ..image });
            false
        });
        all
    }

    pub(crate) fn holds(&self, address: usize) -> bool {
        self.segment_at(abi::PT_LOAD, address).is_some()
    }

    /// Any address inside it.
    pub(super) fn address(&self) -> usize {
        self.segments_of(abi::PT_LOAD).next().map_or(0, |(span, _)| span.start)
    }

    pub(super) fn needs(&self, soname: &str) -> bool {
        self.names(abi::DT_NEEDED).any(|name| name == soname)
    }

    /// Its own definition of `name`.
    pub(crate) fn export(&self, name: &CStr) -> Option<usize> {
        self.value_field(name).map(|(_, address)| address)
    }

    /// Makes later lookups of its export `name` give `address`, or with none, pass it by.
    pub(super) fn change_of_export(&self, name: &CStr, address: Option<usize>) -> Option<Change> {
        // The dynamic linker ignores a symbol whose value is 0.
        Some((self.value_field(name)?.0, address.map_or(0, |address| address.wrapping_sub(self.shift))))
    }

    /// The words in which the dynamic linker has stored the addresses of other objects' symbols, with those.
    pub(super) fn imports(&self) -> impl Iterator<Item = (usize, usize)> {
        // SAFETY: the word is aligned, and is one that the dynamic linker has written.
        let load = |word: usize| unsafe { AtomicUsize::from_ptr(word as *mut usize) }.load(Ordering::Relaxed);
        self.relocated_words().map(move |(word, _)| (word, load(word)))
    }

    /// Those of the words that are for the symbol `name`.
    pub(crate) fn imports_of(&self, name: &str) -> Vec<usize> {
        let (symbols, names) = (self.table(abi::DT_SYMTAB).unwrap_or_default(), self.strings());
        let name_of = |index| {
            let symbol = SymbolTable::new(NativeEndian, ELF64, symbols).get(index).ok()?;
            names?.get(symbol.st_name as usize).ok()
        };
        self.relocated_words()
            .filter(|&(_, index)| name_of(index) == Some(name))
            .map(|(word, _)| word)
            .collect()
    }

    /// Each with the index of its symbol.
    fn relocated_words(&self) -> impl Iterator<Item = (usize, usize)> {
        let tables = [(abi::DT_RELA, abi::DT_RELASZ), (abi::DT_JMPREL, abi::DT_PLTRELSZ)];
        let tables = tables.into_iter().filter_map(|(start, len)| self.table(start)?.get(..self.value(len)?));
        let relocations = tables.flat_map(|table| RelaIterator::new(NativeEndian, ELF64, table));
        let words = relocations.map(|each| (self.shift + each.r_offset as usize, each.r_sym as usize));
        words.filter(|&(word, symbol)| symbol != 0 && word.is_multiple_of(size_of::<usize>()))
    }

    /// Writes the words, and leaves each page's protection as it was.
    ///
    /// # Safety
    /// They are words of this object's tables, and their new values suit whoever uses them.
    pub(super) unsafe fn apply(&self, mut changes: Vec<Change>) -> io::Result<()> {
        changes.sort_unstable();
        changes.chunk_by(|one, next| one.0 / page_size() == next.0 / page_size()).try_for_each(|changes| {
            let store = |&(word, value): &Change| {
                // SAFETY: the caller vouches for the words.
                unsafe { AtomicUsize::from_ptr(word as *mut usize) }.store(value, Ordering::Release)
            };
            self.with_writable(changes[0].0, || changes.iter().for_each(store))
        })
    }

    /// Runs `write` while the page that holds `word`, which is one of this object's, can be written.
    pub(crate) fn with_writable<T>(&self, word: usize, write: impl FnOnce() -> T) -> io::Result<T> {
        let page = page_size();
        let (start, usual) = (word / page * page, self.protection_at(word, page));
        // Another library that hooks functions may have left the page open.
        if usual & libc::PROT_WRITE != 0 || host_memory::is_writable(word) {
            return Ok(write());
        }
        // SAFETY: the page is this object's, loses no access that it had, and keeps its contents.
        unsafe {
            if libc::mprotect(start as _, page, usual | libc::PROT_WRITE) != 0 {
                return Err(io::Error::last_os_error());
            }
            let value = write();
            libc::mprotect(start as _, page, usual);
            Ok(value)
        }
    }

    fn protection_at(&self, address: usize, page: usize) -> c_int {
        // The dynamic linker protects only the whole pages of this segment.
        let is_sealed =
            |(span, _): (Range<usize>, u32)| (span.start / page..span.end / page).contains(&(address / page));
        if self.segments_of(abi::PT_GNU_RELRO).any(is_sealed) {
            return libc::PROT_READ;
        }
        let flags = self.segment_at(abi::PT_LOAD, address).map_or(abi::PF_R, |(_, flags)| flags);
        [(abi::PF_R, libc::PROT_READ), (abi::PF_W, libc::PROT_WRITE), (abi::PF_X, libc::PROT_EXEC)]
            .into_iter()
            .fold(0, |all, (flag, protection)| if flags & flag != 0 { all | protection } else { all })
    }

    /// Where the symbol table has the value of an export, and the address that this stands for.
    fn value_field(&self, name: &CStr) -> Option<(usize, usize)> {
        let (table, name) = (self.table(abi::DT_SYMTAB)?, name.to_bytes());
        let (symbols, names) = (SymbolTable::new(NativeEndian, ELF64, table), self.strings()?);
        let found = match self.table(abi::DT_GNU_HASH) {
            Some(hash) => GnuHashTable::new(NativeEndian, ELF64, hash).ok()?.find(name, &symbols, &names),
            None => SysVHashTable::new(NativeEndian, ELF64, self.table(abi::DT_HASH)?)
                .ok()?
                .find(name, &symbols, &names),
        };
        let is_plain =
            |symbol: &elf::symbol::Symbol| symbol.st_value != 0 && symbol.st_symtype() != abi::STT_GNU_IFUNC;
        let (index, symbol) = found.ok()?.filter(|(_, symbol)| !symbol.is_undefined() && is_plain(symbol))?;
        let field = index * size_of::<libc::Elf64_Sym>() + std::mem::offset_of!(libc::Elf64_Sym, st_value);
        Some((table.as_ptr().addr() + field, self.shift.wrapping_add(symbol.st_value as usize)))
    }

    fn names(&self, tag: i64) -> impl Iterator<Item = &str> {
        let strings = self.strings();
        self.values(tag).filter_map(move |offset| strings?.get(offset).ok())
    }

    fn strings(&self) -> Option<StringTable<'_>> {
        self.table(abi::DT_STRTAB).map(StringTable::new)
    }

    /// The bytes from where the entry `tag` points to the end of that segment.
    fn table(&self, tag: i64) -> Option<&[u8]> {
        // The dynamic linker has added the shift already, unless the entries are read-only.
        let value = self.value(tag)?;
        let start = if self.holds(value) { value } else { value.wrapping_add(self.shift) };
        self.segment_at(abi::PT_LOAD, start).map(|(span, _)| self.bytes(start..span.end))
    }

    fn value(&self, tag: i64) -> Option<usize> {
        self.values(tag).next()
    }

    fn values(&self, tag: i64) -> impl Iterator<Item = usize> {
        let sections = self.segments_of(abi::PT_DYNAMIC).map(|(span, _)| self.bytes(span));
        let entries = sections.flat_map(|bytes| DynamicTable::new(NativeEndian, ELF64, bytes).into_iter());
        let entries = entries.take_while(|entry| entry.d_tag != abi::DT_NULL);
        entries.filter(move |entry| entry.d_tag == tag).map(|entry| entry.d_val() as usize)
    }

    fn bytes(&self, span: Range<usize>) -> &[u8] {
        // SAFETY: the span is in a segment of an object that stays loaded, and only its fixed tables are read.
        unsafe { std::slice::from_raw_parts(span.start as *const u8, span.len()) }
    }

    fn segment_at(&self, kind: u32, address: usize) -> Option<(Range<usize>, u32)> {
        self.segments_of(kind).find(|(span, _)| span.contains(&address))
    }

    /// Each with its flags.
    fn segments_of(&self, kind: u32) -> impl Iterator<Item = (Range<usize>, u32)> {
        self.segments.iter().filter(move |segment| segment.p_type == kind).map(|segment| {
            let start = self.shift.wrapping_add(segment.p_vaddr as usize);
            (start..start + segment.p_memsz as usize, segment.p_flags)
        })
    }
}

/// The return addresses on this thread's stack.
pub(super) fn callers() -> Vec<usize> {
    // The C library's `backtrace` would load the system's libgcc_s ahead of a program's newer one.
    unsafe extern "C" {
        fn _Unwind_Backtrace(
            visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
            all: *mut c_void,
        ) -> c_int;
        fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    }
    unsafe extern "C" fn collect(frame: *mut c_void, all: *mut c_void) -> c_int {
        const MOST: usize = 64;
        // SAFETY: the unwinder passes a valid frame, and `all` is the vector below.
        let all = unsafe {
            let all = &mut *all.cast::<Vec<usize>>();
            all.push(_Unwind_GetIP(frame));
            all
        };
        (all.len() == MOST).into()
    }
    let mut all = Vec::new();
    // SAFETY: `collect` takes the pointer for what it is, and does not keep it.
    unsafe { _Unwind_Backtrace(collect, (&raw mut all).cast()) };
    all
}
