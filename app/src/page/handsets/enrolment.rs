//! Enrolling a phone: guided, from the bursts that it sends now, or in one step from a stranger's.

use leptos::prelude::*;
use prachprint_shared::wire::{Enrolment, Named, Role, StrangerEnrolment};
use wasm_bindgen::JsValue;

use crate::{
    http::json,
    page::{
        Common, Server, Tab,
        forms::{Input, button, form},
        widgets::{name, remark},
    },
};

const PATH: &str = "api/enrolment";

pub fn guided(common: Common) -> AnyView {
    let server = common.server;
    let followed = server.load::<Option<Enrolment>>(move || {
        if common.shows(Tab::Live) {
            server.status.track();
        }
        PATH.into()
    });
    let whose = Memo::new(move |_| followed.get().flatten().map(|enrolment| enrolment.name));
    let begin = move || {
        let input = Input::text("Enrol a phone named", "name").view();
        form("enrol", input, "Begin", move |fields| server.ask("PUT", PATH, json(&Named { name: fields.text("name") })))
    };
    let under_way = move |whose: String| {
        view! {
            <div class="enrolling" id="enrolment">
                <h3>"Enrolling "{name(whose)}</h3>
                <p>
                    "Keep the other phones quiet. Switch this one's flight mode on and off, and let it connect each time, until the bar is full."
                </p>
                {move || followed.get().flatten().map(progress)}
                <div class="controls" hidden=move || !server.lets(Role::Operator)>
                    {button("Confirm", move || server.ask("POST", PATH, JsValue::NULL))}
                    {button("Give up", move || server.ask("DELETE", PATH, JsValue::NULL))}
                </div>
            </div>
        }
    };
    let shown = move || match whose.get() {
        Some(whose) => under_way(whose).into_any(),
        None => server.lets(Role::Operator).then(begin).into_any(),
    };
    shown.into_any()
}

fn progress(Enrolment { bursts_heard, bursts_usable, quality, advice, .. }: Enrolment) -> AnyView {
    let text =
        format!(" Quality {:.0}%, from {bursts_usable} of the {bursts_heard} bursts heard.", (100.0 * quality).floor());
    view! {
        <p role="status">
            <progress aria-label="Quality" value=quality.to_string()></progress>
            {text}
        </p>
        {advice.into_iter().map(remark).collect_view()}
    }
    .into_any()
}

/// `number` gives the server's number for the stranger, once that is known.
pub fn stranger_form(server: Server, number: impl Fn() -> Option<u32> + 'static) -> AnyView {
    form("name", Input::text("Name", "name").view(), "Enrol", move |fields| match number() {
        Some(stranger) => {
            server.ask("POST", "api/handsets", json(&StrangerEnrolment { name: fields.text("name"), stranger }))
        }
        None => server
            .notices
            .add("The server has not taken these bursts for a stranger's, so enrol the phone by name.".into()),
    })
}
