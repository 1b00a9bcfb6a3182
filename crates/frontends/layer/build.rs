//! The Makefile links this library to the staged libgpushim.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-rpath,$ORIGIN/../..");
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
