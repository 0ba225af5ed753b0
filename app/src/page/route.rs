//! Which view is on show. It is in the address's fragment, so links and the back button work under any path.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Live,
    Alerts,
    Handsets,
    History,
    Models,
    Setup,
    People,
    Lab,
}

impl Tab {
    pub const ALL: [Self; 8] =
        [Self::Live, Self::Alerts, Self::Handsets, Self::History, Self::Models, Self::Setup, Self::People, Self::Lab];

    pub fn title(self) -> &'static str {
        ["Live", "Alerts", "Handsets", "History", "Models", "Setup", "People", "Evaluate"][self as usize]
    }

    pub fn name(self) -> String {
        self.title().to_ascii_lowercase()
    }

    pub fn open(self) {
        drop(location().set_hash(&self.name()));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Route {
    pub tab: Tab,
    /// Of the handset whose page it is.
    pub id: Option<u64>,
}

impl Route {
    pub fn follow() -> ReadSignal<Self> {
        let (route, set_route) = signal(Self::current());
        window_event_listener(leptos::ev::hashchange, move |_| set_route.set(Self::current()));
        route
    }

    fn current() -> Self {
        let hash = location().hash().unwrap_or_default();
        let mut parts = hash.trim_start_matches('#').split('/');
        let name = parts.next().unwrap_or_default();
        let tab = Tab::ALL.into_iter().find(|tab| tab.name() == name).unwrap_or(Tab::Live);
        Self { tab, id: parts.next().and_then(|id| id.parse().ok()) }
    }
}
