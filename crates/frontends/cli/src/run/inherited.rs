//! Hands on to the next program what Rust's runtime changes before `main`: it ignores SIGPIPE, and opens
//! /dev/null in place of each closed standard descriptor.

use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;

struct Inherited {
    ignores_sigpipe: bool,
    closed_descriptors: Vec<c_int>,
}

static AT_START: OnceLock<Inherited> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_THE_RUNTIME: extern "C" fn() = observe;

extern "C" fn observe() {
    // SAFETY: both calls only read the process's state, and zeros are a valid `sigaction`.
    AT_START.get_or_init(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGPIPE, std::ptr::null(), &mut action);
        Inherited {
            ignores_sigpipe: action.sa_sigaction == libc::SIG_IGN,
            closed_descriptors: (0..=libc::STDERR_FILENO)
                .filter(|&fd| libc::fcntl(fd, libc::F_GETFD) < 0)
                .collect(),
        }
    });
}

/// Makes `command` start as if our own parent had started it.
pub fn pass_on(command: &mut Command) {
    let inherited = AT_START.get().expect("constructors run before main");
    // SAFETY: the closure makes only async-signal-safe calls, and closes nothing before the exec succeeds.
    unsafe {
        command.pre_exec(|| {
            libc::signal(
                libc::SIGPIPE,
                if inherited.ignores_sigpipe { libc::SIG_IGN } else { libc::SIG_DFL },
            );
            for &fd in &inherited.closed_descriptors {
                libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
}
