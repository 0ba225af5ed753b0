//! The bursts of one occasion's band: each candidate is searched, and what is found is taken away, until none is left.

use std::collections::VecDeque;

use super::{
    gate::Gate,
    history::History,
    locate::{Found, Locator},
    plan::Plan,
    spurs::Spurs,
    tracker::Tracker,
};
use crate::dsp::{Blocks, Resampler, Sample};

const MAX_BURSTS_AT_ONCE: usize = 4;
/// Under a burst, anything weaker than this share of it could be its own distortion.
const LEAST_SHARE: f32 = 0.01;
/// On its own root or the mirror one, where its distortion and its I/Q image gather, the share is higher.
const LEAST_SHARE_ON_KIN_ROOT: f32 = 0.06;
/// A second peak of a root within this delay of the first is an echo.
const ECHO_S: f64 = 3e-6;
/// Handsets at different distances reach a little into the next occasion; that is no overlap.
const TOUCH_S: f64 = 3e-6;

/// A burst that nothing still to come can change.
pub struct Settled<'a> {
    pub found: &'a Found,
    /// The mean power, over its length, of the bursts that overlap it.
    pub interference: Option<f32>,
}

pub struct Lane {
    resampler: Resampler,
    swap_possible: bool,
    stream: History,
    spurs: Spurs,
    gate: Gate,
    candidates: VecDeque<i64>,
    /// In order of start. The first `reported` are kept only to be taken away from their neighbours.
    found: Vec<Found>,
    reported: usize,
}

impl Lane {
    pub fn new(plan: &Plan, blocks: Blocks, centre_hz: f64, swap_possible: bool) -> Self {
        Self {
            resampler: Resampler::new(blocks, plan.passband(centre_hz)),
            swap_possible,
            stream: History::default(),
            spurs: Spurs::new(blocks.output_hop()),
            gate: Gate::new(plan),
            candidates: VecDeque::new(),
            found: Vec::new(),
            reported: 0,
        }
    }

    pub fn push_block(&mut self, spectrum: &[Sample], block: u64) {
        let first = self.stream.samples.len();
        self.stream.samples.extend_from_slice(self.resampler.process(spectrum, block));
        self.spurs.cancel(&mut self.stream.samples[first..]);
        self.gate.advance(&self.stream, &mut self.candidates);
    }

    pub fn finish(&mut self) {
        self.gate.finish(&mut self.candidates);
    }

    pub fn restart(&mut self) {
        self.stream.clear();
        self.gate.restart();
        self.found.clear();
        self.reported = 0;
    }

    /// Searches the candidates whose surroundings have arrived: all of them, if the stream ends at `end`.
    pub fn search(&mut self, plan: &Plan, tracker: &mut Tracker, end: Option<i64>) {
        let latest = self.stream.end() - (plan.burst_len + 3 * plan.reach()) as i64;
        while let Some(guess) = self.candidates.pop_front_if(|guess| end.is_some() || *guess <= latest) {
            for _ in 0..MAX_BURSTS_AT_ONCE {
                let least_power = LEAST_SHARE * self.strongest_over(guess as f64, plan, |_| true);
                let Some(found) = self.locator(plan, tracker, end).locate(guess, &self.found, least_power) else {
                    break;
                };
                if self.is_ghost(&found, plan) {
                    break;
                }
                tracker.remember(found.testimony.clone());
                let place = self.found.partition_point(|known| known.reading.start < found.reading.start);
                self.found.insert(place.max(self.reported), found);
            }
        }
    }

    /// Drops what is only the spectral regrowth or the I/Q image of a burst in the `other` band.
    pub fn drop_spill_from(&mut self, other: &Self, plan: &Plan) {
        let is_spill = |found: &mut Found| {
            found.power
                < LEAST_SHARE
                    * other.strongest_over(found.reading.start, plan, |known| known.is_kin(found, plan.length))
        };
        self.found.extract_if(self.reported.., is_spill).for_each(drop);
    }

    /// No burst that starts before this position can still gain a neighbour.
    pub fn settled_before(&self, plan: &Plan) -> i64 {
        let next_guess = self.candidates.front().copied().unwrap_or(self.gate.settled());
        next_guess - (plan.burst_len + 3 * plan.reach()) as i64
    }

    /// Reports, once each, the bursts that start before `horizon`, and lets go of what lies well behind it.
    pub fn settle(
        &mut self,
        plan: &Plan,
        tracker: &Tracker,
        horizon: i64,
        end: Option<i64>,
        mut report: impl FnMut(Settled),
    ) {
        while self.found.get(self.reported).is_some_and(|found| found.reading.start < horizon as f64) {
            let mut found = self.found.remove(self.reported);
            let (start, stop) = (found.reading.start, found.reading.end);
            let overlapping = self.found.iter().filter(|other| other.overlap(start, stop) > plan.samples(TOUCH_S));
            let interference = overlapping
                .map(|other| other.power * (other.overlap(start, stop) / (stop - start)) as f32)
                .reduce(|a, b| a + b);
            if interference.is_some() {
                // It may have been measured before the others were known.
                let again = self.locator(plan, tracker, end).locate(start.round() as i64, &self.found, 0.0);
                found = again.filter(|again| again.root == found.root).unwrap_or(found);
            }
            report(Settled { found: &found, interference });
            self.found.insert(self.reported, found);
            self.reported += 1;
        }
        let behind = horizon.saturating_sub(3 * plan.reach() as i64);
        let stale = self.found[..self.reported].iter().take_while(|found| found.reading.end < behind as f64).count();
        self.found.drain(..stale);
        self.reported -= stale;
        self.stream.forget_before(behind);
    }

    fn locator<'a>(&'a self, plan: &'a Plan, tracker: &'a Tracker, end: Option<i64>) -> Locator<'a> {
        Locator {
            plan,
            stream: &self.stream,
            recorded_end: end.unwrap_or(self.stream.end()),
            residual_hz: self.resampler.residual_hz,
            tracker,
            swap_possible: self.swap_possible,
        }
    }

    /// The power of the strongest known burst that covers most of one from `start`.
    fn strongest_over(&self, start: f64, plan: &Plan, counts: impl Fn(&Found) -> bool) -> f32 {
        let len = plan.burst_len as f64;
        let covering = self.found.iter().filter(|known| known.overlap(start, start + len) > len / 2.0 && counts(known));
        covering.map(|known| known.power).fold(0.0, f32::max)
    }

    /// Whether `found` is only what is left of a known burst.
    fn is_ghost(&self, found: &Found, plan: &Plan) -> bool {
        let start = found.reading.start;
        let is_kin = |known: &Found| known.is_kin(found, plan.length);
        let is_echo = |known: &Found| {
            let apart_periods = known.lag_periods - found.lag_periods;
            let same_place = known.reading.preamble == found.reading.preamble
                && (known.reading.start - start).abs() < plan.period as f64 / 4.0;
            known.root == found.root
                && (same_place || (apart_periods - apart_periods.round()).abs() < ECHO_S * plan.scs_hz)
        };
        found.power < LEAST_SHARE * self.strongest_over(start, plan, |_| true)
            || found.power < LEAST_SHARE_ON_KIN_ROOT * self.strongest_over(start, plan, is_kin)
            || self.strongest_over(start, plan, is_echo) > 0.0
    }
}
