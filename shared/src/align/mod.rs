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
    dsp::{Sample, add_scaled, dot_conj, energy, fft, rotate, scale},
};

/// The steady part stops this far short of the burst's end, and starts at least as far in.
const SETTLING_S: f64 = 2e-6;

pub struct Aligned<'a> {
    pub cell: &'a Cell,
    pub grid: Grid,
    pub reference: &'a Reference,
    /// With no carrier offset and no DC, at power 1, and with the strongest path on the grid.
    pub samples: Vec<Sample>,
    /// Their spectrum.
    pub bins: Vec<Sample>,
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
        let factor = (steady.len() as f32 / energy(&samples[steady.clone()]).max(1.0)).sqrt();
        scale(&mut samples, factor);

        let dc = f64::from(clip.dc_hz - cfo_hz) / grid.rate_hz;
        let half_recorded = f64::from(clip.recorded_rate_hz) / grid.rate_hz / 2.0;
        if dc.abs() < 0.5 {
            mend_dc(&mut samples, dc, reference, steady.clone(), grid);
        }
        let bins = advanced(fft::spectrum(samples), f64::from(clip.start) - span.start as f64);
        let samples = fft::waveform(bins.clone());
        let response = reference.response(&samples, steady.clone());
        Self {
            cell,
            grid,
            reference,
            bins,
            samples,
            prefix: clip.prefix,
            span,
            steady,
            channel: Channel::fit(&response, grid.period),
            response,
            recorded: dc - half_recorded..dc + half_recorded,
            cfo_hz,
            preamble: burst.detection.preamble,
        }
    }
}

/// Taking the mean out of the clip took a little of the burst with the spur. This puts it back.
fn mend_dc(samples: &mut [Sample], cycles_per_sample: f64, reference: &Reference, steady: Range<usize>, grid: Grid) {
    let mut tone = vec![Sample::ONE; samples.len()];
    rotate(&mut tone, 0.0, TAU * cycles_per_sample);
    let response = reference.response(samples, steady.clone());
    let channel = Channel::fit(&response, grid.period);
    let endless = reference.through(&channel.gains(response.len(), grid.period));
    let along_tone = |samples: &[Sample]| dot_conj(&samples[steady.clone()], &tone[steady.clone()]);
    // The channel's taps have taken up their share of the tone.
    let seen = steady.len() as f32 * (1.0 - channel.taps.len() as f32 / grid.period as f32);
    add_scaled(samples, &tone, (along_tone(&endless) - along_tone(samples)) / seen);
}

/// Moves a spectrum's samples earlier by a number that need not be whole.
fn advanced(mut bins: Vec<Sample>, by: f64) -> Vec<Sample> {
    let len = bins.len();
    let step = TAU * by / len as f64;
    let (positive, negative) = bins.split_at_mut(len / 2);
    rotate(positive, 0.0, step);
    rotate(negative, -step * (len / 2) as f64, step);
    bins
}
