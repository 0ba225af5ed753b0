//! FFTs, in place and unscaled. Each thread plans a length once, and reuses one scratch buffer.

use std::{cell::RefCell, sync::Arc};

use rustfft::{Fft, FftDirection, FftPlanner};

use super::{Sample, scale, simd::*, stockham::Stockham};

enum Plan {
    Library(Arc<dyn Fft<f32>>),
    Own(Stockham),
}

struct Plans {
    planner: FftPlanner<f32>,
    /// A stream uses a handful, and searching them is quicker than the planner's own lookup.
    recent: Vec<((usize, FftDirection), Plan)>,
    scratch: Vec<Line>,
}

thread_local! {
    static PLANS: RefCell<Plans> =
        RefCell::new(Plans { planner: FftPlanner::new(), recent: Vec::new(), scratch: Vec::new() });
}

fn transform(buffer: &mut [Sample], direction: FftDirection, factor: f32) {
    const MOST_RECENT: usize = 32;
    PLANS.with_borrow_mut(|Plans { planner, recent, scratch }| {
        let wanted = (buffer.len(), direction);
        let index = recent.iter().position(|(key, _)| *key == wanted).unwrap_or_else(|| {
            let own = Stockham::suits_processor().then(|| Stockham::new(buffer.len())).flatten();
            let plan = own.map_or_else(|| Plan::Library(planner.plan_fft(buffer.len(), direction)), Plan::Own);
            recent.truncate(MOST_RECENT);
            recent.insert(0, (wanted, plan));
            0
        });
        match &recent[index].1 {
            Plan::Library(plan) => {
                scratch.resize(scratch.len().max(plan.get_inplace_scratch_len().div_ceil(PAIRS)), Line::default());
                if factor != 1.0 {
                    scale(buffer, factor);
                }
                plan.process_with_scratch(buffer, bytemuck::cast_slice_mut(scratch));
            }
            Plan::Own(plan) => plan.transform(buffer, direction == FftDirection::Inverse, factor, scratch),
        }
    });
}

pub fn forward(buffer: &mut [Sample]) {
    transform(buffer, FftDirection::Forward, 1.0);
}

pub fn inverse(buffer: &mut [Sample]) {
    transform(buffer, FftDirection::Inverse, 1.0);
}

pub fn spectrum(mut samples: Vec<Sample>) -> Vec<Sample> {
    forward(&mut samples);
    samples
}

/// The reverse of [`spectrum`], scale and all.
pub fn waveform(mut bins: Vec<Sample>) -> Vec<Sample> {
    let factor = (bins.len() as f32).recip();
    transform(&mut bins, FftDirection::Inverse, factor);
    bins
}

/// Fills `lags`, a whole number of vectors, with the correlation whose spectrum is `tones`. Gives its highest power.
pub fn correlate(tones: &[Sample], lags: &mut [Sample]) -> f32 {
    lags[..tones.len()].copy_from_slice(tones);
    lags[tones.len()..].fill(Sample::ZERO);
    inverse(lags);
    with_simd!(simd => {
        let mut peaks = splat(simd, 0.0);
        for lags in lags.as_chunks::<LANES>().0 {
            peaks = peaks.max(load_powers(simd, lags));
        }
        peaks.reduce_max()
    })
}

/// Where the bin `signed` steps from 0 Hz lies in a spectrum of `len` bins.
#[inline]
pub fn bin(signed: isize, len: usize) -> usize {
    let wrapped = if signed < 0 { signed + len as isize } else { signed };
    // Nearly always it is in range by now, and a division is slow.
    if (0..len as isize).contains(&wrapped) { wrapped as usize } else { signed.rem_euclid(len as isize) as usize }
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
