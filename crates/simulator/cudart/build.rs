//! Gives the simulator the runtime's unversioned name, and lets it find the driver beside it.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcudart.so,-z,nodelete,-rpath,$ORIGIN");
}
