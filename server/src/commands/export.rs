//! `prachprint export`: features as a NumPy `.npz` archive.

use std::{io::BufWriter, path::PathBuf};

use anyhow::Result;
use prachprint_shared::{
    cell::Cell,
    eval::{Dataset, Item, Workbench},
    features::{Features, Kind, dctf},
    model::Method,
};

use super::{npz::Archive, train::method_parser};
use crate::{
    input::LabelledArgs,
    output::{Bar, NewFile},
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the archive, which numpy.load reads
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The method whose features to write
    #[arg(long, value_name = "NAME", default_value_t, value_parser = method_parser())]
    method: Method,
    /// Keep at most N bursts of a handset from each recording, evenly spread
    #[arg(long, value_name = "N", default_value_t = Dataset::USUAL_MOST_EACH)]
    max_bursts: usize,
    #[command(flatten)]
    recordings: LabelledArgs,
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let mut out = NewFile::create(&self.out)?;
        let mut data = Dataset::new(cell, self.max_bursts);
        self.recordings.add_to(&mut data)?;
        let (kind, items, bar) = (self.method.features(), data.side(false), Bar::new());
        let bench = Workbench::new(&data, kind);
        bench.extract(&items, &|share| bar.show(share, "features"));
        drop(bar);
        let (labels, examples) = bench.examples(&items, &data.true_labels());

        let mut archive = Archive::new(BufWriter::new(&mut out.file));
        let (count, numbers) = (items.len(), examples[0].features.numbers().len());
        let (datatype, shape) = match kind {
            Kind::OneDctf | Kind::ThreeDctfs => ("|u1", vec![count, numbers / dctf::PIXELS, dctf::SIDE, dctf::SIDE]),
            Kind::Fingerprint | Kind::Samples => ("<c8", vec![count, numbers / 2]),
            Kind::Imbalance => ("<f4", vec![count, numbers]),
        };
        let bytes = |features: &Features| match features {
            Features::Images(pixels) => pixels.clone(),
            _ => features.numbers().iter().flat_map(|number| number.to_le_bytes()).collect(),
        };
        archive.add("features", datatype, &shape, examples.iter().map(|example| bytes(example.features)))?;
        archive.add("label", "<i8", &[count], examples.iter().map(|example| (example.label as i64).to_le_bytes()))?;
        let mut whole = |name, value: fn(&Item) -> i64| {
            archive.add(name, "<i8", &[count], data.items.iter().map(|item| value(item).to_le_bytes()))
        };
        whole("preamble", |item| item.burst.detection.preamble.into())?;
        whole("root", |item| item.burst.detection.root.into())?;
        whole("day", |item| item.day.unwrap_or(-1))?;
        whole("recording", |item| item.source as i64)?;
        let mut real = |name, value: fn(&Item) -> f64| {
            archive.add(name, "<f8", &[count], data.items.iter().map(|item| value(item).to_le_bytes()))
        };
        real("sample", |item| item.burst.detection.sample)?;
        real("snr_db", |item| item.burst.detection.snr_db.into())?;
        real("cfo_hz", |item| item.burst.detection.cfo_hz.into())?;
        archive.add_texts("labels", &[labels.len()], &labels)?;
        let description = bench.description(self.method, labels.clone(), &items);
        archive.add_texts("description", &[], &[serde_json::to_string(&description)?])?;
        archive.finish()?;
        out.finish(&[])?;
        println!(
            "Wrote {}: features {shape:?}{}",
            self.out.display(),
            if data.is_simulated() { " of simulated bursts" } else { "" }
        );
        Ok(())
    }
}
