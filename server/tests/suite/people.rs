//! Logins, roles, tokens and turns at the radio.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::{
    client::{PASSWORD, Socket},
    program::{Folder, Server, wait_for},
};

const ROLES: [&str; 3] = ["viewer", "operator", "admin"];

/// Each role has an account of its name.
fn lab(folder: &Folder, arguments: &str) -> Server {
    folder.run("simulate --out cell --bursts 2");
    ROLES.into_iter().rev().for_each(|role| folder.add_user(role, role));
    folder.serve(&format!("--source cell --data data {arguments}"))
}

fn read_until_closed(mut socket: Socket) {
    while socket.read().is_ok() {}
}

/// The least role for each route, as a place in `ROLES`. It is stated here, apart from the server's own table.
fn least_role(method: &str, path: &str) -> Option<usize> {
    match (method, path.trim_start_matches("/api/").split('/').next().unwrap()) {
        ("POST", "login") => None,
        (_, "users" | "audit") | ("DELETE", "handsets") | ("PUT", "hold") => Some(2),
        (_, "export") => Some(1),
        ("GET", _) | (_, "login" | "password" | "tokens") => Some(0),
        _ => Some(1),
    }
}

#[test]
fn every_route_refuses_each_role_below_its_own() {
    let folder = Folder::new();
    let server = lab(&folder, "");
    let nobody = server.client();
    let description = nobody.logged_in("viewer").get("api/openapi.json");
    assert!(description["paths"]["/api/status"]["get"]["responses"]["200"]["description"].is_string());
    let routes = description["paths"].as_object().unwrap().iter();
    let routes = routes.flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| (method.to_uppercase(), path))
    });
    let mut routes: Vec<_> = routes.collect();
    // Logging out comes last.
    routes.sort_by_key(|(method, path)| method == "DELETE" && *path == "/api/login");
    assert!(routes.len() >= 50, "{routes:?}");
    let callers = [(None, nobody.clone()), (None, nobody.with_token("made-up"))].into_iter();
    for (role, caller) in
        callers.chain(ROLES.iter().enumerate().map(|(place, name)| (Some(place), nobody.logged_in(name))))
    {
        for (method, path) in &routes {
            let (status, answer) = caller.call(&format!("{method} {}", path[1..].replace("{id}", "999")), Value::Null);
            let refusal = (role < least_role(method, path)).then_some(if role.is_some() { 403 } else { 401 });
            assert_eq!(
                Some(status).filter(|status| matches!(status, 401 | 403 | 500..)),
                refusal,
                "{role:?} {method} {path}: {answer}"
            );
        }
    }
}

#[test]
fn revoking_and_expiry_close_streams() {
    let folder = Folder::new();
    let server = lab(&folder, "");
    let (admin, viewer) = (server.client().logged_in("admin"), server.client().logged_in("viewer"));
    viewer.refuse("POST api/tokens", json!({ "name": "more", "role": "operator" }), 422, "cannot be operator");
    let token = viewer.ask("POST api/tokens", json!({ "name": "graphs", "role": "viewer" }));
    let bearer = server.client().with_token(token["secret"].as_str().unwrap());
    bearer.refuse("POST api/tokens", json!({ "name": "another", "role": "viewer" }), 403, "password");
    let streams = [bearer.stream(""), viewer.stream("")];
    folder.run(&format!("token revoke {} --data data", token["id"]));
    admin.ask(
        &format!("DELETE api/users/{}", admin.wait_in("api/users", |user| user["name"] == "viewer")["id"]),
        Value::Null,
    );
    streams.into_iter().for_each(read_until_closed);
    assert_eq!([bearer, viewer].map(|caller| caller.send("GET api/status", &[]).0), [401; 2]);
    admin.refuse("PATCH api/users/1", json!({ "role": "viewer" }), 422, "must be an admin's");
    admin.wait_in("api/audit", |entry| entry["who"] == "admin" && entry["what"].to_string().contains("Removed"));
    let kept = String::from_utf8_lossy(&folder.read("data/people.sqlite")).into_owned();
    assert!(kept.contains("$argon2id$") && !kept.contains(PASSWORD));
    drop(server);

    let server = folder.serve("--source cell --data data --login-hours 0.002");
    let admin = server.client().logged_in("admin");
    read_until_closed(admin.stream(""));
    admin.refuse("GET api/status", Value::Null, 401, "log in");
}

