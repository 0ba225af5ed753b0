//! The demonstration: a simulated cell in real time, with six enrolled handsets and a stranger.

use std::{
    sync::mpsc::SyncSender,
    time::{Duration, Instant},
};

use anyhow::Result;
use prachprint_shared::{
    eval::{Dataset, Plan, Workbench},
    model::{Method, Model},
    receiver::Receiver,
    recording::Recorded,
    sim::{Air, DEMONSTRATION_FLEET, LiveCell, Sitting, fleet},
    time,
};

use crate::serve::state::State;

/// Enough for the reference cell's clips, and light on a laptop.
pub const RATE_HZ: f64 = 11.52e6;
const ENROLLED: usize = 6;
const ENROLMENT_BURSTS: usize = 60;
const ACCESSES_PER_S: f64 = 0.8;
const OFFSET_HZ: f64 = -2400.0;
const SNR_DB: f64 = 32.0;

/// Trains on an earlier sitting, as an operator would.
pub fn enrol(air: &Air, state: &State) -> Result<Model> {
    let sitting = Sitting::new(air.clone(), fleet(DEMONSTRATION_FLEET, ENROLLED), ENROLMENT_BURSTS, 1);
    let mut data = Dataset::new(&state.cell, ENROLMENT_BURSTS);
    data.take("a simulated enrolment", false, true, sitting.bursts(), sitting.burst_count())?;
    let bench = Workbench::new(&data, Method::Default.features());
    bench.extract(&data.side(false), &|_| {});
    let mut model =
        bench.train(Method::Default, &data.side(false), &data.true_labels(), &Plan::default(), &|_| {})?.model;
    model.description.provenance.made_s = Some(time::now_s());
    Ok(model)
}

/// The cell's truth is dropped here: only its samples go on.
pub fn feed(air: Air, state: &State, bursts: &SyncSender<Recorded>) -> Result<()> {
    let (mut receiver, rate_hz) = (Receiver::new(&air.cell, air.tuning)?, air.tuning.rate_hz);
    let mut live = LiveCell::new(air, OFFSET_HZ, SNR_DB, 1);
    fleet(DEMONSTRATION_FLEET, ENROLLED + 1).into_iter().for_each(|handset| live.add(handset, ACCESSES_PER_S));
    let mut due = Instant::now();
    loop {
        let (samples, _) = live.next_turn();
        state.heard(&samples);
        for burst in receiver.push(&samples) {
            bursts.send(Recorded { burst, label: None, time_s: None })?;
        }
        // After a stall it carries on from the present, and does not race to catch up.
        due = due.max(Instant::now() - Duration::from_millis(50))
            + Duration::from_secs_f64(samples.len() as f64 / rate_hz);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}
