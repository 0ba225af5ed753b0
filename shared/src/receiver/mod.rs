//! Finds a cell's PRACH bursts in a stream of samples, with no timing from the cell, in constant memory.
//!
//! ```text
//! input -> narrow stream for each occasion's band -> spurs -> gate -> search -> resolve -> cutter -> Burst
//! ```

mod clipping;
mod cutter;
mod edges;
mod gate;
mod history;
mod lane;
mod locate;
mod plan;
mod resolve;
mod search;
mod spurs;
mod tracker;
mod tuning;

use anyhow::Result;
pub use tuning::Tuning;

use self::{
    clipping::is_clipped,
    cutter::Cutter,
    history::History,
    lane::{Lane, Settled},
    plan::{MAX_OFFSET_HZ, Plan},
    tracker::Tracker,
};
use crate::{
    burst::{Burst, Detection},
    cell::Cell,
    dsp::{Blocks, Sample, fft, power_db},
};

/// A burst with less than this recorded beyond an edge has lost a transient.
const LEAST_MARGIN_S: f64 = 1e-6;
/// Noise-free input reads as this SNR.
const MAX_SNR: f32 = 1e8;

pub struct Receiver {
    cell: Cell,
    plan: Plan,
    tuning: Tuning,
    blocks: Blocks,
    lanes: Vec<(Lane, Cutter)>,
    tracker: Tracker,
    /// The current unbroken run of input, counted from its own first sample.
    input: History,
    /// Where that run begins in the recording.
    run_start: u64,
    next_block: u64,
    spectrum: Vec<Sample>,
}

impl Receiver {
    pub fn new(cell: &Cell, tuning: Tuning) -> Result<Self> {
        let offsets_hz = tuning.prach_offsets_hz(cell)?;
        let plan = Plan::new(cell);
        let passband = plan.passband(0.0);
        let transition_hz = passband.stop_hz - passband.flat_hz;
        // Long enough that the overlap between blocks costs little.
        let blocks = Blocks::new(
            tuning.rate_hz,
            plan.rate_hz(),
            transition_hz,
            (19.0 * tuning.rate_hz / transition_hz) as usize,
        );
        // Swapping I and Q mirrors the band, which leaves the PRACH in place only if it is in the middle.
        let swap_possible = (offsets_hz[0] + offsets_hz[offsets_hz.len() - 1]).abs() < MAX_OFFSET_HZ;
        let lane = |&offset_hz: &f64| {
            (Lane::new(&plan, blocks, offset_hz, swap_possible), Cutter::new(cell, tuning.rate_hz, offset_hz))
        };
        Ok(Self {
            cell: cell.clone(),
            lanes: offsets_hz.iter().map(lane).collect(),
            plan,
            tuning,
            blocks,
            tracker: Tracker::default(),
            input: History::default(),
            run_start: 0,
            next_block: 0,
            spectrum: vec![Sample::ZERO; blocks.len],
        })
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Takes the next samples, and gives the bursts that are now complete, in order.
    pub fn push(&mut self, samples: &[Sample]) -> Vec<Burst> {
        let mut bursts = Vec::new();
        for piece in samples.chunks(self.blocks.hop()) {
            self.input.samples.extend_from_slice(piece);
            while self.block_start() + self.blocks.len as i64 <= self.input.end() {
                self.process_block();
                self.collect(None, &mut bursts);
            }
        }
        bursts
    }

    /// Ends the run of samples, and gives its last bursts. Nothing is joined across the break.
    /// The next sample pushed is number `next_sample` of the recording.
    pub fn break_run(&mut self, next_sample: u64) -> Vec<Burst> {
        let mut bursts = Vec::new();
        while self.block_start() + (self.blocks.pad as i64) < self.input.end() {
            self.process_block();
        }
        self.lanes.iter_mut().for_each(|(lane, _)| lane.finish());
        self.collect(Some((self.input.end() as f64 * self.blocks.output_per_input()).ceil() as i64), &mut bursts);
        self.lanes.iter_mut().for_each(|(lane, _)| lane.restart());
        self.input.clear();
        (self.run_start, self.next_block) = (next_sample, 0);
        bursts
    }

    fn block_start(&self) -> i64 {
        self.next_block as i64 * self.blocks.hop() as i64 - self.blocks.pad as i64
    }

    fn process_block(&mut self) {
        // A DC spur repeats as a PRACH does. In a whole block it is bin 0 alone.
        let start = self.block_start();
        if start >= 0 && start + self.blocks.len as i64 <= self.input.end() {
            self.input.copy_to(start, &mut self.spectrum);
        } else {
            self.input.copy_without_dc(start, &mut self.spectrum);
        }
        fft::forward(&mut self.spectrum);
        self.spectrum[0] = Sample::ZERO;
        self.lanes.iter_mut().for_each(|(lane, _)| lane.push_block(&self.spectrum, self.next_block));
        self.next_block += 1;
    }

    /// `end` is where the run ends in the narrow streams, if it does.
    fn collect(&mut self, end: Option<i64>, bursts: &mut Vec<Burst>) {
        let Self { cell, plan, lanes, tracker, input, .. } = self;
        lanes.iter_mut().for_each(|(lane, _)| lane.search(plan, tracker, end));
        for pair in (0..lanes.len()).flat_map(|one| (0..cell.settings().fdm).map(move |other| [one, other])) {
            if let Ok([(one, _), (other, _)]) = lanes.get_disjoint_mut(pair) {
                one.drop_spill_from(other, plan);
            }
        }
        let settled = lanes.iter().map(|(lane, _)| lane.settled_before(plan)).min().filter(|_| end.is_none());
        let (rate_hz, ratio) = (self.tuning.rate_hz, self.blocks.output_per_input());
        let first_new = bursts.len();
        for (fdm_index, (lane, cutter)) in (0..).zip(lanes.iter_mut()) {
            lane.settle(plan, tracker, settled.unwrap_or(i64::MAX), end, |Settled { found, interference }| {
                let reading = found.reading;
                let (start, stop) = (reading.start / ratio, reading.end / ratio);
                let margin = LEAST_MARGIN_S * rate_hz;
                let passband = plan.passband(0.0);
                let in_band_noise = found.noise * (cell.bandwidth_hz() / (passband.flat_hz + passband.stop_hz)) as f32;
                let detection = Detection {
                    sample: self.run_start as f64 + start,
                    preamble: reading.preamble,
                    root: cell.preambles()[usize::from(reading.preamble)].root as u16,
                    cfo_hz: if reading.iq_swapped { -found.offset_hz } else { found.offset_hz } as f32,
                    snr_db: power_db((found.power / in_band_noise).min(MAX_SNR)),
                    power_dbfs: power_db(found.power),
                    fdm_index,
                    sir_db: interference.map(|power| power_db(found.power / power)),
                    cut: start < margin || stop + margin > input.end() as f64,
                    clipped: is_clipped(input.present(start as i64, (stop - start) as usize).1),
                    iq_swapped: reading.iq_swapped,
                };
                bursts.push(Burst {
                    detection,
                    clip: cutter.cut(cell, input, start, reading.prefix, reading.iq_swapped),
                });
            });
        }
        bursts[first_new..].sort_by(|a, b| a.detection.sample.total_cmp(&b.detection.sample));
        if let Some(settled) = settled {
            let oldest_start = ((settled - 3 * plan.reach() as i64) as f64 / ratio) as i64;
            input.forget_before(oldest_start - lanes[0].1.look_back() as i64);
        }
    }
}
