//! Where in the program a resource was asked for.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::path::Path;
use std::{fs, ptr};

use elf::ElfBytes;
use elf::endian::AnyEndian;
use gpushim_sim_control::text;

const FRAMES_KEPT: usize = 40;
const FRAMES_SHOWN: usize = 6;
const SIMULATED: [&str; 4] = ["libcuda.so", "libcudart.so", "libgdrapi.so", "libcufile.so"];
/// The dynamic linker has no name for the program itself.
const PROGRAM: &str = "/proc/self/exe";

pub struct Origin {
    /// The callers of the simulator, innermost first.
    frames: Vec<Frame>,
    /// Whether libgpushim made the call from behind one of its drop-ins, which have the simulator's names.
    is_behind_drop_in: bool,
}

struct Frame {
    object: String,
    /// As the object's file counts addresses, so that `addr2line` takes it.
    address: u64,
}

/// The public start of glibc's `struct link_map`.
#[repr(C)]
struct LinkMap {
    load_bias: usize,
    name: *const std::ffi::c_char,
}

impl Frame {
    fn of(return_address: *mut c_void) -> Option<Self> {
        const RTLD_DL_LINKMAP: i32 = 2;
        let (mut info, mut map) = (MaybeUninit::uninit(), ptr::null_mut());
        // SAFETY: the call writes its two results. An object with a frame on our stack stays loaded.
        let (bias, name) = unsafe {
            libc::dladdr1(return_address, info.as_mut_ptr(), &mut map, RTLD_DL_LINKMAP);
            map.cast::<LinkMap>().as_ref().map(|map| (map.load_bias, text(map.name)))?
        };
        let object = if name.is_empty() { PROGRAM } else { name }.to_owned();
        Some(Self { object, address: (return_address.addr() - bias - 1) as u64 })
    }

    fn is_in(&self, library: &str) -> bool {
        Path::new(&self.object).file_name().is_some_and(|name| name.to_string_lossy().starts_with(library))
    }
}

impl Origin {
    pub fn here() -> Self {
        let mut stack = [ptr::null_mut(); FRAMES_KEPT];
        // SAFETY: the array has room for that many addresses.
        let depth = unsafe { libc::backtrace(stack.as_mut_ptr(), FRAMES_KEPT as i32) } as usize;
        let mut frames: Vec<_> = stack[..depth].iter().copied().filter_map(Frame::of).collect();
        // A sanitizer's `backtrace` adds a frame of its own, so cut after the last of ours.
        let ours = frames.iter().rposition(|frame| SIMULATED.iter().any(|library| frame.is_in(library)));
        let is_behind_drop_in =
            frames.drain(..ours.map_or(0, |last| last + 1)).any(|frame| frame.is_in("libgpushim.so"));
        Self { frames, is_behind_drop_in }
    }

    /// Whether libgpushim made the call, as a shared library or linked into the program.
    pub fn is_libgpushim(&self, symbols: &mut Symbols) -> bool {
        let is_ours = |name: &str| name.starts_with("gpushim_") || name.contains("7gpushim");
        self.is_behind_drop_in
            || self
                .frames
                .iter()
                .any(|frame| frame.is_in("libgpushim.so") || symbols.function(frame).is_some_and(is_ours))
    }

    /// A line for each of the first frames. Of those inside libgpushim, only the entry is of interest.
    pub fn describe(&self, symbols: &mut Symbols) -> String {
        let inside = self.frames.iter().take_while(|frame| frame.is_in("libgpushim.so")).count();
        let shown =
            self.frames[inside.saturating_sub(1)..].iter().take_while(|frame| !frame.is_in("libc.so"));
        let line = |frame: &Frame| {
            let path = fs::canonicalize(&frame.object).unwrap_or_else(|_| frame.object.clone().into());
            format!(
                "\n      {} ({}+{:#x})",
                symbols.function(frame).unwrap_or("?"),
                path.display(),
                frame.address
            )
        };
        shown.take(FRAMES_SHOWN).map(line).collect()
    }
}

/// The functions of each object that has been asked about.
#[derive(Default)]
pub struct Symbols(BTreeMap<String, Vec<(Range<u64>, String)>>);

impl Symbols {
    fn function(&mut self, frame: &Frame) -> Option<&str> {
        let known = self
            .0
            .entry(frame.object.clone())
            .or_insert_with(|| functions_in(&frame.object).unwrap_or_default());
        known.iter().find(|(range, _)| range.contains(&frame.address)).map(|(_, name)| name.as_str())
    }
}

fn functions_in(path: &str) -> Option<Vec<(Range<u64>, String)>> {
    let bytes = fs::read(path).ok()?;
    let file = ElfBytes::<AnyEndian>::minimal_parse(&bytes).ok()?;
    let (table, names) = file.symbol_table().ok()?.or(file.dynamic_symbol_table().ok()?)?;
    let functions = table.iter().filter(|symbol| symbol.st_symtype() == elf::abi::STT_FUNC);
    functions
        .map(|symbol| {
            let name = names.get(symbol.st_name as usize).ok()?;
            Some((symbol.st_value..symbol.st_value + symbol.st_size, name.to_owned()))
        })
        .collect()
}
