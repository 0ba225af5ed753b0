//! Who is calling, whether they may, and the audit log of what they did.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use axum::{
    Extension,
    body::HttpBody,
    extract::Request,
    http::{HeaderMap, StatusCode, header},
    middleware::Next,
    response::Response,
};
use axum_extra::extract::CookieJar;
use prachprint_shared::wire::{Identity, Role, User};

use super::{ApiError, blocking};
use crate::{people::Bearer, serve::state::State};

pub const MAX_JSON_BYTES: u64 = 64 << 10;
const RECHECK_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Anyone,
    Viewer,
    Operator,
    /// An operator who has the radio, or finds it free.
    Holder,
    Admin,
}

impl Access {
    pub fn who(self) -> &'static str {
        ["anyone", "a viewer", "an operator", "the operator who holds the radio", "an admin"][self as usize]
    }

    fn least_role(self) -> Option<Role> {
        [None, Some(Role::Viewer), Some(Role::Operator), Some(Role::Operator), Some(Role::Admin)][self as usize]
    }
}

#[derive(Clone)]
pub struct Gate {
    pub state: Arc<State>,
    pub access: Access,
    pub most_bytes: u64,
}

pub type Who = Extension<Caller>;

#[derive(Clone)]
pub struct Caller {
    /// None where there is no login.
    bearer: Option<Bearer>,
    pub secret: Option<String>,
}

impl Caller {
    async fn of(state: &Arc<State>, secret: Option<String>) -> Result<Option<Self>, ApiError> {
        blocking(state, |state| {
            let bearer = secret.as_deref().map(|secret| state.people.bearer(secret)).transpose()?.flatten();
            let is_let_in = bearer.is_some() || !(state.door.is_shared() || state.people.has_accounts()?);
            Ok(is_let_in.then_some(Self { bearer, secret }))
        })
        .await
    }

    pub fn user(&self) -> Option<&User> {
        self.bearer.as_ref().map(|bearer| &bearer.user)
    }

    pub fn role(&self) -> Role {
        self.user().map_or(Role::Admin, |user| user.role)
    }

    pub fn identity(&self) -> Identity {
        Identity { name: self.user().map(|user| user.name.clone()), role: self.role() }
    }

    /// As the audit log and alerts name them.
    pub fn name(&self) -> String {
        match &self.bearer {
            Some(Bearer { user, token: Some(token) }) => format!("{}, with the token {token}", user.name),
            Some(Bearer { user, token: None }) => user.name.clone(),
            None => "the local user".into(),
        }
    }

    /// A token that has leaked must not be able to make more, or outlast its revoking.
    pub fn logged_in(&self) -> Result<User, ApiError> {
        let user = self.bearer.as_ref().filter(|bearer| bearer.token.is_none()).map(|bearer| bearer.user.clone());
        user.ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, "this needs an account, logged in with its password"))
    }

    /// Makes a change, and logs what `work` says that it did. Both go on if the caller hangs up.
    pub async fn change<T: Send + 'static>(
        &self,
        state: &Arc<State>,
        work: impl FnOnce(&Arc<State>) -> anyhow::Result<(String, T)> + Send + 'static,
    ) -> Result<T, ApiError> {
        let name = self.name();
        blocking(state, move |state| {
            let (done, result) = work(state)?;
            state.people.note(&name, &done);
            state.revision.fetch_add(1, Ordering::Relaxed);
            Ok(result)
        })
        .await
    }

    /// Returns when they would no longer be let in.
    pub async fn until_shut_out(&self, state: &Arc<State>) {
        loop {
            tokio::time::sleep(RECHECK_EVERY).await;
            if !matches!(Self::of(state, self.secret.clone()).await, Ok(Some(_))) {
                return;
            }
        }
    }
}

fn secret(state: &State, headers: &HeaderMap) -> Option<String> {
    let token = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = token.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim().into());
    token.or_else(|| Some(CookieJar::from_headers(headers).get(&state.door.cookie_name())?.value().into()))
}

pub fn too_large(most_bytes: u64) -> ApiError {
    let limit =
        if most_bytes < 1 << 20 { format!("{} KiB", most_bytes >> 10) } else { format!("{} MiB", most_bytes >> 20) };
    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, format!("that is over the limit of {limit}"))
}

/// A refusal that leaves a body unread ends its connection, which a client then trips over. So a small one is read first.
async fn with_small_body_read(request: Request) -> anyhow::Result<Request> {
    let (head, body) = request.into_parts();
    let is_small = body.size_hint().upper().is_some_and(|bytes| bytes <= MAX_JSON_BYTES);
    let body = if is_small { axum::body::to_bytes(body, usize::MAX).await?.into() } else { body };
    Ok(Request::from_parts(head, body))
}

/// Runs before any large body is read.
pub async fn admit(gate: axum::extract::State<Gate>, request: Request, next: Next) -> Result<Response, ApiError> {
    let mut request = with_small_body_read(request).await?;
    let Gate { state, access, most_bytes } = &*gate;
    let caller = match access.least_role() {
        Some(role) => {
            let caller = Caller::of(state, secret(state, request.headers())).await?;
            let caller = caller.ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "log in, or send a token"))?;
            if caller.role() < role {
                return Err(ApiError::new(StatusCode::FORBIDDEN, format!("this is for {}", access.who())));
            }
            Some(caller)
        }
        None => None,
    };
    let length = request.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    if length.is_some_and(|length: u64| length > *most_bytes) {
        return Err(too_large(*most_bytes));
    }
    if let Some(caller) = caller {
        if let Some(Err(holder)) =
            caller.user().filter(|_| *access == Access::Holder).map(|user| state.hold.take(&user.name))
        {
            return Err(ApiError::new(StatusCode::CONFLICT, format!("{holder} has the radio: ask for it")));
        }
        request.extensions_mut().insert(caller);
    }
    let response = next.run(request).await;
    if response.status() == StatusCode::PAYLOAD_TOO_LARGE { Err(too_large(*most_bytes)) } else { Ok(response) }
}
