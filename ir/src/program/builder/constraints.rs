//! The builder's pins, aims, levels, springs and added clips. They name things by index, so they come last.

use super::Builder;
use super::rigging::check_numbers;
use crate::animate::{Constraint, Memo, Overlay, Place, Spring, solve_rests};
use crate::base::{Code, Diagnostic, limits};
use crate::rig::JointId;

impl Builder {
    pub fn place(&self, name: &str) -> Result<Place, Diagnostic> {
        let socket = self.sockets.get(name);
        let part = self.part(name);
        Place::of(socket, part).ok_or_else(|| Place::undefined(name, self.sockets.names().chain(self.parts.names())))
    }

    pub fn has_place(&self, name: &str) -> bool {
        self.sockets.get(name).is_some() || self.parts.get(name).is_some()
    }

    pub fn joint_index(&self, name: &str) -> Option<JointId> {
        self.joints.index_of(name)
    }

    pub fn constrain(&mut self, constraint: Constraint) -> Result<(), Diagnostic> {
        check_numbers(constraint.target.iter().flat_map(|target| target.position.to_array()))?;
        let animation =
            constraint.animation.map(|animation| self.animation(animation)).filter(|animation| animation.is_defined);
        if let Some(animation) = animation.filter(|animation| constraint.window.from_ms > animation.period_ms) {
            let message = format!("`from-ms` is after the end of `{}`, at {} ms", animation.name, animation.period_ms);
            return Err(Code::OutOfRange.error(message).with_hint("give an earlier time"));
        }
        push(&mut self.intent.constraints, constraint, "pins, aims and levels")
    }

    /// Adds a pin that the joints' rests are to meet.
    pub fn constrain_rest(&mut self, constraint: Constraint) -> Result<(), Diagnostic> {
        check_numbers(constraint.target.iter().flat_map(|target| target.position.to_array()))?;
        push(&mut self.rests, constraint, "solved rests")
    }

    pub fn add_spring(&mut self, spring: Spring) -> Result<(), Diagnostic> {
        const MOST_JOINTS: usize = 512;
        if spring.joints.len() > MOST_JOINTS {
            return Err(limits::exceeded("this spring has too many joints", MOST_JOINTS));
        }
        let mut joints = spring.joints.iter().map(|&joint| &self.joints[joint]);
        if let Some(joint) = joints.find(|joint| joint.kind.is_factor()) {
            let error = Code::UnsuitableJoint.error(format!("`{}` is a {}", joint.name, joint.kind));
            return Err(error
                .with_hint("only a turn or a slide can be sprung")
                .with_note(joint.origin.span, "the joint is defined here"));
        }
        push(&mut self.intent.springs, spring, "springs")
    }

    /// Lays one animation over another.
    pub fn overlay(&mut self, overlay: Overlay) -> Result<(), Diagnostic> {
        push(&mut self.intent.overlays, overlay, "added clips")
    }

    /// Solves the rests. Keys may be given from a joint's rest, so this comes before them.
    pub fn settle_rests(&mut self) -> Result<(), Diagnostic> {
        if !self.rests.is_empty() {
            let (rests, unmet) = solve_rests(&self.skeleton().0, &self.rests)?;
            rests.into_iter().for_each(|(joint, rest)| self.joints[joint].rest = rest);
            self.unmet.extend(unmet);
        }
        Ok(())
    }

    /// Has it reuse what was solved for an earlier program. That leaves out those animations' warnings.
    pub fn remember(&mut self, memo: Memo) {
        self.memo = Some(memo);
    }
}

fn push<T>(list: &mut Vec<T>, item: T, plural: &str) -> Result<(), Diagnostic> {
    if list.len() == limits::CONSTRAINTS {
        return Err(limits::exceeded(
            &format!("there are too many {plural}"),
            limits::grouped(limits::CONSTRAINTS as u64),
        ));
    }
    list.push(item);
    Ok(())
}
