//! The builder's cloth, ropes, wind, waves, particles and jolts. They name things by index, so they come last.

use glam::DVec3;

use super::bends::cut_twice;
use super::rigging::check_numbers;
use super::{Allowance, Builder};
use crate::animate::{Cloth, Emitter, Flicker, Impulse, Rider, Rope, Swell, Timing, Tree, Wind};
use crate::base::{Code, Diagnostic, Origin, limits};
use crate::geometry::{Axis, point};
use crate::rig::{JointKind, PartId, Rig};
use crate::sculpt::{Action, Operation, Patch};

impl Builder {
    pub fn define_cloth(&mut self, cloth: Cloth) -> Result<(), Diagnostic> {
        check_numbers(cloth.pins.iter().flatten().flat_map(DVec3::to_array))?;
        self.life.cloths.retain(|other| other.part != cloth.part);
        self.check_is_whole(cloth.part)?;
        let name = self.parts[cloth.part].part.name.clone();
        let grid = self.grid(cloth.part)?;
        if grid.shown().0.count() > 500_000 {
            return Err(limits::exceeded(&format!("`{name}` is too large for cloth"), "500,000 voxels"));
        }
        if let Some((line, gap)) = cloth.idle_pin(grid).filter(|_| !grid.is_empty()) {
            let which = if cloth.pins.len() > 1 { format!("line {} of `pin`", line + 1) } else { "`pin`".into() };
            let error = Code::OutOfReach.error(format!("{which} holds nothing: it is {gap:.1} voxels from `{name}`"));
            return Err(error.with_hint("give cells of the cloth, along the edge that it hangs from"));
        }
        self.note_life("define-cloth", &cloth.origin)?;
        self.life.cloths.push(cloth);
        Ok(())
    }

    pub fn define_rope(&mut self, rope: Rope) -> Result<(), Diagnostic> {
        check_numbers(rope.ends.iter().flat_map(|end| end.position.to_array()))?;
        self.life.ropes.retain(|other| other.part != rope.part);
        self.check_is_whole(rope.part)?;
        let draft = &self.parts[rope.part];
        let is_its = |end: &crate::animate::Place| {
            end.part.is_some_and(|part| self.lineage(part).any(|above| above == rope.part))
        };
        if !draft.operations.is_empty() || rope.ends.iter().any(is_its) {
            let error = Code::Redefinition
                .error(format!("`{}` is a part already, and a rope is one of its own", draft.part.name));
            return Err(error.with_hint("give the rope another name"));
        }
        let [first, second] =
            rope.ends.each_ref().map(|end| Vec::from_iter(end.part.into_iter().flat_map(|part| self.lineage(part))));
        let carrier = first.into_iter().find(|part| second.contains(part));
        self.parts[rope.part].parent = carrier.map(|part| self.parts[part].part.name.clone());
        self.note_life("define-rope", &rope.origin)?;
        self.life.ropes.push(rope);
        Ok(())
    }

    pub fn add_wind(&mut self, wind: Wind, origin: &Origin) -> Result<(), Diagnostic> {
        self.note_life("add-wind", origin)?;
        self.intent.winds.push(wind.clone());
        self.life.winds.push(wind);
        Ok(())
    }

