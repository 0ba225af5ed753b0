//! An axis: its label, its range and its ticks.

pub struct Axis {
    pub(super) label: String,
    range: Option<(f64, f64)>,
    categories: Vec<String>,
}

/// An axis laid over some pixels.
pub(super) struct Scale {
    values: (f64, f64),
    pixels: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn new(label: &str) -> Self {
        Self { label: label.into(), range: None, categories: Vec::new() }
    }

    pub fn from_to(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    /// Category n is at n.
    pub fn categories(names: Vec<String>) -> Self {
        Self { label: String::new(), range: Some((-0.5, names.len() as f64 - 0.5)), categories: names }
    }

    pub(super) fn has_categories(&self) -> bool {
        !self.categories.is_empty()
    }

    /// With no range of its own, an axis takes in all of `values`.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Scale {
        let (low, high) = self.range.unwrap_or_else(|| {
            let finite = values.filter(|value| value.is_finite());
            let (low, high) =
                finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
            let margin = (0.04 * (high - low)).max(1e-3);
            (low - margin, high + margin)
        });
        let power = 10f64.powf(((high - low) / 6.5).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|factor| (high - low) / (factor * power) <= 6.5).unwrap_or(10.0) * power;
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let tick =
            |index: i64| (index as f64 * step, format!("{:.decimals$}", index as f64 * step).replace('-', "\u{2212}"));
        let ticks = if self.has_categories() {
            (0..).map(f64::from).zip(self.categories.iter().cloned()).collect()
        } else {
            ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(tick).collect()
        };
        Scale { values: (low, high), pixels, ticks }
    }
}

impl Scale {
    /// To a tenth of a pixel. A value beyond the range is drawn at its end.
    pub fn pixel(&self, value: f64) -> f64 {
        let share = ((value - self.values.0) / (self.values.1 - self.values.0)).clamp(0.0, 1.0);
        ((self.pixels.0 + if share.is_nan() { 0.0 } else { share } * (self.pixels.1 - self.pixels.0)) * 10.0).round()
            / 10.0
    }
}
