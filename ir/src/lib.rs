//! The middle of the vxs compiler: what a model is, whatever text it came from.
//!
//! A front end feeds a [`Builder`], which checks each step and yields a [`Program`]: operations and rig
//! declarations that remember where they were written. [`Program::compile`] turns it into a [`Model`] of
//! voxels, which is what the back ends accept.
//!
//! The same program gives the same cells on every run, thread count and machine. Nothing here reads a file,
//! prints, or panics on input; whatever would cost too much stops at one of the [`limits`].
//!
//! This crate is plumbing: only what the `vxs` crate shows of it stays the same between releases.

mod analysis;
mod animate;
mod base;
mod geometry;
mod program;
mod rig;
mod sculpt;
mod voxel;

pub mod bake;
pub mod interchange;

pub use glam::{DAffine3, DMat3, DVec3};

pub use self::analysis::{Replay, Trace, footfalls, lint, lowest_points, status};
pub use self::animate::{
    BorrowedClip, ClipSource, Cloth, Constraint, ConstraintKind, DriverDraft, Emitter, Flicker, GaitPattern,
    GaitRequest, GaitStyle, Impulse, Keying, Memo, Overlay, Place, Pose, Poses, Rope, Skeleton, Spring, Swell, Timing,
    Wave, Wind, Window,
};
pub use self::base::{
    Budget, Choice, Code, Details, Diagnostic, FileId, Fix, Note, Order, Origin, Severity, Span, Trail, WorkLimit,
    check_name, closest, fits, limits, swap_sides,
};
pub use self::geometry::{Axis, Bounds, Cell, Seed, Transform, Up, point};
pub use self::program::{
    Allowance, Builder, Cost, Declared, Graft, HumanParts, Layering, Model, Program, Scion, Snapshot,
};
pub use self::rig::{
    Animation, Chunk, ColliderShape, Cracks, Drive, Driver, Event, Flip, Fracture, Frame, Interp, Item, Joint,
    JointDraft, JointId, JointKind, Keyframe, MarkerKind, Part, PartId, Piece, PieceKind, Playback, Player,
    Requirement, Response, Rig, Role, Socket, Stance, Track, Travel, humanoid,
};
pub use self::sculpt::{
    Action, DistanceShape, Edit, Filter, Form, LatticeShape, Loft, LoftFault, Mode, Operation, Outline, OutlineFault,
    Patch, Profile, Rearrangement, Scatter, Section, Skin, Spot, Stamp, Stroke, SurfacePath, Tally,
};
pub use self::voxel::{
    BRICK, Background, Bend, Brick, Color, DisjointSets, Fineness, Finish, Grid, GridReader, Key, Layer, Material,
    MaterialId, Paint, Palette, Recipe, Side, Style, Swatches, Towards, Volume,
};
