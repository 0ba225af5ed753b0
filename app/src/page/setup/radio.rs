//! The USRP: which one, what is asked of it, and what it granted.

use leptos::prelude::*;
use prachprint_shared::wire::{Granted, RadioSettings};
use serde_json::json;
use wasm_bindgen::JsValue;

use crate::{
    http,
    page::{
        Server,
        forms::{Fields, Input, button, choice, form, options},
        widgets::{fact, megahertz, name, panel, remark},
    },
};

pub fn view(server: Server) -> AnyView {
    if server.status.with_untracked(|status| status.as_ref().is_none_or(|status| status.radio.is_none())) {
        return panel("Radio", remark("The source is not a radio. To listen with a USRP, serve with --source usrp."));
    }
    let radio = server.part(|status| status.radio.clone().unwrap_or_default());
    let fault = server.part(|status| status.input.fault.clone());
    let asked = Memo::new(move |_| radio.get().unwrap_or_default().asked);
    // Kept while the radio retunes, so that the form is not drawn again under the user's hands.
    let offered = Memo::new(move |earlier: Option<&[Vec<String>; 2]>| {
        let granted =
            radio.get().and_then(|radio| radio.granted).map(|granted| [granted.antennas, granted.clock_sources]);
        granted.or(earlier.cloned()).unwrap_or_default()
    });
    let standing = move || match (radio.get().and_then(|radio| radio.granted), fault.get().flatten()) {
        (_, Some(fault)) => view! { <p class="notice fault">{format!("Fault: {fault}.")}</p> }.into_any(),
        (Some(granted), None) => facts(granted),
        (None, None) => {
            remark(if asked.get().stopped { "Stopped: the cell is not being watched." } else { "Starting." })
        }
    };
    let switch = move || {
        let stopped = asked.get().stopped;
        button(if stopped { "Start" } else { "Stop" }, move || set(server, json!({ "stopped": !stopped })))
    };
    let content = view! {
        <div id="granted">{standing}</div>
        {move || settings(server, asked.get(), offered.get())}
        {devices(server, switch.into_any())}
    };
    panel("Radio", content.into_any())
}

fn set(server: Server, settings: serde_json::Value) {
    server.ask("PATCH", "api/radio", http::json(&settings));
}

fn facts(granted: Granted) -> AnyView {
    let [least_db, most_db] = granted.gain_range_db;
    let facts = [
        ("Frequency", megahertz(granted.frequency_hz)),
        ("LO", megahertz(granted.lo_hz)),
        ("Rate", format!("{:.3} MS/s", granted.rate_hz / 1e6)),
        ("Gain", format!("{:.1} dB, of {least_db} to {most_db}", granted.gain_db)),
        ("Antenna", granted.antenna),
        ("Clock", granted.clock_source),
    ];
    view! { <dl class="facts">{facts.map(|(name, value)| fact(name, value))}</dl> }.into_any()
}

fn settings(server: Server, asked: RadioSettings, offered: [Vec<String>; 2]) -> AnyView {
    let in_millions = |value: Option<f64>| value.map(|value| value / 1e6);
    let [antennas, clock_sources] = offered;
    let named = |label, name, mut offered: Vec<String>, asked: Option<String>| {
        offered.extend(asked.clone().filter(|asked| !offered.contains(asked)));
        choice(label, name, options(Some("the device's own"), offered), &asked.unwrap_or_default())
    };
    let inputs = (
        Input::number("Frequency, MHz", "frequency")
            .or("from the cell")
            .holding(in_millions(asked.frequency_hz))
            .view(),
        Input::number("Rate, MS/s", "rate").or("from the cell").holding(in_millions(asked.rate_hz)).view(),
        Input::number("Gain, dB", "gain").or("mid-range").holding(asked.gain_db).view(),
        named("Antenna", "antenna", antennas, asked.antenna),
        named("Clock", "clock", clock_sources, asked.clock_source),
        Input::text("Device", "device").or("the first found").holding(Some(&asked.device)).view(),
    );
    let submit = move |fields: Fields| {
        let millions = |name| fields.parsed::<f64>(name).map(|value| (value * 1e6).round());
        let mut settings = json!({
            "frequency_hz": millions("frequency"),
            "rate_hz": millions("rate"),
            "gain_db": fields.parsed::<f64>("gain"),
            "antenna": fields.given("antenna"),
            "clock_source": fields.given("clock"),
        });
        // Arguments that only the command line may give stay, unless they are edited.
        if fields.text("device") != asked.device {
            settings["device"] = fields.text("device").into();
        }
        set(server, settings);
    };
    form("radio", inputs.into_any(), "Apply", submit)
}

/// Looking broadcasts on the network, so it is done only when asked for.
fn devices(server: Server, switch: AnyView) -> AnyView {
    let found = RwSignal::new(None::<Vec<String>>);
    let look = move || {
        server.ask_then("POST", "api/radio/devices", JsValue::NULL, move |answer| {
            _ = found.try_set(serde_json::from_slice(answer).ok())
        })
    };
    let line = move |device: String| {
        let shown = name(device.clone());
        view! { <p>{button("Use", move || set(server, json!({ "device": device })))}" "{shown}</p> }
    };
    let listed = move |found: Vec<String>| match found.is_empty() {
        true => remark("No USRP answered. Check its cable and power, and that the gNB is not using it."),
        false => found.into_iter().map(line).collect_view().into_any(),
    };
    view! {
        <div class="controls">{switch}{button("Look for USRPs", look)}</div>
        <div id="devices">{move || found.get().map(listed)}</div>
    }
    .into_any()
}
