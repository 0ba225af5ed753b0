//! A burst's subcarriers: which root they carry, where they lie, and the paths that brought them.
//!
//! A root's subcarriers go on in the same pattern beyond both ends of the band, so the root shows before the band does.

use std::{f64::consts::TAU, ops::Range, sync::OnceLock};

use super::spacing::Spacing;
use crate::{
    dsp::{Sample, add_scaled, dot_conj, energy, fft, median, product_conj, rotate},
    standard::Preamble,
};

/// Over all roots and lags, noise passes about once in e to this power.
const NATS_BEYOND_NOISE: f32 = 15.0;
const MAX_PATHS: usize = 6;
/// Echoes lie within this of the strongest path. A peak further off is another handset.
const ECHO_S: f64 = 3e-6;

/// The subcarriers of a root's unshifted sequence.
pub fn root_tones(spacing: Spacing, root: usize) -> &'static [Sample] {
    static TABLES: [OnceLock<Vec<Vec<Sample>>>; 2] = [OnceLock::new(), OnceLock::new()];
    let length = spacing.length();
    let table = || (1..length).map(|root| Preamble { length, root, shift: 0 }.subcarriers()).collect();
    &TABLES[usize::from(spacing.is_long())].get_or_init(table)[root - 1]
}

/// The `count` subcarriers about 0 Hz of a `span` of `stream`, with phases as at the stream's first sample.
pub fn fold(stream: &[Sample], span: Range<usize>, period: usize, count: usize) -> Vec<Sample> {
    let mut folded = vec![Sample::ZERO; period];
    for piece in stream[span.clone()].chunks(period) {
        add_scaled(&mut folded, piece, (span.len() as f32).recip().into());
    }
    folded.rotate_right(span.start % period);
    fft::forward(&mut folded);
    fft::centre_tones(&folded, count)
}

/// Turns down what is far stronger than most of the middle `length`: traffic beside a burst must not outweigh it.
pub fn limit(tones: &mut [Sample], length: usize) {
    let ceiling = 3.0 * median(tones[(tones.len() - length) / 2..][..length].iter().map(Sample::norm_sqr));
    for tone in tones.iter_mut().filter(|tone| tone.norm_sqr() > ceiling) {
        *tone *= (ceiling / tone.norm_sqr()).sqrt();
    }
}

fn lag_count(spacing: Spacing) -> usize {
    if spacing.is_long() { 1536 } else { 256 }
}

/// The root that the middle of `tones` carries, if any does.
pub fn find_root(spacing: Spacing, tones: &[Sample]) -> Option<usize> {
    let length = spacing.length();
    let band = &tones[(tones.len() - length) / 2..][..length];
    let mut lags = vec![Sample::ZERO; lag_count(spacing)];
    let peaks =
        (1..length).map(|root| (fft::correlate(&product_conj(band, root_tones(spacing, root)), &mut lags), root));
    let (peak, root) = peaks.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (peak > (2.0 * (length as f32).ln() + NATS_BEYOND_NOISE) * energy(band)).then_some(root)
}

/// Received subcarriers over a root's.
pub struct Response {
    spacing: Spacing,
    root: usize,
    received: Vec<Sample>,
    /// The same, as the paths explain it.
    fitted: Vec<Sample>,
    /// The subcarriers beyond each end of the band.
    extra: usize,
    /// The strongest path's lag. Shift, delay and whole subcarriers of offset all add to it.
    pub lag_periods: f64,
}

impl Response {
    /// Takes the band to be the middle of `tones`.
    pub fn new(spacing: Spacing, root: usize, tones: &[Sample]) -> Self {
        let length = spacing.length();
        let extra = (tones.len() - length) / 2;
        let sent = root_tones(spacing, root).iter().cycle().skip(length - extra % length);
        let received: Vec<Sample> = tones.iter().zip(sent).map(|(tone, sent)| tone * sent.conj()).collect();
        let fitted = vec![Sample::ZERO; received.len()];
        let mut response = Self { spacing, root, received, fitted, extra, lag_periods: 0.0 };
        response.fit_paths();
        response
    }

    fn band(&self) -> Range<usize> {
        self.extra..self.extra + self.spacing.length()
    }

    fn path(&self, lag_periods: f64) -> Vec<Sample> {
        let mut path = vec![Sample::ONE; self.received.len()];
        rotate(&mut path, 0.0, -TAU * lag_periods);
        path
    }

