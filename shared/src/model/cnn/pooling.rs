//! Batch norm, ReLU and max pooling of one convolved image, and their gradient.

use multiversion::multiversion;

use super::kernels::Convolution;

const LANES: usize = 8;
type Lanes = [f32; LANES];

/// For each channel: normalised = value * scale + shift.
pub struct Affine {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
}

impl Convolution {
    /// Rows and columns after pooling by two. A single row stays.
    pub fn pooled(&self) -> (usize, usize) {
        ((self.rows / 2).max(1), self.columns / 2)
    }

    pub fn pooled_len(&self) -> usize {
        self.pooled().0 * self.pooled().1 * self.outputs
    }

    /// From a pool's first pixel to each of its four, in pixels.
    fn pool_offsets(&self) -> [usize; 4] {
        let below = if self.rows > 1 { self.columns } else { 0 };
        [0, 1, below, below + 1]
    }
}

/// Fills `pooled`, and `winners` with which of its four pixels each value came from.
#[multiversion(targets = "simd")]
pub fn pool(shape: &Convolution, convolved: &[f32], affine: &Affine, pooled: &mut [f32], winners: &mut [u8]) {
    let groups = shape.outputs / LANES;
    let (convolved, scale, shift): (&[Lanes], &[Lanes], &[Lanes]) =
        (convolved.as_chunks().0, affine.scale.as_chunks().0, affine.shift.as_chunks().0);
    let mut targets = pooled.as_chunks_mut::<LANES>().0.iter_mut().zip(winners.as_chunks_mut::<LANES>().0);
    let ((rows, columns), offsets) = (shape.pooled(), shape.pool_offsets());
    for first in (0..rows).flat_map(|row| (0..columns).map(move |column| 2 * (row * shape.columns + column))) {
        for (group, (target, winner)) in (0..groups).zip(&mut targets) {
            // Starting from 0 is the ReLU.
            let (mut best, mut best_at) = ([0.0f32; LANES], [0u32; LANES]);
            for (place, offset) in (0..).zip(offsets) {
                let values = &convolved[(first + offset) * groups + group];
                for lane in 0..LANES {
                    let value = values[lane] * scale[group][lane] + shift[group][lane];
                    best_at[lane] = if value > best[lane] { place } else { best_at[lane] };
                    best[lane] = if value > best[lane] { value } else { best[lane] };
                }
            }
            (*target, *winner) = (best, best_at.map(|place| place as u8));
        }
    }
}

/// Calls `visit` with the channel, the place in the convolved image and the gradient of each value that passed.
/// Of tied values one wins, so that a blank background is not counted four times.
#[inline(always)]
pub fn for_winners(
    shape: &Convolution,
    pooled: &[f32],
    winners: &[u8],
    gradient: &[f32],
    mut visit: impl FnMut(usize, usize, f32),
) {
    let (outputs, columns) = (shape.outputs, shape.pooled().1);
    let offsets = shape.pool_offsets();
    let pools = pooled.chunks_exact(outputs).zip(winners.chunks_exact(outputs)).zip(gradient.chunks_exact(outputs));
    for (index, ((pooled, winners), gradient)) in pools.enumerate() {
        let first = 2 * (index / columns * shape.columns + index % columns);
        for channel in 0..outputs {
            let place = (first + offsets[usize::from(winners[channel] & 3)]) * outputs + channel;
            visit(channel, place, if pooled[channel] > 0.0 { gradient[channel] } else { 0.0 });
        }
    }
}

/// Adds each channel's sum and sum of squares over one image.
#[multiversion(targets = "simd")]
pub fn add_moments(convolved: &[f32], sums: &mut [(f64, f64)]) {
    const WIDEST: usize = 32;
    let (rows, rest) = convolved.as_chunks::<WIDEST>();
    let (mut first, mut second) = ([0.0f32; WIDEST], [0.0f32; WIDEST]);
    let mut last = [0.0; WIDEST];
    last[..rest.len()].copy_from_slice(rest);
    for row in rows.iter().chain([&last]) {
        for lane in 0..WIDEST {
            first[lane] += row[lane];
            second[lane] += row[lane] * row[lane];
        }
    }
    for lane in 0..WIDEST {
        let sum = &mut sums[lane % sums.len()];
        *sum = (sum.0 + f64::from(first[lane]), sum.1 + f64::from(second[lane]));
    }
}

/// `target = source * scale + shift`, channel by channel.
#[multiversion(targets = "simd")]
pub fn apply(affine: &Affine, source: &[f32], target: &mut [f32]) {
    let per_group = affine.scale.as_chunks::<LANES>().0.iter().zip(affine.shift.as_chunks::<LANES>().0).cycle();
    for ((target, source), (scale, shift)) in
        target.as_chunks_mut::<LANES>().0.iter_mut().zip(source.as_chunks::<LANES>().0).zip(per_group)
    {
        for lane in 0..LANES {
            target[lane] = source[lane] * scale[lane] + shift[lane];
        }
    }
}
