//! A joint as a script declares it.

use glam::{DMat3, DVec3};

use super::{Drive, Joint, JointKind, PartId};
use crate::base::{Code, Diagnostic, Origin};
use crate::geometry::Axis;

/// A joint as it is declared. What is left out is settled when the program is finished.
#[derive(Clone, Debug)]
pub struct JointDraft {
    pub name: String,
    /// The part that it moves, which may be defined later.
    pub part: String,
    pub kind: JointKind,
    pub axis: Axis,
    /// For a scale, whether it acts along every axis.
    pub is_uniform: bool,
    /// Set by [`JointDraft::transformed`] if the axis ends up askew.
    pub tilt: Option<DMat3>,
    /// The point that it turns about. `None` means the part's pivot.
    pub pivot: Option<DVec3>,
    /// The lowest value. `None` means low enough for every key.
    pub min: Option<f64>,
    /// The highest value. `None` means high enough for every key.
    pub max: Option<f64>,
    pub rest: f64,
    /// A fixed move of the part.
    pub offset: DVec3,
    /// A fixed turn of the part.
    pub orient: DVec3,
    pub drive: Drive,
    pub origin: Origin,
}

impl JointDraft {
    /// A joint that a game drives, at its part's pivot, with no mount and any range.
    pub fn new(name: String, part: String, kind: JointKind, axis: Axis, origin: Origin) -> Self {
        let rest = kind.neutral();
        let offset = DVec3::ZERO;
        let orient = DVec3::ZERO;
        let (tilt, pivot, min, max) = Default::default();
        Self {
            name,
            part,
            kind,
            axis,
            is_uniform: false,
            tilt,
            pivot,
            min,
            max,
            rest,
            offset,
            orient,
            drive: Drive::Caller,
            origin,
        }
    }

    pub fn check_range(min: Option<f64>, max: Option<f64>) -> Result<(), Diagnostic> {
        match (min, max) {
            (Some(min), Some(max)) if min > max => Err(Code::BadRange
                .error(format!("`min` ({min}) is greater than `max` ({max})"))
                .with_hint("exchange the two")),
            _ => Ok(()),
        }
    }

    /// The finished joint. A range that was left out has no bound yet.
    pub(crate) fn into_joint(self, part: Option<PartId>, part_pivot: DVec3) -> Joint {
        let Self { name, kind, axis, is_uniform, tilt, rest, offset, orient, drive, origin, .. } = self;
        let min = self.min.unwrap_or(f64::NEG_INFINITY);
        let max = self.max.unwrap_or(f64::INFINITY);
        let pivot = self.pivot.unwrap_or(part_pivot);
        let (part, governs) = if kind == JointKind::Glow { (None, part) } else { (part, None) };
        Joint {
            name,
            part,
            governs,
            followers: Vec::new(),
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
        }
    }
}
