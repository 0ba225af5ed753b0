//! Cholesky factors of small real or complex matrices.
//!
//! Every burst needs several, and a matrix that rounding has left not quite positive is mended instead of refused.

use std::ops::Range;

use super::{Matrix, matrix::elements, simd::*};

/// A pivot is kept to at least this share of its diagonal entry.
const LEAST_PIVOT_SHARE: f32 = 1e-6;

/// The lower triangle L of a matrix L L^H.
#[derive(Clone)]
pub struct Cholesky<T> {
    lower: Matrix<T>,
    /// With zeros up to a whole number of bands.
    inverse_pivots: Vec<f32>,
}

impl<T: Element> Cholesky<T> {
    /// Reads the lower triangle of `matrix`. About n^3 / 6 multiplications.
    pub fn new(mut matrix: Matrix<T>) -> Self {
        with_simd!(simd => factor(simd, &mut matrix));
        Self::from_lower(matrix)
    }

    fn from_lower(lower: Matrix<T>) -> Self {
        let mut inverse_pivots = vec![0.0; lower.rows().next_multiple_of(T::PER_LINE)];
        (0..lower.rows()).for_each(|index| inverse_pivots[index] = lower[(index, index)].complex().re.recip());
        Self { lower, inverse_pivots }
    }

    pub fn size(&self) -> usize {
        self.lower.rows()
    }

    /// What is left of diagonal entry `index` once the unknowns before it are marginalised out.
    pub fn remainder(&self, index: usize) -> f32 {
        self.inverse_pivots[index].powi(-2)
    }

    /// The factor for the unknowns in `kept`, with those before them marginalised out and those after them fixed.
    pub fn part(&self, kept: Range<usize>) -> Self {
        let mut lower = Matrix::lower_zeros(kept.len());
        let (skipped, offset) = (kept.start / T::PER_LINE, kept.start % T::PER_LINE * T::PARTS);
        let (mut sources, blank) = (self.lower.bands().skip(skipped).peekable(), Line::default());
        for (index, band) in lower.bands_mut().enumerate() {
            let (upper, below) = (sources.next().unwrap_or_default(), sources.peek().copied().unwrap_or_default());
            let end = kept.len().min((index + 1) * T::PER_LINE);
            for (line, column) in band[..end].iter_mut().zip(kept.start..) {
                let both: [f32; 2 * LANES] = bytemuck::cast([upper[column], *below.get(column).unwrap_or(&blank)]);
                line.0.copy_from_slice(&both[offset..offset + LANES]);
            }
            // Rows past the last must be zeros.
            let used = (end - index * T::PER_LINE) * T::PARTS;
            if used < LANES {
                band.iter_mut().for_each(|line| line.0[used..].fill(0.0));
            }
        }
        Self::from_lower(lower)
    }

    pub fn log_determinant(&self) -> f32 {
        let eights = self.inverse_pivots[..self.size()].chunks(8);
        -2.0 * eights.map(|eight| eight.iter().map(|value| f64::from(*value)).product::<f64>().ln()).sum::<f64>() as f32
    }

    /// Multiplies `rows` by L^-H from the right, which whitens each row if the matrix is their covariance.
    pub fn whiten(&self, rows: &mut Matrix<T>) {
        with_simd!(simd => for band in rows.bands_mut() {
            self.whiten_band(simd, band, 0);
        });
    }

    /// The band is zero before column `start`, which begins a panel.
    #[inline(always)]
    fn whiten_band<S: Simd>(&self, simd: S, band: &mut [Line], start: usize) {
        for first in (start..self.size()).step_by(Matrix::<T>::PANEL) {
            eliminate::<S, T>(simd, band, self.lower.band(first / T::PER_LINE), start..first, &self.inverse_pivots);
        }
    }

    /// The lower triangle of the matrix's inverse.
    pub fn inverse(&self) -> Matrix<T> {
        let mut rows = Matrix::zeros(self.size(), self.size());
        (0..self.size()).for_each(|index| rows[(index, index)] = 1.0.into());
        with_simd!(simd => for (index, band) in rows.bands_mut().enumerate() {
            self.whiten_band(simd, band, index * T::PER_LINE);
        });
        rows.outer_products()
    }

    /// The lower triangle of the matrix itself.
    pub fn product(&self) -> Matrix<T> {
        self.lower.outer_products()
    }

