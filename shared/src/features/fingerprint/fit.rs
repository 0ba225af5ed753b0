//! Fits transmitter and channel together to a burst, by weighted Gauss-Newton steps.
//!
//! ```text
//! received = channel * (gain(t) (x + a1 term1 + a2 term2 + a3 term3)) + noise
//! ```
//!
//! The unknowns are the channel's taps, the gain at each knot, and the a's, in that order.

use nalgebra::DMatrix;

use super::{
    Fingerprint, Knots, channel_prior,
    weights::{Noise, distrust_touched_edges, local_power, trust_in_time},
};
use crate::{
    align::{AMPLIFIER_TERMS, Aligned, Channel},
    dsp::{Cholesky, Sample, add_scaled, dot_conj, fft},
};

/// Beyond this lag, the weighted channel's autocorrelation is left out.
const REACH: usize = 80;
/// Covers what that leaves out, so that the normal equations stay positive.
const LOADING: f32 = 1e-3;
const TAP_LOADING: f32 = 1e-5;
/// Variances about the ideal transmitter, wide enough to matter only where a burst says nothing.
const GAIN_VARIANCE: f32 = 1.0;
const AMPLIFIER_VARIANCE: f32 = 0.04;

/// The share of a burst's own power that its ramps can leave unexplained, before they are fitted and after.
const RAMP_SHARE: f32 = 0.35;
const MISFIT_SHARE: f32 = 0.002;

/// How the transmitted samples change with one unknown: `values` from sample `start`, and zero elsewhere.
struct Column {
    start: usize,
    values: Vec<Sample>,
}

impl Column {
    /// The inner product with `samples`, which begin at `start`.
    fn against(&self, start: isize, samples: &[Sample]) -> Sample {
        let ahead = self.start as isize - start;
        let skip = |count: isize, len: usize| (count.max(0) as usize).min(len);
        dot_conj(&samples[skip(ahead, samples.len())..], &self.values[skip(-ahead, self.values.len())..])
    }

    fn scale_by(&mut self, factors: &[f32]) {
        self.values.iter_mut().zip(&factors[self.start..]).for_each(|(value, factor)| *value *= factor);
    }
}

pub struct Fit<'a> {
    aligned: &'a Aligned<'a>,
    received: Vec<Sample>,
    bounded_knots: Vec<usize>,
    steady_shares: Vec<f32>,
    ideal: Vec<Sample>,
    values: Vec<Sample>,
    channel: Channel,
    tap_precision: DMatrix<f32>,
}

impl<'a> Fit<'a> {
    pub fn run(aligned: &'a Aligned, knots: &Knots) -> Fingerprint {
        let ideal: Vec<Sample> = knots.ideal_gains().chain([0.0; AMPLIFIER_TERMS]).map(Sample::from).collect();
        let mut fit = Self {
            aligned,
            received: spectrum(aligned.samples.clone()),
            bounded_knots: knots.bounded(knots.delay_of(aligned.prefix)),
            steady_shares: knots.steady_shares(),
            values: ideal.clone(),
            ideal,
            channel: aligned.channel.clone(),
            tap_precision: channel_prior::precision(&aligned.channel, aligned.response.len(), aligned.grid.period),
        };
        // Before the edges are known, interference is what neither the burst's presence nor its absence explains.
        let endless = aligned.endless();
        let misfit: Vec<Sample> = aligned.samples.iter().zip(&endless).map(|(got, endless)| got - endless).collect();
        let noise = fit.noise(&misfit);
        let power_of = |bins: Vec<Sample>| local_power(&noise.whiten(bins));
        let own_power = power_of(spectrum(endless));
        let (present, absent) = (power_of(spectrum(misfit)), power_of(fit.received.clone()));
        let unexplained: Vec<f32> = present.iter().zip(absent).map(|(present, absent)| present.min(absent)).collect();
        let trust = trust_in_time(&unexplained, &own_power, RAMP_SHARE);
        fit.step(&fit.state(), &noise, &trust);
        if knots.follow_turn_on {
            let (on, _) = knots.half_gain_steps(&fit.values);
            let delay = knots.delay_of(aligned.prefix) + (on * knots.step as f32).round() as isize - knots.burst.start;
            (fit.bounded_knots, fit.values) = (knots.bounded(delay), fit.ideal.clone());
            fit.step(&fit.state(), &noise, &trust);
        }
        let mut refine = || {
            let state = fit.state();
            let noise = fit.noise(&waveform(state.residual.clone()));
            let residual_power = local_power(&noise.whiten(state.residual.clone()));
            let mut trust = trust_in_time(&residual_power, &own_power, MISFIT_SHARE);
            distrust_touched_edges(&mut trust, &residual_power, aligned.span.clone(), knots.step as usize);
            (fit.step(&state, &noise, &trust), noise, trust)
        };
        refine();
        let (normal, noise, trust) = refine();
        let span = aligned.span.clone();
        Fingerprint {
            information: normal.without_first(fit.channel.taps.len()),
            values: fit.values,
            noise: noise.power,
            preamble: aligned.preamble,
            trusted_share: trust[span.clone()].iter().sum::<f32>() / span.len() as f32,
        }
    }

