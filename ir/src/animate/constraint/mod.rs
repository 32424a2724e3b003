//! Pins, aims and levels: what must hold in an animation, and the keys that make it hold.

mod follow;
mod groups;
mod handover;
mod hold;
mod keying;
mod route;

use glam::DVec3;

pub(super) use self::groups::solve;
pub(super) use self::hold::{Hold, smooth};
use super::solve::Cause;
use crate::base::{Code, Diagnostic, Origin};
use crate::rig::{JointId, Part, PartId, Rig, Socket};

/// A pin, an aim or a level, as it is asked for.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub kind: ConstraintKind,
    pub place: Place,
    /// Without one, a pin keeps its place where it is as the pin begins.
    pub target: Option<Place>,
    /// The indices of the joints that may change. By default they are those of the place's limb.
    pub joints: Option<Vec<JointId>>,
    /// The index of the animation. By default it holds in all.
    pub animation: Option<usize>,
    pub window: Window,
    /// The way that a straight limb bends, if nothing else decides.
    pub bends_towards: DVec3,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstraintKind {
    /// The place on its target.
    Pin,
    /// The place on its target, and facing as that does.
    AlignedPin,
    /// The place facing its target.
    Aim,
    /// The place's part turned as it is at rest.
    Level,
}

/// A point and a facing, unposed.
#[derive(Clone, Debug)]
pub struct Place {
    pub name: String,
    /// The index of the part that carries it. Without one it stays still, and has no facing.
    pub part: Option<PartId>,
    pub position: DVec3,
    /// A unit direction.
    pub facing: DVec3,
}

impl Constraint {
    /// The two parts that it pins together, if it does so for only some of the time.
    pub(crate) fn released(&self) -> Option<[PartId; 2]> {
        let is_pin = matches!(self.kind, ConstraintKind::Pin | ConstraintKind::AlignedPin);
        let parts = [self.place.part?, self.target.as_ref()?.part?];
        (is_pin && (self.window.from_ms > 0 || self.window.to_ms.is_some())).then_some(parts)
    }
}

impl Place {
    /// The socket with this name, or else the part.
    pub fn named(rig: &Rig, name: &str) -> Result<Self, Diagnostic> {
        let socket = rig.sockets.iter().find(|socket| socket.name == name);
        let part = rig.part(name);
        let names = rig.sockets.iter().map(|socket| &socket.name).chain(rig.parts.iter().map(|part| &part.name));
        Self::of(socket, part.map(|index| (index, &rig.parts[index])))
            .ok_or_else(|| Self::undefined(name, names.map(String::as_str)))
    }

    /// Where it is when the rig rests.
    pub fn at_rest(&self, rig: &Rig) -> DVec3 {
        self.part.map_or(self.position, |part| rig.rest_pose()[part].transform_point3(self.position))
    }

    pub(crate) fn of(socket: Option<&Socket>, part: Option<(PartId, &Part)>) -> Option<Self> {
        let socket = socket.map(|socket| (&socket.name, socket.part, socket.position, socket.facing));
        let (name, part, position, facing) =
            socket.or(part.map(|(index, part)| (&part.name, index, part.pivot, part.facing)))?;
        Some(Self { name: format!("`{name}`"), part: Some(part), position, facing })
    }

    pub(crate) fn undefined<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
        let error = Code::UndefinedPlace.error(format!("there is no socket or part called `{name}`"));
        error
            .with_hint("define it with `define-socket`; a variable that holds a name or a point goes in brackets")
            .suggesting(name, known)
    }
}

/// The times between which a constraint holds in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub from_ms: u32,
    /// The last. By default it is the animation's end.
    pub to_ms: Option<u32>,
    /// How long it takes to come in before them, and to let go after them.
    pub blend_ms: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Unmet {
    pub(crate) constraint: Constraint,
    /// `None` for the rest pose.
    pub(crate) animation: Option<usize>,
    pub(crate) time_ms: u32,
    pub(crate) miss: Miss,
    pub(crate) cause: Cause,
    /// The constraint that a `Cause::Conflict` is with.
    pub(crate) rival: Option<Origin>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Miss {
    Voxels(f64),
    Radians(f64),
}
