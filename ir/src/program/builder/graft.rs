//! Copies a finished model into the one that is being built.
//!
//! The model has been compiled by itself, so each copy is just what its own file gives. Its keys are solved already.

use std::sync::Arc;

use glam::DVec3;

use super::Builder;
use crate::animate::{DriverDraft, Life, Place};
use crate::base::{Code, Diagnostic, Origin};
use crate::geometry::Transform;
use crate::program::{Declared, Model};
use crate::rig::{Animation, Driver, Event, Flip, Item, Joint, JointDraft, JointId, Keyframe, PartId, Piece, Travel};
use crate::sculpt::{Action, Operation, Patch};
use crate::voxel::{Grid, MaterialId};

/// A model with its voxels in a builder's palette, ready to be copied any number of times.
pub struct Scion {
    pub model: Model,
    /// Of each part and then of each frame.
    patches: Vec<Arc<Patch>>,
    materials: Vec<MaterialId>,
}

/// How one copy is placed and named.
pub struct Graft<'a> {
    /// From the model's coordinates.
    pub transform: Transform,
    pub parent: Option<&'a str>,
    pub name: &'a dyn Fn(&str) -> String,
    pub animation_name: &'a dyn Fn(&str) -> String,
    pub origin: Origin,
}

/// The index that each of the model's things has got.
#[derive(Default)]
struct Indices {
    parts: Vec<PartId>,
    frames: Vec<usize>,
    joints: Vec<Option<JointId>>,
    animations: Vec<usize>,
}

impl Scion {
    /// The voxels of its first part.
    pub fn voxels(&self) -> Action {
        Action::Patch(self.patches[0].clone())
    }

    /// Whether it is nothing but voxels, which can join another part with no loss.
    pub fn is_plain(&self) -> bool {
        !self.model.program.is_rig && !self.model.rig().has_game_data() && self.model.rig().sockets.is_empty()
    }
}

impl Builder {
    pub fn scion(&mut self, model: Model) -> Result<Scion, Diagnostic> {
        let materials = Vec::from_iter(model.palette().iter().map(|(_, material)| self.palette.intern(*material)));
        self.palette.descent.take_in(&model.palette().descent);
        for (tone, name) in model.program.material_names() {
            self.material_names.entry(materials[tone.0 as usize]).or_insert_with(|| name.clone());
        }
        let patch =
            |grid: &Grid| Grid::united([grid.shown().0], |_, own| materials[own.0 as usize]).map(Patch::writing);
        let patches = model.grids().iter().chain(model.frames()).map(patch).collect::<Result<_, _>>()?;
        Ok(Scion { model, patches, materials })
    }

    /// Adds a copy with all but its sockets, and returns any warnings.
    pub fn graft(&mut self, scion: &Scion, graft: &Graft) -> Result<Vec<Diagnostic>, Diagnostic> {
        let rig = scion.model.rig();
        self.check_names_are_free(scion, graft)?;
        let mut indices = Indices::default();
        self.graft_parts(scion, graft, &mut indices)?;
        for joint in &rig.joints {
            let part = joint.part.or(joint.governs).map(|part| (graft.name)(&rig.parts[part].name));
            let defined = part.map(|part| self.graft_joint(joint, part, graft));
            indices.joints.push(defined.transpose()?);
        }
        for item in &rig.items {
            let shown_with = item.shown_with.as_deref().map(graft.name);
            let (name, part, origin) = ((graft.name)(&item.name), indices.parts[item.part], graft.origin.clone());
            self.define_item(
                Item { name, part, shown_with, origin, ..item.clone() }.transformed(&graft.transform),
                false,
            )?;
        }
        let mut warnings = Vec::new();
        for animation in &rig.animations {
            let index = self.graft_animation(animation, (scion, &indices), graft)?;
            warnings.extend(self.graft_driver(animation, index, graft));
            indices.animations.push(index);
        }
        self.graft_life(scion, &indices, graft)?;
        let parts = rig.parts.iter().map(|part| (Declared::Part, (graft.name)(&part.name)));
        for (kind, name) in parts.chain(rig.joints.iter().map(|joint| (Declared::Joint, (graft.name)(&joint.name)))) {
            self.note_definition(kind, &name);
            self.allowances.grafted.insert((kind, name), indices.parts[0]);
        }
        self.allowances.grafts.insert(graft.origin.span);
        Ok(warnings)
    }

