//! No other web page may read or steer the server through its user's browser.

use std::net::IpAddr;

use axum::{
    extract::Request,
    http::{HeaderName, HeaderValue, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{ApiError, Shared};
use crate::serve::door::Door;

const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'; form-action \
         'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
];

fn is_loopback(host: &str) -> bool {
    let is_local = |name: &str| {
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    };
    host.parse().is_ok_and(|authority: Authority| is_local(authority.host()))
}

fn refusal(door: &Door, request: &Request, is_data: bool) -> Option<&'static str> {
    let text = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text("host").or(request.uri().authority().map(Authority::as_str)).unwrap_or_default();
    let is_forwarded = ["forwarded", "x-forwarded-for", "x-real-ip"].into_iter().any(|name| text(name).is_some());
    // A name that an outsider points at 127.0.0.1 would make their page the same origin.
    if !door.is_shared() && (is_forwarded || !is_loopback(host)) {
        return Some("open this server as localhost or 127.0.0.1. A proxy must be declared, with --proxy");
    }
    let is_foreign = text("origin").is_some_and(|origin| !origin.eq_ignore_ascii_case(&door.origin(host)));
    // An image or a link sends no origin.
    let is_embedded = is_data && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
    (is_foreign || is_embedded).then_some("pages from other origins may not use this server")
}

pub async fn own_pages_only(state: Shared, request: Request, next: Next) -> Response {
    let is_data = request.uri().path().starts_with("/api/") || request.uri().path() == "/metrics";
    let mut response = match refusal(&state.door, &request, is_data) {
        Some(why) => ApiError::new(axum::http::StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    // The console's files keep their names, so a browser must always ask whether its copy is current.
    let caching = (header::CACHE_CONTROL, if is_data { "no-store" } else { "no-cache" });
    response
        .headers_mut()
        .extend(HEADERS.into_iter().chain([caching]).map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
