//! Lines, dots, bars and boxes over two axes.

use maud::{Markup, html};

use super::axis::{Axis, Scale};

const WIDTH: f64 = 460.0;
const LEFT: f64 = 54.0;
const RIGHT: f64 = 448.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = 208.0;
const LEGEND_COLUMNS: usize = 4;

/// Okabe and Ito's colours, which stay apart for most kinds of colour vision.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07d00", "#3d9bd1", "#666666"];
const DASHES: [&str; 4] = ["none", "6 3", "2 2", "8 2 2 2"];
/// Circle, square, triangle, diamond and inverted triangle, about the pen.
const MARKERS: [&str; 5] = [
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m0-3.8l3.5 6.3h-7z",
    "m0-3.8l3.8 3.8-3.8 3.8-3.8-3.8z",
    "m0 3.8l3.5-6.3h-7z",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    /// A dense trace, in which dashes would be lost: the first is pale and wide, later ones thin.
    Trace,
    Dots,
    /// A line with dots.
    Marked,
    Bars,
    /// Five points: least, lower quartile, median, upper quartile, greatest.
    Box,
}

pub struct Series {
    name: String,
    style: Style,
    points: Vec<[f64; 2]>,
    intervals: Vec<[f64; 2]>,
}

impl Series {
    /// One with no name is left out of the legend.
    pub fn new(name: &str, style: Style, points: Vec<[f64; 2]>) -> Self {
        Self { name: name.into(), style, points, intervals: Vec::new() }
    }

    pub fn with_intervals(name: &str, style: Style, points: impl Iterator<Item = ([f64; 2], [f64; 2])>) -> Self {
        let (points, intervals) = points.unzip();
        Self { name: name.into(), style, points, intervals }
    }

    /// Draws points that are already in pixels.
    fn draw(&self, index: usize, points: &[[f64; 2]], whiskers: &str) -> Markup {
        let path = |each: &dyn Fn(usize, f64, f64) -> String| -> String {
            points.iter().enumerate().map(|(place, &[x, y])| each(place, x, y)).collect()
        };
        let line = || path(&|place, x, y| format!("{}{x} {y}", if place == 0 { 'M' } else { 'L' }));
        let dots = || path(&|_, x, y| format!("M{x} {y}{}", MARKERS[index % MARKERS.len()]));
        html! {
            g class={ "series-" (index % COLOURS.len()) } color=(COLOURS[index % COLOURS.len()]) stroke="currentColor" fill="none" stroke-linejoin="round" {
                @if !whiskers.is_empty() { path d=(whiskers) stroke-opacity="0.6" {} }
                @match (self.style, points) {
                    (Style::Trace, _) if index == 0 => path d=(line()) stroke-width="2.4" stroke-opacity="0.4" {},
                    (Style::Trace, _) => path d=(line()) {},
                    (Style::Line | Style::Marked, _) => path d=(line()) stroke-width="1.6" stroke-dasharray=(DASHES[index % DASHES.len()]) {},
                    (Style::Bars, _) => path d=(path(&|_, x, y| format!("M{x} {BOTTOM}V{y}"))) stroke-width="4" {},
                    (Style::Box, &[[x, least], [_, lower], [_, median], [_, upper], [_, greatest]]) => {
                        path d=(format!("M{x} {least}V{lower}h-12V{upper}h24V{lower}h-12M{x} {upper}V{greatest}m-6 0h12M{x} {least}m-6 0h12M{x} {median}m-15 0h30")) stroke-width="1.4" {}
                    },
                    _ => {},
                }
                @if matches!(self.style, Style::Dots | Style::Marked) {
                    path d=(dots()) fill="currentColor" stroke="none" fill-opacity=(if self.points.len() > 20 { 0.55 } else { 1.0 }) {}
                }
            }
        }
    }
}

pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

impl Chart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { title: title.into(), x, y, series }
    }

    pub fn svg(&self) -> Markup {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = self.x.scale(points().map(|point| point[0]), (LEFT, RIGHT));
        let y = self.y.scale(points().map(|point| point[1]), (BOTTOM, TOP));
        let named: Vec<(usize, &Series)> =
            self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty()).collect();
        let height = BOTTOM + 44.0 + 16.0 * named.len().div_ceil(LEGEND_COLUMNS).max(1) as f64;
        let content = html! {
            (frame(&x, &y, (&self.x, &self.y), [LEFT, TOP, RIGHT, BOTTOM]))
            @for (index, series) in self.series.iter().enumerate() {
                @let whisker = |(point, [low, high]): (&[f64; 2], &[f64; 2])| format!("M{} {}V{}", x.pixel(point[0]), y.pixel(*low), y.pixel(*high));
                @let pixels: Vec<[f64; 2]> = series.points.iter().map(|point| [x.pixel(point[0]), y.pixel(point[1])]).collect();
                (series.draw(index, &pixels, &series.points.iter().zip(&series.intervals).map(whisker).collect::<String>()))
            }
            @for (place, (index, series)) in named.iter().enumerate() {
                @let left = 12.0 + (place % LEGEND_COLUMNS) as f64 * if named.len() > 2 { 110.0 } else { 180.0 };
                @let middle = BOTTOM + 48.0 + 16.0 * (place / LEGEND_COLUMNS) as f64;
                @let key = [[left, middle], [left + 18.0, middle]];
                (series.draw(*index, &key[usize::from(series.style == Style::Dots)..], ""))
                text x=(left + 25.0) y=(middle + 4.0) { (series.name) }
            }
        };
        canvas(&self.title, (WIDTH, height), content)
    }
}

pub(super) fn canvas(title: &str, (width, height): (f64, f64), content: Markup) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox=(format!("0 0 {width} {height}")) role="img" aria-label=(title)
            font-family="system-ui, sans-serif" font-size="11" fill="currentColor" {
            text x="4" y="15" font-size="12.5" font-weight="600" { (title) }
            (content)
        }
    }
}

/// The grid, ticks and labels about a plot's area.
pub(super) fn frame(x: &Scale, y: &Scale, axes: (&Axis, &Axis), [left, top, right, bottom]: [f64; 4]) -> Markup {
    let upright = x.ticks.iter().map(|(value, _)| format!("M{} {top}V{bottom}", x.pixel(*value)));
    let grid: String =
        upright.chain(y.ticks.iter().map(|(value, _)| format!("M{left} {}H{right}", y.pixel(*value)))).collect();
    let is_crowded = axes.0.has_categories() && x.ticks.len() > 4;
    html! {
        path d=(grid) stroke="currentColor" stroke-opacity="0.13" {}
        rect x=(left) y=(top) width=(right - left) height=(bottom - top) fill="none" stroke="currentColor" stroke-opacity="0.45" {}
        g text-anchor="middle" {
            @for (place, (value, name)) in x.ticks.iter().enumerate() {
                text x=(x.pixel(*value)) y=(bottom + if is_crowded && place % 2 == 1 { 28.0 } else { 14.0 }) { (name) }
            }
            text x=((left + right) / 2.0) y=(bottom + 30.0) { (axes.0.label) }
            text transform=(format!("translate(12 {}) rotate(-90)", (top + bottom) / 2.0)) { (axes.1.label) }
        }
        g text-anchor="end" { @for (value, name) in &y.ticks { text x=(left - 5.0) y=(y.pixel(*value) + 4.0) { (name) } } }
    }
}
