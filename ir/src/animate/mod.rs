//! Everything that generates keys. The results are always plain keys that classic clients can play.

pub(crate) mod gait;

mod driver;
mod keying;
mod keys;
mod poses;
mod wave;

pub use self::driver::DriverDraft;
pub(crate) use self::gait::Plan;
pub use self::gait::{GaitPattern, GaitRequest};
pub use self::keying::Keying;
pub(crate) use self::keys::tidy;
pub use self::poses::Poses;
pub use self::wave::Wave;
