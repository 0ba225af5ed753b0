//! Lines a burst up with its ideal waveform: in frequency, in time to a fraction of a sample, and in level.

mod channel;
mod equalise;
mod reference;

use std::{f64::consts::TAU, ops::Range};

pub use channel::Channel;
pub use reference::{AMPLIFIER_TERMS, Reference, References};

use crate::{
    burst::{Burst, Grid},
    cell::{Cell, Prefix},
    dsp::{Sample, add_scaled, dot_conj, energy, fft, rotate},
};

/// The steady part stops this far short of the burst's end, and starts at least as far in.
const SETTLING_S: f64 = 2e-6;

pub struct Aligned<'a> {
    pub cell: &'a Cell,
    pub grid: Grid,
    pub reference: &'a Reference,
    /// With no carrier offset and no DC, at power 1, and with the strongest path on the grid.
    pub samples: Vec<Sample>,
    pub prefix: Prefix,
    /// The samples that the ideal burst fills.
    pub span: Range<usize>,
    /// The last whole periods that are clear of both transients.
    pub steady: Range<usize>,
    /// The channel on each subcarrier, as measured.
    pub response: Vec<Sample>,
    pub channel: Channel,
    /// The frequencies that the radio recorded, in cycles a sample.
    pub recorded: Range<f64>,
    pub cfo_hz: f32,
    pub preamble: u8,
}

impl<'a> Aligned<'a> {
    pub fn new(references: &'a References, burst: &Burst) -> Self {
        let (cell, grid, clip) = (references.cell(), references.grid(), &burst.clip);
        let reference = references.of(burst.detection.preamble);
        let sequence_start = grid.sequence_start(cell);
        let span =
            sequence_start - grid.samples(cell.prefix_s(clip.prefix))..sequence_start + grid.samples(cell.sequence_s());
        let settling = grid.samples(SETTLING_S).max(8);
        let periods = ((span.len() - 2 * settling) / grid.period).max(1);
        let steady = span.end - settling - periods * grid.period..span.end - settling;

        let cfo_hz = burst.detection.cfo_hz;
        let mut samples = clip.values();
        rotate(&mut samples, 0.0, -TAU * f64::from(cfo_hz) / grid.rate_hz);
        advance(&mut samples, f64::from(clip.start) - span.start as f64);
        let scale = (steady.len() as f32 / energy(&samples[steady.clone()]).max(1.0)).sqrt();
        samples.iter_mut().for_each(|sample| *sample *= scale);

        let dc = f64::from(clip.dc_hz - cfo_hz) / grid.rate_hz;
        let half_recorded = f64::from(clip.recorded_rate_hz) / grid.rate_hz / 2.0;
        let response = reference.response(&samples, steady.clone());
        let channel = Channel::fit(&response, grid.period);
        let recorded = dc - half_recorded..dc + half_recorded;
        let mut aligned = Self {
            cell,
            grid,
            reference,
            samples,
            prefix: clip.prefix,
            span,
            steady,
            response,
            channel,
            recorded,
            cfo_hz,
            preamble: burst.detection.preamble,
        };
        if dc.abs() < 0.5 {
            aligned.mend_dc(dc);
        }
        aligned
    }

    /// The burst as the channel would bring it if it were ideal and never stopped.
    pub fn endless(&self) -> Vec<Sample> {
        self.reference.through(&self.channel)
    }

    /// Taking the mean out of the clip took a little of the burst with the spur. This puts it back.
    fn mend_dc(&mut self, cycles_per_sample: f64) {
        let mut tone = vec![Sample::ONE; self.samples.len()];
        rotate(&mut tone, 0.0, TAU * cycles_per_sample);
        let steady = self.steady.clone();
        for _ in 0..2 {
            let along_tone = |samples: &[Sample]| dot_conj(&samples[steady.clone()], &tone[steady.clone()]);
            let excess = (along_tone(&self.samples) - along_tone(&self.endless())) / steady.len() as f32;
            add_scaled(&mut self.samples, &tone, -excess);
            self.response = self.reference.response(&self.samples, steady.clone());
            self.channel = Channel::fit(&self.response, self.grid.period);
        }
    }
}

/// Moves `samples` earlier by a number of samples that need not be whole.
fn advance(samples: &mut [Sample], by: f64) {
    let len = samples.len();
    let step = TAU * by / len as f64;
    fft::forward(samples);
    let (positive, negative) = samples.split_at_mut(len / 2);
    rotate(positive, 0.0, step);
    rotate(negative, -step * (len / 2) as f64, step);
    fft::inverse(samples);
}
