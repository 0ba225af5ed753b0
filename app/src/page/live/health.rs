//! What is being listened to, and whether it is being heard. Silence is shown as a fault, never as all clear.

use leptos::prelude::*;
use prachprint_shared::wire::{Input, InputState, Status};

use super::state::State;
use crate::page::{
    Contact,
    widgets::{ago, fact, megahertz, name, simulated_badge},
};

#[component]
pub fn Health(state: State) -> impl IntoView {
    let server = state.common.server;
    let causes = server.part(|status| (status.input.fault.clone(), status.store_fault.clone(), status.input.state));
    let faults = Memo::new(move |_| {
        let Some((input, store, input_state)) = causes.get() else { return Vec::new() };
        let is_cut_off = server.contact.get() == Contact::Answering && !state.is_connected.get();
        let faults = [
            input.map(|fault| format!("Input fault: {fault}.")),
            store.map(|fault| format!("Store fault: {fault}.")),
            (input_state == InputState::Stopped)
                .then(|| "The radio is stopped, so the cell is not being watched.".into()),
            is_cut_off.then(|| "The stream of bursts is cut off. Trying again.".into()),
        ];
        faults.into_iter().flatten().collect()
    });
    let warnings = server.part(|status| status.input.warnings.clone());
    let facts = move |Status { cell, input, bursts_stored, .. }: Status| {
        let condition = if server.contact.get() == Contact::Answering { condition(&input) } else { "Not known" };
        let facts = [("State", condition.into()), ("Cell", cell.to_string())].into_iter().chain(readings(&input));
        let facts = facts
            .chain([("Bursts stored", bursts_stored.to_string())])
            .map(|(name, value)| fact(name, value))
            .collect_view();
        (fact("Input", (name(input.name), " ", simulated_badge(input.simulated))), facts)
    };
    view! {
        <dl class="facts panel" id="health">
            {move || server.status.get().map(facts)}
        </dl>
        <div id="faults" role="alert">
            {move || faults.get().into_iter().map(|fault| view! { <p class="notice fault">{fault}</p> }).collect_view()}
        </div>
        {move || {
            warnings.get().into_iter().flatten().map(|warning| view! { <p class="notice">{warning}</p> }).collect_view()
        }}
    }
}

fn condition(input: &Input) -> &'static str {
    match input.state {
        InputState::Running if input.live => "Listening",
        InputState::Running => "Reading",
        InputState::Starting => "Starting",
        InputState::Stopped => "Stopped",
        InputState::Finished => "Read to its end",
        InputState::Fault => "Fault",
    }
}

fn readings(input: &Input) -> [(&'static str, String); 6] {
    let sampling = input.tuning.map(|tuning| {
        let centre = tuning.centre_hz.map(|hz| format!(" at {}", megahertz(hz)));
        format!("{:.2} MS/s{}", tuning.rate_hz / 1e6, centre.unwrap_or_default())
    });
    let readings = [
        ("Sampling", sampling),
        ("Level", input.level_dbfs.map(|level| format!("{level:.0} dBFS"))),
        ("Clipped", (input.clipped_share > 0.0).then(|| format!("{:.0}% of bursts", 100.0 * input.clipped_share))),
        ("Gaps", (input.gaps > 0).then(|| format!("{}, of {} samples", input.gaps, input.samples_lost))),
        ("Carrier offset", input.carrier_offset_hz.map(|hz| format!("{hz:+.0} Hz"))),
        ("Last burst", input.last_burst_s.map(ago)),
    ];
    readings.map(|(name, value)| (name, value.unwrap_or_else(|| "none".into())))
}
