//! Meshes, turned into voxels.
//!
//! A reader gives a `Scene`. Its triangles are cut into samples, one for each cell that they touch; the samples give
//! each cell a colour and its bones; and then the inside is filled, and the bones become parts with joints and keys.

mod clips;
mod fit;
mod gltf;
mod holes;
mod obj;
mod parts;
mod ply;
mod samples;
mod scene;
mod shell;
mod stl;

use self::fit::Fit;
use self::scene::Scene;
use self::shell::Shell;
use super::ReadOptions;
use super::codec::{Codec, Input, Sign};
use super::draft::Draft;
use crate::base::{Code, Diagnostic};

pub(super) use self::gltf::skeleton;

/// The most cells along the longest side of a mesh.
pub const MOST_RESOLUTION: u16 = 1024;
/// Few enough to edit by hand.
const USUAL_COLORS: u16 = 32;

pub(super) const GLTF: Codec = Codec {
    endings: &["glb", "gltf"],
    sign: Sign::Marks(&[b"glTF"]),
    read: |input| voxelise(gltf::read(input)?, input.options),
    writer: None,
};

pub(super) const OBJ: Codec = Codec {
    endings: &["obj"],
    sign: Sign::Marks(&[]),
    read: |input| voxelise(obj::read(input)?.with_note_in(input.bytes), input.options),
    writer: None,
};

pub(super) const STL: Codec = Codec {
    endings: &["stl"],
    sign: Sign::Consistent(stl::is_binary),
    read: |input| voxelise(stl::read(input.bytes)?.with_note_in(input.bytes), input.options),
    writer: None,
};

pub(super) const PLY: Codec = Codec {
    endings: &["ply"],
    sign: Sign::Marks(&[b"ply\n", b"ply\r"]),
    read: |input| voxelise(ply::read(input.bytes)?.with_note_in(input.bytes), input.options),
    writer: None,
};

pub(super) fn is_mesh(codec: &Codec) -> bool {
    [GLTF, OBJ, STL, PLY].iter().any(|mesh| mesh.endings == codec.endings)
}

fn voxelise(mut scene: Scene, options: &ReadOptions) -> Result<Draft, Diagnostic> {
    scene.choose(options)?;
    scene.stand_up(options.up);
    let fit = Fit::new(&scene, options)?;
    for position in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.positions) {
        *position = fit.place(*position);
    }
    if fit.is_one_to_one {
        scene.face_outward();
    }
    let mut draft = std::mem::take(&mut scene.draft);
    let owners = parts::owners(&scene);
    draft.voxels_per_metre = Some(fit.cells_per_unit());
    draft.origin = Some((fit.to_cells.translation * 1e4).round() / 1e4 + 0.0);
    // A bent joint would show the inside of a hollow limb.
    let is_solid = options.is_solid || owners.is_some();
    let most_colors = options.colors.unwrap_or(if fit.is_one_to_one { u16::MAX } else { USUAL_COLORS });
    let mut shell = Shell::of(&scene, fit.size, is_solid, most_colors, &mut draft)?;
    if shell.grid.is_empty() {
        return Err(Code::NoVoxels.error("none of its triangles has an area and a colour that can be seen"));
    }
    if fit.is_one_to_one && !options.is_solid {
        shell.spare_hollows()?;
    }
    let Some(owners) = owners else {
        return Ok(draft.with_grid(shell.whole(is_solid || fit.is_one_to_one)?, fit.size, None));
    };
    let bones = parts::add(&mut draft, &shell, &scene, &owners, &fit.to_cells)?;
    clips::add(&mut draft, &scene.skeleton, &bones, &fit.to_cells)?;
    draft.size = Some(fit.size);
    Ok(draft)
}

/// Reads a file that a mesh names. A path from another machine is tried as a plain name beside the mesh too.
fn read_named(input: &mut Input, path: &str) -> Result<Vec<u8>, Diagnostic> {
    let path = path.replace('\\', "/");
    let beside = path.rsplit_once('/').map(|(_, name)| name);
    (input.companion)(&path).or_else(|error| beside.and_then(|name| (input.companion)(name).ok()).ok_or(error))
}
