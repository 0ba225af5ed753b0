//! What the live view knows, and how the worker's replies change it.

use std::collections::{HashMap, VecDeque};

use leptos::{prelude::*, task::spawn_local};
use prachprint_shared::{
    model::Description,
    verdict::{Card, Who},
};
use web_sys::File;

use crate::{
    http,
    messages::{
        self, Inspection, file_of,
        live::{MOST_ROWS, News, Reply, Request, Row, Totals},
    },
    page::{Common, browser::download, link::Link, widgets::Notices},
};

#[derive(Clone, Copy)]
pub struct State {
    pub common: Common,
    link: StoredValue<Option<Link>, LocalStorage>,
    /// `None` until the server's answer has come; then its model, if it has one.
    deployed: RwSignal<Option<Option<File>>, LocalStorage>,
    /// A model that the user picked or edited, which this page uses instead.
    pub own_model: RwSignal<Option<File>, LocalStorage>,
    pub model: RwSignal<Option<Description>>,
    pub is_connected: RwSignal<bool>,
    pub cards: RwSignal<Vec<Card>>,
    pub thumbnails: RwSignal<HashMap<Who, String>>,
    /// Newest first.
    pub rows: RwSignal<VecDeque<Row>>,
    pub disagreements: RwSignal<VecDeque<Row>>,
    pub totals: RwSignal<Totals>,
    /// The burst that the user chose; without one, the inspector follows the newest.
    pub chosen: RwSignal<Option<u64>>,
    pub inspection: RwSignal<Option<Inspection>>,
    pub notices: Notices,
}

impl State {
    pub fn start(common: Common) -> Self {
        let state = Self {
            common,
            link: StoredValue::new_local(None),
            deployed: RwSignal::new_local(None),
            own_model: RwSignal::new_local(None),
            model: RwSignal::default(),
            is_connected: RwSignal::new(true),
            cards: RwSignal::default(),
            thumbnails: RwSignal::default(),
            rows: RwSignal::default(),
            disagreements: RwSignal::default(),
            totals: RwSignal::default(),
            chosen: RwSignal::default(),
            inspection: RwSignal::default(),
            notices: Notices::new(),
        };
        state.link.set_value(Some(Link::spawn(move |reply, files| state.receive(reply, files))));
        let deployment = common.server.part(|status| status.model.as_ref().map(|model| (status.run.clone(), model.id)));
        Effect::new(move || {
            let is_deployed = deployment.get().flatten().is_some();
            spawn_local(async move {
                let bytes = if is_deployed { state.shown_if_failed(http::get("api/model").await) } else { None };
                state.deployed.set(Some(bytes.map(|bytes| file_of("deployed.safetensors", &bytes))));
            });
        });
        Effect::new(move || {
            let Some(model) = state.model_file() else { return };
            let watch = Request::Watch { has_model: model.is_some() };
            state.send(watch, &model.into_iter().chain(common.candidate.get()).collect::<Vec<_>>());
        });
        state
    }

    /// The file in use, once it is known whether there is one.
    pub fn model_file(self) -> Option<Option<File>> {
        self.own_model.get().map(Some).or_else(|| self.deployed.get())
    }

    pub fn send(self, request: Request, files: &[File]) {
        let request = messages::Request::Live(request);
        self.link.with_value(|link| link.iter().for_each(|link| link.send(&request, files)));
    }

    pub fn choose(self, burst_id: u64) {
        self.chosen.set(Some(burst_id));
        self.send(Request::Inspect { burst_id }, &[]);
    }

    /// Has the server judge with the page's own model from now on.
    pub fn deploy(self) {
        let Some(file) = self.own_model.get_untracked() else { return };
        spawn_local(async move {
            if self.shown_if_failed(http::put("api/model", &file).await).is_some() {
                self.deployed.set(Some(Some(file)));
                self.own_model.set(None);
            }
        });
    }

    fn shown_if_failed<T>(self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|error| self.notices.add(format!("{error:#}"))).ok()
    }

    fn receive(self, reply: messages::Reply, mut files: Vec<File>) {
        match reply {
            messages::Reply::Failed(text) | messages::Reply::Live(Reply::Notice(text)) => self.notices.add(text),
            messages::Reply::Inspection(inspection) => self.inspection.set(Some(inspection)),
            messages::Reply::Live(Reply::Connected(is_connected)) => self.is_connected.set(is_connected),
            messages::Reply::Live(Reply::News(update)) => self.apply(update),
            messages::Reply::Live(Reply::Exported) => files.iter().for_each(download),
            messages::Reply::Live(Reply::Edited { notes }) => {
                notes.into_iter().for_each(|note| self.notices.add(note));
                self.own_model.set(files.pop());
            }
            messages::Reply::Live(Reply::Restarted { model }) => {
                self.model.set(model.map(|model| *model));
                [self.rows, self.disagreements].iter().for_each(|rows| rows.update(VecDeque::clear));
                self.thumbnails.update(HashMap::clear);
                self.totals.set(Totals::default());
                self.chosen.set(None);
                self.inspection.set(None);
            }
            messages::Reply::Ready | messages::Reply::Lab(_) => {}
        }
    }

    fn apply(self, News { rows, disagreements, cards, thumbnails, totals }: News) {
        for (shown, fresh) in [(self.rows, rows), (self.disagreements, disagreements)] {
            shown.update(|shown| {
                fresh.into_iter().for_each(|row| shown.push_front(row));
                shown.truncate(MOST_ROWS);
            });
        }
        self.thumbnails.update(|shown| {
            shown.extend(thumbnails);
            shown.retain(|who, _| cards.iter().any(|card| card.who == *who));
        });
        self.cards.set(cards);
        self.totals.set(totals);
    }
}
