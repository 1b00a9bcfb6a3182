//! With its own unwinder, a drop-in does not load the system's libgcc_s ahead of a program's newer one.

fn main() {
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
