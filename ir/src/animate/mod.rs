//! Everything that generates keys. The results are always plain keys that classic clients can play.

mod borrow;
mod constraint;
mod driver;
mod gait;
mod intent;
mod keying;
mod keys;
mod memo;
mod overlay;
mod poses;
mod sampling;
mod skeleton;
mod solve;
mod spring;
mod tracks;
mod tree;
mod wave;

pub use self::borrow::BorrowedClip;
pub use self::constraint::{Constraint, ConstraintKind, Place, Window};
pub(crate) use self::constraint::{Miss, Unmet};
pub use self::driver::DriverDraft;
pub(crate) use self::gait::Plan;
pub use self::gait::{GaitPattern, GaitRequest, GaitStyle};
pub(crate) use self::intent::{Intent, solve_rests};
pub use self::keying::Keying;
pub(crate) use self::keys::tidy;
pub use self::memo::Memo;
pub use self::overlay::{ClipSource, Overlay};
pub use self::poses::{Pose, Poses};
pub(crate) use self::sampling::Samples;
pub use self::skeleton::Skeleton;
pub(crate) use self::skeleton::{Bone, BoneClip, Channel, Curve, Property, rotation_in};
pub(crate) use self::solve::Cause;
pub use self::spring::Spring;
pub(crate) use self::tree::Tree;
pub use self::wave::Wave;
