//! The handsets: their list, each one's page, and the ways to enrol one.

mod drift;
mod enrolment;
mod record;

use leptos::prelude::*;
use prachprint_shared::wire::Handset;

pub use self::{
    enrolment::{guided, stranger_form},
    record::page,
};
use super::{
    Server,
    widgets::{self, name, panel},
};

pub fn list(server: Server) -> AnyView {
    let handsets = server.load::<Vec<Handset>>(|| "api/handsets".into());
    let row = |handset: Handset| {
        vec![
            view! { <a href=format!("#handsets/{}", handset.id)>{name(handset.name.clone())}</a> }.into_any(),
            standing(&handset).into_any(),
            handset.labelled_bursts.to_string().into_any(),
            last_heard(&handset).into_any(),
        ]
    };
    let table = move |handsets: Vec<Handset>| match handsets.is_empty() {
        true => widgets::remark("There is no handset yet."),
        false => widgets::table(
            "handsets",
            &["Name", "Standing", "Labelled bursts", "Last known"],
            handsets.into_iter().map(row).collect(),
        ),
    };
    let content = view! {
        {move || handsets.get().map(table)}
        <p>
            <a href="#live">"Enrol a phone in the live view"</a>
        </p>
    };
    panel("Handsets", content.into_any())
}

fn standing(handset: &Handset) -> &'static str {
    if handset.enrolled { "Enrolled" } else { "Not enrolled" }
}

fn last_heard(handset: &Handset) -> String {
    handset.last_heard_s.map_or("never".into(), widgets::ago)
}
