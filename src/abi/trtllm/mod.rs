//! What the TensorRT-LLM adapters under `include/gpushim/compat/` need beyond the other families.

mod driver;
pub mod gdrcopy;
