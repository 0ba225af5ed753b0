//! Cholesky factors of small real or complex matrices.
//!
//! Every burst needs several, so the loops are written to vectorise, and a matrix that rounding has left
//! not quite positive is mended instead of refused.

use multiversion::multiversion;
use nalgebra::{ComplexField, DMatrix, DVectorView};

const LANES: usize = 8;
/// A pivot is kept to at least this share of its diagonal entry.
const LEAST_PIVOT_SHARE: f32 = 1e-6;

pub trait Element: ComplexField<RealField = f32> + bytemuck::Pod {}
impl<T: ComplexField<RealField = f32> + bytemuck::Pod> Element for T {}

/// The lower triangle L of a matrix L L^H.
#[derive(Clone)]
pub struct Cholesky<T: Element>(DMatrix<T>);

impl<T: Element> Cholesky<T> {
    /// Reads the lower triangle of `matrix`. About n^3 / 6 multiplications.
    pub fn new(mut matrix: DMatrix<T>) -> Self {
        let size = matrix.nrows();
        factor(matrix.as_mut_slice(), size);
        Self(matrix)
    }

    pub fn size(&self) -> usize {
        self.0.nrows()
    }

    /// The factor of what remains once the first `count` unknowns are marginalised out.
    pub fn without_first(&self, count: usize) -> Self {
        Self(self.0.view_range(count.., count..).into_owned())
    }

    pub fn log_determinant(&self) -> f32 {
        2.0 * self.0.diagonal().iter().map(|pivot| pivot.real().ln()).sum::<f32>()
    }

    /// Multiplies each of the vectors that lie end to end in `vectors` by L^-1.
    pub fn whiten(&self, vectors: &mut [T]) {
        forward_substitute(self.0.as_slice(), self.size(), vectors);
    }

    /// Multiplies `vector` by the inverse of the matrix.
    pub fn solve(&self, vector: &mut [T]) {
        self.whiten(vector);
        for (index, column) in self.0.as_slice().chunks(self.size()).enumerate().rev() {
            let known =
                column.iter().zip(&*vector).skip(index + 1).fold(T::zero(), |sum, (l, x)| sum + l.conjugate() * *x);
            vector[index] = (vector[index] - known).unscale(column[index].real());
        }
    }

    /// The matrix times `vector`, without forming the matrix.
    pub fn times(&self, vector: &[T]) -> Vec<T> {
        self.colour(self.0.ad_mul(&DVectorView::from_slice(vector, self.size())).as_slice())
    }

    /// L times `vector`: the reverse of [`Self::whiten`].
    pub fn colour(&self, vector: &[T]) -> Vec<T> {
        (&self.0 * DVectorView::from_slice(vector, self.size())).data.into()
    }

    /// The matrix itself.
    pub fn product(&self) -> DMatrix<T> {
        outer_products(&self.0)
    }

    /// The inverse of the matrix.
    pub fn inverse(&self) -> DMatrix<T> {
        let size = self.size();
        let mut inverse_factor = DMatrix::identity(size, size);
        self.whiten(inverse_factor.as_mut_slice());
        // Reversed both ways, L^-H is lower triangular too.
        let last = size - 1;
        let reversed =
            DMatrix::from_fn(size, size, |row, column| inverse_factor[(last - column, last - row)].conjugate());
        let mut inverse = outer_products(&reversed);
        inverse.as_mut_slice().reverse();
        inverse
    }
}

/// `target += the sum of scales[k] * sources[k]`. Four at once, so that `target` is loaded and stored less often.
#[inline(always)]
fn accumulate<'a, T: Element>(target: &mut [T], mut terms: impl Iterator<Item = (T, &'a [T])>) {
    let is_complex = size_of::<T>() > size_of::<f32>();
    let (odd, target) = target.split_at_mut(target.len() % lanes_of::<T>());
    let rows: &mut [[f32; LANES]] = bytemuck::cast_slice_mut(target);
    while let Some(first) = terms.next() {
        let mut next = || terms.next().unwrap_or((T::zero(), first.1));
        let four = [first, next(), next(), next()];
        let mut sources: [&[[f32; LANES]]; 4] = [&[]; 4];
        let (mut straight, mut crossed) = ([0.0; 4], [[0.0; LANES]; 4]);
        for (term, (scale, source)) in four.into_iter().enumerate() {
            odd.iter_mut().zip(source).for_each(|(sum, value)| *sum += *value * scale);
            sources[term] = &bytemuck::cast_slice(&source[odd.len()..])[..rows.len()];
            straight[term] = scale.real();
            crossed[term] = bytemuck::cast([[-scale.imaginary(), scale.imaginary()]; LANES / 2]);
        }
        for (index, row) in rows.iter_mut().enumerate() {
            let mut sums = *row;
            for term in 0..4 {
                let values = sources[term][index];
                for lane in 0..LANES {
                    let product = values[lane] * straight[term];
                    sums[lane] += if is_complex { product + values[lane ^ 1] * crossed[term][lane] } else { product };
                }
            }
            *row = sums;
        }
    }
}

