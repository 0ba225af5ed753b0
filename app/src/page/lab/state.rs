//! What the evaluation page knows, and how the worker's replies change it.

use leptos::prelude::*;
use prachprint_shared::eval::{Outcome, Plan};
use web_sys::File;

use crate::{
    messages::{
        self, Inspection,
        lab::{Inputs, Job, Origin, Reply, Request, Source},
    },
    page::{Common, link::Link, widgets::Notices},
};

#[derive(Clone, Copy)]
pub struct State {
    pub common: Common,
    link: StoredValue<Option<Link>, LocalStorage>,
    files: StoredValue<Vec<File>, LocalStorage>,
    pub inputs: RwSignal<Inputs>,
    /// Those of the results on show, which the user may since have changed.
    pub studied: StoredValue<Option<(Inputs, Vec<File>)>, LocalStorage>,
    /// While the worker is busy: the share done, and what it is doing.
    pub progress: RwSignal<Option<(f64, String)>>,
    pub outcomes: RwSignal<Vec<Outcome>>,
    pub trained: RwSignal<Vec<File>, LocalStorage>,
    pub inspection: RwSignal<Option<Inspection>>,
    pub notices: Notices,
}

impl State {
    pub fn new(common: Common) -> Self {
        let inputs = Inputs {
            generation: 0,
            sources: Vec::new(),
            models: Vec::new(),
            cell_file: None,
            server_cell: None,
            per_device: None,
        };
        Self {
            common,
            link: StoredValue::new_local(None),
            files: StoredValue::new_local(Vec::new()),
            inputs: RwSignal::new(inputs),
            studied: StoredValue::new_local(None),
            progress: RwSignal::default(),
            outcomes: RwSignal::default(),
            trained: RwSignal::new_local(Vec::new()),
            inspection: RwSignal::default(),
            notices: Notices::new(),
        }
    }

    /// Sorts files by their endings. Both files of a pair make one recording.
    pub fn add_files(self, files: Vec<File>, for_testing: bool) {
        let mut inputs = self.inputs.write();
        inputs.generation += 1;
        for file in files {
            let name = file.name();
            self.files.update_value(|known| {
                known.retain(|known| known.name() != name);
                known.push(file);
            });
            match name.rsplit_once('.') {
                Some((_, "safetensors")) if inputs.models.contains(&name) => {}
                Some((_, "safetensors")) => inputs.models.push(name),
                Some((_, "toml" | "conf" | "yml" | "yaml")) => inputs.cell_file = Some(name),
                parts => {
                    let origin = Origin::File(if let Some((stem, "sigmf-data")) = parts {
                        format!("{stem}.sigmf-meta")
                    } else {
                        name
                    });
                    if inputs.sources.iter().all(|source| source.origin != origin) {
                        inputs.sources.push(Source::new(origin, for_testing));
                    }
                }
            }
        }
    }

    pub fn run(self, plan: Plan, per_device: Option<usize>) {
        let server_cell = self.common.server.status.get_untracked().map(|status| status.cell);
        self.studied.set_value(Some((
            Inputs { server_cell, per_device, ..self.inputs.get_untracked() },
            self.files.get_value(),
        )));
        self.outcomes.set(Vec::new());
        self.trained.set(Vec::new());
        self.inspection.set(None);
        self.notices.0.set(Vec::new());
        self.progress.set(Some((0.0, "starting".into())));
        self.send(Job::Run(plan));
    }

    pub fn send(self, job: Job) {
        let Some((inputs, files)) = self.studied.get_value() else { return };
        let request = messages::Request::Lab(Box::new(Request { inputs, job }));
        self.link.update_value(|link| {
            link.get_or_insert_with(|| Link::spawn(move |reply, files| self.receive(reply, files)))
                .send(&request, &files)
        });
    }

    /// The results so far stay.
    pub fn cancel(self) {
        self.link.set_value(None);
        self.progress.set(None);
        self.notices.add("Cancelled: any results below are only a part of the study.".into());
    }

    fn receive(self, reply: messages::Reply, files: Vec<File>) {
        match reply {
            messages::Reply::Failed(text) => {
                self.notices.add(text);
                self.progress.set(None);
            }
            messages::Reply::Inspection(inspection) => self.inspection.set(Some(inspection)),
            messages::Reply::Lab(Reply::Progress { share, what }) => self.progress.set(Some((share, what))),
            messages::Reply::Lab(Reply::Warning(text)) => self.notices.add(text),
            messages::Reply::Lab(Reply::Outcome(outcome)) => self.outcomes.write().push(*outcome),
            messages::Reply::Lab(Reply::Model) => self.trained.write().extend(files),
            messages::Reply::Lab(Reply::Finished) => self.progress.set(None),
            messages::Reply::Ready | messages::Reply::Live(_) => {}
        }
    }
}
