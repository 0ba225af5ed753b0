//! A study's results, the ways to keep them, and the way from a confusion cell to its bursts.

use leptos::{ev::MouseEvent, prelude::*};
use prachprint_shared::eval::{Trial, report, table};
use web_sys::{Element, File, HtmlElement};

use super::state::State;
use crate::{
    messages::{file_of, lab::Job},
    page::{Tab, browser::download, inspector::Inspector},
};

#[component]
pub fn Results(state: State) -> impl IntoView {
    // The bursts of the chosen confusion cell, and which of them is shown.
    let examples = RwSignal::new((Vec::<usize>::new(), 0));
    let show = move |place: usize| {
        examples.write().1 = place;
        examples.read_untracked().0.get(place).into_iter().for_each(|&item| state.send(Job::Inspect { item }));
    };
    let clicked = move |event: MouseEvent| {
        let target: Element = event_target(&event);
        let number = |name: &str| target.get_attribute(name)?.parse::<usize>().ok();
        if let Some((outcome, cell)) = number("data-outcome").zip(number("data-cell")) {
            examples.set((state.outcomes.read_untracked()[outcome].examples[cell].clone(), 0));
            show(0);
        } else if let Some(svg) = target.previous_element_sibling().filter(|_| target.has_attribute("data-save")) {
            let title =
                svg.get_attribute("aria-label").unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "-");
            download(&file_of(&format!("{title}.svg"), svg.outer_html().as_bytes()));
        }
    };
    Effect::new(move || {
        if state.inspection.read().is_some() && examples.read_untracked().1 == 0 {
            let inspector =
                document().get_element_by_id("lab-inspector").map(wasm_bindgen::JsCast::unchecked_into::<HtmlElement>);
            request_animation_frame(move || inspector.iter().for_each(|inspector| drop(inspector.focus())));
        }
    });
    let place = move || examples.read().1;
    view! {
        <Show when=move || !state.outcomes.read().is_empty()>
            <Downloads state />
        </Show>
        <div
            id="results"
            on:click=clicked
            inner_html=move || report::sections(&state.outcomes.read(), true).into_string()
        ></div>
        <div hidden=move || state.inspection.read().is_none()>
            <Inspector id="lab-inspector" inspection=state.inspection>
                <span class="controls">
                    <button disabled=move || place() == 0 on:click=move |_| show(place() - 1)>
                        "Previous"
                    </button>
                    {move || format!("{} of {}", place() + 1, examples.read().0.len())}
                    <button disabled=move || place() + 1 >= examples.read().0.len() on:click=move |_| show(place() + 1)>
                        "Next"
                    </button>
                </span>
            </Inspector>
        </div>
    }
}

#[component]
fn Downloads(state: State) -> impl IntoView {
    let save =
        move |id: &'static str, text: &'static str, name: &'static str, write: fn(State, &[&Trial]) -> String| {
            let save = move |_| {
                let outcomes = state.outcomes.read_untracked();
                download(&file_of(
                    name,
                    write(state, &outcomes.iter().map(|outcome| &outcome.trial).collect::<Vec<_>>()).as_bytes(),
                ));
            };
            view! {
                <button id=id on:click=save>
                    {text}
                </button>
            }
        };
    let document = |state: State, _: &[&Trial]| {
        let sources: Vec<String> = state
            .studied
            .get_value()
            .iter()
            .flat_map(|(inputs, _)| &inputs.sources)
            .map(|source| source.name())
            .collect();
        report::document(&state.outcomes.read_untracked(), &sources, &state.notices.0.read_untracked())
    };
    let model = move |file: File| {
        let (name, file) = (file.name(), StoredValue::new_local(file));
        let compare = move |_| {
            state.common.candidate.set(Some(file.get_value()));
            Tab::Live.open();
        };
        view! {
            <span class="trained">
                <button on:click=move |_| download(&file.get_value())>{name}</button>
                <button
                    hidden=move || state.common.server.is_absent()
                    title="Run it on the live stream, beside the deployed model"
                    on:click=compare
                >
                    "Try live"
                </button>
            </span>
        }
    };
    view! {
        <div class="panel controls" id="downloads">
            <h2>"3. Results"</h2>
            <span class="muted">"Download"</span>
            {save("save-csv", "CSV", "results.csv", |_, trials| table::to_csv(trials))}
            {save(
                "save-json",
                "JSON",
                "results.json",
                |_, trials| serde_json::to_string_pretty(trials).unwrap_or_default(),
            )}
            {save("save-report", "HTML report", "report.html", document)}
            {move || state.trained.get().into_iter().map(model).collect_view()}
        </div>
    }
}
