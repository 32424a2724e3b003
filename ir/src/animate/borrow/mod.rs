//! Playing a clip of another program's skeleton on our rig.
//!
//! Each part turns as its bone does, once their rests are brought together. Distances are scaled by the legs' lengths.
//! Then the legs are bent so that the feet go where the file's do, and stay put while they are planted.

mod bones;
mod legs;
mod limbs;
mod matching;
mod playing;
mod puppet;
mod unchanged;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use self::matching::Matching;
use self::playing::Playing;
use super::sampling::Samples;
use super::skeleton::Skeleton;
use super::spring::Outlines;
use super::tracks::Tracks;
use super::tree::Tree;
use crate::base::{Budget, Code, Diagnostic, Origin, limits};
use crate::rig::humanoid::{self, Role};
use crate::rig::{Animation, JointId, JointKind, PartId, Playback, Source};

#[derive(Clone, Debug)]
pub struct BorrowedClip {
    /// The file's bones and clips.
    pub skeleton: Arc<Skeleton>,
    pub clip: usize,
    /// Parts, each with the name of the bone that it follows. An empty name stands for none.
    pub map: Vec<(PartId, String)>,
    /// Whether to take out the root's travel. By default it is taken out of a loop.
    pub is_in_place: Option<bool>,
    /// Whether to fit it to another body. Otherwise the parts move just as their bones do.
    pub retargets: bool,
    /// The scale of a copy, if the pivots do not show it.
    pub voxels_per_metre: f64,
}

pub(super) struct Target<'a> {
    tree: &'a Tree<'a>,
    outlines: &'a Outlines,
    /// The height of its lowest point at rest.
    ground: f64,
}

impl BorrowedClip {
    pub fn period_ms(&self) -> u32 {
        self.skeleton.clips[self.clip].period_ms()
    }

    /// Whether it ends in the pose that it starts in, though perhaps further on.
    pub fn loops(&self) -> bool {
        self.skeleton.closes(&self.skeleton.clips[self.clip], self.retargets)
    }

    /// The clip as an animation of the rig, and a warning if something could not be matched. `is_busy` says whether the
    /// script moves a joint in another way.
    pub(super) fn play<'a>(
        &self,
        (tree, outlines): (&Tree<'a>, &Outlines),
        is_busy: impl Fn(JointId) -> bool,
        origin: &Origin,
        budget: &mut Budget,
    ) -> Result<(Tracks<'a>, Option<Diagnostic>), Diagnostic> {
        const STEP_MS: usize = 17;
        let rig = tree.rig;
        let clip = &self.skeleton.clips[self.clip];
        let target = Target::new(tree, outlines);
        let loops = self.loops();
        let playback = Playback { looping: loops, auto_play: false };
        let animation = Animation::new(&clip.name, playback, origin.clone());
        let mut tracks = Tracks::new(rig, Animation { period_ms: self.period_ms(), is_defined: true, ..animation });
        tracks.source = Source::Borrowed;
        if !self.retargets {
            return self.copy(&target, &mut tracks, budget).map(|()| (tracks, None));
        }
        let times = clip.moments(STEP_MS);
        let members = (rig.parts.len() + rig.joints.len() + self.skeleton.bones.len()) as u64;
        budget.spend(members * (members + 30 * times.len() as u64))?;
        let matching = Matching::of(self, &target)?;
        let warning = self.unmatched(&matching, tree, is_busy)?;
        let jumps = clip.jumps().collect::<BTreeSet<_>>();
        let playing = Playing::new(self, &target, &matching, loops);
        let (poses, travel) = playing.poses(&times);
        (tracks.animation.travel, tracks.animation.feet) = (travel, playing.feet());
        for (index, joint) in JointId::enumerate(&rig.joints) {
            // What is left of a loop's seam is closed. A greater gap is a spin or a journey.
            let gap = Some(poses[poses.len() - 1][index] - poses[0][index]).filter(|gap| loops && gap.abs() < 0.7);
            let closing = |time: u32| gap.unwrap_or(0.0) * f64::from(time) / f64::from(self.period_ms());
            let values: Vec<_> = poses.iter().zip(&times).map(|(pose, &time)| pose[index] - closing(time)).collect();
            let tolerance = if joint.kind == JointKind::Translation { 0.02 } else { 0.002 };
            if values.iter().any(|value| (value - joint.rest).abs() > tolerance) {
                tracks.set(
                    index,
                    Samples { times: &times, values: &values, jumps: &jumps }.fit(joint, tolerance, origin),
                );
            }
        }
        Ok((tracks, warning.map(|warning| warning.from_origin(origin))))
    }

    /// The parts that need joints to slide on: those that follow the file's roots, and the tops of legs with no knee.
    pub(crate) fn sliders(&self, tree: &Tree, outlines: &Outlines) -> Result<[Vec<PartId>; 2], Diagnostic> {
        if !self.retargets {
            return Ok(Default::default());
        }
        let target = Target::new(tree, outlines);
        let matching = Matching::of(self, &target)?;
        let bones = &matching.bones;
        let is_top = |&part: &PartId| {
            bones[part].is_some() && tree.rig.lineage(part).skip(1).all(|above| bones[above].is_none())
        };
        let is_root =
            |&part: &PartId| tree.rig.lineage(part).skip(1).all(|above| outlines.get(&above).is_none_or(Vec::is_empty));
        let roots: Vec<_> = tree.rig.part_ids().filter(is_top).filter(is_root).collect();
        let stiff =
            if roots.is_empty() { Vec::new() } else { Playing::new(self, &target, &matching, false).stiff_legs() };
        Ok([roots, stiff])
    }