    fn fit_paths(&mut self) {
        let (band, count) = (self.band(), 2 * lag_count(self.spacing));
        let mut rest = self.received.clone();
        let (mut main_lag, mut reach, mut floor) = (0, count as isize / 2, 0.0f32);
        for index in 0..MAX_PATHS {
            let mut lags = rest[band.clone()].to_vec();
            lags.resize(count, Sample::ZERO);
            fft::inverse(&mut lags);
            let power = |lag: isize| lags[fft::bin(lag, count)].norm_sqr();
            let lag = (main_lag - reach..=main_lag + reach).max_by_key(|&lag| power(lag).to_bits()).unwrap_or(0);
            if index > 0 && power(lag) <= floor.max(8.0 * energy(&rest[band.clone()])) {
                break;
            }
            let [below, peak, above] = [lag - 1, lag, lag + 1].map(|lag| f64::from(power(lag).sqrt()));
            let between = ((above - below) / (4.0 * peak - 2.0 * (below + above)).max(1e-30)).clamp(-0.5, 0.5);
            let lag_periods = (lag as f64 + between) / count as f64;
            let path = self.path(lag_periods);
            let gain = dot_conj(&rest[band.clone()], &path[band.clone()]) / band.len() as f32;
            add_scaled(&mut rest, &path, -gain);
            add_scaled(&mut self.fitted, &path, gain);
            if index == 0 {
                (main_lag, floor, self.lag_periods) = (lag, 1e-3 * power(lag), lag_periods);
                reach = ((ECHO_S * self.spacing.hz).min(0.08) * count as f64) as isize;
            }
        }
    }

    /// Roughly how many subcarriers up the band really lies: where the response is strong and smooth.
    pub fn rough_slip(&self) -> isize {
        let (length, path) = (self.spacing.length(), self.path(self.lag_periods));
        let reach = length / 32;
        let smooth = |k: usize| {
            let near = k.saturating_sub(reach)..(k + reach + 1).min(path.len());
            dot_conj(&self.received[near.clone()], &path[near]).norm()
        };
        let strength: Vec<f32> = (0..path.len()).map(smooth).collect();
        let gains = strength[length..].iter().zip(&strength).scan(0.0, |sum, (entering, leaving)| {
            *sum += entering - leaving;
            Some(*sum)
        });
        let best = std::iter::once(0.0f32).chain(gains).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(0, |(first, _)| first as isize - self.extra as isize)
    }

    /// For each slip, from the lowest, the log-likelihood of the band's two edges against the best.
    pub fn slip_evidence(&self) -> Vec<f32> {
        let pairs = || self.received.iter().zip(&self.fitted);
        let inner = self.spacing.length() - 2 * self.extra;
        let misfit: f32 = pairs().skip(2 * self.extra).take(inner).map(|(got, fit)| (got - fit).norm_sqr()).sum();
        let noise = misfit.max(0.03 * energy(&self.fitted)) / inner as f32;
        let of_tone = |(got, fit): (&Sample, &Sample)| {
            let (without, with) = (got.norm_sqr(), (got - fit).norm_sqr());
            // What neither reading explains is other traffic, and counts as noise.
            (without - with) / noise.max(without.min(with) / 2.0)
        };
        let evidence: Vec<f32> = pairs().map(of_tone).collect();
        let sums: Vec<f32> = evidence.windows(self.spacing.length()).map(|band| band.iter().sum()).collect();
        let best = sums.iter().copied().fold(f32::MIN, f32::max);
        sums.iter().map(|sum| sum - best).collect()
    }

    /// A PRACH of another spacing can match a root too, but on only some of the subcarriers.
    pub fn fills_band(&self) -> bool {
        let length = self.spacing.length();
        let matched: Vec<f32> = self.band().map(|k| (self.received[k] * self.fitted[k].conj()).re).collect();
        let total: f32 = matched.iter().sum();
        let comb_filled = |teeth: usize| {
            (0..teeth).all(|first| matched[first..].iter().step_by(teeth).sum::<f32>() > 0.4 * total / teeth as f32)
        };
        let quarter_filled = |quarter: &[f32]| quarter.iter().sum::<f32>() > 0.03 * total;
        comb_filled(2) && comb_filled(3) && matched.chunks(length.div_ceil(4)).all(quarter_filled)
    }

    /// One period of the burst as it was received, without the noise.
    pub fn period(&self, samples: usize) -> Vec<Sample> {
        let sent = root_tones(self.spacing, self.root);
        let tones: Vec<Sample> = self.fitted[self.band()].iter().zip(sent).map(|(gain, sent)| gain * sent).collect();
        let mut period = fft::centred_bins(&tones, samples);
        fft::inverse(&mut period);
        period
    }
}
