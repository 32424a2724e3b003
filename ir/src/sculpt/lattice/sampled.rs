//! Shapes under a transform that does not keep cells whole.
//!
//! A cell belongs to the shape if its centre does. The test is made in the shape's own coordinates, so a
//! mirrored copy breaks ties the same way and is an exact mirror image.

use std::ops::Range;

use glam::{DAffine3, DVec3};

use super::{Canvas, LatticeShape, edges, exact};
use crate::geometry::{Axis, Bounds, Cell, TOLERANCE, Transform, enclose, point};
use crate::voxel::Exhausted;

pub(super) fn draw(shape: &LatticeShape, transform: &Transform, canvas: &mut Canvas) -> Result<(), Exhausted> {
    let bounds = shape.bounds();
    if let Some((center, radii)) = shape.round_radii() {
        let round = Round { center: point(center) + 0.5, per_radius: point(radii).recip() };
        return Solid { bounds, round: Some(round) }.draw(transform, canvas);
    }
    match *shape {
        LatticeShape::Edges(_) => {
            edges(bounds).try_for_each(|bounds| Solid { bounds, round: None }.draw(transform, canvas))
        }
        LatticeShape::Line(ends) => draw_line(ends, transform, canvas),
        LatticeShape::Cylinder { base, radius, axis, .. } if radius > 0 => {
            let round = Round { center: point(base) + 0.5, per_radius: (1.0 - axis.unit()) / radius as f64 };
            Solid { bounds, round: Some(round) }.draw(transform, canvas)
        }
        _ => Solid { bounds, round: None }.draw(transform, canvas),
    }
}

/// A box, perhaps cut down to the part of it within an ellipsoid or cylinder.
struct Solid {
    bounds: Bounds,
    round: Option<Round>,
}

/// The points whose offset from the centre, times `per_radius`, is no longer than 1.
struct Round {
    center: DVec3,
    per_radius: DVec3,
}

impl Solid {
    fn draw(&self, transform: &Transform, canvas: &mut Canvas) -> Result<(), Exhausted> {
        self.draw_centres(transform, canvas)?;
        // A thin rod can slip between the centres of cells when it lies askew, so its spine is drawn too.
        let forward = transform.forward();
        let size = point(self.bounds.size());
        let lengths = DVec3::from_array(DVec3::AXES.map(|axis| (forward.matrix3 * axis).length())) * size;
        let along = Axis::nearest(lengths).unit();
        let is_askew = DVec3::AXES.iter().any(|&axis| {
            let image = (forward.matrix3 * axis).abs();
            image.element_sum() - image.max_element() > TOLERANCE
        });
        if is_askew && (lengths * (1.0 - along)).max_element() < 1.5 {
            let middle = point(self.bounds.min) + size / 2.0;
            let reach = along * (size - 1.0) / 2.0;
            exact::draw_line([middle - reach, middle + reach].map(|end| cell_holding(&forward, end)), canvas)?;
        }
        Ok(())
    }

    fn draw_centres(&self, transform: &Transform, canvas: &mut Canvas) -> Result<(), Exhausted> {
        let inverse = transform.inverse();
        let clip = enclose(&transform.forward(), &self.bounds).intersection(canvas.clip);
        canvas.grid.fill_rows(&clip, canvas.paint, |y, z| {
            let first = inverse.transform_point3(point([0, y, z]) + 0.5);
            let Range { start, end } = self.crossing(first, inverse.matrix3.x_axis);
            if start <= end { start.ceil() as i64..(end.floor() as i64).saturating_add(1) } else { 0..0 }
        })
    }

    /// The values of t for which `first + t · step` is inside.
    fn crossing(&self, first: DVec3, step: DVec3) -> Range<f64> {
        const NEVER: Range<f64> = 1.0..0.0;
        let mut inside = f64::NEG_INFINITY..f64::INFINITY;
        let mut narrow = |a: f64, b: f64| inside = inside.start.max(a.min(b))..inside.end.min(a.max(b));
        // A centre on a lower face is inside, and one on an upper face is not, so that boxes tile.
        let low = point(self.bounds.min) - first - TOLERANCE;
        let high = point(self.bounds.end) - first - TOLERANCE;
        for i in 0..3 {
            if step[i] != 0.0 {
                narrow(low[i] / step[i], high[i] / step[i]);
            } else if low[i] > 0.0 || high[i] <= 0.0 {
                return NEVER;
            }
        }
        if let Some(round) = &self.round {
            let offset = (first - round.center) * round.per_radius;
            let step = step * round.per_radius;
            let speed = step.length_squared();
            let nearest = if speed > 0.0 { -offset.dot(step) / speed } else { 0.0 };
            let room = 1.0 + 1e-10 - (offset + step * nearest).length_squared();
            if room < 0.0 {
                return NEVER;
            }
            let reach = if speed > 0.0 { (room / speed).sqrt() } else { f64::INFINITY };
            narrow(nearest - reach, nearest + reach);
        }
        inside
    }
}

/// Draws a line between the moved ends, so that it stays in one piece, and thickens it if it is scaled up.
fn draw_line(ends: [Cell; 2], transform: &Transform, canvas: &mut Canvas) -> Result<(), Exhausted> {
    let forward = transform.forward();
    let scales = DVec3::from_array(DVec3::AXES.map(|axis| (forward.matrix3 * axis).length()));
    if scales.max_element() > 1.0 + TOLERANCE {
        for cell in exact::line_cells(ends, transform.local_bounds(canvas.clip)) {
            Solid { bounds: Bounds::new(cell, [1; 3]), round: None }.draw_centres(transform, canvas)?;
            canvas.grid.charge(super::LINE_CELL_STEPS)?;
        }
    }
    if scales.min_element() >= 2.0 - TOLERANCE {
        return Ok(());
    }
    exact::draw_line(ends.map(|end| cell_holding(&forward, point(end) + 0.5)), canvas)
}

/// The model's cell around a point of the shape. A tie goes to the shape's lower side, as it does for boxes.
fn cell_holding(forward: &DAffine3, local: DVec3) -> Cell {
    let nudged = local - TOLERANCE * DVec3::new(1.0, 0.7, 0.4);
    forward.transform_point3(nudged).floor().to_array().map(|value| value as i64)
}
