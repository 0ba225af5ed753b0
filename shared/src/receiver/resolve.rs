//! Tells shift, delay and frequency apart. All three move the correlation peak alike; only the edges differ.

use super::{
    edges::{TimeEdges, band_edges},
    plan::{MAX_OFFSET_HZ, Plan},
    search::Match,
    tracker::{OffsetEvidence, Testimony, Tracker},
};
use crate::cell::Prefix;

/// How much of a burst a handset's own ramps can add or take away, both edges together.
const RAMP_TOLERANCE_S: f64 = 4e-6;
/// What a difference within that tolerance still counts for.
const WEIGHT_WITHIN_TOLERANCE: f32 = 0.15;
/// Nats that noise alone does not reach.
const BEYOND_NOISE: f32 = 8.0;

/// One way to read a correlation peak. Times are in samples of the scene.
#[derive(Clone, Copy)]
pub struct Reading {
    pub preamble: u8,
    pub prefix: Prefix,
    pub start: f64,
    pub end: f64,
    /// Whole subcarriers of carrier offset.
    pub slip: isize,
    pub iq_swapped: bool,
    evidence: f32,
}

pub struct Resolver<'a> {
    pub plan: &'a Plan,
    pub found: &'a Match<'a>,
    pub edges: &'a TimeEdges,
    /// Where in the scene the searched periods begin.
    pub origin: usize,
    /// The carrier offset, within half a subcarrier of 0 Hz.
    pub fraction_hz: f64,
}

impl Resolver<'_> {
    /// The likeliest reading, and what the burst says of the radio.
    pub fn resolve(&self, tracker: &Tracker, swap_possible: bool) -> Option<(Reading, Testimony)> {
        let straight = self.best_over_offsets(tracker, false)?;
        let swapped = swap_possible.then(|| self.best_over_offsets(tracker, true)).flatten();
        let for_swap = swapped.as_ref().map_or(0.0, |swapped| self.swap_evidence(&straight.0, &swapped.0));
        let (reading, offsets) = swapped.filter(|_| tracker.is_swapped(for_swap)).unwrap_or(straight);
        Some((reading, Testimony { offsets, for_swap }))
    }

    /// Over 1 if this burst alone shows a swap. A swap moves both edges the same way, as a ramp or a fade does not.
    fn swap_evidence(&self, straight: &Reading, swapped: &Reading) -> f32 {
        let at_start = self.edges.between(swapped.start, straight.start);
        let at_end = self.edges.between(straight.end, swapped.end);
        let agreed = if at_start * at_end > 0.0 { at_start.abs().min(at_end.abs()).copysign(at_start) } else { 0.0 };
        agreed / (self.tolerance() / 4.0 + BEYOND_NOISE)
    }

    fn tolerance(&self) -> f32 {
        self.plan.samples(RAMP_TOLERANCE_S) as f32 * self.edges.per_sample
    }

    fn best_over_offsets(&self, tracker: &Tracker, iq_swapped: bool) -> Option<(Reading, OffsetEvidence)> {
        let offset_hz = |slip: isize| self.fraction_hz + slip as f64 * self.plan.scs_hz;
        let readings: Vec<Reading> = (-self.plan.max_slip..=self.plan.max_slip)
            .filter(|&slip| slip == 0 || offset_hz(slip).abs() <= MAX_OFFSET_HZ)
            .filter_map(|slip| self.best_in_time(slip, iq_swapped))
            .collect();
        let band = band_edges(self.plan, self.found);
        let doubtful_from = readings.iter().map(|reading| reading.evidence).reduce(f32::max)? - self.tolerance();
        let likelihood = |reading: &Reading| {
            let doubtful = (reading.evidence - doubtful_from).max(0.0);
            reading.evidence - (1.0 - WEIGHT_WITHIN_TOLERANCE) * doubtful + band(reading.slip)
        };
        let likelihoods: Vec<f32> = readings.iter().map(likelihood).collect();
        let offsets_hz: Vec<f64> = readings.iter().map(|reading| offset_hz(reading.slip)).collect();
        let priors = tracker.priors(&offsets_hz, self.plan.scs_hz);
        let posterior = |index: usize| likelihoods[index] + priors[index];
        let best = (0..readings.len()).max_by(|&a, &b| posterior(a).total_cmp(&posterior(b)))?;
        let likeliest = likelihoods.iter().copied().fold(f32::MIN, f32::max);
        let evidence = offsets_hz.into_iter().zip(likelihoods.iter().map(|value| value - likeliest)).collect();
        Some((readings[best], evidence))
    }

    fn best_in_time(&self, slip: isize, iq_swapped: bool) -> Option<Reading> {
        let (plan, root) = (self.plan, self.found.root);
        let period = plan.period as f64;
        let mut best: Option<Reading> = None;
        for &(preamble, shift) in if iq_swapped { &root.swapped_preambles } else { &root.preambles } {
            let elements = shift as isize - slip * root.inverse as isize;
            let phase = (self.found.lag_periods + elements as f64 / plan.length as f64).rem_euclid(1.0);
            for whole_periods in [-2.0, -1.0, 0.0, 1.0] {
                let sequence_start = self.origin as f64 + (phase + whole_periods) * period;
                let end = sequence_start + plan.repetitions as f64 * period;
                for &(prefix, prefix_samples) in &plan.prefixes {
                    let start = sequence_start - prefix_samples;
                    let evidence = self.edges.between(start, end);
                    if best.is_none_or(|best| evidence > best.evidence) {
                        best = Some(Reading { preamble, prefix, start, end, slip, iq_swapped, evidence });
                    }
                }
            }
        }
        best
    }
}
