//! A longer prefix starts the burst, and so the handset's turn-on, earlier. Nothing in a burst says which prefix it
//! has: half a microsecond is no more than handsets differ by. So a template is tried at each shift.

use nalgebra::DMatrix;

use crate::{
    dsp::{Sample, add_scaled},
    features::fingerprint::Knots,
};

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

    /// S M S^T, for a symmetric matrix over real and imaginary parts in turn.
    pub fn on_both_sides(&self, matrix: &DMatrix<f32>) -> DMatrix<f32> {
        if self.entries.len() == self.size && self.entries.iter().all(|(row, column, _)| row == column) {
            return matrix.clone();
        }
        // Seen as samples, each two columns lie end to end, and are one complex element's.
        let on_right = |matrix: &DMatrix<f32>| {
            let (mut product, len) = (DMatrix::zeros(2 * self.size, 2 * self.size), 2 * self.size);
            let (source, target) =
                (bytemuck::cast_slice(matrix.as_slice()), bytemuck::cast_slice_mut(product.as_mut_slice()));
            for &(row, column, weight) in &self.entries {
                add_scaled(&mut target[row * len..][..len], &source[column * len..], weight.into());
            }
            product
        };
        on_right(&on_right(matrix).transpose())
    }
}

pub fn index_of(shift: i8) -> usize {
    (shift + 1) as usize
}
