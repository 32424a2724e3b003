//! Where a mesh goes among the cells, and how large a cell is.

use glam::{DAffine3, DVec3};

use super::MOST_RESOLUTION;
use super::samples::SLIVER;
use super::scene::{Mesh, Scene};
use crate::base::{Code, Diagnostic, limits};
use crate::geometry::Cell;
use crate::interchange::voxels::ReadOptions;

const USUAL_RESOLUTION: f64 = 64.0;
/// How far a vertex of a mesh that is made of voxels may lie from its lattice, in cells.
const STRAY: f64 = 0.01;
/// On a finer lattice than this, a mesh must use a fair share of the planes. A table whose sides are whole millimetres
/// is not made of voxels.
const COARSE: usize = 128;

pub(super) struct Fit {
    /// From the scene's space to the cells.
    pub(super) to_cells: DAffine3,
    pub(super) size: Cell,
    /// Whether the mesh is made of voxels, each of which is one cell.
    pub(super) is_one_to_one: bool,
}

impl Fit {
    pub(super) fn new(scene: &Scene, options: &ReadOptions) -> Result<Self, Diagnostic> {
        let [low, high] = box_around(scene)?;
        // Points on a lattice are the middles of voxels.
        let spacing = scene.is_cloud().then(|| spacing(scene, [low, high])).flatten();
        let [low, high] = spacing.map_or([low, high], |spacing| [low - spacing / 2.0, high + spacing / 2.0]);
        let longest = (high - low).max_element();
        if !(1e-25..1e25).contains(&longest) {
            return Err(Code::NoVoxels.error("it has no faces with a size").with_hint("lines are not read"));
        }
        let fits = |side: f64| side > 0.0 && longest / side < f64::from(MOST_RESOLUTION) + STRAY;
        let own = || {
            scene
                .voxel_size
                .filter(|&side| fits(side))
                .or_else(|| if scene.is_cloud() { spacing } else { voxel_size(scene, [low, high]) })
        };
        let (side, is_one_to_one) = match (options.resolution, options.voxel_size) {
            (Some(_), Some(_)) => {
                return Err(Code::Usage.error("a resolution and a voxel size say the same").with_hint("give only one"));
            }
            (Some(cells), _) => (longest / f64::from(cells), false),
            (_, Some(side)) => (side, own().is_some_and(|own| (own / side - 1.0).abs() < 1e-4)),
            _ => own().map_or((longest / usual_resolution(scene), false), |own| (own, true)),
        };
        if !side.is_finite() || !fits(side) {
            let error = limits::exceeded("the resolution is out of range", format!("1 to {MOST_RESOLUTION} cells"));
            return Err(error.with_hint(format!("its longest side is {} units", longest as f32)));
        }
        let scale = options.resolution.map_or(side.recip(), |cells| f64::from(cells) / longest);
        let extent = (high - low) * scale;
        // The mesh stands on y = 0, in the middle of x and z, so that symmetry is kept.
        let mut size = (extent - SLIVER).ceil().max(DVec3::ONE);
        let mut margin = ((size - extent) / 2.0).with_y(0.0);
        if is_one_to_one {
            // Parts that are turned at rest may reach further than the others, and be off their lattice.
            let square = (largest_square_face(scene, low) - low) * scale;
            margin = ((square - STRAY).ceil() - square).max(DVec3::ZERO);
            size = (extent + margin - STRAY).ceil().clamp(DVec3::ONE, DVec3::splat(MOST_RESOLUTION.into()));
        }
        let to_cells = DAffine3::from_translation(margin - low * scale) * DAffine3::from_scale(DVec3::splat(scale));
        Ok(Self { to_cells, size: size.as_i64vec3().to_array(), is_one_to_one })
    }

    /// A point of the scene among the cells. Rounding in the file must not push a voxel's face into the next cell.
    pub(super) fn place(&self, point: DVec3) -> DVec3 {
        let placed = self.to_cells.transform_point3(point);
        placed.map(|at| if self.is_one_to_one && (at - at.round()).abs() < 2.0 * STRAY { at.round() } else { at })
    }

    /// The cells to one of the file's units, to the six digits that a file's numbers have.
    pub(super) fn cells_per_unit(&self) -> f64 {
        let exact = self.to_cells.matrix3.x_axis.x;
        format!("{exact:.5e}").parse().unwrap_or(exact)
    }
}

/// A sparse cloud gets fewer cells, so that its surface has no gaps.
fn usual_resolution(scene: &Scene) -> f64 {
    /// A closed surface has about three times the square of the resolution in cells, and each needs a few points.
    const POINTS_A_SQUARE: f64 = 8.0;
    let points = scene.meshes.iter().map(|mesh| mesh.points.len()).sum::<usize>() as f64;
    if scene.is_cloud() {
        (points / POINTS_A_SQUARE).sqrt().round().clamp(8.0, USUAL_RESOLUTION)
    } else {
        USUAL_RESOLUTION
    }
}

