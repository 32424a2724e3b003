//! Released paths of items that have since moved or been renamed. Nothing in this crate may use them.

#[doc(hidden)]
pub mod gait {
    pub use crate::analysis::footfalls::{Body, Foot, Footing, Gait};
}

#[doc(hidden)]
pub mod motion {
    pub use crate::analysis::status::{Judge, Status};
}
