//! The `uhd` code path, against a stand-in radio and simulated handsets.

use prachprint_shared::cell::Cell;
use serde_json::{Value, json};

use crate::{
    client::Client,
    program::{Folder, Server, wait_for},
    stand_in::{DEVICE, StandIn},
};

fn start(arguments: &str) -> (Folder, StandIn, Server, Client) {
    let folder = Folder::new();
    let radio = StandIn::new(&folder, Cell::reference());
    let server = radio.serve(&folder, arguments);
    server.wait_until("running");
    let client = server.client();
    (folder, radio, server, client)
}

fn enrol_first(radio: &StandIn, client: &Client) {
    client.ask("PUT api/enrolment", json!({ "name": "first" }));
    radio.desk().accesses_per_s[0] = 20.0;
    wait_for("enough bursts", || (client.get("api/enrolment")["bursts_usable"].as_u64() >= Some(40)).then_some(()));
    client.ask("POST api/enrolment", Value::Null);
}

/// The next `count` bursts.
fn hear(client: &Client, count: usize) -> Vec<Value> {
    let newest = client.list("api/history?limit=1").first().map_or(0, |burst| burst["id"].as_u64().unwrap());
    // The first few may have been on their way.
    let path = format!("api/bursts?after={}&limit={count}", newest + 5);
    wait_for("bursts", || Some(client.list(&path)).filter(|bursts| bursts.len() == count))
}

fn share(bursts: &[Value], verdict: &str) -> f64 {
    bursts.iter().filter(|burst| burst["verdict"] == verdict).count() as f64 / bursts.len() as f64
}

#[test]
fn the_tuning_follows_from_the_cell_and_only_an_operator_touches_the_radio() {
    let (folder, radio, server, client) = start("--data data");
    let (cell, granted) = (Cell::reference(), client.get("api/status")["radio"]["granted"].clone());
    let prach_hz = cell.settings().frequency_hz.unwrap();
    assert_eq!([&granted["frequency_hz"], &granted["gain_db"]], [prach_hz, 38.0]);
    assert!((radio.desk().number("lo") - prach_hz).abs() > cell.bandwidth_hz());

    radio.desk().accesses_per_s[0] = 20.0;
    hear(&client, 1);
    let calls = radio.desk().calls.clone();
    let _viewers = [client.stream(""), client.stream("")];
    hear(&client, 5);
    assert!(radio.desk().calls == calls && !calls.contains(&"find".into()), "{calls:?}");
    assert_eq!(client.ask("POST api/radio/devices", Value::Null), json!([DEVICE]));

    client.ask("PATCH api/radio", json!({ "device": DEVICE, "gain_db": 20, "antenna": "TX/RX" }));
    client.wait_for_status("the new gain", |status| status["radio"]["granted"]["gain_db"] == 20.0);
    client.refuse("PATCH api/radio", json!({ "rate_hz": 11.52 }), 422, "rate_hz must be from");
    client.ask("PATCH api/radio", json!({ "clock_source": "external" }));
    assert!(server.wait_until("fault")["input"]["fault"].to_string().contains("does not lock to its external clock"));
    client.ask("PATCH api/radio", json!({ "clock_source": "internal", "stopped": true }));
    server.wait_until("stopped");
    assert_eq!(radio.desk().calls.iter().rfind(|call| call.starts_with("streaming")).unwrap(), "streaming false");

    drop(server);
    radio.desk().calls.clear();
    let server = radio.serve(&folder, "--data data");
    server.wait_until("stopped");
    server.client().ask("PATCH api/radio", json!({ "stopped": false }));
    server.client().wait_for_status("the antenna", |status| status["radio"]["granted"]["antenna"] == "TX/RX");
    assert_eq!(radio.desk().calls[0], format!("open {DEVICE}"));
}

#[test]
fn samples_lost_in_mid_burst_are_counted_and_a_stalled_stream_restarts() {
    let (_folder, radio, _server, client) = start("");
    enrol_first(&radio, &client);
    let before = client.get("api/status")["input"].clone();
    radio.desk().calls.clear();
    radio.desk().cut_next_burst = true;
    wait_for("a restart", || radio.desk().calls.contains(&"streaming true".into()).then_some(()));
    assert!(share(&hear(&client, 20), "known") > 0.8);

    let (input, cut) = (client.get("api/status")["input"].clone(), radio.desk().cut_sample.unwrap());
    let grown = |name: &str| input[name].as_u64().unwrap() - before[name].as_u64().unwrap();
    assert!(grown("gaps") == 1 && (3000..=10_000).contains(&grown("samples_lost")), "{input}");
    let (bursts, sent) = (client.list("api/bursts"), radio.desk().answered.clone());
    let is_at = |burst: &Value, sample: f64| (burst["sample"].as_f64().unwrap() - sample).abs() < 400.0;
    assert!(bursts.iter().all(|burst| !is_at(burst, cut) || burst["verdict"] == "unsure"));
    // Nothing was spliced, so later bursts are still where the radio's clock has them.
    let last = bursts.last().unwrap();
    assert!(
        sent.iter().any(|(sent, _)| sent.sample > cut && is_at(last, sent.sample) && last["preamble"] == sent.preamble)
    );
}

