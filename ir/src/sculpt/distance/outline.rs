//! Polygons that do not cross themselves.

use glam::DVec2;

use crate::geometry::TOLERANCE;

/// A polygon, which may be concave.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    points: Vec<DVec2>,
    /// Whether it is half of a figure that is mirrored in x = 0, so that its edge there is no boundary.
    is_profile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutlineFault {
    /// The edges that start at these two points cross or touch.
    Crossing([usize; 2]),
    Flat,
}

impl Outline {
    /// The polygon through some points in order. One that repeats the point before it is skipped.
    pub fn new(points: &[[f64; 2]]) -> Result<Self, OutlineFault> {
        Self::checked(points.iter().copied().map(DVec2::from).enumerate().collect(), false)
    }

    /// The section of a turned shape, from points of (radius, height). Its ends are joined to the axis.
    pub fn profile(points: &[[f64; 2]]) -> Result<Self, OutlineFault> {
        let (Some(first), Some(last)) = (points.first(), points.last()) else { return Err(OutlineFault::Flat) };
        let listed = points.iter().copied().map(DVec2::from).enumerate();
        let closed =
            [(0, DVec2::Y * first[1])].into_iter().chain(listed).chain([(points.len() - 1, DVec2::Y * last[1])]);
        Self::checked(closed.collect(), true)
    }

    /// A profile that is known to be sound, or harmless if it is flat.
    pub(super) fn turned(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { points: points.into_iter().map(DVec2::from).collect(), is_profile: true }
    }

    pub(in crate::sculpt) fn points(&self) -> &[DVec2] {
        &self.points
    }

    pub(super) fn extent(&self) -> [DVec2; 2] {
        [DVec2::min, DVec2::max].map(|pick| self.points.iter().copied().reduce(pick).unwrap_or_default())
    }

    /// The signed distance, negative inside. It is 0 beside a feature thin enough to pass between two cell centres.
    pub(super) fn distance(&self, point: DVec2) -> f64 {
        /// From this far off, a cell at most grazes the feature, and leaves it to a nearer one on the other side.
        const GRAZING: f64 = 0.4;
        let nearest = self.way_to_edge(point);
        let distance = nearest.length();
        if self.contains(point) {
            return -distance;
        }
        let is_beside_thin = (1e-6..=0.5).contains(&distance) && {
            let beyond = point + nearest / distance;
            self.contains(point + nearest * (1.0 + 1e-4 / distance))
                && !self.contains(beyond)
                && !self.contains(beyond - nearest * 1e-4)
                && (distance < GRAZING || distance <= self.way_to_edge(beyond).length() + 1e-6)
        };
        if is_beside_thin { 0.0 } else { distance }
    }

    /// From a point to the nearest one of the boundary.
    #[inline]
    fn way_to_edge(&self, point: DVec2) -> DVec2 {
        let offsets = self.boundary().map(|[from, to]| {
            from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-18)).clamp(0.0, 1.0))
                - point
        });
        let measured = offsets.map(|offset| (offset.length_squared(), offset));
        measured.fold((f64::INFINITY, DVec2::MAX), |best, own| if own.0 < best.0 { own } else { best }).1
    }

    /// Whether `distance` is none, which only a point within half a cell of an edge needs to measure.
    pub(super) fn holds(&self, point: DVec2) -> bool {
        let is_near = |[from, to]: [DVec2; 2]| {
            let way = to - from;
            let offset = point - from;
            let aside = way.perp_dot(offset);
            aside * aside <= 0.26 * way.length_squared()
                && (from.min(to) - point).max(point - from.max(to)).max_element() <= 0.51
        };
        self.contains(point) || self.boundary().any(is_near) && self.distance(point) <= TOLERANCE
    }

    fn contains(&self, mut point: DVec2) -> bool {
        if self.is_profile {
            point.x = point.x.abs();
        }
        let is_to_the_right = |[from, to]: &[DVec2; 2]| {
            (from.y > point.y) != (to.y > point.y)
                && point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y)
        };
        self.boundary().filter(is_to_the_right).count() % 2 == 1
    }

    fn boundary(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let count = self.points.len();
        (0..count - usize::from(self.is_profile))
            .map(move |index| [self.points[index], self.points[if index + 1 == count { 0 } else { index + 1 }]])
    }

    /// Checks and builds an outline. Each point comes with the index that a fault reports for it.
    fn checked(mut numbered: Vec<(usize, DVec2)>, is_profile: bool) -> Result<Self, OutlineFault> {
        numbered.dedup_by_key(|(_, point)| *point);
        if numbered.len() > 1 && numbered[0].1 == numbered[numbered.len() - 1].1 {
            numbered.pop();
        }
        let outline = Self { points: numbered.iter().map(|&(_, point)| point).collect(), is_profile };
        if outline.points.len() < 3 {
            return Err(OutlineFault::Flat);
        }
        let edges = outline.boundary().collect::<Vec<_>>();
        let first = outline.points[0];
        for (later, earlier) in
            (0..edges.len()).flat_map(|later| (0..later.saturating_sub(1)).map(move |earlier| (later, earlier)))
        {
            let are_neighbours = !is_profile && earlier == 0 && later + 1 == edges.len();
            if !are_neighbours && meet(edges[earlier], edges[later]) {
                return Err(OutlineFault::Crossing([numbered[earlier].0, numbered[later].0]));
            }
        }
        let area: f64 = edges.iter().map(|[from, to]| (from - first).perp_dot(to - first)).sum();
        if area.abs() < 1e-9 { Err(OutlineFault::Flat) } else { Ok(outline) }
    }
}

fn meet([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let straddles = |from: DVec2, to: DVec2, p: DVec2, q: DVec2| {
        (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) <= 0.0
    };
    a.min(b).cmple(c.max(d)).all() && c.min(d).cmple(a.max(b)).all() && straddles(a, b, c, d) && straddles(c, d, a, b)
}
