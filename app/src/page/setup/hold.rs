//! Who has the radio. With no login there is one user, and nothing to show.

use leptos::prelude::*;
use prachprint_shared::wire::{Hold, Identity, Role};
use wasm_bindgen::JsValue;

use crate::page::{Server, forms::button, widgets::name};

pub fn bar(server: Server) -> AnyView {
    let turn = server.part(|status| (status.you.clone(), status.hold.clone()));
    let act = move |text, method| button(text, move || server.ask(method, "api/hold", JsValue::NULL));
    let shown = move || {
        let (Identity { name: you, role }, Hold { holder, asked_by }) = turn.get()?;
        let you = you?;
        let (mut text, action) = match &holder {
            None => ("Nobody has the radio.".to_owned(), act("Take it", "POST")),
            Some(holder) if *holder == you => ("You have the radio.".into(), act("Let go", "DELETE")),
            Some(holder) if asked_by.contains(&you) => {
                (format!("{holder} has the radio."), act("Stop asking", "DELETE"))
            }
            Some(holder) => (format!("{holder} has the radio."), act("Ask for it", "POST")),
        };
        text.extend((!asked_by.is_empty()).then(|| format!(" Asked for by {}.", asked_by.join(", "))));
        let take_over =
            (role == Role::Admin && holder.is_some_and(|holder| holder != you)).then(|| act("Take it over", "PUT"));
        Some(view! {
            <div class="panel controls" id="hold">
                {name(text)}
                {(role >= Role::Operator).then_some(action)}
                {take_over}
            </div>
        })
    };
    shown.into_any()
}
