//! Motion that is solved or generated, and events.

use vxs_ir::{Code, DVec3, Diagnostic, Event, GaitPattern, GaitRequest, GaitStyle, Keying, Wave};

use super::field::{
    Angle, Count, JointValue, Length, Many, Millis, Name, OneOf, Positive, Radius, Ratio, Real, Share, Strength,
};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::eval::value::Unit;
use crate::syntax::Statement;

statement! {
    /// Solves a walk in place, with planted feet that do not slide.
    ///
    /// They stay level and move back at one speed, and the body bobs. A leg is a foot and its ancestors, up to the part
    /// where the legs meet. A leg that hangs needs a hip and a knee about x, an ankle to keep the foot level, and
    /// joints about z to sway or go sideways. A splayed leg, as on an insect, works too: give its hip a joint about y
    /// and then one about z, and its knee one about z. A foot keeps its heading if the leg has a joint to spare about
    /// y. A knee bends the way that it is sculpted or that its range allows, and otherwise forward. A leg with no knee
    /// gets a joint, `PART_lift`, that draws it up into the body.
    ///
    /// The gait is solved once the script has ended, so it allows for whatever else the animation moves. It records the
    /// ground speed and a `footfall` event for each foot. With `stride=0 lift=0` it keeps the feet still under a moving
    /// body.
    pub(super) struct AddGait("add-gait", GeneratedMotion, Rigs, "add-gait animation=sweep feet=[foot_l, foot_r] stride=4 lift=1.5") {
        /// The animation, whose period is one cycle.
        animation("animation"): Name,
        /// The parts that stand on the ground, in any order.
        feet("feet"): Many<Name>,
        /// How far a planted foot moves back. Below 0 it walks backward.
        stride("stride"): Real,
        /// How high a foot is raised.
        lift("lift"): Radius = 2.0,
        /// The share of the cycle for which each foot is planted. Below 50% it is a run.
        duty("duty"): Share<100> = 0.6,
        /// The order of the footfalls. By default it is `biped` for 2 feet, `walk` for 4 and `tripod` for more.
        pattern("pattern"): Option<OneOf<GaitPattern>>,
        /// In place of a pattern, the share of the cycle at which each foot lands.
        phases("phases"): Option<Many<Ratio>>,
        /// How far the model turns about y in one cycle. A positive angle turns it to its left.
        turn("turn"): Angle = 0.0,
        /// How far the body rises and falls. By default it is a sixteenth of the stride. It uses the root part's joint
        /// along y, which is added if there is none. At 0, that joint keeps its own keys. A hop sinks by this much, or by
        /// half its `lift`.
        bob("bob"): Option<Radius>,
        /// How far the body is lowered. By default it is just enough for the feet to reach, up to 30% of the leg.
        crouch("crouch"): Option<Length>,
        /// The way that it goes, as an angle from forward: 90deg steps to its left.
        direction("direction"): Angle = 0.0,
        /// How far a heel rises before the foot leaves the ground, up to 60deg. The foot then lands on its heel.
        roll("roll"): Angle = 0.0,
        /// Whether the body rides as high as the legs allow, so that a planted leg straightens. It replaces `bob`.
        straightens("straighten"): bool = false,
        /// How heavy it looks, up to 150%. The body sinks after each footfall, shifts over the planted foot and rolls its
        /// hips, and the upper body follows late. Joints that this needs are added: `PART_sway`, `_roll`, `_nod` and `_splay`.
        weight("weight"; never_supplied): Strength = 0.0,
    }
}

