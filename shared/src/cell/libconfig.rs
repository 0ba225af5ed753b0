//! The whole-number settings of a libconfig file, by name, whatever group holds them.

use anyhow::{Context, Result, bail};

pub struct Numbers(Vec<(String, String)>);

impl Numbers {
    pub fn parse(text: &str) -> Self {
        let spaced = without_comments_and_strings(text).replace(['=', ':'], " = ");
        let words: Vec<&str> = spaced
            .split(|c: char| c.is_whitespace() || ";,(){}[]".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        Self(words.windows(3).filter(|words| words[1] == "=").map(|words| (words[0].into(), words[2].into())).collect())
    }

    pub fn optional(&self, name: &str) -> Result<Option<u32>> {
        let mut values = self.0.iter().filter(|(key, _)| key == name).map(|(_, value)| value);
        let Some(value) = values.next() else { return Ok(None) };
        if let Some(other) = values.find(|other| *other != value) {
            bail!("{name} is set to both {value} and {other}: give a file with one cell");
        }
        let digits = value.trim_end_matches('L');
        let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16));
        number.map(Some).with_context(|| format!("{name} is {value}, but must be a whole number"))
    }

    pub fn required(&self, name: &str) -> Result<u32> {
        self.optional(name)?.with_context(|| format!("{name} is missing: is this an OpenAirInterface gNB file?"))
    }
}

fn without_comments_and_strings(text: &str) -> String {
    const SKIPPED: [(&str, &str, &str); 4] =
        [("#", "\n", " "), ("//", "\n", " "), ("/*", "*/", " "), ("\"", "\"", " text ")];
    let mut kept = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if let Some((open, close, stand_in)) = SKIPPED.iter().find(|(open, ..)| rest.starts_with(open)) {
            rest = rest[open.len()..].split_once(close).map_or("", |(_, after)| after);
            kept.push_str(stand_in);
        } else {
            kept.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    kept
}
