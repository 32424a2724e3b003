//! The glTF file: nodes, meshes, a skin and clips.

mod bodies;
mod clips;
mod lights;
mod materials;
mod meshes;

use base64::Engine as _;
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::{self as json, Accessor, Index};
use serde_json::{Map, json};
use vxs_ir::{Code, Diagnostic};

use self::materials::Materials;
pub(super) use self::materials::look_name;
use self::meshes::Mesher;
use super::clip::{self, Clip};
use super::engine::BoneNames;
use super::names::Names;
use super::nodes::{Node, Tree};
use super::shells::Shell;
use super::surface::{Batch, Surfaces};
use super::tracks::{self, Track};
use super::{Export, Format, Job};
use crate::Face;
use crate::glb::{self, Document};

/// The nodes and clips, which all the levels of detail share.
pub(super) struct Rigged<'a> {
    pub(super) tree: Tree,
    scene: String,
    clips: Vec<Clip<'a>>,
    /// For each clip, its name in the file.
    clip_names: Vec<String>,
    /// For each clip, its tracks if each part has one node.
    tracks: Option<Vec<Vec<Track>>>,
}

/// A document with its buffer.
struct Writer {
    document: Document,
    buffer: Vec<u8>,
    roots: Vec<Index<json::Node>>,
}

/// A batch, with the matrix and bone that it gets in its primitive.
struct Placed<'a> {
    batch: &'a Batch,
    matrix: DAffine3,
    bone: Option<u16>,
}

impl<'a> Rigged<'a> {
    /// Adds its warnings and its choices of names to `export`.
    pub(super) fn new(job: &Job<'a>, stem: &str, export: &mut Export) -> Result<Self, Diagnostic> {
        let (mut tree, clips, mut names) = (Tree::new(job), clip::bake(job.model)?, Names::new(job.habits));
        if job.options.is_skinned && tree.bones.len() > u16::MAX.into() {
            return Err(vxs_ir::limits::exceeded("the skin has too many bones", "65,535 bones"));
        }
        if let Some(most) =
            job.habits.map(|habits| habits.most_bones).filter(|&most| job.options.is_skinned && tree.bones.len() > most)
        {
            let warning = Code::LostInExport
                .warning(format!("the skin has {} bones, and the engine takes {most}", tree.bones.len()));
            export.warnings.push(warning.with_hint("use fewer parts or frames, or export without a skin"));
        }
        let clip_names =
            clips.iter().map(|clip| names.claim_clip(&clip.animation.name, clip.animation.playback.looping)).collect();
        let tracks = job.habits.map(|_| tracks::of(job, &tree, &clips, &mut export.warnings));
        let rigged = Self { scene: tree.names.claim(stem, "scene"), tree, clips, clip_names, tracks };
        let renamed: Vec<_> =
            rigged.renamings(job).into_iter().flatten().map(|(old, new)| format!("`{old}` is {new}")).collect();
        export.choices.extend(renamed.first().map(|first| match renamed.len() - 1 {
            0 => first.replace('"', "`"),
            more => format!("{}, and the interface file lists {more} more new names", first.replace('"', "`")),
        }));
        Ok(rigged)
    }

    /// The parts and the clips that a preset has given other names, each by its own.
    fn renamings(&self, job: &Job) -> [Map<String, serde_json::Value>; 2] {
        let changed = |(old, new): (&String, &String)| {
            (old != new && job.habits.is_some()).then(|| (old.clone(), new.as_str().into()))
        };
        let parts = job
            .model
            .rig()
            .parts
            .iter()
            .enumerate()
            .map(|(index, part)| (&part.name, &self.tree.nodes[self.tree.node(index)].name));
        let clips = self.clips.iter().map(|clip| &clip.animation.name).zip(&self.clip_names);
        [parts.filter_map(changed).collect(), clips.filter_map(changed).collect()]
    }

    /// The text of the file that lists the joints that a game drives.
    pub(super) fn interface(&self, job: &Job, name: &str) -> String {
        let mut interface = json!({ "name": name, "joints": self.tree.driven });
        if job.habits.is_some() {
            [interface["nodes"], interface["clips"]] = self.renamings(job).map(Into::into);
        }
        format!("{interface:#}\n")
    }
}

