//! Training on one core, against PyTorch: the same CNN, and the default method against the group-based CNNs.

use std::time::Instant;

use serde_json::Value;

use crate::{
    measure::{on_cores, seconds},
    peers,
    program::Folder,
};

pub fn run() {
    let folder = Folder::new();
    same_network(&folder);
    enrolment(&folder);
}

/// For the training alone, and from file to model: `export` makes the images, and Python starts and trains.
fn pytorch_seconds(folder: &Folder, recording: &str, method: &str, epochs: u32) -> Option<[f64; 2]> {
    // Installing the peers is not timed.
    peers::output(folder, &["true"])?;
    let export_s =
        seconds(&mut on_cores(folder, &format!("export {recording} --method {method} --out features.npz"), 1));
    let started = Instant::now();
    let training_s = peers::python(folder, "train_cnn.py", &format!("features.npz {epochs}"))?["seconds"].as_f64()?;
    Some([training_s, export_s + started.elapsed().as_secs_f64()])
}

fn same_network(folder: &Folder) {
    const EPOCHS: u32 = 10;
    folder.run("simulate --out one --preambles 20 --seed 77");
    folder.run("simulate --out other --preambles 20 --bursts 1 --seed 78");
    let line = format!("evaluate --train one --test other --method dctf-group-sc --epochs {EPOCHS} --json");
    let trial: Value = serde_json::from_slice(&on_cores(folder, &line, 1).output().unwrap().stdout).unwrap();
    let images = f64::from(EPOCHS) * trial["trained_on"].as_f64().unwrap();
    println!("single-channel CNN: {:.0} images a second", images / trial["train_s"].as_f64().unwrap());
    if let Some([peer_s, _]) = pytorch_seconds(folder, "one", "dctf-group-sc", EPOCHS) {
        println!("  PyTorch: {:.0} images a second", images / peer_s);
    }
}

fn enrolment(folder: &Folder) {
    /// What `train` gives networks that have so few bursts.
    const EPOCHS: u32 = 30;
    folder.run("simulate --out enrol --seed 77");
    let own_s = seconds(&mut on_cores(folder, "train enrol --out model", 1));
    println!("6 handsets of 200 bursts, file to model, default method: {own_s:.3} s");
    for method in ["dctf-group-sc", "dctf-group-mc"] {
        let times = pytorch_seconds(folder, "enrol", method, EPOCHS).into_iter().flatten();
        for (peer_s, what) in times.zip(["training alone", "file to model"]) {
            println!("  PyTorch, {method}, {what}: {peer_s:.1} s, {:.0} times as long", peer_s / own_s);
        }
    }
}
