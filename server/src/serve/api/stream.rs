//! Each burst's samples, over a WebSocket. Every viewer reads at its own pace, so none delays another.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use axum::{
    extract::{
        Query,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::StatusCode,
    response::Response,
};
use prachprint_shared::{
    burst::Grid,
    wire::{Frame, Hello, STREAM_VERSION, StreamedBurst},
};
use serde::Deserialize;
use tokio::{sync::Semaphore, time::timeout};

use super::{ApiError, Shared, access::Who, blocking};
use crate::serve::{
    feed::Framed,
    state::State,
    store::{
        clips::{self, Which},
        runs::Run,
    },
};

const BATCH: usize = 32;
const MOST_IN_WINDOW: usize = 4096;
const MOST_VIEWERS: usize = 500;
const MOST_MESSAGE_BYTES: usize = 1024;
/// Proxies close a socket that is quiet for a minute.
const PING_EVERY: Duration = Duration::from_secs(20);
/// A viewer that takes nothing for this long has gone.
const PATIENCE: Duration = Duration::from_secs(120);

static SEATS: Semaphore = Semaphore::const_new(MOST_VIEWERS);

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Start {
    /// Resume after this burst. Without it: the whole of a recording, or the last 500 bursts of a live input.
    after: Option<u64>,
    /// The run that `after` came from. If another has begun since, `after` is ignored.
    run: Option<String>,
    /// Send no more than this many bursts beyond the last id that the client has sent back as text.
    window: Option<usize>,
}

/// A WebSocket of binary frames: a hello, then each burst. It closes when the cell changes.
#[utoipa::path(get, path = "/api/stream", params(Start), responses((status = SWITCHING_PROTOCOLS)))]
pub async fn stream(
    state: Shared,
    caller: Who,
    Query(start): Query<Start>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, ApiError> {
    let full = |_| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, format!("the limit is {MOST_VIEWERS} viewers"));
    let seat = SEATS.try_acquire().map_err(full)?;
    let upgrade = upgrade
        .max_message_size(MOST_MESSAGE_BYTES)
        .max_frame_size(MOST_MESSAGE_BYTES)
        .read_buffer_size(MOST_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(move |socket| async move {
        let mut runs = state.run.subscribe();
        let run = runs.borrow().clone();
        // However it ends, the viewer reconnects.
        tokio::select! {
            _ = follow(socket, &state, run, start) => {}
            _ = runs.changed() => {}
            () = caller.until_shut_out(&state) => {}
        }
        drop(seat);
    }))
}

pub fn hello(run: &Run, simulated: bool) -> Frame {
    let (cell, clip_rate_hz) = (run.cell.clone(), Grid::of(&run.cell).rate_hz);
    Frame::Hello(Hello { version: STREAM_VERSION, run: run.name.clone(), clip_rate_hz, cell, simulated })
}

/// A live input's come from memory. A recording's wait in the store to be seen.
async fn next(state: &Arc<State>, run: &Arc<Run>, cursor: Option<u64>, limit: usize) -> Option<Vec<Framed>> {
    if run.origin.live {
        return Some(state.feed.after(cursor, limit));
    }
    let (run, mut last) = (run.clone(), cursor.unwrap_or(0).max(run.after_burst));
    let bursts = blocking(state, move |state| {
        state.store.read(|database| clips::read(database, &run, Which::After(last), limit))
    });
    let frame = |(burst, _): (StreamedBurst, _)| {
        let skipped = burst.id - std::mem::replace(&mut last, burst.id) - 1;
        Framed::new(burst, skipped)
    };
    Some(bursts.await.ok()?.into_iter().map(frame).collect())
}

async fn follow(mut socket: WebSocket, state: &Arc<State>, run: Arc<Run>, start: Start) -> Option<()> {
    let mut news = if run.origin.live { state.feed.changed.subscribe() } else { state.recorder.stored.subscribe() };
    let mut cursor = start.after.filter(|_| start.run.is_none_or(|name| name == run.name));
    let window = start.window.map(|window| window.clamp(1, MOST_IN_WINDOW));
    let mut unanswered = VecDeque::new();
    let mut outgoing: Vec<Message> = vec![hello(&run, run.origin.simulated).encode().into()];
    loop {
        news.mark_unchanged();
        let room = window.map_or(BATCH, |window| (window - unanswered.len()).min(BATCH));
        for Framed { id, skipped, frame } in next(state, &run, cursor, room).await? {
            outgoing.extend((skipped > 0).then(|| Frame::Skipped { count: skipped }.encode().into()));
            outgoing.push(Message::Binary(frame));
            unanswered.extend(window.map(|_| id));
            cursor = Some(id);
        }
        if outgoing.is_empty() {
            tokio::select! {
                changed = news.changed(), if room > 0 => changed.ok()?,
                () = tokio::time::sleep(PING_EVERY) => outgoing.push(Message::Ping(Default::default())),
                message = socket.recv() => if let Message::Text(text) = message?.ok()? {
                    let answered: u64 = text.trim().parse().ok()?;
                    unanswered.retain(|id| *id > answered);
                },
            }
        }
        for message in outgoing.drain(..) {
            timeout(PATIENCE, socket.send(message)).await.ok()?.ok()?;
        }
    }
}
