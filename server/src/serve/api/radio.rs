//! Steering the source.

use anyhow::{Context, ensure};
use axum::Json;
use prachprint_shared::wire::{RadioSettings, Scene};

use super::{Answer, ApiError, Shared, access::Who};
use crate::serve::{source, store::settings};

const MOST_TEXT_BYTES: usize = 500;

fn check(settings: &RadioSettings) -> anyhow::Result<()> {
    let ranges = [
        ("frequency_hz", settings.frequency_hz, 1e6..=1e11),
        ("rate_hz", settings.rate_hz, 1e5..=5e8),
        ("gain_db", settings.gain_db, -50.0..=150.0),
    ];
    for (name, value, range) in ranges {
        let (least, most) = (*range.start(), *range.end());
        ensure!(value.is_none_or(|value| range.contains(&value)), "{name} must be from {least} to {most}");
    }
    let is_plain = |text: &String| text.len() <= MOST_TEXT_BYTES && !text.contains(char::is_control);
    let mut texts = [&settings.device].into_iter().chain(&settings.antenna).chain(&settings.clock_source);
    ensure!(texts.all(is_plain), "a device, antenna or clock source is one line of up to {MOST_TEXT_BYTES} bytes");
    // These have libuhd load a file of the caller's choosing into the radio.
    let loads_file = |argument: &str| ["fpga", "fw"].contains(&argument.split('=').next().unwrap_or_default().trim());
    ensure!(!settings.device.split(',').any(loads_file), "fpga= and fw= can be given with --device only");
    Ok(())
}

/// Changes those of the radio's settings that are given; null is its default. The status shows what it granted.
#[utoipa::path(
    patch, path = "/api/radio", request_body = RadioSettings, responses((status = OK, body = RadioSettings))
)]
pub async fn set(
    state: Shared,
    caller: Who,
    Json(given): Json<serde_json::Map<String, serde_json::Value>>,
) -> Answer<RadioSettings> {
    let changed = caller.change(&state, move |state| {
        let _editing = state.editing.lock();
        let mut merged = serde_json::to_value(state.control.orders().radio.context("the source is not a USRP")?)?;
        check(&serde_json::from_value(given.clone().into())?)?;
        let done = format!("Set the radio: {}", serde_json::to_string(&given)?);
        given.into_iter().for_each(|(name, value)| merged[name] = value);
        let asked: RadioSettings = serde_json::from_value(merged)?;
        state.store.write(|database| settings::RADIO.set(database, &state.run().origin, &asked))?;
        state.control.change(|orders| orders.radio = Some(asked.clone()));
        Ok((done, Json(asked)))
    });
    changed.await
}

/// Looks for USRPs, which broadcasts on the local network, and gives each one's device arguments.
#[utoipa::path(post, path = "/api/radio/devices", responses((status = OK, body = Vec<String>)))]
pub async fn find_devices(state: Shared, caller: Who) -> Answer<Vec<String>> {
    let found = caller.change(&state, |state| {
        state.control.radio().context("the source is not a USRP: serve with --source usrp")?;
        Ok(("Looked for USRPs".into(), Json(source::find_devices()?)))
    });
    found.await
}

/// Has the simulated cell play a scene.
#[utoipa::path(post, path = "/api/stage", responses((status = OK)))]
pub async fn stage(state: Shared, caller: Who, Json(scene): Json<Scene>) -> Result<(), ApiError> {
    let staged = caller.change(&state, move |state| {
        ensure!(state.run().origin.is_demonstration, "only the simulated cell can stage a scene");
        state.control.scenes.lock().push(scene);
        Ok((format!("Staged {}", serde_json::to_string(&scene)?), ()))
    });
    staged.await
}
