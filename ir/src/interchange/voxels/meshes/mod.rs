//! Meshes, turned into voxels.
//!
//! A reader gives a `Scene`. Its triangles are cut into samples, one for each cell that they touch; the samples give
//! each cell a colour and its bones; and then the inside is filled, and the bones become parts with joints and keys.

mod coat;
mod fit;
mod gltf;
mod holes;
mod parts;
mod pieces;
mod ply;
mod samples;
mod scene;
mod shell;
mod skinning;
mod stl;
#[cfg_attr(target_family = "wasm", path = "no_ufbx.rs")]
mod ufbx;

use std::collections::BTreeSet;

use self::fit::Fit;
use self::parts::Owners;
use self::scene::Scene;
use self::shell::Shell;
use super::clips::{self, check_clip_length};
use super::codec::{Codec, Input, Sign};
use super::draft::Draft;
use super::{Purpose, ReadOptions};
use crate::animate::Skeleton;
use crate::base::{Code, Diagnostic, limits};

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

pub(super) const FBX: Codec = Codec {
    endings: &["fbx"],
    sign: Sign::Marks(&[b"Kaydara FBX Binary", b"; FBX "]),
    read: |input| voxelise(ufbx::fbx::read(input)?, input.options),
    writer: None,
};

pub(super) const OBJ: Codec = Codec {
    endings: &["obj"],
    sign: Sign::Marks(&[]),
    read: |input| voxelise(ufbx::obj::read(input)?.with_note_in(input.bytes), input.options),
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
    read: |input| voxelise(ply::read(input)?.with_note_in(input.bytes), input.options),
    writer: None,
};

pub(super) fn is_mesh(codec: &Codec) -> bool {
    [GLTF, FBX, OBJ, STL, PLY].iter().any(|mesh| mesh.endings == codec.endings)
}

/// The bones and the clips of a file, if its format has any.
pub(super) fn skeleton(codec: &Codec, input: &mut Input) -> Option<Result<Skeleton, Diagnostic>> {
    match codec.endings {
        endings if endings == GLTF.endings => Some(gltf::skeleton(input)),
        endings if endings == FBX.endings => Some(ufbx::fbx::skeleton(input)),
        _ => None,
    }
}

fn check_node_count(count: usize) -> Result<(), Diagnostic> {
    let most = usize::from(u16::MAX);
    if count > most { Err(limits::exceeded("it has too many nodes", limits::grouped(most as u64))) } else { Ok(()) }
}

fn voxelise(mut scene: Scene, options: &ReadOptions) -> Result<Draft, Diagnostic> {
    scene.choose(options)?;
    scene.stand_up(options.up);
    let fit = Fit::new(&scene, options)?;
    for position in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.positions) {
        *position = fit.place(*position);
    }
    let is_closed = fit.is_one_to_one && !scene.is_cloud();
    if is_closed {
        scene.face_outward();
    }
    let mut draft = std::mem::take(&mut scene.draft);
    draft.voxels_per_metre = Some(fit.cells_per_unit());
    draft.origin = Some((fit.to_cells.translation * 1e4).round() / 1e4 + 0.0);
    let has_parts = options.purpose != Purpose::Voxels;
    let attachments = if has_parts { pieces::attachments(&scene) } else { BTreeSet::new() };
    let owners = Owners::of(&scene, &attachments);
    let samples = samples::of(&scene.meshes, fit.size)?;
    if samples.is_empty() {
        return Err(Code::NoVoxels.error("none of its triangles has an area and a colour that can be seen"));
    }
    let (apart, surfaces) = match owners.as_ref().filter(|_| has_parts) {
        Some(owners) => pieces::set_apart(samples, owners, &attachments),
        None => (Vec::new(), vec![samples]),
    };
    // A bent joint would show the inside of a hollow limb.
    let is_solid = options.is_solid || owners.is_some();
    let body = scene.meshes.iter().filter(|mesh| !mesh.weights.is_empty() || !apart.contains(&mesh.bone.into()));
    let lids = if is_solid { samples::of(&[holes::lids(body)], fit.size)? } else { Vec::new() };
    let most_colors = options.colors.unwrap_or(if fit.is_one_to_one { u16::MAX } else { USUAL_COLORS });
    let mut shells = Shell::all(surfaces, &lids, &scene.meshes, most_colors, &mut draft)?;
    shells.iter_mut().filter(|_| is_closed && !options.is_solid).try_for_each(Shell::spare_hollows)?;
    let shell = shells.remove(0);
    let Some(owners) = owners else {
        return Ok(draft.with_grid(shell.whole(is_solid || is_closed)?, fit.size, None));
    };
    let whole = apart.into_iter().zip(shells).map(|(bone, shell)| Ok((bone, shell.whole(true)?)));
    let whole = whole.collect::<Result<_, Diagnostic>>()?;
    let bones = parts::add(&mut draft, (&shell, whole), &scene.skeleton, &owners, &fit.to_cells)?;
    if has_parts {
        clips::add(&mut draft, &scene.skeleton, &bones, &fit.to_cells)?;
        pieces::note(&mut draft, &scene, &attachments, &bones, options.purpose);
        draft.notes.clips = scene.clip_names(&draft, &bones);
    }
    draft.size = Some(fit.size);
    Ok(draft)
}

/// Reads a file that a mesh names. If the path is from another machine, the file is looked for beside the mesh, in the
/// last folder of that path, and in `textures`.
fn read_named(input: &mut Input, path: &str) -> Result<Vec<u8>, Diagnostic> {
    let path = path.replace('\\', "/");
    let mut steps = path.rsplit('/');
    let name = steps.next().unwrap_or_default();
    let folder = steps.next().filter(|folder| !matches!(*folder, "" | "." | ".."));
    let others = [Some(name.into()), folder.map(|folder| format!("{folder}/{name}")), Some(format!("textures/{name}"))];
    let mut others = others.into_iter().flatten().filter(|other: &String| *other != path);
    (input.companion)(&path).or_else(|error| others.find_map(|other| (input.companion)(&other).ok()).ok_or(error))
}
