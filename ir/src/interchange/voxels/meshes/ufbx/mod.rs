//! FBX and Wavefront OBJ, which the ufbx library reads.

mod coats;
pub(super) mod fbx;
pub(super) mod obj;

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use ufbx::{
    AllocatorOpts, CoordinateAxes, ErrorType, FileFormat, IndexErrorHandling, InheritModeHandling, LoadOpts, Progress,
    ProgressCb, ProgressResult,
};

use super::coat::from_srgb;
use super::scene::{Mesh, Scene};
use crate::base::{Code, Diagnostic, limits};

/// The most that ufbx may take for its work, and again for its result.
const MOST_MEMORY: usize = 1 << 30;

/// The faces of one mesh that have one material.
struct Piece {
    material: Option<usize>,
    mesh: Mesh,
    /// The file's index of each of our vertices. We have one for each corner of a face.
    vertices: Vec<usize>,
}

fn allocator() -> AllocatorOpts {
    AllocatorOpts { memory_limit: MOST_MEMORY, ..Default::default() }
}

/// With these, ufbx opens no file by itself.
fn options<'a>(file_format: FileFormat) -> LoadOpts<'a> {
    LoadOpts {
        file_format,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        index_error_handling: IndexErrorHandling::NoIndex,
        node_depth_limit: 1000,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // A bone of ours takes its parent's scale whole, where one of FBX may ignore it.
        inherit_mode_handling: InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        obj_split_groups: true,
        ..Default::default()
    }
}

fn load(bytes: &[u8], format: FileFormat) -> Result<ufbx::SceneRoot, Diagnostic> {
    ufbx::load_memory(bytes, options(format)).map_err(|error| {
        if matches!(error.type_, ErrorType::MemoryLimit | ErrorType::OutOfMemory) {
            return limits::exceeded("it is too large", format!("{} MiB once it is read", MOST_MEMORY >> 20));
        }
        // An error has no place, so the file is read again to see how far that gets.
        let mut reached = 0;
        let mut note = |progress: &Progress| {
            reached = (progress.bytes_read as usize).min(bytes.len());
            ProgressResult::Continue
        };
        _ = ufbx::load_memory(
            bytes,
            LoadOpts { progress_cb: ProgressCb::Mut(&mut note), progress_interval_hint: 1, ..options(format) },
        );
        let place = match format {
            FileFormat::Fbx => format!("near byte {reached}"),
            _ => format!("at line {}", bytes[..reached].split_inclusive(|&byte| byte == b'\n').count()),
        };
        let cause = if error.type_ == ErrorType::Unknown {
            "it cannot be read".into()
        } else {
            error.description.to_lowercase()
        };
        let format = format!("{format:?}").to_uppercase();
        Code::BadFile
            .error(format!("not a sound {format} file: {place}, {cause}"))
            .with_hint("it may be cut short or damaged")
    })
}

/// A mesh's faces by material, in its own space and with no coat yet.
fn pieces(
    name: &str,
    source: &ufbx::Mesh,
    uvs: &ufbx::VertexVec2,
    scene: &mut Scene,
) -> Result<Vec<Piece>, Diagnostic> {
    scene.admit([source.num_indices.max(64), source.num_triangles])?;
    let colors = &source.vertex_color;
    // Some programs write bytes.
    let has_bytes = colors.values.iter().any(|color| color.x.max(color.y).max(color.z) > 1.5);
    let mut pieces = BTreeMap::new();
    for (nth, face) in source.faces.iter().enumerate() {
        if face.num_indices == 2 {
            scene.draft.warn("lines are left out");
            continue;
        }
        let material = source.face_material.get(nth).map(|&index| index as usize);
        let empty = || Piece { material, mesh: Mesh { name: name.into(), ..Mesh::default() }, vertices: Vec::new() };
        let Piece { mesh, vertices, .. } = pieces.entry(material).or_insert_with(empty);
        let first = vertices.len() as u32;
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let place = value_at(corner, &source.vertex_indices, &source.vertices).ok_or_else(|| {
                Code::BadFile.error(format!("face {} of {} uses a vertex that is not there", nth + 1, mesh.title()))
            })?;
            vertices.push(source.vertex_indices[corner] as usize);
            // Files hold the digits of a 32-bit number.
            mesh.positions.push(vector(place).as_vec3().as_dvec3());
            if uvs.exists {
                let uv = value_at(corner, &uvs.indices, &uvs.values).unwrap_or_default();
                mesh.uvs.push(Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
            }
            if colors.exists {
                let color = value_at(corner, &colors.indices, &colors.values);
                let color = color.map(|color| rgb(color) / if has_bytes { 255.0 } else { 1.0 });
                mesh.colors.push(color.map_or(Vec4::ONE, |color| from_srgb(color.into())));
            }
        }
        mesh.add_face(&Vec::from_iter(first..vertices.len() as u32))?;
    }
    Ok(pieces.into_values().collect())
}

fn value_at<T: Copy>(corner: usize, indices: &[u32], values: &[T]) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn rgb(ufbx::Vec4 { x, y, z, .. }: ufbx::Vec4) -> Vec3 {
    DVec3::new(x, y, z).as_vec3()
}

fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
