//! Serves the API and the console until a signal comes.

use std::{
    net::{SocketAddr, TcpListener},
    sync::Arc,
};

use anyhow::Result;
use axum_server::{
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use tokio::signal::unix::{SignalKind, signal};

use super::{api, state::State};

/// Requests that may be at work on the store or a model at once. More wait their turn.
const MOST_AT_WORK: usize = 64;

/// `tls` comes with its certificate's fingerprint.
pub fn until_stopped(listener: TcpListener, tls: Option<(RustlsConfig, String)>, state: &Arc<State>) -> Result<()> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().max_blocking_threads(MOST_AT_WORK).build()?;
    let served = runtime.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        listener.set_nonblocking(true)?;
        announce(state, tls.as_ref().map(|(_, fingerprint)| fingerprint.as_str()));
        let service = api::router(state).into_make_service_with_connect_info::<SocketAddr>();
        // A verdict should not wait for the next one to fill a packet.
        let server = axum_server::from_tcp(listener)?.acceptor(NoDelayAcceptor::new());
        let serve = async {
            match tls {
                Some((tls, _)) => server.map(|plain| RustlsAcceptor::new(tls).acceptor(plain)).serve(service).await,
                None => server.serve(service).await,
            }
        };
        tokio::select! {
            served = serve => Ok(served?),
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    });
    runtime.shutdown_background();
    served
}

fn announce(state: &State, fingerprint: Option<&str>) {
    let origin = &state.run().origin;
    if let Some(fingerprint) = fingerprint {
        eprintln!("The certificate's SHA-256 fingerprint, to compare with the one that a browser shows: {fingerprint}");
    }
    eprintln!(
        "Listening on http{}://{}/ with {}{}",
        if fingerprint.is_some() { "s" } else { "" },
        state.door.listen,
        origin.name,
        if origin.simulated { " (simulated)" } else { "" }
    );
}
