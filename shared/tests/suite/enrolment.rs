//! Enrolment with the default method.

use prachprint_shared::{
    cell::{Cell, Settings},
    features::{Extractor, Features, Kind},
    model::{Example, Model},
    recording::Recorded,
    sim::{Air, Sitting, Trait, fleet, usual_tuning},
    standard::Format,
    verdict::Judge,
};

use crate::support::{judge_of, reference_air, right_and_unknown, train};

fn later(enrolment: &Sitting, bursts_each: usize) -> Sitting {
    Sitting { days: 8..12, moving: true, seed: 2, bursts_each, ..enrolment.clone() }
}

#[test]
fn twenty_bursts_in_one_sitting_are_enough_in_a_cell_of_any_format() {
    let names = Format::ALL.map(|format| format.name);
    for (index, name) in names.iter().chain(&["A1/B1", "A2/B2", "A3/B3"]).enumerate() {
        let scs_khz = (name.len() > 1).then_some([30.0, 15.0, 60.0, 120.0][index % 4]);
        let cell = Cell::try_from(Settings { format: name.to_string(), scs_khz, ..Settings::reference() }).unwrap();
        let air = Air::new(&cell, usual_tuning(&cell, 0.0)).unwrap();
        let enrolment = Sitting { days: 0..1, ..Sitting::new(air, fleet(1, 4), 20, 1) };
        let (right, unknown) = right_and_unknown(&judge_of(&enrolment), later(&enrolment, 25).bursts());
        assert!(right >= 0.93 && unknown <= 0.06, "{cell}: {right} right, {unknown} unknown");
    }
}

#[test]
fn a_few_bursts_of_other_phones_do_not_spoil_an_enrolment() {
    let enrolment = Sitting::new(reference_air(), fleet(1, 6), 20, 1);
    let others = Sitting::new(reference_air(), fleet(1, 10).split_off(6), 1, 3);
    let intruders = others.bursts().map(|recorded| Recorded { label: Some("UE1".into()), ..recorded });
    let trained = train(&enrolment.air.cell, intruders.chain(enrolment.bursts()));
    assert!(
        trained.warnings.iter().any(|warning| warning.contains("UE1's bursts were unlike the rest")),
        "{:?}",
        trained.warnings
    );
    let judge = Judge::new(&enrolment.air.cell, trained.model).unwrap();
    let (right, unknown) = right_and_unknown(&judge, later(&enrolment, 30).bursts());
    assert!(right >= 0.97 && unknown <= 0.03, "{right} right, {unknown} unknown");
    assert!(
        right_and_unknown(&judge, later(&Sitting { handsets: others.handsets[2..].to_vec(), ..others }, 20).bursts()).1
            >= 0.95
    );
}

#[test]
fn a_handset_is_added_and_removed_without_training_again() {
    let (cell, everyone) = (Cell::reference(), fleet(1, 5));
    let newcomer = Sitting::new(reference_air(), everyone[4..].to_vec(), 20, 3);
    let four = train(&cell, Sitting::new(reference_air(), everyone[..4].to_vec(), 30, 1).bursts()).model;
    let extractor = Extractor::new(&cell);
    let bursts: Vec<(Features, Recorded)> =
        newcomer.bursts().map(|recorded| (extractor.features(Kind::Fingerprint, &recorded.burst), recorded)).collect();
    let examples: Vec<Example> = bursts
        .iter()
        .map(|(features, recorded)| Example { label: 0, day: None, detection: &recorded.burst.detection, features })
        .collect();

    let five = four.with_handset("UE5", &examples).unwrap().model;
    assert!(five.with_handset("UE5", &examples).err().unwrap().to_string().contains("two handsets are named"));
    let warnings = five.with_handset("again", &examples).unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.contains("UE5 and again are too alike")), "{warnings:?}");
    let on_newcomer = |model: &Model| {
        right_and_unknown(
            &Judge::new(&cell, Model::from_bytes(&model.to_bytes().unwrap()).unwrap()).unwrap(),
            later(&newcomer, 60).bursts(),
        )
    };
    let ((right, unknown), removed) = (on_newcomer(&five), on_newcomer(&five.without_handset("UE5").unwrap()));
    assert!(right >= 0.97 && unknown <= 0.05 && removed.0 == 0.0 && removed.1 >= 0.5, "{right} {unknown} {removed:?}");
}

/// Supply ripple played no part in choosing the features or any constant.
#[test]
fn an_impairment_kept_out_of_development_tells_handsets_apart() {
    let with_ripple = |(name, depth, khz): (&str, f64, f64)| {
        let mut handset = fleet(1, 1).remove(0);
        handset.name = name.into();
        handset.set(Trait::Ripple, depth);
        handset.set(Trait::RippleKhz, khz);
        handset
    };
    let enrolment = Sitting::new(
        reference_air(),
        [("none", 0.0, 0.0), ("slow", 0.015, 21.0), ("fast", 0.015, 47.0)].map(with_ripple).into(),
        20,
        1,
    );
    let judge = judge_of(&enrolment);
    let (right, unknown) = right_and_unknown(&judge, later(&enrolment, 60).bursts());
    let (_, caught) = right_and_unknown(
        &judge,
        later(&Sitting { handsets: vec![with_ripple(("other", 0.03, 35.0))], ..enrolment }, 60).bursts(),
    );
    println!("held-out impairment: {right} right, {unknown} unknown, {caught} of a stranger's caught");
    assert!(right >= 0.97 && unknown <= 0.04 && caught >= 0.9);
}
