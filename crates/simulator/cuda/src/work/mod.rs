//! What a stream can be asked to do, as data that can be queued, captured, replayed and printed.

mod operand;
mod piece;
mod user_object;
mod wait;

pub use self::operand::{Layout, Operand, Shape};
pub use self::piece::Work;
pub use self::user_object::{References, UserObject};
pub use self::wait::ValueWait;
