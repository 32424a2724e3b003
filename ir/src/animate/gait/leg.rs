//! Inverse kinematics for one leg, by damped least squares.
//!
//! Every moment is solved from the same starting bend, so the result has no history and a loop closes exactly.

use std::f64::consts::PI;

use glam::{DAffine3, DVec3};

use crate::rig::{Animation, Joint, JointKind, Rig};

const MOST_ITERATIONS: usize = 80;
/// How many voxels of distance one radian of tilt counts as, for a leg that has an ankle.
const LEVELLING: f64 = 8.0;

/// The sole's distance from its target along x, y and z, and its tilt towards x and z.
type Error = [f64; 5];

pub(super) struct Leg<'a> {
    pub(super) foot: usize,
    /// The middle of the sole at rest.
    pub(super) home: DVec3,
    /// Every joint from the root down to the foot, with its index.
    chain: Vec<(usize, &'a Joint)>,
    /// The places in the chain of the joints that are solved for.
    solved: Vec<usize>,
    sole: [DVec3; 4],
    /// The foot's own direction that is upright at rest.
    up: DVec3,
    levelling: f64,
    /// Values of the solved joints to start from.
    bend: Vec<f64>,
}

/// One solution.
#[derive(Clone)]
pub(super) struct Stance {
    /// The values of the solved joints.
    pub(super) values: Vec<f64>,
    pub(super) reached: DVec3,
    pub(super) shortfall: DVec3,
}

impl<'a> Leg<'a> {
    pub(super) fn new(
        rig: &'a Rig,
        foot: usize,
        joints: &[usize],
        sole: [DVec3; 4],
        rest: &DAffine3,
        forward: DVec3,
    ) -> Self {
        let (by_part, lineage) = (rig.joints_by_part(), rig.lineage(foot).collect::<Vec<_>>());
        let chain: Vec<_> =
            lineage.iter().rev().flat_map(|&part| &by_part[part]).map(|&joint| (joint, &rig.joints[joint])).collect();
        let solved: Vec<_> = (0..chain.len())
            .filter(|&place| joints.contains(&chain[place].0) && chain[place].1.kind != JointKind::Scale)
            .collect();
        let up = rest.inverse().transform_vector3(DVec3::Y);
        let mut leg =
            Self { foot, home: underside(&sole, rest), chain, solved, sole, up, levelling: 0.0, bend: Vec::new() };
        leg.levelling = if leg.has_ankle() { LEVELLING } else { 0.0 };
        leg.bend = leg.natural_bend(forward);
        leg
    }

    pub(super) fn joint_count(&self) -> usize {
        self.chain.len()
    }

    /// Each solved joint's place in a stance, and its index in the rig.
    pub(super) fn solved_joints(&self) -> impl Iterator<Item = (usize, usize)> {
        self.solved.iter().map(|&place| self.chain[place].0).enumerate()
    }

    /// The height from the sole to the highest joint.
    pub(super) fn height(&self) -> f64 {
        self.joints().map(|joint| joint.pivot.y - self.sole[0].y).fold(1.0, f64::max)
    }