    fn noise(&self, residual: &[Sample]) -> Noise {
        let Aligned { steady, response, grid, recorded, .. } = self.aligned;
        Noise::measure(residual, steady.clone(), response.len() as f64 / grid.period as f64, recorded)
    }

    fn state(&self) -> State {
        let (reference, len) = (self.aligned.reference, self.received.len());
        let (gains, terms) = self.values.split_at(self.values.len() - AMPLIFIER_TERMS);
        let mut amplified = reference.endless.clone();
        reference.amplifier.iter().zip(terms).for_each(|(term, size)| add_scaled(&mut amplified, term, *size));
        let mut gain = vec![Sample::ZERO; len];
        let mut columns = Vec::with_capacity(self.values.len());
        for (knots, value) in self.bounded_knots.windows(3).zip(gains) {
            let [before, knot, after] = [knots[0], knots[1], knots[2]];
            let (rising, falling) = (((knot - before) as f32).recip(), ((after - knot) as f32).recip());
            let hat = |n: usize| ((n - before) as f32 * rising).min((after - n) as f32 * falling);
            (before + 1..after).for_each(|n| gain[n] += value * hat(n));
            columns.push(Column {
                start: before + 1,
                values: (before + 1..after).map(|n| amplified[n] * hat(n)).collect(),
            });
        }
        columns.extend(reference.amplifier.iter().map(|term| Column { start: 0, values: product(term, &gain) }));
        let sent = product(&amplified, &gain);
        let (sent_bins, channel_bins) = (spectrum(sent.clone()), self.channel.spectrum(len));
        let residual =
            self.received.iter().zip(product(&sent_bins, &channel_bins)).map(|(got, fitted)| got - fitted).collect();
        State { columns, sent, sent_bins, channel_bins, residual }
    }

