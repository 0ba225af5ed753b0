//! Export and import as SigMF.

use anyhow::Context;
use axum::{
    Json,
    body::Body,
    extract::Query,
    http::header,
    response::{IntoResponse, Response},
};
use http_body_util::BodyExt;
use prachprint_shared::wire::Outcome;
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;

use super::{
    Answer, ApiError, Shared,
    access::{Who, too_large},
};
use crate::serve::{archive, store::search::Search};

pub const MAX_IMPORT_BYTES: u64 = 4 << 30;

/// The bursts that a search finds, up to 50,000, as a SigMF archive with their labels.
#[utoipa::path(get, path = "/api/export", params(Search), responses((status = OK, content_type = "application/x-tar")))]
pub async fn export(state: Shared, caller: Who, Query(search): Query<Search>) -> Result<Response, ApiError> {
    let written = caller.change(&state, move |state| {
        archive::export(state, &search).map(|(file, count)| (format!("Exported {count} bursts"), file))
    });
    let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(written.await?), 1 << 18));
    let headers = [
        (header::CONTENT_TYPE, "application/x-tar"),
        (header::CONTENT_DISPOSITION, "attachment; filename=bursts.sigmf"),
    ];
    Ok((headers, body).into_response())
}

/// Adds the bursts of a SigMF archive to the store, with their labels.
#[utoipa::path(
    post, path = "/api/import", request_body(content_type = "application/x-tar"),
    responses((status = OK, body = Outcome))
)]
pub async fn import(state: Shared, caller: Who, mut body: Body) -> Answer<Outcome> {
    let spool = tempfile::Builder::new().suffix(".sigmf").tempfile_in(&state.store.folder);
    let (file, path) = spool.context("cannot hold the upload")?.into_parts();
    let (mut file, mut bytes) = (tokio::fs::File::from_std(file), 0);
    while let Some(frame) = body.frame().await {
        let data = frame.context("the upload broke off")?.into_data().unwrap_or_default();
        bytes += data.len() as u64;
        if bytes > MAX_IMPORT_BYTES {
            return Err(too_large(MAX_IMPORT_BYTES));
        }
        file.write_all(&data).await.context("cannot hold the upload")?;
    }
    file.flush().await.context("cannot hold the upload")?;
    let imported = caller.change(&state, move |state| {
        archive::import(state, &path.to_string_lossy()).map(|outcome| (outcome.notes[0].clone(), outcome))
    });
    imported.await.map(Json)
}
