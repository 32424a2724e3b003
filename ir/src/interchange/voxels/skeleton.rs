//! What `.kfa` and `.rkc` rigs have in common: bones with their own frames, and clips that are lists of poses.
//!
//! Our parts share the model's coordinates. So each bone's voxels are put where it rests, and its joints take it from
//! there. Everything here is in our axes.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DQuat, DVec3};
use roxlap_formats::kfa::{Hinge, Point3, Seq};
use rustc_hash::FxHashSet;

use super::draft::{Clip, Draft, Placed};
use super::kv6;
use crate::animate::tidy;
use crate::base::{Choice, Code, Diagnostic, Order, Origin, limits};
use crate::geometry::Axis;
use crate::rig::{Animation, Drive, Flip, Interp, JointDraft, JointKind, Keyframe, PartId};

pub(super) const TO_OURS: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);
/// The limit on bones × poses in one file.
const MOST_POSES: usize = 1_000_000;

pub(super) struct Bone {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
    /// From its frame to its parent's, at rest.
    pub(super) rest: DAffine3,
    /// The point that it turns about, in its parent's frame.
    pub(super) anchor: DVec3,
    /// For a hinge, its right-handed axis in its parent's frame, and its range if it has one.
    pub(super) hinge: Option<(DVec3, Option<[f64; 2]>)>,
    /// Whether it is fixed to its parent, so that its voxels join the parent's part.
    pub(super) is_rigid: bool,
    /// Its voxels, in its own frame.
    pub(super) voxels: Vec<Placed>,
    /// Frames that it shows in turn besides those voxels, each with how long; and whether they loop.
    pub(super) flipbook: Option<(Vec<(Placed, u32)>, bool)>,
}

/// When each pose of a clip is reached.
pub(super) struct Timeline {
    pub(super) name: String,
    /// The time, and the index of the pose.
    moments: Vec<(u32, usize)>,
    loops: bool,
}

impl Timeline {
    /// The clips in a sequence. Each ends at a jump: to itself, which holds the pose, or back, which loops. Those after
    /// the first get a number after their name.
    pub(super) fn all_in(name: &str, sequence: &[Seq], poses: usize, draft: &mut Draft) -> Vec<Self> {
        let mut timelines = Vec::new();
        let mut first = 0;
        for stretch in sequence.split_inclusive(|entry| entry.frm < 0) {
            let last = first + stretch.len() - 1;
            let start = stretch[0].tim;
            let jump = usize::try_from(!sequence[last].frm).ok().filter(|&target| target != last);
            let closing =
                jump.and_then(|target| sequence.get(target)).map(|target| target.frm).filter(|&pose| pose >= 0);
            let moment = |entry: &Seq| {
                let pose = usize::try_from(if entry.frm >= 0 { entry.frm } else { closing? })
                    .ok()
                    .filter(|&pose| pose < poses)?;
                Some((u32::try_from(i64::from(entry.tim) - i64::from(start)).ok()?, pose))
            };
            let mut moments: Vec<_> = stretch.iter().filter_map(moment).collect();
            moments.order_by_key(|moment| moment.0);
            moments.dedup_by_key(|moment| moment.0);
            if stretch[0].frm >= 0 && !moments.is_empty() {
                let name = if timelines.is_empty() { name.into() } else { format!("{name}_{}", timelines.len() + 1) };
                if closing.is_some() && jump != Some(first) {
                    draft.warn(&format!(
                        "`{name}` jumps to somewhere other than its own start, and here it repeats whole"
                    ));
                }
                timelines.push(Self { name, moments, loops: closing.is_some() });
            }
            first = last + 1;
        }
        let played: FxHashSet<_> =
            timelines.iter().flat_map(|timeline| &timeline.moments).map(|moment| moment.1).collect();
        // A file without a clip still has one pose, which is its rest.
        if played.len() < poses && poses > 1 {
            draft.warn(&format!(
                "no sequence plays {} of its {poses} poses, so those are left out",
                poses - played.len()
            ));
        }
        timelines
    }
}

