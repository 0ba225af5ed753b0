//! Tells the format from how long the bursts last.

use super::{group::Group, sighting::Sighting, spacing::Spacing};
use crate::standard::Format;

/// What a cell can have, with a log-prior. B2 and B3 occur only in mixed slots.
const CHOICES: [(&str, f64); 14] = [
    ("0", 0.0),
    ("1", 0.0),
    ("2", 0.0),
    ("3", 0.0),
    ("A1", 0.0),
    ("A2", 0.0),
    ("A3", 0.0),
    ("B1", -3.0),
    ("B4", 0.0),
    ("C0", 0.0),
    ("C2", 0.0),
    ("A1/B1", -3.0),
    ("A2/B2", -3.0),
    ("A3/B3", -3.0),
];
/// A handset's ramps are the same in each of its bursts, so more bursts than this say little more.
const INDEPENDENT_BURSTS: f64 = 8.0;
/// What one odd burst can count against a format, in nats.
const MOST_FROM_ONE: f64 = 12.0;
/// The share of a mixed slot's bursts that have the B format, roughly.
const LAST_OF_MIXED_SHARE: f64 = 0.3;

/// The one format of a name, or the two of a mixed slot.
pub fn formats_of(name: &str) -> Vec<Format> {
    name.split('/').filter_map(|name| name.parse().ok()).collect()
}

/// Whether two formats have as many repetitions, and prefixes that a handset's ramps can hide the difference of.
pub fn look_alike(one: &str, other: &str) -> bool {
    let kind = |name: &str| {
        let format = formats_of(name)[0];
        if format.name.starts_with(['A', 'B']) { &format.name[1..] } else { format.name }
    };
    let is_long = |name: &str| formats_of(name)[0].is_long();
    is_long(one) == is_long(other) && kind(one) == kind(other)
}

/// The formats of the group's spacing with their log-probabilities against the best, which is first.
pub fn rank(group: &Group) -> Vec<(&'static str, f64)> {
    let share = (INDEPENDENT_BURSTS / group.bursts.len() as f64).min(1.0);
    let score = |(name, prior): (&'static str, f64)| {
        let formats = formats_of(name);
        let evidence: f64 = group.bursts.iter().map(|burst| likelihood(group.spacing, &formats, burst).ln()).sum();
        (name, prior + share * evidence)
    };
    let fits = |(name, _): &(&str, f64)| group.spacing.formats().any(|format| format == formats_of(name)[0]);
    let mut ranked: Vec<_> = CHOICES.into_iter().filter(fits).map(score).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.iter().map(|&(name, score)| (name, score - ranked[0].1)).collect()
}

fn likelihood(spacing: Spacing, formats: &[Format], burst: &Sighting) -> f64 {
    let of_format = |format: Format| {
        let missing_s = spacing.burst_s(format) - burst.duration_s();
        let errors = missing_s.abs() / (2.0 * burst.edge_error_s);
        // A cut burst may be of any longer format, though less likely so the more of it is missing.
        let cut = (burst.start_cut || burst.end_cut) && missing_s > 0.0;
        let nats = if cut { errors.min(6.0 * missing_s / spacing.burst_s(format)) } else { errors };
        // Past the limit it still falls, so that the nearest format wins when none fits.
        (-nats.min(MOST_FROM_ONE + (nats - MOST_FROM_ONE).max(0.0).ln_1p())).exp()
    };
    match *formats {
        [first, last] => (1.0 - LAST_OF_MIXED_SHARE) * of_format(first) + LAST_OF_MIXED_SHARE * of_format(last),
        _ => of_format(formats[0]),
    }
}
