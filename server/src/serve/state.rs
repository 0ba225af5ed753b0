//! What the server's threads share.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::Result;
use prachprint_shared::{
    cell::Cell,
    dsp::{Sample, energy, power_db},
    model::Model,
    verdict::Judge,
    wire::{DeployedModel, Input, InputState, Status},
};
use tokio::sync::watch;

use super::store::Store;

/// A live input that has given nothing but silence for this long is dead.
const SILENCE: Duration = Duration::from_secs(2);

pub struct State {
    pub cell: Cell,
    pub run: String,
    /// The id of the first burst that this run can store.
    pub first_id: u64,
    /// The id of the newest stored burst.
    pub newest_id: watch::Sender<u64>,
    store: Mutex<Store>,
    bench: Mutex<Bench>,
    health: Mutex<Health>,
}

/// The deployed model at work.
pub struct Bench {
    pub judge: Judge,
    pub model_id: Option<u64>,
    /// By verdict, since the server started.
    pub verdict_counts: [u64; 3],
}

pub struct Health {
    pub input: Input,
    /// Why the last bursts could not be stored.
    pub store_fault: Option<String>,
    last_signal: Instant,
}

/// A panic in one thread leaves whole values behind, so the others can go on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    pub fn new(cell: Cell, input: Input, store: Store) -> Self {
        Self {
            run: store.run_name(),
            first_id: store.next_id(),
            newest_id: watch::Sender::new(store.next_id() - 1),
            store: Mutex::new(store),
            bench: Mutex::new(Bench { judge: Judge::without_model(&cell), model_id: None, verdict_counts: [0; 3] }),
            health: Mutex::new(Health { input, store_fault: None, last_signal: Instant::now() }),
            cell,
        }
    }

    pub fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.store)
    }

    /// Whoever needs this and the store takes this first.
    pub fn bench(&self) -> MutexGuard<'_, Bench> {
        lock(&self.bench)
    }

    pub fn health(&self) -> MutexGuard<'_, Health> {
        lock(&self.health)
    }

    /// Refuses a model that does not fit the cell.
    pub fn deploy(&self, model: Model) -> Result<u64> {
        let bytes = model.to_bytes()?;
        let judge = Judge::new(&self.cell, model)?;
        let mut bench = self.bench();
        let id = self.store().add_model(&bytes)?;
        (bench.judge, bench.model_id) = (judge, Some(id));
        Ok(id)
    }

    /// Notes that `samples` have arrived, and whether there is anything in them.
    pub fn heard(&self, samples: &[Sample]) {
        let recent = &samples[samples.len().saturating_sub(2048)..];
        let is_alive = recent.iter().any(|sample| *sample != recent[0]);
        let power =
            energy(recent) / recent.len() as f32 - (recent.iter().sum::<Sample>() / recent.len() as f32).norm_sqr();
        let mut health = self.health();
        health.input.samples += samples.len() as u64;
        if is_alive {
            (health.input.level_dbfs, health.last_signal) = (Some(power_db(power)), Instant::now());
        }
    }

    pub fn input(&self) -> Input {
        let health = self.health();
        let silent = health.last_signal.elapsed();
        let is_dead = health.input.live && health.input.state == InputState::Running && silent > SILENCE;
        let silence = is_dead
            .then(|| format!("no signal, not even noise, for {} s: check the radio and its pipe", silent.as_secs()));
        match health.input.fault.clone().or(health.store_fault.clone()).or(silence) {
            Some(fault) => Input { state: InputState::Fault, fault: Some(fault), ..health.input.clone() },
            None => health.input.clone(),
        }
    }

    pub fn status(&self) -> Status {
        // Read first, so that a finished input is never shown beside an unfinished count.
        let input = self.input();
        let bench = self.bench();
        let model = bench
            .model_id
            .zip(bench.judge.model())
            .map(|(id, model)| DeployedModel { id, description: model.description.clone() });
        let bursts_stored = self.store().bursts_stored();
        Status {
            version: env!("CARGO_PKG_VERSION").into(),
            run: self.run.clone(),
            cell: self.cell.clone(),
            input,
            model,
            bursts_stored,
        }
    }
}
