//! Requests to the server, from the page or a worker. Paths are relative, so any sub-path works.

use anyhow::{Error, Result, anyhow, bail};
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestInit, Response};

#[wasm_bindgen]
extern "C" {
    // The global one, which a window and a worker both have.
    fn fetch(path: &str, request: &RequestInit) -> Promise;
}

pub fn js_error(value: JsValue) -> Error {
    anyhow!(value.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{value:?}"), |error| error.message().into()))
}

async fn exchange(path: &str, request: &RequestInit) -> Result<Vec<u8>> {
    let response: Response = JsFuture::from(fetch(path, request)).await.map_err(js_error)?.unchecked_into();
    let body =
        Uint8Array::new(&JsFuture::from(response.array_buffer().map_err(js_error)?).await.map_err(js_error)?).to_vec();
    if !response.ok() {
        let explained = serde_json::from_slice::<serde_json::Value>(&body)
            .ok()
            .and_then(|body| body["error"].as_str().map(String::from));
        bail!(explained.unwrap_or_else(|| format!("the server answered {}", response.status())));
    }
    Ok(body)
}

pub async fn get(path: &str) -> Result<Vec<u8>> {
    exchange(path, &RequestInit::new()).await
}

pub async fn put(path: &str, body: &JsValue) -> Result<Vec<u8>> {
    let request = RequestInit::new();
    request.set_method("PUT");
    request.set_body(body);
    exchange(path, &request).await
}
