//! Link options of the shared library that a bare `cargo build` makes, which has no symbol versions.
//! The one that ships is linked by the Makefile.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo would pass `rustc-cdylib-link-arg` on, and give our soname to every cdylib that uses the crate.
    println!("cargo::rustc-link-arg=-Wl,-soname,libgpushim.so.1");
    // Worker threads and the fork handler outlive a host's `dlclose`.
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
}
