//! The cell: from a gNB's file, or from a scan.

use std::sync::Arc;

use axum::{Json, extract::Query};
use prachprint_shared::{cell::Cell, scan::Findings};
use serde::Deserialize;

use super::{Answer, ApiError, Shared, access::Who};
use crate::serve::{fleet, source::Scan, store::settings};

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct File {
    /// The file's name, whose ending gives its kind: .conf, .yml or .toml.
    name: String,
}

/// Takes an OpenAirInterface, srsRAN or TOML file as the cell. It ends any scan, and the radio's tuning follows from it.
#[utoipa::path(
    put, path = "/api/cell", params(File), request_body(content = String, content_type = "text/plain"),
    responses((status = OK, body = Object))
)]
pub async fn set(state: Shared, caller: Who, Query(file): Query<File>, text: String) -> Answer<Cell> {
    let changed = caller.change(&state, move |state| {
        let cell = Cell::parse(&file.name, &text)?;
        fleet::change_cell(state, &cell)?;
        let mut radio = state.control.orders().radio;
        if let Some(radio) = &mut radio {
            (radio.frequency_hz, radio.rate_hz) = (None, None);
        }
        state.control.change(|orders| (orders.radio, orders.scan) = (radio.clone(), None));
        if let Some(radio) = radio {
            state.store.write(|database| settings::RADIO.set(database, &state.run().origin, &radio))?;
        }
        Ok((format!("Set the cell: {cell}"), Json(cell)))
    });
    changed.await
}

/// What the scan has found so far; null if there is none.
#[utoipa::path(get, path = "/api/scan", responses((status = OK, body = Option<Findings>)))]
pub async fn findings(state: Shared) -> Json<Option<Findings>> {
    Json(state.control.orders().scan.map(|scan| scan.findings.lock().clone()))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Scope {
    /// Keep what the present cell fixes, and look for its frequency only.
    keep_cell: Option<bool>,
}

/// Begins to look for a cell's bursts, in 23 MHz or more about the radio's frequency.
#[utoipa::path(post, path = "/api/scan", params(Scope), responses((status = OK)))]
pub async fn start_scan(state: Shared, caller: Who, Query(scope): Query<Scope>) -> Result<(), ApiError> {
    let begun = caller.change(&state, move |state| {
        let known = (scope.keep_cell == Some(true)).then(|| state.run().cell.clone());
        let scan = Arc::new(Scan { known, findings: Default::default() });
        state.control.change(|orders| orders.scan = Some(scan));
        Ok(("Began a scan".into(), ()))
    });
    begun.await
}

/// Ends the scan, and leaves the cell as it is.
#[utoipa::path(delete, path = "/api/scan", responses((status = OK)))]
pub async fn stop_scan(state: Shared, caller: Who) -> Result<(), ApiError> {
    let ended = caller.change(&state, |state| {
        state.control.change(|orders| orders.scan = None);
        Ok(("Ended a scan".into(), ()))
    });
    ended.await
}
