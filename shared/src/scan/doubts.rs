//! What a scan leaves open or disagrees with, in words for someone who has not read the standard.

use super::{
    group::Group,
    placement::STAND_IN_CENTRE_HZ,
    reading::{Reading, Rivals},
    sighting::Sighting,
};
use crate::cell::{Cell, Settings};

pub const RADIO_OFFSET: &str = "The frequency is as this radio measured it, so it includes the radio's own tuning \
                                error, often some kilohertz. Carrier offsets will be counted from it. The gNB's file \
                                has the exact value.";
pub const NO_CENTRE: &str = "The recording does not give its centre frequency. The PRACH is in its middle, so the \
                             cell has no frequency, and suits only recordings that are tuned alike. Scan with \
                             --center to get one.";

/// "1, 2 or 3"
fn any_of(values: impl IntoIterator<Item = impl ToString>) -> String {
    let mut words: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// As [`any_of`], with runs as "4 to 9".
fn any_of_runs(values: &[usize]) -> String {
    any_of(values.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        _ => run.iter().map(usize::to_string).collect(),
    }))
}

/// Of the format, the zone and the roots.
pub fn numbering(reading: &Reading, cell: &Cell, seen_roots: &[u16]) -> Vec<String> {
    let Rivals { formats, zones, other_set, indices, .. } = &reading.rivals;
    let mut doubts = Vec::new();
    if !formats.is_empty() {
        doubts.push(format!(
            "The format may be {} instead. Only a burst's length tells them apart, and a handset's switching, noise \
             or the end of a recording can hide the difference. The gNB's file settles it.",
            any_of(formats)
        ));
    }
    if !zones.is_empty() || *other_set {
        let zones = Vec::from_iter(zones.iter().copied());
        let zones = (!zones.is_empty()).then(|| format!("zero_correlation_zone may be {}", any_of_runs(&zones)));
        let set = other_set.then(|| "restricted_set may differ".to_owned());
        doubts.push(format!(
            "How many preambles share each root sequence is not certain: {}. If so, preamble numbers will be wrong, \
             and some bursts missed. Some dozens of bursts, or the gNB's file, settle it.",
            zones.into_iter().chain(set).collect::<Vec<_>>().join(", and ")
        ));
    }
    let used = cell.roots();
    let seen = seen_roots.iter().filter(|&&root| used.contains(&root.into())).count();
    // A restricted set passes over some roots, so several indices can give the same preambles.
    let differs = |&root_index: &usize| {
        let other = Cell::try_from(Settings { root_index, ..cell.settings().clone() });
        other.is_ok_and(|other| other.preambles() != cell.preambles())
    };
    if indices.first().into_iter().chain(indices.last()).any(differs) {
        doubts.push(format!(
            "Of the {} root sequences that such a cell uses, {seen} {} seen, so root_index may be {}. If it is wrong, \
             so are preamble numbers, and bursts on the other roots may be missed. More bursts, or the gNB's file, \
             settle it.",
            used.len(),
            if seen == 1 { "was" } else { "were" },
            any_of_runs(indices)
        ));
    }
    if seen < seen_roots.len() {
        doubts.push(format!(
            "This cell leaves out {} of the roots that were seen. They may be a neighbouring cell's.",
            seen_roots.len() - seen
        ));
    }
    doubts
}

pub fn slip(reading: &Reading) -> Option<String> {
    (reading.rivals.slip_hz > 0.0).then(|| {
        format!(
            "The frequency may be off by whole subcarriers, up to {} kHz: in these sequences that looks like a delay, \
             and it changes preamble numbers. Stronger bursts, or more of them, settle it.",
            reading.rivals.slip_hz / 1e3
        )
    })
}

pub fn swap(reading: &Reading) -> Option<String> {
    let words = match (reading.swapped, reading.rivals.other_swap) {
        (true, _) => {
            "I and Q look swapped in this recording, which mirrors the spectrum. The cell is given as it really is: \
             add or remove --swap-iq when you use it."
        }
        (false, true) => {
            "These bursts would look the same if the radio swapped I and Q, which mirrors the roots and the frequency. \
             Few radios do. Bursts on more roots, or the gNB's file, settle it."
        }
        (false, false) => return None,
    };
    Some(words.into())
}

/// Of occasions side by side in frequency.
pub fn lanes(seen: usize, fdm: usize, bursts: usize, fdm_given: bool) -> Option<String> {
    if seen < fdm {
        Some(format!(
            "Bursts span only {seen} of the {fdm} PRACH bands that lie side by side (fdm), so frequency_hz, which is \
             the lowest's, may be off by whole bands. More bursts settle it."
        ))
    } else if fdm_given {
        None
    } else if seen > fdm {
        Some(format!(
            "Bursts span {seen} PRACH bands side by side (fdm), so the cell has more than the recording holds. Only \
             the lowest {fdm} are given. Record at a higher rate."
        ))
    } else {
        // With twice the bands, so many bursts would all fall in one half less than once in a hundred times.
        (bursts < 8 && fdm < 8).then(|| {
            "The cell may have more PRACH bands side by side (fdm) than so few bursts show. More bursts settle it."
                .into()
        })
    }
}

pub fn off_centre(offset_hz: f64, frequency_hz: f64, given: bool) -> String {
    let advice = if given {
        format!("Use this cell with --center {:.0}.", frequency_hz - offset_hz)
    } else {
        format!(
            "frequency_hz is a stand-in: use this cell with --center {STAND_IN_CENTRE_HZ:e}, or scan again with the \
             real --center."
        )
    };
    format!(
        "The recording does not give its centre frequency, and the PRACH is {:+.3} MHz from its middle. {advice}",
        offset_hz / 1e6
    )
}

pub fn not_a_radio_frequency(offset_hz: f64) -> String {
    format!(
        "The PRACH is {:+.3} MHz from the recording's centre frequency, where no cell can be, so the frequency is \
         left out. Scan again with the real --center.",
        offset_hz / 1e6
    )
}

pub fn others(bursts: &[Sighting]) -> Option<String> {
    let group = Group::of_cell(bursts, None)?;
    Some(format!(
        "{} left out, chiefly at {} kHz spacing and {:+.3} MHz from the centre. Another cell may be in range.",
        if bursts.len() == 1 { "1 other burst was".into() } else { format!("{} other bursts were", bursts.len()) },
        group.spacing.hz / 1e3,
        group.centre_hz() / 1e6
    ))
}

pub fn another_cell(given: &Cell, seen: &Cell) -> String {
    format!("The cell given has {given}, but the bursts look like {seen}. Scan without a cell file to get theirs.")
}

pub fn elsewhere(seen_hz: f64, given_hz: f64) -> String {
    format!(
        "The cell given has its PRACH at {:.3} MHz, but the bursts are at {:.3} MHz. Check the centre frequency, or \
         scan without a cell file.",
        given_hz / 1e6,
        seen_hz / 1e6
    )
}

pub fn more_lanes(seen: usize, fdm: usize) -> String {
    format!("The cell given has fdm = {fdm}, but the bursts span {seen} PRACH bands side by side.")
}
