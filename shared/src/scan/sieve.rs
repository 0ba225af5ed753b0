//! Runs the gates over a stream, and keeps the samples around each one's best peaks, in bounded memory.

use std::{collections::VecDeque, ops::Range};

use super::{
    bands::Bands,
    gate::{Gate, Peak},
    spacing::Spacing,
};
use crate::dsp::Sample;

/// What one shortlist may hold, unless two candidates are more.
const SHORTLIST_SAMPLES: usize = 2 << 20;
/// Noise seldom scores this much. Peaks under it are kept only among the first few.
const CLEAR_SCORE: f32 = 20.0;
const ROOM_FOR_UNCLEAR: usize = 8;
/// Kept beyond the furthest that a burst can reach, so that its edges are seen.
const MARGIN_S: f64 = 20e-6;

/// Samples that may hold a burst.
pub struct Candidate {
    pub spacing: Spacing,
    pub score: f32,
    pub samples: Vec<Sample>,
    /// When `samples` begin, counted over all that was pushed.
    pub time_s: f64,
    /// The part that repeats, from the first of `samples`.
    pub span_s: Range<f64>,
    /// A subcarrier near the middle of the burst.
    pub centre_hz: f64,
}

/// The best candidates of one window of one gate.
struct Shortlist {
    spacing: Spacing,
    /// Peaks whose samples have not all arrived.
    waiting: VecDeque<Peak>,
    /// The best first.
    kept: Vec<Candidate>,
    room: usize,
}

/// The most that a candidate holds.
pub fn candidate_s(spacing: Spacing) -> f64 {
    2.0 * reach_s(spacing)
}

/// How far from the middle of a peak its burst can reach.
fn reach_s(spacing: Spacing) -> f64 {
    spacing.longest_burst_s() + MARGIN_S
}

pub struct Sieve {
    rate_hz: f64,
    bands: Bands,
    gates: Vec<(Gate, Vec<Shortlist>)>,
    rows: Vec<Sample>,
    /// The end of the current run, and how much of the run came before it.
    input: Vec<Sample>,
    forgotten: u64,
    /// How much of `input` a peak still to come may need.
    look_back: usize,
    next_block: u64,
    earlier_runs_s: f64,
}

impl Sieve {
    pub fn new(rate_hz: f64) -> Self {
        let bands = Bands::new(rate_hz);
        let gate = |spacing: Spacing| {
            let gate = Gate::new(spacing, bands.count());
            let affordable = SHORTLIST_SAMPLES / (candidate_s(spacing) * rate_hz) as usize;
            let room = affordable.clamp(2, if spacing.is_long() { 16 } else { 128 });
            let shortlist = |_| Shortlist { spacing, waiting: VecDeque::new(), kept: Vec::new(), room };
            let shortlists = (0..gate.windows()).map(shortlist).collect();
            (gate, shortlists)
        };
        let gates: Vec<(Gate, _)> =
            Spacing::all().into_iter().filter(|spacing| spacing.bandwidth_hz() <= rate_hz).map(gate).collect();
        let look_back_s = |gate: &Gate| gate.delay_rows() as f64 / bands.rate_hz() + candidate_s(gate.spacing);
        let look_back_s = gates.iter().map(|(gate, _)| look_back_s(gate)).fold(0.0, f64::max);
        Self {
            rate_hz,
            look_back: (look_back_s * rate_hz) as usize + 2 * bands.blocks.len,
            bands,
            gates,
            rows: Vec::new(),
            input: Vec::new(),
            forgotten: 0,
            next_block: 0,
            earlier_runs_s: 0.0,
        }
    }

    pub fn push(&mut self, samples: &[Sample]) {
        for piece in samples.chunks(self.bands.blocks.hop()) {
            self.input.extend_from_slice(piece);
            while self.block_start() + self.bands.blocks.len as i64 <= self.input_end() {
                self.process_block();
                self.keep_arrived(self.block_start());
            }
            if self.input.len() > 3 * self.look_back {
                self.forgotten += self.input.drain(..self.input.len() - self.look_back).len() as u64;
            }
        }
    }

