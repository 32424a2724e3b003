//! The files that a script uses in place: models, palettes and clips. Each is read once, however often it is used.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vxs_ir::interchange::palette;
use vxs_ir::interchange::voxels::{self, Imported, ReadOptions};
use vxs_ir::{
    Action, Code, DAffine3, DVec3, Diagnostic, Grid, Material, MaterialId, Model, PartId, Patch, Skeleton, Span,
};

use super::{Evaluator, Outcome, Reference};
use crate::eval::lower::Loader;
use crate::eval::value::Value;
use crate::syntax::Statement;

/// Steps of evaluation for each brick that is read or merged. They bound the memory that files can take.
const BRICK_STEPS: usize = 100;

#[derive(Default)]
pub(super) struct PlacedFiles {
    /// By file and options.
    models: FxHashMap<String, Outcome<Rc<Model>>>,
    /// By file, options and parts: the voxels in the script's palette, and where their grid lies in the file.
    patches: FxHashMap<(String, Vec<PartId>), (Arc<Patch>, DVec3)>,
    bytes: FxHashMap<String, Outcome<Rc<[u8]>>>,
    palettes: FxHashMap<String, Value>,
    skeletons: FxHashMap<String, Outcome<Arc<Skeleton>>>,
}

impl Evaluator<'_> {
    pub(crate) fn place_model(
        &mut self,
        (path, mut options): (&str, ReadOptions),
        mut only: &[Reference],
        placement: DAffine3,
        part: Option<Reference>,
        statement: &Statement,
    ) -> Outcome<()> {
        let span = statement.span;
        let (name, bytes) = self.file_at(path, span)?;
        if voxels::is_mesh(&name, &bytes) {
            options.purpose = voxels::Purpose::Voxels;
            options.meshes = std::mem::take(&mut only).iter().map(|mesh| mesh.text.to_string()).collect();
        }
        let reading = format!("{name} {options:?}");
        let model = match self.placed.models.get(&reading) {
            Some(known) => known.clone()?,
            None => {
                let model = self.model_in((&name, &bytes), &options, span);
                self.placed.models.entry(reading.clone()).or_insert(model).clone()?
            }
        };
        let parts = only.iter().map(|wanted| {
            let error = || {
                Code::UndefinedPart.error(format!("{name} has no part called `{}`", wanted.text)).with_hint(format!(
                    "its parts are {}",
                    vxs_ir::limits::listed(model.rig().parts.iter().map(|part| &part.name))
                ))
            };
            let names = model.rig().parts.iter().map(|part| part.name.as_str());
            self.accept(
                model.rig().part(&wanted.text).ok_or_else(|| error().suggesting(&wanted.text, names)),
                wanted.span,
            )
        });
        let key = (reading, parts.collect::<Outcome<Vec<_>>>()?);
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

    /// The colours of a palette file, as a list.
    pub(crate) fn palette_in(&mut self, path: &str, span: Span) -> Outcome<Value> {
        let (name, bytes) = self.file_at(path, span)?;
        if let Some(known) = self.placed.palettes.get(&name) {
            return Ok(known.clone());
        }
        let list =
            palette::read(&name, &bytes).and_then(|colors| Value::list(colors.into_iter().map(Value::Color).collect()));
        self.accept(list, span).inspect(|list| drop(self.placed.palettes.insert(name, list.clone())))
    }

    pub(crate) fn skeleton_in(&mut self, path: &str, span: Span) -> Outcome<Arc<Skeleton>> {
        let (name, bytes) = self.file_at(path, span)?;
        if let Some(known) = self.placed.skeletons.get(&name) {
            return known.clone();
        }
        let skeleton = voxels::read_skeleton(&name, &bytes, &mut companions(self.loader, &name));
        let skeleton = self.accept(skeleton, span).map(Arc::new);
        self.placed.skeletons.entry(name).or_insert(skeleton).clone()
    }

    /// The name and the bytes of the file that a path means here.
    fn file_at(&mut self, path: &str, span: Span) -> Outcome<(String, Rc<[u8]>)> {
        self.spend(100, span)?;
        let name = self.loader.resolve(self.sources.name(span.file), path);
        let name = self.accept(name, span)?;
        if !self.placed.bytes.contains_key(&name) {
            let bytes = self.loader.read_bytes(&name);
            let bytes =
                self.accept(bytes, span).and_then(|bytes| self.spend(bytes.len() / 16, span).map(|()| bytes.into()));
            self.placed.bytes.insert(name.clone(), bytes);
        }
        self.placed.bytes[&name].clone().map(|bytes| (name, bytes))
    }

    fn model_in(&mut self, file: (&str, &[u8]), options: &ReadOptions, span: Span) -> Outcome<Rc<Model>> {
        let imported = voxels::read(&[file], options, &mut companions(self.loader, file.0));
        let Imported { model, warnings, notes, .. } = self.accept(imported, span)?;
        // A voxel file's losses are of motion and hidden objects, which are not placed anyway.
        for warning in warnings.into_iter().filter(|_| notes.lacks_colors || voxels::is_mesh(file.0, file.1)) {
            self.report(warning.at(span));
        }
        let bricks: usize = model.grids().iter().chain(model.frames()).map(Grid::brick_count).sum();
        self.spend(BRICK_STEPS * bricks + file.1.len() / 16, span).map(|()| Rc::new(model))
    }

    fn patch_of(&mut self, model: &Model, parts: &[PartId], span: Span) -> Outcome<(Arc<Patch>, DVec3)> {
        let (grid, corner) =
            self.accept(voxels::merged(model, |part| parts.is_empty() || parts.contains(&part)), span)?;
        self.spend(BRICK_STEPS * grid.brick_count() + model.palette().iter().len(), span)?;
        let mut ours = vec![MaterialId(0); model.palette().iter().len()];
        for id in grid.count_by_material().into_keys() {
            // Entries of a file's palette that look alike are one material here.
            let mut material = Material::from(model.palette()[id].color);
            material.finish = model.palette()[id].finish;
            ours[id.0 as usize] = self.builder.material(material);
        }
        let grid = self.accept(Grid::united([&grid], |_, material| ours[material.0 as usize]), span)?;
        Ok((Patch::writing(grid), DVec3::from(corner.map(|part| part as f64))))
    }
}

/// Reads the files that a file names.
fn companions(loader: &mut dyn Loader, file: &str) -> impl FnMut(&str) -> Result<Vec<u8>, Diagnostic> {
    move |other| loader.resolve_companion(file, other).and_then(|other| loader.read_bytes(&other))
}
