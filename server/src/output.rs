//! What commands write: files, tables, progress and warnings.

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::NamedTempFile;

/// Users' text, kept from steering a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn warn(message: impl Display) {
    eprintln!("warning: {}", printable(&message.to_string()));
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// Columns are as wide as their widest cell. One with nothing under its heading is left out.
pub fn print_table(rows: &[Vec<String>]) -> Result<()> {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let shown = (0..rows[0].len()).filter(|&column| rows[1..].iter().any(|row| !row[column].is_empty()));
    let columns: Vec<(usize, usize)> = shown.map(|column| (column, width(column))).collect();
    for row in &rows {
        let cells: Vec<String> = columns.iter().map(|&(column, width)| format!("{:width$}", row[column])).collect();
        writeln!(io::stdout(), "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

/// A file that replaces the one at its path only once it is whole. Made early, it finds a bad path before the work.
pub struct NewFile {
    path: PathBuf,
    pub file: NamedTempFile,
}

impl NewFile {
    /// For anything but a recording. A forgotten file name must not turn the first recording into the output.
    pub fn create(path: &Path) -> Result<Self> {
        let is_recording = path.extension().is_some_and(|ending| ending.to_string_lossy().starts_with("sigmf"));
        ensure!(!is_recording, "cannot write {}: that is a recording's name", path.display());
        Self::for_recording(path)
    }

    pub fn for_recording(path: &Path) -> Result<Self> {
        ensure!(
            path.metadata().map_or(true, |metadata| metadata.is_file()),
            "cannot write {}: it is not a plain file",
            path.display()
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = NamedTempFile::new_in(folder).map_err(|error| io::Error::from(error.kind()));
        Ok(Self { path: path.into(), file: file.with_context(|| format!("cannot write {}", path.display()))? })
    }

    /// Adds `bytes` to whatever was written, and puts the file in its place.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        let written = self.file.write_all(bytes).and_then(|()| self.file.as_file().sync_all());
        written
            .and_then(|()| Ok(self.file.persist(&self.path).map(drop)?))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// A progress bar on standard error, drawn only on a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    const STEPS: u64 = 1000;

    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed} {wide_msg}").expect("the template is valid");
        Self(ProgressBar::new(Self::STEPS).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, share: f64, what: &str) {
        let position = (share * Self::STEPS as f64) as u64;
        if position != self.0.position() {
            self.0.set_position(position);
            self.0.set_message(printable(what));
        }
    }

    /// Runs `print` with the bar out of its way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}
