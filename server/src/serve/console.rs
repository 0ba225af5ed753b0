//! The console's files, which the build script packs into the program.

use axum::{
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

use super::api::ApiError;

pub struct Asset {
    pub name: &'static str,
    etag: &'static str,
    brotli: &'static [u8],
}

pub const ASSETS: &[Asset] = &include!(concat!(env!("OUT_DIR"), "/assets.rs"));

impl Asset {
    pub fn unpacked(&self) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        brotli::BrotliDecompress(&mut &*self.brotli, &mut bytes)?;
        Ok(bytes)
    }

    fn media_type(&self) -> &'static str {
        match self.name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css",
            Some("js") => "text/javascript",
            Some("wasm") => "application/wasm",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        }
    }
}

pub async fn serve(uri: Uri, request: HeaderMap) -> Result<Response, ApiError> {
    let name = if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') };
    let missing = if ASSETS.is_empty() {
        "this build has no console: build it with its default features"
    } else {
        "there is no such page"
    };
    let asset =
        ASSETS.iter().find(|asset| asset.name == name).ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, missing))?;
    let mentions = |name, word: &str| {
        request.get(name).and_then(|value| value.to_str().ok()).is_some_and(|value| value.contains(word))
    };
    let headers =
        [(header::CONTENT_TYPE, asset.media_type()), (header::ETAG, asset.etag), (header::VARY, "accept-encoding")];
    Ok(if mentions(header::IF_NONE_MATCH, asset.etag) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if mentions(header::ACCEPT_ENCODING, "br") {
        (headers, [(header::CONTENT_ENCODING, "br")], asset.brotli).into_response()
    } else {
        (headers, asset.unpacked()?).into_response()
    })
}
