//! One handset's page: what can be done to it, its drift, and its history.

use leptos::prelude::*;
use prachprint_shared::wire::{Handset, HandsetChange, HandsetRecord, Role};
use wasm_bindgen::JsValue;

use super::{drift, last_heard, standing};
use crate::{
    http::json,
    page::{
        Server, Tab,
        forms::{Input, button, choice, form, is_confirmed},
        history,
        live::State,
        widgets::{fact, name},
    },
};

pub fn page(state: State, id: u64) -> AnyView {
    let server = state.common.server;
    let record = server.load::<HandsetRecord>(move || format!("api/handsets/{id}"));
    let all = server.load::<Vec<Handset>>(|| "api/handsets".into());
    let shown = move |record: HandsetRecord| {
        let handset = &record.handset;
        let others = all
            .get()
            .into_iter()
            .flatten()
            .filter(|other| other.id != id)
            .map(|other| (other.id.to_string(), other.name));
        view! {
            <section class="panel" id="handset">
                <h2>{name(handset.name.clone())}</h2>
                <dl class="facts">
                    {fact("Standing", standing(handset))} {fact("Labelled bursts", handset.labelled_bursts.to_string())}
                    {fact("Last known", last_heard(handset))}
                </dl>
                {server.lets(Role::Operator).then(|| controls(server, handset.clone(), others.collect()))}
                {drift::charts(&record)}
            </section>
        }
    };
    (move || record.get().map(shown), history::page(state, Some(id))).into_any()
}

fn controls(server: Server, Handset { id, name, enrolled, .. }: Handset, others: Vec<(String, String)>) -> AnyView {
    let path = move || format!("api/handsets/{id}");
    let change = move |change: HandsetChange| server.ask("PATCH", path(), json(&change));
    let rename = form("rename", Input::text("Name", "name").holding(Some(&name)).view(), "Rename", move |fields| {
        change(HandsetChange::Name(fields.text("name")))
    });
    let question = format!("Give all of the bursts of {name} to that handset? This cannot be undone.");
    let merge = (!others.is_empty()).then(|| {
        form("merge", choice("It is the same phone as", "heir", others, ""), "Merge", move |fields| {
            if let Some(heir) = fields.parsed("heir").filter(|_| is_confirmed(&question)) {
                server.ask_then("PATCH", path(), json(&HandsetChange::MergeInto(heir)), |_| Tab::Handsets.open());
            }
        })
    });
    let forget = button("Forget", move || {
        if is_confirmed(&format!(
            "Delete the bursts of {name}, and its fingerprint in every version of the model? This cannot be undone."
        )) {
            server.ask_then("DELETE", path(), JsValue::NULL, |_| Tab::Handsets.open());
        }
    });
    let toggle = button(if enrolled { "Retire" } else { "Enrol from its labelled bursts" }, move || {
        change(HandsetChange::Enrolled(!enrolled))
    });
    view! { <div class="controls apart">{rename}{merge}{toggle}{server.lets(Role::Admin).then_some(forget)}</div> }
        .into_any()
}
