//! The live view: the input's health and spectrum, a card for each transmitter, the latest bursts, and the inspector.

mod bursts;
mod cards;
mod health;
mod model;
mod record;
mod spectrum;
mod state;

use std::time::Duration;

use leptos::prelude::*;

pub use self::state::State;
use super::{Tab, handsets, inspector::Inspector};
use crate::messages::live::Request;

/// Slow enough to read.
const FOLLOW_EVERY: Duration = Duration::from_secs(1);

#[component]
pub fn Live(state: State) -> impl IntoView {
    let common = state.common;
    let followed = StoredValue::new(None);
    let follow = move || {
        let is_seen = untrack(|| common.shows(Tab::Live));
        let newest = state.rows.with_untracked(|rows| rows.front().map(|row| row.id));
        let is_shown = followed.get_value() == newest && state.inspection.with_untracked(Option::is_some);
        let is_following = is_seen && state.chosen.get_untracked().is_none();
        followed.set_value(newest.filter(|_| is_following));
        if let Some(burst_id) = newest.filter(|_| is_following && !is_shown) {
            state.send(Request::Inspect { burst_id }, &[]);
        }
        if is_seen {
            state.renew_record();
        }
    };
    set_interval(follow, FOLLOW_EVERY);
    view! {
        <health::Health state />
        <div class="overview">
            <section class="panel" aria-label="Handsets">
                <model::ModelBar state />
                <cards::Cards state />
                {handsets::guided(common.server)}
            </section>
            <spectrum::Spectrum common />
        </div>
        <div class="columns">
            <bursts::Bursts state />
            <Inspector id="live-inspector" inspection=state.inspection>
                <Show when=move || state.chosen.get().is_some() fallback=|| view! { <span class="muted">"Following the newest"</span> }>
                    <button on:click=move |_| state.chosen.set(None)>"Follow the newest"</button>
                </Show>
            </Inspector>
        </div>
    }
}