    /// Moves the unknowns to the best fit near `state`, and gives the factor of the normal equations.
    fn step(&mut self, state: &State, noise: &Noise, trust: &[f32]) -> Cholesky<Sample> {
        let taps = self.channel.taps.len();
        let mut normal = self.normal_matrix(state, noise, trust);
        let mut step = self.gradient(state, noise, trust);
        for (row, precisions) in self.tap_precision.column_iter().enumerate() {
            normal[(row, row)] *= 1.0 + TAP_LOADING;
            for (column, precision) in precisions.iter().enumerate() {
                normal[(row, column)] += precision;
                step[row] -= self.channel.taps[column] * precision;
            }
        }
        for (index, (value, ideal)) in self.values.iter().zip(&self.ideal).enumerate() {
            let variance = if index < self.steady_shares.len() { GAIN_VARIANCE } else { AMPLIFIER_VARIANCE };
            let diagonal = &mut normal[(taps + index, taps + index)];
            *diagonal = *diagonal * (1.0 + LOADING) + variance.recip();
            step[taps + index] -= (value - ideal) / variance;
        }
        // Gain and channel share one scale. Holding the steady gain at 1 gives the channel all of it.
        let stiffness = 10.0 * self.aligned.span.len() as f32 / noise.power;
        let steady_gain: Sample = self.steady_shares.iter().zip(&self.values).map(|(share, gain)| gain * share).sum();
        for (row, row_share) in self.steady_shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            step[taps + row] += (1.0 - steady_gain) * stiffness * row_share;
            for (column, column_share) in self.steady_shares[..=row].iter().enumerate() {
                normal[(taps + row, taps + column)] += stiffness * row_share * column_share;
            }
        }
        let normal = Cholesky::new(normal);
        normal.solve(&mut step);
        self.channel.taps.iter_mut().chain(&mut self.values).zip(step).for_each(|(value, step)| *value += step);
        normal
    }

    fn delays(&self) -> impl Iterator<Item = isize> + use<> {
        (self.channel.first_delay..).take(self.channel.taps.len())
    }

    fn gradient(&self, state: &State, noise: &Noise, trust: &[f32]) -> Vec<Sample> {
        let whitened = noise.whiten(state.residual.clone());
        let weighted = spectrum(whitened.iter().zip(trust).map(|(value, trust)| value * trust).collect());
        let by_delay = noise.whiten(product_conj(&weighted, &state.sent_bins));
        let by_time = noise.whiten(product_conj(&weighted, &state.channel_bins));
        let of_taps = self.delays().map(|delay| by_delay[fft::bin(delay, by_delay.len())]);
        of_taps.chain(state.columns.iter().map(|column| column.against(0, &by_time))).collect()
    }

    /// Its lower triangle. The weights in time are put before the channel, which is short.
    fn normal_matrix(&self, state: &State, noise: &Noise, trust: &[f32]) -> DMatrix<Sample> {
        let (len, taps) = (self.received.len(), self.channel.taps.len());
        let amplitudes: Vec<f32> = trust.iter().map(|trust| trust.sqrt()).collect();
        let whitened = |bins: &[Sample]| -> Vec<Sample> {
            bins.iter().zip(&noise.whitening).map(|(bin, gain)| bin * gain).collect()
        };
        let sent =
            whitened(&spectrum(state.sent.iter().zip(&amplitudes).map(|(value, factor)| value * factor).collect()));
        let channel = whitened(&state.channel_bins);
        let channel_power = product_conj(&channel, &channel);
        let (sent_lags, cross, channel_lags) = (
            waveform(product_conj(&sent, &sent)),
            waveform(product_conj(&sent, &channel)),
            waveform(channel_power.clone()),
        );
        let taper = |lag: isize| (3.0 - 3.0 * lag.abs() as f32 / (REACH + 1) as f32).min(1.0);
        let kernel: Vec<Sample> =
            (-(REACH as isize)..=REACH as isize).map(|lag| channel_lags[fft::bin(lag, len)] * taper(lag)).collect();

        let mut columns: Vec<Column> =
            state.columns.iter().map(|column| Column { start: column.start, values: column.values.clone() }).collect();
        columns.iter_mut().for_each(|column| column.scale_by(&amplitudes));
        let mut normal = DMatrix::zeros(taps + columns.len(), taps + columns.len());
        for (tap, delay) in self.delays().enumerate() {
            (tap..taps).for_each(|row| normal[(row, tap)] = sent_lags[row - tap]);
            columns
                .iter()
                .enumerate()
                .for_each(|(row, column)| normal[(taps + row, tap)] = column.against(delay, &cross));
        }
        for (row, column) in columns.iter().enumerate() {
            let (start, filtered) = if column.values.len() == len {
                (0, waveform(product(&spectrum(column.values.clone()), &channel_power)))
            } else {
                (column.start as isize - REACH as isize, convolve(&column.values, &kernel))
            };
            let reached = columns[..=row]
                .iter()
                .enumerate()
                .filter(|(_, other)| (other.start + other.values.len()) as isize > start);
            reached
                .for_each(|(index, other)| normal[(taps + row, taps + index)] = other.against(start, &filtered).conj());
        }
        normal
    }
}

/// The model at the present unknowns.
struct State {
    columns: Vec<Column>,
    sent: Vec<Sample>,
    sent_bins: Vec<Sample>,
    channel_bins: Vec<Sample>,
    /// In bins.
    residual: Vec<Sample>,
}

fn spectrum(mut samples: Vec<Sample>) -> Vec<Sample> {
    fft::forward(&mut samples);
    samples
}

fn waveform(mut bins: Vec<Sample>) -> Vec<Sample> {
    let scale = (bins.len() as f32).recip();
    bins.iter_mut().for_each(|bin| *bin *= scale);
    fft::inverse(&mut bins);
    bins
}

fn product(a: &[Sample], b: &[Sample]) -> Vec<Sample> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

fn product_conj(a: &[Sample], b: &[Sample]) -> Vec<Sample> {
    a.iter().zip(b).map(|(a, b)| a * b.conj()).collect()
}

fn convolve(values: &[Sample], kernel: &[Sample]) -> Vec<Sample> {
    let len = values.len() + kernel.len() - 1;
    if values.len() < 24 {
        let mut sum = vec![Sample::ZERO; len];
        values.iter().enumerate().for_each(|(index, value)| add_scaled(&mut sum[index..], kernel, *value));
        return sum;
    }
    let padded = |samples: &[Sample]| {
        let mut padded = samples.to_vec();
        padded.resize(len.next_power_of_two(), Sample::ZERO);
        spectrum(padded)
    };
    let mut sum = waveform(product(&padded(values), &padded(kernel)));
    sum.truncate(len);
    sum
}
