//! Each burst's samples, over a WebSocket. Every viewer reads the store at its own pace, so none delays another.

use std::{collections::VecDeque, sync::Arc};

use axum::{
    extract::{
        Query,
        rejection::QueryRejection,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    response::Response,
};
use prachprint_shared::{
    burst::Grid,
    wire::{Frame, Hello, STREAM_VERSION},
};
use serde::Deserialize;

use super::{ApiError, Shared, blocking};
use crate::serve::state::State;

/// A new viewer of a live input starts this many bursts back.
const RECENT: u64 = 500;
/// A viewer of a live input that falls further behind than this skips ahead.
const MOST_BEHIND: u64 = 5000;
const BATCH: usize = 32;
const MOST_IN_WINDOW: usize = 4096;

#[derive(Deserialize, utoipa::IntoParams)]
pub struct Start {
    /// Resume after this burst. Without it: the whole of a recording, or the last 500 bursts of a live input.
    after: Option<u64>,
    /// The run that `after` came from. If the server has restarted since, `after` is ignored.
    run: Option<String>,
    /// Send no more than this many bursts beyond the last id that the client has sent back as text.
    window: Option<usize>,
}

/// Binary frames: a hello, then each burst as it is stored.
#[utoipa::path(get, path = "/api/stream", params(Start), responses((status = SWITCHING_PROTOCOLS, description = "A WebSocket")))]
pub async fn stream(
    state: Shared,
    start: Result<Query<Start>, QueryRejection>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, ApiError> {
    let Query(start) = start?;
    Ok(upgrade.max_message_size(64).on_upgrade(|socket| async move {
        // However it ends, the viewer reconnects.
        follow(socket, state.0, start).await;
    }))
}

pub fn hello(state: &State, simulated: bool) -> Frame {
    let cell = state.cell.clone();
    Frame::Hello(Hello {
        version: STREAM_VERSION,
        run: state.run.clone(),
        clip_rate_hz: Grid::of(&cell).rate_hz,
        cell,
        simulated,
    })
}

async fn follow(mut socket: WebSocket, state: Arc<State>, start: Start) -> Option<()> {
    let (input, mut newest_id) = (state.input(), state.newest_id.subscribe());
    let recent = |newest: u64| if input.live { newest.saturating_sub(RECENT) } else { 0 };
    let resumed = start.after.filter(|_| start.run.is_none_or(|run| run == state.run));
    // Earlier runs may have been on another cell.
    let mut cursor = resumed.unwrap_or(recent(*newest_id.borrow())).max(state.first_id - 1);
    let window = start.window.map(|window| window.clamp(1, MOST_IN_WINDOW));
    let mut unanswered = VecDeque::new();
    socket.send(hello(&state, input.simulated).encode().into()).await.ok()?;
    loop {
        let newest = *newest_id.borrow_and_update();
        let room = window.map_or(BATCH, |window| (window - unanswered.len()).min(BATCH));
        if newest > cursor && room > 0 {
            let from = if input.live && newest - cursor > MOST_BEHIND { recent(newest) } else { cursor };
            for burst in blocking(&state, move |state| Ok(state.store().bursts_after(from, room as u32)?)).await.ok()? {
                if burst.id > cursor + 1 {
                    socket.send(Frame::Skipped { count: burst.id - cursor - 1 }.encode().into()).await.ok()?;
                }
                cursor = burst.id;
                unanswered.extend(window.map(|_| cursor));
                socket.send(Frame::Burst(burst).encode().into()).await.ok()?;
            }
            continue;
        }
        tokio::select! {
            changed = newest_id.changed() => changed.ok()?,
            message = socket.recv() => if let Message::Text(text) = message?.ok()? {
                let answered: u64 = text.trim().parse().ok()?;
                unanswered.retain(|id| *id > answered);
            },
        }
    }
}
