//! Warns of variables that look like settings, but are none.

use std::env;

use super::*;

const PREFIX: &str = "GPUSHIM_";

/// Lists the names that the `gpushim` command has warned of, so that its descendants do not repeat it.
const WARNED: &str = "GPUSHIM_PRIVATE_WARNED";

const SETTINGS: &[&str] = &[
    CUFILE_WAIT.variable,
    DEVICE.variable,
    FILE_ROUTE.variable,
    GDR.variable,
    LOG.variable,
    NCCL_VERSION.variable,
    NVSHMEM_SLOTS.variable,
    REPORT.variable,
    SMALLEST_COPY.variable,
    STAGING.variable,
    THREADS.variable,
    "GPUSHIM_LIBCUDA",
    "GPUSHIM_LIBCUFILE",
    "GPUSHIM_LIBGDRAPI",
    "GPUSHIM_LIBNVML",
    "GPUSHIM_SIMULATED",
    "GPUSHIM_TRACE",
    "GPUSHIM_SIM_COMPUTE",
    "GPUSHIM_SIM_CUDA",
    "GPUSHIM_SIM_DEVICES",
    "GPUSHIM_SIM_FAIL",
    "GPUSHIM_SIM_GDRCOPY",
    "GPUSHIM_SIM_LATE_UPLOADS",
    "GPUSHIM_SIM_LEAKS",
    "GPUSHIM_SIM_MEMORY",
    "GPUSHIM_SIM_SKIP_KERNELS",
    "GPUSHIM_SIM_TRACE",
    "GPUSHIM_SIM_WATCHDOG",
    "GPUSHIM_SIM_WITHOUT",
];

/// How builds and module files end their own variables for any package.
const FOR_BUILDS: &[&str] =
    &["CFLAGS", "DIR", "HOME", "INCLUDE", "LIB", "LIBS", "PATH", "PREFIX", "ROOT", "VERSION"];

pub(crate) fn warn() {
    let warned = env::var(WARNED).unwrap_or_default();
    for name in names().filter(|name| !warned.split('=').any(|earlier| earlier == name)) {
        log::warn!("there is no setting {name}; the nearest is {}", nearest(&name));
    }
}

/// A variable and its value that keep descendants from repeating this process's warnings, if it has any.
pub fn note_for_descendants() -> Option<(&'static str, String)> {
    let names: Vec<String> = names().collect();
    // No name can hold this separator.
    (!names.is_empty() && log::log_enabled!(log::Level::Warn)).then(|| (WARNED, names.join("=")))
}

fn names() -> impl Iterator<Item = String> {
    env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| is_misspelt(name))
}

fn is_misspelt(name: &str) -> bool {
    // The simulator refuses its own unknown names, and says which is nearest.
    if SETTINGS.contains(&name) || name.starts_with("GPUSHIM_SIM_") || name.starts_with("GPUSHIM_PRIVATE_") {
        return false;
    }
    let name = name.to_ascii_uppercase();
    let is_setting_in_other_case = SETTINGS.contains(&name.as_str());
    let is_for_builds = name.rsplit('_').next().is_some_and(|last| FOR_BUILDS.contains(&last));
    name.starts_with(PREFIX) && (is_setting_in_other_case || !is_for_builds)
}

/// A word that is missing or extra is a likelier slip than several wrong letters.
fn nearest(name: &str) -> &'static str {
    let name = name.to_ascii_uppercase();
    let typed = &name[PREFIX.len()..];
    let distance = |setting: &&str| {
        let known = &setting[PREFIX.len()..];
        let edits = strsim::osa_distance(typed, known);
        let shares_a_word = typed.split('_').any(|word| known.split('_').any(|other| other == word));
        (edits > 2, edits > 2 && !shares_a_word, edits)
    };
    SETTINGS.iter().copied().min_by_key(distance).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_lead_to_the_setting_that_was_meant() {
        for (typed, meant) in [
            ("GPUSHIM_THREAD", "THREADS"),
            ("GPUSHIM_NUM_THREADS", "THREADS"),
            ("gpushim_threads", "THREADS"),
            ("gpushim_nccl_version", "NCCL_VERSION"),
            ("GPUSHIM_LOG_LEVEL", "LOG"),
            ("GPUSHIM_ROUTE", "FILE_ROUTE"),
            ("GPUSHIM_LIB_CUDA", "LIBCUDA"),
            ("GPUSHIM_STAGNIG", "STAGING"),
            ("GPUSHIM_SKIP_KERNELS", "SIM_SKIP_KERNELS"),
        ] {
            assert!(is_misspelt(typed), "{typed}");
            assert_eq!(nearest(typed), format!("{PREFIX}{meant}"));
        }
    }

    #[test]
    fn other_peoples_variables_pass() {
        for name in ["GPUSHIM_ROOT", "gpushim_DIR", "GPUSHIM_INCLUDE_DIR", "GPUSHIM", "PATH", "GPUSHIMé"] {
            assert!(!is_misspelt(name), "{name}");
        }
    }
}
