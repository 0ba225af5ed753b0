//! The live view: the input's health and spectrum, a card for each transmitter, the latest bursts, and the inspector.

mod bursts;
mod cards;
mod health;
mod model;
mod record;
mod rows;
mod spectrum;
mod state;

use std::time::Duration;

use leptos::prelude::*;

pub use self::state::State;
use super::{Tab, handsets, inspector::Inspector};
use crate::messages::live::Request;

/// Slow enough to read.
const FOLLOW_EVERY: Duration = Duration::from_secs(1);
/// Bursts in that time. Drawing the inspector would hold up the verdicts of more.
const MOST_FOLLOWED: u64 = 30;

#[component]
pub fn Live(state: State) -> impl IntoView {
    let common = state.common;
    let (followed, judged, is_busy) = (StoredValue::new(None), StoredValue::new(0), RwSignal::new(false));
    let follow = move || {
        let is_seen = untrack(|| common.shows(Tab::Live));
        let newest = state.rows.with_untracked(|rows| rows.newest_first().next().map(|row| row.id));
        let is_shown = followed.get_value() == newest;
        let total: u64 = state.totals.get_untracked().verdicts.iter().sum();
        is_busy.set(total.saturating_sub(std::mem::replace(&mut judged.write_value(), total)) > MOST_FOLLOWED);
        let is_blank = state.inspection.with_untracked(Option::is_none);
        let is_following = is_seen && state.chosen.get_untracked().is_none() && (is_blank || !is_busy.get_untracked());
        followed.set_value(newest.filter(|_| is_following));
        if let Some(burst_id) = newest.filter(|_| is_following && (is_blank || !is_shown)) {
            state.send(Request::Inspect { burst_id }, &[]);
        }
        if is_seen {
            state.renew_record();
        }
    };
    set_interval(follow, FOLLOW_EVERY);
    let following = move || if is_busy.get() { "Too busy to follow: choose a burst" } else { "Following the newest" };
    view! {
        <health::Health state />
        <div class="overview">
            <section class="panel" aria-label="Handsets">
                <model::ModelBar state />
                <cards::Cards state />
                {handsets::guided(common)}
            </section>
            <spectrum::Spectrum common />
        </div>
        <div class="columns">
            <bursts::Bursts state />
            <Inspector id="live-inspector" inspection=state.inspection>
                <Show
                    when=move || state.chosen.get().is_some()
                    fallback=move || view! { <span class="muted">{following}</span> }
                >
                    <button on:click=move |_| state.chosen.set(None)>"Follow the newest"</button>
                </Show>
            </Inspector>
        </div>
    }
}
