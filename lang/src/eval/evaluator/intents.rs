//! Constraints, springs, added clips, soft things and the origin are held back until the script ends, so they may name what is defined later.

use vxs_ir::{
    Axis, Choice, ClipSource, Constraint, ConstraintKind, DVec3, Diagnostic, JointId, Origin, Overlay, Place, Spring,
    Transform, Window,
};

use super::{Evaluator, Outcome, Reference, Reported};
use crate::eval::statement::field::Target;
use crate::syntax::Statement;

/// What holding one back costs, in steps of evaluation.
const STEPS: usize = 200;

pub(crate) struct ConstraintDraft {
    pub(crate) kind: ConstraintKind,
    pub(crate) place: Reference,
    pub(crate) target: Option<Target>,
    pub(crate) joints: Option<Vec<Reference>>,
    pub(crate) animation: Option<Reference>,
    /// `None` if it is for the rest pose.
    pub(crate) window: Option<Window>,
}

pub(super) enum PendingIntent {
    Constraint(ConstraintDraft, Option<usize>, Transform, Origin),
    Spring(Spring, Vec<Reference>),
    FileOrigin(Target, Transform, Origin),
    /// With its joints, and the parts that are given a bone.
    Overlay(Overlay, Option<Vec<Reference>>, Vec<(Reference, String)>),
    Deferred(Deferred, Origin),
}

/// Resolves its names, and gives what the builder says.
type Deferred = Box<dyn FnOnce(&mut Evaluator, Origin) -> Outcome<Result<(), Diagnostic>>>;

