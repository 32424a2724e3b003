//! The moments at which to sample an animation.

use std::collections::BTreeSet;

use crate::animate::tracks::Tracks;
use crate::base::{Diagnostic, limits};
use crate::rig::{Interp, JointId, JointKind};

/// The most moments at which one animation is solved.
const MOST_MOMENTS: usize = 200_000;
/// The most that a joint turns from one moment to the next, in radians.
pub(crate) const WIDEST_TURN: f64 = 0.2;

/// Rising times from 0 to the period, close enough together to follow some joints.
#[derive(Default)]
pub(crate) struct Moments {
    pub(crate) times: Vec<u32>,
    /// The times at which something jumps. The millisecond before each is among `times` too.
    pub(crate) jumps: BTreeSet<u32>,
}

impl Tracks<'_> {
    /// The moments for these joints: about `step_ms` apart, at each of their keys, and at those of `wanted`. If nothing
    /// moves or is wanted, there is only the first.
    pub(crate) fn moments(&self, joints: &[JointId], step_ms: f64, mut wanted: Moments) -> Result<Moments, Diagnostic> {
        /// A long clip gets no more evenly spaced moments than one of this length.
        const LONGEST_MS: f64 = 10_000.0;
        const FEWEST: f64 = 16.0;
        let moving: Vec<_> = joints.iter().copied().filter(|&joint| self.keys(joint).len() > 1).collect();
        let period = self.period();
        let Moments { times, jumps } = &mut wanted;
        if moving.is_empty() && times.is_empty() && jumps.is_empty() {
            times.push(0);
            return Ok(wanted);
        }
        for keys in moving.iter().map(|&joint| self.keys(joint)) {
            times.extend(keys.iter().map(|key| key.time_ms));
            let steps =
                keys.windows(2).filter(|pair| pair[0].interp == Interp::Constant && pair[0].value != pair[1].value);
            jumps.extend(steps.map(|pair| pair[1].time_ms).filter(|&time| time < period || !self.loops()));
        }
        jumps.retain(|time| (1..=period).contains(time));
        let count = (f64::from(period).min(LONGEST_MS) / step_ms).ceil().max(FEWEST) as u32;
        times.extend((0..=count).map(|step| (f64::from(period) * f64::from(step) / f64::from(count)).round() as u32));
        times.extend(jumps.iter().flat_map(|&time| [time - 1, time]));
        times.retain(|&time| time <= period);
        times.sort_unstable();
        times.dedup();
        *times = self.subdivided(times, &moving)?;
        Ok(wanted)
    }

    /// Adds times wherever a joint turns quickly, so that no turn goes unseen.
    fn subdivided(&self, times: &[u32], joints: &[JointId]) -> Result<Vec<u32>, Diagnostic> {
        let mut turns = vec![0.0f64; times.len()];
        for &index in joints.iter().filter(|&&joint| self.rig.joints[joint].kind == JointKind::Rotation) {
            let joint = &self.rig.joints[index];
            let mut last = None;
            for (turn, &time) in turns.iter_mut().zip(times) {
                let value = joint.clamp(self.value(index, time.into()));
                *turn = turn.max((value - last.replace(value).unwrap_or(value)).abs());
            }
        }
        let mut finer = vec![times[0]];
        for (ends, turn) in times.windows(2).zip(&turns[1..]) {
            let length = u64::from(ends[1] - ends[0]);
            let count = ((turn / WIDEST_TURN).ceil() as u64).clamp(1, length);
            if finer.len() as u64 + count > MOST_MOMENTS as u64 {
                let what = format!("`{}` moves too much to be solved", self.animation.name);
                return Err(limits::exceeded(&what, format!("{} moments", limits::grouped(MOST_MOMENTS as u64))));
            }
            finer.extend((1..=count).map(|step| ends[0] + (length * step / count) as u32));
        }
        Ok(finer)
    }
}
