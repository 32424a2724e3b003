//! Parts, joints and animations.

use vxs_ir::{
    Axis, Code, DVec3, Declared, Diagnostic, Drive, Fineness, JointDraft, JointKind, Playback, Requirement, Span,
};

use super::field::{Angle, Axes, JointValues, Length, Millis, Name, OneOf, Triple, Words, XYZ};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Kind, Outcome, Reference, unit_of};
use crate::eval::value::Number;
use crate::syntax::Statement;

const PIVOT: [&str; 3] = ["pivot-x", "pivot-y", "pivot-z"];

statement! {
    /// Defines a part: a volume of its own, in the shared coordinates.
    ///
    /// The first part is the root. Sculpt each part where it sits on the finished model. Naming an existing
    /// part sets its parent and keeps its voxels. A part with no voxels is a socket. In a script, a block supplies
    /// `part` and `parent` to what is inside it, and reopens an existing part without changing its parent.
    pub(super) struct DefinePart("define-part", Rig, Rigs, "define-part turret parent=hull") {
        /// Its name.
        name("name"): Name,
        /// The part that it follows. By default it is a root.
        parent("parent"): Option<Name>,
        /// Its anchor. A new part's is by default the origin of the block that it is in.
        pivot("pivot", PIVOT): Option<Triple<Length>>,
        /// Turns it and its children about its pivot: about x, then y, then z. It is sculpted straight, so it keeps flat
        /// faces. This defines the fixed joint `NAME_tilted`.
        tilt("tilt"; never_supplied): Option<Triple<Angle>>,
        /// Gives it finer cells: 50% or 25%. Its shapes are still in the model's coordinates, where positions and sizes
        /// may then have such fractions. `set-voxel`, `line`, a stamp's pixel and a default of 1 are one fine cell. Its
        /// children keep their own size.
        fineness("voxel"; never_supplied): Option<Fineness>,
    }
}

impl DefinePart {
    fn define_tilt(name: &str, orient: DVec3, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let joint = JointDraft {
            min: Some(0.0),
            max: Some(0.0),
            orient,
            drive: Drive::Auto,
            ..JointDraft::new(
                format!("{name}_tilted"),
                name.into(),
                JointKind::Rotation,
                Axis::Y,
                evaluator.origin(statement),
            )
        };
        define_joint(joint, evaluator, statement)
    }
}

pub(super) fn define_joint(joint: JointDraft, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
    evaluator.builder.note_definition(Declared::Joint, &joint.name);
    evaluator.claim(Kind::Joint, &joint.name, statement)?;
    let defined = joint.transformed(evaluator.transform()).and_then(|joint| evaluator.builder.define_joint(joint));
    evaluator.accept_or_halt(defined, statement.span)
}

impl Run for DefinePart {
    const BODY: Body = Body::Optional;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.defined();
        if !evaluator.is_mirrored_repeat(statement, &name) {
            let part = evaluator.define_part(&name, self.parent, statement)?;
            if let Some(pivot) = self.pivot {
                evaluator.set_pivot(part, pivot.into(), statement)?;
            }
            if let Some(fineness) = self.fineness {
                evaluator.has_fine_parts = true;
                let set = evaluator.builder.set_fineness(part, fineness);
                evaluator.accept(set, statement.span)?;
            }
            if let Some(tilt) = self.tilt {
                Self::define_tilt(&name, tilt.into(), evaluator, statement)?;
            }
        }
        evaluator.builder.note_definition(Declared::Part, &name);
        evaluator.run_supplying(&["part", "parent"], &name, statement)
    }
}

statement! {
    /// Sets a part's anchor, which never moves the part.
    pub(super) struct SetPivot("set-pivot", Rig, Rigs, "set-pivot part=hull at=(8, 4, 8)") {
        /// The part.
        part("part"): Name,
        /// The point.
        at("at", XYZ): Triple<Length>,
    }
}

impl Run for SetPivot {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, name) = evaluator.existing_part(&self.part)?;
        if evaluator.is_mirrored_repeat(statement, &name) {
            return Ok(());
        }
        evaluator.set_pivot(part, self.at.into(), statement)
    }
}

