//! What is stored, and for how long.

use std::{io::Write, os::unix::fs::PermissionsExt, process::Command};

use prachprint_shared::wire::Frame;
use serde_json::Value;

use crate::{
    client::next_frame,
    program::{Folder, Server, wait_for},
};

const RAW: &str = "--rate 20e6 --datatype ci16_le";

#[test]
fn the_store_is_private_and_single_and_what_it_reported_survives_a_kill() {
    let folder = Folder::new();
    let server = folder.serve("--data data");
    folder.refuse("serve --data data --listen 127.0.0.1:0", &["another prachprint"]);
    let client = server.client();
    client.ask("POST api/stage", "flood".into());
    let reported =
        client.wait_for_status("a flood", |status| status["bursts_stored"].as_u64() > Some(600))["bursts_stored"]
            .clone();
    let (bursts, model) = (client.get(&format!("api/bursts?limit={reported}")), client.get("api/models"));
    drop(server);
    let mode = |name: &str| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        ["data", "data/prachprint.sqlite", "data/prachprint.sqlite-wal", "data/people.sqlite"].map(mode),
        [0o700, 0o600, 0o600, 0o600]
    );

    let server = folder.serve("--data data");
    assert_eq!([server.get(&format!("api/bursts?limit={reported}")), server.get("api/models")], [bursts, model]);
}

#[test]
fn the_limits_drop_the_oldest_unlabelled_bursts_and_never_enrolment_data() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 20 --handsets 2");
    let server = folder.serve("--source cell --data data");
    server.wait_until("finished");
    let labelled = server.get("api/bursts");
    drop(server);

    folder.write("long.raw", folder.read("cell.sigmf-data").repeat(30));
    let server = folder.serve(&format!("--source long.raw {RAW} --data data --keep-gb 0.005"));
    assert_eq!(server.wait_until("finished")["input"]["bursts"], 1200);
    let client = server.client();
    let stored =
        client.wait_for_status("the limit", |status| status["bursts_stored"].as_u64() < Some(900))["bursts_stored"]
            .clone();
    assert!(stored.as_u64() > Some(400) && client.get("api/bursts?limit=40") == labelled, "{stored}");
    assert_eq!(client.list("api/bursts?after=1239").len(), 1);
    assert!(matches!(next_frame(&mut client.stream("")), Frame::Skipped { count: 300.. }));
    drop(server);

    let server = folder.serve(&format!("--source - {RAW} --data data --keep-days 0.000001"));
    wait_for("the age limit", || (server.get("api/bursts") == labelled).then_some(()));
}

#[test]
fn a_full_disk_is_an_alert_and_the_live_view_goes_on() {
    let folder = Folder::new();
    folder.run("simulate --out cell --seconds 0.2 --load 200");
    // No file may grow past 1 MiB, and the signal that says so is ignored, as a full disk sends none.
    let script =
        format!("trap '' XFSZ; ulimit -f 1024; exec \"$0\" serve --listen 127.0.0.1:0 --data data --source - {RAW}");
    let mut command = Command::new("bash");
    let mut server =
        Server::start(command.args(["-c", &script, env!("CARGO_BIN_EXE_prachprint")]).current_dir(folder.path("")));
    let (client, mut pipe) = (server.client(), server.child.stdin.take().unwrap());
    let mut viewer = client.stream("");
    pipe.write_all(&folder.read("cell.sigmf-data").repeat(10)).unwrap();
    let alert = client.wait_in("api/alerts", |alert| alert["kind"] == "store_fault");
    assert!(alert["evidence"].to_string().contains("the disk is full"), "{alert}");
    let found = client.get("api/status")["input"]["bursts"].as_u64().unwrap();
    pipe.write_all(&folder.read("cell.sigmf-data").repeat(2)).unwrap();
    while !matches!(next_frame(&mut viewer), Frame::Burst(burst) if burst.id > found + 20) {}
    assert!(client.metrics().contains("prachprint_store_fault 1\n"));
}

