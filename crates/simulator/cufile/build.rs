//! Gives the simulator libcufile's soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcufile.so.0,-z,nodelete");
}
