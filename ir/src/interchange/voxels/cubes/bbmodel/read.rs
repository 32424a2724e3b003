//! Reads a project.

use glam::{DVec2, DVec3, DVec4};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::{Choice, Code, Diagnostic};
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::cubes::json::{self, Node};
use crate::interchange::voxels::cubes::motion::{Values, easing_of, event};
use crate::interchange::voxels::cubes::scene::{
    Bone, Channel, Clip, Cube, Curve, Face, Key, SIDES, Scene, Texture, Track, Turn,
};
use crate::interchange::voxels::decoded;
use crate::interchange::voxels::draft::Draft;

const MOST_PIXELS: usize = 128 << 20;

struct Project<'a> {
    file: Node<'a>,
    scene: Scene,
    /// For each of the file's textures that could be read, its index in the scene.
    textures: Vec<Option<usize>>,
    /// The index of each group's bone, by the group's UUID.
    bones: FxHashMap<&'a str, usize>,
}

pub(in super::super) fn scene(input: &mut Input) -> Result<Scene, Diagnostic> {
    let value = json::parse(input.bytes)?;
    let file = Node::new(&value, "the project");
    if !file.has("meta") {
        return Err(Code::UnknownFormat.error("it is JSON, but no Blockbench project, since it has no `meta`"));
    }
    let version = file.at("meta").text("format_version");
    let draft = Draft::new(format!("Blockbench project, version {}", version.escape_debug()));
    let mut project =
        Project { file, scene: Scene { draft, ..Scene::default() }, textures: Vec::new(), bones: FxHashMap::default() };
    project.add_textures(input)?;
    project.add_bones(input.options.includes_hidden)?;
    project
        .add_clips(version.split('.').next().and_then(|major| major.parse().ok()).is_none_or(|major: u32| major < 5))?;
    project.scene.finish()
}

impl<'a> Project<'a> {
    /// In such a project each face names its texture, and each texture has a size of its own.
    fn is_free(&self) -> bool {
        self.file.at("meta").text("model_format") == "free"
    }

    fn add_textures(&mut self, input: &mut Input) -> Result<(), Diagnostic> {
        let side = |texture: Node, key: &str| {
            let own = texture.number(&format!("uv_{key}"))?.filter(|_| self.is_free());
            Ok::<_, Diagnostic>(
                own.or(self.file.at("resolution").number(key)?).filter(|&side| side > 0.0).unwrap_or(16.0),
            )
        };
        let sizes = self.file.items("textures").map(|own| Ok(DVec2::new(side(own, "width")?, side(own, "height")?)));
        let sizes = sizes.collect::<Result<Vec<_>, Diagnostic>>()?;
        let mut pixels = 0;
        for (node, size) in self.file.items("textures").zip(sizes) {
            let embedded =
                data_url::DataUrl::process(node.text("source")).ok().and_then(|url| url.decode_to_vec().ok());
            let name = node.name.rsplit(['/', '\\']).next().unwrap_or_default();
            let bytes = embedded
                .map(|(bytes, _)| bytes)
                .or_else(|| (input.companion)(name).ok())
                .filter(|_| pixels < MOST_PIXELS);
            match bytes
                .ok_or("it is neither in the project nor beside it".into())
                .and_then(|bytes| decoded(&bytes, Some(name)))
            {
                Ok(picture) => {
                    pixels += picture.len() / 4;
                    self.textures.push(Some(self.scene.textures.len()));
                    self.scene.textures.push(Texture {
                        picture,
                        size,
                        is_emissive: node.text("render_mode") == "emissive",
                        glow: None,
                    });
                }
                Err(cause) => {
                    self.textures.push(None);
                    self.scene.draft.warn(&format!("the texture `{}` is grey: {cause}", name.escape_debug()));
                    self.scene.draft.notes.lacks_colors = true;
                }
            }
        }
        Ok(())
    }

    fn add_bones(&mut self, includes_hidden: bool) -> Result<(), Diagnostic> {
        let by_uuid = |key: &str| FxHashMap::from_iter(self.file.items(key).map(|own| (own.text("uuid"), own)));
        let (mut elements, groups) = (by_uuid("elements"), by_uuid("groups"));
        let mut waiting = Vec::from_iter(self.file.items("outliner").rev().map(|node| (node, None)));
        let mut members = Vec::new();
        while let Some((node, parent)) = waiting.pop() {
            let uuid = node.value.as_str().unwrap_or(node.text("uuid"));
            let mut bone = parent;
            if let Some(element) = elements.remove(uuid) {
                members.push((element, parent));
            } else if node.value.is_object() {
                // From version 5, the outline has only the nesting.
                let group = groups.get(uuid).copied().unwrap_or(node);
                let turn = Turn { pivot: group.triple("origin")?, degrees: group.triple("rotation")? };
                let index = self.scene.add_bone(Bone { name: group.name.into(), parent, turn, ..Bone::default() })?;
                bone = Some(*self.bones.entry(uuid).insert_entry(index).get());
            }
            waiting.extend(node.items("children").rev().map(|child| (child, bone)));
        }
        members.extend(
            self.file.items("elements").filter(|own| elements.contains_key(own.text("uuid"))).map(|own| (own, None)),
        );
        let mut loose = None;
        for (node, parent) in members {
            let bone = match parent.or(loose) {
                Some(bone) => bone,
                None => *loose.insert(self.scene.add_bone(Bone { name: "body".into(), ..Bone::default() })?),
            };
            match node.text("type") {
                "" | "cube" if node.value["visibility"] == false && !includes_hidden => {
                    self.scene.draft.warn("its hidden cubes are left out; --hidden reads them too");
                }
                "" | "cube" => {
                    let cube = self.cube(node)?;
                    self.scene.bones[bone].cubes.push(cube);
                }
                "locator" | "null_object" => {
                    let pivot = node.triple(if node.has("position") { "position" } else { "from" })?;
                    self.scene.bones[bone]
                        .locators
                        .push((node.name.into(), Turn { pivot, degrees: node.triple("rotation")? }));
                }
                other => {
                    let kind = other.escape_debug();
                    self.scene.draft.warn(&format!(
                        "each `{kind}` is left out, since only cubes are read; a glTF from Blockbench has meshes too"
                    ));
                }
            }
        }
        Ok(())
    }

