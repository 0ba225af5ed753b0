//! Sums over one transmitter's bursts, from which its template follows by generalised least squares.

use nalgebra::DMatrix;

use super::{
    Template,
    shift::{SHIFTS, Shift, index_of},
};
use crate::{
    dsp::{Cholesky, Matrix, Sample, add_scaled},
    features::fingerprint::Fingerprint,
};

/// The variance of the error that goes with a preamble, as a share of one strong burst's noise.
const PREAMBLE_ERROR_SHARE: f32 = 0.15;
/// Along a direction in which one burst's variance is over this, that error is larger still.
const BLIND_VARIANCE: f32 = 0.01;

/// The bursts, their information's lower triangle, and their information times their values.
type Sums = (usize, Matrix<Sample>, Vec<Sample>);

#[derive(Clone)]
pub struct Tally {
    by_shift: [Option<Sums>; 3],
    size: usize,
    /// A bit for each preamble that was heard.
    preambles: u64,
}

/// How much of a burst's information is used. Past the noise floor, it is the handset that varies, not the noise.
pub fn weight(fingerprint: &Fingerprint, noise_floor: f32) -> f32 {
    (fingerprint.noise / noise_floor).min(1.0)
}

impl Tally {
    pub fn new(size: usize) -> Self {
        Self { by_shift: Default::default(), size, preambles: 0 }
    }

    pub fn add(&mut self, fingerprint: &Fingerprint, shift: i8, noise_floor: f32) {
        let Fingerprint { values, information, preamble, .. } = fingerprint;
        self.preambles |= 1 << preamble;
        self.add_sums(shift, &(1, information.product(), information.times(values)), weight(fingerprint, noise_floor));
    }

    pub fn merge(&mut self, other: &Self) {
        self.preambles |= other.preambles;
        for (shift, sums) in SHIFTS.into_iter().zip(&other.by_shift) {
            sums.iter().for_each(|sums| self.add_sums(shift, sums, 1.0));
        }
    }

    fn add_sums(&mut self, shift: i8, sums: &Sums, weight: f32) {
        let empty = || (0, Matrix::zeros(self.size, self.size), vec![Sample::ZERO; self.size]);
        let (bursts, information, weighted) = self.by_shift[index_of(shift)].get_or_insert_with(empty);
        *bursts += sums.0;
        information.add_scaled(&sums.1, weight);
        add_scaled(weighted, &sums.2, weight.into());
    }

    pub fn bursts(&self) -> usize {
        self.by_shift.iter().flatten().map(|(bursts, ..)| bursts).sum()
    }

    /// The covariance of the template's errors, from [`Self::solve`]'s `precision`.
    /// Noise averages out over bursts, but the error that goes with a preamble only over preambles.
    pub fn covariance(&self, precision: &DMatrix<f32>) -> DMatrix<f32> {
        let noise = Cholesky::new(precision.into()).inverse().hermitian();
        let (bursts, preambles) = (self.bursts() as f32, self.preambles.count_ones() as f32);
        // Where bursts say almost nothing, a small misfit moves the values far, and the same way each time.
        let blind = Matrix::from(&noise).outer_products().hermitian() * (bursts * bursts / BLIND_VARIANCE / preambles);
        noise * (1.0 + bursts * PREAMBLE_ERROR_SHARE / preambles) + blind
    }

    /// The template, and the inverse covariance of the noise in it as a real matrix. There must be a burst.
    pub fn solve(&self, shifts: &[Shift; 3], prefix_varies: bool) -> (Template, DMatrix<f32>) {
        let size = self.size;
        let mut precision = DMatrix::identity(2 * size, 2 * size);
        let mut values = vec![Sample::ZERO; size];
        for (sums, shift) in self.by_shift.iter().zip(shifts) {
            let Some((_, information, weighted)) = sums else { continue };
            let (back, mut real) = (shift.transposed(), Matrix::zeros(2 * size, 2 * size));
            real.add_complex(information, 2.0);
            precision += back.on_both_sides(&real.hermitian());
            add_scaled(&mut values, &back.apply(weighted), 2.0.into());
        }
        Cholesky::<f32>::new((&precision).into()).solve(bytemuck::cast_slice_mut(&mut values));
        let shifts = match self.by_shift.each_ref().map(Option::is_some) {
            _ if !prefix_varies => 0..=0,
            [true, true, false] => -1..=0,
            [false, true, true] => 0..=1,
            _ => -1..=1,
        };
        (Template::new(values, shifts, self.bursts()), precision)
    }
}
