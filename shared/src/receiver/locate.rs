//! From a guess at where a burst starts to the burst: its preamble, edges, offset and strength.

use std::f64::consts::TAU;

use super::{
    edges::TimeEdges,
    history::History,
    plan::Plan,
    resolve::{Reading, Resolver},
    search::{CELL_LEN, limit, search},
    tracker::{Testimony, Tracker},
};
use crate::dsp::{self, Sample, add_scaled, difference, dot_conj, energy, median, rotate};

/// The share of a burst's power that each quarter of it must have. A neighbour on its root can lend power to one end.
const LEAST_HELD: f32 = 0.2;

/// A burst in a narrow stream. Times are positions in that stream.
pub struct Found {
    pub reading: Reading,
    /// The root as received, which is not the preamble's if I and Q are swapped.
    pub root: usize,
    pub lag_periods: f64,
    pub offset_hz: f64,
    pub testimony: Testimony,
    pub power: f32,
    pub noise: f32,
    /// The burst as received, without the noise, from `model_start`.
    model: Vec<Sample>,
    model_start: i64,
}

impl Found {
    /// The samples that it shares with the span from `start` to `end`.
    pub fn overlap(&self, start: f64, end: f64) -> f64 {
        (self.reading.end.min(end) - self.reading.start.max(start)).max(0.0)
    }

    /// Whether the two are on one root, or on roots that mirror each other.
    pub fn is_kin(&self, other: &Self, length: usize) -> bool {
        self.root == other.root || self.root + other.root == length
    }

    fn subtract_from(&self, scene: &mut [Sample], scene_start: i64) {
        let from = |position: i64, len: usize| (self.model_start.max(scene_start) - position).min(len as i64) as usize;
        let first = from(scene_start, scene.len());
        add_scaled(&mut scene[first..], &self.model[from(self.model_start, self.model.len())..], -Sample::ONE);
    }
}

pub struct Locator<'a> {
    pub plan: &'a Plan,
    pub stream: &'a History,
    /// The end of what was recorded; the stream's filter rings on after it.
    pub recorded_end: i64,
    /// Where the stream has the PRACH's nominal centre.
    pub residual_hz: f64,
    pub tracker: &'a Tracker,
    pub swap_possible: bool,
}

