//! The page: a header, and one view at a time.

mod alerts;
mod browser;
mod forms;
mod handsets;
mod header;
mod history;
mod inspector;
mod lab;
mod link;
mod live;
mod login;
mod models;
mod people;
mod route;
mod server;
mod setup;
mod stored;
mod widgets;

use leptos::prelude::*;
use web_sys::File;

use self::{
    route::{Route, Tab},
    server::{Contact, Server},
};

/// What the views need of each other.
#[derive(Clone, Copy)]
struct Common {
    server: Server,
    route: Memo<Route>,
    /// A model to run on the stream beside the one in use.
    candidate: RwSignal<Option<File>, LocalStorage>,
}

impl Common {
    fn shows(self, tab: Tab) -> bool {
        self.route.get().tab == tab
    }
}

#[component]
pub fn App() -> impl IntoView {
    let (server, wanted) = (Server::watch(), Route::follow());
    let route = Memo::new(move |_| if server.is_absent() { Route { tab: Tab::Lab, id: None } } else { wanted.get() });
    let common = Common { server, route, candidate: RwSignal::new_local(None) };
    let has_server = Memo::new(move |_| server.status.with(Option::is_some));
    let wants_login = move || server.contact.get() == Contact::WantsLogin;
    view! {
        <header::Header common />
        <main>
            {server.notices.view()} {move || wants_login().then(|| login::form(server))}
            // A login that expires hides the views, and loses none of the work in them.
            <div hidden=wants_login>
                {move || {
                    (server.contact.get() == Contact::Silent)
                        .then(|| {
                            view! {
                                <p class="notice fault" id="no-answer" role="alert">
                                    "The server is not answering, so what is shown is out of date. Trying again."
                                </p>
                            }
                        })
                }} {move || has_server.get().then(|| served_views(common))} <div hidden=move || !common.shows(Tab::Lab)>
                    <lab::Lab common />
                </div>
            </div>
        </main>
    }
}

/// The live view goes on judging while it is hidden. The others are made when they are opened.
fn served_views(common: Common) -> AnyView {
    let (server, state) = (common.server, untrack(|| live::State::start(common)));
    let other = move || {
        let route = common.route.get();
        state.chosen.set(None);
        untrack(|| match route {
            Route { tab: Tab::Alerts, .. } => alerts::page(state),
            Route { tab: Tab::Handsets, id: None } => handsets::list(server),
            Route { tab: Tab::Handsets, id: Some(id) } => handsets::page(state, id),
            Route { tab: Tab::History, .. } => history::page(state, None),
            Route { tab: Tab::Models, .. } => models::page(server),
            Route { tab: Tab::Setup, .. } => setup::page(server),
            Route { tab: Tab::People, .. } => people::page(server),
            Route { tab: Tab::Live | Tab::Lab, .. } => ().into_any(),
        })
    };
    view! {
        {alerts::banner(common)}
        <div hidden=move || !common.shows(Tab::Live)>
            <live::Live state />
        </div>
        {other}
    }
    .into_any()
}
