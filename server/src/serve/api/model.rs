//! The model, and its versions.

use axum::{Json, body::Bytes, extract::Path};
use prachprint_shared::wire::{DeployedModel, ModelVersion, Rejudging};

use super::{Answer, ApiError, Shared, access::Who, answer, blocking};
use crate::{
    database::Missing,
    serve::{
        fleet::{self, Deployment},
        state::State,
        store::models,
    },
};

fn deployed(state: &State) -> anyhow::Result<std::sync::Arc<Deployment>> {
    Ok(state.deployment().ok_or_else(|| Missing("deployed model".into()))?)
}

fn announced(state: &State) -> anyhow::Result<(String, Json<DeployedModel>)> {
    let model = deployed(state)?.described();
    Ok((format!("Deployed model version {}", model.id), Json(model)))
}

/// The deployed model, as a safetensors file.
#[utoipa::path(get, path = "/api/model", responses((status = OK, content_type = "application/octet-stream")))]
pub async fn download(state: Shared) -> Result<Vec<u8>, ApiError> {
    blocking(&state, |state| deployed(state)?.model.to_bytes()).await
}

/// Deploys a safetensors file as a new version, which judges every burst from now on.
#[utoipa::path(
    put, path = "/api/model", request_body(content_type = "application/octet-stream"),
    responses((status = OK, body = DeployedModel))
)]
pub async fn upload(state: Shared, caller: Who, file: Bytes) -> Answer<DeployedModel> {
    caller
        .change(&state, move |state| fleet::deploy_file(state, &file, "Uploaded").and_then(|()| announced(state)))
        .await
}

/// The latest 200 versions, newest first.
#[utoipa::path(get, path = "/api/models", responses((status = OK, body = Vec<ModelVersion>)))]
pub async fn versions(state: Shared) -> Answer<Vec<ModelVersion>> {
    answer(&state, |state| state.store.read(|database| models::versions(database, &state.run().origin))).await
}

/// A version, as a safetensors file.
#[utoipa::path(
    get, path = "/api/models/{id}", params(("id" = u64, Path)),
    responses((status = OK, content_type = "application/octet-stream"))
)]
pub async fn download_version(state: Shared, Path(id): Path<u64>) -> Result<Vec<u8>, ApiError> {
    blocking(&state, move |state| {
        state.store.read(|database| models::load(database, &state.run().origin, id))?.to_bytes()
    })
    .await
}

/// Deploys a version, as in rolling back.
#[utoipa::path(
    post, path = "/api/models/{id}/deploy", params(("id" = u64, Path)), responses((status = OK, body = DeployedModel))
)]
pub async fn deploy(state: Shared, caller: Who, Path(id): Path<u64>) -> Answer<DeployedModel> {
    caller.change(&state, move |state| fleet::deploy_version(state, id).and_then(|()| announced(state))).await
}

/// Begins to judge the stored bursts again with the deployed model. The status shows how far it has come.
#[utoipa::path(post, path = "/api/rejudge", responses((status = OK, body = Rejudging)))]
pub async fn rejudge(state: Shared, caller: Who) -> Answer<Rejudging> {
    let begun = caller.change(&state, |state| {
        let begun = fleet::rejudge(state)?;
        Ok((format!("Had model version {} judge the stored bursts again", begun.model_id), Json(begun)))
    });
    begun.await
}
