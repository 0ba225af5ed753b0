//! Which model judges the stream in this page.

use leptos::prelude::*;
use prachprint_shared::{model::Description, wire::Role};

use super::state::State;
use crate::page::widgets::{FileButton, simulated_badge};

#[component]
pub fn ModelBar(state: State) -> impl IntoView {
    let candidate = state.common.candidate;
    let is_own = move || state.own_model.with(Option::is_some);
    let described = move |Description { method, provenance, .. }: Description| {
        let whose = if is_own() { "In this page only" } else { "Deployed" };
        view! {
            {format!("{whose}: method {method}, from {} bursts ", provenance.bursts)}
            {simulated_badge(provenance.simulated)}
        }
    };
    view! {
        <div class="heading">
            <h2>"Handsets"</h2>
            <span class="muted" id="model">
                {move || state.model.get().map_or_else(|| "No model".into_any(), |model| described(model).into_any())}
            </span>
            <span class="controls">
                <Show when=is_own>
                    <button
                        class="primary"
                        id="deploy"
                        hidden=move || !state.common.server.lets(Role::Operator)
                        on:click=move |_| state.deploy()
                    >
                        "Deploy to the server"
                    </button>
                    <button on:click=move |_| state.own_model.set(None)>"Back to the deployed model"</button>
                </Show>
                <FileButton
                    id="pick-model"
                    text="Use a model\u{2026}"
                    on_files=move |mut files| state.own_model.set(files.pop())
                />
                <FileButton
                    id="pick-candidate"
                    text="Compare a candidate\u{2026}"
                    on_files=move |mut files| candidate.set(files.pop())
                />
            </span>
        </div>
    }
}
