//! How things stand.

use axum::{Extension, Json, extract::Query, http::header, response::IntoResponse};
use prachprint_shared::{
    verdict::Card,
    wire::{SpectrumRow, Status},
};
use serde::Deserialize;

use super::{Answer, Shared, access::Who, answer, routes::Description};

/// The cell, the input's health, the radio, the deployed model, and who you are.
#[utoipa::path(get, path = "/api/status", responses((status = OK, body = Status)))]
pub async fn status(state: Shared, caller: Who) -> Answer<Status> {
    answer(&state, move |state| state.status(caller.identity())).await
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Rows {
    /// Only rows with a higher number.
    after: Option<u64>,
}

/// The waterfall's last 15 seconds, oldest first.
#[utoipa::path(get, path = "/api/spectrum", params(Rows), responses((status = OK, body = Vec<SpectrumRow>)))]
pub async fn spectrum(state: Shared, Query(rows): Query<Rows>) -> Json<Vec<SpectrumRow>> {
    Json(state.monitor.rows_after(rows.after.unwrap_or(0)))
}

/// A card for each stranger, then each enrolled handset, from the bursts since the model was deployed.
#[utoipa::path(get, path = "/api/cards", responses((status = OK, body = Vec<Card>)))]
pub async fn cards(state: Shared) -> Answer<Vec<Card>> {
    answer(&state, |state| Ok(state.bench.lock().judge.cards())).await
}

/// This description.
#[utoipa::path(get, path = "/api/openapi.json", responses((status = OK, body = Object)))]
pub async fn description(Extension(Description(json)): Extension<Description>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], json)
}
