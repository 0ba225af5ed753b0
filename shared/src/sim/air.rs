//! Carries a simulated burst through its channel to a radio's rate and tuning.

use std::f64::consts::TAU;

use anyhow::Result;

use super::{Channel, Handset, transmitter::Transmitter};
use crate::{
    cell::{Cell, Prefix},
    dsp::{Passband, Sample, add_scaled, energy, fft, rotate},
    random::Random,
    receiver::Tuning,
};

/// Room on each side of a burst for its ramps and echoes.
const SPILL_S: f64 = 20e-6;

#[derive(Clone)]
pub struct Transmission<'a> {
    pub handset: &'a Handset,
    pub channel: &'a Channel,
    pub preamble: usize,
    pub prefix: Prefix,
    pub fdm_index: usize,
    /// Where the prefix starts among the samples that the burst is added to.
    pub start: f64,
    pub cfo_hz: f64,
    /// At the radio, against full scale.
    pub power: f32,
    /// How far the handset has ramped up its own power.
    pub ramp_db: f64,
    pub day: u32,
}

impl<'a> Transmission<'a> {
    /// A burst of a cell's shortest prefix, on frequency, at -20 dBFS.
    pub fn plain(cell: &Cell, handset: &'a Handset, channel: &'a Channel, preamble: usize, start: f64) -> Self {
        let prefix = cell.prefixes()[0];
        Self { handset, channel, preamble, prefix, fdm_index: 0, start, cfo_hz: 0.0, power: 0.01, ramp_db: 0.0, day: 0 }
    }
}

/// A radio in the middle of the cell's PRACH, at `rate_hz` or as much more as the PRACH needs.
pub fn usual_tuning(cell: &Cell, rate_hz: f64) -> Tuning {
    let spread_hz = (cell.settings().fdm - 1) as f64 * cell.fdm_spacing_hz();
    let centre_hz = cell.settings().frequency_hz.map(|lowest_hz| lowest_hz + spread_hz / 2.0);
    Tuning { rate_hz: rate_hz.max(spread_hz + 2.0 * cell.fdm_spacing_hz()), centre_hz }
}

#[derive(Clone)]
pub struct Air {
    pub cell: Cell,
    pub tuning: Tuning,
    pub prach_offsets_hz: Vec<f64>,
}

impl Air {
    pub fn new(cell: &Cell, tuning: Tuning) -> Result<Self> {
        Ok(Self { cell: cell.clone(), tuning, prach_offsets_hz: tuning.prach_offsets_hz(cell)? })
    }

    /// The power of white noise that leaves a burst of `power` at `snr_db` in its occupied band.
    pub fn noise_power(&self, power: f32, snr_db: f64) -> f32 {
        power * (10f64.powf(-snr_db / 10.0) * self.tuning.rate_hz / self.cell.bandwidth_hz()) as f32
    }

    /// Adds to `samples` what of the burst falls among them.
    pub fn transmit(&self, transmission: &Transmission, samples: &mut [Sample], random: &mut Random) {
        let Transmission { preamble, prefix, start, .. } = *transmission;
        let (cell, rate_hz) = (&self.cell, self.tuning.rate_hz);
        let first = (start - SPILL_S * rate_hz).floor();
        let burst_samples = cell.burst_s(prefix) * rate_hz;
        let len = fft::fast_len((burst_samples + 2.0 * SPILL_S * rate_hz) as usize);
        // Made at a rate that holds the amplifier's products, so that they are filtered and not folded.
        let oversampling = (4.5 * cell.bandwidth_hz() / rate_hz).ceil() as usize;
        // An amplifier's bias follows its power, which hides most of a ramp from it.
        let drive = 10f64.powf((0.1 * transmission.ramp_db + 0.2 * random.normal()) / 10.0);
        let handset = &transmission.handset.for_burst(transmission.day, random);
        let transmitter = Transmitter { cell, handset, preamble, prefix, drive };
        let mut sent =
            transmitter.samples(rate_hz * oversampling as f64, (start - first) / rate_hz, len * oversampling, random);
        fft::forward(&mut sent);

        let offset_hz = self.prach_offsets_hz[transmission.fdm_index] + transmission.cfo_hz;
        let radio_filter = Passband { centre_hz: -offset_hz, flat_hz: 0.48 * rate_hz, stop_hz: 0.5 * rate_hz };
        let (bin_hz, lowest_bin) = (rate_hz / len as f64, -(sent.len() as isize / 2));
        let response = transmission.channel.response(lowest_bin as f64 * bin_hz, bin_hz, sent.len());
        let mut heard = vec![Sample::ZERO; len];
        for (bin, gain) in (lowest_bin..).zip(response) {
            heard[fft::bin(bin, len)] +=
                sent[fft::bin(bin, sent.len())] * gain * radio_filter.gain(bin as f64 * bin_hz) as f32;
        }
        fft::inverse(&mut heard);
        rotate(&mut heard, random.between(0.0, TAU), TAU * offset_hz / rate_hz);

        let scale = (transmission.power * burst_samples as f32 / energy(&heard)).sqrt();
        let from = |position: f64, len: usize| (position.max(0.0) as usize).min(len);
        let into = from(first, samples.len());
        add_scaled(&mut samples[into..], &heard[from(-first, len)..], scale.into());
    }
}
