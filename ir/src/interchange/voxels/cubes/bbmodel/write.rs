//! Writes a project for a Bedrock entity, with its texture and clips inside.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::base::{Choice, Diagnostic};
use crate::interchange::voxels::Edition;
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::cubes::atlas::{emissive, glows, has_sheen, plain};
use crate::interchange::voxels::cubes::bedrock::write::script;
use crate::interchange::voxels::cubes::json::{rounded, uuid};
use crate::interchange::voxels::cubes::rigging::Entity;
use crate::interchange::voxels::cubes::scene::{Clip, Face, SIDES};
use crate::program::Model;

pub(in super::super) fn file(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let entity = Entity::of(model, output)?;
    let Entity { name, scene, atlas, glass, .. } = &entity;
    // Alpha can stand for glass or for glow, but not for both.
    let is_emissive = atlas.has(glows) && glass.is_empty();
    output.losses.note("glow as well as glass, so nothing glows", atlas.has(glows) && !is_emissive);
    output.losses.note("metal or gloss", atlas.has(has_sheen));
    let [width, height] = atlas.size;
    let picture = BASE64_STANDARD.encode(atlas.png(if is_emissive { emissive } else { plain })?);
    let texture = json!({
        "name": format!("{name}.png"),
        "id": "0",
        "uuid": uuid(&[name, "texture"]),
        "width": width,
        "height": height,
        "uv_width": width,
        "uv_height": height,
        "render_mode": if is_emissive { "emissive" } else { "default" },
        "internal": true,
        "source": format!("data:image/png;base64,{picture}"),
    });

    let mut elements = Vec::new();
    let mut children = vec![Vec::new(); scene.bones.len()];
    let mut outline = Vec::new();
    for (index, bone) in scene.bones.iter().enumerate().rev() {
        let cubes = bone.cubes.iter().map(|cube| {
            let faces = Map::from_iter(SIDES.iter().zip(cube.faces).map(|(side, own)| (side.name.into(), face(own))));
            let [from, to, origin] = [cube.from, cube.to, bone.turn.pivot].map(rounded);
            json!({ "name": bone.name, "type": "cube", "box_uv": false, "autouv": 0, "from": from, "to": to, "origin": origin, "faces": faces })
        });
        let locators = bone.locators.iter().map(|(name, turn)| {
            json!({ "name": name, "type": "locator", "position": rounded(turn.pivot), "rotation": rounded(turn.degrees) })
        });
        let mut members = Vec::new();
        for (nth, mut element) in cubes.chain(locators).enumerate() {
            element["uuid"] = uuid(&[name, "element", &bone.name, &nth.to_string()]).into();
            members.push(element["uuid"].clone());
            elements.push(element);
        }
        members.extend(children[index].drain(..).rev());
        let [origin, rotation] = [bone.turn.pivot, bone.turn.degrees].map(rounded);
        let mut group = json!({ "name": bone.name, "uuid": uuid(&[name, "bone", &bone.name]), "origin": origin, "rotation": rotation });
        group["children"] = members.into();
        bone.parent.map_or(&mut outline, |parent| &mut children[parent]).push(group);
    }
    outline.reverse();
    let mut project = json!({
        "meta": { "format_version": "4.10", "model_format": "bedrock", "box_uv": false },
        "name": name,
        "model_identifier": name,
        "visible_box": entity.visible_box(),
        "resolution": { "width": width, "height": height },
        "textures": [texture],
    });
    (project["elements"], project["outliner"]) = (elements.into(), outline.into());
    project["animations"] = scene.clips.iter().map(|clip| animation(&entity, clip)).collect();
    Ok(project.to_string().into())
}

fn face(face: Option<Face>) -> Value {
    let [start, end] = face.map(|face| face.corners).unwrap_or_default();
    json!({ "uv": rounded([start.x, start.y, end.x, end.y]), "texture": face.and_then(|face| face.texture) })
}

fn animation(entity: &Entity, clip: &Clip) -> Value {
    let mut count = 0;
    let mut key = |channel: &str, seconds: f64, points: Vec<Value>| {
        count += 1;
        let uuid = uuid(&[&entity.name, "key", &clip.name, &count.to_string()]);
        json!({ "channel": channel, "time": seconds, "interpolation": "linear", "data_points": points, "uuid": uuid })
    };
    let mut animators = Map::new();
    for tracks in clip.tracks.chunk_by(|a, b| a.bone == b.bone) {
        let keys =
            tracks.iter().flat_map(|track| track.keys.iter().map(move |own| (track, own))).map(|(track, own)| {
                let mut points = Vec::from(
                    track.written(own).map(rounded).map(|own| json!({ "x": own[0], "y": own[1], "z": own[2] })),
                );
                points.dedup();
                key(track.channel.word(), own.seconds, points)
            });
        let name = &entity.scene.bones[tracks[0].bone].name;
        animators.insert(
            uuid(&[&entity.name, "bone", name]),
            json!({ "name": name, "type": "bone", "keyframes": Value::from_iter(keys) }),
        );
    }
    let events = clip.events.chunk_by(|a, b| a.time_ms == b.time_ms).map(|events| {
        let scripts = Vec::from_iter(events.iter().map(|event| script(event, Edition::Bedrock)));
        key("timeline", f64::from(events[0].time_ms) / 1000.0, vec![json!({ "script": scripts.join("\n") })])
    });
    if !clip.events.is_empty() {
        animators.insert(
            "effects".into(),
            json!({ "name": "Effects", "type": "effect", "keyframes": Value::from_iter(events) }),
        );
    }
    json!({
        "uuid": uuid(&[&entity.name, "clip", &clip.name]),
        "name": entity.clip_name(clip),
        "loop": if clip.loops { "loop" } else { "hold" },
        "length": clip.seconds,
        "snapping": 100,
        "animators": animators,
    })
}