/// The elements in one SIMD vector.
const fn lanes_of<T>() -> usize {
    LANES * size_of::<f32>() / size_of::<T>()
}

/// The row at or above `index` from which a column of `size` has a whole number of vectors left.
#[inline(always)]
fn whole_vectors_from<T>(index: usize, size: usize) -> usize {
    size.saturating_sub((size - index).next_multiple_of(lanes_of::<T>()))
}

#[multiversion(targets = "simd")]
fn factor<T: Element>(matrix: &mut [T], size: usize) {
    for index in 0..size {
        let (done, rest) = matrix.split_at_mut(index * size);
        let column = &mut rest[..size];
        let least_pivot = (LEAST_PIVOT_SHARE * column[index].real()).max(f32::MIN_POSITIVE);
        let top = whole_vectors_from::<T>(index, size);
        let terms = done.chunks_exact(size).filter(|earlier| !earlier[index].is_zero());
        accumulate(&mut column[top..], terms.map(|earlier| (-earlier[index].conjugate(), &earlier[top..])));
        let pivot = column[index].real();
        // A direction that rounding has emptied is left uncoupled, so that its errors do not grow.
        let scale = if pivot > least_pivot { pivot.sqrt().recip() } else { 0.0 };
        column[..index].fill(T::zero());
        column[index..].iter_mut().for_each(|value| *value = value.scale(scale));
        column[index] = T::from_real(pivot.max(least_pivot).sqrt());
    }
}

#[multiversion(targets = "simd")]
fn forward_substitute<T: Element>(lower: &[T], size: usize, vectors: &mut [T]) {
    for vector in vectors.chunks_exact_mut(size) {
        let first_nonzero = vector.iter().take_while(|value| value.is_zero()).count();
        for first in (first_nonzero..size).step_by(4) {
            let end = (first + 4).min(size);
            let mut solved = [T::zero(); 4];
            for index in first..end {
                let known = (first..index).fold(T::zero(), |sum, k| sum + lower[k * size + index] * solved[k - first]);
                solved[index - first] = (vector[index] - known).unscale(lower[index * size + index].real());
            }
            // Above the diagonal L is zero, so starting early changes only the rows that are written back next.
            let top = whole_vectors_from::<T>(end, size);
            let terms = (first..end).map(|k| (-solved[k - first], &lower[k * size + top..(k + 1) * size]));
            accumulate(&mut vector[top..], terms);
            vector[first..end].copy_from_slice(&solved[..end - first]);
        }
    }
}

/// L L^H, both triangles.
#[multiversion(targets = "simd")]
fn outer_products<T: Element>(lower: &DMatrix<T>) -> DMatrix<T> {
    let size = lower.nrows();
    let mut product = DMatrix::zeros(size, size);
    for (index, column) in product.as_mut_slice().chunks_exact_mut(size).enumerate() {
        let top = whole_vectors_from::<T>(index, size);
        let terms = lower.as_slice().chunks_exact(size).take(index + 1);
        accumulate(&mut column[top..], terms.map(|source| (source[index].conjugate(), &source[top..])));
    }
    for column in 1..size {
        for row in 0..column {
            product[(row, column)] = product[(column, row)].conjugate();
        }
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{dsp::Sample, random::Random};

    #[test]
    fn every_operation_matches_nalgebras() {
        let mut random = Random::new(1, 0);
        for size in [1, 2, 5, 16, 17, 43] {
            let root = DMatrix::from_fn(size, 2 * size + 3, |_, _| random.complex_normal());
            let matrix = &root * root.adjoint();
            let ours = Cholesky::new(matrix.clone());
            let inverse = matrix.clone().try_inverse().unwrap();
            let vector = DMatrix::from_fn(size, 1, |_, _| random.complex_normal());
            let mut solved = vector.clone();
            ours.solve(solved.as_mut_slice());
            let close = |a: &DMatrix<Sample>, b: &DMatrix<Sample>| (a - b).norm() < 1e-4 * b.norm();
            assert!(
                close(&ours.product(), &matrix)
                    && close(&ours.inverse(), &inverse)
                    && close(&solved, &(&inverse * vector))
            );
            assert!(close(
                &ours.without_first(size / 2).inverse(),
                &inverse.view_range(size / 2.., size / 2..).into_owned()
            ));
            assert!(
                (ours.log_determinant()
                    - (&matrix / Sample::from(size as f32)).determinant().re.ln()
                    - size as f32 * (size as f32).ln())
                .abs()
                    < 1e-2
            );
        }
    }
}
