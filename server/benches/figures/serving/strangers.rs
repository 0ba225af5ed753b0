//! The alerts of a day of enrolled handsets alone, and how many bursts a stranger sends before its alert.

use crate::program::Folder;

/// Six handsets that each send every 10 s.
const BURSTS_EACH: usize = 8640;
const SLOW: &str = "--rate 7.68e6";

pub fn run() {
    let folder = Folder::new();
    for (fleet, enrolled, later) in [(91, 20, ""), (92, 20, "--moving"), (93, 200, "--moving --nlos --snr-db 24")] {
        folder.run(&format!("simulate --out enrol --fleet {fleet} --bursts {enrolled} --days 1 {SLOW}"));
        folder.run("train enrol --out model");
        folder.run(&format!(
            "simulate --out day --fleet {fleet} --bursts {BURSTS_EACH} --first-day 7 --days 1 --seed 2 {SLOW} {later}"
        ));
        let server = folder.serve("--source day --model model");
        let stored = server.wait_until("finished")["bursts_stored"].clone();
        println!(
            "enrolled from {enrolled} on one day, a week later {later}: {} alerts from {stored} bursts",
            server.client().list("api/alerts").len()
        );

        folder.run(&format!(
            "simulate --out visit --fleet {fleet} --handsets 10 --bursts 40 --first-day 7 --days 1 --seed 3 {SLOW} \
             {later}"
        ));
        let server = folder.serve("--source visit --model model");
        server.wait_until("finished");
        let (client, mut needed) = (server.client(), Vec::new());
        for alert in client.list("api/alerts").iter().filter(|alert| alert["kind"] == "stranger") {
            let own = client.list(&format!("api/history?stranger={}", alert["who"]["stranger"]));
            needed.push(format!(
                "{} after {}",
                own[0]["label"],
                own.len() + 1 - alert["count"].as_u64().unwrap() as usize
            ));
        }
        println!("  of the strangers UE7 to UE10, with 40 bursts each, these raised an alert: {}", needed.join(", "));
    }
}
