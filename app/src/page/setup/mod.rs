//! Setting up: the cell, the radio, and whose turn it is to steer them.

mod cell;
mod hold;
mod radio;
mod scan;

use leptos::prelude::*;
use prachprint_shared::wire::{Role, Scene};

use super::{
    Server,
    forms::button,
    widgets::{panel, remark},
};
use crate::http::json;

const SCENES: [(&str, Scene); 5] = [
    ("A stranger", Scene::Stranger),
    ("A flood", Scene::Flood),
    ("An honest crowd", Scene::Crowd),
    ("A spoof", Scene::Spoof),
    ("A sensor fault", Scene::SensorFault),
];

pub fn page(server: Server) -> AnyView {
    let can_stage = server.part(|status| status.can_stage);
    view! {
        {hold::bar(server)}
        <fieldset class="setup bare" disabled=move || !server.lets(Role::Operator)>
            <div>{cell::view(server)}{scan::view(server)}</div>
            <div>{radio::view(server)}{move || (can_stage.get() == Some(true)).then(|| stage(server))}</div>
        </fieldset>
    }
    .into_any()
}

fn stage(server: Server) -> AnyView {
    let buttons = SCENES.map(|(text, scene)| button(text, move || server.ask("POST", "api/stage", json(&scene))));
    let content = view! {
        {remark("Each plays for a few seconds, and all but the crowd raise an alert.")}
        <div class="controls">{buttons}</div>
    };
    panel("Stage a scene in the simulated cell", content.into_any())
}
