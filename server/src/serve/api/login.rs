//! Logging in and out, and one's own password.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    Json,
    extract::ConnectInfo,
    http::{HeaderMap, StatusCode},
};
use axum_extra::extract::{
    CookieJar,
    cookie::{Cookie, SameSite},
};
use prachprint_shared::wire::{Identity, Login, PasswordChange, User, UserChange};

use super::{ApiError, Shared, access::Who, blocking};
use crate::serve::{door::Door, state::State};

type Peer = ConnectInfo<SocketAddr>;

/// A declared proxy puts the address that it saw last. Anything before that is the client's own word.
fn address(door: &Door, peer: Peer, headers: &HeaderMap) -> IpAddr {
    let forwarded = || {
        headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
    };
    door.proxy.as_ref().and_then(|_| forwarded()).unwrap_or(peer.ip())
}

fn cookie(door: &Door, secret: String) -> Cookie<'static> {
    let path = door.proxy.as_ref().map_or("/", |url| url.path()).to_owned();
    Cookie::build((door.cookie_name(), secret))
        .path(path)
        .http_only(true)
        .same_site(SameSite::Strict)
        .secure(door.is_shared())
        .build()
}

async fn check(state: &Arc<State>, from: IpAddr, Login { name, password }: Login) -> Result<Option<User>, ApiError> {
    state.attempts.begin(from, &name).map_err(|wait| {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, format!("too many wrong passwords: wait {} s", wait.as_secs() + 1))
    })?;
    blocking(state, move |state| {
        let user = state.people.check_password(&name, &password)?;
        match (&user, state.people.user_named(&name)) {
            (Some(_), _) => state.attempts.succeeded(from, &name),
            // A name with no account may be a password, typed in the wrong field.
            (None, Ok(meant)) => {
                state.people.note(&from.to_string(), &format!("Gave a wrong password for {}", meant.name))
            }
            (None, Err(_)) => {}
        }
        Ok(user)
    })
    .await
}

async fn begin(state: &Arc<State>, user: User, from: IpAddr) -> Result<CookieJar, ApiError> {
    blocking(state, move |state| {
        let secret = state.people.log_in(&user, 3600.0 * state.door.login_hours)?;
        state.people.note(&user.name, &format!("Logged in from {from}"));
        Ok(CookieJar::new().add(cookie(&state.door, secret)))
    })
    .await
}

/// Logs in, and sets a cookie.
#[utoipa::path(post, path = "/api/login", security(()), responses((status = OK, body = Identity)))]
pub async fn log_in(
    state: Shared,
    peer: Peer,
    headers: HeaderMap,
    Json(login): Json<Login>,
) -> Result<(CookieJar, Json<Identity>), ApiError> {
    let from = address(&state.door, peer, &headers);
    let user = check(&state, from, login).await?;
    let user = user.ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "the name or the password is wrong"))?;
    let identity = Identity { name: Some(user.name.clone()), role: user.role };
    Ok((begin(&state, user, from).await?, Json(identity)))
}

/// Ends this login, and lets go of the radio.
#[utoipa::path(delete, path = "/api/login", responses((status = OK)))]
pub async fn log_out(state: Shared, caller: Who, cookies: CookieJar) -> Result<CookieJar, ApiError> {
    let (user, secret) = (caller.logged_in()?, caller.secret.clone().unwrap_or_default());
    state.hold.leave(&user.name);
    caller.change(&state, move |state| state.people.log_out(&secret).map(|()| ("Logged out".into(), ()))).await?;
    Ok(cookies.remove(cookie(&state.door, String::new())))
}

/// Changes your own password, and ends your other logins.
#[utoipa::path(put, path = "/api/password", responses((status = OK)))]
pub async fn change_password(
    state: Shared,
    caller: Who,
    peer: Peer,
    headers: HeaderMap,
    Json(PasswordChange { old, new }): Json<PasswordChange>,
) -> Result<CookieJar, ApiError> {
    let from = address(&state.door, peer, &headers);
    let user = check(&state, from, Login { name: caller.logged_in()?.name, password: old }).await?;
    let user = user.ok_or_else(|| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "the old password is wrong"))?;
    let user = caller
        .change(&state, move |state| Ok((state.people.change_user(&user, &UserChange::Password(new))?, user)))
        .await?;
    begin(&state, user, from).await
}