#[test]
fn an_export_is_sigmf_that_trains_a_model_and_imports_once() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 20 --handsets 2");
    let server = folder.serve("--source cell");
    server.wait_until("finished");
    let (status, archive) = server.client().send("GET api/export", &[]);
    assert_eq!(status, 200);
    folder.write("export.sigmf", &archive);
    folder.run("train export.sigmf --out model");
    let named = folder.run("identify cell --model model --json").json();
    let original = server.client().list("api/bursts");
    assert!(named.len() == 40 && named.iter().zip(&original).all(|(named, burst)| named["closest"] == burst["label"]));

    let other = folder.serve(&format!("--source - {RAW}"));
    let import = || String::from_utf8(other.client().send("POST api/import", &archive).1).unwrap();
    assert!(import().contains("Imported 40 bursts, 40 of them labelled"));
    assert!(import().contains("40 were in the store already"));
    let key = |burst: &Value| {
        (burst["label"].clone(), burst["preamble"].clone(), (burst["time_s"].as_f64().unwrap() * 1e3).round())
    };
    let imported = other.client().list("api/history");
    assert!(imported.iter().map(key).eq(server.client().list("api/history").iter().map(key)));
    assert!(imported.iter().all(|burst| burst["simulated"] == true));
    let (status, answer) = other.client().send("POST api/import", b"no archive");
    assert_eq!(status, 422, "{}", String::from_utf8_lossy(&answer));
}

/// The folder was written by the release that brought its format, from two simulated handsets. It is never made again.
#[test]
fn a_data_folder_of_format_2_opens_whole() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("data")).unwrap();
    folder.write("data/prachprint.sqlite", include_bytes!("../stored/data-2/prachprint.sqlite"));
    folder.write("data/people.sqlite", include_bytes!("../stored/data-2/people.sqlite"));
    let server = folder.serve(&format!("--source - {RAW} --data data"));
    let client = server.client().logged_in("admin");
    assert_eq!(["api/models", "api/handsets", "api/tokens"].map(|path| client.list(path).len()), [2, 2, 1]);
    client.wait_in("api/alerts", |alert| alert["id"] == 1 && alert["first_s"].as_f64() < Some(1_799_100_000.0));
    client.wait_in("api/audit", |entry| entry["what"] == "Enrolled UE2");
    client.ask("POST api/rejudge", Value::Null);
    client.wait_for_status("the pass", |status| status["rejudging"]["progress"] == 1.0);
    let bursts = client.list("api/bursts");
    assert!(
        bursts.len() == 12
            && bursts.iter().all(|burst| burst["verdict"] == "known" && burst["closest"] == burst["label"]),
        "{bursts:?}"
    );
}

#[test]
fn an_import_keeps_bursts_that_share_a_time_and_skips_them_the_second_time() {
    let folder = Folder::new();
    folder.run("simulate --out cell --preambles 20 --bursts 400");
    let mut metadata: Value = serde_json::from_slice(&folder.read("cell.sigmf-meta")).unwrap();
    for capture in metadata["captures"].as_array_mut().unwrap() {
        capture["core:datetime"] = "2027-01-02T12:00:00Z".into();
    }
    folder.write("cell.sigmf-meta", metadata.to_string());
    let mut archive = tar::Builder::new(Vec::new());
    for name in ["cell.sigmf-meta", "cell.sigmf-data"] {
        archive.append_path_with_name(folder.path(name), format!("cell/{name}")).unwrap();
    }
    let (archive, server) = (archive.into_inner().unwrap(), folder.serve(&format!("--source - {RAW}")));
    for said in ["Imported 2400 bursts", "2400 were in the store already"] {
        let answer = String::from_utf8(server.client().send("POST api/import", &archive).1).unwrap();
        assert!(answer.contains(said), "{answer}");
        assert_eq!(server.get("api/status")["bursts_stored"], 2400);
    }
}
