//! Accounts, tokens and the audit log.

mod accounts;
mod tokens;

use leptos::prelude::*;
use prachprint_shared::{
    time,
    wire::{AuditEntry, PasswordChange, Role},
};

use super::{
    Server,
    forms::{Input, form},
    widgets::{self, name, panel},
};
use crate::http::json;

const PAGE: usize = 100;

pub fn page(server: Server) -> AnyView {
    let you = server.part(|status| status.you.clone());
    let shown = move || {
        let you = you.get()?;
        let (is_admin, has_account) = (you.role == Role::Admin, you.name.is_some());
        Some(view! {
            <div class="setup">
                <div>
                    {is_admin.then(|| accounts::view(server))}
                    {has_account.then(|| (own_password(server), tokens::view(server, you.role)))}
                </div>
                <div>{is_admin.then(|| audit(server))}</div>
            </div>
        })
    };
    shown.into_any()
}

fn own_password(server: Server) -> AnyView {
    let inputs =
        (Input::password("Old", "old").completed_as("current-password").view(), Input::password("New", "new").view());
    let form = form("password", inputs.into_any(), "Change", move |fields| {
        let change = PasswordChange { old: fields.text("old"), new: fields.text("new") };
        fields.clear();
        server.ask_then("PUT", "api/password", json(&change), move |_| {
            server.notices.add("Your password is changed.".into())
        });
    });
    panel("Your password", form)
}

fn audit(server: Server) -> AnyView {
    let before = RwSignal::new(None);
    let entries = server.load::<Vec<AuditEntry>>(move || format!("api/audit?{}", widgets::before(before)));
    let row = |AuditEntry { time_s, who, what, .. }| {
        vec![format!("{:.19}", time::readable(time_s)).into_any(), name(who), name(what)]
    };
    let table = move || {
        entries.get().map(|entries| {
            widgets::table("audit", &["Time, UTC", "Who", "What"], entries.into_iter().map(row).collect())
        })
    };
    let last = Signal::derive(move || entries.with(|entries| Some(entries.as_ref()?.get(PAGE - 1)?.id)));
    panel("Audit log", (table, widgets::pager(before, last)).into_any())
}
