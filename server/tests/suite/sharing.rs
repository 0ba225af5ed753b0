//! The console with a login, behind a real nginx at a sub-path.

use std::{
    net::{TcpListener, TcpStream},
    process::{Child, Command},
};

use serde_json::{Value, json};

use crate::{
    browser::Browser,
    client::PASSWORD,
    program::{Folder, wait_for},
};

struct Nginx(Child);

impl Nginx {
    /// With the manual's own settings.
    fn start(folder: &Folder, port: u16, upstream: &str) -> Self {
        let manual = include_str!("../../../docs/sharing.md");
        let location =
            manual.split_once("```nginx\n").unwrap().1.split_once("```").unwrap().0.replace("127.0.0.1:8080", upstream);
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        folder.write("proxy.pem", made.cert.pem() + &made.signing_key.serialize_pem());
        let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let server = format!(
            "listen 127.0.0.1:{port} ssl; ssl_certificate proxy.pem; ssl_certificate_key proxy.pem; {location}"
        );
        folder.write("nginx.conf", format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} server {{ {server} }} }}"));
        let mut command = Command::new("nginx");
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        let child = command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path("")).spawn();
        let nginx = Self(child.expect("the tests need nginx: `make test` installs it or says how to"));
        wait_for("nginx", || TcpStream::connect(("127.0.0.1", port)).ok());
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn log_in(browser: &Browser, name: &str, password: &str) {
    browser.type_into(".login [name=name]", name);
    browser.type_into(".login [name=password]", &format!("{password}\n"));
}

#[test]
fn page_worker_model_and_stream_work_under_a_sub_path_with_a_login() {
    let folder = Folder::new();
    folder.run("simulate --out cell --bursts 20 --handsets 2");
    folder.run("train cell --out model");
    folder.add_user("admin", "admin");
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let url = format!("https://127.0.0.1:{port}/lab/");
    let server = folder.serve(&format!("--source cell --data data --proxy {url}"));
    let _nginx = Nginx::start(&folder, port, &server.address);
    let browser = Browser::open(url.trim_end_matches('/'));
    browser.wait_for_text(".login", "Log in");
    browser.photograph("login");
    log_in(&browser, "admin", PASSWORD);
    browser.wait_for_text("#totals", "40 judged");
    browser.click("#tab-models");
    browser.pick_files("#upload-model", &[folder.path("model")]);
    browser.wait_for_text(".versions", "Deployed");
    browser.click("#tab-live");
    browser.wait_for_text(".card.is-known", "UE2");

    browser.click("#tab-people");
    browser.type_into(".add-user [name=name]", "guest");
    browser.type_into(".add-user [name=password]", "guest password\n");
    browser.wait_for_text(".users", "guest");
    browser.type_into(".add-token input", "graphs\n");
    browser.wait_for_text(".audit", "graphs");
    let secret = browser.wait_for_text("#secret", "");
    assert_eq!(
        server.client().with_token(&secret).get("api/status")["you"],
        json!({ "name": "admin", "role": "viewer" })
    );
    browser.photograph("people");
    browser.click("#tab-setup");
    browser.press("Take it");
    browser.wait_for_text("#hold", "You have the radio");
    let elsewhere = "return performance.getEntriesByType('resource').filter(r => !r.name.startsWith(arguments[0])).map(r => r.name)";
    assert_eq!(browser.script(elsewhere, &json!([url])), json!([]));

    browser.press("Log out");
    log_in(&browser, "guest", "guest password");
    browser.wait_for_text("#hold", "Nobody has the radio");
    assert_eq!(browser.texts("#hold button, fieldset.bare:enabled"), Vec::<String>::new());
    folder.run("user remove guest --data data");
    browser.wait_for_text(".login", "Log in");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
