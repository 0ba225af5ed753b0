//! A study's outcomes as HTML, for the console and for a report that stands alone. Users' text is escaped.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Experiment, Outcome, Trial, table::HEADINGS};
use crate::{
    plot::{Axis, Chart, Series, Style},
    stats::quantile,
};

type PointWithInterval = ([f64; 2], [f64; 2]);

/// A larger matrix is unreadable; the JSON still has it.
const MOST_HANDSETS_DRAWN: usize = 30;

pub fn document(outcomes: &[Outcome], sources: &[String], warnings: &[String]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "prachprint evaluation" }
                style { (PreEscaped(include_str!("../../../style/base.css"))) (PreEscaped(include_str!("../../../style/results.css"))) }
            }
            body.report {
                h1 { "prachprint evaluation" }
                p.muted { "Made by prachprint " (env!("CARGO_PKG_VERSION")) " from " (sources.join(", ")) "." }
                @for warning in warnings { p.notice { (warning) } }
                (sections(outcomes, false))
            }
        }
    };
    page.into_string()
}

/// With `interactive`, each confusion cell is a button that names its outcome and cell, and each chart has one to save it.
pub fn sections(outcomes: &[Outcome], interactive: bool) -> Markup {
    let of =
        |experiment| outcomes.iter().enumerate().filter(move |(_, outcome)| outcome.trial.experiment == experiment);
    html! {
        @for experiment in Experiment::all().into_iter().filter(|experiment| of(*experiment).next().is_some()) {
            @let trials: Vec<&Trial> = of(experiment).map(|(_, outcome)| &outcome.trial).collect();
            section.experiment id=(experiment.name()) {
                h2 { (experiment.title()) @if trials.iter().any(|trial| trial.simulated) { " " span.badge.simulated { "Simulated" } } }
                @for trial in &trials { @for warning in &trial.warnings { p.notice { (trial.subject()) ": " (warning) } } }
                div.figures {
                    @for chart in charts(experiment, &trials) { (figure(&chart, interactive)) }
                    @if matches!(experiment, Experiment::TrainTest | Experiment::Scenario1 | Experiment::Scenario2) {
                        @for (index, outcome) in of(experiment).filter(|(_, outcome)| outcome.trial.labels.len() <= MOST_HANDSETS_DRAWN) {
                            figure { (confusion(&outcome.trial, interactive.then_some(index))) }
                            @if !outcome.map.is_empty() { (figure(&map(outcome), interactive)) }
                        }
                    }
                }
                details open[trials.len() <= 12] { summary { (trials.len()) " results" } (table(&trials)) }
            }
        }
    }
}

fn figure(chart: &Chart, interactive: bool) -> Markup {
    html! { figure { (chart.svg()) @if interactive { button.save data-save title="Download this figure" { "SVG" } } } }
}

fn table(trials: &[&Trial]) -> Markup {
    html! {
        div.scrolls { table {
            thead { tr { @for heading in HEADINGS { th scope="col" { (heading) } } } }
            tbody { @for trial in trials { tr { @for cell in trial.cells() { td dir="auto" { (cell) } } } } }
        } }
    }
}

fn confusion(trial: &Trial, outcome: Option<usize>) -> Markup {
    html! {
        table.confusion {
            caption { (trial.subject()) ": bursts by true handset (rows) and closest (columns)" }
            tr { td {} @for label in &trial.labels { th scope="col" dir="auto" { (label) } } }
            @for (truth, row) in trial.confusion.iter().enumerate() {
                tr {
                    th scope="row" dir="auto" { (trial.labels[truth]) }
                    @for (closest, &count) in row.iter().enumerate() {
                        td class={ "level-" ((5 * count).div_ceil(row.iter().sum::<usize>().max(1))) } {
                            @if let Some(outcome) = outcome.filter(|_| count > 0) {
                                button data-outcome=(outcome) data-cell=(truth * row.len() + closest)
                                    title={ "Inspect " (trial.labels[truth]) " taken for " (trial.labels[closest]) } { (count) }
                            } @else { (count) }
                        }
                    }
                }
            }
        }
    }
}

