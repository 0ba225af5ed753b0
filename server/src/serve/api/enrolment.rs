//! Guided enrolment: name a phone, have it send, confirm.

use axum::Json;
use prachprint_shared::wire::{Enrolment, Named, Outcome};

use super::{Answer, ApiError, Shared, access::Who, answer};
use crate::serve::fleet;

/// How the enrolment is going; null if there is none.
#[utoipa::path(get, path = "/api/enrolment", responses((status = OK, body = Option<Enrolment>)))]
pub async fn progress(state: Shared) -> Answer<Option<Enrolment>> {
    answer(&state, |state| fleet::progress(state)).await
}

/// Begins to gather a phone's bursts. Stranger alerts wait until it ends, or for 15 minutes.
#[utoipa::path(put, path = "/api/enrolment", responses((status = OK)))]
pub async fn begin(state: Shared, caller: Who, Json(Named { name }): Json<Named>) -> Result<(), ApiError> {
    caller
        .change(&state, move |state| fleet::begin(state, &name).map(|()| (format!("Began to enrol {name}"), ())))
        .await
}

/// Enrols the phone from what has been gathered, and deploys the new model.
#[utoipa::path(post, path = "/api/enrolment", responses((status = OK, body = Outcome)))]
pub async fn confirm(state: Shared, caller: Who) -> Answer<Outcome> {
    caller.change(&state, |state| fleet::confirm(state)).await.map(Json)
}

/// Gives the enrolment up.
#[utoipa::path(delete, path = "/api/enrolment", responses((status = OK)))]
pub async fn cancel(state: Shared, caller: Who) -> Result<(), ApiError> {
    let cancelled = caller.change(&state, |state| {
        *state.enrolling.lock() = None;
        Ok(("Gave up an enrolment".into(), ()))
    });
    cancelled.await
}
