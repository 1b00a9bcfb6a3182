//! What TensorRT-LLM's `cudaDriverWrapper.cpp` does besides forwarding: it logs each extended launch.

use std::ffi::{c_int, c_uint};
use std::fmt::Write;

use gpushim_sys::cuda::*;

/// The shape and attributes of a kernel launch, in one line.
///
/// # Safety
/// `config` is null, or a configuration whose attributes are null or as many as it says.
pub unsafe fn describe_launch(config: *const CUlaunchConfig) -> String {
    // SAFETY: the caller's promise.
    let Some(config) = (unsafe { config.as_ref() }) else { return "no configuration".into() };
    let grid = [config.gridDimX, config.gridDimY, config.gridDimZ];
    let block = [config.blockDimX, config.blockDimY, config.blockDimZ];
    let mut text = format!(
        "grid {grid:?}, block {block:?}, {} bytes shared, stream {:p}",
        config.sharedMemBytes, config.hStream
    );
    for index in 0..if config.attrs.is_null() { 0 } else { config.numAttrs as usize } {
        // SAFETY: as above. Only the words that an attribute's kind defines are read.
        let _ = unsafe {
            let attribute = config.attrs.add(index);
            let words = (&raw const (*attribute).value).cast::<c_int>();
            match (*attribute).id {
                CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                    write!(text, ", cluster {:?}", *words.cast::<[c_uint; 3]>())
                }
                CU_LAUNCH_ATTRIBUTE_PRIORITY => write!(text, ", priority {}", *words),
                CU_LAUNCH_ATTRIBUTE_COOPERATIVE => write!(text, ", cooperative {}", *words),
                other => write!(text, ", attribute {other}"),
            }
        };
    }
    text
}
