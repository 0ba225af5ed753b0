//! Adds a recording's bursts to the store, with their labels and verdicts. They raise no alerts.

use std::sync::{Arc, atomic::Ordering};

use anyhow::{Result, ensure};
use prachprint_shared::{
    recording::{self, BurstReader, Options, Recorded},
    time,
    wire::{Outcome, StreamedBurst},
};

use crate::{
    input::Disk,
    serve::{
        fleet::Deployment,
        state::State,
        store::{
            bursts::Entry,
            runs::{self, Origin, Run},
            search::Search,
        },
    },
};

/// A burst that was stored before, with the same preamble and within this time, is the same burst.
const SAME_TIME_S: f64 = 20e-6;

pub struct Import<'a> {
    state: &'a State,
    run: Arc<Run>,
    _editing: parking_lot::MutexGuard<'a, ()>,
    lost_before: u64,
    added: usize,
    labelled: usize,
    repeated: usize,
}

impl<'a> Import<'a> {
    pub fn begin(state: &'a State, name: &str, simulated: bool) -> Result<Self> {
        let (_editing, watched) = (state.editing.lock(), state.run());
        state.recorder.flush();
        let origin = Origin { name: name.into(), simulated, live: false, ..watched.origin.clone() };
        let run = Arc::new(state.store.write(|database| runs::begin(database, &origin, &watched.cell))?);
        let lost_before = state.recorder.bursts_lost.load(Ordering::Relaxed);
        Ok(Self { state, run, _editing, lost_before, added: 0, labelled: 0, repeated: 0 })
    }

    /// Its own bursts do not count: a coarse clock, or occasions side by side, can give several the same time.
    fn was_stored(&self, time_s: f64, preamble: u8) -> Result<bool> {
        let near = self.state.store.read(|database| Search::near(time_s, SAME_TIME_S, preamble).find(database))?;
        Ok(near.iter().any(|burst| burst.id <= self.run.after_burst))
    }

    pub fn add(&mut self, bursts: Vec<Recorded>) -> Result<()> {
        for Recorded { burst, label, time_s } in bursts {
            if let Some(time_s) = time_s
                && self.was_stored(time_s, burst.detection.preamble)?
            {
                self.repeated += 1;
                continue;
            }
            (self.added, self.labelled) = (self.added + 1, self.labelled + usize::from(label.is_some()));
            let mut bench = self.state.bench.lock();
            let judged = Deployment::judged(bench.deployment.as_deref(), bench.judge.judgement(&burst)?);
            bench.last_burst += 1;
            let streamed =
                StreamedBurst { id: bench.last_burst, time_s: time_s.unwrap_or_else(time::now_s), label, burst };
            self.state.recorder.add(Entry { run: self.run.clone(), streamed, judged, stranger: None });
        }
        Ok(())
    }

    /// Gives what was done, in words.
    pub fn finish(self) -> Result<String> {
        let Self { state, added, labelled, repeated, .. } = self;
        state.recorder.flush();
        let is_whole = state.recorder.bursts_lost.load(Ordering::Relaxed) == self.lost_before;
        ensure!(is_whole, "not all were stored: {}", state.recorder.fault().unwrap_or_default());
        Ok(format!("Imported {added} bursts, {labelled} of them labelled; {repeated} were in the store already"))
    }
}

/// `path` is a SigMF archive's.
pub fn import(state: &State, path: &str) -> Result<Outcome> {
    let recording = recording::open(&Disk, path, &Options::default())?;
    let mut import = Import::begin(state, "an import", recording.layout.simulated)?;
    // An export holds one occasion's band, however many the cell has side by side.
    let cell = &import.run.cell;
    let holds_all = recording.layout.segments[0].tuning.prach_offsets_hz(cell).is_ok();
    let mut reader = BurstReader::new(recording, &if holds_all { cell.clone() } else { cell.one_lane() })?;
    while let Some(bursts) = reader.advance()? {
        import.add(bursts)?;
    }
    Ok(Outcome { notes: [import.finish()?].into_iter().chain(reader.warnings()).collect() })
}
