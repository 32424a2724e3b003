//! Works out which files a `render` request makes.

use std::borrow::Cow;
use std::path::PathBuf;

use vxs_backend_render::{Anchor, Movie, Posing, Shot, Style, View};
use vxs_ir::bake::Baking;
use vxs_ir::footfalls::FootFinder;
use vxs_ir::{Animation, Bounds, Choice, Code, DVec3, Diagnostic, JointId, Model, PartId, Rig, limits};

use super::request::{Form, Request};
use crate::command::{choose_animation, index_of};
use crate::pipeline::artifacts::{Job, Product};
use crate::pipeline::layout::Layout;
use crate::system::process;

impl Request {
    /// The model as the pictures show it: perhaps cut open, baked, or with its frames as parts.
    pub(crate) fn pictured<'a>(&self, model: &'a Model) -> Result<Cow<'a, Model>, Diagnostic> {
        let animation = self.chosen_animation(model.rig())?;
        let is_atlas = matches!(self.form, Form::Atlas(_));
        let plays = |clip: &Animation| {
            is_atlas
                || animation.is_some_and(|shown| shown.name == clip.name)
                || self.shot.auto_plays && clip.playback.auto_play
        };
        let mut pictured = process::in_parallel(|| model.alive(plays, true))?;
        if let Some(mut baking) = self.baking.clone() {
            let name = animation.map(|animation| animation.name.clone());
            (baking.moment, baking.held) = (name.clone().zip(self.time), self.held_joints(model.rig())?);
            let only = name.filter(|_| self.time.is_none()).into_iter().collect();
            baking.animations = (!is_atlas).then_some(only);
            pictured = Cow::Owned(process::in_parallel(|| pictured.baked(&baking))?);
        }
        if let Some(kept) = self.kept_cells() {
            pictured = Cow::Owned(pictured.cropped(&kept)?);
        }
        let shows_frames = (animation.is_some() || is_atlas) && !pictured.rig().frames.is_empty();
        Ok(if shows_frames { Cow::Owned(pictured.unfolded().into_owned()) } else { pictured })
    }

    /// The files to make: the meshes and pictures that the classic tool's `render` writes, or else one study.
    pub(crate) fn jobs<'a>(&self, model: &'a Model, layout: &Layout) -> Result<Vec<Job<'a>>, Diagnostic> {
        let rig = model.rig();
        let mut shot = self.shot.clone();
        shot.direction = self.direction(View::Iso);
        shot.suits_model = self.leaves_camera_open();
        self.set_size(&mut shot, Shot::default().size);
        let part = |name: &str| index_of("part", name, rig.parts.iter().map(|part| part.name.as_str()));
        (shot.only_part, shot.focus) =
            (self.component.as_deref().map(part).transpose()?, self.focus.as_deref().map(part).transpose()?);
        let carriers =
            || rig.part_ids().filter(|&part| !model.grids()[part].is_empty()).flat_map(|part| rig.lineage(part));
        if let Some(focus) = shot.focus.filter(|&focus| carriers().all(|part| part != focus)) {
            let message =
                format!("`{}` has no voxels and carries none, so there is nothing to frame", rig.parts[focus].name);
            return Err(Code::NoVoxels.error(message));
        }
        if let Some(name) = self.study_name() {
            return Ok(vec![self.study(model, shot, layout.scene(name))?]);
        }
        let part_jobs = |part: PartId, mut shot: Shot, out: Option<&PathBuf>| {
            let name = &rig.parts[part].name;
            shot.only_part = Some(part);
            [
                Job { product: Product::Mesh(part), path: layout.mesh(name) },
                Job {
                    product: Product::Preview(part, shot),
                    path: out.cloned().unwrap_or_else(|| layout.preview(name)),
                },
            ]
        };
        if let Some(part) = shot.only_part.or((!model.program().is_rig()).then_some(PartId::new(0))) {
            return Ok(part_jobs(part, shot, self.out.as_ref()).into());
        }
        let from = |view: View| {
            let mut shot = shot.clone();
            (shot.direction, shot.suits_model) = (view.into(), shot.suits_model && view == View::Iso);
            shot
        };
        // Tracing every part would take many times as long as the scene does.
        let mut of_part = from(View::Iso);
        if of_part.style == Style::Studio {
            (of_part.style, of_part.suits_model, of_part.studio) = (Style::Preview, false, Default::default());
        }
        let scene = |shot, path| Job { product: Product::Still(rig.rest_values(), shot), path };
        let mut jobs: Vec<_> = rig
            .part_ids()
            .filter(|&part| !rig.is_simulated(part))
            .flat_map(|part| part_jobs(part, of_part.clone(), None))
            .collect();
        jobs.extend(View::STANDARD.map(|view| scene(from(view), layout.scene(view.word()))));
        jobs.retain(|job| Some(&job.path) != self.out.as_ref());
        jobs.extend(
            self.out
                .clone()
                .or(self.extra_view_name().map(|name| layout.scene(name)))
                .map(|path| scene(shot.clone(), path)),
        );
        Ok(jobs)
    }

    fn set_size(&self, shot: &mut Shot, usual: usize) {
        (shot.size, shot.height) = (self.size.map_or(usual, |size| size[0]), self.size.map(|size| size[1]));
    }

    /// The cells that `--slice` keeps: its layer, and those behind it as the camera sees them.
    fn kept_cells(&self) -> Option<Bounds> {
        const FAR: i64 = limits::COORDINATE;
        let (axis, layer) = self.slice?;
        let mut kept = Bounds { min: [-FAR; 3], end: [FAR; 3] };
        let layer = layer.clamp(-FAR, FAR);
        if self.direction(View::Iso).towards_eye()[axis.index()] < -1e-9 {
            kept.min[axis.index()] = layer
        } else {
            kept.end[axis.index()] = layer + 1
        }
        Some(kept)
    }

    fn chosen_animation<'a>(&self, rig: &'a Rig) -> Result<Option<&'a Animation>, Diagnostic> {
        let needs_animation = match self.form {
            Form::Still | Form::Sheet => self.time.is_some(),
            Form::Filmstrip(_) | Form::Movie { turns: false } => true,
            Form::Movie { turns: true } => self.animation.is_some(),
            Form::Sprites([_, frames]) => frames > 1 || self.animation.is_some(),
            Form::Atlas(_) => false,
        };
        let chosen = needs_animation.then(|| choose_animation(rig, self.animation.as_deref())).transpose()?;
        let is_unwritten =
            |animation: &&Animation| animation.requirement.is_some() && !(animation.is_defined && animation.has_keys());
        match chosen.filter(is_unwritten).filter(|_| !matches!(self.form, Form::Still | Form::Sheet)) {
            Some(animation) => Err(Code::MissingAnimation
                .error(format!("`{}` is required but not written yet, so there is nothing to play", animation.name))
                .with_hint("define it with `define-animation`, and give it keys")),
            None => Ok(chosen),
        }
    }

    fn study<'a>(&self, model: &'a Model, mut shot: Shot, mut path: PathBuf) -> Result<Job<'a>, Diagnostic> {
        let rig = model.rig();
        // Baking has already applied `--joint` and `--time` to the voxels.
        let posing = match self.baking {
            Some(_) => Posing { animation: rig.animations.first(), held: Vec::new() },
            None => Posing { animation: self.chosen_animation(rig)?, held: self.held_joints(rig)? },
        };
        let animation = posing.animation;
        let values = posing.values_in(&shot, rig, self.time.unwrap_or(0.0));
        shot.overlays.clone_from(&self.overlays);
        let product = match self.form {
            Form::Still => Product::Still(values, shot),
            Form::Sheet => Product::Sheet(values, shot),
            Form::Filmstrip(count) => {
                let is_walk = animation
                    .and_then(|animation| process::in_parallel(|| FootFinder::of(model).gait_along_travel(animation)))
                    .is_some();
                let way = animation.and_then(|animation| animation.travel).map_or(DVec3::Z, |travel| travel.direction);
                let across = if way.x.abs() > way.z.abs() { View::Front } else { View::Side };
                shot.direction = self.direction(if is_walk { across } else { View::Iso });
                self.set_size(&mut shot, 256);
                Product::Filmstrip(posing, count, shot)
            }
            Form::Movie { turns } => {
                let natural = animation.map_or(100, |animation| match self.baking.as_ref().filter(|_| !turns) {
                    Some(baking) => Baking::spacing(animation, baking.frames_per_second).0 as usize,
                    None => (animation.period_ms as usize / 40).clamp(2, 100),
                });
                self.set_size(&mut shot, 256);
                path.set_extension("gif");
                let is_gif = self
                    .out
                    .as_ref()
                    .is_none_or(|out| out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gif")));
                let period = animation.map(|animation| animation.period_ms).filter(|&period| is_gif && period > 0);
                let most = period.map_or(usize::MAX, |period| (period / Movie::SHORTEST_GIF_FRAME_MS).max(1) as usize);
                Product::Movie { posing, count: self.frames.unwrap_or(natural).min(most), turns, shot }
            }
            Form::Sprites(counts) | Form::Atlas(counts) => {
                (shot.direction, shot.direction.elevation) =
                    (self.direction(View::Front), self.direction(View::Iso).elevation);
                self.set_size(&mut shot, 128);
                let is_atlas = matches!(self.form, Form::Atlas(_));
                if is_atlas || shot.style == Style::Pixel && shot.focus.is_none() {
                    shot.anchor.get_or_insert(if rig.origin.is_some() { Anchor::Origin } else { Anchor::Pivot });
                }
                let clips = rig.animations.iter().filter(|animation| animation.has_keys());
                let clips: Vec<_> =
                    clips.map(|animation| Posing { animation: Some(animation), ..posing.clone() }).collect();
                match is_atlas {
                    true if clips.is_empty() => Product::Atlas(vec![posing], [counts[0], 1], shot),
                    true => Product::Atlas(clips, counts, shot),
                    false => Product::Sprites(posing, counts, shot),
                }
            }
        };
        Ok(Job { product, path: self.out.clone().unwrap_or(path) })
    }

    fn held_joints(&self, rig: &Rig) -> Result<Vec<(JointId, f64)>, Diagnostic> {
        let names = rig.joints.iter().map(|joint| joint.name.as_str());
        let mut held = Vec::new();
        for (name, value) in &self.joints {
            let sharers = rig.sharers(index_of("joint", name, names.clone())?);
            held.extend(sharers.into_iter().map(|(joint, share)| (joint, value * share)));
        }
        Ok(held)
    }
}
