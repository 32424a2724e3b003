//! Finds why a goal is not met, by trying it again without each thing that might be in its way.

use glam::DVec3;

use super::goal::Goal;
use super::linkage::Linkage;
use crate::geometry::Axis;

/// Why a bond is not met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    TooFar,
    TooNear,
    /// The range of the joint with this index.
    Range(usize),
    /// No joint moves the part along this axis.
    NoSlide(Axis),
    /// No joint turns the part about this axis of its own, or none that the other goals leave free.
    NoTurn(Axis),
    /// It could be met by itself, but not with the bond at this index.
    Conflict(usize),
    /// Only a jump to another pose would meet it.
    Flip,
}

impl Linkage<'_> {
    /// `values` are the nearest pose that was found.
    pub(crate) fn cause(&self, bond: usize, values: &[f64]) -> Cause {
        let mut trial = self.clone();
        trial.measure(values);
        let enough = (trial.bonds[bond].miss_of_active() / 4.0).max(0.05);
        let others = (0..self.bonds.len()).filter(|&other| other != bond && self.bonds[other].is_on());
        let rival = others.max_by(|&a, &b| trial.bonds[a].miss().total_cmp(&trial.bonds[b].miss()));
        for other in (0..self.bonds.len()).filter(|&other| other != bond) {
            trial.bonds[other].slack.fill(None);
        }
        let mut alone = values.to_vec();
        if trial.retry(&mut alone) < enough {
            return rival.map_or(Cause::Flip, Cause::Conflict);
        }
        if let Some(joint) = trial.clone().joint_in_the_way(alone.clone(), enough) {
            return Cause::Range(joint);
        }
        trial.measure(&alone);
        let own = &trial.bonds[bond];
        let angular = (0..own.goals.len()).filter(|&goal| own.goals[goal].is_angular() && own.slack[goal].is_some());
        let axis: DVec3 = angular.clone().map(|goal| own.goals[goal].axis_left(&own.measures[goal])).sum();
        let no_turn = Cause::NoTurn(Axis::nearest(own.ends[0].matrix3.transpose() * axis));
        angular.collect::<Vec<_>>().into_iter().for_each(|goal| trial.bonds[bond].slack[goal] = None);
        if trial.retry(&mut alone) < enough { no_turn } else { trial.out_of_reach(bond, &alone) }
    }

    /// Solves again from a little way off, in case a straight limb had hidden the way. Returns the error left.
    fn retry(&mut self, values: &mut [f64]) -> f64 {
        let mut best = (self.approach(values), values.to_vec());
        for way in [0.3, -0.3] {
            let mut start = best.1.clone();
            self.advance(&mut start, &self.scattered(1), way);
            let squares = self.approach(&mut start);
            best = if squares < 0.9 * best.0 { (squares, start) } else { best };
        }
        values.copy_from_slice(&best.1);
        self.measure(values).sqrt()
    }

    /// A step of up to a radian for each variable, which differs with the seed and follows no pattern.
    pub(crate) fn scattered(&self, seed: u32) -> Vec<f64> {
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let change = |index: usize| ((index as f64 + 1.0) * (f64::from(seed) + GOLDEN) * GOLDEN).fract() * 2.0 - 1.0;
        (0..self.variables.len()).map(change).collect()
    }

    /// The joint that goes furthest out of its range when there are no ranges, if that meets the goals.
    fn joint_in_the_way(mut self, mut values: Vec<f64>, enough: f64) -> Option<usize> {
        self.variables.iter_mut().for_each(|variable| variable.range = [f64::NEG_INFINITY, f64::INFINITY]);
        (self.retry(&mut values) < enough).then_some(())?;
        let excess = |index: usize| {
            (self.variables[index].joint.clamp(values[index]) - values[index]).abs() / self.variables[index].unit
        };
        let furthest = (0..values.len()).max_by(|&a, &b| excess(a).total_cmp(&excess(b)))?;
        (excess(furthest) > 0.0).then_some(self.variables[furthest].index)
    }

    /// For a point that cannot be reached, whatever the ranges and the other goals.
    fn out_of_reach(&mut self, bond: usize, values: &[f64]) -> Cause {
        let own = &self.bonds[bond];
        let measure = own.measures[own.goals.iter().position(|goal| !Goal::is_angular(goal)).unwrap_or(0)];
        let ends = [measure.point, measure.target];
        let [base, other_base] = [0, 1].map(|side| own.hinges(side).next().map_or(ends[side], |(_, pivot, _)| pivot));
        // Whatever no joint can change in any of several poses is not a matter of length.
        let (mut aside, mut ways) = (measure.error, Vec::<DVec3>::new());
        for seed in 0..4 {
            let mut posed = values.to_vec();
            self.advance(&mut posed, &self.scattered(seed), 1.0);
            self.measure(&posed);
            self.find_effects();
            for effect in &self.bonds[bond].effects {
                let new = ways.iter().fold(*effect, |effect, way| effect.reject_from_normalized(*way));
                if new.length() > 1e-3 {
                    ways.push(new.normalize());
                    aside = aside.reject_from(new);
                }
            }
        }
        if aside.length() > 0.5 * measure.error.length() {
            Cause::NoSlide(Axis::nearest(aside))
        } else if base.distance(other_base) > base.distance(ends[0]).max(other_base.distance(ends[1])) {
            Cause::TooFar
        } else {
            Cause::TooNear
        }
    }
}
