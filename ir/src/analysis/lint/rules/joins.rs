//! Which parts are joined at rest, and so must stay together.
//!
//! Many parts only lie against each other: the feathers of a wing, the plates of a skirt, a hand on a thigh. They are
//! free to part. Two parts that hang from others are joined only as the links of a linkage are.

use glam::DVec3;

use crate::analysis::contact::{Placing, Reach, Solid, Solids};
use crate::analysis::lint::stage::{Stage, between};
use crate::base::swap_sides;
use crate::geometry::point;
use crate::rig::{JointKind, PartId};

pub(super) struct Join<'a> {
    pub(super) parts: [PartId; 2],
    pub(super) by: By<'a>,
}

pub(super) enum By<'a> {
    /// The second holds a point of the first: its pivot, or the socket with this name.
    Holding(DVec3, Option<&'a str>),
    SharedCells,
    /// One hangs from the other, and they touch.
    Joint,
}

/// The parts at rest.
struct Rest<'a, 'b> {
    stage: &'b Stage<'a>,
    solids: &'b Solids<'b>,
}

impl<'a> Join<'a> {
    pub(super) fn between(stage: &Stage<'a>, solids: &Solids, pair: [PartId; 2]) -> Option<Self> {
        let rest = Rest { stage, solids };
        let parts @ [a, b] = stage.smaller_first(pair, |part| solids[part].count);
        if stage.tree.carries(a, b) || stage.tree.carries(b, a) {
            let is_joint = (rest.holder(a) == Some(b) || rest.holder(b) == Some(a)) && rest.touch(parts);
            return is_joint.then_some(Self { parts, by: By::Joint });
        }
        let by_socket = |parts @ [own, other]: [PartId; 2]| {
            let mut sockets = stage.model.rig().sockets.iter();
            let socket =
                sockets.find(|socket| socket.part == own && rest.holds(other, (own, socket.position), 0.01))?;
            Some(Self { parts, by: By::Holding(socket.position, Some(&socket.name)) })
        };
        let by_pivot = |parts @ [own, other]: [PartId; 2]| {
            let pivot = rest.loose_pivot(own).filter(|&pivot| rest.holds(other, (own, pivot), 0.01))?;
            Some(Self { parts, by: By::Holding(pivot, None) })
        };
        by_socket([a, b]).or_else(|| by_socket([b, a])).or_else(|| {
            let shared = || rest.is_pinned(parts).then_some(Self { parts, by: By::SharedCells });
            by_pivot([a, b]).or_else(|| by_pivot([b, a])).or_else(shared).filter(|_| !rest.fan_out(parts))
        })
    }
}

impl Rest<'_, '_> {
    /// The nearest ancestor that has voxels.
    fn holder(&self, part: PartId) -> Option<PartId> {
        self.stage.model.rig().lineage(part).skip(1).find(|&above| self.stage.bounds[above].is_some())
    }

    fn touch(&self, parts @ [own, other]: [PartId; 2]) -> bool {
        self.solids[own].touch(&self.solids[other], &Placing::of(&self.stage.tree.rest, parts), 0.1, None).is_some()
    }

    /// Whether a point of some part is within reach of this one.
    fn holds(&self, part: PartId, (carrier, at): (PartId, DVec3), reach: f64) -> bool {
        self.solids[part].distance_from(&Placing::of(&self.stage.tree.rest, [carrier, part]), at, reach).is_some()
    }

    /// A part's pivot, unless that is its hinge on the part that it hangs from.
    fn loose_pivot(&self, part: PartId) -> Option<DVec3> {
        let pivot = self.stage.model.rig().parts[part].pivot;
        let is_own = pivot != DVec3::ZERO && self.solids[part].distance(pivot, 2.0).is_some();
        let reach = if self.slides(part) { 0.01 } else { 1.0 };
        (is_own && self.holder(part).is_none_or(|above| !self.holds(above, (part, pivot), reach))).then_some(pivot)
    }

    fn slides(&self, part: PartId) -> bool {
        let joints = self.stage.tree.path(part, self.holder(part));
        joints.into_iter().any(|joint| self.stage.model.rig().joints[joint].kind == JointKind::Translation)
    }

    fn is_last(&self, part: PartId) -> bool {
        self.stage.tree.branch(part)[1..].iter().all(|&below| self.stage.bounds[below].is_none())
    }

    /// Whether the two are hinged on one carrier, or are twins, or either is one of a row on its carrier.
    fn fan_out(&self, [a, b]: [PartId; 2]) -> bool {
        let are_neighbours =
            |a: PartId, b: PartId| self.holder(a) == self.holder(b) && !self.slides(a) && !self.slides(b);
        let is_in_row = |part: PartId| {
            let is_alike = |other: PartId| {
                let [own, other] = [part, other].map(|part| self.solids[part].count);
                own <= 2 * other && other <= 2 * own
            };
            let family = self.holder(part).map_or(&[][..], |holder| self.stage.tree.branch(holder));
            let mut others =
                family.iter().copied().filter(|&other| other != part && self.stage.bounds[other].is_some());
            self.is_last(part)
                && others.any(|other| are_neighbours(part, other) && is_alike(other) && self.touch([part, other]))
        };
        are_neighbours(a, b) || swap_sides(self.stage.name(a)) == self.stage.name(b) || is_in_row(a) || is_in_row(b)
    }

    /// Whether one goes into the other with its whole thickness, or the two are last links that cross at a point.
    fn is_pinned(&self, parts @ [a, b]: [PartId; 2]) -> bool {
        let tree = &self.stage.tree;
        // Where two limbs meet inside the body that they hang from, each is joined to that and not to the other.
        let body = tree.shared_ancestor(a, b).filter(|&above| self.stage.bounds[above].is_some());
        let shared = |parts @ [own, other]: [PartId; 2]| {
            let to_other = between(&tree.rest, parts);
            let cells = self.solids[own].surface_in(&self.solids[other], &to_other);
            Vec::from_iter(cells.filter(|&cell| body.is_none_or(|body| !self.holds(body, (own, cell), 0.01))))
        };
        let is_sunk = |parts @ [own, other]: [PartId; 2], cells: &[DVec3]| {
            let to_other = between(&tree.rest, parts);
            let is_inside = |at: DVec3| self.solids[other].holds(to_other.transform_point3(at));
            cells.iter().any(|&cell| is_enclosed(&self.solids[own], cell, is_inside))
        };
        let cells = shared(parts);
        let is_point = || {
            let region = cells.iter().map(|&cell| Reach { low: cell, high: cell }).reduce(Reach::union);
            let width = |part: PartId| self.stage.bounds[part].map_or(0.0, |bounds| median(point(bounds.size())));
            region.is_some_and(|Reach { low, high }| (high - low).max_element() <= width(a).min(width(b)))
        };
        cells.len() > 1
            && (is_sunk(parts, &cells)
                || is_sunk([b, a], &shared([b, a]))
                || self.is_last(a) && self.is_last(b) && is_point())
    }
}

/// Whether a solid's cells through this one are all inside something, along two of its axes.
fn is_enclosed(solid: &Solid, cell: DVec3, is_inside: impl Fn(DVec3) -> bool) -> bool {
    let is_clear =
        |way: DVec3| (1..).map(|step| cell + way * f64::from(step)).take_while(|&at| solid.holds(at)).all(&is_inside);
    DVec3::AXES.into_iter().filter(|&axis| is_clear(axis) && is_clear(-axis)).count() >= 2
}

fn median(size: DVec3) -> f64 {
    size.element_sum() - size.min_element() - size.max_element()
}
