// Written by `make registry` from NVIDIA's headers. Do not edit.

pub const CUDART_VERSION: u32 = 13050;
pub const cudaHostAllocDefault: u32 = 0;
pub const cudaHostAllocPortable: u32 = 1;
pub const cudaHostAllocMapped: u32 = 2;
pub const cudaHostAllocWriteCombined: u32 = 4;
pub const cudaHostRegisterDefault: u32 = 0;
pub const cudaHostRegisterPortable: u32 = 1;
pub const cudaHostRegisterMapped: u32 = 2;
pub const cudaHostRegisterIoMemory: u32 = 4;
pub const cudaHostRegisterReadOnly: u32 = 8;
pub const cudaPeerAccessDefault: u32 = 0;
pub const cudaStreamDefault: u32 = 0;
pub const cudaStreamNonBlocking: u32 = 1;
pub const cudaEventDefault: u32 = 0;
pub const cudaEventBlockingSync: u32 = 1;
pub const cudaEventDisableTiming: u32 = 2;
pub const cudaEventInterprocess: u32 = 4;
pub const cudaEventRecordDefault: u32 = 0;
pub const cudaEventRecordExternal: u32 = 1;
pub const cudaEventWaitDefault: u32 = 0;
pub const cudaEventWaitExternal: u32 = 1;
pub const cudaDeviceScheduleAuto: u32 = 0;
pub const cudaDeviceScheduleSpin: u32 = 1;
pub const cudaDeviceScheduleYield: u32 = 2;
pub const cudaDeviceScheduleBlockingSync: u32 = 4;
pub const cudaDeviceBlockingSync: u32 = 4;
pub const cudaDeviceScheduleMask: u32 = 7;
pub const cudaDeviceMapHost: u32 = 8;
pub const cudaDeviceLmemResizeToMax: u32 = 16;
pub const cudaDeviceSyncMemops: u32 = 128;
pub const cudaDeviceMask: u32 = 255;
pub const cudaArrayDefault: u32 = 0;
pub const cudaArrayLayered: u32 = 1;
pub const cudaArraySurfaceLoadStore: u32 = 2;
pub const cudaArrayCubemap: u32 = 4;
pub const cudaArrayTextureGather: u32 = 8;
pub const cudaArrayColorAttachment: u32 = 32;
pub const cudaArraySparse: u32 = 64;
pub const cudaArrayDeferredMapping: u32 = 128;
pub const cudaIpcMemLazyEnablePeerAccess: u32 = 1;
pub const cudaMemAttachGlobal: u32 = 1;
pub const cudaMemAttachHost: u32 = 2;
pub const cudaMemAttachSingle: u32 = 4;
pub const cudaOccupancyDefault: u32 = 0;
pub const cudaOccupancyDisableCachingOverride: u32 = 1;
pub const cudaInitDeviceFlagsAreValid: u32 = 1;
pub const cudaArraySparsePropertiesSingleMipTail: u32 = 1;
pub const cudaMemPoolCreateUsageHwDecompress: u32 = 2;
pub const cudaExternalMemoryDedicated: u32 = 1;
pub const cudaExternalSemaphoreSignalSkipNvSciBufMemSync: u32 = 1;
pub const cudaExternalSemaphoreWaitSkipNvSciBufMemSync: u32 = 2;
pub const cudaNvSciSyncAttrSignal: u32 = 1;
pub const cudaNvSciSyncAttrWait: u32 = 2;
pub const cudaDevSmResourceGroupLocalityDomainIdAny: i32 = -1;
pub const cudaGraphKernelNodePortDefault: u32 = 0;
pub const cudaGraphKernelNodePortProgrammatic: u32 = 1;
pub const cudaGraphKernelNodePortLaunchCompletion: u32 = 2;
pub const cudaSurfaceType1D: u32 = 1;
pub const cudaSurfaceType2D: u32 = 2;
pub const cudaSurfaceType3D: u32 = 3;
pub const cudaSurfaceTypeCubemap: u32 = 12;
pub const cudaSurfaceType1DLayered: u32 = 241;
pub const cudaSurfaceType2DLayered: u32 = 242;
pub const cudaSurfaceTypeCubemapLayered: u32 = 252;
pub const cudaTextureType1D: u32 = 1;
pub const cudaTextureType2D: u32 = 2;
pub const cudaTextureType3D: u32 = 3;
pub const cudaTextureTypeCubemap: u32 = 12;
pub const cudaTextureType1DLayered: u32 = 241;
pub const cudaTextureType2DLayered: u32 = 242;
pub const cudaTextureTypeCubemapLayered: u32 = 252;
pub const cudaRoundNearest: cudaRoundMode = 0;
pub const cudaRoundZero: cudaRoundMode = 1;
pub const cudaRoundPosInf: cudaRoundMode = 2;
pub const cudaRoundMinInf: cudaRoundMode = 3;
pub type cudaRoundMode = c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct dim3 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}
pub const cudaSuccess: cudaError = 0;
pub const cudaErrorInvalidValue: cudaError = 1;
pub const cudaErrorMemoryAllocation: cudaError = 2;
pub const cudaErrorInitializationError: cudaError = 3;
pub const cudaErrorCudartUnloading: cudaError = 4;
pub const cudaErrorProfilerDisabled: cudaError = 5;
pub const cudaErrorProfilerNotInitialized: cudaError = 6;
pub const cudaErrorProfilerAlreadyStarted: cudaError = 7;
pub const cudaErrorProfilerAlreadyStopped: cudaError = 8;
pub const cudaErrorInvalidConfiguration: cudaError = 9;
pub const cudaErrorVersionTranslation: cudaError = 10;
pub const cudaErrorInvalidPitchValue: cudaError = 12;
pub const cudaErrorInvalidSymbol: cudaError = 13;
pub const cudaErrorInvalidHostPointer: cudaError = 16;
pub const cudaErrorInvalidDevicePointer: cudaError = 17;
pub const cudaErrorInvalidTexture: cudaError = 18;
pub const cudaErrorInvalidTextureBinding: cudaError = 19;
pub const cudaErrorInvalidChannelDescriptor: cudaError = 20;
pub const cudaErrorInvalidMemcpyDirection: cudaError = 21;
pub const cudaErrorAddressOfConstant: cudaError = 22;
pub const cudaErrorTextureFetchFailed: cudaError = 23;
pub const cudaErrorTextureNotBound: cudaError = 24;
pub const cudaErrorSynchronizationError: cudaError = 25;
pub const cudaErrorInvalidFilterSetting: cudaError = 26;
pub const cudaErrorInvalidNormSetting: cudaError = 27;
pub const cudaErrorMixedDeviceExecution: cudaError = 28;
pub const cudaErrorNotYetImplemented: cudaError = 31;
pub const cudaErrorMemoryValueTooLarge: cudaError = 32;
pub const cudaErrorStubLibrary: cudaError = 34;
pub const cudaErrorInsufficientDriver: cudaError = 35;
pub const cudaErrorCallRequiresNewerDriver: cudaError = 36;
pub const cudaErrorInvalidSurface: cudaError = 37;
pub const cudaErrorDuplicateVariableName: cudaError = 43;
pub const cudaErrorDuplicateTextureName: cudaError = 44;
pub const cudaErrorDuplicateSurfaceName: cudaError = 45;
pub const cudaErrorDevicesUnavailable: cudaError = 46;
pub const cudaErrorIncompatibleDriverContext: cudaError = 49;
pub const cudaErrorMissingConfiguration: cudaError = 52;
pub const cudaErrorPriorLaunchFailure: cudaError = 53;
pub const cudaErrorLaunchMaxDepthExceeded: cudaError = 65;
pub const cudaErrorLaunchFileScopedTex: cudaError = 66;
pub const cudaErrorLaunchFileScopedSurf: cudaError = 67;
pub const cudaErrorSyncDepthExceeded: cudaError = 68;
pub const cudaErrorLaunchPendingCountExceeded: cudaError = 69;
pub const cudaErrorInvalidDeviceFunction: cudaError = 98;
pub const cudaErrorNoDevice: cudaError = 100;
pub const cudaErrorInvalidDevice: cudaError = 101;
pub const cudaErrorDeviceNotLicensed: cudaError = 102;
pub const cudaErrorSoftwareValidityNotEstablished: cudaError = 103;
pub const cudaErrorStartupFailure: cudaError = 127;
pub const cudaErrorInvalidKernelImage: cudaError = 200;
pub const cudaErrorDeviceUninitialized: cudaError = 201;
pub const cudaErrorMapBufferObjectFailed: cudaError = 205;
pub const cudaErrorUnmapBufferObjectFailed: cudaError = 206;
pub const cudaErrorArrayIsMapped: cudaError = 207;
pub const cudaErrorAlreadyMapped: cudaError = 208;
pub const cudaErrorNoKernelImageForDevice: cudaError = 209;
pub const cudaErrorAlreadyAcquired: cudaError = 210;
pub const cudaErrorNotMapped: cudaError = 211;
pub const cudaErrorNotMappedAsArray: cudaError = 212;
pub const cudaErrorNotMappedAsPointer: cudaError = 213;
pub const cudaErrorECCUncorrectable: cudaError = 214;
pub const cudaErrorUnsupportedLimit: cudaError = 215;
pub const cudaErrorDeviceAlreadyInUse: cudaError = 216;
pub const cudaErrorPeerAccessUnsupported: cudaError = 217;
pub const cudaErrorInvalidPtx: cudaError = 218;
pub const cudaErrorInvalidGraphicsContext: cudaError = 219;
pub const cudaErrorNvlinkUncorrectable: cudaError = 220;
pub const cudaErrorJitCompilerNotFound: cudaError = 221;
pub const cudaErrorUnsupportedPtxVersion: cudaError = 222;
pub const cudaErrorJitCompilationDisabled: cudaError = 223;
pub const cudaErrorUnsupportedExecAffinity: cudaError = 224;
pub const cudaErrorUnsupportedDevSideSync: cudaError = 225;
pub const cudaErrorContained: cudaError = 226;
pub const cudaErrorInsufficientLoaderVersion: cudaError = 227;
pub const cudaErrorInvalidSource: cudaError = 300;
pub const cudaErrorFileNotFound: cudaError = 301;
pub const cudaErrorSharedObjectSymbolNotFound: cudaError = 302;
pub const cudaErrorSharedObjectInitFailed: cudaError = 303;
pub const cudaErrorOperatingSystem: cudaError = 304;
pub const cudaErrorInvalidResourceHandle: cudaError = 400;
pub const cudaErrorIllegalState: cudaError = 401;
pub const cudaErrorLossyQuery: cudaError = 402;
pub const cudaErrorSymbolNotFound: cudaError = 500;
pub const cudaErrorNotReady: cudaError = 600;
pub const cudaErrorIllegalAddress: cudaError = 700;
pub const cudaErrorLaunchOutOfResources: cudaError = 701;
pub const cudaErrorLaunchTimeout: cudaError = 702;
pub const cudaErrorLaunchIncompatibleTexturing: cudaError = 703;
pub const cudaErrorPeerAccessAlreadyEnabled: cudaError = 704;
pub const cudaErrorPeerAccessNotEnabled: cudaError = 705;
pub const cudaErrorSetOnActiveProcess: cudaError = 708;
pub const cudaErrorContextIsDestroyed: cudaError = 709;
pub const cudaErrorAssert: cudaError = 710;
pub const cudaErrorTooManyPeers: cudaError = 711;
pub const cudaErrorHostMemoryAlreadyRegistered: cudaError = 712;
pub const cudaErrorHostMemoryNotRegistered: cudaError = 713;
pub const cudaErrorHardwareStackError: cudaError = 714;
pub const cudaErrorIllegalInstruction: cudaError = 715;
pub const cudaErrorMisalignedAddress: cudaError = 716;
pub const cudaErrorInvalidAddressSpace: cudaError = 717;
pub const cudaErrorInvalidPc: cudaError = 718;
pub const cudaErrorLaunchFailure: cudaError = 719;
pub const cudaErrorCooperativeLaunchTooLarge: cudaError = 720;
pub const cudaErrorTensorMemoryLeak: cudaError = 721;
pub const cudaErrorNotPermitted: cudaError = 800;
pub const cudaErrorNotSupported: cudaError = 801;
pub const cudaErrorSystemNotReady: cudaError = 802;
pub const cudaErrorSystemDriverMismatch: cudaError = 803;
pub const cudaErrorCompatNotSupportedOnDevice: cudaError = 804;
pub const cudaErrorMpsConnectionFailed: cudaError = 805;
pub const cudaErrorMpsRpcFailure: cudaError = 806;
pub const cudaErrorMpsServerNotReady: cudaError = 807;
pub const cudaErrorMpsMaxClientsReached: cudaError = 808;
pub const cudaErrorMpsMaxConnectionsReached: cudaError = 809;
pub const cudaErrorMpsClientTerminated: cudaError = 810;
pub const cudaErrorCdpNotSupported: cudaError = 811;
pub const cudaErrorCdpVersionMismatch: cudaError = 812;
pub const cudaErrorStreamCaptureUnsupported: cudaError = 900;
pub const cudaErrorStreamCaptureInvalidated: cudaError = 901;
pub const cudaErrorStreamCaptureMerge: cudaError = 902;
pub const cudaErrorStreamCaptureUnmatched: cudaError = 903;
pub const cudaErrorStreamCaptureUnjoined: cudaError = 904;
pub const cudaErrorStreamCaptureIsolation: cudaError = 905;
pub const cudaErrorStreamCaptureImplicit: cudaError = 906;
pub const cudaErrorCapturedEvent: cudaError = 907;
pub const cudaErrorStreamCaptureWrongThread: cudaError = 908;
pub const cudaErrorTimeout: cudaError = 909;
pub const cudaErrorGraphExecUpdateFailure: cudaError = 910;
pub const cudaErrorExternalDevice: cudaError = 911;
pub const cudaErrorInvalidClusterSize: cudaError = 912;
pub const cudaErrorFunctionNotLoaded: cudaError = 913;
pub const cudaErrorInvalidResourceType: cudaError = 914;
pub const cudaErrorInvalidResourceConfiguration: cudaError = 915;
pub const cudaErrorStreamDetached: cudaError = 917;
pub const cudaErrorGraphRecaptureFailure: cudaError = 918;
pub const cudaErrorFabricNotReady: cudaError = 919;
pub const cudaErrorUnknown: cudaError = 999;
pub const cudaErrorApiFailureBase: cudaError = 10000;
pub type cudaError = c_uint;
pub const cudaChannelFormatKindSigned: cudaChannelFormatKind = 0;
pub const cudaChannelFormatKindUnsigned: cudaChannelFormatKind = 1;
pub const cudaChannelFormatKindFloat: cudaChannelFormatKind = 2;
pub const cudaChannelFormatKindNone: cudaChannelFormatKind = 3;
pub const cudaChannelFormatKindNV12: cudaChannelFormatKind = 4;
pub const cudaChannelFormatKindUnsignedNormalized8X1: cudaChannelFormatKind = 5;
pub const cudaChannelFormatKindUnsignedNormalized8X2: cudaChannelFormatKind = 6;
pub const cudaChannelFormatKindUnsignedNormalized8X4: cudaChannelFormatKind = 7;
pub const cudaChannelFormatKindUnsignedNormalized16X1: cudaChannelFormatKind = 8;
pub const cudaChannelFormatKindUnsignedNormalized16X2: cudaChannelFormatKind = 9;
pub const cudaChannelFormatKindUnsignedNormalized16X4: cudaChannelFormatKind = 10;
pub const cudaChannelFormatKindSignedNormalized8X1: cudaChannelFormatKind = 11;
pub const cudaChannelFormatKindSignedNormalized8X2: cudaChannelFormatKind = 12;
pub const cudaChannelFormatKindSignedNormalized8X4: cudaChannelFormatKind = 13;
pub const cudaChannelFormatKindSignedNormalized16X1: cudaChannelFormatKind = 14;
pub const cudaChannelFormatKindSignedNormalized16X2: cudaChannelFormatKind = 15;
pub const cudaChannelFormatKindSignedNormalized16X4: cudaChannelFormatKind = 16;
pub const cudaChannelFormatKindUnsignedBlockCompressed1: cudaChannelFormatKind = 17;
pub const cudaChannelFormatKindUnsignedBlockCompressed1SRGB: cudaChannelFormatKind = 18;
pub const cudaChannelFormatKindUnsignedBlockCompressed2: cudaChannelFormatKind = 19;
pub const cudaChannelFormatKindUnsignedBlockCompressed2SRGB: cudaChannelFormatKind = 20;
pub const cudaChannelFormatKindUnsignedBlockCompressed3: cudaChannelFormatKind = 21;
pub const cudaChannelFormatKindUnsignedBlockCompressed3SRGB: cudaChannelFormatKind = 22;
pub const cudaChannelFormatKindUnsignedBlockCompressed4: cudaChannelFormatKind = 23;
pub const cudaChannelFormatKindSignedBlockCompressed4: cudaChannelFormatKind = 24;
pub const cudaChannelFormatKindUnsignedBlockCompressed5: cudaChannelFormatKind = 25;
pub const cudaChannelFormatKindSignedBlockCompressed5: cudaChannelFormatKind = 26;
pub const cudaChannelFormatKindUnsignedBlockCompressed6H: cudaChannelFormatKind = 27;
pub const cudaChannelFormatKindSignedBlockCompressed6H: cudaChannelFormatKind = 28;
pub const cudaChannelFormatKindUnsignedBlockCompressed7: cudaChannelFormatKind = 29;
pub const cudaChannelFormatKindUnsignedBlockCompressed7SRGB: cudaChannelFormatKind = 30;
pub const cudaChannelFormatKindUnsignedNormalized1010102: cudaChannelFormatKind = 31;
pub const cudaChannelFormatKindUnsigned8Packed422: cudaChannelFormatKind = 32;
pub const cudaChannelFormatKindUnsigned8Packed444: cudaChannelFormatKind = 33;
pub const cudaChannelFormatKindUnsigned8SemiPlanar420: cudaChannelFormatKind = 34;
pub const cudaChannelFormatKindUnsigned16SemiPlanar420: cudaChannelFormatKind = 35;
pub const cudaChannelFormatKindUnsigned8SemiPlanar422: cudaChannelFormatKind = 36;
pub const cudaChannelFormatKindUnsigned16SemiPlanar422: cudaChannelFormatKind = 37;
pub const cudaChannelFormatKindUnsigned8SemiPlanar444: cudaChannelFormatKind = 38;
pub const cudaChannelFormatKindUnsigned16SemiPlanar444: cudaChannelFormatKind = 39;
pub const cudaChannelFormatKindUnsigned8Planar420: cudaChannelFormatKind = 40;
pub const cudaChannelFormatKindUnsigned16Planar420: cudaChannelFormatKind = 41;
pub const cudaChannelFormatKindUnsigned8Planar422: cudaChannelFormatKind = 42;
pub const cudaChannelFormatKindUnsigned16Planar422: cudaChannelFormatKind = 43;
pub const cudaChannelFormatKindUnsigned8Planar444: cudaChannelFormatKind = 44;
pub const cudaChannelFormatKindUnsigned16Planar444: cudaChannelFormatKind = 45;
pub type cudaChannelFormatKind = c_uint;
pub type cudaDevResourceDesc_t = *mut CUdevResourceDesc_st;
pub enum cudaExecutionContext_st {}
pub type cudaExecutionContext_t = *mut cudaExecutionContext_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaChannelFormatDesc {
    pub x: c_int,
    pub y: c_int,
    pub z: c_int,
    pub w: c_int,
    pub f: cudaChannelFormatKind,
}
pub enum cudaArray {}
pub type cudaArray_t = *mut cudaArray;
pub type cudaArray_const_t = *const cudaArray;
pub enum cudaMipmappedArray {}
pub type cudaMipmappedArray_t = *mut cudaMipmappedArray;
pub type cudaMipmappedArray_const_t = *const cudaMipmappedArray;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaArraySparseProperties {
    pub tileExtent: cudaArraySparseProperties__bindgen_ty_1,
    pub miptailFirstLevel: c_uint,
    pub miptailSize: c_ulonglong,
    pub flags: c_uint,
    pub reserved: [c_uint; 4usize],
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaArraySparseProperties__bindgen_ty_1 {
    pub width: c_uint,
    pub height: c_uint,
    pub depth: c_uint,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaArrayMemoryRequirements {
    pub size: usize,
    pub alignment: usize,
    pub reserved: [c_uint; 4usize],
}
pub const cudaMemoryTypeUnregistered: cudaMemoryType = 0;
pub const cudaMemoryTypeHost: cudaMemoryType = 1;
pub const cudaMemoryTypeDevice: cudaMemoryType = 2;
pub const cudaMemoryTypeManaged: cudaMemoryType = 3;
pub type cudaMemoryType = c_uint;
pub const cudaMemcpyHostToHost: cudaMemcpyKind = 0;
pub const cudaMemcpyHostToDevice: cudaMemcpyKind = 1;
pub const cudaMemcpyDeviceToHost: cudaMemcpyKind = 2;
pub const cudaMemcpyDeviceToDevice: cudaMemcpyKind = 3;
pub const cudaMemcpyDefault: cudaMemcpyKind = 4;
pub type cudaMemcpyKind = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaPitchedPtr {
    pub ptr: *mut c_void,
    pub pitch: usize,
    pub xsize: usize,
    pub ysize: usize,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExtent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaPos {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemcpy3DParms {
    pub srcArray: cudaArray_t,
    pub srcPos: cudaPos,
    pub srcPtr: cudaPitchedPtr,
    pub dstArray: cudaArray_t,
    pub dstPos: cudaPos,
    pub dstPtr: cudaPitchedPtr,
    pub extent: cudaExtent,
    pub kind: cudaMemcpyKind,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemcpyNodeParams {
    pub flags: c_int,
    pub reserved: c_int,
    pub ctx: cudaExecutionContext_t,
    pub copyParams: cudaMemcpy3DParms,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemcpy3DPeerParms {
    pub srcArray: cudaArray_t,
    pub srcPos: cudaPos,
    pub srcPtr: cudaPitchedPtr,
    pub srcDevice: c_int,
    pub dstArray: cudaArray_t,
    pub dstPos: cudaPos,
    pub dstPtr: cudaPitchedPtr,
    pub dstDevice: c_int,
    pub extent: cudaExtent,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemsetParams {
    pub dst: *mut c_void,
    pub pitch: usize,
    pub value: c_uint,
    pub elementSize: c_uint,
    pub width: usize,
    pub height: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemsetParamsV2 {
    pub dst: *mut c_void,
    pub pitch: usize,
    pub value: c_uint,
    pub elementSize: c_uint,
    pub width: usize,
    pub height: usize,
    pub ctx: cudaExecutionContext_t,
}
pub const cudaAccessPropertyNormal: cudaAccessProperty = 0;
pub const cudaAccessPropertyStreaming: cudaAccessProperty = 1;
pub const cudaAccessPropertyPersisting: cudaAccessProperty = 2;
pub type cudaAccessProperty = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaAccessPolicyWindow {
    pub base_ptr: *mut c_void,
    pub num_bytes: usize,
    pub hitRatio: f32,
    pub hitProp: cudaAccessProperty,
    pub missProp: cudaAccessProperty,
}
pub type cudaHostFn_t = Option<unsafe extern "C" fn(userData: *mut c_void)>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaHostNodeParams {
    pub fn_: cudaHostFn_t,
    pub userData: *mut c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaHostNodeParamsV2 {
    pub fn_: cudaHostFn_t,
    pub userData: *mut c_void,
    pub syncMode: c_uint,
    pub ctx: cudaExecutionContext_t,
}
pub const cudaStreamCaptureStatusNone: cudaStreamCaptureStatus = 0;
pub const cudaStreamCaptureStatusActive: cudaStreamCaptureStatus = 1;
pub const cudaStreamCaptureStatusInvalidated: cudaStreamCaptureStatus = 2;
pub type cudaStreamCaptureStatus = c_uint;
pub const cudaGraphRecaptureEligibleForUpdate: cudaGraphRecaptureStatus = 0;
pub const cudaGraphRecaptureIneligibleForUpdate: cudaGraphRecaptureStatus = 1;
pub const cudaGraphRecaptureError: cudaGraphRecaptureStatus = 2;
pub type cudaGraphRecaptureStatus = c_uint;
pub const cudaStreamCaptureModeGlobal: cudaStreamCaptureMode = 0;
pub const cudaStreamCaptureModeThreadLocal: cudaStreamCaptureMode = 1;
pub const cudaStreamCaptureModeRelaxed: cudaStreamCaptureMode = 2;
pub type cudaStreamCaptureMode = c_uint;
pub const cudaSyncPolicyAuto: cudaSynchronizationPolicy = 1;
pub const cudaSyncPolicySpin: cudaSynchronizationPolicy = 2;
pub const cudaSyncPolicyYield: cudaSynchronizationPolicy = 3;
pub const cudaSyncPolicyBlockingSync: cudaSynchronizationPolicy = 4;
pub type cudaSynchronizationPolicy = c_uint;
pub const cudaClusterSchedulingPolicyDefault: cudaClusterSchedulingPolicy = 0;
pub const cudaClusterSchedulingPolicySpread: cudaClusterSchedulingPolicy = 1;
pub const cudaClusterSchedulingPolicyLoadBalancing: cudaClusterSchedulingPolicy = 2;
pub const cudaClusterSchedulingPolicyRubinDsmemLocality: cudaClusterSchedulingPolicy = 3;
pub type cudaClusterSchedulingPolicy = c_uint;
pub const cudaStreamAddCaptureDependencies: cudaStreamUpdateCaptureDependenciesFlags = 0;
pub const cudaStreamSetCaptureDependencies: cudaStreamUpdateCaptureDependenciesFlags = 1;
pub type cudaStreamUpdateCaptureDependenciesFlags = c_uint;
pub const cudaUserObjectNoDestructorSync: cudaUserObjectFlags = 1;
pub type cudaUserObjectFlags = c_uint;
pub const cudaGraphUserObjectMove: cudaUserObjectRetainFlags = 1;
pub type cudaUserObjectRetainFlags = c_uint;
pub const cudaHostTaskBlocking: cudaHostTaskSyncMode = 0;
pub const cudaHostTaskSpinWait: cudaHostTaskSyncMode = 1;
pub type cudaHostTaskSyncMode = c_uint;
pub enum cudaGraphicsResource {}
pub const cudaGraphicsRegisterFlagsNone: cudaGraphicsRegisterFlags = 0;
pub const cudaGraphicsRegisterFlagsReadOnly: cudaGraphicsRegisterFlags = 1;
pub const cudaGraphicsRegisterFlagsWriteDiscard: cudaGraphicsRegisterFlags = 2;
pub const cudaGraphicsRegisterFlagsSurfaceLoadStore: cudaGraphicsRegisterFlags = 4;
pub const cudaGraphicsRegisterFlagsTextureGather: cudaGraphicsRegisterFlags = 8;
pub type cudaGraphicsRegisterFlags = c_uint;
pub const cudaGraphicsMapFlagsNone: cudaGraphicsMapFlags = 0;
pub const cudaGraphicsMapFlagsReadOnly: cudaGraphicsMapFlags = 1;
pub const cudaGraphicsMapFlagsWriteDiscard: cudaGraphicsMapFlags = 2;
pub type cudaGraphicsMapFlags = c_uint;
pub const cudaGraphicsCubeFacePositiveX: cudaGraphicsCubeFace = 0;
pub const cudaGraphicsCubeFaceNegativeX: cudaGraphicsCubeFace = 1;
pub const cudaGraphicsCubeFacePositiveY: cudaGraphicsCubeFace = 2;
pub const cudaGraphicsCubeFaceNegativeY: cudaGraphicsCubeFace = 3;
pub const cudaGraphicsCubeFacePositiveZ: cudaGraphicsCubeFace = 4;
pub const cudaGraphicsCubeFaceNegativeZ: cudaGraphicsCubeFace = 5;
pub type cudaGraphicsCubeFace = c_uint;
pub const cudaResourceTypeArray: cudaResourceType = 0;
pub const cudaResourceTypeMipmappedArray: cudaResourceType = 1;
pub const cudaResourceTypeLinear: cudaResourceType = 2;
pub const cudaResourceTypePitch2D: cudaResourceType = 3;
pub type cudaResourceType = c_uint;
pub const cudaResViewFormatNone: cudaResourceViewFormat = 0;
pub const cudaResViewFormatUnsignedChar1: cudaResourceViewFormat = 1;
pub const cudaResViewFormatUnsignedChar2: cudaResourceViewFormat = 2;
pub const cudaResViewFormatUnsignedChar4: cudaResourceViewFormat = 3;
pub const cudaResViewFormatSignedChar1: cudaResourceViewFormat = 4;
pub const cudaResViewFormatSignedChar2: cudaResourceViewFormat = 5;
pub const cudaResViewFormatSignedChar4: cudaResourceViewFormat = 6;
pub const cudaResViewFormatUnsignedShort1: cudaResourceViewFormat = 7;
pub const cudaResViewFormatUnsignedShort2: cudaResourceViewFormat = 8;
pub const cudaResViewFormatUnsignedShort4: cudaResourceViewFormat = 9;
pub const cudaResViewFormatSignedShort1: cudaResourceViewFormat = 10;
pub const cudaResViewFormatSignedShort2: cudaResourceViewFormat = 11;
pub const cudaResViewFormatSignedShort4: cudaResourceViewFormat = 12;
pub const cudaResViewFormatUnsignedInt1: cudaResourceViewFormat = 13;
pub const cudaResViewFormatUnsignedInt2: cudaResourceViewFormat = 14;
pub const cudaResViewFormatUnsignedInt4: cudaResourceViewFormat = 15;
pub const cudaResViewFormatSignedInt1: cudaResourceViewFormat = 16;
pub const cudaResViewFormatSignedInt2: cudaResourceViewFormat = 17;
pub const cudaResViewFormatSignedInt4: cudaResourceViewFormat = 18;
pub const cudaResViewFormatHalf1: cudaResourceViewFormat = 19;
pub const cudaResViewFormatHalf2: cudaResourceViewFormat = 20;
pub const cudaResViewFormatHalf4: cudaResourceViewFormat = 21;
pub const cudaResViewFormatFloat1: cudaResourceViewFormat = 22;
pub const cudaResViewFormatFloat2: cudaResourceViewFormat = 23;
pub const cudaResViewFormatFloat4: cudaResourceViewFormat = 24;
pub const cudaResViewFormatUnsignedBlockCompressed1: cudaResourceViewFormat = 25;
pub const cudaResViewFormatUnsignedBlockCompressed2: cudaResourceViewFormat = 26;
pub const cudaResViewFormatUnsignedBlockCompressed3: cudaResourceViewFormat = 27;
pub const cudaResViewFormatUnsignedBlockCompressed4: cudaResourceViewFormat = 28;
pub const cudaResViewFormatSignedBlockCompressed4: cudaResourceViewFormat = 29;
pub const cudaResViewFormatUnsignedBlockCompressed5: cudaResourceViewFormat = 30;
pub const cudaResViewFormatSignedBlockCompressed5: cudaResourceViewFormat = 31;
pub const cudaResViewFormatUnsignedBlockCompressed6H: cudaResourceViewFormat = 32;
pub const cudaResViewFormatSignedBlockCompressed6H: cudaResourceViewFormat = 33;
pub const cudaResViewFormatUnsignedBlockCompressed7: cudaResourceViewFormat = 34;
pub type cudaResourceViewFormat = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaResourceDesc {
    pub resType: cudaResourceType,
    pub res: cudaResourceDesc__bindgen_ty_1,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaResourceDesc__bindgen_ty_1 {
    pub array: cudaResourceDesc__bindgen_ty_1__bindgen_ty_1,
    pub mipmap: cudaResourceDesc__bindgen_ty_1__bindgen_ty_2,
    pub linear: cudaResourceDesc__bindgen_ty_1__bindgen_ty_3,
    pub pitch2D: cudaResourceDesc__bindgen_ty_1__bindgen_ty_4,
    pub reserved: cudaResourceDesc__bindgen_ty_1__bindgen_ty_5,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaResourceDesc__bindgen_ty_1__bindgen_ty_1 {
    pub array: cudaArray_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaResourceDesc__bindgen_ty_1__bindgen_ty_2 {
    pub mipmap: cudaMipmappedArray_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaResourceDesc__bindgen_ty_1__bindgen_ty_3 {
    pub devPtr: *mut c_void,
    pub desc: cudaChannelFormatDesc,
    pub sizeInBytes: usize,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaResourceDesc__bindgen_ty_1__bindgen_ty_4 {
    pub devPtr: *mut c_void,
    pub desc: cudaChannelFormatDesc,
    pub width: usize,
    pub height: usize,
    pub pitchInBytes: usize,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaResourceDesc__bindgen_ty_1__bindgen_ty_5 {
    pub reserved: [c_int; 32usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaResourceViewDesc {
    pub format: cudaResourceViewFormat,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub firstMipmapLevel: c_uint,
    pub lastMipmapLevel: c_uint,
    pub firstLayer: c_uint,
    pub lastLayer: c_uint,
    pub reserved: [c_uint; 16usize],
}
pub const cudaSharedMemoryModeDefault: cudaSharedMemoryMode = 0;
pub const cudaSharedMemoryModeRequirePortable: cudaSharedMemoryMode = 1;
pub const cudaSharedMemoryModeAllowNonPortable: cudaSharedMemoryMode = 2;
pub const cudaSharedMemoryModeAllowOversizedSharedMemory: cudaSharedMemoryMode = 3;
pub const cudaSharedMemoryModePreferOversizedSharedMemory: cudaSharedMemoryMode = 4;
pub type cudaSharedMemoryMode = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaPointerAttributes {
    pub r#type: cudaMemoryType,
    pub device: c_int,
    pub devicePointer: *mut c_void,
    pub hostPointer: *mut c_void,
    pub __bindgen_anon_1: cudaPointerAttributes__bindgen_ty_1,
    pub reserved: [c_long; 7usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaPointerAttributes__bindgen_ty_1 {
    pub localityDomainOrdinal: c_int,
    pub unused: c_long,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaFuncAttributes {
    pub sharedSizeBytes: usize,
    pub constSizeBytes: usize,
    pub localSizeBytes: usize,
    pub maxThreadsPerBlock: c_int,
    pub numRegs: c_int,
    pub ptxVersion: c_int,
    pub binaryVersion: c_int,
    pub cacheModeCA: c_int,
    pub maxDynamicSharedSizeBytes: c_int,
    pub preferredShmemCarveout: c_int,
    pub clusterDimMustBeSet: c_int,
    pub requiredClusterWidth: c_int,
    pub requiredClusterHeight: c_int,
    pub requiredClusterDepth: c_int,
    pub clusterSchedulingPolicyPreference: c_int,
    pub nonPortableClusterSizeAllowed: c_int,
    pub deviceNodeUpdateStatus: c_int,
    pub sharedMemoryMode: cudaSharedMemoryMode,
    pub reserved: [c_int; 14usize],
}
pub const cudaFuncAttributeMaxDynamicSharedMemorySize: cudaFuncAttribute = 8;
pub const cudaFuncAttributePreferredSharedMemoryCarveout: cudaFuncAttribute = 9;
pub const cudaFuncAttributeClusterDimMustBeSet: cudaFuncAttribute = 10;
pub const cudaFuncAttributeRequiredClusterWidth: cudaFuncAttribute = 11;
pub const cudaFuncAttributeRequiredClusterHeight: cudaFuncAttribute = 12;
pub const cudaFuncAttributeRequiredClusterDepth: cudaFuncAttribute = 13;
pub const cudaFuncAttributeNonPortableClusterSizeAllowed: cudaFuncAttribute = 14;
pub const cudaFuncAttributeClusterSchedulingPolicyPreference: cudaFuncAttribute = 15;
pub const cudaFuncAttributeSharedMemoryMode: cudaFuncAttribute = 16;
pub const cudaFuncAttributeMax: cudaFuncAttribute = 17;
pub type cudaFuncAttribute = c_uint;
pub const cudaFuncCachePreferNone: cudaFuncCache = 0;
pub const cudaFuncCachePreferShared: cudaFuncCache = 1;
pub const cudaFuncCachePreferL1: cudaFuncCache = 2;
pub const cudaFuncCachePreferEqual: cudaFuncCache = 3;
pub type cudaFuncCache = c_uint;
pub const cudaSharedMemBankSizeDefault: cudaSharedMemConfig = 0;
pub const cudaSharedMemBankSizeFourByte: cudaSharedMemConfig = 1;
pub const cudaSharedMemBankSizeEightByte: cudaSharedMemConfig = 2;
pub type cudaSharedMemConfig = c_uint;
pub const cudaSharedmemCarveoutDefault: cudaSharedCarveout = -1;
pub const cudaSharedmemCarveoutMaxShared: cudaSharedCarveout = 100;
pub const cudaSharedmemCarveoutMaxL1: cudaSharedCarveout = 0;
pub type cudaSharedCarveout = c_int;
pub const cudaComputeModeDefault: cudaComputeMode = 0;
pub const cudaComputeModeExclusive: cudaComputeMode = 1;
pub const cudaComputeModeProhibited: cudaComputeMode = 2;
pub const cudaComputeModeExclusiveProcess: cudaComputeMode = 3;
pub type cudaComputeMode = c_uint;
pub const cudaLimitStackSize: cudaLimit = 0;
pub const cudaLimitPrintfFifoSize: cudaLimit = 1;
pub const cudaLimitMallocHeapSize: cudaLimit = 2;
pub const cudaLimitDevRuntimeSyncDepth: cudaLimit = 3;
pub const cudaLimitDevRuntimePendingLaunchCount: cudaLimit = 4;
pub const cudaLimitMaxL2FetchGranularity: cudaLimit = 5;
pub const cudaLimitPersistingL2CacheSize: cudaLimit = 6;
pub const cudaLimitPerBlockMemorySize: cudaLimit = 10;
pub type cudaLimit = c_uint;
pub const cudaMemAdviseSetReadMostly: cudaMemoryAdvise = 1;
pub const cudaMemAdviseUnsetReadMostly: cudaMemoryAdvise = 2;
pub const cudaMemAdviseSetPreferredLocation: cudaMemoryAdvise = 3;
pub const cudaMemAdviseUnsetPreferredLocation: cudaMemoryAdvise = 4;
pub const cudaMemAdviseSetAccessedBy: cudaMemoryAdvise = 5;
pub const cudaMemAdviseUnsetAccessedBy: cudaMemoryAdvise = 6;
pub type cudaMemoryAdvise = c_uint;
pub const cudaMemRangeAttributeReadMostly: cudaMemRangeAttribute = 1;
pub const cudaMemRangeAttributePreferredLocation: cudaMemRangeAttribute = 2;
pub const cudaMemRangeAttributeAccessedBy: cudaMemRangeAttribute = 3;
pub const cudaMemRangeAttributeLastPrefetchLocation: cudaMemRangeAttribute = 4;
pub const cudaMemRangeAttributePreferredLocationType: cudaMemRangeAttribute = 5;
pub const cudaMemRangeAttributePreferredLocationId: cudaMemRangeAttribute = 6;
pub const cudaMemRangeAttributeLastPrefetchLocationType: cudaMemRangeAttribute = 7;
pub const cudaMemRangeAttributeLastPrefetchLocationId: cudaMemRangeAttribute = 8;
pub type cudaMemRangeAttribute = c_uint;
pub const cudaFlushGPUDirectRDMAWritesOptionHost: cudaFlushGPUDirectRDMAWritesOptions = 1;
pub const cudaFlushGPUDirectRDMAWritesOptionMemOps: cudaFlushGPUDirectRDMAWritesOptions = 2;
pub type cudaFlushGPUDirectRDMAWritesOptions = c_uint;
pub const cudaGPUDirectRDMAWritesOrderingNone: cudaGPUDirectRDMAWritesOrdering = 0;
pub const cudaGPUDirectRDMAWritesOrderingOwner: cudaGPUDirectRDMAWritesOrdering = 100;
pub const cudaGPUDirectRDMAWritesOrderingAllDevices: cudaGPUDirectRDMAWritesOrdering = 200;
pub type cudaGPUDirectRDMAWritesOrdering = c_uint;
pub const cudaFlushGPUDirectRDMAWritesToOwner: cudaFlushGPUDirectRDMAWritesScope = 100;
pub const cudaFlushGPUDirectRDMAWritesToAllDevices: cudaFlushGPUDirectRDMAWritesScope = 200;
pub type cudaFlushGPUDirectRDMAWritesScope = c_uint;
pub const cudaFlushGPUDirectRDMAWritesTargetCurrentDevice: cudaFlushGPUDirectRDMAWritesTarget = 0;
pub type cudaFlushGPUDirectRDMAWritesTarget = c_uint;
pub const cudaDevAttrMaxThreadsPerBlock: cudaDeviceAttr = 1;
pub const cudaDevAttrMaxBlockDimX: cudaDeviceAttr = 2;
pub const cudaDevAttrMaxBlockDimY: cudaDeviceAttr = 3;
pub const cudaDevAttrMaxBlockDimZ: cudaDeviceAttr = 4;
pub const cudaDevAttrMaxGridDimX: cudaDeviceAttr = 5;
pub const cudaDevAttrMaxGridDimY: cudaDeviceAttr = 6;
pub const cudaDevAttrMaxGridDimZ: cudaDeviceAttr = 7;
pub const cudaDevAttrMaxSharedMemoryPerBlock: cudaDeviceAttr = 8;
pub const cudaDevAttrTotalConstantMemory: cudaDeviceAttr = 9;
pub const cudaDevAttrWarpSize: cudaDeviceAttr = 10;
pub const cudaDevAttrMaxPitch: cudaDeviceAttr = 11;
pub const cudaDevAttrMaxRegistersPerBlock: cudaDeviceAttr = 12;
pub const cudaDevAttrClockRate: cudaDeviceAttr = 13;
pub const cudaDevAttrTextureAlignment: cudaDeviceAttr = 14;
pub const cudaDevAttrGpuOverlap: cudaDeviceAttr = 15;
pub const cudaDevAttrMultiProcessorCount: cudaDeviceAttr = 16;
pub const cudaDevAttrKernelExecTimeout: cudaDeviceAttr = 17;
pub const cudaDevAttrIntegrated: cudaDeviceAttr = 18;
pub const cudaDevAttrCanMapHostMemory: cudaDeviceAttr = 19;
pub const cudaDevAttrComputeMode: cudaDeviceAttr = 20;
pub const cudaDevAttrMaxTexture1DWidth: cudaDeviceAttr = 21;
pub const cudaDevAttrMaxTexture2DWidth: cudaDeviceAttr = 22;
pub const cudaDevAttrMaxTexture2DHeight: cudaDeviceAttr = 23;
pub const cudaDevAttrMaxTexture3DWidth: cudaDeviceAttr = 24;
pub const cudaDevAttrMaxTexture3DHeight: cudaDeviceAttr = 25;
pub const cudaDevAttrMaxTexture3DDepth: cudaDeviceAttr = 26;
pub const cudaDevAttrMaxTexture2DLayeredWidth: cudaDeviceAttr = 27;
pub const cudaDevAttrMaxTexture2DLayeredHeight: cudaDeviceAttr = 28;
pub const cudaDevAttrMaxTexture2DLayeredLayers: cudaDeviceAttr = 29;
pub const cudaDevAttrSurfaceAlignment: cudaDeviceAttr = 30;
pub const cudaDevAttrConcurrentKernels: cudaDeviceAttr = 31;
pub const cudaDevAttrEccEnabled: cudaDeviceAttr = 32;
pub const cudaDevAttrPciBusId: cudaDeviceAttr = 33;
pub const cudaDevAttrPciDeviceId: cudaDeviceAttr = 34;
pub const cudaDevAttrTccDriver: cudaDeviceAttr = 35;
pub const cudaDevAttrMemoryClockRate: cudaDeviceAttr = 36;
pub const cudaDevAttrGlobalMemoryBusWidth: cudaDeviceAttr = 37;
pub const cudaDevAttrL2CacheSize: cudaDeviceAttr = 38;
pub const cudaDevAttrMaxThreadsPerMultiProcessor: cudaDeviceAttr = 39;
pub const cudaDevAttrAsyncEngineCount: cudaDeviceAttr = 40;
pub const cudaDevAttrUnifiedAddressing: cudaDeviceAttr = 41;
pub const cudaDevAttrMaxTexture1DLayeredWidth: cudaDeviceAttr = 42;
pub const cudaDevAttrMaxTexture1DLayeredLayers: cudaDeviceAttr = 43;
pub const cudaDevAttrMaxTexture2DGatherWidth: cudaDeviceAttr = 45;
pub const cudaDevAttrMaxTexture2DGatherHeight: cudaDeviceAttr = 46;
pub const cudaDevAttrMaxTexture3DWidthAlt: cudaDeviceAttr = 47;
pub const cudaDevAttrMaxTexture3DHeightAlt: cudaDeviceAttr = 48;
pub const cudaDevAttrMaxTexture3DDepthAlt: cudaDeviceAttr = 49;
pub const cudaDevAttrPciDomainId: cudaDeviceAttr = 50;
pub const cudaDevAttrTexturePitchAlignment: cudaDeviceAttr = 51;
pub const cudaDevAttrMaxTextureCubemapWidth: cudaDeviceAttr = 52;
pub const cudaDevAttrMaxTextureCubemapLayeredWidth: cudaDeviceAttr = 53;
pub const cudaDevAttrMaxTextureCubemapLayeredLayers: cudaDeviceAttr = 54;
pub const cudaDevAttrMaxSurface1DWidth: cudaDeviceAttr = 55;
pub const cudaDevAttrMaxSurface2DWidth: cudaDeviceAttr = 56;
pub const cudaDevAttrMaxSurface2DHeight: cudaDeviceAttr = 57;
pub const cudaDevAttrMaxSurface3DWidth: cudaDeviceAttr = 58;
pub const cudaDevAttrMaxSurface3DHeight: cudaDeviceAttr = 59;
pub const cudaDevAttrMaxSurface3DDepth: cudaDeviceAttr = 60;
pub const cudaDevAttrMaxSurface1DLayeredWidth: cudaDeviceAttr = 61;
pub const cudaDevAttrMaxSurface1DLayeredLayers: cudaDeviceAttr = 62;
pub const cudaDevAttrMaxSurface2DLayeredWidth: cudaDeviceAttr = 63;
pub const cudaDevAttrMaxSurface2DLayeredHeight: cudaDeviceAttr = 64;
pub const cudaDevAttrMaxSurface2DLayeredLayers: cudaDeviceAttr = 65;
pub const cudaDevAttrMaxSurfaceCubemapWidth: cudaDeviceAttr = 66;
pub const cudaDevAttrMaxSurfaceCubemapLayeredWidth: cudaDeviceAttr = 67;
pub const cudaDevAttrMaxSurfaceCubemapLayeredLayers: cudaDeviceAttr = 68;
pub const cudaDevAttrMaxTexture1DLinearWidth: cudaDeviceAttr = 69;
pub const cudaDevAttrMaxTexture2DLinearWidth: cudaDeviceAttr = 70;
pub const cudaDevAttrMaxTexture2DLinearHeight: cudaDeviceAttr = 71;
pub const cudaDevAttrMaxTexture2DLinearPitch: cudaDeviceAttr = 72;
pub const cudaDevAttrMaxTexture2DMipmappedWidth: cudaDeviceAttr = 73;
pub const cudaDevAttrMaxTexture2DMipmappedHeight: cudaDeviceAttr = 74;
pub const cudaDevAttrComputeCapabilityMajor: cudaDeviceAttr = 75;
pub const cudaDevAttrComputeCapabilityMinor: cudaDeviceAttr = 76;
pub const cudaDevAttrMaxTexture1DMipmappedWidth: cudaDeviceAttr = 77;
pub const cudaDevAttrStreamPrioritiesSupported: cudaDeviceAttr = 78;
pub const cudaDevAttrGlobalL1CacheSupported: cudaDeviceAttr = 79;
pub const cudaDevAttrLocalL1CacheSupported: cudaDeviceAttr = 80;
pub const cudaDevAttrMaxSharedMemoryPerMultiprocessor: cudaDeviceAttr = 81;
pub const cudaDevAttrMaxRegistersPerMultiprocessor: cudaDeviceAttr = 82;
pub const cudaDevAttrManagedMemory: cudaDeviceAttr = 83;
pub const cudaDevAttrIsMultiGpuBoard: cudaDeviceAttr = 84;
pub const cudaDevAttrMultiGpuBoardGroupID: cudaDeviceAttr = 85;
pub const cudaDevAttrHostNativeAtomicSupported: cudaDeviceAttr = 86;
pub const cudaDevAttrSingleToDoublePrecisionPerfRatio: cudaDeviceAttr = 87;
pub const cudaDevAttrPageableMemoryAccess: cudaDeviceAttr = 88;
pub const cudaDevAttrConcurrentManagedAccess: cudaDeviceAttr = 89;
pub const cudaDevAttrComputePreemptionSupported: cudaDeviceAttr = 90;
pub const cudaDevAttrCanUseHostPointerForRegisteredMem: cudaDeviceAttr = 91;
pub const cudaDevAttrReserved92: cudaDeviceAttr = 92;
pub const cudaDevAttrReserved93: cudaDeviceAttr = 93;
pub const cudaDevAttrReserved94: cudaDeviceAttr = 94;
pub const cudaDevAttrCooperativeLaunch: cudaDeviceAttr = 95;
pub const cudaDevAttrReserved96: cudaDeviceAttr = 96;
pub const cudaDevAttrMaxSharedMemoryPerBlockOptin: cudaDeviceAttr = 97;
pub const cudaDevAttrCanFlushRemoteWrites: cudaDeviceAttr = 98;
pub const cudaDevAttrHostRegisterSupported: cudaDeviceAttr = 99;
pub const cudaDevAttrPageableMemoryAccessUsesHostPageTables: cudaDeviceAttr = 100;
pub const cudaDevAttrDirectManagedMemAccessFromHost: cudaDeviceAttr = 101;
pub const cudaDevAttrMaxBlocksPerMultiprocessor: cudaDeviceAttr = 106;
pub const cudaDevAttrMaxPersistingL2CacheSize: cudaDeviceAttr = 108;
pub const cudaDevAttrMaxAccessPolicyWindowSize: cudaDeviceAttr = 109;
pub const cudaDevAttrReservedSharedMemoryPerBlock: cudaDeviceAttr = 111;
pub const cudaDevAttrSparseCudaArraySupported: cudaDeviceAttr = 112;
pub const cudaDevAttrHostRegisterReadOnlySupported: cudaDeviceAttr = 113;
pub const cudaDevAttrTimelineSemaphoreInteropSupported: cudaDeviceAttr = 114;
pub const cudaDevAttrMemoryPoolsSupported: cudaDeviceAttr = 115;
pub const cudaDevAttrGPUDirectRDMASupported: cudaDeviceAttr = 116;
pub const cudaDevAttrGPUDirectRDMAFlushWritesOptions: cudaDeviceAttr = 117;
pub const cudaDevAttrGPUDirectRDMAWritesOrdering: cudaDeviceAttr = 118;
pub const cudaDevAttrMemoryPoolSupportedHandleTypes: cudaDeviceAttr = 119;
pub const cudaDevAttrClusterLaunch: cudaDeviceAttr = 120;
pub const cudaDevAttrDeferredMappingCudaArraySupported: cudaDeviceAttr = 121;
pub const cudaDevAttrReserved122: cudaDeviceAttr = 122;
pub const cudaDevAttrReserved123: cudaDeviceAttr = 123;
pub const cudaDevAttrReserved124: cudaDeviceAttr = 124;
pub const cudaDevAttrIpcEventSupport: cudaDeviceAttr = 125;
pub const cudaDevAttrMemSyncDomainCount: cudaDeviceAttr = 126;
pub const cudaDevAttrReserved127: cudaDeviceAttr = 127;
pub const cudaDevAttrReserved128: cudaDeviceAttr = 128;
pub const cudaDevAttrReserved129: cudaDeviceAttr = 129;
pub const cudaDevAttrNumaConfig: cudaDeviceAttr = 130;
pub const cudaDevAttrNumaId: cudaDeviceAttr = 131;
pub const cudaDevAttrReserved132: cudaDeviceAttr = 132;
pub const cudaDevAttrMpsEnabled: cudaDeviceAttr = 133;
pub const cudaDevAttrHostNumaId: cudaDeviceAttr = 134;
pub const cudaDevAttrD3D12CigSupported: cudaDeviceAttr = 135;
pub const cudaDevAttrVulkanCigSupported: cudaDeviceAttr = 138;
pub const cudaDevAttrGpuPciDeviceId: cudaDeviceAttr = 139;
pub const cudaDevAttrGpuPciSubsystemId: cudaDeviceAttr = 140;
pub const cudaDevAttrReserved141: cudaDeviceAttr = 141;
pub const cudaDevAttrHostNumaMemoryPoolsSupported: cudaDeviceAttr = 142;
pub const cudaDevAttrHostNumaMultinodeIpcSupported: cudaDeviceAttr = 143;
pub const cudaDevAttrHostMemoryPoolsSupported: cudaDeviceAttr = 144;
pub const cudaDevAttrReserved145: cudaDeviceAttr = 145;
pub const cudaDevAttrOnlyPartialHostNativeAtomicSupported: cudaDeviceAttr = 147;
pub const cudaDevAttrAtomicReductionSupported: cudaDeviceAttr = 148;
pub const cudaDevAttrLocalityDomainCount: cudaDeviceAttr = 149;
pub const cudaDevAttrOversizedSharedMemoryPerBlock: cudaDeviceAttr = 150;
pub const cudaDevAttrCigStreamsSupported: cudaDeviceAttr = 151;
pub const cudaDevAttrLocalityDomainMultiprocessorCount: cudaDeviceAttr = 157;
pub const cudaDevAttrTensorMapLargeTensorMinSize: cudaDeviceAttr = 160;
pub const cudaDevAttrMax: cudaDeviceAttr = 161;
pub type cudaDeviceAttr = c_uint;
pub const cudaMemPoolReuseFollowEventDependencies: cudaMemPoolAttr = 1;
pub const cudaMemPoolReuseAllowOpportunistic: cudaMemPoolAttr = 2;
pub const cudaMemPoolReuseAllowInternalDependencies: cudaMemPoolAttr = 3;
pub const cudaMemPoolAttrReleaseThreshold: cudaMemPoolAttr = 4;
pub const cudaMemPoolAttrReservedMemCurrent: cudaMemPoolAttr = 5;
pub const cudaMemPoolAttrReservedMemHigh: cudaMemPoolAttr = 6;
pub const cudaMemPoolAttrUsedMemCurrent: cudaMemPoolAttr = 7;
pub const cudaMemPoolAttrUsedMemHigh: cudaMemPoolAttr = 8;
pub const cudaMemPoolAttrAllocationType: cudaMemPoolAttr = 9;
pub const cudaMemPoolAttrExportHandleTypes: cudaMemPoolAttr = 10;
pub const cudaMemPoolAttrLocationId: cudaMemPoolAttr = 11;
pub const cudaMemPoolAttrLocationType: cudaMemPoolAttr = 12;
pub const cudaMemPoolAttrMaxPoolSize: cudaMemPoolAttr = 13;
pub const cudaMemPoolAttrHwDecompressEnabled: cudaMemPoolAttr = 14;
pub const cudaMemPoolAttrLocalityDomainId: cudaMemPoolAttr = 15;
pub type cudaMemPoolAttr = c_uint;
pub const cudaMemLocationTypeInvalid: cudaMemLocationType = 0;
pub const cudaMemLocationTypeNone: cudaMemLocationType = 0;
pub const cudaMemLocationTypeDevice: cudaMemLocationType = 1;
pub const cudaMemLocationTypeHost: cudaMemLocationType = 2;
pub const cudaMemLocationTypeHostNuma: cudaMemLocationType = 3;
pub const cudaMemLocationTypeHostNumaCurrent: cudaMemLocationType = 4;
pub const cudaMemLocationTypeInvisible: cudaMemLocationType = 5;
pub const cudaMemLocationTypeDeviceLocalityDomain: cudaMemLocationType = 6;
pub type cudaMemLocationType = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemLocation {
    pub r#type: cudaMemLocationType,
    pub __bindgen_anon_1: cudaMemLocation__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaMemLocation__bindgen_ty_1 {
    pub id: c_int,
    pub localized: cudaMemLocation__bindgen_ty_1__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaMemLocation__bindgen_ty_1__bindgen_ty_1 {
    pub deviceId: c_uchar,
    pub localityDomainId: c_uchar,
}
pub const cudaMemAccessFlagsProtNone: cudaMemAccessFlags = 0;
pub const cudaMemAccessFlagsProtRead: cudaMemAccessFlags = 1;
pub const cudaMemAccessFlagsProtReadWrite: cudaMemAccessFlags = 3;
pub type cudaMemAccessFlags = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemAccessDesc {
    pub location: cudaMemLocation,
    pub flags: cudaMemAccessFlags,
}
pub const cudaMemAllocationTypeInvalid: cudaMemAllocationType = 0;
pub const cudaMemAllocationTypePinned: cudaMemAllocationType = 1;
pub const cudaMemAllocationTypeManaged: cudaMemAllocationType = 2;
pub const cudaMemAllocationTypeMax: cudaMemAllocationType = 2147483647;
pub type cudaMemAllocationType = c_uint;
pub const cudaMemHandleTypeNone: cudaMemAllocationHandleType = 0;
pub const cudaMemHandleTypePosixFileDescriptor: cudaMemAllocationHandleType = 1;
pub const cudaMemHandleTypeWin32: cudaMemAllocationHandleType = 2;
pub const cudaMemHandleTypeWin32Kmt: cudaMemAllocationHandleType = 4;
pub const cudaMemHandleTypeFabric: cudaMemAllocationHandleType = 8;
pub type cudaMemAllocationHandleType = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemPoolProps {
    pub allocType: cudaMemAllocationType,
    pub handleTypes: cudaMemAllocationHandleType,
    pub location: cudaMemLocation,
    pub win32SecurityAttributes: *mut c_void,
    pub maxSize: usize,
    pub usage: c_ushort,
    pub reserved: [c_uchar; 53usize],
    pub reserved1: c_uchar,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemPoolPtrExportData {
    pub reserved: [c_uchar; 64usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemAllocNodeParams {
    pub poolProps: cudaMemPoolProps,
    pub accessDescs: *const cudaMemAccessDesc,
    pub accessDescCount: usize,
    pub bytesize: usize,
    pub dptr: *mut c_void,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemAllocNodeParamsV2 {
    pub poolProps: cudaMemPoolProps,
    pub accessDescs: *const cudaMemAccessDesc,
    pub accessDescCount: usize,
    pub bytesize: usize,
    pub dptr: *mut c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemFreeNodeParams {
    pub dptr: *mut c_void,
}
pub const cudaGraphMemAttrUsedMemCurrent: cudaGraphMemAttributeType = 0;
pub const cudaGraphMemAttrUsedMemHigh: cudaGraphMemAttributeType = 1;
pub const cudaGraphMemAttrReservedMemCurrent: cudaGraphMemAttributeType = 2;
pub const cudaGraphMemAttrReservedMemHigh: cudaGraphMemAttributeType = 3;
pub type cudaGraphMemAttributeType = c_uint;
pub const cudaMemcpyFlagDefault: cudaMemcpyFlags = 0;
pub const cudaMemcpyFlagPreferOverlapWithCompute: cudaMemcpyFlags = 1;
pub type cudaMemcpyFlags = c_uint;
pub const cudaMemcpySrcAccessOrderInvalid: cudaMemcpySrcAccessOrder = 0;
pub const cudaMemcpySrcAccessOrderStream: cudaMemcpySrcAccessOrder = 1;
pub const cudaMemcpySrcAccessOrderDuringApiCall: cudaMemcpySrcAccessOrder = 2;
pub const cudaMemcpySrcAccessOrderAny: cudaMemcpySrcAccessOrder = 3;
pub const cudaMemcpySrcAccessOrderMax: cudaMemcpySrcAccessOrder = 2147483647;
pub type cudaMemcpySrcAccessOrder = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemcpyAttributes {
    pub srcAccessOrder: cudaMemcpySrcAccessOrder,
    pub srcLocHint: cudaMemLocation,
    pub dstLocHint: cudaMemLocation,
    pub flags: c_uint,
}
pub const cudaMemcpyOperandTypePointer: cudaMemcpy3DOperandType = 1;
pub const cudaMemcpyOperandTypeArray: cudaMemcpy3DOperandType = 2;
pub const cudaMemcpyOperandTypeMax: cudaMemcpy3DOperandType = 2147483647;
pub type cudaMemcpy3DOperandType = c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaOffset3D {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemcpy3DOperand {
    pub r#type: cudaMemcpy3DOperandType,
    pub op: cudaMemcpy3DOperand__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaMemcpy3DOperand__bindgen_ty_1 {
    pub ptr: cudaMemcpy3DOperand__bindgen_ty_1__bindgen_ty_1,
    pub array: cudaMemcpy3DOperand__bindgen_ty_1__bindgen_ty_2,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemcpy3DOperand__bindgen_ty_1__bindgen_ty_1 {
    pub ptr: *mut c_void,
    pub rowLength: usize,
    pub layerHeight: usize,
    pub locHint: cudaMemLocation,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemcpy3DOperand__bindgen_ty_1__bindgen_ty_2 {
    pub array: cudaArray_t,
    pub offset: cudaOffset3D,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaMemcpy3DBatchOp {
    pub src: cudaMemcpy3DOperand,
    pub dst: cudaMemcpy3DOperand,
    pub extent: cudaExtent,
    pub srcAccessOrder: cudaMemcpySrcAccessOrder,
    pub flags: c_uint,
}
pub const cudaDevP2PAttrPerformanceRank: cudaDeviceP2PAttr = 1;
pub const cudaDevP2PAttrAccessSupported: cudaDeviceP2PAttr = 2;
pub const cudaDevP2PAttrNativeAtomicSupported: cudaDeviceP2PAttr = 3;
pub const cudaDevP2PAttrCudaArrayAccessSupported: cudaDeviceP2PAttr = 4;
pub const cudaDevP2PAttrOnlyPartialNativeAtomicSupported: cudaDeviceP2PAttr = 5;
pub type cudaDeviceP2PAttr = c_uint;
pub const cudaAtomicOperationIntegerAdd: cudaAtomicOperation = 0;
pub const cudaAtomicOperationIntegerMin: cudaAtomicOperation = 1;
pub const cudaAtomicOperationIntegerMax: cudaAtomicOperation = 2;
pub const cudaAtomicOperationIntegerIncrement: cudaAtomicOperation = 3;
pub const cudaAtomicOperationIntegerDecrement: cudaAtomicOperation = 4;
pub const cudaAtomicOperationAnd: cudaAtomicOperation = 5;
pub const cudaAtomicOperationOr: cudaAtomicOperation = 6;
pub const cudaAtomicOperationXOR: cudaAtomicOperation = 7;
pub const cudaAtomicOperationExchange: cudaAtomicOperation = 8;
pub const cudaAtomicOperationCAS: cudaAtomicOperation = 9;
pub const cudaAtomicOperationFloatAdd: cudaAtomicOperation = 10;
pub const cudaAtomicOperationFloatMin: cudaAtomicOperation = 11;
pub const cudaAtomicOperationFloatMax: cudaAtomicOperation = 12;
pub type cudaAtomicOperation = c_uint;
pub const cudaAtomicCapabilitySigned: cudaAtomicOperationCapability = 1;
pub const cudaAtomicCapabilityUnsigned: cudaAtomicOperationCapability = 2;
pub const cudaAtomicCapabilityReduction: cudaAtomicOperationCapability = 4;
pub const cudaAtomicCapabilityScalar32: cudaAtomicOperationCapability = 8;
pub const cudaAtomicCapabilityScalar64: cudaAtomicOperationCapability = 16;
pub const cudaAtomicCapabilityScalar128: cudaAtomicOperationCapability = 32;
pub const cudaAtomicCapabilityVector32x4: cudaAtomicOperationCapability = 64;
pub type cudaAtomicOperationCapability = c_uint;
pub type cudaUUID_t = CUuuid_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaDeviceProp {
    pub name: [c_char; 256usize],
    pub uuid: cudaUUID_t,
    pub luid: [c_char; 8usize],
    pub luidDeviceNodeMask: c_uint,
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    pub regsPerBlock: c_int,
    pub warpSize: c_int,
    pub memPitch: usize,
    pub maxThreadsPerBlock: c_int,
    pub maxThreadsDim: [c_int; 3usize],
    pub maxGridSize: [c_int; 3usize],
    pub totalConstMem: usize,
    pub major: c_int,
    pub minor: c_int,
    pub textureAlignment: usize,
    pub texturePitchAlignment: usize,
    pub multiProcessorCount: c_int,
    pub integrated: c_int,
    pub canMapHostMemory: c_int,
    pub maxTexture1D: c_int,
    pub maxTexture1DMipmap: c_int,
    pub maxTexture2D: [c_int; 2usize],
    pub maxTexture2DMipmap: [c_int; 2usize],
    pub maxTexture2DLinear: [c_int; 3usize],
    pub maxTexture2DGather: [c_int; 2usize],
    pub maxTexture3D: [c_int; 3usize],
    pub maxTexture3DAlt: [c_int; 3usize],
    pub maxTextureCubemap: c_int,
    pub maxTexture1DLayered: [c_int; 2usize],
    pub maxTexture2DLayered: [c_int; 3usize],
    pub maxTextureCubemapLayered: [c_int; 2usize],
    pub maxSurface1D: c_int,
    pub maxSurface2D: [c_int; 2usize],
    pub maxSurface3D: [c_int; 3usize],
    pub maxSurface1DLayered: [c_int; 2usize],
    pub maxSurface2DLayered: [c_int; 3usize],
    pub maxSurfaceCubemap: c_int,
    pub maxSurfaceCubemapLayered: [c_int; 2usize],
    pub surfaceAlignment: usize,
    pub concurrentKernels: c_int,
    pub ECCEnabled: c_int,
    pub pciBusID: c_int,
    pub pciDeviceID: c_int,
    pub pciDomainID: c_int,
    pub tccDriver: c_int,
    pub asyncEngineCount: c_int,
    pub unifiedAddressing: c_int,
    pub memoryBusWidth: c_int,
    pub l2CacheSize: c_int,
    pub persistingL2CacheMaxSize: c_int,
    pub maxThreadsPerMultiProcessor: c_int,
    pub streamPrioritiesSupported: c_int,
    pub globalL1CacheSupported: c_int,
    pub localL1CacheSupported: c_int,
    pub sharedMemPerMultiprocessor: usize,
    pub regsPerMultiprocessor: c_int,
    pub managedMemory: c_int,
    pub isMultiGpuBoard: c_int,
    pub multiGpuBoardGroupID: c_int,
    pub hostNativeAtomicSupported: c_int,
    pub pageableMemoryAccess: c_int,
    pub concurrentManagedAccess: c_int,
    pub computePreemptionSupported: c_int,
    pub canUseHostPointerForRegisteredMem: c_int,
    pub cooperativeLaunch: c_int,
    pub sharedMemPerBlockOptin: usize,
    pub pageableMemoryAccessUsesHostPageTables: c_int,
    pub directManagedMemAccessFromHost: c_int,
    pub maxBlocksPerMultiProcessor: c_int,
    pub accessPolicyMaxWindowSize: c_int,
    pub reservedSharedMemPerBlock: usize,
    pub hostRegisterSupported: c_int,
    pub sparseCudaArraySupported: c_int,
    pub hostRegisterReadOnlySupported: c_int,
    pub timelineSemaphoreInteropSupported: c_int,
    pub memoryPoolsSupported: c_int,
    pub gpuDirectRDMASupported: c_int,
    pub gpuDirectRDMAFlushWritesOptions: c_uint,
    pub gpuDirectRDMAWritesOrdering: c_int,
    pub memoryPoolSupportedHandleTypes: c_uint,
    pub deferredMappingCudaArraySupported: c_int,
    pub ipcEventSupported: c_int,
    pub clusterLaunch: c_int,
    pub unifiedFunctionPointers: c_int,
    pub deviceNumaConfig: c_int,
    pub deviceNumaId: c_int,
    pub mpsEnabled: c_int,
    pub hostNumaId: c_int,
    pub gpuPciDeviceID: c_uint,
    pub gpuPciSubsystemID: c_uint,
    pub hostNumaMultinodeIpcSupported: c_int,
    pub reserved: [c_int; 56usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaIpcEventHandle_st {
    pub reserved: [c_char; 64usize],
}
pub type cudaIpcEventHandle_t = cudaIpcEventHandle_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaIpcMemHandle_st {
    pub reserved: [c_char; 64usize],
}
pub type cudaIpcMemHandle_t = cudaIpcMemHandle_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemFabricHandle_st {
    pub reserved: [c_char; 64usize],
}
pub type cudaMemFabricHandle_t = cudaMemFabricHandle_st;
pub const cudaExternalMemoryHandleTypeOpaqueFd: cudaExternalMemoryHandleType = 1;
pub const cudaExternalMemoryHandleTypeOpaqueWin32: cudaExternalMemoryHandleType = 2;
pub const cudaExternalMemoryHandleTypeOpaqueWin32Kmt: cudaExternalMemoryHandleType = 3;
pub const cudaExternalMemoryHandleTypeD3D12Heap: cudaExternalMemoryHandleType = 4;
pub const cudaExternalMemoryHandleTypeD3D12Resource: cudaExternalMemoryHandleType = 5;
pub const cudaExternalMemoryHandleTypeD3D11Resource: cudaExternalMemoryHandleType = 6;
pub const cudaExternalMemoryHandleTypeD3D11ResourceKmt: cudaExternalMemoryHandleType = 7;
pub const cudaExternalMemoryHandleTypeNvSciBuf: cudaExternalMemoryHandleType = 8;
pub type cudaExternalMemoryHandleType = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalMemoryHandleDesc {
    pub r#type: cudaExternalMemoryHandleType,
    pub handle: cudaExternalMemoryHandleDesc__bindgen_ty_1,
    pub size: c_ulonglong,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaExternalMemoryHandleDesc__bindgen_ty_1 {
    pub fd: c_int,
    pub win32: cudaExternalMemoryHandleDesc__bindgen_ty_1__bindgen_ty_1,
    pub nvSciBufObject: *const c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalMemoryHandleDesc__bindgen_ty_1__bindgen_ty_1 {
    pub handle: *mut c_void,
    pub name: *const c_void,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalMemoryBufferDesc {
    pub offset: c_ulonglong,
    pub size: c_ulonglong,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalMemoryMipmappedArrayDesc {
    pub offset: c_ulonglong,
    pub formatDesc: cudaChannelFormatDesc,
    pub extent: cudaExtent,
    pub flags: c_uint,
    pub numLevels: c_uint,
    pub reserved: [c_uint; 16usize],
}
pub const cudaExternalSemaphoreHandleTypeOpaqueFd: cudaExternalSemaphoreHandleType = 1;
pub const cudaExternalSemaphoreHandleTypeOpaqueWin32: cudaExternalSemaphoreHandleType = 2;
pub const cudaExternalSemaphoreHandleTypeOpaqueWin32Kmt: cudaExternalSemaphoreHandleType = 3;
pub const cudaExternalSemaphoreHandleTypeD3D12Fence: cudaExternalSemaphoreHandleType = 4;
pub const cudaExternalSemaphoreHandleTypeD3D11Fence: cudaExternalSemaphoreHandleType = 5;
pub const cudaExternalSemaphoreHandleTypeNvSciSync: cudaExternalSemaphoreHandleType = 6;
pub const cudaExternalSemaphoreHandleTypeKeyedMutex: cudaExternalSemaphoreHandleType = 7;
pub const cudaExternalSemaphoreHandleTypeKeyedMutexKmt: cudaExternalSemaphoreHandleType = 8;
pub const cudaExternalSemaphoreHandleTypeTimelineSemaphoreFd: cudaExternalSemaphoreHandleType = 9;
pub const cudaExternalSemaphoreHandleTypeTimelineSemaphoreWin32: cudaExternalSemaphoreHandleType = 10;
pub type cudaExternalSemaphoreHandleType = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreHandleDesc {
    pub r#type: cudaExternalSemaphoreHandleType,
    pub handle: cudaExternalSemaphoreHandleDesc__bindgen_ty_1,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaExternalSemaphoreHandleDesc__bindgen_ty_1 {
    pub fd: c_int,
    pub win32: cudaExternalSemaphoreHandleDesc__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSyncObj: *const c_void,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalSemaphoreHandleDesc__bindgen_ty_1__bindgen_ty_1 {
    pub handle: *mut c_void,
    pub name: *const c_void,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams {
    pub params: cudaExternalSemaphoreSignalParams__bindgen_ty_1,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams__bindgen_ty_1 {
    pub fence: cudaExternalSemaphoreSignalParams__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: cudaExternalSemaphoreSignalParams__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: cudaExternalSemaphoreSignalParams__bindgen_ty_1__bindgen_ty_3,
    pub reserved: [c_uint; 12usize],
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams__bindgen_ty_1__bindgen_ty_1 {
    pub value: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaExternalSemaphoreSignalParams__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut c_void,
    pub reserved: c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams__bindgen_ty_1__bindgen_ty_3 {
    pub key: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams {
    pub params: cudaExternalSemaphoreWaitParams__bindgen_ty_1,
    pub flags: c_uint,
    pub reserved: [c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams__bindgen_ty_1 {
    pub fence: cudaExternalSemaphoreWaitParams__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: cudaExternalSemaphoreWaitParams__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: cudaExternalSemaphoreWaitParams__bindgen_ty_1__bindgen_ty_3,
    pub reserved: [c_uint; 10usize],
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams__bindgen_ty_1__bindgen_ty_1 {
    pub value: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaExternalSemaphoreWaitParams__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut c_void,
    pub reserved: c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams__bindgen_ty_1__bindgen_ty_3 {
    pub key: c_ulonglong,
    pub timeoutMs: c_uint,
}
pub const cudaDevSmResourceGroupDefault: cudaDevSmResourceGroup_flags = 0;
pub const cudaDevSmResourceGroupBackfill: cudaDevSmResourceGroup_flags = 1;
pub const cudaDevSmResourceGroupLocalityDomainId: cudaDevSmResourceGroup_flags = 2;
pub const cudaDevSmResourceGroupLocalityDomainSupplementalSms: cudaDevSmResourceGroup_flags = 4;
pub type cudaDevSmResourceGroup_flags = c_uint;
pub const cudaDevSmResourceSplitIgnoreSmCoscheduling: cudaDevSmResourceSplitByCount_flags = 1;
pub const cudaDevSmResourceSplitMaxPotentialClusterSize: cudaDevSmResourceSplitByCount_flags = 2;
pub type cudaDevSmResourceSplitByCount_flags = c_uint;
pub const cudaDevResourceTypeInvalid: cudaDevResourceType = 0;
pub const cudaDevResourceTypeSm: cudaDevResourceType = 1;
pub const cudaDevResourceTypeWorkqueueConfig: cudaDevResourceType = 1000;
pub const cudaDevResourceTypeWorkqueue: cudaDevResourceType = 10000;
pub type cudaDevResourceType = c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaDevSmResource {
    pub smCount: c_uint,
    pub minSmPartitionSize: c_uint,
    pub smCoscheduledAlignment: c_uint,
    pub flags: c_uint,
    pub localityDomainId: c_uint,
}
pub const cudaDevWorkqueueConfigScopeDeviceCtx: cudaDevWorkqueueConfigScope = 0;
pub const cudaDevWorkqueueConfigScopeGreenCtxBalanced: cudaDevWorkqueueConfigScope = 1;
pub type cudaDevWorkqueueConfigScope = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaDevWorkqueueConfigResource {
    pub device: c_int,
    pub wqConcurrencyLimit: c_uint,
    pub sharingScope: cudaDevWorkqueueConfigScope,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaDevWorkqueueResource {
    pub reserved: [c_uchar; 40usize],
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaDevSmResourceGroupParams_st {
    pub smCount: c_uint,
    pub coscheduledSmCount: c_uint,
    pub preferredCoscheduledSmCount: c_uint,
    pub flags: c_uint,
    pub localityDomainId: c_uint,
    pub reserved: [c_uint; 11usize],
}
pub type cudaDevSmResourceGroupParams = cudaDevSmResourceGroupParams_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaDevResource_st {
    pub r#type: cudaDevResourceType,
    pub _internal_padding: [c_uchar; 92usize],
    pub __bindgen_anon_1: cudaDevResource_st__bindgen_ty_1,
    pub nextResource: *mut cudaDevResource_st,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaDevResource_st__bindgen_ty_1 {
    pub sm: cudaDevSmResource,
    pub wqConfig: cudaDevWorkqueueConfigResource,
    pub wq: cudaDevWorkqueueResource,
    pub _oversize: [c_uchar; 40usize],
}
pub type cudaDevResource = cudaDevResource_st;
pub type cudaError_t = cudaError;
pub type cudaStream_t = *mut CUstream_st;
pub type cudaEvent_t = *mut CUevent_st;
pub type cudaGraphicsResource_t = *mut cudaGraphicsResource;
pub enum CUexternalMemory_st {}
pub type cudaExternalMemory_t = *mut CUexternalMemory_st;
pub enum CUexternalSemaphore_st {}
pub type cudaExternalSemaphore_t = *mut CUexternalSemaphore_st;
pub type cudaGraph_t = *mut CUgraph_st;
pub type cudaGraphNode_t = *mut CUgraphNode_st;
pub type cudaUserObject_t = *mut CUuserObject_st;
pub type cudaGraphConditionalHandle = c_ulonglong;
pub type cudaFunction_t = *mut CUfunc_st;
pub type cudaKernel_t = *mut CUkern_st;
pub const cudaJitMaxRegisters: cudaJitOption = 0;
pub const cudaJitThreadsPerBlock: cudaJitOption = 1;
pub const cudaJitWallTime: cudaJitOption = 2;
pub const cudaJitInfoLogBuffer: cudaJitOption = 3;
pub const cudaJitInfoLogBufferSizeBytes: cudaJitOption = 4;
pub const cudaJitErrorLogBuffer: cudaJitOption = 5;
pub const cudaJitErrorLogBufferSizeBytes: cudaJitOption = 6;
pub const cudaJitOptimizationLevel: cudaJitOption = 7;
pub const cudaJitFallbackStrategy: cudaJitOption = 10;
pub const cudaJitGenerateDebugInfo: cudaJitOption = 11;
pub const cudaJitLogVerbose: cudaJitOption = 12;
pub const cudaJitGenerateLineInfo: cudaJitOption = 13;
pub const cudaJitCacheMode: cudaJitOption = 14;
pub const cudaJitPositionIndependentCode: cudaJitOption = 30;
pub const cudaJitMinCtaPerSm: cudaJitOption = 31;
pub const cudaJitMaxThreadsPerBlock: cudaJitOption = 32;
pub const cudaJitOverrideDirectiveValues: cudaJitOption = 33;
pub type cudaJitOption = c_uint;
pub const cudaLibraryHostUniversalFunctionAndDataTable: cudaLibraryOption = 0;
pub const cudaLibraryBinaryIsPreserved: cudaLibraryOption = 1;
pub type cudaLibraryOption = c_uint;
pub const cudaJitCacheOptionNone: cudaJit_CacheMode = 0;
pub const cudaJitCacheOptionCG: cudaJit_CacheMode = 1;
pub const cudaJitCacheOptionCA: cudaJit_CacheMode = 2;
pub type cudaJit_CacheMode = c_uint;
pub const cudaPreferPtx: cudaJit_Fallback = 0;
pub const cudaPreferBinary: cudaJit_Fallback = 1;
pub type cudaJit_Fallback = c_uint;
pub type cudaLibrary_t = *mut CUlib_st;
pub type cudaMemPool_t = *mut CUmemPoolHandle_st;
pub const cudaCGScopeInvalid: cudaCGScope = 0;
pub const cudaCGScopeGrid: cudaCGScope = 1;
pub const cudaCGScopeReserved: cudaCGScope = 2;
pub type cudaCGScope = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaKernelNodeParams {
    pub func: *mut c_void,
    pub gridDim: dim3,
    pub blockDim: dim3,
    pub sharedMemBytes: c_uint,
    pub kernelParams: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}
pub const cudaKernelFunctionTypeUnspecified: cudaKernelFunctionType = 0;
pub const cudaKernelFunctionTypeDeviceEntry: cudaKernelFunctionType = 1;
pub const cudaKernelFunctionTypeKernel: cudaKernelFunctionType = 2;
pub const cudaKernelFunctionTypeFunction: cudaKernelFunctionType = 3;
pub type cudaKernelFunctionType = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaKernelNodeParamsV2 {
    pub __bindgen_anon_1: cudaKernelNodeParamsV2__bindgen_ty_1,
    pub gridDim: dim3,
    pub blockDim: dim3,
    pub sharedMemBytes: c_uint,
    pub kernelParams: *mut *mut c_void,
    pub extra: *mut *mut c_void,
    pub ctx: cudaExecutionContext_t,
    pub functionType: cudaKernelFunctionType,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaKernelNodeParamsV2__bindgen_ty_1 {
    pub func: *mut c_void,
    pub kern: cudaKernel_t,
    pub cuFunc: cudaFunction_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalSemaphoreSignalNodeParams {
    pub extSemArray: *mut cudaExternalSemaphore_t,
    pub paramsArray: *const cudaExternalSemaphoreSignalParams,
    pub numExtSems: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalSemaphoreSignalNodeParamsV2 {
    pub extSemArray: *mut cudaExternalSemaphore_t,
    pub paramsArray: *const cudaExternalSemaphoreSignalParams,
    pub numExtSems: c_uint,
    pub ctx: cudaExecutionContext_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalSemaphoreWaitNodeParams {
    pub extSemArray: *mut cudaExternalSemaphore_t,
    pub paramsArray: *const cudaExternalSemaphoreWaitParams,
    pub numExtSems: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaExternalSemaphoreWaitNodeParamsV2 {
    pub extSemArray: *mut cudaExternalSemaphore_t,
    pub paramsArray: *const cudaExternalSemaphoreWaitParams,
    pub numExtSems: c_uint,
    pub ctx: cudaExecutionContext_t,
}
pub const cudaGraphCondAssignDefault: cudaGraphConditionalHandleFlags = 1;
pub type cudaGraphConditionalHandleFlags = c_uint;
pub const cudaGraphCondTypeIf: cudaGraphConditionalNodeType = 0;
pub const cudaGraphCondTypeWhile: cudaGraphConditionalNodeType = 1;
pub const cudaGraphCondTypeSwitch: cudaGraphConditionalNodeType = 2;
pub type cudaGraphConditionalNodeType = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaConditionalNodeParams {
    pub handle: cudaGraphConditionalHandle,
    pub r#type: cudaGraphConditionalNodeType,
    pub size: c_uint,
    pub phGraph_out: *mut cudaGraph_t,
    pub ctx: cudaExecutionContext_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaMemcpyBatchNodeParams {
    pub count: usize,
    pub dsts: *mut *mut c_void,
    pub srcs: *mut *mut c_void,
    pub sizes: *mut usize,
    pub attrs: *mut cudaMemcpyAttributes,
    pub attrsIdxs: *mut usize,
    pub numAttrs: usize,
    pub ctx: cudaExecutionContext_t,
}
pub const cudaGraphNodeTypeKernel: cudaGraphNodeType = 0;
pub const cudaGraphNodeTypeMemcpy: cudaGraphNodeType = 1;
pub const cudaGraphNodeTypeMemset: cudaGraphNodeType = 2;
pub const cudaGraphNodeTypeHost: cudaGraphNodeType = 3;
pub const cudaGraphNodeTypeGraph: cudaGraphNodeType = 4;
pub const cudaGraphNodeTypeEmpty: cudaGraphNodeType = 5;
pub const cudaGraphNodeTypeWaitEvent: cudaGraphNodeType = 6;
pub const cudaGraphNodeTypeEventRecord: cudaGraphNodeType = 7;
pub const cudaGraphNodeTypeExtSemaphoreSignal: cudaGraphNodeType = 8;
pub const cudaGraphNodeTypeExtSemaphoreWait: cudaGraphNodeType = 9;
pub const cudaGraphNodeTypeMemAlloc: cudaGraphNodeType = 10;
pub const cudaGraphNodeTypeMemFree: cudaGraphNodeType = 11;
pub const cudaGraphNodeTypeConditional: cudaGraphNodeType = 13;
pub const cudaGraphNodeTypeMemcpyBatch: cudaGraphNodeType = 14;
pub const cudaGraphNodeTypeReserved16: cudaGraphNodeType = 16;
pub const cudaGraphNodeTypeExternalEngine: cudaGraphNodeType = 17;
pub const cudaGraphNodeTypeCount: cudaGraphNodeType = 18;
pub type cudaGraphNodeType = c_uint;
pub const cudaGraphChildGraphOwnershipClone: cudaGraphChildGraphNodeOwnership = 0;
pub const cudaGraphChildGraphOwnershipMove: cudaGraphChildGraphNodeOwnership = 1;
pub const cudaGraphChildGraphOwnershipInvalid: cudaGraphChildGraphNodeOwnership = -1;
pub type cudaGraphChildGraphNodeOwnership = c_int;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaChildGraphNodeParams {
    pub graph: cudaGraph_t,
    pub ownership: cudaGraphChildGraphNodeOwnership,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaEventRecordNodeParams {
    pub event: cudaEvent_t,
    pub ctx: cudaExecutionContext_t,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaEventWaitNodeParams {
    pub event: cudaEvent_t,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaGraphNodeParams {
    pub r#type: cudaGraphNodeType,
    pub reserved0: [c_int; 3usize],
    pub __bindgen_anon_1: cudaGraphNodeParams__bindgen_ty_1,
    pub reserved2: c_longlong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaGraphNodeParams__bindgen_ty_1 {
    pub reserved1: [c_longlong; 29usize],
    pub kernel: cudaKernelNodeParamsV2,
    pub memcpy: cudaMemcpyNodeParams,
    pub memset: cudaMemsetParamsV2,
    pub host: cudaHostNodeParamsV2,
    pub graph: cudaChildGraphNodeParams,
    pub eventWait: cudaEventWaitNodeParams,
    pub eventRecord: cudaEventRecordNodeParams,
    pub extSemSignal: cudaExternalSemaphoreSignalNodeParamsV2,
    pub extSemWait: cudaExternalSemaphoreWaitNodeParamsV2,
    pub alloc: cudaMemAllocNodeParamsV2,
    pub free: cudaMemFreeNodeParams,
    pub conditional: cudaConditionalNodeParams,
    pub memcpyBatch: cudaMemcpyBatchNodeParams,
}
pub const cudaGraphDependencyTypeDefault: cudaGraphDependencyType_enum = 0;
pub const cudaGraphDependencyTypeProgrammatic: cudaGraphDependencyType_enum = 1;
pub type cudaGraphDependencyType_enum = c_uint;
pub type cudaGraphDependencyType = cudaGraphDependencyType_enum;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaGraphEdgeData_st {
    pub from_port: c_uchar,
    pub to_port: c_uchar,
    pub r#type: c_uchar,
    pub reserved: [c_uchar; 5usize],
}
pub type cudaGraphEdgeData = cudaGraphEdgeData_st;
pub type cudaGraphExec_t = *mut CUgraphExec_st;
pub const cudaGraphExecUpdateSuccess: cudaGraphExecUpdateResult = 0;
pub const cudaGraphExecUpdateError: cudaGraphExecUpdateResult = 1;
pub const cudaGraphExecUpdateErrorTopologyChanged: cudaGraphExecUpdateResult = 2;
pub const cudaGraphExecUpdateErrorNodeTypeChanged: cudaGraphExecUpdateResult = 3;
pub const cudaGraphExecUpdateErrorFunctionChanged: cudaGraphExecUpdateResult = 4;
pub const cudaGraphExecUpdateErrorParametersChanged: cudaGraphExecUpdateResult = 5;
pub const cudaGraphExecUpdateErrorNotSupported: cudaGraphExecUpdateResult = 6;
pub const cudaGraphExecUpdateErrorUnsupportedFunctionChange: cudaGraphExecUpdateResult = 7;
pub const cudaGraphExecUpdateErrorAttributesChanged: cudaGraphExecUpdateResult = 8;
pub type cudaGraphExecUpdateResult = c_uint;
pub const cudaGraphInstantiateSuccess: cudaGraphInstantiateResult = 0;
pub const cudaGraphInstantiateError: cudaGraphInstantiateResult = 1;
pub const cudaGraphInstantiateInvalidStructure: cudaGraphInstantiateResult = 2;
pub const cudaGraphInstantiateNodeOperationNotSupported: cudaGraphInstantiateResult = 3;
pub const cudaGraphInstantiateMultipleDevicesNotSupported: cudaGraphInstantiateResult = 4;
pub const cudaGraphInstantiateConditionalHandleUnused: cudaGraphInstantiateResult = 5;
pub type cudaGraphInstantiateResult = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaGraphInstantiateParams_st {
    pub flags: c_ulonglong,
    pub uploadStream: cudaStream_t,
    pub errNode_out: cudaGraphNode_t,
    pub result_out: cudaGraphInstantiateResult,
}
pub type cudaGraphInstantiateParams = cudaGraphInstantiateParams_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaGraphExecUpdateResultInfo_st {
    pub result: cudaGraphExecUpdateResult,
    pub errorNode: cudaGraphNode_t,
    pub errorFromNode: cudaGraphNode_t,
}
pub type cudaGraphExecUpdateResultInfo = cudaGraphExecUpdateResultInfo_st;
pub type cudaGraphDeviceNode_t = *mut CUgraphDeviceUpdatableNode_st;
pub const cudaGraphKernelNodeFieldInvalid: cudaGraphKernelNodeField = 0;
pub const cudaGraphKernelNodeFieldGridDim: cudaGraphKernelNodeField = 1;
pub const cudaGraphKernelNodeFieldParam: cudaGraphKernelNodeField = 2;
pub const cudaGraphKernelNodeFieldEnabled: cudaGraphKernelNodeField = 3;
pub type cudaGraphKernelNodeField = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaGraphKernelNodeUpdate {
    pub node: cudaGraphDeviceNode_t,
    pub field: cudaGraphKernelNodeField,
    pub updateData: cudaGraphKernelNodeUpdate__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaGraphKernelNodeUpdate__bindgen_ty_1 {
    pub gridDim: dim3,
    pub param: cudaGraphKernelNodeUpdate__bindgen_ty_1__bindgen_ty_1,
    pub isEnabled: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaGraphKernelNodeUpdate__bindgen_ty_1__bindgen_ty_1 {
    pub pValue: *const c_void,
    pub offset: usize,
    pub size: usize,
}
pub const cudaEnableDefault: cudaGetDriverEntryPointFlags = 0;
pub const cudaEnableLegacyStream: cudaGetDriverEntryPointFlags = 1;
pub const cudaEnablePerThreadDefaultStream: cudaGetDriverEntryPointFlags = 2;
pub type cudaGetDriverEntryPointFlags = c_uint;
pub const cudaDriverEntryPointSuccess: cudaDriverEntryPointQueryResult = 0;
pub const cudaDriverEntryPointSymbolNotFound: cudaDriverEntryPointQueryResult = 1;
pub const cudaDriverEntryPointVersionNotSufficent: cudaDriverEntryPointQueryResult = 2;
pub type cudaDriverEntryPointQueryResult = c_uint;
pub const cudaGraphDebugDotFlagsVerbose: cudaGraphDebugDotFlags = 1;
pub const cudaGraphDebugDotFlagsKernelNodeParams: cudaGraphDebugDotFlags = 4;
pub const cudaGraphDebugDotFlagsMemcpyNodeParams: cudaGraphDebugDotFlags = 8;
pub const cudaGraphDebugDotFlagsMemsetNodeParams: cudaGraphDebugDotFlags = 16;
pub const cudaGraphDebugDotFlagsHostNodeParams: cudaGraphDebugDotFlags = 32;
pub const cudaGraphDebugDotFlagsEventNodeParams: cudaGraphDebugDotFlags = 64;
pub const cudaGraphDebugDotFlagsExtSemasSignalNodeParams: cudaGraphDebugDotFlags = 128;
pub const cudaGraphDebugDotFlagsExtSemasWaitNodeParams: cudaGraphDebugDotFlags = 256;
pub const cudaGraphDebugDotFlagsKernelNodeAttributes: cudaGraphDebugDotFlags = 512;
pub const cudaGraphDebugDotFlagsHandles: cudaGraphDebugDotFlags = 1024;
pub const cudaGraphDebugDotFlagsConditionalNodeParams: cudaGraphDebugDotFlags = 32768;
pub const cudaGraphDebugDotFlagsMemcpyBatchNodeParams: cudaGraphDebugDotFlags = 65536;
pub type cudaGraphDebugDotFlags = c_uint;
pub const cudaGraphInstantiateFlagAutoFreeOnLaunch: cudaGraphInstantiateFlags = 1;
pub const cudaGraphInstantiateFlagUpload: cudaGraphInstantiateFlags = 2;
pub const cudaGraphInstantiateFlagDeviceLaunch: cudaGraphInstantiateFlags = 4;
pub const cudaGraphInstantiateFlagUseNodePriority: cudaGraphInstantiateFlags = 8;
pub type cudaGraphInstantiateFlags = c_uint;
pub const cudaLaunchMemSyncDomainDefault: cudaLaunchMemSyncDomain = 0;
pub const cudaLaunchMemSyncDomainRemote: cudaLaunchMemSyncDomain = 1;
pub type cudaLaunchMemSyncDomain = c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaLaunchMemSyncDomainMap_st {
    pub default_: c_uchar,
    pub remote: c_uchar,
}
pub type cudaLaunchMemSyncDomainMap = cudaLaunchMemSyncDomainMap_st;
pub const cudaLaunchPortableClusterModeDefault: cudaLaunchAttributePortableClusterMode = 0;
pub const cudaLaunchPortableClusterModeRequirePortable: cudaLaunchAttributePortableClusterMode = 1;
pub const cudaLaunchPortableClusterModeAllowNonPortable: cudaLaunchAttributePortableClusterMode = 2;
pub type cudaLaunchAttributePortableClusterMode = c_uint;
pub const cudaLaunchAttributeIgnore: cudaLaunchAttributeID = 0;
pub const cudaLaunchAttributeAccessPolicyWindow: cudaLaunchAttributeID = 1;
pub const cudaLaunchAttributeCooperative: cudaLaunchAttributeID = 2;
pub const cudaLaunchAttributeSynchronizationPolicy: cudaLaunchAttributeID = 3;
pub const cudaLaunchAttributeClusterDimension: cudaLaunchAttributeID = 4;
pub const cudaLaunchAttributeClusterSchedulingPolicyPreference: cudaLaunchAttributeID = 5;
pub const cudaLaunchAttributeProgrammaticStreamSerialization: cudaLaunchAttributeID = 6;
pub const cudaLaunchAttributeProgrammaticEvent: cudaLaunchAttributeID = 7;
pub const cudaLaunchAttributePriority: cudaLaunchAttributeID = 8;
pub const cudaLaunchAttributeMemSyncDomainMap: cudaLaunchAttributeID = 9;
pub const cudaLaunchAttributeMemSyncDomain: cudaLaunchAttributeID = 10;
pub const cudaLaunchAttributePreferredClusterDimension: cudaLaunchAttributeID = 11;
pub const cudaLaunchAttributeLaunchCompletionEvent: cudaLaunchAttributeID = 12;
pub const cudaLaunchAttributeDeviceUpdatableKernelNode: cudaLaunchAttributeID = 13;
pub const cudaLaunchAttributePreferredSharedMemoryCarveout: cudaLaunchAttributeID = 14;
pub const cudaLaunchAttributeNvlinkUtilCentricScheduling: cudaLaunchAttributeID = 16;
pub const cudaLaunchAttributePortableClusterSizeMode: cudaLaunchAttributeID = 17;
pub const cudaLaunchAttributeSharedMemoryMode: cudaLaunchAttributeID = 18;
pub type cudaLaunchAttributeID = c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaLaunchAttributeValue {
    pub pad: [c_char; 64usize],
    pub accessPolicyWindow: cudaAccessPolicyWindow,
    pub cooperative: c_int,
    pub syncPolicy: cudaSynchronizationPolicy,
    pub clusterDim: cudaLaunchAttributeValue__bindgen_ty_1,
    pub clusterSchedulingPolicyPreference: cudaClusterSchedulingPolicy,
    pub programmaticStreamSerializationAllowed: c_int,
    pub programmaticEvent: cudaLaunchAttributeValue__bindgen_ty_2,
    pub priority: c_int,
    pub memSyncDomainMap: cudaLaunchMemSyncDomainMap,
    pub memSyncDomain: cudaLaunchMemSyncDomain,
    pub preferredClusterDim: cudaLaunchAttributeValue__bindgen_ty_3,
    pub launchCompletionEvent: cudaLaunchAttributeValue__bindgen_ty_4,
    pub deviceUpdatableKernelNode: cudaLaunchAttributeValue__bindgen_ty_5,
    pub sharedMemCarveout: c_uint,
    pub nvlinkUtilCentricScheduling: c_uint,
    pub portableClusterSizeMode: cudaLaunchAttributePortableClusterMode,
    pub sharedMemoryMode: cudaSharedMemoryMode,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaLaunchAttributeValue__bindgen_ty_1 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaLaunchAttributeValue__bindgen_ty_2 {
    pub event: cudaEvent_t,
    pub flags: c_int,
    pub triggerAtBlockStart: c_int,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaLaunchAttributeValue__bindgen_ty_3 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaLaunchAttributeValue__bindgen_ty_4 {
    pub event: cudaEvent_t,
    pub flags: c_int,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaLaunchAttributeValue__bindgen_ty_5 {
    pub deviceUpdatable: c_int,
    pub devNode: cudaGraphDeviceNode_t,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaLaunchAttribute_st {
    pub id: cudaLaunchAttributeID,
    pub pad: [c_char; 4usize],
    pub val: cudaLaunchAttributeValue,
}
pub type cudaLaunchAttribute = cudaLaunchAttribute_st;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaLaunchConfig_st {
    pub gridDim: dim3,
    pub blockDim: dim3,
    pub dynamicSmemBytes: usize,
    pub stream: cudaStream_t,
    pub attrs: *mut cudaLaunchAttribute,
    pub numAttrs: c_uint,
}
pub type cudaLaunchConfig_t = cudaLaunchConfig_st;
pub const cudaDeviceNumaConfigNone: cudaDeviceNumaConfig = 0;
pub const cudaDeviceNumaConfigNumaNode: cudaDeviceNumaConfig = 1;
pub type cudaDeviceNumaConfig = c_uint;
pub enum cudaAsyncCallbackEntry {}
pub type cudaAsyncCallbackHandle_t = *mut cudaAsyncCallbackEntry;
pub const cudaAsyncNotificationTypeOverBudget: cudaAsyncNotificationType_enum = 1;
pub type cudaAsyncNotificationType_enum = c_uint;
pub type cudaAsyncNotificationType = cudaAsyncNotificationType_enum;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaAsyncNotificationInfo {
    pub r#type: cudaAsyncNotificationType,
    pub info: cudaAsyncNotificationInfo__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaAsyncNotificationInfo__bindgen_ty_1 {
    pub overBudget: cudaAsyncNotificationInfo__bindgen_ty_1__bindgen_ty_1,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaAsyncNotificationInfo__bindgen_ty_1__bindgen_ty_1 {
    pub bytesOverBudget: c_ulonglong,
}
pub type cudaAsyncNotificationInfo_t = cudaAsyncNotificationInfo;
pub type cudaAsyncCallback = Option<
    unsafe extern "C" fn(
        arg1: *mut cudaAsyncNotificationInfo_t,
        arg2: *mut c_void,
        arg3: cudaAsyncCallbackHandle_t,
    ),
>;
pub const cudaLogLevelError: CUDAlogLevel_enum = 0;
pub const cudaLogLevelWarning: CUDAlogLevel_enum = 1;
pub type CUDAlogLevel_enum = c_uint;
pub type cudaLogLevel = CUDAlogLevel_enum;
pub type cudaLogsCallbackHandle = *mut CUlogsCallbackEntry_st;
pub type cudaLogIterator = c_uint;
pub const cudaFabricOpStatusSourceMbarrierV1: cudaFabricOpStatusSource = 0;
pub const cudaFabricOpStatusSourceMax: cudaFabricOpStatusSource = 2147483647;
pub type cudaFabricOpStatusSource = c_uint;
pub const cudaFabricOpStatusInfoSuccess: cudaFabricOpStatusInfo = 0;
pub const cudaFabricOpStatusInfoLast: cudaFabricOpStatusInfo = 0;
pub const cudaFabricOpStatusInfoMax: cudaFabricOpStatusInfo = 2147483647;
pub type cudaFabricOpStatusInfo = c_uint;
pub const cudaBoundaryModeZero: cudaSurfaceBoundaryMode = 0;
pub const cudaBoundaryModeClamp: cudaSurfaceBoundaryMode = 1;
pub const cudaBoundaryModeTrap: cudaSurfaceBoundaryMode = 2;
pub type cudaSurfaceBoundaryMode = c_uint;
pub const cudaFormatModeForced: cudaSurfaceFormatMode = 0;
pub const cudaFormatModeAuto: cudaSurfaceFormatMode = 1;
pub type cudaSurfaceFormatMode = c_uint;
pub type cudaSurfaceObject_t = c_ulonglong;
pub const cudaAddressModeWrap: cudaTextureAddressMode = 0;
pub const cudaAddressModeClamp: cudaTextureAddressMode = 1;
pub const cudaAddressModeMirror: cudaTextureAddressMode = 2;
pub const cudaAddressModeBorder: cudaTextureAddressMode = 3;
pub type cudaTextureAddressMode = c_uint;
pub const cudaFilterModePoint: cudaTextureFilterMode = 0;
pub const cudaFilterModeLinear: cudaTextureFilterMode = 1;
pub type cudaTextureFilterMode = c_uint;
pub const cudaReadModeElementType: cudaTextureReadMode = 0;
pub const cudaReadModeNormalizedFloat: cudaTextureReadMode = 1;
pub type cudaTextureReadMode = c_uint;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaTextureDesc {
    pub addressMode: [cudaTextureAddressMode; 3usize],
    pub filterMode: cudaTextureFilterMode,
    pub readMode: cudaTextureReadMode,
    pub sRGB: c_int,
    pub borderColor: [f32; 4usize],
    pub normalizedCoords: c_int,
    pub maxAnisotropy: c_uint,
    pub mipmapFilterMode: cudaTextureFilterMode,
    pub mipmapLevelBias: f32,
    pub minMipmapLevelClamp: f32,
    pub maxMipmapLevelClamp: f32,
    pub disableTrilinearOptimization: c_int,
    pub seamlessCubemap: c_int,
}
pub type cudaTextureObject_t = c_ulonglong;
pub type cudaStreamCallback_t = Option<
    unsafe extern "C" fn(
        stream: cudaStream_t,
        status: cudaError_t,
        userData: *mut c_void,
    ),
>;
pub type cudaGraphRecaptureCallback_t = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        node: cudaGraphNode_t,
        originalParams: *const cudaGraphNodeParams,
        recaptureParams: *const cudaGraphNodeParams,
        status: cudaGraphRecaptureStatus,
    ) -> cudaError_t,
>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaGraphRecaptureCallbackData {
    pub callbackFunc: cudaGraphRecaptureCallback_t,
    pub userData: *mut c_void,
}
pub type cudaLogsCallback_t = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        logLevel: cudaLogLevel,
        message: *mut c_char,
        length: usize,
    ),
>;
pub const cudaCooperativeLaunchMultiDeviceNoPreSync: u32 = 1;
pub const cudaCooperativeLaunchMultiDeviceNoPostSync: u32 = 2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaPointerAttributes_v12 {
    pub r#type: cudaMemoryType,
    pub device: c_int,
    pub devicePointer: *mut c_void,
    pub hostPointer: *mut c_void,
}
pub const cudaDevAttrCooperativeMultiDeviceLaunch: cudaDeviceAttr = 96;
pub const cudaDevAttrMaxTimelineSemaphoreInteropSupported: cudaDeviceAttr = 114;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaDeviceProp_v12 {
    pub name: [c_char; 256usize],
    pub uuid: cudaUUID_t,
    pub luid: [c_char; 8usize],
    pub luidDeviceNodeMask: c_uint,
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    pub regsPerBlock: c_int,
    pub warpSize: c_int,
    pub memPitch: usize,
    pub maxThreadsPerBlock: c_int,
    pub maxThreadsDim: [c_int; 3usize],
    pub maxGridSize: [c_int; 3usize],
    pub clockRate: c_int,
    pub totalConstMem: usize,
    pub major: c_int,
    pub minor: c_int,
    pub textureAlignment: usize,
    pub texturePitchAlignment: usize,
    pub deviceOverlap: c_int,
    pub multiProcessorCount: c_int,
    pub kernelExecTimeoutEnabled: c_int,
    pub integrated: c_int,
    pub canMapHostMemory: c_int,
    pub computeMode: c_int,
    pub maxTexture1D: c_int,
    pub maxTexture1DMipmap: c_int,
    pub maxTexture1DLinear: c_int,
    pub maxTexture2D: [c_int; 2usize],
    pub maxTexture2DMipmap: [c_int; 2usize],
    pub maxTexture2DLinear: [c_int; 3usize],
    pub maxTexture2DGather: [c_int; 2usize],
    pub maxTexture3D: [c_int; 3usize],
    pub maxTexture3DAlt: [c_int; 3usize],
    pub maxTextureCubemap: c_int,
    pub maxTexture1DLayered: [c_int; 2usize],
    pub maxTexture2DLayered: [c_int; 3usize],
    pub maxTextureCubemapLayered: [c_int; 2usize],
    pub maxSurface1D: c_int,
    pub maxSurface2D: [c_int; 2usize],
    pub maxSurface3D: [c_int; 3usize],
    pub maxSurface1DLayered: [c_int; 2usize],
    pub maxSurface2DLayered: [c_int; 3usize],
    pub maxSurfaceCubemap: c_int,
    pub maxSurfaceCubemapLayered: [c_int; 2usize],
    pub surfaceAlignment: usize,
    pub concurrentKernels: c_int,
    pub ECCEnabled: c_int,
    pub pciBusID: c_int,
    pub pciDeviceID: c_int,
    pub pciDomainID: c_int,
    pub tccDriver: c_int,
    pub asyncEngineCount: c_int,
    pub unifiedAddressing: c_int,
    pub memoryClockRate: c_int,
    pub memoryBusWidth: c_int,
    pub l2CacheSize: c_int,
    pub persistingL2CacheMaxSize: c_int,
    pub maxThreadsPerMultiProcessor: c_int,
    pub streamPrioritiesSupported: c_int,
    pub globalL1CacheSupported: c_int,
    pub localL1CacheSupported: c_int,
    pub sharedMemPerMultiprocessor: usize,
    pub regsPerMultiprocessor: c_int,
    pub managedMemory: c_int,
    pub isMultiGpuBoard: c_int,
    pub multiGpuBoardGroupID: c_int,
    pub hostNativeAtomicSupported: c_int,
    pub singleToDoublePrecisionPerfRatio: c_int,
    pub pageableMemoryAccess: c_int,
    pub concurrentManagedAccess: c_int,
    pub computePreemptionSupported: c_int,
    pub canUseHostPointerForRegisteredMem: c_int,
    pub cooperativeLaunch: c_int,
    pub cooperativeMultiDeviceLaunch: c_int,
    pub sharedMemPerBlockOptin: usize,
    pub pageableMemoryAccessUsesHostPageTables: c_int,
    pub directManagedMemAccessFromHost: c_int,
    pub maxBlocksPerMultiProcessor: c_int,
    pub accessPolicyMaxWindowSize: c_int,
    pub reservedSharedMemPerBlock: usize,
    pub hostRegisterSupported: c_int,
    pub sparseCudaArraySupported: c_int,
    pub hostRegisterReadOnlySupported: c_int,
    pub timelineSemaphoreInteropSupported: c_int,
    pub memoryPoolsSupported: c_int,
    pub gpuDirectRDMASupported: c_int,
    pub gpuDirectRDMAFlushWritesOptions: c_uint,
    pub gpuDirectRDMAWritesOrdering: c_int,
    pub memoryPoolSupportedHandleTypes: c_uint,
    pub deferredMappingCudaArraySupported: c_int,
    pub ipcEventSupported: c_int,
    pub clusterLaunch: c_int,
    pub unifiedFunctionPointers: c_int,
    pub reserved: [c_int; 63usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams_v1 {
    pub params: cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1 {
    pub fence: cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1__bindgen_ty_3,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1__bindgen_ty_1 {
    pub value: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut c_void,
    pub reserved: c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreSignalParams_v1__bindgen_ty_1__bindgen_ty_3 {
    pub key: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams_v1 {
    pub params: cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1,
    pub flags: c_uint,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1 {
    pub fence: cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1__bindgen_ty_3,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1__bindgen_ty_1 {
    pub value: c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut c_void,
    pub reserved: c_ulonglong,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct cudaExternalSemaphoreWaitParams_v1__bindgen_ty_1__bindgen_ty_3 {
    pub key: c_ulonglong,
    pub timeoutMs: c_uint,
}
pub const cudaCGScopeMultiGrid: cudaCGScope = 2;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct cudaLaunchParams {
    pub func: *mut c_void,
    pub gridDim: dim3,
    pub blockDim: dim3,
    pub args: *mut *mut c_void,
    pub sharedMem: usize,
    pub stream: cudaStream_t,
}
pub static RESULT_CODES: &[(c_uint, &CStr)] = with_names![
    cudaSuccess
    cudaErrorInvalidValue
    cudaErrorMemoryAllocation
    cudaErrorInitializationError
    cudaErrorCudartUnloading
    cudaErrorProfilerDisabled
    cudaErrorProfilerNotInitialized
    cudaErrorProfilerAlreadyStarted
    cudaErrorProfilerAlreadyStopped
    cudaErrorInvalidConfiguration
    cudaErrorVersionTranslation
    cudaErrorInvalidPitchValue
    cudaErrorInvalidSymbol
    cudaErrorInvalidHostPointer
    cudaErrorInvalidDevicePointer
    cudaErrorInvalidTexture
    cudaErrorInvalidTextureBinding
    cudaErrorInvalidChannelDescriptor
    cudaErrorInvalidMemcpyDirection
    cudaErrorAddressOfConstant
    cudaErrorTextureFetchFailed
    cudaErrorTextureNotBound
    cudaErrorSynchronizationError
    cudaErrorInvalidFilterSetting
    cudaErrorInvalidNormSetting
    cudaErrorMixedDeviceExecution
    cudaErrorNotYetImplemented
    cudaErrorMemoryValueTooLarge
    cudaErrorStubLibrary
    cudaErrorInsufficientDriver
    cudaErrorCallRequiresNewerDriver
    cudaErrorInvalidSurface
    cudaErrorDuplicateVariableName
    cudaErrorDuplicateTextureName
    cudaErrorDuplicateSurfaceName
    cudaErrorDevicesUnavailable
    cudaErrorIncompatibleDriverContext
    cudaErrorMissingConfiguration
    cudaErrorPriorLaunchFailure
    cudaErrorLaunchMaxDepthExceeded
    cudaErrorLaunchFileScopedTex
    cudaErrorLaunchFileScopedSurf
    cudaErrorSyncDepthExceeded
    cudaErrorLaunchPendingCountExceeded
    cudaErrorInvalidDeviceFunction
    cudaErrorNoDevice
    cudaErrorInvalidDevice
    cudaErrorDeviceNotLicensed
    cudaErrorSoftwareValidityNotEstablished
    cudaErrorStartupFailure
    cudaErrorInvalidKernelImage
    cudaErrorDeviceUninitialized
    cudaErrorMapBufferObjectFailed
    cudaErrorUnmapBufferObjectFailed
    cudaErrorArrayIsMapped
    cudaErrorAlreadyMapped
    cudaErrorNoKernelImageForDevice
    cudaErrorAlreadyAcquired
    cudaErrorNotMapped
    cudaErrorNotMappedAsArray
    cudaErrorNotMappedAsPointer
    cudaErrorECCUncorrectable
    cudaErrorUnsupportedLimit
    cudaErrorDeviceAlreadyInUse
    cudaErrorPeerAccessUnsupported
    cudaErrorInvalidPtx
    cudaErrorInvalidGraphicsContext
    cudaErrorNvlinkUncorrectable
    cudaErrorJitCompilerNotFound
    cudaErrorUnsupportedPtxVersion
    cudaErrorJitCompilationDisabled
    cudaErrorUnsupportedExecAffinity
    cudaErrorUnsupportedDevSideSync
    cudaErrorContained
    cudaErrorInsufficientLoaderVersion
    cudaErrorInvalidSource
    cudaErrorFileNotFound
    cudaErrorSharedObjectSymbolNotFound
    cudaErrorSharedObjectInitFailed
    cudaErrorOperatingSystem
    cudaErrorInvalidResourceHandle
    cudaErrorIllegalState
    cudaErrorLossyQuery
    cudaErrorSymbolNotFound
    cudaErrorNotReady
    cudaErrorIllegalAddress
    cudaErrorLaunchOutOfResources
    cudaErrorLaunchTimeout
    cudaErrorLaunchIncompatibleTexturing
    cudaErrorPeerAccessAlreadyEnabled
    cudaErrorPeerAccessNotEnabled
    cudaErrorSetOnActiveProcess
    cudaErrorContextIsDestroyed
    cudaErrorAssert
    cudaErrorTooManyPeers
    cudaErrorHostMemoryAlreadyRegistered
    cudaErrorHostMemoryNotRegistered
    cudaErrorHardwareStackError
    cudaErrorIllegalInstruction
    cudaErrorMisalignedAddress
    cudaErrorInvalidAddressSpace
    cudaErrorInvalidPc
    cudaErrorLaunchFailure
    cudaErrorCooperativeLaunchTooLarge
    cudaErrorTensorMemoryLeak
    cudaErrorNotPermitted
    cudaErrorNotSupported
    cudaErrorSystemNotReady
    cudaErrorSystemDriverMismatch
    cudaErrorCompatNotSupportedOnDevice
    cudaErrorMpsConnectionFailed
    cudaErrorMpsRpcFailure
    cudaErrorMpsServerNotReady
    cudaErrorMpsMaxClientsReached
    cudaErrorMpsMaxConnectionsReached
    cudaErrorMpsClientTerminated
    cudaErrorCdpNotSupported
    cudaErrorCdpVersionMismatch
    cudaErrorStreamCaptureUnsupported
    cudaErrorStreamCaptureInvalidated
    cudaErrorStreamCaptureMerge
    cudaErrorStreamCaptureUnmatched
    cudaErrorStreamCaptureUnjoined
    cudaErrorStreamCaptureIsolation
    cudaErrorStreamCaptureImplicit
    cudaErrorCapturedEvent
    cudaErrorStreamCaptureWrongThread
    cudaErrorTimeout
    cudaErrorGraphExecUpdateFailure
    cudaErrorExternalDevice
    cudaErrorInvalidClusterSize
    cudaErrorFunctionNotLoaded
    cudaErrorInvalidResourceType
    cudaErrorInvalidResourceConfiguration
    cudaErrorStreamDetached
    cudaErrorGraphRecaptureFailure
    cudaErrorFabricNotReady
    cudaErrorUnknown
    cudaErrorApiFailureBase
];
