//! Makes a recorded burst worse, with noise or with a second burst, and receives it again.

use std::f64::consts::TAU;

use anyhow::Result;

use crate::{
    burst::Burst,
    dsp::{Sample, add_scaled, rotate},
    features::Extractor,
    random::Random,
    receiver::{Receiver, Tuning},
};

/// The published SNRs are over its whole recorded band: 20 MHz, for a PRACH of 4.17.
const RECORDED_OVER_OCCUPIED: f32 = 20.0 / 4.17;

pub struct Degrader<'a>(pub &'a Extractor);

impl Degrader<'_> {
    /// At power 1, with its carrier offset, and with where it starts and how long it is.
    fn waveform(&self, burst: &Burst) -> (Vec<Sample>, std::ops::Range<usize>) {
        let aligned = self.0.align(burst);
        let mut samples = aligned.samples;
        rotate(&mut samples, 0.0, TAU * f64::from(aligned.cfo_hz) / aligned.grid.rate_hz);
        (samples, aligned.span)
    }

    /// The burst that the receiver finds where `original` was, if it finds the same preamble there.
    fn receive(&self, samples: &[Sample], original: &Burst, start: usize) -> Result<Option<Burst>> {
        let grid = self.0.references().grid();
        let mut receiver = Receiver::new(&self.0.cell().one_lane(), Tuning { rate_hz: grid.rate_hz, centre_hz: None })?;
        let bursts = receiver.push(samples).into_iter().chain(receiver.break_run(0));
        let is_it = |burst: &Burst| {
            burst.detection.preamble == original.detection.preamble
                && (burst.detection.sample - start as f64).abs() < grid.period as f64 / 8.0
        };
        Ok(bursts.into_iter().find(is_it).map(|mut burst| {
            burst.detection.cut |= original.detection.cut;
            burst.detection.clipped |= original.detection.clipped;
            burst
        }))
    }

    /// With noise added until it has `snr_db`, as the published method counts it. A weaker burst stays as it is.
    pub fn with_noise(&self, burst: &Burst, snr_db: f32, random: &mut Random) -> Result<Option<Burst>> {
        let (mut samples, span) = self.waveform(burst);
        let missing = 10f32.powf(-snr_db / 10.0) / RECORDED_OVER_OCCUPIED - 10f32.powf(-burst.detection.snr_db / 10.0);
        let grid_over_occupied = (self.0.references().grid().rate_hz / self.0.cell().bandwidth_hz()) as f32;
        random.add_noise(&mut samples, missing.max(0.0) * grid_over_occupied);
        self.receive(&samples, burst, span.start)
    }

    /// With the head of `second`, as strong, laid over the last `ratio` of it.
    pub fn overlapped(&self, burst: &Burst, second: &Burst, ratio: f64) -> Result<Option<Burst>> {
        let ((mut samples, span), (other, other_span)) = (self.waveform(burst), self.waveform(second));
        let delay = (span.end - (ratio * span.len() as f64) as usize).saturating_sub(other_span.start);
        samples.resize(delay + other.len(), Sample::ZERO);
        add_scaled(&mut samples[delay..], &other, Sample::ONE);
        self.receive(&samples, burst, span.start)
    }
}
