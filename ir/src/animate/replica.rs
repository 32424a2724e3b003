//! The keys that move parts exactly as the bones that they were made from.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};
use rayon::prelude::*;

use super::sampling::Samples;
use super::skeleton::{BoneClip, Skeleton, rotation_in};
use crate::base::{Choice, Origin, prefix};
use crate::geometry::{Axis, turn};
use crate::rig::{Drive, Joint, JointDraft, JointKind, Keyframe};

const STEP_MS: usize = 12;
/// How far one joint's keys may take a point from its true path, in voxels. A limb has a dozen joints or more.
const TOLERANCE: f64 = 0.04;
/// The orders of a part's three turns. The first three go by the middle axis, which is the one that can lock.
const ORDERS: [([Axis; 3], EulerRot); 6] = [
    ([Axis::Y, Axis::X, Axis::Z], EulerRot::YXZ),
    ([Axis::X, Axis::Y, Axis::Z], EulerRot::XYZ),
    ([Axis::X, Axis::Z, Axis::Y], EulerRot::XZY),
    ([Axis::Z, Axis::X, Axis::Y], EulerRot::ZXY),
    ([Axis::Z, Axis::Y, Axis::X], EulerRot::ZYX),
    ([Axis::Y, Axis::Z, Axis::X], EulerRot::YZX),
];

/// A part, and the bone that it follows.
pub(crate) struct Limb {
    bone: usize,
    /// An earlier limb.
    parent: Option<usize>,
    pivot: DVec3,
    /// Undoes the bone's rest, from cells.
    unposed: DAffine3,
    /// The bone's own axes at rest, which it stretches along. Each is nearest to the same one of ours.
    axes: DMat3,
    /// How far from the pivot its voxels and its descendants' reach.
    lever: f64,
    /// An index into `ORDERS`.
    order: usize,
}

/// How a part has moved from its parent: a slide, then a turn and a scale about its pivot.
#[derive(Clone, Copy)]
struct Shift {
    slide: DVec3,
    turn: DMat3,
    scale: DVec3,
}

pub(crate) struct Replica<'a> {
    skeleton: &'a Skeleton,
    to_cells: DAffine3,
    rest: Vec<DAffine3>,
    pub(crate) limbs: Vec<Limb>,
}

/// The keys of a part's three slides, three turns and three scales. A list is empty if that joint stays at rest.
type LimbKeys = [Vec<Keyframe>; 9];

/// The same three lines, in the order and sense that is nearest to x, y and z.
fn nearest_upright(axes: DMat3) -> DMat3 {
    let arranged = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].map(|order: [usize; 3]| {
        let [x, y, z] = [0, 1, 2].map(|nth| axes.col(order[nth]) * axes.col(order[nth])[nth].signum());
        DMat3::from_cols(x, y, z)
    });
    let nearest = arranged.into_iter().max_by(|a, b| a.diagonal().element_sum().total_cmp(&b.diagonal().element_sum()));
    nearest.filter(|axes| !axes.abs_diff_eq(DMat3::IDENTITY, 1e-3)).unwrap_or(DMat3::IDENTITY)
}

impl<'a> Replica<'a> {
    /// `to_cells` takes the file's space to ours.
    pub(crate) fn new(skeleton: &'a Skeleton, to_cells: DAffine3) -> Self {
        Self { skeleton, to_cells, rest: skeleton.rest_pose(), limbs: Vec::new() }
    }

    /// About how many times it poses the skeleton for a clip.
    pub(crate) fn moments(clip: &BoneClip) -> u64 {
        let keys = clip.channels.iter().map(|channel| channel.times_ms.len() as u64);
        u64::from(clip.period_ms()) / STEP_MS as u64 + keys.sum::<u64>().min(clip.period_ms().into())
    }

    /// `corners` are those of the box around the part's voxels, from its pivot.
    pub(crate) fn add_limb(&mut self, bone: usize, parent: Option<usize>, corners: &[DVec3]) {
        let rest = self.to_cells * self.rest[bone];
        let pivot = rest.translation;
        let unposed = Some(rest.inverse()).filter(DAffine3::is_finite).unwrap_or(self.to_cells.inverse());
        // A limb seldom twists by a quarter turn, so its length is the safest middle axis.
        let order = Axis::nearest(corners.iter().sum()).index();
        let axes = nearest_upright(rotation_in(&self.rest[bone].matrix3).unwrap_or(DMat3::IDENTITY));
        self.limbs.push(Limb { bone, parent, pivot, unposed, axes, lever: 4.0, order });
        let mut above = Some(self.limbs.len() - 1);
        while let Some(limb) = above.map(|index| &mut self.limbs[index]) {
            let reaches = corners.iter().map(|&corner| (pivot + corner).distance(limb.pivot));
            (limb.lever, above) = (reaches.fold(limb.lever, f64::max), limb.parent);
        }
    }

