//! Another process that loads a share of the file on request.
//!
//! For each line that it reads, it loads and answers, and for the next it checks and answers.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use gpushim::gpu::Device;

use super::MIB;
use super::plain::{Plain, clear};
use super::sample_file::SampleFile;

#[derive(clap::Args)]
pub struct Share {
    path: PathBuf,
    offset: usize,
    len: usize,
}

pub fn serve(&Share { ref path, offset, len }: &Share) -> Result<()> {
    let (file, plain) = (SampleFile::open(path, usize::MAX)?, Plain::on(Device::implied()?)?);
    let (buffer, mut scratch) = (plain.device_buffer(len)?, plain.pinned_buffer(len.min(64 * MIB))?);
    let answer_and_await_request = || writeln!(io::stdout()).is_ok() && io::stdin().lines().next().is_some();
    clear(buffer.range())?;
    while answer_and_await_request() {
        file.load(buffer.range(), offset, len)?;
        if answer_and_await_request() {
            file.check(&plain, buffer.range(), offset, &mut scratch)?;
            clear(buffer.range())?;
        }
    }
    Ok(())
}

/// Processes that share the file equally.
pub struct Loaders(Vec<(Child, BufReader<ChildStdout>)>);

impl Loaders {
    /// Returns once all have started CUDA and have their device memory.
    pub fn start(file: &SampleFile, count: usize) -> Result<Self> {
        let (mut loaders, len) = (Self(Vec::new()), file.len / count);
        for index in 0..count {
            let mut child = Command::new("/proc/self/exe")
                .arg("bench-loader")
                .arg(&file.path)
                .args([index * len, len].map(|number| number.to_string()))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .context("cannot start another process")?;
            let answers = BufReader::new(child.stdout.take().expect("it is piped"));
            loaders.0.push((child, answers));
        }
        loaders.await_answers().map(|()| loaders)
    }

    /// Has all of them take their next step, and waits.
    pub fn step(&mut self) -> Result<()> {
        for (child, _) in &mut self.0 {
            writeln!(child.stdin.as_mut().expect("it is piped"))?;
        }
        self.await_answers()
    }

    fn await_answers(&mut self) -> Result<()> {
        for (_, answers) in &mut self.0 {
            ensure!(answers.read_line(&mut String::new())? > 0, "another process failed");
        }
        Ok(())
    }
}

impl Drop for Loaders {
    fn drop(&mut self) {
        for (child, _) in &mut self.0 {
            // This closes its input, on which it leaves.
            let _ = child.wait();
        }
    }
}
