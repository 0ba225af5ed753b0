//! Messages of the live view.

use prachprint_shared::{
    burst::Detection,
    model::Description,
    verdict::{Card, Judgement, Who},
};
use serde::{Deserialize, Serialize};

/// The bursts that the list shows.
pub const MOST_ROWS: usize = 100;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Judge the stream from its start. The files are the model and then the candidate, as far as there are any.
    Watch {
        has_model: bool,
    },
    Inspect {
        burst_id: u64,
    },
    ExportVerdicts,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// All that came before is void.
    Restarted {
        model: Option<Box<Description>>,
    },
    Connected(bool),
    Notice(String),
    News(News),
    Cards {
        cards: Vec<Card>,
        /// SVG for the cards that have a newer burst.
        thumbnails: Vec<(Who, String)>,
    },
    /// The file is for the user to keep.
    Exported,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// Known, unknown and unsure.
    pub verdicts: [u64; 3],
    pub disagreements: u64,
    pub skipped: u64,
    /// From samples to verdicts.
    pub judging_ms: f64,
}

#[derive(Serialize, Deserialize)]
pub struct News {
    /// New ones, newest first: the latest, and the latest on which the candidate disagrees.
    pub rows: Vec<Row>,
    pub disagreements: Vec<Row>,
    pub totals: Totals,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: u64,
    pub time_s: f64,
    pub label: Option<String>,
    pub detection: Detection,
    pub judgement: Judgement,
    pub who: Option<Who>,
    pub candidate: Option<Judgement>,
}

impl Row {
    pub fn is_disputed(&self) -> bool {
        self.candidate
            .as_ref()
            .is_some_and(|other| (other.verdict, other.named()) != (self.judgement.verdict, self.judgement.named()))
    }
}
