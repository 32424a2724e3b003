//! Finds why a goal is not met, by trying it again without each thing that might be in its way.

use std::f64::consts::PI;
use std::ops::Range;

use glam::DVec3;

use super::goal::{Goal, Measure};
use super::linkage::{Bond, Linkage};
use crate::geometry::Axis;
use crate::rig::JointId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    TooFar,
    TooNear,
    Range(JointId),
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
        if let Some(joint) = trial.joint_in_the_way(&alone, enough) {
            return Cause::Range(joint);
        }
        let own = &trial.bonds[bond];
        if own.aims_within_itself() {
            return Cause::TooNear;
        }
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

    /// The joint whose range must be widened least to meet the goals. If no one is enough, all are widened.
    fn joint_in_the_way(&self, values: &[f64], enough: f64) -> Option<JointId> {
        const MOST_TRIED_ALONE: usize = 4;
        let at_ends = (0..values.len()).filter(|&index| self.variables[index].range.contains(&values[index]));
        let alone = at_ends.take(MOST_TRIED_ALONE).filter_map(|index| self.excess(index..index + 1, values, enough));
        let least = alone.min_by(|a, b| a.0.total_cmp(&b.0)).or_else(|| self.excess(0..values.len(), values, enough));
        least.map(|(_, joint)| joint)
    }

    /// If the goals can be met without the ranges of some variables, how far which joint then goes beyond its range.
    fn excess(&self, freed: Range<usize>, values: &[f64], enough: f64) -> Option<(f64, JointId)> {
        let mut trial = self.clone();
        let mut values = values.to_vec();
        trial.variables[freed].iter_mut().for_each(|variable| variable.range = [f64::NEG_INFINITY, f64::INFINITY]);
        (trial.retry(&mut values) < enough).then_some(())?;
        let excesses = self
            .variables
            .iter()
            .zip(values)
            .map(|(variable, value)| ((variable.joint.clamp(value) - value).abs() / variable.unit, variable.index));
        excesses.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(excess, _)| *excess > 0.0)
    }

    /// For a limb that can be as long as the way to its target, the axis that it would have to turn about.
    fn missing_turn(&mut self, bond: usize, values: &[f64]) -> Option<Axis> {
        const POSES: u32 = 32;
        let mut hinges = self.bonds[bond].hinges(0);
        let [(first, base, _), (second, next, _)] = [hinges.next()?, hinges.next()?];
        drop(hinges);
        let axis = self.variables[first].joint.direction().cross(self.variables[second].joint.direction());
        (base.distance(next) < 0.5 && axis.length() > 0.5 && self.bonds[bond].hinges(1).next().is_none())
            .then_some(())?;
        let mut has_been = [false; 2];
        for seed in 0..POSES {
            let mut posed = values.to_vec();
            self.advance(&mut posed, &self.scattered(seed), PI);
            self.measure(&posed);
            let Measure { point, target, .. } = self.bonds[bond].measures[0];
            let (_, base, _) = self.bonds[bond].hinges(0).next()?;
            has_been[usize::from(base.distance(point) > base.distance(target))] = true;
        }
        (has_been == [true; 2]).then(|| Axis::nearest(axis))
    }

    /// For a point that cannot be reached, whatever the ranges and the other goals.
    fn out_of_reach(&mut self, bond: usize, values: &[f64]) -> Cause {
        let own = &self.bonds[bond];
        let measure = own.measures[own.goals.iter().position(|goal| !Goal::is_angular(goal)).unwrap_or(0)];
        let ends = [measure.point, measure.target];
        let [base, other_base] = [0, 1].map(|side| own.hinges(side).next().map_or(ends[side], |(_, pivot, _)| pivot));
        // Whatever no joint can change in any of several poses is not a matter of length.
        let mut aside = measure.error;
        let mut ways = Vec::<DVec3>::new();
        for seed in 0..4 {
            let mut posed = values.to_vec();
            self.advance(&mut posed, &self.scattered(seed), 1.0);
            self.measure(&posed);
            self.find_jacobian();
            for derivative in &self.bonds[bond].jacobian {
                let new = ways.iter().fold(*derivative, |derivative, way| derivative.reject_from_normalized(*way));
                if new.length() > 1e-3 {
                    ways.push(new.normalize());
                    aside = aside.reject_from(new);
                }
            }
        }
        if aside.length() > 0.5 * measure.error.length() {
            Cause::NoSlide(Axis::nearest(aside))
        } else if let Some(axis) = self.missing_turn(bond, values) {
            Cause::NoTurn(axis)
        } else if base.distance(other_base) > base.distance(ends[0]).max(other_base.distance(ends[1])) {
            Cause::TooFar
        } else {
            Cause::TooNear
        }
    }
}

impl Bond {
    /// Whether it is an aim whose target is nearer to the last hinge than its place is, and so always behind the place.
    fn aims_within_itself(&self) -> bool {
        let Measure { point, target, .. } = self.measures[0];
        matches!(self.goals[0], Goal::Aim { .. })
            && self.hinges(0).last().is_some_and(|(_, pivot, _)| pivot.distance(target) < pivot.distance(point))
    }
}
