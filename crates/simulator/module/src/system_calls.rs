//! The libc functions that the module takes over. Whatever is not about its nodes goes to the kernel.
//!
//! Two are variadic in C. On x86-64 and aarch64 Linux that passes arguments as these signatures do.

use std::ffi::{c_char, c_int, c_long, c_ulong, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use gpushim_sim_control::{Tracked, complain, text};

use crate::machine::{Flaw, Gpu, MACHINE, MAPPINGS, Mapping, has_flaw};
use crate::node::{Control, Device, Node};
use crate::objects::{self, is_driver_simulated};
use crate::{kernel, pass, requests};

/// Until then `munmap` allocates nothing, which a forked child would lose.
static HAS_MAPPED: AtomicBool = AtomicBool::new(false);

/// The value, or -1 with `errno` set.
fn returned(outcome: Result<c_long, c_int>) -> c_long {
    outcome.unwrap_or_else(|code| {
        // SAFETY: the location is this thread's.
        unsafe { *libc::__errno_location() = code };
        -1
    })
}

fn open_node(name: &str, flags: c_int) -> Result<c_int, c_int> {
    pass("nv_open")?;
    let node = match Gpu::all().find(|gpu| gpu.minor_number().to_string() == name) {
        Some(gpu) => Node::Device(Device { gpu, is_linked: false, exposed: None }),
        None if name == "ctl" => Node::Control(Control::default()),
        None => return Err(libc::ENOENT),
    };
    node.open(flags & libc::O_CLOEXEC != 0)
}

fn version_file() -> c_long {
    let text =
        format!("NVRM version: NVIDIA UNIX Open Kernel Module  {}  Release Build\n", MACHINE.lock().version);
    // SAFETY: the name is a C string, and the text has the length that is given.
    unsafe {
        let fd = libc::memfd_create(c"version".as_ptr(), libc::MFD_CLOEXEC);
        libc::pwrite(fd, text.as_ptr().cast(), text.len(), 0);
        fd.into()
    }
}

/// The name by which Rust's standard library opens files.
#[unsafe(no_mangle)]
unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: libc::mode_t) -> c_int {
    // SAFETY: the caller's arguments are those of the system call.
    unsafe {
        (match text(path)
            .strip_prefix("/dev/nvidia")
            .filter(|name| !name.starts_with('-') && is_driver_simulated())
        {
            Some(name) => returned(open_node(name, flags).map(c_long::from)),
            None if text(path) == "/proc/driver/nvidia/version" && is_driver_simulated() => version_file(),
            None => libc::syscall(libc::SYS_openat, libc::AT_FDCWD, path, flags, mode),
        }) as c_int
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(fd: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    // SAFETY: the caller's arguments are those of the system call.
    unsafe {
        let Some(mut node) = Node::load(fd) else {
            return libc::syscall(libc::SYS_ioctl, fd, request, argument) as c_int;
        };
        let outcome = requests::serve(&mut node, request as u32, argument);
        node.store(fd);
        returned(outcome.map(|()| 0)) as c_int
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mmap(
    at: *mut c_void,
    len: usize,
    access: c_int,
    flags: c_int,
    fd: c_int,
    offset: i64,
) -> *mut c_void {
    // SAFETY: the caller's arguments are those of the system call.
    let map = |flags, fd, offset| unsafe { kernel::mmap(at, len, access, flags, fd, offset) };
    if flags & libc::MAP_FIXED != 0 {
        forget_mappings(at, len);
    }
    let through = |node: Node| {
        pass("nv_mmap")?;
        let Node::Device(Device { is_linked, exposed: Some(exposed), .. }) = node else {
            return Err(libc::EINVAL);
        };
        if !is_linked {
            complain("the node is not linked to its control node, so the mapping would outlive its client");
            std::process::abort();
        }
        if offset != 0 || len != exposed.len {
            return Err(libc::ENXIO);
        }
        let unshared = flags & !libc::MAP_SHARED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let start = Some(map(unshared, -1, 0)).filter(|&start| start != -1).ok_or_else(kernel::errno)?;
        // SAFETY: the addresses have just been mapped for this.
        let alias = || unsafe { objects::alias(exposed.object, exposed.offset, len, start as *mut _) };
        if !has_flaw(Flaw::LosesWrites) && !alias() {
            return Err(libc::EBADF);
        }
        let _tracked = Tracked::new(|| format!("mapping of {len} bytes through a GPU's window"));
        HAS_MAPPED.store(true, Ordering::Relaxed);
        MAPPINGS.lock().insert(start as usize, Mapping { object: exposed.object, _tracked });
        Ok(start)
    };
    Node::load(fd).map_or_else(|| map(flags, fd, offset), |node| returned(through(node))) as *mut c_void
}

fn forget_mappings(at: *mut c_void, len: usize) {
    if HAS_MAPPED.load(Ordering::Relaxed) {
        // They are dropped after the lock, since that calls the driver, which may unmap.
        let _gone: Vec<_> =
            MAPPINGS.lock().extract_if(at.addr()..at.addr().saturating_add(len), |_, _| true).collect();
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn munmap(at: *mut c_void, len: usize) -> c_int {
    forget_mappings(at, len);
    // SAFETY: the caller's arguments are those of the system call.
    unsafe { libc::syscall(libc::SYS_munmap, at, len) as c_int }
}
