//! The 6 classic edits.

use vxs_ir::{Action, Axis, Bounds, Edit, LatticeShape};

use super::field::{EXTENTS, Ink, Name, OFFSETS, OneOf, Position, Size, Triple, XYZ};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Empties one cell.
    pub(super) struct ClearVoxel("clear-voxel", Edits, Sculpts, "clear-voxel at=(4, 2, 6)") {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// The cell.
        at("at", XYZ): Triple<Position>,
    }
}

impl Run for ClearVoxel {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.sculpt(self.part, Action::Clear(LatticeShape::Cell(self.at)), statement)
    }
}

statement! {
    /// Empties a box.
    pub(super) struct ClearBox("clear-box", Edits, Sculpts, "clear-box at=(4, 2, 4) size=(4, 2, 8)") {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
    }
}

impl Run for ClearBox {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.sculpt(self.part, Action::Clear(LatticeShape::Box(Bounds::new(self.at, self.size))), statement)
    }
}

statement! {
    /// Copies the low side of a plane onto the high side.
    ///
    /// Each voxel in slice s < at goes to slice 2·at − 1 − s, and empty cells clear nothing. To make a model of
    /// width 32 symmetric, sculpt x = 0 to 15 and mirror at 16.
    pub(super) struct Mirror("mirror", Edits, Sculpts, "mirror plane=x at=8") {
        /// The part to sculpt, or several. A static model needs none.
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
    pub(super) struct ReplaceColor("replace-color", Edits, Sculpts, "replace-color from=#56684a to=#8a6f4d") {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// The colour to replace.
        from("from"): Ink,
        /// The new colour.
        to("to"): Ink,
    }
}

impl Run for ReplaceColor {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let materials = evaluator.materials_of(&self.from);
        let paint = evaluator.paint(&self.to);
        let action = match (&self.from, &materials[..], paint.flat()) {
            (Ink::Color(_), &[from], Some(to)) => Action::Replace { from, to },
            _ => Action::Edit(Edit::Recolor(vec![(materials, paint)]).into()),
        };
        evaluator.edit_whole_part(self.part, action, statement)
    }
}

statement! {
    /// Moves all the voxels of a part.
    ///
    /// Whatever leaves the volume is lost. Pivots and joints stay where they are.
    pub(super) struct Translate("translate", Edits, Sculpts, "translate by=(0, 2, -1)") {
        /// The part to sculpt, or several. A static model needs none.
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
    pub(super) struct CopyBox("copy-box", Edits, Sculpts, "copy-box at=(2, 0, 2) size=(3, 4, 3) by=(0, 0, 6)") {
        /// The part to sculpt, or several. A static model needs none.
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
