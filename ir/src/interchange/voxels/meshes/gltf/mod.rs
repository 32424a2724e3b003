//! glTF 2, as `.gltf` or `.glb`. Every node of its scene is a bone.

mod coats;
mod file;
mod motion;

use glam::{DAffine3, DMat4, Vec2, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Skin};

use self::coats::Coats;
use self::file::{File, unsound};
use self::motion::Nodes;
use super::scene::{Mesh, Scene};
use crate::animate::Skeleton;
use crate::base::{Code, Diagnostic};
use crate::interchange::voxels::codec::Input;

/// Each joint of a skin: its bone, and the matrix that takes a vertex to where that bone has it at rest.
type Binding = Vec<(u16, DAffine3)>;

/// Only the bones and the clips.
pub(crate) fn skeleton(input: &mut Input) -> Result<Skeleton, Diagnostic> {
    let file = File::open(input)?;
    Nodes::of(&file)?.skeleton(&file)
}

pub(super) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
    let file = File::open(input)?;
    let root = &file.root;
    let nodes = Nodes::of(&file)?;
    if root.extensions_required.iter().any(|name| name == "KHR_draco_mesh_compression") {
        return Err(file::compressed("Draco"));
    }
    let mut scene = Scene::new("glTF 2");
    let mut coats = Coats::default();
    scene.skeleton = nodes.skeleton(&file)?;
    let extras = root.asset.extras.as_ref().and_then(|extras| serde_json::from_str(extras.get()).ok());
    scene.voxel_size = extras.and_then(|extras: serde_json::Value| extras["voxelSize"].as_f64());
    for name in scene.skeleton.grow_specks() {
        let name = name.escape_debug();
        scene.draft.warn(&format!("`{name}` is a speck at rest, so it is modelled at its greatest size in a clip"));
    }
    let rest = scene.skeleton.rest_pose();
    for (bone, node) in (0..=u16::MAX).zip(&nodes.in_order) {
        let Some(mesh) = node.mesh.map(|mesh| file.get(mesh, "mesh")).transpose()? else { continue };
        let binding = node.skin.map(|skin| bind(&file, skin, &nodes, &rest, &mut scene)).transpose()?;
        if node.extensions.as_ref().is_some_and(|own| own.others.contains_key("EXT_mesh_gpu_instancing")) {
            scene.draft.warn("instances made with EXT_mesh_gpu_instancing are left out, but for one of each");
        }
        for primitive in &mesh.primitives {
            let Some(mut made) = triangles(&file, primitive, &mut scene)? else { continue };
            (made.name, made.bone) = (node.name.clone().or(mesh.name.clone()).unwrap_or_default(), bone);
            coats.apply(&file, primitive, &mut made, input, &mut scene)?;
            match &binding {
                Some(binding) if attribute(primitive, Semantic::Joints(0)).is_some() => {
                    skin(&file, primitive, binding, &mut made)?;
                }
                _ => place(&mut made, &rest[usize::from(bone)]),
            }
            scene.meshes.push(made);
        }
    }
    Ok(scene)
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<gltf::json::Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// One value for each vertex, or none if the primitive lacks the attribute. Parts that it leaves out are 1.
fn per_vertex(file: &File, primitive: &Primitive, semantic: Semantic, mesh: &Mesh) -> Result<Vec<Vec4>, Diagnostic> {
    let Some(index) = attribute(primitive, semantic) else { return Ok(Vec::new()) };
    if file.count(index)? != mesh.positions.len() {
        return Err(unsound(format!("accessor {index} does not have one value for each vertex")));
    }
    Ok(file.vectors(index)?.into_iter().map(|vector| vector.as_vec4()).collect())
}

fn uvs(
    file: &File,
    primitive: &Primitive,
    set: u32,
    mesh: &Mesh,
) -> Result<impl Iterator<Item = Vec2> + use<>, Diagnostic> {
    Ok(per_vertex(file, primitive, Semantic::TexCoords(set), mesh)?.into_iter().map(|uv| Vec2::new(uv.x, uv.y)))
}