    /// Multiplies `vector` by the inverse of the matrix.
    pub fn solve(&self, vector: &mut [T]) {
        let mut padded = self.padded(vector);
        with_simd!(simd => {
            for (index, band) in self.lower.bands().enumerate() {
                let first = index * T::PER_LINE;
                let mut rest = load(simd, &padded[first..]) - combine(simd, band, &padded[..first]);
                for (place, line) in band[first..first + T::PER_LINE].iter().enumerate() {
                    let solved = elements::<T>(&Line(rest.to_array()))[place] * self.inverse_pivots[first + place];
                    rest -= solved.times(load(simd, &line.0));
                    padded[first + place] = solved;
                }
            }
            let mut solved = vec![T::default(); padded.len()];
            // A band at a time, so that its inner products with the later bands do not wait on one another.
            for (index, band) in self.lower.bands().enumerate().rev() {
                let first = index * T::PER_LINE;
                let rest = &mut padded[first..][..T::PER_LINE];
                for (column, rest) in (first..).zip(rest.iter_mut()) {
                    *rest = *rest - self.against_column(simd, &solved, column, index + 1);
                }
                for place in (0..T::PER_LINE).rev() {
                    let value = rest[place] * self.inverse_pivots[first + place];
                    for (rest, line) in rest[..place].iter_mut().zip(&band[first..]) {
                        *rest = *rest - value * elements::<T>(line)[place].conjugate();
                    }
                    solved[first + place] = value;
                }
            }
            vector.copy_from_slice(&solved[..self.size()]);
        });
    }

    /// The matrix times `vector`, without forming the matrix.
    pub fn times(&self, vector: &[T]) -> Vec<T> {
        self.colour(&self.adjoint_times(vector))
    }

    /// L^H times `vector`. Its energy is the matrix's quadratic form.
    pub fn adjoint_times(&self, vector: &[T]) -> Vec<T> {
        let (padded, mut product) = (self.padded(vector), vec![T::default(); self.size()]);
        with_simd!(simd => for (index, element) in product.iter_mut().enumerate() {
            *element = self.against_column(simd, &padded, index, index / T::PER_LINE);
        });
        product
    }

    /// L times `vector`: for a real matrix, the reverse of [`Self::whiten`].
    pub fn colour(&self, vector: &[T]) -> Vec<T> {
        let mut product = self.padded(&[]);
        with_simd!(simd => for (index, band) in self.lower.bands().enumerate() {
            let reached = &vector[..self.size().min((index + 1) * T::PER_LINE)];
            store(combine(simd, band, reached), &mut product[index * T::PER_LINE..]);
        });
        product.truncate(self.size());
        product
    }

    fn padded(&self, vector: &[T]) -> Vec<T> {
        let mut padded = vec![T::default(); self.inverse_pivots.len()];
        padded[..vector.len()].copy_from_slice(vector);
        padded
    }

    /// The inner product of `padded` with a column of L, from a band down.
    #[inline(always)]
    fn against_column<S: Simd>(&self, simd: S, padded: &[T], column: usize, first_band: usize) -> T {
        let mut dot = Dot::new(simd);
        for index in first_band..padded.len() / T::PER_LINE {
            dot.add(load(simd, &padded[index * T::PER_LINE..]), load(simd, &self.lower.band(index)[column].0));
        }
        dot.total()
    }
}

/// The sum of `band`'s columns, each times its factor.
#[inline(always)]
fn combine<S: Simd, T: Element>(simd: S, band: &[Line], factors: &[T]) -> Vector<S> {
    let (mut by_real, mut by_imaginary) = (splat(simd, 0.0), splat(simd, 0.0));
    for (line, factor) in band.iter().zip(factors) {
        by_real += load(simd, &line.0) * factor.complex().re;
        by_imaginary += load(simd, &line.0) * factor.complex().im;
    }
    if T::PARTS == 1 { by_real } else { by_real + times_i(by_imaginary) }
}

/// Solves for the panel of `band` that follows the `solved` columns. `pivots` is the band of L with its diagonal.
#[inline(always)]
fn eliminate<S: Simd, T: Element>(simd: S, band: &mut [Line], pivots: &[Line], solved: Range<usize>, scales: &[f32]) {
    let (first, panel) = (solved.end, Matrix::<T>::PANEL);
    let mut columns = Matrix::<T>::against_rows(simd, &band[solved.clone()], &pivots[solved], first);
    let (band, pivots, scales) = (&mut band[first..][..panel], &pivots[first..][..panel], &scales[first..][..panel]);
    let place = first % T::PER_LINE / panel * panel;
    for column in 0..panel {
        let mut rest = load(simd, &band[column].0) - columns[column];
        for earlier in 0..column {
            rest -= elements::<T>(&pivots[earlier])[place + column].conjugate().times(columns[earlier]);
        }
        columns[column] = rest * scales[column];
        store(columns[column], &mut band[column].0);
    }
}

