//! The coordinates of a loft or a tube: along it, and around it from its keel.
//!
//! The way around is a share of each ring, measured as on the longest. So planks narrow towards a bow, and meet there.
//! Both sides count up from the keel, which keeps a pattern symmetric.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::super::distance::upright;
use super::loft::Profile;
use super::outlines::from_keel;
use super::{NUDGE, Net};
use crate::geometry::{Axis, point};
use crate::voxel::{Chart, Charted};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::sculpt) struct Ribs {
    ribs: Vec<Rib>,
    /// Whether they all stand across one axis.
    are_parallel: bool,
    /// How far the shape goes on past the outermost.
    overhang: f64,
}

#[derive(Clone, Debug, PartialEq)]
struct Rib {
    /// Its y is the way that the shape goes.
    frame: DAffine3,
    /// From the first rib.
    along: f64,
    /// Points in the frame's x and z, each with the distance to it from the keel.
    ring: Vec<(f64, DVec2)>,
}

/// A frame at each point of a curve, whose y is along the curve. Each is turned as little as can be from the one before.
pub(super) fn frames_along(path: &[DVec3]) -> Vec<DAffine3> {
    let way = |index: usize| {
        let [before, after] = [index.max(1), (index + 1).min(path.len() - 1)].map(|end| path[end] - path[end - 1]);
        (before.normalize_or_zero() + after.normalize_or_zero()).normalize_or(after.normalize_or(DVec3::Y))
    };
    let axis = Axis::nearest(way(0));
    let mut turn = upright(axis, DVec3::ZERO).matrix3;
    turn.y_axis *= way(0)[axis.index()].signum();
    let frame = |index: usize| {
        turn = DMat3::from_quat(DQuat::from_rotation_arc(turn.y_axis.normalize(), way(index))) * turn;
        DAffine3::from_mat3_translation(turn, path[index])
    };
    (0..path.len()).map(frame).collect()
}

impl Ribs {
    pub(super) fn new(frames: &[DAffine3], rings: &Net, are_parallel: bool, overhang: f64) -> Self {
        let mut along = 0.0;
        let mut last = frames[0].translation;
        let rib = |(&frame, ring): (&DAffine3, &Vec<DVec3>)| {
            let step = frame.translation - std::mem::replace(&mut last, frame.translation);
            along += if are_parallel { step.dot(frame.matrix3.y_axis) } else { step.length() };
            let flat = ring.iter().map(|point| (frame.matrix3.transpose() * (point - frame.translation)).xz());
            Rib { frame, along, ring: from_keel(&Vec::from_iter(flat)) }
        };
        Self { ribs: frames.iter().zip(rings).map(rib).collect(), are_parallel, overhang }
    }

    /// For the centre and radius of two or more balls.
    pub(in crate::sculpt) fn of_tube(balls: &[(DVec3, f64)]) -> Self {
        let frames = frames_along(&Vec::from_iter(balls.iter().map(|(center, _)| *center)));
        let ring = |((_, radius), frame): (&(DVec3, f64), &DAffine3)| {
            let circle = Profile::Rounded { size: [2.0 * radius; 2], round: 1.0 }.ring(6);
            circle.into_iter().map(|point| frame.transform_point3(point.extend(0.0).xzy())).collect()
        };
        Self::new(&frames, &balls.iter().zip(&frames).map(ring).collect(), false, 0.5)
    }

    /// `back` takes the grid's coordinates to the ribs'.
    pub(in crate::sculpt) fn chart(self, back: DAffine3) -> Chart<'static> {
        let girth = self.ribs.iter().map(Rib::girth).fold(0.0, f64::max);
        let length = self.ribs[self.ribs.len() - 1].along + 2.0 * self.overhang;
        let cell_size = libm::cbrt(back.matrix3.determinant().abs());
        let locate = move |cell| {
            let point = back.transform_point3(point(cell) + 0.5);
            let index = self.span_at(point);
            let [near, far] = [&self.ribs[index], &self.ribs[index + 1]];
            let [past, short] = [near.height_of(point), -far.height_of(point)];
            let share = (past / (past + short).max(1e-9)).clamp(0.0, 1.0);
            let mix = |near: f64, far: f64| near + (far - near) * share;
            let along = mix(near.along, far.along) + past.min(0.0) - short.min(0.0) + self.overhang;
            let center = near.frame.translation.lerp(far.frame.translation, share);
            let around = mix(near.share_around(point - center), far.share_around(point - center));
            let stride = cell_size * girth / mix(near.girth(), far.girth());
            Charted { place: DVec3::new(around * girth, along, 0.0), stride }
        };
        Chart { locate: Box::new(locate), extent: DVec3::new(girth / 2.0, length, 0.0), is_long: true }
    }

    /// The index of the rib before a point.
    fn span_at(&self, point: DVec3) -> usize {
        let after = if self.are_parallel {
            self.ribs.partition_point(|rib| rib.height_of(point) >= 0.0)
        } else {
            let distance = |index: &usize| self.ribs[*index].frame.translation.distance_squared(point);
            let nearest = (0..self.ribs.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            nearest + usize::from(self.ribs[nearest].height_of(point) >= 0.0)
        };
        after.clamp(1, self.ribs.len() - 1) - 1
    }
}

impl Rib {
    fn girth(&self) -> f64 {
        self.ring[self.ring.len() - 1].0
    }

    fn height_of(&self, point: DVec3) -> f64 {
        (point - self.frame.translation).dot(self.frame.matrix3.y_axis)
    }

    /// How far round from the keel the nearest point of the ring is, from 0 to a half.
    fn share_around(&self, offset: DVec3) -> f64 {
        // Of two sides that are as near, the upper counts.
        let point = (self.frame.matrix3.transpose() * offset).xz() + DVec2::Y * NUDGE;
        let mut best = (f64::INFINITY, 0.0);
        for (&(start, from), &(end, to)) in self.ring.iter().zip(&self.ring[1..]) {
            let share = ((point - from).dot(to - from) / ((end - start) * (end - start) + 1e-12)).clamp(0.0, 1.0);
            let distance = (from + (to - from) * share).distance_squared(point);
            best = if distance < best.0 { (distance, start + (end - start) * share) } else { best };
        }
        best.1.min(self.girth() - best.1) / self.girth()
    }
}
