//! Measures the figures of docs/results.md, through the command line and the browser where users would meet them.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/browser.rs"]
mod browser;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/program.rs"]
mod program;

use std::time::Instant;

use prachprint_shared::{
    burst::Detection,
    cell::Cell,
    receiver::{Receiver, Tuning},
    sim::{Air, LiveCell, Sent, fleet},
};

use crate::{browser::Browser, program::Folder};

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, part) in [("speed", speed as fn()), ("detection", detection), ("accuracy", accuracy)] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n# {name}; every handset is simulated");
            part();
        }
    }
}

/// The median of three runs.
fn seconds(folder: &Folder, line: &str) -> f64 {
    let mut times = [(); 3].map(|()| {
        let started = Instant::now();
        folder.run(line);
        started.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[1]
}

fn speed() {
    let folder = Folder::new();
    for (rate, length_s) in [("20e6", 0.2), ("20e6", 2.0), ("61.44e6", 1.0)] {
        folder.run(&format!("simulate --out busy --seconds {length_s} --rate {rate} --center 3605.25e6 --seed 77"));
        println!(
            "detect, {length_s} s at {rate}, 150 accesses a second: {:.1} times real time",
            length_s / seconds(&folder, "detect busy --json")
        );
    }
    for (handsets, bursts) in [(6, 20), (60, 20), (6, 200)] {
        folder.run(&format!("simulate --out enrol --handsets {handsets} --bursts {bursts} --seed 77"));
        println!(
            "train, {handsets} handsets of {bursts} bursts: {:.2} s",
            seconds(&folder, "train enrol --out default")
        );
    }
    println!("identify: {:.0} bursts a second", 1200.0 / seconds(&folder, "identify enrol --model default --json"));
    let line = "evaluate --train enrol --method dctf-group-sc --epochs 5 --json";
    let trial = folder.command(line).env("RAYON_NUM_THREADS", "1").output().unwrap().stdout;
    let trial: serde_json::Value = serde_json::from_slice(&trial).unwrap();
    println!(
        "single-channel CNN, one core: {:.0} images a second",
        5.0 * trial["trained_on"].as_f64().unwrap() / trial["train_s"].as_f64().unwrap()
    );

    folder.run("train enrol --out dctf-group-sc --method dctf-group-sc --epochs 1");
    for model in ["dctf-group-sc", "default"] {
        let server = folder.serve(&format!("--source enrol --model {model}"));
        server.wait_until("finished");
        let browser = Browser::open(&server.url(""));
        println!("browser, {model}: {}", browser.wait_for_text("#totals", "1200 judged"));
        if model == "default" {
            browser.click("#open-enrol");
            let started = Instant::now();
            browser.type_into(".menu .name input", "new\n");
            browser.wait_for_text(".card h3", "new");
            println!(
                "browser, adding a handset of 20 bursts, from the key to its card: {:.2} s",
                started.elapsed().as_secs_f64()
            );
        }
    }
}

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

fn detection() {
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

fn accuracy() {
    let Some(data) = std::env::var_os("PRACHPRINT_TEST_DATA") else {
        return println!("skipped: PRACHPRINT_TEST_DATA is not set");
    };
    let folder = Folder::new();
    std::os::unix::fs::symlink(std::path::Path::new(&data).join("recordings"), folder.path("in")).unwrap();
    for rest in [
        "--train in/enrol --test in/later in/strangers --experiment train-test,snr,calibration",
        "--train in/enrol --test in/later --experiment snr --fuse 5",
        "--train in/enrol --test in/moved",
        "--train in/enrol --test in/nlos",
        "--train in/enrol --test in/later in/strangers --per-device 20",
        "--train in/enrol --test in/moved --per-device 20",
        "--train in/enrol --test in/nlos --per-device 20",
        "--train in/p20-train --test in/p20-test --method default,dctf-index-sc,dctf-index-mc",
    ] {
        println!("\nevaluate {rest}{}", folder.run(&format!("evaluate {rest}")).out);
    }
}
