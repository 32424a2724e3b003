//! Meshes, turned into voxels.
//!
//! A reader gives a `Scene`. Its triangles are cut into samples, one for each cell that they touch; the samples give
//! each cell a colour and its bones; and then the inside is filled, and the bones become parts with joints and keys.

mod clips;
mod gltf;
mod holes;
mod obj;
mod parts;
mod ply;
mod samples;
mod scene;
mod shell;
mod stl;

use glam::{DAffine3, DVec3};

use self::scene::Scene;
use self::shell::Shell;
use super::ReadOptions;
use super::codec::{Codec, Input, Sign};
use super::draft::Draft;
use crate::base::{Code, Diagnostic, limits};
use crate::geometry::Cell;

pub(super) use self::gltf::skeleton;

/// The most cells along the longest side of a mesh.
pub const MOST_RESOLUTION: u16 = 1024;
const USUAL_RESOLUTION: u16 = 64;

pub(super) const GLTF: Codec = Codec {
    endings: &["glb", "gltf"],
    sign: Sign::Marks(&[b"glTF"]),
    read: |input| voxelise(gltf::read(input)?, input.options),
    writer: None,
};

pub(super) const OBJ: Codec = Codec {
    endings: &["obj"],
    sign: Sign::Marks(&[]),
    read: |input| voxelise(obj::read(input)?, input.options),
    writer: None,
};

pub(super) const STL: Codec = Codec {
    endings: &["stl"],
    sign: Sign::Consistent(stl::is_binary),
    read: |input| voxelise(stl::read(input.bytes)?, input.options),
    writer: None,
};

pub(super) const PLY: Codec = Codec {
    endings: &["ply"],
    sign: Sign::Marks(&[b"ply\n", b"ply\r"]),
    read: |input| voxelise(ply::read(input.bytes)?, input.options),
    writer: None,
};

pub(super) fn is_mesh(codec: &Codec) -> bool {
    [GLTF, OBJ, STL, PLY].iter().any(|mesh| mesh.endings == codec.endings)
}

fn voxelise(mut scene: Scene, options: &ReadOptions) -> Result<Draft, Diagnostic> {
    let resolution = options.resolution.unwrap_or(USUAL_RESOLUTION);
    if !(1..=MOST_RESOLUTION).contains(&resolution) {
        return Err(limits::exceeded("the resolution is out of range", format!("1 to {MOST_RESOLUTION} cells")));
    }
    scene.choose(options)?;
    let (to_cells, size) = fit(&scene, resolution)?;
    for position in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.positions) {
        *position = to_cells.transform_point3(*position);
    }
    let (mut draft, owners) = (std::mem::take(&mut scene.draft), parts::owners(&scene));
    // A bent joint would show the inside of a hollow limb.
    let is_solid = options.is_solid || owners.is_some();
    let shell = Shell::of(&scene, size, is_solid, options.colors, &mut draft)?;
    if shell.grid.is_empty() {
        return Err(Code::NoVoxels.error("none of its triangles has an area and a colour that can be seen"));
    }
    let Some(owners) = owners else {
        return Ok(draft.with_grid(shell.whole(is_solid)?, size, None));
    };
    let bones = parts::add(&mut draft, &shell, &scene, &owners, &to_cells)?;
    clips::add(&mut draft, &scene.skeleton, &bones, &to_cells)?;
    draft.size = Some(size);
    Ok(draft)
}

/// The map to cells, and the volume. The mesh stands on y = 0, in the middle of x and z, so that symmetry is kept.
fn fit(scene: &Scene, resolution: u16) -> Result<(DAffine3, Cell), Diagnostic> {
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for mesh in &scene.meshes {
        for position in mesh.triangles.as_flattened().iter().map(|&vertex| mesh.positions[vertex as usize]) {
            if !position.is_finite() {
                return Err(Code::BadFile.error(format!("a vertex of {} is not a finite number", mesh.title())));
            }
            (low, high) = (low.min(position), high.max(position));
        }
    }
    let scale = f64::from(resolution) / (high - low).max_element();
    if !(1e-30..1e30).contains(&scale) {
        return Err(Code::NoVoxels.error("it has no faces with a size").with_hint("points and lines are not read"));
    }
    let extent = (high - low) * scale;
    let size = (extent - samples::SLIVER).ceil().max(DVec3::ONE);
    let shift = ((size - extent) / 2.0).with_y(0.0) - low * scale;
    Ok((DAffine3::from_translation(shift) * DAffine3::from_scale(DVec3::splat(scale)), size.as_i64vec3().to_array()))
}

/// Reads a file that a mesh names. A path from another machine is tried as a plain name beside the mesh too.
fn read_named(input: &mut Input, path: &str) -> Result<Vec<u8>, Diagnostic> {
    let path = path.replace('\\', "/");
    let beside = path.rsplit_once('/').map(|(_, name)| name);
    (input.companion)(&path).or_else(|error| beside.and_then(|name| (input.companion)(name).ok()).ok_or(error))
}