/// `None` if it has none.
fn triangles(file: &File, primitive: &Primitive, scene: &mut Scene) -> Result<Option<Mesh>, Diagnostic> {
    let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(None) };
    let Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) = primitive.mode else {
        scene.draft.warn("points and lines are left out");
        return Ok(None);
    };
    if primitive.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
        scene.draft.warn("morph targets are left out, so the mesh has its base shape");
    }
    let count = file.count(primitive.indices.unwrap_or(positions))?;
    scene.admit([file.count(positions)?.max(64), if mode == Mode::Triangles { count / 3 } else { count }])?;
    let mut mesh =
        Mesh { positions: file.vectors(positions)?.into_iter().map(|at| at.truncate()).collect(), ..Mesh::default() };
    let corners: Vec<_> = match primitive.indices {
        Some(indices) => file.numbers(indices)?.into_iter().map(|index| index as u32).collect(),
        None => (0..count as u32).collect(),
    };
    for (first, corner) in corners.windows(3).enumerate().step_by(if mode == Mode::Triangles { 3 } else { 1 }) {
        mesh.add_face(&match mode {
            Mode::TriangleFan => [corners[0], corner[1], corner[2]],
            Mode::TriangleStrip if first % 2 == 1 => [corner[1], corner[0], corner[2]],
            _ => [corner[0], corner[1], corner[2]],
        })?;
    }
    mesh.colors = per_vertex(file, primitive, Semantic::Colors(0), &mesh)?;
    Ok(Some(mesh))
}

fn place(mesh: &mut Mesh, matrix: &DAffine3) {
    mesh.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
    if matrix.matrix3.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

fn bind(
    file: &File,
    index: Index<Skin>,
    nodes: &Nodes,
    rest: &[DAffine3],
    scene: &mut Scene,
) -> Result<Binding, Diagnostic> {
    let skin = file.get(index, "skin")?;
    let matrices = skin.inverse_bind_matrices.map(|matrices| file.count(matrices)).transpose()?;
    scene.admit([4 * skin.joints.len().max(matrices.unwrap_or(0)), 0])?;
    let numbers = skin.inverse_bind_matrices.map(|matrices| file.numbers(matrices)).transpose()?;
    let joint = |(nth, node): (usize, &Index<_>)| {
        let bone =
            nodes.bone_of(*node).ok_or_else(|| unsound(format!("node {node} of skin {index} is not in the scene")))?;
        let unbound = match &numbers {
            Some(numbers) => DMat4::from_cols_array(
                numbers.as_chunks().0.get(nth).ok_or_else(|| unsound(format!("skin {index} has too few matrices")))?,
            ),
            None => DMat4::IDENTITY,
        };
        Ok((bone as u16, rest[bone] * DAffine3::from_mat4(unbound)))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Poses the vertices as the bones rest, and keeps each one's heaviest bones.
fn skin(file: &File, primitive: &Primitive, binding: &Binding, mesh: &mut Mesh) -> Result<(), Diagnostic> {
    const MOST_SETS: u32 = 2;
    let set = |set| {
        Ok([
            per_vertex(file, primitive, Semantic::Joints(set), mesh)?,
            per_vertex(file, primitive, Semantic::Weights(set), mesh)?,
        ])
    };
    let sets = (0..MOST_SETS).map(set).collect::<Result<Vec<_>, Diagnostic>>()?;
    for (vertex, position) in mesh.positions.iter_mut().enumerate() {
        let own = sets.iter().filter_map(|[joints, weights]| Some((joints.get(vertex)?, weights.get(vertex)?)));
        let own = own.flat_map(|(joints, weights)| joints.to_array().into_iter().zip(weights.to_array()));
        let pull = |(joint, weight): (f32, f32)| {
            let stray = || {
                Code::BadFile.error(format!(
                    "a vertex of `{}` uses joint {joint}, which its skin lacks",
                    mesh.name.escape_debug()
                ))
            };
            binding.get(joint as usize).map(|(bone, matrix)| (*bone, weight, matrix)).ok_or_else(stray)
        };
        let mut pulls = own.filter(|&(_, weight)| weight > 0.0).map(pull).collect::<Result<Vec<_>, _>>()?;
        pulls.extend(binding.first().filter(|_| pulls.is_empty()).map(|(bone, matrix)| (*bone, 1.0, matrix)));
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = pulls.iter().map(|pull| pull.1).sum();
        *position = pulls
            .iter()
            .map(|(_, weight, matrix)| matrix.transform_point3(*position) * f64::from(weight / total))
            .sum();
        mesh.weights
            .push(std::array::from_fn(|nth| pulls.get(nth).map_or((mesh.bone, 0.0), |pull| (pull.0, pull.1 / total))));
    }
    Ok(())
}
