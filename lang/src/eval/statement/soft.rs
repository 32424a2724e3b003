//! Soft things: bends, cloth, ropes, and the wind and the water.

use vxs_ir::{
    Axis, Cloth, Code, DAffine3, DVec3, Declared, Diagnostic, Drive, JointDraft, JointKind, Rope, Swell, Transform,
    Wind,
};

use super::field::{Count, Facing, Ink, Length, Lines, Many, Name, Positive, Radius, Share, Strength, Target, Triple};
use super::rigging::define_joint;
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome, Reference, SocketDraft};
use crate::syntax::Statement;

statement! {
    /// Lets a part curve: a tail, a neck, a tentacle.
    ///
    /// Sculpt it as one part. It is keyed, swung, sprung and pinned as the joints `NAME_x`, `NAME_y` and `NAME_z`, whose
    /// angles are shared out along it. `NAME` stands for all three in a spring or a pin. Children and sockets follow the
    /// place that they are on, and the socket `NAME_tip` is at its end.
    pub(super) struct DefineBend("define-bend", Life, Rigs, "define-bend tail part=tail from=(4, 3, 4) to=(4, 3, 10) segments=3") {
        /// Its name.
        name("name"): Name,
        /// The part.
        part("part"): Name,
        /// The point where it begins to curve. What lies before that stays as it is.
        from("from"): Triple<Length>,
        /// The point at its tip. The part is cut across the line between the two, and need not be straight.
        to("to"): Triple<Length>,
        /// How many hinges share an angle, up to 64.
        segments("segments"): Count<1, 64> = 6.0,
    }
}

