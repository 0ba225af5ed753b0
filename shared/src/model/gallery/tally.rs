//! Sums over one transmitter's bursts, from which its template follows by generalised least squares.

use nalgebra::{DMatrix, DVector};

use super::shift::{SHIFTS, Shift, index_of};
use crate::{
    dsp::{Cholesky, Sample},
    features::fingerprint::Fingerprint,
};

/// The variance of the error that goes with a preamble, as a share of one strong burst's noise.
const PREAMBLE_ERROR_SHARE: f32 = 0.15;
/// Along a direction in which one burst's variance is over this, that error is larger still.
const BLIND_VARIANCE: f32 = 0.01;

/// A transmitter's mean fingerprint.
#[derive(Clone)]
pub struct Template {
    pub values: Vec<Sample>,
    /// The shifts that it can show. Until two have been seen, the other could lie on either side.
    pub shifts: std::ops::RangeInclusive<i8>,
    pub bursts: usize,
}

#[derive(Clone)]
pub struct Tally {
    /// For each shift: the bursts, their information, and their information times their values.
    by_shift: [(usize, DMatrix<Sample>, DVector<Sample>); 3],
    /// A bit for each preamble that was heard.
    preambles: u64,
}

/// How much of a burst's information is used. Past the noise floor, it is the handset that varies, not the noise.
pub fn weight(fingerprint: &Fingerprint, noise_floor: f32) -> f32 {
    (fingerprint.noise / noise_floor).min(1.0)
}

/// A complex matrix as a real one over real and imaginary parts in turn.
pub fn as_real(matrix: &DMatrix<Sample>, scale: f32) -> DMatrix<f32> {
    let size = matrix.nrows();
    let mut real = Vec::with_capacity(4 * size * size);
    for column in matrix.as_slice().chunks(size) {
        real.extend(column.iter().flat_map(|value| [scale * value.re, scale * value.im]));
        real.extend(column.iter().flat_map(|value| [-scale * value.im, scale * value.re]));
    }
    DMatrix::from_vec(2 * size, 2 * size, real)
}

impl Tally {
    pub fn new(size: usize) -> Self {
        Self { by_shift: SHIFTS.map(|_| (0, DMatrix::zeros(size, size), DVector::zeros(size))), preambles: 0 }
    }

    pub fn add(&mut self, fingerprint: &Fingerprint, shift: i8, noise_floor: f32) {
        let weight = weight(fingerprint, noise_floor);
        let information = fingerprint.information.product().map(|value| value * weight);
        let (bursts, information_sum, weighted_sum) = &mut self.by_shift[index_of(shift)];
        *bursts += 1;
        self.preambles |= 1 << fingerprint.preamble;
        *weighted_sum += &information * DVector::from_column_slice(&fingerprint.values);
        *information_sum += information;
    }

    pub fn merge(&mut self, other: &Self) {
        self.preambles |= other.preambles;
        for (ours, theirs) in self.by_shift.iter_mut().zip(&other.by_shift) {
            ours.0 += theirs.0;
            ours.1 += &theirs.1;
            ours.2 += &theirs.2;
        }
    }

    pub fn bursts(&self) -> usize {
        self.by_shift.iter().map(|(bursts, ..)| bursts).sum()
    }

    /// The covariance of the template's errors, from [`Self::solve`]'s `precision`.
    /// Noise averages out over bursts, but the error that goes with a preamble only over preambles.
    pub fn covariance(&self, precision: DMatrix<f32>) -> DMatrix<f32> {
        let noise = Cholesky::new(precision).inverse();
        let of_one_burst = &noise * self.bursts() as f32;
        // Where bursts say almost nothing, a small misfit moves the values far, and the same way each time.
        let of_one_preamble = &of_one_burst * PREAMBLE_ERROR_SHARE + &of_one_burst * &of_one_burst / BLIND_VARIANCE;
        noise + of_one_preamble / self.preambles.count_ones() as f32
    }

    /// The template, and the inverse covariance of the noise in it as a real matrix. There must be a burst.
    pub fn solve(&self, shifts: &[Shift; 3], prefix_varies: bool) -> (Template, DMatrix<f32>) {
        let size = self.by_shift[0].2.len();
        let mut precision = DMatrix::identity(2 * size, 2 * size);
        let mut values = vec![Sample::ZERO; size];
        for ((_, information, weighted), shift) in
            self.by_shift.iter().zip(shifts).filter(|((bursts, ..), _)| *bursts > 0)
        {
            let back = shift.transposed();
            precision += back.on_both_sides(&as_real(information, 2.0));
            values.iter_mut().zip(back.apply(weighted.as_slice())).for_each(|(sum, value)| *sum += 2.0 * value);
        }
        Cholesky::new(precision.clone()).solve(bytemuck::cast_slice_mut(&mut values));
        let shifts = match self.by_shift.each_ref().map(|(bursts, ..)| *bursts > 0) {
            _ if !prefix_varies => 0..=0,
            [true, true, false] => -1..=0,
            [false, true, true] => 0..=1,
            _ => -1..=1,
        };
        (Template { values, shifts, bursts: self.bursts() }, precision)
    }
}
