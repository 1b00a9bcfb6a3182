//! What kind of file system a file is on.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;

/// The kinds that want different treatment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// Known to report every failure at the write or the flush.
    Local,
    Network,
    /// Often an object store, which takes a file as one upload: in order, and through one descriptor.
    Fuse,
    Other,
}

/// The values of `f_type` in `statfs`.
const KINDS: &[(u32, Storage)] = &[
    (0xef53, Storage::Local),        // ext4
    (0x5846_5342, Storage::Local),   // XFS
    (0x9123_683e, Storage::Local),   // Btrfs
    (0x2fc1_2fc1, Storage::Local),   // ZFS
    (0xf2f5_2010, Storage::Local),   // F2FS
    (0x8584_58f6, Storage::Local),   // ramfs
    (0x0102_1994, Storage::Local),   // tmpfs
    (0x794c_7630, Storage::Local),   // overlay
    (0x6969, Storage::Network),      // NFS
    (0xff53_4d42, Storage::Network), // CIFS
    (0xfe53_4d42, Storage::Network), // SMB2
    (0x00c3_6400, Storage::Network), // Ceph
    (0x0102_1997, Storage::Network), // 9P
    (0x0bd0_0bd0, Storage::Network), // Lustre
    (0x1983_0326, Storage::Network), // BeeGFS
    (0x6573_5546, Storage::Fuse),
];

impl Storage {
    pub(super) fn of(file: &File) -> Self {
        // SAFETY: the record is valid when zeroed, and the call only fills it.
        let kind = unsafe {
            let mut status: libc::statfs = std::mem::zeroed();
            libc::fstatfs(file.as_raw_fd(), &mut status);
            status.f_type as u32
        };
        KINDS.iter().find(|(magic, _)| *magic == kind).map_or(Self::Other, |(_, storage)| *storage)
    }

    /// Whether a read that bypasses the page cache may cross a network again for each process.
    pub(super) fn is_remote(self) -> bool {
        matches!(self, Self::Network | Self::Fuse)
    }
}

/// Whether `folder` is on a file system that no other machine can have mounted.
pub fn is_on_this_machine(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|folder| Storage::of(&folder) == Storage::Local)
}
