//! Convolution of one image, and its gradient. Channels are innermost, so that a pixel's channels fill SIMD lanes.

use multiversion::multiversion;

/// Every kernel is this wide.
pub const KERNEL_COLUMNS: usize = 3;
/// The most pixels that are worked on at once.
const MOST_AT_ONCE: usize = 8;

/// A convolution that keeps its image's size.
#[derive(Clone, Copy, Debug)]
pub struct Convolution {
    pub rows: usize,
    pub columns: usize,
    pub inputs: usize,
    /// 8, 16 or 32.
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
        match self.outputs {
            8 => convolve::<8, 8>(self, &padded, weights, output),
            16 => convolve::<16, 4>(self, &padded, weights, output),
            _ => convolve::<32, 2>(self, &padded, weights, output),
        }
    }

    pub fn add_weight_gradient(&self, image: &[f32], output_gradient: &[f32], sums: &mut [f32]) {
        let padded = self.padded(image);
        match self.outputs {
            8 => correlate::<8>(self, &padded, output_gradient, sums),
            16 => correlate::<16>(self, &padded, output_gradient, sums),
            _ => correlate::<32>(self, &padded, output_gradient, sums),
        }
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

#[multiversion(targets = "simd")]
fn convolve<const OUTPUTS: usize, const PIXELS: usize>(
    shape: &Convolution,
    padded: &[f32],
    weights: &[f32],
    output: &mut [f32],
) {
    let (span, stride) = (KERNEL_COLUMNS * shape.inputs, shape.row_stride());
    let (weights, _) = weights.as_chunks::<OUTPUTS>();
    for (row, output_row) in output.as_chunks_mut::<OUTPUTS>().0.chunks_mut(shape.columns).enumerate() {
        for (group, pixels) in output_row.chunks_mut(PIXELS).enumerate() {
            let mut sums = [[0.0f32; OUTPUTS]; PIXELS];
            for (kernel_row, weights) in weights.chunks_exact(span).enumerate() {
                let first = (row + kernel_row) * stride + group * PIXELS * shape.inputs;
                let mut under: [&[f32]; PIXELS] = [&[]; PIXELS];
                for (pixel, under) in under.iter_mut().enumerate() {
                    *under = &padded[first + pixel * shape.inputs..][..span];
                }
                for (index, weight) in weights.iter().enumerate() {
                    for pixel in 0..PIXELS {
                        let value = under[pixel][index];
                        for lane in 0..OUTPUTS {
                            sums[pixel][lane] += value * weight[lane];
                        }
                    }
                }
            }
            let count = pixels.len();
            pixels.copy_from_slice(&{ sums }[..count]);
        }
    }
}

#[multiversion(targets = "simd")]
fn correlate<const OUTPUTS: usize>(shape: &Convolution, padded: &[f32], gradient: &[f32], sums: &mut [f32]) {
    let (gradient, _) = gradient.as_chunks::<OUTPUTS>();
    let (triples, _) = sums.as_chunks_mut::<OUTPUTS>().0.as_chunks_mut::<3>();
    for (index, triple) in triples.iter_mut().enumerate() {
        let (kernel_row, offset) = (index / shape.inputs, index % shape.inputs * 3);
        let mut sums = *triple;
        for (row, gradient_row) in gradient.chunks_exact(shape.columns).enumerate() {
            let under = padded[(row + kernel_row) * shape.row_stride() + offset..].windows(3).step_by(shape.inputs);
            for (values, pixel) in under.zip(gradient_row) {
                for (sum, value) in sums.iter_mut().zip(values) {
                    for lane in 0..OUTPUTS {
                        sum[lane] += value * pixel[lane];
                    }
                }
            }
        }
        *triple = sums;
    }
}
