//! Some joints to solve for and the goals that they serve: how far off each goal is, and what each joint does to it.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::goal::{Goal, Measure, Twist};
use super::sparse::Sparse;
use crate::base::{Diagnostic, limits};
use crate::rig::{Joint, JointId, JointKind, Rig};

/// The most multiplications in one step of the solver.
const MOST_ENTANGLEMENT: usize = 2_000_000;

#[derive(Clone)]
pub(crate) struct Variable<'a> {
    pub(crate) index: JointId,
    pub(crate) joint: &'a Joint,
    pub(crate) range: [f64; 2],
    /// The change in its value that counts as much as a radian does.
    pub(crate) unit: f64,
    pub(crate) is_locked: bool,
}

/// The goals between two parts, or between one part and the model's space.
#[derive(Clone)]
pub(crate) struct Bond {
    pub(crate) goals: Vec<Goal>,
    /// For each goal, the error that it is to be left with. `None` switches the goal off.
    pub(crate) slack: Vec<Option<DVec3>>,
    /// The matrices of the own part and the other, as last measured.
    pub(crate) ends: [DAffine3; 2],
    pub(super) measures: Vec<Measure>,
    pub(super) arms: [Arm; 2],
    /// Each variable that moves either part.
    pub(super) columns: Vec<usize>,
    /// How much of each goal's error each column takes away, by goal and then by column.
    pub(super) jacobian: Vec<DVec3>,
}

/// The joints down to one part of a bond.
#[derive(Clone, Default)]
pub(super) struct Arm {
    /// Each joint's index, and whether it is a variable.
    joints: Vec<(JointId, bool)>,
    /// For each variable, the product of the given joints before it. The last is for those after them all.
    fixed: Vec<DAffine3>,
    /// Each variable's place among the bond's columns, with its twist as last measured.
    pub(super) twists: Vec<(usize, Twist)>,
}

#[derive(Clone)]
pub(crate) struct Linkage<'a> {
    rig: &'a Rig,
    pub(crate) variables: Vec<Variable<'a>>,
    pub(crate) bonds: Vec<Bond>,
    /// The number of joint matrices that have been computed, which is how work is counted.
    pub(crate) spent: u64,
    /// Damping that never eases, in square voxels. A joint whose lever is shorter than its root hardly moves.
    pub(crate) stiffness: f64,
    system: Sparse,
    row_count: usize,
}

impl<'a> Variable<'a> {
    pub(crate) fn new(rig: &'a Rig, index: JointId) -> Self {
        let joint = &rig.joints[index];
        Self { index, joint, range: [joint.min, joint.max], unit: 1.0, is_locked: false }
    }

    pub(crate) fn turns(&self) -> bool {
        self.joint.kind == JointKind::Rotation
    }

    pub(crate) fn clamp(&self, value: f64) -> f64 {
        value.max(self.range[0]).min(self.range[1])
    }

    /// The value that poses it as `value` does and is nearest to `near`. Only a free turn has several.
    pub(crate) fn nearest(&self, value: f64, near: f64) -> f64 {
        let is_free = self.turns() && self.range.iter().all(|end| end.is_infinite());
        if is_free { value + ((near - value) / TAU).round() * TAU } else { value }
    }
}

impl Bond {
    /// `paths` are the joints down to the own part and to the other, from a frame that both are in.
    pub(crate) fn new(paths: [Vec<JointId>; 2], goals: Vec<Goal>) -> Self {
        let arm = |path: Vec<JointId>| Arm {
            joints: path.into_iter().map(|joint| (joint, false)).collect(),
            ..Arm::default()
        };
        Self {
            slack: vec![Some(DVec3::ZERO); goals.len()],
            measures: vec![Measure::default(); goals.len()],
            goals,
            ends: [DAffine3::IDENTITY; 2],
            arms: paths.map(arm),
            columns: Vec::new(),
            jacobian: Vec::new(),
        }
    }

    /// A goal's error as last measured, whatever its slack.
    pub(crate) fn error(&self, goal: usize) -> DVec3 {
        self.measures[goal].error
    }

