//! What all the shapes have in common: a part, a colour, and how the shape is applied.

use vxs_ir::{Action, Code, Diagnostic, DistanceShape, Form, Mode, Seed, Skin, Stroke};

use super::field::{Dent, Ink, Selection};
use crate::eval::evaluator::{Evaluator, Outcome, Reference};
use crate::syntax::Statement;

/// The fields that end every shape's list.
pub(super) const SHARED: [&str; 8] = ["mode", "source", "where", "rotate", "hollow", "blend", "deform", "seed"];

/// A statement that describes a shape.
pub(super) trait Figure {
    /// Its measures are in the part's own cells. A cell of the model reaches `margin` further each way than one of those.
    fn form(&self, margin: f64) -> Result<Form, Diagnostic>;

    /// Refuses fields that are wrong together.
    fn check_form(&self) -> Result<(), Diagnostic> {
        Ok(())
    }
}

pub(super) struct Brush {
    pub(super) part: Option<Reference>,
    pub(super) color: Option<Ink>,
    pub(super) mode: Option<Mode>,
    pub(super) source: Option<Reference>,
    pub(super) filter: Option<Selection>,
    pub(super) rotate: Option<[f64; 3]>,
    pub(super) hollow: Option<u32>,
    pub(super) blend: Option<f64>,
    pub(super) deform: Option<Dent>,
    pub(super) seed: Option<Seed>,
}

impl Brush {
    pub(super) fn apply(self, form: Form, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let mode = self.mode.unwrap_or(Mode::Fill);
        let hollow = self.hollow.filter(|&layers| layers > 0);
        let blend = self.blend.unwrap_or(0.0);
        let form = self.bent(form);
        let paint = self.color.map(|ink| evaluator.paint(&ink));
        let filter = evaluator.filter(self.filter);
        let action = match (form, mode, paint.as_ref().and_then(|paint| paint.flat())) {
            (Form::Classic(shape), Mode::Fill, Some(material))
                if hollow.is_none() && filter.is_none() && blend == 0.0 =>
            {
                Action::Fill(shape, material)
            }
            (form, ..) => {
                let weight = match &form {
                    Form::Solid(solid) => 2 * solid.weight(),
                    Form::Skin(skin) => skin.weight(),
                    Form::Classic(_) => 0,
                };
                evaluator.spend(10 + weight, statement.span)?;
                let stroke = Stroke { form, hollow, blend, mode, paint, filter };
                if mode == Mode::Inside {
                    let transform = evaluator.transform_of_measures(true, statement)?;
                    let origin = evaluator.origin(statement);
                    let placed = evaluator.builder.place_inside(stroke, &transform, &origin);
                    return evaluator.accept_or_halt(placed, statement.span);
                }
                if let Some(source) = self.source.as_ref().filter(|_| mode == Mode::Take) {
                    let (source, _) = evaluator.existing_part(source)?;
                    let (part, _) = evaluator.part_or_root(self.part.as_ref(), statement)?;
                    let transform = evaluator.transform_of_measures(true, statement)?;
                    let origin = evaluator.origin(statement);
                    let taken = evaluator.builder.take([part, source], stroke, &transform, &origin);
                    return evaluator.accept_or_halt(taken, statement.span);
                }
                Action::Stroke(stroke.into())
            }
        };
        evaluator.apply(self.part, action, mode == Mode::Keep, statement)
    }

    /// The form, rotated and dented. A classic shape with no rotation or dents keeps its exact cells.
    fn bent(&self, form: Form) -> Form {
        let rotate = self.rotate.filter(|angles| *angles != [0.0; 3]);
        let deform = self.deform.filter(|(Dent::Voxels(amount) | Dent::Share(amount))| *amount > 0.0);
        let depth = |half_thickness: f64| match deform {
            Some(Dent::Voxels(depth)) => depth,
            Some(Dent::Share(share)) => share * half_thickness,
            None => 0.0,
        };
        let seed = || self.seed.unwrap_or_else(|| crate::eval::value::Value::from(0.0).seed());
        let turns = rotate.into_iter().map(vxs_ir::DVec3::from);
        match form {
            Form::Classic(shape) if rotate.is_some() || deform.is_some() => self.bent(Form::Solid(shape.into())),
            Form::Solid(solid) => {
                let depth = depth(solid.half_thickness());
                Form::Solid(turns.fold(solid.dented(depth, seed()), DistanceShape::rotated))
            }
            Form::Skin(skin) => {
                let depth = depth(skin.half_thickness());
                Form::Skin(turns.fold(skin.dented(depth, seed()), Skin::rotated))
            }
            classic => classic,
        }
    }
}