impl Run for AddGait {
    fn check(&self) -> Result<(), Diagnostic> {
        if !(0.05..=0.95).contains(&self.duty) {
            return Err(Code::OutOfRange
                .error("`duty` must be from 5% to 95%")
                .with_hint("60% is a walk, and 35% a run"));
        }
        if self.pattern.is_some() && self.phases.is_some() {
            return Err(Code::DuplicateField
                .error("it has both `pattern` and `phases`")
                .with_hint("keep one of the two"));
        }
        if self.straightens && (self.bob.is_some() || self.pattern == Some(GaitPattern::Hop)) {
            let error = Code::DuplicateField.error("`straighten` sets the body's height, and so does a `bob` or a hop");
            return Err(error.with_hint("keep one of the two"));
        }
        if self.weight > 1.5 {
            return Err(Code::OutOfRange
                .error("`weight` must be at most 150%")
                .with_hint("40% is a man in armour, and 100% a giant"));
        }
        if !(0.0..=60.001f64.to_radians()).contains(&self.roll) {
            return Err(Code::OutOfRange.error("`roll` must be from 0 to 60deg").with_hint("25deg suits a walk"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let feet = self.feet.iter().map(|foot| evaluator.existing_part(foot).map(|(index, _)| index));
        let feet: Vec<_> = feet.collect::<Outcome<_>>()?;
        let rig_size = evaluator.builder.parts().len() + evaluator.builder.joint_names().count();
        evaluator.spend(feet.len() * rig_size, statement.span)?;
        let frame = evaluator.transform().forward().matrix3;
        let origin = evaluator.origin(statement);
        let upward = |length: f64| length * frame.y_axis.length();
        let walk = GaitRequest {
            animation,
            feet,
            pattern: self.pattern,
            phases: self.phases,
            forward: frame.z_axis.with_y(0.0).normalize_or(DVec3::Z),
            stride: self.stride * frame.z_axis.length(),
            lift: upward(self.lift),
            duty: self.duty,
            turn: self.turn * frame.determinant().signum(),
            bob: self.bob.map(upward),
            crouch: self.crouch.map(upward),
            origin: origin.clone(),
        };
        let direction = self.direction * frame.determinant().signum();
        let keyed = evaluator.builder.add_gait(
            walk,
            GaitStyle { direction, roll: self.roll, straightens: self.straightens, weight: self.weight },
        );
        for joint in evaluator.accept_or_halt(keyed, statement.span)? {
            evaluator.add_literal_keys(animation, &joint, Keying::Clear(origin.clone()));
        }
        Ok(())
    }
}

statement! {
    /// Swings joints as a sine wave, each later than the one before, as a tail does.
    ///
    /// It replaces their keys in the animation.
    pub(super) struct AddSwing("add-swing", GeneratedMotion, Rigs, "add-swing animation=sweep joints=[yaw] value=20deg") {
        /// The animation.
        animation("animation"): Name,
        /// The joints, from the root of the chain to its tip.
        joints("joints"): Many<Name>,
        /// How far the first joint swings each way.
        value("value"): JointValue,
        /// The value that they swing about. By default it is each joint's `rest`.
        around("around"): Option<JointValue>,
        /// Whole swings in the period, up to 256.
        cycles("cycles"): Count<1, 256> = 1.0,
        /// How late the first joint starts, as a share of a swing. At 0 it starts in the middle, rising.
        phase("phase"): Ratio = 0.0,
        /// How far each joint lags behind the one before, as a share of a swing.
        lag("lag"): Ratio = 0.1,
        /// How far each joint swings, as a multiple of the one before.
        growth("growth"): Positive = 1.0,
    }
}

impl Run for AddSwing {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, name) = evaluator.existing_animation(&self.animation)?;
        let (value, span) = self.value;
        let unit = self.around.map_or(Ok(value.unit), |(around, _)| value.common_unit(around));
        let unit = evaluator.accept(unit, statement.span)?;
        evaluator.spend(self.joints.len() * self.cycles as usize * 240, statement.span)?;
        let middle = self.around.map_or(0.0, |(around, _)| around.value);
        let mut wave = Wave { middle, amplitude: value.value, cycles: self.cycles, delay: self.phase };
        for joint in self.joints {
            if !evaluator.is_mirrored_repeat(statement, format_args!("{name}/{}", joint.defined())) {
                evaluator.add_keys(
                    animation,
                    joint,
                    Keying::Wave(wave, self.around.is_none(), evaluator.origin(statement)),
                    (unit, span),
                );
            }
            (wave.amplitude, wave.delay) = (wave.amplitude * self.growth, wave.delay + self.lag);
        }
        Ok(())
    }
}

statement! {
    /// Turns joints steadily from their rest.
    ///
    /// It replaces their keys in the animation.
    pub(super) struct AddSpin("add-spin", GeneratedMotion, Rigs, "add-spin animation=sweep joints=[yaw] turns=2") {
        /// The animation.
        animation("animation"): Name,
        /// The joints.
        joints("joints"): Many<Name>,
        /// How many turns in the period. Below 0 it goes the other way.
        turns("turns"): Ratio = 1.0,
    }
}

impl Run for AddSpin {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, name) = evaluator.existing_animation(&self.animation)?;
        evaluator.spend(self.joints.len() * 60, statement.span)?;
        for joint in self.joints {
            if !evaluator.is_mirrored_repeat(statement, format_args!("{name}/{}", joint.defined())) {
                evaluator.add_keys(
                    animation,
                    joint,
                    Keying::Spin(self.turns, evaluator.origin(statement)),
                    (Unit::Angle, statement.span),
                );
            }
        }
        Ok(())
    }
}

statement! {
    /// Names a moment of an animation, for a game to act on.
    pub(super) struct AddEvent("add-event", Cues, Rigs, "add-event fire animation=sweep t-ms=0") {
        /// What happens.
        name("name"): Name,
        /// The animation.
        animation("animation"): Name,
        /// The time.
        time_ms("t-ms"): Millis,
        /// The part that it concerns, if one does.
        part("part"): Option<Name>,
    }
}

impl Run for AddEvent {
    fn run(self, evaluator: &mut Evaluator, _: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let part = self.part.map(|part| evaluator.existing_part(&part)).transpose()?.map(|(_, name)| name.into());
        evaluator
            .builder
            .add_event(animation, Event { time_ms: self.time_ms, name: self.name.unprefixed().into(), part });
        Ok(())
    }
}
