//! Finds a cell's PRACH settings from its bursts alone, in bounded memory.
//!
//! ```text
//! push:      input -> bands -> a gate for each spacing -> sieve: the best candidates
//! findings:  candidate -> sighting -> group -> format, numbering -> reading -> placement -> Findings
//! ```

mod bands;
mod doubts;
mod findings;
mod format;
mod gate;
mod group;
mod numbering;
mod placement;
mod reading;
mod sieve;
mod sighting;
mod spacing;
mod tones;
mod zones;

use anyhow::{Result, ensure};
pub use findings::Findings;

use self::{
    sieve::Sieve,
    sighting::{Sighting, examine},
    spacing::Spacing,
};
use crate::{cell::Cell, dsp::Sample, receiver::Tuning};

/// The bursts that are remembered. Older ones give way, so a scan follows a cell that changes.
pub const MAX_BURSTS: usize = 512;
const MAX_RATE_HZ: f64 = 1e9;
/// A shortlist is given up after this many candidates in a row that are no burst.
const PATIENCE: usize = 6;

pub struct Scanner {
    tuning: Tuning,
    known: Option<Cell>,
    sieve: Sieve,
    sightings: Vec<Sighting>,
    findings: Findings,
}

impl Scanner {
    /// What `known` fixes is kept, and checked against the bursts.
    pub fn new(tuning: Tuning, known: Option<&Cell>) -> Result<Self> {
        let Tuning { rate_hz, centre_hz } = tuning;
        let narrowest_hz = Spacing::all().map(Spacing::bandwidth_hz).into_iter().fold(f64::MAX, f64::min);
        ensure!(rate_hz <= MAX_RATE_HZ, "the sample rate is {rate_hz} Hz, but the limit is 1 GS/s");
        ensure!(
            rate_hz >= narrowest_hz,
            "the sample rate, {} MS/s, cannot hold any PRACH: the narrowest is {} MHz wide",
            rate_hz / 1e6,
            narrowest_hz / 1e6
        );
        ensure!(centre_hz.is_none_or(f64::is_finite), "the centre frequency is not a number");
        let (sieve, findings) = (Sieve::new(rate_hz), Findings::default());
        Ok(Self { tuning, known: known.cloned(), sieve, sightings: Vec::new(), findings })
    }

    /// Takes the next samples. A burst counts once about 7 ms more have arrived, or the run is broken.
    pub fn push(&mut self, samples: &[Sample]) {
        self.sieve.push(samples);
    }

    /// Ends the run of samples: the next do not follow on. Call it at the end of a recording too.
    pub fn break_run(&mut self) {
        self.sieve.break_run();
    }

    /// Examines the best candidates since the last call, and gives what all the bursts so far show.
    pub fn findings(&mut self) -> Findings {
        let mut changed = false;
        for shortlist in self.sieve.take() {
            let mut misses = 0;
            for candidate in &shortlist {
                if misses == PATIENCE || self.sightings.iter().any(|known| known.explains(candidate)) {
                    continue;
                }
                match examine(candidate, self.tuning.rate_hz) {
                    Some(sighting) => {
                        (misses, changed) = (0, true);
                        self.remember(sighting);
                    }
                    None => misses += 1,
                }
            }
        }
        if changed {
            self.findings = Findings::of(&self.sightings, self.tuning, self.known.as_ref()).unwrap_or_default();
        }
        self.findings.clone()
    }

    /// Of two readings of one burst, the one that explains more energy is kept.
    fn remember(&mut self, sighting: Sighting) {
        let energy = |sighting: &Sighting| sighting.power * sighting.duration_s();
        if !self.sightings.iter().any(|known| known.repeats(&sighting) && energy(known) >= energy(&sighting)) {
            self.sightings.retain(|known| !known.repeats(&sighting));
            self.sightings.push(sighting);
            self.sightings.drain(..self.sightings.len().saturating_sub(MAX_BURSTS));
        }
    }
}
