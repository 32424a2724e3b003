//! The builder's rig declarations, and settling them once the script has ended.

use glam::DVec3;

use super::{AnimationDraft, Builder, Names, PartDraft, names::Handle};
use crate::base::{Code, Diagnostic, Origin, check_name, limits};
use crate::rig::{
    Animation, DanglingTrack, JointDraft, JointId, Keyframe, PartId, Playback, Requirement, Rig, Socket, Source, Track,
};

impl Builder {
    /// Defines a part, or gives an existing one a new parent. The parent may be defined later.
    pub fn define_part(&mut self, name: &str, parent: Option<&str>, origin: Origin) -> Result<PartId, Diagnostic> {
        if let Some(parent) = parent {
            check_name(parent)?;
            self.check_no_cycle(name, parent)?;
        }
        let index = self.parts.index_of(name).map_or_else(|| self.add_part(name, origin.clone()), Ok)?;
        self.parts[index].parent = parent.map(String::from);
        self.parts[index].part.origin = origin;
        self.is_rig = true;
        Ok(index)
    }

    /// Gives a new part the origin and the +z of the block that it is defined in, as its pivot and its facing.
    pub fn place_part(&mut self, part: PartId, transform: &crate::geometry::Transform) -> Result<(), Diagnostic> {
        self.parts[part].part.facing = transform.forward().matrix3.z_axis.normalize_or(DVec3::Z);
        self.set_pivot(part, transform.point(DVec3::ZERO))
    }

    pub fn set_pivot(&mut self, part: PartId, pivot: DVec3) -> Result<(), Diagnostic> {
        check_numbers(pivot.to_array())?;
        self.parts[part].part.pivot = pivot;
        Ok(())
    }

    /// Defines a joint, or replaces the one of that name in its place.
    pub fn define_joint(&mut self, joint: JointDraft) -> Result<(), Diagnostic> {
        check_name(&joint.part)?;
        let vectors = [joint.pivot.unwrap_or_default(), joint.offset, joint.orient];
        check_numbers(vectors.iter().flat_map(DVec3::to_array).chain(joint.min).chain(joint.max).chain([joint.rest]))?;
        JointDraft::check_range(joint.min, joint.max)?;
        self.joints.insert(&joint.name.clone(), joint, "joints", limits::JOINTS)?;
        self.is_rig = true;
        Ok(())
    }

    pub fn joint(&self, name: &str) -> Option<&JointDraft> {
        self.joints.get(name)
    }

