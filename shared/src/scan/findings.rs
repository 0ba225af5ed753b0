//! What a scan has found: the cell, placed in frequency, and checked against the one that the user gave.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    doubts,
    format::look_alike,
    group::{Group, median},
    reading::Reading,
    sighting::Sighting,
    spacing::Spacing,
};
use crate::{
    cell::{Cell, Settings},
    receiver::Tuning,
    standard::PREAMBLES_PER_CELL,
};

/// The carrier offset that the receiver follows.
const FOLLOWED_HZ: f64 = 20e3;
const ROUNDING_HZ: f64 = 10.0;
/// The centre frequency given to a recording that has none, if its PRACH is not in the middle.
pub const STAND_IN_CENTRE_HZ: f64 = 1e9;
/// A given cell is contradicted if another explains the bursts better by this many nats,
const CONTRADICTION_NATS: f64 = 5.0;
/// and this many more for each preamble that they could have.
const NATS_FOR_EACH: f64 = 0.1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Findings {
    /// The bursts that the cell rests on. Only the clearest are examined, so there may have been more.
    pub bursts: usize,
    /// Null if no PRACH was found.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub cell: Option<Cell>,
    /// The roots u that were seen, from the lowest.
    pub roots: Vec<u16>,
    /// What the bursts leave open, and what would settle it, in plain words.
    pub ambiguous: Vec<String>,
    /// Where the bursts disagree with the cell that was given, whose settings are kept all the same.
    pub contradictions: Vec<String>,
    /// The middle subcarrier of the lowest occasion, from the centre frequency.
    pub offset_hz: Option<f64>,
    /// Of the median burst, in the occupied band.
    pub snr_db: Option<f64>,
    /// The bursts fit only with I and Q swapped. The other fields describe them as swapped back.
    pub iq_swapped: bool,
}

impl Findings {
    pub(super) fn of(sightings: &[Sighting], tuning: Tuning, known: Option<&Cell>) -> Option<Self> {
        let group = Group::of_cell(sightings, known.map(Spacing::of))?;
        let free = Reading::free(&group)?;
        let within = known.filter(|known| Spacing::of(known) == group.spacing);
        let within = within.and_then(|known| Reading::within(&group, known));
        let mut contradictions = Vec::from_iter(known.and_then(|known| disagreement(&group, known, &free, &within)));
        // A numbering that is wrong would drag the frequency with it.
        let reading = within.as_ref().filter(|_| contradictions.is_empty()).unwrap_or(&free);

        let lane_hz = group.spacing.lane_hz();
        let highest_hz = reading.centre_hz + (group.lanes - 1) as f64 * lane_hz;
        let seen_hz = if reading.swapped { -highest_hz } else { reading.centre_hz };
        let fdm = known.map_or(group.lanes.next_power_of_two(), |known| known.settings().fdm);
        let mut ambiguous = Vec::new();
        let mut settings = known.map_or(Settings { fdm, ..free.settings.clone() }, |known| known.settings().clone());
        let mut offset_hz = seen_hz;
        if known.is_some() && group.lanes > fdm {
            contradictions.push(doubts::more_lanes(group.lanes, fdm));
        }
        match (settings.frequency_hz, tuning.centre_hz) {
            (Some(given_hz), Some(centre_hz)) => {
                let above_hz = centre_hz + seen_hz - given_hz;
                let lanes_above = (above_hz / lane_hz).round().clamp(0.0, fdm.saturating_sub(group.lanes) as f64);
                offset_hz -= lanes_above * lane_hz;
                if (above_hz - lanes_above * lane_hz).abs() > FOLLOWED_HZ + reading.rivals.slip_hz {
                    contradictions.push(doubts::elsewhere(centre_hz + seen_hz, given_hz));
                }
            }
            (given_hz, centre_hz) => {
                let fitting = lanes_that_fit(&group, seen_hz, fdm, tuning);
                offset_hz = fitting.unwrap_or(seen_hz);
                if known.is_none() && fitting.is_none() {
                    settings.fdm = (fdm / 2).max(1);
                }
                let in_middle = (offset_hz + (settings.fdm - 1) as f64 * lane_hz / 2.0).abs() <= FOLLOWED_HZ;
                if centre_hz.is_some() || !in_middle {
                    let found_hz = centre_hz.unwrap_or(STAND_IN_CENTRE_HZ) + offset_hz;
                    settings.frequency_hz = given_hz.or(Some((found_hz / ROUNDING_HZ).round() * ROUNDING_HZ));
                }
                ambiguous.extend(match (centre_hz, settings.frequency_hz) {
                    (Some(_), _) => vec![doubts::RADIO_OFFSET.into()],
                    (None, Some(hz)) if !in_middle => vec![doubts::off_centre(offset_hz, hz, given_hz.is_some())],
                    (None, _) => Vec::from_iter(given_hz.is_none().then(|| doubts::NO_CENTRE.into())),
                });
                ambiguous.extend(doubts::slip(reading));
                ambiguous.extend(doubts::lanes(group.lanes, settings.fdm, group.bursts.len(), known.is_some()));
            }
        }
        let cell = match Cell::try_from(settings.clone()) {
            Ok(cell) => cell,
            Err(_) => {
                ambiguous.push(doubts::not_a_radio_frequency(offset_hz));
                Cell::try_from(Settings { frequency_hz: None, ..settings }).ok()?
            }
        };
        let length = group.spacing.length();
        let root = |burst: &Sighting| if reading.swapped { length - burst.root } else { burst.root } as u16;
        let roots = Vec::from_iter(group.bursts.iter().map(root).collect::<BTreeSet<_>>());
        let numbering = known.is_none().then(|| doubts::numbering(reading, &cell, &roots)).unwrap_or_default();
        let ambiguous = numbering.into_iter().chain(ambiguous).chain(doubts::swap(reading));
        Some(Self {
            bursts: group.bursts.len(),
            ambiguous: ambiguous.chain(doubts::others(&group.others)).collect(),
            cell: Some(cell),
            roots,
            contradictions,
            offset_hz: Some(offset_hz.round()),
            snr_db: Some((100.0 * median(group.bursts.iter().map(|burst| burst.snr)).log10()).round() / 10.0),
            iq_swapped: reading.swapped,
        })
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

/// How the bursts disagree with the `known` cell's format or numbering, if they do.
fn disagreement(group: &Group, known: &Cell, free: &Reading, within: &Option<Reading>) -> Option<String> {
    let given = known.settings().format.as_str();
    let mut formats = free.rivals.formats.iter().copied().chain([free.settings.format.as_str()]);
    let margin = CONTRADICTION_NATS + NATS_FOR_EACH * group.bursts.len().min(PREAMBLES_PER_CELL) as f64;
    let agrees = within.as_ref().is_some_and(|within| {
        formats.any(|format| look_alike(format, given)) && within.evidence > free.evidence - margin
    });
    let seen = Cell::try_from(free.settings.clone()).ok().filter(|_| !agrees)?;
    Some(doubts::another_cell(known, &seen))
}
