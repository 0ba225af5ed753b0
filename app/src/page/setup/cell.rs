//! The cell, and what follows from it.

use leptos::prelude::*;
use prachprint_shared::cell::Cell;
use web_sys::File;

use crate::page::{
    Server,
    widgets::{FileButton, fact, megahertz, panel, remark},
};

pub fn view(server: Server) -> AnyView {
    let cell = server.part(|status| status.cell.clone());
    let load = move |files: Vec<File>| {
        for file in files {
            server.ask("PUT", format!("api/cell?name={}", js_sys::encode_uri_component(&file.name())), file.into());
        }
    };
    let content = view! {
        <div id="cell">{move || cell.get().map(|cell| facts(&cell))}</div>
        <FileButton id="pick-cell" text="Load the gNB's file\u{2026}" on_files=load />
        {remark("An OpenAirInterface .conf or a srsRAN .yml, as it is. Only its PRACH settings are kept.")}
    };
    panel("Cell", content.into_any())
}

pub fn facts(cell: &Cell) -> AnyView {
    let (settings, roots) = (cell.settings(), cell.roots());
    let listed = roots.iter().take(8).map(usize::to_string).collect::<Vec<_>>().join(", ");
    let facts = [
        ("Format", format!("{} at {} kHz", settings.format, cell.scs_hz() / 1e3)),
        ("PRACH frequency", settings.frequency_hz.map_or("not fixed".into(), megahertz)),
        ("Width", megahertz(cell.bandwidth_hz())),
        ("Side by side", settings.fdm.to_string()),
        ("Burst", format!("{:.0} \u{b5}s", 1e6 * cell.burst_s(cell.prefixes()[0]))),
        ("Root index", settings.root_index.to_string()),
        ("Zero-correlation zone", settings.zero_correlation_zone.to_string()),
        ("Roots", if roots.len() > 8 { format!("{listed} and {} more", roots.len() - 8) } else { listed }),
    ];
    view! { <dl class="facts">{facts.map(|(name, value)| fact(name, value))}</dl> }.into_any()
}
