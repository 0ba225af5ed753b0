//! A gallery as named tensors.

use anyhow::{Result, ensure};
use nalgebra::DMatrix;

use super::{Calibration, Gallery, Learnt, Template};
use crate::{features::fingerprint::Knots, model::Tensors};

impl Gallery {
    pub fn to_tensors(&self) -> Result<Tensors> {
        let Learnt { templates, spread, uncertainty, noise_floor, calibration } = &self.learnt;
        let size = spread.nrows();
        let values = templates.iter().flat_map(|template| bytemuck::cast_slice(&template.values)).copied();
        let facts = |template: &Template| {
            [(*template.shifts.start()).into(), (*template.shifts.end()).into(), template.bursts as f32]
        };
        let mut tensors = Tensors::default();
        tensors.put("templates", values.collect(), &[templates.len(), size])?;
        tensors.put("template_facts", templates.iter().flat_map(facts).collect(), &[templates.len(), 3])?;
        tensors.put("spread", spread.as_slice().to_vec(), &[size, size])?;
        tensors.put("uncertainty", uncertainty.as_slice().to_vec(), &[size, size])?;
        tensors.put("noise_floor", vec![*noise_floor], &[1])?;
        tensors.put(
            "calibration",
            vec![calibration.temperature, calibration.novelty_centre, calibration.novelty_deviation],
            &[3],
        )?;
        Ok(tensors)
    }

    pub fn from_tensors(tensors: &mut Tensors, handsets: usize, knots: &Knots) -> Result<Self> {
        let size = 2 * knots.size();
        let template = |(values, facts): (&[f32], &[f32])| {
            ensure!(
                (-1.0..=0.0).contains(&facts[0]) && (0.0..=1.0).contains(&facts[1]) && facts[2] >= 1.0,
                "template_facts is out of range"
            );
            Ok(Template::new(bytemuck::cast_slice(values).to_vec(), facts[0] as i8..=facts[1] as i8, facts[2] as usize))
        };
        let (values, facts) =
            (tensors.numbers("templates", &[handsets, size])?, tensors.numbers("template_facts", &[handsets, 3])?);
        let (noise_floor, calibration) =
            (tensors.numbers("noise_floor", &[1])?[0], tensors.numbers("calibration", &[3])?);
        ensure!(noise_floor > 0.0 && calibration[0] > 0.0, "noise_floor and the temperature must be over 0");
        let learnt = Learnt {
            templates: values.chunks(size).zip(facts.chunks(3)).map(template).collect::<Result<_>>()?,
            spread: DMatrix::from_vec(size, size, tensors.numbers("spread", &[size, size])?),
            uncertainty: DMatrix::from_vec(size, size, tensors.numbers("uncertainty", &[size, size])?),
            noise_floor,
            calibration: Calibration {
                temperature: calibration[0],
                novelty_centre: calibration[1],
                novelty_deviation: calibration[2],
            },
        };
        Self::new(learnt, knots)
    }
}
