//! Posts each new alert to a URL, until that takes it.

use std::{collections::HashMap, thread, time::Duration};

use anyhow::{Result, ensure};
use prachprint_shared::time::{self, DAY_S};
use ureq::{
    Agent,
    http::Uri,
    tls::{RootCerts, TlsConfig},
};

use super::{alerts, state::State};
use crate::output::warn;

const CHECK_EVERY: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_S: (f64, f64) = (1.0, 300.0);

pub fn parse_url(text: &str) -> Result<Uri> {
    let url: Uri = text.parse()?;
    ensure!(matches!(url.scheme_str(), Some("http" | "https")), "give a URL that begins with https:// or http://");
    Ok(url)
}

pub fn deliver(state: &State, url: &Uri) {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(super::tls::ciphers())
        .build();
    let agent: Agent =
        Agent::config_builder().timeout_global(Some(PATIENCE)).max_redirects(0).tls_config(tls).build().into();
    // For each alert that has failed: when to try again, and how long that wait was.
    let mut retries: HashMap<u64, (f64, f64)> = HashMap::new();
    loop {
        thread::sleep(CHECK_EVERY);
        let waiting =
            state.alerts.matching(usize::MAX, |alert| alert.undelivered && time::now_s() - alert.first_s < DAY_S);
        retries.retain(|id, _| waiting.iter().any(|alert| alert.id == *id));
        for alert in waiting.into_iter().rev() {
            let (id, (due_s, wait_s)) = (alert.id, retries.get(&alert.id).copied().unwrap_or_default());
            if time::now_s() < due_s {
                continue;
            }
            state.recorder.flush();
            let sent = alerts::report(&state.store, alert).and_then(|report| {
                let status = agent.post(url).send_json(report)?.status();
                ensure!(status.is_success(), "it answered {status}");
                Ok(())
            });
            match sent {
                Ok(()) => state.alerts.ledger.lock().edit(id).into_iter().for_each(|alert| alert.undelivered = false),
                Err(error) => {
                    let wait_s = (2.0 * wait_s).clamp(RETRY_S.0, RETRY_S.1);
                    warn(format!("the webhook did not take alert {id}, and is tried again in {wait_s} s: {error:#}"));
                    retries.insert(id, (time::now_s() + wait_s, wait_s));
                }
            }
        }
    }
}
