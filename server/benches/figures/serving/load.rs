//! A cell with every occasion of every slot filled: detection, verdicts and the store together.

use std::{io::Write, time::Instant};

use super::{enrol, feed::PIPE, memory_mb};
use crate::{
    full_cell::{self, CENTRE_HZ},
    program::{Folder, wait_for},
};

pub fn run() {
    let folder = Folder::new();
    let (sent, samples) = (full_cell::write(&folder, 1.0), folder.read("full.sigmf-data"));
    enrol(&folder);
    for seconds in [1, 10] {
        let mut server = folder.serve(&format!("{PIPE} --center {CENTRE_HZ} --model model --data data-{seconds}"));
        let (mut pipe, started) = (server.child.stdin.take().unwrap(), Instant::now());
        (0..seconds).for_each(|_| pipe.write_all(&samples).unwrap());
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
            seconds * sent,
            memory_mb(server.child.id(), "VmHWM")
        );
    }
}
