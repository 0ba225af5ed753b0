//! The login form.

use leptos::prelude::*;
use prachprint_shared::wire::Login;

use super::{
    Server,
    forms::{self, Input},
    widgets::panel,
};
use crate::http::json;

pub fn form(server: Server) -> AnyView {
    let inputs = (
        Input::text("Name", "name").completed_as("username").view(),
        Input::password("Password", "password").completed_as("current-password").view(),
    );
    let form = forms::form("login", inputs.into_any(), "Log in", move |fields| {
        server.ask("POST", "api/login", json(&Login { name: fields.text("name"), password: fields.text("password") }));
    });
    view! { <div class="login">{panel("Log in", form)}</div> }.into_any()
}
