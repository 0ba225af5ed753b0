//! Every failure is `{"error": "..."}`.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;

use crate::database::Missing;

#[derive(Serialize, utoipa::ToSchema)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl std::fmt::Display) -> Self {
        Self { status, error: format!("{message:#}") }
    }
}

/// What is not the store's failure, or a panic, is a refusal of what was asked.
impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        let is_full =
            error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::StorageFull);
        let status = match error.downcast_ref() {
            Some(rusqlite::Error::ToSqlConversionFailure(_)) => {
                return Self::new(StatusCode::BAD_REQUEST, "that id is too large");
            }
            Some(_) => StatusCode::INTERNAL_SERVER_ERROR,
            None if is_full || error.is::<tokio::task::JoinError>() => StatusCode::INTERNAL_SERVER_ERROR,
            None if error.is::<Missing>() => StatusCode::NOT_FOUND,
            None => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self::new(status, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

/// axum words its own refusals as plain text, or not at all.
pub async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let status = response.status();
    let text = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    ApiError::new(status, if text.is_empty() { status.to_string() } else { String::from_utf8_lossy(&text).into() })
        .into_response()
}
