//! `prachprint serve`.
//!
//! ```text
//! source thread: samples -> receiver | judging thread: verdict -> store | axum: store -> viewers
//! ```

mod api;
pub mod console;
mod source;
mod state;
mod store;
mod watcher;

use std::{net::SocketAddr, path::PathBuf, sync::Arc, thread};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{cell::Cell, model::Model};

use self::{source::Source, state::State, store::Store};
use crate::{
    input::{RecordingArgs, load_model},
    output::warn,
};

/// Bursts that may wait for their verdicts: a few seconds of a flood.
const BACKLOG: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// sim for a simulated cell, - for raw samples on standard input, or a recording
    #[arg(long, default_value = "sim", value_name = "sim|-|RECORDING")]
    source: String,
    /// The model to deploy [default: the one last deployed in --data; for sim, one of its handsets]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A loopback address and a port; port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = socket_address)]
    listen: SocketAddr,
    /// Keep bursts, verdicts and models in this folder [default: nothing is kept after exit]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Beyond this many, the oldest unlabelled bursts leave the store
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1000..))]
    keep: u32,
    #[command(flatten)]
    input: RecordingArgs,
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    let address: SocketAddr =
        text.replace("localhost", "127.0.0.1").parse().context("give an address and a port, as 127.0.0.1:8080")?;
    ensure!(
        address.ip().is_loopback(),
        "bursts can identify people's phones, and there is no login, so only loopback is served. From another machine, use a tunnel: ssh -L 8080:127.0.0.1:8080 HOST"
    );
    Ok(address)
}

impl Args {
    pub fn run(self, cell: Cell) -> Result<()> {
        let given_model = self.model.as_deref().map(|path| load_model(path, &cell)).transpose()?;
        let source = Source::open(&self.source, &self.input, &cell)?;
        let listener = std::net::TcpListener::bind(self.listen)
            .with_context(|| format!("cannot listen on {}: choose another port with --listen", self.listen))?;
        let scratch = tempfile::Builder::new().prefix("prachprint-").tempdir()?;
        let folder = self.data.clone().unwrap_or_else(|| scratch.path().join("data"));
        let store = Store::open(&folder, &cell, &source.input(), self.keep.into())
            .with_context(|| format!("cannot use the data folder {}", folder.display()))?;
        let state = Arc::new(State::new(cell, source.input(), store));
        if let Some(model) = given_model.map_or_else(|| first_model(&state, &source), |model| Ok(Some(model)))? {
            state.deploy(model)?;
        }

        let (sender, waiting) = std::sync::mpsc::sync_channel(BACKLOG);
        let (feeding, judging) = (state.clone(), state.clone());
        thread::spawn(move || source.feed(&feeding, &sender));
        thread::spawn(move || watcher::judge_and_store(&judging, &waiting));
        tokio::runtime::Runtime::new()?.block_on(listen(listener, state))
    }
}

/// The model last deployed for this kind of input, or for a simulated cell one that it enrols.
fn first_model(state: &State, source: &Source) -> Result<Option<Model>> {
    let stored =
        state.store().last_model(source.input().simulated)?.map(|bytes| Model::from_bytes(&bytes)).transpose()?;
    let fits = |model: &Model| {
        model
            .description
            .check_fits(&state.cell)
            .inspect_err(|error| warn(format!("the stored model is not used: {error}")))
            .is_ok()
    };
    stored.filter(fits).map_or_else(|| source.enrol(state), |model| Ok(Some(model)))
}

async fn listen(listener: std::net::TcpListener, state: Arc<State>) -> Result<()> {
    use axum::serve::ListenerExt;
    use tokio::signal::unix::{SignalKind, signal};
    listener.set_nonblocking(true)?;
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let input = state.input();
    eprintln!(
        "Listening on http://{}/ with {}{}",
        listener.local_addr()?,
        input.name,
        if input.simulated { " (simulated)" } else { "" }
    );
    // A verdict should not wait for the next one to fill a packet.
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, api::router(state)) => Ok(served?),
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}
