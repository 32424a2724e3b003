//! FBX, in text or binary, with its skins and clips. It is turned so that y is up, and scaled to metres.

use glam::{DAffine3, DVec4};
use ufbx::{BakeOpts, FileFormat, Node};

use super::coats::{Coats, Source, texture_of};
use super::{Piece, allocator, load, matrix, pieces, vector};
use crate::animate::{Bone, BoneClip, Channel, Curve, Property, Skeleton};
use crate::base::{Code, Diagnostic};
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::meshes::scene::Scene;
use crate::interchange::voxels::meshes::skinning::Binding;
use crate::interchange::voxels::meshes::{check_clip_length, check_node_count};

/// A file, with its nodes depth first. A node's place among those is its bone's index.
struct File {
    scene: ufbx::SceneRoot,
    in_order: Vec<usize>,
    /// By the file's index.
    bones: Vec<Option<usize>>,
}

pub(crate) fn skeleton(input: &mut Input) -> Result<Skeleton, Diagnostic> {
    File::open(input.bytes)?.skeleton()
}

pub(crate) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
    let file = File::open(input.bytes)?;
    let mut scene = Scene::new(format!("FBX, version {}", file.scene.metadata.version));
    let mut coats = Coats::default();
    let rest = scene.pose(file.skeleton()?);
    for (is_lost, what) in [
        (!file.scene.blend_shapes.is_empty(), "morph targets are left out, so the mesh has its base shape"),
        (!file.scene.nurbs_surfaces.is_empty(), "NURBS surfaces are left out"),
        (!file.scene.lights.is_empty(), "lights are left out"),
    ] {
        is_lost.then(|| scene.draft.warn(what));
    }
    for (bone, node) in (0..=u16::MAX).zip(file.nodes()) {
        let Some(source) = &node.mesh else { continue };
        let is_hidden = std::iter::successors(Some(node), |node| node.parent.as_deref()).any(|node| !node.visible);
        if is_hidden && !scene.takes_hidden(input.options) {
            continue;
        }
        let used = node.materials.iter().find_map(|material| texture_of(material)).map(|texture| &*texture.uv_set);
        let uvs =
            source.uv_sets.iter().find(|set| Some(&*set.name) == used).map_or(&source.vertex_uv, |set| &set.vertex_uv);
        let placement = rest[usize::from(bone)] * matrix(&node.geometry_to_node);
        let skin = source.skin_deformers.iter().find(|skin| !skin.weights.is_empty());
        let joint = |cluster: &ufbx::SkinCluster| match cluster.bone_node.as_deref().and_then(|node| file.bone_of(node))
        {
            Some(bone) => (bone as u16, rest[bone] * matrix(&cluster.geometry_to_bone)),
            None => (bone, placement),
        };
        // A vertex with no weights stays with its mesh.
        let binding: Binding =
            skin.iter().flat_map(|skin| &skin.clusters).map(joint).chain([(bone, placement)]).collect();
        for Piece { material, mut mesh, vertices } in pieces(&node.element.name, source, uvs, &mut scene)? {
            let material = material.and_then(|index| node.materials.get(index));
            mesh.bone = bone;
            coats.apply(
                material.map(|material| Source { material, folder: "", is_linear: true }),
                &mut mesh,
                input,
                &mut scene,
            );
            let Some(skin) = skin else {
                scene.meshes.push(mesh.placed(&placement));
                continue;
            };
            scene.add_skinned(mesh, &binding, |vertex| {
                let own = skin.vertices.get(vertices[vertex]).into_iter();
                let weights = own
                    .flat_map(|own| skin.weights.iter().skip(own.weight_begin as usize).take(own.num_weights as usize));
                let pulls: Vec<_> = weights.map(|pull| (pull.cluster_index as usize, pull.weight as f32)).collect();
                if pulls.is_empty() { vec![(binding.len() - 1, 1.0)] } else { pulls }
            })?;
        }
    }
    Ok(scene)
}

