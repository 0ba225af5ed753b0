//! Cuts a found burst out of the input, on its cell's grid.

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
