//! The console's other views, in Chromium: the scan, the history, the handsets and the model's versions.

use serde_json::{Value, json};

use crate::{
    browser::Browser,
    program::{Folder, wait_for},
    test_data,
};

#[test]
fn the_console_finds_the_cell_of_each_real_capture() {
    let (captures, folder) = (test_data!().join("captures"), Folder::new());
    std::os::unix::fs::symlink(captures, folder.path("captures")).unwrap();
    let browser = Browser::open("about:blank");
    for (name, format, root) in [
        ("nr-c2", "C2 at 30", 28),
        ("nr-format0", "0 at 1.25", 699),
        ("lte-a", "0 at 1.25", 140),
        ("lte-b", "0 at 1.25", 129),
    ] {
        let server = folder.serve(&format!("--source captures/{name}.sigmf-meta"));
        browser.go_to(&server.url("#setup"));
        browser.press("Find any cell");
        assert!(browser.wait_for_text("#scan", format).contains("zero_correlation_zone"), "{name}");
        browser.photograph("scan");
        browser.press("Use this cell");
        browser.wait_for_text("#cell", format);
        browser.click("#tab-live");
        browser.wait_for_text("#live-inspector", &format!("(root {root})"));
        assert_eq!(server.wait_until("finished")["bursts_stored"], 1);
    }
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
fn bursts_are_imported_and_labelled_and_handsets_merged_and_forgotten() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 60 --handsets 2");
    let source = folder.serve("--source cell");
    source.wait_until("finished");
    let browser = Browser::open(&source.url("#history"));
    folder.write("bursts.sigmf", browser.download("button[value='Export as SigMF']", "bursts.sigmf"));
    let server = folder.serve("--source - --rate 20e6 --datatype ci16_le");
    browser.go_to(&server.url("#history"));
    browser.pick_files("#import", &[folder.path("bursts.sigmf")]);
    browser.wait_for_text(".notice", "Imported 120 bursts");

    let rows = |count: usize| wait_for("the rows", || (browser.texts(".stored tbody tr").len() == count).then_some(()));
    browser.press("Older");
    rows(20);
    browser.press("Pick all shown");
    browser.type_into(".label input", "Early\n");
    browser.wait_for_text(".stored td", "Early");
    let newest_s = server.get("api/history")[0]["time_s"].as_f64().unwrap();
    let day = prachprint_shared::time::date(prachprint_shared::time::day(newest_s));
    browser.script("document.querySelector('[name=from_s]').value = arguments[0]", &json!([format!("{day}T00:00")]));
    browser.press("Search");
    rows(40);

    let agree = || browser.post("/alert/accept", &json!({}));
    let open = |name: &str| {
        let id = server.client().wait_in("api/handsets", |handset| handset["name"] == name)["id"].clone();
        browser.go_to(&server.url(&format!("#handsets/{id}")));
        browser.wait_for_text("#handset h2", name);
    };
    for name in ["UE1", "UE2"] {
        open(name);
        browser.press("Enrol from its labelled bursts");
        browser.wait_for_text("#handset button", "Retire");
    }
    browser.type_into(".rename input", "b\n");
    browser.wait_for_text("#handset h2", "UE2b");
    browser.click("#tab-models");
    browser.press("Judge the stored bursts again");
    browser.wait_for_text("#rejudging", "120 stored bursts again, and changed 120 verdicts. Done");
    browser.press("Roll back");
    browser.wait_for_text(".versions tbody tr:last-child", "Deployed");

    open("Early");
    browser.type_into(".merge select", "UE2b");
    browser.press("Merge");
    agree();
    wait_for("the merge", || {
        (browser.texts(".handsets a") == ["UE1", "UE2b"] || browser.texts(".handsets a") == ["UE2b", "UE1"])
            .then_some(())
    });
    open("UE2b");
    browser.press("Forget");
    agree();
    wait_for("the one that is left", || (browser.texts(".handsets a") == ["UE1"]).then_some(()));
    assert_eq!(server.get("api/status")["bursts_stored"], 50);
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
