//! A transfer through pinned memory. Threads move pieces between the outer end and the ring, and the bus moves them
//! between the ring and the device.

mod bus;
mod job;
mod pipeline;
mod read_ahead;
mod slabs;

pub(super) use self::job::Job;
