//! The project's FFT against RustFFT, which it must beat to be worth its code. Without AVX-512 the two are the same.

use std::{hint::black_box, time::Instant};

use prachprint_shared::dsp::{Sample, fft};

/// The least of several rounds.
fn nanoseconds(len: usize, mut transform: impl FnMut(&mut [Sample])) -> f64 {
    const RUNS: u32 = 1000;
    let mut samples = vec![Sample::ZERO; len];
    let round = |_| {
        let started = Instant::now();
        (0..RUNS).for_each(|_| transform(black_box(&mut samples)));
        1e9 * started.elapsed().as_secs_f64() / f64::from(RUNS)
    };
    (0..50).map(round).fold(f64::MAX, f64::min)
}

pub fn run() {
    for len in [256, 1280, 8000] {
        let (plan, mut scratch) = (rustfft::FftPlanner::new().plan_fft_forward(len), vec![Sample::ZERO; 2 * len]);
        let peer_ns = nanoseconds(len, |samples| plan.process_with_scratch(samples, &mut scratch));
        println!("{len} samples: {:.0} ns; RustFFT {peer_ns:.0} ns", nanoseconds(len, fft::forward));
    }
}
