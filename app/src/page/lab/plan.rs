//! The methods and experiments to run, and the button that runs them.

use leptos::prelude::*;
use prachprint_shared::{
    eval::{Experiment, Plan},
    model::Method,
};

use super::state::State;
use crate::page::widgets::NumberField;

fn choices<T: Copy + PartialEq + Send + Sync + 'static>(
    all: Vec<T>,
    chosen: RwSignal<Vec<T>>,
    describe: fn(T) -> (&'static str, &'static str),
) -> impl IntoView {
    let all = StoredValue::new(all);
    let choice = move |one: T| {
        let (name, title) = describe(one);
        let toggle = move |_| {
            chosen.update(|chosen| {
                *chosen =
                    all.get_value().into_iter().filter(|other| (*other == one) != chosen.contains(other)).collect()
            })
        };
        view! {
            <label title=title>
                <input
                    type="checkbox"
                    id=format!("choose-{name}")
                    prop:checked=move || chosen.read().contains(&one)
                    on:change=toggle
                />
                {name}
            </label>
        }
    };
    view! {
        {all.get_value().into_iter().map(choice).collect_view()}
        <button on:click=move |_| chosen.set(all.get_value())>"All"</button>
    }
}

#[component]
pub fn PlanForm(state: State) -> impl IntoView {
    let usual = Plan::default();
    let (methods, experiments) = (RwSignal::new(usual.methods), RwSignal::new(usual.experiments));
    let [seed, repeats, per_device, epochs] = [usual.seed as usize, usual.repeats as usize, 0, 0].map(RwSignal::new);
    let trains = move || state.inputs.read().sources.iter().any(|source| !source.for_testing);
    let obstacle = move || {
        let inputs = state.inputs.read();
        let has_subject = !inputs.models.is_empty() || (trains() && !methods.read().is_empty());
        let obstacles = [
            (inputs.sources.is_empty(), "Add a recording, or simulate one."),
            (!has_subject, "Choose a method and a recording to train on, or add a model."),
            (experiments.read().is_empty(), "Choose an experiment."),
        ];
        obstacles.into_iter().find(|(stands, _)| *stands).map(|(_, text)| text)
    };
    let run = move |_| {
        let unless_zero = |value: RwSignal<usize>| Some(value.get()).filter(|value| *value > 0);
        let plan = Plan {
            methods: if trains() { methods.get() } else { Vec::new() },
            experiments: experiments.get(),
            seed: seed.get() as u64,
            repeats: repeats.get() as u64,
            epochs: unless_zero(epochs),
            ..Plan::default()
        };
        state.run(plan, unless_zero(per_device));
    };
    let is_busy = move || state.progress.read().is_some();
    view! {
        <section class="panel" aria-label="Study">
            <h2>"2. Study"</h2>
            <fieldset>
                <legend>"Methods"</legend>
                {choices(Method::all().into(), methods, |method| (method.name(), ""))}
            </fieldset>
            <fieldset>
                <legend>"Experiments"</legend>
                {choices(Experiment::all().into(), experiments, |experiment| (experiment.name(), experiment.title()))}
            </fieldset>
            <div class="controls">
                <NumberField text="Seed" value=seed range=0..=1_000_000 />
                <NumberField text="Repeats" value=repeats range=1..=100 />
                <NumberField text="Bursts each (0: all)" value=per_device range=0..=100_000 />
                <NumberField text="Epochs (0: automatic)" value=epochs range=0..=1000 />
            </div>
            <div class="controls run">
                <button class="primary" id="run" disabled=move || is_busy() || obstacle().is_some() on:click=run>
                    "Run"
                </button>
                <Show when=is_busy fallback=move || view! { <span class="muted">{obstacle}</span> }>
                    <button id="cancel" on:click=move |_| state.cancel()>
                        "Cancel"
                    </button>
                    <progress
                        max="1"
                        aria-label="Progress"
                        value=move || state.progress.read().as_ref().map(|(share, _)| *share)
                    ></progress>
                    <span class="muted" id="doing">
                        {move || state.progress.get().map(|(_, what)| what)}
                    </span>
                </Show>
            </div>
        </section>
    }
}
