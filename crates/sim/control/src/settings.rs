//! The `GPUSHIM_SIM_*` variables. `docs/simulator.md` describes them.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// The machine that is being simulated.
#[derive(Debug)]
pub struct Settings {
    /// The number of GPUs.
    pub devices: usize,
    /// The memory of each, in bytes.
    pub memory: u64,
    /// The driver's CUDA version, with 12.4 as 12040.
    pub cuda_version: i32,
    /// The compute capability, encoded in the same way.
    pub compute: i32,
    /// The version of libgdrapi and its kernel module, encoded in the same way.
    pub gdrcopy_version: i32,
    without: Vec<String>,
    pub(crate) faults: Vec<Fault>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) function: String,
    /// Counted from 1.
    pub(crate) calls: RangeInclusive<u64>,
    pub(crate) code: i32,
}

const CAPABILITIES: &[&str] = &["dmabuf", "gdrcopy", "gds", "rdma", "vmm"];

/// The settings, or the complaint about a bad one, which has been printed.
pub fn settings() -> Result<&'static Settings, &'static str> {
    static SETTINGS: LazyLock<Result<Settings, String>> = LazyLock::new(|| {
        Settings::read().inspect_err(|complaint| eprintln!("gpushim simulator: {complaint}"))
    });
    SETTINGS.as_ref().map_err(String::as_str)
}

impl Settings {
    /// Whether a capability or a function has been left in.
    pub fn has(&self, name: &str) -> bool {
        !self.without.iter().any(|absent| absent.eq_ignore_ascii_case(name))
    }

    fn read() -> Result<Self, String> {
        let absences = format!("a list of function names and of {}", CAPABILITIES.join(", "));
        Ok(Self {
            devices: variable("DEVICES", "a number up to 64", |text| {
                text.parse().ok().filter(|&count| count <= 64)
            })?
            .unwrap_or(2),
            memory: variable("MEMORY", "a size such as 16G", size)?.unwrap_or(16 << 30),
            cuda_version: variable("CUDA", "a CUDA version from 11.3 on, such as 12.4", |text| {
                version(text).filter(|&version| version >= 11030)
            })?
            .unwrap_or(13000),
            compute: variable("COMPUTE", "a compute capability such as 9.0", version)?.unwrap_or(9000),
            gdrcopy_version: variable("GDRCOPY", "a version from 2.0 to 2.6", |text| {
                version(text).filter(|version| (2000..=2060).contains(version))
            })?
            .unwrap_or(2060),
            without: variable("WITHOUT", &absences, |text| list(text, absence))?.unwrap_or_default(),
            faults: variable(
                "FAIL",
                "a list of FUNCTION=CODE, FUNCTION:N=CODE or FUNCTION:N+=CODE",
                |text| list(text, fault),
            )?
            .unwrap_or_default(),
        })
    }
}

fn variable<T>(suffix: &str, takes: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
    let name = format!("GPUSHIM_SIM_{suffix}");
    let value = std::env::var_os(&name).unwrap_or_default().to_string_lossy().to_lowercase();
    match value.trim().trim_matches(['"', '\'']).trim() {
        "" => Ok(None),
        text => parse(text).map(Some).ok_or_else(|| format!("{name} is {text:?}, but it takes {takes}")),
    }
}

fn list<T>(text: &str, item: fn(&str) -> Option<T>) -> Option<Vec<T>> {
    text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(item).collect()
}

fn size(text: &str) -> Option<u64> {
    parse_size::Config::new().with_binary().parse_size(text).ok()
}

/// Takes `12.4`, `12` or `12040`.
fn version(text: &str) -> Option<i32> {
    let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
    match (major.parse::<u16>().ok()?.into(), minor.parse::<u8>().ok()?.into()) {
        (encoded @ 1000.., 0) => Some(encoded),
        (major @ ..100, minor @ ..100_i32) => Some(major * 1000 + minor * 10),
        _ => None,
    }
}

fn is_function(name: &str) -> bool {
    (name.starts_with("cu") || name.starts_with("gdr_"))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn absence(text: &str) -> Option<String> {
    let name = text.replace("dma-buf", "dmabuf");
    (CAPABILITIES.contains(&name.as_str()) || is_function(&name)).then_some(name)
}

fn fault(text: &str) -> Option<Fault> {
    let text = text.replace(' ', "");
    let (target, code) = text.split_once('=')?;
    let (function, calls) = target.split_once(':').unwrap_or((target, "1+"));
    let first = calls.trim_end_matches('+').parse().ok().filter(|&first| first > 0)?;
    let last = if calls.ends_with('+') { u64::MAX } else { first };
    let code = code.parse().ok().filter(|&code| code != 0)?;
    is_function(function).then(|| Fault { function: function.into(), calls: first..=last, code })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_pick_all_calls_one_call_or_all_from_one_on() {
        for (text, calls) in
            [("cuinit=3", 1..=u64::MAX), ("cuinit:2 = 3", 2..=2), ("cuinit:2+=3", 2..=u64::MAX)]
        {
            assert_eq!(fault(text), Some(Fault { function: "cuinit".into(), calls, code: 3 }));
        }
        for text in ["cuinit", "cuinit=0", "cuinit:0=3", "malloc=3", "cuinit=oom"] {
            assert_eq!(fault(text), None, "{text}");
        }
    }

    #[test]
    fn versions_in_three_spellings() {
        assert_eq!(
            ["12.4", "12040", "12", "12.", "1200.4"].map(version),
            [Some(12040), Some(12040), Some(12000), None, None]
        );
    }
}
