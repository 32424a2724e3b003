//! The 7 classic shapes. With whole numbers and only the classic fields, each fills the same cells as the classic tool.

use vxs_ir::{Axis, Bounds, Cell, DVec3, Diagnostic, DistanceShape, Form, LatticeShape};

use super::brush::{Figure, shape};
use super::field::{CENTER, Count, EXTENTS, FROM, Middle, OneOf, Position, Radius, Size, TO, Taper, Triple, XYZ};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

shape! {
    /// Colours one cell.
    pub(super) struct SetVoxel("set-voxel", Shapes, Sculpts, "set-voxel at=(4, 2, 6) color=#ffb02e") {
        /// The cell.
        at("at", XYZ): Triple<Position>,
    }
}

impl Figure for SetVoxel {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Classic(LatticeShape::Cell(self.at)))
    }
}

shape! {
    /// Fills a box.
    pub(super) struct FillBox("fill-box", Shapes, Sculpts, "fill-box at=(2, 0, 2) size=(8, 4, 12) color=#56684a") {
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
        /// Cuts its edges back by this many cells.
        bevel("bevel"): Option<Radius>,
    }
}

impl Figure for FillBox {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        let bounds = Bounds::new(self.at, self.size);
        Ok(self.bevel.filter(|&bevel| bevel > 0.0).map_or(Form::Classic(LatticeShape::Box(bounds)), |bevel| {
            Form::Solid(DistanceShape::beveled_box(bounds, bevel))
        }))
    }
}

shape! {
    /// Draws the twelve edges of a box.
    pub(super) struct StrokeBox("stroke-box", Shapes, Sculpts, "stroke-box at=(2, 0, 2) size=(8, 8, 8) color=#2b2f36") {
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
    }
}

impl Figure for StrokeBox {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Classic(LatticeShape::Edges(Bounds::new(self.at, self.size))))
    }
}

shape! {
    /// Draws a line, one cell thick, with both its ends.
    pub(super) struct Line("line", Shapes, Sculpts, "line from=(0, 0, 0) to=(9, 4, 12) color=#c9a66b") {
        /// The first cell.
        from("from", FROM): Triple<Position>,
        /// The last cell.
        to("to", TO): Triple<Position>,
    }
}

impl Figure for Line {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Classic(LatticeShape::Line([self.from, self.to])))
    }
}

shape! {
    /// Fills a ball.
    ///
    /// With whole numbers it is 2r + 1 cells across, and a small one is a star. For a round one, make `r` half the width
    /// that you want, as `r=2.5`, and put the centre at .5 if that width is even.
    pub(super) struct FillSphere("fill-sphere", Shapes, Sculpts, "fill-sphere center=(8, 8, 8) r=5 color=#5d7a8c") {
        /// The middle cell. For an even width, 7.5 is between cells 7 and 8.
        center("center", CENTER): Triple<Middle>,
        /// The radius, not counting the middle cell.
        radius("r"): Radius,
    }
}

impl Figure for FillSphere {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(match (whole(self.center), whole([self.radius; 3])) {
            (Some(center), Some([radius, ..])) => Form::Classic(LatticeShape::Sphere { center, radius }),
            _ => Form::Solid(DistanceShape::ellipsoid(self.center.into(), DVec3::splat(self.radius))),
        })
    }
}

shape! {
    /// Fills a ball with a radius for each axis.
    ///
    /// One zero radius gives a flat rectangle.
    pub(super) struct FillEllipsoid("fill-ellipsoid", Shapes, Sculpts, "fill-ellipsoid center=(8, 5, 8) radii=(4, 3, 7) color=#8fd3ff") {
        /// The middle cell. For an even width, 7.5 is between cells 7 and 8.
        center("center", CENTER): Triple<Middle>,
        /// The radii along x, y and z, not counting the middle cell.
        radii("radii", ["rx", "ry", "rz"]): Triple<Radius>,
    }
}

impl Figure for FillEllipsoid {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(match (whole(self.center), whole(self.radii)) {
            (Some(center), Some(radii)) => Form::Classic(LatticeShape::Ellipsoid { center, radii }),
            _ => Form::Solid(DistanceShape::ellipsoid(self.center.into(), self.radii.into())),
        })
    }
}

shape! {
    /// Fills a stack of discs that starts at the centre and runs along +axis.
    pub(super) struct FillCylinder("fill-cylinder", Shapes, Sculpts, "fill-cylinder center=(8, 0, 8) r=3 height=10 axis=y color=#8a6f4d") {
        /// The middle cell of the first disc.
        center("center", CENTER): Triple<Middle>,
        /// The radius, not counting the middle cell.
        radius("r"): Radius,
        /// The number of discs.
        height("height"): Size,
        /// The axis that the stack runs along.
        axis("axis"): OneOf<Axis>,
        /// How much of the radius it loses by the far end: 100% makes a cone, and less than 0 a flare.
        taper("taper"): Option<Taper>,
        /// Makes it a prism with from 3 to 256 sides, whose corners are at the radius.
        sides("sides"): Option<Count<3, 256>>,
    }
}

impl Figure for FillCylinder {
    fn form(&self, margin: f64) -> Result<Form, Diagnostic> {
        let Self { center, radius, height, axis, sides, .. } = *self;
        let center = (DVec3::from(center) - axis.unit() * margin).to_array();
        Ok(match (whole(center), whole([radius; 3]), self.taper.unwrap_or(0.0), sides) {
            (Some(base), Some([radius, ..]), 0.0, None) => {
                Form::Classic(LatticeShape::Cylinder { base, radius, height, axis })
            }
            (.., taper, _) => Form::Solid(DistanceShape::cylinder(
                center.into(),
                [radius, radius * (1.0 - taper)],
                height as f64,
                axis,
                sides,
            )),
        })
    }
}

fn whole(parts: [f64; 3]) -> Option<Cell> {
    parts.iter().all(|part| part.fract() == 0.0).then(|| parts.map(|part| part as i64))
}
