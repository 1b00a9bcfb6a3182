//! Gives the drop-in the vendor's soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libgdrapi.so.2,-z,nodelete,-Bsymbolic");
}
