//! An hour of the simulated cell with the console open, and a flood and a stranger every five minutes.

use std::{fs, thread, time::Duration};

use prachprint_shared::stats::quantile;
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
        // Both collect garbage in their own time, so a leak shows in the least that they come down to.
        let each_second = |_| {
            thread::sleep(Duration::from_secs(1));
            (memory_mb(server.child.id(), "RssAnon") as f32, page_mb() as f32)
        };
        let (of_server, of_page): (Vec<f32>, Vec<f32>) = (0..300).map(each_second).unzip();
        let [of_server, of_page] =
            [of_server, of_page].map(|all| [0.0, 0.5, 1.0].map(|share| quantile(all.clone(), share)));
        let stored = &client.get("api/status")["bursts_stored"];
        println!(
            "{minute} min, {stored} bursts: least, median and most MB: server {of_server:.0?}, page {of_page:.0?}"
        );
    }
    println!("{} {} errors in the page", browser.wait_for_text("#totals", "judged"), browser.errors().len());
}
