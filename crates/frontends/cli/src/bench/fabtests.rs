//! The same upload again and again through fabtests' wrapper, as its bandwidth tests do.

use anyhow::{Result, ensure};
use gpushim::abi::fabtests::{ft_cuda_copy_to_hmem, ft_cuda_init};
use indicatif::ProgressBar;

use super::MIB;
use super::parallel::{check_equal, fill_with_pattern};
use super::plain::{Plain, clear};
use super::race::{Race, Row, Way, timed};

const REPEATS: u32 = 10;

pub fn measure(plain: &Plain, max_size: usize, progress: &ProgressBar) -> Result<Row> {
    let bytes = max_size.min(16 * MIB);
    let (device, mut source, mut back) = (plain.device_buffer(bytes)?, vec![0; bytes], vec![0; bytes]);
    fill_with_pattern(0, &mut source);
    ensure!(ft_cuda_init() == 0, "ft_cuda_init failed");
    let (range, ordinal) = (device.range(), plain.device.ordinal() as u64);
    let upload = |way| {
        if way == Way::Plain {
            return plain.upload(range, &source).and(plain.synchronize());
        }
        // SAFETY: both ends are that long.
        let code =
            unsafe { ft_cuda_copy_to_hmem(ordinal, range.address() as _, source.as_ptr().cast(), bytes) };
        ensure!(code == 0, "ft_cuda_copy_to_hmem failed with {code}");
        Ok(())
    };
    Race { work: "ft_cuda_*, repeated", bytes, rounds: 15, ways: &[Way::Plain, Way::Gpushim] }.run(
        progress,
        |way| {
            clear(range)?;
            let time = timed(|| (0..REPEATS).try_for_each(|_| upload(way)))?;
            plain.download(&mut back, range)?;
            check_equal(&back, &source, 0).map(|()| time / REPEATS)
        },
    )
}
