//! Springs: chains that trail, overshoot and settle behind the motion above them.
//!
//! The chain's tip is one damped oscillator, which follows where the tip would be if the chain were stiff. The links
//! share the difference, each a little later than the one above, so a long chain waves and never flails.

mod chain;
mod ground;
mod oscillator;

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3};

pub(crate) use self::chain::Outlines;
use self::chain::{Chain, Link};
use self::ground::{angle_about, lifted};
pub(super) use self::oscillator::Oscillator;
use super::constraint;
use super::life::Air;
use super::sampling::{Moments, Samples, interpolated};
use super::tracks::Tracks;
use super::tree::Tree;
use crate::base::{Budget, Diagnostic, Order, Origin};
use crate::rig::{Joint, JointId, JointKind};

/// The solver keeps a chain off the ground most smoothly, but its cost grows with the cube of the length.
const MOST_SOLVED_LINKS: usize = 16;

#[derive(Clone, Debug)]
pub struct Spring {
    pub joints: Vec<JointId>,
    /// Swings in a second, if it were not damped.
    pub frequency: f64,
    /// At 1 it just fails to overshoot.
    pub damping: f64,
    /// How strongly it is pulled down.
    pub gravity: f64,
    /// The index of the animation. By default it acts in all.
    pub animation: Option<usize>,
    pub origin: Origin,
}

/// What one link follows, as its move in each step.
#[derive(Clone, Default)]
struct Drive {
    /// The turning of what is above it, and the travel of its pivot, both in the joint's own unit.
    turned: Vec<f64>,
    carried: Vec<f64>,
    /// Its own keys, with its sag. This one is a value for each time.
    target: Vec<f64>,
}

impl Spring {
    /// Keys `joints`, which are those of its own that no other spring has taken over.
    pub(super) fn key<'a>(
        &'a self,
        joints: &[JointId],
        (tree, outlines, air): (&Tree<'a>, &Outlines, &Air),
        tracks: &mut Tracks<'a>,
        budget: &mut Budget,
    ) -> Result<(), Diagnostic> {
        budget.spend(joints.len().pow(2) as u64 * 10)?;
        let chain = Chain::new(tree, joints, outlines);
        let all: Vec<_> = chain.nodes.iter().map(|node| node.index).collect();
        let wanted = Moments { times: Vec::from_iter((!air.is_still()).then_some(0)), ..Moments::default() };
        let Moments { times, jumps } = tracks.moments(&all, (30.0 / self.frequency).clamp(1.0, 10.0), wanted)?;
        budget.spend((times.len() * (3 * all.len() + 8 * joints.len())) as u64)?;
        let mut poses: Vec<Vec<_>> =
            times.iter().map(|&time| all.iter().map(|&joint| tracks.value(joint, time.into())).collect()).collect();
        let oscillator = Oscillator::new(self.frequency, self.damping, &times, tracks.loops());
        let lifters = chain.lifters(&poses);
        let winds = Vec::from_iter(times.iter().map(|&time| air.at(time.into())));
        for (link, drive) in chain.links.iter().zip(self.drives(&chain, &poses, &lifters, &winds)) {
            let values =
                self.response(link, chain.nodes[link.node].joint, &drive, &oscillator, (&times, tracks.loops()));
            poses.iter_mut().zip(&values).for_each(|(pose, value)| pose[link.node] = *value);
        }
        let is_long = lifters.len() > MOST_SOLVED_LINKS;
        if is_long {
            budget.spend((times.len() * 16 * lifters.len()) as u64)?;
            poses.iter_mut().for_each(|pose| ground::lay_on(&chain, tree, &lifters, pose));
        }
        for link in &chain.links {
            let node = &chain.nodes[link.node];
            let values: Vec<_> = poses.iter().map(|pose| pose[link.node]).collect();
            let lever = if node.joint.kind == JointKind::Rotation {
                link.tip.distance(node.joint.pivot).max(16.0)
            } else {
                1.0
            };
            let samples = Samples { times: &times, values: &values, jumps: &jumps };
            let keys = samples.fit(node.joint, 0.05 / lever / link.rank[1].sqrt(), &self.origin);
            tracks.set_unless_resting(node.index, keys);
        }
        let holds = if is_long { Vec::new() } else { ground::holds(&chain, tree, &poses, &lifters, &self.origin) };
        constraint::solve(&Vec::from_iter(&holds), tracks, budget).map(drop)
    }

    fn drives(&self, chain: &Chain, poses: &[Vec<f64>], lifters: &[&Link], winds: &[DVec3]) -> Vec<Drive> {
        let mut drives = vec![Drive::default(); chain.links.len()];
        let mut last = Vec::new();
        for (values, &wind) in poses.iter().zip(winds) {
            let frames = chain.frames(values);
            let hanging = self.hanging(chain, values, lifters);
            for (link, drive) in chain.links.iter().zip(&mut drives) {
                let joint = chain.nodes[link.node].joint;
                drive.target.push(joint.clamp(hanging[link.node] + self.blown(link, joint, &frames[link.node], wind)));
                if !last.is_empty() {
                    let before = chain.base(&last, link.node) * joint.matrix(values[link.node]);
                    let [turned, carried] = moved_from_above(joint, link.tip, [&before, &frames[link.node]]);
                    drive.turned.push(turned);
                    drive.carried.push(carried);
                }
            }
            last = frames;
        }
        drives
    }

