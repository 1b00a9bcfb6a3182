//! Generates the C headers under `include/`.

mod tables;

use std::path::{Path, PathBuf};

/// One generated header.
pub struct Header {
    /// Its path under `include/`.
    pub name: &'static str,
    /// The Rust files that it is made from, in order.
    sources: &'static [&'static str],
    /// The comment that opens it.
    introduction: &'static str,
    /// C that goes before the declarations.
    preamble: &'static str,
    /// Makes the C that goes after them.
    epilogue: fn() -> String,
}

/// Every generated header.
pub const HEADERS: &[Header] = &[
    Header {
        name: "gpushim.h",
        sources: &[
            "src/abi/native/status.rs",
            "src/abi/native/availability.rs",
            "src/abi/native/device.rs",
            "src/abi/native/memory.rs",
            "src/abi/native/copy.rs",
            "src/abi/native/mapping.rs",
            "src/abi/native/file.rs",
            "src/abi/native/request.rs",
            "src/abi/native/driver.rs",
            "src/abi/native/import.rs",
            "src/abi/native/log.rs",
        ],
        introduction: "\
libgpushim's own API. Link with -lgpushim; no CUDA header or library is needed.

- There is no set-up call: each function loads what it needs.
- A function works on the device that owns the memory or that the argument names, and leaves the
  thread's current context alone (except gpushim_set_device).
- gpushim_last_error() explains every gpushim_status but GPUSHIM_OK.
- No pointer is kept after a call, and nothing changes owner, unless the function says so.
- NULL pointers, and pointers into device or pinned memory, are checked. Pointers into ordinary host
  memory and stream handles cannot be, and must be valid.
- A struct that is passed with its sizeof may grow at the end, and fields that the running library
  does not know are set to 0. No other struct ever changes.",
        preamble: "struct CUstream_st;",
        epilogue: || {
            "#define GPUSHIM_DRIVER_HAS(function) gpushim_driver_has(GPUSHIM_QUOTED(function))\n#define GPUSHIM_QUOTED(symbol) #symbol\n".into()
        },
    },
    Header {
        name: "gpushim/fabtests.h",
        sources: &["src/abi/fabtests.rs"],
        introduction: "\
The CUDA functions of libfabric's fabtests, for programs that do not have its hmem.h.

- A failure is printed, and kept for gpushim_last_error().
- No pointer is kept after a call, and nothing changes owner, unless the function says so.
- Results are 0 or a negated libfabric code; those equal the errno values of the same names.
- `device` must be a visible device. Calls on existing memory run on the device that owns it.
- NULL pointers, and pointers into device or pinned memory, are checked. Pointers into ordinary host
  memory cannot be, and must be valid.",
        preamble: "",
        epilogue: String::new,
    },
    Header {
        name: "gpushim/gdr_types.h",
        sources: &["crates/base/sys/src/gdrapi.rs"],
        introduction: "GDRCopy's types, under upstream's names. Do not mix this with upstream's own gdrapi.h.",
        preamble: "",
        epilogue: String::new,
    },
    Header {
        name: "gpushim/gdrapi.h",
        sources: &["src/abi/gdrapi.rs"],
        introduction: "\
The API of libgdrapi 2.6, for programs that do not have its gdrapi.h.

- No pointer is kept after a call, and nothing changes owner, unless the function says so.
- Results are 0 or a positive errno value, which gpushim_last_error() explains.
- NULL pointers, released handles and ranges inside mappings are checked. Pointers into ordinary
  host memory cannot be, and must be valid.",
        preamble: "#include <gpushim/gdr_types.h>",
        epilogue: || include_str!("gdrapi_macros.h").into(),
    },
    Header {
        name: "gpushim/nccl.h",
        sources: &["src/abi/nccl/cudawrap.rs", "src/abi/nccl/gdrwrap.rs"],
        introduction: "\
NCCL's cudawrap and gdrwrap with C linkage. NCCL itself keeps its own headers, and needs none of ours.

- A failure is printed, and kept for gpushim_last_error().
- No pointer is kept after a call, and nothing changes owner, unless the function says so.
- Results are ncclResult_t values: 0 for success; for wrap_gdr_*, 2 for a failure, or 3 if
  wrap_gdr_symbols has not succeeded.
- NULL pointers, released handles and ranges inside mappings are checked. Pointers into ordinary
  host memory cannot be, and must be valid.
- Include cudaTypedefs.h first to have the pfn_* variables declared. They are NULL until
  ncclCudaLibraryInit sets them, and stay so for a function that the driver lacks.",
        preamble: "#include <gpushim/gdr_types.h>\n\nstruct CUstream_st;",
        epilogue: tables::pfn_declarations,
    },
    Header {
        name: "gpushim/nvshmem.h",
        sources: &["src/abi/nvshmem.rs"],
        introduction: "\
Filling NVSHMEM's table of driver functions by name, which gpushim/compat/nvshmem_cudawrap.h does.

- A failure is printed, and kept for gpushim_last_error().",
        preamble: "",
        epilogue: tables::nvshmem_functions,
    },
    Header {
        name: "gpushim/gdr_alloc.h",
        sources: &["src/abi/trtllm/gdrcopy.rs"],
        introduction: "\
Allocating GDRCopy memory in a session from gdr_open, as TensorRT-LLM's gdrCudaMalloc does.
New code is better served by gpushim_alloc_mapped.

- Results are 0 or a positive errno value, which gpushim_last_error() explains.
- NULL pointers and released handles are checked.",
        preamble: "#include <gpushim/gdr_types.h>",
        epilogue: String::new,
    },
    Header {
        name: "gpushim/driver.h",
        sources: &[],
        introduction: "\
Driver functions that need no -lcuda. gpushim_cuX takes the arguments of cuX and returns its result.
This header needs the cuda.h of CUDA 12 or later.

- Each is as thread-safe as the driver's function, and has its rules of ownership.
- The driver is loaded at the first call, but not initialised. Later calls take no lock.
- A function that the driver lacks returns CUDA_ERROR_NOT_FOUND, and with no driver the result is
  CUDA_ERROR_SHARED_OBJECT_INIT_FAILED. One that cannot be looked up because of a fork returns
  CUDA_ERROR_NOT_INITIALIZED. Only in those cases is there a gpushim_last_error().",
        preamble: "#include <cuda.h>",
        epilogue: tables::forwarded_declarations,
    },
];