    pub(super) fn joint_at_limit(&self, stance: &Stance) -> Option<&'a Joint> {
        self.joints()
            .zip(&stance.values)
            .find(|&(joint, &value)| joint.min < joint.max && (value <= joint.min || value >= joint.max))
            .map(|(joint, _)| joint)
    }

    /// The stance that brings the sole nearest to a point, while an animation moves the rest.
    pub(super) fn reach(&self, animation: &Animation, time_ms: f64, target: DVec3) -> Stance {
        self.solve(self.values_at(animation, time_ms), &self.bend, target)
    }

    /// Where the sole is with these values of the solved joints.
    pub(super) fn place(&self, animation: &Animation, time_ms: f64, solved: &[f64]) -> DVec3 {
        let mut values = self.values_at(animation, time_ms);
        self.solved.iter().zip(solved).for_each(|(&place, &value)| values[place] = value);
        underside(&self.sole, &self.matrix(0..values.len(), &values))
    }

    fn joints(&self) -> impl DoubleEndedIterator<Item = &'a Joint> {
        self.solved.iter().map(|&place| self.chain[place].1)
    }

    /// Whether the foot can be kept level. Placing it takes two joints in one plane, and levelling it takes a third.
    fn has_ankle(&self) -> bool {
        let turns = |joint: &&Joint| joint.kind == JointKind::Rotation;
        self.joints().filter(turns).filter(|joint| joint.part.index == Some(self.foot)).any(|ankle| {
            self.joints().filter(|joint| !turns(joint) || joint.direction().dot(ankle.direction()).abs() > 0.9).count()
                >= 3
        })
    }

    /// The bend to start solving from, found by lifting the foot a little. A straight leg could fold either way, so it
    /// starts with its knee forward, unless only the other way works.
    fn natural_bend(&self, forward: DVec3) -> Vec<f64> {
        let rest: Vec<_> = self.chain.iter().map(|(_, joint)| joint.rest).collect();
        let swings = |joint: &Joint| {
            if joint.kind == JointKind::Rotation {
                joint.right_handed_direction().dot(forward.cross(DVec3::Y))
            } else {
                0.0
            }
        };
        let hinges: Vec<_> = self.joints().filter(|joint| swings(joint).abs() > 0.7).collect();
        let end = hinges.get(2).map_or(self.sole.iter().sum::<DVec3>() / 4.0, |ankle| ankle.pivot);
        let sculpted = match hinges[..] {
            [hip, knee, ..] => (knee.pivot - hip.pivot).reject_from(end - hip.pivot).dot(forward),
            _ => 0.0,
        };
        let first = if sculpted < -0.3 { -1.0 } else { 1.0 };
        let [preferred, other] = [first, -first].map(|way| {
            let fold = |joint: &Joint| {
                let nth = hinges.iter().position(|hinge| std::ptr::eq(*hinge, joint));
                joint.clamp(
                    joint.rest + way * swings(joint) * nth.and_then(|nth| [0.3, -0.6, 0.3].get(nth)).unwrap_or(&0.0),
                )
            };
            self.solve(
                rest.clone(),
                &self.joints().map(fold).collect::<Vec<_>>(),
                self.home + DVec3::Y * self.height() / 8.0,
            )
        });
        if preferred.shortfall.length() <= other.shortfall.length() + 0.02 { preferred.values } else { other.values }
    }

    fn values_at(&self, animation: &Animation, time_ms: f64) -> Vec<f64> {
        let value = |&(index, joint): &(usize, &Joint)| {
            let track = animation.tracks.iter().find(|track| track.joint.index == Some(index));
            track.map_or(joint.rest, |track| animation.sample(track, time_ms))
        };
        self.chain.iter().map(value).collect()
    }

    fn matrix(&self, places: std::ops::Range<usize>, values: &[f64]) -> DAffine3 {
        places.fold(DAffine3::IDENTITY, |matrix, place| matrix * self.chain[place].1.matrix(values[place]))
    }

    fn solve(&self, mut values: Vec<f64>, start: &[f64], target: DVec3) -> Stance {
        self.solved.iter().zip(start).for_each(|(&place, &value)| values[place] = value);
        let top = self.solved.first().copied().unwrap_or(0);
        let body = self.matrix(0..top, &values);
        for _ in 0..MOST_ITERATIONS {
            let (error, mut effects) = self.linearise(body, top, &values, target);
            // A joint that is pressed against the end of its range is left out.
            for (effect, &place) in effects.iter_mut().zip(&self.solved) {
                let nudged = values[place] + 1e-9f64.copysign(dot(effect, &error));
                if limit(self.chain[place].1, nudged) != nudged {
                    *effect = [0.0; 5];
                }
            }
            let (pull, mut largest) = (damped(&effects, error), 0.0f64);
            for (effect, &place) in effects.iter().zip(&self.solved) {
                let before = values[place];
                values[place] = limit(self.chain[place].1, before + dot(effect, &pull));
                largest = largest.max((values[place] - before).abs());
            }
            if largest < 1e-6 {
                break;
            }
        }
        let reached = underside(&self.sole, &(body * self.matrix(top..values.len(), &values)));
        Stance {
            values: self.solved.iter().map(|&place| values[place]).collect(),
            reached,
            shortfall: target - reached,
        }
    }

    /// The error, and how each solved joint changes it.
    fn linearise(&self, mut matrix: DAffine3, top: usize, values: &[f64], target: DVec3) -> (Error, Vec<Error>) {
        let mut axes = Vec::with_capacity(self.solved.len());
        for (place, (_, joint)) in self.chain.iter().enumerate().skip(top) {
            matrix *= joint.matrix(values[place]);
            if self.solved.contains(&place) {
                axes.push((
                    joint.kind,
                    matrix.transform_point3(joint.pivot),
                    matrix.matrix3 * joint.right_handed_direction(),
                ));
            }
        }
        let (sole, up) = (underside(&self.sole, &matrix), (matrix.matrix3 * self.up).normalize());
        let both = |moved: DVec3, tilted: DVec3| {
            [moved.x, moved.y, moved.z, tilted.x * self.levelling, tilted.z * self.levelling]
        };
        let effect = |(kind, pivot, axis): (JointKind, DVec3, DVec3)| match kind {
            JointKind::Rotation => both(axis.normalize().cross(sole - pivot), axis.normalize().cross(up)),
            _ => both(axis, DVec3::ZERO),
        };
        (both(target - sole, -up), axes.into_iter().map(effect).collect())
    }
}

/// The point below the middle of a sole that is level with its lowest corner.
fn underside(sole: &[DVec3; 4], matrix: &DAffine3) -> DVec3 {
    let corners = sole.map(|corner| matrix.transform_point3(corner));
    (corners.iter().sum::<DVec3>() / 4.0).with_y(corners.iter().map(|corner| corner.y).fold(f64::INFINITY, f64::min))
}

/// Clamps a value to a joint's range, and a rotation also to within half a turn of its rest.
fn limit(joint: &Joint, value: f64) -> f64 {
    joint.clamp(if joint.kind == JointKind::Rotation { value.max(joint.rest - PI).min(joint.rest + PI) } else { value })
}

fn dot(a: &Error, b: &Error) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Solves (J·Jᵀ + λ·I)·x = error. The damping grows with the error, which keeps an unreachable target steady.
fn damped(effects: &[Error], mut error: Error) -> Error {
    let damping = dot(&error, &error) + 0.01;
    let mut rows: [Error; 5] = std::array::from_fn(|i| {
        std::array::from_fn(|j| {
            effects.iter().map(|effect| effect[i] * effect[j]).sum::<f64>() + if i == j { damping } else { 0.0 }
        })
    });
    // The matrix is positive definite, so no pivot is zero.
    for pivot in 0..5 {
        for row in (0..5).filter(|&row| row != pivot) {
            let factor = rows[row][pivot] / rows[pivot][pivot];
            rows[row] = std::array::from_fn(|column| rows[row][column] - factor * rows[pivot][column]);
            error[row] -= factor * error[pivot];
        }
    }
    std::array::from_fn(|i| error[i] / rows[i][i])
}
