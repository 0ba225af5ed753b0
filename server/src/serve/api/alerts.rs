//! Alerts, and the claims that can raise one.

use axum::{
    Json,
    extract::{Path, Query},
};
use prachprint_shared::{
    alert::{Alert, Claim, Finding},
    wire::AlertReport,
};
use serde::Deserialize;

use super::{Answer, ApiError, Shared, access::Who, answer};
use crate::serve::{alerts, claims};

const PAGE: usize = 100;

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Which {
    /// Only those that are not acknowledged.
    open: Option<bool>,
    /// Only those that have happened, or happened again, since this time.
    since_s: Option<f64>,
    /// Only those with a lower id.
    before: Option<u64>,
}

/// 100 alerts, newest first.
#[utoipa::path(get, path = "/api/alerts", params(Which), responses((status = OK, body = Vec<AlertReport>)))]
pub async fn list(state: Shared, Query(Which { open, since_s, before }): Query<Which>) -> Answer<Vec<AlertReport>> {
    let is_wanted = move |alert: &Alert| {
        (open != Some(true) || alert.acknowledged_by.is_none())
            && since_s.is_none_or(|since_s| alert.last_s >= since_s)
            && before.is_none_or(|before| alert.id < before)
    };
    answer(&state, move |state| {
        let listed = state.alerts.matching(PAGE, is_wanted);
        // What is shown has been stored.
        state.alerts.save(&state.store);
        listed.into_iter().map(|alert| alerts::report(&state.store, alert)).collect()
    })
    .await
}

/// Acknowledges an alert.
#[utoipa::path(post, path = "/api/alerts/{id}/acknowledge", params(("id" = u64, Path)), responses((status = OK)))]
pub async fn acknowledge(state: Shared, caller: Who, Path(id): Path<u64>) -> Result<(), ApiError> {
    let name = caller.name();
    let acknowledged = caller.change(&state, move |state| {
        let summary = state.alerts.acknowledge(id, &name)?;
        state.alerts.save(&state.store);
        Ok((format!("Acknowledged alert {id}: {summary}"), ()))
    });
    acknowledged.await
}

/// Checks a claim against the fingerprint. One that is contradicted raises an alert.
#[utoipa::path(post, path = "/api/claims", responses((status = OK, body = Finding)))]
pub async fn claim(state: Shared, Json(claim): Json<Claim>) -> Answer<Finding> {
    let wait = claims::wait_for(&claim)?;
    // The alert does not depend on the caller's waiting for the answer.
    let checked = tokio::spawn(async move {
        tokio::time::sleep(wait).await;
        answer(&state, move |state| claims::check(state, &claim)).await
    });
    checked.await.map_err(anyhow::Error::from)?
}
