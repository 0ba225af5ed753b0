//! The recordings, models and cell that a study takes.

use leptos::{ev::DragEvent, prelude::*};

use super::state::State;
use crate::{
    messages::lab::{Origin, Source},
    page::{
        browser::files_of,
        widgets::{FileButton, NumberField},
    },
};

/// Simulated test bursts come from later days, when the handsets have drifted.
const FIRST_TEST_DAY: u32 = 8;

#[component]
pub fn Inputs(state: State) -> impl IntoView {
    let (handsets, bursts_each) = (RwSignal::new(6), RwSignal::new(60));
    let side = move |for_testing: bool, id: &'static str, title: &'static str, hint: &'static str| {
        let add = move |origin: Origin| {
            let mut inputs = state.inputs.write();
            inputs.sources.retain(|source| source.origin != origin);
            inputs.sources.push(Source::new(origin, for_testing));
        };
        let first_day = if for_testing { FIRST_TEST_DAY } else { 0 };
        let simulate = move |_| {
            add(Origin::Simulated {
                handsets: handsets.get_untracked(),
                bursts_each: bursts_each.get_untracked(),
                first_day,
            })
        };
        let dropped = move |event: DragEvent| {
            event.prevent_default();
            state.add_files(files_of(event.data_transfer().and_then(|transfer| transfer.files())), for_testing);
        };
        let origins = move || {
            state
                .inputs
                .read()
                .sources
                .iter()
                .filter(|source| source.for_testing == for_testing)
                .cloned()
                .collect::<Vec<_>>()
        };
        view! {
            <div class="drop" id=format!("{id}-zone") on:dragover=|event| event.prevent_default() on:drop=dropped>
                <h3>{title}" "<span class="muted">{hint}</span></h3>
                <ul>
                    <For each=origins key=Source::name children=move |source| source_line(state, source) />
                </ul>
                <div class="controls">
                    <FileButton
                        id=id
                        text="Add files\u{2026}"
                        multiple=true
                        on_files=move |files| state.add_files(files, for_testing)
                    />
                    <button id=format!("{id}-simulate") on:click=simulate>
                        "Simulate"
                    </button>
                    <button
                        id=format!("{id}-store")
                        hidden=move || state.common.server.is_absent()
                        on:click=move |_| add(Origin::Store)
                    >
                        "From the server's store"
                    </button>
                </div>
            </div>
        }
    };
    let others = Memo::new(move |_| state.inputs.with(|inputs| (inputs.models.clone(), inputs.cell_file.clone())));
    let forget = move |name: String| {
        let mut inputs = state.inputs.write();
        inputs.models.retain(|model| *model != name);
        inputs.cell_file.take_if(|cell_file| *cell_file == name);
    };
    let other_line = move |kind: &'static str, name: String| {
        view! {
            <li>
                <bdi>{format!("{kind}: {name}")}</bdi>
                {remove_button(name.clone(), move || forget(name.clone()))}
            </li>
        }
    };
    view! {
        <section class="panel" aria-label="Recordings">
            <h2>"1. Recordings"</h2>
            <p class="muted">
                "Drop SigMF recordings (both files of a pair, or an archive), raw samples, models or a cell file. They stay on this machine."
            </p>
            {side(false, "train", "Train on", "")}
            {side(true, "test", "Test on", "if empty, the last days or recordings above")}
            <ul class="others">
                {move || {
                    let (models, cell_file) = others.get();
                    models
                        .into_iter()
                        .map(|name| other_line("Model", name))
                        .chain(cell_file.map(|name| other_line("Cell", name)))
                        .collect_view()
                }}
            </ul>
            <div class="controls">
                <NumberField text="Simulate handsets" value=handsets range=2..=50 />
                <NumberField text="with bursts each" value=bursts_each range=5..=2000 />
            </div>
        </section>
    }
}

fn remove_button(name: String, remove: impl Fn() + 'static) -> impl IntoView {
    view! {
        <button class="remove" aria-label=format!("Remove {name}") on:click=move |_| remove()>
            "\u{d7}"
        </button>
    }
}

fn source_line(state: State, source: Source) -> impl IntoView {
    let origin = StoredValue::new(source.origin.clone());
    let field = move |title: &'static str, hint: &'static str, text: fn(&mut Source) -> &mut String| {
        let changed = move |event| {
            let mut inputs = state.inputs.write();
            inputs
                .sources
                .iter_mut()
                .filter(|source| source.origin == origin.get_value())
                .for_each(|source| *text(source) = event_target_value(&event));
        };
        view! { <label>{title}<input placeholder=hint on:input=changed /></label> }
    };
    let options = matches!(source.origin, Origin::File(_)).then(|| {
        view! {
            <details>
                <summary class="muted">"Label, or raw format"</summary>
                <div class="controls">
                    {field("Label for all", "", |source| &mut source.label)}
                    {field("Rate", "20e6", |source| &mut source.rate)}
                    {field("Datatype", "ci16_le", |source| &mut source.datatype)}
                    {field("Centre, Hz", "", |source| &mut source.centre)}
                </div>
            </details>
        }
    });
    let remove = move || state.inputs.write().sources.retain(|source| source.origin != origin.get_value());
    view! {
        <li>
            <bdi>{source.name()}</bdi>
            {remove_button(source.name(), remove)}
            {options}
        </li>
    }
}
