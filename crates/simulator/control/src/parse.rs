//! The values of the settings. Each function takes trimmed, lower-case text.

use std::ops::RangeInclusive;

use gpushim_sys::{cuda, cudart, cufile, nvml};

use crate::library::Library;

pub(crate) const CAPABILITIES: &[&str] = &["dmabuf", "gdrcopy", "gds", "ipc", "peer", "rdma", "vmm"];

/// What libgdrapi and libcufile can plausibly fail with.
const ERRNO_NAMES: &[(&str, i32)] = &[
    ("eperm", libc::EPERM),
    ("eio", libc::EIO),
    ("ebadf", libc::EBADF),
    ("eagain", libc::EAGAIN),
    ("enomem", libc::ENOMEM),
    ("eacces", libc::EACCES),
    ("enodev", libc::ENODEV),
    ("einval", libc::EINVAL),
    ("enospc", libc::ENOSPC),
    ("eopnotsupp", libc::EOPNOTSUPP),
];

/// The values of `GPUSHIM_SIM_LEAKS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaks {
    /// Keep no record.
    Ignore,
    /// List them.
    Report,
    /// List them, and turn a successful exit into a failure.
    Fail,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) function: String,
    /// Counted from 1.
    pub(crate) calls: RangeInclusive<u64>,
    pub(crate) code: i32,
}

pub(crate) fn size(text: &str) -> Option<u64> {
    parse_size::Config::new().with_binary().parse_size(text).ok()
}

/// Takes `12.4`, `12.4.1`, `12` or `12040`.
pub(crate) fn version(text: &str) -> Option<i32> {
    let parts: Option<Vec<u16>> =
        text.trim_start_matches('v').split('.').map(|part| part.parse().ok()).collect();
    let encoded = |major: u16, minor: u16| i32::from(major) * 1000 + i32::from(minor) * 10;
    match parts?[..] {
        [whole @ (1000..)] => Some(whole.into()),
        [major @ 0..100] => Some(encoded(major, 0)),
        [major @ 0..100, minor @ 0..100] | [major @ 0..100, minor @ 0..100, _] => Some(encoded(major, minor)),
        _ => None,
    }
}

/// Takes `9.0`, `9`, `90`, `sm_90` or `sm_90a`.
pub(crate) fn compute_capability(text: &str) -> Option<i32> {
    // The letter selects instructions for the compiler, and is no property of a device.
    let text = text.strip_suffix(['a', 'f']).unwrap_or(text);
    match text.trim_start_matches("sm_").parse::<u16>() {
        Ok(joined @ 20..1000) => version(&format!("{}.{}", joined / 10, joined % 10)),
        _ => version(text),
    }
}

pub(crate) fn switch(text: &str) -> Option<bool> {
    match text {
        "0" | "off" | "false" | "no" => Some(false),
        "1" | "on" | "true" | "yes" => Some(true),
        _ => None,
    }
}

pub(crate) fn leaks(text: &str) -> Option<Leaks> {
    match text {
        "report" => Some(Leaks::Report),
        "fail" => Some(Leaks::Fail),
        _ => switch(text).map(|on| if on { Leaks::Report } else { Leaks::Ignore }),
    }
}

/// NVIDIA's functions go by their documented names, which have no `_v2` and no `_ptsz`.
fn function(text: &str) -> Option<String> {
    let is_identifier = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if Library::of(text).filter(|_| is_identifier)? == Library::Gdrapi {
        return Some(text.into());
    }
    let text = ["_ptds", "_ptsz"].iter().find_map(|form| text.strip_suffix(form)).unwrap_or(text);
    let revised = text.rsplit_once("_v").filter(|(_, revision)| revision.parse::<u8>().is_ok());
    Some(revised.map_or(text, |(name, _)| name).into())
}

pub(crate) fn absences(text: &str) -> Option<Vec<String>> {
    let absence = |word: &str| {
        let plain = word.replace(['-', '_'], "");
        if CAPABILITIES.contains(&plain.as_str()) { Some(plain) } else { function(word) }
    };
    text.split([',', ';', ' ', '\n']).filter(|word| !word.is_empty()).map(absence).collect()
}

/// A number, or a name such as `CUDA_ERROR_OUT_OF_MEMORY`, `out_of_memory`, `cudaErrorNoDevice` or `ENOMEM`.
fn code(text: &str) -> Option<i32> {
    let is_named = |name: &str| name == text || name.strip_prefix("cuda_error_") == Some(text);
    let in_registry = || {
        let libraries = [cuda::RESULT_CODES, cudart::RESULT_CODES, nvml::RESULT_CODES, cufile::RESULT_CODES];
        libraries.into_iter().flatten().find(|(_, name)| is_named(&name.to_string_lossy().to_lowercase()))
    };
    let in_errno = || ERRNO_NAMES.iter().find(|(name, _)| *name == text).map(|(_, value)| *value);
    text.parse()
        .ok()
        .or_else(|| in_registry().map(|(code, _)| *code as i32))
        .or_else(in_errno)
        .filter(|&code| code != 0)
}

