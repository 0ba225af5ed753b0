//! The evaluation page: recordings in, a study in a worker, results out. It needs no server.

mod inputs;
mod plan;
mod results;
mod state;

use leptos::prelude::*;

use self::state::State;
use super::Common;

#[component]
pub fn Lab(common: Common) -> impl IntoView {
    let state = State::new(common);
    view! {
        <div class="setup">
            <inputs::Inputs state />
            <plan::PlanForm state />
        </div>
        {state.notices.view()}
        <results::Results state />
    }
}
