//! Adds up the evidence that an enrolled handset is on the air, where single bursts cannot tell it from its twin.

use std::collections::VecDeque;

const REMEMBERED_BURSTS: usize = 40;
/// The shares of those bursts that the handset could have sent, all equally likely.
const SHARES: [f32; 6] = [0.03, 0.1, 0.3, 0.6, 0.9, 0.99];
/// No model is right enough for one burst to count for more than this, in nats.
const MOST_FROM_ONE: f32 = 12.0;

/// The recent bursts for which a handset was one of the two likeliest, as log-likelihoods against the other.
#[derive(Default)]
pub struct Presence(VecDeque<f32>);

impl Presence {
    pub fn add(&mut self, log_ratio: f32) {
        self.0.truncate(REMEMBERED_BURSTS - 1);
        self.0.push_front(log_ratio.clamp(-MOST_FROM_ONE, MOST_FROM_ONE));
    }

    /// The probability that it sent some of them, from even odds.
    pub fn probability(&self) -> f32 {
        let log_odds = |share: f32| self.0.iter().map(|ratio| (share * ratio.exp() + 1.0 - share).ln()).sum::<f32>();
        let odds = SHARES.iter().map(|&share| log_odds(share).min(30.0).exp()).sum::<f32>() / SHARES.len() as f32;
        odds / (1.0 + odds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(log_ratios: impl Iterator<Item = f32>) -> f32 {
        let mut presence = Presence::default();
        log_ratios.for_each(|ratio| presence.add(ratio));
        presence.probability()
    }

    #[test]
    fn weak_bursts_add_up_but_a_twins_bursts_do_not() {
        assert!(after([1.0].into_iter()) < 0.7);
        assert!(after([1.0; 12].into_iter()) > 0.99);
        assert!(after([-2.0, -1.5, 1.0, -2.5].into_iter().cycle().take(39)) < 0.2);
        assert!(after([-20.0; 39].into_iter().chain([20.0])) > 0.99);
    }
}