    /// Each part's matrix.
    fn pose(&self, clip: &BoneClip, time_ms: u32) -> Vec<DAffine3> {
        let bones = self.skeleton.pose(&clip.channels, time_ms.into());
        self.limbs.iter().map(|limb| self.to_cells * bones[limb.bone] * limb.unposed).collect()
    }

    /// A child is measured from what its parent's joints can really do, so a stretch that they cannot follow moves no pivot.
    fn shifts(&self, clip: &BoneClip, time_ms: u32) -> Vec<Shift> {
        let mut pose = self.pose(clip, time_ms);
        let mut shifts = Vec::with_capacity(self.limbs.len());
        for (part, limb) in self.limbs.iter().enumerate() {
            let above = limb.parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]);
            let own = above.inverse() * pose[part];
            let axes = own.matrix3 * limb.axes;
            let back = limb.axes.transpose();
            let turn = rotation_in(&axes).map_or(DMat3::IDENTITY, |turn| turn * back);
            let scale = DVec3::from([0, 1, 2].map(|axis| Joint::factors(None, axes.col(axis).length()).x));
            let scale = if scale.max_element() - scale.min_element() < 1e-3 { DVec3::splat(scale.x) } else { scale };
            let slide = Some(own.transform_point3(limb.pivot) - limb.pivot).filter(|slide| slide.length() < 1e9);
            let slide = slide.unwrap_or_default();
            let linear = turn * limb.axes * DMat3::from_diagonal(scale) * back;
            pose[part] = above * DAffine3::from_mat3_translation(linear, limb.pivot + slide - linear * limb.pivot);
            shifts.push(Shift { slide, turn, scale });
        }
        shifts
    }

    /// Gives each part the order of turns that stays furthest from locking.
    pub(crate) fn choose_orders(&mut self) {
        const SURVEY_MS: usize = 50;
        let survey = |clip: &BoneClip| {
            let mut strains = vec![[0.0; 3]; self.limbs.len()];
            for time in (0..=clip.period_ms()).step_by(SURVEY_MS) {
                for (strains, shift) in strains.iter_mut().zip(self.shifts(clip, time)) {
                    for (strain, ([outer, _, inner], _)) in strains.iter_mut().zip(ORDERS) {
                        *strain += 1.0 / (1.001 - (shift.turn * inner.unit()).dot(outer.unit()).abs());
                    }
                }
            }
            strains
        };
        let strains: Vec<_> = self.skeleton.clips.par_iter().map(survey).collect();
        for (part, limb) in self.limbs.iter_mut().enumerate() {
            let total = |order: &usize| strains.iter().map(|clip| clip[part][*order]).sum::<f64>();
            limb.order = [limb.order, 0, 1, 2].into_iter().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(0);
        }
    }

    pub(crate) fn keys(&self, clip: &BoneClip) -> Vec<LimbKeys> {
        /// The most that a joint turns from one moment to the next, in radians.
        const WIDEST_TURN: f64 = 0.15;
        let moments = clip.moments(STEP_MS);
        let jumps = clip.jumps().collect::<BTreeSet<_>>();
        let mut known: BTreeMap<_, _> = moments.iter().map(|&time| (time, self.shifts(clip, time))).collect();
        let of_limb = |(part, limb): (usize, &Limb)| {
            let mut times = Vec::new();
            let mut rows = Vec::<[f64; 9]>::new();
            let mut waiting = moments.clone();
            waiting.reverse();
            while let Some(time) = waiting.pop() {
                let shift = known.entry(time).or_insert_with(|| self.shifts(clip, time))[part];
                let row = limb.values(&shift, rows.last());
                let is_wide =
                    rows.last().is_some_and(|last| (3..6).any(|nth| (row[nth] - last[nth]).abs() > WIDEST_TURN));
                match times.last().copied().filter(|&last| is_wide && time - last > 1) {
                    Some(last) => waiting.extend([time, time.midpoint(last)]),
                    None => drop((times.push(time), rows.push(row))),
                }
            }
            std::array::from_fn(|nth| {
                let values: Vec<_> = rows.iter().map(|row| row[nth]).collect();
                limb.fit(nth, &Samples { times: &times, values: &values, jumps: &jumps })
            })
        };
        self.limbs.iter().enumerate().map(of_limb).collect()
    }
}

