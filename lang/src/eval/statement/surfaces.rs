//! Statements that dress a surface.

use vxs_ir::{Action, Code, DVec3, Diagnostic, Edit, Order, Seed, SurfacePath};

use super::edits::{apply, check_pair, region};
use super::field::{
    Count, Direction, EXTENTS, Facing, Ink, Layers, Name, OneOf, Points, Position, Radius, Selection, Size, Triple, XYZ,
};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Paints a smooth line on the nearest surface: a stripe, a strap, a row of rivets.
    ///
    /// The points need only be near the surface. Each place on the curve goes to the voxel that is nearest to it.
    pub(super) struct PaintPath(
        "paint-path",
        Surfaces, Sculpts,
        "paint-path points=[(0, 3, 8), (4, 6, 8), (7, 3, 8)] width=1 color=#f6cf4a"
    ) {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// Two or more cells that the curve goes through.
        points("points"): Points,
        /// The width of the line.
        width("width"): Radius = 1.0,
        /// How many cells it stands out by, as trim does.
        raise("raise"): Layers = 0.0,
        /// Makes it dots, this far apart.
        spacing("spacing"): Option<Radius>,
        /// Lays it only on voxels that pass a filter, as for a shape.
        filter("where"): Option<Selection>,
        /// The colour.
        color("color"): Ink,
    }
}

impl Run for PaintPath {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.points.len() < 2 {
            return Err(Code::OutOfRange.error("a path needs two points or more"));
        }
        if self.width == 0.0 {
            return Err(Code::OutOfRange.error("a path's width cannot be 0").with_hint("the thinnest is `width=1`"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.spend(10 + self.points.len(), statement.span)?;
        let Self { points, width, raise, .. } = self;
        let paint = evaluator.paint(&self.color);
        let filter = evaluator.filter(self.filter);
        let path = SurfacePath { points, width, raise, spacing: self.spacing.unwrap_or(0.0), paint, filter };
        evaluator.sculpt(self.part, Action::Edit(Edit::Path(path).into()), statement)
    }
}

vxs_ir::choice! {
    pub(super) enum Pattern {
        Random = "random",
        Rows = "rows",
    }
}

statement! {
    /// Marks places on a surface: pebbles and grass at random, or scales and feathers in rows.
    ///
    /// In a script it can run a block at each place instead, with the origin at the open cell beside the voxel, and
    /// `index` counting from 0. In rows, the block is turned so that its +y is out of the surface and its +z is `along`,
    /// and `row` counts from 0. Later rows lie under earlier ones.
    pub(super) struct Scatter("scatter", Surfaces, Sculpts, "scatter count=8 seed=1 spacing=2 raise=1 color=#a3c64b") {
        /// The part to sculpt, or several. A static model needs none.
        part("part"): Option<Name>,
        /// The lowest corner of the box to keep within. By default it is the whole part.
        at("at", XYZ): Option<Triple<Position>>,
        /// The number of cells of that box along x, y and z.
        size("size", EXTENTS): Option<Triple<Size>>,
        /// How the places lie: `random`, the default, or in staggered `rows`.
        pattern("pattern"; never_supplied): Option<OneOf<Pattern>>,
        /// The direction that rows follow each other in. By default it is down: (0, -1, 0).
        along("along"; never_supplied): Option<Facing>,
        /// How many places, if there is room: up to 1,000,000. Required, except for rows.
        count("count"): Option<Count<0, 1_000_000>>,
        /// The random seed for the places.
        seed("seed"): Seed = 0.0,
        /// The side of a voxel that must be open. By default it is the top, or for rows any side.
        facing("facing"): Option<Direction>,
        /// The least distance between two places. By default it is 0, or for rows 3 cells.
        spacing("spacing"): Option<Radius>,
        /// Limits it to voxels that pass a filter, as for a shape.
        filter("where"): Option<Selection>,
        /// How many cells stand out from each place. With 0 the voxel itself is painted.
        raise("raise"): Size = 1.0,
        /// The colour. Required, unless there is a block.
        color("color"): Option<Ink>,
    }
}

impl Run for Scatter {
    const BODY: Body = Body::Optional;

    fn check(&self) -> Result<(), Diagnostic> {
        check_pair(self.at.is_some(), self.size.is_some())?;
        let message = match (self.pattern == Some(Pattern::Rows), self.count, self.along) {
            (false, _, Some(_)) => "`along` needs `pattern=rows`",
            (false, None, _) => "`scatter` needs `count`, or `pattern=rows`",
            _ => return Ok(()),
        };
        Err(Code::MissingField.error(message))
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let is_in_rows = self.pattern == Some(Pattern::Rows);
        let scatter = vxs_ir::Scatter {
            region: region(self.at, self.size),
            facing: self.facing,
            along: is_in_rows.then_some(self.along.unwrap_or(DVec3::NEG_Y)),
            filter: evaluator.filter(self.filter),
            count: self.count.map_or(usize::MAX, |count| count as usize),
            spacing: self.spacing.unwrap_or(if is_in_rows { 3.0 } else { 0.0 }),
            seed: self.seed,
        };
        if statement.body.is_none() {
            let error = || Code::MissingField.error("`scatter` needs `color`, or a block");
            let ink = evaluator.accept(self.color.ok_or_else(error), statement.span)?;
            let edit = Edit::Scatter(scatter, evaluator.paint(&ink), self.raise);
            return apply(self.part, edit, evaluator, statement);
        }
        let (part, _) = evaluator.part_or_root(self.part.as_ref(), statement)?;
        let transform = evaluator.transform_of_measures(false, statement)?;
        let fineness = evaluator.fineness;
        let to_model = fineness.to_model();
        let spots = evaluator.builder.scattered(part, &scatter, &transform);
        let spots = evaluator.accept_or_halt(spots, statement.span)?;
        let mut order: Vec<_> = spots.iter().enumerate().collect();
        // What is sculpted later covers what was there, so the last row goes first.
        order.order_by_key(|(_, spot)| std::cmp::Reverse(spot.row));
        let places = order.into_iter().map(|(index, spot)| {
            let numbers = [("index", index)].into_iter().chain(is_in_rows.then_some(("row", spot.row as usize)));
            (to_model * scatter.frame(spot, &transform, fineness) * to_model.inverse(), numbers.collect())
        });
        evaluator.run_at_each(places, statement)
    }
}
