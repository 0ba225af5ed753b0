//! `prachprint evaluate`.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    str::FromStr,
};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use prachprint_shared::{
    cell::Cell,
    eval::{Event, Experiment, Outcome, Plan, Study, Trial, report, table},
    model::Method,
};

use super::train::TrainingArgs;
use crate::{
    input::{RecordingArgs, file_name, load_model},
    output::{Bar, NewFile, print_json, print_table, warn},
};

#[derive(clap::Args)]
pub struct Args {
    /// Labelled recordings to train on. LABEL=RECORDING labels a whole file
    #[arg(long, value_name = "RECORDING", num_args = 1.., required_unless_present = "model")]
    train: Vec<String>,
    /// Labelled recordings to test on [default: the last days or recordings of --train, or else a random fifth]
    #[arg(long, value_name = "RECORDING", num_args = 1.., required_unless_present = "train")]
    test: Vec<String>,
    /// Methods to train, with commas between [default: default, unless --model is given]
    #[arg(
        long, value_name = "NAME", value_delimiter = ',', requires = "train",
        value_parser = names_or_all(&Method::all().map(Method::name))
    )]
    method: Vec<String>,
    /// Models that are already trained, to test beside them
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// Experiments to run, with commas between
    #[arg(
        long, value_name = "NAME", value_delimiter = ',', default_value = "train-test",
        value_parser = names_or_all(&Experiment::all().map(Experiment::name))
    )]
    experiment: Vec<String>,
    /// Decide from N bursts of one handset at a time
    #[arg(long, value_name = "N", default_value = "1")]
    fuse: NonZeroUsize,
    /// The random splits of the experiment `repeats`
    #[arg(long, value_name = "N", default_value = "15")]
    repeats: NonZeroU64,
    /// Print one JSON object for each result
    #[arg(long)]
    json: bool,
    /// Also write a self-contained HTML report
    #[arg(long, value_name = "FILE", alias = "html")]
    report: Option<PathBuf>,
    /// Also write the results as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    training: TrainingArgs,
    #[command(flatten)]
    input: RecordingArgs,
}

fn names_or_all(names: &[&'static str]) -> PossibleValuesParser {
    PossibleValuesParser::new(names.iter().copied().chain(["all"]))
}

/// Those of `all` that `names` asks for, once each.
fn chosen<T: FromStr + PartialEq>(all: impl IntoIterator<Item = T>, names: &[String]) -> Vec<T> {
    all.into_iter()
        .filter(|one| names.iter().any(|name| name == "all" || name.parse().is_ok_and(|named: T| named == *one)))
        .collect()
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let plan = Plan {
            methods: if self.method.is_empty() && self.model.is_empty() {
                vec![Method::Default]
            } else {
                chosen(Method::all(), &self.method)
            },
            experiments: chosen(Experiment::all(), &self.experiment),
            repeats: self.repeats.get(),
            fuse: self.fuse.get(),
            ..self.training.plan()?
        };
        let create = |path: &Option<PathBuf>| path.as_deref().map(NewFile::create).transpose();
        let (report_file, csv_file) = (create(&self.report)?, create(&self.csv)?);
        let models =
            self.model.iter().map(|path| Ok((file_name(path), load_model(path, cell)?))).collect::<Result<Vec<_>>>()?;
        let mut data = self.training.empty_dataset(cell);
        self.input.add_to(&mut data, &self.train, false)?;
        self.input.add_to(&mut data, &self.test, true)?;
        let mut warnings = data.warnings();
        warnings.iter().for_each(warn);

        let (bar, mut outcomes, mut printed) = (Bar::new(), Vec::<Outcome>::new(), Ok(()));
        Study { data: &data, plan: &plan, models: &models }.run(
            &|share, what| bar.show(share, what),
            &mut |event| match event {
                Event::Outcome(outcome) => {
                    bar.aside(|| outcome.trial.warnings.iter().for_each(warn));
                    if self.json && printed.is_ok() {
                        printed = bar.aside(|| print_json(&outcome.trial));
                    }
                    outcomes.push(*outcome);
                }
                Event::Warning(warning) => bar.aside(|| warn(warnings.push_mut(warning))),
                Event::Model(_) => {}
            },
        )?;
        drop(bar);

        let trials: Vec<&Trial> = outcomes.iter().map(|outcome| &outcome.trial).collect();
        let sources: Vec<String> = data.sources.iter().map(|source| source.name.clone()).collect();
        report_file
            .into_iter()
            .try_for_each(|file| file.finish(report::document(&outcomes, &sources, &warnings).as_bytes()))?;
        csv_file.into_iter().try_for_each(|file| file.finish(table::to_csv(&trials).as_bytes()))?;
        if self.json { printed } else { print_tables(&trials) }
    }
}

fn print_tables(trials: &[&Trial]) -> Result<()> {
    for experiment in Experiment::all() {
        let own: Vec<&&Trial> = trials.iter().filter(|trial| trial.experiment == experiment).collect();
        let Some(first) = own.first() else { continue };
        print_table(&[
            vec![String::new()],
            vec![format!("{}{}", experiment.title(), if first.simulated { " (simulated)" } else { "" })],
        ])?;
        let rows = [table::HEADINGS.map(String::from)].into_iter().chain(own.iter().map(|trial| trial.cells()));
        print_table(&rows.map(Vec::from).collect::<Vec<_>>())?;
    }
    let main: Vec<&&Trial> = trials.iter().filter(|trial| trial.experiment == Experiment::TrainTest).collect();
    if let Some(best) = main.iter().max_by(|a, b| a.accuracy.total_cmp(&b.accuracy)).filter(|_| main.len() > 1) {
        let is_clear = main.iter().filter(|other| other.interval[1] >= best.interval[0]).count() == 1;
        let doubt = if is_clear { "" } else { ", though its interval overlaps another's" };
        print_table(&[vec![String::new()], vec![format!("Best on these recordings: {}{doubt}", best.subject())]])?;
    }
    Ok(())
}
