//! Reads the user's recordings and runs a study on them, as `prachprint evaluate` does.

use std::cell::{Cell as Slot, RefCell};

use anyhow::{Context, Result};
use prachprint_shared::{
    cell::{self, Cell},
    eval::{Dataset, Event, Plan, Study},
    features::Extractor,
    recording::{self, Options, Recorded},
    sim::{self, Air, Sitting},
    wire::Frame,
};
use web_sys::File;

use super::{
    files::{Dropped, read_at_most, read_model},
    report,
};
use crate::{
    http,
    messages::{
        self, file_of,
        lab::{Inputs, Job, Origin, Reply, Request, Source},
    },
};

const PROGRESS_MS: f64 = 100.0;

thread_local! {
    /// Kept from one job to the next while the inputs stay the same.
    static LOADED: RefCell<Option<(Inputs, Dataset)>> = RefCell::default();
    static LAST_PROGRESS_MS: Slot<f64> = Slot::default();
}

fn tell(reply: Reply, files: &[File]) {
    super::reply(messages::Reply::Lab(reply), files);
}

fn progress(share: f64, what: &str) {
    if js_sys::Date::now() > LAST_PROGRESS_MS.get() + PROGRESS_MS {
        LAST_PROGRESS_MS.set(js_sys::Date::now());
        tell(Reply::Progress { share, what: what.into() }, &[]);
    }
}

pub async fn handle(Request { inputs, job }: Request, files: Vec<File>) -> Result<()> {
    // The store may have grown since the last run.
    let is_stale = matches!(job, Job::Run(_)) && inputs.sources.iter().any(|source| source.origin == Origin::Store);
    let data = match LOADED.take().filter(|(loaded, _)| *loaded == inputs && !is_stale) {
        Some((_, data)) => data,
        None => load(&inputs, &Dropped(&files)).await?,
    };
    let result = match job {
        Job::Run(plan) => run(&data, &plan, &inputs, &Dropped(&files)),
        Job::Inspect { item } => data.items.get(item).context("that burst is no longer loaded").map(|item| {
            let source = &data.sources[item.source];
            let title = format!("{} in {}", data.labels[item.label], source.name);
            super::inspect(title, &Extractor::new(&data.cell), &item.burst, None, source.simulated);
        }),
    };
    LOADED.set(Some((inputs, data)));
    result.map(|()| tell(Reply::Finished, &[]))
}

fn run(data: &Dataset, plan: &Plan, inputs: &Inputs, files: &Dropped) -> Result<()> {
    data.warnings().iter().for_each(|warning| tell(Reply::Warning(warning.clone()), &[]));
    let models = inputs
        .models
        .iter()
        .map(|name| Ok((name.clone(), read_model(files.named(name)?)?)))
        .collect::<Result<Vec<_>>>()?;
    Study { data, plan, models: &models }.run(&progress, &mut |event| match event {
        Event::Outcome(outcome) => tell(Reply::Outcome(outcome), &[]),
        Event::Warning(warning) => tell(Reply::Warning(warning), &[]),
        Event::Model(model) => {
            report(model.to_bytes().map(|bytes| {
                tell(Reply::Model, &[file_of(&format!("{}.safetensors", model.description.method), &bytes)])
            }));
        }
    })
}

async fn load(inputs: &Inputs, files: &Dropped<'_>) -> Result<Dataset> {
    let read_cell = |name: &str| {
        Cell::parse(
            name,
            &String::from_utf8(read_at_most(files.named(name)?, cell::MAX_FILE_BYTES)?)
                .context("it is not UTF-8 text")?,
        )
    };
    let cell = match &inputs.cell_file {
        Some(name) => read_cell(name).with_context(|| format!("cannot use the cell file {name}"))?,
        None => inputs.server_cell.clone().unwrap_or_else(Cell::reference),
    };
    let mut data = Dataset::new(&cell, Dataset::USUAL_MOST_EACH);
    // A browser gives a worker 4 GB at most, and a fingerprint with its burst takes 35 kB.
    (data.first_each, data.most_in_all) = (inputs.per_device, 30_000);
    for source in &inputs.sources {
        add(&mut data, source, files).await.with_context(|| source.name())?;
    }
    Ok(data)
}

async fn add(data: &mut Dataset, source: &Source, files: &Dropped<'_>) -> Result<()> {
    let (name, for_testing) = (source.name(), source.for_testing);
    match source.origin {
        Origin::File(ref file) => {
            data.read(&name, for_testing, recording::open(files, file, &options(source)?)?, |share| {
                progress(share, &name)
            })
        }
        Origin::Simulated { handsets, bursts_each, first_day } => {
            let air = Air::new(&data.cell, sim::usual_tuning(&data.cell, 20e6))?;
            let sitting = Sitting {
                days: first_day..first_day + 3,
                ..Sitting::new(air, sim::fleet(sim::DEMONSTRATION_FLEET, handsets), bursts_each, 1)
            };
            let bursts = sitting.bursts().enumerate().map(|(index, burst)| {
                progress(index as f64 / sitting.burst_count() as f64, "simulating");
                burst
            });
            data.take(&name, for_testing, true, bursts, sitting.burst_count())
        }
        Origin::Store => {
            let (bursts, simulated) = stored_bursts(&data.cell).await?;
            data.take(&name, for_testing, simulated, bursts.into_iter(), 0)
        }
    }
}

fn options(source: &Source) -> Result<Options> {
    let typed = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let hertz = |text: &str| typed(text).map(|text| recording::parse_hertz(&text)).transpose();
    Ok(Options {
        rate_hz: hertz(&source.rate).context("the rate")?,
        centre_hz: hertz(&source.centre).context("the centre")?,
        datatype: typed(&source.datatype).map(|name| name.parse()).transpose()?,
        label: typed(&source.label),
        ..Options::default()
    })
}

/// With whether any is simulated.
async fn stored_bursts(cell: &Cell) -> Result<(Vec<Recorded>, bool)> {
    let (mut bursts, mut simulated, mut after) = (Vec::new(), false, 0);
    loop {
        let (page, count) = (http::get(&format!("api/bursts/labelled?after={after}")).await?, bursts.len());
        let mut frames = &page[..];
        while !frames.is_empty() {
            match Frame::decode(&mut frames)? {
                Frame::Hello(hello) => {
                    anyhow::ensure!(
                        hello.cell.preambles() == cell.preambles(),
                        "they are of another cell, {}",
                        hello.cell
                    );
                    simulated |= hello.simulated;
                }
                Frame::Burst(streamed) => {
                    streamed.burst.check(cell)?;
                    after = streamed.id;
                    bursts.push(Recorded {
                        burst: streamed.burst,
                        label: streamed.label,
                        time_s: Some(streamed.time_s),
                    });
                }
                Frame::Skipped { .. } => {}
            }
        }
        if bursts.len() == count {
            anyhow::ensure!(count > 0, "the server holds none: serve a labelled recording first");
            return Ok((bursts, simulated));
        }
    }
}
