//! Reads a geometry, with the texture and the animations that go with it.

use glam::DVec2;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{MIRROR, is_reversed, mirrored};
use crate::base::{Choice, Code, Diagnostic, limits};
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::cubes::json::{self, Node};
use crate::interchange::voxels::cubes::molang::Formula;
use crate::interchange::voxels::cubes::motion::{Values, easing_of, event};
use crate::interchange::voxels::cubes::scene::{
    Bone, Channel, Clip, Cube, Curve, Face, Key, SIDES, Scene, Texture, Track, Turn,
};
use crate::interchange::voxels::draft::Draft;
use crate::interchange::voxels::{about, decoded};

/// The file may be the geometry or its animations.
pub(in super::super) fn scene(input: &mut Input) -> Result<Scene, Diagnostic> {
    let name = input.files[0].0.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem =
        [".json", ".geo", ".animation"].iter().fold(name, |stem, ending| stem.strip_suffix(ending).unwrap_or(stem));
    let given = json::parse(input.bytes)?;
    // A file is beside this one, or in its own folder of a pack.
    let mut find = |ending: &str, folders: &[&str]| {
        let homes = folders.iter().flat_map(|folder| [format!("../{folder}/"), format!("../../{folder}/")]);
        let mut paths = [String::new()].into_iter().chain(homes).map(|home| format!("{home}{stem}{ending}"));
        paths.find_map(|path| Some(((input.companion)(&path).ok()?, path)))
    };
    let parse = |(bytes, path): (Vec<u8>, String)| json::parse(&bytes).map_err(|error| about(&path, error));
    let (geometry, animations) = match given["animations"].is_object() {
        true => {
            let missing = || {
                Code::BadFile.error(format!("animations need their bones, and there is no {stem}.geo.json beside it"))
            };
            (parse(find(".geo.json", &["models/entity", "geo", "models"]).ok_or_else(missing)?)?, given)
        }
        false => (given, find(".animation.json", &["animations", "animations/entity"]).map_or(Ok(Value::Null), parse)?),
    };

    let file = Node::new(&geometry, name);
    let older = file.fields().filter(|own| own.name.starts_with("geometry."));
    let mut models = file.items("minecraft:geometry").chain(older);
    let model =
        models.next().ok_or_else(|| Code::UnknownFormat.error("it is JSON, but has no `minecraft:geometry`"))?;
    let version = file.text("format_version").escape_debug();
    let mut scene = Scene { draft: Draft::new(format!("Bedrock geometry, version {version}")), ..Scene::default() };
    if models.next().is_some() {
        scene.draft.warn("it has several geometries, and only the first is read");
    }
    let bones = add_bones(model, input.options.includes_hidden, &mut scene)?;

    let mut picture = |ending: &str| {
        let found = find(ending, &["textures/entity", "textures", "textures/block", "textures/item"]);
        found
            .map(|(bytes, path)| decoded(&bytes, None).map_err(|cause| about(&path, Code::BadFile.error(cause))))
            .transpose()
    };
    match picture(".png")? {
        Some(own) => {
            let side = |new: &str, old: &str, pixels: u32| {
                let given = model.at("description").number(new)?.or(model.number(old)?);
                Ok::<_, Diagnostic>(given.filter(|&side| side > 0.0).unwrap_or(pixels.into()))
            };
            let size = DVec2::new(
                side("texture_width", "texturewidth", own.width())?,
                side("texture_height", "textureheight", own.height())?,
            );
            let glow = picture("_glowmask.png")?.map(|mask| (mask, 3)).or(picture("_mer.png")?.map(|maps| (maps, 1)));
            scene.textures.push(Texture { picture: own, size, is_emissive: false, glow });
        }
        None => {
            scene.draft.warn(&format!("there is no {stem}.png beside it, so it is grey"));
            scene.draft.notes.lacks_colors = true;
        }
    }
    add_clips(Node::new(&animations["animations"], ""), &bones, &mut scene)?;
    scene.finish()
}

fn turn_of(node: Node, pivot: &str) -> Result<Turn, Diagnostic> {
    Ok(mirrored(Turn { pivot: node.triple(pivot)?, degrees: node.triple("rotation")? }))
}

/// Returns each bone's index by its name in small letters, since the game ignores case.
fn add_bones(model: Node, includes_hidden: bool, scene: &mut Scene) -> Result<FxHashMap<String, usize>, Diagnostic> {
    let names = rustc_hash::FxHashSet::from_iter(model.items("bones").map(|bone| bone.name.to_lowercase()));
    let mut children = FxHashMap::<_, Vec<_>>::default();
    for bone in model.items("bones").rev() {
        children
            .entry(Some(bone.text("parent").to_lowercase()).filter(|name| names.contains(name)))
            .or_default()
            .push(bone);
    }
    let mut indices = FxHashMap::default();
    let mut waiting = Vec::from_iter(children.remove(&None).into_iter().flatten().map(|root| (root, None)));
    while let Some((node, parent)) = waiting.pop() {
        let mut bone = Bone { name: node.name.into(), parent, turn: turn_of(node, "pivot")?, ..Bone::default() };
        for cube in node.items("cubes").filter(|_| includes_hidden || node.value["neverRender"] != true) {
            bone.cubes.push(cube_of(cube, node)?);
        }
        for locator in node.at("locators").fields() {
            let plain = || Ok(Turn { pivot: node.at("locators").triple(locator.name)? * MIRROR, ..Turn::default() });
            bone.locators.push((
                locator.name.into(),
                if locator.value.is_array() { plain() } else { turn_of(locator, "offset") }?,
            ));
        }
        if node.has("poly_mesh") || node.has("texture_meshes") {
            scene.draft.warn("its meshes are left out, since only cubes are read");
        }
        let index = scene.add_bone(bone)?;
        indices.entry(node.name.to_lowercase()).or_insert(index);
        waiting.extend(
            children.remove(&Some(node.name.to_lowercase())).into_iter().flatten().map(|child| (child, Some(index))),
        );
    }
    match children.into_values().flatten().map(|bone| bone.name).min() {
        Some(name) => {
            Err(Code::BadFile.error(format!("the parents of the bone `{}` form a cycle", name.escape_debug())))
        }
        None => Ok(indices),
    }
}

