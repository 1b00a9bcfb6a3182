//! Sends a buffer to each GPU and back with the safe Rust API.
//!
//!     cargo run --example every_gpu

use std::process::ExitCode;

use gpushim::gpu::{Device, DeviceBuffer, Stream};

const MIB: usize = 1 << 20;

fn round_trip_on_every_gpu() -> Result<(), Box<dyn std::error::Error>> {
    let pattern: Vec<u8> = (1..=251).collect();
    let sent = pattern.repeat(16 * MIB / pattern.len());
    for number in 0..Device::count()? {
        let device = Device::new(number)?;
        let buffer = DeviceBuffer::new(device, sent.len())?;
        let mut received = vec![0; sent.len()];
        buffer.range().write(&sent, Stream::DEFAULT)?;
        buffer.range().read(&mut received, Stream::DEFAULT)?;
        if received != sent {
            return Err(format!("the bytes that came back from device {number} differ").into());
        }
        println!("Device {number}, {}: {} bytes verified", device.name()?, sent.len());
    }
    Ok(())
}

fn main() -> ExitCode {
    match round_trip_on_every_gpu() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
