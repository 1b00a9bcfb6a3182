//! This process's environment, which becomes the program's.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// The entries of a variable that has colons between them.
pub fn list(name: &str) -> Vec<OsString> {
    // An empty entry in a library path would mean the working folder.
    let value = env::var_os(name).filter(|value| !value.is_empty());
    let entries = value.iter().flat_map(|value| value.as_bytes().split(|&byte| byte == b':'));
    entries.map(|entry| OsStr::from_bytes(entry).into()).collect()
}

pub fn prepend(name: &str, entry: impl Into<OsString>) {
    set_list(name, [entry.into()].into_iter().chain(list(name)).collect());
}

pub fn set_list(name: &str, entries: Vec<OsString>) {
    set(name, (!entries.is_empty()).then(|| entries.join(":".as_ref())));
}

/// `Command::env` would sort the environment, and drop the entries that it cannot parse.
pub fn set(name: &str, value: Option<OsString>) {
    // SAFETY: this process has started no thread.
    unsafe { value.map_or_else(|| env::remove_var(name), |value| env::set_var(name, value)) }
}