impl Limb {
    /// Takes the order of turns that has these axes in this order.
    pub(crate) fn turn_about(&mut self, axes: &[Axis]) {
        let has_them = |order: &usize| ORDERS[*order].0.iter().filter(|axis| axes.contains(axis)).eq(axes);
        self.order = (0..ORDERS.len()).find(has_them).unwrap_or(self.order);
    }

    /// The `nth` of the joints that `LimbKeys` lists.
    pub(crate) fn joint(&self, nth: usize, part: &str, is_even: bool) -> JointDraft {
        let (kind, axis, word) = match nth / 3 {
            0 => (JointKind::Translation, Axis::ALL[nth], "_slide"),
            1 => (JointKind::Rotation, ORDERS[self.order].0[nth % 3], ""),
            _ => (JointKind::Scale, Axis::ALL[nth % 3], "_scale"),
        };
        let is_uniform = is_even && kind == JointKind::Scale;
        let name = format!("{}{word}{}", prefix(part), if is_uniform { String::new() } else { format!("_{axis}") });
        let along = self.axes.col(axis.index());
        let is_askew = kind == JointKind::Scale && !is_uniform && !along.abs_diff_eq(axis.unit(), 1e-3);
        JointDraft {
            is_uniform,
            tilt: is_askew.then(|| DMat3::from_quat(DQuat::from_rotation_arc(axis.unit(), along))),
            drive: Drive::Auto,
            ..JointDraft::new(name, part.into(), kind, axis, Origin::default())
        }
    }

    /// Of the angles that give the turn, it takes those nearest to the last.
    fn values(&self, shift: &Shift, last: Option<&[f64; 9]>) -> [f64; 9] {
        let (axes, order) = ORDERS[self.order];
        let (outer, middle, inner) = shift.turn.to_euler(order);
        let before = last.map_or(DVec3::ZERO, |last| DVec3::from_slice(&last[3..]));
        let signs = DVec3::from(axes.map(|axis| turn(axis, 1.0).to_euler(order)).map(|(a, b, c)| (a + b + c).signum()));
        let [one, other] = [[outer, middle, inner], [outer + PI, PI - middle, inner + PI]].map(|angles| {
            let angles = DVec3::from(angles) * signs;
            angles + ((before - angles) / TAU).round() * TAU
        });
        let angles = if one.distance_squared(before) <= other.distance_squared(before) { one } else { other };
        std::array::from_fn(|nth| [shift.slide, angles, shift.scale][nth / 3][nth % 3])
    }

    /// Keys with few digits, so that a person can read them.
    fn fit(&self, nth: usize, samples: &Samples) -> Vec<Keyframe> {
        let joint = self.joint(nth, "", false).into_joint(None, self.pivot);
        let tolerance = if joint.kind == JointKind::Translation { TOLERANCE } else { TOLERANCE / self.lever };
        // A turn has room enough, unless it goes past half a turn.
        let is_bound = joint.kind != JointKind::Rotation || samples.values.iter().any(|angle| angle.abs() > PI);
        let fit = if is_bound { Samples::fit_with_crests } else { Samples::fit };
        let mut keys = fit(samples, &joint, tolerance, &joint.origin);
        let steps = libm::pow(10.0, libm::log10(2.0 / tolerance).ceil());
        let round = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
        for key in &mut keys {
            key.value = round(key.value, steps);
            // Many whole radians would be taken for degrees without their unit.
            if joint.kind == JointKind::Rotation && key.value.abs() > TAU && key.value.fract() == 0.0 {
                key.value = round(key.value + 1.0 / steps, steps);
            }
            for handle in [&mut key.out_handle, &mut key.in_handle].into_iter().flatten() {
                *handle = [round(handle[0], 100.0), round(handle[1], steps)];
            }
        }
        if matches!(&keys[..], [only] if (only.value - joint.rest).abs() <= tolerance / 2.0) {
            Vec::new()
        } else {
            keys
        }
    }
}
