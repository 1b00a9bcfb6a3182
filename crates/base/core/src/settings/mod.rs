//! The library's own environment variables, which `docs/settings.md` describes.
//!
//! The loader and [`upstream`](crate::upstream) name the paths and other projects' variables that they follow.

mod gdr;
pub mod misspelt;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use derive_more::with_trait::Display;

pub(crate) use self::gdr::GdrChoice;
use crate::{Result, error};

/// A variable with the parser of its values.
pub struct Setting<T> {
    variable: &'static str,
    /// Completes the sentence "it takes ...".
    takes: &'static str,
    /// Gets the value trimmed and in lower case.
    parse: fn(&str) -> Option<T>,
}

pub(crate) const LOG: Setting<String> = Setting {
    variable: "GPUSHIM_LOG",
    takes: "off, error, warn, info, debug or trace, or a filter such as warn,gpushim::loader=debug",
    parse: log_filter,
};

pub(crate) const DEVICE: Setting<u32> = Setting {
    variable: "GPUSHIM_DEVICE",
    takes: "one device number, such as 0",
    parse: |text| text.strip_prefix("cuda:").unwrap_or(text).parse().ok(),
};

pub(crate) const MOST_THREADS: usize = 256;

pub(crate) const THREADS: Setting<Limit> = Setting {
    variable: "GPUSHIM_THREADS",
    takes: "a number of threads up to 256, auto, or off",
    parse: |text| limit(text, |number| number.parse().ok().filter(|&threads| threads <= MOST_THREADS)),
};

pub(crate) const STAGING: Setting<Limit> = Setting {
    variable: "GPUSHIM_STAGING",
    takes: "a size of at least 1M, such as 64M or 1GiB, auto, or off",
    parse: |text| limit(text, |size| bytes(size).filter(|&bytes| bytes >= 1 << 20)),
};

pub(crate) const SMALLEST_COPY: Setting<usize> = Setting {
    variable: "GPUSHIM_SMALLEST_COPY",
    takes: "a size of at least one byte, such as 64K or 2MiB",
    parse: |text| bytes(text).filter(|&bytes| bytes > 0),
};

pub(crate) const GDR: Setting<GdrChoice> = Setting {
    variable: "GPUSHIM_GDR",
    takes: "auto, off, or a list of libgdrapi, dmabuf, window and host, where -NAME leaves one out",
    parse: GdrChoice::parse,
};

pub(crate) const FILE_ROUTE: Setting<Option<Route>> = Setting {
    variable: "GPUSHIM_FILE_ROUTE",
    takes: "auto, buffered, direct or cufile",
    parse: |text| match text {
        "auto" => Some(None),
        "buffered" => Some(Some(Route::Buffered)),
        "direct" | "o_direct" => Some(Some(Route::Direct)),
        "cufile" | "gds" => Some(Some(Route::Cufile)),
        _ => None,
    },
};

pub(crate) const CUFILE_WAIT: Setting<CufileWait> = Setting {
    variable: "GPUSHIM_CUFILE_WAIT",
    takes: "auto, always or off",
    parse: |text| match (text, switch(text)) {
        ("auto", _) => Some(CufileWait::Limited),
        ("always", _) | (_, Some(true)) => Some(CufileWait::Always),
        ("never", _) | (_, Some(false)) => Some(CufileWait::Never),
        _ => None,
    },
};

pub(crate) const REPORT: Setting<bool> =
    Setting { variable: "GPUSHIM_REPORT", takes: "on or off", parse: switch };

/// The NCCL release to behave as.
pub const NCCL_VERSION: Setting<(u32, u32)> = Setting {
    variable: "GPUSHIM_NCCL_VERSION",
    takes: "the NCCL release to behave as, such as 2.27",
    parse: |text| {
        let mut numbers = text.trim_start_matches('v').split('.').map(str::parse);
        match (numbers.next()?.ok()?, numbers.next()) {
            (code @ 20000.., None) => Some((code / 10000, code / 100 % 100)),
            (major, minor) => Some((major, minor?.ok()?)),
        }
    },
};

