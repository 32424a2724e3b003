//! The evaluator's side of sculpting and rigging: which part or joint a name means, and who may change it.

use std::fmt::Display;

use ecow::EcoString;
use rustc_hash::FxHashMap;
use vxs_ir::{Action, Background, Builder, Code, DVec3, JointDraft, JointKind, Operation, PartId, Span, Volume};

use super::arguments::Words;
use super::naming::Mirrors;
use super::{Evaluator, Outcome, Reference, Reported};
use crate::eval::statement::field::{FieldType, Positive};
use crate::eval::value::Unit;
use crate::syntax::{Command, Head, Statement};

#[derive(Default)]
pub(super) struct RigState {
    pub(super) mirrors: Mirrors,
    /// The uses that are running, outermost first.
    instances: Vec<Instance>,
    uses_run: usize,
    /// The instance that first defined each thing, and the statement that did.
    owners: FxHashMap<(Kind, EcoString), (Instance, Span)>,
    /// References to parents and to joints' parts, which the current instance may still go on to define.
    forward: Vec<(Kind, EcoString, Reference)>,
    /// What follows each animation, which may be defined later.
    nexts: std::collections::BTreeMap<EcoString, Reference>,
    /// Known as soon as the `volume` statement starts, so that its own size can be in metres.
    voxels_per_metre: Option<f64>,
}

/// One run of a component. They are numbered as they start.
#[derive(Clone, Copy)]
struct Instance {
    number: usize,
    span: Span,
}

vxs_ir::choice! {
    pub(crate) enum Kind {
        Part = "part",
        Joint = "joint",
        Socket = "socket",
        Item = "collider, marker or lamp",
    }
}

impl RigState {
    pub(super) fn uses_run(&self) -> usize {
        self.uses_run
    }

    /// The outermost `use` that is running.
    pub(super) fn used_at(&self) -> Option<Span> {
        self.instances.first().map(|instance| instance.span)
    }

    pub(super) fn begin_instance(&mut self, span: Span) {
        self.uses_run += 1;
        self.instances.push(Instance { number: self.uses_run, span });
    }
}

pub(crate) fn unit_of(kind: JointKind) -> Unit {
    match kind {
        JointKind::Rotation => Unit::Angle,
        JointKind::Scale | JointKind::Glow => Unit::Percent,
        _ => Unit::Length,
    }
}

