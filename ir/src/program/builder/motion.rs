//! The builder's generated motion. Gaits and drivers are settled once the script has ended, when every other key and
//! the period are known.

use super::Builder;
use super::rigging::check_numbers;
use crate::animate::{DriverDraft, GaitRequest, Keying, Plan, Wave, gait as request};
use crate::base::{Code, Diagnostic, Origin, limits};
use crate::geometry::{Axis, Transform};
use crate::rig::{Animation, Drive, Event, JointDraft, JointKind, Rig};
use crate::voxel::Grid;

impl Builder {
    /// An animation so far, without its tracks.
    pub fn animation(&self, index: usize) -> &Animation {
        &self.animations[index].animation
    }

    /// Takes away a joint's keys in an animation.
    pub fn clear_track(&mut self, animation: usize, joint: &str) {
        self.animations[animation].keys.get_mut(joint).into_iter().for_each(|keys| keys.clear());
    }

    /// Keys a joint in an animation. `transform` is the one that the keying was written inside.
    #[doc(hidden)]
    pub fn add_keying(
        &mut self,
        animation: usize,
        joint: &str,
        keying: &Keying,
        transform: &Transform,
    ) -> Result<(), Diagnostic> {
        let (keys, crests) = keying.keys(self.joint(joint), transform, self.animation(animation).period_ms);
        if keying.replaces_track() {
            self.clear_track(animation, joint);
        }
        keys.into_iter().try_for_each(|key| self.add_keyframe(animation, joint, key))?;
        self.crests.extend(crests.into_iter().flatten().map(|crest| (joint.into(), crest)));
        Ok(())
    }

    /// Gives a joint the keys of a wave, in place of any that it has in an animation.
    pub fn add_wave(&mut self, animation: usize, joint: &str, wave: Wave, origin: &Origin) -> Result<(), Diagnostic> {
        self.add_keying(animation, joint, &Keying::Wave(wave, false, origin.clone()), &Transform::default())
    }

    /// Adds an event to an animation.
    pub fn add_event(&mut self, animation: usize, event: Event) {
        self.animations[animation].animation.events.push(event);
    }

    /// Gives an animation a driver, in place of any that it has.
    pub fn drive(&mut self, animation: usize, driver: DriverDraft, origin: Origin) {
        self.drivers.insert(animation, (driver, origin));
    }

    /// Adds a gait, in place of any for one of its feet in that animation, and returns the joints that it will key.
    /// If the body has no joint to bob on, it gets one.
    pub fn add_gait(&mut self, request: GaitRequest) -> Result<Vec<String>, Diagnostic> {
        check_numbers(
            [request.stride, request.lift, request.turn].into_iter().chain(request.bob).chain(request.crouch),
        )?;
        self.gaits.retain(|plan| {
            plan.request.animation != request.animation
                || !plan.request.feet.iter().any(|foot| request.feet.contains(foot))
        });
        if self.gaits.len() == limits::GAITS {
            return Err(limits::exceeded("there are too many gaits", limits::grouped(limits::GAITS as u64)));
        }
        let lineages: Vec<Vec<_>> = request.feet.iter().map(|&foot| self.lineage(foot).collect()).collect();
        let mut sharers = vec![0; self.parts.len()];
        lineages.iter().flatten().for_each(|&part| sharers[part] += 1);
        let legs = lineages.iter().map(|lineage| {
            let own = lineage[..lineage.len() - 1].iter().take_while(|&&part| sharers[part] == 1).count();
            self.leg_joints(lineage[0], &lineage[..own])
        });
        let legs: Vec<_> = legs.collect::<Result<_, _>>()?;
        let root = lineages
            .first()
            .and_then(|lineage| lineage.last())
            .filter(|_| request.bob != Some(0.0) || request.crouch != Some(0.0));
        let bob = root.map(|&root| self.bob_joint(root, &request.origin)).transpose()?;
        let keyed = legs.iter().flatten().chain(&bob).map(|&joint| self.joints[joint].name.clone()).collect();
        self.gaits.push(Plan { request, legs, bob });
        Ok(keyed)
    }

    /// A part and its ancestors so far, from it upward.
    pub(super) fn lineage(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(part), |&part| self.parts.index_of(&self.parts[part].part.parent.as_ref()?.name))
    }

    /// The joints that turn or slide the parts of a leg, which are given from the foot up.
    fn leg_joints(&self, foot: usize, parts: &[usize]) -> Result<Vec<usize>, Diagnostic> {
        const MOST_JOINTS: usize = 12;
        let name = &self.parts[foot].part.name;
        let is_on_leg = |joint: &JointDraft| {
            joint.kind != JointKind::Scale && self.parts.index_of(&joint.part).is_some_and(|part| parts.contains(&part))
        };
        let joints: Vec<_> = (0..self.joints.len()).filter(|&joint| is_on_leg(&self.joints[joint])).collect();
        match joints.len() {
            0 => Err(Code::BadGait.error(format!("no joint moves `{name}` apart from the other feet")).with_hint(
                "name each foot once, after defining its hip, knee and ankle; a leg is the parts from a foot up to where the legs meet",
            )),
            count if count > MOST_JOINTS => Err(limits::exceeded(&format!("the leg of `{name}` has too many joints"), MOST_JOINTS)),
            _ => Ok(joints),
        }
    }

    fn bob_joint(&mut self, root: usize, origin: &Origin) -> Result<usize, Diagnostic> {
        let part = self.parts[root].part.name.clone();
        let lifts = |joint: &JointDraft| {
            (&joint.part, joint.kind, joint.axis, joint.tilt) == (&part, JointKind::Translation, Axis::Y, None)
        };
        if let Some(joint) = self.joints.values().position(lifts) {
            return Ok(joint);
        }
        let mut taken = self.joints.names().map(str::to_lowercase).collect();
        let name = crate::base::unused_name(&format!("{}_bob", crate::base::prefix(&part)), &mut taken);
        let joint = JointDraft {
            drive: Drive::Auto,
            ..JointDraft::new(name, part, JointKind::Translation, Axis::Y, origin.clone())
        };
        self.define_joint(joint).map(|()| self.joints.len() - 1)
    }

    pub(super) fn settle_motion(&mut self, rig: &mut Rig, faults: &mut Vec<Diagnostic>) {
        let mut allowance = request::MOST_STEPS;
        for plan in std::mem::take(&mut self.gaits) {
            let soles = plan.request.feet.iter().map(|&foot| {
                let pivot = self.parts[foot].part.pivot;
                Ok(self
                    .grid(foot)?
                    .lowest_layer()
                    .map_or([pivot; 4], |sole| [0, 1, 5, 4].map(|corner| sole.corners()[corner])))
            });
            let soles: Result<Vec<_>, Diagnostic> = soles.collect();
            if let Err(fault) = soles.and_then(|soles| plan.solve(rig, &soles, &mut allowance)) {
                return faults.push(fault.from_origin(&plan.request.origin));
            }
        }
        for (index, (draft, origin)) in std::mem::take(&mut self.drivers) {
            match draft.settle(rig, index, &origin, |part| self.grid(part).map(Grid::bounds)) {
                Ok(driver) => rig.animations[index].driver = Some(driver),
                Err(fault) => faults.push(fault.from_origin(&origin)),
            }
        }
    }
}
