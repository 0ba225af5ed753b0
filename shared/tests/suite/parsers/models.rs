//! Model files of each method, and the stream's frames: whatever loads must also be judged.

use prachprint_shared::{
    burst::Burst,
    cell::Cell,
    eval::{Dataset, Plan, Workbench},
    model::{Method, Model},
    random::Random,
    sim::{Sitting, fleet},
    verdict::{Heard, Judge},
    wire::{Frame, StreamedBurst},
};

use super::{calmly, survive};
use crate::support::reference_air;

const EXTREME_WEIGHTS: [f32; 9] = [0.0, -1.0, 1e-45, 1e-20, 1e19, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];

/// A small model of `method`, and a burst that it can judge.
fn model_and_burst(method: Method) -> (Vec<u8>, Burst) {
    let sitting = Sitting { preambles: vec![20], ..Sitting::new(reference_air(), fleet(1, 2), 6, 1) };
    let mut data = Dataset::new(&Cell::reference(), 100);
    data.take("test", false, true, sitting.bursts(), 0).unwrap();
    let plan = Plan { epochs: Some(1), ..Plan::default() };
    let trained =
        Workbench::new(&data, method.features()).train(method, &data.side(false), &data.true_labels(), &plan, &|_| {});
    (trained.unwrap().model.to_bytes().unwrap(), sitting.bursts().next().unwrap().burst)
}

/// Judges `burst` a few times, as cards and groups of strangers build on what came before.
fn rule(judge: &mut Judge, burst: &Burst) -> anyhow::Result<()> {
    for id in 0..3 {
        judge.rule(burst, Heard { burst_id: id, time_s: id as f64 })?;
    }
    assert!(serde_json::to_string(&judge.cards()).is_ok());
    Ok(())
}

#[test]
fn damaged_models_of_every_method() {
    let (cell, random) = (Cell::reference(), &mut Random::new(7, 0));
    for method in Method::all() {
        let (model, burst) = model_and_burst(method);
        let judges = |bytes: &[u8]| {
            Model::from_bytes(bytes).and_then(|model| rule(&mut Judge::new(&cell, model)?, &burst)).is_ok()
        };
        let (length, rest) = model.split_first_chunk().unwrap();
        let (header, weights) = rest.split_at(u64::from_le_bytes(*length) as usize);
        let file = |header: &[u8], weights: &[u8]| [&(header.len() as u64).to_le_bytes(), header, weights].concat();
        survive(header, 250, |header| judges(&file(header, weights)));
        for length in [0, 1, header.len() as u64 + 1, 1 << 32, u64::MAX] {
            assert!(!calmly(&length.to_le_bytes(), || judges(&[&length.to_le_bytes(), rest].concat())));
        }

        let (_, layout) = safetensors::SafeTensors::read_metadata(&model).unwrap();
        let mut tensors = Vec::from_iter(layout.tensors().into_iter().map(|(name, info)| (name, info.data_offsets)));
        tensors.sort();
        let with_extremes = |_| {
            let ((name, (start, end)), value) =
                (&tensors[random.below(tensors.len())], EXTREME_WEIGHTS[random.below(EXTREME_WEIGHTS.len())]);
            let mut weights = weights.to_vec();
            let numbers = weights[*start..*end].as_chunks_mut().0;
            let first = random.below(numbers.len());
            let changed = [first..first + 1, 0..numbers.len()][random.below(2)].clone();
            let shown = format!("{method}: {name}[{changed:?}] = {value}");
            numbers[changed].fill(value.to_le_bytes());
            let judged = calmly(shown.as_bytes(), || judges(&file(header, &weights)));
            assert!(value.is_finite() || !judged, "{shown}");
            judged
        };
        assert!((0..80).map(with_extremes).filter(|&judged| judged).count() > 0, "{method}");
    }
}

#[test]
fn damaged_frames_before_every_kind_of_features() {
    let (cell, random) = (Cell::reference(), &mut Random::new(8, 0));
    for method in [Method::Default, Method::DctfIndexSc, Method::DctfGroupMc, Method::Fde, Method::IqKnn] {
        let (model, burst) = model_and_burst(method);
        let mut judge = Judge::new(&cell, Model::from_bytes(&model).unwrap()).unwrap();
        let mut judges = |mut bytes: &[u8]| match Frame::decode(&mut bytes) {
            Ok(Frame::Burst(StreamedBurst { burst, .. })) => {
                burst.check(&cell).and_then(|()| rule(&mut judge, &burst)).is_ok()
            }
            _ => false,
        };
        let samples = burst.clip.sample_bytes();
        let whole = Frame::Burst(StreamedBurst { id: 1, time_s: 0.0, label: None, burst }).encode();
        let header = &whole[8..whole.len() - samples.len()];
        let frame = |header: &[u8], samples: &[u8]| {
            [&(header.len() as u32).to_le_bytes(), &(samples.len() as u32).to_le_bytes(), header, samples].concat()
        };
        survive(header, 500, |header| judges(&frame(header, &samples)));
        survive(&whole, 60, &mut judges);

        let noise = Vec::from_iter(samples.iter().map(|_| random.below(256) as u8));
        let mut spike = vec![0; samples.len()];
        spike[samples.len() / 2] = 1;
        for odd in [vec![0; samples.len()], [0, 0x80].repeat(samples.len() / 2), noise, spike] {
            calmly(&odd, || judges(&frame(header, &odd)));
        }
        assert!(!judges(&frame(header, &samples[4..])) && !judges(&[0xff; 16]));
        assert!(judges(&whole), "{method} still judges a sound burst");
    }
}
