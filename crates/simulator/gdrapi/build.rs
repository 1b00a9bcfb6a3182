//! Gives the simulator libgdrapi's soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libgdrapi.so.2,-z,nodelete");
}
