//! Labelled bursts, gathered from recordings, with a count of everything that was not taken.

use std::{collections::BTreeMap, io::Read};

use anyhow::{Result, ensure};

use crate::{
    burst::Burst,
    cell::Cell,
    recording::{BurstReader, Recorded, Recording},
    time,
};

pub struct Item {
    pub burst: Burst,
    pub label: usize,
    pub day: Option<i64>,
    pub source: usize,
    /// Its place among its handset's bursts in its source.
    ordinal: usize,
}

pub struct Source {
    pub name: String,
    pub for_testing: bool,
    pub simulated: bool,
    /// Annotations in which no burst was found.
    pub missed: usize,
    unlabelled: usize,
    /// For each handset: the bursts seen, and the step between those that are kept.
    thinning: BTreeMap<usize, (usize, usize)>,
}

pub struct Dataset {
    pub cell: Cell,
    /// In order of first appearance.
    pub labels: Vec<String>,
    pub items: Vec<Item>,
    pub sources: Vec<Source>,
    /// Of each handset, only this many first bursts are taken for training.
    pub first_each: Option<usize>,
    /// Of each handset in each source, no more are kept than this, evenly spread, so that memory is bounded.
    pub most_each: usize,
    /// When there are this many in all, every second one is dropped.
    pub most_in_all: usize,
    trained_counts: Vec<usize>,
    warnings: Vec<String>,
}

impl Dataset {
    pub const USUAL_MOST_EACH: usize = 5000;

    pub fn new(cell: &Cell, most_each: usize) -> Self {
        Self {
            cell: cell.clone(),
            labels: Vec::new(),
            items: Vec::new(),
            sources: Vec::new(),
            first_each: None,
            most_each: most_each.max(2),
            most_in_all: usize::MAX,
            trained_counts: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// `progress` is told the share of the recording that has been read.
    pub fn read(
        &mut self,
        name: &str,
        for_testing: bool,
        recording: Recording<impl Read>,
        mut progress: impl FnMut(f64),
    ) -> Result<()> {
        self.begin(name, for_testing, recording.layout.simulated);
        let mut reader = BurstReader::new(recording, &self.cell)?;
        while let Some(bursts) = reader.advance()? {
            bursts.into_iter().for_each(|recorded| self.add(recorded));
            progress(reader.recording.progress().unwrap_or(0.0));
        }
        self.warnings.extend(reader.warnings().iter().map(|warning| format!("{name}: {warning}")));
        self.end(reader.missed())
    }

    /// Takes bursts that were found elsewhere, of `sent` in all.
    pub fn take(
        &mut self,
        name: &str,
        for_testing: bool,
        simulated: bool,
        bursts: impl Iterator<Item = Recorded>,
        sent: usize,
    ) -> Result<()> {
        self.begin(name, for_testing, simulated);
        let found = bursts.map(|recorded| self.add(recorded)).count();
        self.end(sent.saturating_sub(found))
    }

    fn begin(&mut self, name: &str, for_testing: bool, simulated: bool) {
        self.sources.push(Source {
            name: name.into(),
            for_testing,
            simulated,
            missed: 0,
            unlabelled: 0,
            thinning: BTreeMap::new(),
        });
    }

    fn add(&mut self, Recorded { burst, label, time_s }: Recorded) {
        let index = self.sources.len() - 1;
        let source = &mut self.sources[index];
        let Some(name) = label else { return source.unlabelled += 1 };
        let label = self.labels.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.labels.push(name);
            self.trained_counts.push(0);
            self.labels.len() - 1
        });
        let (seen, step) = source.thinning.entry(label).or_insert((0, 1));
        self.trained_counts[label] += usize::from(!source.for_testing);
        if !source.for_testing && self.first_each.is_some_and(|most| self.trained_counts[label] > most) {
            return;
        }
        if *seen == self.most_each.saturating_mul(*step) {
            *step *= 2;
            self.items.retain(|item| (item.source, item.label) != (index, label) || item.ordinal.is_multiple_of(*step));
        }
        if seen.is_multiple_of(*step) {
            self.items.push(Item { burst, label, day: time_s.map(time::day), source: index, ordinal: *seen });
        }
        *seen += 1;
        if self.items.len() >= self.most_in_all {
            self.sources
                .iter_mut()
                .flat_map(|source| source.thinning.values_mut())
                .for_each(|(_, step)| *step = step.saturating_mul(2));
            self.items.retain(|item| item.ordinal.is_multiple_of(self.sources[item.source].thinning[&item.label].1));
        }
    }

    fn end(&mut self, missed: usize) -> Result<()> {
        let index = self.sources.len() - 1;
        self.sources[index].missed = missed;
        let Source { name, unlabelled, thinning, .. } = &self.sources[index];
        ensure!(
            !thinning.is_empty() || *unlabelled == 0,
            "none of its {unlabelled} bursts has a label: annotate them with core:label, or label the whole file, as \
             in LABEL={name}"
        );
        ensure!(
            !thinning.is_empty(),
            "it holds no burst of this cell ({}): check the cell, the centre frequency and --swap-iq",
            self.cell
        );
        Ok(())
    }

    pub fn warnings(&self) -> Vec<String> {
        let of_source = |Source { name, missed, unlabelled, thinning, .. }: &Source| {
            let counts = [
                (*missed, "labelled annotations hold no burst that could be found"),
                (*unlabelled, "bursts have no label, and are not used"),
                (
                    thinning.values().map(|(seen, step)| seen - seen.div_ceil(*step)).sum(),
                    "bursts are passed over, evenly, to bound memory",
                ),
            ];
            counts.map(|(count, what)| (count > 0).then(|| format!("{name}: {count} {what}")))
        };
        self.warnings.iter().cloned().chain(self.sources.iter().flat_map(of_source).flatten()).collect()
    }

    /// Each item's handset.
    pub fn true_labels(&self) -> Vec<usize> {
        self.items.iter().map(|item| item.label).collect()
    }

    pub fn is_simulated(&self) -> bool {
        self.sources.iter().any(|source| source.simulated)
    }

    /// The items of the sources that are, or are not, for testing.
    pub fn side(&self, for_testing: bool) -> Vec<usize> {
        (0..self.items.len())
            .filter(|&index| self.sources[self.items[index].source].for_testing == for_testing)
            .collect()
    }
}
