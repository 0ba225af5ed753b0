//! `prachprint identify`.

use std::{path::PathBuf, sync::mpsc, thread};

use anyhow::Result;
use prachprint_shared::{
    cell::Cell,
    model::check_false_alarm_rate,
    recording::Recorded,
    verdict::{Judge, Reason},
};
use rayon::prelude::*;

use super::{detect, listing::Listing};
use crate::{input::load_model, output::warn};

/// Bursts that may wait for their verdicts.
const BACKLOG: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `prachprint train`
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// The share of enrolled handsets' bursts that may be called unknown [default: the model's]
    #[arg(long, value_name = "RATE")]
    false_alarm_rate: Option<f64>,
    #[command(flatten)]
    detection: detect::Args,
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let mut model = load_model(&self.model, cell)?;
        model.description.false_alarm_rate = self.false_alarm_rate.unwrap_or(model.description.false_alarm_rate);
        check_false_alarm_rate(model.description.false_alarm_rate)?;
        let model_is_simulated = model.description.provenance.simulated;
        let judge = Judge::new(cell, model)?;
        let (sender, waiting) = mpsc::sync_channel::<(Recorded, bool)>(BACKLOG);
        let (detect::Args { recording, input, json }, cell) = (self.detection, cell.clone());
        let reader = thread::spawn(move || {
            input.for_bursts(&recording, &cell, |bursts, simulated| {
                bursts.into_iter().try_for_each(|burst| Ok(sender.send((burst, simulated))?))
            })
        });
        let (mut listing, mut clipped, mut any_real) = (Listing::new(json), 0, false);
        while let Ok(first) = waiting.recv() {
            let batch: Vec<_> = [first].into_iter().chain(waiting.try_iter().take(BACKLOG)).collect();
            let judgements =
                batch.par_iter().map(|(recorded, _)| judge.judgement(&recorded.burst)).collect::<Result<Vec<_>>>()?;
            for ((recorded, simulated), judgement) in batch.iter().zip(judgements) {
                clipped += usize::from(judgement.reason == Some(Reason::Clipped));
                any_real |= !simulated;
                listing.print(recorded, Some(&judgement), *simulated)?;
            }
        }
        reader.join().expect("the reader does not panic")?;
        if clipped > 0 {
            warn(format!("{clipped} bursts are clipped. {}", Reason::Clipped.advice()));
        }
        if model_is_simulated && any_real {
            warn("the model was trained on simulated handsets");
        }
        listing.finish();
        Ok(())
    }
}
