//! One preamble cut into overlapping pieces, one for each knot: what a change in that knot's gain adds to the burst.
//!
//! The pieces' inner products through a filter are sums over its lags. Their terms do not depend on the burst, so
//! they are worked out once, and each burst needs about a twentieth of the multiplications.

use std::ops::Range;

use crate::dsp::{Matrix, Sample, dot_conj, simd::*};

/// Beyond this lag, a filter's autocorrelation is left out.
pub const REACH: usize = 80;

/// Whole vectors from sample `start`, and zero elsewhere.
struct Piece {
    start: usize,
    /// A triangle that peaks at the knot.
    hat: Vec<Sample>,
    values: Vec<Sample>,
}

/// Where two pieces' correlation lies in [`Basis::correlations`].
struct Overlap {
    later: usize,
    earlier: usize,
    /// Counted from -[`REACH`].
    first_lag: usize,
    vectors: Range<usize>,
}

pub struct Basis {
    pieces: Vec<Piece>,
    overlaps: Vec<Overlap>,
    correlations: Vec<Line>,
    /// Each piece's inner product with the preamble.
    pub wholes: Vec<f32>,
}

impl Basis {
    /// `bounded` are the knots, between the two at which the gain is zero.
    pub fn new(endless: &[Sample], bounded: &[usize]) -> Self {
        let piece = |&[before, knot, after]: &[usize; 3]| {
            let len = (after - before - 1).next_multiple_of(PAIRS);
            let start = (before + 1).min(endless.len() - len);
            let slope = |n: usize, from: usize| (n as f32 - from as f32) / (knot as f32 - from as f32);
            let heights = (start..start + len).map(|n| slope(n, before).min(slope(n, after)).max(0.0));
            let hat: Vec<Sample> = heights.map(Sample::from).collect();
            Piece { start, values: hat.iter().zip(&endless[start..]).map(|(hat, x)| x * hat.re).collect(), hat }
        };
        let pieces: Vec<Piece> = bounded.array_windows().map(piece).collect();
        let (mut overlaps, mut correlations) = (Vec::new(), Vec::new());
        for (later, earlier) in (0..pieces.len()).flat_map(|later| (0..=later).map(move |earlier| (later, earlier))) {
            let apart = |one: usize, other: usize| bounded[one] as isize - bounded[other] as isize;
            let least = (apart(later, earlier + 2) + 2).max(-(REACH as isize));
            let most = (apart(later + 2, earlier) - 2).min(REACH as isize);
            if least <= most {
                let first = correlations.len();
                correlate(&pieces[later], &pieces[earlier], least..most + 1, &mut correlations);
                let first_lag = (least + REACH as isize) as usize;
                overlaps.push(Overlap { later, earlier, first_lag, vectors: first..correlations.len() });
            }
        }
        let whole =
            |Piece { start, values, .. }: &Piece| dot_conj(&endless[*start..], values).re.max(f32::MIN_POSITIVE);
        Self { wholes: pieces.iter().map(whole).collect(), pieces, overlaps, correlations }
    }

    /// The gain at each of `len` samples, from that at each knot.
    pub fn interpolate(&self, gains: &[Sample], len: usize) -> Vec<Sample> {
        let mut gain = vec![Sample::ZERO; len];
        with_simd!(simd => for (Piece { start, hat, .. }, value) in self.pieces.iter().zip(gains) {
            for (sums, hat) in gain[*start..].as_chunks_mut::<PAIRS>().0.iter_mut().zip(hat.as_chunks::<PAIRS>().0) {
                store(load(simd, sums) + value.times(load(simd, hat)), sums);
            }
        });
        gain
    }

    /// The inner product of `samples` with each piece.
    pub fn project(&self, samples: &[Sample]) -> Vec<Sample> {
        let mut products = Vec::with_capacity(self.pieces.len());
        with_simd!(simd => for Piece { start, values, .. } in &self.pieces {
            let mut dot = Dot::new(simd);
            for (samples, values) in samples[*start..].as_chunks::<PAIRS>().0.iter().zip(values.as_chunks::<PAIRS>().0) {
                dot.add(load(simd, samples), load(simd, values));
            }
            products.push(dot.total());
        });
        products
    }