    /// The bone that `map` names.
    fn mapped(&self, name: &str, find: impl Fn(&str) -> Option<usize>) -> Result<Option<usize>, Diagnostic> {
        let undefined = || {
            let names = || self.skeleton.bones.iter().map(|bone| bone.name.as_str());
            let error = Code::UndefinedName.error(format!("the file has no bone called `{name}`"));
            error.with_hint(format!("its bones are {}", limits::listed(names()))).suggesting(name, names())
        };
        (!name.is_empty()).then(|| find(name).ok_or_else(undefined)).transpose()
    }

    fn unmatched(
        &self,
        matching: &Matching,
        tree: &Tree,
        is_busy: impl Fn(JointId) -> bool,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        const MOST_LISTED: usize = 24;
        let rig = tree.rig;
        let bones = &self.skeleton.bones;
        let clip = &self.skeleton.clips[self.clip];
        let listed = |names: Vec<&String>| {
            let more = if names.len() > MOST_LISTED {
                format!(" and {} more", names.len() - MOST_LISTED)
            } else {
                String::new()
            };
            Vec::from_iter(names.iter().take(MOST_LISTED).map(|name| format!("`{name}`"))).join(", ") + &more
        };
        let moving: BTreeSet<_> =
            clip.channels.iter().filter(|channel| channel.moves(bones)).map(|channel| channel.bone).collect();
        let spare = moving.iter().filter(|&&bone| !matching.bones.contains(&Some(bone))).map(|&bone| &bones[bone].name);
        let hint = match listed(spare.collect()) {
            none if none.is_empty() => "give a part no bone with `map=[part, \"\"]`".to_owned(),
            spare => {
                format!("give a part its bone with `map=[part, \"bone\"]`, or none with \"\". No part follows {spare}")
            }
        };
        if matching.bones.iter().all(Option::is_none) {
            return Err(Code::UnmatchedBone.error("no part matches a bone of the file").with_hint(hint));
        }
        let is_idle = |&part: &PartId| {
            let turns = |&joint: &JointId| rig.joints[joint].kind == JointKind::Rotation;
            // A part between two that follow is carried along, and hands, fingers and end markers are too fine to matter.
            let parent = rig.parts[part].parent;
            let is_finger = matching
                .part_roles
                .iter()
                .any(|(role, &hand)| matches!(role.0, Role::LowerArm | Role::Hand) && parent == Some(hand));
            tree.branch(part).iter().all(|&below| matching.bones[below].is_none())
                && parent.is_none_or(|parent| tree.branch(parent).iter().any(|&other| matching.bones[other].is_some()))
                && !is_finger
                && !humanoid::is_tip(&rig.parts[part].name)
                && self.map.iter().all(|(mapped, _)| *mapped != part)
                && tree.joints[part].iter().any(turns)
                && !tree.joints[part].iter().any(|&joint| is_busy(joint))
        };
        let parts = listed(rig.part_ids().filter(is_idle).map(|part| &rig.parts[part].name).collect());
        let limbs = listed(matching.idle_limbs().map(|bone| &bones[bone].name).collect());
        let findings =
            [("no bone matches", parts), ("no part matches", limbs)].into_iter().filter(|(_, names)| !names.is_empty());
        let message = Vec::from_iter(findings.map(|(words, names)| format!("{words} {names}"))).join(", and ");
        Ok((!message.is_empty())
            .then(|| Code::UnmatchedBone.warning(format!("in `{}`, {message}", clip.name)).with_hint(hint)))
    }
}

impl<'a> Target<'a> {
    fn new(tree: &'a Tree<'a>, outlines: &'a Outlines) -> Self {
        let target = Self { tree, outlines, ground: 0.0 };
        let lowest = PartId::enumerate(&tree.rest).map(|(part, rest)| target.lowest(part, rest));
        Self { ground: lowest.filter(|height| height.is_finite()).reduce(f64::min).unwrap_or(0.0), ..target }
    }

    fn pivot(&self, part: PartId) -> DVec3 {
        self.tree.rest[part].transform_point3(self.tree.rig.parts[part].pivot)
    }

    fn middle(&self, part: PartId) -> Option<DVec3> {
        let points = || self.outlines.get(&part).into_iter().flatten().copied();
        Some(self.tree.rest[part].transform_point3(points().reduce(DVec3::min)?.midpoint(points().reduce(DVec3::max)?)))
    }

    /// The middle of the underside of a part that stands on the ground, unposed.
    fn sole(&self, part: PartId) -> Option<DVec3> {
        let is_down = |point: &DVec3| self.tree.rest[part].transform_point3(*point).y < self.ground + 1.0;
        let points = || self.outlines.get(&part).into_iter().flatten().copied().filter(is_down);
        Some(points().reduce(DVec3::min)?.midpoint(points().reduce(DVec3::max)?))
    }

    fn lowest(&self, part: PartId, matrix: &DAffine3) -> f64 {
        self.outlines
            .get(&part)
            .into_iter()
            .flatten()
            .map(|&point| matrix.transform_point3(point).y)
            .fold(f64::INFINITY, f64::min)
    }
}