impl Locator<'_> {
    /// The strongest burst near `guess`, once the `known` ones are taken away, unless it is weaker than `least_power`.
    pub fn locate(&self, guess: i64, known: &[Found], least_power: f32) -> Option<Found> {
        let (found, whole) = self.attempt(guess, known, least_power)?;
        let start = found.reading.start.round() as i64;
        // A window that missed part of the burst gave a poor estimate, and may not have reached its edges.
        let missed = start.abs_diff(guess) as usize > (self.plan.burst_len / 8).min(self.plan.period / 2);
        let (found, whole) = if missed { self.attempt(start, known, least_power)? } else { (found, whole) };
        whole.then_some(found)
    }

    /// Also says whether the burst is there from end to end, as other chirps are not.
    fn attempt(&self, guess: i64, known: &[Found], least_power: f32) -> Option<(Found, bool)> {
        let plan = self.plan;
        let (reach, period) = (plan.reach(), plan.period);
        let scene_start = guess - reach as i64;
        let mut scene = vec![Sample::ZERO; plan.burst_len + 2 * reach];
        let mut recorded = self.stream.copy_to(scene_start, &mut scene);
        recorded.end = recorded.end.min((self.recorded_end - scene_start).max(0) as usize);
        known.iter().for_each(|burst| burst.subtract_from(&mut scene, scene_start));

        let mut window = scene[reach..reach + plan.burst_len].to_vec();
        limit(&mut window);
        let level = energy(&window) / window.len() as f32;
        if level <= least_power.max(1e-30) {
            return None;
        }
        // At unit power, no product below can overflow, whatever the recording's scale.
        let scale = level.sqrt().recip();
        dsp::scale(&mut scene, scale);
        dsp::scale(&mut window, scale);

        let turns = f64::from(dot_conj(&window[period..], &window).arg()) / TAU - self.residual_hz / plan.scs_hz;
        let fraction_hz = (turns - turns.round()) * plan.scs_hz;
        let radians_per_sample = TAU * (fraction_hz + self.residual_hz) / plan.rate_hz();
        rotate(&mut window, -radians_per_sample * reach as f64, -radians_per_sample);
        let skipped = (plan.burst_len - plan.repetitions * period) / 2;
        let found = search(plan, &window[skipped..skipped + plan.repetitions * period])?;

        let origin = reach + skipped;
        rotate(&mut scene, 0.0, -radians_per_sample);
        let repeated = |one_period: Vec<Sample>| -> Vec<Sample> {
            let first = period - origin % period;
            one_period.repeat(scene.len() / period + 2)[first..first + scene.len()].to_vec()
        };
        let mut endless = repeated(found.period(plan, 0));
        let noise = aperiodic_power(&scene[reach..reach + plan.burst_len], period);
        let edges = TimeEdges::new(plan, &scene, &endless, recorded.clone(), noise);
        let resolver = Resolver { plan, found: &found, edges: &edges, origin, fraction_hz };
        let (reading, testimony) = resolver.resolve(self.tracker, self.swap_possible)?;
        if reading.slip != 0 {
            endless = repeated(found.period(plan, reading.slip));
        }

        let inside = |time: f64| (time.ceil().max(0.0) as usize).min(scene.len());
        let span = inside(reading.start)..inside(reading.end);
        let seen = span.start.max(recorded.start)..span.end.min(recorded.end);
        if 2 * seen.len() < plan.burst_len {
            return None;
        }
        let (got, fitted) = (&scene[seen.clone()], &endless[seen.clone()]);
        let gain = dot_conj(got, fitted) / energy(fitted);
        let power = gain.norm_sqr() * energy(fitted) / seen.len() as f32;
        let whole = (0..4).all(|index| {
            let [from, to] = [index, index + 1].map(|index| seen.start + index * seen.len() / 4);
            let could_hold_it = energy(&scene[from..to]) >= LEAST_HELD * power * (to - from) as f32;
            could_hold_it && edges.between(from as f64, to as f64) > -4.0
        });
        let offset_hz = fraction_hz + reading.slip as f64 * plan.scs_hz + drift_turns(got, fitted) * plan.rate_hz();

        let mut model = vec![Sample::ZERO; span.len()];
        add_scaled(&mut model, &endless[span.clone()], gain / scale);
        rotate(&mut model, radians_per_sample * span.start as f64, radians_per_sample);
        let in_stream = |time: f64| time + scene_start as f64;
        let mut reading = reading;
        (reading.start, reading.end) = (in_stream(reading.start), in_stream(reading.end));
        let located = Found {
            reading,
            root: found.root.u,
            lag_periods: found.lag_periods
                + (scene_start + origin as i64).rem_euclid(period as i64) as f64 / period as f64,
            offset_hz,
            testimony,
            power: power * level,
            noise: noise * level,
            model,
            model_start: scene_start + span.start as i64,
        };
        Some((located, whole))
    }
}

/// The power of what does not repeat. A transmitter's distortion and the channel both do, so this is the noise.
fn aperiodic_power(burst: &[Sample], period: usize) -> f32 {
    median(difference(&burst[period..], burst).chunks_exact(CELL_LEN).map(energy)) / (2 * CELL_LEN) as f32
}

/// The turns in each sample by which `got` runs ahead of `fitted`, from the phases of its two halves.
fn drift_turns(got: &[Sample], fitted: &[Sample]) -> f64 {
    let half = got.len() / 2;
    let advance = dot_conj(&got[half..], &fitted[half..]) * dot_conj(&got[..half], fitted).conj();
    f64::from(advance.arg()) / TAU / half as f64
}
