//! A cell with every occasion of every slot filled: detection, verdicts and the store together.

use std::{io::Write, time::Instant};

use prachprint_shared::{
    cell::Cell,
    dsp::Sample,
    random::Random,
    sim::{Air, Channel, DEMONSTRATION_FLEET, Surroundings, Transmission, fleet, usual_tuning},
};

use super::{enrol, feed::PIPE, memory_mb};
use crate::program::{Folder, wait_for};

const SLOT_SAMPLES: usize = 10_000;
const SLOTS: usize = 1000;
const OCCASIONS: usize = 3;

/// Half a second, as ci16.
fn full_cell() -> Vec<u8> {
    let cell = Cell::reference();
    let (air, mut random) = (Air::new(&cell, usual_tuning(&cell, 20e6)).unwrap(), Random::new(83, 0));
    let (handsets, channel) = (fleet(DEMONSTRATION_FLEET, 6), Channel::draw(Surroundings::LineOfSight, &mut random));
    let mut samples = vec![Sample::ZERO; SLOTS * SLOT_SAMPLES];
    for (slot, occasion) in (0..SLOTS).flat_map(|slot| (0..OCCASIONS).map(move |occasion| (slot, occasion))) {
        let start = (slot * SLOT_SAMPLES + 500) as f64 + occasion as f64 * cell.burst_s(cell.prefixes()[0]) * 20e6;
        let burst = Transmission::plain(&cell, &handsets[random.below(6)], &channel, random.below(64), start);
        air.transmit(&burst, &mut samples, &mut random);
    }
    random.add_noise(&mut samples, air.noise_power(0.01, 32.0));
    samples
        .iter()
        .flat_map(|sample| [sample.re, sample.im])
        .flat_map(|part| ((part * 32767.0) as i16).to_le_bytes())
        .collect()
}

pub fn run() {
    let (folder, samples) = (Folder::new(), full_cell());
    enrol(&folder);
    for seconds in [1, 10] {
        let mut server = folder.serve(&format!("{PIPE} --model model --data data-{seconds}"));
        let (mut pipe, started) = (server.child.stdin.take().unwrap(), Instant::now());
        (0..2 * seconds).for_each(|_| pipe.write_all(&samples).unwrap());
        drop(pipe);
        let is_done = |status: &serde_json::Value| {
            status["input"]["fault"].to_string().contains("has ended")
                && status["bursts_stored"] == status["input"]["bursts"]
        };
        let stored =
            wait_for("every verdict", || Some(server.get("api/status")).filter(is_done))["bursts_stored"].clone();
        println!(
            "{seconds} s at 20 MS/s: {:.2} times real time; {stored} of {} bursts stored; {:.0} MB at most",
            seconds as f64 / started.elapsed().as_secs_f64(),
            2 * seconds * SLOTS * OCCASIONS,
            memory_mb(server.child.id(), "VmHWM")
        );
    }
}
