//! Makes parts of a scene's cubes, with a voxel to a texel.
//!
//! Each bone is a part that rests unturned. Cubes that are turned, or that lie between cells, go into pieces that hang from
//! it. A piece is sculpted straight and then tilted and shifted, so its faces stay flat and in place.

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;

use super::scene::{Cube, HALF_TURN, SIDES, Scene, UNITS_PER_METRE};
use super::skin::{self, Block};
use crate::base::{Code, Diagnostic, Order, Origin, limits, prefix};
use crate::geometry::{Axis, Bounds, Transform, cell_at};
use crate::interchange::voxels::draft::{Draft, in_place};
use crate::rig::{Drive, JointDraft, JointKind, PartId, Socket};
use crate::voxel::Fineness;

/// A cube that is thinner than this, in cells, is a plane.
const THIN: f64 = 0.06;
/// How far a cube may be moved to join a piece.
const SLACK: f64 = 0.13;
const MOST_TEXELS: f64 = 40e6;

/// A cube in our axes, measured in cells.
struct Placed<'a> {
    cube: &'a Cube,
    middle: DVec3,
    /// What it turns about.
    pivot: DVec3,
    tilt: DMat3,
    /// Takes its own axes to those that it has before the tilt.
    axes: DMat3,
    /// Along those.
    size: DVec3,
}

struct Piece<'a> {
    tilt: DMat3,
    pivot: DVec3,
    shift: DVec3,
    fineness: Fineness,
    blocks: Vec<Block<'a>>,
}

/// The bones' parts come first, in order. Returns the map from the skeleton's space to cells.
pub(super) fn add(scene: &Scene, draft: &mut Draft) -> Result<DAffine3, Diagnostic> {
    let pose = scene.rest_pose();
    let cubes = || scene.bones.iter().flat_map(|bone| &bone.cubes);
    let scale = commonest(cubes().flat_map(|cube| densities(cube, scene))).unwrap_or(1.0);
    let unshifted = DAffine3::from_scale(HALF_TURN * scale);
    let mut placed = Vec::new();
    for (bone, matrix) in scene.bones.iter().zip(&pose) {
        let cubes = bone.cubes.iter().filter(|cube| is_solid_enough(cube, scale, draft));
        placed.push(Vec::from_iter(cubes.map(|cube| Placed::new(cube, bone.turn.pivot, unshifted * *matrix, scale))));
    }
    let area = |size: DVec3| 2.0 * size.dot(DVec3::new(size.y, size.z, size.x));
    let texels = placed.iter().flatten().map(|own| area((own.size + 1.0) * own.fineness(scene, scale).count() as f64));
    if texels.sum::<f64>() > MOST_TEXELS {
        return Err(limits::exceeded(
            "its cubes are too large",
            format!("{} texels", limits::grouped(MOST_TEXELS as u64)),
        ));
    }
    // The whole model is moved by less than a cell, so that most of it lies on cells.
    let origin = DVec3::from([0, 1, 2].map(|i| {
        let upright = placed.iter().flatten().filter(|own| own.tilt == DMat3::IDENTITY);
        let gap = |own: &Placed| (own.size[i].round() / 2.0 - own.middle[i] + 0.4999).rem_euclid(1.0) - 0.4999;
        commonest(upright.map(|own| (gap(own), own.size.element_product()))).unwrap_or(0.0)
    }));
    placed.iter_mut().flatten().for_each(|own| (own.middle, own.pivot) = (own.middle + origin, own.pivot + origin));
    let to_cells = DAffine3::from_translation(origin) * unshifted;

    for (bone, matrix) in scene.bones.iter().zip(&pose) {
        let part = draft.add_part(&bone.name, bone.parent.map(PartId::new))?;
        draft.parts[part].pivot = Some(tidy((to_cells * *matrix).transform_point3(bone.turn.pivot)));
        for (name, turn) in &bone.locators {
            let matrix = to_cells * *matrix * turn.matrix();
            let position = tidy(matrix.transform_point3(turn.pivot));
            let facing = tidy(matrix.transform_vector3(DVec3::NEG_Z).normalize()).normalize();
            draft.sockets.push(Socket {
                name: name.clone(),
                part,
                position,
                facing,
                kind: None,
                origin: Origin::default(),
            });
        }
    }
    for (index, own) in placed.iter().enumerate() {
        let lineage = std::iter::successors(Some(index), |&bone| scene.bones[bone].parent);
        let hosts = lineage.flat_map(|bone| &placed[bone]).take(1000);
        let mut order = Vec::from_iter(own.iter().enumerate());
        order.order_by(|a, b| b.1.size.element_product().total_cmp(&a.1.size.element_product()));
        let mut pieces = Vec::new();
        for (nth, cube) in order {
            cube.join(nth, cube.fineness(scene, scale), cube.facing_among(hosts.clone()), &mut pieces);
            if draft.parts.len() + pieces.len() > limits::JOINTS / 4 + scene.bones.len() {
                return Err(limits::exceeded("its cubes are turned or placed in too many ways", limits::JOINTS / 4));
            }
        }
        pieces.into_iter().try_for_each(|piece| piece.add(PartId::new(index), scene, draft))?;
    }
    if draft.parts.iter().all(|part| part.voxels.is_empty()) {
        let error = Code::NoVoxels.error("it has no cube that can be seen");
        return Err(error.with_hint("for a model of meshes, export a glTF from Blockbench and read that"));
    }
    (draft.origin, draft.voxels_per_metre, draft.keeps_place) = (Some(origin), Some(UNITS_PER_METRE * scale), true);
    Ok(DAffine3::from_translation(origin) * DAffine3::from_scale(DVec3::splat(UNITS_PER_METRE * scale)))
}

