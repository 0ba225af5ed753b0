//! Finding the cell from its bursts.

use leptos::prelude::*;
use prachprint_shared::scan::Findings;
use wasm_bindgen::JsValue;

use super::cell;
use crate::page::{
    Server,
    forms::button,
    widgets::{panel, remark},
};

pub fn view(server: Server) -> AnyView {
    let followed = server.follow::<Option<Findings>>(|| "api/scan".into());
    // None with no scan; then whether it has found a cell.
    let stage = Memo::new(move |_| followed.get().flatten().map(|findings| findings.cell.is_some()));
    let act = move |text, method, path: &'static str| button(text, move || server.ask(method, path, JsValue::NULL));
    let adopt = move || {
        if let Some(cell) = followed.get_untracked().flatten().and_then(|findings| findings.cell) {
            server.ask("PUT", "api/cell?name=scan.toml", cell.to_toml().into());
        }
    };
    let controls = move || match stage.get() {
        None => (
            act("Find this cell's frequency", "POST", "api/scan?keep_cell=true"),
            act("Find any cell", "POST", "api/scan"),
        )
            .into_any(),
        Some(has_cell) => {
            (has_cell.then(|| button("Use this cell", adopt)), act("Stop scanning", "DELETE", "api/scan")).into_any()
        }
    };
    let idle = "For a file that leaves the frequency open. With no file, first set the radio to the carrier's uplink \
                frequency.";
    let content = view! {
        <div id="scan" role="status">
            {move || followed.get().flatten().map_or_else(|| remark(idle), found)}
        </div>
        <div class="controls">{controls}</div>
    };
    panel("Scan", content.into_any())
}

fn found(Findings { bursts, cell, ambiguous, contradictions, .. }: Findings) -> AnyView {
    let Some(cell) = cell else { return remark("No PRACH yet. Switch a phone's flight mode on and off, a few times.") };
    let notes =
        contradictions.into_iter().chain(ambiguous).map(|note| view! { <p class="notice">{note}</p> }).collect_view();
    (remark(format!("From {bursts} burst{}:", if bursts == 1 { "" } else { "s" })), cell::facts(&cell), notes)
        .into_any()
}
