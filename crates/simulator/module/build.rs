//! Gives the simulator its soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libnvidia-module.so,-z,nodelete");
    // With its own unwinder, it does not load the system's libgcc_s ahead of a program's newer one.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
