//! The part of the nvidia kernel module's client interface that maps GPU memory for the CPU.
//!
//! NVIDIA publishes it in open-gpu-kernel-modules, and does not promise to keep it. The names are those of
//! `nv-ioctl.h`, `nv_escape.h`, `nvos.h`, `ctrl0000unix.h`, `ctrl0000gpu.h`, `cl0080.h` and `cl2080.h`.

use core::ffi::c_int;
use core::mem::offset_of;

/// The driver branches whose sources agree with this file. Add one only after comparing every item.
pub const CHECKED_BRANCHES: [u32; 11] = [535, 545, 550, 555, 560, 565, 570, 575, 580, 590, 595];

pub const NV_IOCTL_MAGIC: u32 = b'F' as u32;
pub const NV_ESC_RM_FREE: u32 = 0x29;
pub const NV_ESC_RM_CONTROL: u32 = 0x2a;
pub const NV_ESC_RM_ALLOC: u32 = 0x2b;
pub const NV_ESC_RM_DUP_OBJECT: u32 = 0x34;
pub const NV_ESC_RM_MAP_MEMORY: u32 = 0x4e;
pub const NV_ESC_CARD_INFO: u32 = 200;
pub const NV_ESC_REGISTER_FD: u32 = 201;
pub const NV_ESC_CHECK_VERSION_STR: u32 = 210;
pub const NV_ESC_EXPORT_TO_DMABUF_FD: u32 = 217;

pub const NV_DMABUF_EXPORT_MAX_HANDLES: usize = 128;
pub const NV_MAX_DEVICES: usize = 32;
pub const NV_RM_API_VERSION_CMD_QUERY: u32 = b'2' as u32;

pub const NV01_ROOT_CLIENT: u32 = 0x41;
pub const NV01_DEVICE_0: u32 = 0x80;
pub const NV20_SUBDEVICE_0: u32 = 0x2080;

pub const NV0000_CTRL_CMD_GPU_GET_ID_INFO_V2: u32 = 0x205;
pub const NV0000_CTRL_CMD_OS_UNIX_IMPORT_OBJECT_FROM_FD: u32 = 0x3d06;
pub const NV0000_CTRL_CMD_OS_UNIX_GET_EXPORT_OBJECT_INFO: u32 = 0x3d08;
pub const NV0000_CTRL_OS_UNIX_EXPORT_OBJECT_TYPE_RM: u32 = 1;

pub const NV_OK: u32 = 0;
pub const NV_ERR_INSUFFICIENT_RESOURCES: u32 = 0x1a;
pub const NV_ERR_INSUFFICIENT_PERMISSIONS: u32 = 0x1b;
pub const NV_ERR_INVALID_ARGUMENT: u32 = 0x1f;
pub const NV_ERR_INVALID_LIMIT: u32 = 0x2e;
pub const NV_ERR_NO_MEMORY: u32 = 0x51;
pub const NV_ERR_NOT_SUPPORTED: u32 = 0x56;

pub type NvHandle = u32;

/// Declares structs, and holds each to the size and offsets that a C compiler gives NVIDIA's.
macro_rules! layouts {
    ($($(#[$comment:meta])* struct $name:ident [$size:literal] { $($field:ident: $type:ty = $offset:literal,)* })*) => {$(
        $(#[$comment])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            $(pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                // SAFETY: the fields are integers.
                unsafe { core::mem::zeroed() }
            }
        }

        const _: () = assert!(size_of::<$name>() == $size $(&& offset_of!($name, $field) == $offset)*);
    )*};
}

