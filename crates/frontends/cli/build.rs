//! With its own unwinder, the command has one library fewer to load before each program that it runs.

fn main() {
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
}
