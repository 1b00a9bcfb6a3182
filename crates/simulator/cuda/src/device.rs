//! Which of the machine's GPUs a process sees, and in what order.

use gpushim_sim_control::{Published, identity};
use gpushim_sys::cuda::*;

use crate::outcome::Outcome;
use crate::process::machine;

/// The index on the machine of each device.
fn visible() -> Outcome<&'static [usize]> {
    static VISIBLE: Published<Outcome<Vec<usize>>> = Published::new();
    let count = machine()?.devices;
    let read = || match std::env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(list) => choose(&list.to_string_lossy(), count),
        None => Ok((0..count).collect()),
    };
    VISIBLE.get(|_| true, read).0.as_deref().map_err(|code| *code)
}

/// An entry is an index or the start of a UUID. The list ends before the first that names no GPU.
fn choose(list: &str, count: usize) -> Outcome<Vec<usize>> {
    let gpu_of = |entry: &str| {
        if entry.starts_with("GPU-") {
            let mut matching = (0..count).filter(|&index| identity::uuid_text(index).starts_with(entry));
            return matching.next().filter(|_| matching.next().is_none());
        }
        let digits = entry.split(|character: char| !character.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|&index| index < count)
    };
    let mut chosen = Vec::new();
    for index in list.split(',').map_while(|entry| gpu_of(entry.trim())) {
        if chosen.contains(&index) {
            return Err(CUDA_ERROR_INVALID_DEVICE);
        }
        chosen.push(index);
    }
    Ok(chosen)
}

pub fn count() -> Outcome<usize> {
    Ok(visible()?.len())
}

/// A device's index on the machine, on which all processes agree.
pub fn index(device: CUdevice) -> Outcome<usize> {
    visible()?.get(device as usize).copied().ok_or(CUDA_ERROR_INVALID_DEVICE)
}

pub fn with_index(index: usize) -> Outcome<CUdevice> {
    let position = visible()?.iter().position(|&visible| visible == index);
    position.map(|position| position as CUdevice).ok_or(CUDA_ERROR_INVALID_DEVICE)
}

pub fn check(device: CUdevice) -> Outcome<CUdevice> {
    index(device).map(|_| device)
}

pub fn can_reach(from: CUdevice, to: CUdevice) -> Outcome<bool> {
    Ok(check(from)? != check(to)? && machine()?.has("peer"))
}
