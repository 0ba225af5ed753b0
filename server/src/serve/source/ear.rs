//! What every source does with its samples and its bursts: health, the waterfall, any scan, and the time of day.

use std::sync::{Arc, mpsc::SyncSender};

use anyhow::Result;
use prachprint_shared::{dsp::Sample, receiver::Tuning, recording::Recorded, time};

use super::{
    control::Orders,
    scan::ScanFeed,
    spectrum::{ROW_S, Spectrum},
};
use crate::serve::{
    state::State,
    store::runs::Run,
    watcher::{Arrival, Message},
};

/// How fast a radio's clock can fall behind the computer's.
const MOST_DRIFT: f64 = 1e-4;
/// Samples later than this were not held up on their way: the source paused.
const MOST_LATE_S: f64 = 0.25;

pub struct Ear<'a> {
    state: &'a State,
    pub run: Arc<Run>,
    arrivals: &'a SyncSender<Message>,
    pub rate_hz: f64,
    /// The time of day of sample 0, from the samples that were least delayed.
    epoch_s: f64,
    spectrum: Spectrum,
    /// Samples and bursts since the last row.
    row: (usize, u32),
    pub scan: Option<ScanFeed>,
}

impl<'a> Ear<'a> {
    pub fn new(state: &'a State, orders: &Orders, tuning: Tuning, arrivals: &'a SyncSender<Message>) -> Result<Self> {
        let (run, rate_hz) = (state.run(), tuning.rate_hz);
        let scan = orders.scan.as_ref().map(|scan| ScanFeed::start(scan, tuning, run.origin.live)).transpose()?;
        state.monitor.begin(tuning, Vec::new());
        Ok(Self {
            state,
            run,
            arrivals,
            rate_hz,
            epoch_s: f64::MAX,
            spectrum: Spectrum::new(rate_hz),
            row: (0, 0),
            scan,
        })
    }

    /// `samples` end at sample `end`, and came at `arrived_s`.
    pub fn hear(&mut self, samples: &[Sample], end: u64, arrived_s: f64) {
        let epoch_s = arrived_s - end as f64 / self.rate_hz;
        let drifted_s = self.epoch_s + MOST_DRIFT * samples.len() as f64 / self.rate_hz;
        self.epoch_s = if epoch_s - drifted_s > MOST_LATE_S { epoch_s } else { epoch_s.min(drifted_s) };

        self.state.monitor.heard(samples, self.rate_hz);
        self.scan.iter_mut().for_each(|scan| scan.push(samples));
        self.spectrum.push(samples);
        self.row.0 += samples.len();
        if self.row.0 as f64 >= ROW_S * self.rate_hz {
            self.end_row();
        }
    }

    pub fn gap(&mut self, samples_lost: u64) {
        self.state.monitor.gap(samples_lost, self.rate_hz);
        self.scan.iter_mut().for_each(ScanFeed::break_run);
    }

    /// When a live input's sample was on the air.
    pub fn time_of(&self, sample: f64) -> f64 {
        self.epoch_s + sample / self.rate_hz
    }

    pub fn pass_on(&mut self, mut recorded: Recorded, air_time_s: Option<f64>) -> Result<()> {
        let heard_s =
            || if self.run.origin.live { self.time_of(recorded.burst.detection.sample) } else { time::now_s() };
        let time_s = recorded.time_s.unwrap_or_else(heard_s);
        recorded.time_s = Some(time_s);
        self.state.monitor.found(&recorded.burst.detection, time_s);
        self.row.1 += 1;
        let arrival = Box::new(Arrival { run: self.run.clone(), recorded, air_time_s });
        self.arrivals.send(Message::Burst(arrival)).map_err(|_| anyhow::anyhow!("bursts are no longer being judged"))
    }

    fn end_row(&mut self) {
        let (_, bursts) = std::mem::take(&mut self.row);
        self.spectrum.take_row().into_iter().for_each(|row| self.state.monitor.add_row(row, bursts));
    }
}

impl Drop for Ear<'_> {
    fn drop(&mut self) {
        self.end_row();
    }
}
