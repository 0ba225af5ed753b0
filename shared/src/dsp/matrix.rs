//! Small real or complex matrices, laid out for vectors: in bands of as many rows as fill one.

use std::{
    marker::PhantomData,
    ops::{Index, IndexMut},
};

use nalgebra::{DMatrix, Scalar};

use super::{Sample, simd::*};

#[derive(Clone)]
pub struct Matrix<T> {
    rows: usize,
    columns: usize,
    /// The lines in a band: one for each column, and zeros up to a whole number of bands.
    width: usize,
    /// How many more each band has than the one before: none, unless only the lower triangle is held.
    growth: usize,
    lines: Vec<Line>,
    element: PhantomData<T>,
}

impl<T: Element> Matrix<T> {
    /// The columns that one [`tile`] gives.
    pub(super) const PANEL: usize = 4 / T::PARTS;

    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.max(1).next_multiple_of(T::PER_LINE);
        let lines = vec![Line::default(); rows.div_ceil(T::PER_LINE) * width];
        Self { rows, columns, width, growth: 0, lines, element: PhantomData }
    }

    /// A square matrix whose bands end at the diagonal, which nearly halves its memory.
    pub(super) fn lower_zeros(size: usize) -> Self {
        let mut matrix = Self { rows: size, columns: size, growth: T::PER_LINE, ..Self::zeros(0, 1) };
        matrix.lines = vec![Line::default(); matrix.band_start(size.div_ceil(T::PER_LINE))];
        matrix
    }

    /// From columns of `rows` elements that lie end to end.
    pub fn from_columns(elements: &[T], rows: usize) -> Self {
        let mut matrix = Self::zeros(rows, elements.len() / rows);
        for (index, column) in elements.chunks_exact(rows).enumerate() {
            let mut pieces = column.chunks_exact(T::PER_LINE);
            let mut lines = matrix.lines[index..].iter_mut().step_by(matrix.width);
            pieces.by_ref().zip(&mut lines).for_each(|(piece, line)| elements_mut(line).copy_from_slice(piece));
            lines.for_each(|line| elements_mut(line)[..rows % T::PER_LINE].copy_from_slice(pieces.remainder()));
        }
        matrix
    }

    /// There must be a row.
    pub fn from_rows(rows: &[impl AsRef<[T]>]) -> Self {
        let mut matrix = Self::zeros(rows.len(), rows[0].as_ref().len());
        rows.iter().enumerate().for_each(|(index, row)| matrix.set_row(index, row.as_ref()));
        matrix
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = T> {
        self.band(row / T::PER_LINE)[..self.columns].iter().map(move |line| elements(line)[row % T::PER_LINE])
    }

    pub fn set_row(&mut self, row: usize, values: &[T]) {
        values.iter().enumerate().for_each(|(column, value)| self[(row, column)] = *value);
    }

    #[inline(always)]
    fn band_start(&self, index: usize) -> usize {
        index * self.width + self.growth * (index * index - index) / 2
    }

    #[inline(always)]
    pub(super) fn band(&self, index: usize) -> &[Line] {
        &self.lines[self.band_start(index)..][..self.width + self.growth * index]
    }

    pub(super) fn bands(&self) -> impl DoubleEndedIterator<Item = &[Line]> + ExactSizeIterator {
        (0..self.rows.div_ceil(T::PER_LINE)).map(|index| self.band(index))
    }

    pub(super) fn bands_mut(&mut self) -> impl Iterator<Item = &mut [Line]> {
        let (width, growth, mut rest) = (self.width, self.growth, &mut self.lines[..]);
        (0..).map_while(move |index| rest.split_off_mut(..width + growth * index))
    }

    /// Adds `scale` times `other`, which has the same shape.
    pub fn add_scaled(&mut self, other: &Self, scale: f32) {
        with_simd!(simd => for (sum, line) in self.lines.iter_mut().zip(&other.lines) {
            store(load(simd, &line.0).mul_add(scale, load(simd, &sum.0)), &mut sum.0);
        });
    }

    /// This matrix times its adjoint: the lower triangle, and a little of the upper. Zeros at a band's ends are free.
    pub fn outer_products(&self) -> Self {
        let is_used = |line: &Line| !line.is_zero();
        let used = |band: &[Line]| {
            band.iter().position(is_used).unwrap_or(0)..band.iter().rposition(is_used).map_or(0, |last| last + 1)
        };
        let used: Vec<_> = self.bands().map(used).collect();
        let mut product = Self::zeros(self.rows, self.rows);
        with_simd!(simd => for (index, target) in product.bands_mut().enumerate() {
            for first in (0..self.rows.min((index + 1) * T::PER_LINE)).step_by(Self::PANEL) {
                let other = first / T::PER_LINE;
                let start = used[index].start.max(used[other].start);
                let both = start..used[index].end.min(used[other].end).max(start);
                let sums = Self::against_rows(simd, &self.band(index)[both.clone()], &self.band(other)[both], first);
                for column in 0..Self::PANEL {
                    store(sums[column], &mut target[first + column].0);
                }
            }
        });
        product
    }

    /// The inner products of `band`'s rows with the [`Self::PANEL`] rows from `first_row`, which lie in `other`.
    #[inline(always)]
    pub(super) fn against_rows<S: Simd>(simd: S, band: &[Line], other: &[Line], first_row: usize) -> [Vector<S>; 4] {
        let sums = tile(simd, band, other, first_row / Self::PANEL);
        if T::PARTS == 1 { sums } else { [sums[0] - times_i(sums[1]), sums[2] - times_i(sums[3]), sums[2], sums[3]] }
    }

    /// The Hermitian matrix that has this lower triangle.
    pub fn hermitian(&self) -> DMatrix<T>
    where
        T: Scalar,
    {
        let size = self.rows;
        let mut elements = vec![T::default(); size * size];
        for row in 0..size {
            for (column, value) in self.row(row).take(row + 1).enumerate() {
                (elements[row * size + column], elements[column * size + row]) = (value.conjugate(), value);
            }
        }
        DMatrix::from_vec(size, size, elements)
    }
}