    pub fn break_run(&mut self) {
        while self.block_start() + (self.bands.blocks.pad as i64) < self.input_end() {
            self.process_block();
        }
        for (gate, shortlists) in &mut self.gates {
            gate.finish(&mut |window, peak| shortlists[window].waiting.push_back(peak));
        }
        self.keep_arrived(i64::MAX);
        self.earlier_runs_s += self.input_end() as f64 / self.rate_hz;
        self.input.clear();
        self.rows.clear();
        (self.forgotten, self.next_block) = (0, 0);
    }

    /// Each shortlist, the best first. New ones are begun.
    pub fn take(&mut self) -> Vec<Vec<Candidate>> {
        self.gates.iter_mut().flat_map(|(_, lists)| lists).map(|list| std::mem::take(&mut list.kept)).collect()
    }

    fn input_end(&self) -> i64 {
        self.forgotten as i64 + self.input.len() as i64
    }

    fn block_start(&self) -> i64 {
        self.next_block as i64 * self.bands.blocks.hop() as i64 - self.bands.blocks.pad as i64
    }

    /// What `input` holds of a part of the run.
    fn held(&self, start: i64, end: i64) -> Range<usize> {
        let index = |position: i64| (position - self.forgotten as i64).clamp(0, self.input.len() as i64) as usize;
        index(start)..index(end)
    }

    fn process_block(&mut self) {
        let (start, bands) = (self.block_start(), self.bands.count());
        let longest_period = self.gates.iter().map(|(gate, _)| gate.period).max().unwrap_or(0);
        self.rows.drain(..self.rows.len().saturating_sub(longest_period * bands));
        let (held, old) = (self.held(start, start + self.bands.blocks.len as i64), self.rows.len());
        self.bands.split(self.next_block, (-start).max(0) as usize, &self.input[held], &mut self.rows);
        let fresh = (self.rows.len() - old) / bands;
        for (gate, shortlists) in &mut self.gates {
            gate.advance(&self.rows, fresh, &mut |window, peak| shortlists[window].waiting.push_back(peak));
        }
        self.next_block += 1;
    }

    /// Shortlists the waiting peaks that need no sample after `arrived`.
    fn keep_arrived(&mut self, arrived: i64) {
        let mut gates = std::mem::take(&mut self.gates);
        let seconds = |row: i64| row as f64 / self.bands.rate_hz();
        for Shortlist { spacing, waiting, kept, room } in gates.iter_mut().flat_map(|(_, lists)| lists) {
            let edge = |peak: &Peak, side: f64| {
                ((seconds(peak.rows.start + peak.rows.end) / 2.0 + side * reach_s(*spacing)) * self.rate_hz) as i64
            };
            while let Some(peak) = waiting.pop_front_if(|peak| edge(peak, 1.0) <= arrived) {
                let place = kept.partition_point(|candidate| candidate.score >= peak.score);
                if place == *room || (place >= ROOM_FOR_UNCLEAR && peak.score < CLEAR_SCORE) {
                    continue;
                }
                let held = self.held(edge(&peak, -1.0), edge(&peak, 1.0));
                let first_s = (self.forgotten + held.start as u64) as f64 / self.rate_hz;
                let count = kept.len();
                let worst =
                    kept.pop_if(|worst| count == *room || (count >= ROOM_FOR_UNCLEAR && worst.score < CLEAR_SCORE));
                let mut samples = worst.map_or(Vec::new(), |worst| worst.samples);
                self.input[held].clone_into(&mut samples);
                let candidate = Candidate {
                    spacing: *spacing,
                    score: peak.score,
                    samples,
                    time_s: self.earlier_runs_s + first_s,
                    span_s: seconds(peak.rows.start) - first_s..seconds(peak.rows.end) - first_s,
                    centre_hz: peak.centre_bands * self.bands.rate_hz(),
                };
                kept.insert(place, candidate);
            }
        }
        self.gates = gates;
    }
}
