//! The live view, in Chromium, against the real server.

use std::io::Write;

use serde_json::{Value, json};

use crate::{
    browser::Browser,
    program::{Folder, wait_for},
    test_data,
};

/// The page's verdicts on `recording` must be those of `identify`, and of the server's own log.
fn assert_browser_agrees(folder: &Folder, recording: &str, model: &str) {
    let native = folder.run(&format!("identify {recording} --model {model} --json")).json();
    let server = folder.serve(&format!("--source {recording} --model {model}"));
    server.wait_until("finished");
    let browser = Browser::open(&server.url(""));
    browser.wait_for_text("#totals", &format!("{} judged", native.len()));
    let exported = String::from_utf8(browser.download("#export-verdicts", "verdicts.csv")).unwrap();
    let rows: Vec<Vec<&str>> = exported.lines().skip(1).map(|line| line.split(',').collect()).collect();
    let logged = server.get("api/bursts");
    assert_eq!(rows.len(), native.len());
    for (index, (row, native)) in rows.iter().zip(&native).enumerate() {
        assert_eq!(row[7], native["closest"], "{row:?} {native}");
        // The two round differently, which can tip a confidence that lies on its threshold.
        let confidences = [row[8].parse().unwrap(), native["confidence"].as_f64().unwrap()];
        let is_at = |threshold: f64| confidences.iter().all(|confidence: &f64| (confidence - threshold).abs() < 0.005);
        assert!(row[6] == native["verdict"] || is_at(0.5) || is_at(0.8), "{row:?} {native}");
        assert!(
            (row[9].parse::<f64>().unwrap() - native["novelty"].as_f64().unwrap()).abs() < 0.05,
            "{row:?} {native}"
        );
        assert!(
            ["verdict", "closest", "novelty"].iter().all(|key| logged[index][key] == native[key]),
            "{} {native}",
            logged[index]
        );
    }
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn browser_and_native_verdicts_agree() {
    let folder = Folder::new();
    folder.run("simulate --out enrol --bursts 30 --preambles 20");
    folder.run("simulate --out later --bursts 8 --handsets 8 --first-day 9 --preambles 20");
    for method in ["default", "dctf-index-mc"] {
        folder.run(&format!("train enrol --out model --method {method} --epochs 8"));
        assert_browser_agrees(&folder, "later", "model");
    }
}

#[test]
fn a_model_of_p20_train_names_p20_test_in_the_browser_as_identify_does() {
    let (recordings, folder) = (test_data!().join("recordings"), Folder::new());
    std::os::unix::fs::symlink(recordings, folder.path("recordings")).unwrap();
    folder.run("train recordings/p20-train.sigmf-meta --out model");
    assert_browser_agrees(&folder, "recordings/p20-test.sigmf-meta", "model");
}

#[test]
fn a_real_burst_is_shown_with_its_dctfs_and_an_honest_verdict() {
    let (captures, folder) = (test_data!().join("captures"), Folder::new());
    std::os::unix::fs::symlink(captures, folder.path("captures")).unwrap();
    let server = folder.serve("--source captures/nr-c2.sigmf-meta --cell captures/nr-c2.cell.toml");
    server.wait_until("finished");
    let browser = Browser::open(&server.url(""));
    browser.wait_for_text("#live-inspector", "54 (root 28)");
    assert!(browser.wait_for_text(".bursts tbody tr", "unsure").contains("no model"));
    assert_eq!((browser.texts(".dctfs svg").len(), browser.texts(".badge.simulated").len()), (8, 0));
}

#[test]
fn the_demonstration_names_its_handsets_and_its_stranger_can_be_enrolled() {
    let folder = Folder::new();
    let server = folder.serve("");
    let browser = Browser::open(&server.url(""));
    browser.wait_for_text("#health", "Simulated");
    (1..=6).for_each(|number| drop(browser.wait_for_text(".card.is-known", &format!("UE{number}"))));
    browser.wait_for_text(".card.is-unknown", "Stranger ");
    browser.wait_for_text("#banner", "is on the air");
    browser.photograph("console");

    let name = "<b>\u{96fb}\u{8a71}</b>";
    browser.type_into(".card.is-unknown input", &format!("{name}\n"));
    browser.wait_for_text(".card.is-known h3", name);
    browser.click("#tab-handsets");
    browser.click(".handsets a");
    browser.press("Retire");
    browser.wait_for_text("#handset", "Not enrolled");
    browser.click("#tab-live");
    wait_for("UE1 to go", || browser.texts(".card h3").iter().all(|shown| shown != "UE1").then_some(()));
    assert_eq!(
        server.get("api/status")["model"]["description"]["labels"],
        json!(["UE2", "UE3", "UE4", "UE5", "UE6", name])
    );
    browser.click("#tab-setup");
    browser.press("A flood");
    browser.click("#tab-alerts");
    browser.wait_for_text(".alert.open", "is flooding the cell");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn the_keyboard_chooses_a_burst_and_a_candidate_shows_where_it_disagrees() {
    let folder = Folder::new();
    folder.run("simulate --out all --bursts 20 --handsets 2");
    folder.run("simulate --out first --bursts 20 --handsets 1");
    folder.run("train all --out all.safetensors");
    folder.run("train first --out first.safetensors");
    let server = folder.serve("--source all --model all.safetensors");
    let browser = Browser::open(&server.url(""));
    browser.wait_for_text("#totals", "40 judged");
    browser.type_into(".bursts .scrolls", &"\u{e015}".repeat(3));
    browser.wait_for_text("#live-inspector h2", "Burst 38");
    browser.click(".bursts [data-id='35'] .verdict");
    browser.wait_for_text("#live-inspector h2", "Burst 35");
    browser.wait_for_text(".bursts [data-id='35'][aria-current]", "known");

    browser.pick_files("#pick-candidate", &[folder.path("first.safetensors")]);
    browser.wait_for_text("#comparison", "disagrees on 20");
    browser.pick_files("#pick-model", &[folder.path("all.sigmf-meta")]);
    browser.wait_for_text(".notice", "not a whole safetensors file");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn every_view_fits_any_width_and_the_waterfall_is_drawn_even_at_none() {
    let folder = Folder::new();
    let server = folder.serve("");
    let browser = Browser::open(&server.url(""));
    let run = |script: &str| browser.script(script, &json!([]));
    let views = [
        ("alerts", ".alert"),
        ("handsets/1", ".stored"),
        ("history", ".stored"),
        ("models", ".versions"),
        ("setup", "#cell"),
        ("people", ".audit"),
        ("live", ".card"),
    ];
    for width in [3840, 360] {
        browser.post("/window/rect", &json!({ "width": width, "height": 900 }));
        for (view, part) in views {
            browser.go_to(&server.url(&format!("#{view}")));
            browser.wait_for_text(part, "");
            assert_eq!(run("return document.documentElement.scrollWidth <= innerWidth"), true, "{view} at {width}");
        }
        browser.photograph(&format!("width-{width}"));
    }
    run("spectrum.style.width = spectrum.style.padding = spectrum.style.border = 0");
    let picture = || run("return spectrum.querySelector('canvas').toDataURL()");
    let before = picture();
    wait_for("the waterfall to move", || (picture() != before).then_some(()));
    assert_eq!(run("return spectrum.querySelector('canvas').clientWidth"), 0);
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn thirty_thousand_bursts_from_strangers_leave_lists_and_alerts_bounded() {
    let folder = Folder::new();
    folder.run("simulate --out enrol --bursts 20 --handsets 2");
    folder.run("train enrol --out model");
    folder.run("simulate --out strangers --fleet 9 --handsets 100 --bursts 12 --rate 7.68e6");
    let mut server = folder.serve("--source - --rate 7.68e6 --datatype ci16_le --model model");
    let (client, mut pipe) = (server.client(), server.child.stdin.take().unwrap());
    let browser = Browser::open(&server.url(""));
    let samples = folder.read("strangers.sigmf-data");
    (0..26).for_each(|_| pipe.write_all(&samples).unwrap());
    client.wait_for_status("them all", |status| status["bursts_stored"].as_u64() >= Some(30_000));
    browser.wait_for_text("#totals", "not sent here");
    browser.wait_for_text(".card", "Stranger");
    let counts = [".bursts tbody tr", ".card"].map(|selector| browser.texts(selector).len());
    assert!((100..200).contains(&counts[0]) && counts[1] <= 50 && client.list("api/cards").len() <= 50, "{counts:?}");
    let alerts = client.list("api/alerts");
    let lasted_s = alerts[0]["first_s"].as_f64().unwrap() - alerts[alerts.len() - 1]["first_s"].as_f64().unwrap();
    let strangers = alerts.iter().filter(|alert| alert["kind"] == "stranger").count();
    assert!((1..=11 * (1 + lasted_s as usize / 60)).contains(&strangers), "{strangers} in {lasted_s} s");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn a_dead_input_and_a_restart_are_shown() {
    let folder = Folder::new();
    let server = folder.serve("--source - --rate 20e6 --datatype ci16_le");
    let (browser, address) = (Browser::open(&server.url("")), server.address.clone());
    browser.wait_for_text("#faults", "no signal");
    drop(server);
    browser.wait_for_text("#no-answer", "not answering");
    folder.run("simulate --out cell --bursts 2");
    let _server = folder.serve_on(&address, "--source cell");
    browser.wait_for_text(".notice", "The server restarted");
    browser.wait_for_text("#totals", "12 judged");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
