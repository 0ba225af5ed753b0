//! Stored bursts, a page at a time.

use std::time::Duration;

use axum::{
    Json,
    extract::{Path, Query},
    http::StatusCode,
};
use prachprint_shared::wire::{Frame, Labelling, LoggedBurst, Outcome};
use serde::Deserialize;

use super::{Answer, ApiError, Shared, access::Who, answer, blocking, stream::hello};
use crate::{
    database::Missing,
    serve::{
        fleet,
        state::State,
        store::{
            clips::{self, Which},
            search::{self, Search},
        },
    },
};

const MOST_IN_PAGE: u32 = 1000;
const LONGEST_WAIT: Duration = Duration::from_secs(25);

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Page {
    /// Only bursts with a higher id.
    after: Option<u64>,
    /// At most 1000, which is the default.
    limit: Option<u32>,
    /// If there is no such burst yet, wait up to 25 s for one.
    wait: Option<bool>,
}

fn checked(limit: Option<u32>) -> Result<u32, ApiError> {
    match limit.unwrap_or(MOST_IN_PAGE) {
        limit @ 1..=MOST_IN_PAGE => Ok(limit),
        limit => {
            Err(ApiError::new(StatusCode::BAD_REQUEST, format!("limit is {limit}, but must be 1 to {MOST_IN_PAGE}")))
        }
    }
}

/// Bursts with the server's verdicts, in the order in which they were stored.
#[utoipa::path(get, path = "/api/bursts", params(Page), responses((status = OK, body = Vec<LoggedBurst>)))]
pub async fn log(state: Shared, caller: Who, Query(page): Query<Page>) -> Answer<Vec<LoggedBurst>> {
    let (after, limit, mut stored) = (page.after.unwrap_or(0), checked(page.limit)?, state.recorder.stored.subscribe());
    let read = async {
        loop {
            let bursts =
                answer(&state, move |state| state.store.read(|database| search::after(database, after, limit))).await?;
            if !bursts.is_empty() || page.wait != Some(true) || stored.changed().await.is_err() {
                return Ok(bursts);
            }
        }
    };
    tokio::select! {
        bursts = read => bursts,
        _ = tokio::time::timeout(LONGEST_WAIT, caller.until_shut_out(&state)), if page.wait == Some(true) => Ok(Json(Vec::new())),
    }
}

/// Searches the verdicts: 100 unless another limit is given, newest first.
#[utoipa::path(get, path = "/api/history", params(Search), responses((status = OK, body = Vec<LoggedBurst>)))]
pub async fn history(state: Shared, Query(search): Query<Search>) -> Answer<Vec<LoggedBurst>> {
    checked(search.limit)?;
    answer(&state, move |state| state.store.read(|database| search.find(database))).await
}

/// A hello, then the bursts. There is nothing for a burst whose samples were not kept.
fn frames(state: &State, which: Which, limit: u32) -> anyhow::Result<(Vec<u8>, usize)> {
    let run = state.run();
    let bursts = state.store.read(|database| clips::read(database, &run, which, limit as usize))?;
    let (hello, count) = (hello(&run, bursts.iter().any(|(_, simulated)| *simulated)), bursts.len());
    let frames = [hello].into_iter().chain(bursts.into_iter().map(|(burst, _)| Frame::Burst(burst)));
    Ok((frames.flat_map(|frame| frame.encode()).collect(), count))
}

/// This cell's labelled bursts with their samples, oldest first, as the stream's frames end to end.
#[utoipa::path(
    get, path = "/api/bursts/labelled", params(Page),
    responses((status = OK, content_type = "application/octet-stream"))
)]
pub async fn labelled(state: Shared, Query(page): Query<Page>) -> Result<Vec<u8>, ApiError> {
    let limit = checked(page.limit)?;
    blocking(&state, move |state| Ok(frames(state, Which::LabelledAfter(page.after.unwrap_or(0)), limit)?.0)).await
}

/// One burst with its samples, as a hello frame and a burst frame.
#[utoipa::path(
    get, path = "/api/bursts/{id}", params(("id" = u64, Path)),
    responses((status = OK, content_type = "application/octet-stream"))
)]
pub async fn samples(state: Shared, Path(id): Path<u64>) -> Result<Vec<u8>, ApiError> {
    blocking(&state, move |state| match frames(state, Which::Id(id), 1)? {
        (_, 0) => Err(Missing(format!("burst {id} of this cell with its samples")).into()),
        (frames, _) => Ok(frames),
    })
    .await
}

/// Labels up to 1,000 bursts as a handset's, or as none's. An enrolled handset that gains or loses any is learnt afresh.
#[utoipa::path(put, path = "/api/labels", responses((status = OK, body = Outcome)))]
pub async fn relabel(state: Shared, caller: Who, Json(labelling): Json<Labelling>) -> Answer<Outcome> {
    caller.change(&state, move |state| fleet::relabel(state, &labelling)).await.map(Json)
}
