//! The shape of a spring's chain: where each link ends, and what share of the swing it takes.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::animate::tree::Tree;
use crate::base::Order;
use crate::rig::{Joint, JointId, JointKind, PartId};

/// For some parts, a few points among which is the furthest in any direction.
pub(crate) type Outlines = FxHashMap<PartId, Vec<DVec3>>;

/// The joints from the roots down to a spring's, each after those above it.
pub(super) struct Chain<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) links: Vec<Link>,
}

pub(super) struct Node<'a> {
    pub(super) index: JointId,
    pub(super) joint: &'a Joint,
    pub(super) above: Option<usize>,
}

/// One of the spring's own joints. Its points are on its part, unposed.
pub(super) struct Link {
    pub(super) node: usize,
    pub(super) part: PartId,
    /// The far end of all that it carries.
    pub(super) tip: DVec3,
    /// The next link's pivot, or else the tip.
    pub(super) end: DVec3,
    /// The outline of what it carries and no later link does: the half nearer to its pivot, and the farther half.
    pub(super) halves: [Vec<DVec3>; 2],
    /// The shares of the links that bend the same way add up to 1, and bend the chain evenly.
    pub(super) share: f64,
    /// How many of those are above it, and how many there are.
    pub(super) rank: [f64; 2],
}

impl<'a> Chain<'a> {
    pub(super) fn new(tree: &Tree<'a>, joints: &[JointId], outlines: &Outlines) -> Self {
        let rig = tree.rig;
        let mut node_of = FxHashMap::default();
        let mut chain = Self { nodes: Vec::new(), links: Vec::new() };
        let mut joints: Vec<_> = joints.iter().filter_map(|&joint| Some((rig.joints[joint].part?, joint))).collect();
        joints.order_by_key(|&(part, joint)| (tree.rank(part), joint));
        for &(part, joint) in &joints {
            let mut above = None;
            for index in tree.path(part, None) {
                above = Some(*node_of.entry(index).or_insert_with(|| {
                    chain.nodes.push(Node { index, joint: &rig.joints[index], above });
                    chain.nodes.len() - 1
                }));
            }
            let is_sprung =
                |part: &PartId| joints.binary_search_by_key(&tree.rank(*part), |&(own, _)| tree.rank(own)).is_ok();
            let pivot = rig.joints[joint].pivot;
            let to_own = tree.rest[part].inverse();
            let here = |other: PartId, point: DVec3| to_own.transform_point3(tree.rest[other].transform_point3(point));
            let outline =
                |&other: &PartId| outlines.get(&other).into_iter().flatten().map(move |&point| here(other, point));
            let branch = tree.branch(part);
            let tip = far_end(pivot, &branch.iter().flat_map(outline).collect::<Vec<_>>());
            let later = joints.iter().filter(|&&(other, _)| other != part && tree.carries(part, other));
            let mut pivots = later.map(|&(other, joint)| here(other, rig.joints[joint].pivot));
            let end = pivots.find(|next| next.distance(pivot) > 0.5).unwrap_or(tip);
            let own =
                branch.iter().filter(|&&other| rig.lineage(other).find(is_sprung) == Some(part)).flat_map(outline);
            let (near, far) = own.partition(|point| point.distance(pivot) < point.distance(end));
            chain.links.push(Link {
                node: node_of[&joint],
                part,
                tip,
                end,
                halves: [near, far],
                share: 1.0,
                rank: [0.0, 1.0],
            });
        }
        chain.share_out(tree);
        chain
    }

    fn share_out(&mut self, tree: &Tree) {
        let joint = |link: &Link| self.nodes[link.node].joint;
        let lever = |link: &Link| {
            if joint(link).kind == JointKind::Rotation { link.tip.distance(joint(link).pivot).max(1.0) } else { 1.0 }
        };
        // Each link's nearest one above that bends the same way. Then the levers and links above it, and below it.
        let above = |(index, link): (usize, &Link)| {
            self.links[..index].iter().rposition(|other| {
                let is_alike = joint(other).kind == joint(link).kind
                    && joint(other).direction().dot(joint(link).direction()).abs() > 0.7;
                is_alike && tree.carries(other.part, link.part)
            })
        };
        let above: Vec<_> = self.links.iter().enumerate().map(above).collect();
        let own: Vec<_> = self.links.iter().map(|link| glam::DVec2::new(lever(link), 1.0)).collect();
        let [mut before, mut after] = [(); 2].map(|()| vec![glam::DVec2::ZERO; own.len()]);
        for (link, above) in above.iter().enumerate().filter_map(|(link, above)| Some((link, (*above)?))) {
            before[link] = before[above] + own[above];
        }
        for (link, above) in above.iter().enumerate().rev().filter_map(|(link, above)| Some((link, (*above)?))) {
            after[above] = after[above].max(after[link] + own[link]);
        }
        for (index, link) in self.links.iter_mut().enumerate() {
            let total = before[index] + own[index] + after[index];
            (link.share, link.rank) = (own[index].x / total.x, [before[index].y, total.y]);
        }
    }

    /// The links that can raise or lower the chain in some of its stiff poses. The others only swing it sideways, and
    /// would curl it up if gravity and the ground could use them.
    pub(super) fn lifters(&self, poses: &[Vec<f64>]) -> Vec<&Link> {
        let mut lifts = vec![false; self.links.len()];
        for frames in poses.iter().step_by(4).map(|values| self.frames(values)) {
            for (link, lifts) in self.links.iter().zip(&mut lifts) {
                let joint = self.nodes[link.node].joint;
                let upright = (frames[link.node].matrix3 * joint.direction()).normalize_or_zero().y.abs();
                *lifts |= joint.kind != JointKind::Rotation || upright < 0.8;
            }
        }
        self.links.iter().zip(lifts).filter_map(|(link, lifts)| lifts.then_some(link)).collect()
    }

    /// The frame that a node's joint acts in, given the frames after the nodes before it.
    pub(super) fn base(&self, frames: &[DAffine3], node: usize) -> DAffine3 {
        self.nodes[node].above.map_or(DAffine3::IDENTITY, |above| frames[above])
    }

    /// The frame after each node.
    pub(super) fn frames(&self, values: &[f64]) -> Vec<DAffine3> {
        let mut frames = Vec::with_capacity(values.len());
        for (index, (node, &value)) in self.nodes.iter().zip(values).enumerate() {
            frames.push(self.base(&frames, index) * node.joint.matrix(value));
        }
        frames
    }
}

/// The middle of the points that are nearly the furthest from a pivot.
fn far_end(pivot: DVec3, points: &[DVec3]) -> DVec3 {
    let furthest = points.iter().map(|point| point.distance(pivot)).fold(0.0, f64::max);
    let far = || points.iter().copied().filter(|point| point.distance(pivot) >= 0.85 * furthest);
    far().reduce(DVec3::min).zip(far().reduce(DVec3::max)).map_or(pivot, |(low, high)| low.midpoint(high))
}
