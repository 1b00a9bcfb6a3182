//! The vendor libraries in the registry, and what is particular to each.

/// How to read the headers of one library.
pub struct Library {
    /// Its module in `gpushim-sys`.
    pub name: &'static str,
    pub headers: &'static [&'static str],
    /// Macros that make the headers declare older and per-thread symbols too.
    pub defines: &'static [&'static str],
    /// A pattern for the names of its functions.
    pub functions: &'static str,
    /// A pattern for the names of its types and constants.
    pub items: &'static str,
    /// Enums whose members are also listed with their names: the list, and the enum.
    pub lists: &'static [(&'static str, &'static str)],
    /// Structs whose layout differs between releases. An older one gets a suffix such as `_v12`.
    pub changing: &'static [&'static str],
}

impl Library {
    /// Only the driver has ABI versions, and the others' headers include its types.
    pub fn is_driver(&self) -> bool {
        self.name == "cuda"
    }
}

/// The driver comes first.
pub const LIBRARIES: &[Library] = &[
    Library {
        name: "cuda",
        headers: &[
            "cudaTypedefs.h",
            "cudaEGLTypedefs.h",
            "cudaGLTypedefs.h",
            "cudaProfilerTypedefs.h",
            "cudaVDPAUTypedefs.h",
        ],
        defines: &["__CUDA_API_VERSION_INTERNAL"],
        functions: "cu[A-Z].*",
        items: "CU.*|PFN_cu.*|cuuint.*",
        lists: &[("RESULT_CODES", "cudaError_enum"), ("DEVICE_ATTRIBUTES", "CUdevice_attribute_enum")],
        changing: &[],
    },
    Library {
        name: "cufile",
        headers: &["cufile.h"],
        defines: &[],
        functions: "cuFile.*",
        items: "CU_?FILE_.*|CU[Ff]ile.*",
        lists: &[("RESULT_CODES", "CUfileOpError")],
        changing: &[],
    },
    Library {
        name: "cudart",
        headers: &["cuda_runtime_api.h", "cuda_profiler_api.h"],
        defines: &["__CUDA_API_VERSION_INTERNAL"],
        functions: "cuda[A-Z].*",
        items: "cuda[A-Z].*|CUDART_VERSION",
        lists: &[("RESULT_CODES", "cudaError")],
        changing: &["cudaDeviceProp", "cudaPointerAttributes"],
    },
    Library {
        name: "nvml",
        headers: &["nvml.h"],
        defines: &["NVML_NO_UNVERSIONED_FUNC_DEFS"],
        functions: "nvml[A-Z].*",
        items: "NVML_.*",
        lists: &[("RESULT_CODES", "nvmlReturn_enum")],
        changing: &[],
    },
];
