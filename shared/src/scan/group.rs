//! Picks out the bursts of one cell: one spacing, at one frequency or on occasions side by side.

use std::ops::{Range, RangeInclusive};

use super::{sighting::Sighting, spacing::Spacing};

/// How far from its occasion's centre a burst may seem, as a share of the step between occasions.
const LANE_TOLERANCE: f64 = 0.06;
/// The most power that a radio's image has, against what it mirrors.
const IMAGE_SHARE: f64 = 0.005;
const MAX_LANES: i32 = 8;

pub struct Group {
    pub spacing: Spacing,
    /// Each with its `centre_hz` moved to the lowest occasion.
    pub bursts: Vec<Sighting>,
    /// The occasions side by side, from the lowest to the highest in which a burst was seen.
    pub lanes: usize,
    /// The bursts that belong to something else.
    pub others: Vec<Sighting>,
}

impl Group {
    /// The strongest group; of the `preferred` spacing if any real burst has it.
    pub fn of_cell(sightings: &[Sighting], preferred: Option<Spacing>) -> Option<Self> {
        let sightings = Vec::from_iter(sightings.iter().filter(|burst| !is_image(burst, sightings)).cloned());
        // Every sixth subcarrier of a burst at 5 kHz passes for a faint burst at 30 kHz.
        let strongest = Self::strongest(&sightings, None)?;
        let band_hz = strongest.band_hz();
        let is_real = |burst: &&Sighting| burst.spacing == strongest.spacing || !band_hz.contains(&burst.centre_hz);
        let mut group = Self::strongest(&sightings.iter().filter(is_real).cloned().collect::<Vec<_>>(), preferred)?;
        // Others in its band are the cell's own, misplaced because an edge of their band had faded.
        let band_hz = group.band_hz();
        group.others.retain(|burst| !band_hz.contains(&burst.centre_hz));
        Some(group)
    }

    fn band_hz(&self) -> Range<f64> {
        let (lowest_hz, lane_hz) = (self.centre_hz(), self.spacing.lane_hz());
        lowest_hz - lane_hz / 2.0..lowest_hz + (self.lanes as f64 - 0.5) * lane_hz
    }

    fn strongest(sightings: &[Sighting], preferred: Option<Spacing>) -> Option<Self> {
        let lane_of = |anchor: &Sighting, burst: &Sighting, lanes: &RangeInclusive<i32>| {
            let steps = (burst.centre_hz - anchor.centre_hz) / anchor.spacing.lane_hz();
            let fits = burst.spacing == anchor.spacing && (steps - steps.round()).abs() < LANE_TOLERANCE;
            Some(steps.round() as i32).filter(|lane| fits && lanes.contains(lane))
        };
        let weight = |anchor: &Sighting, lanes: &RangeInclusive<i32>| -> f64 {
            let members = sightings.iter().filter(|burst| lane_of(anchor, burst, lanes).is_some());
            members.map(|burst| burst.snr.ln_1p()).sum()
        };
        let anchors =
            sightings.iter().map(|anchor| (Some(anchor.spacing) == preferred, weight(anchor, &(0..=0)), anchor));
        let (_, _, anchor) = anchors.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        let spans = (1 - MAX_LANES..=0).map(|lowest| lowest..=lowest + MAX_LANES - 1);
        let span = spans.max_by(|a, b| weight(anchor, a).total_cmp(&weight(anchor, b)))?;

        let lanes = || sightings.iter().filter_map(|burst| lane_of(anchor, burst, &span));
        let (lowest, highest, spacing) = (lanes().min()?, lanes().max()?, anchor.spacing);
        let mut group =
            Self { spacing, bursts: Vec::new(), lanes: (highest - lowest + 1) as usize, others: Vec::new() };
        for burst in sightings {
            match lane_of(anchor, burst, &span) {
                Some(lane) => {
                    let centre_hz = burst.centre_hz - f64::from(lane - lowest) * spacing.lane_hz();
                    group.bursts.push(Sighting { centre_hz, ..burst.clone() });
                }
                None => group.others.push(burst.clone()),
            }
        }
        Some(group)
    }

    /// The median centre of the lowest occasion.
    pub fn centre_hz(&self) -> f64 {
        median(self.bursts.iter().map(|burst| burst.centre_hz))
    }

    /// The median centre, with each burst first moved by whole subcarriers to lie nearest `near_hz`.
    pub fn centre_near(&self, near_hz: f64) -> f64 {
        let moved = |hz: f64| hz + ((near_hz - hz) / self.spacing.hz).round() * self.spacing.hz;
        median(self.bursts.iter().map(|burst| moved(burst.centre_hz)))
    }
}

/// A radio's I/Q image of a burst is a sound burst too, and could pass for an occasion beside the real one.
fn is_image(burst: &Sighting, all: &[Sighting]) -> bool {
    let lane_hz = burst.spacing.lane_hz();
    let mirrors = |other: &Sighting| (other.centre_hz + burst.centre_hz).abs() < LANE_TOLERANCE * lane_hz;
    4.0 * burst.centre_hz.abs() > lane_hz
        && all.iter().any(|other| mirrors(other) && burst.power < IMAGE_SHARE * other.power)
}

/// The middle one of some values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
