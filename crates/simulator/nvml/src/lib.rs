//! A simulated `libnvidia-ml.so.1`: start-up, and the names, memory and processes of the GPUs.
//!
//! Each process has its own simulated GPUs, so only the caller's use of them shows.

mod devices;
mod exports;
mod links;
mod system;
