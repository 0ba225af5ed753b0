//! Takes a cell's bursts in order, and gives each its verdict. The server and the browser run this same code.

use anyhow::Result;

use super::{Card, Heard, Judgement, Reason, Verdict, Who, reception_fault, roster::Roster};
use crate::{burst::Burst, cell::Cell, features::Extractor, model::Model};

pub struct Ruling {
    /// Rests on this burst alone.
    pub judgement: Judgement,
    /// The card that the burst went to, if it was received well enough to go to one.
    pub who: Option<Who>,
}

pub struct Judge {
    extractor: Extractor,
    model: Option<Model>,
    roster: Roster,
}

impl Judge {
    /// Refuses a model that does not fit the cell.
    pub fn new(cell: &Cell, model: Model) -> Result<Self> {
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
        self.model.as_ref()
    }

    pub fn cards(&self) -> Vec<Card> {
        self.model.as_ref().map_or_else(Vec::new, |model| self.roster.cards(&model.description.labels))
    }

    /// The verdict on one burst, leaving the cards as they are.
    pub fn judgement(&self, burst: &Burst) -> Result<Judgement> {
        let Some(model) = &self.model else { return Ok(Judgement::new(reception_fault(&burst.detection, None), None)) };
        let features = self.extractor.features(model.description.method.features(), burst);
        Ok(model.judge(&burst.detection, &features)?.0)
    }

    pub fn rule(&mut self, burst: &Burst, heard: Heard) -> Result<Ruling> {
        let Some(model) = &self.model else { return Ok(Ruling { judgement: self.judgement(burst)?, who: None }) };
        let features = self.extractor.features(model.description.method.features(), burst);
        let (judgement, scores) = model.judge(&burst.detection, &features)?;
        let (labels, roster) = (&model.description.labels, &mut self.roster);
        let who = match (judgement.verdict, judgement.reason, scores, model.gallery().zip(model.novelty_threshold())) {
            (Verdict::Unknown, _, Some(scores), Some((gallery, threshold))) => {
                let probe = gallery.probe(features.fingerprint()?);
                let group = roster.strangers.unknown(
                    gallery,
                    &probe,
                    scores.closest(),
                    threshold,
                    scores.novelty - threshold,
                )?;
                Some(roster.add_stranger(group, heard))
            }
            (_, None | Some(Reason::Ambiguous), Some(scores), _) => {
                roster.strangers.known(scores.closest(), model.description.false_alarm_rate);
                Some(roster.add_enrolled(labels, &scores, heard))
            }
            _ => None,
        };
        Ok(Ruling { judgement, who })
    }
}
