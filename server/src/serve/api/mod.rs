//! The HTTP API: all routes here, each with who may call it, then one file for each resource.

mod access;
mod alerts;
mod archive;
mod bursts;
mod cell;
mod enrolment;
mod error;
mod guard;
mod handsets;
mod hold;
mod login;
mod metrics;
mod model;
mod people;
mod radio;
mod routes;
mod status;
mod stream;

use std::sync::Arc;

use axum::{Json, Router, middleware, routing::get};
use prachprint_shared::{cell::MAX_FILE_BYTES, model::MAX_MODEL_BYTES};
use utoipa_axum::routes;

pub use self::error::ApiError;
use self::{
    access::Access::{Admin, Anyone, Holder, Operator, Viewer},
    routes::Routes,
};
use super::{console, state::State};

type Shared = axum::extract::State<Arc<State>>;
type Answer<T> = Result<Json<T>, ApiError>;

pub fn router(state: &Arc<State>) -> Router {
    Routes::new(state)
        .add(Anyone, routes!(login::log_in))
        .add(Viewer, routes!(login::log_out))
        .add(Viewer, routes!(login::change_password))
        .add(Viewer, routes!(people::tokens, people::add_token))
        .add(Viewer, routes!(people::revoke_token))
        .add(Admin, routes!(people::users, people::add_user))
        .add(Admin, routes!(people::change_user, people::remove_user))
        .add(Admin, routes!(people::audit))
        .add(Viewer, routes!(status::status))
        .add(Viewer, routes!(status::spectrum))
        .add(Viewer, routes!(status::cards))
        .add(Viewer, routes!(status::description))
        .add(Viewer, routes!(metrics::metrics))
        .add(Viewer, routes!(stream::stream))
        .add(Viewer, routes!(bursts::log))
        .add(Viewer, routes!(bursts::history))
        .add(Viewer, routes!(bursts::labelled))
        .add(Viewer, routes!(bursts::samples))
        .add(Operator, routes!(bursts::relabel))
        .add(Operator, routes!(archive::export))
        .add_upload(Operator, archive::MAX_IMPORT_BYTES, routes!(archive::import))
        .add(Viewer, routes!(handsets::list))
        .add(Viewer, routes!(handsets::one))
        .add(Operator, routes!(handsets::enrol_stranger))
        .add(Operator, routes!(handsets::change))
        .add(Admin, routes!(handsets::forget))
        .add(Viewer, routes!(enrolment::progress))
        .add(Holder, routes!(enrolment::begin, enrolment::confirm, enrolment::cancel))
        .add(Viewer, routes!(model::download))
        .add(Viewer, routes!(model::versions))
        .add(Viewer, routes!(model::download_version))
        .add_upload(Operator, MAX_MODEL_BYTES as u64, routes!(model::upload))
        .add(Operator, routes!(model::deploy))
        .add(Operator, routes!(model::rejudge))
        .add(Viewer, routes!(alerts::list))
        .add(Operator, routes!(alerts::acknowledge))
        .add(Operator, routes!(alerts::claim))
        .add(Operator, routes!(hold::take, hold::leave))
        .add(Admin, routes!(hold::take_over))
        .add(Holder, routes!(radio::set))
        .add(Holder, routes!(radio::find_devices))
        .add(Holder, routes!(radio::stage))
        .add_upload(Holder, MAX_FILE_BYTES, routes!(cell::set))
        .add(Viewer, routes!(cell::findings))
        .add(Holder, routes!(cell::start_scan, cell::stop_scan))
        .finish()
        // The console's own files hold nothing private, and the login page is among them.
        .fallback(get(console::serve))
        .layer(middleware::map_response(error::as_json))
        .layer(middleware::from_fn_with_state(state.clone(), guard::own_pages_only))
        .with_state(state.clone())
}

/// Runs `work`, which may wait for a lock or the disk, off the threads that serve connections.
async fn blocking<T: Send + 'static>(
    state: &Arc<State>,
    work: impl FnOnce(&Arc<State>) -> anyhow::Result<T> + Send + 'static,
) -> Result<T, ApiError> {
    let state = state.clone();
    Ok(tokio::task::spawn_blocking(move || work(&state)).await.map_err(anyhow::Error::from)??)
}

async fn answer<T: Send + 'static>(
    state: &Arc<State>,
    work: impl FnOnce(&Arc<State>) -> anyhow::Result<T> + Send + 'static,
) -> Answer<T> {
    blocking(state, work).await.map(Json)
}
