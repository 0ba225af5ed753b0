//! Small parts that several views use.

use leptos::prelude::*;
use prachprint_shared::verdict::Verdict;
use web_sys::{File, HtmlInputElement};

use super::browser::files_of;

const MOST_NOTICES: usize = 20;

/// A verdict has a sign and a word as well as a colour.
pub fn verdict_mark(verdict: Verdict) -> impl IntoView {
    let sign = match verdict {
        Verdict::Known => "\u{2713}",
        Verdict::Unknown => "\u{25b2}",
        Verdict::Unsure => "?",
    };
    view! { <span class=format!("verdict {verdict}")><span aria-hidden="true">{sign}</span>{verdict.to_string()}</span> }
}

pub fn simulated_badge(is_simulated: bool) -> impl IntoView {
    is_simulated.then(|| view! { <span class="badge simulated">"Simulated"</span> })
}

/// No model is ever certain, so this never rounds up to 100%.
pub fn confidence_text(confidence: f32) -> String {
    if confidence > 0.999 { "> 99.9%".into() } else { format!("{:.1}%", 100.0 * confidence) }
}

pub fn fact(name: &'static str, value: impl IntoView) -> impl IntoView {
    view! { <div><dt>{name}</dt><dd>{value}</dd></div> }
}

/// Messages that stay until they are dismissed.
#[derive(Clone, Copy)]
pub struct Notices(pub RwSignal<Vec<String>>);

impl Notices {
    pub fn new() -> Self {
        Self(RwSignal::new(Vec::new()))
    }

    pub fn add(self, text: String) {
        self.0.update(|texts| {
            texts.retain(|other| *other != text);
            texts.drain(..texts.len().saturating_sub(MOST_NOTICES - 1));
            texts.push(text);
        });
    }

    pub fn view(self) -> impl IntoView {
        let notice = move |text: String| {
            let shown = text.clone();
            view! { <p class="notice"><span>{shown}</span><button on:click=move |_| self.0.update(|texts| texts.retain(|other| *other != text))>"Dismiss"</button></p> }
        };
        view! { <div class="notices" role="status"><For each=move || self.0.get() key=String::clone children=notice /></div> }
    }
}

#[component]
pub fn FileButton(
    id: &'static str,
    text: &'static str,
    #[prop(optional)] multiple: bool,
    on_files: impl Fn(Vec<File>) + 'static,
) -> impl IntoView {
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        on_files(files_of(input.files()));
        // So that choosing the same file again counts as a change.
        input.set_value("");
    };
    view! { <label class="button">{text}<input id=id type="file" multiple=multiple on:change=chosen /></label> }
}

/// A whole number within `range`.
#[component]
pub fn NumberField(
    text: &'static str,
    value: RwSignal<usize>,
    range: std::ops::RangeInclusive<usize>,
) -> impl IntoView {
    let (least, most) = range.into_inner();
    let changed =
        move |event| value.set(event_target_value(&event).parse().unwrap_or(value.get_untracked()).clamp(least, most));
    view! { <label>{text}<input type="number" min=least max=most prop:value=move || value.get() on:change=changed /></label> }
}

#[component]
pub fn ThemeChoice() -> impl IntoView {
    let storage = || window().local_storage().ok().flatten();
    let theme = RwSignal::new(
        storage().and_then(|storage| storage.get_item("theme").ok().flatten()).unwrap_or_else(|| "system".into()),
    );
    Effect::new(move || {
        document().document_element().inspect(|root| drop(root.set_attribute("data-theme", &theme.get())));
        storage().inspect(|storage| drop(storage.set_item("theme", &theme.get())));
    });
    let option =
        move |name: &'static str| view! { <option value=name selected=move || theme.get() == name>{name}</option> };
    view! { <label class="theme">"Theme"<select id="theme" on:change=move |event| theme.set(event_target_value(&event))>{["system", "light", "dark"].map(option)}</select></label> }
}
