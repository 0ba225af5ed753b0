//! Alerts from the simulated cell, with no browser open.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
};

use serde_json::{Value, json};

use crate::program::{Folder, wait_for};

#[test]
fn each_scene_raises_its_own_alert_and_a_crowd_raises_none() {
    let folder = Folder::new();
    let server = folder.serve("");
    let client = server.client();
    let of_kind = |kind: &str| client.wait_in("api/alerts", |alert| alert["kind"] == kind);
    let resident = of_kind("stranger");
    assert!(resident["simulated"] == true && resident["bursts"].as_array().unwrap().len() >= 3, "{resident}");

    let samples = || client.get("api/status")["input"]["samples"].as_f64().unwrap();
    let (before, bursts_before) = (samples(), client.get("api/status")["input"]["bursts"].as_u64().unwrap());
    client.ask("POST api/stage", json!("crowd"));
    wait_for("the crowd to pass", || (samples() - before > 4.5 * 11.52e6).then_some(()));
    assert!(client.get("api/status")["input"]["bursts"].as_u64().unwrap() > bursts_before + 300);
    assert!(client.list("api/alerts").iter().all(|alert| alert["kind"] != "flood"));

    client.ask("POST api/stage", json!("spoof"));
    client.wait_in("api/alerts", |alert| alert["summary"] == "UE4 is posing as UE1");
    client.ask("POST api/stage", json!("stranger"));
    client.wait_in("api/alerts", |alert| alert["kind"] == "stranger" && alert["who"] != resident["who"]);
    client.ask("POST api/stage", json!("flood"));
    let flood = of_kind("flood");
    assert_eq!(flood["who"], resident["who"]);
    client.ask("POST api/stage", json!("sensor_fault"));
    assert!(of_kind("sensor_fault")["evidence"].to_string().contains("no signal"));

    client.ask(&format!("POST api/alerts/{}/acknowledge", flood["id"]), Value::Null);
    assert!(client.list("api/alerts?open=true").iter().all(|alert| alert["id"] != flood["id"]));
    assert!(client.metrics().contains("prachprint_alerts_total{kind=\"sensor_fault\"} 1\n"));
    client.refuse("POST api/alerts/999/acknowledge", Value::Null, 404, "alert 999");
}

#[test]
fn a_claim_about_nothing_that_was_heard_raises_nothing() {
    let folder = Folder::new();
    let server = folder.serve("");
    let client = server.client();
    let claim = |time_s: f64, preamble: u8, handset: &str| json!({ "time_s": time_s, "preamble": preamble, "handset": handset });
    assert_eq!(client.ask("POST api/claims", claim(1e9, 5, "UE1"))["standing"], "unheard");
    client.refuse("POST api/claims", claim(1e9, 5, "nobody"), 422, "no enrolled handset");
    client.refuse("POST api/claims", claim(1e9, 64, "UE1"), 422, "0 to 63");
    client.refuse("POST api/claims", claim(1.8e12, 5, "UE1"), 422, "seconds since 1970");
    assert!(client.list("api/alerts").iter().all(|alert| alert["kind"] != "spoof"));
}

#[test]
fn a_spoof_is_not_blamed_on_one_of_several_that_used_its_preamble() {
    let folder = Folder::new();
    folder.run("simulate --out enrol --bursts 20 --handsets 4");
    folder.run("train enrol --out model");
    folder.run("simulate --out heard --bursts 2 --handsets 2 --days 1 --preambles 5 --seed 2");
    let server = folder.serve("--source heard --model model");
    server.wait_until("finished");
    let (client, time_s) = (server.client(), server.get("api/bursts")[0]["time_s"].as_f64().unwrap());
    // The bursts are 5 s apart.
    let summaries = [0.1, 4.0].map(|tolerance_s| {
        client.ask(
            "POST api/claims",
            json!({ "time_s": time_s + tolerance_s / 2.0, "preamble": 5, "handset": "UE4", "tolerance_s": tolerance_s }),
        );
        client.get("api/alerts")[0]["summary"].clone()
    });
    assert_eq!(summaries, ["UE1 is posing as UE4", "Another transmitter is posing as UE4"]);
}

/// Takes one request, and gives its body.
fn answer(listener: &TcpListener, status: &str) -> Value {
    let mut reader = BufReader::new(listener.accept().unwrap().0);
    let head: Vec<String> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length =
        head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()).unwrap();
    let body = serde_json::from_reader(reader.by_ref().take(length)).unwrap();
    write!(reader.get_mut(), "HTTP/1.1 {status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").unwrap();
    body
}

#[test]
fn the_webhook_is_tried_until_it_takes_an_alert_even_across_a_restart() {
    let (folder, listener) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let silent = format!(
        "--source - --rate 20e6 --datatype ci16_le --data data --webhook http://{}/hook",
        listener.local_addr().unwrap()
    );
    let server = folder.serve(&silent);
    let first = answer(&listener, "503 Service Unavailable");
    assert!(first["kind"] == "sensor_fault" && answer(&listener, "500 Oops")["id"] == first["id"], "{first}");
    assert_eq!(server.get("api/alerts")[0]["undelivered"], true);
    drop(server);

    let server = folder.serve(&silent);
    assert_eq!(answer(&listener, "204 No Content")["id"], first["id"]);
    server.client().wait_in("api/alerts", |alert| alert["undelivered"] == false);
    assert_eq!(server.client().list("api/alerts").len(), 1);
}
