//! A model while pieces, joints and keys are added to it.

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashSet;

use crate::base::{Choice, Diagnostic, Origin, limits, prefix, unused_name};
use crate::geometry::{Axis, Cell, point};
use crate::rig::{
    Animation, Drive, Interp, Joint, JointDraft, JointId, JointKind, Keyframe, Part, PartId, Piece, Rig, Source, Track,
};
use crate::voxel::{Grid, GridWriter, MaterialId};

pub(crate) struct Workshop {
    pub(crate) rig: Rig,
    pub(crate) grids: Vec<Grid>,
    /// The animations to simulate.
    pub(super) clips: Vec<usize>,
    /// In voxels.
    pub(super) metre: f64,
    taken: FxHashSet<String>,
}

/// The joints that move one part in one clip.
pub(super) struct Carrier<'a> {
    animation: &'a Animation,
    joints: Vec<(&'a Joint, Option<&'a Track>)>,
}

impl Workshop {
    pub(crate) fn new(rig: Rig, grids: Vec<Grid>, clips: Vec<usize>, metre: f64) -> Self {
        let parts = rig.parts.iter().map(|part| &part.name).chain(rig.frames.iter().map(|frame| &frame.name));
        let taken = parts.chain(rig.joints.iter().map(|joint| &joint.name)).map(|name| name.to_lowercase()).collect();
        Self { rig, grids, clips, metre, taken }
    }

    /// In voxels a second, each second.
    pub(super) fn gravity(&self) -> f64 {
        super::GRAVITY * self.metre
    }

    /// Adds a piece below its owner, with a name like the owner's.
    pub(super) fn add_piece(&mut self, piece: Piece, word: &str, grid: Grid, pivot: DVec3, origin: &Origin) -> PartId {
        let name = format!("{}_{word}", prefix(&self.rig.parts[piece.of].name));
        let part = self.add_part(&name, grid, origin);
        let own = &mut self.rig.parts[part];
        (own.parent, own.pivot, own.piece) = (Some(piece.of), pivot, Some(piece));
        part
    }

    pub(super) fn add_part(&mut self, name: &str, grid: Grid, origin: &Origin) -> PartId {
        let name = unused_name(name, &mut self.taken);
        self.rig.parts.push(Part { fineness: grid.shown().1, ..Part::new(&name, origin.clone()) });
        self.grids.push(grid);
        PartId::new(self.grids.len() - 1)
    }

    /// Without an axis, it is an even scale.
    pub(super) fn add_joint(&mut self, part: PartId, kind: JointKind, axis: Option<Axis>, rest: f64) -> JointId {
        let Part { name, pivot, origin, .. } = &self.rig.parts[part];
        let word = match kind {
            JointKind::Rotation => "turn",
            JointKind::Translation => "slide",
            _ => "scale",
        };
        let name = unused_name(&format!("{}_{word}{}", prefix(name), axis.map_or("", Axis::word)), &mut self.taken);
        let draft = JointDraft {
            is_uniform: axis.is_none(),
            min: Some(rest),
            max: Some(rest),
            rest,
            drive: Drive::Auto,
            ..JointDraft::new(name, String::new(), kind, axis.unwrap_or(Axis::Y), origin.clone())
        };
        self.rig.joints.push(draft.into_joint(Some(part), *pivot));
        JointId::new(self.rig.joints.len() - 1)
    }

    pub(super) fn add_slides(&mut self, part: PartId, rest: DVec3) -> [JointId; 3] {
        [0, 1, 2].map(|i| self.add_joint(part, JointKind::Translation, Some(Axis::ALL[i]), rest[i]))
    }

