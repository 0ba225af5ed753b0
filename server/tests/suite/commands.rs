//! Training, identifying, evaluating and exporting, as a user runs them.

use std::{collections::BTreeSet, io::Read};

use serde_json::Value;

use crate::{program::Folder, test_data};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn whole_files_are_labelled_and_strangers_are_told() {
    let folder = Folder::new();
    folder.run("simulate --out one --handsets 1 --bursts 25");
    folder.run("simulate --out two --handsets 1 --bursts 25 --fleet 2");
    folder.run("simulate --out cell --seconds 0.1 --handsets 1 --strangers 1 --center 3605e6");
    let trained = folder.run("train Alpha=one a=b=two.sigmf-data --out model --per-device 20");
    assert!(
        trained.out.contains("from 40 simulated bursts of a=b, Alpha") && trained.out.contains("held out by day"),
        "{}",
        trained.out
    );
    let lines = folder.run("identify cell --model model --json").json();
    let said = |line: &Value| {
        (line["label"] == "UE1", line["verdict"] == "known" && line["closest"] == "Alpha", line["verdict"] == "unknown")
    };
    assert!(
        lines.len() > 10
            && lines.iter().filter(|line| !matches!(said(line), (true, true, false) | (false, false, true))).count()
                <= 1,
        "{lines:?}"
    );
    let table = folder.run("identify cell --model model").out;
    let confidences = table.lines().filter_map(|line| line.split_once(" unknown ")?.1.split_whitespace().nth(1));
    assert_eq!(confidences.collect::<BTreeSet<_>>(), ["-"].into(), "{table}");
    let alone = folder.run("train one --out model").out;
    assert!(alone.contains("no held-out accuracy") && !alone.contains('%'), "{alone}");
}

#[test]
fn a_poor_result_is_a_warning_and_a_failure_loses_nothing() {
    let folder = Folder::new();
    folder.run("simulate --out one --handsets 1 --bursts 15");
    folder.run("simulate --out same --handsets 1 --bursts 15 --seed 2");
    let trained = folder.run("train A=one B=same --out model");
    assert!(
        ["A and B are too alike", "enrol 5 more", "that is poor"].iter().all(|warning| trained.err.contains(warning)),
        "{}",
        trained.err
    );

    let model = folder.read("model");
    folder.replace("same.sigmf-meta", "core:label", "core:comment");
    folder.refuse("train same --out model", &["has a label", "LABEL="]);
    folder.refuse("train one --out nowhere/model", &["cannot write nowhere/model"]);
    folder.refuse("train --out one.sigmf-meta same.sigmf-meta", &["a recording's name"]);
    folder.replace("same.sigmf-meta", "simulated\": true", "simulated\": false");
    folder.refuse("simulate --out same", &["is not simulated"]);
    assert!(folder.read("model") == model);

    folder.write("other.toml", "format = \"B4\"\nscs_khz = 30\nroot_index = 1\nzero_correlation_zone = 0");
    folder.refuse("identify one --model model --cell other.toml", &["format A2", "format B4", "--cell"]);
    folder.write("cut", &model[..model.len() / 2]);
    folder.refuse("identify one --model cut", &["not a whole safetensors file"]);
    folder.refuse("evaluate --train one --test one", &["every test burst is also a training burst"]);
}

#[test]
fn a_preamble_with_no_network_is_counted_and_unsure() {
    let folder = Folder::new();
    folder.run("simulate --out first --handsets 2 --bursts 8 --preambles 0");
    folder.run("simulate --out both --handsets 2 --bursts 8 --preambles 0,1 --seed 2");
    folder.run("train first --out model --method dctf-index-sc --epochs 2");
    let lines = folder.run("identify both --model model --json").json();
    let others: Vec<&Value> = lines.iter().filter(|line| line["preamble"] == 1).collect();
    assert!(
        !others.is_empty()
            && others
                .iter()
                .all(|line| line["verdict"] == "unsure" && line["reason"] == "no_model" && line["closest"].is_null())
    );
    let trials =
        folder.run("evaluate --train first --test both --method dctf-index-sc,dctf-group-sc --epochs 2 --json").json();
    assert_eq!([&trials[0]["bursts"], &trials[0]["no_model"], &trials[1]["no_model"]], [16, others.len(), 0]);
}