#[test]
fn wrong_passwords_are_limited() {
    let folder = Folder::new();
    let server = lab(&folder, "");
    let attempt = |name: &str, password: &str| {
        server.client().call("POST api/login", json!({ "name": name, "password": password })).0
    };
    assert_eq!([attempt("nobody", PASSWORD), attempt("admin", "")], [401; 2]);
    assert_eq!([(); 5].map(|()| attempt("admin", "a guess")), [401, 401, 401, 401, 429]);
    assert_eq!([attempt("admin", PASSWORD), attempt("viewer", PASSWORD)], [429, 200]);
}

#[test]
fn one_operator_has_the_radio_until_they_let_go_or_go_idle() {
    let folder = Folder::new();
    let server = lab(&folder, "--hold-minutes 0.15");
    let [viewer, operator, admin] = ROLES.map(|name| server.client().logged_in(name));
    operator.ask("PUT api/enrolment", json!({ "name": "phone" }));
    admin.refuse("DELETE api/enrolment", Value::Null, 409, "operator has the radio");
    admin.ask("POST api/hold", Value::Null);
    assert_eq!(viewer.get("api/status")["hold"], json!({ "holder": "operator", "asked_by": ["admin"] }));
    assert_eq!(operator.ask("DELETE api/hold", Value::Null)["holder"], "admin");
    operator.refuse("POST api/scan", Value::Null, 409, "admin has the radio");
    viewer.wait_for_status("the hold to lapse", |status| status["hold"]["holder"].is_null());
    operator.ask("DELETE api/enrolment", Value::Null);
}

#[test]
fn sharing_needs_an_account_and_tls_keeps_its_certificate() {
    let folder = Folder::new();
    for way in ["--listen 0.0.0.0:0", "--listen 127.0.0.1:0 --proxy https://127.0.0.1/lab/"] {
        folder.refuse(&format!("serve {way} --data data"), &["needs a login", "prachprint user add"]);
    }
    let fingerprint = |server: &Server| server.said.iter().find(|line| line.contains("fingerprint")).unwrap().clone();
    let first = fingerprint(&lab(&folder, "--tls"));
    let server = folder.serve("--source cell --data data --tls");
    assert_eq!(fingerprint(&server), first);
    #[expect(deprecated, reason = "it is the provider that the server has")]
    drop(rustls::crypto::ring::default_provider().install_default());
    let roots = RootCerts::new_with_certs(&[Certificate::from_pem(&folder.read("data/certificate.pem")).unwrap()]);
    let mut client = server.client();
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    client.agent = config.tls_config(TlsConfig::builder().root_certs(roots).build()).build().into();
    client.refuse("GET api/status", Value::Null, 401, "log in");
    assert_eq!(client.logged_in("operator").get("api/status")["you"]["role"], "operator");
    drop(server);

    let server = folder.serve("--source cell --data data --tls-cert data/certificate.pem --tls-key data/key.pem");
    assert_eq!(fingerprint(&server), first);
    drop(server);
    folder.refuse(
        "serve --data data --listen 127.0.0.1:0 --tls-cert cell.sigmf-meta --tls-key data/key.pem",
        &["PEM certificate"],
    );
}

#[test]
fn the_python_example_follows_verdicts() {
    let folder = Folder::new();
    folder.add_user("admin", "admin");
    let token = folder.run("token add admin example --data data").out;
    let server = folder.serve("--data data");
    let mut example = Command::new("python3");
    example.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/follow.py")).arg(server.url(""));
    let mut child =
        example.env("PRACHPRINT_TOKEN", token.trim()).env("no_proxy", "*").stdout(Stdio::piped()).spawn().unwrap();
    let lines: Vec<String> = BufReader::new(child.stdout.take().unwrap()).lines().take(5).map(Result::unwrap).collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    let first: u64 = lines[0].split(' ').next().unwrap().parse().unwrap();
    let path = format!("api/bursts?after={}&limit=5", first - 1);
    let logged = wait_for("the log", || Some(server.client().with_token(&token).list(&path)));
    for (line, burst) in lines.iter().zip(logged) {
        let (verdict, closest) = (burst["verdict"].as_str().unwrap(), burst["closest"].as_str().unwrap());
        assert_eq!(
            *line,
            format!("{} preamble {}: {verdict}, closest {closest} (simulated)", burst["id"], burst["preamble"])
        );
    }
}
