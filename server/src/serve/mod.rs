//! `prachprint serve`. Each stage has a thread, and a live input waits for neither the disk nor a viewer.
//!
//! ```text
//! source: samples -> bursts | watcher: verdicts, alerts -> feed -> viewers | recorder: store
//! ```

mod alerts;
mod api;
mod archive;
mod claims;
pub mod console;
mod door;
mod feed;
mod fleet;
mod gnb_log;
mod hold;
mod listen;
mod monitor;
mod recorder;
mod source;
mod state;
mod store;
mod thinning;
mod tls;
mod watcher;
mod webhook;

use std::{
    net::TcpListener,
    path::PathBuf,
    sync::{Arc, mpsc::sync_channel},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{cell::Cell, model::MAX_MODEL_BYTES, wire::RadioSettings};

use self::{
    alerts::Alerts,
    door::Door,
    hold::RadioHold,
    recorder::Recorder,
    source::{Control, Source},
    state::{Parts, State},
    store::{Store, retention::Retention, runs::Origin, settings},
};
use crate::{
    input::{RecordingArgs, file_name, read_at_most},
    output::warn,
    people::People,
};

/// Bursts that may wait for their verdicts: a few seconds of a flood.
const BACKLOG: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// sim for a simulated cell, usrp for a radio, - for raw samples on standard input, or a recording
    #[arg(long, default_value = "sim", value_name = "sim|usrp|-|RECORDING")]
    source: String,
    /// Which USRP, as serial=31A0B2C or addr=192.168.10.2 [default: the one last chosen, or the first found]
    #[arg(long, value_name = "ARGUMENTS")]
    device: Option<String>,
    /// The model to deploy [default: the one last deployed in --data; for sim, one of its handsets]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Keep bursts, handsets, models, alerts and accounts in this folder [default: nothing is kept after exit]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Follow an OpenAirInterface or srsRAN log, to put the TC-RNTI beside each verdict
    #[arg(long, value_name = "FILE")]
    gnb_log: Option<PathBuf>,
    /// Post each alert to this URL, as JSON
    #[arg(
        long, value_name = "URL", env = "PRACHPRINT_WEBHOOK", hide_env_values = true, value_parser = webhook::parse_url
    )]
    webhook: Option<ureq::http::Uri>,
    #[command(flatten)]
    door: Door,
    #[command(flatten)]
    retention: Retention,
    #[command(flatten)]
    input: RecordingArgs,
}

impl Args {
    /// With no `cell`, it is the one last chosen in the console, or else the reference cell.
    pub fn run(mut self, cell: Option<Cell>) -> Result<()> {
        let source = Source::open(&self.source, self.input)?;
        let follow_log = self.gnb_log.as_deref().map(gnb_log::open).transpose()?;
        let scratch =
            self.data.is_none().then(|| tempfile::Builder::new().prefix("prachprint-").tempdir()).transpose()?;
        let folder = self.data.clone().or_else(|| Some(scratch.as_ref()?.path().into())).unwrap_or_default();
        let unusable = || format!("cannot use the data folder {}", folder.display());
        let (store, people) =
            (Store::open(&folder).with_context(unusable)?, People::open(&folder).with_context(unusable)?);
        ensure!(
            !self.door.is_shared() || people.has_accounts()?,
            "bursts can identify people's phones, so sharing the server needs a login. Make the first account with \
             `prachprint user add NAME --role admin --data DIR`, then serve with the same --data"
        );
        let tls = self.door.has_tls().then(|| tls::configure(&self.door, &folder)).transpose()?;
        let listener = TcpListener::bind(self.door.listen)
            .with_context(|| format!("cannot listen on {}: choose another port with --listen", self.door.listen))?;
        self.door.listen = listener.local_addr()?;

        let origin = source.origin();
        let chosen = store.read(|database| settings::CELL.get(database, &origin))?;
        // A file can wait, as a fault, for its cell to be found in the console.
        let can_wait = cell.is_none() && !origin.live;
        let cell = cell.or(chosen).unwrap_or_else(Cell::reference);
        if !can_wait {
            source.check(&cell)?;
        }
        let (recorder, jobs) = Recorder::new();
        let parts = Parts {
            control: Control::new(self.radio_settings(&store, &origin)?),
            alerts: Alerts::load(&store, self.webhook.is_some())?,
            hold: RadioHold::new(Duration::from_secs_f64(60.0 * self.door.hold_minutes)),
            door: self.door.clone(),
            store,
            recorder,
            people,
        };
        let state = Arc::new(State::new(parts, &origin, &cell).with_context(unusable)?);
        let retention = self.retention;
        spawn(&state, "recorder", move |state| state.recorder.work(&state.store, retention, &jobs))?;
        self.deploy_first(&state)?;
        source.prepare(&state)?;

        let (arrivals, waiting) = sync_channel(BACKLOG);
        let feeding = spawn(&state, "source", move |state| source.feed(state, &arrivals))?;
        spawn(&state, "watcher", move |state| watcher::watch(state, &waiting))?;
        spawn(&state, "faults", |state| alerts::watch_faults(state))?;
        if let Some(follow) = follow_log {
            spawn(&state, "gNB log", |state| follow(state))?;
        }
        if let Some(url) = self.webhook {
            spawn(&state, "webhook", move |state| webhook::deliver(state, &url))?;
        }
        let served = listen::until_stopped(listener, tls, &state);
        wind_down(&state, &feeding);
        served
    }

    fn radio_settings(&self, store: &Store, origin: &Origin) -> Result<Option<RadioSettings>> {
        if self.source != "usrp" {
            ensure!(self.device.is_none(), "--device needs --source usrp");
            return Ok(None);
        }
        let stored = store.read(|database| settings::RADIO.get(database, origin))?.unwrap_or_default();
        Ok(Some(RadioSettings {
            device: self.device.clone().unwrap_or(stored.device),
            rate_hz: self.input.rate.or(stored.rate_hz),
            frequency_hz: self.input.center.or(stored.frequency_hz),
            ..stored
        }))
    }

    fn deploy_first(&self, state: &State) -> Result<()> {
        let Some(path) = &self.model else { return fleet::resume(state) };
        read_at_most(path, MAX_MODEL_BYTES as u64)
            .and_then(|file| fleet::deploy_file(state, &file, &format!("From {}", file_name(path))))
            .with_context(|| format!("cannot use the model {}", path.display()))
    }
}

/// A stage that dies would leave the cell unwatched with no sign of it, so it ends the process for a supervisor to restart.
fn spawn(state: &Arc<State>, name: &str, work: impl FnOnce(&Arc<State>) + Send + 'static) -> Result<JoinHandle<()>> {
    let state = state.clone();
    let guarded = move || {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&state)))
            .unwrap_or_else(|_| std::process::exit(101))
    };
    Ok(thread::Builder::new().name(name.into()).spawn(guarded)?)
}

/// Stops the radio, and stores what has been judged.
fn wind_down(state: &State, feeding: &JoinHandle<()>) {
    state.control.change(|orders| orders.is_exiting = true);
    // A pipe may never give the read that the source is waiting in.
    let asked = Instant::now();
    while !feeding.is_finished() && asked.elapsed() < Duration::from_secs(1) {
        thread::sleep(Duration::from_millis(10));
    }
    state.recorder.flush();
    state.alerts.save(&state.store);
    // The database is then whole by itself, for whoever copies it.
    state.store.empty_log().unwrap_or_else(warn);
}
