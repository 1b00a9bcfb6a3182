//! What safe Rust may do with a descriptor.

use std::os::unix::fs::FileExt;

use gpushim::ErrorKind;
use gpushim::gpu::Stream;
use gpushim::gpu::file::File;

fn contents(file: &File) -> Vec<u8> {
    // A read looks for the driver, and the other tests of this process must find the simulator.
    crate::support::simulated_device(0);
    let mut bytes = vec![0; 16];
    let count = file.read_at(bytes.as_mut_slice().into(), 0, Stream::DEFAULT).unwrap();
    bytes[..count].into()
}

/// A lock belongs to an open file, and lasts until its last descriptor is closed.
#[test]
fn a_lent_descriptor_is_shared_until_the_file_is_closed() {
    let named = tempfile::NamedTempFile::new().unwrap();
    let original = named.reopen().unwrap();
    original.write_all_at(b"bytes", 0).unwrap();
    original.lock().unwrap();
    let file = File::from_fd(&original).unwrap();
    drop(original);
    assert_eq!(contents(&file), b"bytes");
    assert!(named.as_file().try_lock().is_err());
    file.close().unwrap();
    assert!(named.as_file().try_lock().is_ok());
}

#[test]
fn a_number_that_is_not_open_is_refused() {
    for number in [-1, i32::MAX] {
        // SAFETY: neither number is open.
        let error = unsafe { File::from_raw_fd(number) }.unwrap_err();
        assert_eq!((error.kind(), error.errno()), (ErrorKind::InvalidArgument, libc::EBADF));
    }
}
