//! `detect` and `identify` on continuous recordings, against real time and a SciPy matched-filter bank.

use std::{fs::File, io::BufWriter};

use prachprint_shared::{
    cell::Cell,
    dsp::Sample,
    random::Random,
    receiver::Tuning,
    recording::Writer,
    sim::{self, Air, Channel, FrontEnd, Surroundings, Transmission, fleet},
};

use crate::{
    measure::{on_cores, peak_memory, seconds},
    peers,
    program::Folder,
};

/// 3 MHz above the reference cell's PRACH.
const CENTRE_HZ: f64 = 3605.25e6;

pub fn run() {
    let folder = Folder::new();
    for (rate_hz, length_s) in [(20e6, 1.0), (20e6, 10.0), (61.44e6, 1.0)] {
        folder
            .run(&format!("simulate --out busy --seconds {length_s} --rate {rate_hz} --center {CENTRE_HZ} --seed 77"));
        let detect = &mut on_cores(&folder, "detect busy --json", 1);
        println!(
            "detect, one core, {length_s} s at {} MS/s, {} bursts: {:.1} times real time, {}",
            rate_hz / 1e6,
            folder.run("detect busy --json").json().len(),
            length_s / seconds(detect),
            peak_memory(detect)
        );
        let line = format!("busy.sigmf-data {rate_hz} -3e6");
        if let Some(peer) = (length_s == 1.0).then(|| peers::python(&folder, "matched_filter.py", &line)).flatten() {
            let speed = length_s / peer["seconds"].as_f64().unwrap();
            println!("  SciPy {}, {} bursts: {speed:.2} times real time", peer["version"], peer["bursts"]);
        }
    }

    let sent = write_full_cell(&folder, 1.0);
    folder.run("simulate --out enrol --seed 77");
    folder.run("train enrol --out model");
    for (line, cores) in [("detect full --json", 1), ("identify full --model model --json", 2)] {
        println!(
            "{line}, {cores} core(s), every occasion filled, {} of {sent} bursts: {:.1} times real time",
            folder.run(line).json().len(),
            1.0 / seconds(&mut on_cores(&folder, line, cores))
        );
    }
}

/// Writes `full`: the reference cell at 20 MS/s with a burst in all three occasions of every slot. Gives their number.
pub fn write_full_cell(folder: &Folder, length_s: f64) -> usize {
    const SLOT_S: f64 = 0.5e-3;
    const OCCASIONS: usize = 3;
    let air = Air::new(&Cell::reference(), Tuning { rate_hz: 20e6, centre_hz: Some(CENTRE_HZ) }).unwrap();
    let (handsets, random) = (fleet(sim::DEMONSTRATION_FLEET, 6), &mut Random::new(77, 0));
    let (rate_hz, slots) = (air.tuning.rate_hz, (length_s / SLOT_S) as usize);
    let mut writer = Writer::new(BufWriter::new(File::create(folder.path("full.sigmf-data")).unwrap()), rate_hz);
    writer.begin_capture(air.tuning.centre_hz, None);
    for _ in 0..slots {
        let mut samples = vec![Sample::ZERO; (SLOT_S * rate_hz) as usize];
        for occasion in 0..OCCASIONS {
            let start_s =
                20e-6 + occasion as f64 * air.cell.burst_s(air.cell.prefixes()[0]) + random.between(0.0, 5e-7);
            let (handset, channel) = (&handsets[random.below(6)], Channel::draw(Surroundings::LineOfSight, random));
            let sent = Transmission::plain(&air.cell, handset, &channel, random.below(64), start_s * rate_hz);
            air.transmit(&sent, &mut samples, random);
        }
        FrontEnd::typical(0.0, air.noise_power(0.01, 32.0)).receive(&mut samples, random);
        writer.write(&samples).unwrap();
    }
    folder.write("full.sigmf-meta", writer.finish("Simulated NR PRACH in every occasion", true).unwrap().1);
    slots * OCCASIONS
}
