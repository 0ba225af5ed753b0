//! Changing the handsets, and the model's versions.

use serde_json::{Value, json};

use crate::{
    client::Client,
    program::{Folder, Server},
};

/// Three enrolled handsets, in versions 1 to 3, with 20 labelled bursts each.
fn enrolled(folder: &Folder) -> (Server, Client) {
    folder.run("simulate --out cell --bursts 20 --handsets 3");
    let server = folder.serve("--source cell --data data");
    server.wait_until("finished");
    let client = server.client();
    ["UE1", "UE2", "UE3"].into_iter().for_each(|name| drop(change(&client, name, json!({ "enrolled": true }))));
    (server, client)
}

fn id_of(client: &Client, name: &str) -> Value {
    client.wait_in("api/handsets", |handset| handset["name"] == name)["id"].clone()
}

/// Gives the deployed model's handsets.
fn change(client: &Client, name: &str, change: Value) -> Value {
    client.ask(&format!("PATCH api/handsets/{}", id_of(client, name)), change);
    client.get("api/status")["model"]["description"]["labels"].clone()
}

fn rejudge(client: &Client) -> Value {
    client.ask("POST api/rejudge", Value::Null);
    client.wait_for_status("the pass", |status| status["rejudging"]["progress"] == 1.0)["rejudging"].clone()
}

#[test]
fn handsets_are_renamed_retired_merged_and_relabelled() {
    let folder = Folder::new();
    let (_server, client) = enrolled(&folder);
    let name = "'; DROP TABLE bursts; --";
    assert_eq!(change(&client, "UE1", json!({ "name": name })), json!([name, "UE2", "UE3"]));
    client.refuse(
        &format!("PATCH api/handsets/{}", id_of(&client, "UE2")),
        json!({ "name": "UE3" }),
        422,
        "merge them",
    );
    assert_eq!(change(&client, "UE2", json!({ "enrolled": false })), json!([name, "UE3"]));
    assert_eq!(change(&client, "UE2", json!({ "enrolled": true })), json!([name, "UE3", "UE2"]));

    let labelled = |name: &str| client.list(&format!("api/history?label={}", id_of(&client, name)));
    let some: Vec<Value> = labelled("UE2").iter().take(8).map(|burst| burst["id"].clone()).collect();
    client.ask("PUT api/labels", json!({ "bursts": some, "handset": "twin" }));
    assert_eq!([labelled("UE2").len(), labelled("twin").len()], [12, 8]);
    client.refuse("PUT api/labels", json!({ "bursts": [some[0], 999], "handset": null }), 404, "burst 999");
    assert_eq!(change(&client, "twin", json!({ "merge_into": id_of(&client, "UE2") })), json!([name, "UE3", "UE2"]));
    assert_eq!([labelled("UE2").len(), client.list("api/handsets").len()], [20, 3]);
}

#[test]
fn a_version_is_rolled_back_to_and_judges_the_store_again() {
    let folder = Folder::new();
    let (_server, client) = enrolled(&folder);
    let pass = rejudge(&client);
    assert_eq!([&pass["model_id"], &pass["judged"], &pass["changed"]], [3, 60, 60]);
    let of_third = format!("api/history?verdict=known&handset={}", id_of(&client, "UE3"));
    assert!(client.list(&of_third).len() >= 19 && client.list(&of_third).iter().all(|burst| burst["label"] == "UE3"));
    let (page, all) = (client.list("api/history?limit=25"), client.list("api/history"));
    assert_eq!(client.list(&format!("api/history?before={}", page[24]["id"])), all[25..]);
    assert_eq!(client.list(&format!("api/history?from_s={}&to_s={}", all[9]["time_s"], all[5]["time_s"])), all[5..10]);

    client.ask("POST api/models/2/deploy", Value::Null);
    assert!(rejudge(&client)["changed"].as_u64() >= Some(19) && client.list(&of_third).is_empty());
    let burst =
        client.wait_in("api/history", |burst| burst["label"] == "UE3" && burst["earlier"][1]["verdict"] == "known");
    assert_eq!([&burst["model_id"], &burst["earlier"][1]["model_id"]], [2, 3]);
    client.refuse("POST api/models/9/deploy", Value::Null, 404, "version 9");
}

#[test]
fn forgetting_a_handset_leaves_none_of_its_samples_or_fingerprints() {
    let folder = Folder::new();
    let (_server, client) = enrolled(&folder);
    let burst = client.wait_in("api/history", |burst| burst["label"] == "UE2");
    let frames = client.send(&format!("GET api/bursts/{}", burst["id"]), &[]).1;
    let samples = &frames[frames.len() - 2000..][..24];
    let is_on_disk = || {
        let files =
            std::fs::read_dir(folder.path("data")).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
        files.collect::<Vec<_>>().concat().windows(samples.len()).any(|window| window == samples)
    };
    assert!(is_on_disk());
    client.ask(&format!("DELETE api/handsets/{}", id_of(&client, "UE2")), Value::Null);
    assert!(!is_on_disk());
    assert_eq!(client.get("api/status")["bursts_stored"], 40);
    for (version, handsets) in [(2, json!(["UE1"])), (3, json!(["UE1", "UE3"]))] {
        let model =
            prachprint_shared::model::Model::from_bytes(&client.send(&format!("GET api/models/{version}"), &[]).1)
                .unwrap();
        assert_eq!(json!(model.description.labels), handsets);
    }
}
