//! The memory of the devices, and the host memory that the driver knows.

mod allocation;
mod arena;
mod hints;
mod hold;
mod location;
mod pages;
mod physical;
mod place;
mod pool;
mod space;
mod ticket;

pub use self::allocation::{Access, Allocation, Shareable, Use};
pub use self::arena::used_bytes;
pub use self::hints::{Hints, PageHints};
pub use self::hold::Hold;
pub use self::location::Location;
pub use self::pages::{Pages, fault_in};
pub use self::physical::{Extent, Physical};
pub use self::place::{Memory, Place};
pub use self::pool::{Pool, PoolKind};
pub use self::space::{
    GPU_PAGE, Region, RegionKind, Reservation, SPACE, Space, Tenancy, Window, count, end_context, whole_pages,
};
pub use self::ticket::{Foreign, Ticket};
