//! One burst in detail. Its figures come from the worker, already drawn and escaped.

use leptos::prelude::*;
use prachprint_shared::verdict::{Judgement, Verdict};

use super::widgets::{confidence_text, fact, name, simulated_badge, verdict_mark};
use crate::messages::Inspection;

/// `children` are the controls that choose the burst.
#[component]
pub fn Inspector(id: &'static str, inspection: RwSignal<Option<Inspection>>, children: Children) -> impl IntoView {
    let heading = move || {
        inspection.with(|shown| {
            shown.as_ref().map(|shown| {
                view! {
                    <bdi>{shown.title.clone()}</bdi>
                    " "
                    {simulated_badge(shown.simulated)}
                }
            })
        })
    };
    view! {
        <section class="panel inspector" id=id tabindex="-1" aria-label="Inspector">
            <div class="heading">
                <h2>"Inspector "<span class="muted">{heading}</span></h2>
                {children()}
            </div>
            {move || match inspection.get() {
                Some(inspection) => details(inspection).into_any(),
                None => view! { <p class="muted">"No burst yet."</p> }.into_any(),
            }}
        </section>
    }
}

fn details(Inspection { detection, judgement, figures, .. }: Inspection) -> impl IntoView {
    let reason = judgement.as_ref().and_then(|judgement| judgement.reason);
    let verdict = judgement.map(|Judgement { verdict, closest, confidence, novelty, .. }| {
        // It holds only if the burst is an enrolled handset's.
        let confidence = confidence
            .filter(|_| verdict != Verdict::Unknown)
            .map(|confidence| format!(", {}", confidence_text(confidence)));
        view! {
            {fact("Verdict", verdict_mark(verdict))}
            {closest.map(|closest| fact("Closest", (name(closest), confidence)))}
            {novelty.map(|novelty| fact("Novelty", format!("{novelty:.2}")))}
        }
    });
    view! {
        <dl class="facts">
            {verdict} {fact("Preamble", format!("{} (root {})", detection.preamble, detection.root))}
            {fact("Start", format!("sample {:.1}", detection.sample))}
            {fact("Offset", format!("{:.0} Hz", detection.cfo_hz))} {fact("SNR", format!("{:.1} dB", detection.snr_db))}
            {fact("Power", format!("{:.1} dBFS", detection.power_dbfs))}
            {detection.sir_db.map(|sir_db| fact("SIR", format!("{sir_db:.1} dB")))}
        </dl>
        {reason.map(|reason| view! { <p class="notice">{format!("Unsure: {reason}. {}", reason.advice())}</p> })}
        <div inner_html=figures></div>
    }
}
