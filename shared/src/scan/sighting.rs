//! From a candidate to a burst of no known cell: its root, its band, and its edges in time.

use std::{f64::consts::TAU, ops::Range};

use super::{
    bands::spectrum_without_dc,
    sieve::{Candidate, candidate_s},
    spacing::Spacing,
    tones::{Response, find_root, fold, limit},
};
use crate::dsp::{Blocks, Passband, Resampler, Sample, dot_conj, energy, median, rotate};

/// Samples over which other traffic is judged.
const CELL_LEN: usize = 20;
/// A handset's ramps move an edge by about this much.
const RAMP_S: f64 = 0.7e-6;
/// The least share of the shortest format that is taken for a burst. An OFDM symbol is shorter.
const LEAST_SHARE: f64 = 0.8;

/// One burst. Times are counted over all that was pushed.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub spacing: Spacing,
    pub root: usize,
    /// The middle subcarrier, from 0 Hz.
    pub centre_hz: f64,
    /// The log-likelihood of the centre's being whole subcarriers further up, from `-max_slip` to `max_slip`.
    pub slip_evidence: Vec<f32>,
    pub start_s: f64,
    pub end_s: f64,
    /// Whether that edge is only the recording's.
    pub start_cut: bool,
    pub end_cut: bool,
    /// Where a period would begin if the burst had no cyclic shift.
    pub unshifted_s: f64,
    /// The typical error of an edge.
    pub edge_error_s: f64,
    pub power: f64,
    /// In the occupied band, as a ratio.
    pub snr: f64,
}

impl Sighting {
    pub fn duration_s(&self) -> f64 {
        self.end_s - self.start_s
    }

    /// Whether the two are readings of one burst, and not two that collide.
    pub fn repeats(&self, other: &Self) -> bool {
        let shared_s = self.end_s.min(other.end_s) - self.start_s.max(other.start_s);
        let widest_hz = self.spacing.bandwidth_hz().max(other.spacing.bandwidth_hz());
        2.0 * shared_s > self.duration_s().min(other.duration_s())
            && 2.0 * (self.centre_hz - other.centre_hz).abs() < widest_hz
            && (self.spacing != other.spacing || self.root == other.root)
    }

    /// Whether examining `candidate` would only find this burst again.
    pub fn explains(&self, candidate: &Candidate) -> bool {
        let middle_s = candidate.time_s + (candidate.span_s.start + candidate.span_s.end) / 2.0;
        self.spacing == candidate.spacing
            && (self.start_s..self.end_s).contains(&middle_s)
            && 3.0 * (self.centre_hz - candidate.centre_hz).abs() < self.spacing.bandwidth_hz()
    }
}

/// A candidate's spectrum, from which any band can be cut.
struct Scene<'a> {
    candidate: &'a Candidate,
    /// For streams of `period` samples a period, which is over twice what a PRACH needs.
    blocks: Blocks,
    period: usize,
    spectrum: Vec<Sample>,
    /// What the samples were divided by, so that no product overflows whatever the recording's scale.
    level: f32,
}

/// The burst in `candidate`, if there is one.
pub fn examine(candidate: &Candidate, rate_hz: f64) -> Option<Sighting> {
    let scene = Scene::new(candidate, rate_hz)?;
    let (spacing, length) = (candidate.spacing, candidate.spacing.length());
    let wide = scene.stream(candidate.centre_hz, length);
    let index = |time_s: f64| ((time_s * scene.rate_hz()) as usize).min(wide.len());
    let span = index(candidate.span_s.start)..index(candidate.span_s.end);
    let mut tones = fold(&wide, span.clone(), scene.period, 2 * length - 1);
    limit(&mut tones, length);
    let root = find_root(spacing, &tones)?;
    let centre_hz = candidate.centre_hz + Response::new(spacing, root, &tones).rough_slip() as f64 * spacing.hz;

    let (mut sighting, mut filled) = scene.measure(root, centre_hz, span.clone())?;
    let slip = sighting.slip_evidence.iter().position(|&evidence| evidence == 0.0)? as isize - spacing.max_slip();
    if slip != 0 {
        (sighting, filled) = scene.measure(root, sighting.centre_hz + slip as f64 * spacing.hz, span)?;
    }
    let lengths_s = LEAST_SHARE * spacing.shortest_burst_s()..spacing.longest_burst_s() / LEAST_SHARE;
    (filled && lengths_s.contains(&sighting.duration_s()) && sighting.snr.is_normal()).then_some(sighting)
}

impl<'a> Scene<'a> {
    fn new(candidate: &'a Candidate, rate_hz: f64) -> Option<Self> {
        let Candidate { spacing, samples, .. } = candidate;
        let level = (energy(samples) / samples.len() as f32).sqrt();
        if !level.is_normal() || (samples.len() as f64) < LEAST_SHARE * spacing.shortest_burst_s() * rate_hz {
            return None;
        }
        let period = if spacing.is_long() { 1920 } else { 320 };
        // Few lengths, as each thread keeps a plan for every one.
        let hop = samples.len().next_multiple_of((candidate_s(*spacing) * rate_hz / 4.0) as usize + 1);
        let blocks = Blocks::new(rate_hz, period as f64 * spacing.hz, 3.0 * spacing.hz, hop);
        let mut spectrum = Vec::new();
        spectrum_without_dc(samples, blocks.pad, blocks.len, &mut spectrum);
        spectrum.iter_mut().for_each(|bin| *bin /= level);
        Some(Self { candidate, blocks, period, spectrum, level })
    }

