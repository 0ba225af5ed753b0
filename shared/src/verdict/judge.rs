//! Takes a cell's bursts in order, and gives each its verdict. The server and the browser run this same code.

use std::sync::Arc;

use anyhow::Result;

use super::{Card, Heard, Judged, Judgement, Reason, Who, reception_fault, roster::Roster};
use crate::{
    burst::Burst,
    cell::Cell,
    features::{Extractor, Features},
    model::{Model, Scores, gallery::Factors},
};

/// What one burst says by itself. It is most of the work, and bursts can be assessed side by side.
pub struct Assessment {
    pub judgement: Judgement,
    scored: Option<(Features, Scores, Option<Factors>)>,
}

pub struct Ruling {
    /// Rests on this burst alone.
    pub judgement: Judgement,
    /// The card that the burst went to, if it was received well enough to go to one.
    pub who: Option<Who>,
    /// Whether that card is a stranger's, with enough evidence.
    pub is_confirmed_stranger: bool,
}

pub struct Judge {
    extractor: Extractor,
    model: Option<Arc<Model>>,
    roster: Roster,
}

impl Judge {
    /// Refuses a model that does not fit the cell.
    pub fn new(cell: &Cell, model: impl Into<Arc<Model>>) -> Result<Self> {
        let model = model.into();
        model.description.check_fits(cell)?;
        Ok(Self { model: Some(model), ..Self::without_model(cell) })
    }

    /// It is unsure of every burst.
    pub fn without_model(cell: &Cell) -> Self {
        Self { extractor: Extractor::new(cell), model: None, roster: Roster::default() }
    }

    pub fn extractor(&self) -> &Extractor {
        &self.extractor
    }

    pub fn model(&self) -> Option<&Model> {
        self.model.as_deref()
    }

    pub fn cards(&self) -> Vec<Card> {
        self.model().map_or_else(Vec::new, |model| self.roster.cards(&model.description.labels))
    }

    /// The highest number that a stranger has had. New ones get higher numbers.
    pub fn last_stranger(&mut self) -> &mut u32 {
        &mut self.roster.strangers.last_id
    }

    pub fn assess(&self, burst: &Burst) -> Result<Assessment> {
        let Some(model) = &self.model else {
            let judgement = Judgement::new(reception_fault(&burst.detection, None), None);
            return Ok(Assessment { judgement, scored: None });
        };
        let features = self.extractor.features(model.description.method.features(), burst);
        let Judged { judgement, scores, factors } = model.judge(&burst.detection, &features)?;
        Ok(Assessment { judgement, scored: scores.map(|scores| (features, scores, factors)) })
    }

    /// The verdict on one burst, leaving the cards as they are.
    pub fn judgement(&self, burst: &Burst) -> Result<Judgement> {
        Ok(self.assess(burst)?.judgement)
    }

    pub fn rule(&mut self, burst: &Burst, heard: Heard) -> Result<Ruling> {
        self.enter(self.assess(burst)?, heard, None)
    }

    /// Puts a burst on its card. One that an earlier judge gave to a `stranger` is that stranger's, if it is unknown.
    pub fn enter(&mut self, assessment: Assessment, heard: Heard, stranger: Option<u32>) -> Result<Ruling> {
        let mut ruling = Ruling { judgement: assessment.judgement, who: None, is_confirmed_stranger: false };
        let Some((model, (features, scores, factors))) = self.model.as_ref().zip(assessment.scored) else {
            return Ok(ruling);
        };
        let roster = &mut self.roster;
        match (factors, ruling.judgement.reason, model.gallery().zip(model.novelty_threshold())) {
            (Some(factors), _, Some((gallery, threshold))) => {
                let probe = gallery.probe_again(features.fingerprint()?, factors);
                let group = roster.strangers.unknown(gallery, &probe, &scores, threshold, stranger)?;
                ruling.is_confirmed_stranger = group.is_confirmed();
                let number = group.id;
                ruling.who = Some(roster.add_stranger(number, heard));
            }
            (_, None | Some(Reason::Ambiguous), _) => {
                roster.strangers.known(scores.closest(), model.description.false_alarm_rate);
                ruling.who = Some(roster.add_enrolled(&model.description.labels, &scores, heard));
            }
            _ => {}
        }
        Ok(ruling)
    }
}
