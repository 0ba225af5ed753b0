//! A worker, which serves either the live view or the evaluation page.

mod files;
mod lab;
mod session;
mod stream;

use anyhow::Result;
use prachprint_shared::{burst::Burst, features::Extractor, plot, verdict::Judgement};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

use crate::messages::{Inspection, Reply, Request, pack, unpack};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn start() {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| match unpack(event.data()) {
        Ok((Request::Live(request), files)) => report(stream::handle(request, &files)),
        Ok((Request::Lab(request), files)) => {
            wasm_bindgen_futures::spawn_local(async { report(lab::handle(*request, files).await) })
        }
        Err(error) => report(Err(error)),
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    reply(Reply::Ready, &[]);
}

fn reply(reply: Reply, files: &[File]) {
    scope().post_message(&pack(&reply, files)).expect("text and files can be posted");
}

fn report(result: Result<()>) {
    if let Err(error) = result {
        reply(Reply::Failed(format!("{error:#}")), &[]);
    }
}

fn inspect(title: String, extractor: &Extractor, burst: &Burst, judgement: Option<Judgement>, simulated: bool) {
    let figures = plot::inspect(extractor, burst).into_string();
    reply(
        Reply::Inspection(Inspection { title, detection: burst.detection.clone(), judgement, simulated, figures }),
        &[],
    );
}
