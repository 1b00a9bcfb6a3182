//! What the driver and NVML both say about a GPU. Each is known by its index on the machine.

/// The name of every simulated GPU.
pub const NAME: &str = "gpushim simulated GPU";

/// No real device is in it, so that nobody finds a simulated one in sysfs. The bus number is the index.
pub const PCI_DOMAIN: i32 = 0xffff;

/// Its UUID.
pub fn uuid(index: usize) -> [u8; 16] {
    let mut bytes = *b"gpushim-sim-gpu?";
    bytes[15] = index as u8;
    bytes
}

/// Its UUID as NVML prints it.
pub fn uuid_text(index: usize) -> String {
    let digits = format!("{:032x}", u128::from_be_bytes(uuid(index)));
    ["GPU", &digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-")
}

/// The index in `domain:bus:device.function`, in which the function may be left out. The outer `None` is for
/// text of another form, and the inner one for an address that no simulated GPU could have.
pub fn index_at_pci_address(address: &str) -> Option<Option<usize>> {
    let fields = address.split([':', '.']).map(|field| i32::from_str_radix(field, 16).ok());
    match fields.collect::<Option<Vec<_>>>()?[..] {
        [PCI_DOMAIN, bus, 0, 0] | [PCI_DOMAIN, bus, 0] => Some(bus.try_into().ok()),
        [_, _, _, _] | [_, _, _] => Some(None),
        _ => None,
    }
}
