//! The middle of the vxs compiler: what a model is, whatever text it came from.
//!
//! A front end feeds a [`Builder`], which checks each step and yields a [`Program`]: operations and rig
//! declarations that remember where they were written. [`Program::compile`] turns it into a [`Model`] of
//! voxels, which is what the back ends accept.
//!
//! The same program gives the same cells on every run, thread count and machine. Nothing here reads a file,
//! prints, or panics on input; whatever would cost too much stops at one of the [`limits`].

pub mod bake;
pub mod gait;
pub mod interchange;
pub mod limits;
pub mod lint;
pub mod motion;

mod builder;
mod change;
mod choice;
mod classic;
mod color;
mod diagnostic;
mod driver;
mod flipbook;
mod game;
mod grid;
mod keying;
mod keys;
mod model;
mod name;
mod noise;
mod operation;
mod paint;
mod play;
mod poses;
mod replay;
mod rig;
mod sculptor;
mod shape;
mod solid;
mod space;
mod trace;
mod transform;
mod volume;
mod walk;
mod wave;

pub use builder::{Builder, Layering};
pub use change::{Edit, Filter, Form, Mode, Motion, Patch, Scatter, Stamp, Stroke};
pub use choice::Choice;
pub use color::{Background, Color, Finish, Material, MaterialId, Palette};
pub use diagnostic::{Details, Diagnostic, FileId, Fix, Note, Origin, Severity, Span, Trail, closest};
pub use driver::DriverDraft;
pub use game::{Chunk, ColliderShape, Cracks, Fracture, Item, MarkerKind, Response, Role, Stance};
pub use glam::{DAffine3, DMat3, DVec3};
pub use grid::{BRICK, Brick, Grid, GridReader, Layer};
pub use keying::Keying;
pub use model::{Model, Program};
pub use name::{check_name, swap_sides};
pub use noise::Seed;
pub use operation::{Action, Operation};
pub use paint::{Paint, Recipe, Style};
pub use play::Player;
pub use poses::Poses;
pub use replay::Replay;
pub use rig::{
    Animation, Drive, Driver, Event, Flip, Frame, Interp, Joint, JointDraft, JointKind, Keyframe, Link, Part, Playback,
    Requirement, Rig, Socket, Track, Travel,
};
pub use shape::Shape;
pub use solid::{Outline, OutlineFault, Solid};
pub use space::{Axis, Bounds, Cell};
pub use trace::Trace;
pub use transform::Transform;
pub use volume::Volume;
pub use walk::{Footfalls, Walk};
pub use wave::Wave;
