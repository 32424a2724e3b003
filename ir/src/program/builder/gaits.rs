//! The builder's gaits: which joints make each leg, and the joints that a gait adds.

use std::collections::btree_map::{BTreeMap, Entry};

use super::Builder;
use super::rigging::check_numbers;
use crate::animate::{GaitRequest, GaitStyle, Plan, Tree};
use crate::base::{Code, Diagnostic, Origin, limits, prefix, unused_name};
use crate::geometry::Axis;
use crate::rig::{Drive, JointDraft, JointId, JointKind, Part, PartId, Rig};

impl Builder {
    /// Adds a gait, in place of any for one of its feet in that animation, and returns the joints whose keys it replaces.
    /// If the body has no joint to bob on, it gets one.
    pub fn add_gait(&mut self, request: GaitRequest, style: GaitStyle) -> Result<Vec<String>, Diagnostic> {
        check_numbers(
            [request.stride, request.lift, request.turn].into_iter().chain(request.bob).chain(request.crouch),
        )?;
        self.intent.gaits.retain(|plan| {
            plan.request.animation != request.animation
                || !plan.request.feet.iter().any(|foot| request.feet.contains(foot))
        });
        if self.intent.gaits.len() == limits::GAITS {
            return Err(limits::exceeded("there are too many gaits", limits::grouped(limits::GAITS as u64)));
        }
        let lineages: Vec<Vec<_>> = request.feet.iter().map(|&foot| self.lineage(foot).collect()).collect();
        let mut sharers = vec![0; self.parts.len()];
        lineages.iter().flatten().for_each(|&part| sharers[part] += 1);
        let limbs = Vec::from_iter(lineages.iter().map(|lineage| {
            &lineage[..lineage[..lineage.len() - 1].iter().take_while(|&&part| sharers[part] == 1).count()]
        }));
        request.feet.iter().zip(&limbs).try_for_each(|(&foot, limb)| self.leg_joints(foot, limb).map(drop))?;
        let root = lineages
            .first()
            .and_then(|lineage| lineage.last())
            .filter(|_| request.bob != Some(0.0) || request.crouch != Some(0.0));
        let body = root.map(|&root| self.bob_joint(root, &request.origin)).transpose()?;
        let weighted = if style.weight > 0.0 { self.add_weight(&request, &limbs)? } else { Default::default() };
        let legs = request.feet.iter().zip(&limbs).map(|(&foot, limb)| self.leg_joints(foot, limb));
        let legs: Vec<_> = legs.collect::<Result<_, _>>()?;
        let plan = Plan {
            weighted,
            named_feet: request.feet.clone(),
            request,
            style,
            legs,
            body,
            soles: Vec::new(),
            stiff_feet: Vec::new(),
        };
        let keyed = plan.legs.iter().flatten().chain(body.iter().filter(|_| plan.moves_body()));
        let keyed = keyed.map(|&joint| self.joints[joint].name.clone()).collect();
        self.intent.gaits.push(plan);
        Ok(keyed)
    }

    /// A part and its ancestors so far, from it upward.
    pub(super) fn lineage(&self, part: PartId) -> impl Iterator<Item = PartId> {
        std::iter::successors(Some(part), |&part| self.parts.index_of(self.parent_name(part)?))
    }

    /// The joints that turn or slide the parts of a leg, which are given from the foot up.
    fn leg_joints(&self, foot: PartId, parts: &[PartId]) -> Result<Vec<JointId>, Diagnostic> {
        const MOST_JOINTS: usize = 12;
        let name = &self.parts[foot].part.name;
        let is_on_leg = |joint: &JointDraft| {
            !joint.kind.is_factor() && self.parts.index_of(&joint.part).is_some_and(|part| parts.contains(&part))
        };
        let joints: Vec<_> = self.joints.ids().filter(|&joint| is_on_leg(&self.joints[joint])).collect();
        match joints.len() {
            0 => Err(Code::BadGait.error(format!("no joint moves `{name}` apart from the other feet")).with_hint(
                "name each foot once, after defining its hip, knee and ankle; a leg is the parts from a foot up to where the legs meet",
            )),
            count if count > MOST_JOINTS => Err(limits::exceeded(&format!("the leg of `{name}` has too many joints"), MOST_JOINTS)),
            _ => Ok(joints),
        }
    }

