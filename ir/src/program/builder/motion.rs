//! The builder's generated motion. Most of it is settled once the script has ended, when every other key and the period
//! are known.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use super::Builder;
use crate::animate::{ClipSource, DriverDraft, Intent, Keying, Outlines, Overlay, Plan, Tree};
use crate::base::{Code, Diagnostic, Origin, swap_sides};
use crate::geometry::{Axis, Transform};
use crate::rig::{Animation, Event, JointDraft, JointId, JointKind, PartId, Rig};
use crate::voxel::Grid;

/// The slides that a borrowed clip needs, with the endings of their names.
const SLIDES: [(Axis, &str); 3] = [(Axis::X, "sway"), (Axis::Y, "bob"), (Axis::Z, "surge")];

impl Builder {
    /// An animation so far, without its tracks.
    pub fn animation(&self, index: usize) -> &Animation {
        &self.animations[index].animation
    }

    fn clear_track(&mut self, animation: usize, joint: &str) {
        self.animations[animation].keys.get_mut(joint).into_iter().for_each(|keys| keys.clear());
    }

    /// Keys a joint in an animation. `transform` is the one that the keying was written inside.
    pub fn add_keying(
        &mut self,
        animation: usize,
        joint: &str,
        keying: &Keying,
        transform: &Transform,
    ) -> Result<(), Diagnostic> {
        let (keys, crests) = keying.keys(self.joint(joint), transform, self.animation(animation).period_ms);
        self.clashes.see(animation, joint, keying, self.animations[animation].keys.get(joint));
        if keying.replaces_track() {
            self.clear_track(animation, joint);
        }
        keys.into_iter().try_for_each(|key| self.add_keyframe(animation, joint, key))?;
        self.crests.extend(crests.into_iter().flatten().map(|crest| (joint.into(), crest)));
        Ok(())
    }

    pub fn add_event(&mut self, animation: usize, event: Event) {
        self.animations[animation].animation.events.push(event);
    }

    /// The warning that is due if an animation that already opens by one point is given a distant one.
    pub fn lost_trigger(&self, animation: usize, position: glam::DVec3) -> Option<Diagnostic> {
        let (DriverDraft::Open(earlier, [near, _]), origin) = self.drivers.get(&animation)? else { return None };
        // The two leaves of one door are both near to its middle.
        let distance = Some(earlier.distance(position)).filter(|&distance| distance > 2.0 * near)?;
        let name = &self.animation(animation).name;
        let warning = Code::LostTrigger.warning(format!(
            "`{name}` now opens both doors from here, and the trigger {distance:.0} voxels away is lost"
        ));
        let first = origin.steps().last().map_or(origin.span, |step| step.origin.span);
        let hint = "give each door its own animation; a `use` with `as=` does that if it has `own-animations=true`";
        Some(warning.with_hint(hint).with_note(first, "the first door"))
    }

    /// Gives an animation a driver, in place of any that it has.
    pub fn drive(&mut self, animation: usize, driver: DriverDraft, origin: Origin) {
        self.drivers.insert(animation, (driver, origin));
    }

    /// Generates every key that is not written yet, and closes the joints' ranges.
    pub(super) fn settle_motion(&mut self, rig: &mut Rig, faults: &mut Vec<Diagnostic>) {
        // Rods may be pinned to wheels, but a stride's length comes from its gait.
        let drivers = std::mem::take(&mut self.drivers).into_iter();
        let (strides, others) = drivers.partition(|(_, (draft, _))| matches!(draft, DriverDraft::Stride(_)));
        self.settle_drivers(rig, others, faults);
        let mut intent = std::mem::take(&mut self.intent);
        let refusals = self.solve(&mut intent, rig, faults).unwrap_or_else(|fault| vec![fault]);
        if refusals.is_empty() {
            self.settle_drivers(rig, strides, faults);
        } else {
            self.close_ranges(rig, |_| true, |_| false);
        }
        faults.extend(refusals.into_iter().map(|refusal| self.with_clash(refusal)));
        self.intent = intent;
    }

    /// Points a gait's refusal at keys that were put among its own, since an error hides the warning about them.
    fn with_clash(&self, refusal: Diagnostic) -> Diagnostic {
        let mut clashes = self.clashes.found.iter();
        let clash = clashes.find(|clash| !clash.has_replaced && Some(clash.generator.span) == refusal.span);
        let Some((joint, key)) = clash.and_then(|clash| clash.others.first()) else { return refusal };
        refusal.with_note(key.span, format!("this key of `{joint}` lies among the gait's own")).with_hint(format!(
            "take out the keys of `{joint}`; or, to key the body yourself, give the gait `bob=0` and key it less far"
        ))
    }

    fn settle_drivers(
        &mut self,
        rig: &mut Rig,
        drivers: Vec<(usize, (DriverDraft, Origin))>,
        faults: &mut Vec<Diagnostic>,
    ) {
        for (index, (draft, origin)) in drivers {
            match draft.settle(rig, index, &origin, |part| self.grid(part).map(Grid::bounds)) {
                Ok(driver) => rig.animations[index].driver = Some(driver),
                Err(fault) => faults.push(fault.from_origin(&origin)),
            }
        }
    }