    fn check_names_are_free(&self, scion: &Scion, graft: &Graft) -> Result<(), Diagnostic> {
        let rig = scion.model.rig();
        let parts = rig.parts.iter().map(|own| (graft.name)(&own.name)).filter(|name| self.part(name).is_some());
        let joints = rig.joints.iter().map(|own| (graft.name)(&own.name)).filter(|name| self.joint(name).is_some());
        let items = rig.items.iter().map(|own| (graft.name)(&own.name)).filter(|name| self.has_item(name));
        parts.chain(joints).chain(items).next().map_or(Ok(()), |name| {
            let error = Code::Redefinition.error(format!("the model brings a `{name}`, and there is one already"));
            Err(error.with_hint("give each `use` its own `as=`, which renames what it defines"))
        })
    }

    fn graft_parts(&mut self, scion: &Scion, graft: &Graft, indices: &mut Indices) -> Result<(), Diagnostic> {
        let Model { program, .. } = &scion.model;
        let rig = &program.rig;
        let operation = |nth: usize| Operation {
            action: Action::Patch(scion.patches[nth].clone()),
            transform: graft.transform.clone(),
            origin: graft.origin.clone(),
        };
        let first = self.parts.len();
        for (own, part) in PartId::enumerate(&rig.parts) {
            let parent = part.parent.map(|parent| (graft.name)(&rig.parts[parent].name));
            let id =
                self.define_part(&(graft.name)(&part.name), parent.as_deref().or(graft.parent), graft.origin.clone())?;
            // A static model's one part has no pivot of its own.
            self.set_pivot(id, graft.transform.point(if program.is_rig { part.pivot } else { scion.model.origin() }))?;
            let copy = &mut self.parts[id].part;
            (copy.tags, copy.fineness) = (part.tags.clone(), part.fineness);
            copy.facing = graft.transform.forward().transform_vector3(part.facing).normalize_or(DVec3::Z);
            copy.piece = part.piece.map(|piece| Piece { of: PartId::new(first + piece.of.index()), ..piece });
            part.fracture.iter().for_each(|fracture| self.fracture(id, fracture.cracks, graft.origin.clone()));
            // A rope is sculpted once its ends are known.
            if !scion.model.grids[own].is_empty() && program.life.ropes.iter().all(|rope| rope.part != own) {
                self.sculpt(id, operation(own.index()))?;
            }
            indices.parts.push(id);
        }
        for (nth, frame) in rig.frames.iter().enumerate() {
            let index = self.define_frame(&(graft.name)(&frame.name), indices.parts[frame.part])?;
            self.sculpt_frame(index, operation(rig.parts.len() + nth))?;
            indices.frames.push(index);
        }
        Ok(())
    }

    fn graft_joint(&mut self, joint: &Joint, part: String, graft: &Graft) -> Result<JointId, Diagnostic> {
        let &Joint { kind, axis, is_uniform, tilt, pivot, min, max, rest, offset, orient, drive, .. } = joint;
        let (name, origin, [min, max]) = ((graft.name)(&joint.name), graft.origin.clone(), [min, max].map(Some));
        let pivot = Some(pivot);
        let draft = JointDraft {
            name,
            part,
            kind,
            axis,
            is_uniform,
            tilt,
            pivot,
            min,
            max,
            rest,
            offset,
            orient,
            drive,
            origin,
        };
        self.define_joint(draft.transformed(&graft.transform)?).map(|()| JointId::new(self.joints.len() - 1))
    }

    fn graft_animation(
        &mut self,
        clip: &Animation,
        (scion, indices): (&Scion, &Indices),
        graft: &Graft,
    ) -> Result<usize, Diagnostic> {
        let name = (graft.animation_name)(&clip.name);
        let timing = |clip: &Animation| {
            format!("{} {} ms", if clip.playback.looping { "loops in" } else { "lasts" }, clip.period_ms)
        };
        match self.animations.get(&name).map(|draft| &draft.animation).filter(|other| other.is_defined) {
            Some(other) if timing(other) != timing(clip) => {
                let message = format!("the model's `{name}` {}, but there is one that {}", timing(clip), timing(other));
                return Err(Code::Redefinition
                    .error(message)
                    .with_note(other.origin.span, "that comes from here")
                    .with_hint("copies share their animations; add `own-animations=true` beside `as=`, so that they are renamed too"));
            }
            Some(_) => {}
            None => {
                self.define_animation(&name, clip.period_ms, clip.playback, graft.origin.clone())?;
                self.set_layer(&name, clip.layer.clone());
                clip.then.iter().for_each(|next| self.set_next(&name, &(graft.animation_name)(next)));
            }
        }
        let index = self.animation_index(&name)?;
        // A bend's own keys have been shared out among its segments.
        for track in clip.tracks.iter().filter(|track| scion.model.rig().joints[track.joint].followers.is_empty()) {
            let Some(joint) = indices.joints[track.joint].map(|joint| self.joints[joint].clone()) else { continue };
            for key in &track.keys {
                let key = Keyframe { origin: graft.origin.clone(), ..key.clone() };
                self.add_keyframe(index, &joint.name, key.transformed(&graft.transform, &joint))?;
            }
        }
        for event in &clip.events {
            self.add_event(index, Event { part: event.part.as_deref().map(graft.name), ..event.clone() });
        }
        for &Flip { time_ms, part, frame } in &clip.flips {
            self.add_flip(
                index,
                Flip { time_ms, part: indices.parts[part], frame: frame.map(|frame| indices.frames[frame]) },
            );
        }
        Ok(index)
    }

