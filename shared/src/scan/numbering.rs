//! Weighs every way to number the preambles: zone, restricted set and first root, with the exact frequency and a swap
//! of I and Q. They must be weighed together, as each moves the cyclic shift that a burst's edges imply.

use std::collections::BTreeMap;

use super::{group::Group, sighting::Sighting, zones::Zone};
use crate::standard::{Format, PREAMBLES_PER_CELL, RestrictedSet, inverse_root, physical_root};

/// The share of bursts that may be another cell's, or badly measured.
const STRAY_SHARE: f64 = 0.02;
/// What the band's edges in one burst can count against a frequency, in nats.
const MOST_FROM_ONE: f32 = 14.0;
/// Frequencies that the band's edges put this far behind the best are not tried.
const HOPELESS_NATS: f64 = 30.0;
const SWAPPED_PRIOR: f64 = -6.0;
const RESTRICTED_PRIOR: f64 = -5.0;
/// The shares of cells taken to keep root index 0, and 1, which OpenAirInterface and srsRAN come with.
const STOCK_INDEX_SHARES: [f64; 2] = [0.1, 0.2];

/// One explanation of the bursts, for every first root at once.
pub struct Numbering {
    pub set: RestrictedSet,
    pub zone: usize,
    pub swapped: bool,
    /// Whole subcarriers from the group's centre.
    pub slip: isize,
    /// The log-likelihood for each root index.
    pub by_index: Vec<f64>,
}

impl Numbering {
    fn index_prior(&self, index: usize) -> f64 {
        (STOCK_INDEX_SHARES.get(index).unwrap_or(&0.0) + 1.0 / self.by_index.len() as f64).ln()
    }

    /// The log-probability, to a constant, whatever the root index.
    pub fn score(&self) -> f64 {
        let restricted = if self.set == RestrictedSet::Unrestricted { 0.0 } else { RESTRICTED_PRIOR };
        let by_index = self.by_index.iter().enumerate().map(|(index, value)| value + self.index_prior(index));
        restricted + self.swap_prior() + log_sum(&by_index.collect::<Vec<_>>())
    }

    pub fn swap_prior(&self) -> f64 {
        if self.swapped { SWAPPED_PRIOR } else { 0.0 }
    }

    /// The root indices within `nats` of the best, in the order in which they follow each other, which wraps around.
    pub fn indices_within(&self, nats: f64) -> Vec<usize> {
        let least = self.by_index.iter().copied().fold(f64::MIN, f64::max) - nats;
        let count = self.by_index.len();
        let mut indices: Vec<usize> = (0..count).filter(|&index| self.by_index[index] >= least).collect();
        let gap_before = |at: usize| (indices[at] + count - indices[(at + indices.len() - 1) % indices.len()]) % count;
        let first = (0..indices.len()).max_by_key(|&at| gap_before(at)).unwrap_or(0);
        indices.rotate_left(first);
        indices
    }

    /// A stock index if one fits, or else the middle of those that do, which holds most of the roots not yet seen.
    pub fn best_index(&self) -> usize {
        let indices = self.indices_within(1.0);
        [1, 0].into_iter().find(|stock| indices.contains(stock)).unwrap_or(indices[indices.len() / 2])
    }
}

pub fn log_sum(values: &[f64]) -> f64 {
    let most = values.iter().copied().fold(f64::MIN, f64::max);
    most + values.iter().filter(|&&value| value > most - 20.0).map(|value| (value - most).exp()).sum::<f64>().ln()
}

/// What one burst says of its preamble.
struct Clue {
    root: usize,
    inverse: usize,
    /// The cyclic shift, if the burst lies at the group's centre.
    shift: f64,
    shift_error: f64,
    /// Bursts of one preamble share a weight of 1: a handset may be set to use no other, and errs alike in each.
    weight: f64,
}

impl Clue {
    fn new(burst: &Sighting, formats: &[Format], centre_hz: f64) -> Self {
        let (spacing, length) = (burst.spacing, burst.spacing.length());
        let misfit_s = |burst_s: &f64| (burst_s - burst.duration_s()).abs();
        let lengths_s = formats.iter().map(|&format| spacing.burst_s(format));
        let burst_s = lengths_s.min_by(|a, b| misfit_s(a).total_cmp(&misfit_s(b))).unwrap_or_default();
        // A burst ends on a whole period. Ramps lengthen both ends, so the two together say where better than one.
        let (end_s, error_s) = match (burst.start_cut, burst.end_cut) {
            (true, false) => (burst.end_s, 1.5 * burst.edge_error_s),
            (false, true) => (burst.start_s + burst_s, 1.5 * burst.edge_error_s),
            _ => ((burst.start_s + burst_s + burst.end_s) / 2.0, burst.edge_error_s.max(misfit_s(&burst_s) / 3.0)),
        };
        let inverse = inverse_root(burst.root, length);
        let slip = ((centre_hz - burst.centre_hz) / spacing.hz).round();
        let shift = (end_s - burst.unshifted_s) * spacing.bandwidth_hz() + slip * inverse as f64;
        Self { root: burst.root, inverse, shift, shift_error: error_s * spacing.bandwidth_hz(), weight: 1.0 }
    }