/// The size of NVSHMEM's table.
pub const NVSHMEM_SLOTS: Setting<usize> = Setting {
    variable: "GPUSHIM_NVSHMEM_SLOTS",
    takes: "the number of pointers in struct nvshmemi_cuda_fn_table",
    parse: |text| text.parse().ok(),
};

/// A way between a file and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[display(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Route {
    /// Through the page cache.
    Buffered,
    /// With `O_DIRECT`.
    Direct,
    /// NVIDIA's cuFile, for GPUDirect Storage.
    Cufile,
}

/// How long the cuFile drop-in waits for the default stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CufileWait {
    Limited,
    Always,
    Never,
}

/// How much of something may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Automatic,
    AtMost(usize),
}

impl<T> Setting<T> {
    /// The value, or `None` if the variable is unset or blank.
    pub fn get(&self) -> Result<Option<T>> {
        std::env::var_os(self.variable).map_or(Ok(None), |value| self.interpret(&value))
    }

    /// For settings where the default gives the same results: a bad value only earns a warning.
    pub(crate) fn get_or(&self, default: T) -> T {
        self.get().inspect_err(|error| warn_of_default(error)).ok().flatten().unwrap_or(default)
    }

    fn interpret(&self, value: &OsStr) -> Result<Option<T>> {
        let Some(text) = unpadded(value) else {
            return Ok(None);
        };
        let text = text.to_string_lossy();
        (self.parse)(&text.to_lowercase())
            .map(Some)
            .ok_or_else(|| error!(BadSetting, "{} is {text:?}, but it takes {}", self.variable, self.takes))
    }
}

pub(crate) fn warn_of_default(error: &dyn Display) {
    log::warn!("{error}; using the default");
}

/// Whether the user has told cuFile where or how much to log.
pub(crate) fn has_cufile_log_setting() -> bool {
    ["CUFILE_LOGFILE_PATH", "CUFILE_LOGGING_LEVEL", "CUFILE_ENV_PATH_JSON"]
        .iter()
        .any(|variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty()))
}

/// Whether the program is setuid or the like, so that its environment is not to be trusted.
pub fn is_privileged() -> bool {
    // SAFETY: getauxval only reads the auxiliary vector.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

/// A variable that names a file or folder to load code from, and so is ignored in setuid programs.
pub fn path(variable: &str) -> Option<PathBuf> {
    if is_privileged() {
        return None;
    }
    let value = std::env::var_os(variable)?;
    let path = PathBuf::from(unpadded(&value)?);
    // Dockerfiles and unit files leave `~` unexpanded.
    match (path.strip_prefix("~"), std::env::var_os("HOME")) {
        (Ok(rest), Some(home)) => Some(PathBuf::from(home).join(rest)),
        _ => Some(path),
    }
}

/// Like [`path`], for a list with colons between its entries.
pub(crate) fn path_list(variable: &str) -> Vec<PathBuf> {
    let list = path(variable).map_or_else(OsString::new, PathBuf::into_os_string);
    std::env::split_paths(&list).filter(|entry| entry.is_absolute()).collect()
}

/// The value without the spaces, line ends and quotes that env files leave around it.
fn unpadded(value: &OsStr) -> Option<&OsStr> {
    let text = match value.as_bytes().trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
        text => text,
    };
    (!text.is_empty()).then(|| OsStr::from_bytes(text))
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "on" | "true" | "yes" => Some(true),
        "0" | "off" | "false" | "no" | "none" => Some(false),
        _ => None,
    }
}

fn limit(text: &str, amount: fn(&str) -> Option<usize>) -> Option<Limit> {
    match (amount(text), switch(text)) {
        (Some(amount), _) => Some(Limit::AtMost(amount)),
        (None, Some(false)) => Some(Limit::AtMost(0)),
        (None, Some(true)) => Some(Limit::Automatic),
        (None, None) => (text == "auto").then_some(Limit::Automatic),
    }
}

fn bytes(text: &str) -> Option<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok()?;
    bytes.try_into().ok()
}

