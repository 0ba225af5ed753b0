//! The figures that show one burst, stage by stage.

use maud::{Markup, html};

use super::{Axis, Chart, Series, Style, dctf_figure};
use crate::{
    align::Aligned,
    burst::Burst,
    dsp::{Sample, dot_conj, energy, fft, power_db},
    features::{
        Extractor,
        dctf::{OVERSAMPLING, Part},
        fingerprint::{Fingerprint, Knots},
    },
};

/// A trace has no more points than about two for each pixel.
const MOST_POINTS: usize = 700;

pub fn inspect(extractor: &Extractor, burst: &Burst) -> Markup {
    let aligned = extractor.align(burst);
    let (received, ideal) = (aligned.equalised(OVERSAMPLING), aligned.ideal(OVERSAMPLING));
    let parts =
        [(Part::Whole, "whole"), (Part::TurnOn, "turn-on"), (Part::Steady, "steady"), (Part::TurnOff, "turn-off")];
    let mut equalised = aligned.equalised(1);
    let scale = (aligned.steady.len() as f32 / energy(&equalised[aligned.steady.clone()]).max(1e-9)).sqrt();
    equalised.iter_mut().for_each(|sample| *sample *= scale);
    let stages = [("As received", &aligned.samples[..]), ("Equalised", &equalised)];
    let charts = [waveform(&aligned, &stages), spectrum(&aligned, &stages), correlation(extractor, &aligned)];
    html! {
        h3 { "Differential constellation trace figures " span.muted { "D(t) = y(t) y*(t + one element); the fullest cell is 255" } }
        div.figures.dctfs {
            @for (part, name) in parts {
                figure { (dctf_figure(&format!("Ideal, {name}"), &part.image(&aligned, &ideal))) }
                figure { (dctf_figure(&format!("Received, {name}"), &part.image(&aligned, &received))) }
            }
        }
        h3 { "From the air to the fingerprint" }
        div.figures {
            @for chart in charts.into_iter().chain(channel(&aligned)).chain([gain(&aligned)]) { figure { (chart.svg()) } }
        }
    }
}

fn microseconds(aligned: &Aligned, sample: f64) -> f64 {
    (sample - aligned.span.start as f64) / aligned.grid.rate_hz * 1e6
}

fn waveform(aligned: &Aligned, stages: &[(&str, &[Sample])]) -> Chart {
    let series = |(name, samples): &(&str, &[Sample])| {
        let points = samples.iter().enumerate().step_by(samples.len().div_ceil(MOST_POINTS));
        Series::new(
            name,
            Style::Trace,
            points.map(|(index, sample)| [microseconds(aligned, index as f64), sample.norm().into()]).collect(),
        )
    };
    Chart::new(
        "Waveform",
        Axis::new("Time from the prefix's start, µs"),
        Axis::new("Magnitude (RMS = 1)"),
        stages.iter().map(series).collect(),
    )
}

fn spectrum(aligned: &Aligned, stages: &[(&str, &[Sample])]) -> Chart {
    let grid = aligned.grid;
    let series = |(name, samples): &(&str, &[Sample])| {
        // One period at a time, so that each subcarrier has a bin to itself.
        let mut powers = vec![0.0; grid.period];
        for period in samples[aligned.steady.clone()].chunks(grid.period) {
            let mut bins = period.to_vec();
            fft::forward(&mut bins);
            powers
                .iter_mut()
                .zip(fft::centre_tones(&bins, grid.period))
                .for_each(|(power, bin)| *power += bin.norm_sqr());
        }
        let scale = aligned.response.len() as f32 / (aligned.steady.len() * grid.period) as f32;
        let point = |(bin, power): (usize, &f32)| {
            [(bin as f64 / grid.period as f64 - 0.5) * grid.rate_hz / 1e6, power_db(power * scale).into()]
        };
        Series::new(
            name,
            Style::Trace,
            powers.iter().enumerate().step_by(grid.period.div_ceil(MOST_POINTS)).map(point).collect(),
        )
    };
    let level = Axis::new("dB against a mean subcarrier").from_to(-50.0, 10.0);
    Chart::new("Spectrum", Axis::new("From the PRACH's centre, MHz"), level, stages.iter().map(series).collect())
}

fn correlation(extractor: &Extractor, aligned: &Aligned) -> Chart {
    let found = aligned.preamble;
    let burst = &aligned.samples[aligned.span.clone()];
    let point = |preamble: u8| {
        let ideal = &extractor.references().of(preamble).endless[aligned.span.clone()];
        [preamble.into(), (dot_conj(burst, ideal).norm() / (energy(burst) * energy(ideal)).sqrt().max(1e-9)).into()]
    };
    let series = vec![
        Series::new("", Style::Bars, (0..64).map(point).collect()),
        Series::new(&format!("Preamble {found}"), Style::Dots, vec![point(found)]),
    ];
    Chart::new(
        "Correlation with the 64 preambles",
        Axis::new("Preamble").from_to(-1.5, 64.5),
        Axis::new("Correlation").from_to(0.0, 1.05),
        series,
    )
}

fn channel(aligned: &Aligned) -> [Chart; 2] {
    let count = aligned.response.len();
    let fitted = fft::centre_tones(&aligned.channel.spectrum(aligned.grid.period), count);
    let middle = fitted[count / 2].conj();
    let chart = |title: &str, unit: &str, value: &dyn Fn(Sample) -> f32| {
        let series = |name: &str, gains: &[Sample]| {
            let point = |(index, gain): (usize, &Sample)| {
                [(index as f64 - (count / 2) as f64) * aligned.cell.scs_hz() / 1e6, value(*gain).into()]
            };
            Series::new(name, Style::Trace, gains.iter().enumerate().map(point).collect())
        };
        Chart::new(
            title,
            Axis::new("From the PRACH's centre, MHz"),
            Axis::new(unit),
            vec![series("Measured", &aligned.response), series("Fitted", &fitted)],
        )
    };
    [
        chart("Channel gain", "dB", &|gain| power_db(gain.norm_sqr()).max(-40.0)),
        chart("Channel phase", "Degrees", &|gain| (gain * middle).arg().to_degrees()),
    ]
}

/// The default method's view: what is left of the turn-on once the channel is gone.
fn gain(aligned: &Aligned) -> Chart {
    let knots = Knots::of(aligned.cell);
    let fingerprint = Fingerprint::of(aligned, &knots);
    let series = |name: &str, part: fn(&Sample) -> f32| {
        let early = knots.positions().iter().zip(&fingerprint.values).take(knots.about_start() - 4).skip(2);
        Series::new(
            name,
            Style::Marked,
            early.map(|(&at, gain)| [microseconds(aligned, at as f64), part(gain).into()]).collect(),
        )
    };
    let series = vec![series("In phase", |gain| gain.re), series("Quadrature", |gain| gain.im)];
    Chart::new(
        "Transmitter's gain at turn-on",
        Axis::new("Time from the prefix's start, µs"),
        Axis::new("Gain (steady = 1)"),
        series,
    )
}
