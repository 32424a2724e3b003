//! Keeps a spring's chain above the ground.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3};

use super::chain::{Chain, Link};
use crate::animate::constraint::Hold;
use crate::animate::solve::{Bond, Goal};
use crate::animate::tree::Tree;
use crate::base::{Order, Origin};
use crate::rig::{Joint, JointKind};

/// How far from hanging straight down the ground can lift a link.
const MOST_LIFT: f64 = 1.1 * FRAC_PI_2;

/// If any link dips below the ground in these poses, a hold for each that keeps it above.
pub(super) fn holds<'a>(
    chain: &Chain,
    tree: &Tree,
    poses: &[Vec<f64>],
    lifters: &[&Link],
    origin: &'a Origin,
) -> Vec<Hold<'a>> {
    let last_of_parts = || chain.links.chunk_by(|a, b| a.part == b.part).filter_map(<[Link]>::last);
    let floors: Vec<_> = last_of_parts().map(|link| floor_of(link, tree)).collect();
    let dips = |values: &Vec<f64>| {
        let frames = chain.frames(values);
        last_of_parts()
            .zip(&floors)
            .any(|(link, floor)| link.halves.iter().any(|half| lowest(half, &frames[link.node]) < floor - 0.02))
    };
    if !poses.iter().any(dips) {
        return Vec::new();
    }
    let hold = |(link, &floor): (&Link, &f64)| {
        let above = lifters.iter().filter(|other| tree.carries(other.part, link.part));
        let goals = link.halves.iter().map(|points| Goal::Above { points: points.clone(), floor }).collect();
        let joints = above.map(|link| chain.nodes[link.node].index).collect();
        let bond = Bond::new(tree.paths_between(link.part, None), goals);
        Hold { constraint: None, joints, bond, origin, is_levelled: false }
    };
    last_of_parts().zip(&floors).map(hold).filter(|hold| !hold.joints.is_empty()).collect()
}

/// Lays one pose of a long chain on the ground, in one pass from the top (Müller's "follow the leader", 2012). Each link
/// points as it did in space, whatever was done to those above, and is then lifted as far as it must be.
pub(super) fn lay_on(chain: &Chain, tree: &Tree, lifters: &[&Link], pose: &mut [f64]) {
    let free = chain.frames(pose);
    let mut links = lifters.to_vec();
    links.order_by_key(|link| std::cmp::Reverse(link.node));
    let mut frames = Vec::with_capacity(pose.len());
    for (index, node) in chain.nodes.iter().enumerate() {
        let base = chain.base(&frames, index);
        if let Some(link) = links.pop_if(|link| link.node == index).filter(|_| node.joint.kind == JointKind::Rotation) {
            let frame = base * node.joint.matrix(pose[index]);
            let axis = (frame.matrix3 * node.joint.right_handed_direction()).normalize_or_zero();
            let arm = |frame: &DAffine3| (frame.matrix3 * (link.end - node.joint.pivot)).reject_from_normalized(axis);
            let wanted = node.joint.clamp(pose[index] + angle_about(axis, arm(&frame), arm(&free[index])));
            let hanging = wanted + angle_about(axis, arm(&free[index]), DVec3::NEG_Y.reject_from_normalized(axis));
            pose[index] = lifted(node.joint, &base, &link.halves[1], floor_of(link, tree), [wanted, hanging, wanted]);
        }
        frames.push(base * node.joint.matrix(pose[index]));
    }
}

/// The value nearest to `wanted` that keeps some points above a floor. It lifts them away from the value at which they
/// would be `hanging` straight down, on the side where `start` is.
pub(super) fn lifted(
    joint: &Joint,
    base: &DAffine3,
    points: &[DVec3],
    floor: f64,
    [wanted, hanging, start]: [f64; 3],
) -> f64 {
    let is_clear = |value: f64| lowest(points, &(*base * joint.matrix(value))) >= floor;
    let axis = ((*base * joint.matrix(start)).matrix3 * joint.right_handed_direction()).normalize_or_zero();
    if axis.y.abs() > 0.8 || is_clear(wanted) {
        return wanted;
    }
    let to_down = hanging - start;
    let mut ends = [wanted, hanging - to_down.abs().max(MOST_LIFT).copysign(to_down)];
    for _ in 0..14 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(is_clear(middle))] = middle;
    }
    ends[1]
}

pub(super) fn angle_about(axis: DVec3, from: DVec3, to: DVec3) -> f64 {
    libm::atan2(from.cross(to).dot(axis), from.dot(to))
}

/// A link that rests below the ground may stay as low as that. One that grows from the ground, as a reed does, could not
/// lean at all unless its foot may sink.
fn floor_of(link: &Link, tree: &Tree) -> f64 {
    let rest = &tree.rest[link.part];
    let [root, end] = [tree.rig.parts[link.part].pivot, link.end].map(|point| rest.transform_point3(point));
    let is_rooted = root.y <= 1.0 && end.y - root.y > 0.7 * end.distance(root);
    let sinking = if is_rooted { (end.y - root.y) / 2.0 } else { 0.0 };
    link.halves.iter().map(|half| lowest(half, rest)).fold(0.0, f64::min) - sinking
}

fn lowest(points: &[DVec3], matrix: &DAffine3) -> f64 {
    points.iter().map(|&point| matrix.transform_point3(point).y).fold(f64::INFINITY, f64::min)
}
