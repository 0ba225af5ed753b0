//! Convolution of one image, and its gradient. Channels are innermost, so that a pixel's channels fill SIMD lanes.

use fearless_simd::f32x8;

use crate::dsp::simd::*;

/// Every kernel is this wide.
pub const KERNEL_COLUMNS: usize = 3;
/// The most pixels that are worked on at once.
const MOST_AT_ONCE: usize = 8;
/// The most weights of a kernel's row whose gradients are summed at once.
const MOST_TAPS: usize = 6;

/// Calls a kernel that is compiled for each pair of widths, which makes every offset in its inner loop a constant.
macro_rules! for_widths {
    ($kernel:ident($shape:expr, $($argument:expr),*)) => {
        with_simd!(simd => match ($shape.inputs, $shape.outputs) {
            (1, 8) => $kernel::<_, f32x8<_>, 1, 8>(simd, $shape, $($argument),*),
            (16, 8) => $kernel::<_, f32x8<_>, 16, 8>(simd, $shape, $($argument),*),
            (2, 16) => $kernel::<_, Vector<_>, 2, 16>(simd, $shape, $($argument),*),
            (8, 16) => $kernel::<_, Vector<_>, 8, 16>(simd, $shape, $($argument),*),
            (16, 16) => $kernel::<_, Vector<_>, 16, 16>(simd, $shape, $($argument),*),
            (32, 16) => $kernel::<_, Vector<_>, 32, 16>(simd, $shape, $($argument),*),
            (16, 32) => $kernel::<_, Vector<_>, 16, 32>(simd, $shape, $($argument),*),
            (32, 32) => $kernel::<_, Vector<_>, 32, 32>(simd, $shape, $($argument),*),
            widths => unreachable!("no network has a convolution of widths {widths:?}"),
        })
    };
}

/// A convolution that keeps its image's size.
#[derive(Clone, Copy, Debug)]
pub struct Convolution {
    pub rows: usize,
    pub columns: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// 3 for an image, 1 for a row of samples.
    pub kernel_rows: usize,
}

impl Convolution {
    pub fn input_len(&self) -> usize {
        self.rows * self.columns * self.inputs
    }

    pub fn output_len(&self) -> usize {
        self.rows * self.columns * self.outputs
    }

    fn row_stride(&self) -> usize {
        (self.columns + KERNEL_COLUMNS - 1 + MOST_AT_ONCE) * self.inputs
    }

    fn padded(&self, image: &[f32]) -> Vec<f32> {
        let mut padded = vec![0.0; (self.rows + self.kernel_rows - 1) * self.row_stride()];
        let rows = padded.chunks_mut(self.row_stride()).skip(self.kernel_rows / 2);
        for (target, row) in rows.zip(image.chunks(self.columns * self.inputs)) {
            target[self.inputs..self.inputs + row.len()].copy_from_slice(row);
        }
        padded
    }

    /// `weights` are by kernel row, kernel column, input and output.
    pub fn forward(&self, image: &[f32], weights: &[f32], output: &mut [f32]) {
        let padded = self.padded(image);
        for_widths!(convolve(self, &padded, weights, output));
    }

    pub fn add_weight_gradient(&self, image: &[f32], output_gradient: &[f32], sums: &mut [f32]) {
        let padded = self.padded(image);
        for_widths!(correlate(self, &padded, output_gradient, sums));
    }

    /// The convolution and weights that take an output's gradient to the input's.
    pub fn reversed(&self, weights: &[f32]) -> (Self, Vec<f32>) {
        let Self { inputs, outputs, .. } = *self;
        let transposed = |tap: &[f32]| -> Vec<f32> {
            (0..tap.len()).map(|index| tap[index % inputs * outputs + index / inputs]).collect()
        };
        (
            Self { inputs: outputs, outputs: inputs, ..*self },
            weights.chunks(inputs * outputs).rev().flat_map(transposed).collect(),
        )
    }
}

#[inline(always)]
fn convolve<S: Simd, V: SimdFloat<S, Element = f32>, const INPUTS: usize, const OUTPUTS: usize>(
    simd: S,
    shape: &Convolution,
    padded: &[f32],
    weights: &[f32],
    output: &mut [f32],
) {
    // Eight registers of sums keep the multipliers busy.
    let at_once = if V::LEN <= S::f32s::LEN { MOST_AT_ONCE } else { MOST_AT_ONCE / 2 };
    let (span, stride, weights) = (KERNEL_COLUMNS * INPUTS, shape.row_stride(), weights.as_chunks::<OUTPUTS>().0);
    for (row, output_row) in output.as_chunks_mut::<OUTPUTS>().0.chunks_mut(shape.columns).enumerate() {
        for (group, pixels) in output_row.chunks_mut(at_once).enumerate() {
            for channel in (0..OUTPUTS / V::LEN).map(|index| index * V::LEN) {
                let mut sums = [V::splat(simd, 0.0); MOST_AT_ONCE];
                for (kernel_row, weights) in weights.chunks_exact(span).enumerate() {
                    let first = (row + kernel_row) * stride + group * at_once * INPUTS;
                    let under = &padded[first..][..span + (at_once - 1) * INPUTS];
                    for index in 0..span {
                        let weight = V::from_slice(simd, &weights[index][channel..channel + V::LEN]);
                        for pixel in 0..at_once {
                            sums[pixel] = weight.mul_add(V::splat(simd, under[pixel * INPUTS + index]), sums[pixel]);
                        }
                    }
                }
                for (index, sum) in sums[..at_once].iter().enumerate() {
                    if let Some(pixel) = pixels.get_mut(index) {
                        sum.store_slice(&mut pixel[channel..channel + V::LEN]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn correlate<S: Simd, V: SimdFloat<S, Element = f32>, const INPUTS: usize, const OUTPUTS: usize>(
    simd: S,
    shape: &Convolution,
    padded: &[f32],
    gradient: &[f32],
    totals: &mut [f32],
) {
    let (span, gradient) = (KERNEL_COLUMNS * INPUTS, gradient.as_chunks::<OUTPUTS>().0);
    let taps = span.min(MOST_TAPS);
    for (index, totals) in totals.as_chunks_mut::<OUTPUTS>().0.chunks_exact_mut(taps).enumerate() {
        let (kernel_row, offset) = (index * taps / span, index * taps % span);
        for channel in (0..OUTPUTS / V::LEN).map(|index| index * V::LEN) {
            let mut sums = [V::splat(simd, 0.0); MOST_TAPS];
            for (row, gradient_row) in gradient.chunks_exact(shape.columns).enumerate() {
                let under = &padded[(row + kernel_row) * shape.row_stride() + offset..];
                for (column, pixel) in gradient_row.iter().enumerate() {
                    let pixel = V::from_slice(simd, &pixel[channel..channel + V::LEN]);
                    for (sum, value) in sums.iter_mut().zip(&under[column * INPUTS..][..taps]) {
                        *sum = pixel.mul_add(V::splat(simd, *value), *sum);
                    }
                }
            }
            for (total, sum) in totals.iter_mut().zip(sums) {
                let total = &mut total[channel..channel + V::LEN];
                (V::from_slice(simd, total) + sum).store_slice(total);
            }
        }
    }
}
