//! Accounts, tokens and the audit log.

use anyhow::ensure;
use axum::{
    Json,
    extract::{Path, Query},
};
use prachprint_shared::wire::{AuditEntry, NewToken, NewUser, Role, Token, User, UserChange};
use serde::Deserialize;

use super::{
    Answer, ApiError, Shared,
    access::{Caller, Who},
    answer,
};

/// The accounts.
#[utoipa::path(get, path = "/api/users", responses((status = OK, body = Vec<User>)))]
pub async fn users(state: Shared) -> Answer<Vec<User>> {
    answer(&state, |state| state.people.users()).await
}

/// Makes an account. The first is an admin's, and turns the login on.
#[utoipa::path(post, path = "/api/users", responses((status = OK, body = User)))]
pub async fn add_user(state: Shared, caller: Who, Json(new): Json<NewUser>) -> Answer<User> {
    caller
        .change(&state, move |state| Ok((state.people.add_user(&new)?, Json(state.people.user_named(&new.name)?))))
        .await
}

/// Changes an account's role or password.
#[utoipa::path(patch, path = "/api/users/{id}", params(("id" = u64, Path)), responses((status = OK)))]
pub async fn change_user(
    state: Shared,
    caller: Who,
    Path(id): Path<u64>,
    Json(change): Json<UserChange>,
) -> Result<(), ApiError> {
    let change = caller.change(&state, move |state| {
        let user = state.people.user(id)?;
        let done = state.people.change_user(&user, &change)?;
        state.hold.leave(&user.name);
        Ok((done, ()))
    });
    change.await
}

/// Removes an account, with its logins and tokens.
#[utoipa::path(delete, path = "/api/users/{id}", params(("id" = u64, Path)), responses((status = OK)))]
pub async fn remove_user(state: Shared, caller: Who, Path(id): Path<u64>) -> Result<(), ApiError> {
    let change = caller.change(&state, move |state| {
        let user = state.people.user(id)?;
        ensure!(state.people.users()?.len() > 1, "the last account can be removed from the command line only");
        let done = state.people.remove_user(&user)?;
        state.hold.leave(&user.name);
        Ok((done, ()))
    });
    change.await
}

/// Whose tokens they may see: their own, or an admin everyone's.
fn scope(caller: &Caller) -> Option<User> {
    caller.user().filter(|user| user.role < Role::Admin).cloned()
}

/// Your tokens; for an admin, everyone's.
#[utoipa::path(get, path = "/api/tokens", responses((status = OK, body = Vec<Token>)))]
pub async fn tokens(state: Shared, caller: Who) -> Answer<Vec<Token>> {
    answer(&state, move |state| state.people.tokens(scope(&caller).as_ref())).await
}

/// Makes a token, to send as `Authorization: Bearer SECRET`. A token cannot make one.
#[utoipa::path(post, path = "/api/tokens", responses((status = OK, body = Token)))]
pub async fn add_token(state: Shared, caller: Who, Json(new): Json<NewToken>) -> Answer<Token> {
    let user = caller.logged_in()?;
    caller.change(&state, move |state| state.people.add_token(&user, &new)).await.map(Json)
}

/// Revokes a token, and closes its streams. A token cannot revoke one, unless it is an admin's.
#[utoipa::path(delete, path = "/api/tokens/{id}", params(("id" = u64, Path)), responses((status = OK)))]
pub async fn revoke_token(state: Shared, caller: Who, Path(id): Path<u64>) -> Result<(), ApiError> {
    let of = scope(&caller).map(|_| caller.logged_in()).transpose()?;
    caller.change(&state, move |state| Ok((state.people.revoke(id, of.as_ref())?, ()))).await
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
    /// Only entries with a lower id.
    before: Option<u64>,
}

/// Who changed what: 100 entries, newest first.
#[utoipa::path(get, path = "/api/audit", params(Page), responses((status = OK, body = Vec<AuditEntry>)))]
pub async fn audit(state: Shared, Query(page): Query<Page>) -> Answer<Vec<AuditEntry>> {
    answer(&state, move |state| state.people.audit(page.before)).await
}
