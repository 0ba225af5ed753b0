//! One pass over the stream with one model: every burst is aligned and judged here, from its samples.

use std::collections::{HashMap, VecDeque};

use anyhow::{Result, bail};
use prachprint_shared::{
    burst::Burst,
    csv,
    features::{Features, Kind},
    plot, time,
    verdict::{Heard, Judge, Judgement, Ruling, Who},
    wire::{Frame, Hello, StreamedBurst},
};
use web_sys::File;
use web_time::Instant;

use super::{files::read_model, report, stream::tell};
use crate::messages::live::{MOST_ROWS, News, Reply, Row, Totals};

/// Bursts whose samples are kept, for the inspector, and whose verdicts are kept, for export.
const MOST_HELD: usize = 500;
const MOST_LOGGED: usize = 10_000;

pub struct Session {
    hello: Hello,
    judge: Judge,
    candidate: Option<Judge>,
    log: VecDeque<Row>,
    /// The samples of the last rows of the log.
    held: VecDeque<Burst>,
    /// Each card's last burst, however long ago, and whether the page has its picture.
    faces: HashMap<Who, (Row, Burst, bool)>,
    rows_not_sent: usize,
    pub totals: Totals,
}

impl Session {
    /// A model that cannot be used is reported, and the bursts are shown without it.
    pub fn new(hello: Hello, model: Option<&File>, candidate: Option<&File>) -> Self {
        let judge_with = |file: &File| {
            read_model(file).and_then(|model| Judge::new(&hello.cell, model)).map_err(|error| report(Err(error))).ok()
        };
        let judge = model.and_then(judge_with).unwrap_or_else(|| Judge::without_model(&hello.cell));
        tell(Reply::Restarted { model: judge.model().map(|model| Box::new(model.description.clone())) }, &[]);
        let candidate = candidate.and_then(judge_with);
        Self {
            hello,
            judge,
            candidate,
            log: VecDeque::new(),
            held: VecDeque::new(),
            faces: HashMap::new(),
            rows_not_sent: 0,
            totals: Totals::default(),
        }
    }

    pub fn run(&self) -> &str {
        &self.hello.run
    }

    /// Where to resume the stream.
    pub fn position(&self) -> Option<(&str, u64)> {
        Some((self.run(), self.log.back()?.id))
    }

    pub fn take(&mut self, StreamedBurst { id, time_s, label, burst }: StreamedBurst) -> Result<()> {
        burst.check(&self.hello.cell)?;
        let started = Instant::now();
        let Ruling { judgement, who, .. } = self.judge.rule(&burst, Heard { burst_id: id, time_s })?;
        self.totals.judging_ms += started.elapsed().as_secs_f64() * 1e3;
        let candidate = self.candidate.as_ref().map(|candidate| candidate.judgement(&burst)).transpose()?;
        let row = Row { id, time_s, label, detection: burst.detection.clone(), judgement, who, candidate };
        self.totals.verdicts[row.judgement.verdict as usize] += 1;
        self.totals.disagreements += u64::from(row.is_disputed());
        self.faces.extend(row.who.clone().map(|who| (who, (row.clone(), burst.clone(), false))));
        self.log.drain(..self.log.len().saturating_sub(MOST_LOGGED - 1));
        self.held.drain(..self.held.len().saturating_sub(MOST_HELD - 1));
        self.log.push_back(row);
        self.held.push_back(burst);
        self.rows_not_sent += 1;
        Ok(())
    }

    pub fn cards(&mut self) -> Reply {
        let (cards, extractor) = (self.judge.cards(), self.judge.extractor());
        self.faces.retain(|who, _| cards.iter().any(|card| card.who == *who));
        let thumbnail = |(who, (_, burst, is_sent)): (&Who, &mut (Row, Burst, bool))| {
            let Features::Images(image) =
                (!std::mem::replace(is_sent, true)).then(|| extractor.features(Kind::OneDctf, burst))?
            else {
                return None;
            };
            Some((who.clone(), plot::dctf_thumbnail(&image).into_string()))
        };
        let thumbnails = self.faces.iter_mut().filter_map(thumbnail).collect();
        Reply::Cards { cards, thumbnails }
    }

    pub fn news(&mut self) -> Reply {
        let fresh = std::mem::take(&mut self.rows_not_sent);
        let latest = |keep: fn(&Row) -> bool| {
            self.log.iter().rev().take(fresh).filter(|row| keep(row)).take(MOST_ROWS).cloned().collect()
        };
        Reply::News(News { rows: latest(|_| true), disagreements: latest(Row::is_disputed), totals: self.totals })
    }

    /// Gives false if that burst's samples are not held here.
    pub fn inspect_held(&self, burst_id: u64) -> bool {
        let recent = self.log.iter().rev().zip(self.held.iter().rev());
        let found =
            recent.chain(self.faces.values().map(|(row, burst, _)| (row, burst))).find(|(row, _)| row.id == burst_id);
        found
            .inspect(|(row, burst)| self.inspect(burst_id, burst, row.judgement.clone(), self.hello.simulated))
            .is_some()
    }

    /// `frames` are a hello and a burst from the store, which is judged by this page's model.
    pub fn inspect_stored(&self, mut frames: &[u8]) -> Result<()> {
        let (Frame::Hello(hello), Frame::Burst(stored)) = (Frame::decode(&mut frames)?, Frame::decode(&mut frames)?)
        else {
            bail!("the server sent no burst");
        };
        stored.burst.check(&self.hello.cell)?;
        self.inspect(stored.id, &stored.burst, self.judge.judgement(&stored.burst)?, hello.simulated);
        Ok(())
    }

    fn inspect(&self, id: u64, burst: &Burst, judgement: Judgement, simulated: bool) {
        super::inspect(format!("Burst {id}"), self.judge.extractor(), burst, Some(judgement), simulated);
    }

    pub fn verdicts_csv(&self) -> String {
        const HEADER: [&str; 13] = [
            "id",
            "time",
            "sample",
            "preamble",
            "cfo_hz",
            "snr_db",
            "verdict",
            "closest",
            "confidence",
            "novelty",
            "reason",
            "label",
            "simulated",
        ];
        let line = |Row { id, time_s, label, detection, judgement, .. }: &Row| {
            let text = |text: &Option<String>| csv::text(text.as_deref().unwrap_or_default());
            let number = |number: Option<f32>| number.map_or_else(String::new, |number| number.to_string());
            vec![
                id.to_string(),
                time::rfc3339(*time_s),
                detection.sample.to_string(),
                detection.preamble.to_string(),
                detection.cfo_hz.to_string(),
                detection.snr_db.to_string(),
                judgement.verdict.to_string(),
                text(&judgement.closest),
                number(judgement.confidence),
                number(judgement.novelty),
                judgement.reason.map_or_else(String::new, |reason| reason.to_string()),
                text(label),
                self.hello.simulated.to_string(),
            ]
        };
        csv::table(&HEADER, self.log.iter().map(line))
    }
}