fn tidy(point: DVec3) -> DVec3 {
    (point * 1e4).round() / 1e4 + 0.0
}

/// Of some values with weights, the one that weighs most in all.
fn commonest(values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let mut weights = FxHashMap::<i64, f64>::default();
    values.for_each(|(value, weight)| *weights.entry((value * 1e4).round() as i64).or_default() += weight);
    weights.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|(value, _)| value as f64 / 1e4)
}

/// For each face whose texels are square: how many there are to a unit, and its area.
fn densities(cube: &Cube, scene: &Scene) -> impl Iterator<Item = (f64, f64)> {
    SIDES.iter().zip(cube.faces).filter_map(|(side, face)| {
        let face = face?;
        let pixels = ((face.corners[1] - face.corners[0]) * scene.textures.get(face.texture?)?.pixels_per_unit()).abs();
        let [width, height] = [side.across, side.down].map(|way| (cube.to - cube.from).dot(way).abs());
        let [across, down] = if face.quarter_turns % 2 == 0 { [pixels.x, pixels.y] } else { [pixels.y, pixels.x] };
        let density = across / width;
        // A swatch of one colour is stretched over a face of any size.
        let is_swatch = across * down <= 1.0 && density < 1.0;
        (!is_swatch && density > 0.01 && (density * height / down - 1.0).abs() < 0.02)
            .then_some((density, width * height))
    })
}

fn is_solid_enough(cube: &Cube, scale: f64, draft: &mut Draft) -> bool {
    let size = (cube.to - cube.from + 2.0 * cube.inflate) * scale;
    let thin = size.abs().cmplt(DVec3::splat(THIN)).bitmask().count_ones();
    let fault = match thin {
        0 if size.element_product() < 0.0 => "cubes that are inside out, as outlines are, are left out",
        0 | 1 => return true,
        _ => "cubes that are much smaller than a texel are left out",
    };
    draft.warn(fault);
    false
}

impl<'a> Placed<'a> {
    fn new(cube: &'a Cube, bone_pivot: DVec3, bone: DAffine3, scale: f64) -> Self {
        let matrix = bone * cube.turn.matrix();
        let rotation = matrix.matrix3 / scale;
        let square = DMat3::from_cols_array(&rotation.to_cols_array().map(f64::round));
        let axes = if rotation.abs_diff_eq(square, 1e-4) { square } else { DMat3::from_diagonal(HALF_TURN) };
        Self {
            cube,
            middle: matrix.transform_point3(cube.from.midpoint(cube.to)),
            pivot: matrix.transform_point3(if cube.turn.degrees == DVec3::ZERO { bone_pivot } else { cube.turn.pivot }),
            tilt: if rotation.abs_diff_eq(square, 1e-4) { DMat3::IDENTITY } else { rotation * axes },
            axes,
            size: (axes * (cube.to - cube.from + 2.0 * cube.inflate) * scale).abs(),
        }
    }

    /// The coarsest cells that keep its size and its texels.
    fn fineness(&self, scene: &Scene, scale: f64) -> Fineness {
        let density = commonest(densities(self.cube, scene)).map_or(1.0, |density| density / scale);
        let fits = |cell: &f64| {
            let is_kept =
                |side: f64| side < THIN || ((side / cell).round() * cell - side).abs() <= (side / 4.0).min(0.21);
            density * cell < 1.9 && self.size.to_array().into_iter().all(is_kept)
        };
        [1.0, 0.5].into_iter().find(fits).and_then(Fineness::of_cell).unwrap_or(Fineness::FINEST)
    }

