//! The server's alerts, with their evidence.

use leptos::prelude::*;
use prachprint_shared::{
    alert::{Alert, Incident, Kind},
    time,
    verdict::Who,
    wire::{AlertReport, Role},
};
use wasm_bindgen::JsValue;

use super::{
    Common, Tab,
    forms::button,
    handsets,
    live::State,
    stored,
    widgets::{self, panel, simulated_badge},
};

const PAGE: usize = 100;

/// The latest open alert, on every view but their own.
pub fn banner(common: Common) -> AnyView {
    let open = common.server.part(|status| (status.open_alert.clone(), status.open_alerts));
    let shown = move || {
        let (latest, count) = open.get().filter(|_| !common.shows(Tab::Alerts))?;
        let more = if count > 1 { format!(", and {} more", count - 1) } else { String::new() };
        Some(view! {
            <p class="notice fault" id="banner" role="alert">
                <span>"Alert: "<bdi>{latest?}</bdi>{more}</span>
                <a href="#alerts">"See the evidence"</a>
            </p>
        })
    };
    shown.into_any()
}

pub fn page(state: State) -> AnyView {
    let (only_open, before) = (RwSignal::new(false), RwSignal::new(None));
    let path = move || format!("api/alerts?open={}{}", only_open.get(), widgets::before(before));
    let reports = state.common.server.follow::<Vec<AlertReport>>(path);
    let ids =
        Memo::new(move |_| reports.with(|all| all.iter().flatten().map(|report| report.alert.id).collect::<Vec<_>>()));
    let report = move |id| {
        Memo::new(move |_| reports.with(|all| all.iter().flatten().find(|report| report.alert.id == id).cloned()))
    };
    let list = view! {
        <p>
            <label>
                <input type="checkbox" id="only-open" bind:checked=only_open />
                "Only those not acknowledged"
            </label>
        </p>
        <ul class="alerts">
            <For each=move || ids.get() key=|id| *id children=move |id| item(state, report(id)) />
        </ul>
        {move || reports.with(|all| all.as_ref().is_some_and(Vec::is_empty)).then(|| widgets::remark("No alerts."))}
        {widgets::pager(before, Signal::derive(move || ids.with(|ids| ids.get(PAGE - 1).copied())))}
    };
    stored::with_inspector(state, panel("Alerts", list.into_any()))
}

/// Its count rises while its cause lasts. The controls are drawn apart from that, so that they keep the focus.
fn item(state: State, report: Memo<Option<AlertReport>>) -> AnyView {
    let server = state.common.server;
    let standing = Memo::new(move |_| {
        report
            .get()
            .map(|AlertReport { alert, .. }| (alert.id, alert.acknowledged_by, alert.incident.kind, alert.incident.who))
    });
    let controls = move || {
        let (id, acknowledged_by, kind, who) = standing.get()?;
        if let Some(name) = acknowledged_by {
            return Some(widgets::remark(format!("Acknowledged by {name}.")));
        }
        let acknowledge =
            button("Acknowledge", move || server.ask("POST", format!("api/alerts/{id}/acknowledge"), JsValue::NULL));
        let enrol = match (kind, who) {
            (Kind::Stranger, Some(Who::Stranger(number))) => {
                Some(handsets::stranger_form(server, move || Some(number)))
            }
            _ => None,
        };
        server.lets(Role::Operator).then(|| view! { <div class="controls">{acknowledge}{enrol}</div> }.into_any())
    };
    let bursts = Memo::new(move |_| report.get().map(|report| report.bursts).filter(|bursts| !bursts.is_empty()));
    let is_open = move || standing.with(|standing| standing.as_ref().is_some_and(|(_, by, ..)| by.is_none()));
    view! {
        <li class="alert" class:open=is_open data-kind=move || standing.get().map(|(_, _, kind, _)| kind.to_string())>
            {move || report.get().map(|report| account(report.alert))}
            <details hidden=move || bursts.with(Option::is_none)>
                <summary>"Its latest bursts"</summary>
                {move || bursts.get().map(|bursts| stored::table(state, bursts, None))}
            </details>
            {controls}
        </li>
    }
    .into_any()
}

fn account(
    Alert { incident: Incident { summary, evidence, .. }, first_s, last_s, count, simulated, undelivered, .. }: Alert,
) -> AnyView {
    let mut when = format!("{:.19} UTC", time::readable(first_s));
    when.extend((count > 1).then(|| format!("; {count} times, the last at {:.19}", time::readable(last_s))));
    when.extend(undelivered.then_some("; the webhook has not taken it"));
    view! {
        <h3>
            <bdi>{summary}</bdi>
            " "
            {simulated_badge(simulated)}
        </h3>
        {widgets::remark(when)}
        <p>{evidence}</p>
    }
    .into_any()
}
