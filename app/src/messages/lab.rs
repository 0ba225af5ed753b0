//! Messages of the page that evaluates models. Each request comes with all of the user's files.

use prachprint_shared::{
    cell::Cell,
    eval::{Outcome, Plan},
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub inputs: Inputs,
    pub job: Job,
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    Run(Plan),
    Inspect { item: usize },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// Changes whenever a file is added, which may have the name of one that it replaces.
    pub generation: u32,
    pub sources: Vec<Source>,
    /// Files' names.
    pub models: Vec<String>,
    pub cell_file: Option<String>,
    /// Used if there is no cell file. With neither, it is the reference cell.
    pub server_cell: Option<Cell>,
    pub per_device: Option<usize>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub origin: Origin,
    pub for_testing: bool,
    /// As the user typed them; empty where the recording's own hold.
    pub label: String,
    pub rate: String,
    pub datatype: String,
    pub centre: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    File(String),
    Store,
    Simulated { handsets: usize, bursts_each: usize, first_day: u32 },
}

impl Source {
    pub fn new(origin: Origin, for_testing: bool) -> Self {
        Self {
            origin,
            for_testing,
            label: String::new(),
            rate: String::new(),
            datatype: String::new(),
            centre: String::new(),
        }
    }

    pub fn name(&self) -> String {
        match &self.origin {
            Origin::File(name) => name.clone(),
            Origin::Store => "the server's labelled bursts".into(),
            Origin::Simulated { handsets, bursts_each, first_day } => {
                format!("{handsets} simulated handsets, {bursts_each} bursts each, from day {first_day}")
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress {
        share: f64,
        what: String,
    },
    Warning(String),
    Outcome(Box<Outcome>),
    /// The file is a model that was just trained.
    Model,
    Finished,
}
