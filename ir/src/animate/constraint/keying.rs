//! Keys one group of constraints: follows them, fits keys, and checks those keys between the moments that were solved.

use super::follow::{Follower, Sample};
use super::route::Router;
use super::{Hold, Miss, Unmet};
use crate::animate::sampling::{Moments, Samples};
use crate::animate::solve::{Cause, VOXELS_PER_RADIAN};
use crate::animate::tracks::Tracks;
use crate::base::{Budget, Diagnostic, Order};
use crate::rig::{JointId, Keyframe, Source, Track};

/// What is promised, in voxels.
const MOST_MISS: f64 = 0.1;
/// What is allowed at the moments that are checked, which leaves a margin for those between them.
const MOST_CHECKED_MISS: f64 = 0.08;
const STEP_MS: f64 = 20.0;

/// New keys for some joints, and what they fail to keep.
#[derive(Default)]
pub(super) struct Keyed {
    pub(super) tracks: Vec<(JointId, Vec<Keyframe>)>,
    pub(super) unmet: Vec<Unmet>,
}

pub(super) fn key<'a>(holds: &[&Hold<'a>], tracks: &Tracks<'a>, budget: &mut Budget) -> Result<Keyed, Diagnostic> {
    const MOST_ROUNDS: usize = 10;
    let mut joints: Vec<_> = holds.iter().flat_map(|hold| hold.bond.joints()).collect();
    budget.spend(joints.len() as u64 * 100)?;
    joints.sort_unstable();
    joints.dedup();
    let mut moments = Moments::default();
    holds.iter().for_each(|hold| hold.add_moments(tracks, &mut moments));
    let moments = tracks.moments(&joints, STEP_MS, moments)?;
    let mut follower = Follower::new(holds, tracks)?;
    if follower.is_met_already(&moments) {
        return budget.spend(follower.linkage.spent).map(|()| Keyed::default());
    }
    let must_close = tracks.closes(&joints);
    let mut route = Router { follower: &mut follower, moments: &moments, must_close, budget }.route()?;
    let mut tolerance = 0.06 / (follower.levers.len() as f64).sqrt();
    let mut fitted = Vec::new();
    for round in 1..=MOST_ROUNDS {
        fitted = follower.fit(&route, &moments, tolerance);
        let (is_loose, added) = follower.check(&route, &fitted);
        budget.spend(std::mem::take(&mut follower.linkage.spent))?;
        if !is_loose && added.is_empty() || round == MOST_ROUNDS {
            break;
        }
        tolerance *= if is_loose { 0.6 } else { 0.85 };
        route.extend(added);
        route.order_by_key(|sample| sample.time_ms);
    }
    let unmet = follower.unmet(&route, &fitted, budget)?;
    Ok(Keyed { tracks: fitted.into_iter().map(|track| (track.joint, track.keys)).collect(), unmet })
}

impl Follower<'_, '_> {
    fn is_met_already(&mut self, moments: &Moments) -> bool {
        let between = moments.times.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        moments.times.iter().copied().chain(between).all(|time| {
            self.pose(time.into());
            let own = self.linkage.variables.iter().map(|own| own.clamp(self.tracks.value(own.index, time.into())));
            self.linkage.measure(&own.collect::<Vec<_>>());
            self.misses().all(|(_, miss)| miss < MOST_CHECKED_MISS / 2.0)
        })
    }

    /// A track for each variable. By itself, each moves a place off its solution by at most `tolerance`.
    fn fit(&self, route: &[Sample], moments: &Moments, tolerance: f64) -> Vec<Track> {
        let times: Vec<_> = route.iter().map(|sample| sample.time_ms).collect();
        let mut origins = vec![self.holds[0].origin; self.levers.len()];
        for (hold, listed) in self.holds.iter().zip(&self.listed) {
            listed.iter().for_each(|&variable| origins[variable] = hold.origin);
        }
        let fit = |index: usize| {
            let variable = &self.linkage.variables[index];
            let values = Vec::from_iter(route.iter().map(|sample| sample.values[index]));
            // A joint that hardly moves the place still moves its own part.
            let lever = self.levers[index].max(if variable.turns() { VOXELS_PER_RADIAN } else { 1.0 });
            let samples = Samples { times: &times, values: &values, jumps: &moments.jumps };
            Track {
                joint: variable.index,
                keys: samples.fit(variable.joint, tolerance / lever, origins[index]),
                source: Source::Constraint,
            }
        };
        (0..self.levers.len()).map(fit).collect()
    }

