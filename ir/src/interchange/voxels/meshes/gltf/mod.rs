//! glTF 2, as `.gltf` or `.glb`. Every node of its scene is a bone.

mod coats;
mod file;
mod meshopt;
mod motion;
mod schema;
mod vertices;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use self::coats::Coats;
use self::file::{File, get, unsound};
use self::motion::Nodes;
use self::schema::{Instancing, Whole};
use self::vertices::Vertices;
use super::scene::Scene;
use super::skinning::{Binding, Pull};
use crate::animate::Skeleton;
use crate::base::{Diagnostic, limits};
use crate::interchange::voxels::codec::Input;

/// The extensions that are read, that have a warning of their own, or that say nothing which a voxel could show. Each
/// is without its maker's prefix.
const UNREMARKED: [&str; 17] = [
    "animation_pointer",
    "draco_mesh_compression",
    "materials_emissive_strength",
    "materials_ior",
    "materials_pbrSpecularGlossiness",
    "materials_specular",
    "materials_transmission",
    "materials_unlit",
    "materials_volume",
    "mesh_gpu_instancing",
    "mesh_quantization",
    "meshopt_compression",
    "node_visibility",
    "texture_basisu",
    "texture_transform",
    "texture_webp",
    "xmp_json_ld",
];

/// Only the bones and the clips.
pub(super) fn skeleton(input: &mut Input) -> Result<Skeleton, Diagnostic> {
    let file = File::open(input)?;
    Nodes::of(&file)?.skeleton(&file)
}

pub(super) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
    let file = File::open(input)?;
    let root = &file.root;
    let nodes = Nodes::of(&file)?;
    let mut scene = Scene::new("glTF 2");
    let mut coats = Coats::default();
    scene.voxel_size = root.asset.extras["voxelSize"].as_f64();
    let rest = scene.pose(nodes.skeleton(&file)?);
    name_losses(&file, &nodes, &mut scene);
    let mut is_hidden = Vec::new();
    for (bone, node) in (0..=u16::MAX).zip(&nodes.in_order) {
        let parent = scene.skeleton.bones[usize::from(bone)].parent;
        is_hidden
            .push(node.extensions.visibility.visible == Some(false) || parent.is_some_and(|above| is_hidden[above]));
        let Some(mesh) = node.mesh.map(|mesh| get(&root.meshes, mesh, "mesh")).transpose()? else { continue };
        if is_hidden[usize::from(bone)] && !scene.takes_hidden(input.options) {
            continue;
        }
        let binding = node.skin.map(|skin| bind(&file, skin, &nodes, &rest, &mut scene)).transpose()?;
        let instances =
            node.extensions.instancing.as_ref().map(|instancing| instances(&file, instancing)).transpose()?;
        for primitive in &mesh.primitives {
            let Some(vertices) = Vertices::of(&file, primitive)? else { continue };
            let Some(mut made) = vertices.mesh(&mut scene)? else {
                scene.draft.warn("lines are left out");
                continue;
            };
            if !primitive.targets.is_empty() {
                scene.draft.warn("morph targets are left out, so the mesh has its base shape");
            }
            (made.name, made.bone) = (node.name.clone().or(mesh.name.clone()).unwrap_or_default(), bone);
            coats.apply((&file, &vertices), primitive.material, &mut made, input, &mut scene)?;
            for instance in instances.iter().flatten() {
                scene.admit([made.positions.len().max(64), made.triangles.len()])?;
                scene.meshes.push(made.clone().placed(&(rest[usize::from(bone)] * *instance)));
            }
            match &binding {
                _ if instances.is_some() => {}
                Some(binding) if primitive.attributes.contains_key("JOINTS_0") => {
                    scene.add_skinned(made, binding, pulls(&vertices)?)?;
                }
                _ => scene.meshes.push(made.placed(&rest[usize::from(bone)])),
            }
        }
    }
    Ok(scene)
}

fn name_losses(file: &File, nodes: &Nodes, scene: &mut Scene) {
    let root = &file.root;
    let is_lost = |name: &&String| name.split_once('_').is_none_or(|(_, rest)| !UNREMARKED.contains(&rest));
    let extensions: Vec<_> = root.extensions_used.iter().filter(is_lost).map(|name| name.escape_debug()).collect();
    if !extensions.is_empty() {
        scene.draft.warn(&format!("what it says with {} is left out", limits::listed(extensions)));
    }
    let targets = root.animations.iter().flat_map(|clip| &clip.channels).map(|channel| &channel.target);
    let lost = targets.filter(|target| target.path == "pointer" && nodes.moved_by(target).is_none());
    let pointers: indexmap::IndexSet<_> = lost.map(|target| &target.extensions.pointer.pointer).collect();
    if !pointers.is_empty() {
        let pointers = limits::listed(pointers.into_iter().map(|pointer| pointer.escape_debug()));
        scene.draft.warn(&format!("the channels of KHR_animation_pointer for {pointers} are left out"));
    }
    if root.scenes.iter().filter(|scene| !scene.nodes.is_empty()).count() > 1 {
        scene.draft.warn("it has several scenes, and all but its main one are left out");
    }
}

fn instances(file: &File, instancing: &Instancing) -> Result<Vec<DAffine3>, Diagnostic> {
    let [places, turns, scales] = ["TRANSLATION", "ROTATION", "SCALE"]
        .map(|name| instancing.attributes.get(name).map_or(Ok(Vec::new()), |&index| file.vectors(index)));
    let [places, turns, scales] = [places?, turns?, scales?];
    let instance = |nth: usize| {
        DAffine3::from_scale_rotation_translation(
            scales.get(nth).map_or(DVec3::ONE, |scale| scale.truncate()),
            DQuat::from_vec4(turns.get(nth).map_or(DVec4::W, |turn| turn.normalize_or(DVec4::W))),
            places.get(nth).map_or(DVec3::ZERO, |place| place.truncate()),
        )
    };
    let count = places.len().max(turns.len()).max(scales.len());
    file.admit(100 * count)?;
    Ok((0..count).map(instance).collect())
}

fn bind(file: &File, index: Whole, nodes: &Nodes, rest: &[DAffine3], scene: &mut Scene) -> Result<Binding, Diagnostic> {
    let skin = get(&file.root.skins, index, "skin")?;
    let matrices = skin.inverse_bind_matrices.map(|matrices| file.count(matrices)).transpose()?;
    scene.admit([4 * skin.joints.len().max(matrices.unwrap_or(0)), 0])?;
    let numbers = skin.inverse_bind_matrices.map(|matrices| file.numbers(matrices)).transpose()?;
    let joint = |(nth, &node): (usize, &Whole)| {
        let bone =
            nodes.bone_of(node).ok_or_else(|| unsound(format!("node {node} of skin {index} is not in the scene")))?;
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

/// Gives the joints that pull on a vertex.
fn pulls(vertices: &Vertices) -> Result<impl Fn(usize) -> Vec<Pull> + use<>, Diagnostic> {
    const MOST_SETS: u32 = 2;
    let set = |set| Ok([vertices.attribute(&format!("JOINTS_{set}"))?, vertices.attribute(&format!("WEIGHTS_{set}"))?]);
    let sets = (0..MOST_SETS).map(set).collect::<Result<Vec<_>, Diagnostic>>()?;
    Ok(move |vertex: usize| {
        let own = sets.iter().filter_map(|[joints, weights]| Some((joints.get(vertex)?, weights.get(vertex)?)));
        own.flat_map(|(joints, weights)| {
            joints.to_array().map(|joint| joint as usize).into_iter().zip(weights.to_array())
        })
        .collect()
    })
}
