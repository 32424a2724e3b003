//! Parts, joints and animations.

mod cue;
mod curve;
mod dangling;
mod draft;
mod excerpt;
mod game;
mod handle;
pub mod humanoid;
mod piece;
mod player;
mod pose;
mod reframe;

use glam::{DMat3, DVec3};

pub(crate) use self::cue::GaitFoot;
pub use self::cue::{Driver, Event, Flip, Frame, Travel};
use self::dangling::Dangling;
pub(crate) use self::dangling::{DanglingTrack, NamedTrack};
pub use self::draft::JointDraft;
pub use self::game::{Chunk, ColliderShape, Cracks, Fracture, Item, MarkerKind, Response, Role, Stance};
pub use self::handle::{JointId, PartId};
pub use self::piece::{Piece, PieceKind};
pub use self::player::Player;
use crate::base::Origin;
use crate::geometry::Axis;

/// How the parts of a model hang together and move. Every list is in the order of definition.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rig {
    /// The parts. Their parents form no cycle.
    pub parts: Vec<Part>,
    /// The joints.
    pub joints: Vec<Joint>,
    /// The animations, including those that are required and not yet written.
    pub animations: Vec<Animation>,
    /// The named points that things attach to.
    pub sockets: Vec<Socket>,
    /// The colliders, markers, lamps and footprint.
    pub items: Vec<self::game::Item>,
    /// The other voxels that parts can show, as the pages of a flipbook.
    pub frames: Vec<Frame>,
    /// The point at rest that goes to an exported file's origin, if the script states one.
    pub origin: Option<DVec3>,
    pub(crate) dangling: Dangling,
}

/// A volume of voxels that moves as one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// Its name.
    pub name: String,
    /// The part that it follows.
    pub parent: Option<PartId>,
    /// Its anchor point. Changing this does not move the part.
    pub pivot: DVec3,
    /// Words for a game, such as `cutaway`.
    pub tags: Vec<String>,
    /// The chunks that it breaks into.
    pub fracture: Option<std::sync::Arc<self::game::Fracture>>,
    /// Its latest definition.
    pub origin: Origin,
    #[doc(hidden)]
    pub fineness: crate::voxel::Fineness,
    #[doc(hidden)]
    pub piece: Option<Piece>,
    /// The +z of the block that it was defined in.
    pub(crate) facing: DVec3,
}

crate::choice! {
    #[non_exhaustive]
    pub enum JointKind {
        /// About the axis, in radians.
        Rotation = "rotation",
        /// Along the axis, in voxels.
        Translation = "translation",
        /// Along the axis or evenly, as a factor. Classic clients do not have it.
        Scale = "scale",
        /// A factor on a part's glow and lamps. It moves nothing.
        Glow = "glow",
    }
}

crate::choice! {
    pub enum Drive {
        /// A game, or an animation.
        Caller = "caller",
        /// Only animations.
        Auto = "auto",
    }
}

/// One degree of freedom of a part.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Joint {
    /// Its name.
    pub name: String,
    /// The part that it moves. `None` if the script never defines that, or if it only governs one.
    pub part: Option<PartId>,
    /// The part that it makes glow, or that it bends by way of other joints.
    pub governs: Option<PartId>,
    /// Those other joints.
    #[doc(hidden)]
    pub followers: Vec<JointId>,
    /// Whether it turns, slides or scales.
    pub kind: JointKind,
    /// What it turns about or slides along, before `tilt`.
    pub axis: Axis,
    /// For a scale, whether it acts along every axis.
    pub is_uniform: bool,
    /// Takes `axis` to the true direction, for a joint that lies askew.
    pub tilt: Option<DMat3>,
    /// The point that it turns about.
    pub pivot: DVec3,
    /// The lowest value.
    pub min: f64,
    /// The highest value.
    pub max: f64,
    /// The value when nothing drives it.
    pub rest: f64,
    /// A fixed move of the part.
    pub offset: DVec3,
    /// A fixed turn of the part about the pivot: about x, then y, then z.
    pub orient: DVec3,
    /// Who sets its value.
    pub drive: Drive,
    /// Its latest definition.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playback {
    pub looping: bool,
    pub auto_play: bool,
}

/// What an orchestrator asks of an animation.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub playback: Playback,
    /// The joints that the orchestrator named, which are passed on to clients.
    pub joints: Vec<String>,
}

/// Curves for some joints, played together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Animation {
    /// Its name.
    pub name: String,
    /// Its length; 0 while it is only required.
    pub period_ms: u32,
    /// How it plays.
    pub playback: Playback,
    /// The layer that it is stated to be in. By default, clips that share a joint form a layer.
    pub layer: Option<String>,
    /// The name of the animation that follows it.
    pub then: Option<String>,
    /// Whether it has been defined, and not only required.
    pub is_defined: bool,
    /// What was asked of it.
    pub requirement: Option<Requirement>,
    /// A curve for each joint that has a key.
    pub tracks: Vec<Track>,
    /// Its named moments, in order of time.
    pub events: Vec<Event>,
    /// The frames that it shows, in order of time.
    pub flips: Vec<Flip>,
    /// How the model moves over the ground while it plays, if that is known.
    pub travel: Option<Travel>,
    /// What a game sets its time from, in place of the clock.
    pub driver: Option<Driver>,
    /// Its latest definition, or else its requirement.
    pub origin: Origin,
    /// Whether cloth, ropes, water or particles move in it, though they have no keys yet.
    pub(crate) is_lively: bool,
    pub(crate) feet: Vec<GaitFoot>,
    /// The pairs of parts that a pin joins for only some of it.
    pub(crate) released: Vec<[PartId; 2]>,
    pub(crate) dangling: Vec<DanglingTrack>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub joint: JointId,
    /// At least one key, in strictly rising time.
    pub keys: Vec<Keyframe>,
    pub(crate) source: Source,
}

