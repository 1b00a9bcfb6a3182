//! From `gdrapi.h`.

pub enum gdr {}
pub type gdr_t = *mut gdr;
