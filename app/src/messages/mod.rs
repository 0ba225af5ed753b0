//! What the page and its workers say to each other: JSON, with any files beside it.

pub mod lab;
pub mod live;

use anyhow::{Context, Result};
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Live(live::Request),
    Lab(Box<lab::Request>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Anything sent to a worker before this would be lost.
    Ready,
    Failed(String),
    /// One burst's figures, as HTML.
    Inspection(Inspection),
    Live(live::Reply),
    Lab(lab::Reply),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub title: String,
    pub detection: prachprint_shared::burst::Detection,
    pub judgement: Option<prachprint_shared::verdict::Judgement>,
    pub simulated: bool,
    pub figures: String,
}

pub fn pack(message: &impl Serialize, files: &[File]) -> JsValue {
    let text = JsValue::from(serde_json::to_string(message).expect("messages have only string keys"));
    [&text].into_iter().chain(files.iter().map(AsRef::as_ref)).collect::<Array>().into()
}

pub fn unpack<T: DeserializeOwned>(data: JsValue) -> Result<(T, Vec<File>)> {
    let parts: Array = data.unchecked_into();
    let text = parts.get(0).as_string().context("a message has no text")?;
    Ok((serde_json::from_str(&text)?, parts.iter().skip(1).map(JsCast::unchecked_into).collect()))
}

pub fn file_of(name: &str, bytes: &[u8]) -> File {
    File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)), name).expect("any bytes make a file")
}
