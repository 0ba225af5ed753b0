//! The heaviest load that the reference cell allows.

use std::{fs::File, io::BufWriter};

use prachprint_shared::{
    cell::Cell,
    dsp::Sample,
    random::Random,
    receiver::Tuning,
    recording::Writer,
    sim::{self, Air, Channel, FrontEnd, Surroundings, Transmission, fleet},
};

use crate::program::Folder;

/// 3 MHz above the reference cell's PRACH.
pub const CENTRE_HZ: f64 = 3605.25e6;

/// Writes `full`: the reference cell at 20 MS/s with a burst in all three occasions of every slot. Gives their number.
pub fn write(folder: &Folder, length_s: f64) -> usize {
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
