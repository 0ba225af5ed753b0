//! The page's view of the server: its status every second, its lists, and the changes that are asked of it.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use prachprint_shared::wire::{Outcome, Role, Status};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use super::widgets::Notices;
use crate::http::{self, Refusal};

const POLL_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Contact {
    Answering,
    Silent,
    WantsLogin,
    /// The page comes from static hosting.
    Absent,
}

#[derive(Clone, Copy)]
pub struct Server {
    /// The last that was heard.
    pub status: RwSignal<Option<Status>>,
    pub contact: Memo<Contact>,
    last_contact: RwSignal<Contact>,
    role: Memo<Option<Role>>,
    /// Changes whenever anyone changes anything.
    revision: Memo<Option<(String, u64)>>,
    pub notices: Notices,
}

impl Server {
    pub fn watch() -> Self {
        let (status, last_contact) = (RwSignal::new(None::<Status>), RwSignal::new(Contact::Answering));
        let server = Self {
            status,
            contact: Memo::new(move |_| last_contact.get()),
            last_contact,
            role: Memo::new(move |_| status.with(|status| Some(status.as_ref()?.you.role))),
            revision: Memo::new(move |_| {
                status.with(|status| status.as_ref().map(|now| (now.run.clone(), now.revision)))
            }),
            notices: Notices::new(),
        };
        server.poll();
        server
    }

    fn poll(self) {
        spawn_local(async move {
            self.refresh().await;
            if self.last_contact.get_untracked() != Contact::Absent {
                set_timeout(move || self.poll(), POLL_EVERY);
            }
        });
    }

    async fn refresh(self) {
        let is_first = self.status.with_untracked(Option::is_none);
        let contact = match http::get_json::<Status>("api/status").await {
            Ok(status) => {
                self.status.set(Some(status));
                Contact::Answering
            }
            Err(error) => match error.downcast_ref() {
                Some(Refusal { status: 401, explanation: Some(_) }) => Contact::WantsLogin,
                Some(Refusal { status: 400..500, explanation: None }) if is_first => Contact::Absent,
                // Some hosts answer every path with the page.
                None if is_first && error.is::<serde_json::Error>() => Contact::Absent,
                _ => Contact::Silent,
            },
        };
        self.last_contact.set(contact);
    }

    pub fn is_absent(self) -> bool {
        self.contact.get() == Contact::Absent
    }

    pub fn lets(self, role: Role) -> bool {
        self.role.get() >= Some(role)
    }

    /// A part of the status, which wakes its readers only when it changes.
    pub fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&Status) -> T + Send + Sync + 'static,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| self.status.with(|status| status.as_ref().map(&read)))
    }

    /// What is at `path`, read again when that changes or anyone makes a change.
    pub fn load<T>(self, path: impl Fn() -> String + 'static) -> Memo<Option<T>>
    where
        T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    {
        let (loaded, asked) = (RwSignal::new(None), StoredValue::new(0u64));
        Effect::new(move || {
            self.revision.track();
            asked.update_value(|asked| *asked += 1);
            let (path, own) = (path(), asked.get_value());
            spawn_local(async move {
                match http::get_json::<T>(&path).await {
                    // A later request has overtaken it, or its view has gone.
                    _ if asked.try_get_value() != Some(own) => {}
                    Ok(value) => loaded.set(Some(value)),
                    Err(error)
                        if matches!(
                            error.downcast_ref(),
                            Some(Refusal { status: 400 | 402.., explanation: Some(_) })
                        ) =>
                    {
                        self.notices.add(sentence(&error));
                    }
                    Err(_) => {}
                }
            });
        });
        Memo::new(move |_| loaded.get())
    }

    /// What is at `path`, read again with every status.
    pub fn follow<T>(self, path: impl Fn() -> String + 'static) -> Memo<Option<T>>
    where
        T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
    {
        self.load(move || {
            self.status.track();
            path()
        })
    }

    /// Asks for a change. Its notes, or why it was refused, become notices.
    pub fn ask(self, method: &'static str, path: impl Into<String>, body: JsValue) {
        self.ask_then(method, path, body, |_| {});
    }

    /// `then` gets the answer, if it is a success.
    pub fn ask_then(
        self,
        method: &'static str,
        path: impl Into<String>,
        body: JsValue,
        then: impl FnOnce(&[u8]) + 'static,
    ) {
        self.exchange(method, path.into(), body, Box::new(then));
    }

    fn exchange(self, method: &'static str, path: String, body: JsValue, then: Box<Sequel>) {
        self.notices.0.set(Vec::new());
        spawn_local(async move {
            match http::send(method, &path, &body).await {
                Ok(answer) => {
                    let Outcome { notes } = serde_json::from_slice(&answer).unwrap_or_default();
                    notes.into_iter().for_each(|note| self.notices.add(note));
                    then(&answer);
                }
                Err(error) => self.notices.add(sentence(&error)),
            }
            self.refresh().await;
        });
    }
}

type Sequel = dyn FnOnce(&[u8]);

fn sentence(error: &anyhow::Error) -> String {
    format!("That did not work: {error:#}.")
}
