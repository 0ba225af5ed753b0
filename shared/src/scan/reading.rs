//! The likeliest cell for a group of bursts, and the others that fit nearly as well.

use std::collections::BTreeSet;

use super::{
    format::{self, formats_of},
    group::Group,
    numbering::{Numbering, log_sum, weigh},
};
use crate::{
    cell::{Cell, Settings},
    standard::RestrictedSet,
};

/// What is within this many nats of the best, a hundredth as likely, is not ruled out.
const DOUBT_NATS: f64 = 4.6;

pub struct Reading {
    /// With one occasion across, and no frequency.
    pub settings: Settings,
    pub swapped: bool,
    /// The lowest occasion as recorded, from 0 Hz.
    pub centre_hz: f64,
    /// The log-likelihood, which compares readings of one group.
    pub evidence: f64,
    pub rivals: Rivals,
}

/// What is not ruled out.
#[derive(Default)]
pub struct Rivals {
    pub formats: Vec<&'static str>,
    /// Of the reading's own restricted set.
    pub zones: BTreeSet<usize>,
    pub other_set: bool,
    /// With the reading's own zone, which is among them.
    pub indices: Vec<usize>,
    /// How far the frequency may be off by whole subcarriers.
    pub slip_hz: f64,
    pub other_swap: bool,
}

impl Reading {
    /// From the bursts alone.
    pub fn free(group: &Group) -> Option<Self> {
        let formats = format::rank(group);
        let name = formats[0].0;
        let scored: Vec<_> = weigh(group, &formats_of(name)).into_iter().map(|one| (one.score(), one)).collect();
        let (best, mut rivals) = choose(group, &scored)?;
        let alike = |(other, nats): &&(&str, f64)| *nats > -DOUBT_NATS || format::look_alike(name, other);
        rivals.formats = formats[1..].iter().filter(alike).map(|(other, _)| *other).collect();
        rivals.indices = best.indices_within(DOUBT_NATS);
        let settings = Settings {
            format: name.into(),
            scs_khz: (!group.spacing.is_long()).then_some(group.spacing.hz / 1e3),
            root_index: best.best_index(),
            zero_correlation_zone: best.zone,
            restricted_set: best.set,
            fdm: 1,
            frequency_hz: None,
            scan_hz: None,
        };
        Some(Self::of(group, settings, best, rivals))
    }

    /// With all but the frequency as `known` has it, which must be of the group's spacing.
    pub fn within(group: &Group, known: &Cell) -> Option<Self> {
        let settings = Settings { fdm: 1, frequency_hz: None, scan_hz: None, ..known.settings().clone() };
        let scored: Vec<_> = weigh(group, &formats_of(&settings.format))
            .into_iter()
            .filter(|one| (one.set, one.zone) == (settings.restricted_set, settings.zero_correlation_zone))
            .map(|one| (one.by_index[settings.root_index] + one.swap_prior(), one))
            .collect();
        let (best, rivals) = choose(group, &scored)?;
        Some(Self::of(group, settings, best, rivals))
    }

    fn of(group: &Group, settings: Settings, best: &Numbering, rivals: Rivals) -> Self {
        Self {
            swapped: best.swapped,
            centre_hz: group.centre_near(group.centre_hz() + best.slip as f64 * group.spacing.hz),
            evidence: best.by_index[settings.root_index],
            settings,
            rivals,
        }
    }
}

fn choose<'a>(group: &Group, scored: &'a [(f64, Numbering)]) -> Option<(&'a Numbering, Rivals)> {
    let (best_score, best) = scored.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let near = || scored.iter().filter(|(score, _)| *score > best_score - DOUBT_NATS).map(|(_, one)| one);
    // Swaps are rare, but whether one is ruled out is for the bursts alone to say.
    let with_swap = |swapped: bool| {
        let same = scored.iter().filter(|(_, one)| one.swapped == swapped);
        log_sum(&same.map(|(score, one)| score - one.swap_prior()).collect::<Vec<_>>())
    };
    let is_other_set = |set: RestrictedSet| set != best.set;
    let rivals = Rivals {
        zones: near().filter(|one| one.set == best.set && one.zone != best.zone).map(|one| one.zone).collect(),
        other_set: near().any(|one| is_other_set(one.set)),
        slip_hz: near().map(|one| one.slip.abs_diff(best.slip)).max()? as f64 * group.spacing.hz,
        other_swap: with_swap(!best.swapped) > with_swap(best.swapped) - DOUBT_NATS,
        ..Rivals::default()
    };
    Some((best, rivals))
}
