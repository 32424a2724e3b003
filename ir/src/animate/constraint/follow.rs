//! Solves some constraints at one moment of an animation, starting from their solution at a moment nearby.

use std::f64::consts::PI;

use glam::DVec3;

use super::Hold;
use super::handover::Handovers;
use crate::animate::solve::{Goal, Linkage, Variable, largest};
use crate::animate::tracks::Tracks;
use crate::base::{Diagnostic, Order};

/// The miss that counts as none, in voxels.
pub(super) const MET: f64 = 0.02;

pub(super) struct Follower<'a, 'b> {
    pub(super) holds: &'b [&'b Hold<'a>],
    pub(super) linkage: Linkage<'a>,
    /// The animation as it was before these constraints.
    pub(super) tracks: &'b Tracks<'a>,
    /// For each hold, the variables that it lists.
    pub(super) listed: Vec<Vec<usize>>,
    /// What to add to the animation's own values to bend a straight limb the way that it should go.
    bend: Vec<f64>,
    /// The holds whose targets are not known yet.
    unanchored: Vec<usize>,
    /// For each variable, the most voxels that a unit of it has been seen to move a place.
    pub(super) levers: Vec<f64>,
    /// The variables' values in `tracks`, at the moment that is posed.
    reference: Vec<f64>,
    /// Each hold's weight then.
    pub(super) weights: Vec<f64>,
    /// Whether all the holds come and go together, so that fading the joints is all the blending that they need.
    has_one_window: bool,
    handovers: Handovers,
}

#[derive(Clone)]
pub(super) struct Sample {
    pub(super) time_ms: u32,
    /// What the next moment starts from.
    pub(super) solved: Vec<f64>,
    /// The same, faded into the animation's own values where a constraint is coming in or letting go.
    pub(super) values: Vec<f64>,
    /// The largest miss of a constraint that holds in full.
    pub(super) miss: f64,
    /// Whether it was moved off its solution, to smooth over a jump.
    pub(super) is_bridged: bool,
}

impl<'a, 'b> Follower<'a, 'b> {
    pub(super) fn new(holds: &'b [&'b Hold<'a>], tracks: &'b Tracks<'a>) -> Result<Self, Diagnostic> {
        let mut joints: Vec<_> = holds.iter().flat_map(|hold| &hold.joints).copied().collect();
        joints.sort_unstable();
        joints.dedup();
        let listed = |hold: &&Hold| hold.joints.iter().filter_map(|joint| joints.binary_search(joint).ok()).collect();
        let variables = joints.iter().map(|&joint| Variable::new(tracks.rig, joint)).collect();
        let mut follower = Self {
            holds,
            linkage: Linkage::new(tracks.rig, variables, holds.iter().map(|hold| hold.bond.clone()).collect())?,
            tracks,
            listed: holds.iter().map(listed).collect(),
            bend: vec![0.0; joints.len()],
            unanchored: (0..holds.len()).filter(|&hold| holds[hold].needs_anchor()).collect(),
            levers: vec![0.0; joints.len()],
            reference: Vec::new(),
            weights: Vec::new(),
            has_one_window: holds.iter().all(|hold| hold.window(tracks) == holds[0].window(tracks)),
            handovers: Handovers::among(holds, tracks),
        };
        follower.survey();
        follower.anchor();
        Ok(follower)
    }

    /// Finds the size of the linkage, which gives a slide its unit, and the limbs that are straight.
    fn survey(&mut self) {
        /// How far a straight limb is bent to start with, in radians.
        const BEND: f64 = 0.3;
        self.pose(self.holds.iter().map(|hold| hold.begins_ms()).min().unwrap_or(0).min(self.tracks.period()).into());
        self.linkage.measure(&self.reference);
        let mut size = 4.0f64;
        for (hold, bond) in self.holds.iter().zip(&self.linkage.bonds) {
            let (Some(constraint), Goal::Meet { point, target }) = (hold.constraint, &bond.goals[0]) else { continue };
            for (side, end) in [point, target].into_iter().enumerate() {
                let hinges = Vec::from_iter(bond.hinges(side));
                let end = bond.ends[side].transform_point3(*end);
                for (nth, &(variable, knee, axis)) in hinges.iter().enumerate() {
                    size = size.max(knee.distance(end));
                    let bone =
                        |pivot: DVec3| Some((pivot - knee).reject_from(axis)).filter(|bone| bone.length() > 0.25);
                    let upper = hinges[..nth].iter().rev().find_map(|hinge| bone(hinge.1));
                    let lower = hinges[nth..].iter().map(|hinge| hinge.1).chain([end]).find_map(bone);
                    let Some((upper, lower)) = upper.zip(lower) else { continue };
                    if upper.normalize().cross(lower.normalize()).length() < 0.02 {
                        let way = -axis.cross(lower).dot(constraint.bends_towards).signum();
                        let own = &self.linkage.variables[variable];
                        let value = self.reference[variable];
                        let room = |way: f64| (own.clamp(value + 5.0 * BEND * way) - value).abs();
                        self.bend[variable] = BEND * if room(way) + 0.01 < room(-way) { -way } else { way };
                    }
                }
            }
        }
        for listed in &self.listed {
            let total: f64 = listed.iter().map(|&variable| self.bend[variable].abs()).sum();
            listed.iter().for_each(|&variable| self.bend[variable] /= (total / (2.0 * BEND)).max(1.0));
        }
        self.linkage.variables.iter_mut().filter(|variable| !variable.turns()).for_each(|slide| slide.unit = size);
    }

