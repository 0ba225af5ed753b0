//! The handsets.

use axum::{Json, extract::Path};
use prachprint_shared::wire::{Handset, HandsetChange, HandsetRecord, Outcome, StrangerEnrolment};

use super::{Answer, ApiError, Shared, access::Who, answer};
use crate::{
    database::Missing,
    serve::{fleet, state::State, store::handsets},
};

fn listed(state: &State, only: Option<u64>) -> anyhow::Result<Vec<Handset>> {
    let enrolled = state.deployment().map(|deployment| deployment.handsets.clone()).unwrap_or_default();
    state.store.read(|database| handsets::list(database, &state.run().origin, only, &enrolled))
}

/// Every handset, enrolled or not.
#[utoipa::path(get, path = "/api/handsets", responses((status = OK, body = Vec<Handset>)))]
pub async fn list(state: Shared) -> Answer<Vec<Handset>> {
    answer(&state, |state| listed(state, None)).await
}

/// A handset, with its drift.
#[utoipa::path(
    get, path = "/api/handsets/{id}", params(("id" = u64, Path)), responses((status = OK, body = HandsetRecord))
)]
pub async fn one(state: Shared, Path(id): Path<u64>) -> Answer<HandsetRecord> {
    answer(&state, move |state| {
        Ok(HandsetRecord {
            handset: listed(state, Some(id))?.pop().ok_or_else(|| Missing(format!("handset {id}")))?,
            drift: state.store.read(|database| handsets::drift(database, id))?,
            novelty_threshold: state.deployment().and_then(|deployment| deployment.model.novelty_threshold()),
        })
    })
    .await
}

/// Enrols a stranger from its bursts.
#[utoipa::path(post, path = "/api/handsets", responses((status = OK, body = Outcome)))]
pub async fn enrol_stranger(state: Shared, caller: Who, Json(stranger): Json<StrangerEnrolment>) -> Answer<Outcome> {
    caller.change(&state, move |state| fleet::enrol_stranger(state, &stranger)).await.map(Json)
}

/// Renames, retires, enrols or merges a handset.
#[utoipa::path(
    patch, path = "/api/handsets/{id}", params(("id" = u64, Path)), responses((status = OK, body = Outcome))
)]
pub async fn change(
    state: Shared,
    caller: Who,
    Path(id): Path<u64>,
    Json(change): Json<HandsetChange>,
) -> Answer<Outcome> {
    caller.change(&state, move |state| fleet::change(state, id, &change)).await.map(Json)
}

/// Forgets a handset: its bursts, and its fingerprint in every version of the model.
#[utoipa::path(delete, path = "/api/handsets/{id}", params(("id" = u64, Path)), responses((status = OK)))]
pub async fn forget(state: Shared, caller: Who, Path(id): Path<u64>) -> Result<(), ApiError> {
    caller.change(&state, move |state| Ok((format!("Forgot {}", fleet::forget(state, id)?), ()))).await
}