impl File {
    fn open(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let scene = load(bytes, FileFormat::Fbx)?;
        check_node_count(scene.nodes.len())?;
        let mut in_order = Vec::new();
        let mut bones = vec![None; scene.nodes.len()];
        let mut waiting = vec![&*scene.root_node];
        while let Some(node) = waiting.pop() {
            let index = node.element.typed_id as usize;
            bones[index] = Some(in_order.len());
            in_order.push(index);
            waiting.extend(node.children.as_ref().iter().rev().map(|child| &**child));
        }
        Ok(Self { scene, in_order, bones })
    }

    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.in_order.iter().map(|&index| &self.scene.nodes[index])
    }

    fn bone_of(&self, node: &Node) -> Option<usize> {
        self.bones[node.element.typed_id as usize]
    }

    fn skeleton(&self) -> Result<Skeleton, Diagnostic> {
        let bone = |node: &Node| {
            let own = &node.local_transform;
            Bone {
                name: if node.is_root { "RootNode".into() } else { node.element.name.to_string() },
                parent: node.parent.as_deref().and_then(|parent| self.bone_of(parent)),
                rest: [vector(own.translation).extend(1.0), quaternion(own.rotation), vector(own.scale).extend(1.0)],
                is_mesh: node.mesh.is_some(),
            }
        };
        let mut clips = self.scene.anim_stacks.iter().map(|stack| self.clip(stack)).collect::<Result<Vec<_>, _>>()?;
        // Many exporters leave an empty take behind.
        clips.retain(|clip| !clip.channels.is_empty());
        let mut bones: Vec<_> = self.nodes().map(bone).collect();
        if !clips.is_empty() {
            self.rest_as_bound(&mut bones, &mut clips);
        }
        Ok(Skeleton::new(bones, clips))
    }

    /// A file's nodes stand in whatever frame showed when it was saved. This rests them as the skin was bound instead.
    fn rest_as_bound(&self, bones: &mut [Bone], clips: &mut [BoneClip]) {
        let mut bound = vec![None; bones.len()];
        for cluster in &self.scene.skin_clusters {
            let bone = cluster.bone_node.as_deref().and_then(|node| self.bone_of(node));
            bone.into_iter().for_each(|bone| bound[bone] = Some(matrix(&cluster.bind_to_world)));
        }
        let mut world = Vec::<DAffine3>::new();
        for ((index, bone), node) in bones.iter_mut().enumerate().zip(self.nodes()) {
            let above = bone.parent.map_or(DAffine3::IDENTITY, |parent| world[parent]);
            let saved = matrix(&node.node_to_parent);
            let own = bound[index].map(|bound| above.inverse() * bound).filter(|own| own.inverse().is_finite());
            world.push(above * own.unwrap_or(saved));
            let Some(own) = own.filter(|own| !own.abs_diff_eq(saved, 1e-4)) else { continue };
            let (scale, rotation, translation) = own.to_scale_rotation_translation();
            let saved =
                std::mem::replace(&mut bone.rest, [translation.extend(1.0), rotation.into(), scale.extend(1.0)]);
            for clip in &mut *clips {
                // A later channel overrules these.
                let properties = [Property::Translation, Property::Rotation, Property::Scale];
                clip.channels.splice(
                    ..0,
                    properties.map(|property| Channel::holding(index, property, saved[property as usize])),
                );
            }
        }
    }

    /// FBX's curves, layers and pivots are sampled to straight keys.
    fn clip(&self, stack: &ufbx::AnimStack) -> Result<BoneClip, Diagnostic> {
        let name = stack.element.name.escape_debug();
        check_clip_length(&name, stack.time_end - stack.time_begin)?;
        let options = BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(&self.scene, &stack.anim, options).map_err(|error| {
            Code::BadFile.error(format!("the clip `{name}` cannot be read: {}", error.description.to_lowercase()))
        })?;
        let length = if baked.playback_duration > 0.0 { baked.playback_duration } else { baked.key_time_max };
        check_clip_length(&name, length)?;
        let mut channels = Vec::new();
        for node in &baked.nodes {
            let Some(bone) = self.bones[node.typed_id as usize] else { continue };
            let vectors = |keys: &[ufbx::BakedVec3]| {
                Vec::from_iter(keys.iter().map(|key| (key.time, vector(key.value).extend(1.0))))
            };
            let turns = node.rotation_keys.iter().map(|key| (key.time, quaternion(key.value))).collect();
            for (property, keys) in [
                (Property::Translation, vectors(&node.translation_keys)),
                (Property::Rotation, turns),
                (Property::Scale, vectors(&node.scale_keys)),
            ] {
                // A take may be a stretch of longer curves.
                let is_within =
                    |(time, value): &(f64, DVec4)| (-1e-4..=length + 1e-4).contains(time) && value.is_finite();
                let (times_ms, values): (Vec<_>, _) =
                    keys.into_iter().filter(is_within).map(|(time, value)| (1000.0 * time.max(0.0), value)).unzip();
                channels.extend((!times_ms.is_empty()).then_some(Channel {
                    bone,
                    property,
                    curve: Curve::Linear,
                    times_ms,
                    values,
                }));
            }
        }
        Ok(BoneClip { name: stack.element.name.to_string(), channels, loops: None })
    }
}

fn quaternion(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> DVec4 {
    DVec4::new(x, y, z, w)
}