fn box_around(scene: &Scene) -> Result<[DVec3; 2], Diagnostic> {
    let mut low = DVec3::INFINITY;
    let mut high = DVec3::NEG_INFINITY;
    for mesh in &scene.meshes {
        for position in mesh.places() {
            if !position.is_finite() {
                return Err(Code::BadFile.error(format!("a vertex of {} is not a finite number", mesh.title())));
            }
            (low, high) = (low.min(position), high.max(position));
        }
    }
    Ok([low, high])
}

/// Twice a triangle's area along its normal.
fn cross([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// Whether a face looks along an axis.
fn is_square(face: [DVec3; 3]) -> bool {
    let cross = cross(face).abs();
    cross.element_sum() <= cross.max_element() * 1.001
}

/// A corner of the largest face that looks along an axis.
fn largest_square_face(scene: &Scene, or_else: DVec3) -> DVec3 {
    let square = scene.meshes.iter().flat_map(Mesh::faces).filter(|&face| is_square(face));
    square
        .max_by(|&a, &b| cross(a).length_squared().total_cmp(&cross(b).length_squared()))
        .map_or(or_else, |face| face[0])
}

/// The side of the voxels that a mesh is made of, if it is: a closed surface on a cubic lattice, with no finer texture.
fn voxel_size(scene: &Scene, extent: [DVec3; 2]) -> Option<f64> {
    let faces = || scene.meshes.iter().flat_map(Mesh::faces);
    if !faces().all(is_square) {
        return None;
    }
    let [gap, area] = faces().map(cross).fold([DVec3::ZERO; 2], |[sum, all], own| [sum + own, all + own.abs()]);
    let (side, most_planes) = lattice(scene, extent)?;
    // A plain box fits every lattice, and says nothing of which was meant.
    let is_closed = gap.length() <= 1e-4 * area.length() && area.min_element() > 0.0 && most_planes > 2;
    (is_closed && scene.meshes.iter().all(|mesh| !has_finer_texture(mesh, side))).then_some(side)
}

/// How far apart the points of a cloud are, if they are voxels. A scan in whole millimetres is too sparse for that.
fn spacing(scene: &Scene, extent @ [low, high]: [DVec3; 2]) -> Option<f64> {
    let (side, _) = lattice(scene, extent)?;
    let cells = (high - low).max_element() / side;
    let points = scene.meshes.iter().map(|mesh| mesh.points.len()).sum::<usize>() as f64;
    (cells < f64::from(MOST_RESOLUTION) - 0.5 && (cells < COARSE as f64 || 4.0 * points > cells * cells))
        .then_some(side)
}

/// The side of the coarsest cubic lattice that all the vertices are on, and the most planes that they use on one axis.
fn lattice(scene: &Scene, [low, high]: [DVec3; 2]) -> Option<(f64, usize)> {
    let longest = Some((high - low).max_element()).filter(|&longest| longest > 0.0)?;
    let planes = [0, 1, 2].map(|axis| {
        let places = scene.meshes.iter().flat_map(Mesh::places);
        let mut places: Vec<_> = places.map(|corner| (corner[axis] - low[axis]) / longest).collect();
        places.sort_unstable_by(f64::total_cmp);
        places.dedup_by(|next, kept| *next - *kept < STRAY / f64::from(MOST_RESOLUTION));
        places
    });
    let most_planes = planes.iter().map(Vec::len).max()?;
    let is_on =
        |cells: f64| planes.iter().flatten().all(|place| (place * cells - (place * cells).round()).abs() < STRAY);
    let mut counts = (1..=COARSE.max(4 * most_planes).min(MOST_RESOLUTION.into())).map(|cells| cells as f64);
    Some((longest / counts.find(|&cells| is_on(cells))?, most_planes))
}

/// Whether an edge crosses more texels than voxels.
fn has_finer_texture(mesh: &Mesh, side: f64) -> bool {
    let Some((picture, _)) = mesh.coat.texture.as_ref().filter(|_| !mesh.uvs.is_empty()) else { return false };
    let texels = glam::Vec2::new(picture.width() as f32, picture.height() as f32);
    let mut edges = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    edges.any(|ends| {
        let [from, to] = ends.map(|end| end as usize);
        let crossed = f64::from(((mesh.uvs[to] - mesh.uvs[from]) * texels).length());
        crossed > mesh.positions[to].distance(mesh.positions[from]) / side + 0.5
    })
}