    pub fn joint_at(&self, joint: JointId) -> &JointDraft {
        &self.joints[joint]
    }

    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.joints.names()
    }

    /// Defines an animation, or changes the one of that name and keeps its tracks.
    pub fn define_animation(
        &mut self,
        name: &str,
        period_ms: u32,
        playback: Playback,
        origin: Origin,
    ) -> Result<(), Diagnostic> {
        let animation = self.animation_entry(name, playback, &origin)?;
        (animation.period_ms, animation.playback, animation.origin) = (period_ms, playback, origin);
        animation.is_defined = true;
        Ok(())
    }

    /// Puts an animation in a layer by name, or with `None` leaves that to its joints.
    pub fn set_layer(&mut self, animation: &str, layer: Option<String>) {
        if let Some(index) = self.animations.index_of(animation) {
            self.animations[index].animation.layer = layer;
        }
    }

    pub fn set_next(&mut self, animation: &str, next: &str) {
        if let Some(index) = self.animations.index_of(animation) {
            self.animations[index].animation.then = Some(next.into());
        }
    }

    pub fn require_animation(&mut self, name: &str, wanted: Requirement, origin: Origin) -> Result<(), Diagnostic> {
        let animation = self.animation_entry(name, wanted.playback, &origin)?;
        if animation.requirement.as_ref().is_some_and(|first| first.playback != wanted.playback) {
            return Err(Code::Redefinition
                .error(format!("`{name}` is already required with other flags"))
                .with_hint("a requirement cannot be changed by a later one"));
        }
        if !animation.is_defined {
            (animation.playback, animation.origin) = (wanted.playback, origin);
        }
        animation.requirement = Some(wanted);
        Ok(())
    }

    pub fn has_animation(&self, name: &str) -> bool {
        self.animations.index_of(name).is_some()
    }

    pub fn animation_index(&self, name: &str) -> Result<usize, Diagnostic> {
        self.animations.index_of(name).ok_or_else(|| {
            let others = self.animations.listing("the animations");
            Code::UndefinedAnimation
                .error(format!("there is no animation called `{name}`"))
                .with_hint(format!("define it first with `define-animation`{others}"))
                .suggesting(name, self.animations.names())
        })
    }

    /// Adds a key, or replaces the one at that time. The joint may be defined later.
    pub(crate) fn add_keyframe(&mut self, animation: usize, joint: &str, key: Keyframe) -> Result<(), Diagnostic> {
        check_name(joint)?;
        check_numbers(key.out_handle.into_iter().chain(key.in_handle).flatten().chain([key.value]))?;
        self.animations[animation].keys.entry(joint.into()).or_default().insert(key.time_ms, key);
        Ok(())
    }

    /// Defines a socket, or replaces the one of that name in its place.
    pub fn define_socket(&mut self, socket: Socket) -> Result<(), Diagnostic> {
        check_numbers(socket.position.to_array().into_iter().chain(socket.facing.to_array()))?;
        self.sockets.insert(&socket.name.clone(), socket, "sockets", limits::SOCKETS).map(drop)
    }

    fn animation_entry(
        &mut self,
        name: &str,
        playback: Playback,
        origin: &Origin,
    ) -> Result<&mut Animation, Diagnostic> {
        let index = match self.animations.index_of(name) {
            Some(index) => index,
            None => {
                let draft = AnimationDraft {
                    animation: Animation::new(name, playback, origin.clone()),
                    keys: Default::default(),
                    flips: Default::default(),
                };
                self.animations.insert(name, draft, "animations", limits::ANIMATIONS)?
            }
        };
        self.is_rig = true;
        Ok(&mut self.animations[index].animation)
    }

    fn check_no_cycle(&self, name: &str, parent: &str) -> Result<(), Diagnostic> {
        let parent_of = |name: &&str| self.parts.get(name)?.parent.as_deref();
        let ancestors = || std::iter::successors(Some(parent), parent_of);
        let Some(steps) = ancestors().position(|ancestor| ancestor == name) else { return Ok(()) };
        let chain: Vec<_> = [name].into_iter().chain(ancestors().take(steps + 1)).collect();
        Err(Code::ParentCycle
            .error(format!("`{name}` would be its own ancestor: {}", chain.join(" → ")))
            .with_hint("give one of these parts another parent, or none"))
    }

    /// The parts, joints and sockets, with their names resolved and with what joints left out filled in.
    pub(super) fn skeleton(&self) -> (Rig, Vec<Diagnostic>) {
        let mut warnings = Vec::new();
        let mut rig = Rig { sockets: self.sockets.values().cloned().collect(), ..Rig::default() };
        for (id, PartDraft { part, parent, .. }) in PartId::enumerate(self.parts.values()) {
            let mut part = part.clone();
            if let Some(parent) = parent {
                let effect = || format!("`{}` is a root", part.name);
                part.parent = resolve(&self.parts, "part", parent, &part.origin, effect, &mut warnings);
                rig.dangling.parents.extend(part.parent.is_none().then(|| (id, parent.clone())));
            }
            rig.parts.push(part);
        }
        for (id, draft) in JointId::enumerate(self.joints.values()) {
            let effect = || format!("`{}` moves nothing", draft.name);
            let part = resolve(&self.parts, "part", &draft.part, &draft.origin, effect, &mut warnings);
            rig.dangling.parts.extend(part.is_none().then(|| (id, draft.part.clone())));
            rig.joints.push(draft.clone().into_joint(part, part.map_or(DVec3::ZERO, |part| rig.parts[part].pivot)));
        }
        self.link_bends(&mut rig);
        (rig, warnings)
    }

    /// The skeleton, with the frames and the keys that have been written.
    pub(super) fn settle_rig(&mut self) -> (Rig, Vec<Diagnostic>) {
        let (mut rig, mut warnings) = self.skeleton();
        for AnimationDraft { mut animation, keys, flips } in std::mem::take(&mut self.animations).into_values() {
            animation.flips = flips.into_values().collect();
            animation.events.sort();
            animation.events.dedup();
            for (place, (name, keys)) in keys.into_iter().filter(|(_, keys)| !keys.is_empty()).enumerate() {
                let mut keys: Vec<_> = keys.into_values().collect();
                animation.lower_keys(&mut keys);
                let effect = || "its keys do nothing".into();
                let latest = keys.iter().map(|key| &key.origin).max_by_key(|origin| origin.span);
                let joint =
                    resolve(&self.joints, "joint", &name, latest.unwrap_or(&animation.origin), effect, &mut warnings);
                match joint {
                    Some(joint) => animation.tracks.push(Track { joint, keys, source: Source::Author }),
                    None => animation.dangling.push(DanglingTrack { place, joint: name, keys }),
                }
            }
            rig.animations.push(animation);
        }
        super::bends::share_keys(&mut rig);
        rig.frames = self.frames.values().map(|draft| draft.frame.clone()).collect();
        (rig, warnings)
    }
}

fn resolve<T, Id: Handle>(
    among: &Names<T, Id>,
    kind: &str,
    name: &str,
    origin: &Origin,
    effect: impl FnOnce() -> String,
    warnings: &mut Vec<Diagnostic>,
) -> Option<Id> {
    const MOST_WARNINGS: usize = 1000;
    let index = among.index_of(name);
    if index.is_none() && warnings.len() < MOST_WARNINGS {
        let warning = Code::DanglingName
            .warning(format!("no {kind} is called `{name}`, so {}", effect()))
            .with_hint(format!("define it with `define-{kind}`"));
        warnings.push(warning.suggesting(name, among.names()).from_origin(origin));
    }
    index
}

/// Rig numbers are kept small enough that no product of them in a pose can overflow.
pub(super) fn check_numbers(numbers: impl IntoIterator<Item = f64>) -> Result<(), Diagnostic> {
    match numbers.into_iter().find(|number| !number.is_finite() || number.abs() > limits::RIG_NUMBER) {
        Some(number) => Err(limits::exceeded(&format!("{number:e} is too large"), format!("{:e}", limits::RIG_NUMBER))),
        None => Ok(()),
    }
}
