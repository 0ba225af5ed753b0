//! Searches the stored verdicts, and labels, exports and imports bursts.

use std::collections::BTreeSet;

use leptos::prelude::*;
use prachprint_shared::{
    time,
    verdict::Verdict,
    wire::{Handset, Labelling, LoggedBurst, Role},
};

use super::{
    Server,
    browser::download,
    forms::{Fields, Input, button, choice, form, options},
    live::State,
    stored,
    widgets::{self, FileButton, panel},
};
use crate::{http::json, messages::file_of};

const PAGE: usize = 100;

/// `handset` is the one whose bursts it shows at first.
pub fn page(state: State, handset: Option<u64>) -> AnyView {
    let server = state.common.server;
    let query = RwSignal::new(handset.map(|id| format!("&handset={id}&verdict=known")).unwrap_or_default());
    let (before, picked) = (RwSignal::new(None), RwSignal::new(BTreeSet::new()));
    let bursts = server.load::<Vec<LoggedBurst>>(move || {
        format!("api/history?limit={PAGE}{}{}", query.get(), widgets::before(before))
    });
    let handsets = server.load::<Vec<Handset>>(|| "api/handsets".into());
    let named = Memo::new(move |_| {
        handsets.get().into_iter().flatten().map(|handset| (handset.id.to_string(), handset.name)).collect::<Vec<_>>()
    });
    let chosen = StoredValue::new(handset.map(|id| id.to_string()).unwrap_or_default());
    let inputs = (
        Input::time("From, UTC", "from_s").or("").view(),
        Input::time("To", "to_s").or("").view(),
        move || {
            choice(
                "Closest handset",
                "handset",
                [(String::new(), "any".into())].into_iter().chain(named.get()).collect(),
                &chosen.get_value(),
            )
        },
        choice("Verdict", "verdict", options(Some("any"), Verdict::all()), handset.map_or("", |_| "known")),
    );
    let search = form("search", inputs.into_any(), "Search", move |fields| {
        chosen.set_value(fields.text("handset"));
        before.set(None);
        picked.set(BTreeSet::new());
        query.set(query_of(&fields));
    });
    let found = move |bursts: Vec<LoggedBurst>| match bursts.is_empty() {
        true => widgets::remark("No stored burst matches."),
        false => stored::table(state, bursts, server.lets(Role::Operator).then_some(picked)),
    };
    let pick_all = move || {
        picked.update(|picked| {
            picked
                .extend(bursts.get_untracked().iter().flatten().filter(|burst| burst.has_samples).map(|burst| burst.id))
        })
    };
    let content = view! {
        {search}
        <div class="controls" hidden=move || !server.lets(Role::Operator)>
            {button("Pick all shown", pick_all)}
            {labelling(server, picked)}
            {archive(server, query)}
        </div>
        {move || bursts.get().map(found)}
        {widgets::pager(before, Signal::derive(move || bursts.with(|bursts| Some(bursts.as_ref()?.get(PAGE - 1)?.id))))}
    };
    stored::with_inspector(state, panel("History", content.into_any()))
}

fn query_of(fields: &Fields) -> String {
    // A browser leaves out seconds that are zero.
    let time_s =
        |name| fields.given(name).and_then(|text| time::parse(&text).or_else(|| time::parse(&format!("{text}:00"))));
    let times = ["from_s", "to_s"].map(|name| (name, time_s(name).map(|time_s| time_s.to_string())));
    let choices = ["handset", "verdict"].map(|name| (name, fields.given(name)));
    times.into_iter().chain(choices).filter_map(|(name, value)| Some(format!("&{name}={}", value?))).collect()
}

fn labelling(server: Server, picked: RwSignal<BTreeSet<u64>>) -> AnyView {
    let count = move || format!("{} picked:", picked.with(BTreeSet::len));
    let inputs = (count, Input::text("", "handset").or("a handset's name, or no label").view());
    let form = form("label", inputs.into_any(), "Label", move |fields| {
        let labelling =
            Labelling { bursts: picked.get_untracked().into_iter().collect(), handset: fields.given("handset") };
        server.ask_then("PUT", "api/labels", json(&labelling), move |_| _ = picked.try_set(BTreeSet::new()));
    });
    view! { <div hidden=move || picked.with(BTreeSet::is_empty)>{form}</div> }.into_any()
}

fn archive(server: Server, query: RwSignal<String>) -> AnyView {
    let export = move || {
        let path = format!("api/export?{}", query.get_untracked().trim_start_matches('&'));
        server
            .ask_then("GET", path, wasm_bindgen::JsValue::NULL, |archive| download(&file_of("bursts.sigmf", archive)));
    };
    let import = move |files: Vec<web_sys::File>| {
        files.into_iter().for_each(|file| server.ask("POST", "api/import", file.into()))
    };
    view! {
        {button("Export as SigMF", export)}
        <FileButton id="import" text="Import a SigMF archive\u{2026}" on_files=import />
    }
    .into_any()
}