/// The times at which an animation is written, about 30 a second, and the sequence that plays them.
pub(super) fn sample_times(animation: &Animation) -> Result<(Vec<f64>, Vec<Seq>), Diagnostic> {
    const LONGEST_MS: f64 = 600_000.0;
    let length = animation.length_ms().max(1.0);
    if length > LONGEST_MS {
        return Err(limits::exceeded(&format!("`{}` is too long to write as poses", animation.name), "10 minutes"));
    }
    let steps = (length * 0.03).ceil() as i32;
    let time = |step: i32| (length * f64::from(step) / f64::from(steps)).round();
    let count = steps + i32::from(!animation.playback.looping);
    let end = if animation.playback.looping {
        Seq { tim: length as i32, frm: !0 }
    } else {
        Seq { tim: length as i32 + 1, frm: !count }
    };
    Ok((
        (0..count).map(time).collect(),
        (0..count).map(|step| Seq { tim: time(step) as i32, frm: step }).chain([end]).collect(),
    ))
}

pub(super) fn here(Point3 { x, y, z }: Point3) -> DVec3 {
    TO_OURS * DVec3::new(x.into(), y.into(), z.into())
}

pub(super) fn there(vector: DVec3) -> Point3 {
    let [x, y, z] = (TO_OURS.transpose() * vector + 0.0).as_vec3().to_array();
    Point3 { x, y, z }
}

/// The rotation that takes the frame around a hinge's second axis to the one around its first. As in Voxlap, each frame
/// is completed by crossing its axis with the coordinate axis of that axis's smallest component.
pub(super) fn alignment(hinge: &Hinge) -> DMat3 {
    let [first, second] = hinge.v.map(|Point3 { x, y, z }| {
        let along = DVec3::new(x.into(), y.into(), z.into()).normalize_or(DVec3::Z);
        let size = along.abs();
        let least = if size.x < size.y && size.x < size.z {
            DVec3::X
        } else if size.y < size.z {
            DVec3::Y
        } else {
            DVec3::Z
        };
        let across = along.cross(least).normalize();
        TO_OURS * DMat3::from_cols(along, across, along.cross(across))
    });
    first * second.transpose()
}

/// Refuses to write hinges that could not be read back.
pub(super) fn check_reach<'a>(hinges: impl Iterator<Item = &'a Hinge>) -> Result<(), Diagnostic> {
    kv6::check_reach(hinges.flat_map(|hinge| hinge.p.map(|Point3 { x, y, z }| [x, y, z])), kv6::FARTHEST_PIVOT)
}

pub(super) fn is_sound(hinge: &Hinge) -> bool {
    hinge.p.iter().chain(&hinge.v).all(|point| here(*point).abs().cmple(DVec3::splat(1e6)).all())
}

/// Adds the parts, joints and clips. `local` gives a bone's place in its parent's frame, for a clip and a pose.
pub(super) fn add_to(
    draft: &mut Draft,
    mut bones: Vec<Bone>,
    timelines: &[Timeline],
    local: impl Fn(usize, usize, usize) -> DAffine3,
) -> Result<(), Diagnostic> {
    if bones.len().saturating_mul(timelines.iter().map(|timeline| timeline.moments.len()).sum()) > MOST_POSES
        || timelines.len() > limits::ANIMATIONS
    {
        return Err(limits::exceeded(
            "its clips are too long",
            format!("{} poses of a bone", limits::grouped(MOST_POSES as u64)),
        ));
    }
    let period = |timeline: &Timeline| timeline.moments[timeline.moments.len() - 1].0;
    draft.clips =
        timelines.iter().map(|timeline| Clip::new(&timeline.name, period(timeline), timeline.loops)).collect();
    let children = |bones: &[Bone], parent| {
        (0..bones.len()).rev().filter(|&bone| bones[bone].parent == parent).collect::<Vec<_>>()
    };
    let mut waiting: Vec<_> = children(&bones, None).into_iter().map(|bone| (bone, None, DAffine3::IDENTITY)).collect();
    while let Some((index, above, parent_frame)) = waiting.pop() {
        let bone = &mut bones[index];
        let frame = parent_frame * bone.rest;
        let pivot = parent_frame.transform_point3(bone.anchor).map(|part| (part * 1e4).round() / 1e4 + 0.0);
        let is_mere_root =
            bone.parent.is_none() && bone.name.is_empty() && bone.voxels.is_empty() && bone.flipbook.is_none();
        let part = if is_mere_root || (bone.is_rigid && above.is_some()) {
            above
        } else {
            Some(draft.add_part(&bone.name, above)?)
        };
        if let Some(part) = part {
            draft.parts[part].pivot.get_or_insert(pivot);
            add_voxels(draft, part, bone, &frame);
        }
        if let Some(part) = part.filter(|_| part != above && bone.parent.is_some()) {
            let into = DAffine3::from_translation(-pivot) * parent_frame;
            let back = frame.inverse() * DAffine3::from_translation(pivot);
            let moves = |(clip, timeline): (usize, &Timeline)| {
                timeline.moments.iter().map(|&(_, pose)| into * local(clip, pose, index) * back).collect()
            };
            let hinge = bone.hinge.map(|(axis, range)| ((parent_frame.matrix3 * axis).normalize_or(DVec3::X), range));
            Joints { draft, part, pivot, timelines }
                .add(&timelines.iter().enumerate().map(moves).collect::<Vec<_>>(), hinge)?;
        }
        waiting.extend(children(&bones, Some(index)).into_iter().map(|child| (child, part, frame)));
    }
    draft.clips.retain(|clip| !clip.keys.is_empty() || !clip.flips.is_empty());
    Ok(())
}