fn cube_of(node: Node, bone: Node) -> Result<Cube, Diagnostic> {
    let (origin, size) = (node.triple("origin")?, node.triple("size")?);
    let from = origin.with_x(-origin.x - size.x);
    let inflate = node.number("inflate")?.or(bone.number("inflate")?).unwrap_or(0.0);
    let mut cube = Cube { from, to: from + size, inflate, turn: turn_of(node, "pivot")?, ..Cube::default() };
    // In old files, this turns a bone's cubes and not its children.
    if bone.has("bind_pose_rotation") {
        cube.turn = mirrored(Turn { pivot: bone.triple("pivot")?, degrees: bone.triple("bind_pose_rotation")? });
    }
    let uv = node.at("uv");
    if !uv.value.is_object() {
        let is_mirrored = node.value["mirror"].as_bool().or(bone.value["mirror"].as_bool());
        return Ok(Cube { faces: cube.unfolded(node.pair("uv")?, is_mirrored == Some(true)), ..cube });
    }
    for (side, face) in SIDES.iter().zip(&mut cube.faces).filter(|(side, _)| uv.has(side.name)) {
        let own = uv.at(side.name);
        let usual = DVec2::new(size.dot(side.across), size.dot(side.down)).abs();
        let start = own.pair("uv")?;
        let end = start + if own.has("uv_size") { own.pair("uv_size")? } else { usual };
        let corners = if is_reversed(side) { [end, start] } else { [start, end] };
        *face = Some(Face { corners, quarter_turns: own.quarter_turns("uv_rotation")?, texture: Some(0) });
    }
    Ok(cube)
}

fn add_clips(animations: Node, bones: &FxHashMap<String, usize>, scene: &mut Scene) -> Result<(), Diagnostic> {
    let mut values = Values::default();
    let mut strangers = indexmap::IndexSet::new();
    let time = |key: Node, place: &str| {
        json::number(&key.name.into()).ok_or_else(|| json::wrong(place, key.name, "a time in seconds"))
    };
    for node in animations.fields() {
        let loops = node.value["loop"] == true || matches!(node.text("loop"), "true" | "loop");
        let mut clip = Clip {
            name: node.name.into(),
            seconds: node.number("animation_length")?.unwrap_or(0.0),
            loops,
            ..Clip::default()
        };
        values.lose_controls(node);
        for own in node.at("bones").fields() {
            let Some(&bone) = bones.get(&own.name.to_lowercase()) else {
                strangers.insert(own.name.escape_debug().to_string());
                continue;
            };
            for &channel in Channel::ALL.iter().filter(|channel| own.has(channel.word())) {
                let keys = own.at(channel.word());
                let is_timed = keys.value.is_object() && !["vector", "pre", "post"].iter().any(|key| keys.has(key));
                let keys = match is_timed {
                    true => keys
                        .fields()
                        .map(|key| Ok(key_of(time(key, node.name)?, key, channel, &mut values)))
                        .collect::<Result<_, Diagnostic>>()?,
                    false => vec![key_of(0.0, keys, channel, &mut values)],
                };
                clip.tracks.push(Track { bone, channel, signs: channel.bedrock_signs(), keys });
            }
        }
        for moment in
            ["timeline", "sound_effects", "particle_effects"].into_iter().flat_map(|kind| node.at(kind).fields())
        {
            let seconds = time(moment, node.name)?;
            let effects = moment.value.as_array().map_or(std::slice::from_ref(moment.value), Vec::as_slice);
            let texts = effects.iter().filter_map(|effect| effect.as_str().or(effect["effect"].as_str()));
            clip.events.extend(texts.flat_map(|text| text.split(';')).filter_map(|text| event(seconds, text)));
        }
        scene.clips.push(clip);
    }
    if !strangers.is_empty() {
        scene.draft.warn(&format!("its clips move bones that it does not have: {}", limits::listed(&strangers)));
    }
    values.tell(scene);
    Ok(())
}

fn key_of(seconds: f64, node: Node, channel: Channel, values: &mut Values) -> Key {
    let side = |keys: [&str; 2]| keys.into_iter().find(|key| node.has(key)).map_or(node, |key| node.at(key));
    let sides = [side(["pre", "post"]), side(["post", "pre"])];
    let read = |side: Node| -> [Formula; 3] {
        let value = if side.has("vector") { &side.value["vector"] } else { side.value };
        // One value stands for all three axes.
        let axis = |nth: usize| value.as_array().map_or(Some(value), |items| items.get(nth).or(items.first()));
        [0, 1, 2].map(|nth| values.formula(axis(nth).unwrap_or(&Value::Null), channel))
    };
    let curve = match [node.text("lerp_mode"), node.text("easing")] {
        ["catmullrom", _] | [_, "catmullrom"] => Curve::CatmullRom,
        ["step", _] => Curve::Step,
        _ => Curve::Linear,
    };
    Key { seconds, values: sides.map(read), curve, easing: easing_of(node).or(easing_of(sides[1])) }
}
