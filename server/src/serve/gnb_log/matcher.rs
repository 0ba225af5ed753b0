//! Chooses the burst that a gNB answered. A wrong TC-RNTI would send the operator after the wrong phone, so doubt gives none.

const FRAME_S: f64 = 0.01;
/// System frame numbers repeat after this long.
const CYCLE_S: f64 = 10.24;
/// A line may name the frame in which the gNB dealt with the occasion.
const TOLERANCE_S: f64 = 0.025;
const MOST_TRUST: u32 = 4;
const ENOUGH_TRUST: u32 = 3;

#[derive(Default)]
pub struct Matcher {
    /// When frame 0 begins, within the cycle.
    phase_s: f64,
    /// Grows with each answer that fits that, and falls with each that does not, as after the gNB restarts.
    trust: u32,
}

impl Matcher {
    /// `bursts` have the answer's preamble, and are near it in time: each is an id and a time.
    pub fn choose(&mut self, frame: Option<u16>, bursts: &[(u64, f64)]) -> Option<u64> {
        let only = if let [only] = bursts { Some(*only) } else { None };
        let Some(frame) = frame else { return only.map(|(id, _)| id) };
        let phase_s = |time_s: f64| time_s - f64::from(frame) * FRAME_S;
        let fits = |time_s: f64| (phase_s(time_s) - self.phase_s + TOLERANCE_S).rem_euclid(CYCLE_S) < 2.0 * TOLERANCE_S;
        let fitting: Vec<(u64, f64)> =
            bursts.iter().copied().filter(|(_, time_s)| self.trust > 0 && fits(*time_s)).collect();
        match (&fitting[..], only) {
            (&[(id, time_s)], _) => {
                (self.phase_s, self.trust) = (phase_s(time_s), (self.trust + 1).min(MOST_TRUST));
                Some(id)
            }
            ([], Some((id, time_s))) if self.trust < ENOUGH_TRUST => {
                (self.phase_s, self.trust) = (phase_s(time_s), 1);
                Some(id)
            }
            ([], _) if !bursts.is_empty() => {
                self.trust = self.trust.saturating_sub(1);
                None
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frame_numbers_settle_what_the_preamble_cannot() {
        let mut matcher = Matcher::default();
        assert_eq!(matcher.choose(Some(100), &[(1, 5001.0), (2, 5001.4)]), None);
        let alone = [(200, 5002.0), (1000, 5010.0), (76, 5011.0)]
            .map(|(frame, time_s)| matcher.choose(Some(frame), &[(3, time_s)]));
        assert_eq!(alone, [Some(3); 3]);
        assert_eq!(matcher.choose(Some(176), &[(4, 5011.6), (5, 5012.0), (6, 5012.1)]), Some(5));
        // A false detection by the gNB, and then its restart.
        let later = [(500, 5013.0), (10, 5020.0), (110, 5021.0)]
            .map(|(frame, time_s)| matcher.choose(Some(frame), &[(7, time_s)]));
        assert_eq!(later, [None, None, Some(7)]);
    }
}
