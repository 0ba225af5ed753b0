//! The console's requests against a large store, while a busy cell is being recorded.

use std::time::Instant;

use prachprint_shared::time;

use super::{enrol, feed, memory_mb};
use crate::program::Folder;

/// Copies the stored bursts, with their samples and without their labels, to ever earlier times until there are `count`.
fn grow(folder: &Folder, count: u64) {
    let database = rusqlite::Connection::open(folder.path("data/prachprint.sqlite")).unwrap();
    database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").unwrap();
    let total = || database.query_row("SELECT bursts FROM totals", [], |row| row.get::<_, u64>(0)).unwrap();
    while let stored = total()
        && stored < count
    {
        let most = stored.min(count - stored);
        let copy = format!(
            "INSERT INTO bursts SELECT id + {stored}, run, time_s - {stored}, stored_s, preamble, detection, NULL, tc_rnti, model,
                verdict, closest, confidence, novelty, reason, stranger FROM bursts WHERE id <= {most};
            INSERT INTO clips SELECT burst + {stored}, clip, samples FROM clips WHERE burst <= {most};"
        );
        database.execute_batch(&copy).unwrap();
    }
}

pub fn run() {
    let folder = Folder::new();
    enrol(&folder);
    let samples = feed::busy_cell(&folder, "--strangers 1");
    let seeding = folder.serve("--source busy --model model --data data");
    seeding.wait_until("finished");
    drop(seeding);
    let earlier_s = time::now_s() - 50_000.0;
    let searches = [
        "",
        "verdict=unsure",
        "handset=2",
        "handset=2&verdict=unknown",
        "stranger=1",
        "before=50000",
        &format!("to_s={earlier_s}"),
    ];
    let others =
        ["status", "alerts", "handsets", "handsets/2", "models", "bursts?after=70000&limit=100", "bursts/70000"];
    let paths: Vec<String> =
        searches.iter().map(|search| format!("history?{search}")).chain(others.map(String::from)).collect();
    for count in [100_000, 1_000_000] {
        grow(&folder, count);
        let mut server = folder.serve(&format!("{} --data data", feed::PIPE));
        let (client, _playing) = (server.client(), feed::play(&mut server, samples.clone()));
        let time_ms = |path: &String| {
            let started = Instant::now();
            assert_eq!(client.send(&format!("GET api/{path}"), &[]).0, 200, "{path}");
            1e3 * started.elapsed().as_secs_f64()
        };
        let slowest = paths.iter().map(|path| ((0..20).map(|_| time_ms(path)).fold(0.0, f64::max), path));
        let (worst_ms, path) = slowest.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        client.wait_for_status("half a minute", |status| status["input"]["samples"].as_f64() > Some(30.0 * 20e6));
        println!(
            "{count} bursts, {:.1} GB: the slowest request took {worst_ms:.0} ms ({path}); {:.0} MB of memory at most",
            folder.path("data/prachprint.sqlite").metadata().unwrap().len() as f64 / 1e9,
            memory_mb(server.child.id(), "VmHWM")
        );
    }
}
