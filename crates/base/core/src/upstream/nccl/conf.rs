//! NCCL's own settings, read by NCCL's rules. Its reader is hidden, and may not have run yet.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::os::NoFork;
use crate::settings;

/// The first release that reads `NCCL_CONF_FILE`.
const CONF_FILE_FROM: u32 = 23;

/// The first release that finds the home folder through `HOME`, not the user database.
const HOME_VARIABLE_FROM: u32 = 30;

/// The environment's value, else that of the user's nccl.conf, else that of the system's.
pub(super) fn text(name: &str, minor: u32) -> Option<OsString> {
    std::env::var_os(name).or_else(|| {
        let named = settings::path("NCCL_CONF_FILE").filter(|_| minor >= CONF_FILE_FROM);
        let users = named.or_else(|| Some(home(minor)?.join(".nccl.conf")));
        let mut files = users.into_iter().chain([PathBuf::from("/etc/nccl.conf")]);
        files.find_map(|file| assignment(&std::fs::read(file).ok()?, name))
    })
}

pub(super) fn number(name: &str, minor: u32, default: i64) -> i64 {
    text(name, minor).and_then(|text| parse_number(&text)).unwrap_or(default)
}

fn home(minor: u32) -> Option<PathBuf> {
    if minor >= HOME_VARIABLE_FROM {
        return settings::path("HOME");
    }
    // The user database may load a library. A child that cannot do that safely does without the user's file.
    let _no_fork = NoFork::begin().ok()?;
    let (mut entry, mut strings, mut found) =
        (MaybeUninit::uninit(), vec![0; 16 << 10], std::ptr::null_mut());
    // SAFETY: the buffer's size is given, and a found entry's strings lie in the buffer.
    unsafe {
        libc::getpwuid_r(libc::getuid(), entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found);
        Some(OsStr::from_bytes(CStr::from_ptr(found.as_ref()?.pw_dir).to_bytes()).into())
    }
}

/// The first `NAME=value` line. As in NCCL, spaces and quotes are taken literally.
fn assignment(file: &[u8], name: &str) -> Option<OsString> {
    let mut lines = file.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    lines
        .find_map(|line| line.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
        .map(|value| OsStr::from_bytes(value).into())
}

/// `strtoll` in base 0, for which a word is 0. Nothing and an overflow give `None`.
fn parse_number(text: &OsStr) -> Option<i64> {
    let text = CString::new(text.as_bytes()).ok().filter(|text| !text.is_empty())?;
    // SAFETY: the text is a C string, and the end pointer may be null.
    let number = unsafe { libc::strtoll(text.as_ptr(), std::ptr::null_mut(), 0) };
    (number != i64::MAX && number != i64::MIN).then_some(number)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_first_exact_assignment_counts() {
        let file = b"#A=0\nAB=1\nA =2\nA=3=x\r\nA=4\nB=5";
        assert_eq!(assignment(file, "A").unwrap(), "3=x");
        assert_eq!(assignment(file, "B").unwrap(), "5");
        assert_eq!(assignment(file, "C"), None);
    }

    #[test]
    fn numbers_are_read_as_nccl_reads_them() {
        let parsed = ["0x10", "010", " -2 ", "1abc", "yes", "", "99999999999999999999"]
            .map(|text| parse_number(text.as_ref()));
        assert_eq!(parsed, [Some(16), Some(8), Some(-2), Some(1), Some(0), None, None]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_file_gives_back_its_first_value_for_a_name(
            lines in prop::collection::vec(("[# ]?A[AB ]?", "[ -~]{0,8}", "\r?\n"), 0..10),
            is_cut: bool,
        ) {
            let file: String = lines.iter().map(|(name, value, end)| format!("{name}={value}{end}")).collect();
            let file = if is_cut { file.trim_end_matches(['\r', '\n']) } else { &file };
            let expected = lines.iter().find(|(name, ..)| name == "A").map(|(_, value, _)| value.into());
            prop_assert_eq!(assignment(file.as_bytes(), "A"), expected);
        }

        #[test]
        fn a_number_is_read_in_its_base_up_to_the_first_other_letter(
            magnitude in prop_oneof![0..100_i128, 0..1_i128 << 65], sign in " *[-+]?", rest in "([ g-w,.][ -~]{0,4})?",
        ) {
            let number = if sign.ends_with('-') { -magnitude } else { magnitude };
            for digits in [format!("{magnitude}"), format!("{magnitude:#x}"), format!("0{magnitude:o}")] {
                prop_assert_eq!(parse_number(format!("{sign}{digits}{rest}").as_ref()), number.try_into().ok());
            }
        }
    }
}