fn add_voxels(draft: &mut Draft, part: PartId, bone: &mut Bone, frame: &DAffine3) {
    let mut is_exact = true;
    let mut place = |(patch, placement): Placed| {
        let placement = *frame * placement;
        let whole = DAffine3::from_cols_array(&placement.to_cols_array().map(f64::round));
        let is_upright = placement.matrix3.abs_diff_eq(whole.matrix3, 1e-4);
        is_exact &= is_upright && placement.translation.abs_diff_eq(whole.translation, 0.01);
        (patch, if is_upright { whole } else { placement })
    };
    let voxels: Vec<_> = std::mem::take(&mut bone.voxels).into_iter().map(&mut place).collect();
    draft.parts[part].voxels.extend(voxels.iter().cloned());
    if let Some((pages, loops)) = bone.flipbook.take() {
        let own = &mut draft.parts[part];
        let mut clip = Clip::new("", 0, loops);
        clip.name = format!("{}_frames", crate::base::prefix(&own.name));
        for (index, (page, length)) in pages.into_iter().enumerate() {
            clip.flips.push(Flip { time_ms: clip.period_ms, part, frame: (index > 0).then_some(own.frames.len()) });
            clip.period_ms = clip.period_ms.saturating_add(length.max(1));
            if index == 0 {
                own.voxels.push(place(page))
            } else {
                own.frames.push(voxels.iter().cloned().chain([place(page)]).collect())
            }
        }
        draft.clips.push(clip);
    }
    if !is_exact {
        draft.warn("some limbs rest between cells, and have been moved or sampled onto them");
    }
}

struct Joints<'a> {
    draft: &'a mut Draft,
    part: PartId,
    pivot: DVec3,
    timelines: &'a [Timeline],
}

