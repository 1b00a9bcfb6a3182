//! Requests through the safe Rust API. `c_tests/requests` has their behaviour.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use gpushim::ErrorKind;
use gpushim::gpu::file::{Access, File};
use gpushim::gpu::request::{MOST_RANGES, Order, RangeState, Request};
use gpushim::gpu::{DeviceBuffer, Mapping, Provider, Stream};

use crate::support::simulated_device as device;

#[test]
fn tensors_go_to_the_gpu_and_through_a_file_and_back() {
    let tensors = Vec::from_iter((1..=5_u8).map(|value| vec![value; 300_001 * usize::from(value)]));
    let buffers =
        Vec::from_iter(tensors.iter().map(|tensor| DeviceBuffer::new(device(0), tensor.len()).unwrap()));
    let ranges = || buffers.iter().map(DeviceBuffer::range);
    let offsets = || (0..).step_by(2 << 20);
    let upload = Request::to_device(ranges().zip(tensors.iter().map(Vec::as_slice))).unwrap();
    let progress = upload.submit_scoped(Stream::DEFAULT, Order::InStream, |pending| {
        pending.wait().result().map(|()| pending.progress())
    });
    assert_eq!(progress.unwrap().unwrap(), (4_500_015, 4_500_015));

    let scratch = tempfile::tempdir().unwrap();
    let access = Access { read: true, write: true, create: true, truncate: false };
    let file = Arc::new(File::open(&scratch.path().join("model"), access).unwrap());
    let save = Request::write(Arc::clone(&file), ranges().map(Into::into).zip(offsets())).unwrap();
    save.with_flush().unwrap().run(Stream::DEFAULT).result().unwrap();

    let mut loaded = Vec::from_iter(tensors.iter().map(|tensor| vec![0; tensor.len()]));
    let mut copied = loaded.clone();
    let load =
        Request::read(file, loaded.iter_mut().map(|tensor| tensor.as_mut_slice().into()).zip(offsets()))
            .unwrap();
    assert!(load.run(Stream::DEFAULT).ranges.iter().all(|range| range.state == RangeState::Done));
    let download = Request::from_device(ranges().zip(copied.iter_mut().map(Vec::as_mut_slice))).unwrap();
    download
        .submit_scoped(Stream::DEFAULT, Order::AfterStream, |pending| pending.wait().result())
        .unwrap()
        .unwrap();
    assert!(loaded == tensors && copied == tensors);
}

#[test]
fn an_endless_or_ill_fitting_request_is_refused() {
    let buffer = DeviceBuffer::new(device(0), 8).unwrap();
    let refusal = |ranges: &mut dyn Iterator<Item = &'static [u8]>| {
        let error = Request::to_device(ranges.map(|bytes| (buffer.range(), bytes))).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::OutOfRange);
        error.to_string()
    };
    assert!(refusal(&mut std::iter::from_fn(|| Some(&[][..]))).contains(&MOST_RANGES.to_string()));
    assert!(refusal(&mut [&[0; 8][..], &[0; 9]].into_iter()).starts_with("range 1: 9 bytes"));
}

#[test]
fn a_read_finds_what_an_earlier_write_in_the_stream_adds_to_the_file() {
    const LEN: usize = 32 << 20;
    let [saved, loaded] = [(); 2].map(|()| DeviceBuffer::new(device(0), LEN).unwrap());
    let scratch = tempfile::tempdir().unwrap();
    let access = Access { read: true, write: true, create: true, truncate: false };
    let file = Arc::new(File::open(&scratch.path().join("model"), access).unwrap());
    let save = Request::write(Arc::clone(&file), [(saved.range().into(), 0)]).unwrap();
    let load = Request::read(file, [(loaded.range().into(), 0)]).unwrap();
    let report = save.submit_scoped(Stream::DEFAULT, Order::InStream, |_| load.run(Stream::DEFAULT)).unwrap();
    assert_eq!(report.count(), LEN);
}

/// An ordinary copy would be a data race. It shows as torn words, since the two ends are aligned differently.
#[test]
fn a_request_may_read_a_mapping_that_another_thread_writes() {
    const LEN: usize = 64 << 10;
    let mapping = Mapping::allocate_by(Provider::HostMemory, device(0), LEN).unwrap();
    let (patterns, mut received) = ([vec![0; LEN], vec![0xff; LEN]], vec![0_u8; LEN + 3]);
    mapping.write(0, &patterns[0]).unwrap();
    let is_over = AtomicBool::new(false);
    let torn = thread::scope(|scope| {
        scope.spawn(|| {
            let turns = patterns.iter().cycle().take_while(|_| !is_over.load(Relaxed));
            turns.for_each(|pattern| mapping.write(0, pattern).unwrap());
        });
        let count_torn = |_| {
            Request::from_device([(mapping.range(), &mut received[3..])])?.run(Stream::DEFAULT).result()?;
            Ok(received[3..].chunks(8).filter(|word| word.iter().any(|&byte| byte != word[0])).count())
        };
        let torn = (0..500).map(count_torn).sum::<gpushim::Result<usize>>();
        is_over.store(true, Relaxed);
        torn
    });
    assert_eq!(torn.unwrap(), 0);
}
