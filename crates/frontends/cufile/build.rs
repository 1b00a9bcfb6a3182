//! Gives the drop-in libcufile's soname. The Makefile links it to the staged libgpushim.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcufile.so.0,-z,nodelete,-rpath,$ORIGIN/../..");
    // With its own unwinder, it does not load the system's libgcc_s ahead of a program's newer one.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
