//! Headless Chromium, through ChromeDriver's WebDriver protocol.

use std::{
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use base64::prelude::*;
use serde_json::{Value, json};

use crate::program::{Folder, agent, wait_for};

pub struct Browser {
    driver: Child,
    session_url: String,
    downloads: Folder,
    /// ChromeDriver leaves it behind when it is killed.
    _profile: Folder,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let (mut driver, profile) = (Command::new("chromedriver"), Folder::new());
        let driver =
            driver.arg("--port=0").env("TMPDIR", profile.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut driver = driver.expect("the tests need chromedriver on PATH: `make test` installs it or says how to");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok())
            .unwrap();
        std::thread::spawn(|| lines.for_each(drop));
        let mut browser = Self {
            driver,
            session_url: format!("http://127.0.0.1:{port}/session"),
            downloads: Folder::new(),
            _profile: profile,
        };

        let mut arguments = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1500,1100",
        ];
        // Chromium's sandbox does not start for root.
        let is_root = browser.downloads.path("").metadata().unwrap().uid() == 0;
        arguments.extend(is_root.then_some("--no-sandbox"));
        let preferences = json!({ "download.default_directory": browser.downloads.path(""), "profile.default_content_setting_values.automatic_downloads": 1 });
        let capabilities = json!({ "acceptInsecureCerts": true, "goog:chromeOptions": { "args": arguments, "prefs": preferences }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let session = browser.post("", &json!({ "capabilities": { "alwaysMatch": capabilities } }));
        browser.session_url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.go_to(url);
        browser
    }

    pub fn go_to(&self, url: &str) {
        self.post("/url", &json!({ "url": url }));
    }

    /// Saves the window as a PNG file, if `PRACHPRINT_SCREENSHOTS` names a folder.
    pub fn photograph(&self, name: &str) {
        let Some(folder) = std::env::var_os("PRACHPRINT_SCREENSHOTS") else { return };
        let mut response = agent().get(format!("{}/screenshot", self.session_url)).call().unwrap();
        let picture =
            BASE64_STANDARD.decode(response.body_mut().read_json::<Value>().unwrap()["value"].as_str().unwrap());
        std::fs::write(PathBuf::from(folder).join(format!("{name}.png")), picture.unwrap()).unwrap();
    }

    fn try_post(&self, path: &str, body: &Value) -> Result<Value, Value> {
        let mut response = agent().post(format!("{}{path}", self.session_url)).send_json(body).unwrap();
        let value = response.body_mut().read_json::<Value>().unwrap()["value"].take();
        if response.status().is_success() { Ok(value) } else { Err(value) }
    }

    pub fn post(&self, path: &str, body: &Value) -> Value {
        self.try_post(path, body).unwrap_or_else(|error| panic!("{path} {body}: {}", error["message"]))
    }

    pub fn script(&self, script: &str, arguments: &Value) -> Value {
        self.post("/execute/sync", &json!({ "script": script, "args": arguments }))
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        serde_json::from_value(
            self.script(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
                &json!([selector]),
            ),
        )
        .unwrap()
    }

    /// The whole text of the first match that holds `part`, once there is one.
    pub fn wait_for_text(&self, selector: &str, part: &str) -> String {
        wait_for(&format!("{part:?} in {selector}"), || {
            self.texts(selector).into_iter().find(|text| text.contains(part))
        })
    }

    /// Waits until there is such an element that can take it, as the page may draw it again at any time.
    fn act_on(&self, selector: &str, action: &str, body: &Value) {
        wait_for(&format!("{selector} to take a {action}"), || {
            let found = self.try_post("/element", &json!({ "using": "css selector", "value": selector })).ok()?;
            self.try_post(&format!("/element/{}/{action}", found.as_object()?.values().next()?.as_str()?), body).ok()
        });
    }

    pub fn click(&self, selector: &str) {
        self.act_on(selector, "click", &json!({}));
    }

    /// Clicks the button with this text.
    pub fn press(&self, text: &str) {
        self.click(&format!("button[value=\"{text}\"]"));
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.act_on(selector, "value", &json!({ "text": text }));
    }

    pub fn pick_files(&self, selector: &str, paths: &[PathBuf]) {
        self.type_into(selector, &paths.iter().map(|path| path.to_str().unwrap()).collect::<Vec<_>>().join("\n"));
    }

    /// Drops files on an element, as from a file manager.
    pub fn drop_files(&self, selector: &str, paths: &[PathBuf]) {
        self.script(
            "document.body.insertAdjacentHTML('beforeend', '<input id=carried type=file multiple>')",
            &json!([]),
        );
        self.pick_files("#carried", paths);
        let drop = "const dataTransfer = new DataTransfer();
            for (const file of carried.files) dataTransfer.items.add(file);
            carried.remove();
            document.querySelector(arguments[0]).dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));";
        self.script(drop, &json!([selector]));
    }

    /// Clicks, and gives the file that this saves.
    pub fn download(&self, selector: &str, name: &str) -> Vec<u8> {
        self.click(selector);
        let bytes = wait_for(name, || std::fs::read(self.downloads.path(name)).ok().filter(|bytes| !bytes.is_empty()));
        std::fs::remove_file(self.downloads.path(name)).unwrap();
        bytes
    }

    /// Panics, policy violations and the like, but not failed requests, which some tests cause.
    pub fn errors(&self) -> Vec<Value> {
        let entries: Vec<Value> = serde_json::from_value(self.post("/se/log", &json!({ "type": "browser" }))).unwrap();
        let is_request = |entry: &Value| {
            entry["source"] == "network" || entry["message"].to_string().contains("WebSocket connection to")
        };
        entries.into_iter().filter(|entry| !is_request(entry)).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let shown =
                self.try_post("/execute/sync", &json!({ "script": "return document.body.innerText", "args": [] }));
            println!("the page showed: {shown:?}\n{:?}", self.try_post("/se/log", &json!({ "type": "browser" })));
        }
        drop(agent().delete(&self.session_url).call());
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}
