//! Gives the drop-in libcufile's soname. The Makefile links it to the staged libgpushim.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcufile.so.0,-z,nodelete,-rpath,$ORIGIN/../..");
}
