//! How a handset's bursts have changed. Novelty that creeps towards the threshold calls for enrolling it again.

use leptos::prelude::*;
use prachprint_shared::{
    plot::{Axis, Chart, Series, Style},
    time::DAY_S,
    verdict::Verdict,
    wire::{DriftPoint, HandsetRecord},
};

/// Beyond the threshold. A burst that is further off than this is another transmitter's, and no drift.
const MOST_EXCESS: f32 = 10.0;

pub fn charts(HandsetRecord { drift, novelty_threshold, .. }: &HandsetRecord) -> Option<AnyView> {
    let is_near =
        |point: &&DriftPoint| novelty_threshold.is_none_or(|threshold| point.novelty < threshold + MOST_EXCESS);
    let drift: Vec<&DriftPoint> = drift.iter().filter(is_near).collect();
    let (first_s, last_s) = (drift.first()?.time_s, drift.last()?.time_s);
    let units = [(DAY_S, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (unit_s, unit) =
        units.into_iter().find(|(unit_s, _)| last_s - first_s > 3.0 * unit_s).unwrap_or((1.0, "seconds"));
    let x = |time_s: f64| (time_s - last_s) / unit_s;
    let chart = |title: &str, label: &str, value: fn(&DriftPoint) -> f32, threshold: Option<f32>| {
        let dots = Verdict::all().map(|verdict| {
            let points = drift.iter().filter(|point| point.verdict == verdict);
            Series::new(
                &verdict.to_string(),
                Style::Dots,
                points.map(|point| [x(point.time_s), value(point).into()]).collect(),
            )
        });
        let line = threshold.map(|level| {
            Series::new("threshold", Style::Line, [first_s, last_s].map(|time_s| [x(time_s), level.into()]).into())
        });
        let chart = Chart::new(
            title,
            Axis::new(&format!("{unit} from its last burst")),
            Axis::new(label),
            dots.into_iter().chain(line).collect(),
        );
        view! { <figure inner_html=chart.svg().into_string()></figure> }
    };
    let charts = [
        chart("Drift from its fingerprint", "novelty", |point| point.novelty, *novelty_threshold),
        chart("Signal", "SNR, dB", |point| point.snr_db, None),
        chart("Carrier offset", "Hz", |point| point.cfo_hz, None),
    ];
    Some(view! { <div class="figures">{charts}</div> }.into_any())
}
