//! Edits beyond the classic ones.

use vxs_ir::{Action, Axis, Bounds, Cell, Code, DVec3, Diagnostic, Edit, Rearrangement};

use super::field::{
    Angle, CENTER, Count, EXTENTS, Ink, Layers, Middle, Name, OFFSETS, OneOf, Position, Real, Size, Triple, XYZ,
};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome, Reference};
use crate::syntax::Statement;

/// A statement that edits a box, or else the whole part.
trait Regional {
    fn edit(&self, region: Option<Bounds>, evaluator: &mut Evaluator) -> Edit;
}

/// Declares a statement that is [`Regional`].
macro_rules! regional {
    ($(#[doc = $doc:literal])+ struct $type:ident($name:literal, $heading:ident, $example:literal) { $($fields:tt)+ }) => {
        statement! {
            $(#[doc = $doc])+
            pub(super) struct $type($name, $heading, Sculpts, $example) {
                /// The part to sculpt, or several. A static model needs none.
                part("part"): Option<Name>,
                /// The lowest corner of the box to edit. By default it is the whole part.
                at("at", XYZ): Option<Triple<Position>>,
                /// The number of cells of that box along x, y and z.
                size("size", EXTENTS): Option<Triple<Size>>,
                $($fields)+
            }
        }

        impl Run for $type {
            fn check(&self) -> Result<(), Diagnostic> {
                check_pair(self.at.is_some(), self.size.is_some())
            }

            fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
                let edit = self.edit(region(self.at, self.size), evaluator);
                apply(self.part, edit, evaluator, statement)
            }
        }
    };
}

regional! {
    /// Turns the voxels of a box about its middle.
    ///
    /// Quarter turns keep every voxel. Any other angle is sampled, without holes.
    struct RotateBox("rotate-box", Repeats, "rotate-box at=(0, 0, 0) size=(8, 8, 8) rotate=(0, 90deg, 0)") {
        /// Turns about x, then y, then z, with the same signs as joints.
        rotate("rotate"): Triple<Angle>,
    }
}

impl Regional for RotateBox {
    fn edit(&self, region: Option<Bounds>, _: &mut Evaluator) -> Edit {
        Edit::Move(region, Rearrangement::Rotate(self.rotate.into()))
    }
}

regional! {
    /// Reverses the voxels of a box along an axis.
    struct FlipBox("flip-box", Repeats, "flip-box at=(0, 0, 0) size=(8, 8, 8) plane=x") {
        /// The axis to flip.
        plane("plane"): OneOf<Axis>,
    }
}

impl Regional for FlipBox {
    fn edit(&self, region: Option<Bounds>, _: &mut Evaluator) -> Edit {
        Edit::Move(region, Rearrangement::Flip(self.plane))
    }
}

regional! {
    /// Copies the voxels of a box along a line.
    struct RepeatLinear("repeat-linear", Repeats, "repeat-linear at=(0, 0, 0) size=(2, 6, 2) by=(0, 0, 4) count=4") {
        /// The offset from each copy to the next. Each copy lands on the nearest cell.
        by("by", OFFSETS): Triple<Real>,
        /// The number of copies, counting the original: up to 4,096.
        count("count"): Count<1, 4096>,
    }
}

impl Regional for RepeatLinear {
    fn edit(&self, region: Option<Bounds>, _: &mut Evaluator) -> Edit {
        Edit::Move(region, Rearrangement::Row(self.by.into(), self.count))
    }
}

regional! {
    /// Copies the voxels of a box evenly around an axis.
    struct RepeatRadial("repeat-radial", Repeats, "repeat-radial at=(0, 0, 5) size=(4, 2, 2) center=(8, 0, 8) axis=y count=6") {
        /// A cell on the axis.
        center("center", CENTER): Triple<Middle>,
        /// The axis.
        axis("axis"): OneOf<Axis> = "y",
        /// The number of copies, counting the original: up to 4,096.
        count("count"): Count<1, 4096>,
    }
}

impl Regional for RepeatRadial {
    fn edit(&self, region: Option<Bounds>, _: &mut Evaluator) -> Edit {
        Edit::Move(region, Rearrangement::Ring(DVec3::from(self.center) + 0.5, self.axis, self.count))
    }
}

regional! {
    /// Adds layers to the surface.
    struct Grow("grow", Surfaces, "grow layers=1 color=#f2f0e9") {
        /// The number of layers.
        layers("layers"): Layers = 1.0,
        /// Whether edges and corners grow too, which keeps a box a box.
        is_square("square"): bool = false,
        /// The colour of the new layers. By default each cell takes the colour that it covers.
        color("color"): Option<Ink>,
    }
}

impl Regional for Grow {
    fn edit(&self, region: Option<Bounds>, evaluator: &mut Evaluator) -> Edit {
        Edit::Grow {
            region,
            layers: self.layers,
            is_square: self.is_square,
            paint: self.color.as_ref().map(|ink| evaluator.paint(ink)),
        }
    }
}

regional! {
    /// Takes layers off the surface.
    struct Shrink("shrink", Surfaces, "shrink layers=1") {
        /// The number of layers.
        layers("layers"): Layers = 1.0,
    }
}

impl Regional for Shrink {
    fn edit(&self, region: Option<Bounds>, _: &mut Evaluator) -> Edit {
        Edit::Shrink(region, self.layers)
    }
}

regional! {
    /// Rounds edges and fills dents.
    ///
    /// Each cell becomes filled or empty like the majority of the 3×3×3 block around it, so anything one cell thick
    /// disappears.
    struct Smooth("smooth", Surfaces, "smooth rounds=2") {
        /// How many times, up to 255.
        rounds("rounds"): Count<0, 255> = 1.0,
    }
}

impl Regional for Smooth {
    fn edit(&self, region: Option<Bounds>, _: &mut Evaluator) -> Edit {
        Edit::Smooth(region, self.rounds)
    }
}

statement! {
    /// Colours a region of one colour, or of empty cells, that is connected by faces.
    ///
    /// Empty space ends at the edge of the volume; without a `volume`, at the box around the part.
    pub(super) struct FloodFill("flood-fill", Surfaces, Sculpts, "flood-fill at=(3, 3, 3) color=#3b6fc4") {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// The cell to start from.
        at("at", XYZ): Triple<Position>,
        /// The colour.
        color("color"): Ink,
    }
}

impl Run for FloodFill {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let edit = Edit::Flood(self.at, evaluator.paint(&self.color));
        apply(self.part, edit, evaluator, statement)
    }
}

statement! {
    /// Removes small pieces that touch nothing, even by a corner.
    ///
    /// The largest piece always stays.
    pub(super) struct RemoveStrays("remove-strays", Surfaces, Sculpts, "remove-strays max=8") {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// Pieces with up to this many voxels are removed.
        most("max"): Size = 8.0,
    }
}

impl Run for RemoveStrays {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        apply(self.part, Edit::RemoveStrays(self.most as u64), evaluator, statement)
    }
}

pub(super) fn check_pair(has_at: bool, has_size: bool) -> Result<(), Diagnostic> {
    if has_at == has_size {
        return Ok(());
    }
    Err(Code::MissingField
        .error("a box needs both `at` and `size`")
        .with_hint("with neither, it is that of the whole part"))
}

pub(super) fn region(at: Option<Cell>, size: Option<Cell>) -> Option<Bounds> {
    Some(Bounds::new(at?, size?))
}

pub(super) fn apply(
    part: Option<Reference>,
    edit: Edit,
    evaluator: &mut Evaluator,
    statement: &Statement,
) -> Outcome<()> {
    let is_whole_part = edit.is_whole_part();
    evaluator.apply(part, Action::Edit(edit.into()), is_whole_part, statement)
}
