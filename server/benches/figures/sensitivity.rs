//! Weak bursts found, and false ones.

use prachprint_shared::{
    burst::Detection,
    cell::Cell,
    receiver::{Receiver, Tuning},
    sim::{Air, LiveCell, Sent, fleet},
};

/// The reference cell at 20 MS/s, 3 MHz off centre and 13.7 kHz off frequency, with its downlink and neighbouring data.
fn listen(snr_db: f64, handsets: usize, length_s: f64) -> (Vec<Sent>, Vec<Detection>) {
    let air = Air::new(&Cell::reference(), Tuning { rate_hz: 20e6, centre_hz: Some(3605.25e6) }).unwrap();
    let mut receiver = Receiver::new(&air.cell, air.tuning).unwrap();
    let mut live = LiveCell::new(air, -13.7e3, snr_db, 77);
    (live.power_spread_db, live.retry_chance) = (0.0, 0.0);
    fleet(77, handsets).into_iter().for_each(|handset| live.add(handset, 50.0));
    let (mut sent, mut found, mut samples_made) = (Vec::new(), Vec::new(), 0.0);
    while samples_made < length_s * 20e6 {
        let (samples, truth) = live.next_turn();
        samples_made += samples.len() as f64;
        sent.extend(truth);
        found.extend(receiver.push(&samples));
    }
    (sent, found.into_iter().chain(receiver.break_run(0)).map(|burst| burst.detection).collect())
}

pub fn run() {
    const TO_TRACK: usize = 20;
    std::thread::scope(|scope| {
        scope.spawn(|| println!("false bursts in 60 s: {}", listen(20.0, 0, 60.0).1.len()));
        for snr_db in [-4.0, -5.5, -7.0] {
            let (sent, found) = listen(snr_db, 6, 10.0);
            let is_found = |sent: &&Sent| {
                found.iter().any(|found| {
                    (found.sample - sent.sample).abs() < 40.0 && usize::from(found.preamble) == sent.preamble
                })
            };
            let (right, of) = (sent[TO_TRACK..].iter().filter(is_found).count(), sent.len() - TO_TRACK);
            println!("right preamble at {snr_db} dB: {:.1}% of {of}", 100.0 * right as f64 / of as f64);
        }
    });
}
