//! The stream, the limits, and the guard against other pages.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use prachprint_shared::{random::Random, wire::Frame};
use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;

use crate::{
    client::{Socket, next_frame},
    program::{Folder, agent, wait_for},
};

fn next_id(socket: &mut Socket) -> u64 {
    let Frame::Burst(streamed) = next_frame(socket) else { panic!("that is no burst") };
    assert_eq!(streamed.burst.clip.samples.len(), 1280);
    streamed.id
}

#[test]
fn a_recording_waits_to_be_seen_and_a_stalled_viewer_delays_nobody() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 250");
    let server = folder.serve("--source cell");
    let client = server.client();
    let _stalled = client.stream("");
    assert_eq!(server.wait_until("finished")["bursts_stored"], 1500);
    let mut late = client.stream("");
    assert!((1..=1500).all(|id| next_id(&mut late) == id));

    let mut resumed = client.stream("?after=1490&window=1");
    assert_eq!(next_id(&mut resumed), 1491);
    resumed.send("1491".into()).unwrap();
    assert_eq!(next_id(&mut resumed), 1492);
    assert!(client.metrics().contains("prachprint_verdicts_total{verdict=\"unsure\"} 1500\n"));
    client.refuse("GET api/bursts?limit=5000", Value::Null, 400, "1 to 1000");
}

#[test]
fn a_viewer_that_stops_reading_a_live_input_is_told_how_many_it_missed() {
    let folder = Folder::new();
    // Slow enough that every burst keeps its samples.
    folder.run("simulate --out cell --seconds 0.5 --accesses 200 --rate 7.68e6");
    let mut server = folder.serve("--source - --rate 7.68e6 --datatype ci16_le");
    let (client, mut pipe, samples) =
        (server.client(), server.child.stdin.take().unwrap(), folder.read("cell.sigmf-data"));
    let (mut stalled, mut reading) = (client.stream("?window=1"), client.stream(""));
    let mut last = 0;
    while last < 4000 {
        pipe.write_all(&samples).unwrap();
        for _ in 0..client.get("api/status")["input"]["bursts"].as_u64().unwrap() - last {
            last += 1;
            assert_eq!(next_id(&mut reading), last);
        }
    }
    assert_eq!(next_id(&mut stalled), 1);
    stalled.send("1".into()).unwrap();
    let Frame::Skipped { count } = next_frame(&mut stalled) else { panic!("nothing was skipped") };
    assert_eq!(next_id(&mut stalled), 2 + count);
}

#[test]
fn a_pipe_is_judged_as_it_comes_and_its_end_is_a_fault() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 20 --handsets 2");
    folder.run("train cell --out model");
    let mut server = folder.serve("--source - --rate 20e6 --datatype ci16_le");
    let client = server.client();
    assert_eq!(
        [client.send("PUT api/model", b"no model").0, client.send("PUT api/model", &folder.read("model")).0],
        [422, 200]
    );
    let mut pipe = server.child.stdin.take().unwrap();
    pipe.write_all(&folder.read("cell.sigmf-data")).unwrap();
    wait_for("cards", || client.list("api/cards").iter().all(|card| card["verdict"] == "known").then_some(()));
    drop(pipe);
    wait_for("the end", || server.wait_until("fault")["input"]["fault"].as_str()?.contains("has ended").then_some(()));
}

#[test]
fn other_pages_and_undeclared_proxies_are_kept_out() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 1");
    let server = folder.serve("--source cell");
    let with = |(name, value): (&str, &str)| agent().get(server.url("api/status")).header(name, value).call().unwrap();
    let own = with(("origin", &format!("http://{}", server.address)));
    assert!(
        own.status() == 200
            && own.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'self';")
    );
    let foreign = [
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("host", "rebound.example"),
        ("sec-fetch-site", "cross-site"),
        ("x-forwarded-for", "192.0.2.1"),
    ];
    assert_eq!(foreign.map(|header| with(header).status().as_u16()), [403; 5]);
    let mut request = format!("ws://{}/api/stream", server.address).into_client_request().unwrap();
    request.headers_mut().insert("origin", "http://other.example".parse().unwrap());
    assert!(
        matches!(tungstenite::connect(request), Err(tungstenite::Error::Http(response)) if response.status() == 403)
    );
}

#[test]
fn what_is_over_a_limit_is_refused_before_it_is_sent() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 1");
    let server = folder.serve("--source cell");
    for (line, limit) in [
        ("PUT /api/model", "MiB"),
        ("POST /api/import", "4096 MiB"),
        ("PUT /api/cell", "MiB"),
        ("PUT /api/labels", "64 KiB"),
    ] {
        let (mut socket, mut answer) = (TcpStream::connect(&server.address).unwrap(), String::new());
        write!(socket, "{line} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-length: 5000000000\r\n\r\n")
            .unwrap();
        socket.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 413") && answer.contains(limit), "{line}: {answer}");
    }
    let mut socket = server.client().stream("?after=99");
    socket.send("9".repeat(2000).into()).unwrap();
    assert!(socket.read().is_err());
}

#[test]
fn no_value_in_a_query_or_a_body_is_a_failure_of_the_server() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 4 --handsets 2");
    let server = folder.serve("--source cell");
    let (client, mut random) = (server.client(), Random::new(1, 0));
    server.wait_until("finished");
    let values = [
        json!(0),
        json!(1),
        json!(-1),
        json!(u64::MAX),
        json!(1e308),
        json!(-1e308),
        json!("NaN"),
        json!(""),
        json!("UE1"),
        json!(true),
        json!([1, 1]),
        json!("\0\u{202e}"),
        Value::Null,
    ];
    let searches = &["from_s", "to_s", "handset", "stranger", "label", "preamble", "before", "limit"][..];
    let routes = [
        ("GET api/history", searches),
        ("GET api/export", searches),
        ("GET api/bursts", &["after", "limit"]),
        ("GET api/bursts/labelled", &["after"]),
        ("GET api/bursts/ID", &[]),
        ("GET api/alerts", &["since_s", "before"]),
        ("GET api/audit", &["before"]),
        ("GET api/handsets/ID", &[]),
        ("PATCH api/handsets/ID", &["name", "enrolled", "merge_into"]),
        ("POST api/handsets", &["name", "stranger"]),
        ("PUT api/labels", &["bursts", "handset"]),
        ("PUT api/enrolment", &["name"]),
        ("POST api/models/ID/deploy", &[]),
        ("POST api/claims", &["time_s", "preamble", "handset", "tolerance_s"]),
    ];
    for _ in 0..1500 {
        let (line, names) = routes[random.below(routes.len())];
        let names: Vec<&str> =
            names.iter().copied().filter(|_| random.chance(if names.len() > 4 { 0.2 } else { 0.7 })).collect();
        let mut pick = || values[random.below(values.len())].clone();
        let plain = |value: &Value| {
            value.to_string().replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "")
        };
        let body: serde_json::Map<String, Value> = names.into_iter().map(|name| (name.into(), pick())).collect();
        let query: Vec<String> = body.iter().map(|(name, value)| format!("{name}={}", plain(value))).collect();
        let line = format!("{}?{}", line.replace("ID", &plain(&pick())), query.join("&"));
        let (status, answer) = client.call(&line, body.into());
        assert!(status == 200 || (status < 500 && answer["error"].is_string()), "{line}: {status} {answer}");
    }
}
