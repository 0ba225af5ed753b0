//! A DCTF as a heat map, whose lightness rises with the count, so that it reads in grey too.

use maud::{Markup, html};

use super::{
    Axis,
    chart::{canvas, frame},
};
use crate::features::dctf::{SIDE, SPAN};

/// From an empty cell to the fullest.
const SHADES: [&str; 9] =
    ["#10132b", "#3b4a8f", "#31688e", "#26838e", "#1f9d89", "#35b779", "#6cce59", "#b5de2b", "#fde725"];

/// On a square-root scale, as most cells hold little.
fn shade(value: u8) -> usize {
    ((f32::from(value) / 255.0).sqrt() * (SHADES.len() - 1) as f32).ceil() as usize
}

fn cells(image: &[u8]) -> Markup {
    let mut paths: [String; SHADES.len()] = Default::default();
    for (index, &value) in image.iter().enumerate().filter(|(_, value)| **value > 0) {
        paths[shade(value)] += &format!("M{} {}h1v1h-1z", index % SIDE, index / SIDE);
    }
    html! {
        rect width=(SIDE) height=(SIDE) fill=(SHADES[0]) {}
        @for (path, colour) in paths.iter().zip(SHADES).filter(|(path, _)| !path.is_empty()) { path d=(path) fill=(colour) shape-rendering="crispEdges" {} }
    }
}

pub fn dctf_thumbnail(image: &[u8]) -> Markup {
    html! { svg viewBox=(format!("0 0 {SIDE} {SIDE}")) role="img" aria-label="DCTF of the latest burst" { (cells(image)) } }
}

/// With axes and a colour bar.
pub fn dctf_figure(title: &str, image: &[u8]) -> Markup {
    const AREA: [f64; 4] = [38.0, 26.0, 188.0, 176.0];
    let [left, top, right, bottom] = AREA;
    let axis = |label| Axis::new(label).from_to((-SPAN).into(), SPAN.into());
    let (real, imaginary) = (axis("Re D"), axis("Im D"));
    let mut scales =
        [real.scale(std::iter::empty(), (left, right)), imaginary.scale(std::iter::empty(), (bottom, top))];
    for scale in &mut scales {
        scale.ticks = [(-1.0, "\u{2212}1"), (0.0, "0"), (1.0, "1")].map(|(value, name)| (value, name.into())).into();
    }
    let step = (bottom - top) / (SHADES.len() - 1) as f64;
    let content = html! {
        (frame(&scales[0], &scales[1], (&real, &imaginary), AREA))
        g transform=(format!("translate({left} {top}) scale({})", (right - left) / SIDE as f64)) { (cells(image)) }
        @for (index, colour) in SHADES.iter().enumerate().skip(1) {
            rect x=(right + 6.0) y=(bottom - step * index as f64) width="8" height=(step) fill=(colour) shape-rendering="crispEdges" {}
        }
        @for level in [0u8, 16, 64, 144, 255] {
            text x=(right + 17.0) y=(bottom + 4.0 - (bottom - top) * (f64::from(level) / 255.0).sqrt()) font-size="10" { (level) }
        }
    };
    canvas(title, (230.0, 212.0), content)
}
