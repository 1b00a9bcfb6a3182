//! Gives the template the driver's soname, and a run path that the command turns into a dependency on the driver.

use gpushim_sys::drop_in::PLACEHOLDER;

fn main() {
    let placeholder = std::ffi::CStr::from_bytes_with_nul(&PLACEHOLDER).unwrap().to_str().unwrap();
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1,-z,nodelete,-Bsymbolic");
    println!("cargo::rustc-cdylib-link-arg=-Wl,--enable-new-dtags,-rpath,{placeholder}");
}
