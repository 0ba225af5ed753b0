//! What a scan has found: the cell, checked against the one that the user gave.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    doubts,
    format::look_alike,
    group::{Group, median},
    placement::Placement,
    reading::Reading,
    sighting::Sighting,
    spacing::Spacing,
};
use crate::{
    cell::{Cell, Settings},
    receiver::Tuning,
    standard::PREAMBLES_PER_CELL,
};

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

        let Placement { settings, offset_hz, mut ambiguous, contradictions: misplaced } =
            Placement::new(&group, reading, tuning, known);
        contradictions.extend(misplaced);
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
        let numbering = if known.is_none() { doubts::numbering(reading, &cell, &roots) } else { Vec::new() };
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
