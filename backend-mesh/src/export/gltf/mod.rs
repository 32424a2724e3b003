//! The glTF file: nodes, meshes, a skin and clips.

mod clips;
mod lights;
mod materials;

use base64::Engine;
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::{self as json, Accessor, Index};
use vxs_ir::Diagnostic;

use self::materials::Materials;
pub(super) use self::materials::look_name;
use super::clip::{self, Clip};
use super::nodes::{Node, Tree};
use super::surface::{Batch, Surfaces};
use super::{Format, Job};
use crate::Face;
use crate::glb::{self, Document};

/// The nodes and clips, which all the levels of detail share.
pub(super) struct Rigged<'a> {
    pub(super) tree: Tree,
    scene: String,
    clips: Vec<Clip<'a>>,
}

/// A document with its buffer.
struct Writer {
    document: Document,
    buffer: Vec<u8>,
}

/// A batch, with the matrix and bone that it gets in its primitive.
struct Placed<'a> {
    batch: &'a Batch,
    matrix: DAffine3,
    bone: Option<u16>,
}

impl<'a> Rigged<'a> {
    pub(super) fn new(job: &Job<'a>, stem: &str) -> Result<Self, Diagnostic> {
        let mut tree = Tree::new(job);
        if job.options.is_skinned && tree.nodes.len() > u16::MAX.into() {
            return Err(vxs_ir::limits::exceeded("the skin has too many bones", "65,535 bones"));
        }
        Ok(Self { scene: tree.names.claim(stem, "scene"), tree, clips: clip::bake(job.model)? })
    }
}

pub(super) fn write(job: &Job, rigged: &Rigged, surfaces: &Surfaces) -> Vec<u8> {
    let (tree, mut writer) = (&rigged.tree, Writer { document: Document::new(), buffer: Vec::new() });
    let (mut roots, mut names) = (writer.add_nodes(&tree.nodes), tree.names.clone());
    let materials = Materials::new(&mut writer, job, surfaces);
    if !job.options.is_skinned {
        for batches in surfaces.batches.chunk_by(|a, b| (a.part, a.chunk) == (b.part, b.chunk)) {
            let (node, anchor) = tree.carrier(&batches[0]);
            let matrix = job.placement.matrix() * DAffine3::from_translation(job.placement.origin - anchor);
            let primitives =
                writer.primitives(batches.iter().map(|batch| Placed { batch, matrix, bone: None }), &materials);
            let mesh = writer.document.mesh(names.claim(&tree.nodes[node].name, "mesh"), primitives);
            writer.document.root.nodes[node].mesh = Some(mesh);
        }
    } else if !surfaces.batches.is_empty() {
        // The skin is bound in the rest pose, so the mesh looks right in programs that ignore skins.
        let pose = job.pose();
        let placed = surfaces.batches.iter().map(|batch| Placed {
            batch,
            matrix: job.placement.matrix() * pose[batch.part],
            bone: Some(tree.carrier(batch).0 as u16),
        });
        let (name, primitives) = (names.claim(&rigged.scene, "skin"), writer.primitives(placed, &materials));
        let (mesh, skin) = (writer.document.mesh(names.claim(&name, "mesh"), primitives), writer.add_skin(tree));
        roots.push(writer.document.root.push(json::Node {
            name: Some(name),
            mesh: Some(mesh),
            skin: Some(skin),
            ..Default::default()
        }));
    }
    lights::add(&mut writer, job, tree, &mut names);
    rigged.clips.iter().for_each(|clip| clips::add(&mut writer, job, tree, clip));
    writer.finish(job.format, rigged.scene.clone(), roots)
}

impl Writer {
    /// Adds the nodes under the numbers that they have, and returns the roots.
    fn add_nodes(&mut self, nodes: &[Node]) -> Vec<Index<json::Node>> {
        let (root, mut roots) = (&mut self.document.root, Vec::new());
        for node in nodes {
            let (scale, rotation, translation) = node.local.to_scale_rotation_translation();
            let (translation, rotation) = (translation + 0.0, rotation.normalize());
            let index = root.push(json::Node {
                name: Some(node.name.clone()),
                translation: (translation != DVec3::ZERO).then(|| translation.as_vec3().to_array()),
                rotation: (rotation.xyz().length() > 1e-12).then(|| json::scene::UnitQuaternion(quaternion(rotation))),
                scale: (scale.distance(DVec3::ONE) > 1e-9).then(|| scale.as_vec3().to_array()),
                extras: Some(&node.extras).filter(|keys| !keys.is_empty()).and_then(|keys| extras(keys.clone().into())),
                ..Default::default()
            });
            node.parent.map_or(&mut roots, |parent| root.nodes[parent].children.get_or_insert_default()).push(index);
        }
        roots
    }

