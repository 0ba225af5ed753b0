//! Taking turns at the radio.

use axum::Json;
use prachprint_shared::wire::Hold;

use super::{Answer, Shared, access::Who};
use crate::serve::hold::RadioHold;

/// With no login there is one user, who needs no hold.
async fn act(state: Shared, caller: Who, action: fn(&RadioHold, &str) -> String) -> Answer<Hold> {
    let Some(user) = caller.user().cloned() else { return Ok(Json(Hold::default())) };
    caller.change(&state, move |state| Ok((action(&state.hold, &user.name), Json(state.hold.now())))).await
}

/// Takes the radio if it is free, and otherwise asks its holder for it.
#[utoipa::path(post, path = "/api/hold", responses((status = OK, body = Hold)))]
pub async fn take(state: Shared, caller: Who) -> Answer<Hold> {
    let action = |hold: &RadioHold, name: &str| match hold.take(name) {
        Ok(()) => "Took the radio".into(),
        Err(holder) => {
            hold.ask(name);
            format!("Asked {holder} for the radio")
        }
    };
    act(state, caller, action).await
}

/// Lets go of the radio, which goes to whoever asked first, or withdraws your request.
#[utoipa::path(delete, path = "/api/hold", responses((status = OK, body = Hold)))]
pub async fn leave(state: Shared, caller: Who) -> Answer<Hold> {
    let action = |hold: &RadioHold, name: &str| {
        hold.leave(name);
        "Let go of the radio".into()
    };
    act(state, caller, action).await
}

/// Takes the radio from whoever has it.
#[utoipa::path(put, path = "/api/hold", responses((status = OK, body = Hold)))]
pub async fn take_over(state: Shared, caller: Who) -> Answer<Hold> {
    act(state, caller, |hold, name| format!("Took the radio from {}", hold.seize(name).as_deref().unwrap_or("nobody")))
        .await
}
