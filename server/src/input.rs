//! What commands read: cells, recordings and models.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{
    cell::{self, Cell},
    eval::Dataset,
    model::{MAX_MODEL_BYTES, Model},
    recording::{self, BurstReader, Datatype, Files, Layout, Options, Recorded, Recording},
};

use crate::output::{Bar, warn};

pub type AnyRecording = Recording<Box<dyn Read + Send>>;

#[derive(clap::Args)]
pub struct CellArgs {
    /// The cell: an OpenAirInterface .conf, a srsRAN .yml or a .toml [default: the reference cell]
    #[arg(long, value_name = "FILE", global = true)]
    cell: Option<PathBuf>,
}

impl CellArgs {
    pub fn is_given(&self) -> bool {
        self.cell.is_some()
    }

    pub fn load(&self) -> Result<Cell> {
        let Some(path) = &self.cell else { return Ok(Cell::reference()) };
        let read = || {
            Cell::parse(
                &path.to_string_lossy(),
                &String::from_utf8(read_at_most(path, cell::MAX_FILE_BYTES)?).context("it is not UTF-8 text")?,
            )
        };
        read().with_context(|| format!("cannot use the cell file {}", path.display()))
    }
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Recordings")]
pub struct RecordingArgs {
    /// Samples a second, as 20e6. Needed for raw samples; overrides SigMF metadata
    #[arg(long, value_name = "HZ", value_parser = recording::parse_hertz)]
    pub rate: Option<f64>,
    /// A SigMF datatype, as ci16_le, cf32_le or cu8. Needed for raw samples
    #[arg(long, value_name = "TYPE")]
    datatype: Option<Datatype>,
    /// The centre frequency. With none known, the PRACH is taken to be in the middle
    #[arg(long, value_name = "HZ", value_parser = recording::parse_hertz, alias = "centre")]
    pub center: Option<f64>,
    /// Which channel of a recording that has several, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    channel: usize,
    /// Swap I and Q, for a radio that gives them the other way round
    #[arg(long)]
    swap_iq: bool,
}

#[derive(clap::Args)]
pub struct LabelledArgs {
    /// Labelled recordings. LABEL=RECORDING labels a whole file
    #[arg(required = true, value_name = "RECORDING", help_heading = None)]
    recordings: Vec<String>,
    #[command(flatten)]
    input: RecordingArgs,
}

impl LabelledArgs {
    pub fn add_to(&self, data: &mut Dataset) -> Result<()> {
        self.input.add_to(data, &self.recordings, false)?;
        data.warnings().iter().for_each(warn);
        Ok(())
    }
}

pub struct Disk;

impl Files for Disk {
    type File = File;

    fn open(&self, path: &str) -> io::Result<File> {
        File::open(path)
    }

    fn exists(&self, path: &str) -> bool {
        Path::new(path).metadata().is_ok_and(|metadata| !metadata.is_dir())
    }
}

/// Parts `LABEL=RECORDING`, unless the whole of it names a file.
fn split_label(argument: &str) -> (Option<&str>, &str) {
    let is_file = |path: &str| Disk.exists(path) || Disk.exists(&format!("{path}.sigmf-meta"));
    let splits = || argument.match_indices('=').map(|(at, _)| (Some(&argument[..at]), &argument[at + 1..]));
    let labelled = splits().find(|(_, path)| is_file(path)).or(splits().next());
    labelled.filter(|_| !is_file(argument)).unwrap_or((None, argument))
}

/// A file's name without its folders, which are the user's own business.
pub fn file_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl RecordingArgs {
    /// Opens `RECORDING`, `LABEL=RECORDING`, or `-` for standard input.
    pub fn open(&self, argument: &str) -> Result<AnyRecording> {
        let (label, path) = split_label(argument);
        let Self { rate: rate_hz, datatype, center: centre_hz, channel, swap_iq } = *self;
        let options =
            Options { rate_hz, datatype, centre_hz, channel, swap_iq, label: label.map(|label| label.trim().into()) };
        if path == "-" {
            return Ok(Recording::new(Box::new(io::stdin()), Layout::raw(&options)?, None));
        }
        Ok(recording::open(&Disk, path, &options)?.map_source(|file| Box::new(file) as _))
    }

    /// Gives `take` a recording's bursts as they are found, and whether they are simulated.
    pub fn for_bursts(
        &self,
        argument: &str,
        cell: &Cell,
        mut take: impl FnMut(Vec<Recorded>, bool) -> Result<()>,
    ) -> Result<()> {
        let mut reader = self
            .open(argument)
            .and_then(|recording| BurstReader::new(recording, cell))
            .with_context(|| argument.to_owned())?;
        let simulated = reader.recording.layout.simulated;
        while let Some(bursts) = reader.advance().with_context(|| argument.to_owned())? {
            take(bursts, simulated)?;
        }
        reader.warnings().iter().for_each(warn);
        Ok(())
    }

    pub fn add_to(&self, data: &mut Dataset, arguments: &[String], for_testing: bool) -> Result<()> {
        for argument in arguments {
            let (name, bar) = (file_name(split_label(argument).1), Bar::new());
            let mut read = || data.read(&name, for_testing, self.open(argument)?, |share| bar.show(share, &name));
            read().with_context(|| argument.clone())?;
        }
        Ok(())
    }
}

/// For a length of time or a size.
pub fn positive(text: &str) -> Result<f64> {
    text.parse().ok().filter(|value| (1e-6..=1e6).contains(value)).context("give a number above 0, up to a million")
}

pub fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= limit, "it is over the limit of {} MiB", limit >> 20);
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses a model that does not fit `cell`.
pub fn load_model(path: &Path, cell: &Cell) -> Result<Model> {
    let load = || {
        let model = Model::from_bytes(&read_at_most(path, MAX_MODEL_BYTES as u64)?)?;
        model.description.check_fits(cell).map(|()| model)
    };
    load().with_context(|| format!("cannot use the model {}", path.display()))
}
