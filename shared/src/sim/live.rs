//! A simulated TDD cell without end: downlink, neighbouring data, and handsets that ask for access.

use super::{Air, Channel, FrontEnd, Handset, Surroundings, Traffic, Transmission};
use crate::{cell::Prefix, dsp::Sample, random::Random, standard::PREAMBLES_PER_CELL};

/// More accesses than any cell has occasions.
pub const FLOOD_PER_S: f64 = 5000.0;

const DOWNLINK_S: f64 = 3.5e-3;
const SLOT_S: f64 = 0.5e-3;
const BURST_POWER: f32 = 0.003;
/// Against a burst's power in each hertz.
const DOWNLINK_DENSITY: f64 = 3.0;
const RAMP_STEP_DB: f64 = 2.0;

/// A handset in the cell.
pub struct Activity {
    pub handset: Handset,
    pub accesses_per_s: f64,
    channel: Channel,
    path_db: f64,
    /// The ramp of a retry that is due.
    retry_db: Option<f64>,
}

/// The truth of one burst.
#[derive(Clone, Debug)]
pub struct Sent {
    pub sample: f64,
    pub preamble: usize,
    pub fdm_index: usize,
    pub label: String,
}

pub struct LiveCell {
    pub air: Air,
    pub front_end: FrontEnd,
    pub handsets: Vec<Activity>,
    /// The chance that an access goes to an occasion that is already taken, where another is free.
    pub collision_chance: f64,
    /// The chance that an access goes unanswered, and is tried again with more power.
    pub retry_chance: f64,
    /// How far handsets' powers at the radio differ, each way.
    pub power_spread_db: f64,
    pub day: u32,
    traffic: Traffic,
    random: Random,
    next_sample: u64,
}

impl LiveCell {
    /// `snr_db` is that of a typical burst, in its occupied band.
    pub fn new(air: Air, offset_hz: f64, snr_db: f64, seed: u64) -> Self {
        Self {
            front_end: FrontEnd::typical(offset_hz, air.noise_power(BURST_POWER, snr_db)),
            traffic: Traffic::new(
                air.tuning.rate_hz,
                if air.cell.format().is_long() { 15e3 } else { air.cell.scs_hz() },
            ),
            air,
            handsets: Vec::new(),
            collision_chance: 0.0,
            retry_chance: 0.2,
            power_spread_db: 3.0,
            day: 5,
            random: Random::new(seed, 0x300_0000),
            next_sample: 0,
        }
    }

    pub fn add(&mut self, handset: Handset, accesses_per_s: f64) {
        let channel = Channel::draw(Surroundings::LineOfSight, &mut self.random);
        let path_db = self.random.between(-self.power_spread_db, self.power_spread_db);
        self.handsets.push(Activity { handset, accesses_per_s, channel, path_db, retry_db: None });
    }

    /// One turn of downlink and uplink, about 5 ms, and the bursts in it, in order.
    pub fn next_turn(&mut self) -> (Vec<Sample>, Vec<Sent>) {
        let (cell, rate_hz) = (&self.air.cell, self.air.tuning.rate_hz);
        let turn_s = DOWNLINK_S + SLOT_S * (2.0 + (cell.burst_s(cell.prefixes()[0]) / SLOT_S).ceil());
        let mut samples = vec![Sample::ZERO; (turn_s * rate_hz) as usize];
        self.add_traffic(&mut samples);
        let sent = self.add_bursts(&mut samples, turn_s);
        self.front_end.receive(&mut samples, &mut self.random);
        self.next_sample += samples.len() as u64;
        (samples, sent)
    }

