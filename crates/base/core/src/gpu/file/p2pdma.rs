//! Evidence that GPUDirect Storage works through the kernel's own PCI P2PDMA, which needs no nvidia-fs.

use std::path::PathBuf;
use std::{env, fs};

use crate::settings;

const GPUS: &str = "/sys/bus/pci/drivers/nvidia";
const DRIVER_PARAMETERS: &str = "/proc/driver/nvidia/params";
const CONFIGURATION: &str = "/etc/cufile.json";

/// Both the driver and cuFile have it off by default, and it needs both.
pub(super) fn is_set_up() -> bool {
    (has_peer_memory() || has_static_bar()) && is_enabled_in_cufile()
}

/// The kernel adds this folder when the driver offers a GPU's memory, which it does at its first use.
fn has_peer_memory() -> bool {
    fs::read_dir(GPUS).is_ok_and(|gpus| gpus.flatten().any(|gpu| gpu.path().join("p2pmem").is_dir()))
}

/// The driver option that NVIDIA's guide prescribes, which shows before any GPU has been used.
fn has_static_bar() -> bool {
    let parameters = fs::read_to_string(DRIVER_PARAMETERS).unwrap_or_default();
    let mut options = parameters.split(['"', ';', ' ']);
    options.any(|option| option.eq_ignore_ascii_case("RMForceStaticBar1=1"))
}

/// As in NVIDIA's library, the variable counts only if it is `true` or `false`.
fn is_enabled_in_cufile() -> bool {
    let variable = env::var("CUFILE_USE_PCIP2PDMA").ok().and_then(|value| value.to_lowercase().parse().ok());
    variable.unwrap_or_else(|| {
        let paths = settings::path("CUFILE_ENV_PATH_JSON").into_iter().chain([PathBuf::from(CONFIGURATION)]);
        let text = paths.filter(|path| path.is_file()).find_map(|path| fs::read(path).ok());
        text.is_some_and(|text| enables_it(&String::from_utf8_lossy(&text)))
    })
}

/// Whether `properties.use_pci_p2pdma` is true. Other sections have that key too, but it overrules them.
fn enables_it(configuration: &str) -> bool {
    let (mut depth, mut section, mut earlier) = (0, "", [""; 2]);
    for token in tokens(configuration) {
        match (earlier, token) {
            ([key, _], "{") if depth == 1 => (depth, section) = (2, key),
            (_, "{") => depth += 1,
            (_, "}") => depth -= 1,
            ([r#""use_pci_p2pdma""#, ":"], value) if depth == 2 && section == r#""properties""# => {
                return value == "true";
            }
            _ => {}
        }
        earlier = [earlier[1], token];
    }
    false
}

/// The strings, words and punctuation of JSON with comments.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let next = move || {
        text = text.trim_start();
        let mut is_escaped = false;
        let ends_string = |letter: char| {
            let is_end = letter == '"' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            is_end
        };
        let len = match text.chars().next()? {
            '/' if text.starts_with("//") => text.find('\n'),
            '/' if text.starts_with("/*") => text[2..].find("*/").map(|inner| inner + 4),
            '"' => text[1..].find(ends_string).map(|inner| inner + 2),
            first if first.is_ascii_alphanumeric() => {
                text.find(|letter: char| !letter.is_ascii_alphanumeric())
            }
            first => Some(first.len_utf8()),
        };
        let token;
        (token, text) = text.split_at(len.unwrap_or(text.len()));
        Some(token)
    };
    std::iter::from_fn(next).filter(|token| !token.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_key_under_properties_counts() {
        for enabling in [
            r#"{"properties":{"use_pci_p2pdma":true}}"#,
            "\u{feff}{ // {\r\n\"properties\" /* } */ : {\r\n\t\"use_pci_p2pdma\" : true // on\r\n} }",
            r#"{"logging": {"dir": "//a\"{\\"}, "properties": {"slabs": {"n": [1]}, "use_pci_p2pdma": true}}"#,
            r#"{"block": {"nvme": {"use_pci_p2pdma": false}}, "properties": {"use_pci_p2pdma": true}}"#,
        ] {
            assert!(enables_it(enabling), "{enabling}");
        }
        for other in [
            "",
            r#"{"properties": {"use_pci_p2pdma": false}, "block": {"nvme": {"use_pci_p2pdma": true}}}"#,
            r#"{"properties": {}, "block": {"use_pci_p2pdma": true}}"#,
            "{\"properties\": {\n// \"use_pci_p2pdma\": true\n}}",
            r#"{"properties": { /* "use_pci_p2pdma": true"#,
        ] {
            assert!(!enables_it(other), "{other}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn broken_text_enables_nothing(text in r#"[{}"/*\\:é\n a]{0,40}"#) {
            prop_assert!(!enables_it(&text));
        }
    }
}
