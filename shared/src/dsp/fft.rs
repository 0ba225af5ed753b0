//! Unscaled in-place FFTs. Each thread plans a length once, and reuses one scratch buffer.

use std::cell::RefCell;

use rustfft::{FftDirection, FftPlanner};

use super::Sample;

thread_local! {
    static PLANNER: RefCell<(FftPlanner<f32>, Vec<Sample>)> = RefCell::new((FftPlanner::new(), Vec::new()));
}

fn transform(buffer: &mut [Sample], direction: FftDirection) {
    PLANNER.with_borrow_mut(|(planner, scratch)| {
        let plan = planner.plan_fft(buffer.len(), direction);
        let needed = plan.get_inplace_scratch_len();
        if scratch.len() < needed {
            scratch.resize(needed, Sample::ZERO);
        }
        plan.process_with_scratch(buffer, &mut scratch[..needed]);
    });
}

pub fn forward(buffer: &mut [Sample]) {
    transform(buffer, FftDirection::Forward);
}

pub fn inverse(buffer: &mut [Sample]) {
    transform(buffer, FftDirection::Inverse);
}

/// Where the bin `signed` steps from 0 Hz lies in a spectrum of `len` bins.
pub fn bin(signed: isize, len: usize) -> usize {
    signed.rem_euclid(len as isize) as usize
}

/// How many steps from 0 Hz the bin at `index` lies.
pub fn signed_bin(index: usize, len: usize) -> isize {
    if 2 * index < len { index as isize } else { index as isize - len as isize }
}

/// A spectrum of `len` bins with `tones`, lowest first, about 0 Hz.
pub fn centred_bins(tones: &[Sample], len: usize) -> Vec<Sample> {
    let (below, above) = tones.split_at(tones.len() / 2);
    let mut bins = vec![Sample::ZERO; len];
    bins[..above.len()].copy_from_slice(above);
    bins[len - below.len()..].copy_from_slice(below);
    bins
}

/// The `count` bins about 0 Hz, lowest first: the reverse of [`centred_bins`].
pub fn centre_tones(bins: &[Sample], count: usize) -> Vec<Sample> {
    [&bins[bins.len() - count / 2..], &bins[..count - count / 2]].concat()
}

/// The least length from `minimum` up whose only factors are 2, 3 and 5.
pub fn fast_len(minimum: usize) -> usize {
    let without = |mut len: usize, factor: usize| {
        while len.is_multiple_of(factor) {
            len /= factor;
        }
        len
    };
    (minimum.max(1)..).find(|&len| [2, 3, 5].into_iter().fold(len, without) == 1).expect("powers of two never end")
}
