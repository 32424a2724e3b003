//! Flickers, particles and impulses.

use vxs_ir::{Code, DVec3, Diagnostic, Emitter, Flicker, Impulse, Seed, Timing};

use super::field::{
    Angle, Count, EventName, Facing, Ink, JointValue, Many, Millis, Name, Positive, Radius, Ratio, Share, Strength,
    Target,
};
use super::soft::check_strength;
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome, unit_of};
use crate::eval::value::Unit;
use crate::syntax::Statement;

statement! {
    /// Adds smooth noise to joints' keys: a flame's glow, an engine's shake.
    ///
    /// Each joint gets noise of its own, which repeats with the clip. For a light, give its part a joint with `kind=glow`.
    pub(super) struct AddFlicker("add-flicker", Effects, Rigs, "add-flicker joints=[yaw] value=3deg rate=8 animation=sweep") {
        /// The joints.
        joints("joints"): Many<Name>,
        /// How far they stray each way.
        value("value"): JointValue,
        /// Changes in a second, up to 60.
        rate("rate"): Positive = 8.0,
        /// Another number gives other noise.
        seed("seed"): Seed = 0.0,
        /// The animation. By default it acts in every one.
        animation("animation"): Option<Name>,
    }
}

impl Run for AddFlicker {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.rate > 60.0 {
            return Err(Code::OutOfRange
                .error("`rate` must be at most 60")
                .with_hint("8 is a flame, and 20 an engine"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let animation = evaluator.animation_if_any(self.animation.as_ref())?;
        let Self { mut joints, value: (value, span), rate, seed, .. } = self;
        joints.retain(|joint| {
            !evaluator.is_mirrored_repeat(statement, format_args!("{animation:?}/{}", joint.defined()))
        });
        let transform = evaluator.transform().clone();
        evaluator.defer(statement, move |evaluator, origin| {
            let mut shares = Vec::new();
            for index in evaluator.joint_indices(&joints)? {
                let joint = evaluator.builder.joint_at(index);
                if value.unit != Unit::None && value.unit != unit_of(joint.kind) {
                    let error = Code::WrongUnit.error(format!(
                        "`{}` is a {}, but `value` is {}",
                        joint.name,
                        joint.kind,
                        value.unit.noun()
                    ));
                    return Err(evaluator.report(
                        error
                            .with_hint("a rotation takes an angle, a translation voxels, and a glow or a scale %")
                            .at(span),
                    ));
                }
                let seed = joint.name.bytes().fold(seed, |seed, byte| seed.with(byte.into()));
                let followers = evaluator.builder.followers(index);
                let size = value.value * joint.value_factor(&transform) / followers.len() as f64;
                shares.extend(followers.into_iter().map(|follower| (follower, size, seed)));
            }
            Ok(evaluator.builder.add_flicker(Flicker { joints: shares, rate, animation, origin }))
        })
    }
}

statement! {
    /// Sends voxel particles out of a place: smoke, sparks, spray.
    ///
    /// They leave along its facing, and then do not follow it. They are a stream, or with `on` a burst at each such event.
    /// They are no part of the body: counts, bounds, lints and colliders leave them out. `std/effects` has ready-made ones.
    pub(super) struct AddParticles(
        "add-particles",
        Effects, Rigs,
        "add-particles smoke place=hull count=12 life-ms=1500 speed=10 size=[1, 4, 0] colors=[#666a72, #aab0b8] gravity=-10%"
    ) {
        /// Its name.
        name("name"): Name,
        /// A socket; a part's pivot, which faces +z; or a point that stays still, which faces up.
        place("place"): Target,
        /// How many of a stream are alive at once, or how many a burst has. At most 2,000.
        count("count"): Count<1, 2000> = 12.0,
        /// How long each lives.
        life_ms("life-ms"): Millis = 1000.0,
        /// In voxels a second.
        speed("speed"): Radius = 10.0,
        /// The widest angle from their direction.
        spread("spread"): Angle = 0.26,
        /// Their size in voxels: one, or several at even steps of a life.
        sizes("size"): Many<Radius> = 1.0,
        /// Colours or materials, each for an even share of a life. A material may glow.
        colors("colors"): Many<Ink> = vxs_ir::Color([u8::MAX; 3]),
        /// How they fall, as a share of 9.81 m/s². Below 0 they rise.
        gravity("gravity"): Ratio = 0.0,
        /// The event to burst on. If those events name parts, as footfalls do, only the place's own count.
        event("on"): Option<EventName>,
        /// The way that they leave, in place of the facing. It turns with the place.
        direction("direction"): Option<Facing>,
        /// How far to the side of the place they may start.
        radius("r"): Radius = 0.0,
        /// How quickly they slow down: at 3 they lose 95% of their speed in a second.
        drag("drag"): Radius = 0.0,
        /// How much their speeds, sizes and lives differ.
        variety("vary"): Share<30> = 0.0,
        /// Another number gives other flights.
        seed("seed"): Seed = 0.0,
        /// The animation. By default they fly in every one.
        animation("animation"): Option<Name>,
    }
}

impl Run for AddParticles {
    fn check(&self) -> Result<(), Diagnostic> {
        let (message, hint) = match self {
            _ if !(20..=60_000).contains(&self.life_ms) => {
                ("`life-ms` must be from 20 to 60,000", "a spark lives 400, and smoke 1500")
            }
            _ if !(0.0..=180.001f64.to_radians()).contains(&self.spread) => {
                ("`spread` must be from 0 to 180deg", "write an angle with its unit, as in 15deg")
            }
            _ if self.gravity.abs() > 10.0 => {
                ("`gravity` must be within 1000% either way", "write a percentage with its sign, as in -10%")
            }
            _ if self.sizes.len().max(self.colors.len()) > 16 => {
                ("`size` and `colors` have at most 16 items", "three or four are enough")
            }
            _ if self.sizes.iter().all(|&size| size == 0.0) => {
                ("every `size` is 0, so nothing would show", "try size=[1, 3, 0]")
            }
            _ => return Ok(()),
        };
        Err(Code::OutOfRange.error(message).with_hint(hint))
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let animation = evaluator.animation_if_any(self.animation.as_ref())?;
        let name = self.name.defined();
        let transform = evaluator.transform().clone();
        if evaluator
            .is_mirrored_repeat(statement, format_args!("{animation:?}/{name}/{}", self.place.identity(&transform)))
        {
            return Ok(());
        }
        let colors = self.colors.iter().map(|ink| evaluator.paint(ink).tones()[0]).collect();
        evaluator.defer(statement, move |evaluator, origin| {
            let place = evaluator.existing_target(self.place, &transform)?;
            let scale = transform.scale();
            let direction = self.direction.or(place.part.is_none().then_some(DVec3::Y));
            let emitter = Emitter {
                name: name.into(),
                // Two of one effect must not puff in step.
                seed: place.position.to_array().into_iter().fold(self.seed, Seed::with_real),
                place,
                direction: direction.map(|way| transform.forward().transform_vector3(way).normalize()),
                count: self.count,
                life_ms: self.life_ms,
                speed: self.speed * scale,
                spread: self.spread,
                radius: self.radius * scale,
                sizes: self.sizes.iter().map(|size| size * scale).collect(),
                colors,
                gravity: self.gravity * scale,
                drag: self.drag,
                variety: self.variety.min(0.9),
                event: self.event.flatten(),
                animation,
                origin,
            };
            Ok(evaluator.builder.add_emitter(emitter))
        })
    }
}

statement! {
    /// Kicks a place, so that the joints above it give way and recover: a recoil, a hit.
    ///
    /// Each slide and turn from the place up to the root takes as much as its leverage gives it, on top of its keys. So give
    /// a barrel a slide, and a hull a joint to rock on. Feet that stand still stay planted.
    pub(super) struct AddImpulse("add-impulse", Effects, Rigs, "add-impulse place=muzzle t-ms=0 direction=(0, 0, -1) animation=sweep") {
        /// The socket or part that is kicked.
        place("place"): Name,
        /// The time.
        time_ms("t-ms"): Option<Millis>,
        /// In place of a time, the event to kick on.
        event("on"): Option<EventName>,
        /// The way of the kick, which turns with the place. By default it is against the place's facing.
        direction("direction"): Option<Facing>,
        /// At 100% a joint turns by up to 17°, or slides a fifth of the length of what it carries. At most 400%.
        strength("strength"): Strength = 0.5,
        /// How long it takes to die away. A heavy thing takes longer.
        duration_ms("duration-ms"): Millis = 800.0,
        /// The animation. By default it acts in every one.
        animation("animation"): Option<Name>,
    }
}

impl Run for AddImpulse {
    fn check(&self) -> Result<(), Diagnostic> {
        match (self.time_ms, self.event.as_ref().and_then(Option::as_ref)) {
            (None, None) => Err(Code::MissingField
                .error("`add-impulse` needs `t-ms` or `on`")
                .with_hint("give a time, or the name of an event")),
            (Some(_), Some(_)) => {
                Err(Code::DuplicateField.error("it has both `t-ms` and `on`").with_hint("keep one of the two"))
            }
            _ if self.duration_ms < 50 => {
                Err(Code::OutOfRange.error("`duration-ms` must be 50 or more").with_hint("a rifle takes 300"))
            }
            _ => check_strength(self.strength),
        }
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let animation = evaluator.animation_if_any(self.animation.as_ref())?;
        if evaluator.is_mirrored_repeat(statement, format_args!("{animation:?}/{}", self.place.defined())) {
            return Ok(());
        }
        let Self { place, time_ms, event, direction, strength, duration_ms, .. } = self;
        let direction = direction.map(|way| evaluator.transform().forward().transform_vector3(way).normalize());
        let timing = event.flatten().map_or(Timing::At(time_ms.unwrap_or(0)), Timing::On);
        evaluator.defer(statement, move |evaluator, origin| {
            let place = evaluator.existing_place(&place)?;
            Ok(evaluator.builder.add_impulse(Impulse {
                place,
                timing,
                direction,
                strength,
                duration_ms,
                animation,
                origin,
            }))
        })
    }
}
