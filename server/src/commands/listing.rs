//! The lines that `detect` and `identify` print.

use std::io::{self, Write};

use anyhow::Result;
use prachprint_shared::{
    burst::Detection,
    recording::Recorded,
    time,
    verdict::{Judgement, Verdict, reception_fault},
};
use serde::Serialize;

use crate::output::{print_json, printable};

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    detection: &'a Detection,
    time: Option<String>,
    label: Option<&'a str>,
    simulated: bool,
    #[serde(flatten)]
    judgement: Option<&'a Judgement>,
}

/// Prints bursts as they come, so that it can follow a pipe.
pub struct Listing {
    json: bool,
    bursts: usize,
    simulated: bool,
}

impl Listing {
    pub fn new(json: bool) -> Self {
        Self { json, bursts: 0, simulated: false }
    }

    pub fn print(&mut self, recorded: &Recorded, judgement: Option<&Judgement>, simulated: bool) -> Result<()> {
        let (detection, label) = (&recorded.burst.detection, recorded.label.as_deref());
        (self.bursts, self.simulated) = (self.bursts + 1, simulated);
        if self.json {
            return print_json(&Line {
                detection,
                time: recorded.time_s.map(time::rfc3339),
                label,
                simulated,
                judgement,
            });
        }
        let mut out = io::stdout();
        if self.bursts == 1 {
            let verdict_headings = judgement.map_or("", |_| "verdict  closest      confidence  novelty  ");
            writeln!(out, "        sample  preamble  root   cfo_hz  snr_db  {verdict_headings}notes")?;
        }
        let Detection { sample, preamble, root, cfo_hz, snr_db, sir_db, .. } = detection;
        let mut line = format!("{sample:14.1}  {preamble:8}  {root:4}  {cfo_hz:7.0}  {snr_db:6.1}  ");
        if let Some(Judgement { verdict, closest, confidence, novelty, .. }) = judgement {
            let number = |value: &Option<f32>| value.map_or("-".into(), |value| format!("{value:.2}"));
            // It holds only if the burst is an enrolled handset's.
            let confidence = confidence.filter(|_| *verdict != Verdict::Unknown);
            line += &format!(
                "{verdict:7}  {:11}  {:>10}  {:>7}  ",
                closest.as_deref().unwrap_or("-"),
                number(&confidence),
                number(novelty)
            );
        }
        let reason = judgement.map_or_else(|| reception_fault(detection, None), |judgement| judgement.reason);
        let notes = [
            reason.map(|reason| reason.to_string()),
            sir_db.map(|sir_db| format!("SIR {sir_db:.1} dB")),
            label.map(|label| format!("labelled {label}")),
        ];
        line += &notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
        Ok(writeln!(out, "{}", printable(line.trim_end()))?)
    }

    pub fn finish(&self) {
        let plural = if self.bursts == 1 { "" } else { "s" };
        eprintln!("{} burst{plural}{}", self.bursts, if self.simulated { " (simulated)" } else { "" });
    }
}
