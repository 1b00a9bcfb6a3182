//! Gives the simulator the runtime's unversioned name, and lets it find the driver beside it.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcudart.so,-z,nodelete,-rpath,$ORIGIN");
    // With its own unwinder, it does not load the system's libgcc_s ahead of a program's newer one.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
