//! An admin's view of the accounts.

use leptos::prelude::*;
use prachprint_shared::wire::{NewUser, Role, User, UserChange};
use wasm_bindgen::JsValue;

use crate::{
    http::json,
    page::{
        Server,
        forms::{Input, button, choice, form, is_confirmed, options},
        widgets::{self, panel, remark},
    },
};

pub fn view(server: Server) -> AnyView {
    let users = server.load::<Vec<User>>(|| "api/users".into());
    let shown = move |users: Vec<User>| match users.is_empty() {
        true => (
            remark("There is no login, as only this machine can connect. The first account turns the login on."),
            add(server, &[Role::Admin]),
        ),
        false => (
            widgets::table(
                "users",
                &["Name", "Role", "New password", ""],
                users.into_iter().map(|user| row(server, user)).collect(),
            ),
            add(server, &Role::all()),
        ),
    };
    panel("Accounts", (move || users.get().map(shown)).into_any())
}

fn add(server: Server, roles: &[Role]) -> AnyView {
    let inputs = (
        Input::text("Name", "name").view(),
        choice("Role", "role", options(None, roles), ""),
        Input::password("Password", "password").view(),
    );
    form("add-user", inputs.into_any(), "Add", move |fields| {
        let role = fields.parsed("role").unwrap_or(Role::Viewer);
        let new = NewUser { name: fields.text("name"), role, password: fields.text("password") };
        server.ask_then("POST", "api/users", json(&new), move |_| fields.clear());
    })
}

fn row(server: Server, User { id, name, role }: User) -> Vec<AnyView> {
    let path = move || format!("api/users/{id}");
    let set_role =
        form("role", choice("", "role", options(None, Role::all()), &role.to_string()), "Set", move |fields| {
            fields
                .parsed("role")
                .into_iter()
                .for_each(|role| server.ask("PATCH", path(), json(&UserChange::Role(role))));
        });
    let set_password = form("reset", Input::password("", "password").view(), "Set", move |fields| {
        let change = UserChange::Password(fields.text("password"));
        fields.clear();
        server.ask_then("PATCH", path(), json(&change), move |_| server.notices.add("The password is changed.".into()));
    });
    let question = format!("Remove {name}, with their logins and tokens?");
    let remove = button("Remove", move || {
        if is_confirmed(&question) {
            server.ask("DELETE", path(), JsValue::NULL);
        }
    });
    vec![widgets::name(name), set_role, set_password, remove]
}