    /// If it is a plane that lies on a side of another cube, as an eye does, the way that it faces before the tilt.
    fn facing_among<'b>(&self, mut hosts: impl Iterator<Item = &'b Placed<'b>>) -> Option<DVec3> {
        let normal = (self.size.min_element() < THIN).then(|| DVec3::AXES[self.size.min_position()])?;
        hosts.find_map(|host| {
            let [place, way] = [self.middle - host.middle, self.tilt * normal].map(|own| host.tilt.transpose() * own);
            let beyond = place.abs() - host.size / 2.0;
            let lies_on = host.size.min_element() >= THIN && beyond.max_element() < 0.3 && beyond.dot(way.abs()) > -0.3;
            lies_on.then(|| normal * place.dot(way).signum())
        })
    }

    /// Goes into a piece whose cells it fits, or starts one.
    fn join(&self, order: usize, fineness: Fineness, facing: Option<DVec3>, pieces: &mut Vec<Piece<'a>>) {
        let cell = fineness.cell();
        let cells = (self.size / cell).round().max(DVec3::ONE);
        // A plane on a host thickens inward, and its face stays just where it is among other such planes.
        let outward = facing.unwrap_or_default();
        let slack = SLACK - outward.abs() * (SLACK - 2e-4);
        let corner_in = |piece: &Piece| {
            let middle = piece.pivot + piece.tilt.transpose() * (self.middle - piece.pivot) - piece.shift;
            (middle + outward * self.size / 2.0) / cell - (cells + outward) / 2.0
        };
        let gap_in = |piece: &Piece| (corner_in(piece) - corner_in(piece).round()) * cell;
        let fits = |piece: &Piece| {
            piece.fineness == fineness
                && piece.tilt.abs_diff_eq(self.tilt, 1e-4)
                && gap_in(piece).abs().cmple(slack).all()
        };
        let index = pieces.iter().position(fits).unwrap_or_else(|| {
            let piece =
                Piece { tilt: self.tilt, pivot: tidy(self.pivot), shift: DVec3::ZERO, fineness, blocks: Vec::new() };
            let gap = gap_in(&piece);
            pieces.push(Piece { shift: if fits(&piece) { DVec3::ZERO } else { tidy(gap) }, ..piece });
            pieces.len() - 1
        });
        let bounds = Bounds::new(cell_at(corner_in(&pieces[index]).round()), cell_at(cells));
        let thin = (self.size.min_element() < THIN).then(|| self.size.min_position());
        pieces[index].blocks.push(Block { cube: self.cube, order, bounds, axes: self.axes, thin, facing });
    }
}

impl Piece<'_> {
    fn add(self, bone: PartId, scene: &Scene, draft: &mut Draft) -> Result<(), Diagnostic> {
        let grid = skin::grid(self.blocks, &scene.textures, &mut draft.palette)?;
        if grid.is_empty() {
            return Ok(());
        }
        let is_tilted = self.tilt != DMat3::IDENTITY;
        let mut part = bone;
        if is_tilted || self.shift != DVec3::ZERO || !draft.parts[bone].voxels.is_empty() {
            part = draft.add_part(&format!("{}_cubes", prefix(&draft.parts[bone].name)), Some(bone))?;
            draft.parts[part].pivot = Some(self.pivot);
        }
        let name = &draft.parts[part].name;
        let fixed = |word: &str, kind| {
            let joint = JointDraft::new(format!("{name}_{word}"), name.clone(), kind, Axis::Y, Origin::default());
            JointDraft { min: Some(0.0), max: Some(0.0), drive: Drive::Auto, ..joint }
        };
        let orient = tidy(Transform::angles(self.tilt).map(f64::to_degrees)).map(f64::to_radians);
        let tilt = is_tilted.then(|| JointDraft { orient, ..fixed("tilted", JointKind::Rotation) });
        let shift = (self.shift != DVec3::ZERO)
            .then(|| JointDraft { offset: self.shift, ..fixed("shifted", JointKind::Translation) });
        draft.joints.extend(tilt.into_iter().chain(shift));
        (draft.parts[part].voxels, draft.parts[part].fineness) = (in_place(grid), self.fineness);
        Ok(())
    }
}
