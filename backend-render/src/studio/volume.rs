//! Voxels that are posed alike, laid out for rays to cross quickly.
//!
//! For each of the eight ways that a ray can head, a field gives the side of the largest empty cube that starts at each
//! cell and reaches that way. Each field is mirrored, so that its rays head along +x, +y and +z.

use std::borrow::Cow;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vxs_backend_mesh::Face;
use vxs_ir::{BRICK, Bounds, Cell, Diagnostic, Grid, MaterialId};

use crate::scene::{Scene, shading_normal, step_height};

/// The most cells in the fields for one way, over all volumes. Beyond it, a field's cell is a block of voxels.
const MOST_CELLS: u64 = 6_000_000;
const ASK_THE_GRID: u8 = u8::MAX;

pub(super) struct Volume<'a> {
    /// The indices of its parts in the scene.
    pub(super) parts: Vec<usize>,
    grid: Cow<'a, Grid>,
    /// The lowest cell of its box.
    corner: Cell,
    /// To voxels from that corner.
    pub(super) from_world: Affine3A,
    /// The world's box around it.
    pub(super) bounds: [Vec3; 2],
    /// By [`Face::index`], in the world.
    pub(super) normals: [Vec3; 6],
    /// For each cell and face on a smooth slope: the normal of that, and the height of its steps.
    pub(super) slopes: FxHashMap<([u16; 3], u8), (Vec3, f32)>,
    /// Voxels along each side of a field's cell.
    pub(super) block: usize,
    /// In a field's cells.
    pub(super) size: [usize; 3],
    /// The eight fields, x first. Bit `i` of a field's number is set if it is mirrored along axis `i`.
    pub(super) room: Vec<u8>,
    /// Each cell's material plus one, or `ASK_THE_GRID`.
    materials: Vec<u8>,
}

impl<'a> Volume<'a> {
    pub(super) fn all_of(scene: &Scene<'a>) -> Result<Vec<Self>, Diagnostic> {
        let mut groups = Vec::<(Vec<usize>, Bounds)>::new();
        let mut known = std::collections::BTreeMap::new();
        for (index, part) in scene.parts.iter().enumerate() {
            let pose = part.matrix.to_cols_array().map(|number| (number * 1e6).round() as i64);
            let group = *known.entry((part.palette, pose)).or_insert(groups.len());
            groups.extend((group == groups.len()).then(|| (Vec::new(), part.bounds)));
            let (parts, Bounds { min, end }) = &mut groups[group];
            (0..3).for_each(|i| (min[i], end[i]) = (min[i].min(part.bounds.min[i]), end[i].max(part.bounds.end[i])));
            parts.push(index);
        }
        let cells = |block: u64| {
            groups
                .iter()
                .map(|(_, bounds)| bounds.size().map(|side| (side as u64).div_ceil(block)).iter().product::<u64>())
                .sum::<u64>()
        };
        let block = (0..11).map(|power| 1 << power).find(|&block| cells(block) <= MOST_CELLS).unwrap_or(1 << 11);
        groups.into_par_iter().map(|(parts, bounds)| Self::of(scene, parts, bounds, block as usize)).collect()
    }

