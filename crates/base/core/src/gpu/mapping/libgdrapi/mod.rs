//! Mapping through NVIDIA's libgdrapi, which uses the gdrdrv kernel module or, from 2.6, dma-bufs.

mod pin;
mod refusal;
mod session;
mod turn;

pub(super) use self::pin::Pin;
pub use self::pin::PinOptions;
pub(in crate::gpu) use self::session::Session;
pub use self::turn::is_calling_libgdrapi;
use self::turn::take_turn;
