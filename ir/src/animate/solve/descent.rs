//! Stepping from some values of a linkage's joints to ones that meet its goals.
//!
//! The method is Levenberg–Marquardt. Its damping grows with the error, as in Sugihara's "Solvability-Unconcerned Inverse
//! Kinematics by the Levenberg–Marquardt Method" (2011), which keeps each step short and an unreachable target steady.

use super::linkage::Linkage;

const MOST_ITERATIONS: usize = 80;
const LEAST_DAMPING: f64 = 0.01;
/// An error too small to matter, in voxels.
const PRECISION: f64 = 2e-4;
/// A step too small to matter, and the longest that is taken, in radians.
const STEPS: [f64; 2] = [1e-6, 0.5];

impl Linkage<'_> {
    /// Takes only steps that lessen the errors, and fits the damping to how they go. Returns the squares of those left,
    /// with the linkage measured at the new `values`.
    pub(crate) fn approach(&mut self, values: &mut [f64]) -> f64 {
        let mut squares = self.measure(values);
        let mut damping_scale = 1.0;
        let mut step = Vec::new();
        let mut trial = values.to_vec();
        for _ in 0..MOST_ITERATIONS {
            if squares < PRECISION * PRECISION {
                break;
            }
            self.step_within_ranges(
                values,
                None,
                damping_scale * (squares + LEAST_DAMPING) + self.stiffness,
                &mut step,
            );
            trial.copy_from_slice(values);
            if self.advance(&mut trial, &step, (STEPS[1] / largest(&step)).min(1.0)) < STEPS[0] {
                break;
            }
            let after = self.measure(&trial);
            if after < squares {
                values.copy_from_slice(&trial);
                let gain = 1.0 - std::mem::replace(&mut squares, after).recip() * after;
                if gain < 1e-7 {
                    break;
                }
                damping_scale = if gain < 0.9 { (damping_scale / 2.0).max(1e-4) } else { damping_scale };
            } else {
                damping_scale *= 8.0;
                self.measure(values);
            }
        }
        squares
    }

    /// Moves towards `reference` by at most `travel` radians, in whatever ways leave the goals as well met as they are.
    /// This is projection onto the Jacobian's null space (Liégeois, 1977). The linkage must have been measured at `values`, where `squares` was left.
    pub(crate) fn draw_towards(&mut self, reference: &[f64], mut travel: f64, values: &mut [f64], mut squares: f64) {
        const MOST_TRIALS: usize = 24;
        const NEAR_ENOUGH: f64 = 3e-4;
        let mut way = Vec::new();
        let mut last_way = Vec::new();
        let mut trial = values.to_vec();
        let mut pull = self.gaps(values, reference);
        let mut share = 1.0;
        let mut failures = 0;
        for _ in 0..MOST_TRIALS {
            self.step_within_ranges(values, Some(&pull), 1e-6, &mut way);
            let length = largest(&way);
            if length < NEAR_ENOUGH || travel < NEAR_ENOUGH || failures == 2 {
                break;
            }
            // The ways that keep the goals are curved. What the last step achieved tells how far to go in this one.
            if !last_way.is_empty() {
                share = (share / (1.0 - dot(&way, &last_way) / dot(&last_way, &last_way)).max(0.25)).min(4.0);
            }
            share = share.min(travel.min(STEPS[1]) / length);
            trial.copy_from_slice(values);
            self.advance(&mut trial, &way, share);
            let after = self.approach(&mut trial);
            let new_pull = self.gaps(&trial, reference);
            if after.sqrt() < squares.sqrt() + PRECISION && dot(&new_pull, &new_pull) < dot(&pull, &pull) {
                travel -= largest(&self.gaps(values, &trial));
                values.copy_from_slice(&trial);
                (pull, squares) = (new_pull, after);
                std::mem::swap(&mut way, &mut last_way);
            } else {
                (share, failures) = (share / 4.0, failures + 1);
                last_way.clear();
                self.measure(values);
            }
        }
    }

    /// How far each variable is from one set of values to another, in its `unit` and the short way round.
    pub(crate) fn gaps(&self, from: &[f64], to: &[f64]) -> Vec<f64> {
        let ends = self.variables.iter().zip(from.iter().zip(to));
        ends.map(|(variable, (&from, &to))| (variable.nearest(to, from) - from) / variable.unit).collect()
    }

    /// Adds a share of a step, within the ranges. Returns the largest change.
    pub(crate) fn advance(&self, values: &mut [f64], step: &[f64], share: f64) -> f64 {
        let mut largest = 0.0f64;
        for ((variable, value), change) in self.variables.iter().zip(values).zip(step) {
            if change.is_finite() && !variable.is_locked {
                let before = std::mem::replace(value, variable.clamp(*value + change * share * variable.unit));
                largest = largest.max((*value - before).abs() / variable.unit);
            }
        }
        largest
    }

    /// A step that leaves out each joint that it would press against the end of its range.
    fn step_within_ranges(&mut self, values: &[f64], pull: Option<&[f64]>, damping: f64, step: &mut Vec<f64>) {
        const MOST_PASSES: usize = 4;
        self.find_jacobian();
        let mut is_held: Vec<_> = self.variables.iter().map(|variable| variable.is_locked).collect();
        let is_inside = |index: usize| self.variables[index].range.iter().all(|&end| end != values[index]);
        if (0..values.len()).all(is_inside) {
            return self.step(pull, damping, &is_held, step);
        }
        if pull.is_none() {
            is_held = self.held_against(values, &self.slopes());
        }
        for _ in 0..MOST_PASSES {
            self.step(pull, damping, &is_held, step);
            let pressed = self.held_against(values, step);
            if is_held.iter().zip(&pressed).all(|(is_held, is_pressed)| *is_held || !is_pressed) {
                break;
            }
            is_held.iter_mut().zip(pressed).for_each(|(is_held, is_pressed)| *is_held |= is_pressed);
        }
    }

    /// For each variable, whether it cannot go the way that it is pushed.
    fn held_against(&self, values: &[f64], pushes: &[f64]) -> Vec<bool> {
        let nudged = values.iter().zip(pushes).map(|(value, &push)| value + 1e-9f64.copysign(push));
        self.variables.iter().zip(nudged).map(|(variable, to)| variable.is_locked || variable.clamp(to) != to).collect()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn largest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).fold(0.0, f64::max)
}
