//! The latest bursts, and where a candidate model disagrees.

use std::sync::Arc;

use leptos::{ev::KeyboardEvent, prelude::*};
use prachprint_shared::time;

use super::{rows::Rows, state::State};
use crate::{
    messages::live::{Request, Row},
    page::widgets::{said, tc_rnti_text},
};

#[component]
pub fn Bursts(state: State) -> impl IntoView {
    let candidate = state.common.candidate;
    let only_disputed = RwSignal::new(false);
    let is_comparing = move || candidate.with(Option::is_some);
    let shows_disputed = move || is_comparing() && only_disputed.get();
    let shown = move || if shows_disputed() { state.disagreements } else { state.rows };
    // Once there is one, the column stays.
    let has_tc_rntis =
        Memo::new(move |had| state.record.with(|record| !record.tc_rntis.is_empty()) || had == Some(&true));
    let step = move |event: KeyboardEvent| {
        let ids: Vec<u64> = shown().with_untracked(|rows| rows.newest_first().map(|row| row.id).collect());
        let place = ids.iter().position(|id| Some(*id) == state.chosen.get_untracked());
        let next = match event.key().as_str() {
            "ArrowDown" => place.map_or(0, |place| place + 1),
            "ArrowUp" => place.map_or(0, |place| place.saturating_sub(1)),
            _ => return,
        };
        event.prevent_default();
        ids.get(next).into_iter().for_each(|id| state.choose(*id));
    };
    let totals = move || {
        let totals = state.totals.get();
        let ([known, unknown, unsure], all) = (totals.verdicts, totals.verdicts.iter().sum::<u64>());
        let skipped = if totals.skipped > 0 {
            format!(
                " {} not sent here, in a flood or while this page was behind; the history has their verdicts.",
                totals.skipped
            )
        } else {
            String::new()
        };
        format!(
            "{all} judged here, {:.2} ms each: {known} known, {unknown} unknown, {unsure} unsure.{skipped}",
            totals.judging_ms / all.max(1) as f64
        )
    };
    view! {
        <section class="panel bursts" class:comparing=is_comparing class:answered=has_tc_rntis aria-label="Latest bursts">
            <div class="heading">
                <h2>"Latest bursts"</h2>
                <button id="export-verdicts" on:click=move |_| state.send(Request::ExportVerdicts, &[])>"Download CSV"</button>
            </div>
            <p class="muted" id="totals">{totals}</p>
            <Show when=is_comparing>
                <p id="comparison">
                    <bdi>{move || candidate.get().map(|file| file.name())}</bdi>
                    {move || format!(" disagrees on {}. ", state.totals.get().disagreements)}
                    <label><input type="checkbox" bind:checked=only_disputed />"Only those"</label>" "
                    <button on:click=move |_| candidate.set(None)>"Stop comparing"</button>
                </p>
            </Show>
            <div class="scrolls" tabindex="0" role="group" aria-label="Bursts; the up and down keys choose one" on:keydown=step>
                <table>
                    <thead><tr>
                        <th>"Time, UTC"</th><th class="number" title="Preamble">"Pre."</th><th class="number">"Offset, Hz"</th><th class="number">"SNR, dB"</th>
                        <th>"Verdict"</th><th hidden=move || !is_comparing()>"Candidate"</th>
                        <th hidden=move || !has_tc_rntis.get()>"TC-RNTI"</th>
                    </tr></thead>
                    <Show when=shows_disputed fallback=move || list(state, state.rows)>{list(state, state.disagreements)}</Show>
                </table>
            </div>
        </section>
    }
}

fn list(state: State, rows: RwSignal<Rows>) -> impl IntoView {
    let batch = move |(_, rows): (u64, Arc<[Row]>)| view! { <tbody>{rows.iter().map(|row| line(state, row.clone())).collect_view()}</tbody> };
    view! { <For each=move || rows.get().batches key=|(key, _)| *key children=batch /> }.into_any()
}

fn line(state: State, row: Row) -> impl IntoView {
    let is_disputed = row.is_disputed();
    let Row { id, time_s, label, detection, judgement, who, candidate } = row;
    let clock: String = time::readable(time_s).chars().skip(11).collect();
    let number = Memo::new(move |_| state.record.with(|record| record.number_of(who.as_ref())));
    let tc_rnti = move || state.record.with(|record| record.tc_rntis.get(&id).copied().map(tc_rnti_text));
    let is_chosen = Memo::new(move |_| state.chosen.get() == Some(id));
    let element = NodeRef::<leptos::html::Tr>::new();
    Effect::new(move || {
        if let Some(element) = element.get().filter(|_| is_chosen.get()) {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    view! {
        <tr node_ref=element aria-current=move || is_chosen.get().then_some("true") title=label.map(|label| format!("Labelled {label}")) on:click=move |_| state.choose(id)>
            <td>{clock}</td>
            <td class="number">{detection.preamble}</td>
            <td class="number">{format!("{:.0}", detection.cfo_hz)}</td>
            <td class="number">{format!("{:.1}", detection.snr_db)}</td>
            <td>{move || said(judgement.clone(), number.get())}</td>
            {candidate.map(|candidate| view! { <td>{is_disputed.then_some("\u{2260} ")}{said(candidate, None)}</td> })}
            <td class="tc-rnti">{tc_rnti}</td>
        </tr>
    }
}