crate::choice! {
    pub(crate) enum Source {
        /// The script's own keys, poses and waves.
        Author = "author",
        Gait = "gait",
        Spring = "spring",
        Constraint = "constraint",
        /// A clip of another program's file.
        Borrowed = "borrowed",
    }
}

crate::choice! {
    /// The shape of the segment that leaves a key.
    pub enum Interp {
        /// Holds the value until the next key.
        Constant = "constant",
        Linear = "linear",
        /// A cubic Bézier through the handles.
        Bezier = "bezier",
        EaseIn = "ease-in",
        EaseOut = "ease-out",
        EaseInOut = "ease-in-out",
        /// Smooth through the neighbouring keys, across a loop's seam too. A finished rig has it as `Bezier`.
        CatmullRom = "catmull-rom",
        /// Another name for `Constant`, which replaces it in a finished rig.
        Step = "step",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keyframe {
    pub time_ms: u32,
    /// The value: radians, voxels or a scale factor.
    pub value: f64,
    /// The shape of the segment that leaves it.
    pub interp: Interp,
    /// The offset in (time, value) of the control point after it.
    pub out_handle: Option<[f64; 2]>,
    /// The offset in (time, value) of the control point before it.
    pub in_handle: Option<[f64; 2]>,
    pub origin: Origin,
}

/// A named point on a part, with a facing.
#[derive(Clone, Debug)]
pub struct Socket {
    /// Its name.
    pub name: String,
    /// The index of the part that carries it.
    pub part: PartId,
    /// Where it is.
    pub position: DVec3,
    /// The unit direction that it faces.
    pub facing: DVec3,
    /// What fits it; anything, if `None`.
    pub kind: Option<String>,
    /// Its definition.
    pub origin: Origin,
}

impl Rig {
    /// The part with this name.
    pub fn part(&self, name: &str) -> Option<PartId> {
        self.part_ids().find(|&part| self.parts[part].name == name)
    }

    /// The joint with this name.
    pub fn joint(&self, name: &str) -> Option<JointId> {
        self.joint_ids().find(|&joint| self.joints[joint].name == name)
    }

    /// Every part, in order.
    pub fn part_ids(&self) -> impl DoubleEndedIterator<Item = PartId> + ExactSizeIterator + Clone + use<> {
        (0..self.parts.len()).map(PartId::new)
    }

    /// Every joint, in order.
    pub fn joint_ids(&self) -> impl DoubleEndedIterator<Item = JointId> + ExactSizeIterator + Clone + use<> {
        (0..self.joints.len()).map(JointId::new)
    }

    /// The tracks of an animation, with their joints.
    #[doc(hidden)]
    pub fn driven<'a>(&'a self, animation: &'a Animation) -> impl Iterator<Item = (&'a Track, &'a Joint)> {
        animation.tracks.iter().map(|track| (track, &self.joints[track.joint]))
    }

    /// Whether it declares anything for a game besides its parts, joints and sockets.
    #[doc(hidden)]
    pub fn has_game_data(&self) -> bool {
        !self.items.is_empty() || self.parts.iter().any(|part| !part.tags.is_empty() || part.fracture.is_some())
    }

    #[doc(hidden)]
    pub fn joints_by_part(&self) -> Vec<Vec<JointId>> {
        let mut joints = vec![Vec::new(); self.parts.len()];
        for (index, joint) in JointId::enumerate(&self.joints) {
            joint.part.into_iter().for_each(|part| joints[part].push(index));
        }
        joints
    }

    /// The animation with this name.
    pub fn animation(&self, name: &str) -> Option<&Animation> {
        self.animations.iter().find(|animation| animation.name == name)
    }

    /// The animation that follows one, if the script says so.
    pub fn after(&self, animation: &Animation) -> Option<&Animation> {
        self.animation(animation.then.as_ref()?)
    }
}

impl Part {
    pub(crate) fn new(name: &str, origin: Origin) -> Self {
        Self {
            name: name.into(),
            parent: None,
            pivot: DVec3::ZERO,
            tags: Vec::new(),
            fracture: None,
            origin,
            fineness: Default::default(),
            piece: None,
            facing: DVec3::Z,
        }
    }
}

impl Animation {
    /// Whether it keys a joint or shows a frame.
    pub fn has_keys(&self) -> bool {
        !self.tracks.is_empty() || !self.dangling.is_empty() || !self.flips.is_empty() || self.is_lively
    }

    pub(crate) fn new(name: &str, playback: Playback, origin: Origin) -> Self {
        Self {
            name: name.into(),
            period_ms: 0,
            playback,
            layer: None,
            then: None,
            is_defined: false,
            requirement: None,
            tracks: Vec::new(),
            events: Vec::new(),
            flips: Vec::new(),
            travel: None,
            driver: None,
            origin,
            is_lively: false,
            feet: Vec::new(),
            released: Vec::new(),
            dangling: Vec::new(),
        }
    }
}

impl Keyframe {
    pub fn new(time_ms: u32, value: f64, interp: Interp, origin: Origin) -> Self {
        Self { time_ms, value, interp, out_handle: None, in_handle: None, origin }
    }
}
