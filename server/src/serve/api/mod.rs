//! The HTTP API: all routes here, then one file for each resource.

mod bursts;
mod error;
mod guard;
mod model;
mod status;
mod stream;

use std::sync::Arc;

use axum::{Json, Router, extract::DefaultBodyLimit, middleware, routing::get};
use prachprint_shared::model::MAX_MODEL_BYTES;
use utoipa::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

pub use self::error::ApiError;
use super::{console, state::State};

type Shared = axum::extract::State<Arc<State>>;

#[derive(OpenApi)]
#[openapi(info(title = "prachprint"))]
struct Api;

pub fn router(state: Arc<State>) -> Router {
    let (router, description) = OpenApiRouter::with_openapi(Api::openapi())
        .routes(routes!(status::status))
        .routes(routes!(status::handsets))
        .routes(routes!(status::metrics))
        .routes(routes!(stream::stream))
        .routes(routes!(bursts::log))
        .routes(routes!(bursts::labelled))
        .routes(routes!(model::download, model::deploy))
        .split_for_parts();
    router
        .route("/api/openapi.json", get(Json(description)))
        .fallback(get(console::serve))
        .layer(DefaultBodyLimit::max(MAX_MODEL_BYTES))
        .layer(middleware::from_fn(guard::own_pages_only))
        .with_state(state)
}

/// Runs `work`, which may wait for a lock or the disk, off the threads that serve connections.
async fn blocking<T: Send + 'static>(
    state: &Arc<State>,
    work: impl FnOnce(&State) -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    let state = state.clone();
    tokio::task::spawn_blocking(move || work(&state)).await.map_err(anyhow::Error::from)?
}