    fn rate_hz(&self) -> f64 {
        self.blocks.input_rate_hz * self.blocks.output_per_input()
    }

    /// The subcarriers within `reach` of `centre_hz`, moved to 0 Hz.
    fn stream(&self, centre_hz: f64, reach: usize) -> Vec<Sample> {
        let [flat_hz, stop_hz] = [reach, reach + 3].map(|tones| tones as f64 * self.candidate.spacing.hz);
        let mut resampler = Resampler::new(self.blocks, Passband { centre_hz, flat_hz, stop_hz });
        let mut stream = resampler.process(&self.spectrum, 0).to_vec();
        stream.truncate((self.candidate.samples.len() as f64 * self.blocks.output_per_input()) as usize);
        rotate(&mut stream, 0.0, -TAU * resampler.residual_hz / self.rate_hz());
        stream
    }

    /// Fits the burst and finds its edges by turns, from a first `span`. Also says whether it fills its band.
    fn measure(&self, root: usize, mut centre_hz: f64, mut span: Range<usize>) -> Option<(Sighting, bool)> {
        let (spacing, rate_hz) = (self.candidate.spacing, self.rate_hz());
        let count = spacing.length() + 2 * spacing.max_slip() as usize;
        let mut stream = self.stream(centre_hz, count / 2 + 1);
        let respond = |stream: &[Sample], span| Response::new(spacing, root, &fold(stream, span, self.period, count));
        let (mut power, mut noise) = (0.0, 0.0);
        for _ in 0..3 {
            let mut endless = respond(&stream, span.clone()).period(self.period).repeat(stream.len() / self.period + 1);
            endless.truncate(stream.len());
            let (got, fitted) = (&stream[span.clone()], &endless[span.clone()]);
            power = energy(fitted) / span.len() as f32;
            noise = got.iter().zip(fitted).map(|(got, fit)| (got - fit).norm_sqr()).sum::<f32>() / span.len() as f32;
            span = extent(&stream, &endless, noise.max(0.1 * power));
            if 2 * span.len() < self.period {
                return None;
            }
            let drift_radians = drift_radians(&stream[span.clone()], &endless[span.clone()]);
            rotate(&mut stream, 0.0, -drift_radians);
            centre_hz += drift_radians / TAU * rate_hz;
        }
        let response = respond(&stream, span.clone());
        // A transmitter's distortion repeats, and noise does not.
        let change: Vec<Sample> = stream[span.clone()]
            .iter()
            .skip(self.period)
            .zip(&stream[span.clone()])
            .map(|(late, early)| late - early)
            .collect();
        if change.len() >= 4 * CELL_LEN {
            noise = median(change.chunks_exact(CELL_LEN).map(energy)) / (2 * CELL_LEN) as f32;
        }
        let snr = f64::from(power / noise.max(1e-6 * power));
        let edge_error_s = RAMP_S + (0.3 + 2.0 / snr) / spacing.bandwidth_hz();
        let time_s = |sample: f64| self.candidate.time_s + sample / rate_hz;
        let is_cut = |samples_beyond: usize| (samples_beyond as f64) < 2.0 * edge_error_s * rate_hz;
        let sighting = Sighting {
            spacing,
            root,
            centre_hz,
            slip_evidence: response.slip_evidence(),
            start_s: time_s(span.start as f64 - 0.5),
            end_s: time_s(span.end as f64 - 0.5),
            start_cut: is_cut(span.start),
            end_cut: is_cut(stream.len() - span.end),
            unshifted_s: time_s((response.lag_periods + (span.end / self.period) as f64) * self.period as f64),
            edge_error_s,
            power: f64::from(power) * f64::from(self.level).powi(2),
            snr,
        };
        Some((sighting, response.fills_band()))
    }
}

/// The samples of `stream` that `endless`, the burst as if it never stopped, explains best.
fn extent(stream: &[Sample], endless: &[Sample], noise: f32) -> Range<usize> {
    let (mut best, mut best_sum) = (0..0, 0.0);
    let (mut start, mut end, mut sum) = (0, 0, 0.0);
    for (cell, model) in stream.chunks(CELL_LEN).zip(endless.chunks(CELL_LEN)) {
        // What neither reading explains is another signal, which counts as noise while it lasts.
        let misfit: f32 = cell.iter().zip(model).map(|(got, model)| (got - model).norm_sqr()).sum();
        let weight = noise.max(misfit.min(energy(cell)) / (1.5 * cell.len() as f32)).recip();
        for (got, model) in cell.iter().zip(model) {
            sum += weight * (got.norm_sqr() - (got - model).norm_sqr());
            end += 1;
            if sum <= 0.0 {
                (start, sum) = (end, 0.0);
            } else if sum > best_sum {
                (best, best_sum) = (start..end, sum);
            }
        }
    }
    best
}

/// The phase in each sample by which `got` runs ahead of `fitted`, from its two halves.
fn drift_radians(got: &[Sample], fitted: &[Sample]) -> f64 {
    let half = got.len() / 2;
    f64::from((dot_conj(&got[half..], &fitted[half..]) * dot_conj(&got[..half], fitted).conj()).arg()) / half as f64
}
