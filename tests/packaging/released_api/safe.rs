//! The crate `gpushim`, apart from its C exports.

use std::borrow::Cow;
use std::ffi::*;
use std::fmt::{Debug, Display};
use std::io::SeekFrom;
use std::ops::{Deref, DerefMut};
use std::os::fd::OwnedFd;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use gpushim::gpu::{DeviceRange, Stream};
use gpushim::loader::{Library, Search, Version};
use gpushim::{Error, Result};
use gpushim_sys::cuda::*;

fn gpu_file() {
    use gpushim::gpu::file::*;
    structs! {
        Access { read: bool, write: bool, create: bool, truncate: bool };
        Choice { route: Route, reason: Cow<'static, str> };
        PartialWrite { written: usize, error: Error };
    }
    enums! {
        Route { Buffered, Direct, Cufile } or _;
    }
    traits! {
        Buffer: Send, Sync, RefUnwindSafe, Debug, From<DeviceRange<'static>>, From<&'static mut [u8]>;
        Access: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, Default, PartialEq, Eq;
        Choice: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Debug, PartialEq, Eq;
        Route: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq, std::error::Error,
            Display;
        File: Send, Sync, UnwindSafe, Debug;
        PartialWrite: Send, Sync, UnwindSafe, RefUnwindSafe, Debug, std::error::Error, Display;
    }
    values! {
        Access = Access::READ;
    }
    functions! {
        unsafe Buffer::from_raw(u64, usize) -> Result<Buffer>;
        safe Buffer::len(&Buffer) -> usize;
        safe Buffer::is_empty(&Buffer) -> bool;
        safe check_storage_is_direct() -> Result<()>;
        safe File::open(&Path, Access) -> Result<File>;
        safe File::plan_whole_read(&File) -> Result<Choice>;
        safe File::is_mostly_cached(&File, usize) -> bool;
        safe File::size(&File) -> Result<u64>;
        safe File::seek(&File, SeekFrom) -> Result<u64>;
        safe File::read(&File, Buffer, Stream) -> Result<usize>;
        safe File::write(&File, Buffer, Stream) -> Result<(), PartialWrite>;
        safe File::read_at(&File, Buffer, u64, Stream) -> Result<usize>;
        safe File::write_at(&File, Buffer, u64, Stream) -> Result<(), PartialWrite>;
        safe File::prefer(&File, Option<Route>);
        safe File::last_choice(&File) -> Option<Choice>;
    }
}

fn gpu_transfer() {
    use gpushim::gpu::transfer::*;
    open_structs! {
        Stats { staged_bytes: u64, unstaged_bytes: u64, pinned_bytes: usize, workers: usize };
    }
    traits! {
        Stats: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
    }
    functions! {
        safe stats() -> Stats;
    }
}

fn gpu() {
    use gpushim::gpu::*;
    structs! {
        DmaBuf { fd: OwnedFd, offset: u64 };
    }
    open_structs! {
        Capabilities { compute: (i32, i32), dmabuf: bool, gpudirect_rdma: bool, virtual_memory: bool,
            stream_memory_ops_64: bool, multicast: bool };
    }
    enums! {
        Completion { Wait, Queue };
        DmaBufMapping { Default, PreferPcie };
        Feature { Cuda, DmaBuf, GdrCopy, GpuDirectStorage };
        Provider { GdrCopy, HostMemory } or _;
        StandIn { BySetting, Allowed };
        MemoryKind { Pageable, Pinned, Device, Managed };
    }
    traits! {
        Completion: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
        Capabilities: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
        Device: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq, Display;
        DmaBuf: Send, Sync, UnwindSafe, RefUnwindSafe, Debug;
        DmaBufMapping: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
        Feature: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
        Mapping: Send, Sync, UnwindSafe, RefUnwindSafe, Debug;
        Provider: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
        StandIn: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
        DeviceBuffer: Send, Sync, UnwindSafe, RefUnwindSafe, Debug;
        PinnedBuffer: Send, Sync, UnwindSafe, RefUnwindSafe, Debug, Deref, DerefMut;
        MemoryKind: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq, Display;
        DeviceRange: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, Display;
        Stream: UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, Send, Sync;
    }
    values! {
        Stream = Stream::DEFAULT;
    }
    functions! {
        safe Device::has_rdma_with_virtual_memory(Device) -> Result<bool>;
        safe Device::try_host_numa_memory(Device, CUmemAllocationHandleType) -> Result<()>;
        safe Device::count() -> Result<usize>;
        safe Device::new(usize) -> Result<Device>;
        safe Device::new(i32) -> Result<Device>;
        safe Device::new(u64) -> Result<Device>;
        safe Device::implied() -> Result<Device>;
        safe Device::current() -> Result<Option<Device>>;
        safe Device::ordinal(Device) -> usize;
        safe Device::select(Device) -> Result<()>;
        safe Device::select_unless_current(Device) -> Result<()>;
        safe Device::activate(Device) -> Result<()>;
        safe Device::name(Device) -> Result<String>;
        safe Device::pci_bus_id(Device) -> Result<String>;
        safe Device::total_memory(Device) -> Result<usize>;
        safe Device::capabilities(Device) -> Result<Capabilities>;
        safe Feature::check(Feature, Device) -> Result<()>;
        safe Mapping::of(DeviceRange) -> Result<Mapping>;
        safe Mapping::allocate(Device, usize, StandIn) -> Result<Mapping>;
        safe Mapping::release(Mapping) -> Result<()>;
        safe Mapping::provider(&Mapping) -> Provider;
        safe Mapping::host_pointer(&Mapping) -> *mut u8;
        safe Mapping::range(&Mapping) -> DeviceRange;
        safe Mapping::write(&Mapping, usize, &[u8]) -> Result<()>;
        safe Mapping::read(&Mapping, usize, &mut [u8]) -> Result<()>;
        safe store_fence();
        safe DeviceBuffer::new(Device, usize) -> Result<DeviceBuffer>;
        unsafe DeviceBuffer::free_raw(u64) -> Result<()>;
        safe DeviceBuffer::range(&DeviceBuffer) -> DeviceRange;
        safe DeviceBuffer::free(DeviceBuffer) -> Result<()>;
        safe DeviceBuffer::into_raw(DeviceBuffer) -> u64;
        safe PinnedBuffer::new(Device, usize) -> Result<PinnedBuffer>;
        safe PinnedBuffer::allocate_raw(Device, usize) -> Result<*mut c_void>;
        unsafe PinnedBuffer::free_raw(*mut c_void) -> Result<()>;
        safe PinnedBuffer::free(PinnedBuffer) -> Result<()>;
        safe MemoryKind::at(u64) -> Result<MemoryKind>;
        safe DeviceRange::write(&DeviceRange, &[u8], Stream) -> Result<()>;
        safe DeviceRange::read(&DeviceRange, &mut [u8], Stream) -> Result<()>;
        safe DeviceRange::fill(&DeviceRange, u8, Stream, Completion) -> Result<()>;
        unsafe DeviceRange::write_raw(&DeviceRange, u64, Stream, Completion) -> Result<()>;
        unsafe DeviceRange::read_raw(&DeviceRange, u64, Stream, Completion) -> Result<()>;
        safe DeviceRange::export_dmabuf(&DeviceRange, DmaBufMapping) -> Result<DmaBuf>;
        unsafe DeviceRange::from_raw(u64, usize) -> Result<DeviceRange>;
        safe DeviceRange::slice(&DeviceRange, usize, usize) -> Result<DeviceRange>;
        safe DeviceRange::address(&DeviceRange) -> u64;
        safe DeviceRange::len(&DeviceRange) -> usize;
        safe DeviceRange::is_empty(&DeviceRange) -> bool;
        safe DeviceRange::kind(&DeviceRange) -> MemoryKind;
        safe DeviceRange::device(&DeviceRange) -> Device;
        safe DeviceRange::set_sync_memops(&DeviceRange) -> Result<()>;
        unsafe Stream::from_raw(CUstream) -> Stream;
    }
}

fn loader() {
    use gpushim::loader::*;
    structs! {
        Candidate { path: PathBuf, origin: Origin };
        Version { major: i32, minor: i32 };
    }
    enums! {
        Origin { Variable { 0: &'static str }, AlreadyLoaded, LibraryPath, LinkerCache, SystemFolder,
            UsualFolder, Wheel } or _;
        Rejection { Unreadable { 0: String }, Empty, Damaged, WrongArchitecture, Unloadable { 0: String },
            MissingSymbol { 0: String }, Stub, Ourselves, TooOld { found: Version, needed: Version },
            OtherCopyLoaded { 0: PathBuf }, FailedToStart { 0: String } } or _;
    }
    traits! {
        Candidate: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Debug, PartialEq, Eq, Display;
        Origin: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq, std::error::Error,
            Display;
        Rejection: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Debug, PartialEq, Eq, std::error::Error,
            Display;
        Library: Send, Sync, UnwindSafe, RefUnwindSafe, Debug, Display;
        Version: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord,
            Display;
        Search: Send, Sync, UnwindSafe, RefUnwindSafe, Debug, Display;
    }
    functions! {
        safe Library::path(&Library) -> &Path;
        safe Library::real_path(&Library) -> PathBuf;
        safe Library::origin(&Library) -> Origin;
        safe Library::version(&Library) -> Option<Version>;
        safe Version::decode(i32) -> Version;
        safe Version::encode(Version) -> i32;
        safe Search::library(&Search) -> Result<&Library>;
        safe Search::passed_over(&Search) -> &[(Candidate, Rejection)];
        safe Search::untried_files(&Search) -> Vec<PathBuf>;
        safe Search::is_overridden(&Search) -> bool;
    }
}

fn logging() {
    use gpushim::logging::*;
    functions! {
        safe install();
    }
}

fn vendor_cuda() {
    use gpushim::vendor::cuda::*;
    functions! {
        safe entry_point(&CStr, i32) -> Result<NonNull<c_void>>;
        safe initialise() -> Result<&'static Library>;
        safe search() -> Result<&'static Search>;
    }
}

fn vendor_cufile() {
    use gpushim::vendor::cufile::*;
    functions! {
        safe search() -> Result<&'static Search>;
    }
}

fn vendor_gdrapi() {
    use gpushim::vendor::gdrapi::*;
    functions! {
        safe search() -> Result<&'static Search>;
        safe version() -> Result<Version>;
    }
}

fn vendor() {
    use gpushim::vendor::*;
    enums! {
        VendorLibrary { Cuda, Gdrapi, Cufile };
    }
    traits! {
        VendorLibrary: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
    }
    functions! {
        safe VendorLibrary::search(VendorLibrary) -> Result<&'static Search>;
    }
}

fn root() {
    use gpushim::*;
    aliases! {
        Result<u8> = std::result::Result<u8, Error>;
    }
    enums! {
        ErrorKind { InvalidArgument, OutOfRange, OutOfMemory, LibraryNotFound, LibraryUnusable, NoDevice,
            Unsupported, Driver, Forked, InvalidState, BadSetting, PermissionDenied, Internal, FileNotFound,
            Io } or _;
    }
    traits! {
        Error: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Debug, std::error::Error, Display;
        ErrorKind: Send, Sync, UnwindSafe, RefUnwindSafe, Clone, Copy, Debug, PartialEq, Eq;
    }
    functions! {
        safe Error::kind(&Error) -> ErrorKind;
        safe Error::errno(&Error) -> i32;
    }
}
