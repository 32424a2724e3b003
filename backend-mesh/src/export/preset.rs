//! The options that an engine's habits decide, wherever the caller has left them open.

use std::borrow::Cow;

use glam::DVec3;
use vxs_ir::{Diagnostic, HumanParts, Model, PartId, Up};

use super::engine::{Engine, Habits};
use super::humanoid::{Humanoid, is_figure};
use super::{Anchor, Format, Layout, Options};

/// How tall an avatar is in metres, if its script states no scale.
const HUMAN_HEIGHT: f64 = 1.75;

#[derive(Default)]
pub(super) struct Preset {
    pub(super) options: Options,
    pub(super) habits: Option<Habits>,
    pub(super) humanoid: Option<Humanoid>,
}

/// The model with all the bones that the file's reader will look for.
pub(super) fn completed<'a>(model: &'a Model, format: Format, options: &Options) -> Cow<'a, Model> {
    if wants_humanoid(model, format, options) { model.with_human_bones() } else { Cow::Borrowed(model) }
}

fn wants_humanoid(model: &Model, format: Format, options: &Options) -> bool {
    let is_for_engine = options.engine.is_some_and(|engine| engine != Engine::Print);
    format == Format::Vrm
        || is_for_engine && options.layout.is_none_or(|layout| layout == Layout::Parts) && is_figure(model)
}

impl Preset {
    pub(super) fn new(model: &Model, format: Format, options: &Options) -> Result<Self, Diagnostic> {
        let rig = model.rig();
        let mut options = options.clone();
        let habits = if format == Format::Vrm { Some(Habits::VRM) } else { options.engine.map(Engine::habits) };
        let Some(habits) = habits else { return Ok(Self { options, ..Self::default() }) };
        let has_origin = options.origin.is_some() || options.origin_point.is_some();
        if options.engine == Some(Engine::Print) {
            options.scale.get_or_insert(1.0);
            options.up.get_or_insert(Up::Z);
            options.meshing.get_or_insert(super::Meshing::Watertight);
            options.origin = options.origin.or((!has_origin).then_some(Anchor::Corner));
            return Ok(Self { options, ..Self::default() });
        }
        options.layout.get_or_insert(Layout::Parts);
        let humanoid = match format {
            Format::Vrm => Some(Humanoid::of(rig, true)?),
            _ => wants_humanoid(model, format, &options).then(|| Humanoid::of(rig, false).ok()).flatten(),
        };
        if let Some(Humanoid { hips, head, t_pose, .. }) = &humanoid {
            let heights = |parts: Vec<PartId>| {
                let boxes = parts.into_iter().filter_map(|part| model.grids()[part].posed_bounds(&t_pose[part]));
                boxes.flatten().map(|corner| corner.y)
            };
            let thighs = HumanParts::of(rig).legs.into_iter().filter_map(|[(_, thigh), ..]| thigh);
            let ground = heights(thighs.flat_map(|thigh| rig.branch(thigh)).collect()).reduce(f64::min).unwrap_or(0.0);
            if format == Format::Vrm && model.program().volume().voxels_per_metre.is_none() {
                let top = heights(vec![*head]).reduce(f64::max).filter(|&top| top > ground);
                options.scale = options.scale.or(top.map(|top| HUMAN_HEIGHT / (top - ground)));
            }
            if let (Some(point), Some(part), true) = (&mut options.origin_point, options.origin_part, format.has_rig())
            {
                *point = (t_pose[part] * rig.rest_pose()[part].inverse()).transform_point3(*point);
            }
            if !has_origin && rig.origin.is_none() {
                options.origin_point =
                    Some(DVec3::with_y(t_pose[*hips].transform_point3(rig.parts[*hips].pivot), ground));
            }
        }
        options.forward.get_or_insert(if humanoid.is_some() { habits.humanoid_forward } else { habits.forward });
        let has_clips = rig.animations.iter().any(|animation| !animation.tracks.is_empty());
        options.is_skinned |= format.has_rig() && (humanoid.is_some() || habits.animates_only_skins && has_clips);
        Ok(Self { options, habits: Some(habits), humanoid: humanoid.filter(|_| format.has_rig()) })
    }

    pub(super) fn choices(&self) -> Vec<String> {
        let Options { scale, forward, origin_point, is_skinned, .. } = &self.options;
        let is_print = self.habits.is_none();
        if self.habits.is_none() && self.options.engine.is_none() {
            return Vec::new();
        }
        let short = |number: f64| (number * 1e5).round() / 1e5 + 0.0;
        let choices = [
            scale.map(|scale| format!("a voxel is {} {}", short(scale), if is_print { "mm" } else { "m" })),
            is_print.then(|| "z is up, and the parts are one solid".into()),
            forward.map(|forward| format!("it faces {forward}")),
            origin_point.map(|at| format!("the origin is at ({}, {}, {})", short(at.x), short(at.y), short(at.z))),
            is_skinned.then(|| "one skin, with a bone for each part".into()),
            self.humanoid.as_ref().map(|_| "a humanoid in a T-pose".into()),
        ];
        choices.into_iter().flatten().collect()
    }
}

impl Options {
    /// Fixes the scale, facing and origin that a model gets, so that its baked frames can have the same.
    #[doc(hidden)]
    pub fn place_like(&mut self, model: &Model, format: Format) -> Result<(), Diagnostic> {
        self.origin_part = None;
        let Self { scale, forward, origin_point, .. } =
            Preset::new(&completed(model, format, self), format, self)?.options;
        let own = self.origin.is_none_or(|anchor| anchor == Anchor::Script) && self.engine != Some(Engine::Print);
        (self.scale, self.forward, self.origin_point) = (scale, forward, origin_point.or(own.then(|| model.origin())));
        Ok(())
    }
}