impl Evaluator<'_> {
    pub(crate) fn constrain(&mut self, draft: ConstraintDraft, statement: &Statement) -> Outcome<()> {
        self.spend(STEPS, statement.span)?;
        let animation = self.animation_if_any(draft.animation.as_ref())?;
        let target =
            if let Some(Target::Place(target)) = &draft.target { target.defined() } else { Default::default() };
        if !self.is_mirrored_repeat(statement, format_args!("{animation:?}/{}/{target}", draft.place.defined())) {
            self.intents.push(PendingIntent::Constraint(
                draft,
                animation,
                self.transform().clone(),
                self.origin(statement),
            ));
        }
        Ok(())
    }

    pub(crate) fn add_spring(
        &mut self,
        joints: Vec<Reference>,
        [frequency, damping, gravity]: [f64; 3],
        animation: Option<Reference>,
        statement: &Statement,
    ) -> Outcome<()> {
        self.spend(STEPS, statement.span)?;
        let animation = self.animation_if_any(animation.as_ref())?;
        let origin = self.origin(statement);
        self.intents.push(PendingIntent::Spring(
            Spring { joints: Vec::new(), frequency, damping, gravity, animation, origin },
            joints,
        ));
        Ok(())
    }

    pub(crate) fn add_overlay(
        &mut self,
        overlay: Overlay,
        joints: Option<Vec<Reference>>,
        map: Vec<(Reference, String)>,
    ) {
        self.budget.add(STEPS as u64);
        self.intents.push(PendingIntent::Overlay(overlay, joints, map));
    }

    pub(crate) fn set_origin(&mut self, target: Target, statement: &Statement) -> Outcome<()> {
        self.intents.push(PendingIntent::FileOrigin(target, self.transform().clone(), self.origin(statement)));
        self.spend(STEPS, statement.span)
    }

    /// Holds the rest of a statement's work back until the script has ended.
    pub(crate) fn defer(
        &mut self,
        statement: &Statement,
        work: impl FnOnce(&mut Evaluator, Origin) -> Outcome<Result<(), Diagnostic>> + 'static,
    ) -> Outcome<()> {
        self.intents.push(PendingIntent::Deferred(Box::new(work), self.origin(statement)));
        self.spend(STEPS, statement.span)
    }

    pub(crate) fn animation_if_any(&mut self, animation: Option<&Reference>) -> Outcome<Option<usize>> {
        animation.map(|animation| self.existing_animation(animation).map(|(index, _)| index)).transpose()
    }

    /// Hands them all to the builder, and solves the rests.
    pub(super) fn settle_intents(&mut self) {
        self.fineness = Default::default();
        if !self.problems.has_errors() {
            self.builder.settle_bends().unwrap_or_else(|error| self.problems.add(error));
        }
        for pending in std::mem::take(&mut self.intents) {
            let origin = match &pending {
                PendingIntent::Constraint(.., origin)
                | PendingIntent::FileOrigin(.., origin)
                | PendingIntent::Deferred(_, origin)
                | PendingIntent::Spring(Spring { origin, .. }, _)
                | PendingIntent::Overlay(Overlay { origin, .. }, ..) => origin.clone(),
            };
            self.context.trail = origin.trail;
            let _ = self.settle_intent(pending, origin.span);
        }
        self.context.trail = None;
        if !self.problems.has_errors() {
            self.builder.settle_rests().unwrap_or_else(|error| self.problems.add(error));
        }
    }

    fn settle_intent(&mut self, pending: PendingIntent, span: vxs_ir::Span) -> Outcome<()> {
        let added = match pending {
            // After an error the voxels are not what the script meant, so nothing is measured on them.
            PendingIntent::Deferred(..) if self.problems.has_errors() => Ok(()),
            PendingIntent::Deferred(work, origin) => work(self, origin)?,
            PendingIntent::FileOrigin(target, transform, origin) => {
                let place = self.existing_target(target, &transform)?;
                self.builder.set_origin(place, origin.trail.is_some())
            }
            PendingIntent::Spring(spring, joints) => {
                let joints = self.moving_joints(&joints)?;
                self.builder.add_spring(Spring { joints, ..spring })
            }
            PendingIntent::Overlay(mut overlay, joints, map) => {
                if let ClipSource::Borrowed(borrowed) = &mut overlay.source {
                    borrowed.map = map
                        .into_iter()
                        .map(|(part, bone)| Ok((self.existing_part(&part)?.0, bone)))
                        .collect::<Outcome<_>>()?;
                }
                let both = |joints: Vec<_>| Ok([self.joint_indices(&joints)?, self.moving_joints(&joints)?].concat());
                let mut joints = joints.map(both).transpose()?;
                joints.iter_mut().for_each(|joints| {
                    joints.sort_unstable();
                    joints.dedup();
                });
                self.builder.overlay(Overlay { joints, ..overlay })
            }
            PendingIntent::Constraint(
                ConstraintDraft { kind, place, target, joints, window, .. },
                animation,
                transform,
                origin,
            ) => {
                let place = if kind == ConstraintKind::Level {
                    self.part_as_place(&place)
                } else {
                    self.existing_place(&place)
                };
                let target = target.map(|target| self.existing_target(target, &transform)).transpose();
                let joints = joints.map(|joints| self.moving_joints(&joints)).transpose();
                let constraint = Constraint {
                    kind,
                    place: place?,
                    target: target?,
                    joints: joints?,
                    animation,
                    window: window.unwrap_or(Window { from_ms: 0, to_ms: None, blend_ms: 0 }),
                    // Forward like a knee, or else up, or else to the side.
                    bends_towards: transform.forward().matrix3 * DVec3::new(0.2, 0.5, 1.0),
                    origin,
                };
                if window.is_some() {
                    self.builder.constrain(constraint)
                } else {
                    self.builder.constrain_rest(constraint)
                }
            }
        };
        self.accept_or_halt(added, span)
    }

    pub(crate) fn existing_place(&mut self, place: &Reference) -> Outcome<Place> {
        match self.builder.place(&place.resolve(|name| self.builder.has_place(name))) {
            Err(_) if self.forgotten.may_include(&place.text) => Err(Reported),
            found => self.accept(found, place.span),
        }
    }

    fn part_as_place(&mut self, part: &Reference) -> Outcome<Place> {
        let (part, name) = self.existing_part(part)?;
        Ok(Place { name: format!("`{name}`"), part: Some(part), position: DVec3::ZERO, facing: DVec3::Z })
    }

    pub(crate) fn existing_target(&mut self, target: Target, transform: &Transform) -> Outcome<Place> {
        match target {
            Target::Place(place) => self.existing_place(&place),
            Target::Point(point) => {
                let position = transform.point(point);
                let [x, y, z] = position.to_array().map(|part| (part * 100.0).round() / 100.0 + 0.0);
                Ok(Place { name: format!("({x}, {y}, {z})"), part: None, position, facing: DVec3::Z })
            }
        }
    }

    /// The joints that some names stand for, with each of a bend's replaced by those of its segments.
    fn moving_joints(&mut self, joints: &[Reference]) -> Outcome<Vec<JointId>> {
        let mut all =
            Vec::from_iter(self.joint_indices(joints)?.into_iter().flat_map(|joint| self.builder.followers(joint)));
        all.sort_unstable();
        Ok(all)
    }

    /// The name of a joint with several axes stands for them all.
    pub(crate) fn joint_indices(&mut self, joints: &[Reference]) -> Outcome<Vec<JointId>> {
        let mut indices = Vec::new();
        for joint in joints {
            let index = |name: &str| self.builder.joint_index(name);
            let named = |name: ecow::EcoString| {
                let by_axis = || Axis::ALL.iter().filter_map(|axis| index(&format!("{name}_{axis}"))).collect();
                Some(index(&name).map_or_else(by_axis, |only| vec![only])).filter(|found: &Vec<_>| !found.is_empty())
            };
            let found = joint.candidates().find_map(named);
            indices.extend(found.map_or_else(|| self.existing_joint(joint).and(Err(Reported)), Ok)?);
        }
        indices.sort_unstable();
        indices.dedup();
        Ok(indices)
    }
}
