//! The glTF file: nodes, meshes, a skin and clips.

mod bodies;
mod clips;
mod glows;
mod lights;
mod materials;
mod meshes;
mod meshopt;
mod primitives;

use base64::Engine as _;
use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::{self as json, Accessor, Index};
use serde_json::{Map, json};
use vxs_ir::{Code, Diagnostic, PartId};

use self::materials::Materials;
pub(super) use self::materials::look_name;
use self::meshes::Mesher;
use super::clip::{self, Clip};
use super::content::Content;
use super::engine::BoneNames;
use super::names::Names;
use super::nodes::{Node, Tree};
use super::shells::Shell;
use super::surface::Surfaces;
use super::tracks::{Track, Tracks};
use super::{Export, Format, Job, layers};
use crate::glb::{self, Document};

/// The nodes and clips, which all the levels of detail share.
pub(super) struct Rigged<'a> {
    pub(super) tree: Tree,
    scene: String,
    clips: Vec<Clip<'a>>,
    clip_names: Vec<String>,
    layers: Vec<String>,
    tracks: Vec<Vec<Track>>,
}

struct Writer {
    document: Document,
    buffer: Content,
    roots: Vec<Index<json::Node>>,
}

impl<'a> Rigged<'a> {
    /// Adds its warnings and its choices of names to `export`.
    pub(super) fn new(job: &Job<'a>, stem: &str, export: &mut Export) -> Result<Self, Diagnostic> {
        let mut tree = Tree::new(job);
        let clips = clip::bake(job.model)?;
        let mut names = Names::new(job.habits);
        super::interface::list_driven(job, &mut tree);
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
        if job.options.is_compressed && job.habits.is_some_and(|habits| !habits.reads_meshopt) {
            let warning = Code::LostInExport.warning("the engine may have no decoder for meshopt, and refuse the file");
            export.warnings.push(warning.with_hint("leave out --meshopt"));
        }
        let clip_names =
            clips.iter().map(|clip| names.claim_clip(&clip.animation.name, clip.animation.playback.looping)).collect();
        let mut tracks = Tracks::new(job, &tree, &clips, &mut export.warnings);
        let layers = layers::complete(&clips, &mut tracks)?;
        if job.habits.is_some_and(|habits| habits.drops_still_tracks) {
            tracks.nudge_still_ones(job, &tree);
        }
        let scene = tree.names.claim(stem, "scene");
        let tracks = tracks.of_clips;
        let rigged = Self { scene, tree, clips, clip_names, layers, tracks };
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
            .map(|(index, part)| (&part.name, &self.tree.nodes[self.tree.node(PartId::new(index))].name));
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
) -> Content {
    let tree = &rigged.tree;
    let mut names = rigged.tree.names.clone();
    let mut writer = Writer { document: Document::new(), buffer: Content::default(), roots: Vec::new() };
    // With this, the voxels can be read back one to one.
    if !shells.iter().any(Shell::is_halved) {
        writer.document.root.asset.extras = extras(json!({ "voxelSize": job.placement.scale }));
    }
    tree.nodes.iter().for_each(|node| _ = writer.add_node(node));
    let materials = &Materials::new(&mut writer, job, surfaces, stem);
    let shown_by = Mesher { writer: &mut writer, job, rigged, names: &mut names, materials }.add(shells, surfaces);
    warnings.extend(bodies::add(&mut writer, job, tree, &mut names, &shown_by));
    let mut dimmers = glows::of_materials(&mut writer, job, surfaces, materials);
    dimmers.extend(lights::add(&mut writer, job, tree, &mut names));
    clips::add(&mut writer, job, rigged, &dimmers);
    if let Some(humanoid) = job.humanoid.filter(|_| job.format == Format::Vrm) {
        let bones: Map<_, _> =
            humanoid.names(BoneNames::Vrm).map(|(part, name)| (name, json!({ "node": tree.node(part) }))).collect();
        // The format needs an author and a licence. With no more said, that licence lets only the author use the avatar.
        let meta = json!({ "name": stem, "authors": ["unknown"], "licenseUrl": "https://vrm.dev/licenses/1.0/" });
        writer.extend("VRMC_vrm", json!({ "specVersion": "1.0", "meta": meta, "humanoid": { "humanBones": bones } }));
    }
    writer.finish(job, rigged.scene.clone())
}

fn place(node: &mut json::Node, local: &DAffine3) {
    let (scale, rotation, translation) = local.to_scale_rotation_translation();
    let translation = translation + 0.0;
    let rotation = rotation.normalize();
    node.translation = (translation != DVec3::ZERO).then(|| translation.as_vec3().to_array());
    node.rotation = (rotation.xyz().length() > 1e-12).then(|| json::scene::UnitQuaternion(quaternion(rotation)));
    node.scale = (scale.distance(DVec3::ONE) > 1e-9).then(|| scale.as_vec3().to_array());
}

impl Writer {
    /// Returns its index. The tree's nodes come first, so they keep the numbers that they have.
    fn add_node(&mut self, node: &Node) -> usize {
        let extras = Some(&node.extras).filter(|keys| !keys.is_empty()).and_then(|keys| extras(keys.clone().into()));
        let root = &mut self.document.root;
        let mut own = json::Node { name: Some(node.name.clone()), extras, ..Default::default() };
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
        self.buffer.extend(elements.flatten().flat_map(f32::to_le_bytes));
        self.appended(ComponentType::F32, shape, target)
    }

    /// An accessor for what has been added to the buffer since the last.
    fn appended(&mut self, component: ComponentType, shape: Type, target: Option<Target>) -> Index<Accessor> {
        let count = (self.buffer.length() - self.document.buffer_length) / component.size() / shape.multiplicity();
        let accessor = self.document.accessor(count, component, shape, target);
        self.buffer.pad_to(self.document.buffer_length);
        accessor
    }

    fn bytes(&mut self, bytes: &[u8]) -> Index<json::buffer::View> {
        self.buffer.extend(bytes.iter().copied());
        let view = self.document.view(bytes.len(), None);
        self.buffer.pad_to(self.document.buffer_length);
        view
    }

    fn finish(mut self, &Job { format, options, .. }: &Job, scene: String) -> Content {
        let embedded = || {
            format!(
                "data:application/octet-stream;base64,{}",
                base64::prelude::BASE64_STANDARD.encode(self.buffer.to_vec())
            )
        };
        let mut root = self.document.finish(Some(scene), self.roots, (format == Format::Gltf).then(embedded));
        if options.is_compressed {
            self.buffer = meshopt::compress(&mut root, &self.buffer.to_vec()).into();
        }
        let mut bytes = Vec::new();
        let written = match (format, glows::point(&root)) {
            (Format::Gltf, None) => root.to_writer_pretty(&mut bytes).map_err(Into::into),
            (Format::Gltf, Some(document)) => serde_json::to_writer_pretty(&mut bytes, &document).map_err(Into::into),
            (_, None) => glb::write_head(&mut bytes, &root),
            (_, Some(document)) => glb::write_head_with(&mut bytes, &root, document.to_string().into()),
        };
        debug_assert!(written.is_ok(), "the keys are strings, and a vector takes any bytes");
        let mut content = if format == Format::Gltf { Content::default() } else { self.buffer };
        content.prepend(bytes);
        content
    }
}

fn quaternion(rotation: DQuat) -> [f32; 4] {
    rotation.to_array().map(|part| part as f32 + 0.0)
}

fn extras(value: serde_json::Value) -> json::Extras {
    serde_json::value::to_raw_value(&value).ok()
}
