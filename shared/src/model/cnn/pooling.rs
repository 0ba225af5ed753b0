//! Batch norm, ReLU and max pooling of one convolved image, and their gradient.

use fearless_simd::f32x8;

use super::kernels::Convolution;
use crate::dsp::simd::*;

/// The channels that are worked on at once.
const GROUP: usize = 8;

/// For each channel: normalised = value * scale + shift.
pub struct Affine {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
}

impl Affine {
    #[inline(always)]
    fn of_group<S: Simd>(&self, simd: S, group: usize) -> (f32x8<S>, f32x8<S>) {
        (read(simd, &self.scale, group), read(simd, &self.shift, group))
    }
}

impl Convolution {
    /// Rows and columns after pooling by two. A single row stays.
    pub fn pooled(&self) -> (usize, usize) {
        ((self.rows / 2).max(1), self.columns / 2)
    }

    pub fn pooled_len(&self) -> usize {
        self.pooled().0 * self.pooled().1 * self.outputs
    }

    /// For one group of channels: where each pool is in the pooled image, and its pixels in the convolved one.
    #[inline(always)]
    fn pools(&self, group: usize) -> impl Iterator<Item = (usize, [usize; 4])> {
        let ((rows, columns), groups) = (self.pooled(), self.outputs / GROUP);
        let (row_len, mut row, mut column) = (self.columns * groups, 0, 0);
        let below = if self.rows > 1 { row_len } else { 0 };
        (0..rows * columns).map(move |pool| {
            let first = 2 * (row * row_len + column * groups) + group;
            (row, column) = if column + 1 == columns { (row + 1, 0) } else { (row, column + 1) };
            (pool * groups + group, [first, first + groups, first + below, first + below + groups])
        })
    }
}

#[inline(always)]
fn read<S: Simd>(simd: S, values: &[f32], place: usize) -> f32x8<S> {
    f32x8::load_array_ref(simd, &values.as_chunks().0[place])
}

#[inline(always)]
fn write<S: Simd>(vector: f32x8<S>, values: &mut [f32], place: usize) {
    vector.store_array(&mut values.as_chunks_mut().0[place]);
}

/// One pool's pixels, normalised, and what passes of them.
struct Pool<S: Simd> {
    pixels: [f32x8<S>; 4],
    passed: f32x8<S>,
}

impl<S: Simd> Pool<S> {
    #[inline(always)]
    fn new(convolved: &[f32], places: [usize; 4], (scale, shift): (f32x8<S>, f32x8<S>)) -> Self {
        // Starting from 0 is the ReLU.
        let mut pool = Self { pixels: [shift; 4], passed: f32x8::splat(scale.simd, 0.0) };
        for (pixel, place) in pool.pixels.iter_mut().zip(places) {
            *pixel = read(scale.simd, convolved, place).mul_add(scale, shift);
            // A browser's own `max` spends most of its time on NaNs.
            pool.passed = pool.passed.simd_lt(*pixel).select(*pixel, pool.passed);
        }
        pool
    }

    /// Each pixel's share of the pool's `gradient`. Of tied values one wins, so that a blank is not counted four times.
    #[inline(always)]
    fn share(&self, gradient: f32x8<S>) -> [f32x8<S>; 4] {
        let zero = f32x8::splat(gradient.simd, 0.0);
        let (mut left, mut shares) = (self.passed.simd_gt(zero).select(gradient, zero), self.pixels);
        for share in &mut shares {
            *share = share.simd_eq(self.passed).select(left, zero);
            left -= *share;
        }
        shares
    }
}

pub fn pool(shape: &Convolution, convolved: &[f32], affine: &Affine, pooled: &mut [f32]) {
    with_simd!(simd => for group in 0..shape.outputs / GROUP {
        let affine = affine.of_group(simd, group);
        for (place, pixels) in shape.pools(group) {
            write(Pool::new(convolved, pixels, affine).passed, pooled, place);
        }
    });
}

/// Adds to each channel's sums: of the pooled `gradient` that passes, times its pixel less `mean`; and of it alone.
pub fn add_norm_gradient(
    shape: &Convolution,
    convolved: &[f32],
    affine: &Affine,
    mean: &[f32],
    gradient: &[f32],
    [moments, totals]: [&mut [f32]; 2],
) {
    with_simd!(simd => for group in 0..shape.outputs / GROUP {
        let (affine, mean) = (affine.of_group(simd, group), read(simd, mean, group));
        let [mut moment, mut total] = [f32x8::splat(simd, 0.0); 2];
        for (place, pixels) in shape.pools(group) {
            let [a, b, c, d] = Pool::new(convolved, pixels, affine).share(read(simd, gradient, place));
            let mut products = a * (read(simd, convolved, pixels[0]) - mean);
            for (share, pixel) in [(b, pixels[1]), (c, pixels[2]), (d, pixels[3])] {
                products = share.mul_add(read(simd, convolved, pixel) - mean, products);
            }
            (moment, total) = (moment + products, total + (a + b + c + d));
        }
        write(read(simd, moments, group) + moment, moments, group);
        write(read(simd, totals, group) + total, totals, group);
    });
}

/// The gradient of the convolved image: `through_statistics` of each value, and the pooled `gradient` where it passes.
pub fn unpool(
    shape: &Convolution,
    convolved: &[f32],
    [affine, through_statistics]: [&Affine; 2],
    gradient: &[f32],
    target: &mut [f32],
) {
    let groups = shape.outputs / GROUP;
    with_simd!(simd => for group in 0..groups {
        let (slope, intercept) = through_statistics.of_group(simd, group);
        for place in (group..convolved.len() / GROUP).step_by(groups) {
            write(read(simd, convolved, place).mul_add(slope, intercept), target, place);
        }
        let affine = affine.of_group(simd, group);
        for (place, pixels) in shape.pools(group) {
            let shares = Pool::new(convolved, pixels, affine).share(read(simd, gradient, place) * affine.0);
            for (share, pixel) in shares.into_iter().zip(pixels) {
                write(read(simd, target, pixel) + share, target, pixel);
            }
        }
    });
}

/// Adds each channel's sum and sum of squares over one image.
pub fn add_moments(convolved: &[f32], sums: &mut [(f64, f64)]) {
    const WIDEST: usize = 32;
    let (rows, rest) = convolved.as_chunks::<WIDEST>();
    let (mut first, mut second, mut last) = ([0.0f32; WIDEST], [0.0f32; WIDEST], [0.0; WIDEST]);
    last[..rest.len()].copy_from_slice(rest);
    with_simd!(_simd => for rows in [rows, &[last]] {
        for row in rows {
            for lane in 0..WIDEST {
                first[lane] += row[lane];
                second[lane] += row[lane] * row[lane];
            }
        }
    });
    for lane in 0..WIDEST {
        let sum = &mut sums[lane % sums.len()];
        *sum = (sum.0 + f64::from(first[lane]), sum.1 + f64::from(second[lane]));
    }
}
