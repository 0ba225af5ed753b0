//! What all of a cell's bursts share: the radio's carrier offset, and whether its I and Q are swapped.

use std::collections::VecDeque;

const REMEMBERED_BURSTS: usize = 24;
/// One burst can rule an offset out by no more than this, in nats, so an odd handset moves nothing.
const MOST_FROM_ONE: f32 = 6.0;
/// All of them together can by no more than this, so a strong burst can still show that it is elsewhere.
const MOST_FROM_ALL: f32 = 30.0;
/// Before any burst, small offsets are likelier.
const TYPICAL_OFFSET_HZ: f64 = 8e3;

/// The offsets that one burst could have, a subcarrier apart, with their log-likelihoods against the best.
pub type OffsetEvidence = Vec<(f64, f32)>;

/// What one burst says of the radio.
#[derive(Clone)]
pub struct Testimony {
    pub offsets: OffsetEvidence,
    /// Over 1 is enough to show that I and Q are swapped; below 0 is against it.
    pub for_swap: f32,
}

#[derive(Default)]
pub struct Tracker {
    recent: VecDeque<OffsetEvidence>,
    for_swap: f32,
}

impl Tracker {
    pub fn remember(&mut self, testimony: Testimony) {
        self.recent.truncate(REMEMBERED_BURSTS - 1);
        self.recent.push_front(testimony.offsets);
        self.for_swap = self.with_swap_evidence(testimony.for_swap).clamp(-4.0, 4.0);
    }

    /// Given one more burst's evidence. Most roots give none, and follow the bursts before them.
    pub fn is_swapped(&self, for_swap: f32) -> bool {
        self.with_swap_evidence(for_swap) > 1.0
    }

    fn with_swap_evidence(&self, for_swap: f32) -> f32 {
        self.for_swap + for_swap.clamp(-2.0, 2.0)
    }

    /// The log-prior of each of `offsets_hz`, against the best of them.
    pub fn priors(&self, offsets_hz: &[f64], scs_hz: f64) -> Vec<f32> {
        let prior = |&offset_hz: &f64| {
            let support = |evidence: &OffsetEvidence| {
                let same = evidence.iter().find(|(seen_hz, _)| (seen_hz - offset_hz).abs() <= scs_hz / 2.0);
                same.map_or(-MOST_FROM_ONE, |(_, likelihood)| likelihood.max(-MOST_FROM_ONE))
            };
            self.recent.iter().map(support).sum::<f32>() - 0.5 * (offset_hz / TYPICAL_OFFSET_HZ).powi(2) as f32
        };
        let priors: Vec<f32> = offsets_hz.iter().map(prior).collect();
        let best = priors.iter().copied().fold(f32::MIN, f32::max);
        priors.iter().map(|prior| (prior - best).max(-MOST_FROM_ALL)).collect()
    }
}
