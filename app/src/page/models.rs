//! The model's versions: deploying one, and judging the stored bursts again.

use leptos::prelude::*;
use prachprint_shared::{
    time,
    wire::{ModelVersion, Rejudging, Role},
};
use wasm_bindgen::JsValue;

use super::{
    Server,
    forms::button,
    widgets::{self, FileButton, name, panel},
};

const MOST_NAMED: usize = 8;

pub fn page(server: Server) -> AnyView {
    let versions = server.load::<Vec<ModelVersion>>(|| "api/models".into());
    let deployed = server.part(|status| status.model.as_ref().map(|model| model.id));
    let rejudging = server.part(|status| status.rejudging.clone());
    let table = move |versions: Vec<ModelVersion>| match versions.is_empty() {
        true => widgets::remark("There is no model yet. Enrolling a phone makes one."),
        false => {
            let rows = versions.into_iter().map(|version| row(server, version, deployed.get().flatten())).collect();
            widgets::table("versions", &["Version", "Made, UTC", "Change", "Method", "Handsets", ""], rows)
        }
    };
    let upload =
        move |files: Vec<web_sys::File>| files.into_iter().for_each(|file| server.ask("PUT", "api/model", file.into()));
    let content = view! {
        <div class="controls" hidden=move || !server.lets(Role::Operator)>
            <FileButton id="upload-model" text="Deploy a file\u{2026}" on_files=upload />
            {button("Judge the stored bursts again", move || server.ask("POST", "api/rejudge", JsValue::NULL))}
        </div>
        <p id="rejudging" role="status">
            {move || rejudging.get().flatten().map(progress)}
        </p>
        {move || versions.get().map(table)}
    };
    panel("Versions of the model", content.into_any())
}

fn row(
    server: Server,
    ModelVersion { id, made_s, note, method, handsets }: ModelVersion,
    deployed: Option<u64>,
) -> Vec<AnyView> {
    let deploy = move || server.ask("POST", format!("api/models/{id}/deploy"), JsValue::NULL);
    let action = match deployed {
        Some(deployed) if deployed == id => view! { <span class="badge known">"Deployed"</span> }.into_any(),
        _ if !server.lets(Role::Operator) => ().into_any(),
        _ => button(if Some(id) < deployed { "Roll back" } else { "Deploy" }, deploy),
    };
    vec![
        view! { <a href=format!("api/models/{id}") download=format!("model-{id}.safetensors") title="Download">{id.to_string()}</a> }.into_any(),
        format!("{:.19}", time::readable(made_s)).into_any(),
        name(note),
        method.to_string().into_any(),
        name(if handsets.len() > MOST_NAMED { handsets.len().to_string() } else { handsets.join(", ") }),
        action,
    ]
}

fn progress(Rejudging { model_id, judged, changed, progress, stopped }: Rejudging) -> String {
    let standing = match stopped {
        Some(why) => format!("It stopped, as {why}"),
        None if progress < 1.0 => format!("{:.0}% done", (100.0 * progress).floor()),
        None => "Done".into(),
    };
    format!("Version {model_id} has judged {judged} stored bursts again, and changed {changed} verdicts. {standing}.")
}
