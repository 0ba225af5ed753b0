//! Stored bursts with the server's verdicts, as a table whose rows open the inspector.

use std::collections::BTreeSet;

use leptos::prelude::*;
use prachprint_shared::{time, wire::LoggedBurst};

use super::{
    forms::button,
    inspector::Inspector,
    live::State,
    widgets::{self, name, said, simulated_badge, tc_rnti_text},
};

const HEADINGS: [&str; 10] =
    ["", "Time, UTC", "Verdict", "TC-RNTI", "Preamble", "SNR, dB", "Novelty", "Label", "Model", ""];

/// With `picked`, each burst that could be labelled has a tick box.
pub fn table(state: State, bursts: Vec<LoggedBurst>, picked: Option<RwSignal<BTreeSet<u64>>>) -> AnyView {
    let row = |burst: LoggedBurst| {
        let LoggedBurst {
            id,
            time_s,
            label,
            model_id,
            stranger,
            tc_rnti,
            has_samples,
            earlier,
            detection,
            judgement,
            simulated,
        } = burst;
        let tick = picked.filter(|_| has_samples).map(|picked| {
            let toggle = move |_| picked.update(|picked| _ = picked.remove(&id) || picked.insert(id));
            view! {
                <input
                    type="checkbox"
                    aria-label=format!("Pick burst {id}")
                    prop:checked=move || picked.with(|picked| picked.contains(&id))
                    on:change=toggle
                />
            }
        });
        let was: Vec<String> = earlier.iter().map(|earlier| earlier.verdict.to_string()).collect();
        let was = if was.is_empty() { String::new() } else { format!(" (was {})", was.join(", then ")) };
        let novelty = judgement.novelty.map(|novelty| format!("{novelty:.1}"));
        vec![
            tick.into_any(),
            time::readable(time_s).into_any(),
            (said(judgement, stranger), was).into_any(),
            tc_rnti.map(tc_rnti_text).into_any(),
            detection.preamble.to_string().into_any(),
            format!("{:.1}", detection.snr_db).into_any(),
            novelty.into_any(),
            label.map(name).into_any(),
            model_id.map(|id| id.to_string()).into_any(),
            (has_samples.then(|| button("Inspect", move || state.choose(id))), " ", simulated_badge(simulated))
                .into_any(),
        ]
    };
    widgets::table("stored", &HEADINGS, bursts.into_iter().map(row).collect())
}

/// Puts the inspector beside `view` while a burst is chosen.
pub fn with_inspector(state: State, view: AnyView) -> AnyView {
    let is_open = Memo::new(move |_| state.chosen.with(Option::is_some));
    let inspector = move || {
        is_open.get().then(|| {
            view! {
                <Inspector id="stored-inspector" inspection=state.inspection>
                    {button("Close", move || state.chosen.set(None))}
                </Inspector>
            }
        })
    };
    view! {
        <div class="beside">
            <div>{view}</div>
            {inspector}
        </div>
    }
    .into_any()
}