    /// Gives each pin without a target the one where the other constraints leave its place as it begins.
    fn anchor(&mut self) {
        self.unanchored.order_by_key(|&hold| std::cmp::Reverse(self.holds[hold].begins_ms()));
        while let Some(&first) = self.unanchored.last() {
            let time = self.holds[first].begins_ms();
            let sample = self.start(time.min(self.tracks.period()), None);
            self.linkage.measure(&sample.values);
            while let Some(hold) = self.unanchored.pop_if(|hold| self.holds[*hold].begins_ms() == time) {
                let bond = &mut self.linkage.bonds[hold];
                self.holds[hold].anchor(&mut bond.goals, &bond.ends[0]);
            }
        }
    }

    /// Solves with no moment to go by: from the animation's own pose, or from one of several others.
    pub(super) fn start(&mut self, time_ms: u32, seed: Option<u32>) -> Sample {
        /// How far a seeded start may be from the animation's own pose, in radians.
        const SCATTER: f64 = 2.5;
        self.pose(time_ms.into());
        let mut start = self.reference.clone();
        match seed {
            Some(seed) => self.linkage.advance(&mut start, &self.linkage.scattered(seed), SCATTER),
            None if self.linkage.measure(&start) > MET * MET => self.linkage.advance(&mut start, &self.bend, 1.0),
            None => 0.0,
        };
        let mut sample = self.solve(time_ms, start, Some(f64::INFINITY));
        for values in [&mut sample.solved, &mut sample.values] {
            for ((value, variable), own) in values.iter_mut().zip(&self.linkage.variables).zip(&self.reference) {
                *value = variable.nearest(*value, *own);
            }
        }
        sample
    }

    /// Solves the moment after `last`. Without a `guess`, it leans towards the animation's own pose, so that a limb
    /// that has been straight bends the same way again.
    pub(super) fn step(&mut self, time_ms: u32, last: &Sample, guess: Option<Vec<f64>>) -> Sample {
        /// The least and the most that it leans, in radians.
        const LEANS: [f64; 2] = [0.015, 0.05];
        /// How fast it may drift towards the nearest pose, in radians a millisecond.
        const DRIFT: f64 = 0.004;
        // A window must not change the pose that a constraint picks.
        if self.has_one_window && self.holds[0].weight(self.tracks, last.time_ms.into()) == 0.0 {
            return self.start(time_ms, None);
        }
        let drift = DRIFT * f64::from(time_ms.abs_diff(last.time_ms));
        self.pose(time_ms.into());
        if let Some(guess) = guess {
            // At a dead centre, any drift would be taken for a change of speed.
            return self.solve(time_ms, guess, None);
        }
        let mut start = last.solved.clone();
        let mut lean = self.linkage.gaps(&last.solved, &self.reference);
        lean.iter_mut().zip(&self.bend).for_each(|(lean, bend)| *lean += bend);
        self.linkage.advance(&mut start, &lean, (drift.clamp(LEANS[0], LEANS[1]) / largest(&lean)).min(1.0));
        let jump = self.linkage.variables.iter().zip(&self.reference).map(|(variable, now)| {
            (now - variable.clamp(self.tracks.value(variable.index, last.time_ms.into()))).abs() / variable.unit
        });
        let travel = drift + jump.fold(0.0, f64::max);
        self.solve(time_ms, start, Some(travel))
    }

