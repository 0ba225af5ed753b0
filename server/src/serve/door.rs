//! How the server is reached. Anything but plain loopback needs a login, and TLS or a declared proxy.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result, ensure};
use axum::http::Uri;

use crate::input::positive;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Sharing")]
pub struct Door {
    /// An address and a port; port 0 picks a free one. Beyond loopback, it takes a login and TLS
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = socket_address)]
    pub listen: SocketAddr,
    /// Use TLS and a login on loopback too
    #[arg(long)]
    tls: bool,
    /// A PEM certificate chain [default: one made on first start, in --data]
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// Its PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// The address at which a proxy serves this, as https://host/lab/. The proxy does the TLS
    #[arg(long, value_name = "URL", value_parser = proxy_url)]
    pub proxy: Option<Uri>,
    /// How long a login lasts
    #[arg(long, value_name = "HOURS", default_value_t = 12.0, value_parser = positive)]
    pub login_hours: f64,
    /// How long an operator keeps the radio without using it
    #[arg(long, value_name = "MINUTES", default_value_t = 10.0, value_parser = positive)]
    pub hold_minutes: f64,
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    text.replace("localhost", "127.0.0.1").parse().context("give an address and a port, as 127.0.0.1:8080")
}

fn proxy_url(text: &str) -> Result<Uri> {
    let url: Uri = format!("{}/", text.trim_end_matches('/')).parse()?;
    ensure!(
        url.scheme_str() == Some("https") && url.query().is_none(),
        "give the address that browsers open, as https://host/lab/"
    );
    Ok(url)
}

impl Door {
    pub fn has_tls(&self) -> bool {
        self.tls || self.tls_cert.is_some() || (self.proxy.is_none() && !self.listen.ip().is_loopback())
    }

    /// Whether other machines may reach it, which they do over TLS. It then needs a login even with no account.
    pub fn is_shared(&self) -> bool {
        self.has_tls() || self.proxy.is_some()
    }

    /// The origin of the console's pages, when it is asked for as `host`.
    pub fn origin(&self, host: &str) -> String {
        match self.proxy.as_ref().and_then(Uri::authority) {
            Some(authority) => format!("https://{}", authority.as_str().trim_end_matches(":443")),
            None => format!("http{}://{host}", if self.has_tls() { "s" } else { "" }),
        }
    }

    /// Browsers give a cookie to every port of a host, so each server names its own.
    pub fn cookie_name(&self) -> String {
        format!("prachprint-{}", self.listen.port())
    }
}
