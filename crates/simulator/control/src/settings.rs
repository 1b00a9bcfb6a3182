//! The `GPUSHIM_SIM_*` variables. `docs/simulator.md` describes them.

use crate::library::Library;
use crate::parse::{self, CAPABILITIES, Fault, Leaks};
use crate::sync::Published;
use crate::system::complain;

const PREFIX: &str = "GPUSHIM_SIM_";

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
    /// What to do at exit about resources that are left.
    pub leaks: Leaks,
    /// Whether to print each piece of work when it is queued, captured and run.
    pub trace: bool,
    /// Whether a blocking copy from pageable memory returns with its bytes staged, but not yet on the device.
    pub late_uploads: bool,
    /// Whether kernel launches are skipped and counted. Otherwise they fail.
    pub skip_kernels: bool,
    /// Whether queued work that nobody has waited for runs after a while.
    pub watchdog: bool,
    without: Vec<String>,
    pub(crate) faults: Vec<Fault>,
}

/// The settings, or the complaint about a bad one, which has been printed.
pub fn settings() -> Result<&'static Settings, &'static str> {
    static SETTINGS: Published<Result<Settings, String>> = Published::new();
    let (settings, is_new) = SETTINGS.get(|_| true, Settings::read);
    if is_new && let Err(complaint) = settings {
        complain(complaint);
    }
    settings.as_ref().map_err(String::as_str)
}

impl Settings {
    /// The compute capability's major and minor number.
    pub fn compute_capability(&self) -> (i32, i32) {
        (self.compute / 1000, self.compute % 1000 / 10)
    }

    /// Whether a capability or a function has been left in.
    pub fn has(&self, name: &str) -> bool {
        !self.without.iter().any(|absent| absent.eq_ignore_ascii_case(name))
    }

    /// Whether `gates` has each function of `library` that the settings name. If not, this complains:
    /// a misspelt fault would never strike, and the test that wants it would pass for no reason.
    pub fn fit(&self, library: Library, gates: impl Iterator<Item: AsRef<str>> + Clone) -> bool {
        let faults = self.faults.iter().map(|fault| ("FAIL", &fault.function));
        let unknown = faults.chain(self.without.iter().map(|name| ("WITHOUT", name))).find(|(_, name)| {
            Library::of(name) == Some(library)
                && !gates.clone().any(|gate| gate.as_ref().eq_ignore_ascii_case(name))
        });
        if let Some((suffix, name)) = unknown {
            complain(&format!("{PREFIX}{suffix} names {name}, which is not a simulated function"));
        }
        unknown.is_none()
    }

    pub(crate) fn read() -> Result<Self, String> {
        let absences = format!("a list of function names and of {}", CAPABILITIES.join(", "));
        let faults = "a list of FUNCTION=CODE, FUNCTION:N=CODE or FUNCTION:N+=CODE, \
                      where CODE is a number other than 0, or a name such as CUDA_ERROR_OUT_OF_MEMORY";
        let mut variables = Variables::default();
        let settings = Self {
            devices: variables.get("DEVICES", "a number up to 64", 2, |text| {
                text.parse().ok().filter(|&count| count <= 64)
            })?,
            memory: variables.get("MEMORY", "a size from 2M on, such as 16G", 16 << 30, |text| {
                parse::size(text).filter(|&bytes| bytes >= 2 << 20)
            })?,
            cuda_version: variables.get(
                "CUDA",
                "a CUDA version from 11.3 on, such as 12.4",
                13000,
                |text| parse::version(text).filter(|&version| version >= 11030),
            )?,
            compute: variables.get(
                "COMPUTE",
                "a compute capability such as 9.0",
                9000,
                parse::compute_capability,
            )?,
            gdrcopy_version: variables.get("GDRCOPY", "a version from 2.0 to 2.6", 2060, |text| {
                parse::version(text).filter(|version| (2000..=2060).contains(version))
            })?,
            leaks: variables.get("LEAKS", "off, report or fail", Leaks::Ignore, parse::leaks)?,
            trace: variables.get("TRACE", "on or off", false, parse::switch)?,
            late_uploads: variables.get("LATE_UPLOADS", "on or off", false, parse::switch)?,
            skip_kernels: variables.get("SKIP_KERNELS", "on or off", false, parse::switch)?,
            watchdog: variables.get("WATCHDOG", "on or off", true, parse::switch)?,
            without: variables.get("WITHOUT", &absences, Vec::new(), parse::absences)?,
            faults: variables.get("FAIL", faults, Vec::new(), parse::faults)?,
        };
        variables.refuse_others().map(|()| settings)
    }
}

/// The suffixes of the variables that have been read.
#[derive(Default)]
struct Variables(Vec<&'static str>);

impl Variables {
    fn get<T>(
        &mut self,
        suffix: &'static str,
        takes: &str,
        default: T,
        parse: fn(&str) -> Option<T>,
    ) -> Result<T, String> {
        self.0.push(suffix);
        let value = std::env::var_os(format!("{PREFIX}{suffix}")).unwrap_or_default();
        match value.to_string_lossy().trim().trim_matches(['"', '\'']).trim() {
            "" => Ok(default),
            text => parse(&text.to_lowercase())
                .ok_or_else(|| format!("{PREFIX}{suffix} is {text:?}, but it takes {takes}")),
        }
    }

    fn refuse_others(&self) -> Result<(), String> {
        let mut names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let unknown = names.find_map(|name| {
            name.strip_prefix(PREFIX).filter(|suffix| !self.0.contains(suffix)).map(str::to_owned)
        });
        let Some(unknown) = unknown else { return Ok(()) };
        let likeness = |known: &str| strsim::jaro_winkler(&unknown.to_uppercase(), known);
        let nearest = self.0.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
        Err(format!("there is no setting {PREFIX}{unknown}; the nearest is {PREFIX}{nearest}"))
    }
}
