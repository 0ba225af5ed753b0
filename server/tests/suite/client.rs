//! A caller of the API, with or without a login.

use std::{io::Write, net::TcpStream, process::Stdio};

use prachprint_shared::wire::Frame;
use serde_json::{Value, json};
use tungstenite::{WebSocket, client::IntoClientRequest, stream::MaybeTlsStream};
use ureq::http::Request;

use crate::program::{Folder, Server, agent, wait_for};

pub const PASSWORD: &str = "correct h\u{f6}rse";

pub type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

#[derive(Clone)]
pub struct Client {
    pub agent: ureq::Agent,
    base: String,
    credential: Option<(&'static str, String)>,
}

impl Folder {
    /// In the folder `data`.
    pub fn add_user(&self, name: &str, role: &str) {
        let mut command = self.command(&format!("user add {name} --role {role} --data data"));
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        write!(child.stdin.take().unwrap(), "{PASSWORD}\r\n").unwrap();
        assert!(child.wait().unwrap().success());
    }
}

impl Server {
    pub fn client(&self) -> Client {
        Client { agent: agent(), base: self.url(""), credential: None }
    }
}

impl Client {
    pub fn with_token(&self, secret: &str) -> Self {
        Self { credential: Some(("authorization", format!("Bearer {}", secret.trim()))), ..self.clone() }
    }

    pub fn logged_in(&self, name: &str) -> Self {
        let login = json!({ "name": name, "password": PASSWORD });
        let response = self.agent.post(format!("{}api/login", self.base)).send_json(login).unwrap();
        let cookie = response.headers()["set-cookie"].to_str().unwrap();
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Strict"), "{cookie}");
        assert_eq!(cookie.contains("Secure"), self.base.starts_with("https"), "{cookie}");
        Self { credential: Some(("cookie", cookie.split(';').next().unwrap().into())), ..self.clone() }
    }

    /// `line` is a method and a path, as "GET api/status".
    pub fn send(&self, line: &str, body: &[u8]) -> (u16, Vec<u8>) {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.base));
        let headers = self.credential.iter().cloned().chain([("content-type", "application/json".into())]);
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        let response = match method {
            "GET" | "DELETE" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        let mut response = response.unwrap_or_else(|error| panic!("{line}: {error}"));
        (response.status().as_u16(), response.body_mut().with_config().limit(1 << 30).read_to_vec().unwrap())
    }

    pub fn call(&self, line: &str, body: Value) -> (u16, Value) {
        let (status, answer) = self.send(line, body.to_string().as_bytes());
        (status, serde_json::from_slice(&answer).unwrap_or_default())
    }

    /// It must succeed.
    pub fn ask(&self, line: &str, body: Value) -> Value {
        let (status, answer) = self.call(line, body);
        assert_eq!(status, 200, "{line}: {answer}");
        answer
    }

    pub fn get(&self, path: &str) -> Value {
        self.ask(&format!("GET {path}"), Value::Null)
    }

    pub fn list(&self, path: &str) -> Vec<Value> {
        serde_json::from_value(self.get(path)).unwrap()
    }

    pub fn refuse(&self, line: &str, body: Value, expected_status: u16, cause: &str) {
        let (status, answer) = self.call(line, body);
        assert!(status == expected_status && answer["error"].to_string().contains(cause), "{line}: {status} {answer}");
    }

    /// The first of a list that is as wanted, once there is one.
    pub fn wait_in(&self, path: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        wait_for(path, || self.list(path).into_iter().find(&is_wanted))
    }

    pub fn wait_for_status(&self, what: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        wait_for(what, || Some(self.get("api/status")).filter(&is_wanted))
    }

    pub fn metrics(&self) -> String {
        String::from_utf8(self.send("GET metrics", &[]).1).unwrap()
    }

    /// After its hello.
    pub fn stream(&self, query: &str) -> Socket {
        let mut request =
            format!("{}api/stream{query}", self.base.replacen("http", "ws", 1)).into_client_request().unwrap();
        request.headers_mut().extend(
            self.credential
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                .collect::<ureq::http::HeaderMap>(),
        );
        let (mut socket, _) = tungstenite::connect(request).unwrap();
        assert!(matches!(next_frame(&mut socket), Frame::Hello(_)));
        socket
    }
}

pub fn next_frame(socket: &mut Socket) -> Frame {
    loop {
        if let tungstenite::Message::Binary(bytes) = socket.read().unwrap() {
            return Frame::decode(&mut &bytes[..]).unwrap();
        }
    }
}
