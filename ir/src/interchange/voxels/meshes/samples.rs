//! Cuts triangles into the cells that they pass through.
//!
//! Each is clipped against the cells' planes, by the Sutherland–Hodgman method.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::scene::Mesh;
use crate::base::{Diagnostic, limits};
use crate::geometry::Cell;

/// A triangle that reaches less far than this into a cell does not count there.
pub(super) const SLIVER: f64 = 0.002;
const MOST_SAMPLES: u64 = 16_000_000;

/// The piece of one triangle in one cell.
pub(super) struct Sample {
    pub(super) place: Place,
    pub(super) mesh: u32,
    pub(super) light: Vec3,
    pub(super) area: f32,
    pub(super) bone: u16,
    /// Both are in hundredths. The second is from the cell's centre.
    normal: [i8; 3],
    offset: [i8; 3],
}

/// A cell in ten bits an axis, which sorts as rows along x.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(u32);

/// A triangle that has been clipped by up to four planes.
#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [DVec3; 8],
    count: usize,
}

/// The samples of all the meshes, sorted by cell. Positions are in cells, within `size`.
pub(super) fn of(meshes: &[Mesh], size: Cell) -> Result<Vec<Sample>, Diagnostic> {
    const BATCH: usize = 256;
    let cells_touched = |[a, b, c]: [DVec3; 3]| {
        let span = a.max(b).max(c) - a.min(b).min(c);
        (b - a).cross(c - a).abs().element_sum() / 2.0 + span.element_sum() + 1.0
    };
    let triangles = meshes.iter().flat_map(Mesh::faces);
    if triangles.map(cells_touched).sum::<f64>() > MOST_SAMPLES as f64 {
        let limit = format!("{} pieces of a triangle in a cell", limits::grouped(MOST_SAMPLES));
        return Err(limits::exceeded("the surface is too large", limit).with_hint("lower the resolution"));
    }
    let batches =
        (0..).zip(meshes).flat_map(|(index, mesh)| mesh.triangles.chunks(BATCH).map(move |batch| (index, mesh, batch)));
    let cut = |&(index, mesh, batch): &(u32, &Mesh, &[[u32; 3]])| {
        let mut samples = Vec::new();
        batch.iter().for_each(|triangle| add_triangle((index, mesh), triangle, size, &mut samples));
        samples
    };
    let mut samples: Vec<_> = Vec::from_iter(batches).par_iter().flat_map_iter(cut).collect();
    for (index, mesh) in (0..).zip(meshes) {
        samples.extend(mesh.points.iter().filter_map(|&point| Sample::of_point((index, mesh), point, size)));
    }
    samples.par_sort_by_key(|sample| sample.place);
    Ok(samples)
}

fn corners(mesh: &Mesh, triangle: &[u32; 3]) -> [DVec3; 3] {
    triangle.map(|vertex| mesh.positions[vertex as usize])
}

/// Cuts the triangle into columns along the axis that it faces most, and each column into its one to three cells.
fn add_triangle((index, mesh): (u32, &Mesh), triangle: &[u32; 3], size: Cell, samples: &mut Vec<Sample>) {
    let [a, b, c] = corners(mesh, triangle);
    let cross = (b - a).cross(c - a);
    let Some(normal) = cross.try_normalize().filter(|_| cross.length_squared() > 1e-24) else { return };
    let along = normal.abs().max_position();
    let [across, up] = [(along + 1) % 3, (along + 2) % 3];
    // A face that lies between two cells belongs to the one behind it.
    let inset = 2.0 * SLIVER * normal[along].signum();
    let whole = Polygon { corners: [a, b, c, a, a, a, a, a], count: 3 };
    whole.for_each_slab(up, size[up], |row, strip| {
        strip.for_each_slab(across, size[across], |column, piece| {
            let (middle, area) = piece.middle_and_area(normal);
            let [towards_b, towards_c] =
                [(middle - a).cross(c - a), (b - a).cross(middle - a)].map(|part| part[along] / cross[along]);
            let shares =
                DVec3::new(1.0 - towards_b - towards_c, towards_b, towards_c).clamp(DVec3::ZERO, DVec3::ONE).as_vec3();
            let Some(light) = light_at(mesh, triangle, shares) else { return };
            let [low, high] = piece.span(along).map(|end| end - inset);
            let [first, last] = cells_between([low, high], size[along]);
            for level in first..=last {
                let mut cell = [level; 3];
                (cell[across], cell[up]) = (column, row);
                let inside = high.min(level as f64 + 1.0) - low.max(level as f64);
                let offset = (middle - crate::geometry::point(cell) - 0.5).clamp(DVec3::splat(-0.5), DVec3::splat(0.5));
                let [normal, offset] = [normal, offset].map(|vector| (vector * 100.0).as_i8vec3().to_array());
                samples.push(Sample {
                    place: Place::of(cell),
                    mesh: index,
                    light,
                    area: (area * if first == last { 1.0 } else { inside / (high - low) }).max(1e-9) as f32,
                    bone: heaviest_bone(mesh, triangle, shares),
                    normal,
                    offset,
                });
            }
        });
    });
}

