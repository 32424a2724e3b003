//! `use` of another script. That is compiled by itself, once for each set of params, and then copied in.

use std::rc::Rc;

use ecow::{EcoString, eco_format};
use rustc_hash::FxHashMap;
use vxs_ir::{Builder, Code, DAffine3, DVec3, Diagnostic, Graft, Scion, Span, Transform, Volume};

use super::arguments::{Words, duplicate_field};
use super::{Argument, Evaluator, Outcome, Reference, Reported, SocketDraft};
use crate::eval::lower::Options;
use crate::eval::statement::Use;
use crate::eval::value::Value;
use crate::syntax::{Command, Expr, Field, Name, Statement};

/// Steps of evaluation for each brick, part or key that a copy brings.
const COPY_STEPS: usize = 10;

#[derive(Default)]
pub(super) struct UsedModels {
    /// By file and params.
    compiled: FxHashMap<String, Outcome<Rc<Scion>>>,
    /// How many copies have been named after each file.
    copies: FxHashMap<EcoString, usize>,
}

/// A field of the `use` that is for the model: one of its params, or `variant`.
pub(super) type Given = (Name, Argument);

impl Evaluator<'_> {
    pub(super) fn use_model(&mut self, path: &Expr, statement: &Statement, command: &Command) -> Outcome<()> {
        let span = statement.span;
        let (own, others): (Vec<_>, Vec<_>) =
            command.fields.iter().partition(|field| Use::SPEC.slot(&field.name.text).is_some());
        let mut arguments = self.bind_fields(&Use::SPEC, None, own.into_iter(), &[], span);
        let given = self.given_to_model(&others);
        let (placement, prefix, socket) = Use::read(self, &mut arguments)?.into_parts();
        let text = self.evaluate(path)?;
        let text = self.accept(text.string().cloned(), path.span)?;
        let scion = self.scion_of((&text, path.span), given?, span)?;
        let model = &scion.model;
        let keys = model.rig().animations.iter().flat_map(|clip| &clip.tracks).map(|track| track.keys.len());
        self.spend(100 + COPY_STEPS * (keys.sum::<usize>() + 10 * model.rig().parts.len()), span)?;
        let stem = text.trim_end_matches(".vxs").rsplit('/').next().unwrap_or_default();
        let stem: EcoString = stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_").into();

        self.nested(span, |this| {
            if let Some(socket) = &socket {
                this.attach(socket, (&Name { text: text.clone(), span: path.span }, None), statement)?;
            }
            let transform =
                this.context.transform.after(placement).and_then(|placed| anchored(&placed, model.origin()));
            this.context.transform = this.accept(transform, span)?;
            let carrier = this.supplied(&["part"], Words::Names).map(|(_, part)| part).transpose()?;
            let carrier = carrier.map(|part| Reference { text: part.value.plain().into(), span, naming: part.naming });
            if prefix.is_none() && scion.is_plain() {
                return this.sculpt(carrier, scion.voxels(), statement);
            }
            // A model with parts keeps their names, but the one part of any other is named after its file.
            let (whole, renames) = match prefix {
                Some((prefix, owns_animations)) => (prefix.text, Some(owns_animations)),
                None if model.program().is_rig() => (stem, None),
                None => (this.numbered(&stem), Some(false)),
            };
            let whole_name = Reference { text: whole.clone(), span, naming: this.context.naming.clone() }.defined();
            if let Some(owns_animations) = renames {
                this.context.naming = this.context.naming.with_prefix(whole, owns_animations);
            }
            this.graft(&scion, (&whole_name, carrier), statement)
        })
    }

    fn numbered(&mut self, stem: &EcoString) -> EcoString {
        let count = self.used.copies.entry(stem.clone()).or_default();
        *count += 1;
        eco_format!("{stem}_{count}")
    }

    fn graft(
        &mut self,
        scion: &Scion,
        (whole, carrier): (&str, Option<Reference>),
        statement: &Statement,
    ) -> Outcome<()> {
        let span = statement.span;
        // Without this root, the script could not go on to sculpt without naming a part.
        let has_root = self.builder.parts().len() == 0 || self.builder.part(Builder::ROOT).is_some();
        let parent =
            (carrier.is_some() || has_root).then(|| self.part_or_root(carrier.as_ref(), statement)).transpose()?;
        let naming = self.context.naming.clone();
        let written = |name: &str| Reference { text: name.into(), span, naming: naming.clone() };
        let name = |name: &str| if name == Builder::ROOT { whole.to_owned() } else { written(name).defined().into() };
        let graft = Graft {
            transform: self.context.transform.clone(),
            parent: parent.as_ref().map(|(_, name)| name.as_str()),
            name: &name,
            animation_name: &|name| written(name).animation().into(),
            origin: self.origin(statement),
        };
        let warnings = self.builder.graft(scion, &graft);
        self.accept_or_halt(warnings, span)?.into_iter().for_each(|warning| _ = self.report(warning.at(span)));
        let rig = scion.model.rig();
        self.has_fine_parts |= rig.parts.iter().any(|part| part.fineness.is_fine());
        rig.sockets.iter().try_for_each(|socket| {
            let part = Reference { text: name(&rig.parts[socket.part].name).into(), span, naming: Default::default() };
            let frame = DAffine3::from_mat3_translation(Transform::facing(socket.facing), socket.position);
            let kind = socket.kind.as_deref().map(Into::into);
            self.define_socket(SocketDraft { name: written(&socket.name), part: Some(part), frame, kind }, statement)
        })
    }

    fn given_to_model(&mut self, fields: &[&Field]) -> Outcome<Vec<Given>> {
        let given = |(nth, field): (usize, &&Field)| {
            if let Some(first) = fields[..nth].iter().find(|first| first.name.text == field.name.text) {
                return Err(self
                    .report(duplicate_field(&format!("`{}`", field.name.text), first.value.span).at(field.name.span)));
            }
            let is_word = field.value.as_word().is_some_and(|word| self.look_up(word).is_none());
            Ok((field.name.clone(), self.argument(&field.value, Words::names_if(is_word))?))
        };
        Vec::from_iter(fields.iter().enumerate().map(given)).into_iter().collect()
    }

    fn scion_of(&mut self, (path, at): (&str, Span), given: Vec<Given>, span: Span) -> Outcome<Rc<Scion>> {
        if !path.to_lowercase().ends_with(".vxs") {
            let hint = "a component is named without quotes, and `place-model` takes voxel files, pictures and meshes";
            return Err(
                self.report(Code::BadImport.error(format!("`{path}` is no .vxs script")).with_hint(hint).at(at))
            );
        }
        let name = self.loader.resolve(self.sources.name(at.file), path);
        let name = self.accept(name, at)?;
        self.check_no_cycle(&name, at)?;
        let key = format!("{name} {:?}", Vec::from_iter(given.iter().map(|(name, given)| (&name.text, &given.value))));
        self.spend(key.len(), span)?;
        let scion = match self.used.compiled.get(&key) {
            Some(known) => known.clone()?,
            None => {
                let compiled = self.compile_apart(name.clone(), given, span).map(Rc::new);
                self.used.compiled.entry(key).or_insert(compiled).clone()?
            }
        };
        let [own, its] =
            [self.builder.volume(), scion.model.program().volume()].map(|volume| volume.voxel_size().recip());
        if (own - its).abs() > 1e-9 {
            let error =
                Code::VolumeMismatch.error(format!("{name} has {its} voxels to a metre, and this script has {own}"));
            return Err(
                self.report(error.with_hint("give both one `voxels-per-metre`, or state it only in vxs.toml").at(at))
            );
        }
        Ok(scion)
    }

    fn compile_apart(&mut self, name: String, given: Vec<Given>, span: Span) -> Outcome<Scion> {
        let text = self.loader.read(&name);
        let text = self.accept(text, span)?;
        let file = self.sources.add(name.clone(), text);
        let voxels_per_metre = self.options.volume.voxels_per_metre.or(self.builder.volume().voxels_per_metre);
        let options = Options { volume: Volume { voxels_per_metre, ..Volume::default() }, ..Options::default() };
        let mut inner = Evaluator::new(std::mem::take(&mut self.sources), &options, &mut *self.loader);
        (inner.script, inner.given, inner.context.depth) = (file, given, self.context.depth + 1);
        inner.modules.running.clone_from(&self.modules.running);
        inner.budget.add(self.budget.spent());
        let mut lowered = stacker::maybe_grow(1 << 20, 16 << 20, || inner.run_script());
        self.sources = std::mem::take(&mut lowered.sources);
        self.budget.add(lowered.abridger.spent[1].saturating_sub(self.budget.spent()));
        let used_here = |error: Diagnostic| {
            if error.span.is_some() { error.with_note(span, "in this use") } else { error.at(span) }
        };
        let errors = Vec::from_iter(lowered.diagnostics.drain(..).filter(Diagnostic::is_error));
        if !errors.is_empty() {
            errors.into_iter().for_each(|error| self.problems.add(used_here(error)));
            return Err(Reported);
        }
        let model = lowered.program.compile().map_err(|error| self.report(used_here(error)))?;
        if model.count() == 0 && model.frames().is_empty() {
            let error = Code::NoVoxels.error(format!("{name} makes no voxels, so it is no model"));
            return Err(self.report(error.with_hint("`import` a module, and `use` one of its components").at(span)));
        }
        self.spend(
            10 * COPY_STEPS * model.grids().iter().chain(model.frames()).map(vxs_ir::Grid::brick_count).sum::<usize>(),
            span,
        )?;
        let scion = self.builder.scion(model);
        self.accept(scion, span)
    }

    /// What the `use` of this script gives for a param, with any materials in this script's own palette.
    pub(super) fn take_given(&mut self, name: &str) -> Option<Outcome<Argument>> {
        let (_, given) = self.given.remove(self.given.iter().position(|(own, _)| own.text == name)?);
        let value = self.adopted(&given.value);
        Some(self.accept(value, given.span).map(|value| Argument { value, ..given }))
    }

    fn adopted(&mut self, value: &Value) -> Result<Value, Diagnostic> {
        match value {
            Value::Material(other) => Ok(self.material_value(other.name.clone(), &other.recipe, other.tile)),
            Value::List(list) => {
                Value::list(list.items.iter().map(|item| self.adopted(item)).collect::<Result<_, _>>()?)
            }
            Value::Record(record) => {
                let fields = record.fields.iter().map(|(name, item)| Ok((name.clone(), self.adopted(item)?)));
                Value::record(fields.collect::<Result<_, Diagnostic>>()?)
            }
            Value::Filter(_) => Err(Code::WrongType.error("a filter cannot be given to another model")),
            other => Ok(other.clone()),
        }
    }
}

/// A placing with a model's origin as its anchor. An origin may be in the middle of a cell, and then the model goes to
/// the nearest whole cells.
fn anchored(placed: &Transform, origin: DVec3) -> Result<Transform, Diagnostic> {
    let mut whole = placed.forward() * DAffine3::from_translation(-origin);
    if whole.matrix3.to_cols_array().iter().all(|part| (part - part.round()).abs() < 1e-9) {
        whole.translation = (whole.translation + 0.5 + 1e-9).floor();
    }
    Transform::default().after(whole)
}
