//! Which library a function belongs to.

/// One of the simulated libraries.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    Driver,
    Runtime,
    Nvml,
    Gdrapi,
    Cufile,
}

impl Library {
    /// The library that a function with this lower-case name would be in.
    pub(crate) fn of(function: &str) -> Option<Self> {
        let prefixes = [
            ("cuda", Self::Runtime),
            ("cufile", Self::Cufile),
            ("cu", Self::Driver),
            ("nvml", Self::Nvml),
            ("gdr_", Self::Gdrapi),
        ];
        prefixes.into_iter().find(|(prefix, _)| function.starts_with(prefix)).map(|(_, library)| library)
    }
}
