//! Pieces on real workers. They are apart from `pieces.rs`, which `tests/loom` compiles too.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Barrier;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::thread;

use proptest::prelude::*;

use super::pieces::{share, share_all};
use super::{Progress, Split};
use crate::error;

proptest! {
    #![proptest_config(crate::seeded())]

    /// Every piece past `stop` fails too, as the pieces past a full disk's last byte do.
    #[test]
    fn the_earliest_short_piece_decides(len in 0..400_usize, piece in 1..50_usize, threads in 1..5_usize, stop in 0..500_usize) {
        let visits: Vec<AtomicUsize> = (0..len).map(|_| 0.into()).collect();
        let progress = share_all(Split { len, piece, threads, node: None }, &|piece| {
            thread::yield_now();
            piece.clone().for_each(|offset| _ = visits[offset].fetch_add(1, Relaxed));
            let failure = (piece.end > stop).then(|| error!(Io, "at {}", piece.start));
            Progress { count: stop.clamp(piece.start, piece.end) - piece.start, failure }
        }, drop);
        prop_assert_eq!(progress.count, stop.min(len));
        let expected = (stop < len).then(|| format!("at {}", stop / piece * piece));
        prop_assert_eq!(progress.failure.map(|failure| failure.to_string()), expected);
        let visits: Vec<_> = visits.into_iter().map(AtomicUsize::into_inner).collect();
        prop_assert!(visits.iter().all(|&count| count <= 1) && !visits[..progress.count].contains(&0));
    }
}

#[test]
fn only_opened_pieces_run_and_none_outlives_the_call() {
    for _ in 0..300 {
        let running = AtomicUsize::new(0);
        let work = |piece: Range<usize>| {
            assert!(piece.end <= 50);
            running.fetch_add(1, SeqCst);
            thread::yield_now();
            running.fetch_sub(1, SeqCst);
            Progress::done(piece.len())
        };
        let (progress, ()) = share(Split { len: 100, piece: 10, threads: 4, node: None }, &work, |pieces| {
            pieces.open(59);
            pieces.work();
        })
        .unwrap();
        assert!((10..=50).contains(&progress.count));
        assert_eq!(running.into_inner(), 0);
    }
}

#[test]
fn a_helpers_panic_reaches_the_caller() {
    let (met, caller) = (Barrier::new(2), thread::current().id());
    let work = |piece: Range<usize>| {
        met.wait();
        assert_eq!(thread::current().id(), caller);
        Progress::done(piece.len())
    };
    let split = Split { len: 2, piece: 1, threads: 2, node: None };
    assert!(panic::catch_unwind(AssertUnwindSafe(|| share_all(split, &work, drop))).is_err());
}