    /// Each piece's samples, and the first one's place.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, &[Sample])> {
        self.pieces.iter().map(|piece| (piece.start, &piece.values[..]))
    }

    /// Writes the lower triangle of the pieces' inner products into `matrix`, from row and column `first`. Each piece
    /// is scaled by its `amplitudes` entry, and filtered: `lags` is the filter's autocorrelation from -[`REACH`].
    pub fn write_gram(&self, lags: &[Sample], amplitudes: &[f32], matrix: &mut Matrix<Sample>, first: usize) {
        let lags = [lags, &[Sample::ZERO; PAIRS]].concat();
        with_simd!(simd => for Overlap { later, earlier, first_lag, vectors } in &self.overlaps {
            let mut dot = Dot::new(simd);
            for (line, lags) in self.correlations[vectors.clone()].iter().zip(lags[*first_lag..].as_chunks::<PAIRS>().0) {
                dot.add(load(simd, lags), load(simd, &line.0));
            }
            matrix[(first + later, first + earlier)] = dot.total::<Sample>() * (amplitudes[*later] * amplitudes[*earlier]);
        });
    }
}

/// Appends the sum over n of `later[n]` times the conjugate of `earlier[n - lag]`, for `lags` and up to a whole vector.
fn correlate(later: &Piece, earlier: &Piece, lags: Range<isize>, lines: &mut Vec<Line>) {
    let reversed: Vec<Sample> = earlier.values.iter().rev().map(Sample::conj).collect();
    let mut signal = vec![Sample::ZERO; reversed.len() + lags.len() + RUN];
    let skipped = later.start as isize - earlier.start as isize - lags.start;
    for (index, value) in (skipped..).zip(&later.values) {
        if let Some(sample) = usize::try_from(index).ok().and_then(|index| signal.get_mut(index)) {
            *sample = *value;
        }
    }
    let wanted = lines.len() + lags.len().div_ceil(PAIRS);
    with_simd!(simd => for first in (0..lags.len()).step_by(RUN) {
        let sums: [[f32; LANES]; 2] = bytemuck::cast(convolve(simd, &reversed, &signal[first..]));
        lines.extend(sums.map(Line));
    });
    lines.truncate(wanted);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_gram_matrix_matches_filtering_each_piece() {
        let random = &mut Random::new(1, 0);
        let (bounded, len) = ([0, 30, 32, 34, 37, 60, 190, 300, 302, 315, 319], 320);
        let endless: Vec<Sample> = (0..len).map(|_| random.complex_normal()).collect();
        let lags: Vec<Sample> = (0..=2 * REACH).map(|_| random.complex_normal()).collect();
        let (basis, count) = (Basis::new(&endless, &bounded), bounded.len() - 2);
        let amplitudes: Vec<f32> = (0..count).map(|knot| 1.0 + knot as f32 / 4.0).collect();
        let mut gram = Matrix::zeros(count + 3, count + 3);
        basis.write_gram(&lags, &amplitudes, &mut gram, 3);
        for earlier in 0..count {
            let gains: Vec<Sample> = (0..count).map(|knot| f32::from(knot == earlier).into()).collect();
            let hat = basis.interpolate(&gains, len);
            let filtered = |n: usize| -> Sample {
                let near = (0..len).filter(|m| m.abs_diff(n) <= REACH);
                near.map(|m| lags[n + REACH - m] * hat[m] * endless[m] * amplitudes[earlier]).sum()
            };
            let products = basis.project(&(0..len).map(filtered).collect::<Vec<_>>());
            for later in earlier..count {
                assert!((gram[(later + 3, earlier + 3)] - products[later] * amplitudes[later]).norm() < 2e-3);
            }
        }
    }
}
