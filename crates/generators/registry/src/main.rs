//! Writes the registry, `crates/base/sys/src/generated/`, from NVIDIA's headers. Run it through
//! `make registry`.
//!
//! Only names, numbers and signatures are taken. No comment of the headers is copied.

mod declarations;
mod functions;
mod libraries;
mod types;

use std::path::PathBuf;
use std::{env, fs};

use declarations::Declarations;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: gpushim-registry OUTPUT_FOLDER NEWEST_HEADERS [OLDER_HEADERS...]";
const NOTICE: &str = "// Written by `make registry` from NVIDIA's headers. Do not edit.\n\n";

fn main() -> Result<()> {
    let folders: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [output, newest, older @ ..] = &folders[..] else { return Err(USAGE.into()) };
    fs::create_dir_all(output)?;
    let mut driver = Declarations::default();
    for library in libraries::LIBRARIES {
        let mut declarations = Declarations::read(library, &[newest])?;
        for release in older {
            // CUDA 12's wheels lack the compiler's headers, which the runtime's include.
            declarations.add_older(Declarations::read(library, &[release, newest])?, library);
        }
        declarations.remove_all(&driver);
        let files = [
            ("functions", functions::table(library, &declarations)?),
            ("types", types::module(library, &declarations)?),
        ];
        for (part, text) in files {
            fs::write(output.join(format!("{}_{part}.rs", library.name)), NOTICE.to_owned() + &text)?;
        }
        if library.is_driver() {
            driver = declarations;
        }
    }
    Ok(())
}
