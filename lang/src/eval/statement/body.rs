//! Insides and damage. These statements work on all the parts together, as they are sculpted so far.

use vxs_ir::{Code, Diagnostic, DistanceShape, Form, Layering, Mode, Seed, Stroke};

use super::field::{CENTER, Count, Ink, Layers, Many, Name, Radius, Real, TO, Triple};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Colours the inside of the assembled body in layers, by depth.
    ///
    /// Put it after the sculpting. Shapes with `mode=inside` can then add bones and organs, and `where=depth(3)` keeps
    /// those at least 3 cells deep. The inside never shows in any pose until the body is cut, since each part's own
    /// surface keeps its colours.
    pub(super) struct LayerInterior("layer-interior", Insides, SculptsBody, "layer-interior colors=[#e8d49a, #c9625a, #8e2b2b]") {
        /// The part that is the body, with its descendants. By default it is the whole model.
        part("part"): Option<Name>,
        /// The colours of the layers below the skin, from the outside in. The last one fills the rest.
        colors("colors"): Many<Ink>,
        /// The thickness of each layer but the last. By default each is 1.
        thickness("thickness"): Option<Many<Layers>>,
        /// How many layers keep their sculpted colours, from 1 to 255.
        skin("skin"): Count<1, 255> = 1.0,
        /// The colour of the buried cells that a joint can uncover. By default they keep their own.
        cover("cover"): Option<Ink>,
    }
}

impl Run for LayerInterior {
    fn check(&self) -> Result<(), Diagnostic> {
        match &self.thickness {
            Some(thickness) if thickness.len() > self.colors.len() => Err(Code::OutOfRange
                .error("there are more thicknesses than colours")
                .with_hint("give one for each colour but the last")),
            _ => Ok(()),
        }
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let top =
            self.part.map(|part| evaluator.part_or_root(Some(&part), statement)).transpose()?.map(|(index, _)| index);
        let thickness = self.thickness.into_iter().flatten().chain(std::iter::repeat(1));
        let layers = self.colors.iter().map(|ink| evaluator.paint(ink)).zip(thickness).collect();
        let layering = Layering { top, skin: self.skin, layers, cover: self.cover.map(|ink| evaluator.paint(&ink)) };
        let layered = evaluator.builder.layer_interior(&layering, &evaluator.origin(statement));
        evaluator.accept_or_halt(layered, statement.span)
    }
}

statement! {
    /// Carves a ball or a gash out of every part, and shows the layers around it.
    pub(super) struct Wound("wound", Insides, SculptsBody, "wound center=(6, 4, 3) r=2.5") {
        /// The cell in its middle, unposed.
        center("center", CENTER): Triple<Real>,
        /// The radius.
        radius("r"): Radius,
        /// For a gash, the cell at its other end.
        to("to", TO): Option<Triple<Real>>,
        /// Makes the wound ragged, with dents up to this deep.
        deform("deform"): Radius = 0.0,
        /// The random seed for the dents.
        seed("seed"): Seed = 0.0,
    }
}

impl Run for Wound {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let solid = DistanceShape::tube(&[self.center.into(), self.to.unwrap_or(self.center).into()], [self.radius; 2]);
        let stroke = Stroke {
            blend: 0.0,
            form: Form::Solid(solid.dented(self.deform, self.seed)),
            hollow: None,
            mode: Mode::Carve,
            paint: None,
            filter: None,
        };
        let transform = evaluator.transform().clone();
        let origin = evaluator.origin(statement);
        let carved = evaluator.builder.wound(stroke, &transform, &origin);
        evaluator.accept_or_halt(carved, statement.span)
    }
}

statement! {
    /// Takes a part off, with its descendants.
    ///
    /// It shows the layers on both sides of the cut. The severed parts stay in the rig, without voxels. With `--severed
    /// PART`, any command works on the severed piece instead, which has a rig of its own.
    pub(super) struct Sever("sever", Insides, Severs, "sever part=foot_l") {
        /// The part.
        part("part"): Name,
    }
}

impl Run for Sever {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, _) = evaluator.existing_part(&self.part)?;
        let severed = evaluator.builder.sever(part, &evaluator.origin(statement));
        evaluator.accept_or_halt(severed, statement.span)
    }
}
