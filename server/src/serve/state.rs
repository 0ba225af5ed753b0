//! What the server's threads share.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use anyhow::Result;
use parking_lot::Mutex;
use prachprint_shared::{
    cell::Cell,
    verdict::Judge,
    wire::{Identity, Rejudging, Status},
};
use tokio::sync::watch;

use super::{
    alerts::Alerts,
    door::Door,
    feed::Feed,
    fleet::{Deployment, Enrolling},
    hold::RadioHold,
    monitor::Monitor,
    recorder::Recorder,
    source::Control,
    store::{
        Store, bursts,
        runs::{self, Origin, Run},
    },
};
use crate::people::{Attempts, People};

pub struct State {
    pub store: Store,
    pub run: watch::Sender<Arc<Run>>,
    pub control: Control,
    pub monitor: Monitor,
    pub bench: Mutex<Bench>,
    pub feed: Feed,
    pub recorder: Recorder,
    pub alerts: Alerts,

    /// Held through any change of cell, model, handsets or labels, and taken before any other lock.
    pub editing: Mutex<()>,
    /// The bench's, for those who must not wait for a verdict.
    pub deployment: Mutex<Option<Arc<Deployment>>>,
    pub enrolling: Mutex<Option<Enrolling>>,
    pub rejudging: Mutex<Option<Rejudging>>,
    pub revision: AtomicU64,

    pub door: Door,
    pub people: People,
    pub attempts: Attempts,
    pub hold: RadioHold,
}

/// The deployed model at work.
pub struct Bench {
    pub judge: Judge,
    pub deployment: Option<Arc<Deployment>>,
    pub last_burst: u64,
    /// By verdict, since the server started.
    pub verdict_counts: [u64; 3],
}

/// What the server is started with.
pub struct Parts {
    pub store: Store,
    pub control: Control,
    pub recorder: Recorder,
    pub alerts: Alerts,
    pub door: Door,
    pub people: People,
    pub hold: RadioHold,
}

impl State {
    /// Begins a run, with no model.
    pub fn new(parts: Parts, origin: &Origin, cell: &Cell) -> Result<Self> {
        let Parts { store, control, recorder, alerts, door, people, hold } = parts;
        let run = store.write(|database| runs::begin(database, origin, cell))?;
        let judge = Judge::without_model(cell);
        Ok(Self {
            bench: Mutex::new(Bench { judge, deployment: None, last_burst: run.after_burst, verdict_counts: [0; 3] }),
            run: watch::Sender::new(Arc::new(run)),
            monitor: Monitor::new(origin),
            feed: Feed::default(),
            editing: Mutex::default(),
            deployment: Mutex::default(),
            enrolling: Mutex::default(),
            rejudging: Mutex::default(),
            revision: AtomicU64::default(),
            attempts: Attempts::default(),
            store,
            control,
            recorder,
            alerts,
            door,
            people,
            hold,
        })
    }

    pub fn run(&self) -> Arc<Run> {
        self.run.borrow().clone()
    }

    pub fn deployment(&self) -> Option<Arc<Deployment>> {
        self.deployment.lock().clone()
    }

    pub fn status(&self, you: Identity) -> Result<Status> {
        // Read first, so that a finished input is never shown beside an unfinished count.
        let input = self.monitor.input();
        let (run, (open_alerts, open_alert)) = (self.run(), self.alerts.open());
        Ok(Status {
            version: env!("CARGO_PKG_VERSION").into(),
            run: run.name.clone(),
            cell: run.cell.clone(),
            input,
            radio: self.control.radio(),
            model: self.deployment().map(|deployment| deployment.described()),
            bursts_stored: self.store.read(bursts::totals)?.bursts,
            store_fault: self.recorder.fault(),
            open_alerts,
            open_alert,
            rejudging: self.rejudging.lock().clone(),
            can_stage: run.origin.is_demonstration,
            you,
            hold: self.hold.now(),
            revision: self.revision.load(Ordering::Relaxed),
        })
    }
}
