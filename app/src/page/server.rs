//! Asks the server for its status every second.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use prachprint_shared::wire::Status;

use crate::http;

#[derive(Clone, Copy)]
pub struct Server {
    /// The last that was heard.
    pub status: RwSignal<Option<Status>>,
    pub is_answering: RwSignal<bool>,
    /// It never answered: the page comes from static hosting.
    pub is_absent: RwSignal<bool>,
}

impl Server {
    pub fn watch() -> Self {
        let server =
            Self { status: RwSignal::new(None), is_answering: RwSignal::new(true), is_absent: RwSignal::new(false) };
        server.poll();
        server
    }

    fn poll(self) {
        spawn_local(async move {
            let status =
                http::get("api/status").await.ok().and_then(|body| serde_json::from_slice::<Status>(&body).ok());
            self.is_answering.set(status.is_some());
            match status {
                Some(status) => self.status.set(Some(status)),
                None if self.status.with_untracked(Option::is_none) => return self.is_absent.set(true),
                None => {}
            }
            set_timeout(move || self.poll(), Duration::from_secs(1));
        });
    }

    /// A part of the status, which wakes its readers only when it changes.
    pub fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&Status) -> T + Send + Sync + 'static,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| self.status.with(|status| status.as_ref().map(&read)))
    }
}