    fn graft_driver(
        &mut self,
        clip: &Animation,
        index: usize,
        Graft { transform, origin, .. }: &Graft,
    ) -> Option<Diagnostic> {
        let scale = transform.scale();
        let own = &mut self.animations[index].animation;
        own.travel = own.travel.or(clip.travel.map(|travel| Travel {
            ground_speed: travel.ground_speed * scale,
            direction: transform.forward().transform_vector3(travel.direction).normalize_or(DVec3::Z),
            ..travel
        }));
        own.driver = Some(match clip.driver? {
            Driver::Roll(length) => Driver::Roll(length * scale),
            Driver::Stride(length) => Driver::Stride(length * scale),
            Driver::Open { position, near, far } => {
                let lost = self.lost_trigger(index, transform.point(position));
                self.drive(
                    index,
                    DriverDraft::Open(transform.point(position), [near * scale, far * scale]),
                    origin.clone(),
                );
                return lost;
            }
        });
        None
    }

    fn graft_life(
        &mut self,
        scion: &Scion,
        indices: &Indices,
        Graft { transform, origin, .. }: &Graft,
    ) -> Result<(), Diagnostic> {
        let mut life = scion.model.program.life.clone();
        life.materials().for_each(|own| *own = scion.materials[own.0 as usize]);
        let Life { bends, cloths, ropes, swells, emitters, winds, statements } = life;
        let scale = transform.scale();
        let turned = |way: DVec3| transform.forward().transform_vector3(way).normalize_or_zero() * way.length();
        let part = |part: PartId| indices.parts[part];
        let joint = |joint: JointId| indices.joints[joint].unwrap_or_default();
        let clip = |clip: Option<usize>| clip.map(|clip| indices.animations[clip]);
        let place = |own: Place| Place {
            part: own.part.map(part),
            position: transform.point(own.position),
            facing: turned(own.facing),
            ..own
        };
        for mut own in bends {
            (own.part, own.ends, own.origin) =
                (part(own.part), own.ends.map(|end| transform.point(end)), origin.clone());
            own.leaders = own.leaders.map(joint);
            own.segments
                .iter_mut()
                .for_each(|(segment, joints)| (*segment, *joints) = (part(*segment), joints.map(joint)));
            self.life.bends.push(own);
        }
        for mut own in cloths {
            (own.part, own.tile, own.origin) = (part(own.part), own.tile.map(|tile| tile * scale), origin.clone());
            own.pins.iter_mut().flatten().for_each(|pin| *pin = transform.point(*pin));
            own.avoided.iter_mut().for_each(|avoided| *avoided = part(*avoided));
            self.life.cloths.push(own);
        }
        for mut own in ropes {
            (own.part, own.ends, own.radius, own.origin) =
                (part(own.part), own.ends.map(place), own.radius * scale, origin.clone());
            self.life.ropes.push(own);
        }
        for mut own in swells {
            (own.part, own.height, own.animation) = (part(own.part), own.height * scale, clip(own.animation));
            (own.to_own, own.origin) = (own.to_own * transform.inverse(), origin.clone());
            self.life.swells.push(own);
        }
        for mut own in emitters {
            (own.place, own.direction, own.animation) =
                (place(own.place), own.direction.map(turned), clip(own.animation));
            (own.speed, own.radius, own.origin) = (own.speed * scale, own.radius * scale, origin.clone());
            own.sizes.iter_mut().for_each(|size| *size *= scale);
            // Or every torch on a wall would burn in step.
            own.seed = own.seed.with(indices.parts[0].index() as u64);
            self.life.emitters.push(own);
        }
        // Winds add up, so a second flag must not bring a second one.
        let known = Vec::from_iter(self.life.winds.iter().map(|wind| wind.animation));
        for mut own in winds.into_iter().filter(|own| !known.contains(&clip(own.animation))) {
            (own.force, own.animation) = (turned(own.force), clip(own.animation));
            self.life.winds.push(own);
        }
        if statements.is_empty() { Ok(()) } else { self.note_life("use", origin) }
    }
}