    /// Each rider gets joints to heave, pitch and roll on.
    pub fn add_swell(&mut self, swell: Swell, riders: &[PartId]) -> Result<(), Diagnostic> {
        let others = Vec::from_iter(self.life.swells.iter().filter(|other| other.part == swell.part));
        let is_first = |nth: &usize| !others[..*nth].iter().any(|earlier| earlier.is_like(others[*nth]));
        let shapes = (0..others.len()).filter(is_first).filter(|&nth| !others[nth].is_like(&swell)).count();
        if shapes == Swell::MOST_SHAPES {
            return Err(limits::exceeded("the part has too many waves", format!("{shapes} lengths or directions")));
        }
        if others.is_empty() {
            self.check_is_whole(swell.part)?;
        }
        let level = self.grid(swell.part)?.bounds().map(|sea| sea.end[1] as f64);
        for &rider in riders {
            let name = self.parts[rider].part.name.clone();
            if self.lineage(swell.part).any(|above| above == rider) {
                let error = Code::ParentCycle.error(format!("`{name}` carries the water, so it cannot ride on it"));
                return Err(error.with_hint("make the water a root, or the rider's parent"));
            }
            let pivot = self.parts[rider].part.pivot;
            let [middle, size] =
                self.grid(rider)?.bounds().map_or([pivot, DVec3::ONE], |own| [own.middle(), point(own.size())]);
            let earlier = self.intent.jolts.riders.iter().find(|other| self.joints[other.joints[0]].part == name);
            let mut joints = earlier.map(|other| other.joints).unwrap_or_default();
            let kinds = [
                (JointKind::Translation, Axis::Y, "heave"),
                (JointKind::Rotation, Axis::X, "pitch"),
                (JointKind::Rotation, Axis::Z, "roll"),
            ];
            let is_new = earlier.is_none();
            for (joint, (kind, axis, word)) in joints.iter_mut().zip(kinds).filter(|_| is_new) {
                *joint = self.add_own_joint(name.clone(), (kind, axis, word), &swell.origin)?;
                self.joints[*joint].pivot = Some(middle.with_y(level.unwrap_or(middle.y)));
            }
            self.intent.jolts.riders.push(Rider { swell: swell.clone(), joints, extent: [middle, size] });
            // What floats has no ground under it.
            self.allow(Allowance::everywhere("below-ground"));
        }
        self.note_life("add-wave", &swell.origin)?;
        self.life.swells.push(swell);
        Ok(())
    }

    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<(), Diagnostic> {
        check_numbers(emitter.place.position.to_array().into_iter().chain(emitter.sizes.iter().copied()))?;
        self.note_life("add-particles", &emitter.origin)?;
        self.life.emitters.push(emitter);
        Ok(())
    }

    pub fn add_flicker(&mut self, flicker: Flicker) -> Result<(), Diagnostic> {
        check_numbers(flicker.joints.iter().map(|own| own.1))?;
        self.note_life("add-flicker", &flicker.origin)?;
        self.intent.jolts.flickers.push(flicker);
        Ok(())
    }

    pub fn add_impulse(&mut self, impulse: Impulse) -> Result<(), Diagnostic> {
        self.note_life("add-impulse", &impulse.origin)?;
        self.intent.jolts.impulses.push(impulse);
        Ok(())
    }

    pub(super) fn note_life(&mut self, verb: &'static str, origin: &Origin) -> Result<(), Diagnostic> {
        const MOST: usize = 1024;
        if self.life.statements.len() == MOST {
            return Err(limits::exceeded("there are too many bends, cloths, ropes, waves and effects", "1,024 in all"));
        }
        self.life.statements.push((verb, origin.clone()));
        self.is_rig = true;
        Ok(())
    }

    /// Refuses to cut up a part that is cut up already, or that shows frames.
    pub(super) fn check_is_whole(&self, part: PartId) -> Result<(), Diagnostic> {
        let life = &self.life;
        let bends = life.bends.iter().map(|own| (own.part, &own.origin));
        let cloths = life.cloths.iter().map(|own| (own.part, &own.origin));
        let ropes = life.ropes.iter().map(|own| (own.part, &own.origin));
        let swells = life.swells.iter().map(|own| (own.part, &own.origin));
        let first = bends.chain(cloths).chain(ropes).chain(swells).find(|(own, _)| *own == part);
        first.map_or(Ok(()), |(_, first)| Err(cut_twice(&self.parts[part].part.name, first)))
    }

    /// Gives each rope its voxels at rest.
    pub(super) fn sculpt_ropes(&mut self) -> Vec<Diagnostic> {
        let rig = if self.life.ropes.is_empty() { Rig::default() } else { self.skeleton().0 };
        let ropes = self.life.ropes.clone();
        let mut sculpt = |rope: &Rope| {
            let [from, to] = &rope.ends;
            let length = from.at_rest(&rig).distance(to.at_rest(&rig));
            if length < 0.25 {
                let error = Code::BadRange.error(format!("the rope starts and ends in one place, at {}", from.name));
                return Err(error.with_hint("a part stands for its pivot; for another point of it, define a socket"));
            }
            if length * (1.0 + rope.slack) > 2.0 * limits::EXTENT as f64 {
                return Err(limits::exceeded(
                    "the rope is too long",
                    format!("{} voxels", limits::grouped(2 * limits::EXTENT as u64)),
                ));
            }
            let action = Action::Patch(Patch::writing(rope.voxels(&rig)?));
            self.sculpt(rope.part, Operation { action, transform: Default::default(), origin: rope.origin.clone() })
        };
        ropes.iter().filter_map(|rope| Some(sculpt(rope).err()?.from_origin(&rope.origin))).collect()
    }

