//! Turns flipbooks into ordinary rigs, for formats that can scale a part but cannot swap its voxels.

use std::borrow::Cow;

use glam::DVec3;

use super::model::Model;
use crate::base::{prefix, unused_name};
use crate::geometry::Axis;
use crate::rig::{Drive, Interp, Item, JointDraft, JointId, JointKind, Keyframe, Part, PartId, Piece, PieceKind};

#[doc(hidden)]
impl Model {
    /// The same model without frames: each is a further part, which a joint scales to nothing while it is not shown.
    /// The parts, joints and animations that it had keep their indices.
    pub fn unfolded(&self) -> Cow<'_, Self> {
        let old = self.rig();
        if old.frames.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut rig = old.clone();
        let mut grids = self.grids.clone();
        let mut taken = old
            .parts
            .iter()
            .map(|part| &part.name)
            .chain(old.joints.iter().map(|joint| &joint.name))
            .map(|name| name.to_lowercase())
            .collect();
        let mut owners: Vec<_> = old.frames.iter().map(|frame| frame.part).collect();
        owners.sort_unstable();
        owners.dedup();
        let pages = owners
            .iter()
            .map(|&part| (part, None))
            .chain(old.frames.iter().enumerate().map(|(index, frame)| (frame.part, Some(index))));
        for (owner, frame) in pages {
            let Part { name: owner_name, origin, .. } = &old.parts[owner];
            let name =
                frame.map_or_else(|| format!("{}_rest", prefix(owner_name)), |frame| old.frames[frame].name.clone());
            let name = unused_name(&name, &mut taken);
            let grid = frame.map_or_else(|| std::mem::take(&mut grids[owner]), |frame| self.frames[frame].clone());
            // A hidden frame shrinks to a speck, so we put its pivot inside the part, where the speck cannot be seen.
            let pivot =
                self.grids[owner].bounds().or(grid.bounds()).map_or(DVec3::ZERO, |bounds| bounds.middle().floor());
            let fracture = frame.is_none().then(|| rig.parts[owner].fracture.take()).flatten();
            let piece = Some(Piece { of: old.owner(owner), kind: PieceKind::Frame });
            rig.parts.push(Part { parent: Some(owner), pivot, fracture, piece, ..Part::new(&name, origin.clone()) });
            let joint_name = unused_name(&format!("{}_shown", prefix(&name)), &mut taken);
            let joint = JointDraft {
                is_uniform: true,
                min: Some(0.0),
                max: Some(1.0),
                rest: f64::from(u8::from(frame.is_none())),
                drive: Drive::Auto,
                ..JointDraft::new(joint_name, name, JointKind::Scale, Axis::Y, origin.clone())
            };
            let joint = joint.into_joint(Some(PartId::new(grids.len())), pivot);
            let is_its =
                |item: &&mut Item| frame.is_some_and(|frame| item.shown_with.as_ref() == Some(&old.frames[frame].name));
            rig.items.iter_mut().filter(is_its).for_each(|item| item.part = PartId::new(grids.len()));
            grids.push(grid);
            for animation in &mut rig.animations {
                let flips =
                    animation.flips.iter().filter(|flip| flip.part == owner).map(|flip| (flip.time_ms, flip.frame));
                let mut shown: Vec<_> = [(0, animation.frame_at(owner, 0.0))]
                    .into_iter()
                    .chain(flips)
                    .map(|(time, shown)| (time, shown == frame))
                    .collect();
                if shown.iter().any(|&(_, is_shown)| is_shown != frame.is_none()) {
                    shown.dedup_by_key(|(_, is_shown)| *is_shown);
                    let key = |(time, is_shown)| {
                        Keyframe::new(time, f64::from(u8::from(is_shown)), Interp::Constant, origin.clone())
                    };
                    animation.merge_keys(JointId::new(rig.joints.len()), shown.into_iter().map(key).collect());
                }
            }
            rig.joints.push(joint);
        }
        rig.frames.clear();
        rig.animations.iter_mut().for_each(|animation| animation.flips.clear());
        let program = super::Program { sculpted: self.program.sculpted, ..self.program.bare(rig) };
        Cow::Owned(Self { program, grids, frames: Vec::new() })
    }
}
