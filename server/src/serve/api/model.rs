//! The deployed model.

use axum::{Json, body::Bytes, extract::rejection::BytesRejection, http::StatusCode};
use prachprint_shared::{model::Model, wire::DeployedModel};

use super::{ApiError, Shared, blocking};

/// The deployed model's file.
#[utoipa::path(get, path = "/api/model", responses(
    (status = OK, description = "A safetensors file", content_type = "application/octet-stream"),
    (status = NOT_FOUND, description = "No model is deployed", body = ApiError),
))]
pub async fn download(state: Shared) -> Result<Vec<u8>, ApiError> {
    blocking(&state, |state| {
        let id = state.bench().model_id.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, "no model is deployed"))?;
        Ok(state.store().model(id)?)
    })
    .await
}

/// Deploys a model, which judges every burst from now on.
#[utoipa::path(put, path = "/api/model", request_body(description = "A safetensors file", content_type = "application/octet-stream"), responses(
    (status = OK, description = "It is deployed", body = DeployedModel),
    (status = UNPROCESSABLE_ENTITY, description = "It is no model, or does not fit the cell", body = ApiError),
))]
pub async fn deploy(state: Shared, file: Result<Bytes, BytesRejection>) -> Result<Json<DeployedModel>, ApiError> {
    let file = file.map_err(|rejection| ApiError::new(rejection.status(), rejection.body_text()))?;
    blocking(&state, move |state| {
        let fitting =
            Model::from_bytes(&file).and_then(|model| model.description.check_fits(&state.cell).map(|()| model));
        let model = fitting.map_err(|error| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, error))?;
        Ok(Json(DeployedModel { description: model.description.clone(), id: state.deploy(model)? }))
    })
    .await
}
