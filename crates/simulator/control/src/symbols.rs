//! Takes functions out of the library's symbol table, so that `dlsym` and the dynamic linker miss them.

use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io;
use std::mem::{MaybeUninit, offset_of};
use std::os::unix::fs::FileExt;
use std::ptr::{self, NonNull};

use crate::settings::Settings;
use crate::system::{above_standard_streams, complain};

/// Hides the exports that `absent` names. It is for a library's constructor, and leaves
/// [`crate::settings`] unread, since the program may yet change its environment.
pub fn hide_exports(absent: impl FnOnce(&Settings) -> Vec<&'static str>) {
    let names = Settings::read().map(|settings| absent(&settings)).unwrap_or_default();
    if !names.is_empty()
        && let Err(error) = hide(&names)
    {
        complain(&format!("absent functions will fail, but dlsym will find them: {error}"));
    }
}

/// The entry for `name` in the table of the library that this code is in, or null. Taking a function's
/// address would not do: that gives another library's function, if the dynamic linker prefers it.
fn own_symbol(name: &CStr) -> *mut c_void {
    const RTLD_DL_SYMENT: i32 = 1;
    let (mut info, mut symbol) = (MaybeUninit::<libc::Dl_info>::zeroed(), ptr::null_mut());
    // SAFETY: the calls get C strings, and write only their results. The library is never unloaded.
    unsafe {
        if libc::dladdr(own_symbol as *const c_void, info.as_mut_ptr()) != 0
            && let Some(library) =
                NonNull::new(libc::dlopen(info.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD))
        {
            libc::dladdr1(
                libc::dlsym(library.as_ptr(), name.as_ptr()),
                info.as_mut_ptr(),
                &mut symbol,
                RTLD_DL_SYMENT,
            );
        }
    }
    symbol
}

fn hide(names: &[&str]) -> io::Result<()> {
    // The linker passes over a symbol whose value is 0. This file can write to the read-only table.
    let memory = above_standard_streams(File::options().write(true).open("/proc/self/mem")?)?;
    names.iter().try_for_each(|name| {
        let symbol = NonNull::new(own_symbol(&CString::new(*name)?)).ok_or(io::ErrorKind::NotFound)?;
        memory.write_all_at(&[0; 8], (symbol.addr().get() + offset_of!(libc::Elf64_Sym, st_value)) as u64)
    })
}

/// Runs a function when the library is loaded.
#[macro_export]
macro_rules! on_load {
    ($function:path) => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        static ON_LOAD: extern "C" fn() = $function;
    };
}
