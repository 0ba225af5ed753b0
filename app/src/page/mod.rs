//! The page: a header, the live view, and the evaluation page.

mod browser;
mod inspector;
mod lab;
mod link;
mod live;
mod server;
mod widgets;

use leptos::prelude::*;
use web_sys::File;

use self::{lab::Lab, live::Live, server::Server};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Live,
    Lab,
}

/// What both views need of each other.
#[derive(Clone, Copy)]
struct Common {
    server: Server,
    tab: RwSignal<Tab>,
    /// A model to run on the stream beside the one in use.
    candidate: RwSignal<Option<File>, LocalStorage>,
}

#[component]
pub fn App() -> impl IntoView {
    let wanted = if location().hash().as_deref() == Ok("#evaluate") { Tab::Lab } else { Tab::Live };
    let common = Common { server: Server::watch(), tab: RwSignal::new(wanted), candidate: RwSignal::new_local(None) };
    let Common { server, tab, .. } = common;
    let shown = move || if server.is_absent.get() { Tab::Lab } else { tab.get() };
    let tab_button = move |own: Tab, name: &'static str, hash: &'static str| {
        let choose = move |_| {
            tab.set(own);
            drop(location().set_hash(hash));
        };
        let is_unavailable = move || own == Tab::Live && server.is_absent.get();
        view! { <button id=format!("tab-{hash}") aria-current=move || (shown() == own).then_some("page") hidden=is_unavailable on:click=choose>{name}</button> }
    };
    let has_server = Memo::new(move |_| server.status.with(Option::is_some));
    view! {
        <header>
            <h1>"prachprint"</h1>
            <nav aria-label="Views">{tab_button(Tab::Live, "Live", "live")} {tab_button(Tab::Lab, "Evaluate", "evaluate")}</nav>
            <widgets::ThemeChoice />
        </header>
        <main>
            <div hidden=move || shown() != Tab::Live>
                <Show when=move || has_server.get()><Live common /></Show>
            </div>
            <div hidden=move || shown() != Tab::Lab><Lab common /></div>
        </main>
    }
}