impl Evaluator<'_> {
    pub(super) fn read_scale_ahead(&mut self, volume: &Command) {
        if let Some(field) = volume.field("voxels-per-metre") {
            let scale = self
                .argument(&field.value, Words::None)
                .ok()
                .and_then(|scale| <Positive as FieldType>::read(&scale).ok());
            self.forgotten.is_volume |= scale.is_none();
            self.rig.voxels_per_metre = self.rig.voxels_per_metre.or(scale);
        }
    }

    pub(super) fn voxels_per_metre(&mut self, span: Span) -> Outcome<f64> {
        match self.rig.voxels_per_metre.or(self.builder.volume().voxels_per_metre) {
            Some(scale) => Ok(scale),
            None if self.is_isolated || self.forgotten.is_volume => Err(Reported),
            None => {
                let error = Code::WrongUnit.error("`m` and `cm` need a scale");
                Err(self.report(error.with_hint("give `volume` a `voxels-per-metre`, above this line").at(span)))
            }
        }
    }

    pub(crate) fn set_volume(&mut self, mut volume: Volume, statement: &Statement) -> Outcome<()> {
        let given = self.options.volume;
        if let (Some([w, h, d]), Some([width, height, depth])) = (volume.size, given.size)
            && volume.size != given.size
        {
            let config = &self.options.volume_source;
            let message = format!("the script's volume is {w}×{h}×{d}, but {config} has {width}×{height}×{depth}");
            let error = Code::VolumeMismatch
                .error(message)
                .with_hint("change one to match the other, or start again with `init`");
            return Err(self.report(error.at(statement.span)));
        }
        if given.size.is_some() && volume.at.is_some_and(|at| at != given.at.unwrap_or_default()) {
            let error = Code::VolumeMismatch
                .error(format!("the volume of {} cannot be moved", self.options.volume_source))
                .with_hint("leave out `at`: a classic log counts its cells from (0, 0, 0)");
            return Err(self.report(error.at(statement.span)));
        }
        (volume.at, volume.size) = (volume.at.or(given.at), volume.size.or(given.size));
        volume.voxels_per_metre = volume.voxels_per_metre.or(given.voxels_per_metre);
        if volume.background == Background::Transparent {
            volume.background = given.background;
        }
        if !self.is_at_top_level() {
            self.builder.reopen_volume(&mut volume, given.voxels_per_metre);
        }
        let set = self.builder.set_volume(volume, self.origin(statement));
        self.accept(set, statement.span)
    }

    /// From the statement's measures to the cells of its part, or with `is_to_model` to the model's.
    pub(crate) fn transform_of_measures(
        &mut self,
        is_to_model: bool,
        statement: &Statement,
    ) -> Outcome<vxs_ir::Transform> {
        self.accept(self.context.transform.refined(self.fineness.cell(), is_to_model), statement.span)
    }

    pub(crate) fn sculpt(&mut self, part: Option<Reference>, action: Action, statement: &Statement) -> Outcome<()> {
        let operation = Operation { action, transform: self.context.transform.clone(), origin: self.origin(statement) };
        let sculpted = match part.as_ref().and_then(|part| self.existing_frame(part)) {
            Some(frame) => self.builder.sculpt_frame(frame, operation),
            None => {
                let (part, _) = self.part_or_root(part.as_ref(), statement)?;
                self.builder.sculpt(part, operation)
            }
        };
        match sculpted {
            Err(error) if self.forgotten.is_volume && error.is(Code::Limit) => Err(Reported),
            sculpted => self.accept_or_halt(sculpted, statement.span),
        }
    }

    pub(crate) fn apply(
        &mut self,
        part: Option<Reference>,
        action: Action,
        is_whole_part: bool,
        statement: &Statement,
    ) -> Outcome<()> {
        if is_whole_part { self.edit_whole_part(part, action, statement) } else { self.sculpt(part, action, statement) }
    }

    /// Edits all of a part. Inside a transform, only parts defined there are allowed, since others hold outside voxels.
    pub(crate) fn edit_whole_part(
        &mut self,
        part: Option<Reference>,
        action: Action,
        statement: &Statement,
    ) -> Outcome<()> {
        let is_frame = part.as_ref().is_some_and(|part| self.existing_frame(part).is_some());
        if self.context.first_own_part.is_some() && !is_frame {
            let found = self.part_or_root(part.as_ref(), statement)?;
            self.check_is_own(found, statement)?;
        }
        self.sculpt(part, action, statement)
    }

    fn check_is_own(&mut self, (index, name): (PartId, EcoString), statement: &Statement) -> Outcome<()> {
        if self.context.first_own_part.is_none_or(|first_own| index.index() >= first_own && self.builder.is_rig()) {
            return Ok(());
        }
        let error =
            Code::ForeignPart.error(format!("this would change all of `{name}`, which is not defined in this block"));
        let hint = "inside `use`, `group` and `symmetric`, edit only parts defined there; `symmetric` mirrors a block";
        Err(self.report(error.with_hint(hint).at(statement.span)))
    }

    pub(crate) fn part_or_root(
        &mut self,
        part: Option<&Reference>,
        statement: &Statement,
    ) -> Outcome<(PartId, EcoString)> {
        let means_root = |part: &Reference| part.text == Builder::ROOT && !self.builder.is_rig();
        if let Some(part) = part.filter(|part| !means_root(part)) {
            return self.existing_part(part);
        }
        let root = self.builder.root_part(&self.origin(statement));
        self.accept(root, statement.span).map(|root| (root, Builder::ROOT.into()))
    }

    /// A part; or a frame, with its part.
    pub(crate) fn part_or_frame(
        &mut self,
        name: Option<&Reference>,
        statement: &Statement,
    ) -> Outcome<(PartId, Option<usize>)> {
        match name.and_then(|name| self.existing_frame(name)) {
            Some(frame) => Ok((self.builder.frame_at(frame).part, Some(frame))),
            None => self.part_or_root(name, statement).map(|(part, _)| (part, None)),
        }
    }

    pub(crate) fn existing_part(&mut self, part: &Reference) -> Outcome<(PartId, EcoString)> {
        let name = part.resolve(|name| self.builder.part(name).is_some());
        if self.builder.part(&name).is_none() && self.forgotten.may_include(&part.text) {
            return Err(Reported);
        }
        if self.existing_frame(part).is_some() {
            let error = Code::UndefinedPart.error(format!("`{}` is a frame, and this needs a part", part.text));
            return Err(
                self.report(error.with_hint("give it the frame's part, outside the frame's block").at(part.span))
            );
        }
        self.accept(self.builder.part_index(&name), part.span).map(|index| (index, name))
    }

    pub(crate) fn existing_frame(&self, frame: &Reference) -> Option<usize> {
        let exists = |name: &str| self.builder.frame(name).is_some() || self.builder.part(name).is_some();
        let name = (self.builder.frames().len() > 0).then(|| frame.resolve(exists))?;
        self.builder.frame(&name).map(|(index, _)| index)
    }

    pub(crate) fn has_joint(&self, joint: &Reference) -> bool {
        joint.candidates().any(|name| self.builder.joint(&name).is_some())
    }

    pub(crate) fn existing_joint(&mut self, joint: &Reference) -> Outcome<JointDraft> {
        let name = joint.resolve(|name| self.builder.joint(name).is_some());
        match self.builder.joint(&name) {
            Some(joint) => Ok(joint.clone()),
            None if self.forgotten.may_include(&joint.text) => Err(Reported),
            None => {
                let error = Code::UndefinedJoint.error(format!("there is no joint called `{name}`"));
                let error = error
                    .with_hint("define it first with `define-joint`")
                    .suggesting(&name, self.builder.joint_names());
                Err(self.report(error.at(joint.span)))
            }
        }
    }

    pub(crate) fn queried_part(&mut self, name: &str, span: Span) -> Outcome<PartId> {
        let part = Reference { text: name.into(), span, naming: self.context.naming.clone() };
        self.existing_part(&part).map(|(index, _)| index)
    }

    /// Whether queries can be answered. After an error they cannot, since the voxels are not what the script meant.
    pub(crate) fn can_be_queried(&self) -> bool {
        !self.problems.has_errors()
    }

    pub(crate) fn existing_animation(&mut self, animation: &Reference) -> Outcome<(usize, EcoString)> {
        let name = animation
            .animations()
            .find(|name| self.builder.has_animation(name))
            .unwrap_or_else(|| animation.animation());
        match self.builder.animation_index(&name) {
            Err(_) if self.forgotten.may_include(&animation.text) => Err(Reported),
            index => self.accept(index, animation.span).map(|index| (index, name)),
        }
    }

    pub(crate) fn set_next(&mut self, animation: &str, next: Option<Reference>) {
        self.rig.nexts.remove(animation);
        self.rig.nexts.extend(next.map(|next| (animation.into(), next)));
    }

    pub(super) fn settle_nexts(&mut self) {
        for (animation, next) in std::mem::take(&mut self.rig.nexts) {
            if let Ok((_, next)) = self.existing_animation(&next) {
                self.builder.set_next(&animation, &next);
            }
        }
    }

    pub(crate) fn is_mirrored_repeat(&mut self, statement: &Statement, name: impl Display) -> bool {
        self.rig.mirrors.is_repeat(statement.span, name)
    }

    pub(crate) fn define_part(
        &mut self,
        name: &str,
        parent: Option<Reference>,
        statement: &Statement,
    ) -> Outcome<PartId> {
        self.claim(Kind::Part, name, statement)?;
        let states_parent = matches!(&statement.head, Head::Command(command) if command.field("parent").is_some());
        if let Some((index, _)) = self.builder.part(name) {
            if statement.body.is_some() && !states_parent {
                return Ok(index);
            }
            // Looking for a cycle may climb the whole tree.
            let parts = self.builder.parts().len();
            self.spend(parts / 4, statement.span)?;
        }
        let parent = parent.map(|parent| self.soft_part(Kind::Part, name, parent));
        let is_new = self.builder.part(name).is_none();
        let defined = self.builder.define_part(name, parent.as_deref(), self.origin(statement)).and_then(|part| {
            if is_new { self.builder.place_part(part, &self.context.transform).map(|()| part) } else { Ok(part) }
        });
        self.accept_or_halt(defined, statement.span)
    }

    pub(crate) fn set_pivot(&mut self, part: PartId, pivot: DVec3, statement: &Statement) -> Outcome<()> {
        let set = self.builder.set_pivot(part, self.context.transform.point(pivot));
        self.accept(set, statement.span)
    }

    pub(crate) fn part_of_joint(
        &mut self,
        joint: &str,
        part: Option<Reference>,
        statement: &Statement,
    ) -> Outcome<String> {
        match part {
            Some(part) => Ok(self.soft_part(Kind::Joint, joint, part).into()),
            None => self.part_or_root(None, statement).map(|(_, name)| name.into()),
        }
    }

    /// Resolves a part's name provisionally, since the part may be defined later, or never.
    fn soft_part(&mut self, kind: Kind, referrer: &str, part: Reference) -> EcoString {
        let name = self.resolve_for(kind, referrer, &part);
        if !self.rig.instances.is_empty() {
            self.rig.forward.retain(|(other_kind, other, _)| (*other_kind, other.as_str()) != (kind, referrer));
            self.budget.add(self.rig.forward.len() as u64 / 8);
            if name != part.defined() {
                self.rig.forward.push((kind, referrer.into(), part));
            }
        }
        name
    }

    fn resolve_for(&self, kind: Kind, referrer: &str, part: &Reference) -> EcoString {
        part.resolve(|name| self.builder.part(name).is_some() && !(kind == Kind::Part && name == referrer))
    }

    pub(super) fn end_instance(&mut self) {
        self.rig.instances.pop();
        if !self.rig.instances.is_empty() {
            return;
        }
        for (kind, referrer, part) in std::mem::take(&mut self.rig.forward) {
            let name = self.resolve_for(kind, &referrer, &part);
            let relinked = match (kind, self.builder.part(&referrer), self.builder.joint(&referrer)) {
                (Kind::Part, Some((id, child)), _)
                    if self.builder.parent_name(id).is_some_and(|parent| name != parent) =>
                {
                    self.builder.define_part(&referrer, Some(&name), child.origin.clone()).map(drop)
                }
                (Kind::Joint, _, Some(joint)) => {
                    self.builder.define_joint(JointDraft { part: name.into(), ..joint.clone() })
                }
                _ => Ok(()),
            };
            let _ = self.accept(relinked, part.span);
        }
    }

    /// Refuses a definition of something that an unrelated instance has defined.
    pub(crate) fn claim(&mut self, kind: Kind, name: &str, statement: &Statement) -> Outcome<()> {
        let Some(&current) = self.rig.instances.last() else { return Ok(()) };
        let exists = match kind {
            Kind::Part => self.builder.part(name).is_some(),
            Kind::Joint => self.builder.joint(name).is_some(),
            Kind::Socket => self.mounts.contains_key(name),
            Kind::Item => self.builder.has_item(name),
        };
        if !exists {
            self.rig.owners.insert((kind, name.into()), (current, statement.span));
        }
        let Some(&(owner, defined_at)) = self.rig.owners.get(&(kind, name.into())) else { return Ok(()) };
        // An instance that started later than the current one ran inside it.
        if owner.number > current.number || self.rig.instances.iter().any(|running| running.number == owner.number) {
            return Ok(());
        }
        let error = Code::Redefinition
            .error(format!("another instance has defined the {kind} `{name}`"))
            .with_note(if defined_at == statement.span { owner.span } else { defined_at }, "first defined here")
            .with_hint("give each `use` its own `as=`, which renames what it defines");
        self.forgotten.skip(None);
        Err(self.report(error.at(statement.span)))
    }
}