#[inline(always)]
fn factor<S: Simd, T: Element>(simd: S, matrix: &mut Matrix<T>) {
    let (size, panel) = (matrix.rows(), Matrix::<T>::PANEL);
    let mut scales = vec![0.0; size.next_multiple_of(T::PER_LINE)];
    let mut done: Vec<&[Line]> = Vec::with_capacity(size);
    let lanes = Vector::load_array(simd, std::array::from_fn(|lane| lane as f32));
    for band in matrix.bands_mut() {
        let top = done.len() * T::PER_LINE;
        // Zeros at the start of a band stay zeros.
        let start = band[..top].iter().take_while(|line| line.is_zero()).count() / panel * panel;
        for first in (start..top).step_by(panel) {
            eliminate::<S, T>(simd, band, done[first / T::PER_LINE], start..first, &scales);
        }
        for first in (top..size.min(top + T::PER_LINE)).step_by(panel) {
            let mut columns = Matrix::<T>::against_rows(simd, &band[start..first], &band[start..first], first);
            for column in 0..panel {
                let (index, place) = (first + column, (first + column) % T::PER_LINE);
                let mut rest = load(simd, &band[index].0) - columns[column];
                for earlier in 0..column {
                    rest -= elements::<T>(&band[first + earlier])[place].conjugate().times(columns[earlier]);
                }
                let lane = place * T::PARTS;
                let (pivot, least) = (rest[lane], (LEAST_PIVOT_SHARE * band[index].0[lane]).max(f32::MIN_POSITIVE));
                let root = pivot.max(least).sqrt();
                // A direction that rounding has emptied is left uncoupled, so that its errors do not grow.
                scales[index] = if pivot > least { root.recip() } else { 0.0 };
                let diagonal = lanes.simd_eq(lane as f32).select(splat(simd, root), splat(simd, 0.0));
                columns[column] = lanes.simd_ge((lane + T::PARTS) as f32).select(rest * scales[index], diagonal);
                store(columns[column], &mut band[index].0);
            }
        }
        band[size.min(top + T::PER_LINE)..].fill(Line::default());
        done.push(band);
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{ComplexField, DMatrix};

    use super::*;
    use crate::{dsp::Sample, random::Random};

    fn check_against_nalgebra<T: Element + ComplexField<RealField = f32>>() {
        let mut random = Random::new(1, 0);
        let mut draw = |rows, columns| DMatrix::from_fn(rows, columns, |_, _| T::from_complex(random.complex_normal()));
        let close = |a: &DMatrix<T>, b: &DMatrix<T>| (a - b).norm() < 1e-4 * b.norm();
        for size in [1, 2, 5, 16, 17, 43] {
            let (root, vector, rows) = (draw(size, 2 * size + 3), draw(size, 1), draw(19, size));
            let matrix = &root * root.adjoint();
            assert!(close(&Matrix::from(&root).outer_products().hermitian(), &matrix));
            let (ours, theirs) = (Cholesky::new(Matrix::from(&matrix)), matrix.clone().cholesky().unwrap());
            let inverse = theirs.inverse();
            assert!(close(&ours.product().hermitian(), &matrix) && close(&ours.inverse().hermitian(), &inverse));
            let last = inverse.view_range(size / 2.., size / 2..).into_owned();
            assert!(close(&ours.part(size / 2..size).inverse().hermitian(), &last));
            let first = matrix.view_range(..size.div_ceil(2), ..size.div_ceil(2)).into_owned();
            assert!(close(&ours.part(0..size.div_ceil(2)).product().hermitian(), &first));
            assert!((ours.log_determinant() - theirs.ln_determinant()).abs() < 1e-3);

            let mut solved = vector.clone();
            ours.solve(solved.as_mut_slice());
            assert!(close(&solved, &(&inverse * &vector)));
            assert!(close(&DMatrix::from_vec(size, 1, ours.times(vector.as_slice())), &(&matrix * &vector)));
            let mut whitened = Matrix::from(&rows);
            ours.whiten(&mut whitened);
            assert!(close(&(DMatrix::from_fn(19, size, |row, at| whitened[(row, at)]) * theirs.l().adjoint()), &rows));
        }
    }

    #[test]
    fn every_operation_matches_nalgebras() {
        check_against_nalgebra::<f32>();
        check_against_nalgebra::<Sample>();
    }
}
