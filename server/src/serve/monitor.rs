//! The input's health. Silence is a fault, never all clear.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prachprint_shared::{
    burst::Detection,
    dsp::{Sample, energy, power_db, sum},
    receiver::Tuning,
    stats::quantile,
    verdict::{Reason, reception_fault},
    wire::{Input, InputState, SPECTRUM_ROWS, SpectrumRow},
};

use super::store::runs::Origin;

/// A live input that has given nothing but silence for this long is dead.
const SILENCE: Duration = Duration::from_secs(2);
/// Longer than any radio takes to load its firmware.
const LONGEST_START: Duration = Duration::from_secs(60);
/// Lost samples are forgotten over this long, and are a fault while they come to this much time.
const LOSS_MEMORY_S: f64 = 5.0;
const MOST_LOSS_S: f64 = 1.0;
/// Taken from each block, evenly.
const LEVEL_SAMPLES: usize = 512;
const RECENT_BURSTS: usize = 20;
/// Of full scale.
const LARGE_DC: f32 = 0.1;

struct Health {
    input: Input,
    last_signal: Instant,
    lost_lately_s: f64,
    dc: f32,
    recent: VecDeque<Detection>,
    rows: VecDeque<SpectrumRow>,
    last_row: u64,
}

pub struct Monitor(Mutex<Health>);

impl Monitor {
    pub fn new(Origin { name, simulated, live, .. }: &Origin) -> Self {
        Self(Mutex::new(Health {
            input: Input { name: name.clone(), simulated: *simulated, live: *live, ..Input::default() },
            last_signal: Instant::now(),
            lost_lately_s: 0.0,
            dc: 0.0,
            recent: VecDeque::new(),
            rows: VecDeque::new(),
            last_row: 0,
        }))
    }

    /// A fault stands until there is a signal again, or the radio is stopped.
    pub fn enter(&self, state: InputState) {
        let health = &mut *self.0.lock();
        (health.input.state, health.last_signal) = (state, Instant::now());
        health.input.fault.take_if(|_| state == InputState::Stopped);
        health.input.level_dbfs = None;
    }

    pub fn begin(&self, tuning: Tuning, warnings: Vec<String>) {
        self.enter(InputState::Running);
        let health = &mut *self.0.lock();
        (health.input.tuning, health.input.warnings) = (Some(tuning), warnings);
        health.recent.clear();
        health.rows.clear();
    }

    pub fn warn_of(&self, warnings: Vec<String>) {
        self.0.lock().input.warnings = warnings;
    }

    pub fn fail(&self, error: &anyhow::Error) {
        self.0.lock().input.fault = Some(format!("{error:#}"));
    }

    pub fn finished(&self) {
        self.0.lock().input.state = InputState::Finished;
    }

    /// Notes that `samples` have arrived, and whether there is anything in them.
    pub fn heard(&self, samples: &[Sample], rate_hz: f64) {
        let some: Vec<Sample> = samples.iter().step_by(samples.len() / LEVEL_SAMPLES + 1).copied().collect();
        let is_alive = some.iter().any(|sample| *sample != some[0]);
        let mean = sum(&some) / some.len() as f32;
        let power = energy(&some) / some.len() as f32 - mean.norm_sqr();
        let health = &mut *self.0.lock();
        let length_s = samples.len() as f64 / rate_hz;
        health.input.samples += samples.len() as u64;
        health.lost_lately_s *= (-length_s / LOSS_MEMORY_S).exp();
        if is_alive {
            // A TDD cell's level swings within milliseconds, so this follows its loud parts and falls slowly.
            let fallen = health.input.level_dbfs.map_or(f32::MIN, |level| level - 20.0 * length_s as f32);
            health.input.level_dbfs = Some(power_db(power.max(1e-20)).max(fallen));
            (health.last_signal, health.dc, health.input.fault) = (Instant::now(), mean.norm(), None);
        }
    }

    pub fn gap(&self, samples_lost: u64, rate_hz: f64) {
        let health = &mut *self.0.lock();
        health.input.gaps += 1;
        health.input.samples_lost += samples_lost;
        health.lost_lately_s = (health.lost_lately_s + samples_lost as f64 / rate_hz).min(2.0 * MOST_LOSS_S);
    }

    pub fn found(&self, detection: &Detection, time_s: f64) {
        let health = &mut *self.0.lock();
        (health.input.bursts, health.input.last_burst_s) = (health.input.bursts + 1, Some(time_s));
        health.recent.truncate(RECENT_BURSTS - 1);
        health.recent.push_front(detection.clone());
    }

    pub fn add_row(&self, attenuations_db: Vec<u8>, bursts: u32) {
        let Health { rows, last_row, .. } = &mut *self.0.lock();
        *last_row += 1;
        rows.drain(..rows.len().saturating_sub(SPECTRUM_ROWS - 1));
        rows.push_back(SpectrumRow { number: *last_row, attenuations_db, bursts });
    }

    pub fn rows_after(&self, number: u64) -> Vec<SpectrumRow> {
        self.0.lock().rows.iter().filter(|row| row.number > number).cloned().collect()
    }

    pub fn input(&self) -> Input {
        let health = self.0.lock();
        let mut input = health.input.clone();
        input.clipped_share = health.share(Reason::Clipped);
        let offsets_hz = health.recent.iter().map(|detection| detection.cfo_hz);
        input.carrier_offset_hz = (!health.recent.is_empty()).then(|| quantile(offsets_hz, 0.5));
        input.warnings.extend(health.advice().filter(|_| input.live));
        input.fault = input.fault.take().or_else(|| health.fault());
        input.state = if input.fault.is_some() { InputState::Fault } else { input.state };
        input
    }
}

impl Health {
    fn share(&self, reason: Reason) -> f32 {
        let count = self.recent.iter().filter(|detection| reception_fault(detection, None) == Some(reason)).count();
        count as f32 / self.recent.len().max(1) as f32
    }

    fn advice(&self) -> impl Iterator<Item = String> {
        let of_bursts = [(Reason::Clipped, 0.1), (Reason::Weak, 0.5), (Reason::IqSwapped, 0.1)]
            .into_iter()
            .filter(|(reason, most)| self.share(*reason) > *most)
            .map(|(reason, _)| format!("Recent bursts are unsure: {reason}. {}", reason.advice()));
        of_bursts.chain(
            (self.dc > LARGE_DC)
                .then(|| "A large DC offset leaves little room before clipping. Lower the gain.".into()),
        )
    }

    fn fault(&self) -> Option<String> {
        let silent = self.last_signal.elapsed();
        match self.input.state {
            InputState::Starting if silent > LONGEST_START => Some("the radio does not finish starting".into()),
            InputState::Running if self.input.live && silent > SILENCE => Some(format!(
                "no signal, not even noise, for {} s: check the radio and its cable or pipe",
                silent.as_secs()
            )),
            InputState::Running if self.lost_lately_s > MOST_LOSS_S => Some(
                "many samples are being lost: lower the rate, or free the computer and its link to the radio".into(),
            ),
            _ => None,
        }
    }
}
