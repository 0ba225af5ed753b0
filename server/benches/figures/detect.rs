//! `detect` and `identify` on continuous recordings, against real time and a SciPy matched-filter bank.

use crate::{
    full_cell::{self, CENTRE_HZ},
    measure::{on_cores, peak_memory, seconds},
    peers,
    program::Folder,
};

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

    let sent = full_cell::write(&folder, 1.0);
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
