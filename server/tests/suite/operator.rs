//! An operator's day, in Chromium, on the stand-in radio with simulated handsets.

use prachprint_shared::cell::Cell;
use serde_json::{Value, json};

use crate::{
    browser::Browser,
    program::{Folder, wait_for},
    stand_in::StandIn,
};

/// Not the reference cell: its frequency and its roots differ.
const GNB_FILE: &str = "gNBs = ({ servingCellConfigCommon = ({
    dl_absoluteFrequencyPointA = 641000; ul_frequencyBand = 78; ul_offstToCarrier = 0;
    initialULBWPlocationAndBandwidth = 28875; initialULBWPsubcarrierSpacing = 1;
    prach_ConfigurationIndex = 98; prach_msg1_FDM = 0; prach_msg1_FrequencyStart = 4; # low in the carrier
    zeroCorrelationZoneConfig = 12; prach_RootSequenceIndex = 9; msg1_SubcarrierSpacing = 1,
}); });";

#[test]
fn from_an_empty_store_to_a_stranger_a_flood_and_a_spoof_and_a_restart() {
    let folder = Folder::new();
    folder.write("gnb.conf", GNB_FILE);
    let radio = StandIn::new(&folder, Cell::parse("gnb.conf", GNB_FILE).unwrap());
    let server = radio.serve(&folder, "--data data --gnb-log gnb.log");
    let (client, browser) = (server.client(), Browser::open(&server.url("")));
    browser.click("a[href='#setup']:not(#tab-setup)");
    browser.pick_files("#pick-cell", &[folder.path("gnb.conf")]);
    browser.wait_for_text("#cell", "3618.570 MHz");
    browser.wait_for_text("#granted", "3618.570 MHz");
    browser.type_into(".radio [name=gain]", "45\n");
    browser.wait_for_text("#granted", "45.0 dB");
    browser.press("Look for USRPs");
    browser.wait_for_text("#devices", "STANDIN");
    browser.photograph("setup");

    browser.click("#tab-live");
    for (place, name) in ["Bench phone", "Spare phone"].into_iter().enumerate() {
        browser.type_into(".enrol input", &format!("{name}\n"));
        browser.wait_for_text("#enrolment", "Quality 0%");
        radio.desk().accesses_per_s[place] = 12.0;
        browser.wait_for_text("#enrolment", "Quality 100%");
        browser.photograph("enrolment");
        radio.desk().accesses_per_s[place] = 0.0;
        browser.press("Confirm");
        browser.wait_for_text(".card.is-known", name);
    }
    assert_eq!(client.list("api/alerts").iter().find(|alert| alert["kind"] != "sensor_fault"), None);

    radio.desk().accesses_per_s = [2.0, 2.0, 6.0];
    let stranger = client.wait_in("api/alerts", |alert| alert["kind"] == "stranger")["who"]["stranger"].clone();
    browser.wait_for_text(".card.is-unknown", &format!("Stranger {stranger}"));
    browser.wait_for_text("#banner", "Alert");
    browser.wait_for_text(".bursts tbody tr", "0x46");
    browser.photograph("live");
    radio.desk().accesses_per_s = [2.0, 250.0, 0.0];
    client.wait_in("api/alerts", |alert| alert["kind"] == "flood");
    radio.desk().accesses_per_s = [2.0, 0.0, 0.0];

    // The core network finds that an access of the first phone's used the second's identity.
    let first_id = client.get("api/handsets")[0]["id"].clone();
    let access =
        client.wait_in(&format!("api/history?handset={first_id}&verdict=known"), |burst| burst["tc_rnti"].is_u64());
    let answered = radio.desk().answered.iter().find(|(_, tc_rnti)| access["tc_rnti"] == *tc_rnti).unwrap().0.clone();
    assert!(answered.label == "UE4" && access["preamble"] == answered.preamble, "{access}");
    let claim = |handset: &str| {
        let claim = json!({ "time_s": access["time_s"], "preamble": access["preamble"], "handset": handset, "tolerance_s": 0.001 });
        client.ask("POST api/claims", claim)["standing"].clone()
    };
    assert_eq!([claim("Bench phone"), claim("Spare phone")], ["confirmed", "contradicted"]);
    browser.click("#tab-alerts");
    browser.wait_for_text(".alert.open", "Bench phone is posing as Spare phone");
    browser.click(".alert[data-kind=flood] button[value=Acknowledge]");
    browser.wait_for_text(".alert[data-kind=flood]", "Acknowledged by");
    let stored = client.get("api/status")["bursts_stored"].as_u64();
    assert_eq!(browser.errors(), Vec::<Value>::new());

    drop(server);
    let server = radio.serve(&folder, "--data data");
    browser.go_to(&server.url("#alerts"));
    browser.wait_for_text(".alert.open", &format!("Stranger {stranger} is on the air"));
    assert!(browser.wait_for_text(".alert:not(.open)", "Spare phone is flooding the cell").contains("Acknowledged"));
    browser.click(".alert.open[data-kind=spoof] summary");
    browser.wait_for_text(".alert[data-kind=spoof] tr", &format!("{:#06x}", access["tc_rnti"].as_u64().unwrap()));
    browser.click(".alert[data-kind=spoof] button[value=Inspect]");
    browser.wait_for_text("#stored-inspector", "Bench phone");
    browser.photograph("alerts");
    let status = server.get("api/status");
    assert!(status["bursts_stored"].as_u64() >= stored && status["radio"]["asked"]["gain_db"] == 45.0, "{status}");

    browser.click("#tab-history");
    browser.type_into(".search [name=verdict]", "unknown");
    browser.press("Search");
    wait_for("the search", || {
        Some(browser.texts(".stored tbody tr"))
            .filter(|rows| rows.len() > 3 && rows.iter().all(|row| row.contains("unknown")))
    });
    browser.photograph("history");
    browser.click("#tab-handsets");
    browser.click(".handsets a");
    browser.wait_for_text("#handset svg", "Drift");
    browser.photograph("handset");
    browser.click("#tab-models");
    browser.wait_for_text(".versions tr", "Enrolled Spare phone");
    browser.photograph("models");

    // It is the same stranger as before, and known handsets are still known.
    radio.desk().accesses_per_s = [4.0, 0.0, 6.0];
    browser.click("#tab-live");
    browser.wait_for_text(".card.is-known", "Bench phone");
    browser.wait_for_text(".card.is-unknown", &format!("Stranger {stranger}"));
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
