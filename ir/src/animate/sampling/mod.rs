//! The stage that every generator of motion ends in. It chooses [`Moments`], the generator gives each joint's value at
//! them, and those [`Samples`] are reduced to keys.

mod fit;
mod moments;

pub(crate) use self::fit::Samples;
pub(super) use self::moments::{Moments, WIDEST_TURN};

/// The value at a time, on straight lines between some samples.
pub(super) fn interpolated(times: &[u32], values: &[f64], time: f64) -> f64 {
    let next = times.partition_point(|&known| f64::from(known) < time).min(times.len() - 1);
    let Some(last) = next.checked_sub(1) else { return values[0] };
    let share = (time - f64::from(times[last])) / f64::from(times[next] - times[last]);
    values[last] + (values[next] - values[last]) * share
}