    /// The largest error among its goals.
    pub(crate) fn miss(&self) -> f64 {
        self.measures.iter().map(|measure| measure.error.length()).fold(0.0, f64::max)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.slack.iter().any(Option::is_some)
    }

    /// The errors that are still to be taken away, as one length.
    pub(super) fn miss_of_active(&self) -> f64 {
        self.errors_left().flatten().map(DVec3::length_squared).sum::<f64>().sqrt()
    }

    pub(crate) fn joints(&self) -> impl Iterator<Item = JointId> {
        self.arms.iter().flat_map(|arm| &arm.joints).map(|&(joint, _)| joint)
    }

    /// Each variable that turns the own part or the other, with its pivot and axis as last measured, from the top down.
    pub(crate) fn hinges(&self, side: usize) -> impl Iterator<Item = (usize, DVec3, DVec3)> {
        let turning = self.arms[side].twists.iter().filter(|(_, twist)| twist.spin != DVec3::ZERO);
        turning.map(|(column, twist)| (self.columns[*column], twist.pivot, twist.spin))
    }

    /// Each variable with how strongly it acts on a goal.
    pub(crate) fn levers(&self) -> impl Iterator<Item = (usize, f64)> {
        self.columns.iter().cycle().zip(&self.jacobian).map(|(&variable, derivative)| (variable, derivative.length()))
    }

    fn connect(&mut self, variable_of: &FxHashMap<JointId, usize>) {
        let mut column_of = FxHashMap::default();
        for arm in &mut self.arms {
            for (joint, is_variable) in &mut arm.joints {
                let Some(&variable) = variable_of.get(joint) else { continue };
                let column = *column_of.entry(variable).or_insert_with(|| {
                    self.columns.push(variable);
                    self.columns.len() - 1
                });
                arm.twists.push((column, Twist { pivot: DVec3::ZERO, spin: DVec3::ZERO, slide: DVec3::ZERO }));
                *is_variable = true;
            }
            arm.fixed = vec![DAffine3::IDENTITY; arm.twists.len() + 1];
        }
        self.jacobian = vec![DVec3::ZERO; self.goals.len() * self.columns.len()];
    }

    /// Each goal that is switched on, with the error that is still to be taken away.
    fn errors_left(&self) -> impl Iterator<Item = Option<DVec3>> {
        self.measures.iter().zip(&self.slack).map(|(measure, slack)| slack.map(|slack| measure.error - slack))
    }
}

impl<'a> Linkage<'a> {
    pub(crate) fn new(rig: &'a Rig, variables: Vec<Variable<'a>>, mut bonds: Vec<Bond>) -> Result<Self, Diagnostic> {
        let variable_of = variables.iter().map(|variable| variable.index).zip(0..).collect();
        let too_many = || {
            let limit = format!("{} multiplications a step", limits::grouped(MOST_ENTANGLEMENT as u64));
            limits::exceeded("too many constraints share too many joints", limit)
        };
        let mut pairs = Vec::new();
        let mut size = variables.len();
        for bond in &mut bonds {
            bond.connect(&variable_of);
            for _ in 0..bond.goals.iter().map(Goal::rows).sum() {
                pairs.extend(bond.columns.iter().map(|&variable| (variable, size)));
                size += 1;
            }
            if pairs.len() > MOST_ENTANGLEMENT {
                return Err(too_many());
            }
        }
        let system = Sparse::new(size, &pairs, MOST_ENTANGLEMENT).ok_or_else(too_many)?;
        Ok(Self { rig, row_count: size - variables.len(), variables, bonds, spent: 0, stiffness: 0.0, system })
    }

    /// Poses the joints that are not variables.
    pub(crate) fn set_others(&mut self, value_of: impl Fn(JointId) -> f64) {
        for Arm { joints, fixed, .. } in self.bonds.iter_mut().flat_map(|bond| &mut bond.arms) {
            for (matrix, run) in fixed.iter_mut().zip(joints.split(|&(_, is_variable)| is_variable)) {
                let matrices = run.iter().map(|&(joint, _)| self.rig.joints[joint].matrix(value_of(joint)));
                *matrix = matrices.reduce(|a, b| a * b).unwrap_or(DAffine3::IDENTITY);
                self.spent += run.len() as u64;
            }
        }
    }