    fn of_group(group: &Group, formats: &[Format]) -> Vec<Self> {
        let (length, centre_hz) = (group.spacing.length() as f64, group.centre_hz());
        let clues: Vec<Self> = group.bursts.iter().map(|burst| Self::new(burst, formats, centre_hz)).collect();
        let is_same = |one: &Self, other: &Self| {
            let apart = (one.shift - other.shift).rem_euclid(length);
            one.root == other.root && apart.min(length - apart) <= one.shift_error + other.shift_error
        };
        let weight = |clue: &Self| (clues.iter().filter(|other| is_same(clue, other)).count().max(1) as f64).recip();
        clues.iter().map(|clue| Self { weight: weight(clue), ..*clue }).collect()
    }

    /// The log-likelihood, against a stray burst's, if the cell has these `shifts` of the burst's root.
    fn evidence(&self, length: usize, shifts: &[usize], slip: isize, swapped: bool) -> f64 {
        // Swapping I and Q moves the shift as one subcarrier downwards does.
        let implied = self.shift + ((slip - isize::from(swapped)) * self.inverse as isize) as f64;
        let (length, implied) = (length as f64, implied.rem_euclid(length as f64));
        let errors = shifts.iter().map(|&shift| (implied - shift as f64).abs()).map(|by| by.min(length - by));
        let near = errors.map(|by| by / self.shift_error).filter(|&errors| errors < 15.0);
        let density = near.map(|errors| (-errors).exp()).sum::<f64>() / (2.0 * self.shift_error);
        self.weight * (density / PREAMBLES_PER_CELL as f64 * length * (length - 1.0) / STRAY_SHARE).ln_1p()
    }
}

/// Every numbering that is worth a look, for bursts of these `formats`.
pub fn weigh(group: &Group, formats: &[Format]) -> Vec<Numbering> {
    let (length, clues, slips) = (group.spacing.length(), Clue::of_group(group, formats), likely_slips(group));
    let logical: BTreeMap<usize, usize> = (0..length - 1).map(|index| (physical_root(length, index), index)).collect();
    let mut numberings = Vec::new();
    for &Zone { set, zone, ref shifts, ref ends } in Zone::all(formats[0]) {
        for swapped in [false, true] {
            let mut on_root: Vec<Vec<&Clue>> = vec![Vec::new(); length - 1];
            for clue in &clues {
                on_root[logical[&if swapped { length - clue.root } else { clue.root }]].push(clue);
            }
            for &(slip, band_evidence) in &slips {
                let of_root = |index: usize, count: usize| -> f64 {
                    let (clues, shifts) = (&on_root[index % (length - 1)], &shifts[index % (length - 1)]);
                    let used = &shifts[..count.min(shifts.len())];
                    clues.iter().map(|clue| clue.evidence(length, used, slip, swapped)).sum()
                };
                let by_index = over_indices(ends, of_root).map(|evidence| evidence + band_evidence).collect();
                numberings.push(Numbering { set, zone, swapped, slip, by_index });
            }
        }
    }
    numberings
}

/// For each first root, the sum of `of_root` over its cell's roots, each with the number of shifts in use.
fn over_indices(ends: &[(usize, usize)], of_root: impl Fn(usize, usize) -> f64) -> impl Iterator<Item = f64> {
    let whole: Vec<f64> = (0..ends.len()).map(|index| of_root(index, usize::MAX)).collect();
    let mut before = vec![0.0];
    whole.iter().chain(&whole).for_each(|value| before.push(before[before.len() - 1] + value));
    ends.iter().enumerate().map(move |(first, &(last, count))| before[last] - before[first] + of_root(last, count))
}

/// Whole subcarriers from the group's centre, with what the band's edges say of each.
fn likely_slips(group: &Group) -> Vec<(isize, f64)> {
    let (reach, centre_hz) = (group.spacing.max_slip(), group.centre_hz());
    let of_burst = |burst: &Sighting, slip: isize| {
        let own_slip = slip + ((centre_hz - burst.centre_hz) / group.spacing.hz).round() as isize;
        let evidence = usize::try_from(own_slip + reach).ok().and_then(|index| burst.slip_evidence.get(index));
        f64::from(evidence.map_or(-MOST_FROM_ONE, |evidence| evidence.max(-MOST_FROM_ONE)))
    };
    let mut slips: Vec<(isize, f64)> =
        (-reach..=reach).map(|slip| (slip, group.bursts.iter().map(|burst| of_burst(burst, slip)).sum())).collect();
    let best = slips.iter().map(|(_, evidence)| *evidence).fold(f64::MIN, f64::max);
    slips.retain(|(_, evidence)| *evidence > best - HOPELESS_NATS);
    slips
}