    fn bob_joint(&mut self, root: PartId, origin: &Origin) -> Result<JointId, Diagnostic> {
        let part = self.parts[root].part.name.clone();
        let lifts = |joint: &JointDraft| {
            (&joint.part, joint.kind, joint.axis, joint.tilt) == (&part, JointKind::Translation, Axis::Y, None)
        };
        if let Some(joint) = self.joints.values().position(lifts) {
            return Ok(JointId::new(joint));
        }
        self.add_slide(part, (Axis::Y, "bob"), None, origin)
    }

    pub(super) fn add_slide(
        &mut self,
        part: String,
        (axis, suffix): (Axis, &str),
        min: Option<f64>,
        origin: &Origin,
    ) -> Result<JointId, Diagnostic> {
        let joint = self.add_own_joint(part, (JointKind::Translation, axis, suffix), origin)?;
        self.joints[joint].min = min;
        Ok(joint)
    }

    /// Adds a joint that only animations drive, named after its part.
    pub(super) fn add_own_joint(
        &mut self,
        part: String,
        (kind, axis, suffix): (JointKind, Axis, &str),
        origin: &Origin,
    ) -> Result<JointId, Diagnostic> {
        let mut taken = self.joints.names().map(str::to_lowercase).collect();
        let name = unused_name(&format!("{}_{suffix}", prefix(&part)), &mut taken);
        let joint = JointDraft { drive: Drive::Auto, ..JointDraft::new(name, part, kind, axis, origin.clone()) };
        self.define_joint(joint).map(|()| JointId::new(self.joints.len() - 1))
    }

    /// Where a splayed leg's foot stands on a pad that swivels, and no key turns that, makes the pad the foot.
    fn stand_on_pads(&mut self, plan: &mut Plan, tree: &Tree) -> Result<(), Diagnostic> {
        let swivels = |joint: &JointId| {
            tree.rig.joints[*joint].kind == JointKind::Rotation && tree.rig.joints[*joint].direction().y.abs() > 0.9
        };
        let is_keyed = |joint: &JointId| {
            tree.rig.animations[plan.request.animation].tracks.iter().any(|track| track.joint == *joint)
        };
        for (foot, leg) in plan.request.feet.iter_mut().zip(&mut plan.legs) {
            let [pad] = tree.children[*foot][..] else { continue };
            let joints = &tree.joints[pad];
            if leg.iter().any(swivels)
                && !joints.is_empty()
                && joints.iter().all(|joint| swivels(joint) && !is_keyed(joint))
            {
                let [own, below] = [self.grid(*foot)?.bounds(), self.grid(pad)?.bounds()];
                if own.zip(below).is_some_and(|(own, below)| below.min[1] < own.min[1]) {
                    *foot = pad;
                    leg.extend(joints);
                }
            }
        }
        Ok(())
    }

    /// Finds the soles. A leg without a knee gets a joint that draws it up into the body.
    pub(super) fn measure_feet(&mut self, gaits: &mut [Plan], rig: &mut Rig) -> Result<(), Diagnostic> {
        if gaits.is_empty() {
            return Ok(());
        }
        let tree = Tree::of(rig);
        for plan in gaits.iter_mut() {
            self.stand_on_pads(plan, &tree).map_err(|error| error.from_origin(&plan.request.origin))?;
            for &foot in &plan.request.feet {
                let sole = self.grid(foot).map_err(|error| error.from_origin(&plan.request.origin))?.lowest_layer();
                plan.soles.push(
                    sole.map_or([rig.parts[foot].pivot; 4], |sole| [0, 1, 5, 4].map(|corner| sole.corners()[corner])),
                );
            }
        }
        let stiff: Vec<_> =
            gaits.iter().map(|plan| plan.legs_without_knees(&tree, &rig.animations[plan.request.animation])).collect();
        let mut slides = BTreeMap::new();
        for (plan, legs) in gaits.iter_mut().zip(stiff) {
            let request = &plan.request;
            let is_all_stiff = legs.len() == plan.legs.len();
            plan.style.straightens |= is_all_stiff && request.bob.is_none() && request.crouch.is_none();
            for (leg, hip) in legs {
                if let Entry::Vacant(slide) = slides.entry(hip) {
                    let Part { name, pivot, .. } = &rig.parts[hip];
                    let joint = self.add_slide(name.clone(), (Axis::Y, "lift"), Some(0.0), &request.origin);
                    let joint = *slide.insert(joint.map_err(|error| error.from_origin(&request.origin))?);
                    rig.joints.push(self.joints[joint].clone().into_joint(Some(hip), *pivot));
                }
                plan.legs[leg].push(slides[&hip]);
                plan.stiff_feet.push(request.feet[leg]);
            }
        }
        Ok(())
    }
}
