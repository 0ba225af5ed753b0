//! The demonstration: a simulated cell in real time, with six enrolled handsets and a stranger.

mod stage;

use std::{
    sync::{Arc, mpsc::SyncSender},
    time::{Duration, Instant},
};

use anyhow::Result;
use prachprint_shared::{
    cell::Cell,
    sim::{Air, DEMONSTRATION_FLEET, LiveCell, Sitting, fleet, usual_tuning},
    time,
};

use self::stage::Stage;
use super::{
    control::Orders,
    ear::Ear,
    listener::{Block, Listener},
};
use crate::serve::{archive, fleet, state::State, watcher::Message};

/// Enough for the reference cell's clips, and light on a laptop.
const RATE_HZ: f64 = 11.52e6;
const ENROLLED: usize = 6;
const ENROLMENT_BURSTS: usize = 60;
const ACCESSES_PER_S: f64 = 0.8;
const OFFSET_HZ: f64 = -2400.0;
const SNR_DB: f64 = 32.0;

fn air(cell: &Cell) -> Result<Air> {
    Air::new(cell, usual_tuning(cell, RATE_HZ))
}

/// In a store that has no model, enrols the handsets from an earlier sitting, as an operator would have.
pub fn enrol(state: &Arc<State>) -> Result<()> {
    if state.deployment().is_some() {
        return Ok(());
    }
    let handsets = fleet(DEMONSTRATION_FLEET, ENROLLED);
    let names: Vec<String> = handsets.iter().map(|handset| handset.name.clone()).collect();
    let sitting = Sitting::new(air(&state.run().cell)?, handsets, ENROLMENT_BURSTS, 1);
    let mut import = archive::Import::begin(state, "a simulated enrolment", true)?;
    import.add(sitting.bursts().collect())?;
    import.finish()?;
    fleet::enrol_named(state, &names).map(drop)
}

/// Only the cell's samples go on to be judged. Its truth makes the claims that a core network would.
pub fn feed(state: &Arc<State>, orders: &Orders, arrivals: &SyncSender<Message>) -> Result<()> {
    let air = air(&state.run().cell)?;
    let mut listener = Listener::new(Ear::new(state, orders, air.tuning, arrivals)?, air.tuning)?;
    let mut live = LiveCell::new(air, OFFSET_HZ, SNR_DB, 1);
    fleet(DEMONSTRATION_FLEET, ENROLLED + 1).into_iter().for_each(|handset| live.add(handset, ACCESSES_PER_S));
    let (mut stage, mut due) = (Stage::default(), Instant::now());
    while state.control.still_stand(orders) {
        let now_s = listener.next_sample as f64 / listener.ear.rate_hz;
        stage.direct(&mut live, std::mem::take(&mut state.control.scenes.lock()), now_s);
        let (mut samples, sent) = live.next_turn();
        stage.spoil(&mut samples);
        // After a stall it carries on from the present, and does not race to catch up.
        due = due.max(Instant::now() - Duration::from_millis(50))
            + Duration::from_secs_f64(samples.len() as f64 / listener.ear.rate_hz);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        listener.take(Block { samples, lost: None, arrived_s: time::now_s() })?;
        sent.iter().for_each(|sent| stage.claim(state, sent, listener.ear.time_of(sent.sample)));
    }
    listener.break_run()
}