    /// Gives a joint straight keys, unless they all leave it at rest.
    pub(super) fn key(&mut self, clip: usize, joint: JointId, keys: impl IntoIterator<Item = (u32, f64)>) {
        let own = &mut self.rig.joints[joint];
        let key = |(time, value)| Keyframe::new(time, crate::animate::tidy(value), Interp::Linear, own.origin.clone());
        let keys = Vec::from_iter(keys.into_iter().map(key));
        if keys.iter().any(|key| (key.value - own.rest).abs() > 1e-3) {
            keys.iter().for_each(|key| (own.min, own.max) = (own.min.min(key.value), own.max.max(key.value)));
            self.rig.animations[clip].tracks.push(Track { joint, keys, source: Source::Spring });
        }
    }

    pub(super) fn carrier(&self, clip: usize, part: Option<PartId>) -> Carrier<'_> {
        let animation = &self.rig.animations[clip];
        let mut joints = Vec::new();
        for above in part.into_iter().flat_map(|part| self.rig.lineage(part)) {
            let own = self.rig.joint_ids().rev().filter(|&joint| self.rig.joints[joint].part == Some(above));
            let track = |joint: JointId| animation.tracks.iter().find(|track| track.joint == joint);
            joints.extend(own.map(|joint| (&self.rig.joints[joint], track(joint))));
        }
        joints.reverse();
        Carrier { animation, joints }
    }

    /// The part that carries a point of a part, now that this may have been cut into tiles.
    pub(super) fn bearer(&self, part: PartId, place: DVec3) -> PartId {
        let is_its_tile =
            |&tile: &PartId| self.rig.parts[tile].piece == Some(Piece { of: part, kind: crate::rig::PieceKind::Tile });
        let gap = |tile: PartId| {
            let gap =
                |bounds: crate::geometry::Bounds| place.distance(place.clamp(point(bounds.min), point(bounds.end)));
            Some((self.grids[tile].bounds().map(gap)? + place.distance(self.rig.parts[tile].pivot) / 100.0, tile))
        };
        let nearest = self.rig.part_ids().filter(is_its_tile).filter_map(gap).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map_or(part, |(_, tile)| tile)
    }
}

impl Carrier<'_> {
    pub(super) fn at(&self, time_ms: f64) -> DAffine3 {
        let matrix = |(joint, track): &(&Joint, Option<&Track>)| {
            joint.matrix(track.map_or(joint.rest, |track| self.animation.sample(track, time_ms)))
        };
        self.joints.iter().map(matrix).fold(DAffine3::IDENTITY, |above, own| above * own)
    }
}

/// Times from a clip's start to its end, close enough for straight keys between them.
pub(super) fn key_times(animation: &Animation, step_ms: u32) -> Vec<u32> {
    let period = u64::from(animation.period_ms);
    let count = u64::from(animation.period_ms.div_ceil(step_ms)).clamp(16, limits::SIMULATED_KEYS).min(period).max(1);
    (0..=count).map(|step| (period * step / count) as u32).collect()
}

pub(super) fn grid_of(voxels: impl IntoIterator<Item = (Cell, MaterialId)>) -> Result<Grid, Diagnostic> {
    let mut writer = GridWriter::new(2);
    voxels.into_iter().for_each(|(cell, material)| writer.set(cell, material));
    writer.finish()
}

/// The values of three turns about different axes, outermost first, that make up a rotation.
pub(super) fn turns_of(rotation: DMat3, axes @ [a, b, c]: [usize; 3]) -> DVec3 {
    let at = |row: usize, column: usize| rotation.col(column)[row];
    let sign = if (a + 1) % 3 == b { 1.0 } else { -1.0 };
    let outer = libm::atan2(-sign * at(b, c), at(c, c));
    let middle = libm::asin((sign * at(a, c)).clamp(-1.0, 1.0));
    let inner = libm::atan2(-sign * at(a, b), at(a, a));
    DVec3::new(outer, middle, inner) * DVec3::from(axes.map(|axis| if axis == 0 { -1.0 } else { 1.0 }))
}

/// Adds whole turns to each angle, so that it is near the one before.
pub(super) fn unwound(angles: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    angles.scan(0.0, |last: &mut f64, angle| {
        *last = angle + ((*last - angle) / std::f64::consts::TAU).round() * std::f64::consts::TAU;
        Some(*last)
    })
}