    fn of(scene: &Scene<'a>, parts: Vec<usize>, bounds: Bounds, block: usize) -> Result<Self, Diagnostic> {
        let first = &scene.parts[parts[0]];
        let size = bounds.size().map(|side| (side as usize).div_ceil(block));
        let grid = match parts[..] {
            [_] => Cow::Borrowed(first.grid),
            _ => Cow::Owned(Grid::united(parts.iter().map(|&part| scene.parts[part].grid), |_, material| material)?),
        };
        let mut materials = vec![0; size.iter().product()];
        for (key, brick) in grid.bricks() {
            for (y, z) in (0..BRICK).flat_map(|y| (0..BRICK).map(move |z| (y, z))) {
                let mut row = brick.occupied(y)[z];
                while row != 0 {
                    let own = [row.trailing_zeros() as usize, y, z];
                    let at = [0, 1, 2].map(|i| {
                        ((i64::from(key[i]) * BRICK as i64 + own[i] as i64 - bounds.min[i]) as usize) >> block.ilog2()
                    });
                    materials[at[0] + size[0] * (at[1] + size[1] * at[2])] = if block == 1 {
                        u8::try_from(brick.material(own).0 + 1).unwrap_or(ASK_THE_GRID)
                    } else {
                        ASK_THE_GRID
                    };
                    row &= row - 1;
                }
            }
        }
        let mut room = vec![0; 8 * materials.len()];
        room.par_chunks_mut(materials.len()).enumerate().for_each(|(way, field)| measure(field, &materials, size, way));
        let to_world = first.matrix * DAffine3::from_translation(DVec3::from(bounds.min.map(|place| place as f64)));
        let corners = bounds.corners().map(|corner| first.matrix.transform_point3(corner).as_vec3());
        let mut slopes = FxHashMap::default();
        let quads = parts.iter().flat_map(|&part| scene.parts[part].mesh.quads());
        for quad in quads.filter(|quad| quad.lean != Default::default()) {
            let normal = shading_normal(quad, &first.matrix).as_vec3();
            let slope = (normal, step_height(quad, &first.matrix) as f32);
            let place = |min: [i16; 3]| [0, 1, 2].map(|i| (i64::from(min[i]) - bounds.min[i]) as u16);
            slopes.extend(quad.faces().map(|face| ((place(face.min), quad.face.index() as u8), slope)));
        }
        Ok(Self {
            slopes,
            parts,
            grid,
            corner: bounds.min,
            from_world: to_world.inverse().as_affine3a(),
            bounds: [
                corners.into_iter().fold(Vec3::MAX, Vec3::min) - 0.01,
                corners.into_iter().fold(Vec3::MIN, Vec3::max) + 0.01,
            ],
            normals: Face::ALL.map(|face| face.normal_under(&first.matrix.matrix3).as_vec3()),
            block,
            size,
            room,
            materials,
        })
    }

    /// A place counted from its corner, as a cell of its parts.
    pub(super) fn cell(&self, at: [i32; 3]) -> Cell {
        [0, 1, 2].map(|i| self.corner[i] + i64::from(at[i]))
    }

    /// How far a line stays in one material, from a point just inside it.
    pub(super) fn thickness(&self, from: Vec3, way: Vec3, material: MaterialId) -> f32 {
        let [from, way] = [self.from_world.transform_point3(from), self.from_world.transform_vector3(way)];
        let step = way.signum().as_ivec3();
        let lengths = way.abs().max(Vec3::splat(1e-9)).recip();
        let mut cell = from.floor().as_ivec3();
        let mut walls = ((cell + step.max(glam::IVec3::ZERO)).as_vec3() - from).abs() * lengths;
        let mut come = 0.0;
        while self.material(cell.into()) == Some(material) {
            let axis = walls.min_position();
            (come, cell[axis], walls[axis]) = (walls[axis], cell[axis] + step[axis], walls[axis] + lengths[axis]);
        }
        come
    }

    #[inline]
    pub(super) fn material(&self, at: [i32; 3]) -> Option<MaterialId> {
        let [x, y, z] = at.map(|place| place as usize >> self.block.ilog2());
        let [width, height, depth] = self.size;
        match (x < width && y < height && z < depth).then(|| self.materials[x + width * (y + height * z)])? {
            ASK_THE_GRID => self.grid.get(self.cell(at)),
            code => code.checked_sub(1).map(|index| MaterialId(index.into())),
        }
    }
}

/// Fills one field, from its far corner back. A cube fits where its seven neighbours have room for one a cell smaller.
fn measure(field: &mut [u8], materials: &[u8], size @ [width, height, depth]: [usize; 3], way: usize) {
    let mirrored = |place: usize, axis: usize| if way >> axis & 1 == 1 { size[axis] - 1 - place } else { place };
    let mut least = vec![u8::MAX; width + 1];
    for (y, z) in (0..depth).rev().flat_map(|z| (0..height).rev().map(move |y| (y, z))) {
        least.fill(u8::MAX);
        for (y, z) in [(y + 1, z), (y, z + 1), (y + 1, z + 1)].into_iter().filter(|&(y, z)| y < height && z < depth) {
            least
                .iter_mut()
                .zip(&field[width * (y + height * z)..][..width])
                .for_each(|(least, room)| *least = (*least).min(*room));
        }
        let row = &mut field[width * (y + height * z)..][..width];
        let own = &materials[width * (mirrored(y, 1) + height * mirrored(z, 2))..];
        let mut next = u8::MAX;
        for x in (0..width).rev() {
            next = if own[mirrored(x, 0)] == 0 { next.min(least[x]).min(least[x + 1]).saturating_add(1) } else { 0 };
            row[x] = next;
        }
    }
}
