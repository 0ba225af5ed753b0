//! The evaluation page, in Chromium.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::PathBuf,
};

use serde_json::{Value, json};

use crate::{browser::Browser, program::Folder};

const ODD_LABEL: &str = "=<i>\u{647}\u{627}\u{62a}\u{641}</i>&amp;";

/// Serves a folder under /lab/, as any static host would, and gives the page's address.
fn host(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/lab/index.html", listener.local_addr().unwrap());
    let answer = move |mut stream: std::net::TcpStream| {
        let request: Vec<String> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let name = request.first()?.split(' ').nth(1)?.trim_start_matches("/lab/");
        let (status, body) =
            std::fs::read(folder.join(name.replace(['/', '\\'], "-"))).map_or((404, Vec::new()), |body| (200, body));
        let types =
            [(".html", "text/html"), (".js", "text/javascript"), (".css", "text/css"), (".wasm", "application/wasm")];
        let media_type = types
            .iter()
            .find(|(ending, _)| name.ends_with(ending))
            .map_or("image/svg+xml", |(_, media_type)| media_type);
        write!(stream, "HTTP/1.0 {status} -\r\nContent-Type: {media_type}\r\n\r\n")
            .and_then(|()| stream.write_all(&body))
            .ok()
    };
    std::thread::spawn(move || {
        for (stream, answer) in listener.incoming().flatten().zip(std::iter::repeat(answer)) {
            std::thread::spawn(move || answer(stream));
        }
    });
    url
}

fn pair(folder: &Folder, name: &str) -> [PathBuf; 2] {
    ["data", "meta"].map(|ending| folder.path(&format!("{name}.sigmf-{ending}")))
}

#[test]
fn dropped_files_give_the_command_lines_figures_with_no_server() {
    let folder = Folder::new();
    folder.run("simulate --out enrol --bursts 24 --preambles 0-3");
    folder.run("simulate --out later --bursts 10 --handsets 7 --first-day 9 --preambles 0-3 --snr-db 20");
    ["enrol", "later"].iter().for_each(|name| folder.replace(&format!("{name}.sigmf-meta"), "UE2", ODD_LABEL));
    let native = folder
        .run("evaluate --train enrol --test later --method default,iq-knn --experiment train-test,snr,leaks --json")
        .json();
    folder.run("site --out site");

    let browser = Browser::open(&host(folder.path("site")));
    browser.wait_for_text("#tab-live[hidden]", "");
    browser.drop_files("#train-zone", &pair(&folder, "enrol"));
    browser.drop_files("#test-zone", &pair(&folder, "later"));
    ["#choose-iq-knn", "#choose-snr", "#choose-leaks", "#run"].iter().for_each(|selector| browser.click(selector));
    browser.wait_for_text("#leaks tbody", "preamble");
    let in_browser: Vec<Value> = serde_json::from_slice(&browser.download("#save-json", "results.json")).unwrap();
    assert_eq!((in_browser.len(), native.len()), (14, 14));
    for (ours, theirs) in in_browser.iter().zip(&native) {
        // The two round differently, which can move a burst that lies on a boundary, as many do for a method that guesses.
        let exact: &[&str] = if theirs["method"] == "default" { &["accuracy", "interval", "confusion"] } else { &[] };
        for key in ["experiment", "method", "condition", "bursts", "labels"].iter().chain(exact) {
            assert_eq!(ours[key], theirs[key], "{key} of {theirs}");
        }
        assert!(
            (ours["accuracy"].as_f64().unwrap() - theirs["accuracy"].as_f64().unwrap()).abs() < 0.04,
            "{ours} {theirs}"
        );
    }

    browser.wait_for_text(".confusion th", ODD_LABEL);
    browser.wait_for_text("#train-test svg text", ODD_LABEL);
    assert_eq!(browser.texts("#results i").len(), 0);
    browser.click(".confusion button");
    browser.wait_for_text("#lab-inspector h2", "UE1 in later.sigmf-meta");
    assert!(browser.download("#snr .save", "Noise-added--simulated-.svg").starts_with(b"<svg xmlns="));
    assert_eq!(String::from_utf8(browser.download("#save-csv", "results.csv")).unwrap().lines().count(), 15);
    folder.write("from-browser", browser.download(".trained button", "default.safetensors"));
    assert_eq!(
        folder.run("evaluate --model from-browser --test later --json").json()[0]["confusion"],
        native[0]["confusion"]
    );
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn a_study_of_stored_and_simulated_bursts_can_be_cancelled_and_run_again() {
    let folder = Folder::new();
    folder.run("simulate --out enrol --bursts 30");
    let server = folder.serve("--source enrol");
    server.wait_until("finished");
    let browser = Browser::open(&server.url("#evaluate"));
    ["#train-store", "#test-simulate", "#choose-dctf-group-mc", "#choose-repeats", "#run"]
        .iter()
        .for_each(|selector| browser.click(selector));
    browser.wait_for_text("#doing", "dctf-group-mc");
    browser.click("#cancel");
    browser.wait_for_text(".notice", "Cancelled");
    assert!(browser.wait_for_text("#train-test h2", "").contains("Simulated"));

    ["#choose-dctf-group-mc", "#choose-repeats", "#run"].iter().for_each(|selector| browser.click(selector));
    browser.wait_for_text("#train-test tbody", "as given");
    let trials: Value = serde_json::from_slice(&browser.download("#save-json", "results.json")).unwrap();
    assert_eq!(
        (&trials[0]["bursts"], trials[0]["accuracy"].as_f64() > Some(0.9), &trials[1]),
        (&json!(360), true, &Value::Null)
    );
    browser.pick_files("#test", &[folder.path("enrol.sigmf-meta")]);
    browser.click("#run");
    browser.wait_for_text(".notice", "cannot open enrol.sigmf-data");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
