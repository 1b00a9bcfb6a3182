//! Fills, with elements of 8, 16 or 32 bits.

use gpushim_sys::cuda::*;

use super::copy::Call;
use crate::memory::Use;
use crate::outcome::{Outcome, valid};
use crate::work::{Layout, Operand, Shape, Work};

fn submit<T: Into<u32>>(
    call: Call,
    address: CUdeviceptr,
    pitch: usize,
    value: T,
    count: usize,
    height: usize,
) -> Outcome {
    let element = size_of::<T>();
    let shape = Shape { width: count.saturating_mul(element), height, depth: 1 };
    if shape.is_empty() {
        return Ok(());
    }
    valid(address.is_multiple_of(element as u64))?;
    valid(height == 1 || pitch >= shape.width && pitch.is_multiple_of(element))?;
    let destination = Operand::known(Layout { row_pitch: pitch, ..Layout::at(address) }, shape, Use::Write)?;
    let pattern = value.into().to_le_bytes()[..element].to_vec();
    call.submit(Work::Fill { destination, shape, pattern }, &[destination])
}

/// Defines the fills for one type of element.
macro_rules! fills {
    ($($element:ty: $range:ident, $range_async:ident, $rows:ident, $rows_async:ident;)*) => {$(
        pub fn $range(address: CUdeviceptr, value: $element, count: usize) -> Outcome {
            $rows(address, 0, value, count, 1)
        }

        pub fn $range_async(address: CUdeviceptr, value: $element, count: usize, stream: CUstream) -> Outcome {
            $rows_async(address, 0, value, count, 1, stream)
        }

        pub fn $rows(address: CUdeviceptr, pitch: usize, value: $element, count: usize, height: usize) -> Outcome {
            submit(Call::blocking()?, address, pitch, value, count, height)
        }

        pub fn $rows_async(
            address: CUdeviceptr, pitch: usize, value: $element, count: usize, height: usize, stream: CUstream,
        ) -> Outcome {
            submit(Call::on(stream)?, address, pitch, value, count, height)
        }
    )*};
}

fills! {
    u8: range_8, range_8_async, rows_8, rows_8_async;
    u16: range_16, range_16_async, rows_16, rows_16_async;
    u32: range_32, range_32_async, rows_32, rows_32_async;
}
