//! `prachprint export`: features as a NumPy `.npz` archive.

use std::{
    io::{BufWriter, Seek, Write},
    path::PathBuf,
};

use anyhow::Result;
use prachprint_shared::{
    cell::Cell,
    eval::{Dataset, Item, Workbench},
    features::{Features, Kind, dctf},
    model::Method,
};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::train::method_parser;
use crate::{
    input::RecordingArgs,
    output::{Bar, NewFile, warn},
};

#[derive(clap::Args)]
pub struct Args {
    /// Labelled recordings. LABEL=RECORDING labels a whole file
    #[arg(required = true, value_name = "RECORDING")]
    recordings: Vec<String>,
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
    input: RecordingArgs,
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let mut out = NewFile::create(&self.out)?;
        let mut data = Dataset::new(cell, self.max_bursts);
        self.input.add_to(&mut data, &self.recordings, false)?;
        data.warnings().iter().for_each(warn);
        let (kind, items, bar) = (self.method.features(), data.side(false), Bar::new());
        let bench = Workbench::new(&data, kind);
        bench.extract(&items, &|share| bar.show(share, "features"));
        drop(bar);
        let (labels, examples) = bench.examples(&items, &data.true_labels());

        let mut archive = Archive(ZipWriter::new(BufWriter::new(&mut out.file)));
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

struct Archive<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Archive<W> {
    fn finish(self) -> Result<()> {
        Ok(self.0.finish()?.flush()?)
    }

    /// One array, in version 1 of the `.npy` format.
    fn add(
        &mut self,
        name: &str,
        datatype: &str,
        shape: &[usize],
        mut rows: impl Iterator<Item = impl AsRef<[u8]>>,
    ) -> Result<()> {
        let shape: String = shape.iter().map(|size| format!("{size},")).collect();
        let header =
            format!("{:117}\n", format!("{{'descr': '{datatype}', 'fortran_order': False, 'shape': ({shape})}}"));
        self.0.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(true))?;
        self.0.write_all(
            &[&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat(),
        )?;
        Ok(rows.try_for_each(|row| self.0.write_all(row.as_ref()))?)
    }

    fn add_texts(&mut self, name: &str, shape: &[usize], texts: &[String]) -> Result<()> {
        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(1);
        let padded = |text: &String| -> Vec<u8> {
            text.chars().map(u32::from).chain(std::iter::repeat(0)).take(width).flat_map(u32::to_le_bytes).collect()
        };
        self.add(name, &format!("<U{width}"), shape, texts.iter().map(padded))
    }
}
