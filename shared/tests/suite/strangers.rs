//! Cards: what all of a transmitter's bursts say together.

use std::collections::{BTreeMap, BTreeSet};

use prachprint_shared::{
    sim::{LiveCell, Sitting, fleet},
    verdict::{Heard, Judge, Verdict, Who},
};

use crate::support::{judge_of, receive, reference_air};

/// For each true handset, how many of its bursts went to each card.
fn hear(judge: &mut Judge, sitting: &Sitting) -> BTreeMap<String, BTreeMap<Who, usize>> {
    let mut cards: BTreeMap<String, BTreeMap<Who, usize>> = BTreeMap::new();
    for (burst_id, recorded) in (1..).zip(sitting.bursts()) {
        if let Some(who) = judge.rule(&recorded.burst, Heard { burst_id, time_s: 0.0 }).unwrap().who {
            *cards.entry(recorded.label.unwrap()).or_default().entry(who).or_default() += 1;
        }
    }
    cards
}

fn with_verdict(judge: &Judge, verdict: Verdict) -> BTreeSet<Who> {
    judge.cards().into_iter().filter(|card| card.verdict == Some(verdict)).map(|card| card.who).collect()
}

#[test]
fn enrolled_handsets_alone_raise_no_stranger_and_strangers_are_recognised_when_they_return() {
    let enrolment = Sitting::new(reference_air(), fleet(1, 6), 40, 1);
    let mut judge = judge_of(&enrolment);
    hear(&mut judge, &Sitting { days: 10..20, moving: true, bursts_each: 400, ..enrolment.clone() });
    assert_eq!((with_verdict(&judge, Verdict::Known).len(), with_verdict(&judge, Verdict::Unknown).len()), (6, 0));

    let mut usual_cards = |days| {
        let heard =
            hear(&mut judge, &Sitting { days, moving: true, ..Sitting::new(reference_air(), fleet(1, 10), 30, 2) });
        let usual =
            |name: &str| heard[name].iter().max_by_key(|(_, count)| **count).map(|(who, _)| who.clone()).unwrap();
        ["UE7", "UE8", "UE9", "UE10"].map(usual)
    };
    let first_visit = usual_cards(20..21);
    assert_eq!(first_visit, usual_cards(24..25));
    assert_eq!(with_verdict(&judge, Verdict::Unknown), first_visit.into(), "{:?}", judge.cards());
    assert_eq!(with_verdict(&judge, Verdict::Unknown).len(), 4);
}

#[test]
fn many_strangers_leave_the_cards_bounded() {
    let mut judge = judge_of(&Sitting::new(reference_air(), fleet(1, 2), 20, 1));
    for batch in fleet(2, 90).chunks(10) {
        hear(&mut judge, &Sitting::new(reference_air(), batch.to_vec(), 4, 1));
    }
    assert!((30..=50).contains(&judge.cards().len()), "{}", judge.cards().len());
}

/// Most of its bursts adjoin another, which hides an edge, so more are unsure than in a quiet cell.
#[test]
fn neighbours_in_a_busy_cell_do_not_make_strangers() {
    let judge = judge_of(&Sitting::new(reference_air(), fleet(1, 6), 60, 1));
    let mut live = LiveCell::new(reference_air(), -13.7e3, 32.0, 1);
    live.power_spread_db = 6.0;
    fleet(1, 6).into_iter().for_each(|handset| live.add(handset, 80.0));
    let (samples, sent): (Vec<_>, Vec<_>) = (0..100).map(|_| live.next_turn()).unzip();
    let (bursts, sent) = (receive(&live.air.cell, live.air.tuning, &samples.concat()), sent.concat());
    let judgements: Vec<_> = bursts.iter().map(|burst| judge.judgement(burst).unwrap()).collect();
    let named = judgements.iter().zip(&sent).filter(|(judgement, sent)| judgement.named() == Some(&sent.label)).count();
    let unknown = judgements.iter().filter(|judgement| judgement.verdict == Verdict::Unknown).count();
    assert!(
        bursts.len() == sent.len() && named * 100 >= sent.len() * 85 && unknown * 100 <= sent.len() * 3,
        "{named} named, {unknown} unknown, of {}",
        sent.len()
    );
}
