//! Parts that the compiler makes, and the joints that stand for something other than one part's motion.

use super::{JointId, JointKind, PartId, Rig};

/// Says that a part was made for another, which it is listed and linted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub of: PartId,
    pub kind: PieceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    /// Of a bend. It has no voxels until the model is brought to life.
    Segment,
    /// Cut from a cloth or from water.
    Tile,
    /// A length of rope, or foam.
    Extra,
    Particle,
    /// A page of a flipbook.
    Frame,
}

impl PieceKind {
    /// Whether its joints only hold the result of a simulation, and so mean nothing one by one.
    pub fn is_simulated(self) -> bool {
        matches!(self, Self::Tile | Self::Extra | Self::Particle)
    }
}

impl JointKind {
    /// The value at which a joint changes nothing.
    #[doc(hidden)]
    pub fn neutral(self) -> f64 {
        f64::from(u8::from(self.is_factor()))
    }

    #[doc(hidden)]
    pub fn is_factor(self) -> bool {
        matches!(self, Self::Scale | Self::Glow)
    }
}

impl Rig {
    /// The factor on each part's glow and lamps, given a value for each joint.
    pub fn glows(&self, values: &[f64]) -> Vec<f64> {
        let mut own = vec![1.0; self.parts.len()];
        for (joint, &value) in self.joints.iter().zip(values).filter(|(joint, _)| joint.kind == JointKind::Glow) {
            joint.governs.into_iter().for_each(|part| own[part] *= joint.clamp(value).max(0.0));
        }
        self.part_ids().map(|part| own[self.owner(part)]).collect()
    }

    /// The part of the script that a part is, or was made for.
    pub fn owner(&self, part: PartId) -> PartId {
        self.parts[part].piece.map_or(part, |piece| piece.of)
    }

    #[doc(hidden)]
    pub fn is_piece(&self, part: PartId, kind: PieceKind) -> bool {
        self.parts[part].piece.is_some_and(|piece| piece.kind == kind)
    }

    #[doc(hidden)]
    pub fn is_simulated(&self, part: PartId) -> bool {
        self.parts[part].piece.is_some_and(|piece| piece.kind.is_simulated())
    }

    /// The joints that a value for this one sets, each with its share: a bend's segments, or else itself.
    #[doc(hidden)]
    pub fn sharers(&self, joint: JointId) -> Vec<(JointId, f64)> {
        match &self.joints[joint].followers[..] {
            [] => vec![(joint, 1.0)],
            all => all.iter().map(|&follower| (follower, 1.0 / all.len() as f64)).collect(),
        }
    }
}
