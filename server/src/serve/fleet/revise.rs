//! Makes the next version of the model, from the deployed one and the labelled bursts in the store.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use prachprint_shared::{
    burst::Detection,
    features::{Extractor, Features, Kind},
    model::{ADVISED_BURSTS, Description, Example, Method, Model, Trained},
    time,
    wire::Outcome,
};
use rayon::prelude::*;

use super::{
    deploy::{add_version, switch_to},
    lookup::{has_bursts, name_of},
};
use crate::serve::{
    state::State,
    store::{
        clips::{self, Which},
        runs::Run,
    },
};

/// A handset's newest labelled bursts that are used, and the most of all handsets' that are held at once.
pub const MOST_OF_EACH: usize = 200;
const MOST_OF_ALL: usize = 1200;
/// The source of a model that the store's bursts can make again.
const THE_STORE: &str = "the store";

struct Lesson {
    detection: Detection,
    features: Features,
    time_s: f64,
    simulated: bool,
}

/// Refuses what [`revise`] would, before any burst is labelled for it.
pub fn check_can_learn(state: &State) -> Result<()> {
    let method = state.deployment().map_or(Method::Default, |deployment| deployment.model.description.method);
    ensure!(
        method == Method::Default,
        "the deployed model is of method {method}, which cannot take or lose a handset: deploy one of the default \
         method"
    );
    Ok(())
}

/// Deploys a version without the handsets `dropped`, and with those `learnt` afresh. The caller holds `editing`.
pub fn revise(state: &State, dropped: &[u64], learnt: &[u64], note: &str) -> Result<Outcome> {
    check_can_learn(state)?;
    let (run, deployed) = (state.run(), state.deployment());
    let before = deployed.as_ref().map_or(&[][..], |deployed| &deployed.handsets);
    let newcomers = learnt.iter().filter(|id| !before.contains(id));
    let after: Vec<u64> = before.iter().chain(newcomers).filter(|id| !dropped.contains(id)).copied().collect();
    if after.is_empty() {
        return switch_to(state, None).map(|()| Outcome::default());
    }
    let teacher = Teacher { state, extractor: Extractor::new(&run.cell), run };
    // With all handsets at once, what is learnt of handsets in general is renewed too.
    let kept = deployed.as_ref().filter(|_| after.iter().any(|id| !learnt.contains(id)));
    let can_renew = |model: &Model| -> Result<bool> {
        let is_few = after.len() * ADVISED_BURSTS <= MOST_OF_ALL / 3;
        let may_renew = is_few && !learnt.is_empty() && model.description.provenance.sources == [THE_STORE];
        after.iter().try_fold(may_renew, |all, id| Ok(all && has_bursts(state, *id)?))
    };
    let Trained { mut model, warnings, .. } = match kept {
        Some(kept) if !can_renew(&kept.model)? => {
            let outdated: Vec<u64> = dropped.iter().chain(learnt).filter(|id| before.contains(id)).copied().collect();
            teacher.amend(&kept.model, &outdated, learnt)?
        }
        _ => teacher.train(&after)?,
    };
    model.description.provenance.made_s = Some(time::now_s());
    add_version(state, &model, &model.to_bytes()?, note).map(|()| Outcome { notes: warnings })
}

struct Teacher<'a> {
    state: &'a State,
    run: Arc<Run>,
    extractor: Extractor,
}

fn examples(label: usize, lessons: &[Lesson]) -> impl Iterator<Item = Example<'_>> {
    lessons.iter().map(move |Lesson { detection, features, time_s, .. }| Example {
        label,
        day: Some(time::day(*time_s)),
        detection,
        features,
    })
}

impl Teacher<'_> {
    /// Oldest first.
    fn lessons(&self, id: u64, most: usize) -> Result<Vec<Lesson>> {
        let bursts = self.state.store.read(|database| clips::read(database, &self.run, Which::LabelledAs(id), most))?;
        ensure!(!bursts.is_empty(), "{} has no labelled burst on this cell", name_of(self.state, id)?);
        let lessons = bursts.into_par_iter().rev().map(|(streamed, simulated)| Lesson {
            features: self.extractor.features(Kind::Fingerprint, &streamed.burst),
            detection: streamed.burst.detection,
            time_s: streamed.time_s,
            simulated,
        });
        Ok(lessons.collect())
    }

    fn train(&self, ids: &[u64]) -> Result<Trained> {
        let most = (MOST_OF_ALL / ids.len()).clamp(ADVISED_BURSTS, MOST_OF_EACH);
        let lessons = ids.iter().map(|id| self.lessons(*id, most)).collect::<Result<Vec<_>>>()?;
        let names = ids.iter().map(|id| name_of(self.state, *id)).collect::<Result<_>>()?;
        let mut description = Description::new(Method::Default, &self.run.cell, names);
        description.provenance.sources = vec![THE_STORE.into()];
        description.provenance.simulated = lessons.iter().flatten().any(|lesson| lesson.simulated);
        let examples: Vec<Example> =
            lessons.iter().enumerate().flat_map(|(label, lessons)| examples(label, lessons)).collect();
        Model::train(description, &examples, &|_| {})
    }

    fn amend(&self, deployed: &Model, outdated: &[u64], learnt: &[u64]) -> Result<Trained> {
        let (mut amended, mut warnings) = (None::<Model>, Vec::new());
        for id in outdated {
            amended = Some(amended.as_ref().unwrap_or(deployed).without_handset(&name_of(self.state, *id)?)?);
        }
        for id in learnt {
            let lessons = self.lessons(*id, MOST_OF_EACH)?;
            let examples: Vec<Example> = examples(0, &lessons).collect();
            let mut trained =
                amended.as_ref().unwrap_or(deployed).with_handset(&name_of(self.state, *id)?, &examples)?;
            trained.model.description.provenance.simulated |= lessons.iter().any(|lesson| lesson.simulated);
            warnings.extend(trained.warnings);
            amended = Some(trained.model);
        }
        Ok(Trained { model: amended.context("that changes nothing")?, warnings, held_out: Vec::new() })
    }
}
