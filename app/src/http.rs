//! Requests to the server, from the page or a worker. Paths are relative, so any sub-path works.

use std::fmt;

use anyhow::{Error, Result, anyhow};
use js_sys::{Promise, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, RequestInit, Response};

#[wasm_bindgen]
extern "C" {
    // The global one, which a window and a worker both have.
    fn fetch(path: &str, request: &RequestInit) -> Promise;
}

/// An answer that is not a success.
#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    /// Only prachprint gives one: a proxy or a static host does not.
    pub explanation: Option<String>,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.explanation {
            Some(explanation) => f.write_str(explanation),
            None => write!(f, "the server answered {}", self.status),
        }
    }
}

impl std::error::Error for Refusal {}

pub fn js_error(value: JsValue) -> Error {
    anyhow!(value.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{value:?}"), |error| error.message().into()))
}

/// A body that brings its own content type.
pub fn json(value: &impl Serialize) -> JsValue {
    let text = JsValue::from(serde_json::to_string(value).expect("requests have only string keys"));
    let kind = BlobPropertyBag::new();
    kind.set_type("application/json");
    Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&text), &kind).expect("any text makes a blob").into()
}

pub async fn send(method: &str, path: &str, body: &JsValue) -> Result<Vec<u8>> {
    let request = RequestInit::new();
    request.set_method(method);
    request.set_body(body);
    let response: Response = JsFuture::from(fetch(path, &request)).await.map_err(js_error)?.unchecked_into();
    let body =
        Uint8Array::new(&JsFuture::from(response.array_buffer().map_err(js_error)?).await.map_err(js_error)?).to_vec();
    if !response.ok() {
        let explanation = serde_json::from_slice::<serde_json::Value>(&body)
            .ok()
            .and_then(|body| body["error"].as_str().map(String::from));
        return Err(Refusal { status: response.status(), explanation }.into());
    }
    Ok(body)
}

pub async fn get(path: &str) -> Result<Vec<u8>> {
    send("GET", path, &JsValue::NULL).await
}

pub async fn get_json<T: serde::de::DeserializeOwned>(path: &str) -> Result<T> {
    Ok(serde_json::from_slice(&get(path).await?)?)
}