    /// Returns the gaits that are refused, or else an error that stops it all.
    fn solve(
        &mut self,
        intent: &mut Intent,
        rig: &mut Rig,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        self.measure_feet(&mut intent.gaits, rig)?;
        self.measure_springs(intent, rig)?;
        if let Some(impulse) = intent.jolts.impulses.first() {
            self.outline_all(&mut intent.outlines, rig).map_err(|error| error.from_origin(&impulse.origin))?;
        }
        self.prepare_borrowed_clips(intent, rig)?;
        let mut solved = intent.solved_joints(rig)?;
        let has_overlays = !intent.overlays.is_empty();
        if has_overlays {
            intent.images =
                JointId::enumerate(self.joints.values()).map(|(index, joint)| self.image_of(index, joint)).collect();
        }
        let keeps_keys = |plan: &&Plan| {
            !plan.moves_body()
                && rig.animations[plan.request.animation].tracks.iter().any(|track| Some(track.joint) == plan.body)
        };
        solved.extend(intent.gaits.iter().filter(keeps_keys).filter_map(|plan| plan.body));
        solved.extend(intent.gaits.iter().flat_map(|plan| plan.weighted.body.iter().chain(&plan.weighted.upper_body)));
        let walked: BTreeSet<_> =
            intent.gaits.iter().flat_map(|plan| plan.legs.iter().flatten().chain(&plan.body)).collect();
        // The solver must see every other joint stop where it will when it is played.
        let is_solved = |joint: JointId| has_overlays || solved.contains(&joint);
        let is_open = |joint: JointId| is_solved(joint) || walked.contains(&joint);
        self.close_ranges(rig, |joint| !is_open(joint), |_| false);
        let mut animations = std::mem::take(&mut rig.animations);
        let outcome = intent.solve(rig, &mut animations, self.memo.as_ref());
        rig.animations = animations;
        let outcome = outcome?;
        self.unmet.extend(outcome.unmet);
        warnings.extend(outcome.warnings);
        self.memo = self.memo.take().and(Some(outcome.memo));
        self.close_ranges(rig, is_open, is_solved);
        Ok(outcome.refusals)
    }

    fn measure_springs(&mut self, intent: &mut Intent, rig: &Rig) -> Result<(), Diagnostic> {
        let Some(first) = intent.springs.first() else { return Ok(()) };
        let mut is_sprung = vec![false; rig.parts.len()];
        let joints = intent.springs.iter().flat_map(|spring| &spring.joints);
        joints.filter_map(|&joint| rig.joints[joint].part).for_each(|part| is_sprung[part] = true);
        for part in rig.parents_first() {
            is_sprung[part] |= rig.parts[part].parent.is_some_and(|parent| is_sprung[parent]);
            if is_sprung[part] {
                intent
                    .outlines
                    .insert(part, self.outline(part, rig).map_err(|error| error.from_origin(&first.origin))?);
            }
        }
        Ok(())
    }

    /// A few points of a part, among which is the furthest in any direction. A bend's are shared among its segments.
    fn outline(&mut self, part: PartId, rig: &Rig) -> Result<Vec<glam::DVec3>, Diagnostic> {
        let owner = rig.owner(part);
        let Some(bend) = self.life.bends.iter().find(|bend| bend.part == owner).cloned() else {
            return Ok(self.grid(part)?.outline());
        };
        let mut own = crate::voxel::GridWriter::new(1);
        let cells = self.grid(owner)?.cells().filter(|&cell| bend.bearer(crate::geometry::point(cell) + 0.5) == part);
        cells.for_each(|cell| own.set(cell, crate::voxel::MEMBER));
        Ok(own.finish()?.outline())
    }

    fn outline_all(&mut self, outlines: &mut Outlines, rig: &Rig) -> Result<(), Diagnostic> {
        for part in rig.part_ids() {
            if let Entry::Vacant(outline) = outlines.entry(part) {
                outline.insert(self.outline(part, rig)?);
            }
        }
        Ok(())
    }

    /// Measures every part for the borrowed clips, and gives the rig the slides that they need.
    fn prepare_borrowed_clips(&mut self, intent: &mut Intent, rig: &mut Rig) -> Result<(), Diagnostic> {
        for Overlay { source, origin, .. } in &intent.overlays {
            let ClipSource::Borrowed(borrowed) = source else { continue };
            let mut prepare = || {
                self.outline_all(&mut intent.outlines, rig)?;
                let [roots, stiff_legs] = borrowed.sliders(&Tree::of(rig), &intent.outlines)?;
                let lacks = |&(root, (axis, _), _): &(PartId, (Axis, &str), _)| {
                    !rig.joints.iter().any(|joint| {
                        (joint.kind, joint.axis) == (JointKind::Translation, axis)
                            && rig.lineage(root).any(|part| joint.part == Some(part))
                    })
                };
                let slides = roots.into_iter().flat_map(|root| SLIDES.map(|slide| (root, slide, None))).filter(lacks);
                let lifts = stiff_legs.into_iter().map(|hip| (hip, (Axis::Y, "lift"), Some(0.0)));
                for (index, slide, least) in Vec::from_iter(slides.chain(lifts)) {
                    let part = &rig.parts[index];
                    let joint = self.add_slide(part.name.clone(), slide, least, origin)?;
                    rig.joints.push(self.joints[joint].clone().into_joint(Some(index), part.pivot));
                }
                Ok(())
            };
            prepare().map_err(|error: Diagnostic| error.from_origin(origin))?;
        }
        Ok(())
    }

    /// The joint on the other side, or else this one; and the sign that a value takes when it is mirrored there.
    fn image_of(&self, index: JointId, joint: &JointDraft) -> (JointId, f64) {
        let other =
            self.joints.index_of(&swap_sides(&joint.name)).filter(|&other| self.joints[other].kind == joint.kind);
        (other.unwrap_or(index), joint.mirrored_value(1.0, &self.joints[other.unwrap_or(index)]))
    }
}
