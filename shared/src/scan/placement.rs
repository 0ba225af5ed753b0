//! Gives a cell its frequency and its occasions side by side, or checks those that it has.

use super::{doubts, group::Group, reading::Reading};
use crate::{
    cell::{Cell, Settings},
    receiver::Tuning,
};

/// The carrier offset that the receiver follows.
const FOLLOWED_HZ: f64 = 20e3;
const ROUNDING_HZ: f64 = 10.0;
/// The centre frequency given to a recording that has none, if its PRACH is not in the middle.
pub const STAND_IN_CENTRE_HZ: f64 = 1e9;

pub struct Placement {
    pub settings: Settings,
    /// The lowest occasion, from the centre frequency.
    pub offset_hz: f64,
    pub ambiguous: Vec<String>,
    pub contradictions: Vec<String>,
}

impl Placement {
    pub fn new(group: &Group, reading: &Reading, tuning: Tuning, known: Option<&Cell>) -> Self {
        let highest_hz = reading.centre_hz + (group.lanes - 1) as f64 * group.spacing.lane_hz();
        let seen = Settings { fdm: group.lanes.next_power_of_two(), ..reading.settings.clone() };
        let settings = known.map_or(seen, |known| known.settings().clone());
        let more_lanes = (group.lanes > settings.fdm).then(|| doubts::more_lanes(group.lanes, settings.fdm));
        let mut placement = Self {
            settings,
            offset_hz: if reading.swapped { -highest_hz } else { reading.centre_hz },
            ambiguous: Vec::new(),
            contradictions: Vec::from_iter(more_lanes),
        };
        if let Some((given_hz, centre_hz)) = placement.settings.frequency_hz.zip(tuning.centre_hz) {
            placement.check(group, given_hz, centre_hz, FOLLOWED_HZ + reading.rivals.slip_hz);
        } else {
            placement.fill_in(group, tuning, known.is_some());
            placement.ambiguous.extend(doubts::slip(reading));
        }
        placement
    }

    fn check(&mut self, group: &Group, given_hz: f64, centre_hz: f64, tolerance_hz: f64) {
        let (seen_hz, lane_hz) = (centre_hz + self.offset_hz, group.spacing.lane_hz());
        let spare_lanes = self.settings.fdm.saturating_sub(group.lanes) as f64;
        self.offset_hz -= ((seen_hz - given_hz) / lane_hz).round().clamp(0.0, spare_lanes) * lane_hz;
        if (centre_hz + self.offset_hz - given_hz).abs() > tolerance_hz {
            self.contradictions.push(doubts::elsewhere(seen_hz, given_hz));
        }
    }

    fn fill_in(&mut self, group: &Group, tuning: Tuning, fdm_given: bool) {
        let Settings { fdm, frequency_hz, .. } = &mut self.settings;
        match lanes_that_fit(group, self.offset_hz, *fdm, tuning) {
            Some(lowest_hz) => self.offset_hz = lowest_hz,
            None if fdm_given => {}
            None => *fdm = (*fdm / 2).max(1),
        }
        let in_middle = (self.offset_hz + (*fdm - 1) as f64 * group.spacing.lane_hz() / 2.0).abs() <= FOLLOWED_HZ;
        let given_hz = *frequency_hz;
        let found_hz = tuning.centre_hz.unwrap_or(STAND_IN_CENTRE_HZ) + self.offset_hz;
        let placed_hz = given_hz.unwrap_or((found_hz / ROUNDING_HZ).round() * ROUNDING_HZ);
        if tuning.centre_hz.is_some() {
            *frequency_hz = Some(placed_hz);
            self.ambiguous.push(doubts::RADIO_OFFSET.into());
        } else if !in_middle {
            *frequency_hz = Some(placed_hz);
            self.ambiguous.push(doubts::off_centre(self.offset_hz, placed_hz, given_hz.is_some()));
        } else if given_hz.is_none() {
            self.ambiguous.push(doubts::NO_CENTRE.into());
        }
        self.ambiguous.extend(doubts::lanes(group.lanes, *fdm, group.bursts.len(), fdm_given));
    }
}

/// The lowest of `fdm` occasions that take in those seen from `seen_hz` up, and all lie in the recorded band.
fn lanes_that_fit(group: &Group, seen_hz: f64, fdm: usize, tuning: Tuning) -> Option<f64> {
    let (lane_hz, spread_hz) = (group.spacing.lane_hz(), (fdm - 1) as f64 * group.spacing.lane_hz());
    let room_hz = (tuning.rate_hz - group.spacing.bandwidth_hz() - spread_hz) / 2.0;
    let off_middle_hz = |lowest_hz: &f64| (lowest_hz + spread_hz / 2.0).abs();
    let choices_hz = (0..=fdm.saturating_sub(group.lanes)).map(|unseen| seen_hz - unseen as f64 * lane_hz);
    let most_central_hz = choices_hz.min_by(|a, b| off_middle_hz(a).total_cmp(&off_middle_hz(b)))?;
    // A carrier offset can take the edge just outside, where the receiver would refuse the cell.
    let beyond_hz = (off_middle_hz(&most_central_hz) - room_hz + ROUNDING_HZ).max(0.0);
    (beyond_hz <= FOLLOWED_HZ).then(|| most_central_hz - beyond_hz.copysign(most_central_hz + spread_hz / 2.0))
}