    fn cube(&self, node: Node) -> Result<Cube, Diagnostic> {
        let turn = Turn { pivot: node.triple("origin")?, degrees: node.triple("rotation")? };
        let inflate = node.number("inflate")?.unwrap_or(0.0);
        let mut cube = Cube { from: node.triple("from")?, to: node.triple("to")?, inflate, turn, ..Cube::default() };
        let is_unfolded = node.value["box_uv"].as_bool().or(self.file.value["meta"]["box_uv"].as_bool()) == Some(true);
        let unfolded = cube.unfolded(node.pair("uv_offset")?, node.value["mirror_uv"] == true);
        for ((side, face), unfolded) in SIDES.iter().zip(&mut cube.faces).zip(unfolded) {
            let own = node.at("faces").at(side.name);
            let index = match own.value.get("texture") {
                Some(Value::Null) if !is_unfolded => continue,
                Some(Value::String(uuid)) => {
                    self.file.items("textures").position(|texture| texture.text("uuid") == uuid)
                }
                Some(Value::Number(index)) => index.as_u64().map(|index| index as usize),
                _ => (!self.is_free()).then_some(0),
            };
            let [left, top, right, bottom] = own.numbers("uv")?;
            let corners = [DVec2::new(left, top), DVec2::new(right, bottom)];
            let given = Face { corners, quarter_turns: own.quarter_turns("rotation")?, texture: None };
            let texture = index.and_then(|index| *self.textures.get(index)?);
            *face = Some(Face { texture, ..unfolded.filter(|_| is_unfolded).unwrap_or(given) });
        }
        // A turned cube of a Java block may be stretched to span what it spanned before.
        if node.value["rescale"] == true {
            let growth = turn
                .degrees
                .map(|angle| libm::cos(angle.to_radians()).abs().max(libm::sin(angle.to_radians()).abs()).recip());
            [cube.from, cube.to] = [cube.from, cube.to]
                .map(|corner| turn.pivot + (corner - turn.pivot) * growth.element_product() / growth);
        }
        Ok(cube)
    }

    fn add_clips(&mut self, has_bedrock_signs: bool) -> Result<(), Diagnostic> {
        let mut values = Values::default();
        for node in self.file.items("animations") {
            let seconds = node.number("length")?.unwrap_or(0.0);
            let mut clip =
                Clip { name: node.name.into(), seconds, loops: node.text("loop") == "loop", ..Clip::default() };
            values.lose_controls(node);
            for animator in node.at("animators").fields() {
                let keys = || animator.items("keyframes").map(|key| Node { name: node.name, ..key });
                if animator.name == "effects" {
                    for key in keys() {
                        let seconds = key.number("time")?.unwrap_or(0.0);
                        let word = if key.text("channel") == "timeline" { "script" } else { "effect" };
                        let texts = key.items("data_points").flat_map(|point| point.text(word).split([';', '\n']));
                        clip.events.extend(texts.filter_map(|text| event(seconds, text)));
                    }
                } else if let Some(&bone) = self.bones.get(animator.name) {
                    for &channel in Channel::ALL {
                        let keys = keys().filter(|key| key.text("channel") == channel.word());
                        let keys = keys.map(|key| key_of(key, channel, &mut values)).collect::<Result<_, _>>()?;
                        let signs = if has_bedrock_signs { channel.bedrock_signs() } else { DVec3::ONE };
                        clip.tracks.push(Track { bone, channel, signs, keys });
                    }
                } else if !matches!(animator.text("type"), "" | "bone") && keys().next().is_some() {
                    self.scene.draft.warn("keys on anything but a group, such as the target of a limb, are left out");
                }
            }
            self.scene.clips.push(clip);
        }
        values.tell(&mut self.scene);
        Ok(())
    }
}

fn key_of(node: Node, channel: Channel, values: &mut Values) -> Result<Key, Diagnostic> {
    let points = [node.items("data_points").next(), node.items("data_points").next_back()];
    let curve = match node.text("interpolation") {
        "step" => Curve::Step,
        "catmullrom" => Curve::CatmullRom,
        "bezier" => {
            let [a, b, c, d] = ["left_time", "left_value", "right_time", "right_value"]
                .map(|key| node.triple(&format!("bezier_{key}")));
            let handles = [a?, b?, c?, d?];
            Curve::Bezier([0, 1, 2].map(|axis| DVec4::from(handles.map(|own| own[axis]))))
        }
        _ => Curve::Linear,
    };
    let values =
        points.map(|point| ["x", "y", "z"].map(|axis| values.formula(&point.unwrap_or(node).value[axis], channel)));
    Ok(Key { seconds: node.number("time")?.unwrap_or(0.0), values, curve, easing: easing_of(node) })
}
