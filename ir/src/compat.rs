//! The old paths of released items that have been moved or renamed. Nothing in this crate may use them.

#[doc(hidden)]
pub use crate::{
    animate::{GaitPattern as Footfalls, GaitRequest as Walk},
    sculpt::{DistanceShape as Solid, LatticeShape as Shape, Rearrangement as Motion},
};

#[doc(hidden)]
pub mod gait {
    pub use crate::analysis::footfalls::{Foot, FootFinder as Body, Footing, MeasuredGait as Gait};
}

#[doc(hidden)]
pub mod motion {
    pub use crate::analysis::status::{Judge, Status};
}
