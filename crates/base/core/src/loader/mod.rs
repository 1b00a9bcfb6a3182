//! Finds, vets and opens a vendor library, and remembers each candidate's fate.
//!
//! `docs/library-search.md` gives the order of the search.

mod callers;
mod candidate;
pub(crate) mod drop_in;
mod folders;
mod image;
mod ld_cache;
mod library;
mod linker;
mod report;
mod version;
mod vetting;
mod walk;
mod wrappers;

pub(crate) use callers::{Caller, VersionFunction, callers, program_imports, version_function};
pub use candidate::{Candidate, Origin, Rejection};
pub(crate) use image::{Image, load_count};
pub use library::Library;
pub(crate) use library::SharedObject;
pub use report::Search;
pub use version::Version;
pub(crate) use walk::{search, search_or_follow};
pub(crate) use wrappers::{loaded_symbols, wrapper_of};

use crate::Result;

/// A symbol that only libgpushim, and what depends on it, has.
const OUR_MARK: &std::ffi::CStr = c"gpushim_version";

/// What the loader must know about one vendor library.
#[derive(Debug)]
pub(crate) struct Spec {
    /// The name that a runtime-only installation provides, such as `libcuda.so.1`.
    pub(crate) soname: &'static str,
    /// The variable that overrides the search.
    pub(crate) variable: &'static str,
    /// Where its installers put it without telling the dynamic linker.
    pub(crate) usual_folders: &'static [&'static str],
    /// How to get it.
    pub(crate) remedy: &'static str,
}

impl Spec {
    /// The unversioned name, such as `libcuda.so`.
    fn link_name(&self) -> &'static str {
        self.soname.rsplit_once('.').map_or(self.soname, |(name, _)| name)
    }

    /// Whether a file's `name` is the unversioned one, with nothing but a version after it.
    fn is_named(&self, name: &str) -> bool {
        let is_version = |rest: &str| rest.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
        name.strip_prefix(self.link_name()).is_some_and(is_version)
    }
}

/// Decides whether an opened file really is the library, and reads its version.
pub(crate) type Vet<'a> = &'a dyn Fn(&SharedObject) -> Result<Option<Version>, Rejection>;
