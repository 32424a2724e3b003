//! The sampled shapes.

use vxs_ir::{Axis, Bounds, Code, DVec3, Diagnostic, DistanceShape, Form};

use super::brush::{Figure, shape};
use super::field::{
    CENTER, Count, EXTENTS, FROM, Level, Middle, OneOf, Points, Polygon, Position, Profile, Radius, Real, Size, TO,
    Triple, XYZ,
};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

shape! {
    /// Fills a rod with round ends.
    pub(super) struct FillCapsule("fill-capsule", Solids, Sculpts, "fill-capsule from=(5, 5, 5) to=(12, 11, 12) r=4 r2=2.5 color=#c8402f") {
        /// The cell at one end.
        from("from", FROM): Triple<Middle>,
        /// The cell at the other.
        to("to", TO): Triple<Middle>,
        /// The radius.
        radius("r"): Radius,
        /// The radius at `to`, if it differs.
        last_radius("r2"): Option<Radius>,
    }
}

impl Figure for FillCapsule {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::tube(
            &[self.from.into(), self.to.into()],
            [self.radius, self.last_radius.unwrap_or(self.radius)],
        )))
    }
}

shape! {
    /// Fills a cone that starts at the centre and runs along +axis to its tip.
    pub(super) struct FillCone("fill-cone", Solids, Sculpts, "fill-cone center=(8, 0, 8) r=7 height=15 axis=y color=#ee8a2b") {
        /// The middle cell of its base.
        center("center", CENTER): Triple<Middle>,
        /// The radius of its base.
        radius("r"): Radius,
        /// The number of layers.
        height("height"): Size,
        /// The axis that it points along.
        axis("axis"): OneOf<Axis> = "y",
        /// Gives it from 3 to 256 flat sides.
        sides("sides"): Option<Count<3, 256>>,
    }
}

impl Figure for FillCone {
    fn form(&self, margin: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::cylinder(
            DVec3::from(self.center) - self.axis.unit() * margin,
            [self.radius, 0.0],
            self.height as f64,
            self.axis,
            self.sides,
        )))
    }
}

shape! {
    /// Fills a ring.
    pub(super) struct FillTorus("fill-torus", Solids, Sculpts, "fill-torus center=(8, 3, 8) r=5.5 tube=2 axis=y color=#f6cf4a") {
        /// The cell in the middle of its hole.
        center("center", CENTER): Triple<Middle>,
        /// The distance from the centre to the middle of the tube.
        radius("r"): Radius,
        /// The radius of the tube.
        tube("tube"): Radius,
        /// The axis through its hole.
        axis("axis"): OneOf<Axis> = "y",
    }
}

impl Figure for FillTorus {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::torus(self.center.into(), self.radius, self.tube, self.axis)))
    }
}

shape! {
    /// Fills a pyramid that stands on the bottom of a box.
    pub(super) struct FillPyramid("fill-pyramid", Solids, Sculpts, "fill-pyramid at=(0, 0, 0) size=(15, 8, 15) color=#d9c08c") {
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
    }
}

impl Figure for FillPyramid {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::pyramid(Bounds::new(self.at, self.size))))
    }
}

shape! {
    /// Fills a box that slopes down to one side.
    pub(super) struct FillWedge("fill-wedge", Solids, Sculpts, "fill-wedge at=(2, 0, 2) size=(12, 12, 12) facing=(0, 0, 1) color=#a3c64b") {
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
        /// The side that it slopes down to.
        facing("facing"): Level = [0.0, 0.0, 1.0],
    }
}

impl Figure for FillWedge {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::wedge(Bounds::new(self.at, self.size), self.facing)))
    }
}

shape! {
    /// Fills a ball with flat facets.
    pub(super) struct FillIcosphere("fill-icosphere", Solids, Sculpts, "fill-icosphere center=(8, 8, 8) r=8 detail=0 color=#2f9c95") {
        /// The middle cell.
        center("center", CENTER): Triple<Middle>,
        /// The distance from the middle to its corners.
        radius("r"): Radius,
        /// 0 gives 20 facets, 1 gives 80, 2 gives 320 and 3 gives 1,280.
        detail("detail"): Count<0, 3> = 1.0,
    }
}

impl Figure for FillIcosphere {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::icosphere(self.center.into(), self.radius, self.detail)))
    }
}

shape! {
    /// Fills an outline, drawn out along +axis.
    ///
    /// The outline may be concave, but may not cross itself. Its pairs are points and not cells, so (0, 0) to (4, 0) is
    /// 4 cells long. A pair is (x, z) for `axis=y`, (x, y) for `axis=z`, and (z, y) for `axis=x`.
    pub(super) struct FillPrism(
        "fill-prism",
        Solids, Sculpts,
        "fill-prism outline=[(0, 0), (15, 0), (15, 5), (7, 5), (3, 14), (0, 14)] height=6 axis=z color=#3b6fc4"
    ) {
        /// The point that the outline is measured from.
        at("at", XYZ): Triple<Real> = [0.0; 3],
        /// Its corners, in order.
        outline("outline"): Polygon,
        /// The number of layers.
        height("height"): Size,
        /// The axis that it is drawn out along.
        axis("axis"): OneOf<Axis> = "y",
    }
}

