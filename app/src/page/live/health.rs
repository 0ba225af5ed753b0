//! What is being listened to, and whether it is being heard. Silence is shown as a fault, never as all clear.

use leptos::prelude::*;
use prachprint_shared::wire::{InputState, Status};

use super::state::State;
use crate::page::widgets::{fact, simulated_badge};

#[component]
pub fn Health(state: State) -> impl IntoView {
    let server = state.common.server;
    let input_fault = server.part(|status| status.input.fault.clone());
    let fault = Memo::new(move |_| match server.is_answering.get() && state.is_connected.get() {
        true => input_fault.get().flatten().map(|fault| format!("Input fault: {fault}.")),
        false => Some("The server is not answering, so what is shown is out of date. Trying again.".into()),
    });
    let warnings = server.part(|status| status.input.warnings.clone());
    let facts = move |Status { cell, input, bursts_stored, .. }: Status| {
        let centre = input.tuning.centre_hz.map_or_else(String::new, |hz| format!(" at {:.3} MHz", hz / 1e6));
        let condition = match input.state {
            _ if fault.with(Option::is_some) => "Fault",
            InputState::Finished => "Read to its end",
            _ if input.live => "Listening",
            _ => "Reading",
        };
        view! {
            {fact("Input", view! { <bdi>{input.name}</bdi>" "{simulated_badge(input.simulated)} })}
            {fact("State", condition)}
            {fact("Sampling", format!("{:.2} MS/s{centre}", input.tuning.rate_hz / 1e6))}
            {fact("Level", input.level_dbfs.map_or("none".into(), |level| format!("{level:.0} dBFS")))}
            {fact("Cell", cell.to_string())}
            {fact("Bursts stored", bursts_stored)}
        }
    };
    view! {
        <dl class="facts panel" id="health">{move || server.status.get().map(facts)}</dl>
        {move || fault.get().map(|fault| view! { <p class="notice fault" id="fault" role="alert">{fault}</p> })}
        {move || warnings.get().into_iter().flatten().map(|warning| view! { <p class="notice">{warning}</p> }).collect_view()}
    }
}
