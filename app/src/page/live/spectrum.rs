//! The spectrum and the waterfall, with the PRACH band and its bursts marked.
//!
//! Both are drawn at the size of their data and scaled by the browser, so the window's width does not matter.

use std::{collections::VecDeque, time::Duration};

use leptos::{html::Canvas, prelude::*, task::spawn_local};
use prachprint_shared::wire::{SPECTRUM_BINS, SPECTRUM_ROWS, SpectrumRow, Status};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use crate::{
    http,
    page::{Common, Contact, Tab},
};

const POLL_EVERY: Duration = Duration::from_millis(300);
/// From quiet to loud. Lightness rises throughout, so it reads without colour too.
const PALETTE: [[f32; 3]; 4] = [[10.0, 14.0, 40.0], [28.0, 84.0, 140.0], [50.0, 175.0, 150.0], [250.0, 240.0, 120.0]];
const BURST_MARK: [u8; 4] = [255, 40, 110, 255];
const SPAN_DB: (u8, u8) = (20, 80);

type Rows = RwSignal<VecDeque<SpectrumRow>>;

/// Where the PRACH lies, in bins, and the captions of the left edge, the middle and the right edge.
#[derive(Clone, PartialEq)]
struct Band {
    bins: Option<(f64, f64)>,
    captions: [String; 3],
}

impl Band {
    fn of(Status { cell, input, .. }: &Status) -> Option<Self> {
        let tuning = input.tuning?;
        let bin = |offset_hz: f64| (offset_hz / tuning.rate_hz + 0.5) * SPECTRUM_BINS as f64 + 0.5;
        let half_hz = cell.bandwidth_hz() / 2.0;
        let bins = tuning
            .prach_offsets_hz(cell)
            .ok()
            .and_then(|offsets| Some((bin(offsets.first()? - half_hz), bin(offsets.last()? + half_hz))));
        let caption =
            |share: f64| format!("{:.2} MHz", (tuning.centre_hz.unwrap_or(0.0) + share * tuning.rate_hz) / 1e6);
        Some(Self { bins, captions: [-0.5, 0.0, 0.5].map(caption) })
    }
}

#[component]
pub fn Spectrum(common: Common) -> impl IntoView {
    let (rows, canvas): (Rows, _) = (RwSignal::default(), NodeRef::<Canvas>::new());
    let (band, run) =
        (common.server.part(Band::of), common.server.part(|status| (status.run.clone(), status.input.tuning)));
    let bins = move || band.get().flatten()?.bins;
    // Rows are of one tuning, and a server that has restarted numbers them afresh.
    Effect::watch(move || run.get(), move |_, _, _| rows.update(VecDeque::clear), false);
    poll(common, rows);
    let range = Memo::new(move |_| rows.with(range_db));
    Effect::new(move |_| canvas.get().and_then(|canvas| rows.with(|rows| paint(&canvas, rows, range.get(), bins()))));
    let trace = move || {
        let (loudest, quietest) = range.get();
        let point = |(bin, db): (usize, &u8)| {
            format!("{bin}.5,{} ", 3 + 94 * u32::from(db.min(&quietest) - loudest) / u32::from(quietest - loudest))
        };
        rows.with(|rows| rows.front().map(|row| row.attenuations_db.iter().enumerate().map(point).collect::<String>()))
    };
    let marked = move || {
        bins().map(|(low, high)| view! { <rect x=low.to_string() width=(high - low).to_string() height="100" /> })
    };
    let legend = move || {
        let (loudest, quietest) = range.get();
        format!(
            "-{quietest} to -{loudest} dBFS. The PRACH band is shaded; red ticks beside it are bursts, over the last \
             15 s."
        )
    };
    view! {
        <section
            class="panel spectrum"
            id="spectrum"
            aria-label="Spectrum"
            hidden=move || rows.with(VecDeque::is_empty)
        >
            <h2>"Spectrum"</h2>
            <svg viewBox=format!("0 0 {SPECTRUM_BINS} 100") preserveAspectRatio="none" aria-hidden="true">
                {marked}
                <polyline points=trace />
            </svg>
            <canvas node_ref=canvas width=SPECTRUM_BINS height=SPECTRUM_ROWS role="img" aria-label="Waterfall"></canvas>
            <p class="captions">
                {move || band.get().flatten().map(|band| band.captions.map(|caption| view! { <span>{caption}</span> }))}
            </p>
            <p class="muted">{legend}</p>
        </section>
    }
}

fn poll(common: Common, rows: Rows) {
    spawn_local(async move {
        let is_seen = untrack(|| common.shows(Tab::Live) && common.server.contact.get() == Contact::Answering)
            && !document().hidden();
        let last = || rows.with_untracked(|rows| rows.front().map_or(0, |row| row.number));
        let after = last();
        if is_seen
            && let Ok(fresh) = http::get_json::<Vec<SpectrumRow>>(&format!("api/spectrum?after={after}")).await
            && !fresh.is_empty()
            && after == last()
        {
            rows.update(|rows| {
                fresh.into_iter().for_each(|row| rows.push_front(row));
                rows.truncate(SPECTRUM_ROWS);
            });
        }
        set_timeout(move || poll(common, rows), POLL_EVERY);
    });
}

/// The attenuations of the loudest and the quietest that are shown.
fn range_db(rows: &VecDeque<SpectrumRow>) -> (u8, u8) {
    let all = || rows.iter().flat_map(|row| row.attenuations_db.iter().copied());
    let loudest = all().min().unwrap_or(0).min(u8::MAX - SPAN_DB.1);
    (loudest, all().max().unwrap_or(0).clamp(loudest + SPAN_DB.0, loudest + SPAN_DB.1))
}

fn colour(loudness: f32) -> [u8; 4] {
    let place = loudness.clamp(0.0, 0.999) * (PALETTE.len() - 1) as f32;
    let (below, above) = (PALETTE[place as usize], PALETTE[place as usize + 1]);
    let part = |index: usize| (below[index] + place.fract() * (above[index] - below[index])) as u8;
    [part(0), part(1), part(2), 255]
}

fn paint(
    canvas: &HtmlCanvasElement,
    rows: &VecDeque<SpectrumRow>,
    (loudest, quietest): (u8, u8),
    bins: Option<(f64, f64)>,
) -> Option<()> {
    let colours: [[u8; 4]; 256] =
        std::array::from_fn(|db| colour((f32::from(quietest) - db as f32) / f32::from(quietest - loudest)));
    let mut pixels = vec![colour(0.0); SPECTRUM_BINS * SPECTRUM_ROWS];
    for (line, row) in pixels.chunks_mut(SPECTRUM_BINS).zip(rows) {
        line.iter_mut().zip(&row.attenuations_db).for_each(|(pixel, db)| *pixel = colours[usize::from(*db)]);
        if let Some((low, high)) = bins.filter(|_| row.bursts > 0) {
            let length = 2 + row.bursts.ilog2() as usize;
            line[..(low as usize).min(SPECTRUM_BINS)]
                .iter_mut()
                .rev()
                .take(length)
                .for_each(|pixel| *pixel = BURST_MARK);
            line.iter_mut().skip(high.ceil() as usize).take(length).for_each(|pixel| *pixel = BURST_MARK);
        }
    }
    let image = ImageData::new_with_u8_clamped_array(Clamped(pixels.as_flattened()), SPECTRUM_BINS as u32).ok()?;
    canvas.get_context("2d").ok()??.unchecked_into::<CanvasRenderingContext2d>().put_image_data(&image, 0.0, 0.0).ok()
}
