//! Generates the C headers under `include/`.

use std::path::{Path, PathBuf};

/// One generated header.
pub struct Header {
    /// Its path under `include/`.
    pub name: &'static str,
    /// The files under `src/abi/` that it is made from, in order.
    sources: &'static [&'static str],
    /// The comment that opens it.
    introduction: &'static str,
    /// C that goes before the declarations.
    preamble: &'static str,
}

/// Every generated header.
pub const HEADERS: &[Header] = &[
    Header {
        name: "gpushim.h",
        sources: &[
            "native/status.rs",
            "native/availability.rs",
            "native/device.rs",
            "native/memory.rs",
            "native/copy.rs",
            "native/driver.rs",
            "native/log.rs",
        ],
        introduction: "\
libgpushim's own API. Link with -lgpushim; no CUDA header or library is needed.

- There is no set-up call: each function loads what it needs.
- Every function is thread-safe. It works on the device that owns the memory or that the argument
  names, and leaves the thread's current context alone (except gpushim_set_device).
- A function that returns gpushim_status gives GPUSHIM_OK, or a code that gpushim_last_error() explains.
- NULL pointers, and pointers into device or pinned memory, are checked. Pointers into ordinary host
  memory and stream handles cannot be, and must be valid.
- A struct is passed with its sizeof. Structs only ever grow at the end, and fields that the
  running library does not know are set to 0.",
        preamble: "struct CUstream_st;",
    },
    Header {
        name: "gpushim/fabtests.h",
        sources: &["fabtests.rs"],
        introduction: "\
The CUDA functions of libfabric's fabtests, for programs that do not have its hmem.h.

- Every function is thread-safe. A failure is printed, and kept for gpushim_last_error().
- Results are 0 or a negated libfabric code; those equal the errno values of the same names.
- `device` must be a visible device. Calls on existing memory run on the device that owns it.
- NULL pointers, and pointers into device or pinned memory, are checked. Pointers into ordinary host
  memory cannot be, and must be valid.",
        preamble: "",
    },
];

/// The root of the source tree.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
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
        let sources: Vec<_> =
            self.sources.iter().map(|file| repository().join("src/abi").join(file)).collect();
        let comment: String =
            self.introduction.lines().map(|line| format!(" * {line}").trim_end().to_owned() + "\n").collect();
        let text = translate(&sources, |config| {
            config.header = Some(format!("/*\n{comment} */"));
            config.include_guard = Some(self.name.to_uppercase().replace(['/', '.'], "_"));
            config.after_includes = (!self.preamble.is_empty()).then(|| format!("\n{}", self.preamble));
        })?;
        // cbindgen cannot be told that a type which it never sees is a struct tag.
        Ok(text.replace("typedef CUstream_st", "typedef struct CUstream_st"))
    }
}
