//! The 13 classic operations.

use vxs_ir::{Action, Axis, Bounds, Color, Shape};

use super::field::{EXTENTS, Name, OneOf, Position, Size, Triple, XYZ};
use super::{Run, statement};
use crate::eval::{Evaluator, Outcome};
use crate::syntax::Statement;

const CENTER: [&str; 3] = ["cx", "cy", "cz"];
const OFFSETS: [&str; 3] = ["dx", "dy", "dz"];

statement! {
    /// Colours one cell.
    pub(super) struct SetVoxel("set-voxel", Shapes, "set-voxel at=(4, 2, 6) color=#ffb02e") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The cell.
        at("at", XYZ): Triple<Position>,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for SetVoxel {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.fill(self.part, Shape::Cell(self.at), self.color, statement)
    }
}

statement! {
    /// Fills a box.
    pub(super) struct FillBox("fill-box", Shapes, "fill-box at=(2, 0, 2) size=(8, 4, 12) color=#56684a") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for FillBox {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.fill(self.part, Shape::Box(Bounds::new(self.at, self.size)), self.color, statement)
    }
}

statement! {
    /// Draws the twelve edges of a box.
    pub(super) struct StrokeBox("stroke-box", Shapes, "stroke-box at=(2, 0, 2) size=(8, 8, 8) color=#2b2f36") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for StrokeBox {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.fill(self.part, Shape::Edges(Bounds::new(self.at, self.size)), self.color, statement)
    }
}

statement! {
    /// Draws a line, one cell thick, with both its ends.
    pub(super) struct Line("line", Shapes, "line from=(0, 0, 0) to=(9, 4, 12) color=#c9a66b") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The first cell.
        from("from", ["x0", "y0", "z0"]): Triple<Position>,
        /// The last cell.
        to("to", ["x1", "y1", "z1"]): Triple<Position>,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for Line {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.fill(self.part, Shape::Line([self.from, self.to]), self.color, statement)
    }
}

statement! {
    /// Fills a ball that is 2r + 1 cells across.
    pub(super) struct FillSphere("fill-sphere", Shapes, "fill-sphere center=(8, 8, 8) r=5 color=#5d7a8c") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The middle cell.
        center("center", CENTER): Triple<Position>,
        /// The radius, not counting the middle cell.
        radius("r"): Size,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for FillSphere {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.fill(self.part, Shape::Sphere { center: self.center, radius: self.radius }, self.color, statement)
    }
}

statement! {
    /// Fills a ball with a radius for each axis.
    ///
    /// One zero radius gives a flat rectangle.
    pub(super) struct FillEllipsoid("fill-ellipsoid", Shapes, "fill-ellipsoid center=(8, 5, 8) radii=(4, 3, 7) color=#8fd3ff") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The middle cell.
        center("center", CENTER): Triple<Position>,
        /// The radii along x, y and z, not counting the middle cell.
        radii("radii", ["rx", "ry", "rz"]): Triple<Size>,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for FillEllipsoid {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.fill(self.part, Shape::Ellipsoid { center: self.center, radii: self.radii }, self.color, statement)
    }
}

statement! {
    /// Fills a stack of discs that starts at the centre and runs along +axis.
    pub(super) struct FillCylinder("fill-cylinder", Shapes, "fill-cylinder center=(8, 0, 8) r=3 height=10 axis=y color=#8a6f4d") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The middle cell of the first disc.
        center("center", CENTER): Triple<Position>,
        /// The radius, not counting the middle cell.
        radius("r"): Size,
        /// The number of discs.
        height("height"): Size,
        /// The axis that the stack runs along.
        axis("axis"): OneOf<Axis>,
        /// The colour.
        color("color"): Color,
    }
}

impl Run for FillCylinder {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { center: base, radius, height, axis, .. } = self;
        evaluator.fill(self.part, Shape::Cylinder { base, radius, height, axis }, self.color, statement)
    }
}

statement! {
    /// Empties one cell.
    pub(super) struct ClearVoxel("clear-voxel", Edits, "clear-voxel at=(4, 2, 6)") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The cell.
        at("at", XYZ): Triple<Position>,
    }
}

impl Run for ClearVoxel {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.sculpt(self.part, Action::Clear(Shape::Cell(self.at)), statement)
    }
}

statement! {
    /// Empties a box.
    pub(super) struct ClearBox("clear-box", Edits, "clear-box at=(4, 2, 4) size=(4, 2, 8)") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
    }
}

impl Run for ClearBox {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.sculpt(self.part, Action::Clear(Shape::Box(Bounds::new(self.at, self.size))), statement)
    }
}

statement! {
    /// Copies the low side of a plane onto the high side.
    ///
    /// Each voxel in slice s < at goes to slice 2·at − 1 − s, and empty cells clear nothing. To make a model of
    /// width 32 symmetric, sculpt x = 0 to 15 and mirror at 16.
    pub(super) struct Mirror("mirror", Edits, "mirror plane=x at=8") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The axis that the slices are counted along.
        plane("plane"): OneOf<Axis>,
        /// The first slice on the high side.
        at("at"): Position,
    }
}

impl Run for Mirror {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.edit_whole_part(self.part, Action::Mirror { plane: self.plane, at: self.at }, statement)
    }
}

statement! {
    /// Recolours every cell of one colour.
    pub(super) struct ReplaceColor("replace-color", Edits, "replace-color from=#56684a to=#8a6f4d") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The colour to replace.
        from("from"): Color,
        /// The new colour.
        to("to"): Color,
    }
}

impl Run for ReplaceColor {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let [from, to] = [self.from, self.to].map(|color| evaluator.builder.material(color));
        evaluator.edit_whole_part(self.part, Action::Replace { from, to }, statement)
    }
}

statement! {
    /// Moves all the voxels of a part.
    ///
    /// Whatever leaves the volume is lost. Pivots and joints stay where they are.
    pub(super) struct Translate("translate", Edits, "translate by=(0, 2, -1)") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// How far, along x, y and z.
        by("by", OFFSETS): Triple<Position>,
    }
}

impl Run for Translate {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.edit_whole_part(self.part, Action::Translate(self.by), statement)
    }
}

statement! {
    /// Copies the voxels of a box by an offset.
    ///
    /// The box is read before anything is written, and its empty cells clear nothing.
    pub(super) struct CopyBox("copy-box", Edits, "copy-box at=(2, 0, 2) size=(3, 4, 3) by=(0, 0, 6)") {
        /// The part to sculpt. A static model needs none.
        part("part"): Option<Name>,
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
        /// How far, along x, y and z.
        by("by", OFFSETS): Triple<Position>,
    }
}

impl Run for CopyBox {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.sculpt(self.part, Action::Copy(Bounds::new(self.at, self.size), self.by), statement)
    }
}
