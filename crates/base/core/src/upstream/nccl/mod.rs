//! What NCCL's `misc/cudawrap.cc` does, in NCCL 2.18 to 2.32.

mod batch;
mod conf;
mod features;
mod functions;
mod release;

pub use batch::queue_memory_operations;
pub use features::{Header, Variables, cumem, cumem_host, cumem_suits_rdma, initialise, requires_gdrcopy};
