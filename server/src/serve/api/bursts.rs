//! Stored bursts, a page at a time.

use axum::{
    Json,
    extract::{Query, rejection::QueryRejection},
    http::StatusCode,
};
use prachprint_shared::wire::{Frame, LoggedBurst};
use serde::Deserialize;

use super::{ApiError, Shared, blocking};

const MOST_IN_PAGE: u32 = 1000;

#[derive(Deserialize, utoipa::IntoParams)]
pub struct Page {
    /// Only bursts with a higher id.
    after: Option<u64>,
    /// At most 1000, which is the default.
    limit: Option<u32>,
}

fn bounds(page: Result<Query<Page>, QueryRejection>) -> Result<(u64, u32), ApiError> {
    let Query(Page { after, limit }) = page?;
    match limit.unwrap_or(MOST_IN_PAGE) {
        limit @ 1..=MOST_IN_PAGE => Ok((after.unwrap_or(0), limit)),
        limit => {
            Err(ApiError::new(StatusCode::BAD_REQUEST, format!("limit is {limit}, but must be 1 to {MOST_IN_PAGE}")))
        }
    }
}

/// Bursts with the server's verdicts, oldest first.
#[utoipa::path(get, path = "/api/bursts", params(Page), responses(
    (status = OK, description = "Empty past the last burst", body = Vec<LoggedBurst>),
    (status = BAD_REQUEST, description = "A parameter is out of range", body = ApiError),
))]
pub async fn log(state: Shared, page: Result<Query<Page>, QueryRejection>) -> Result<Json<Vec<LoggedBurst>>, ApiError> {
    let (after, limit) = bounds(page)?;
    blocking(&state, move |state| Ok(Json(state.store().log_after(after, limit)?))).await
}

/// This cell's labelled bursts with their samples, oldest first.
#[utoipa::path(get, path = "/api/bursts/labelled", params(Page), responses(
    (status = OK, description = "The stream's frames, end to end: a hello, then bursts", content_type = "application/octet-stream"),
    (status = BAD_REQUEST, description = "A parameter is out of range", body = ApiError),
))]
pub async fn labelled(state: Shared, page: Result<Query<Page>, QueryRejection>) -> Result<Vec<u8>, ApiError> {
    let (after, limit) = bounds(page)?;
    blocking(&state, move |state| {
        let bursts = state.store().labelled_after(after, limit)?;
        let hello = super::stream::hello(state, bursts.iter().any(|(_, simulated)| *simulated));
        Ok([hello]
            .into_iter()
            .chain(bursts.into_iter().map(|(burst, _)| Frame::Burst(burst)))
            .flat_map(|frame| frame.encode())
            .collect())
    })
    .await
}