pub(super) fn write(
    job: &Job,
    rigged: &Rigged,
    (shells, surfaces): (&[Shell], &Surfaces),
    stem: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<u8> {
    let (tree, mut names) = (&rigged.tree, rigged.tree.names.clone());
    let mut writer = Writer { document: Document::new(), buffer: Vec::new(), roots: Vec::new() };
    tree.nodes.iter().for_each(|node| _ = writer.add_node(node));
    let materials = &Materials::new(&mut writer, job, surfaces, stem);
    let shown_by = Mesher { writer: &mut writer, job, rigged, names: &mut names, materials }.add(shells, surfaces);
    warnings.extend(bodies::add(&mut writer, job, tree, &shown_by));
    lights::add(&mut writer, job, tree, &mut names);
    for (nth, (clip, name)) in rigged.clips.iter().zip(&rigged.clip_names).enumerate() {
        clips::add(&mut writer, job, tree, (clip, name), rigged.tracks.as_ref().map(|tracks| &tracks[nth][..]));
    }
    if let Some(humanoid) = job.humanoid.filter(|_| job.format == Format::Vrm) {
        let bones: Map<_, _> =
            humanoid.names(BoneNames::Vrm).map(|(part, name)| (name, json!({ "node": tree.node(part) }))).collect();
        // The format needs an author and a licence. With no more said, that licence lets only the author use the avatar.
        let meta = json!({ "name": stem, "authors": ["unknown"], "licenseUrl": "https://vrm.dev/licenses/1.0/" });
        writer.extend("VRMC_vrm", json!({ "specVersion": "1.0", "meta": meta, "humanoid": { "humanBones": bones } }));
    }
    writer.finish(job.format, rigged.scene.clone())
}

fn place(node: &mut json::Node, local: &DAffine3) {
    let (scale, rotation, translation) = local.to_scale_rotation_translation();
    let (translation, rotation) = (translation + 0.0, rotation.normalize());
    node.translation = (translation != DVec3::ZERO).then(|| translation.as_vec3().to_array());
    node.rotation = (rotation.xyz().length() > 1e-12).then(|| json::scene::UnitQuaternion(quaternion(rotation)));
    node.scale = (scale.distance(DVec3::ONE) > 1e-9).then(|| scale.as_vec3().to_array());
}

impl Writer {
    /// Returns its index. The tree's nodes come first, so they keep the numbers that they have.
    fn add_node(&mut self, node: &Node) -> usize {
        let extras = Some(&node.extras).filter(|keys| !keys.is_empty()).and_then(|keys| extras(keys.clone().into()));
        let (root, mut own) =
            (&mut self.document.root, json::Node { name: Some(node.name.clone()), extras, ..Default::default() });
        place(&mut own, &node.local);
        let index = root.push(own);
        node.parent.map_or(&mut self.roots, |parent| root.nodes[parent].children.get_or_insert_default()).push(index);
        index.value()
    }

    fn add_skin(&mut self, tree: &Tree) -> Index<json::Skin> {
        let world = tree.world_matrices();
        let unbind = tree.bones.iter().map(|&bone| DMat4::from(world[bone].inverse()).as_mat4().to_cols_array());
        let inverse_bind_matrices = Some(self.floats(unbind, Type::Mat4, None));
        let skin = json::Skin {
            inverse_bind_matrices,
            joints: tree.bones.iter().map(|&bone| Index::new(bone as u32)).collect(),
            // Some importers make a bone of this node, so it is named only if it is one.
            skeleton: (tree.bones.first() == Some(&0)).then(|| Index::new(0)),
            name: None,
            extensions: None,
            extras: None,
        };
        self.document.root.push(skin)
    }

    /// Gives the primitives of some batches a morph target that takes every vertex to the origin.
    fn add_collapse<'a>(
        &mut self,
        primitives: &mut [Primitive],
        placed: impl Iterator<Item = Placed<'a>>,
        materials: &Materials,
    ) {
        let mut placed: Vec<_> = placed.collect();
        let material = |placed: &Placed| materials.of_look[placed.batch.look];
        placed.sort_by_key(material);
        for (primitive, group) in primitives.iter_mut().zip(placed.chunk_by(|a, b| material(a) == material(b))) {
            let moves = || {
                group.iter().flat_map(|own| {
                    own.batch.vertices.iter().map(|vertex| vertex.placed(&own.matrix)[0].map(|part| 0.0 - part))
                })
            };
            let positions = self.floats(moves(), Type::Vec3, Some(Target::ArrayBuffer));
            self.document.bound(positions, moves());
            primitive.targets =
                Some(vec![json::mesh::MorphTarget { positions: Some(positions), normals: None, tangents: None }]);
        }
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
        let mut primitive = glb::triangles(attributes, indices, Some(material.0));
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

    fn finish(mut self, format: Format, scene: String) -> Vec<u8> {
        let embedded = || {
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&self.buffer))
        };
        let root = self.document.finish(Some(scene), self.roots, (format == Format::Gltf).then(embedded));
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
