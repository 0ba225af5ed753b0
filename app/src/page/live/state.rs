//! What the live view knows, and how the worker's replies change it.

use std::collections::HashMap;

use leptos::{prelude::*, task::spawn_local};
use prachprint_shared::{
    model::Description,
    verdict::{Card, Who},
};
use web_sys::File;

use super::{record::Record, rows::Rows};
use crate::{
    http,
    messages::{
        self, Inspection, file_of,
        live::{News, Reply, Request, Totals},
    },
    page::{Common, browser::download, link::Link},
};

#[derive(Clone, Copy)]
pub struct State {
    pub common: Common,
    link: StoredValue<Option<Link>, LocalStorage>,
    /// `None` until the server's answer has come; then its model, if it has one.
    deployed: RwSignal<Option<Option<File>>, LocalStorage>,
    /// A model that the user picked, which this page uses instead.
    pub own_model: RwSignal<Option<File>, LocalStorage>,
    pub model: RwSignal<Option<Description>>,
    pub is_connected: RwSignal<bool>,
    pub cards: RwSignal<Vec<Card>>,
    pub thumbnails: RwSignal<HashMap<Who, String>>,
    pub(super) rows: RwSignal<Rows>,
    pub(super) disagreements: RwSignal<Rows>,
    pub totals: RwSignal<Totals>,
    /// The burst that the user chose; without one, the inspector follows the newest.
    pub chosen: RwSignal<Option<u64>>,
    pub inspection: RwSignal<Option<Inspection>>,
    pub(super) record: RwSignal<Record>,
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
            record: RwSignal::default(),
        };
        state.link.set_value(Some(Link::spawn(move |reply, files| state.receive(reply, files))));
        // Renaming or forgetting a handset changes a version's labels.
        let deployment = common.server.part(|status| Some((status.run.clone(), status.model.clone()?)));
        Effect::new(move || {
            let wanted = deployment.get().flatten();
            spawn_local(async move {
                let fetched = match &wanted {
                    Some((_, model)) => Some(http::get(&format!("api/models/{}", model.id)).await),
                    None => None,
                };
                if deployment.get_untracked().flatten() == wanted {
                    let bytes =
                        fetched.and_then(|bytes| bytes.map_err(|error| state.notify(format!("{error:#}"))).ok());
                    state.deployed.set(Some(bytes.map(|bytes| file_of("deployed.safetensors", &bytes))));
                }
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
    fn model_file(self) -> Option<Option<File>> {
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
        self.common.server.ask_then("PUT", "api/model", file.into(), move |_| self.own_model.set(None));
    }

    pub(super) fn renew_record(self) {
        let (before, rows, cards) =
            (self.record.get_untracked(), self.rows.get_untracked(), self.cards.get_untracked());
        spawn_local(async move {
            let renewed = before.clone().renewed(rows, cards).await;
            // The groups are numbered afresh if the stream has begun again meanwhile.
            renewed
                .filter(|_| self.record.with_untracked(|now| *now == before))
                .into_iter()
                .for_each(|record| self.record.set(record));
        });
    }

    fn notify(self, text: String) {
        self.common.server.notices.add(text);
    }

    fn receive(self, reply: messages::Reply, files: Vec<File>) {
        match reply {
            messages::Reply::Failed(text) | messages::Reply::Live(Reply::Notice(text)) => self.notify(text),
            messages::Reply::Inspection(inspection) => self.inspection.set(Some(inspection)),
            messages::Reply::Live(Reply::Connected(is_connected)) => self.is_connected.set(is_connected),
            messages::Reply::Live(Reply::News(update)) => self.apply(update),
            messages::Reply::Live(Reply::Cards { cards, thumbnails }) => self.show(cards, thumbnails),
            messages::Reply::Live(Reply::Exported) => files.iter().for_each(download),
            messages::Reply::Live(Reply::Restarted { model }) => {
                self.model.set(model.map(|model| *model));
                [self.rows, self.disagreements].iter().for_each(|rows| rows.update(|rows| rows.batches.clear()));
                self.thumbnails.update(HashMap::clear);
                self.totals.set(Totals::default());
                self.chosen.set(None);
                self.inspection.set(None);
                self.record.set(Record::default());
            }
            messages::Reply::Ready | messages::Reply::Lab(_) => {}
        }
    }

    fn apply(self, News { rows, disagreements, totals }: News) {
        for (shown, fresh) in [(self.rows, rows), (self.disagreements, disagreements)] {
            if !fresh.is_empty() {
                shown.update(|shown| shown.add(fresh));
            }
        }
        self.totals.set(totals);
    }

    fn show(self, cards: Vec<Card>, thumbnails: Vec<(Who, String)>) {
        self.thumbnails.update(|shown| {
            shown.extend(thumbnails);
            shown.retain(|who, _| cards.iter().any(|card| card.who == *who));
        });
        self.cards.set(cards);
    }
}
