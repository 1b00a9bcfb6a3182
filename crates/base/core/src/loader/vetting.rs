//! The checks that a candidate must pass.

use std::fs::File;
use std::path::Path;

use elf::endian::AnyEndian;
use elf::file::Class;
use elf::{ElfStream, abi};

use super::{Candidate, Library, Origin, Rejection, SharedObject, Vet};

impl Candidate {
    pub(super) fn open(&self, vet: Vet) -> Result<Library, Rejection> {
        // A loaded library's file may have been replaced or removed since.
        if self.origin != Origin::AlreadyLoaded {
            check_image(&self.path)?;
        }
        let object = SharedObject::open(&self.path)?;
        // A drop-in counts as the library that it forwards to. The lookups cover dependencies too.
        let path = object.library_behind().unwrap_or_else(|| self.path.clone());
        if path.as_os_str().is_empty() || object.symbol(super::OUR_MARK).is_some() {
            return Err(Rejection::Ourselves);
        }
        match vet(&object) {
            Ok(version) => Ok(Library::new(object, Self { path, ..*self }, version)),
            Err(rejection @ Rejection::FailedToStart(_)) => {
                std::mem::forget(object);
                Err(rejection)
            }
            // Closing matters: a loaded stub would answer the program's own `dlopen` of the soname.
            Err(rejection) => Err(rejection),
        }
    }
}

const OUR_MACHINE: Option<u16> = cfg_select! {
    target_arch = "x86_64" => Some(abi::EM_X86_64),
    target_arch = "aarch64" => Some(abi::EM_AARCH64),
    _ => None,
};

/// `dlopen` raises SIGBUS on a truncated file, blocks on a FIFO, and calls a foreign one missing.
fn check_image(path: &Path) -> Result<(), Rejection> {
    let unreadable = |error: std::io::Error| Rejection::Unreadable(error.to_string());
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Rejection::Unreadable("not a regular file".into()));
    }
    if metadata.len() == 0 {
        return Err(Rejection::Empty);
    }
    let file = File::open(path).map_err(unreadable)?;
    let image = ElfStream::<AnyEndian, _>::open_stream(file).map_err(|_| Rejection::Damaged)?;
    if image.ehdr.class != Class::ELF64 || OUR_MACHINE.is_some_and(|ours| ours != image.ehdr.e_machine) {
        return Err(Rejection::WrongArchitecture);
    }
    let mut ends = image.segments().iter().map(|part| part.p_offset.saturating_add(part.p_filesz));
    match ends.all(|end| end <= metadata.len()) {
        true => Ok(()),
        false => Err(Rejection::Damaged),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const IMAGE_SIZE: usize = 256;

    /// A header, and one segment that covers the whole file.
    fn image() -> Vec<u8> {
        let mut image = vec![0; IMAGE_SIZE];
        let mut put = |offset: usize, bytes: &[u8]| image[offset..][..bytes.len()].copy_from_slice(bytes);
        put(0, b"\x7fELF\x02\x01\x01");
        put(18, &OUR_MACHINE.unwrap_or(0).to_le_bytes());
        put(32, &[64]);
        put(54, &[56, 0, 1, 0]);
        put(64 + 32, &IMAGE_SIZE.to_le_bytes());
        image
    }

    fn verdict(bytes: &[u8]) -> Result<(), Rejection> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        check_image(file.path())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_file_passes_only_if_it_holds_all_of_its_segment(length in 1..=IMAGE_SIZE, offset in prop_oneof![0..IMAGE_SIZE, any::<usize>()], size in prop_oneof![0..IMAGE_SIZE, any::<usize>()]) {
            let mut image = image();
            image[64 + 8..][..8].copy_from_slice(&offset.to_le_bytes());
            image[64 + 32..][..8].copy_from_slice(&size.to_le_bytes());
            let is_whole = length >= 64 + 56 && offset as u128 + size as u128 <= length as u128;
            prop_assert_eq!(verdict(&image[..length]), if is_whole { Ok(()) } else { Err(Rejection::Damaged) });
        }

        #[test]
        fn a_corrupt_header_is_judged_by_its_contents(damage in prop::collection::vec((0..120_usize, any::<u8>()), 1..6)) {
            let mut image = image();
            damage.into_iter().for_each(|(position, byte)| image[position] = byte);
            prop_assert!(matches!(verdict(&image), Ok(()) | Err(Rejection::Damaged | Rejection::WrongArchitecture)));
        }
    }
}