statement! {
    /// Defines a joint, which turns, slides or scales a part and its descendants.
    ///
    /// About y and z, rotation is right-handed. About x the sign is reversed: more means nose up, and a hanging leg
    /// swung forward. Defining a joint again with the same name replaces it.
    ///
    /// A part's joints apply in the order of their definition, and each carries the later ones with it. So define a
    /// turret's turn before its tilt, and a slide before the turns that should not swing it.
    pub(super) struct DefineJoint(
        "define-joint",
        Rig, Rigs,
        "define-joint yaw part=hull kind=rotation axis=y pivot=(8, 4, 8) min=-2.5 max=2.5 rest=0"
    ) {
        /// Its name.
        name("name"): Name,
        /// The part that it moves.
        part("part"): Option<Name>,
        /// Whether it turns, slides or scales, or is a factor on its own part's glow and lamps. Classic clients leave out
        /// a scale and a glow.
        kind("kind"): OneOf<JointKind> = "rotation",
        /// The axis that it turns about or acts along. Required, except for an even scale and a glow.
        axis("axis"): Option<OneOf<Axis>>,
        /// In place of `axis`, several in order, such as `yxz`. That defines `NAME_y`, `NAME_x` and `NAME_z`. Then `min`,
        /// `max`, `rest` and a key's `value` may each be a vector, and a constraint takes NAME for all of them.
        axes("axes"): Option<Axes>,
        /// The point that it turns about. By default it is the part's pivot.
        pivot("pivot", PIVOT): Option<Triple<Length>>,
        /// The lowest value. By default it is low enough for every key, and at most −π for a rotation.
        min("min"): Option<JointValues>,
        /// The highest value. By default it is high enough for every key, and at least π for a rotation.
        max("max"): Option<JointValues>,
        /// The value when nothing drives it. By default it is 0, or 1 for a scale or a glow.
        rest("rest"): Option<JointValues>,
        /// Who sets it: `caller` is a game or an animation, and `auto` is animations only.
        drive("drive"): OneOf<Drive> = "caller",
        /// A fixed move of the part.
        offset("offset", ["offset-x", "offset-y", "offset-z"]): Triple<Length> = [0.0; 3],
        /// A fixed turn of the part about the pivot: about x, then y, then z.
        orient("orient", ["orient-x", "orient-y", "orient-z"]): Triple<Angle> = [0.0; 3],
    }
}

impl Run for DefineJoint {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.axis.is_none() && self.axes.is_none() && !self.kind.is_factor() {
            return Err(Code::MissingField.error("`define-joint` needs `axis`").with_hint("it is x, y or z"));
        }
        let values = [self.min, self.max, self.rest];
        if let Some(JointValues::ByAxis([(_, span), ..])) =
            values.into_iter().flatten().find(|values| matches!(values, JointValues::ByAxis(_)))
            && self.axes.is_none()
        {
            return Err(Code::WrongType
                .error("expected a number, but found a vector")
                .with_hint("only a joint with `axes` takes one")
                .at(span));
        }
        let measure =
            |(number, span): (Number, Span)| number.measure(unit_of(self.kind)).map_err(|error| error.at(span));
        self.axes.as_deref().unwrap_or(&[Axis::X]).iter().try_for_each(|&axis| {
            let [min, max, rest] = values.map(|values| values.map(|values| measure(values.about(axis))).transpose());
            rest.and(JointDraft::check_range(min?, max?))
        })
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Some(axes) = &self.axes else { return self.define(&self.name, self.axis, true, evaluator, statement) };
        let mut axes = axes.iter().enumerate();
        axes.try_for_each(|(nth, &axis)| {
            self.define(&self.name.about(axis), Some(axis), nth == 0, evaluator, statement)
        })
    }
}