fn fault(text: &str) -> Option<Fault> {
    let (target, result) = text.split_once('=')?;
    let (name, calls) = target.split_once(':').unwrap_or((target, "1+"));
    let (first, last) = calls.trim().strip_suffix('+').map_or((calls, None), |first| (first, Some(u64::MAX)));
    let first = first.trim().parse().ok().filter(|&first| first > 0)?;
    Some(Fault {
        function: function(name.trim())?,
        calls: first..=last.unwrap_or(first),
        code: code(result.trim())?,
    })
}

pub(crate) fn faults(text: &str) -> Option<Vec<Fault>> {
    text.split([',', ';', '\n']).filter(|part| !part.trim().is_empty()).map(fault).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn faults_pick_all_calls_one_call_or_all_from_one_on() {
        for (text, calls) in [
            ("cuinit=3", 1..=u64::MAX),
            ("cuinit:2 = not_initialized", 2..=2),
            ("cuinit_v2:2+=cudaerrorinitializationerror", 2..=u64::MAX),
        ] {
            assert_eq!(fault(text), Some(Fault { function: "cuinit".into(), calls, code: 3 }));
        }
        assert_eq!(
            fault("gdr_map_v2=enomem").map(|it| (it.function, it.code)),
            Some(("gdr_map_v2".into(), 12))
        );
        for text in [
            "cuinit",
            "cuinit=0",
            "cuinit=cuda_success",
            "cuinit:0=3",
            "malloc=3",
            "cuinit=oom",
            "cuinit=1 2",
        ] {
            assert_eq!(fault(text), None, "{text}");
        }
    }

    #[test]
    fn malformed_versions_are_refused() {
        assert_eq!(["12.", ".4", "1200.4", "12.100", "12.4.1.1", "120", "-12"].map(version), [None; 7]);
    }

    #[test]
    fn capabilities_in_any_spelling() {
        assert_eq!(absences("dma-buf dma_buf;gds,").unwrap(), ["dmabuf", "dmabuf", "gds"]);
        assert_eq!(absences("dmabuf, kernels"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_spelling_of_a_version_agrees(major in 2..20, minor in 0..10, patch in 0..200) {
            let encoded: i32 = major * 1000 + minor * 10;
            for text in [format!("{major}.{minor}"), format!("v{major}.{minor}.{patch}"), encoded.to_string()] {
                prop_assert_eq!(version(&text), Some(encoded));
            }
            for text in [format!("{major}.{minor}"), format!("sm_{major}{minor}"), format!("sm_{major}{minor}a"), format!("{major}{minor}")] {
                prop_assert_eq!(compute_capability(&text), Some(encoded));
            }
        }

        #[test]
        fn a_written_list_of_faults_reads_back(
            wanted in prop::collection::vec(("cu[a-z]{1,12}", 1..u64::MAX, any::<bool>(), 1..cudart::RESULT_CODES.len()), 0..6),
            gap in " {0,2}",
            separator in "[,;\n]",
        ) {
            let (mut text, mut expected) = (String::new(), Vec::new());
            for (function, first, onward, index) in wanted {
                let (plus, last) = if onward { ("+", u64::MAX) } else { ("", first) };
                let (code, name) = cudart::RESULT_CODES[index];
                let name = name.to_string_lossy().to_lowercase();
                let result = if first % 2 == 0 { name } else { code.to_string() };
                text += &format!("{gap}{function}{gap}:{gap}{first}{plus}{gap}={gap}{result}{gap}{separator}");
                expected.push(Fault { function, calls: first..=last, code: code as i32 });
            }
            prop_assert_eq!(faults(&text), Some(expected));
        }

        #[test]
        fn whatever_is_accepted_makes_sense(text in "(cu|gdr_|é|_v|[:=+.,-]|[0-9]{1,7}| |:0|=2){0,8}") {
            for fault in faults(&text).unwrap_or_default() {
                prop_assert!(fault.code != 0 && *fault.calls.start() > 0 && !fault.calls.is_empty());
                prop_assert!(Library::of(&fault.function).is_some());
            }
            prop_assert!(absences(&text).unwrap_or_default().iter().all(|name| Library::of(name).is_some()));
            prop_assert!([version(&text), compute_capability(&text)].iter().flatten().all(|it| (0..100_000).contains(it)));
        }
    }
}