    /// Checks what can be known of the simulations without running them, once the clips are settled.
    pub(super) fn settle_life(&mut self, rig: &mut Rig, faults: &mut Vec<Diagnostic>) {
        if self.life.statements.is_empty() {
            return;
        }
        for (index, animation) in rig.animations.iter_mut().enumerate() {
            animation.is_lively = animation.period_ms > 0 && self.life.stirs(index, animation);
        }
        faults.extend(self.check_costs(rig).err());
        let life = &self.life;
        let soft = life.loose_parts().chain(life.bends.iter().map(|bend| bend.part));
        for part in
            soft.filter(|&part| rig.frames.iter().any(|frame| frame.part == part) || self.fractures.contains_key(&part))
        {
            let error = Code::Redefinition.error(format!(
                "`{}` is cut into pieces, so it cannot have frames or a fracture too",
                rig.parts[part].name
            ));
            faults.push(error.with_hint("give those to another part").from_origin(&rig.parts[part].origin));
        }
        let mut moving =
            life.statements.iter().filter(|(verb, _)| !matches!(*verb, "define-bend" | "define-rope" | "use"));
        if let Some((verb, origin)) = moving.next().filter(|_| rig.animations.iter().all(|clip| clip.period_ms == 0)) {
            let warning = Code::NoAnimation.warning(format!("`{verb}` moves things in animations, and there is none"));
            faults.push(
                warning.with_hint("add `define-animation idle period-ms=2000 auto-play=true`").from_origin(origin),
            );
        }
        let impulses = &self.intent.jolts.impulses;
        let bursts = life.emitters.iter().filter_map(|own| Some((own.event.as_ref()?, &own.origin)));
        let kicks = impulses
            .iter()
            .filter_map(|own| if let Timing::On(event) = &own.timing { Some((event, &own.origin)) } else { None });
        let events = || rig.animations.iter().flat_map(|clip| &clip.events).map(|event| event.name.as_str());
        for (event, origin) in bursts.chain(kicks).filter(|(event, _)| events().all(|name| name != *event)) {
            let warning = Code::DanglingName.warning(format!("no event is called `{event}`, so this never happens"));
            faults.push(warning.with_hint("add it with `add-event`").suggesting(event, events()).from_origin(origin));
        }
        let tree = Tree::of(rig);
        for impulse in impulses.iter().filter(|impulse| impulse.path(&tree).is_empty()) {
            let error =
                Code::UnsuitableJoint.error(format!("no joint moves {}, so nothing can give way", impulse.place.name));
            let hint = "give its part, or one above, a joint: a slide to recoil on, or a turn to rock on";
            faults.push(error.with_hint(hint).from_origin(&impulse.origin));
        }
    }

    fn check_costs(&self, rig: &Rig) -> Result<(), Diagnostic> {
        let seconds: f64 = rig.animations.iter().map(|clip| f64::from(clip.period_ms) / 1000.0 + 1.0).sum();
        let mut tiles = 0;
        for cloth in &self.life.cloths {
            tiles += cloth.tile_count(self.sculpted(cloth.part));
            if tiles as f64 * seconds > limits::TILE_SECONDS as f64 {
                let limit = format!("{} tiles for one second", limits::grouped(limits::TILE_SECONDS));
                let error = limits::exceeded("the cloth takes too much work to move", limit);
                return Err(error
                    .with_hint("give it a larger `tile`, or make the clips shorter")
                    .from_origin(&cloth.origin));
            }
        }
        let mut born = 0;
        for emitter in &self.life.emitters {
            let clips = rig
                .animations
                .iter()
                .enumerate()
                .filter(|(index, clip)| clip.period_ms > 0 && emitter.emits_in(*index, clip));
            // In a short loop, a particle lives through many laps.
            let laps = |period: u32| u64::from(2 * emitter.life_ms / period).max(emitter.colors.len() as u64);
            born += clips
                .map(|(_, clip)| emitter.flight_count(rig, clip).saturating_mul(laps(clip.period_ms)).min(1 << 40))
                .sum::<u64>();
            if born > limits::PARTICLES {
                let limit =
                    format!("{} in all clips, counting each once for each colour", limits::grouped(limits::PARTICLES));
                let error = limits::exceeded("there are too many particles", limit);
                return Err(error
                    .with_hint("a dozen large ones look better than a cloud of specks")
                    .from_origin(&emitter.origin));
            }
        }
        Ok(())
    }
}