    /// Measures the linkage as these tracks pose it, and returns their values.
    fn play(&mut self, tracks: &[Track], time_ms: u32) -> Vec<f64> {
        self.pose(time_ms.into());
        let played = self.linkage.variables.iter().zip(tracks);
        let values: Vec<_> =
            played.map(|(variable, track)| variable.clamp(self.tracks.sample(track, time_ms.into()))).collect();
        self.linkage.measure(&values);
        values
    }

    /// Whether the keys stray too far from a sample; and a new sample between each two where they stray.
    fn check(&mut self, route: &[Sample], tracks: &[Track]) -> (bool, Vec<Sample>) {
        let strays = |this: &mut Self, time: u32, unavoidable: f64| {
            this.play(tracks, time);
            let allowed = if unavoidable < 0.06 { MOST_CHECKED_MISS } else { unavoidable + 0.06 };
            this.misses().any(|(_, miss)| miss > allowed)
        };
        let is_loose = route.iter().any(|sample| !sample.is_bridged && strays(self, sample.time_ms, sample.miss));
        let mut added = Vec::new();
        for [last, next] in route.windows(2).map(|pair| [&pair[0], &pair[1]]) {
            let time = last.time_ms.midpoint(next.time_ms);
            if time > last.time_ms
                && !last.is_bridged
                && !next.is_bridged
                && strays(self, time, last.miss.max(next.miss))
            {
                let guess = last.solved.iter().zip(&next.solved).map(|(a, b)| a.midpoint(*b)).collect();
                added.push(self.step(time, last, Some(guess)));
            }
        }
        (is_loose, added)
    }

    /// Each constraint that the keys do not keep, at its worst.
    fn unmet(&mut self, route: &[Sample], tracks: &[Track], budget: &mut Budget) -> Result<Vec<Unmet>, Diagnostic> {
        /// Finding a cause costs about as much as solving this many moments.
        const CAUSE_COST: u64 = 200;
        let mut worst = vec![(MOST_MISS, None); self.holds.len()];
        for sample in route.iter().filter(|sample| sample.is_bridged || sample.miss > MOST_MISS / 4.0) {
            self.play(tracks, sample.time_ms);
            for (hold, miss) in self.misses() {
                // A miss that is the same all the time is reported where it starts.
                if miss > worst[hold].0 + if worst[hold].1.is_some() { 0.0005 } else { 0.0 } {
                    worst[hold] = (miss, Some(sample));
                }
            }
        }
        let mut unmet = Vec::new();
        for (index, (_, sample)) in worst.into_iter().enumerate() {
            let Some((constraint, sample)) = self.holds[index].constraint.zip(sample) else { continue };
            self.linkage.spent = 0;
            let values = self.play(tracks, sample.time_ms);
            budget.spend(self.linkage.spent * CAUSE_COST)?;
            let bond = &self.linkage.bonds[index];
            let goal = (0..bond.goals.len()).find(|&goal| bond.error(goal).length() > MOST_MISS).unwrap_or(0);
            let miss = bond.goals[goal]
                .angle_of(bond.error(goal))
                .map_or(Miss::Voxels(bond.error(goal).length()), Miss::Radians);
            let cause = match hardest_of_bridge(route, sample) {
                None => self.linkage.cause(index, &values),
                Some(hardest) if hardest.miss < MOST_MISS => Cause::Flip,
                Some(hardest) => {
                    self.pose(hardest.time_ms.into());
                    self.linkage.cause(index, &hardest.solved)
                }
            };
            let rival = if let Cause::Conflict(other) = cause { Some(self.holds[other].origin.clone()) } else { None };
            unmet.push(Unmet {
                constraint: constraint.clone(),
                animation: None,
                time_ms: sample.time_ms,
                miss,
                cause,
                rival,
            });
        }
        Ok(unmet)
    }
}

/// If a sample is part of a bridge, the moment of that bridge whose own solution misses by most.
fn hardest_of_bridge<'a>(route: &'a [Sample], sample: &Sample) -> Option<&'a Sample> {
    let mut bridges = route.split(|other| !other.is_bridged);
    let bridge = bridges.find(|bridge| bridge.iter().any(|other| other.time_ms == sample.time_ms))?;
    bridge.iter().max_by(|a, b| a.miss.total_cmp(&b.miss))
}
