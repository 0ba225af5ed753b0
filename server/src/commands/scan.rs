//! `prachprint scan`: finds a cell's settings from its bursts.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{
    cell::Cell,
    scan::{Findings, MAX_BURSTS, Scanner},
};
use serde::Serialize;

use crate::{
    input::{AnyRecording, RecordingArgs},
    output::{Bar, NewFile, print_json, warn},
};

/// Only the best candidates of each stretch are examined, so stretches are short while they bring bursts.
const SHORTEST_STRETCH_S: f64 = 0.05;
const LONGEST_STRETCH_S: f64 = 0.8;
/// What a capture segment counts for at least, as each may hold a burst.
const SEGMENT_S: f64 = 4e-3;
/// So many bursts show all 64 preambles 19 times in 20, and more would settle little.
const ENOUGH_BURSTS: usize = MAX_BURSTS * 7 / 8;
const COMMENT_WIDTH: usize = 100;

const ADVICE: &str = "Handsets send a PRACH only when they connect: switch flight mode off and on while you record. \
                      Tune to the uplink, and record the whole carrier, as the PRACH often lies at its edge. For raw \
                      samples, check --rate and --datatype.";

#[derive(clap::Args)]
pub struct Args {
    /// SigMF (either file of a pair, or an archive), raw samples, or - for standard input
    recording: String,
    /// Write the cell that is found, as TOML for --cell
    #[arg(long, value_name = "FILE.toml")]
    out: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: RecordingArgs,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    findings: &'a Findings,
    simulated: bool,
}

impl Args {
    pub fn run(self, known: Option<&Cell>) -> Result<()> {
        let out = self.out.as_deref().map(|path| {
            let is_toml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
            ensure!(is_toml, "cannot write {}: a cell file's name must end in .toml", path.display());
            NewFile::create(path)
        });
        let out = out.transpose()?;
        let recording = self.input.open(&self.recording).with_context(|| self.recording.clone())?;
        let simulated = recording.layout.simulated;
        let findings = scan(recording, known).with_context(|| self.recording.clone())?;

        findings.contradictions.iter().for_each(warn);
        let text = findings.cell.as_ref().map(|cell| cell_file(cell, &findings, simulated));
        if self.json {
            print_json(&Line { findings: &findings, simulated })?;
        } else {
            write!(io::stdout(), "{}", text.as_deref().unwrap_or("no PRACH found\n"))?;
        }
        match (text, out) {
            (Some(text), Some(out)) => out.finish(text.as_bytes())?,
            (Some(_), None) => {}
            (None, out) => {
                warn(format!("no PRACH found{}. {ADVICE}", out.map_or("", |_| ", so no cell file was written")))
            }
        }
        Ok(())
    }
}

fn scan(mut recording: AnyRecording, known: Option<&Cell>) -> Result<Findings> {
    let tuning = recording.layout.segments[0].tuning;
    if recording.layout.segments.iter().any(|segment| segment.tuning != tuning) {
        warn("the recording is retuned part of the way through: only what is tuned as its start is scanned");
    }
    let (mut scanner, bar) = (Scanner::new(tuning, known)?, Bar::new());
    let (mut stretch_s, mut pushed_s, mut bursts) = (SHORTEST_STRETCH_S, 0.0, 0);
    while let Some(piece) = recording.next_piece()? {
        if piece.starts_segment {
            scanner.break_run();
            pushed_s += SEGMENT_S;
        }
        if piece.segment.tuning == tuning {
            scanner.push(piece.samples);
            pushed_s += piece.samples.len() as f64 / tuning.rate_hz;
        }
        if pushed_s >= stretch_s {
            let findings = scanner.findings();
            // Short formats have room for many more bursts in a stretch than long ones.
            let room = if findings.cell.as_ref().is_some_and(|cell| !cell.format().is_long()) { 32 } else { 4 };
            let factor = if findings.bursts < bursts + room { 2.0 } else { 0.5 };
            stretch_s = (factor * stretch_s).clamp(SHORTEST_STRETCH_S, LONGEST_STRETCH_S);
            (pushed_s, bursts) = (0.0, findings.bursts);
            if findings.bursts >= ENOUGH_BURSTS {
                bar.aside(|| eprintln!("{} bursts are enough: the rest was not read", findings.bursts));
                return Ok(findings);
            }
        }
        bar.show(recording.progress().unwrap_or(0.0), "scanning");
    }
    bar.aside(|| recording.shortfall().into_iter().for_each(warn));
    scanner.break_run();
    Ok(scanner.findings())
}

/// The cell as TOML, with the rest of the findings as comments.
fn cell_file(cell: &Cell, findings: &Findings, simulated: bool) -> String {
    let plural = |count: usize| if count == 1 { "" } else { "s" };
    let roots: Vec<String> = findings.roots.iter().map(u16::to_string).collect();
    let summary = format!(
        "From {} {}burst{} at {:.0} dB SNR, {:+.0} Hz from the recording's centre, on root{} {}.",
        findings.bursts,
        if simulated { "simulated " } else { "" },
        plural(findings.bursts),
        findings.snr_db.unwrap_or_default(),
        findings.offset_hz.unwrap_or_default(),
        plural(roots.len()),
        roots.join(", ")
    );
    let mut text = comment("#", &summary) + &cell.to_toml();
    for (heading, notes) in [("Contradicted", &findings.contradictions), ("Still ambiguous", &findings.ambiguous)] {
        if !notes.is_empty() {
            text += &format!("\n# {heading}:\n");
            text.extend(notes.iter().map(|note| comment("# -", note)));
        }
    }
    text
}

/// `words` wrapped into comment lines, the first of which begins with `opening`.
fn comment(opening: &str, words: &str) -> String {
    let (mut text, mut line) = (String::new(), opening.to_owned());
    for word in words.split_whitespace() {
        if line.len() + word.len() >= COMMENT_WIDTH {
            text += &(std::mem::replace(&mut line, format!("{:1$}", "#", opening.len())) + "\n");
        }
        line += &format!(" {word}");
    }
    text + &line + "\n"
}
