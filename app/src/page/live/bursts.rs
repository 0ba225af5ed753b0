//! The latest bursts, and where a candidate model disagrees.

use leptos::{
    ev::{KeyboardEvent, MouseEvent},
    prelude::*,
    tachys::view::keyed::keyed,
};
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
        request_animation_frame(scroll_to_chosen);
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
        <section
            class="panel bursts"
            class:comparing=is_comparing
            class:answered=has_tc_rntis
            aria-label="Latest bursts"
        >
            <div class="heading">
                <h2>"Latest bursts"</h2>
                <button id="export-verdicts" on:click=move |_| state.send(Request::ExportVerdicts, &[])>
                    "Download CSV"
                </button>
            </div>
            <p class="muted" id="totals">
                {totals}
            </p>
            <Show when=is_comparing>
                <p id="comparison">
                    <bdi>{move || candidate.get().map(|file| file.name())}</bdi>
                    {move || format!(" disagrees on {}. ", state.totals.get().disagreements)}
                    <label>
                        <input type="checkbox" bind:checked=only_disputed />
                        "Only those"
                    </label>
                    " "
                    <button on:click=move |_| candidate.set(None)>"Stop comparing"</button>
                </p>
            </Show>
            <div
                class="scrolls"
                tabindex="0"
                role="group"
                aria-label="Bursts; the up and down keys choose one"
                on:keydown=step
            >
                <table on:click=move |event| clicked_burst(&event).into_iter().for_each(|id| state.choose(id))>
                    <thead>
                        <tr>
                            <th>"Time, UTC"</th>
                            <th class="number" title="Preamble">
                                "Pre."
                            </th>
                            <th class="number">"Offset, Hz"</th>
                            <th class="number">"SNR, dB"</th>
                            <th>"Verdict"</th>
                            <th hidden=move || !is_comparing()>"Candidate"</th>
                            <th hidden=move || !has_tc_rntis.get()>"TC-RNTI"</th>
                        </tr>
                    </thead>
                    <Show when=shows_disputed fallback=move || list(state, state.rows)>
                        {list(state, state.disagreements)}
                    </Show>
                </table>
            </div>
        </section>
    }
}

/// What may change in a row that has been drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Look {
    stranger: Option<u32>,
    tc_rnti: Option<u16>,
    is_chosen: bool,
}

/// Rows read no signal themselves: a signal keeps every reader that it has had, so the page would grow without end.
fn list(state: State, rows: RwSignal<Rows>) -> impl IntoView {
    move || {
        let (record, chosen) = (state.record.read(), state.chosen.get());
        let look = |row: &Row| Look {
            stranger: record.number_of(row.who.as_ref()),
            tc_rnti: record.tc_rntis.get(&row.id).copied(),
            is_chosen: chosen == Some(row.id),
        };
        let batches =
            rows.get().batches.into_iter().map(|(key, rows)| (key, rows.iter().map(look).collect::<Vec<_>>(), rows));
        keyed(
            batches.collect::<Vec<_>>(),
            |(key, looks, _)| (*key, looks.clone()),
            |_, (_, looks, rows)| {
                (|_| (), view! { <tbody>{rows.iter().cloned().zip(looks).map(line).collect_view()}</tbody> })
            },
        )
    }
}

fn line((row, look): (Row, Look)) -> impl IntoView {
    let is_disputed = row.is_disputed();
    let Row { id, time_s, label, detection, judgement, candidate, .. } = row;
    let clock: String = time::readable(time_s).chars().skip(11).collect();
    view! {
        <tr
            data-id=id.to_string()
            aria-current=look.is_chosen.then_some("true")
            title=label.map(|label| format!("Labelled {label}"))
        >
            <td>{clock}</td>
            <td class="number">{detection.preamble}</td>
            <td class="number">{format!("{:.0}", detection.cfo_hz)}</td>
            <td class="number">{format!("{:.1}", detection.snr_db)}</td>
            <td>{said(judgement, look.stranger)}</td>
            {candidate.map(|candidate| view! { <td>{is_disputed.then_some("\u{2260} ")}{said(candidate, None)}</td> })}
            <td class="tc-rnti">{look.tc_rnti.map(tc_rnti_text)}</td>
        </tr>
    }
}

fn clicked_burst(event: &MouseEvent) -> Option<u64> {
    event_target::<web_sys::Element>(event).closest("tr").ok()??.get_attribute("data-id")?.parse().ok()
}

fn scroll_to_chosen() {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    if let Ok(Some(row)) = document().query_selector(".bursts [aria-current]") {
        row.scroll_into_view_with_scroll_into_view_options(&options);
    }
}
