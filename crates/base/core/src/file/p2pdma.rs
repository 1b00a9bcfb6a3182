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
    let parsed =
        jsonc_parser::parse_to_value(configuration.trim_start_matches('\u{feff}'), &Default::default());
    let Ok(Some(jsonc_parser::JsonValue::Object(sections))) = parsed else { return false };
    sections.get_object("properties").and_then(|properties| properties.get_boolean("use_pci_p2pdma"))
        == Some(true)
}

#[cfg(test)]
mod tests {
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
}
