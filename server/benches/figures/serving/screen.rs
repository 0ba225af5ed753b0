//! The console: its download, the time from the air to the screen, and its frame rate in a flood.

use std::{
    thread,
    time::{Duration, Instant},
};

use prachprint_shared::stats::quantile;
use serde_json::json;

use super::{enrol, feed};
use crate::{
    browser::Browser,
    program::{Folder, agent},
};

/// For each new row, from the time that it shows to the frame that draws it; and the frames that were drawn.
const WATCH: &str = "return new Promise(done => {
    const lags = [], started = performance.now(), day = 86400000;
    let fresh = [], frames = 0;
    // A row is drawn again when its stranger gets a number.
    const seen = new Set([...document.querySelectorAll('.bursts tr')].map(row => row.dataset.id));
    const isNew = row => !seen.has(row.dataset.id) && seen.add(row.dataset.id);
    const observer = new MutationObserver(changes => changes.forEach(change => fresh.push(...change.addedNodes)));
    observer.observe(document.querySelector('.bursts table'), { childList: true });
    const frame = () => {
        frames++;
        for (const row of fresh.flatMap(node => [...node.rows ?? []]).filter(isNew))
            lags.push((Date.now() - Date.parse(`1970-01-01T${row.cells[0].textContent}Z`)) % day);
        fresh = [];
        if (performance.now() - started < 20000) return requestAnimationFrame(frame);
        observer.disconnect();
        done([lags, frames / 20]);
    };
    requestAnimationFrame(frame);
})";

pub fn run() {
    let folder = Folder::new();
    enrol(&folder);
    let (busy, flood) = (feed::busy_cell(&folder, ""), feed::busy_cell(&folder, "--strangers 1 --flood"));
    let mut server = folder.serve(&format!("{} --model model", feed::PIPE));
    folder.run("site --out site");
    let sent_bytes = |file: std::io::Result<std::fs::DirEntry>| {
        let request =
            agent().get(server.url(file.unwrap().file_name().to_str().unwrap())).header("accept-encoding", "br");
        request.call().unwrap().body_mut().read_to_vec().unwrap().len()
    };
    let all_bytes: usize = std::fs::read_dir(folder.path("site")).unwrap().map(sent_bytes).sum();
    println!("the console's files, compressed: {:.2} MB", all_bytes as f64 / 1e6);

    let browser = Browser::open(&server.url(""));
    browser.wait_for_text("#model", "Deployed");
    let playing = feed::play(&mut server, busy);
    let watch = |what: &str| {
        thread::sleep(Duration::from_secs(3));
        let (lags_ms, frames_per_s): (Vec<f32>, f64) =
            serde_json::from_value(browser.script(WATCH, &json!([]))).unwrap();
        let [median, worst] = [0.5, 0.99].map(|share| quantile(lags_ms.clone(), share));
        println!(
            "{what}: air to screen {median:.0} ms, {worst:.0} at the 99th percentile of {} rows; {frames_per_s:.1} \
             frames a second",
            lags_ms.len()
        );
    };
    watch("150 accesses a second");
    let started = Instant::now();
    playing.send(flood).unwrap();
    let alert =
        server.client().wait_in("api/alerts", |alert| alert["kind"] == "flood" && alert["who"]["stranger"].is_u64());
    println!("a flood's first burst to its alert: {:.2} s ({})", started.elapsed().as_secs_f64(), alert["summary"]);
    watch("a flood of 600 a second");
}