impl Figure for FillPrism {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::prism(self.at.into(), self.outline.clone(), self.height as f64, self.axis)))
    }
}

shape! {
    /// Fills a square bar from one cell to another.
    pub(super) struct FillBeam("fill-beam", Solids, Sculpts, "fill-beam from=(2, 2, 8) to=(13, 13, 8) width=3 color=#96683c") {
        /// The cell at one end.
        from("from", FROM): Triple<Middle>,
        /// The cell at the other.
        to("to", TO): Triple<Middle>,
        /// The width of its cross-section: at least 1.
        width("width"): Radius = 1.0,
        /// The height of its cross-section, if that differs from the width.
        height("height"): Option<Radius>,
        /// The way that its top faces, along which `height` is measured. By default that is upward; for a beam within
        /// 30° of upright, it is along x or z.
        up("up"): Option<Triple<Real>>,
    }
}

impl Figure for FillBeam {
    fn form(&self, margin: f64) -> Result<Form, Diagnostic> {
        let section = [self.width, self.height.unwrap_or(self.width)];
        let [from, to] = [self.from, self.to].map(DVec3::from);
        let longer = (to - from).normalize_or(DVec3::Z) * margin;
        Ok(Form::Solid(DistanceShape::rolled_beam([from - longer, to + longer], section, self.up.map(DVec3::from))))
    }

    fn check_form(&self) -> Result<(), Diagnostic> {
        let along = (DVec3::from(self.to) - DVec3::from(self.from)).normalize_or(DVec3::Z);
        match self.up.map(|up| DVec3::from(up).normalize_or_zero()) {
            Some(up) if up.cross(along).length() < 1e-6 => Err(Code::OutOfRange
                .error("`up` must point away from the line of the beam")
                .with_hint("for an upright beam, write `up=(0, 0, 1)`")),
            _ => Ok(()),
        }
    }
}

shape! {
    /// Fills a tube along a smooth curve through some cells.
    ///
    /// If the last point equals the first, the tube is a smooth loop.
    pub(super) struct FillTube(
        "fill-tube",
        Solids, Sculpts,
        "fill-tube points=[(3, 3, 8), (11, 4, 8), (11, 11, 8), (5, 13, 8)] r=2.5 r2=1 color=#7a55ad"
    ) {
        /// Two or more cells.
        points("points"): Points,
        /// The radius.
        radius("r"): Radius,
        /// The radius at the last point, if it differs.
        last_radius("r2"): Option<Radius>,
    }
}

impl Figure for FillTube {
    fn check_form(&self) -> Result<(), Diagnostic> {
        if self.points.len() < 2 { Err(Code::OutOfRange.error("a tube needs two points or more")) } else { Ok(()) }
    }

    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::tube(&self.points, [self.radius, self.last_radius.unwrap_or(self.radius)])))
    }
}

shape! {
    /// Fills a profile turned about an axis: a vase, a column, a bell.
    ///
    /// Both ends of the profile are joined to the axis. To make a cup, go up the outside and down the inside.
    pub(super) struct FillLathe(
        "fill-lathe",
        Solids, Sculpts,
        "fill-lathe center=(8, 0, 8) profile=[(3, 0), (7, 5), (6, 8), (2, 12), (4, 16)] color=#eb94ad"
    ) {
        /// The cell on the axis at height 0.
        center("center", CENTER): Triple<Middle>,
        /// The radius at each height.
        profile("profile"): Profile,
        /// The axis.
        axis("axis"): OneOf<Axis> = "y",
        /// Gives it from 3 to 256 flat sides.
        sides("sides"): Option<Count<3, 256>>,
    }
}

impl Figure for FillLathe {
    fn form(&self, margin: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::lathe(
            DVec3::from(self.center) - self.axis.unit() * margin,
            self.profile.clone(),
            self.axis,
            self.sides,
        )))
    }
}

shape! {
    /// Fills a flight of steps in a box.
    pub(super) struct FillStairs("fill-stairs", Solids, Sculpts, "fill-stairs at=(2, 0, 2) size=(12, 12, 12) steps=4 color=#9b9890") {
        /// The lowest corner.
        at("at", XYZ): Triple<Position>,
        /// The number of cells along x, y and z.
        size("size", EXTENTS): Triple<Size>,
        /// The side that it is climbed from.
        facing("facing"): Level = [0.0, 0.0, 1.0],
        /// The number of steps, up to 2,048. By default as many as fit.
        steps("steps"): Option<Count<1, 2048>>,
    }
}

impl Figure for FillStairs {
    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        Ok(Form::Solid(DistanceShape::stairs(Bounds::new(self.at, self.size), self.facing, self.steps.unwrap_or(2048))))
    }
}
