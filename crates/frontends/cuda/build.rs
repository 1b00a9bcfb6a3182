//! Gives the drop-in the driver's soname. The Makefile links it to the staged libgpushim.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1,-z,nodelete,-rpath,$ORIGIN/../..");
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
