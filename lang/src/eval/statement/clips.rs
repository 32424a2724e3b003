//! Building an animation from another, or from a clip of a file.

use vxs_ir::lint::Lint;
use vxs_ir::{Allowance, BorrowedClip, Choice, ClipSource, Code, Diagnostic, Overlay, Playback};

use super::field::{BoneMap, Count, Many, Name, Ratio, Text};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Builds an animation from another, or from a clip of a mesh file.
    ///
    /// The file is a `.glb`, a `.gltf`, an `.fbx`, a `.bbmodel` or a `.geo.json`. The clip may be copied, mirrored, slowed, or
    /// laid over the animation's own keys. The source is stretched to fill the animation, so a longer period slows it. How far
    /// each of its joints is from rest is added to what the animation has. Its events and its ground speed come too.
    ///
    /// With `path`, an animation that is not defined yet gets the clip's length, and loops if the file says so or the clip ends
    /// as it starts. Parts follow the bones of the same name or the same role, in a humanoid or an animal with as many legs.
    /// Rest poses and limb lengths may differ, and planted feet stay planted. Parts come as near as their joints
    /// allow, and the root gets any slides that it lacks. The lints leave a file's keys alone.
    pub(super) struct AddClip("add-clip", GeneratedMotion, Rigs, "add-clip animation=open source=sweep mirror=true") {
        /// The animation to build.
        animation("animation"): Name,
        /// The one to take, as it is once the script has ended.
        source("source"): Option<Name>,
        /// In place of `source`, the file to borrow from, relative to the script.
        path("path"): Option<Text>,
        /// The name of the clip in that file, where `Walk` finds `Armature|Walk`. A file with one clip needs none.
        clip("clip"): Option<Text>,
        /// The bones for parts that names do not match. An empty name gives a part none.
        map("map"): Option<BoneMap>,
        /// Whether to take out the root's travel, and record it as the ground speed. By default that is done for a loop.
        is_in_place("in-place"): Option<bool>,
        /// Whether to fit the clip to this body. If not, each part moves just as the bone of its name does, which suits a
        /// rig that was imported from the file.
        retargets("retarget"; never_supplied): bool = true,
        /// Whether to take its mirror image across x, with the `l` and `r` joints exchanged.
        is_mirrored("mirror"): bool = false,
        /// How many times it plays in the period, up to 256.
        cycles("cycles"): Count<1, 256> = 1.0,
        /// How late it starts, as a share of one of those.
        phase("phase"): Ratio = 0.0,
        /// How much of it to add.
        weight("weight"): Ratio = 1.0,
        /// The only joints to key. By default it takes them all.
        joints("joints"): Option<Many<Name>>,
    }
}

impl Run for AddClip {
    fn check(&self) -> Result<(), Diagnostic> {
        let hint = "`source` names one of the script's animations, and `path` a file to borrow a clip from";
        let borrows = self.clip.is_some() || self.map.is_some() || self.is_in_place.is_some() || !self.retargets;
        let error = match (&self.source, &self.path) {
            (None, None) => Code::MissingField.error("`add-clip` needs `source` or `path`"),
            (Some(_), Some(_)) => Code::DuplicateField.error("`add-clip` takes `source` or `path`, and not both"),
            (Some(_), None) if borrows => {
                Code::MissingField.error("`clip`, `map`, `in-place` and `retarget` need `path`")
            }
            _ if !self.retargets && self.is_in_place == Some(true) => {
                return Err(
                    Code::DuplicateField.error("`in-place` changes the clip, which `retarget=false` keeps as it is")
                );
            }
            _ => return Ok(()),
        };
        Err(error.with_hint(hint))
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (source, source_name) = match &self.source {
            Some(source) => evaluator.existing_animation(source).map(|(index, name)| (ClipSource::Own(index), name))?,
            None => (ClipSource::Borrowed(self.borrow(evaluator, statement)?), Default::default()),
        };
        let Self { is_mirrored, cycles, phase, weight, joints, map, .. } = self;
        let (animation, name) = evaluator.existing_animation(&self.animation)?;
        let own_joints: String = joints.iter().flatten().map(|joint| format!("/{}", joint.defined())).collect();
        if !evaluator.is_mirrored_repeat(statement, format_args!("{name}/{source_name}{own_joints}")) {
            let origin = evaluator.origin(statement);
            let overlay = Overlay { animation, source, is_mirrored, cycles, phase, weight, joints: None, origin };
            evaluator.add_overlay(overlay, joints, map.unwrap_or_default());
        }
        Ok(())
    }
}

impl AddClip {
    /// Reads the clip, and defines the animation if it is not defined yet.
    fn borrow(&self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<BorrowedClip> {
        let (path, path_span) = self.path.clone().unwrap_or((Default::default(), statement.span));
        let skeleton = evaluator.skeleton_in(&path, path_span)?;
        let clip = skeleton.clip(self.clip.as_ref().map(|(name, _)| name.as_str()));
        let clip = evaluator.accept(clip, self.clip.as_ref().map_or(path_span, |(_, span)| *span))?;
        let Self { is_in_place, retargets, .. } = *self;
        let voxels_per_metre = evaluator.builder.volume().voxel_size().recip();
        let borrowed = BorrowedClip { skeleton, clip, map: Vec::new(), is_in_place, retargets, voxels_per_metre };
        // The keys are another animator's, so only how they meet the script is worth a warning.
        for lint in Lint::ALL.iter().filter(|lint| !matches!(lint, Lint::KeyClash | Lint::UnmatchedBone)) {
            evaluator.builder.allow(Allowance { block: Some(statement.span), ..Allowance::everywhere(lint.word()) });
        }
        let known = self.animation.animations().find_map(|name| evaluator.builder.animation_index(&name).ok());
        let known = known.map(|index| evaluator.builder.animation(index));
        if !known.is_some_and(|animation| animation.is_defined) {
            let name = known.map_or_else(|| self.animation.animation().into(), |required| required.name.clone());
            let playback =
                known.map_or(Playback { looping: borrowed.loops(), auto_play: false }, |required| required.playback);
            let period_ms = borrowed.period_ms().saturating_mul(self.cycles);
            let origin = evaluator.origin(statement);
            let defined = evaluator.builder.define_animation(&name, period_ms, playback, origin);
            evaluator.accept_or_halt(defined, self.animation.span)?;
        }
        Ok(borrowed)
    }
}
