//! Makes a scene of a model: a bone for each part, with its cubes and its keys.
//!
//! A bone has no shift or scale at rest, so a part's are built into its cubes and those below it.

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::atlas::{Atlas, Tiles};
use super::cover;
use super::json::plain_name;
use super::keying::{Pose, Stage, Step};
use super::scene::{Bone, Clip, Cube, HALF_TURN, Scene, Turn, UNITS_PER_METRE, check_cube_count};
use crate::base::{Diagnostic, limits, unused_name};
use crate::geometry::{Transform, point};
use crate::interchange::voxels::clips::check_clip_length;
use crate::interchange::voxels::codec::Output;
use crate::program::Model;
use crate::rig::{JointId, JointKind, PartId, Rig};

pub(super) struct Entity<'a> {
    /// What its identifiers are made from.
    pub(super) name: String,
    pub(super) scene: Scene,
    pub(super) atlas: Atlas<'a>,
    /// The names of the bones that have the glass.
    pub(super) glass: Vec<String>,
    /// The corners of a box around it at rest.
    pub(super) reach: [DVec3; 2],
}

impl<'a> Entity<'a> {
    pub(super) fn of(whole: &'a Model, output: &mut Output) -> Result<Self, Diagnostic> {
        let options = output.options;
        let alive = whole.alive(|_| true, !options.omits_particles)?;
        let model = &*alive.unfolded();
        let (rig, palette) = (model.rig(), whole.palette());
        let unit = options.scale.unwrap_or(whole.program().volume().voxel_size()) * UNITS_PER_METRE;
        let to_file = DAffine3::from_scale(HALF_TURN * unit) * DAffine3::from_translation(-whole.origin());
        let covers =
            model.grids().par_iter().map(|grid| cover::of(grid.shown().0, palette)).collect::<Result<Vec<_>, _>>()?;
        check_cube_count(covers.iter().flatten().map(Vec::len).sum())?;

        let (stages, last_stages) = stages(model, to_file, output);
        let mut scene = Scene::default();
        let mut taken = FxHashSet::default();
        // A part's own name goes to the bone that has its cubes.
        let names = Vec::from_iter(rig.parts.iter().map(|part| unused_name(&plain_name(&part.name), &mut taken)));
        for (index, stage) in stages.iter().enumerate() {
            let name = &names[stage.part];
            let name = if last_stages[stage.part] == index {
                name.clone()
            } else {
                unused_name(&format!("{name}_stretch"), &mut taken)
            };
            scene.bones.push(Bone { name, parent: stage.parent, turn: stage.turn(), ..Bone::default() });
        }
        let mut tiles = Tiles::default();
        let mut glass = Vec::new();
        for (part, covers) in PartId::enumerate(covers) {
            let (bone, (grid, fineness)) = (last_stages[part], model.grids()[part].shown());
            let place = stages[bone].to_file * fineness.to_model();
            let [opaque, clear] = covers.map(|boxes| {
                let cubes = boxes.into_iter().map(|bounds| {
                    let [one, other] = [bounds.min, bounds.end].map(|corner| place.transform_point3(point(corner)));
                    Cube {
                        from: one.min(other),
                        to: one.max(other),
                        faces: tiles.faces(bounds, grid, palette),
                        ..Cube::default()
                    }
                });
                Vec::from_iter(cubes)
            });
            scene.bones[bone].cubes = opaque;
            // The game gives out materials by the bone, and draws the bones in order.
            if !clear.is_empty() {
                let name = unused_name(&format!("{}_glass", names[part]), &mut taken);
                let turn = Turn { degrees: DVec3::ZERO, ..scene.bones[bone].turn };
                glass.push(name.clone());
                scene.bones.push(Bone { name, parent: Some(bone), turn, cubes: clear, ..Bone::default() });
            }
        }
        taken.clear();
        for socket in &rig.sockets {
            let bone = last_stages[socket.part];
            let degrees = Pose::degrees_of(Transform::facing(socket.facing), DVec3::ZERO);
            let turn = Turn { pivot: stages[bone].to_file.transform_point3(socket.position), degrees };
            scene.bones[bone].locators.push((unused_name(&plain_name(&socket.name), &mut taken), turn));
        }
        taken.clear();
        let animations = Vec::from_iter(rig.animations.iter().filter(|own| own.has_keys() || !own.events.is_empty()));
        check_length(rig, &animations)?;
        for animation in animations {
            let tracks =
                stages.par_iter().enumerate().flat_map_iter(|(bone, stage)| stage.tracks(bone, rig, animation));
            scene.clips.push(Clip {
                name: unused_name(&plain_name(&animation.name), &mut taken),
                seconds: animation.length_ms() / 1000.0,
                loops: animation.playback.looping,
                tracks: tracks.collect(),
                events: animation.events.clone(),
            });
        }
        let glows = |joint: JointId| rig.joints[joint].kind == JointKind::Glow;
        output
            .losses
            .note("a glow that changes", rig.animations.iter().flat_map(|own| &own.tracks).any(|own| glows(own.joint)));
        output.cube_count = Some(scene.bones.iter().map(|bone| bone.cubes.len()).sum());
        let atlas = tiles.pack(&mut scene, palette)?;
        let boxes = whole
            .grids()
            .iter()
            .zip(whole.rig().rest_pose())
            .filter_map(|(grid, own)| grid.posed_bounds(&(to_file * own)));
        let reach = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        Ok(Self { name: plain_name(output.stem), scene, atlas, glass, reach })
    }
}