pub(super) fn check_color(verb: &str, has_color: bool, mode: Option<Mode>) -> Result<(), Diagnostic> {
    if has_color || mode.is_some_and(|mode| !mode.writes()) {
        return Ok(());
    }
    Err(Code::MissingField
        .error(format!("`{verb}` needs `color`"))
        .with_hint("only the modes `carve`, `keep` and `take` need none"))
}

pub(super) fn check_source(has_source: bool, mode: Option<Mode>) -> Result<(), Diagnostic> {
    let message = match (has_source, mode == Some(Mode::Take)) {
        (false, true) => "`mode=take` needs `source`",
        (true, false) => "`source` needs `mode=take`",
        _ => return Ok(()),
    };
    Err(Code::MissingField
        .error(message)
        .with_hint("`mode=take source=body` moves the shape's voxels from `body` to this part"))
}

pub(super) fn check_blend(blend: Option<f64>, mode: Option<Mode>) -> Result<(), Diagnostic> {
    const WIDEST: f64 = 128.0;
    match (blend.filter(|&radius| radius > 0.0), mode) {
        (Some(_), Some(mode @ (Mode::Paint | Mode::Inside | Mode::Take))) => Err(Code::DuplicateField
            .error(format!("`mode={mode}` adds and cuts nothing, so there is nothing to `blend`"))
            .with_hint("`blend` goes with the modes `fill`, `under`, `carve` and `keep`")),
        (Some(radius), _) if radius > WIDEST => {
            Err(vxs_ir::limits::exceeded("the blend is too wide", format!("{WIDEST} cells")))
        }
        _ => Ok(()),
    }
}

/// Declares a statement that is a [`Figure`], with the fields that all shapes have around its own.
macro_rules! shape {
    ($(#[doc = $doc:literal])+ $vis:vis struct $type:ident($name:literal, $heading:ident, $effect:ident, $example:literal) { $($fields:tt)+ }) => {
        statement! {
            $(#[doc = $doc])+
            $vis struct $type($name, $heading, $effect, $example) {
                /// The part to sculpt, or several. A static model needs none.
                part("part"): Option<$crate::eval::statement::field::Name>,
                $($fields)+
                /// The colour. Required, except with `mode=carve`, `keep` or `take`.
                color("color"): Option<$crate::eval::statement::field::Ink>,
                /// `fill`, the default, writes every cell of the shape; `paint` only occupied ones; `under` only empty
                /// ones. `carve` empties the shape's cells, and `keep` empties the rest of the part. `inside` writes
                /// only cells below the surface of the whole body, in whichever parts hold them. `take` moves the
                /// shape's voxels from the part `source` to this one.
                mode("mode"): Option<$crate::eval::statement::field::OneOf<vxs_ir::Mode>>,
                /// The part that `mode=take` takes from.
                source("source"): Option<$crate::eval::statement::field::Name>,
                /// Limits the shape to voxels that pass a filter: `surface`, `edge`, `crease`, `facing(0, 1, 0)`,
                /// `depth(2, 3)`, a colour, or `patches(seed, 40%)`. In brackets, filters combine with `&&`, `||` and `!`.
                filter("where"): Option<$crate::eval::statement::field::Selection>,
                /// Turns about x, then y, then z, around its `center` or else its middle.
                rotate("rotate"): Option<$crate::eval::statement::field::Triple<$crate::eval::statement::field::Angle>>,
                /// Keeps only a shell this thick.
                hollow("hollow"): Option<$crate::eval::statement::field::Layers>,
                /// Adds a smooth fillet of about this radius where it meets the part's voxels. With `mode=carve` it
                /// rounds the rim of the cut.
                blend("blend"; never_supplied): Option<$crate::eval::statement::field::Radius>,
                /// Gives it smooth dents up to this deep, keeping its bounds.
                deform("deform"): Option<$crate::eval::statement::field::Dent>,
                /// The random seed for the dents.
                seed("seed"): Option<vxs_ir::Seed>,
            }
        }

        impl Run for $type {
            fn check(&self) -> Result<(), vxs_ir::Diagnostic> {
                $crate::eval::statement::brush::check_source(self.source.is_some(), self.mode)?;
                $crate::eval::statement::brush::check_blend(self.blend, self.mode)?;
                $crate::eval::statement::brush::check_color($name, self.color.is_some(), self.mode).and_then(|()| self.check_form())
            }

            fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
                let form = self.form((evaluator.fineness.count() - 1) as f64 / 2.0);
                let form = evaluator.accept(form, statement.span)?;
                let Self { part, color, mode, source, filter, rotate, hollow, blend, deform, seed, .. } = self;
                $crate::eval::statement::brush::Brush { part, color, mode, source, filter, rotate, hollow, blend, deform, seed }.apply(form, evaluator, statement)
            }
        }
    };
}
pub(super) use shape;
