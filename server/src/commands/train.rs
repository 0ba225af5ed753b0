//! `prachprint train`, and the options that it shares with `evaluate`.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use prachprint_shared::{
    cell::Cell,
    eval::{Dataset, Plan, Workbench, held_out, table::percent},
    model::{DEFAULT_FALSE_ALARM_RATE, Method, check_false_alarm_rate},
    time,
};

use crate::{
    input::LabelledArgs,
    output::{Bar, NewFile, printable, warn},
};

/// Held-out accuracy under this is worth a warning.
const POOR_ACCURACY: f64 = 0.9;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the model, a safetensors file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How handsets are told apart. Only the default method can tell strangers
    #[arg(long, value_name = "NAME", default_value_t, value_parser = method_parser())]
    method: Method,
    #[command(flatten)]
    training: TrainingArgs,
    #[command(flatten)]
    recordings: LabelledArgs,
}

pub fn method_parser() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::all().map(Method::name)).try_map(|name| name.parse::<Method>())
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct TrainingArgs {
    /// Train on each handset's first N bursts
    #[arg(long, value_name = "N")]
    per_device: Option<NonZeroUsize>,
    /// Keep at most N bursts of a handset from each recording, evenly spread
    #[arg(long, value_name = "N", default_value_t = Dataset::USUAL_MOST_EACH)]
    max_bursts: usize,
    /// The share of enrolled handsets' bursts that may be called unknown
    #[arg(long, value_name = "RATE", default_value_t = DEFAULT_FALSE_ALARM_RATE)]
    false_alarm_rate: f64,
    /// A network's passes over its bursts [default: 10, and up to 30 where they are few]
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    /// The same seed gives the same result
    #[arg(long, default_value_t = Plan::default().seed)]
    seed: u64,
}

impl TrainingArgs {
    pub fn plan(&self) -> Result<Plan> {
        check_false_alarm_rate(self.false_alarm_rate)?;
        Ok(Plan {
            seed: self.seed,
            epochs: self.epochs.map(usize::from),
            false_alarm_rate: self.false_alarm_rate,
            ..Plan::default()
        })
    }

    pub fn empty_dataset(&self, cell: &Cell) -> Dataset {
        let mut data = Dataset::new(cell, self.max_bursts);
        data.first_each = self.per_device.map(usize::from);
        data
    }
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let (plan, out) = (self.training.plan()?, NewFile::create(&self.out)?);
        let mut data = self.training.empty_dataset(cell);
        self.recordings.add_to(&mut data)?;

        let (bench, items, bar) = (Workbench::new(&data, self.method.features()), data.side(false), Bar::new());
        bench.extract(&items, &|share| bar.show(share, "features"));
        let mut trained =
            bench.train(self.method, &items, &data.true_labels(), &plan, &|share| bar.show(share, "training"))?;
        trained.model.description.provenance.made_s = Some(time::now_s());
        out.finish(&trained.model.to_bytes()?)?;
        let check = held_out(&bench, &trained, &plan, &|share| bar.show(share, "training again, to hold bursts out"))?;
        drop(bar);

        trained.warnings.iter().for_each(warn);
        let description = &trained.model.description;
        let simulated = if data.is_simulated() { " simulated" } else { "" };
        let handsets = printable(&description.labels.join(", "));
        println!(
            "Wrote {}: method {}, from {}{simulated} bursts of {handsets}",
            self.out.display(),
            self.method,
            description.provenance.bursts
        );
        if description.labels.len() == 1 {
            println!("One handset cannot be taken for another, so there is no held-out accuracy");
            return Ok(());
        }
        let Some(trial) = check else {
            warn("there are too few bursts to hold any out, so the model's accuracy is not known");
            return Ok(());
        };
        println!(
            "Held-out accuracy: {} on {}{simulated} bursts, held out {}",
            percent(trial.accuracy, trial.interval),
            trial.bursts,
            trial.split
        );
        if trial.accuracy < POOR_ACCURACY {
            warn(
                "that is poor. Enrol more bursts or stronger ones, or compare methods with `prachprint evaluate \
                 --method all`",
            );
        }
        Ok(())
    }
}
