//! Rewrites the headers under `include/`. Run it through `make headers`.

use std::error::Error;
use std::fs;

fn main() -> Result<(), Box<dyn Error>> {
    for header in gpushim_headers::HEADERS {
        let path = header.path();
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, header.generate()?)?;
        println!("wrote include/{}", header.name);
    }
    Ok(())
}