/// What cbindgen cannot say: that a type which it never sees is a struct tag, and bit fields.
const CORRECTIONS: &[(&str, &str)] = &[
    ("CUstream_st *", "struct CUstream_st *"),
    ("gdr_info *", "struct gdr_info *"),
    ("gdr_info_v2 *", "struct gdr_info_v2 *"),
    ("uint32_t bit_fields;", "unsigned mapped : 1;\n  unsigned wc_mapping : 1;"),
];

/// The root of the source tree.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("this crate is in crates/generators/")
}

/// C declarations for Rust source files, under the project's cbindgen settings as `adjust` changes them.
pub fn translate(sources: &[PathBuf], adjust: impl FnOnce(&mut cbindgen::Config)) -> Result<String, String> {
    let mut config = cbindgen::Config::from_file(repository().join("cbindgen.toml"))?;
    adjust(&mut config);
    let builder =
        sources.iter().fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut text = Vec::new();
    builder.generate().map_err(|error| error.to_string())?.write(&mut text);
    String::from_utf8(text).map_err(|error| error.to_string())
}

impl Header {
    /// Where it is committed.
    pub fn path(&self) -> PathBuf {
        repository().join("include").join(self.name)
    }

    /// What it should contain.
    pub fn generate(&self) -> Result<String, String> {
        let sources: Vec<_> = self.sources.iter().map(|file| repository().join(file)).collect();
        let comment: String =
            self.introduction.lines().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
        let text = translate(&sources, |config| {
            config.header = Some(format!("/*\n{comment} */"));
            config.include_guard = Some(self.name.to_uppercase().replace(['/', '.'], "_"));
            config.export.include =
                ["gdr_t", "gdr_mh_t", "gdr_info", "gdr_info_v2_t"].map(String::from).into();
            config.after_includes = (!self.preamble.is_empty()).then(|| format!("\n{}", self.preamble));
        })?;
        let text = CORRECTIONS.iter().fold(text, |text, (wrong, right)| text.replace(wrong, right));
        let (body, guard_end) = text.split_at(text.rfind("#endif").ok_or("cbindgen wrote no guard")?);
        let epilogue = (self.epilogue)();
        Ok([body, &epilogue, if epilogue.is_empty() { "" } else { "\n" }, guard_end].concat())
    }
}
