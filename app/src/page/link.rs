//! The page's end of a worker.

use std::{cell::RefCell, rc::Rc};

use wasm_bindgen::prelude::*;
use web_sys::{File, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::messages::{Reply, Request, pack, unpack};

/// Dropping it stops the worker, whatever it is doing.
pub struct Link {
    worker: Worker,
    /// Messages that wait for the worker to load; `None` once it has.
    waiting: Rc<RefCell<Option<Vec<JsValue>>>>,
}

impl Link {
    pub fn spawn(on_reply: impl Fn(Reply, Vec<File>) + Clone + 'static) -> Self {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options("start-worker.js", &options).expect("the worker's address is valid");
        let waiting = Rc::new(RefCell::new(Some(Vec::new())));
        let (target, queue, on_failure) = (worker.clone(), waiting.clone(), on_reply.clone());
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| match unpack(event.data()) {
            Ok((Reply::Ready, _)) => queue.take().iter().flatten().for_each(|message| post(&target, message)),
            Ok((reply, files)) => on_reply(reply, files),
            Err(error) => on_reply(Reply::Failed(format!("{error:#}")), Vec::new()),
        });
        let on_error = Closure::<dyn Fn()>::new(move || {
            on_failure(
                Reply::Failed("The worker stopped, perhaps for want of memory. Reload the page.".into()),
                Vec::new(),
            )
        });
        worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        Self { worker, waiting }
    }

    pub fn send(&self, request: &Request, files: &[File]) {
        match &mut *self.waiting.borrow_mut() {
            Some(queue) => queue.push(pack(request, files)),
            None => post(&self.worker, &pack(request, files)),
        }
    }
}

fn post(worker: &Worker, message: &JsValue) {
    worker.post_message(message).expect("text and files can be posted");
}

impl Drop for Link {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.terminate();
    }
}
