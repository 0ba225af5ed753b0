//! Thresholds and confidence, from bursts that the templates were not fitted to.

use crate::{
    model::Scores,
    stats::{log_softmax, normal_quantile, quantile},
};

const TEMPERATURES: [f32; 8] = [1.0, 1.25, 1.6, 2.0, 2.8, 4.0, 6.0, 10.0];

#[derive(Clone, Copy, Debug)]
pub struct Calibration {
    /// Log-likelihoods are divided by this.
    pub temperature: f32,
    /// Of the novelty of enrolled handsets' own bursts.
    pub(super) novelty_centre: f32,
    pub(super) novelty_deviation: f32,
}

impl Calibration {
    /// What the theory gives, with no bursts to check it on.
    pub const NOMINAL: Self = Self { temperature: 1.0, novelty_centre: 0.0, novelty_deviation: 1.0 };

    /// From held-out bursts' true handsets and their nominal scores.
    pub fn from_held_out(held_out: &[(usize, Scores)]) -> Self {
        if held_out.len() < 10 {
            return Self::NOMINAL;
        }
        let loss = |temperature: f32| -> f32 {
            let one = |(truth, scores): &(usize, Scores)| {
                let softened: Vec<f32> = scores.log_probabilities.iter().map(|value| value / temperature).collect();
                // One mislabelled burst must not make every verdict timid.
                (-log_softmax(&softened)[*truth]).min(10.0)
            };
            held_out.iter().map(one).sum()
        };
        let novelty_at = |share| quantile(held_out.iter().map(|(_, scores)| scores.novelty), share);
        // As far into the tail as leaves five bursts beyond.
        let tail = (5.0 / held_out.len() as f64).clamp(0.01, 0.25);
        Self {
            temperature: TEMPERATURES.into_iter().min_by(|a, b| loss(*a).total_cmp(&loss(*b))).unwrap_or(1.0),
            novelty_centre: novelty_at(0.5),
            novelty_deviation: (novelty_at(1.0 - tail) - novelty_at(0.5)) / normal_quantile(tail) as f32,
        }
    }

    /// The novelty that a share `false_alarm_rate` of an enrolled handset's bursts exceed.
    pub fn threshold(&self, false_alarm_rate: f64) -> f32 {
        let nominal = normal_quantile(false_alarm_rate) as f32;
        // One sitting shows no drift, so its bursts look better than later ones will: the theory is the least.
        nominal.max(self.novelty_centre + self.novelty_deviation * nominal)
    }
}
