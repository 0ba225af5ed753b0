//! Cuts a found burst out of the input, on its cell's grid, and notes what the input did to it.

use std::f64::consts::TAU;

use super::history::History;
use crate::{
    burst::{Clip, Grid},
    cell::{Cell, Prefix},
    dsp::{Blocks, Passband, Resampler, Sample, fft, rotate},
};

pub struct Cutter {
    grid: Grid,
    sequence_start: usize,
    centre_hz: f64,
    blocks: Blocks,
    resampler: Resampler,
}

impl Cutter {
    pub fn new(cell: &Cell, rate_hz: f64, centre_hz: f64) -> Self {
        let grid = Grid::of(cell);
        let passband = Passband { centre_hz, flat_hz: Grid::FLAT_SHARE * grid.rate_hz, stop_hz: 0.5 * grid.rate_hz };
        let input_len = (grid.len as f64 * rate_hz / grid.rate_hz) as usize + 2;
        let blocks = Blocks::new(rate_hz, grid.rate_hz, passband.stop_hz - passband.flat_hz, input_len);
        Self {
            grid,
            sequence_start: grid.sequence_start(cell),
            centre_hz,
            blocks,
            resampler: Resampler::new(blocks, passband),
        }
    }

    /// The input samples before a burst's start that a cut can need.
    pub fn look_back(&self) -> usize {
        self.blocks.len
    }

    /// The clip of a burst that starts at `start`, a position in `input`.
    pub fn cut(&mut self, cell: &Cell, input: &History, start: f64, prefix: Prefix, iq_swapped: bool) -> Clip {
        let ratio = self.blocks.output_per_input();
        let lead = self.sequence_start as f64 - cell.prefix_s(prefix) * self.grid.rate_hz;
        let first = (start - lead / ratio).round();
        let mut block = vec![Sample::ZERO; self.blocks.len];
        let wanted = 2 * self.blocks.pad + (self.grid.len as f64 / ratio) as usize;
        input.copy_without_dc(first as i64 - self.blocks.pad as i64, &mut block[..wanted]);
        fft::forward(&mut block);
        let mut values = self.resampler.process(&block, 0)[..self.grid.len].to_vec();
        rotate(&mut values, 0.0, -TAU * self.resampler.residual_hz / self.grid.rate_hz);
        if iq_swapped {
            values.iter_mut().for_each(|value| *value = value.conj());
        }
        let mut clip = Clip {
            start: ((start - first) * ratio) as f32,
            prefix,
            dc_hz: if iq_swapped { self.centre_hz } else { -self.centre_hz } as f32,
            recorded_rate_hz: self.blocks.input_rate_hz as f32,
            ..Clip::default()
        };
        clip.fill(&values);
        clip
    }
}

/// Whether samples pile up on an extreme of I or Q. Full scale is not needed, as a file seldom gives it.
#[multiversion::multiversion(targets = "simd")]
pub fn is_clipped(samples: &[Sample]) -> bool {
    const PILE: u32 = 10;
    const LANES: usize = 16;
    let (rows, _) = bytemuck::cast_slice::<_, f32>(samples).as_chunks::<LANES>();
    // Even lanes hold I and odd lanes Q, so a rail is a sign and a parity.
    for sign in [1.0f32, -1.0] {
        let mut below = [f32::MAX; LANES];
        let mut piles = [[0; 2]; 2];
        for pile in &mut piles {
            let mut tops = [f32::MIN; LANES];
            for row in rows {
                for lane in 0..LANES {
                    let value = sign * row[lane];
                    tops[lane] = if value > tops[lane] && value < below[lane] { value } else { tops[lane] };
                }
            }
            below = std::array::from_fn(|lane| tops.iter().skip(lane % 2).step_by(2).fold(f32::MIN, |a, &b| a.max(b)));
            let mut counts = [0u32; LANES];
            for row in rows {
                for lane in 0..LANES {
                    counts[lane] += u32::from(sign * row[lane] == below[lane]);
                }
            }
            *pile = [0, 1].map(|parity| counts.iter().skip(parity).step_by(2).sum());
            if pile.iter().all(|&count| count < PILE) {
                break;
            }
        }
        // A weak burst in few bits has many samples on its top value too, but more on the next one down.
        if (0..2).any(|parity| piles[0][parity] >= PILE + 2 * piles[1][parity]) {
            return true;
        }
    }
    false
}
