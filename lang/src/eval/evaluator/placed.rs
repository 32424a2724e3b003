//! `place-model`: voxel files that a script uses in place. Each is read once, however often it is placed.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vxs_ir::interchange::voxels::{self, ReadOptions};
use vxs_ir::{Action, Code, DAffine3, DVec3, Grid, Model, Patch, Span};

use super::{Evaluator, Outcome, Reference};
use crate::syntax::Statement;

/// Steps of evaluation for each brick that is read or merged. They bound the memory that files can take.
const BRICK_STEPS: usize = 100;

#[derive(Default)]
pub(super) struct PlacedFiles {
    models: FxHashMap<String, Outcome<Rc<Model>>>,
    /// By file and parts: the voxels in the script's palette, and where their grid lies in the file.
    patches: FxHashMap<(String, Vec<usize>), (Arc<Patch>, DVec3)>,
}

impl Evaluator<'_> {
    pub(crate) fn place_model(
        &mut self,
        path: &str,
        only: &[Reference],
        placement: DAffine3,
        part: Option<Reference>,
        statement: &Statement,
    ) -> Outcome<()> {
        let span = statement.span;
        self.spend(100, span)?;
        let name = self.loader.resolve(self.sources.name(span.file), path);
        let name = self.accept(name, span)?;
        let model = self.model_in(&name, span)?;
        let parts = only.iter().map(|wanted| {
            let error = || {
                Code::UndefinedPart
                    .error(format!("{name} has no part called `{}`", wanted.text))
                    .with_hint("`vxs inspect` lists its parts")
            };
            let names = model.rig().parts.iter().map(|part| part.name.as_str());
            self.accept(
                model.rig().part(&wanted.text).ok_or_else(|| error().suggesting(&wanted.text, names)),
                wanted.span,
            )
        });
        let key = (name.clone(), parts.collect::<Outcome<Vec<_>>>()?);
        let (patch, corner) = match self.placed.patches.get(&key) {
            Some(known) => known.clone(),
            None => {
                let made = self.patch_of(&model, &key.1, span)?;
                self.placed.patches.entry(key).or_insert(made).clone()
            }
        };
        self.nested(span, |this| {
            this.context.transform =
                this.accept(this.context.transform.after(placement * DAffine3::from_translation(corner)), span)?;
            this.sculpt(part, Action::Patch(patch), statement)
        })
    }

    fn model_in(&mut self, name: &str, span: Span) -> Outcome<Rc<Model>> {
        if let Some(known) = self.placed.models.get(name) {
            return known.clone();
        }
        let loader = &mut *self.loader;
        let imported = loader.read_bytes(name).and_then(|bytes| {
            let mut companion =
                |other: &str| loader.resolve_companion(name, other).and_then(|other| loader.read_bytes(&other));
            voxels::read(&[(name, &bytes)], &ReadOptions::default(), &mut companion)
        });
        let model = self.accept(imported, span).and_then(|imported| {
            let grids = imported.model.grids().iter().chain(imported.model.frames());
            self.spend(BRICK_STEPS * grids.map(Grid::brick_count).sum::<usize>(), span)
                .map(|()| Rc::new(imported.model))
        });
        self.placed.models.entry(name.into()).or_insert(model).clone()
    }

    fn patch_of(&mut self, model: &Model, parts: &[usize], span: Span) -> Outcome<(Arc<Patch>, DVec3)> {
        let (grid, corner) =
            self.accept(voxels::merged(model, |part| parts.is_empty() || parts.contains(&part)), span)?;
        self.spend(BRICK_STEPS * grid.brick_count() + model.palette().iter().len(), span)?;
        let ours: Vec<_> = model.palette().iter().map(|(_, material)| self.builder.material(*material)).collect();
        let grid = self.accept(Grid::united([&grid], |_, material| ours[material.0 as usize]), span)?;
        Ok((Patch::writing(grid), DVec3::from(corner.map(|part| part as f64))))
    }
}
