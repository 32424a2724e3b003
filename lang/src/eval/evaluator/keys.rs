//! Keys are held back until the script ends. Only then do we know which joint each key means, how that joint is
//! oriented, and how long the animation is.

use vxs_ir::{Code, Diagnostic, JointDraft, Keyframe, Keying, Pose, Span, Transform};

use super::{Evaluator, Reference, unit_of};
use crate::eval::value::Unit;

pub(super) enum Pending {
    Keys(PendingKeys),
    /// An animation, a pose, whether it is mirrored, and the key that says when and how much.
    Pose(usize, Pose, bool, Keyframe),
}

pub(super) struct PendingKeys {
    animation: usize,
    joint: Reference,
    keying: Keying,
    /// The unit of the key's value, and where the value was written.
    unit: (Unit, Span),
    transform: Transform,
    used_at: Option<Span>,
}

impl Evaluator<'_> {
    pub(crate) fn add_keys(&mut self, animation: usize, joint: Reference, keying: Keying, unit: (Unit, Span)) {
        let transform = self.context.transform.clone();
        let used_at = self.rig.used_at();
        self.keys.push(Pending::Keys(PendingKeys { animation, joint, keying, unit, transform, used_at }));
    }

    /// Adds keys without renaming the joint or transforming the values.
    pub(crate) fn add_literal_keys(&mut self, animation: usize, joint: &str, keying: Keying) {
        self.keys.push(Pending::Keys(PendingKeys::literal(animation, joint, keying)));
    }

    pub(super) fn settle_keys(&mut self) {
        /// What one key of a pose costs in steps of evaluation.
        const KEY_STEPS: usize = 30;
        let had_errors = self.problems.has_errors();
        for pending in std::mem::take(&mut self.keys) {
            match pending {
                Pending::Keys(keys) => self.settle(keys, had_errors),
                Pending::Pose(..) if self.problems.is_halted() => {}
                Pending::Pose(animation, pose, is_mirrored, key) => {
                    let span = key.origin.span;
                    let mut keys = self.poses.keys(animation, &pose, is_mirrored, key, |name| self.builder.joint(name));
                    let _ = keys.try_for_each(|(joint, key)| {
                        self.settle(PendingKeys::literal(animation, &joint, Keying::Key(key)), had_errors);
                        self.spend(KEY_STEPS, span)
                    });
                }
            }
        }
    }

    fn settle(&mut self, pending: PendingKeys, had_errors: bool) {
        let name = pending.joint.resolve(|name| self.builder.joint(name).is_some());
        let fault = match (self.builder.joint(&name), pending.used_at) {
            (None, Some(used_at)) if !had_errors && !self.problems.has_seen(Code::MissingJoint, used_at) => {
                let error = Code::MissingJoint
                    .error(format!("this motion needs a joint called `{name}`"))
                    .with_note(pending.joint.span, "keyed here")
                    .with_hint("define it with `define-joint`");
                Some(error.suggesting(&name, self.builder.joint_names()).at(used_at))
            }
            (None, _) => None,
            (Some(joint), _) => unsuitable(joint, &pending),
        };
        let added = self.builder.add_keying(pending.animation, &name, &pending.keying, &pending.transform);
        let refusal = added.err().map(|error| error.from_origin(pending.keying.origin()));
        fault.into_iter().chain(refusal).for_each(|fault| self.problems.add(fault));
    }
}

impl PendingKeys {
    fn literal(animation: usize, joint: &str, keying: Keying) -> Self {
        let span = keying.origin().span;
        let transform = Transform::default();
        let joint = Reference { text: joint.into(), span, naming: Default::default() };
        Self { animation, joint, keying, unit: (Unit::None, span), transform, used_at: None }
    }
}

/// Why a key does not suit its joint. A component's key is reported at its `use`, which chose the joint.
fn unsuitable(
    joint: &JointDraft,
    &PendingKeys { unit: (unit, span), used_at, ref keying, .. }: &PendingKeys,
) -> Option<Diagnostic> {
    if unit == Unit::None || unit == unit_of(joint.kind) {
        return None;
    }
    let code = if used_at.is_some() { Code::UnsuitableJoint } else { Code::WrongUnit };
    let fault = code
        .error(format!("`{}` is a {}, but its key is {}", joint.name, joint.kind, unit.noun()))
        .with_hint("a rotation takes angles, and a translation takes voxels")
        .with_note(joint.origin.span, "the joint is defined here");
    Some(match used_at {
        Some(used_at) => fault.with_note(span, "keyed here").at(used_at),
        None => fault.at(span).from_origin(keying.origin()),
    })
}
