//! A stream's wait for a word of memory.

use std::fmt;

use gpushim_sys::cuda::*;

use super::operand::{Operand, Shape};
use crate::outcome::Outcome;

#[derive(Clone, Copy)]
pub struct ValueWait {
    pub source: Operand,
    pub width: usize,
    pub value: u64,
    pub comparison: CUstreamWaitValue_flags,
}

impl ValueWait {
    pub(super) fn is_over(self) -> Outcome<bool> {
        let mut word = [0; 8];
        word[..self.width].copy_from_slice(&self.source.read(Shape::row(self.width))?);
        // With the words at the top of 64 bits, one comparison serves both widths.
        let shift = 64 - 8 * self.width;
        let (found, value) = (u64::from_le_bytes(word) << shift, self.value << shift);
        Ok(match self.comparison {
            CU_STREAM_WAIT_VALUE_EQ => found == value,
            CU_STREAM_WAIT_VALUE_AND => found & value != 0,
            CU_STREAM_WAIT_VALUE_NOR => !(found | value) >> shift != 0,
            _ => found.wrapping_sub(value) as i64 >= 0,
        })
    }
}

impl fmt::Display for ValueWait {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let verb = match self.comparison {
            CU_STREAM_WAIT_VALUE_EQ => "equals",
            CU_STREAM_WAIT_VALUE_AND => "shares a set bit with",
            CU_STREAM_WAIT_VALUE_NOR => "shares a clear bit with",
            _ => "reaches",
        };
        write!(formatter, "wait until {} {verb} {:#x}", self.source, self.value)
    }
}
