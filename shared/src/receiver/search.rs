//! Finds the root and the paths of the strongest preamble in a window, from its periodic part alone.

use std::f64::consts::TAU;

use super::plan::{Plan, Root};
use crate::dsp::{
    Sample, add_scaled, dot_conj, energy, fft, median, multiply_conj, powers, product_conj, rotate, weigh,
};

/// A peak over the mean of all lags that noise reaches about once in 1e11 tries, at L = 139.
const PEAK_THRESHOLD: f32 = 24.0;
/// A peak between two lags loses up to a quarter of its power.
const SEEN_BETWEEN_LAGS: f32 = 0.75;
const MAX_PATHS: usize = 6;
/// Samples over which power is judged.
pub const CELL_LEN: usize = 20;

pub struct Match<'a> {
    pub root: &'a Root,
    /// The strongest path's lag, in periods. Shift, delay and whole subcarriers of offset all add to it.
    pub lag_periods: f64,
    /// Received subcarriers over the root's, with `max_slip` more on each side.
    pub response: Vec<Sample>,
    /// The same, as the paths explain it.
    pub fitted: Vec<Sample>,
}

impl Match<'_> {
    /// One period of the burst as it was received, without the noise.
    pub fn period(&self, plan: &Plan, slip: isize) -> Vec<Sample> {
        let mut bins = vec![Sample::ZERO; plan.period];
        for k in slip..slip + plan.length as isize {
            let tone = self.fitted[(k + plan.max_slip) as usize] * self.root.subcarriers[fft::bin(k, plan.length)];
            bins[fft::bin(k - plan.length as isize / 2, plan.period)] = tone;
        }
        fft::inverse(&mut bins);
        bins
    }
}

/// Turns down the cells that are far stronger than most: a neighbour's end must not outweigh the burst.
pub fn limit(window: &mut [Sample]) {
    let energies: Vec<f32> = window.chunks(CELL_LEN).map(energy).collect();
    let ceiling = 4.0 * median(energies.iter().copied());
    for (cell, energy) in window.chunks_mut(CELL_LEN).zip(energies).filter(|(_, energy)| *energy > ceiling) {
        cell.iter_mut().for_each(|sample| *sample *= ceiling / energy);
    }
}

/// Searches whole periods, already turned back by the fraction of a subcarrier that they are off.
pub fn search<'a>(plan: &'a Plan, periods: &[Sample]) -> Option<Match<'a>> {
    let mut folded = vec![Sample::ZERO; plan.period];
    for period in periods.chunks(plan.period) {
        add_scaled(&mut folded, period, (periods.len() as f32).recip().into());
    }
    fft::forward(&mut folded);
    let slip = plan.max_slip as usize;
    let tones = fft::centre_tones(&folded, plan.length + 2 * slip);
    let in_band = &tones[slip..slip + plan.length];

    let mut lags = vec![Sample::ZERO; plan.lags];
    let mut best = (0.0, &plan.roots[0]);
    for root in &plan.roots {
        let peak = fft::correlate(&product_conj(in_band, &root.subcarriers), &mut lags);
        if peak > best.0 {
            best = (peak, root);
        }
    }
    let (peak, root) = best;
    let threshold = PEAK_THRESHOLD * energy(in_band);
    if peak <= SEEN_BETWEEN_LAGS * threshold {
        return None;
    }

    let mut response = tones.clone();
    multiply_conj(
        &mut response,
        &[&root.subcarriers[plan.length - slip..], &root.subcarriers, &root.subcarriers[..slip]].concat(),
    );
    let mut unexplained = response.clone();
    let (lag_periods, main_power) = take_path(plan, &mut unexplained, &mut lags, threshold)?;
    for _ in 1..MAX_PATHS {
        let floor = (8.0 * energy(&unexplained[slip..slip + plan.length])).max(1e-3 * main_power);
        if take_path(plan, &mut unexplained, &mut lags, floor).is_none() {
            break;
        }
    }
    let fitted = response.iter().zip(&unexplained).map(|(whole, rest)| whole - rest).collect();
    Some(Match { root, lag_periods, response, fitted })
}

/// Takes the strongest path out of `response`, if its peak is over `floor`. Gives its lag in periods, and its peak.
fn take_path(plan: &Plan, response: &mut [Sample], lags: &mut [Sample], floor: f32) -> Option<(f64, f32)> {
    let band = plan.max_slip as usize..plan.max_slip as usize + plan.length;
    let peak = fft::correlate(&response[band.clone()], lags);
    if peak <= SEEN_BETWEEN_LAGS * floor {
        return None;
    }
    let index = powers(lags).iter().position(|power| *power == peak)?;
    let mut lag_periods = index as f64 / lags.len() as f64;

    let middle = (response.len() / 2) as f64;
    let path_at = |lag_periods: f64| {
        let mut path = vec![Sample::ONE; response.len()];
        rotate(&mut path, TAU * lag_periods * middle, -TAU * lag_periods);
        path
    };
    // One Newton step on the phase slope takes the lag well below a sample.
    let path = path_at(lag_periods);
    let sum = dot_conj(&response[band.clone()], &path[band.clone()]);
    let mut weighted = response[band.clone()].to_vec();
    weigh(&mut weighted, &plan.from_middle);
    let moment = dot_conj(&weighted, &path[band.clone()]);
    let slope = (moment / sum).im * 12.0 / (plan.length * plan.length) as f32;
    lag_periods -= (f64::from(slope) / TAU).clamp(-1.0 / lags.len() as f64, 1.0 / lags.len() as f64);

    let path = path_at(lag_periods);
    let sum = dot_conj(&response[band.clone()], &path[band]);
    (sum.norm_sqr() > floor).then(|| {
        add_scaled(response, &path, -sum / plan.length as f32);
        (lag_periods, sum.norm_sqr())
    })
}
