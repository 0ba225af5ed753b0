//! Follows the server's stream, and reconnects when it breaks.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};
use js_sys::Uint8Array;
use prachprint_shared::wire::{Frame, STREAM_VERSION};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, File, MessageEvent, Url, WebSocket};

use super::{report, scope, session::Session};
use crate::{
    http::{self, js_error},
    messages::{
        Reply, file_of,
        live::{self, Request},
    },
};

/// Bursts that may be on their way or waiting, so that a long recording does not pile up here.
const WINDOW: u64 = 64;
/// Each answer wakes the browser's network process and the server, which then compete with the judging.
const BURSTS_PER_ANSWER: u64 = WINDOW / 2;
/// The page hears of a change at once, and then no more often than so many milliseconds.
const UPDATES: [(f64, MakeUpdate); 2] = [(12.0, Session::news), (500.0, Session::cards)];
const RETRY_MS: (i32, i32) = (500, 5000);

type MakeUpdate = fn(&mut Session) -> live::Reply;

#[derive(Default)]
struct Follower {
    model: Option<File>,
    candidate: Option<File>,
    socket: Option<WebSocket>,
    session: Option<Session>,
    retry_ms: i32,
    bursts_received: u64,
    /// For each of the updates: when it was last sent, and whether the next is waiting its turn.
    updates: [(f64, bool); UPDATES.len()],
}

thread_local! {
    static FOLLOWER: RefCell<Follower> = RefCell::default();
    /// Made once, and shared by every socket.
    static ON_MESSAGE: Closure<dyn Fn(MessageEvent)> = Closure::new(|event: MessageEvent| run(|follower| follower.receive(&Uint8Array::new(&event.data()).to_vec())));
    static ON_CLOSE: Closure<dyn Fn()> = Closure::new(|| run(Follower::retry_later));
}

fn run(step: impl FnOnce(&mut Follower) -> Result<()>) {
    report(FOLLOWER.with_borrow_mut(step));
}

fn later(delay_ms: i32, step: impl FnOnce(&mut Follower) -> Result<()> + 'static) -> Result<()> {
    let callback = Closure::once_into_js(move || run(step));
    scope()
        .set_timeout_with_callback_and_timeout_and_arguments_0(callback.unchecked_ref(), delay_ms)
        .map(drop)
        .map_err(js_error)
}

pub fn tell(reply: live::Reply, files: &[File]) {
    super::reply(Reply::Live(reply), files);
}

pub fn handle(request: Request, files: &[File]) -> Result<()> {
    FOLLOWER.with_borrow_mut(|follower| {
        match request {
            Request::Watch { has_model } => {
                follower.disconnect();
                let mut files = files.iter().cloned();
                (follower.model, follower.candidate, follower.session) =
                    (has_model.then(|| files.next()).flatten(), files.next(), None);
                follower.connect()?;
            }
            Request::Inspect { burst_id } if follower.session()?.inspect_held(burst_id) => {}
            Request::Inspect { burst_id } => wasm_bindgen_futures::spawn_local(async move {
                let frames = http::get(&format!("api/bursts/{burst_id}")).await;
                run(|follower| follower.session()?.inspect_stored(&frames?));
            }),
            Request::ExportVerdicts => {
                tell(live::Reply::Exported, &[file_of("verdicts.csv", follower.session()?.verdicts_csv().as_bytes())]);
            }
        }
        Ok(())
    })
}

impl Follower {
    fn session(&self) -> Result<&Session> {
        self.session.as_ref().context("the stream has not begun")
    }

    fn connect(&mut self) -> Result<()> {
        if self.socket.is_some() {
            return Ok(());
        }
        let resume = self.session.as_ref().and_then(Session::position);
        let resume = resume
            .map_or_else(String::new, |(run, id)| format!("&after={id}&run={}", js_sys::encode_uri_component(run)));
        let url = Url::new_with_base(&format!("api/stream?window={WINDOW}{resume}"), &scope().location().href())
            .map_err(js_error)?;
        let socket = WebSocket::new(&url.href().replacen("http", "ws", 1)).map_err(js_error)?;
        socket.set_binary_type(BinaryType::Arraybuffer);
        ON_MESSAGE.with(|listener| socket.set_onmessage(Some(listener.as_ref().unchecked_ref())));
        ON_CLOSE.with(|listener| socket.set_onclose(Some(listener.as_ref().unchecked_ref())));
        self.socket = Some(socket);
        Ok(())
    }

    fn disconnect(&mut self) {
        if let Some(socket) = self.socket.take() {
            socket.set_onmessage(None);
            socket.set_onclose(None);
            drop(socket.close());
        }
    }

    fn retry_later(&mut self) -> Result<()> {
        self.disconnect();
        tell(live::Reply::Connected(false), &[]);
        self.retry_ms = (2 * self.retry_ms).clamp(RETRY_MS.0, RETRY_MS.1);
        later(self.retry_ms, Self::connect)
    }

    fn receive(&mut self, mut bytes: &[u8]) -> Result<()> {
        match (Frame::decode(&mut bytes)?, &mut self.session) {
            (Frame::Hello(hello), session) => {
                ensure!(hello.version == STREAM_VERSION, "the server has been upgraded: reload this page");
                self.retry_ms = 0;
                tell(live::Reply::Connected(true), &[]);
                if session.take_if(|session| session.run() != hello.run).is_some() {
                    tell(
                        live::Reply::Notice(
                            "The server restarted or changed its cell. Bursts sent meanwhile were missed; the counts \
                             begin again."
                                .into(),
                        ),
                        &[],
                    );
                }
                session.get_or_insert_with(|| Session::new(hello, self.model.as_ref(), self.candidate.as_ref()));
            }
            (Frame::Burst(burst), Some(session)) => {
                self.bursts_received += 1;
                if let Some(socket) =
                    self.socket.as_ref().filter(|_| self.bursts_received.is_multiple_of(BURSTS_PER_ANSWER))
                {
                    socket.send_with_str(&burst.id.to_string()).map_err(js_error)?;
                }
                session.take(burst)?;
            }
            (Frame::Skipped { count }, Some(session)) => session.totals.skipped += count,
            (_, None) => return Ok(()),
        }
        (0..UPDATES.len()).try_for_each(|index| self.plan_update(index))
    }

    fn plan_update(&mut self, index: usize) -> Result<()> {
        let ((every_ms, make), (last_ms, is_due)) = (UPDATES[index], &mut self.updates[index]);
        if std::mem::replace(is_due, true) {
            return Ok(());
        }
        later((*last_ms + every_ms - js_sys::Date::now()).clamp(0.0, every_ms) as i32, move |follower| {
            follower.updates[index] = (js_sys::Date::now(), false);
            follower.session.iter_mut().for_each(|session| tell(make(session), &[]));
            Ok(())
        })
    }
}