    /// The same moment with a joint swung from one end of a wide range to the other, if that meets the goals.
    pub(super) fn swung_round(&mut self, stuck: &Sample) -> Option<Sample> {
        let mut guess = stuck.solved.clone();
        let (value, [low, high]) = (guess.iter_mut().zip(self.linkage.variables.iter()))
            .map(|(value, variable)| (value, if variable.turns() { variable.range } else { [0.0; 2] }))
            .find(|(value, range)| (PI..f64::INFINITY).contains(&(range[1] - range[0])) && range.contains(value))?;
        *value = if *value == low { high } else { low };
        Some(self.step(stuck.time_ms, stuck, Some(guess))).filter(|sample| sample.miss <= MET)
    }

    /// Sets all that the variables do not decide.
    pub(super) fn pose(&mut self, time_ms: f64) {
        let tracks = self.tracks;
        let linkage = &mut self.linkage;
        linkage.set_others(|joint| tracks.value(joint, time_ms));
        self.reference.clear();
        self.reference.extend(linkage.variables.iter().map(|own| own.clamp(tracks.value(own.index, time_ms))));
        self.weights.clear();
        self.weights.extend(self.holds.iter().map(|hold| hold.weight(tracks, time_ms)));
        self.unanchored.iter().for_each(|&hold| self.weights[hold] = 0.0);
        if self.weights.iter().any(|&weight| 0.0 < weight && weight < 1.0) {
            linkage.measure(&self.reference);
        }
        // Beside others, one that is coming in takes away only its share of the error that the animation's own pose has.
        for (bond, &weight) in linkage.bonds.iter_mut().zip(&self.weights) {
            for goal in 0..bond.goals.len() {
                bond.slack[goal] =
                    (weight > 0.0).then(|| bond.error(goal) * if self.has_one_window { 0.0 } else { 1.0 - weight });
            }
        }
        self.handovers.share(&mut linkage.bonds, &self.weights);
        linkage.variables.iter_mut().for_each(|variable| variable.is_locked = true);
        for (listed, _) in self.listed.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.0) {
            listed.iter().for_each(|&variable| linkage.variables[variable].is_locked = false);
        }
    }

    /// Meets the goals, and then drifts by up to `travel` towards the animation's own pose.
    fn solve(&mut self, time_ms: u32, mut solved: Vec<f64>, travel: Option<f64>) -> Sample {
        let own = self.linkage.variables.iter().zip(&self.reference).zip(&solved);
        let own: Vec<_> = own.map(|((variable, own), near)| variable.nearest(*own, *near)).collect();
        (0..own.len()).filter(|&at| self.linkage.variables[at].is_locked).for_each(|at| solved[at] = own[at]);
        if largest(&self.linkage.gaps(&solved, &own)) < 0.15 && self.linkage.measure(&own) < 1e-8 {
            solved.clone_from(&own);
            self.linkage.find_jacobian();
        } else {
            let start = solved.clone();
            let squares = self.linkage.approach(&mut solved);
            // The nearest pose can move as fast as the goals do.
            let travel = travel.map_or(0.0, |travel| travel + largest(&self.linkage.gaps(&start, &solved)));
            self.linkage.draw_towards(&own, travel, &mut solved, squares);
        }
        for (variable, lever) in self.linkage.bonds.iter().flat_map(|bond| bond.levers()) {
            self.levers[variable] = self.levers[variable].max(lever);
        }
        let values = self.faded(&solved, &own);
        let miss = self.misses().map(|(_, miss)| miss).fold(0.0, f64::max);
        Sample { time_ms, solved, values, miss, is_bridged: false }
    }

    /// Fades each joint into its own value as the last constraint on it lets go. It would otherwise jump there, if the
    /// solution is on another branch.
    fn faded(&mut self, solved: &[f64], own: &[f64]) -> Vec<f64> {
        let mut values = solved.to_vec();
        if self.weights.iter().all(|&weight| weight == 0.0 || weight == 1.0) {
            return values;
        }
        let mut shares = vec![0.0f64; values.len()];
        for ((listed, &weight), bond) in self.listed.iter().zip(&self.weights).zip(&mut self.linkage.bonds) {
            listed.iter().for_each(|&variable| shares[variable] = shares[variable].max(weight));
            bond.slack.fill((weight == 1.0).then_some(DVec3::ZERO));
        }
        for (index, variable) in self.linkage.variables.iter_mut().enumerate() {
            let share = if self.has_one_window { shares[index] } else { shares[index] * (2.0 - shares[index]) };
            values[index] = own[index] + (solved[index] - own[index]) * share;
            variable.is_locked = shares[index] < 1.0;
        }
        self.linkage.approach(&mut values);
        values
    }

    /// Each hold that holds in full, with its miss as last measured.
    pub(super) fn misses(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.holds.len())
            .filter(|&hold| self.weights[hold] == 1.0)
            .map(|hold| (hold, self.linkage.bonds[hold].miss()))
    }
}
