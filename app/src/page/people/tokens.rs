//! API tokens.

use leptos::prelude::*;
use prachprint_shared::{
    time,
    wire::{NewToken, Role, Token},
};
use wasm_bindgen::JsValue;

use crate::{
    http::json,
    page::{
        Server,
        forms::{Input, button, choice, form, options},
        widgets::{self, name, panel},
    },
};

/// A token can have `own_role` at most.
pub fn view(server: Server, own_role: Role) -> AnyView {
    let (tokens, secret) = (server.load::<Vec<Token>>(|| "api/tokens".into()), RwSignal::new(None::<String>));
    let row = move |token: Token| {
        let revoke = button("Revoke", move || server.ask("DELETE", format!("api/tokens/{}", token.id), JsValue::NULL));
        vec![
            name(token.name),
            name(token.user),
            token.role.to_string().into_any(),
            time::date(time::day(token.made_s)).into_any(),
            revoke,
        ]
    };
    let table = move || {
        let tokens = tokens.get().filter(|tokens| !tokens.is_empty())?;
        Some(widgets::table("tokens", &["For", "Account", "Role", "Made", ""], tokens.into_iter().map(row).collect()))
    };
    let roles = options(None, Role::all().into_iter().filter(|role| *role <= own_role));
    let add = form(
        "add-token",
        (Input::text("For", "name").view(), choice("Role", "role", roles, "")).into_any(),
        "Make a token",
        move |fields| {
            let new = NewToken { name: fields.text("name"), role: fields.parsed("role").unwrap_or(Role::Viewer) };
            let show = move |answer: &[u8]| {
                _ = secret.try_set(serde_json::from_slice(answer).ok().and_then(|token: Token| token.secret))
            };
            server.ask_then("POST", "api/tokens", json(&new), show);
        },
    );
    let shown_once = move || {
        secret.get().map(|secret| {
            view! {
                <p class="notice">
                    <span>"Copy it now, as it is not shown again: "<code id="secret">{secret}</code></span>
                </p>
            }
        })
    };
    panel("API tokens", (table, add, shown_once).into_any())
}
