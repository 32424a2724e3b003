//! Follows a solution through a whole animation, and chooses among the ways that a linkage can go.

use std::f64::consts::PI;

use super::follow::{Follower, MET, Sample};
use super::hold::smooth;
use crate::animate::sampling::{Moments, WIDEST_TURN};
use crate::animate::solve::largest;
use crate::base::{Budget, Diagnostic, Order};

/// A gap between a loop's ends that is only rounding, in radians.
const CLOSED: f64 = 0.01;

pub(super) struct Router<'a, 'b, 'c> {
    pub(super) follower: &'c mut Follower<'a, 'b>,
    pub(super) moments: &'c Moments,
    /// Whether all that moves the linkage ends as it starts, so that the solution must too.
    pub(super) must_close: bool,
    pub(super) budget: &'c mut Budget,
}

/// What a linkage does at a dead centre, where two branches of the solution cross.
#[derive(Clone, Copy)]
enum Crossing {
    /// It stays on its side, as an elbow does.
    Returns,
    /// It goes on as it was going, as a wheel does. It sets off with a push, in case it starts at a dead centre.
    Continues(Push),
}

/// The seed of a direction, and how far to go in it, in radians.
type Push = (u32, f64);

type Route = Vec<Sample>;

impl Router<'_, '_, '_> {
    /// A continuous solution at every moment.
    pub(super) fn route(&mut self) -> Result<Route, Diagnostic> {
        let first = self.follower.start(0, None);
        let mut route = self.laps(first.clone())?;
        if worst(&route) > MET {
            for other in self.other_starts(&first) {
                let other = self.laps(other)?;
                if worst(&other) < MET.max(worst(&route) / 4.0) && self.gap(&other) <= self.gap(&route).max(CLOSED) {
                    route = other;
                    break;
                }
            }
        }
        if self.is_free() {
            self.try_continuing(&first, &mut route)?;
        }
        self.bridge_jumps(&mut route);
        Ok(route)
    }

    /// Takes a route that carries on through dead centres, if the linkage is a machine and that serves it better.
    fn try_continuing(&mut self, first: &Sample, route: &mut Route) -> Result<(), Diagnostic> {
        const PUSHES: [Push; 9] =
            [(0, 0.0), (0, 0.3), (0, -0.3), (1, 0.3), (1, -0.3), (2, 0.3), (2, -0.3), (3, 0.3), (3, -0.3)];
        // Closing the loop may have led it to another branch than the one that it was built on.
        let has_strayed = |router: &Self, route: &Route| {
            first.miss <= MET && largest(&router.follower.linkage.gaps(&first.solved, &route[0].solved)) > WIDEST_TURN
        };
        let goes_round = self.goes_round(route);
        if !(has_strayed(self, route) || goes_round || self.turns_back(route)) {
            return Ok(());
        }
        let starts = [has_strayed(self, route).then(|| first.clone()), Some(route[0].clone())];
        for start in starts.into_iter().flatten() {
            // Each of several wheels must be pushed the right way, which may take more tries.
            for (nth, push) in PUSHES.into_iter().enumerate() {
                if nth >= 3 && (worst(route) <= MET || first.miss > MET || self.follower.holds.len() < 2) {
                    break;
                }
                let other = self.lap(start.clone(), Crossing::Continues(push))?;
                let is_sound = worst(&other) < worst(route) + MET && self.gap(&other) < 5.0 * CLOSED;
                let is_better = match [&*route, &other].map(|route| has_strayed(self, route)) {
                    _ if worst(route) > 10.0 * MET && worst(&other) <= MET => true,
                    [old, new] if old != new => old,
                    _ => self.roughness(&other) < self.roughness(route) / 2.0,
                };
                if is_sound && is_better && self.is_machine(&other) {
                    *route = other;
                }
            }
        }
        Ok(())
    }

    /// Starts on other branches: those that miss least, and then those nearest to the animation's own pose.
    fn other_starts(&mut self, first: &Sample) -> Vec<Sample> {
        const SEEDS: u32 = 8;
        const MOST: usize = 2;
        let mut starts: Vec<_> = (0..SEEDS).map(|seed| self.follower.start(0, Some(seed))).collect();
        let apart = |a: &Sample, b: &Sample| largest(&self.follower.linkage.gaps(&a.solved, &b.solved));
        starts.retain(|start| start.miss < first.miss + MET && apart(start, first) > WIDEST_TURN);
        starts.order_by(|a, b| (a.miss > MET).cmp(&(b.miss > MET)).then(apart(a, first).total_cmp(&apart(b, first))));
        starts.dedup_by(|a, b| apart(a, b) < WIDEST_TURN);
        starts.truncate(MOST);
        starts
    }

    /// Goes round a loop again from where it ended, until it ends where it began.
    fn laps(&mut self, first: Sample) -> Result<Route, Diagnostic> {
        const MOST_LAPS: usize = 3;
        let mut route = self.lap(first, Crossing::Returns)?;
        for _ in 1..MOST_LAPS {
            if self.gap(&route) < CLOSED {
                break;
            }
            let mut again = Sample { time_ms: 0, ..route[route.len() - 1].clone() };
            for (index, variable) in self.follower.linkage.variables.iter().enumerate() {
                let own = variable.clamp(self.follower.tracks.value(variable.index, 0.0));
                again.solved[index] = variable.nearest(again.solved[index], own);
                again.values[index] = variable.nearest(again.values[index], again.solved[index]);
            }
            route = self.lap(again, Crossing::Returns)?;
        }
        Ok(route)
    }

    fn lap(&mut self, first: Sample, crossing: Crossing) -> Result<Route, Diagnostic> {
        let mut route = vec![first];
        let mut waiting = Vec::from_iter(self.moments.times[1..].iter().rev().copied());
        while let Some(time) = waiting.pop() {
            let last = &route[route.len() - 1];
            let guess =
                if let Crossing::Continues(push) = crossing { Some(self.guess(&route, time, push)) } else { None };
            let mut next = self.follower.step(time, last, guess);
            if last.miss.min(next.miss) > MET {
                next = self.follower.swung_round(&next).unwrap_or(next);
            }
            self.budget.spend(std::mem::take(&mut self.follower.linkage.spent))?;
            if time - last.time_ms > 1 && self.change(last, &next) > 1.5 * WIDEST_TURN {
                waiting.extend([time, time.midpoint(last.time_ms)]);
            } else {
                route.push(next);
            }
        }
        Ok(route)
    }

    /// Where the variables will be if they keep their speed.
    fn guess(&self, route: &[Sample], time_ms: u32, (seed, push): Push) -> Vec<f64> {
        let linkage = &self.follower.linkage;
        let last = &route[route.len() - 1];
        let mut guess = last.solved.clone();
        let ahead = time_ms - last.time_ms;
        match route.iter().rev().find(|earlier| 2 * u64::from(last.time_ms - earlier.time_ms) >= ahead.into()) {
            Some(earlier) => {
                let share = f64::from(ahead) / f64::from(last.time_ms - earlier.time_ms);
                linkage.advance(&mut guess, &linkage.gaps(&earlier.solved, &last.solved), share)
            }
            None => linkage.advance(&mut guess, &linkage.scattered(seed), push),
        };
        guess
    }

    /// Whether no keys of the author's, and no spring, say which way it should go.
    fn is_free(&self) -> bool {
        let Follower { linkage, tracks, holds, .. } = &*self.follower;
        holds.iter().all(|hold| hold.constraint.is_some())
            && linkage.variables.iter().all(|variable| tracks.keys(variable.index).is_empty())
    }

    fn turns_back(&self, route: &[Sample]) -> bool {
        let turns_back = |variable: usize| {
            let speeds = self.speeds(route, variable);
            let least = largest(&speeds) / 8.0;
            let pairs = speeds.iter().zip(speeds.iter().cycle().skip(2));
            least > 1e-5 && pairs.into_iter().any(|(a, b)| a * b < 0.0 && a.abs().min(b.abs()) > least)
        };
        self.gap(route) > CLOSED || (0..self.follower.linkage.variables.len()).any(turns_back)
    }

    fn goes_round(&self, route: &[Sample]) -> bool {
        self.follower.linkage.variables.iter().enumerate().any(|(index, variable)| {
            let values = || route.iter().map(|sample| sample.solved[index]);
            variable.turns() && values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min) > 1.1 * PI
        })
    }

    /// Whether a pin closes a ring of hinges, or a joint goes round. A limb does neither.
    fn is_machine(&self, route: &[Sample]) -> bool {
        self.follower.linkage.bonds.iter().any(|bond| [0, 1].iter().all(|&side| bond.hinges(side).next().is_some()))
            || self.goes_round(route)
    }

    fn speeds(&self, route: &[Sample], variable: usize) -> Vec<f64> {
        let unit = self.follower.linkage.variables[variable].unit;
        let speed = |pair: &[Sample]| {
            (pair[1].solved[variable] - pair[0].solved[variable]) / unit / f64::from(pair[1].time_ms - pair[0].time_ms)
        };
        route.windows(2).map(speed).collect()
    }

    /// The sum of the squares of its changes of speed.
    fn roughness(&self, route: &[Sample]) -> f64 {
        let of = |variable| {
            self.speeds(route, variable).windows(2).map(|pair| (pair[1] - pair[0]) * (pair[1] - pair[0])).sum::<f64>()
        };
        (0..self.follower.linkage.variables.len()).map(of).sum()
    }

    fn change(&self, from: &Sample, to: &Sample) -> f64 {
        let variables = self.follower.linkage.variables.iter().zip(from.values.iter().zip(&to.values));
        variables.map(|(variable, (from, to))| (to - from).abs() / variable.unit).fold(0.0, f64::max)
    }

    /// How far it is from closing, if it must.
    fn gap(&self, route: &[Sample]) -> f64 {
        let gaps = self.follower.linkage.gaps(&route[route.len() - 1].values, &route[0].values);
        if self.must_close { largest(&gaps) } else { 0.0 }
    }

    /// Spreads each jump that the animation itself does not make over the moments before it, and closes the loop.
    fn bridge_jumps(&self, route: &mut [Sample]) {
        const SHORTEST_BRIDGE_MS: f64 = 150.0;
        let linkage = &self.follower.linkage;
        let last = route.len() - 1;
        let bridge = |route: &mut [Sample], jump: Vec<f64>| {
            let end = f64::from(route[route.len() - 1].time_ms);
            let mut length = SHORTEST_BRIDGE_MS * largest(&jump).max(1.0);
            // If it was missing anyway, the jump fits into that time and spoils no other.
            if let Some(since) = route.iter().rev().take_while(|sample| sample.miss > MET).last() {
                length = length.min(SHORTEST_BRIDGE_MS.max(end - f64::from(since.time_ms)));
            }
            let length = length.min(end).max(1.0);
            for sample in route.iter_mut().rev().take_while(|sample| end - f64::from(sample.time_ms) < length) {
                let share = smooth(1.0 - (end - f64::from(sample.time_ms)) / length);
                for (index, variable) in linkage.variables.iter().enumerate() {
                    sample.values[index] = variable.clamp(sample.values[index] + share * jump[index] * variable.unit);
                }
                sample.is_bridged |= largest(&jump) > CLOSED;
            }
        };
        for at in 1..=last {
            let jump = linkage.gaps(&route[at - 1].values, &route[at].values);
            let speed_near = |other: usize| {
                route.get(other.wrapping_sub(1)..=other).map_or(0.0, |pair| self.change(&pair[0], &pair[1]))
            };
            let is_sudden =
                largest(&jump) > 1.5 * WIDEST_TURN && largest(&jump) > 3.0 * speed_near(at - 1).min(speed_near(at + 1));
            if is_sudden && !self.moments.jumps.contains(&route[at].time_ms) {
                let (before, after) = route.split_at_mut(at);
                for (index, variable) in linkage.variables.iter().enumerate() {
                    let turns =
                        variable.nearest(after[0].values[index], before[at - 1].values[index]) - after[0].values[index];
                    for sample in after.iter_mut() {
                        (sample.values[index], sample.solved[index]) =
                            (sample.values[index] + turns, sample.solved[index] + turns);
                    }
                }
                bridge(before, jump);
            }
        }
        if self.must_close && last > 0 {
            let jump = linkage.gaps(&route[last].values, &route[0].values);
            bridge(route, jump);
        }
    }
}

fn worst(route: &[Sample]) -> f64 {
    route.iter().map(|sample| sample.miss).fold(0.0, f64::max)
}