/// The items under each key, with the keys in order of first appearance.
fn grouped<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, Vec<T>)> {
    let mut groups: Vec<(&str, Vec<T>)> = Vec::new();
    for (key, item) in items {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

fn map(outcome: &Outcome) -> Chart {
    let mut groups = grouped(outcome.map.iter().map(|(label, place)| (label.as_str(), place.map(f64::from))));
    groups.sort_by_key(|(label, _)| (label.len(), *label));
    let series = groups.into_iter().map(|(label, points)| Series::new(label, Style::Dots, points)).collect();
    let title = format!("{}: map of the test bursts{}", outcome.trial.subject(), mark(&[&outcome.trial]));
    Chart::new(title, Axis::new("First component of the scores"), Axis::new("Second component"), series)
}

/// A chart can be saved on its own, so it carries the mark itself.
fn mark(trials: &[&Trial]) -> &'static str {
    if trials.iter().any(|trial| trial.simulated) { " (simulated)" } else { "" }
}

fn charts(experiment: Experiment, trials: &[&Trial]) -> Vec<Chart> {
    let by_subject = grouped(
        trials.iter().map(|trial| (if trial.method.is_some() { trial.subject() } else { &trial.condition }, *trial)),
    );
    let chart = |title: &str, x: Axis, y: Axis, series: &dyn Fn(usize, &str, &[&Trial]) -> Series| {
        let all =
            by_subject.iter().enumerate().map(|(index, (subject, trials))| series(index, subject, trials)).collect();
        Chart::new(format!("{title}{}", mark(trials)), x, y, all)
    };
    let percent_axis = |label: &str| Axis::new(label).from_to(0.0, 100.0);
    let with_interval = |x: f64, share: f64, [low, high]: [f64; 2]| ([x, 100.0 * share], [100.0 * low, 100.0 * high]);
    let sweep = |title: &str, swept: &str, y: Axis, point: &dyn Fn(&Trial, f64) -> Option<PointWithInterval>| {
        chart(title, Axis::new(swept), y, &|_, subject, trials| {
            Series::with_intervals(subject, Style::Marked, trials.iter().filter_map(|trial| point(trial, trial.x?)))
        })
    };
    let mut charts = Vec::new();
    if let Some(swept) = experiment.swept() {
        charts.push(sweep(experiment.title(), swept, percent_axis("Accuracy, %"), &|trial, x| {
            Some(with_interval(x, trial.accuracy, trial.interval))
        }));
        if experiment == Experiment::Ratios {
            charts.push(sweep("Training time", swept, Axis::new("Seconds"), &|trial, x| {
                Some(([x, trial.train_s], [trial.train_s; 2]))
            }));
        }
        if experiment == Experiment::Overlap {
            let detected =
                |trial: &Trial, x| trial.overlap_detected.map(|share| with_interval(x, share.share, share.interval));
            charts.push(sweep("Overlaps detected", swept, percent_axis("Flagged as overlapped, %"), &detected));
        }
    } else if experiment == Experiment::Calibration {
        charts.push(chart(
            "Confidence against accuracy",
            percent_axis("Stated confidence, %"),
            percent_axis("Right, %"),
            &|_, subject, trials| {
                let bins = trials.iter().flat_map(|trial| &trial.calibration).flat_map(|calibration| &calibration.bins);
                Series::with_intervals(
                    subject,
                    Style::Marked,
                    bins.map(|(confidence, right)| with_interval(100.0 * confidence, right.share, right.interval)),
                )
            },
        ));
    } else if trials.len() > 1 && experiment != Experiment::Strangers {
        let subjects = Axis::categories(by_subject.iter().map(|(subject, _)| subject.to_string()).collect());
        charts.push(chart("Accuracy", subjects, percent_axis("Accuracy, %"), &|index, _, trials| {
            if experiment == Experiment::Repeats {
                let at = |share| {
                    [index as f64, quantile(trials.iter().map(|trial| 100.0 * trial.accuracy as f32), share).into()]
                };
                return Series::new("", Style::Box, [0.0, 0.25, 0.5, 0.75, 1.0].map(at).into());
            }
            let x = |place: usize| index as f64 + 0.12 * (place as f64 - (trials.len() - 1) as f64 / 2.0);
            Series::with_intervals(
                "",
                Style::Dots,
                trials.iter().enumerate().map(|(place, trial)| with_interval(x(place), trial.accuracy, trial.interval)),
            )
        }));
    }
    if matches!(experiment, Experiment::Strangers | Experiment::TrainTest)
        && trials.iter().any(|trial| trial.strangers.is_some())
    {
        charts.push(chart(
            "Telling strangers (mean ROC)",
            percent_axis("False alarms, %"),
            percent_axis("Strangers caught, %"),
            &|_, subject, trials| {
                let curves: Vec<_> = trials.iter().filter_map(|trial| Some(&trial.strangers.as_ref()?.curve)).collect();
                let caught = |curve: &[[f32; 2]], percent: u8| {
                    curve
                        .iter()
                        .rfind(|point| 100.0 * point[0] <= f32::from(percent) + 1e-3)
                        .map_or(0.0, |point| point[1])
                };
                let mean = |percent: u8| {
                    [
                        percent.into(),
                        f64::from(curves.iter().map(|curve| 100.0 * caught(curve, percent)).sum::<f32>())
                            / curves.len().max(1) as f64,
                    ]
                };
                Series::new(subject, Style::Line, (0..=100).map(mean).collect())
            },
        ));
    }
    charts
}