    fn response(
        &self,
        link: &Link,
        joint: &Joint,
        drive: &Drive,
        oscillator: &Oscillator,
        (times, loops): (&[u32], bool),
    ) -> Vec<f64> {
        /// How long a wave takes to run down the chain, in radians of the spring's swing.
        const WAVE: f64 = 1.5;
        let [turned, carried] = [&drive.turned, &drive.carried].map(|moves| oscillator.offsets(moves));
        let bend = |(turned, carried): (&f64, &f64)| {
            if joint.kind != JointKind::Rotation {
                return link.share * carried;
            }
            // However hard it is shaken, a chain folds back no further than about a right angle.
            let most = 2.0 / (link.rank[1] + 1.0);
            let beyond = turned - turned.clamp(-FRAC_PI_2, FRAC_PI_2);
            link.share * (turned - beyond + libm::atan(beyond) / 2.0) + most * libm::atan(link.share * carried / most)
        };
        let bends: Vec<_> = turned.iter().zip(&carried).map(bend).collect();
        let own = oscillator.offsets(&drive.target.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>());
        let delay_ms = 1000.0 * WAVE * link.rank[0] / link.rank[1] / (std::f64::consts::TAU * self.frequency);
        let period = f64::from(times[times.len() - 1]).max(1.0);
        let value = |(at, &time): (usize, &u32)| {
            let then = f64::from(time) - delay_ms;
            let bend = interpolated(times, &bends, if loops { then.rem_euclid(period) } else { then });
            joint.clamp(drive.target[at] + own[at] + bend)
        };
        times.iter().enumerate().map(value).collect()
    }

    /// How far a wind bends a link. A stiffer spring gives less.
    fn blown(&self, link: &Link, joint: &Joint, frame: &DAffine3, wind: DVec3) -> f64 {
        let axis = (frame.matrix3 * joint.right_handed_direction()).normalize_or_zero();
        let arm = (frame.matrix3 * (link.tip - joint.pivot)).normalize_or_zero();
        let push = wind * (2.0 / self.frequency).min(2.0) / link.rank[1];
        if joint.kind == JointKind::Rotation { libm::atan(axis.dot(arm.cross(push))) } else { axis.dot(push) }
    }

    /// The values with each link sagging from the one above, as far as the ground lets it.
    fn hanging(&self, chain: &Chain, values: &[f64], lifters: &[&Link]) -> Vec<f64> {
        let mut values = values.to_vec();
        let mut frames = Vec::new();
        let mut links = lifters.to_vec();
        links.order_by_key(|link| std::cmp::Reverse(link.node));
        for (index, node) in chain.nodes.iter().enumerate().filter(|_| self.gravity > 0.0) {
            let base = chain.base(&frames, index);
            if let Some(link) = links.pop_if(|link| link.node == index) {
                values[index] = self.sagged(link, node.joint, &base, node.joint.clamp(values[index]));
            }
            frames.push(base * node.joint.matrix(values[index]));
        }
        values
    }

    fn sagged(&self, link: &Link, joint: &Joint, base: &DAffine3, value: f64) -> f64 {
        let frame = *base * joint.matrix(value);
        let axis = (frame.matrix3 * joint.right_handed_direction()).normalize_or_zero();
        let weight = 2.0 * self.gravity / link.rank[1];
        if joint.kind != JointKind::Rotation {
            return value - weight * axis.y;
        }
        let arm = (frame.matrix3 * (link.end - joint.pivot)).normalize_or_zero().reject_from_normalized(axis);
        // A joint that twists its part along its length has no lever for weight to act on.
        if arm.length() < 0.1 {
            return value;
        }
        let down = DVec3::NEG_Y.reject_from_normalized(axis) * weight;
        let sagged = joint.clamp(value + angle_about(axis, arm, arm + down * arm.length()));
        let hanging = value + angle_about(axis, arm, down);
        lifted(joint, base, &link.halves[1], 0.0, [sagged, hanging, value])
    }
}

/// How far a joint's tip is moved between two frames, in the joint's unit: by their turning, and by their travel.
fn moved_from_above(joint: &Joint, tip: DVec3, frames: [&DAffine3; 2]) -> [f64; 2] {
    let direction = joint.right_handed_direction();
    let axis = (frames[1].matrix3 * direction).normalize_or_zero();
    let travel = frames[1].transform_point3(joint.pivot) - frames[0].transform_point3(joint.pivot);
    if joint.kind != JointKind::Rotation {
        return [0.0, travel.dot(axis)];
    }
    // A joint that twists its part along its length has no lever for travel to act on.
    let twists = (tip - joint.pivot).reject_from(direction).length() < (0.3 * tip.distance(joint.pivot)).max(0.5);
    let arm = if twists { direction.any_orthonormal_vector() } else { tip - joint.pivot };
    let [before, after] = frames.map(|frame| (frame.matrix3 * arm).reject_from_normalized(axis));
    let carried = if twists { 0.0 } else { axis.cross(after).dot(travel) / after.length_squared().max(0.25) };
    [angle_about(axis, before, after), carried]
}
