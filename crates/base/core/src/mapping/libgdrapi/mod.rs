//! Mapping through NVIDIA's libgdrapi, which uses the gdrdrv kernel module or, from 2.6, dma-bufs.

mod lock;
mod pin;
mod refusal;
mod session;

pub use self::lock::is_calling_libgdrapi;
use self::lock::lock_library;
pub(super) use self::pin::Pin;
pub use self::pin::PinOptions;
pub(crate) use self::session::Session;
