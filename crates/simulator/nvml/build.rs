//! Gives the simulator NVML's soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libnvidia-ml.so.1,-z,nodelete");
}