    fn add_traffic(&mut self, samples: &mut [Sample]) {
        let Air { cell, tuning, prach_offsets_hz } = &self.air;
        let density = f64::from(BURST_POWER) / cell.bandwidth_hz();
        let half_hz = cell.fdm_spacing_hz() / 2.0;
        let (below_hz, above_hz) =
            (prach_offsets_hz[0] - half_hz, prach_offsets_hz[prach_offsets_hz.len() - 1] + half_hz);
        let (downlink, uplink) = samples.split_at_mut((DOWNLINK_S * tuning.rate_hz) as usize);
        for slot in downlink.chunks_mut((SLOT_S * tuning.rate_hz) as usize) {
            // A slot is full, or holds a few resource blocks, or is idle.
            let width_hz = [tuning.rate_hz, tuning.rate_hz, self.random.between(0.4e6, 4e6), 0.0][self.random.below(4)];
            self.traffic.add(slot, below_hz..below_hz + width_hz, DOWNLINK_DENSITY * density, &mut self.random);
        }
        if self.random.chance(0.5) {
            let guard = (SLOT_S * tuning.rate_hz) as usize;
            self.traffic.add(&mut uplink[guard..], above_hz..above_hz + 4e6, 0.1 * density, &mut self.random);
        }
    }

    /// The start and prefix of each occasion of the PRACH slot.
    fn occasions(&self) -> Vec<(f64, Prefix)> {
        let cell = &self.air.cell;
        let (prefixes, extensions) = (cell.prefixes(), cell.prefix_extensions());
        let count = ((SLOT_S / cell.burst_s(prefixes[0])) as usize).clamp(1, 3);
        let is_mixed = prefixes.iter().any(|prefix| prefix.last_of_mixed);
        let mut start_s = DOWNLINK_S + 1.9 * SLOT_S;
        let occasion = |index: usize| {
            let extensions = if index == 0 { *extensions.end() } else { *extensions.start() };
            let prefix = Prefix { last_of_mixed: is_mixed && index == count - 1, extensions };
            start_s += cell.burst_s(prefix);
            (start_s - cell.burst_s(prefix), prefix)
        };
        (0..count).map(occasion).collect()
    }

    fn add_bursts(&mut self, samples: &mut [Sample], turn_s: f64) -> Vec<Sent> {
        let occasions = self.occasions();
        let Self { air, random, .. } = self;
        let mut places: Vec<(usize, usize)> =
            (0..occasions.len()).flat_map(|time| (0..air.prach_offsets_hz.len()).map(move |fdm| (time, fdm))).collect();
        random.shuffle(&mut places);
        let mut sent: Vec<Sent> = Vec::new();
        let mut taken = 0;
        for activity in &mut self.handsets {
            let expected = activity.accesses_per_s * turn_s;
            let retry_db = activity.retry_db.take();
            let accesses = expected as usize + usize::from(random.chance(expected.fract()) || retry_db.is_some());
            for access in 0..accesses {
                let collides = taken > 0 && access == 0 && random.chance(self.collision_chance);
                taken += usize::from(!collides);
                let Some(&(time, fdm_index)) = places.get(taken - 1) else { break };
                let ramp_db = retry_db.unwrap_or(0.0);
                let transmission = Transmission {
                    handset: &activity.handset,
                    channel: &activity.channel,
                    preamble: random.below(PREAMBLES_PER_CELL),
                    prefix: occasions[time].1,
                    fdm_index,
                    start: (occasions[time].0 + random.between(0.0, 0.1e-6)) * air.tuning.rate_hz,
                    cfo_hz: self.front_end.offset_hz + 100.0 * random.normal(),
                    power: BURST_POWER * 10f32.powf((activity.path_db + ramp_db) as f32 / 10.0),
                    ramp_db,
                    day: self.day,
                };
                air.transmit(&transmission, samples, random);
                let Transmission { start, preamble, .. } = transmission;
                sent.push(Sent {
                    sample: self.next_sample as f64 + start,
                    preamble,
                    fdm_index,
                    label: activity.handset.name.clone(),
                });
                activity.retry_db = (ramp_db < 2.0 * RAMP_STEP_DB && random.chance(self.retry_chance))
                    .then_some(ramp_db + RAMP_STEP_DB);
            }
        }
        sent.sort_by(|a, b| a.sample.total_cmp(&b.sample));
        sent
    }
}
