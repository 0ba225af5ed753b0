//! A longer prefix starts the burst, and so the handset's turn-on, earlier. Nothing in a burst says which prefix it
//! has: half a microsecond is no more than handsets differ by. So a template is tried at each shift.

use nalgebra::{DMatrix, RealField};

use crate::{dsp::Sample, features::fingerprint::Knots};

/// In prefix extensions, against a template's own.
pub const SHIFTS: [i8; 3] = [-1, 0, 1];

/// A sparse linear map from a template to how it looks with `shift` more extensions.
pub struct Shift {
    /// Row, column and weight, in complex elements.
    entries: Vec<(usize, usize, f32)>,
    size: usize,
}

impl Shift {
    pub fn new(knots: &Knots, shift: i8) -> Self {
        let positions = knots.positions();
        let mut entries = Vec::new();
        for row in 0..knots.size() {
            if row >= knots.about_start() {
                entries.push((row, row, 1.0));
                continue;
            }
            // Cubic interpolation, which is exact where the knots are a whole shift apart.
            let wanted = (positions[row] + isize::from(shift) * knots.extension).max(positions[0]);
            let first = positions.partition_point(|&position| position < wanted).clamp(2, positions.len() - 2) - 2;
            for column in first..first + 4 {
                let others = (first..first + 4).filter(|&other| other != column).map(|other| positions[other]);
                let weight: f32 =
                    others.map(|other| (wanted - other) as f32 / (positions[column] - other) as f32).product();
                entries.extend((weight != 0.0).then_some((row, column, weight)));
            }
        }
        Self { entries, size: knots.size() }
    }

    /// All three, in the order of [`SHIFTS`].
    pub fn all(knots: &Knots) -> [Self; 3] {
        SHIFTS.map(|shift| Self::new(knots, shift))
    }

    pub fn transposed(&self) -> Self {
        Self {
            entries: self.entries.iter().map(|&(row, column, weight)| (column, row, weight)).collect(),
            size: self.size,
        }
    }

    pub fn apply(&self, values: &[Sample]) -> Vec<Sample> {
        let mut shifted = vec![Sample::ZERO; self.size];
        self.entries.iter().for_each(|&(row, column, weight)| shifted[row] += values[column] * weight);
        shifted
    }

    /// S M S^T, for a real matrix over real and imaginary parts in turn.
    pub fn on_both_sides<T: RealField + Copy + From<f32>>(&self, matrix: &DMatrix<T>) -> DMatrix<T> {
        let on_right = |matrix: &DMatrix<T>| {
            let mut product = DMatrix::zeros(2 * self.size, 2 * self.size);
            for &(row, column, weight) in &self.entries {
                for part in 0..2 {
                    product.column_mut(2 * row + part).axpy(weight.into(), &matrix.column(2 * column + part), T::one());
                }
            }
            product
        };
        on_right(&on_right(matrix).transpose())
    }
}

pub fn index_of(shift: i8) -> usize {
    (shift + 1) as usize
}
