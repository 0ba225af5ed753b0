//! Which handset a recording's annotations name for a burst.

use anyhow::{Result, ensure};

use super::{layout::Segment, metadata::Annotation};

pub const MAX_LABEL_CHARS: usize = 200;

struct Span {
    start: f64,
    end: f64,
    /// The furthest end of this span and all before it, which bounds a search.
    furthest_end: f64,
    band_hz: Option<(f64, f64)>,
    label: String,
}

pub struct Labels {
    whole_file: Option<String>,
    /// In order of start.
    spans: Vec<Span>,
}

pub fn check_label(label: &str) -> Result<()> {
    let length = label.chars().count();
    ensure!(!label.trim().is_empty(), "a handset's name cannot be empty");
    ensure!(length <= MAX_LABEL_CHARS, "a handset's name has {length} characters, but the limit is {MAX_LABEL_CHARS}");
    Ok(())
}

impl Labels {
    pub(super) fn new(
        whole_file: Option<String>,
        annotations: &[Annotation],
        base: u64,
        segments: &[Segment],
    ) -> Result<Self> {
        let span = |annotation: &Annotation| {
            let start = annotation.sample_start.unwrap_or(0) as f64 - base as f64;
            // With no count, an annotation runs to the end of its capture.
            let next_capture = segments.get(segments.partition_point(|segment| segment.first_sample as f64 <= start));
            let capture_end = next_capture.map_or(f64::MAX, |segment| segment.first_sample as f64);
            let end = annotation.sample_count.map_or(capture_end, |count| start + count as f64);
            let band_hz = annotation.lower_hz.zip(annotation.upper_hz);
            Some(Span { start, end, furthest_end: end, band_hz, label: annotation.label()? })
        };
        let mut spans: Vec<Span> = annotations.iter().filter_map(span).collect();
        spans.iter().map(|span| &span.label).chain(&whole_file).try_for_each(|label| check_label(label))?;
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        for index in 1..spans.len() {
            spans[index].furthest_end = spans[index].end.max(spans[index - 1].furthest_end);
        }
        Ok(Self { whole_file, spans })
    }

    /// How many annotations can give a label.
    pub fn annotations(&self) -> usize {
        if self.whole_file.is_some() { 0 } else { self.spans.len() }
    }

    /// The end of the last labelled annotation that gives one.
    pub fn furthest_sample(&self) -> u64 {
        self.spans.iter().filter(|span| span.end < f64::MAX).map(|span| span.end as u64).max().unwrap_or(0)
    }

    /// The label of a burst whose middle is at `sample` and `frequency_hz`, and which annotation gave it.
    /// The tightest annotation wins; two as tight that disagree give none.
    pub fn at(&self, sample: f64, frequency_hz: Option<f64>) -> Option<(&str, Option<usize>)> {
        if let Some(label) = &self.whole_file {
            return Some((label, None));
        }
        let before = &self.spans[..self.spans.partition_point(|span| span.start <= sample)];
        let reaching = before.iter().enumerate().rev().take_while(|(_, span)| span.furthest_end > sample);
        let mut covering: Vec<(usize, &Span)> = reaching.filter(|(_, span)| span.end > sample).collect();
        // Edges may be absolute or from the centre, so they only choose among annotations, and never rule all out.
        let in_band =
            |span: &Span| span.band_hz.zip(frequency_hz).is_some_and(|((low, high), hz)| (low..=high).contains(&hz));
        if covering.iter().any(|(_, span)| in_band(span)) {
            covering.retain(|(_, span)| in_band(span));
        }
        let length = |span: &Span| span.end - span.start;
        let &(index, tightest) = covering.iter().min_by(|(_, a), (_, b)| length(a).total_cmp(&length(b)))?;
        let disputed =
            covering.iter().any(|(_, span)| length(span) < 1.05 * length(tightest) && span.label != tightest.label);
        (!disputed).then_some((&tightest.label, Some(index)))
    }
}