impl DefineJoint {
    fn define(
        &self,
        name: &Reference,
        axis: Option<Axis>,
        has_mount: bool,
        evaluator: &mut Evaluator,
        statement: &Statement,
    ) -> Outcome<()> {
        let name = name.defined();
        if evaluator.is_mirrored_repeat(statement, &name) {
            return Ok(());
        }
        let [min, max, rest] =
            [self.min, self.max, self.rest].map(|values| Some(values?.about(axis.unwrap_or(Axis::Y)).0.value));
        let [offset, orient] =
            [self.offset, self.orient].map(|mount| if has_mount { mount.into() } else { DVec3::ZERO });
        let joint = JointDraft {
            part: evaluator.part_of_joint(&name, self.part.clone(), statement)?,
            name: name.into(),
            kind: self.kind,
            axis: axis.unwrap_or(Axis::Y),
            is_uniform: axis.is_none(),
            tilt: None,
            pivot: self.pivot.map(DVec3::from_array),
            min,
            max,
            rest: rest.unwrap_or(self.kind.neutral()),
            offset,
            orient,
            drive: self.drive,
            origin: evaluator.origin(statement),
        };
        define_joint(joint, evaluator, statement)
    }
}

statement! {
    /// Defines an animation.
    ///
    /// Defining it again changes these settings and keeps the keys. In a script, a block supplies `animation`.
    pub(super) struct DefineAnimation(
        "define-animation",
        Animation, Rigs,
        "define-animation sweep period-ms=4000 loop=true auto-play=false"
    ) {
        /// Its name.
        name("name"): Name,
        /// Its length.
        period_ms("period-ms"): Millis,
        /// Whether it repeats. By default it does, unless it has `then`.
        looping("loop"): Option<bool>,
        /// Whether it starts by itself.
        auto_play("auto-play"): bool = false,
        /// Its layer in an export. Clips of one layer replace each other, and those of different layers can play
        /// together. By default, clips that share a joint form a layer.
        layer("layer"; never_supplied): Option<Name>,
        /// The animation that follows it, which may be defined later. The lint `pop` reports a jump between the two.
        next("then"; never_supplied): Option<Name>,
    }
}

impl Run for DefineAnimation {
    const BODY: Body = Body::Optional;

    fn check(&self) -> Result<(), Diagnostic> {
        if self.looping == Some(true) && self.next.is_some() {
            let error = Code::DuplicateField.error("a loop never ends, so nothing can follow it");
            return Err(error.with_hint("give loop=false, or leave out `then`"));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.animation();
        let origin = evaluator.origin(statement);
        let playback = Playback { looping: self.looping.unwrap_or(self.next.is_none()), auto_play: self.auto_play };
        if !evaluator.is_mirrored_repeat(statement, &name) {
            let defined = evaluator.builder.define_animation(&name, self.period_ms, playback, origin);
            evaluator.accept_or_halt(defined, self.name.span)?;
            evaluator.builder.set_layer(&name, self.layer.map(|layer| layer.text.into()));
            evaluator.set_next(&name, self.next);
        }
        evaluator.builder.note_definition(Declared::Animation, &name);
        evaluator.run_supplying(&["animation"], &name, statement)
    }
}

statement! {
    /// States that an animation must be written, as `validate` will check.
    ///
    /// Until it is defined, it stays in rig.json with a period of 0.
    pub(super) struct RequireAnimation("require-animation", Animation, Rigs, "require-animation walk loop=true auto-play=false") {
        /// Its name.
        name("name"): Name,
        /// Whether it must repeat.
        looping("loop"): bool = true,
        /// Whether it must start by itself.
        auto_play("auto-play"): bool = false,
        /// The joints that an orchestrator named for it, which rig.json passes on.
        joints("joints"): Option<Words>,
    }
}

impl Run for RequireAnimation {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let playback = Playback { looping: self.looping, auto_play: self.auto_play };
        let wanted = Requirement { playback, joints: self.joints.unwrap_or_default() };
        let origin = evaluator.origin(statement);
        let required = evaluator.builder.require_animation(&self.name.animation(), wanted, origin);
        evaluator.accept_or_halt(required, self.name.span)
    }
}
