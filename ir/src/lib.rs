//! The middle of the vxs compiler: what a model is, whatever text it came from.
//!
//! A front end feeds a [`Builder`], which checks each step and yields a [`Program`]: operations and rig
//! declarations that remember where they were written. [`Program::compile`] turns it into a [`Model`] of
//! voxels, which is what the back ends accept.
//!
//! The same program gives the same cells on every run, thread count and machine. Nothing here reads a file,
//! prints, or panics on input; whatever would cost too much stops at one of the [`limits`].

mod analysis;
mod animate;
mod base;
mod compat;
mod geometry;
mod program;
mod rig;
mod sculpt;
mod voxel;

pub mod bake;
pub mod interchange;

pub use glam::{DAffine3, DMat3, DVec3};

pub use self::analysis::{Trace, lint};
pub use self::base::{Choice, Details, Diagnostic, FileId, Fix, Note, Origin, Severity, Span, Trail, limits};
pub use self::compat::*;
pub use self::geometry::{Axis, Bounds, Cell, Up};
pub use self::program::{Model, Program};
pub use self::rig::{
    Animation, Chunk, ColliderShape, Cracks, Drive, Driver, Event, Flip, Fracture, Frame, Interp, Item, Joint,
    JointKind, Keyframe, Link, MarkerKind, Part, Playback, Player, Requirement, Response, Rig, Role, Socket, Stance,
    Track, Travel,
};
pub use self::sculpt::Operation;
pub use self::voxel::{Background, Color, Finish, Grid, GridReader, Material, MaterialId, Palette, Volume};
// Items for the compiler's other crates. Of these, only the ones in `cli/tests/released` are promised to stay.
#[doc(hidden)]
pub use self::{
    analysis::{Replay, footfalls, lowest_points, status},
    animate::{
        ClipSource, Constraint, ConstraintKind, DriverDraft, GaitPattern, GaitRequest, GaitStyle, Keying, Loan, Memo,
        Overlay, Place, Pose, Poses, Skeleton, Spring, Wave, Window,
    },
    base::{Budget, Code, WorkLimit, check_name, closest, swap_sides},
    geometry::{Seed, Transform, point},
    program::{Builder, Layering, Snapshot},
    rig::JointDraft,
    sculpt::{
        Action, DistanceShape, Edit, Filter, Form, LatticeShape, Mode, Outline, OutlineFault, Patch, Rearrangement,
        Scatter, Stamp, Stroke, Tally,
    },
    voxel::{BRICK, Brick, DisjointSets, Key, Layer, Paint, Recipe, Style},
};
