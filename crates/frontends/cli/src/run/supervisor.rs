//! Outliving the program, while its caller sees as little of that as possible.

use std::ffi::c_int;
use std::{fs, io, mem, ptr};

use libc::{SIGCHLD, SIGCONT, SIGINT, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH};
use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};

/// Returns only in the child. The parent passes signals on, runs `at_the_end`, and then ends as the child has.
pub fn fork(at_the_end: impl FnOnce()) -> io::Result<()> {
    // SAFETY: this process has started no thread, zeros are a valid set, and each call gets pointers to live values.
    unsafe {
        let (mut awaited, mut inherited) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut awaited);
        // The shell stops and continues the whole process group.
        [SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT]
            .into_iter()
            .for_each(|signal| _ = libc::sigdelset(&mut awaited, signal));
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut inherited);
        // If that signal is ignored, a child leaves no status.
        let on_child = libc::signal(SIGCHLD, libc::SIG_DFL);
        let status = match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {
                libc::signal(SIGCHLD, on_child);
                libc::sigprocmask(libc::SIG_SETMASK, &inherited, ptr::null_mut());
                return Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
            }
            child => {
                close_inherited_descriptors();
                wait_for(child, &awaited)
            }
        };
        at_the_end();
        if libc::WIFSIGNALED(status) {
            // A core dump of ours would take the place of the program's.
            let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
            libc::signal(libc::WTERMSIG(status), libc::SIG_DFL);
            libc::raise(libc::WTERMSIG(status));
            libc::sigdelset(&mut awaited, libc::WTERMSIG(status));
            libc::sigprocmask(libc::SIG_SETMASK, &awaited, ptr::null_mut());
            // A container's first process is immune to its own signals.
            std::process::exit(128 + libc::WTERMSIG(status));
        }
        std::process::exit(libc::WEXITSTATUS(status))
    }
}

/// The program's caller may wait for a pipe to close, or for a lock. Our own descriptors are close-on-exec.
fn close_inherited_descriptors() {
    let entries = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    for descriptor in entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        // SAFETY: nothing in this process uses an inherited descriptor from now on, except standard error.
        unsafe {
            if descriptor != libc::STDERR_FILENO && libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::close(descriptor);
            }
        }
    }
}

fn wait_for(child: libc::pid_t, awaited: &libc::sigset_t) -> c_int {
    let mut status = 0;
    // SAFETY: zeros are a valid record, and each call gets pointers to live values.
    unsafe {
        let mut info: libc::siginfo_t = mem::zeroed();
        while libc::waitpid(child, &mut status, libc::WNOHANG) != child {
            match libc::sigwaitinfo(awaited, &mut info) {
                -1 | SIGCHLD => {}
                // The terminal signals our process group. A child that has made its own, as `timeout` does, is not in it.
                signal @ (SIGINT | SIGQUIT | SIGWINCH) if info.si_code == libc::SI_KERNEL => {
                    _ = libc::killpg(child, signal)
                }
                _ if info.si_pid() == child => {}
                signal => _ = libc::kill(child, signal),
            }
        }
    }
    status
}
