//! Trials as rows of text, for a terminal, a page and a spreadsheet.

use super::{Trial, metrics::Share};

pub fn percent(share: f64, [low, high]: [f64; 2]) -> String {
    format!("{:.1}% ({:.1} to {:.1})", 100.0 * share, 100.0 * low, 100.0 * high)
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of {}", percent(self.share, self.interval), self.of)
    }
}

pub const HEADINGS: [&str; 10] = [
    "Method",
    "Condition",
    "Accuracy (95%)",
    "Bursts",
    "No model",
    "Missed",
    "Known/unknown/unsure",
    "Split",
    "Training",
    "Notes",
];

impl Trial {
    /// Under [`HEADINGS`].
    pub fn cells(&self) -> [String; 10] {
        let strangers = self.strangers.as_ref().map(|roc| {
            let [low, high] = roc.auc_interval;
            format!(
                "AUC {:.3} ({low:.3} to {high:.3}); equal error {}; strangers caught {}",
                roc.auc, roc.equal_error_rate, roc.caught
            )
        });
        let notes = [
            strangers,
            self.calibration
                .as_ref()
                .map(|calibration| format!("calibration error {:.1}%", 100.0 * calibration.expected_error)),
            self.overlap_detected.map(|share| format!("overlap detected {share}")),
            self.sir_db.map(|sir_db| format!("SIR {sir_db:.1} dB")),
        ];
        let training = if self.train_s > 0.0 {
            format!("{} in {:.1} s", self.trained_on, self.train_s)
        } else {
            self.trained_on.to_string()
        };
        [
            self.subject().into(),
            self.condition.clone(),
            percent(self.accuracy, self.interval),
            self.bursts.to_string(),
            self.no_model.to_string(),
            self.missed.to_string(),
            self.method.map_or_else(String::new, |_| format!("{}/{}/{}", self.known, self.unknown, self.unsure)),
            self.split.clone(),
            training,
            notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    }
}

/// A row for each trial.
pub fn to_csv(trials: &[&Trial]) -> String {
    const HEADER: [&str; 21] = [
        "experiment",
        "method",
        "condition",
        "x",
        "split",
        "accuracy",
        "accuracy_low",
        "accuracy_high",
        "bursts",
        "no_model",
        "missed",
        "known",
        "unknown",
        "unsure",
        "trained_on",
        "train_s",
        "auc",
        "equal_error_rate",
        "calibration_error",
        "overlap_detected",
        "simulated",
    ];
    let row = |trial: &&Trial| {
        let number = |value: Option<f64>| value.map_or_else(String::new, |value| value.to_string());
        let mut row = vec![
            trial.experiment.to_string(),
            crate::csv::text(trial.subject()),
            crate::csv::text(&trial.condition),
            number(trial.x),
            trial.split.clone(),
        ];
        row.extend([trial.accuracy, trial.interval[0], trial.interval[1]].map(|value| value.to_string()));
        row.extend(
            [trial.bursts, trial.no_model, trial.missed, trial.known, trial.unknown, trial.unsure, trial.trained_on]
                .map(|count| count.to_string()),
        );
        let roc = trial.strangers.as_ref();
        let calibration_error = trial.calibration.as_ref().map(|calibration| calibration.expected_error);
        let extras = [
            Some(trial.train_s),
            roc.map(|roc| roc.auc),
            roc.map(|roc| roc.equal_error_rate.share),
            calibration_error,
            trial.overlap_detected.map(|share| share.share),
        ];
        row.extend(extras.map(number));
        row.push(trial.simulated.to_string());
        row
    };
    crate::csv::table(&HEADER, trials.iter().map(row))
}
