//! Forms that the browser holds and checks, and that are read when they are submitted.

use leptos::{ev::SubmitEvent, prelude::*};
use web_sys::{FormData, HtmlFormElement};

pub struct Fields(FormData, HtmlFormElement);

impl Fields {
    pub fn clear(&self) {
        self.1.reset();
    }

    pub fn text(&self, name: &str) -> String {
        self.0.get(name).as_string().unwrap_or_default()
    }

    /// None if it was left empty.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    pub fn parsed<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.text(name).parse().ok()
    }
}

pub fn form(class: &'static str, inputs: AnyView, action: &'static str, submit: impl Fn(Fields) + 'static) -> AnyView {
    boxed_form(class, inputs, action, Box::new(submit))
}

// Every form then shares one copy of its code, which keeps the download small. So do the buttons.
fn boxed_form(class: &'static str, inputs: AnyView, action: &'static str, submit: Box<dyn Fn(Fields)>) -> AnyView {
    let submitted = move |event: SubmitEvent| {
        event.prevent_default();
        let form: HtmlFormElement = event_target(&event);
        submit(Fields(FormData::new_with_form(&form).expect("a form has data"), form));
    };
    view! {
        <form class=format!("controls {class}") on:submit=submitted>
            {inputs}
            <button class="primary" value=action>
                {action}
            </button>
        </form>
    }
    .into_any()
}

pub fn button(text: &'static str, action: impl Fn() + 'static) -> AnyView {
    boxed_button(text, Box::new(action))
}

fn boxed_button(text: &'static str, action: Box<dyn Fn()>) -> AnyView {
    view! {
        <button type="button" value=text on:click=move |_| action()>
            {text}
        </button>
    }
    .into_any()
}

/// Asks before what cannot be undone.
pub fn is_confirmed(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

pub struct Input {
    label: &'static str,
    name: &'static str,
    kind: &'static str,
    value: String,
    /// What an empty one means. Without it, it must be filled in.
    default: Option<String>,
    completion: &'static str,
}

impl Input {
    pub fn text(label: &'static str, name: &'static str) -> Self {
        Self { label, name, kind: "text", value: String::new(), default: None, completion: "off" }
    }

    pub fn password(label: &'static str, name: &'static str) -> Self {
        Self { kind: "password", ..Self::text(label, name).completed_as("new-password") }
    }

    pub fn number(label: &'static str, name: &'static str) -> Self {
        Self { kind: "number", ..Self::text(label, name) }
    }

    pub fn time(label: &'static str, name: &'static str) -> Self {
        Self { kind: "datetime-local", ..Self::text(label, name) }
    }

    pub fn holding(self, value: Option<impl ToString>) -> Self {
        Self { value: value.map(|value| value.to_string()).unwrap_or_default(), ..self }
    }

    pub fn or(self, default: &str) -> Self {
        Self { default: Some(default.into()), ..self }
    }

    pub fn completed_as(self, completion: &'static str) -> Self {
        Self { completion, ..self }
    }

    pub fn view(self) -> AnyView {
        let Self { label, name, kind, value, default, completion } = self;
        let step = if kind == "number" { "any" } else { "1" };
        view! {
            <label>
                {label}
                <input
                    type=kind
                    name=name
                    value=value
                    step=step
                    required=default.is_none()
                    placeholder=default
                    autocomplete=completion
                />
            </label>
        }
        .into_any()
    }
}

/// Each option is its value and its text.
pub fn choice(label: &'static str, name: &'static str, options: Vec<(String, String)>, chosen: &str) -> AnyView {
    let option = |(value, text): (String, String)| {
        view! {
            <option selected=value == chosen value=value.clone()>
                {text}
            </option>
        }
    };
    view! { <label>{label}<select name=name>{options.into_iter().map(option).collect_view()}</select></label> }
        .into_any()
}

/// Options that are their own values, after an empty one with the text `default`, if there is one.
pub fn options(default: Option<&str>, values: impl IntoIterator<Item = impl ToString>) -> Vec<(String, String)> {
    let values = values.into_iter().map(|value| (value.to_string(), value.to_string()));
    default.map(|text| (String::new(), text.into())).into_iter().chain(values).collect()
}
