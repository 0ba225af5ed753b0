//! Headless Chromium, through ChromeDriver's WebDriver protocol.

use std::{
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use crate::program::{Folder, agent, wait_for};

pub struct Browser {
    driver: Child,
    session_url: String,
    downloads: Folder,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut driver = driver.expect("the tests need chromedriver on PATH: `make test` installs it or says how to");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse::<u16>().ok())
            .unwrap();
        std::thread::spawn(|| lines.for_each(drop));
        let mut browser =
            Self { driver, session_url: format!("http://127.0.0.1:{port}/session"), downloads: Folder::new() };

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
        let capabilities = json!({ "goog:chromeOptions": { "args": arguments, "prefs": preferences }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let session = browser.post("", &json!({ "capabilities": { "alwaysMatch": capabilities } }));
        browser.session_url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.post("/url", &json!({ "url": url }));
        browser
    }

    pub fn post(&self, path: &str, body: &Value) -> Value {
        let mut response = agent().post(format!("{}{path}", self.session_url)).send_json(body).unwrap();
        let mut answer: Value = response.body_mut().read_json().unwrap();
        assert!(response.status().is_success(), "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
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

    fn element(&self, selector: &str) -> String {
        self.wait_for_text(selector, "");
        let found = self.post("/element", &json!({ "using": "css selector", "value": selector }));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element(selector)), &json!({}));
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.element(selector)), &json!({ "text": text }));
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
        drop(agent().delete(&self.session_url).call());
        self.driver.kill().and_then(|()| self.driver.wait()).unwrap();
    }
}