layouts! {
    struct nv_ioctl_rm_api_version_t [72] {
        cmd: u32 = 0,
        reply: u32 = 4,
        versionString: [u8; 64] = 8,
    }

    struct nv_pci_info_t [12] {
        domain: u32 = 0,
        bus: u8 = 4,
        slot: u8 = 5,
        function: u8 = 6,
        vendor_id: u16 = 8,
        device_id: u16 = 10,
    }

    struct nv_ioctl_card_info_t [72] {
        valid: u8 = 0,
        pci_info: nv_pci_info_t = 4,
        gpu_id: u32 = 16,
        interrupt_line: u16 = 20,
        reg_address: u64 = 24,
        reg_size: u64 = 32,
        fb_address: u64 = 40,
        fb_size: u64 = 48,
        minor_number: u32 = 56,
        dev_name: [u8; 10] = 60,
    }

    struct nv_ioctl_register_fd_t [4] {
        ctl_fd: c_int = 0,
    }

    struct nv_ioctl_export_to_dma_buf_fd_t [2608] {
        fd: c_int = 0,
        hClient: NvHandle = 4,
        totalObjects: u32 = 8,
        numObjects: u32 = 12,
        index: u32 = 16,
        totalSize: u64 = 24,
        mappingType: u8 = 32,
        handles: [NvHandle; NV_DMABUF_EXPORT_MAX_HANDLES] = 36,
        offsets: [u64; NV_DMABUF_EXPORT_MAX_HANDLES] = 552,
        sizes: [u64; NV_DMABUF_EXPORT_MAX_HANDLES] = 1576,
        status: u32 = 2600,
    }

    struct nv_ioctl_export_to_dma_buf_fd_t_before_570 [2600] {
        fd: c_int = 0,
        hClient: NvHandle = 4,
        totalObjects: u32 = 8,
        numObjects: u32 = 12,
        index: u32 = 16,
        totalSize: u64 = 24,
        handles: [NvHandle; NV_DMABUF_EXPORT_MAX_HANDLES] = 32,
        offsets: [u64; NV_DMABUF_EXPORT_MAX_HANDLES] = 544,
        sizes: [u64; NV_DMABUF_EXPORT_MAX_HANDLES] = 1568,
        status: u32 = 2592,
    }

    /// For `NV_ESC_RM_FREE`.
    struct NVOS00_PARAMETERS [16] {
        hRoot: NvHandle = 0,
        hObjectParent: NvHandle = 4,
        hObjectOld: NvHandle = 8,
        status: u32 = 12,
    }

    /// For `NV_ESC_RM_DUP_OBJECT`.
    struct NVOS55_PARAMETERS [28] {
        hClient: NvHandle = 0,
        hParent: NvHandle = 4,
        hObject: NvHandle = 8,
        hClientSrc: NvHandle = 12,
        hObjectSrc: NvHandle = 16,
        flags: u32 = 20,
        status: u32 = 24,
    }

    /// For `NV_ESC_RM_ALLOC`.
    struct NVOS21_PARAMETERS [32] {
        hRoot: NvHandle = 0,
        hObjectParent: NvHandle = 4,
        hObjectNew: NvHandle = 8,
        hClass: u32 = 12,
        pAllocParms: u64 = 16,
        paramsSize: u32 = 24,
        status: u32 = 28,
    }

    /// For `NV_ESC_RM_CONTROL`.
    struct NVOS54_PARAMETERS [32] {
        hClient: NvHandle = 0,
        hObject: NvHandle = 4,
        cmd: u32 = 8,
        flags: u32 = 12,
        params: u64 = 16,
        paramsSize: u32 = 24,
        status: u32 = 28,
    }

    /// For `NV_ESC_RM_MAP_MEMORY`, with its `params` written out.
    struct nv_ioctl_nvos33_parameters_with_fd [56] {
        hClient: NvHandle = 0,
        hDevice: NvHandle = 4,
        hMemory: NvHandle = 8,
        offset: u64 = 16,
        length: u64 = 24,
        pLinearAddress: u64 = 32,
        status: u32 = 40,
        flags: u32 = 44,
        fd: c_int = 48,
    }

    struct NV0080_ALLOC_PARAMETERS [56] {
        deviceId: u32 = 0,
        hClientShare: NvHandle = 4,
        hTargetClient: NvHandle = 8,
        hTargetDevice: NvHandle = 12,
        flags: u32 = 16,
        vaSpaceSize: u64 = 24,
        vaStartInternal: u64 = 32,
        vaLimitInternal: u64 = 40,
        vaMode: u32 = 48,
    }

    struct NV2080_ALLOC_PARAMETERS [4] {
        subDeviceId: u32 = 0,
    }

    struct NV0000_CTRL_GPU_GET_ID_INFO_V2_PARAMS [32] {
        gpuId: u32 = 0,
        gpuFlags: u32 = 4,
        deviceInstance: u32 = 8,
        subDeviceInstance: u32 = 12,
        sliStatus: u32 = 16,
        boardId: u32 = 20,
        gpuInstance: u32 = 24,
        numaId: i32 = 28,
    }

    /// With its `object` written out.
    struct NV0000_CTRL_OS_UNIX_IMPORT_OBJECT_FROM_FD_PARAMS [20] {
        fd: c_int = 0,
        r#type: u32 = 4,
        hDevice: NvHandle = 8,
        hParent: NvHandle = 12,
        hObject: NvHandle = 16,
    }

    /// Only the first two fields are the same in every branch; see [`export_object_info_size`].
    struct NV0000_CTRL_OS_UNIX_GET_EXPORT_OBJECT_INFO_PARAMS [80] {
        fd: c_int = 0,
        deviceInstance: u32 = 4,
        rest: [u8; 72] = 8,
    }
}

/// Branch 545 added a field.
pub const fn export_object_info_size(branch: u32) -> usize {
    if branch < 545 { 76 } else { 80 }
}