impl Run for DefineBend {
    fn check(&self) -> Result<(), Diagnostic> {
        if DVec3::from(self.from).distance(self.to.into()) < 1.0 {
            let error = Code::BadRange.error("`from` and `to` are less than a voxel apart");
            return Err(error.with_hint("give the root of the part and its tip"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        if evaluator.is_mirrored_repeat(statement, self.name.defined()) {
            return Ok(());
        }
        let (part, part_name) = evaluator.existing_part(&self.part)?;
        let [from, to] = [self.from, self.to].map(DVec3::from);
        let axes = [Axis::Y, Axis::X, Axis::Z];
        let names = axes.map(|axis| String::from(self.name.about(axis).defined()));
        for (name, axis) in names.iter().zip(axes) {
            let joint = JointDraft::new(
                name.clone(),
                part_name.as_str().into(),
                JointKind::Rotation,
                axis,
                evaluator.origin(statement),
            );
            define_joint(JointDraft { pivot: Some(from), drive: Drive::Auto, ..joint }, evaluator, statement)?;
        }
        let tip = Reference { text: ecow::eco_format!("{}_tip", self.name.text), ..self.name };
        let frame = DAffine3::from_mat3_translation(Transform::facing((to - from).normalize()), to);
        evaluator.define_socket(SocketDraft { name: tip, part: Some(self.part), frame, kind: None }, statement)?;
        let ends = [from, to].map(|end| evaluator.transform().point(end));
        let defined =
            evaluator.builder.define_bend(part, ends, self.segments as usize, &names, evaluator.origin(statement));
        evaluator.accept(defined, statement.span)
    }
}

statement! {
    /// Makes a thin part hang and ripple as cloth: a flag, a sail, a cloak, a curtain.
    ///
    /// Sculpt it as one sheet, as it should look at rest. In every animation it trails the motion above it, and feels
    /// gravity, the wind, and the air that a walk goes through. It stays above y = 0.
    pub(super) struct DefineCloth("define-cloth", Life, Rigs, "define-cloth part=flag pin=[(4, 5, 4), (6, 5, 4)] stiffness=30%") {
        /// The part.
        part("part"): Name,
        /// The cells of a line that it hangs from; or a list of such lines, where one may be a single cell.
        pins("pin"): Lines,
        /// How well it keeps its sculpted shape: 10% is silk, 40% a sail and 80% leather.
        stiffness("stiffness"): Share<100> = 0.2,
        /// How heavy it is, beside an ordinary flag. Heavier cloth hangs lower and ripples less.
        weight("weight"): Positive = 1.0,
        /// The parts that it stays outside.
        avoided("avoid"): Option<Many<Name>>,
        /// The side of the tiles that it is cut into, 2 or more. By default there are about forty.
        tile("tile"): Option<Radius>,
    }
}

impl Run for DefineCloth {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, name) = evaluator.existing_part(&self.part)?;
        if evaluator.is_mirrored_repeat(statement, &name) {
            return Ok(());
        }
        let Self { pins, stiffness, weight, avoided, tile, .. } = self;
        let line = |cells: Vec<DVec3>| cells.into_iter().map(|cell| evaluator.transform().point(cell + 0.5)).collect();
        let pins = pins.into_iter().map(line).collect();
        let tile = tile.map(|tile| tile * evaluator.transform().scale());
        evaluator.defer(statement, move |evaluator, origin| {
            let avoided = avoided.iter().flatten().map(|other| evaluator.existing_part(other).map(|(other, _)| other));
            let mut avoided = avoided.collect::<Outcome<Vec<_>>>()?;
            avoided.retain(|&other| other != part);
            Ok(evaluator.builder.define_cloth(Cloth { part, pins, stiffness, weight, avoided, tile, origin }))
        })
    }
}

statement! {
    /// Hangs a rope between two places, which it follows in every animation.
    ///
    /// It is a part of its own, with nothing to sculpt. It sags as they come closer, and straightens and then stretches as
    /// they part. A place is a socket, a part's pivot, or a point that stays still. Its children and its sockets, such as
    /// washing or lanterns, swing with it.
    pub(super) struct DefineRope("define-rope", Life, Rigs, "define-rope stay from=hull to=(14, 12, 4) slack=10% color=#8a6a42") {
        /// Its name.
        name("name"): Name,
        /// One end.
        from("from"): Target,
        /// The other end.
        to("to"): Target,
        /// Half its thickness, from 0.1 to 8.
        radius("r"): Radius = 0.5,
        /// How much longer it is than the way between its ends at rest.
        slack("slack"): Strength = 0.05,
        /// Its colour. The tones of a patterned material alternate along it.
        color("color"): Ink = vxs_ir::Color([138, 106, 66]),
    }
}

impl Run for DefineRope {
    fn check(&self) -> Result<(), Diagnostic> {
        if !(0.1..=8.0).contains(&self.radius) {
            return Err(Code::OutOfRange.error("`r` must be from 0.1 to 8").with_hint("0.5 is one voxel thick"));
        }
        if self.slack > 5.0 {
            let error = Code::OutOfRange.error("`slack` must be at most 500%");
            return Err(error.with_hint("write a percentage with its sign, as in 10%"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.defined();
        if evaluator.is_mirrored_repeat(statement, &name) {
            return Ok(());
        }
        let part = evaluator.define_part(&name, None, statement)?;
        evaluator.builder.note_definition(Declared::Part, &name);
        let tones = evaluator.paint(&self.color).tones().iter().copied().take(4).collect();
        let transform = evaluator.transform().clone();
        let Self { from, to, radius, slack, .. } = self;
        evaluator.defer(statement, move |evaluator, origin| {
            let [from, to] = [from, to].map(|end| evaluator.existing_target(end, &transform));
            let radius = (radius * transform.scale()).clamp(0.05, 16.0);
            Ok(evaluator.builder.define_rope(Rope { part, ends: [from?, to?], radius, slack, tones, origin }))
        })
    }
}

statement! {
    /// Blows on all cloth, ropes, springs and particles.
    ///
    /// Winds add up, but an animation's own replace the general ones. Gusts repeat with the clip, so a loop closes.
    pub(super) struct AddWind("add-wind", Life, Rigs, "add-wind direction=(1, 0, 0) strength=50% gusts=30%") {
        /// The way that it blows.
        direction("direction"): Facing = [1.0, 0.0, 0.0],
        /// 15% stirs a curtain, 50% flies a flag and 100% is a gale. At most 400%.
        strength("strength"): Strength = 0.5,
        /// How much its strength varies.
        gusts("gusts"): Share<100> = 0.3,
        /// The animation. By default it blows in every one.
        animation("animation"): Option<Name>,
    }
}

/// Refuses a strength that was probably meant as a percentage.
pub(super) fn check_strength(strength: f64) -> Result<(), Diagnostic> {
    if strength > 4.0 {
        let error = Code::OutOfRange.error("`strength` must be at most 400%");
        return Err(error.with_hint("write a percentage with its sign, as in 50%"));
    }
    Ok(())
}

impl Run for AddWind {
    fn check(&self) -> Result<(), Diagnostic> {
        check_strength(self.strength)
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let animation = evaluator.animation_if_any(self.animation.as_ref())?;
        let force = evaluator.transform().forward().transform_vector3(self.direction).normalize() * self.strength;
        if evaluator.is_mirrored_repeat(statement, format_args!("{animation:?}")) {
            return Ok(());
        }
        let added =
            evaluator.builder.add_wind(Wind { force, gusts: self.gusts, animation }, &evaluator.origin(statement));
        evaluator.accept_or_halt(added, statement.span)
    }
}

statement! {
    /// Sends waves over the top of a part, and rocks what floats on it.
    ///
    /// Sculpt the water flat, and a little deeper than the waves are high. A second wave in another direction makes it
    /// choppy. Each rider gets the joints `PART_heave`, `PART_pitch` and `PART_roll`.
    pub(super) struct AddWave("add-wave", Life, Rigs, "add-wave part=sea height=2 length=24 direction=(0, 0, 1)") {
        /// The water.
        part("part"): Name,
        /// From a trough to a crest.
        height("height"): Radius = 2.0,
        /// From one crest to the next, 2 or more.
        length("length"): Radius = 24.0,
        /// The level way that they travel.
        direction("direction"): Facing = [0.0, 0.0, 1.0],
        /// The parts that float on it.
        riders("riders"): Option<Many<Name>>,
        /// In voxels a second; by default half of `length`. It is rounded so that each clip has whole waves.
        speed("speed"): Option<Positive>,
        /// The colour of flecks on the crests. By default there are none.
        foam("foam"): Option<Ink>,
        /// The animation. By default they run in every one.
        animation("animation"): Option<Name>,
    }
}

impl Run for AddWave {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.length < 2.0 || self.height > self.length {
            let error = Code::OutOfRange.error("`length` must be 2 or more, and no less than `height`");
            return Err(error.with_hint("a wave is about ten times as long as it is high"));
        }
        if self.direction.with_y(0.0).length() < 0.01 {
            return Err(Code::OutOfRange.error("waves travel along the ground").with_hint("(0, 0, 1) is forward"));
        }
        if self.speed.is_some_and(|speed| speed > 10.0 * self.length) {
            return Err(Code::OutOfRange.error("that is more than ten waves a second").with_hint("lower `speed`"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, name) = evaluator.existing_part(&self.part)?;
        let animation = evaluator.animation_if_any(self.animation.as_ref())?;
        if evaluator.is_mirrored_repeat(statement, format_args!("{animation:?}/{name}")) {
            return Ok(());
        }
        let scale = evaluator.transform().scale();
        let swell = Swell {
            part,
            to_own: DAffine3::IDENTITY,
            height: self.height * scale,
            length: self.length * scale,
            direction: evaluator
                .transform()
                .forward()
                .transform_vector3(self.direction)
                .with_y(0.0)
                .normalize_or(DVec3::Z),
            speed: self.speed.unwrap_or(self.length / 2.0) * scale,
            foam: self.foam.map(|foam| evaluator.paint(&foam).tones()[0]),
            animation,
            origin: evaluator.origin(statement),
        };
        evaluator.defer(statement, move |evaluator, _| {
            let riders =
                self.riders.iter().flatten().map(|rider| evaluator.existing_part(rider).map(|(rider, _)| rider));
            let riders = riders.collect::<Outcome<Vec<_>>>()?;
            Ok(evaluator.builder.add_swell(swell, &riders))
        })
    }
}
