//! A card for each transmitter.

use leptos::prelude::*;
use prachprint_shared::{
    time,
    verdict::{Card, Who},
};

use super::{
    model::{NameForm, can_enrol},
    state::State,
};
use crate::{
    messages::live::{Enrolment, Request},
    page::widgets::{confidence_text, verdict_mark},
};

#[component]
pub fn Cards(state: State) -> impl IntoView {
    let everyone =
        Memo::new(move |_| state.cards.with(|cards| cards.iter().map(|card| card.who.clone()).collect::<Vec<_>>()));
    view! {
        <ul class="cards"><For each=move || everyone.get() key=Who::clone children=move |who| card(state, who) /></ul>
        <Show when=move || state.model.with(Option::is_none)>
            <p class="muted">"No handset is enrolled, so every verdict is unsure. Enrol one, or use a model from "<code>"prachprint train"</code>"."</p>
        </Show>
    }
}

fn card(state: State, who: Who) -> impl IntoView {
    let (name, found, pictured) = (who.to_string(), who.clone(), who.clone());
    let card = Memo::new(move |_| state.cards.with(|cards| cards.iter().find(|card| card.who == found).cloned()));
    let thumbnail =
        Memo::new(move |_| state.thumbnails.with(|thumbnails| thumbnails.get(&pictured).cloned().unwrap_or_default()));
    let last = move || card.with(|card| card.as_ref()?.last);
    let verdict = move || card.with(|card| card.as_ref()?.verdict);
    let summary = move |Card { verdict, confidence, bursts, closest, .. }: Card| {
        view! {
            <p>
                {verdict.map_or_else(|| view! { <span class="muted">"Not heard"</span> }.into_any(), |verdict| verdict_mark(verdict).into_any())}" "
                <span title="Confidence, from its bursts together">{confidence.map(confidence_text)}</span>
            </p>
            <p class="muted">{format!("{bursts} burst{}", if bursts == 1 { "" } else { "s" })}{closest.map(|closest| view! { ", nearest "<bdi>{closest}</bdi> })}</p>
        }
    };
    let heard = move || {
        // The status comes every second, which keeps this current.
        state.common.server.status.track();
        last().map(|last| ago(last.time_s))
    };
    let action = match who {
        Who::Stranger(group) => view! { <NameForm state bursts=Enrolment::Stranger(group) /> }.into_any(),
        Who::Handset(name) => {
            let label = format!("Remove {name} from the model");
            let remove = move |_| state.send(Request::Remove { name: name.clone() }, &[]);
            view! { <button class="remove" title=label.clone() aria-label=label hidden=move || !can_enrol(state) on:click=remove>"\u{d7}"</button> }.into_any()
        }
    };
    view! {
        <li class=move || format!("card is-{}", verdict().map_or("quiet".into(), |verdict| verdict.to_string()))>
            <button class="thumbnail" aria-label=format!("Inspect the last burst of {name}") disabled=move || last().is_none()
                on:click=move |_| last().into_iter().for_each(|last| state.choose(last.burst_id)) inner_html=thumbnail></button>
            <div>
                <h3 dir="auto" title=name.clone()>{name.clone()}</h3>
                {move || card.get().map(summary)}
                <p class="muted">{heard}</p>
                {action}
            </div>
        </li>
    }
}

fn ago(time_s: f64) -> String {
    match time::now_s() - time_s {
        seconds @ -5.0..90.0 => format!("heard {:.0} s ago", seconds.max(0.0)),
        seconds @ 90.0..5400.0 => format!("heard {:.0} min ago", seconds / 60.0),
        _ => format!("{} UTC", time::rfc3339(time_s).chars().take(16).collect::<String>().replace('T', " ")),
    }
}
