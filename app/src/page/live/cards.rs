//! A card for each transmitter.

use leptos::prelude::*;
use prachprint_shared::{
    verdict::{Card, Who},
    wire::Role,
};

use super::state::State;
use crate::page::{
    handsets::stranger_form,
    widgets::{ago, confidence_text, verdict_mark},
};

#[component]
pub fn Cards(state: State) -> impl IntoView {
    let everyone =
        Memo::new(move |_| state.cards.with(|cards| cards.iter().map(|card| card.who.clone()).collect::<Vec<_>>()));
    view! {
        <ul class="cards">
            <For each=move || everyone.get() key=Who::clone children=move |who| card(state, who) />
        </ul>
        <Show when=move || state.model.with(Option::is_none)>
            <p class="muted">
                "No handset is enrolled, so every verdict is unsure. First "<a href="#setup">"load the gNB's file"</a>
                ", then enrol each phone here."
            </p>
        </Show>
    }
}

fn card(state: State, who: Who) -> impl IntoView {
    let (numbered, found, pictured) = (who.clone(), who.clone(), who.clone());
    let number = Memo::new(move |_| state.record.with(|record| record.number_of(Some(&numbered))));
    let card = Memo::new(move |_| state.cards.with(|cards| cards.iter().find(|card| card.who == found).cloned()));
    let thumbnail =
        Memo::new(move |_| state.thumbnails.with(|thumbnails| thumbnails.get(&pictured).cloned().unwrap_or_default()));
    let last = move || card.with(|card| card.as_ref()?.last);
    let verdict = move || card.with(|card| card.as_ref()?.verdict);
    let summary = move |Card { verdict, confidence, bursts, closest, .. }: Card| {
        view! {
            <p>
                {verdict
                    .map_or_else(
                        || view! { <span class="muted">"Not heard"</span> }.into_any(),
                        |verdict| verdict_mark(verdict).into_any(),
                    )}" " <span title="Confidence, from its bursts together">{confidence.map(confidence_text)}</span>
            </p>
            <p class="muted">
                {format!("{bursts} burst{}", if bursts == 1 { "" } else { "s" })}
                {closest
                    .map(|closest| {
                        view! {
                            ", nearest "
                            <bdi>{closest}</bdi>
                        }
                    })}
            </p>
        }
    };
    let heard = move || {
        // The status comes every second, which keeps this current.
        state.common.server.status.track();
        last().map(|last| format!("heard {}", ago(last.time_s)))
    };
    let can_enrol = move || state.common.server.lets(Role::Operator) && state.own_model.with(Option::is_none);
    let enrol = matches!(who, Who::Stranger(_)).then(|| {
        view! { <div hidden=move || !can_enrol()>{stranger_form(state.common.server, move || number.get_untracked())}</div> }
    });
    let name = Memo::new(move |_| match &who {
        Who::Handset(name) => name.clone(),
        Who::Stranger(_) => number.get().map_or("Stranger".into(), |number| Who::Stranger(number).to_string()),
    });
    view! {
        <li class=move || format!("card is-{}", verdict().map_or("quiet".into(), |verdict| verdict.to_string()))>
            <button
                class="thumbnail"
                aria-label=move || format!("Inspect the last burst of {}", name.get())
                disabled=move || last().is_none()
                on:click=move |_| last().into_iter().for_each(|last| state.choose(last.burst_id))
                inner_html=thumbnail
            ></button>
            <div>
                <h3 dir="auto" title=name>
                    {name}
                </h3>
                {move || card.get().map(summary)}
                <p class="muted">{heard}</p>
                {enrol}
            </div>
        </li>
    }
}
