//! Which model judges the stream, and the ways to change it.

use leptos::prelude::*;
use prachprint_shared::model::{ADVISED_BURSTS, Description, Method};

use super::state::State;
use crate::{
    messages::live::{Enrolment, Request},
    page::{
        browser::download,
        widgets::{FileButton, NumberField, simulated_badge},
    },
};

#[component]
pub fn ModelBar(state: State) -> impl IntoView {
    let candidate = state.common.candidate;
    let is_own = move || state.own_model.with(Option::is_some);
    let described = move |Description { method, provenance, .. }: Description| {
        let whose = if is_own() { "In this page only" } else { "Deployed" };
        view! { {format!("{whose}: method {method}, from {} bursts ", provenance.bursts)}{simulated_badge(provenance.simulated)} }
    };
    let count = RwSignal::new(ADVISED_BURSTS);
    view! {
        <div class="heading">
            <h2>"Handsets"</h2>
            <span class="muted" id="model">{move || state.model.get().map_or_else(|| "No model".into_any(), |model| described(model).into_any())}</span>
            <span class="controls">
                <Show when=is_own>
                    <button class="primary" id="deploy" on:click=move |_| state.deploy()>"Deploy to the server"</button>
                    <button on:click=move |_| state.own_model.set(None)>"Back to the deployed model"</button>
                </Show>
                <FileButton id="pick-model" text="Use a model\u{2026}" on_files=move |mut files| state.own_model.set(files.pop()) />
                <FileButton id="pick-candidate" text="Compare a candidate\u{2026}" on_files=move |mut files| candidate.set(files.pop()) />
                <button disabled=move || state.model.with(Option::is_none) on:click=move |_| untrack(|| state.model_file()).flatten().iter().for_each(download)>"Download"</button>
                <details class="menu" hidden=move || !can_enrol(state)>
                    <summary class="button" id="open-enrol">"Enrol\u{2026}"</summary>
                    <div class="panel">
                        <p>"Switch one phone's flight mode off and on until it has sent enough bursts, with the others quiet."</p>
                        <NumberField text="Take the last" value=count range=1..=200 />
                        <NameForm state bursts=Signal::derive(move || Enrolment::Latest(count.get())) />
                    </div>
                </details>
            </span>
        </div>
    }
}

pub fn can_enrol(state: State) -> bool {
    state.model.with(|model| model.as_ref().is_none_or(|model| model.method == Method::Default))
}

#[component]
pub fn NameForm(state: State, #[prop(into)] bursts: Signal<Enrolment>) -> impl IntoView {
    let name = RwSignal::new(String::new());
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        state.send(Request::Enrol { name: name.get_untracked(), bursts: bursts.get_untracked() }, &[]);
    };
    view! { <form class="name" on:submit=submit><input required placeholder="Name" aria-label="The handset's name" bind:value=name /><button>"Enrol"</button></form> }
}
