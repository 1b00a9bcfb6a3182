//! Runs a topic's tests with libtest-mimic. The built-in runner would count a skipped test as passed.

use std::panic;
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicU32, Ordering};

use libtest_mimic::{Arguments, Completion, Trial};

pub struct Test {
    /// The function's full path, which starts with the topic.
    pub path: &'static str,
    pub body: fn(),
}

/// The `#[test]` attribute in `attribute/` fills this list.
#[linkme::distributed_slice]
pub static TESTS: [Test];

struct Skipped(String);

/// Ends the test, which is then shown and counted as ignored.
pub fn skip(reason: impl Into<String>) -> ! {
    panic::resume_unwind(Box::new(Skipped(reason.into())))
}

pub fn main() -> ExitCode {
    run(&TESTS)
}

pub fn run(tests: &[Test]) -> ExitCode {
    let arguments = Arguments::from_args();
    let mut trials: Vec<_> = tests.iter().map(trial).collect();
    trials.sort_by(|left, right| left.name().cmp(right.name()));
    if !arguments.list && trials.iter().all(|trial| arguments.is_filtered_out(trial)) {
        eprintln!(
            "no test to run in this topic; `--test TOPIC` picks a topic, and `-- --list` names its tests"
        );
        return ExitCode::FAILURE;
    }
    refusing_to_exit(|| libtest_mimic::run(&arguments, trials)).exit_code()
}

fn trial(test: &Test) -> Trial {
    let (name, body) = (test.path.split_once("::").map_or(test.path, |(_topic, name)| name), test.body);
    Trial::ignorable_test(name, move || match panic::catch_unwind(body) {
        Ok(()) => Ok(Completion::Completed),
        Err(payload) => match payload.downcast::<Skipped>() {
            Ok(skipped) => Ok(Completion::ignored_with(skipped.0)),
            Err(failure) => panic::resume_unwind(failure),
        },
    })
}

/// Makes a call of `exit` during `work` a failure, whatever its status. Forked children may still exit.
fn refusing_to_exit<T>(work: impl FnOnce() -> T) -> T {
    static BUSY_PROCESS: AtomicU32 = AtomicU32::new(0);

    extern "C" fn check() {
        if BUSY_PROCESS.load(Ordering::SeqCst) == process::id() {
            eprintln!("the process exited in the middle of a test");
            // SAFETY: `_exit` may be called at any time.
            unsafe { libc::_exit(libc::EXIT_FAILURE) }
        }
    }

    // SAFETY: `check` is valid for as long as the program runs.
    assert_eq!(unsafe { libc::atexit(check) }, 0);
    BUSY_PROCESS.store(process::id(), Ordering::SeqCst);
    let result = work();
    BUSY_PROCESS.store(0, Ordering::SeqCst);
    result
}