    /// Every node is a bone, so that importers make one skeleton with the sockets in it.
    fn add_skin(&mut self, tree: &Tree) -> Index<json::Skin> {
        let unbind =
            tree.world_matrices().into_iter().map(|world| DMat4::from(world.inverse()).as_mat4().to_cols_array());
        let inverse_bind_matrices = Some(self.floats(unbind, Type::Mat4, None));
        let joints = (0..tree.nodes.len() as u32).map(Index::new).collect();
        let skin = json::Skin {
            inverse_bind_matrices,
            joints,
            skeleton: Some(Index::new(0)),
            name: None,
            extensions: None,
            extras: None,
        };
        self.document.root.push(skin)
    }

    /// One primitive for each material among some batches.
    fn primitives<'a>(&mut self, placed: impl Iterator<Item = Placed<'a>>, materials: &Materials) -> Vec<Primitive> {
        let mut placed: Vec<_> = placed.collect();
        let material = |placed: &Placed| materials.of_look[placed.batch.look];
        placed.sort_by_key(material);
        let groups = placed.chunk_by(|a, b| material(a) == material(b));
        groups.map(|group| self.primitive(group, material(&group[0]), materials)).collect()
    }

    fn primitive(&mut self, group: &[Placed], material: materials::DayAndNight, materials: &Materials) -> Primitive {
        const VERTICES: Option<Target> = Some(Target::ArrayBuffer);
        let count = group.iter().map(|placed| placed.batch.vertices.len()).sum::<usize>();
        let index_count = group.iter().map(|placed| placed.batch.indices.len()).sum::<usize>();
        self.buffer.reserve(60 * count + 4 * index_count);
        let mut range = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        for Placed { batch, matrix, .. } in group {
            append(&mut self.buffer, &batch.vertices, |vertex| {
                let position = (matrix.transform_point3(vertex.position.map(f64::from).into()) + 0.0).as_vec3();
                range = [range[0].min(position), range[1].max(position)];
                position.to_array().map(f32::to_le_bytes)
            });
        }
        let positions = self.appended(ComponentType::F32, Type::Vec3, VERTICES);
        self.document.bound(positions, range.map(Into::<[f32; 3]>::into).into_iter());
        for Placed { batch, matrix, .. } in group {
            let normals = Face::ALL
                .map(|face| (face.normal_under(&matrix.matrix3) + 0.0).as_vec3().to_array().map(f32::to_le_bytes));
            append(&mut self.buffer, &batch.vertices, |vertex| normals[vertex.face.index()]);
        }
        let normals = self.appended(ComponentType::F32, Type::Vec3, VERTICES);
        for Placed { batch, .. } in group {
            match materials.is_textured {
                true => append(&mut self.buffer, &batch.vertices, |vertex| {
                    [vertex.paint[0].to_le_bytes(), vertex.paint[1].to_le_bytes()]
                }),
                false => append(&mut self.buffer, &batch.vertices, |vertex| vertex.paint.map(f32::to_le_bytes)),
            }
        }
        let (semantic, shape) = if materials.is_textured {
            (Semantic::TexCoords(0), Type::Vec2)
        } else {
            (Semantic::Colors(0), Type::Vec3)
        };
        let paint = self.appended(ComponentType::F32, shape, VERTICES);
        let mut attributes = vec![(Semantic::Positions, positions), (Semantic::Normals, normals), (semantic, paint)];
        if group[0].bone.is_some() {
            for Placed { batch, bone, .. } in group {
                append(&mut self.buffer, &batch.vertices, |_| [bone.unwrap_or(0), 0, 0, 0].map(u16::to_le_bytes));
            }
            let bones = self.appended(ComponentType::U16, Type::Vec4, VERTICES);
            let weights = self.floats(std::iter::repeat_n([1.0, 0.0, 0.0, 0.0], count), Type::Vec4, VERTICES);
            attributes.extend([(Semantic::Joints(0), bones), (Semantic::Weights(0), weights)]);
        }

        // The highest 16-bit index is kept for restarting a strip.
        let (is_short, mut first) = (count <= u16::MAX.into(), 0);
        for Placed { batch, .. } in group {
            match is_short {
                true => append(&mut self.buffer, &batch.indices, |index| [((first + index) as u16).to_le_bytes()]),
                false => append(&mut self.buffer, &batch.indices, |index| [(first + index).to_le_bytes()]),
            }
            first += batch.vertices.len() as u32;
        }
        let component = if is_short { ComponentType::U16 } else { ComponentType::U32 };
        let indices = self.appended(component, Type::Scalar, Some(Target::ElementArrayBuffer));
        let mut primitive = glb::triangles(attributes, indices, material.0);
        if let Some(night) = material.1 {
            let mappings = serde_json::json!({ "mappings": [{ "material": night, "variants": [0] }] });
            primitive.extensions.get_or_insert_default().others.insert(materials::VARIANTS.into(), mappings);
        }
        primitive
    }

    /// Puts an extension's data at the top of the document.
    fn extend(&mut self, name: &str, data: serde_json::Value) {
        self.document.root.extensions_used.push(name.into());
        self.document.root.extensions.get_or_insert_default().others.insert(name.into(), data);
    }

    fn floats<const N: usize>(
        &mut self,
        elements: impl Iterator<Item = [f32; N]>,
        shape: Type,
        target: Option<Target>,
    ) -> Index<Accessor> {
        elements.flatten().for_each(|number| self.buffer.extend(number.to_le_bytes()));
        self.appended(ComponentType::F32, shape, target)
    }

    /// An accessor for what has been added to the buffer since the last.
    fn appended(&mut self, component: ComponentType, shape: Type, target: Option<Target>) -> Index<Accessor> {
        let count = (self.buffer.len() - self.document.buffer_length) / component.size() / shape.multiplicity();
        let accessor = self.document.accessor(count, component, shape, target);
        self.buffer.resize(self.document.buffer_length, 0);
        accessor
    }

    fn bytes(&mut self, bytes: &[u8]) -> Index<json::buffer::View> {
        self.buffer.extend(bytes);
        let view = self.document.view(bytes.len(), None);
        self.buffer.resize(self.document.buffer_length, 0);
        view
    }

    fn finish(mut self, format: Format, scene: String, roots: Vec<Index<json::Node>>) -> Vec<u8> {
        let embedded = || {
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&self.buffer))
        };
        let root = self.document.finish(Some(scene), roots, (format == Format::Gltf).then(embedded));
        let mut bytes = Vec::new();
        let written = match format {
            Format::Gltf => root.to_writer_pretty(&mut bytes).map_err(Into::into),
            _ => glb::write_head(&mut bytes, &root).map(|()| {
                // The buffer may be large, so we insert the header into it and avoid a second copy.
                self.buffer.splice(..0, bytes.drain(..));
                bytes = self.buffer;
            }),
        };
        debug_assert!(written.is_ok(), "the keys are strings, and a vector takes any bytes");
        bytes
    }
}

/// Appends the numbers for each item, in batches, to avoid a capacity check for every item.
fn append<T, const BYTES: usize, const N: usize>(
    buffer: &mut Vec<u8>,
    items: &[T],
    mut numbers: impl FnMut(&T) -> [[u8; BYTES]; N],
) {
    let mut batch = [[[0; BYTES]; N]; 256];
    for items in items.chunks(batch.len()) {
        batch.iter_mut().zip(items).for_each(|(slot, item)| *slot = numbers(item));
        buffer.extend_from_slice(batch[..items.len()].as_flattened().as_flattened());
    }
}

fn quaternion(rotation: DQuat) -> [f32; 4] {
    rotation.to_array().map(|part| part as f32 + 0.0)
}

fn extras(value: serde_json::Value) -> json::Extras {
    serde_json::value::to_raw_value(&value).ok()
}
