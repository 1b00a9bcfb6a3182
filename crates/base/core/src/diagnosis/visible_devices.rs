//! Values of `CUDA_VISIBLE_DEVICES` that hide GPUs.
//!
//! The driver reads the list up to the first entry that names no GPU, so only a bad first entry hides them all.

use super::machine::{self, quote};
use super::{FailedStart, nodes};
use crate::Diagnosis;

const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
const NEXT_STEP: &str = "unset CUDA_VISIBLE_DEVICES to use every GPU; it takes GPU numbers counted from 0, \
                         or UUIDs from `nvidia-smi -L`, with commas between them";

#[derive(Debug, PartialEq, Eq)]
enum Entry<'a> {
    Number(u64),
    /// The start of a GPU's UUID.
    Gpu(&'a str),
    MigInstance(&'a str),
    Invalid(&'a str),
}

fn entries(list: &str) -> impl Iterator<Item = Entry<'_>> {
    list.split(',').map(str::trim).map(|entry| {
        // As with `strtol`, whatever follows the digits is ignored.
        let unsigned = entry.strip_prefix('+').unwrap_or(entry);
        match &unsigned[..unsigned.bytes().take_while(u8::is_ascii_digit).count()] {
            "" if entry.starts_with("GPU-") => Entry::Gpu(entry),
            "" if entry.starts_with("MIG-") => Entry::MigInstance(entry),
            "" => Entry::Invalid(entry),
            digits => Entry::Number(digits.parse().unwrap_or(u64::MAX)),
        }
    })
}

fn hides_every_gpu(list: &str, reason: &str) -> Diagnosis {
    let evidence = format!("it is {}, {reason}", quote(list));
    Diagnosis::new("visible_devices", format!("{VARIABLE} hides every GPU"), evidence, NEXT_STEP)
}

pub(super) fn names_no_gpu(_: &FailedStart) -> Option<Diagnosis> {
    let list = machine::variable(VARIABLE)?;
    let reason = match entries(&list).next()? {
        _ if list.trim().is_empty() => "and an empty list is not the same as an unset variable".into(),
        Entry::Invalid(entry) if entry.eq_ignore_ascii_case("all") => {
            "a word that only NVIDIA_VISIBLE_DEVICES and `docker run --gpus` take".into()
        }
        Entry::Invalid(entry) if entry.starts_with(['"', '\'', '[', '(']) => {
            "and the quote or bracket is part of the value".into()
        }
        Entry::Invalid(_) => "which does not start with a GPU's number or UUID".into(),
        Entry::Gpu(start) => {
            let known = known_uuids().filter(|known| !known.iter().any(|uuid| uuid.starts_with(start)))?;
            format!("and no GPU in /proc/driver/nvidia/gpus has that UUID (the first has {})", known[0])
        }
        Entry::Number(_) | Entry::MigInstance(_) => return None,
    };
    Some(hides_every_gpu(&list, &reason))
}

/// Those of all GPUs, if that can be told. The kernel module shows question marks for a GPU that it has not started.
fn known_uuids() -> Option<Vec<String>> {
    Some(machine::of_each_gpu("GPU UUID")).filter(|known| !known.is_empty() && !known.concat().contains('?'))
}

pub(super) fn unchecked_entry(_: &FailedStart) -> Option<Diagnosis> {
    let list = machine::variable(VARIABLE)?;
    let reason = match entries(&list).next()? {
        Entry::Number(1..) if nodes::usable_gpus() == 0 => {
            "and /dev does not show that there are so many GPUs"
        }
        Entry::Gpu(_) if known_uuids().is_none() => "and /proc does not show that a GPU has that UUID",
        Entry::MigInstance(_) => "which names a MIG instance that may be gone, or closed to this process",
        _ => return None,
    };
    Some(hides_every_gpu(&list, reason).unproven())
}

pub(super) fn number_too_high(_: &FailedStart) -> Option<Diagnosis> {
    let list = machine::variable(VARIABLE)?;
    let Entry::Number(number @ 1..) = entries(&list).next()? else { return None };
    match nodes::usable_gpus() as u64 {
        0 => None,
        1 => Some(hides_every_gpu(&list, "but this process can open only one GPU, whose number is 0")),
        count if number >= count => {
            let reason =
                format!("but this process can open {count} GPUs, whose numbers are 0 to {}", count - 1);
            Some(hides_every_gpu(&list, &reason))
        }
        _ => None,
    }
}

pub(super) fn repeats_a_gpu(_: &FailedStart) -> Option<Diagnosis> {
    const MOST_GPUS: usize = 256;
    let list = machine::variable(VARIABLE)?;
    let is_valid = |entry: &Entry| !matches!(entry, Entry::Invalid(_));
    let named: Vec<_> = entries(&list).take_while(is_valid).take(MOST_GPUS).collect();
    named.iter().enumerate().any(|(index, entry)| named[..index].contains(entry)).then(|| {
        Diagnosis::new(
            "visible_devices",
            format!("{VARIABLE} names a GPU twice"),
            format!("it is {}", quote(&list)),
            "name each GPU once, or unset the variable",
        )
    })
}

pub(super) fn summary() -> String {
    let value = machine::variable(VARIABLE);
    format!("{VARIABLE} is {}", value.map_or("not set".into(), |list| quote(&list)))
}

/// What `CUDA_VISIBLE_DEVICES` has to do with there being just `visible` GPUs, if it is set.
pub fn hidden_gpus(visible: usize) -> Option<String> {
    let list = machine::variable(VARIABLE)?;
    let ignored = list.split(',').nth(visible).filter(|entry| !entry.trim().is_empty());
    let effect = ignored.map_or("and the GPUs that it names are numbered anew from 0".into(), |entry| {
        format!("and the driver ignores that list from {} on", quote(entry))
    });
    Some(format!("{VARIABLE} is {}, {effect}", quote(&list)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_as_the_driver_reads_them() {
        use Entry::*;
        let read: Vec<_> = entries(" 0,1x,2 3,+4,99999999999999999999,-1,,GPU-8a,MIG-7,gpu0,٣").collect();
        let numbers = [0, 1, 2, 4, u64::MAX].map(Number);
        let others =
            [Invalid("-1"), Invalid(""), Gpu("GPU-8a"), MigInstance("MIG-7"), Invalid("gpu0"), Invalid("٣")];
        assert_eq!(read, numbers.into_iter().chain(others).collect::<Vec<_>>());
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_value_is_quoted_on_one_short_line(value in "(?s).{0,300}") {
            let message = hides_every_gpu(&value, "").to_string();
            assert!(message.len() < 1500 && !message.contains('\n') && entries(&value).count() > 0, "{message}");
        }
    }
}