    /// Measures every goal with these values of the variables. Returns the sum of the squares of the errors left.
    pub(crate) fn measure(&mut self, values: &[f64]) -> f64 {
        let mut squares = 0.0;
        for bond in &mut self.bonds {
            for (arm, end) in bond.arms.iter_mut().zip(&mut bond.ends) {
                *end = arm.fixed[0];
                for ((column, twist), fixed) in arm.twists.iter_mut().zip(&arm.fixed[1..]) {
                    let variable = bond.columns[*column];
                    let joint = self.variables[variable].joint;
                    *end *= joint.unclamped_matrix(values[variable]);
                    let pivot = end.transform_point3(joint.pivot);
                    let axis = end.matrix3 * joint.right_handed_direction();
                    *twist = match joint.kind {
                        JointKind::Rotation => Twist { pivot, spin: axis.normalize_or_zero(), slide: DVec3::ZERO },
                        _ => Twist { pivot, spin: DVec3::ZERO, slide: axis },
                    };
                    if *fixed != DAffine3::IDENTITY {
                        *end *= *fixed;
                    }
                }
                self.spent += 1 + arm.twists.len() as u64;
            }
            bond.goals.iter().zip(&mut bond.measures).for_each(|(goal, measure)| *measure = goal.measure(&bond.ends));
            squares += bond.errors_left().flatten().map(DVec3::length_squared).sum::<f64>();
        }
        squares
    }

    /// Works out each variable's effect on each goal, in the pose that was last measured.
    pub(crate) fn find_jacobian(&mut self) {
        for Bond { goals, measures, arms, columns, jacobian, slack, .. } in &mut self.bonds {
            jacobian.fill(DVec3::ZERO);
            for goal in (0..goals.len()).filter(|&goal| slack[goal].is_some()) {
                for (arm, is_own) in arms.iter().zip([true, false]) {
                    for (column, twist) in &arm.twists {
                        jacobian[goal * columns.len() + column] +=
                            goals[goal].derivative(&measures[goal], twist, is_own);
                    }
                }
            }
        }
    }

    /// For each variable, how fast raising it would lessen the errors.
    pub(super) fn slopes(&self) -> Vec<f64> {
        let mut slopes = vec![0.0; self.variables.len()];
        for bond in &self.bonds {
            for (jacobian, error) in bond.jacobian.chunks(bond.columns.len().max(1)).zip(bond.errors_left()) {
                let error = error.unwrap_or_default();
                bond.columns
                    .iter()
                    .zip(jacobian)
                    .for_each(|(&variable, derivative)| slopes[variable] += derivative.dot(error));
            }
        }
        slopes
    }

    /// One step of damped least squares, in each variable's `unit`. Without a `pull`, it is the least change that takes
    /// the errors away. With one, it is the part of that pull that leaves the errors as they are.
    pub(super) fn step(&mut self, pull: Option<&[f64]>, damping: f64, is_held: &[bool], step: &mut Vec<f64>) {
        let count = self.variables.len();
        let entries = &mut self.system.entries;
        entries.fill(0.0);
        entries[..count].fill(1.0);
        entries[count..count + self.row_count].fill(-damping);
        step.clear();
        step.extend((0..count).map(|variable| pull.filter(|_| !is_held[variable]).map_or(0.0, |pull| pull[variable])));
        let mut links = entries[count + self.row_count..].iter_mut();
        for bond in &self.bonds {
            for (index, (goal, error)) in bond.goals.iter().zip(bond.errors_left()).enumerate() {
                let jacobian = &bond.jacobian[index * bond.columns.len()..];
                for row in 0..goal.rows() {
                    step.push(error.filter(|_| pull.is_none()).map_or(0.0, |error| error[row]));
                    for ((&variable, derivative), link) in bond.columns.iter().zip(jacobian).zip(&mut links) {
                        *link = if is_held[variable] { 0.0 } else { derivative[row] * self.variables[variable].unit };
                    }
                }
            }
        }
        self.spent += entries.len() as u64 / 16;
        self.system.solve(step);
        step.truncate(count);
    }
}
