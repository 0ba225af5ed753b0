//! The tabs, who is logged in, and the theme.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::{Common, Contact, Tab, forms::button, widgets::ThemeChoice};

#[component]
pub fn Header(common: Common) -> impl IntoView {
    let server = common.server;
    let counted = server.part(|status| status.open_alerts);
    let open_alerts = move || counted.get().filter(|count| *count > 0);
    Effect::new(move || {
        document().set_title(&open_alerts().map_or("prachprint".into(), |count| format!("({count}) prachprint")))
    });
    let link = move |tab: Tab| {
        let count = move || {
            open_alerts().filter(|_| tab == Tab::Alerts).map(|count| {
                view! {
                    " "
                    <span class="count">{count}</span>
                }
            })
        };
        view! {
            <a
                id=format!("tab-{}", tab.name())
                href=format!("#{}", tab.name())
                aria-current=move || common.shows(tab).then_some("page")
                hidden=move || tab != Tab::Lab && server.is_absent()
            >
                {tab.title()}
                {count}
            </a>
        }
    };
    let you = server.part(|status| status.you.clone());
    // Reloading leaves nothing private in the page.
    let log_out = move || server.ask_then("DELETE", "api/login", JsValue::NULL, |_| drop(location().reload()));
    let account = move || {
        let you = you.get()?;
        Some(view! {
            <span id="you">
                <bdi>{you.name?}</bdi>
                {format!(" ({}) ", you.role)}
                {button("Log out", log_out)}
            </span>
        })
    };
    let wants_login = move || server.contact.get() == Contact::WantsLogin;
    view! {
        <header>
            <h1>"prachprint"</h1>
            <nav aria-label="Views" hidden=wants_login>
                {Tab::ALL.map(link)}
            </nav>
            <span class="controls">
                <span hidden=wants_login>{account}</span>
                <ThemeChoice />
            </span>
        </header>
    }
}
