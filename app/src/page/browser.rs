//! Files in and out of the browser.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{File, FileList, HtmlAnchorElement, Url};

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub fn download(file: &File) {
    let url = Url::create_object_url_with_blob(file).expect("a file has an address");
    let link: HtmlAnchorElement = document().create_element("a").expect("a is an element").unchecked_into();
    link.set_href(&url);
    link.set_download(&file.name());
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
}