#[test]
fn the_whole_study_runs_repeatably_and_keeps_labels_as_text() {
    let folder = Folder::new();
    folder.run("simulate --out first --handsets 3 --bursts 24 --preambles 0-7");
    folder.run("simulate --out second --handsets 3 --bursts 12 --preambles 0-7 --first-day 5 --days 1");
    ["first", "second"]
        .iter()
        .for_each(|name| folder.replace(&format!("{name}.sigmf-meta"), "UE2", "=1+<script>\u{96fb}"));
    let study = "evaluate --train first second --method default,iq-knn --experiment all --repeats 2 --json --report report.html --csv results.csv";
    let without_times =
        || folder.run(study).json().into_iter().map(|mut trial| (trial["train_s"].take(), trial).1).collect::<Vec<_>>();
    let trials = without_times();
    assert_eq!(trials, without_times());
    assert_eq!(
        trials.iter().map(|trial| trial["experiment"].to_string()).collect::<std::collections::BTreeSet<_>>().len(),
        17
    );
    assert!(
        trials
            .iter()
            .all(|trial| number(&trial["interval"][0]) <= number(&trial["accuracy"]) + 1e-9
                && trial["simulated"] == true)
    );
    let of = |experiment: &'static str| trials.iter().filter(move |trial| trial["experiment"] == experiment);
    assert_eq!((&trials[0]["split"], &trials[0]["bursts"]), (&"by day".into(), &36.into()));
    assert_eq!(
        of("overlap").take(6).map(|trial| number(&trial["overlap_detected"]["share"]).round()).collect::<Vec<_>>(),
        [0.0, 1.0, 1.0, 1.0, 1.0, 1.0]
    );
    assert_eq!(
        of("leaks")
            .filter(|trial| trial["warnings"][0].is_string())
            .map(|trial| &trial["condition"])
            .collect::<Vec<_>>(),
        ["channel"]
    );

    let [report, csv] = ["report.html", "results.csv"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    assert!(report.contains("=1+&lt;script&gt;\u{96fb}") && !report.contains("<script") && !report.contains("<link"));
    assert!(csv.contains(",'=1+<script>\u{96fb},") && !csv.contains(",=1+"));
}

#[test]
fn a_split_that_can_only_be_random_is_warned_of_and_shuffled_labels_score_at_chance() {
    let folder = Folder::new();
    folder.run("simulate --out cell --handsets 2 --bursts 300 --days 1 --preambles 0");
    let ran = folder.run("evaluate --train cell --method all --experiment shuffled --epochs 2 --json");
    assert!(ran.err.contains("the split is random"), "{}", ran.err);
    let accuracies: Vec<f64> = ran.json().iter().map(|trial| number(&trial["accuracy"])).collect();
    // Three standard deviations, for 120 bursts.
    assert!(
        accuracies.len() == 7 && accuracies.iter().all(|accuracy| (accuracy - 0.5).abs() < 0.137),
        "{accuracies:?}"
    );
}

#[test]
fn features_are_exported_as_numpy_arrays() {
    let folder = Folder::new();
    folder.run("simulate --out cell --handsets 2 --bursts 3");
    folder.run("export cell --out features.npz --method dctf-group-mc");
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(folder.read("features.npz"))).unwrap();
    let mut bytes = Vec::new();
    archive.by_name("features.npy").unwrap().read_to_end(&mut bytes).unwrap();
    let (header, pixels) = bytes.split_at(128);
    assert!(
        header.starts_with(b"\x93NUMPY\x01\x00\x76\x00{'descr': '|u1', 'fortran_order': False, 'shape': (6,3,65,65,)}")
    );
    assert_eq!(pixels.chunks(65 * 65).map(|image| image.iter().max()).collect::<Vec<_>>(), [Some(&255); 18]);
}

#[test]
fn the_published_networks_come_within_five_points_of_pytorch() {
    let (recordings, folder) = (test_data!().join("recordings"), Folder::new());
    std::os::unix::fs::symlink(recordings, folder.path("in")).unwrap();
    let trials = folder
        .run("evaluate --train in/p20-train --test in/p20-test --method dctf-index-sc,dctf-index-mc --json")
        .json();
    assert!(number(&trials[0]["accuracy"]) >= 0.64 && number(&trials[1]["accuracy"]) >= 0.75, "{trials:?}");
}

#[test]
fn the_default_method_holds_on_an_independent_simulators_handsets() {
    let (recordings, folder) = (test_data!().join("recordings"), Folder::new());
    std::os::unix::fs::symlink(recordings, folder.path("in")).unwrap();
    let evaluate = |rest: &str| folder.run(&format!("evaluate --train in/enrol --json {rest}")).json().remove(0);
    for (rest, least) in
        [("--test in/later", 0.99), ("--test in/moved --per-device 20", 0.99), ("--test in/nlos", 0.96)]
    {
        assert!(number(&evaluate(rest)["accuracy"]) >= least, "{rest}");
    }
    let trial = evaluate("--test in/later in/strangers");
    assert!(
        number(&trial["strangers"]["auc"]) >= 0.985 && number(&trial["strangers"]["caught"]["share"]) >= 0.9,
        "{trial}"
    );
    assert!(number(&trial["known"]) >= 570.0 && number(&trial["unknown"]) <= 12.0, "{trial}");
}
