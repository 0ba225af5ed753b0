//! Judges and stores every burst, whether or not a browser is open.

use std::sync::mpsc::Receiver;

use anyhow::Result;
use prachprint_shared::{
    recording::Recorded,
    time,
    verdict::Heard,
    wire::{InputState, StreamedBurst},
};

use super::state::State;
use crate::output::warn;

/// Bursts in one transaction. A smaller batch frees the judge and the store sooner.
const BATCH: usize = 32;

/// Returns when the source has ended.
pub fn judge_and_store(state: &State, waiting: &Receiver<Recorded>) {
    while let Ok(first) = waiting.recv() {
        let batch: Vec<Recorded> = [first].into_iter().chain(waiting.try_iter().take(BATCH - 1)).collect();
        let count = batch.len() as u64;
        let fault =
            log(state, batch).err().map(|error| format!("bursts are being lost, as they cannot be stored: {error:#}"));
        let mut health = state.health();
        fault.iter().filter(|_| health.store_fault.is_none()).for_each(warn);
        health.store_fault = fault;
        health.input.bursts += count;
    }
    state.health().input.state = InputState::Finished;
}

pub fn log(state: &State, batch: Vec<Recorded>) -> Result<()> {
    let mut bench = state.bench();
    let first_id = state.store().next_id();
    let mut judged = Vec::new();
    for (id, Recorded { burst, label, time_s }) in (first_id..).zip(batch) {
        let time_s = time_s.unwrap_or_else(time::now_s);
        let judgement = bench.judge.rule(&burst, Heard { burst_id: id, time_s })?.judgement;
        bench.verdict_counts[judgement.verdict as usize] += 1;
        judged.push((StreamedBurst { id, time_s, label, burst }, judgement));
    }
    let mut store = state.store();
    store.add_bursts(&judged, bench.model_id)?;
    state.newest_id.send_replace(store.next_id() - 1);
    Ok(())
}