impl Matrix<f32> {
    /// Takes `values` from every row.
    pub fn subtract_row(&mut self, values: &[f32]) {
        with_simd!(simd => for band in self.bands_mut() {
            for (line, value) in band.iter_mut().zip(values) {
                store(load(simd, &line.0) - *value, &mut line.0);
            }
        });
    }

    /// Each row's sum of squares.
    pub fn row_energies(&self) -> Vec<f32> {
        let mut energies = Vec::with_capacity(self.rows + LANES);
        with_simd!(simd => for band in self.bands() {
            let mut sums = splat(simd, 0.0);
            for line in band {
                sums = load(simd, &line.0).mul_add(load(simd, &line.0), sums);
            }
            energies.extend(sums.to_array());
        });
        energies.truncate(self.rows);
        energies
    }

    /// Adds `scale` times a complex matrix, as a real one over real and imaginary parts in turn.
    pub fn add_complex(&mut self, other: &Matrix<Sample>, scale: f32) {
        with_simd!(simd => for ([real, imaginary], line) in self.lines.as_chunks_mut().0.iter_mut().zip(&other.lines) {
            let column = load(simd, &line.0) * scale;
            store(load(simd, &real.0) + column, &mut real.0);
            store(load(simd, &imaginary.0) + times_i(column), &mut imaginary.0);
        });
    }
}

#[inline(always)]
pub(super) fn elements<T: Element>(line: &Line) -> &[T] {
    bytemuck::cast_slice(&line.0)
}

#[inline(always)]
fn elements_mut<T: Element>(line: &mut Line) -> &mut [T] {
    bytemuck::cast_slice_mut(&mut line.0)
}

impl<T: Element> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &elements(&self.lines[self.band_start(row / T::PER_LINE) + column])[row % T::PER_LINE]
    }
}

impl<T: Element> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        let line = self.band_start(row / T::PER_LINE) + column;
        &mut elements_mut(&mut self.lines[line])[row % T::PER_LINE]
    }
}

impl<T: Element + Scalar> From<&DMatrix<T>> for Matrix<T> {
    fn from(matrix: &DMatrix<T>) -> Self {
        Self::from_columns(matrix.as_slice(), matrix.nrows())
    }
}
