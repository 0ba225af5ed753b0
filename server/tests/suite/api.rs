//! The server, through HTTP and its WebSocket.

use std::{io::Write, net::TcpStream, os::unix::fs::PermissionsExt};

use prachprint_shared::wire::Frame;
use tungstenite::{WebSocket, client::IntoClientRequest, stream::MaybeTlsStream};

use crate::program::{Folder, Server, agent, wait_for};

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

fn connect(server: &Server, query: &str) -> Socket {
    let (mut socket, _) = tungstenite::connect(format!("ws://{}/api/stream{query}", server.address)).unwrap();
    assert!(matches!(next_frame(&mut socket), Frame::Hello(_)));
    socket
}

fn next_frame(socket: &mut Socket) -> Frame {
    Frame::decode(&mut &socket.read().unwrap().into_data()[..]).unwrap()
}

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
    let _stalled = connect(&server, "");
    assert_eq!(server.wait_until("finished")["bursts_stored"], 1500);
    let mut late = connect(&server, "");
    assert!((1..=1500).all(|id| next_id(&mut late) == id));

    let mut resumed = connect(&server, "?after=1490&window=1");
    assert_eq!(next_id(&mut resumed), 1491);
    resumed.send("1491".into()).unwrap();
    assert_eq!(next_id(&mut resumed), 1492);
    let metrics = agent().get(server.url("metrics")).call().unwrap().body_mut().read_to_string().unwrap();
    assert!(metrics.contains("prachprint_verdicts_total{verdict=\"unsure\"} 1500\n"), "{metrics}");
    assert!(server.get("api/openapi.json")["paths"]["/api/status"].is_object());
    assert!(server.get("api/bursts?limit=5000")["error"].as_str().unwrap().contains("1 to 1000"));
}

#[test]
fn the_store_is_private_single_bounded_and_survives_a_kill() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 20 --handsets 2");
    folder.run("train cell --out model");
    let server = folder.serve("--source cell --model model --data data");
    server.wait_until("finished");
    folder.refuse("serve --source cell --data data --listen 127.0.0.1:0", &["another prachprint"]);
    let before = server.get("api/bursts");
    drop(server);
    assert_eq!(
        ["data", "data/prachprint.sqlite"]
            .map(|name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777),
        [0o700, 0o600]
    );

    folder.write("long.raw", folder.read("cell.sigmf-data").repeat(30));
    let server = folder.serve("--source long.raw --rate 20e6 --datatype ci16_le --data data --keep 1000");
    let status = server.wait_until("finished");
    assert_eq!([&status["input"]["bursts"], &status["bursts_stored"]], [1200, 1040]);
    assert_eq!(server.get("api/bursts?limit=40"), before);
    assert_eq!(next_frame(&mut connect(&server, "")), Frame::Skipped { count: 200 });
}

#[test]
fn a_pipe_is_judged_as_it_comes_and_its_end_is_a_fault() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 20 --handsets 2");
    folder.run("train cell --out model");
    let mut server = folder.serve("--source - --rate 20e6 --datatype ci16_le");
    let put = |body: &[u8]| agent().put(server.url("api/model")).send(body).unwrap().status().as_u16();
    assert_eq!([put(b"no model"), put(&folder.read("model"))], [422, 200]);
    let mut pipe = server.child.stdin.take().unwrap();
    pipe.write_all(&folder.read("cell.sigmf-data")).unwrap();
    wait_for("cards", || {
        server.get("api/handsets").as_array()?.iter().all(|card| card["verdict"] == "known").then_some(())
    });
    drop(pipe);
    wait_for("the end", || server.wait_until("fault")["input"]["fault"].as_str()?.contains("has ended").then_some(()));
}

#[test]
fn other_pages_and_other_machines_are_kept_out() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 1");
    let server = folder.serve("--source cell");
    let status_with = |name: &str, value: &str| {
        agent().get(server.url("api/status")).header(name, value).call().unwrap().status().as_u16()
    };
    assert_eq!(status_with("origin", &format!("http://{}", server.address)), 200);
    assert_eq!(
        [
            status_with("origin", "http://127.0.0.1:1"),
            status_with("origin", "null"),
            status_with("host", "rebound.example")
        ],
        [403; 3]
    );
    let mut request = format!("ws://{}/api/stream", server.address).into_client_request().unwrap();
    request.headers_mut().insert("origin", "http://other.example".parse().unwrap());
    assert!(
        matches!(tungstenite::connect(request), Err(tungstenite::Error::Http(response)) if response.status() == 403)
    );
    folder.refuse("serve --listen 0.0.0.0:0", &["only loopback"]);
}