/// `None` where the surface is cut out.
fn light_at(mesh: &Mesh, triangle: &[u32; 3], shares: Vec3) -> Option<Vec3> {
    let vertices = || triangle.iter().map(|&vertex| vertex as usize).zip(shares.to_array());
    let uv: Vec2 = vertices().filter_map(|(vertex, share)| Some(*mesh.uvs.get(vertex)? * share)).sum();
    let mut light = mesh.coat.at(uv);
    if !mesh.colors.is_empty() {
        light *= vertices().map(|(vertex, share)| mesh.colors[vertex] * share).sum::<Vec4>();
    }
    (light.w >= mesh.coat.cutoff).then(|| light.truncate().max(Vec3::ZERO).min(Vec3::ONE))
}

fn heaviest_bone(mesh: &Mesh, triangle: &[u32; 3], shares: Vec3) -> u16 {
    if mesh.weights.is_empty() {
        return mesh.bone;
    }
    let vertices = triangle.map(|vertex| &mesh.weights[vertex as usize]);
    if vertices.iter().all(|own| own[0].0 == vertices[0][0].0) {
        return vertices[0][0].0;
    }
    let on = |bone: u16, vertex: &[(u16, f32); 4]| vertex.iter().filter(|own| own.0 == bone).map(|own| own.1).sum();
    let weight = |bone: u16| shares.dot(vertices.map(|vertex| on(bone, vertex)).into());
    let weighed = vertices.into_iter().flatten().map(|&(bone, _)| (weight(bone), bone));
    weighed.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(mesh.bone, |(_, bone)| bone)
}

/// The first and last of the cells from 0 up to `end` that a span reaches into. There is always one.
fn cells_between([low, high]: [f64; 2], end: i64) -> [i64; 2] {
    let margin = SLIVER.min((high - low) / 2.0);
    let first = ((low + margin) as i64).clamp(0, end - 1);
    [first, ((high - margin) as i64).clamp(first, end - 1)]
}

impl Sample {
    fn of_point((index, mesh): (u32, &Mesh), point: u32, size: Cell) -> Option<Self> {
        let position = mesh.positions[point as usize];
        Some(Self {
            place: Place::of([0, 1, 2].map(|axis| (position[axis] as i64).clamp(0, size[axis] - 1))),
            mesh: index,
            light: light_at(mesh, &[point; 3], Vec3::X)?,
            area: 1.0,
            bone: heaviest_bone(mesh, &[point; 3], Vec3::X),
            normal: [0; 3],
            offset: [0; 3],
        })
    }

    /// Its area as seen from +x, which is negative if it faces away.
    pub(super) fn area_facing_x(&self) -> f32 {
        self.area * f32::from(self.normal[0]) / 100.0
    }

    /// How much of it would be seen from a unit direction, beside the other samples in its cell.
    pub(super) fn prominence(&self, outward: Vec3) -> f32 {
        let [facing, height] =
            [self.normal, self.offset].map(|vector| Vec3::from(vector.map(f32::from)).dot(outward) / 100.0);
        let nearness = (1.0 + height) * (1.0 + height);
        self.area * (0.2 + facing.max(0.0)) * nearness * nearness
    }
}

impl Place {
    fn of(cell: Cell) -> Self {
        Self((cell[1] << 20 | cell[2] << 10 | cell[0]) as u32)
    }

    pub(super) fn cell(self) -> Cell {
        [0, 20, 10].map(|shift| i64::from(self.0 >> shift & 1023))
    }
}

impl Polygon {
    fn corners(&self) -> &[DVec3] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: DVec3) {
        self.corners[self.count.min(7)] = corner;
        self.count = (self.count + 1).min(8);
    }

    fn span(&self, axis: usize) -> [f64; 2] {
        self.corners().iter().fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at[axis]), high.max(at[axis])])
    }

    fn for_each_slab(mut self, axis: usize, end: i64, mut visit: impl FnMut(i64, Self)) {
        let [first, last] = cells_between(self.span(axis), end);
        for slab in first..last {
            let [mut below, mut above] = [Self::default(); 2];
            let mut from = self.corners[self.count.max(1) - 1];
            for &to in self.corners() {
                let [start, finish] = [from, to].map(|corner| corner[axis] - (slab + 1) as f64);
                if (start < 0.0) != (finish < 0.0) {
                    let crossing = from.lerp(to, start / (start - finish));
                    below.push(crossing);
                    above.push(crossing);
                }
                if finish < 0.0 {
                    below.push(to)
                } else {
                    above.push(to)
                }
                from = to;
            }
            visit(slab, below);
            self = above;
        }
        visit(last, self);
    }

    fn middle_and_area(&self, normal: DVec3) -> (DVec3, f64) {
        let corners = self.corners();
        let doubled: DVec3 = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum();
        (corners.iter().sum::<DVec3>() / corners.len().max(1) as f64, doubled.dot(normal).abs() / 2.0)
    }
}
