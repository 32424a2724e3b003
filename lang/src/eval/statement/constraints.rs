//! Motion by intent: what must hold, for the compiler to find the keys.

use vxs_ir::{Code, ConstraintKind, Diagnostic, Window};

use super::field::{Many, Millis, Name, Positive, Ratio, Strength, Target};
use super::{Run, statement};
use crate::eval::evaluator::{ConstraintDraft, Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Keeps a place on a target: a hand on a grip, a rod on its piston.
    ///
    /// It can also keep a foot on the ground. A place is a socket, or a part: its pivot, facing +z. The joints may
    /// carry the place, the target or both, which closes a linkage. Constraints are solved together once the script has
    /// ended, over whatever else the animation moves. Keys that the joints have are the pose to stay nearest to, so one
    /// key picks the side that an elbow bends to. What cannot be met is the warning `constraint-unmet`. A pin holds in
    /// animations only: `set-rest` closes the rest pose too.
    pub(super) struct AddPin("add-pin", Constraints, Rigs, "add-pin place=foot_l target=(7, 4, 10) joints=[hip_l, knee_l] animation=sweep") {
        /// The socket or part to keep there.
        place("place"): Name,
        /// A place, or a point that stays still. By default the place stays where it is as the pin begins.
        target("target"): Option<Target>,
        /// The joints that may change. By default they are the rotations from the place up to, but not including, the
        /// first part that also carries the target or has other children.
        joints("joints"): Option<Many<Name>>,
        /// Whether it also faces as the target does. With a point or no target, it keeps the facing that it begins with.
        aligns("align"): bool = false,
        /// The animation. By default it holds in every one.
        animation("animation"): Option<Name>,
        /// When it begins to hold.
        from_ms("from-ms"): Millis = 0.0,
        /// When it ends; by default, with the animation. In a loop, a time past the period runs on over the start.
        to_ms("to-ms"): Option<Millis>,
        /// How long it takes to come in before `from-ms`, and to let go after `to-ms`. The joints blend with their keys.
        blend_ms("blend-ms"): Millis = 100.0,
    }
}

impl Run for AddPin {
    fn check(&self) -> Result<(), Diagnostic> {
        check_times(self.from_ms, self.to_ms)
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { place, target, joints, aligns, animation, from_ms, to_ms, blend_ms } = self;
        let window = Some(Window { from_ms, to_ms, blend_ms });
        evaluator.constrain(ConstraintDraft { kind: pin(aligns), place, target, joints, animation, window }, statement)
    }
}

statement! {
    /// Keeps a place facing a target: a gun, an eye, half of a ram.
    ///
    /// A place is a socket, or a part: its pivot, facing +z. For any other direction, define a socket with a `facing`.
    pub(super) struct AddAim("add-aim", Constraints, Rigs, "add-aim place=foot_l target=(7, 8, 20) joints=[ankle_l] animation=sweep") {
        /// The socket or part to aim.
        place("place"): Name,
        /// A place, or a point that stays still.
        target("target"): Target,
        /// The joints that may change. By default they are those that `add-pin` would take.
        joints("joints"): Option<Many<Name>>,
        /// The animation. By default it holds in every one.
        animation("animation"): Option<Name>,
        /// When it begins to hold.
        from_ms("from-ms"): Millis = 0.0,
        /// When it ends; by default, with the animation. In a loop, a time past the period runs on over the start.
        to_ms("to-ms"): Option<Millis>,
        /// How long it takes to come in before `from-ms`, and to let go after `to-ms`. The joints blend with their keys.
        blend_ms("blend-ms"): Millis = 100.0,
    }
}

impl Run for AddAim {
    fn check(&self) -> Result<(), Diagnostic> {
        check_times(self.from_ms, self.to_ms)
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { place, target, joints, animation, from_ms, to_ms, blend_ms } = self;
        let kind = ConstraintKind::Aim;
        let window = Some(Window { from_ms, to_ms, blend_ms });
        evaluator.constrain(ConstraintDraft { kind, place, target: Some(target), joints, animation, window }, statement)
    }
}