/// The filter in env_logger's syntax, which is checked here because env_logger would print its complaint.
fn log_filter(text: &str) -> Option<String> {
    let directives = match switch(text) {
        Some(true) => "debug".to_owned(),
        Some(false) => "off".to_owned(),
        None => text.replace("warning", "warn").replace(' ', ""),
    };
    // The parser would take a misspelt level for a module name, and silence everything.
    let meaningful = |part: &str| part.starts_with("gpushim") || part.parse::<log::LevelFilter>().is_ok();
    directives.split_terminator(',').all(meaningful).then_some(())?;
    env_filter::Builder::new().try_parse(&directives).ok()?;
    // Users know the core's modules by the names under which `gpushim` re-exports them.
    let (parts, pattern) = directives.split_at(directives.find('/').unwrap_or(directives.len()));
    let in_core = parts
        .split(',')
        .filter_map(|part| Some(format!(",gpushim_core::{}", part.strip_prefix("gpushim::")?)));
    Some(format!("{parts}{}{pattern}", String::from_iter(in_core)))
}

#[cfg(test)]
fn loudest(filter: &str) -> log::LevelFilter {
    env_logger::Builder::new().parse_filters(filter).build().filter()
}

#[cfg(test)]
mod properties;

#[cfg(test)]
mod tests {
    use log::LevelFilter;

    use super::*;

    fn value<T>(setting: &Setting<T>, text: &str) -> Option<T> {
        setting.interpret(text.as_ref()).unwrap()
    }

    fn complaint<T>(setting: &Setting<T>, text: &str) -> String {
        setting.interpret(text.as_ref()).err().expect(text).to_string()
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for text in ["64M", "64m", "64MiB", "64 MB", " 64mib\r\n", "\"64M\"", "65536k", "67108864", "0.0625G"]
        {
            assert_eq!(value(&STAGING, text), Some(Limit::AtMost(64 << 20)), "{text}");
        }
    }

    #[test]
    fn blank_means_unset() {
        for text in ["", "  ", "\r\n", "\"\"", "' '"] {
            assert_eq!(value(&DEVICE, text), None);
        }
    }

    #[test]
    fn limits_take_words() {
        assert_eq!(value(&THREADS, "1"), Some(Limit::AtMost(1)));
        assert_eq!(value(&THREADS, "Auto"), Some(Limit::Automatic));
        assert_eq!(value(&THREADS, "OFF"), Some(Limit::AtMost(0)));
        assert_eq!(value(&STAGING, "0"), Some(Limit::AtMost(0)));
        assert_eq!(value(&STAGING, "yes"), Some(Limit::Automatic));
    }

    #[test]
    fn bad_values_name_the_variable_and_what_it_takes() {
        assert_eq!(
            complaint(&DEVICE, "0,1"),
            "GPUSHIM_DEVICE is \"0,1\", but it takes one device number, such as 0"
        );
        for text in ["64", "-1M", "lots", "1,5G", "99999999999999999999G"] {
            assert!(complaint(&STAGING, text).starts_with("GPUSHIM_STAGING is"));
        }
        for text in ["-1", "2.5", "100000"] {
            assert!(complaint(&THREADS, text).starts_with("GPUSHIM_THREADS is"));
        }
        for text in ["verbose", "gpushim=loud", "2"] {
            assert!(complaint(&LOG, text).starts_with("GPUSHIM_LOG is"));
        }
    }

    #[test]
    fn nccl_releases_in_each_spelling() {
        for text in ["2.19", "2.19.4", "v2.19.4-1", "21904"] {
            assert_eq!(value(&NCCL_VERSION, text), Some((2, 19)), "{text}");
        }
        assert!(complaint(&NCCL_VERSION, "2").contains("such as 2.27"));
    }

    #[test]
    fn log_levels_and_filters() {
        for (text, level) in [
            ("DEBUG", LevelFilter::Debug),
            ("1", LevelFilter::Debug),
            ("no", LevelFilter::Off),
            ("Warning", LevelFilter::Warn),
            ("warn, gpushim::loader = trace", LevelFilter::Trace),
        ] {
            assert_eq!(loudest(&value(&LOG, text).unwrap()), level, "{text}");
        }
    }
}
