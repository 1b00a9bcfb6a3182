//! A simulated `libcufile.so.0`: opening the driver, registering files, and plain reads and writes.
//!
//! It has the real one's bad habits: it leaves `cufile.log` in the working folder, and closes
//! standard input when it fails to start.

mod exports;
mod files;