#[test]
fn the_rate_that_is_granted_is_used_and_shown() {
    let (_folder, radio, _server, client) = start("");
    enrol_first(&radio, &client);
    radio.desk().only_rate_hz = Some(12.5e6);
    client.ask("PATCH api/radio", json!({ "rate_hz": 13e6 }));
    let status = client.wait_for_status("the rate", |status| status["radio"]["granted"]["rate_hz"] == 12.5e6);
    assert_eq!(status["input"]["tuning"]["rate_hz"], 12.5e6);
    client.wait_for_status("a warning", |status| {
        status["input"]["warnings"].to_string().contains("13.000 MS/s and gave 12.500")
    });
    assert!(share(&hear(&client, 20), "known") > 0.8);
}

#[test]
fn dc_and_clipping_bring_advice_on_gain_and_no_stranger() {
    let (_folder, radio, _server, client) = start("");
    enrol_first(&radio, &client);
    for (dc, amplification, verdict, advice) in [(0.3, 1.0, "known", "DC offset"), (0.0, 25.0, "unsure", "clipped")] {
        let mut desk = radio.desk();
        (desk.dc, desk.amplification) = (dc, amplification);
        drop(desk);
        let bursts = hear(&client, 30);
        // One clean burst in a hundred is called unknown, and raises nothing.
        assert!(share(&bursts, verdict) > 0.8, "{advice}: {bursts:?}");
        assert!(bursts.iter().all(|burst| burst["clipped"] == false || burst["verdict"] == "unsure"));
        let warnings = client.get("api/status")["input"]["warnings"].to_string();
        assert!(warnings.contains(advice) && warnings.contains("gain"), "{warnings}");
    }
    assert!(client.list("api/alerts").iter().all(|alert| alert["kind"] != "stranger"));
}

#[test]
fn an_unplugged_radio_is_an_alert_and_is_taken_up_again() {
    let (_folder, radio, server, client) = start("");
    radio.desk().is_plugged_in = false;
    client.wait_in("api/alerts", |alert| {
        alert["kind"] == "sensor_fault" && alert["evidence"].to_string().contains("No devices found")
    });
    radio.desk().is_plugged_in = true;
    radio.desk().accesses_per_s[0] = 20.0;
    hear(&client, 3);
    assert_eq!(server.wait_until("running")["input"]["gaps"], 1);
}

#[test]
fn a_scan_finds_the_frequency_that_a_file_leaves_open() {
    let (_folder, radio, server, client) = start("");
    let file = "cell_cfg:\n  dl_arfcn: 640608\n  band: 78\n  channel_bandwidth_MHz: 20\n  common_scs: 30\n  \
        prach:\n    prach_config_index: 98\n    zero_correlation_zone: 13\n";
    assert_eq!(client.send("PUT api/cell?name=gnb.yml", file.as_bytes()).0, 200);
    assert!(server.wait_until("fault")["input"]["fault"].to_string().contains("scan"));
    radio.desk().accesses_per_s = [15.0; 3];
    client.ask("POST api/scan?keep_cell=true", Value::Null);

    let found =
        wait_for("a cell", || Some(client.get("api/scan")).filter(|found| found["bursts"].as_u64() >= Some(12)));
    let cell: Cell = serde_json::from_value(found["cell"].clone()).unwrap();
    assert!((cell.settings().frequency_hz.unwrap() - 3_602_250_000.0).abs() < 5e3, "{found}");

    assert_eq!(client.send("PUT api/cell?name=found.toml", cell.to_toml().as_bytes()).0, 200);
    client.wait_for_status("the tuning", |status| {
        status["radio"]["granted"]["frequency_hz"] == found["cell"]["frequency_hz"]
    });
    let (heard, sent) = (hear(&client, 10), radio.desk().answered.clone());
    let is_sent = |burst: &Value| {
        sent.iter().any(|(sent, _)| {
            burst["preamble"] == sent.preamble && (burst["sample"].as_f64().unwrap() - sent.sample).abs() < 30.0
        })
    };
    assert!(heard.iter().all(is_sent), "{heard:?}");
}
