//! Small parts that several views use.

use leptos::prelude::*;
use prachprint_shared::{
    time,
    verdict::{Judgement, Verdict, Who},
};
use web_sys::{File, HtmlInputElement};

use super::{browser::files_of, forms::button};

const MOST_NOTICES: usize = 20;

/// A verdict has a sign and a word as well as a colour.
pub fn verdict_mark(verdict: Verdict) -> impl IntoView {
    let sign = match verdict {
        Verdict::Known => "\u{2713}",
        Verdict::Unknown => "\u{25b2}",
        Verdict::Unsure => "?",
    };
    view! {
        <span class=format!("verdict {verdict}")>
            <span aria-hidden="true">{sign}</span>
            {verdict.to_string()}
        </span>
    }
}

/// The verdict, with the handset, the stranger's number or the reason.
pub fn said(judgement: Judgement, stranger: Option<u32>) -> AnyView {
    let detail = match judgement.verdict {
        Verdict::Known => judgement.closest,
        Verdict::Unknown => stranger.map(|number| Who::Stranger(number).to_string()),
        Verdict::Unsure => judgement.reason.map(|reason| reason.to_string()),
    };
    (verdict_mark(judgement.verdict), " ", detail.map(name)).into_any()
}

pub fn simulated_badge(is_simulated: bool) -> impl IntoView {
    is_simulated.then(|| view! { <span class="badge simulated">"Simulated"</span> })
}

/// No model is ever certain, so this never rounds up to 100%.
pub fn confidence_text(confidence: f32) -> String {
    if confidence > 0.999 { "> 99.9%".into() } else { format!("{:.1}%", 100.0 * confidence) }
}

/// As the gNBs' logs write it.
pub fn tc_rnti_text(tc_rnti: u16) -> String {
    format!("0x{tc_rnti:04x}")
}

pub fn megahertz(hz: f64) -> String {
    format!("{:.3} MHz", hz / 1e6)
}

pub fn ago(time_s: f64) -> String {
    match time::now_s() - time_s {
        seconds @ -5.0..90.0 => format!("{:.0} s ago", seconds.max(0.0)),
        seconds @ 90.0..5400.0 => format!("{:.0} min ago", seconds / 60.0),
        _ => format!("{:.16} UTC", time::readable(time_s)),
    }
}

/// A user's text, which cannot turn what is around it right to left.
pub fn name(text: String) -> AnyView {
    view! { <bdi>{text}</bdi> }.into_any()
}

pub fn remark(text: impl Into<String>) -> AnyView {
    view! { <p class="muted">{text.into()}</p> }.into_any()
}

pub fn fact(name: &'static str, value: impl IntoView) -> impl IntoView {
    view! {
        <div>
            <dt>{name}</dt>
            <dd>{value.into_any()}</dd>
        </div>
    }
}

pub fn panel(title: &'static str, content: AnyView) -> AnyView {
    view! {
        <section class="panel spaced" aria-label=title>
            <h2>{title}</h2>
            {content}
        </section>
    }
    .into_any()
}

pub fn table(class: &'static str, headings: &[&'static str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let headings = headings.iter().map(|heading| view! { <th>{*heading}</th> }).collect_view();
    let row = |cells: Vec<AnyView>| view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> };
    view! {
        <div class=format!("scrolls {class}")>
            <table>
                <thead>
                    <tr>{headings}</tr>
                </thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// Pages through a list that is newest first. `last` is the id that ends this page, if the page is full.
pub fn pager(before: RwSignal<Option<u64>>, last: Signal<Option<u64>>) -> AnyView {
    view! {
        <div class="controls">
            <span hidden=move || before.get().is_none()>{button("Newest", move || before.set(None))}</span>
            <span hidden=move || last.get().is_none()>{button("Older", move || before.set(last.get_untracked()))}</span>
        </div>
    }
    .into_any()
}

/// The end of the query that asks for the pager's page.
pub fn before(before: RwSignal<Option<u64>>) -> String {
    before.get().map(|id| format!("&before={id}")).unwrap_or_default()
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
            view! {
                <p class="notice">
                    <span>{shown}</span>
                    <button on:click=move |_| {
                        self.0.update(|texts| texts.retain(|other| *other != text))
                    }>"Dismiss"</button>
                </p>
            }
        };
        view! {
            <div class="notices" role="status">
                <For each=move || self.0.get() key=String::clone children=notice />
            </div>
        }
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
    view! {
        <label>{text}<input type="number" min=least max=most prop:value=move || value.get() on:change=changed /></label>
    }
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
    let option = move |name: &'static str| {
        view! {
            <option value=name selected=move || theme.get() == name>
                {name}
            </option>
        }
    };
    view! {
        <label class="theme">
            "Theme"<select id="theme" on:change=move |event| theme.set(event_target_value(&event))>
                {["system", "light", "dark"].map(option)}
            </select>
        </label>
    }
}