impl Joints<'_> {
    /// Adds the joints that `moves` need, out of three slides, three turns and three scales. The moves are about the
    /// pivot.
    fn add(&mut self, moves: &[Vec<DAffine3>], hinge: Option<(DVec3, Option<[f64; 2]>)>) -> Result<(), Diagnostic> {
        if moves.iter().flatten().any(|matrix| !matrix.is_finite() || matrix.matrix3.determinant() <= 0.0) {
            return Err(Code::BadFile
                .error(format!("a pose of `{}` is not finite, or is inside out", self.draft.parts[self.part].name)));
        }
        let split: Vec<Vec<_>> =
            moves.iter().map(|clip| clip.iter().map(DAffine3::to_scale_rotation_translation).collect()).collect();
        let each = |value: &dyn Fn(&(DVec3, DQuat, DVec3)) -> f64| {
            split.iter().map(|clip| clip.iter().map(value).collect()).collect::<Vec<_>>()
        };
        for &axis in Axis::ALL {
            self.add_if_used(
                self.joint(&format!("move_{axis}"), JointKind::Translation, axis),
                each(&|(.., moved)| moved[axis.index()]),
            );
        }
        let is_about = |axis: &DVec3| {
            split.iter().flatten().all(|(_, turn, _)| turn.xyz().reject_from_normalized(*axis).length() < 1e-6)
        };
        match hinge.or(DVec3::AXES.into_iter().find(is_about).map(|axis| (axis, None))) {
            Some((direction, range)) => {
                let axis = Axis::nearest(direction);
                let upright = direction * direction[axis.index()].signum();
                let tilt = (upright.distance(axis.unit()) > 1e-6)
                    .then(|| DMat3::from_quat(DQuat::from_rotation_arc(axis.unit(), upright)));
                let sense = upright.dot(direction).signum() * if axis == Axis::X { -1.0 } else { 1.0 };
                let mut angles = each(&|(_, turn, _)| 2.0 * sense * libm::atan2(turn.xyz().dot(direction), turn.w));
                angles.iter_mut().for_each(|clip: &mut Vec<f64>| unwind(clip));
                let range = range.map(|ends| ends.map(|end| tidy(sense * end))).map(|[a, b]| [a.min(b), a.max(b)]);
                let range = range.filter(|[min, max]| {
                    angles.iter().flatten().chain([&0.0]).all(|angle| (min - 1e-5..max + 1e-5).contains(angle))
                });
                let joint = JointDraft {
                    tilt,
                    min: range.map(|range| range[0]),
                    max: range.map(|range| range[1]),
                    ..self.joint("turn", JointKind::Rotation, axis)
                };
                if hinge.is_some() {
                    self.add_joint(JointDraft { drive: Drive::Caller, ..joint }, angles)
                } else {
                    self.add_if_used(joint, angles)
                }
            }
            None => {
                let follow = |last: &mut DVec3, (_, turn, _): &(DVec3, DQuat, DVec3)| {
                    *last = nearest_angles(*turn, *last);
                    Some(*last)
                };
                let angles: Vec<Vec<_>> =
                    split.iter().map(|clip| clip.iter().scan(DVec3::ZERO, follow).collect()).collect();
                for &axis in Axis::ALL.iter().rev() {
                    let values =
                        angles.iter().map(|clip| clip.iter().map(|angles| angles[axis.index()]).collect()).collect();
                    self.add_if_used(self.joint(&format!("turn_{axis}"), JointKind::Rotation, axis), values);
                }
            }
        }
        for &axis in Axis::ALL {
            self.add_if_used(
                self.joint(&format!("scale_{axis}"), JointKind::Scale, axis),
                each(&|(scale, ..)| scale[axis.index()]),
            );
        }
        Ok(())
    }

    fn joint(&self, suffix: &str, kind: JointKind, axis: Axis) -> JointDraft {
        let part = &self.draft.parts[self.part].name;
        let joint = JointDraft::new(
            format!("{}_{suffix}", crate::base::prefix(part)),
            part.clone(),
            kind,
            axis,
            Origin::default(),
        );
        JointDraft { pivot: Some(self.pivot), drive: Drive::Auto, ..joint }
    }

    fn add_if_used(&mut self, joint: JointDraft, values: Vec<Vec<f64>>) {
        let least = if joint.kind == JointKind::Rotation { 1e-5 } else { 4e-4 };
        if values.iter().flatten().any(|value| (value - joint.rest).abs() > least) {
            self.add_joint(joint, values);
        }
    }

    fn add_joint(&mut self, joint: JointDraft, values: Vec<Vec<f64>>) {
        for ((clip, timeline), values) in self.draft.clips.iter_mut().zip(self.timelines).zip(values) {
            let values: Vec<_> = values.into_iter().map(tidy).collect();
            let is_needed = |&index: &usize| {
                index == 0 || values[index - 1..(index + 2).min(values.len())].iter().any(|&near| near != values[index])
            };
            let key = |index: usize| {
                (
                    joint.name.clone(),
                    Keyframe::new(timeline.moments[index].0, values[index], Interp::Linear, Origin::default()),
                )
            };
            clip.keys.extend((0..values.len()).filter(is_needed).map(key));
        }
        self.draft.joints.push(joint);
    }
}

/// Adds whole turns to each angle, so that it is nearest to the one before.
fn unwind(angles: &mut [f64]) {
    angles.iter_mut().fold(0.0, |last, angle| {
        *angle = last + (*angle - last + PI).rem_euclid(TAU) - PI;
        *angle
    });
}

/// The angles for a rotation that are nearest to `last`. Two sets give each rotation, and whole turns may be added.
fn nearest_angles(turn: DQuat, last: DVec3) -> DVec3 {
    let first = crate::geometry::Transform::angles(DMat3::from_quat(turn));
    let near = |angles: DVec3| last + (angles - last + PI).rem_euclid(DVec3::splat(TAU)) - PI;
    let [first, second] = [first, DVec3::new(first.x + PI, PI - first.y, first.z + PI)].map(near);
    if first.distance(last) <= second.distance(last) { first } else { second }
}
