//! Keys, one by one or as a table.

use vxs_ir::{Interp, Keyframe, Keying};

use super::field::{Handle, JointValues, KeyTable, Millis, Name, OneOf};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::eval::value::Number;
use crate::syntax::Statement;

statement! {
    /// Sets a joint's value at one time of an animation.
    ///
    /// A key at the same time is replaced. A loop whose last key comes before the period runs on to the first
    /// key's value.
    pub(super) struct AddKeyframe(
        "add-keyframe",
        Animation, Rigs,
        "add-keyframe animation=sweep joint=yaw t-ms=1000 value=0.8 interp=ease-in-out"
    ) {
        /// The animation.
        animation("animation"): Name,
        /// The joint.
        joint("joint"): Name,
        /// The time.
        time_ms("t-ms"): Millis,
        /// The joint's value then; or for a joint with `axes`, its values about x, y and z.
        value("value"): JointValues,
        /// The shape of the segment that leaves this key. `bezier` is smooth through the keys around it, so it can overshoot
        /// between two equal keys; `ease-in-out` never does.
        interp("interp"): OneOf<Interp> = "bezier",
        /// For a `bezier` segment that leaves this key, its control point as (dt, dv). By default it is smooth.
        out_handle("out-handle"): Option<Handle>,
        /// For a `bezier` segment that arrives here, its control point as (dt, dv), with dt negative. By default it
        /// is smooth.
        in_handle("in-handle"): Option<Handle>,
        /// Whether the value is added to the joint's `rest`.
        is_relative("relative"): bool = false,
    }
}

impl Run for AddKeyframe {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, name) = evaluator.existing_animation(&self.animation)?;
        let handles = [self.out_handle, self.in_handle];
        let [out_handle, in_handle] = handles.map(|handle| handle.map(|(time, change)| [time, change.value]));
        for (joint, (value, span), is_optional) in self.value.for_joint(self.joint) {
            if is_optional && !evaluator.has_joint(&joint)
                || evaluator.is_mirrored_repeat(statement, format_args!("{name}/{}", joint.defined()))
            {
                continue;
            }
            let key = Keyframe::new(self.time_ms, value.value, self.interp, evaluator.origin(statement));
            let key = Keyframe { out_handle, in_handle, ..key };
            let units = handles
                .into_iter()
                .flatten()
                .try_fold(value, |known, (_, change)| known.common_unit(change).map(|unit| Number { unit, ..known }));
            let unit = evaluator.accept(units, statement.span)?.unit;
            evaluator.add_keys(
                animation,
                joint,
                if self.is_relative { Keying::FromRest(key) } else { Keying::Key(key) },
                (unit, span),
            );
        }
        Ok(())
    }
}

statement! {
    /// Sets a joint's values at several times, as `add-keyframe` does for one.
    pub(super) struct AddKeys(
        "add-keys",
        Animation, Rigs,
        "add-keys animation=sweep joint=yaw keys=[(0, 0), (1s, 30deg), (4s, 0)] interp=ease-in-out"
    ) {
        /// The animation.
        animation("animation"): Name,
        /// The joint.
        joint("joint"): Name,
        /// Each time with the value then. For a joint with `axes`, a key is `[time, (x, y, z)]`.
        keys("keys"): KeyTable,
        /// The shape of the segments that leave these keys.
        interp("interp"): OneOf<Interp> = "bezier",
        /// Whether the values are added to the joint's `rest`.
        is_relative("relative"): bool = false,
    }
}

impl Run for AddKeys {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        /// What one key costs in steps of evaluation.
        const STEPS: usize = 30;
        let Self { animation, joint, keys, interp, is_relative } = self;
        evaluator.spend(STEPS * keys.len(), statement.span)?;
        keys.into_iter().try_for_each(|(time_ms, value)| {
            let [animation, joint] = [animation.clone(), joint.clone()];
            AddKeyframe { animation, joint, time_ms, value, interp, out_handle: None, in_handle: None, is_relative }
                .run(evaluator, statement)
        })
    }
}