statement! {
    /// Keeps a part level whatever its parents do: a head, a seat.
    ///
    /// The part stays turned as it is at rest.
    pub(super) struct AddLevel("add-level", Constraints, Rigs, "add-level part=foot_l joints=[ankle_l] animation=sweep") {
        /// The part.
        part("part"): Name,
        /// The joints that may change: one for each axis that the parents turn about. By default they are the part's own.
        joints("joints"): Option<Many<Name>>,
        /// The animation. By default it holds in every one.
        animation("animation"): Option<Name>,
        /// When it begins to hold.
        from_ms("from-ms"): Millis = 0.0,
        /// When it ends; by default, with the animation. In a loop, a time past the period runs on over the start.
        to_ms("to-ms"): Option<Millis>,
        /// How long it takes to come in before `from-ms`, and to let go after `to-ms`. The joints blend with their keys.
        blend_ms("blend-ms"): Millis = 100.0,
    }
}

impl Run for AddLevel {
    fn check(&self) -> Result<(), Diagnostic> {
        check_times(self.from_ms, self.to_ms)
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { part, joints, animation, from_ms, to_ms, blend_ms } = self;
        let kind = ConstraintKind::Level;
        let window = Some(Window { from_ms, to_ms, blend_ms });
        evaluator.constrain(ConstraintDraft { kind, place: part, target: None, joints, animation, window }, statement)
    }
}

statement! {
    /// Makes a chain of joints trail and settle: a tail, a pennant.
    ///
    /// They lag and overshoot behind the motion above them. It follows any keys that the joints have, and stays above y
    /// = 0. Springs are solved before pins, so a hand keeps its grip on something that sways. An animation's own spring
    /// takes over its joints from a general one.
    pub(super) struct AddSpring("add-spring", Constraints, Rigs, "add-spring joints=[knee_l, ankle_l] frequency=2 damping=40% animation=sweep") {
        /// The joints of the chain.
        joints("joints"): Many<Name>,
        /// Swings in a second, from 0.05 to 60. More is stiffer.
        frequency("frequency"): Positive = 2.0,
        /// How soon it settles, up to 1000%. At 100% it does not overshoot.
        damping("damping"): Ratio = 0.4,
        /// How heavily it hangs. At 100% a level chain droops by about 70°, and more hangs it straighter down.
        gravity("gravity"): Strength = 0.0,
        /// The animation. By default it acts in every one.
        animation("animation"): Option<Name>,
    }
}

impl Run for AddSpring {
    fn check(&self) -> Result<(), Diagnostic> {
        if !(0.05..=60.0).contains(&self.frequency) {
            return Err(Code::OutOfRange
                .error("`frequency` must be from 0.05 to 60")
                .with_hint("2 is a tail, and 6 an aerial"));
        }
        if !(0.0..=10.0).contains(&self.damping) {
            return Err(Code::OutOfRange
                .error("`damping` must be from 0% to 1000%")
                .with_hint("write a percentage with its sign, as in 40%"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { joints, frequency, damping, gravity, animation } = self;
        evaluator.add_spring(joints, [frequency, damping, gravity], animation, statement)
    }
}

statement! {
    /// Folds a straight limb at rest, so that a place is on a target.
    ///
    /// It solves the `rest` of some joints. The rests that the joints were defined with are the pose to stay nearest
    /// to. It adds no keys.
    pub(super) struct SetRest("set-rest", Constraints, Rigs, "set-rest place=foot_l target=(7, 4, 10) joints=[hip_l, knee_l]") {
        /// The socket or part to put there.
        place("place"): Name,
        /// A place, or a point.
        target("target"): Target,
        /// The joints whose rests may change. By default they are those that `add-pin` would take.
        joints("joints"): Option<Many<Name>>,
        /// Whether it also faces as the target does. With a point, it is level, as it was sculpted.
        aligns("align"): bool = false,
    }
}

impl Run for SetRest {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { place, target, joints, aligns } = self;
        let draft =
            ConstraintDraft { kind: pin(aligns), place, target: Some(target), joints, animation: None, window: None };
        evaluator.constrain(draft, statement)
    }
}

fn pin(aligns: bool) -> ConstraintKind {
    if aligns { ConstraintKind::AlignedPin } else { ConstraintKind::Pin }
}

fn check_times(from_ms: u32, to_ms: Option<u32>) -> Result<(), Diagnostic> {
    if to_ms.is_some_and(|to_ms| to_ms < from_ms) {
        let error = Code::BadRange.error("`from-ms` is after `to-ms`");
        return Err(error.with_hint("exchange the two; or to hold over the start of a loop, add its period to `to-ms`"));
    }
    Ok(())
}
