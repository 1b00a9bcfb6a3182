//! Reads `/etc/ld.so.cache`, which lists every copy of a library and not only the winner.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
const ENTRY_SIZE: usize = 24;
/// Before glibc 2.32, a table in an older format comes first.
const OLD_MAGIC: &[u8] = b"ld.so-1.7.0\0";
const OLD_HEADER_SIZE: usize = 16;
const OLD_ENTRY_SIZE: usize = 12;

/// The folders in which the cache has `soname`, best first.
pub(super) fn folders_with(soname: &str) -> Vec<PathBuf> {
    let cache = std::fs::read("/etc/ld.so.cache").unwrap_or_default();
    parse(&cache, soname).unwrap_or_default()
}

fn parse(file: &[u8], soname: &str) -> Option<Vec<PathBuf>> {
    let start = match file.starts_with(OLD_MAGIC) {
        true => (OLD_HEADER_SIZE + number(file, OLD_MAGIC.len())? * OLD_ENTRY_SIZE).next_multiple_of(8),
        false => 0,
    };
    let table = file.get(start..).filter(|table| table.starts_with(MAGIC))?;
    let entries = table.get(HEADER_SIZE..)?.chunks_exact(ENTRY_SIZE).take(number(table, MAGIC.len())?);
    let folder = |entry: &[u8]| {
        let (name, path) = (text(table, number(entry, 4)?)?, text(table, number(entry, 8)?)?);
        Path::new(path).parent().filter(|_| name == soname).map(Path::to_owned)
    };
    Some(entries.filter_map(folder).collect())
}

fn number(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

fn text(table: &[u8], offset: usize) -> Option<&OsStr> {
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(table.get(offset..)?).ok()?.to_bytes()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cache(entries: &[(&str, &str)]) -> Vec<u8> {
        let mut table = [MAGIC, &(entries.len() as u32).to_ne_bytes()].concat();
        table.resize(HEADER_SIZE, 0);
        let mut strings = Vec::new();
        for (name, path) in entries {
            table.extend([0; 4]);
            for string in [name, path] {
                let offset = HEADER_SIZE + entries.len() * ENTRY_SIZE + strings.len();
                table.extend((offset as u32).to_ne_bytes());
                strings.extend([string.as_bytes(), b"\0"].concat());
            }
            table.extend([0; 12]);
        }
        [table, strings].concat()
    }

    fn sample() -> Vec<u8> {
        cache(&[
            ("libcuda.so.1", "/compat/libcuda.so.1"),
            ("libc.so.6", "/lib/libc.so.6"),
            ("libcuda.so.1", "/host/libcuda.so.1"),
        ])
    }

    #[test]
    fn lists_every_copy_in_order_in_both_formats() {
        let combined = [OLD_MAGIC, &3_u32.to_ne_bytes(), &[0; 40], &sample()].concat();
        for file in [sample(), combined] {
            assert_eq!(parse(&file, "libcuda.so.1").unwrap(), [Path::new("/compat"), Path::new("/host")]);
        }
    }

    #[test]
    fn this_machines_cache_has_libc() {
        assert!(folders_with("libc.so.6").iter().any(|folder| folder.join("libc.so.6").exists()));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cache_gives_back_the_folders_of_one_soname(
            listed in prop::collection::vec(("lib[ab]\\.so(\\.1)?", "(/[a-z ä]{1,5}){1,3}"), 0..12),
            old_entries in prop::option::of(0..9_usize),
        ) {
            let paths: Vec<_> = listed.iter().map(|(name, folder)| format!("{folder}/{name}")).collect();
            let entries: Vec<_> = listed.iter().zip(&paths).map(|((name, _), path)| (&**name, &**path)).collect();
            let mut file = Vec::new();
            if let Some(count) = old_entries {
                file = [OLD_MAGIC, &(count as u32).to_ne_bytes(), &vec![0xff; 12 * count + 4 * (count % 2)]].concat();
            }
            file.extend(cache(&entries));
            let expected = listed.iter().filter(|(name, _)| name == "liba.so.1").map(|(_, folder)| folder.into());
            prop_assert_eq!(parse(&file, "liba.so.1"), Some(expected.collect()));
        }

        #[test]
        fn noise_after_either_magic_names_no_folder(is_old: bool, noise in prop::collection::vec(prop_oneof![Just(0), any::<u8>()], 0..300)) {
            let file = [if is_old { OLD_MAGIC } else { MAGIC }, &noise].concat();
            prop_assert!(parse(&file, "libcuda.so.1").unwrap_or_default().is_empty());
        }

        #[test]
        fn a_truncated_cache_gives_a_prefix(length in 0..sample().len()) {
            let found = parse(&sample()[..length], "libcuda.so.1").unwrap_or_default();
            prop_assert!([PathBuf::from("/compat"), PathBuf::from("/host")].starts_with(&found));
        }

        #[test]
        fn one_bad_byte_adds_at_most_one_folder(position in 0..sample().len(), byte: u8) {
            let mut file = sample();
            file[position] = byte;
            prop_assert!(parse(&file, "libcuda.so.1").unwrap_or_default().len() <= 3);
        }
    }
}
