//! The rules of each project whose wrappers libgpushim replaces, release by release.

pub mod cufile;
pub mod fabtests;
pub mod gdr;
pub mod nccl;
mod need;
pub mod nvshmem;
pub mod trtllm;
