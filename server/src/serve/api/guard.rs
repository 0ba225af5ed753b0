//! There is no login on loopback, so no other web page may read or steer the server through its user's browser.

use std::net::IpAddr;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::Response,
};

use super::ApiError;

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    // Worker files keep their names, so a browser must always ask whether its copy is current.
    (header::CACHE_CONTROL, "no-cache"),
];

fn is_loopback(host: &str) -> bool {
    let is_local = |name: &str| {
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    };
    host.parse().is_ok_and(|authority: Authority| is_local(authority.host()))
}

fn check(headers: &HeaderMap) -> Result<(), ApiError> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    // A name that an outsider points at 127.0.0.1 would make their page the same origin.
    let host = text(header::HOST).filter(|host| is_loopback(host));
    let host =
        host.ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, "open this server as localhost or 127.0.0.1"))?;
    if text(header::ORIGIN).is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| from != host)) {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "pages from other origins may not use this server"));
    }
    Ok(())
}

pub async fn own_pages_only(request: Request, next: Next) -> Result<Response, ApiError> {
    check(request.headers())?;
    let mut response = next.run(request).await;
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Ok(response)
}