fn check_length(rig: &Rig, animations: &[&crate::rig::Animation]) -> Result<(), Diagnostic> {
    const MOST_SECONDS: f64 = 500_000.0;
    animations.iter().try_for_each(|own| check_clip_length(&own.name, own.length_ms() / 1000.0))?;
    let moved = |own: &&crate::rig::Animation| own.length_ms() / 1000.0 * own.tracks.len().min(rig.parts.len()) as f64;
    match animations.iter().map(moved).sum::<f64>() > MOST_SECONDS {
        true => Err(limits::exceeded(
            "the clips are too long",
            format!("{} seconds, over all bones", limits::grouped(MOST_SECONDS as u64)),
        )),
        false => Ok(()),
    }
}

/// Every stage, parents first, and the index of each part's last.
fn stages(model: &Model, to_file: DAffine3, output: &mut Output) -> (Vec<Stage>, Vec<usize>) {
    let rig = model.rig();
    let joints = rig.joints_by_part();
    let parents = FxHashSet::from_iter(rig.parts.iter().filter_map(|part| part.parent));
    let mut stages = Vec::<Stage>::new();
    let mut last_stages = vec![0; rig.parts.len()];
    for part in rig.parents_first() {
        let mut parent = rig.parts[part].parent.map(|parent| last_stages[parent]);
        let runs = runs_of(rig, &joints[part]);
        let count = runs.len();
        for (nth, steps) in runs.into_iter().enumerate() {
            let turning =
                steps.iter().map(|step| &rig.joints[step.joint]).rfind(|joint| joint.kind != JointKind::Translation);
            let pivot = turning.map_or(rig.parts[part].pivot, |joint| joint.pivot);
            let above = parent.map_or(to_file, |parent| stages[parent].to_file);
            let mut stage = Stage { part, parent, steps, pivot, above, to_file: above, rest: Pose::STILL, lever: 1.0 };
            stage.rest = stage.pose(rig, |joint| rig.joints[joint].rest, DVec3::ZERO);
            let scale = stage.rest.scale;
            // Only a leaf's cubes can take a stretch, since those below it may turn.
            if scale.max_element() > 1.0001 * scale.min_element() && (nth + 1 < count || parents.contains(&part)) {
                stage.rest.scale = DVec3::ONE;
                output
                    .losses
                    .note(format!("a stretch at rest, so `{}` has it only in clips", rig.parts[part].name), true);
            }
            let built_in = DAffine3::from_scale(stage.rest.scale) * DAffine3::from_translation(-pivot);
            stage.to_file = above * DAffine3::from_translation(pivot + stage.rest.slide) * built_in;
            parent = Some(stages.len());
            stages.push(stage);
        }
        last_stages[part] = stages.len() - 1;
    }
    for index in (0..stages.len()).rev() {
        let Stage { part, pivot, parent, .. } = stages[index];
        let corners = model.grids()[part].bounds().into_iter().flat_map(|bounds| bounds.corners());
        let lever = corners.map(|corner| corner.distance(pivot)).fold(stages[index].lever, f64::max);
        stages[index].lever = lever;
        let reach = pivot + stages[index].rest.slide;
        parent.into_iter().for_each(|above| {
            stages[above].lever = stages[above].lever.max(lever + reach.distance(stages[above].pivot))
        });
    }
    (stages, last_stages)
}

/// A bone scales before it turns, so a part needs another bone for any turn that its stretch acts on.
fn runs_of(rig: &Rig, joints: &[JointId]) -> Vec<Vec<Step>> {
    let mut runs = vec![Vec::new()];
    let mut is_stretched = false;
    for &joint in joints {
        let own = &rig.joints[joint];
        let stretches = own.kind == JointKind::Scale && !own.is_uniform;
        let askew = own.tilt.filter(|_| stretches);
        if is_stretched && (own.kind == JointKind::Rotation || own.orient != DVec3::ZERO || askew.is_some()) {
            runs.push(Vec::new());
            is_stretched = false;
        }
        let last = runs.len() - 1;
        runs[last].push(Step { joint, moves: true, turn: askew.unwrap_or(DMat3::IDENTITY) });
        runs.extend(askew.map(|tilt| vec![Step { joint, moves: false, turn: tilt.transpose() }]));
        is_stretched = askew.is_none() && (is_stretched || stretches);
    }
    runs
}
