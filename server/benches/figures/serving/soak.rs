//! An hour of the simulated cell with the console open, and a flood and a stranger every five minutes.

use std::{fs, thread, time::Duration};

use serde_json::json;

use super::memory_mb;
use crate::{browser::Browser, program::Folder};

fn descendants(process: u32) -> Vec<u32> {
    let tasks = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    lists
        .split_whitespace()
        .filter_map(|child| child.parse().ok())
        .flat_map(|child| [vec![child], descendants(child)].concat())
        .collect()
}

/// The page and its worker are in Chromium's largest renderer.
fn page_mb() -> f64 {
    let is_renderer = |process: &u32| {
        fs::read_to_string(format!("/proc/{process}/cmdline")).is_ok_and(|line| line.contains("--type=renderer"))
    };
    descendants(std::process::id())
        .into_iter()
        .filter(is_renderer)
        .map(|process| memory_mb(process, "RssAnon"))
        .fold(0.0, f64::max)
}

pub fn run() {
    let folder = Folder::new();
    let server = folder.serve("");
    let (client, browser) = (server.client(), Browser::open(&server.url("")));
    for minute in (5..=60).step_by(5) {
        ["flood", "stranger"].into_iter().for_each(|scene| drop(client.ask("POST api/stage", json!(scene))));
        thread::sleep(Duration::from_secs(300));
        let stored = client.get("api/status")["bursts_stored"].clone();
        println!(
            "{minute} min, {stored} bursts: server {:.0} MB, page {:.0} MB",
            memory_mb(server.child.id(), "RssAnon"),
            page_mb()
        );
    }
    println!("{} {} errors in the page", browser.wait_for_text("#totals", "judged"), browser.errors().len());
}
