//! Every zone and restricted set that a format allows, with the shifts that it gives each root.

use std::sync::OnceLock;

use crate::standard::{Format, PREAMBLES_PER_CELL, RestrictedSet, cyclic_shifts, physical_root, shift_step};

pub struct Zone {
    pub set: RestrictedSet,
    pub zone: usize,
    /// By root index.
    pub shifts: Vec<Vec<usize>>,
    /// By the first root's index, as [`last_root`] gives them.
    pub ends: Vec<(usize, usize)>,
}

impl Zone {
    pub fn all(format: Format) -> &'static [Self] {
        static TABLES: [OnceLock<Vec<Zone>>; Format::ALL.len()] = [const { OnceLock::new() }; _];
        let of_set = |set| {
            let steps = (0..).map_while(move |zone| shift_step(format, set, zone));
            steps.enumerate().filter_map(move |(zone, step)| Self::new(format.sequence_length(), set, zone, step))
        };
        let sets = [RestrictedSet::Unrestricted, RestrictedSet::TypeA, RestrictedSet::TypeB];
        let index = Format::ALL.iter().position(|known| *known == format).expect("every format is listed");
        TABLES[index].get_or_init(|| sets.into_iter().flat_map(of_set).collect())
    }

    /// `None` if all the roots together give too few preambles.
    fn new(length: usize, set: RestrictedSet, zone: usize, step: usize) -> Option<Self> {
        let shifts: Vec<Vec<usize>> =
            (0..length - 1).map(|index| cyclic_shifts(length, physical_root(length, index), step, set)).collect();
        let ends = (0..length - 1).map(|first| last_root(&shifts, first)).collect::<Option<_>>()?;
        Some(Self { set, zone, shifts, ends })
    }
}

/// The index, not wrapped, of the root that completes the preambles begun at `first`, and how many of its shifts do.
fn last_root(shifts: &[Vec<usize>], first: usize) -> Option<(usize, usize)> {
    let mut wanted = PREAMBLES_PER_CELL;
    (first..first + shifts.len()).find_map(|index| {
        let offered = shifts[index % shifts.len()].len();
        let last = (offered >= wanted).then_some((index, wanted));
        wanted = wanted.saturating_sub(offered);
        last
    })
}
