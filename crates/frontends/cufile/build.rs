//! Gives the drop-in the vendor's soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcufile.so.0,-z,nodelete,-Bsymbolic");
}
