//! Writes a geometry, its animations and its textures.

use glam::DVec3;
use serde_json::{Map, Value, json};

use super::{MIRROR, is_reversed, mirrored};
use crate::base::{Choice, Diagnostic};
use crate::interchange::voxels::Edition;
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::cubes::atlas::{byte, glows, has_sheen, plain, with_alpha};
use crate::interchange::voxels::cubes::json::{plain_name, rounded};
use crate::interchange::voxels::cubes::rigging::Entity;
use crate::interchange::voxels::cubes::scene::{Bone, Clip, Cube, SIDES, Track, UNITS_PER_METRE};
use crate::program::Model;
use crate::rig::Event;
use crate::voxel::Material;

pub(in super::super) fn files(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let entity = Entity::of(model, output)?;
    let (stem, edition, atlas) = (output.stem, output.options.edition, &entity.atlas);
    let mut beside =
        vec![(".animation.json", entity.animations(edition).to_string().into()), (".png", atlas.png(plain)?)];
    match edition {
        Edition::Geckolib if atlas.has(glows) => {
            let mask = |own: &Material| if glows(own) { with_alpha(own, byte(own.finish.glow)) } else { [0; 4] };
            beside.push(("_glowmask.png", atlas.png(mask)?));
            output.choices.push("glow in a mask, for an AutoGlowingGeoLayer".into());
        }
        Edition::Bedrock if atlas.has(glows) || atlas.has(has_sheen) => {
            let maps =
                |Material { finish, .. }: &Material| [finish.metal, finish.glow, finish.roughness, 100].map(byte);
            let set = json!({ "color": stem, "metalness_emissive_roughness": format!("{stem}_mer") });
            let set = json!({ "format_version": "1.16.100", "minecraft:texture_set": set });
            beside.extend([("_mer.png", atlas.png(maps)?), (".texture_set.json", set.to_string().into())]);
            output.choices.push("glow and metal in a texture set, which shows with Vibrant Visuals".into());
        }
        _ => {}
    }
    output.losses.note("metal or gloss", edition == Edition::Geckolib && atlas.has(has_sheen));
    if !entity.glass.is_empty() {
        let needed =
            if edition == Edition::Bedrock { "the material entity_alphablend" } else { "a translucent render type" };
        output.choices.push(format!("glass in bones called *_glass, which need {needed}"));
    }
    output.beside.extend(beside.into_iter().map(|(ending, bytes)| (format!("{stem}{ending}"), bytes)));
    Ok(entity.geometry().to_string().into())
}

/// What a timeline runs for an event. GeckoLib hands the text to the mod, and Bedrock runs it as Molang.
pub(in super::super) fn script(event: &Event, edition: Edition) -> String {
    let name = plain_name(&event.name);
    if edition == Edition::Bedrock { format!("variable.event = '{name}';") } else { format!("{name};") }
}

impl Entity<'_> {
    pub(in super::super) fn clip_name(&self, clip: &Clip) -> String {
        format!("animation.{}.{}", self.name, clip.name)
    }

    /// The width, the height and the height of the middle of the box outside which the game may cull it, in metres.
    pub(in super::super) fn visible_box(&self) -> [f64; 3] {
        let [low, high] = self.reach.map(|corner| corner / UNITS_PER_METRE);
        let radius = low.abs().max(high.abs()).length();
        [(2.5 * radius).ceil().max(1.0), (2.5 * radius).ceil().max(1.0), ((low.y + high.y) * 2.0).round() / 4.0]
    }

    pub(in super::super) fn geometry(&self) -> Value {
        let [width, height, middle] = self.visible_box();
        let description = json!({
            "identifier": format!("geometry.{}", self.name),
            "texture_width": self.atlas.size[0],
            "texture_height": self.atlas.size[1],
            "visible_bounds_width": width,
            "visible_bounds_height": height,
            "visible_bounds_offset": [0, middle, 0],
        });
        let bones = Value::from_iter(self.scene.bones.iter().map(|bone| self.bone(bone)));
        json!({ "format_version": "1.12.0", "minecraft:geometry": [{ "description": description, "bones": bones }] })
    }

    fn bone(&self, bone: &Bone) -> Value {
        let turn = mirrored(bone.turn);
        let mut own = json!({ "name": bone.name });
        bone.parent.into_iter().for_each(|parent| own["parent"] = self.scene.bones[parent].name.clone().into());
        own["pivot"] = rounded(turn.pivot);
        if turn.degrees.length() > 1e-6 {
            own["rotation"] = rounded(turn.degrees);
        }
        if !bone.cubes.is_empty() {
            own["cubes"] = bone.cubes.iter().map(cube).collect();
        }
        for (name, turn) in bone.locators.iter().map(|(name, turn)| (name, mirrored(*turn))) {
            own["locators"][name] = match turn.degrees.length() > 1e-6 {
                true => json!({ "offset": rounded(turn.pivot), "rotation": rounded(turn.degrees) }),
                false => rounded(turn.pivot),
            };
        }
        own
    }

    pub(in super::super) fn animations(&self, edition: Edition) -> Value {
        let mut file = json!({ "format_version": "1.8.0", "animations": {} });
        for clip in &self.scene.clips {
            let loops = if clip.loops { json!(true) } else { json!("hold_on_last_frame") };
            let mut own = json!({ "loop": loops, "animation_length": clip.seconds });
            for track in &clip.tracks {
                own["bones"][&self.scene.bones[track.bone].name][track.channel.word()] = keys(track);
            }
            for events in clip.events.chunk_by(|a, b| a.time_ms == b.time_ms) {
                let scripts = Vec::from_iter(events.iter().map(|event| script(event, edition)));
                own["timeline"][format!("{:?}", f64::from(events[0].time_ms) / 1000.0)] = scripts.join(" ").into();
            }
            file["animations"][self.clip_name(clip)] = own;
        }
        if edition == Edition::Geckolib {
            file["geckolib_format_version"] = 2.into();
        }
        file
    }
}

fn cube(cube: &Cube) -> Value {
    let face = |(side, face): (_, &Option<crate::interchange::voxels::cubes::scene::Face>)| {
        let [first, last] = face.as_ref()?.corners;
        let [start, end] = if is_reversed(side) { [last, first] } else { [first, last] };
        Some((side.name.to_owned(), json!({ "uv": rounded(start), "uv_size": rounded(end - start) })))
    };
    let origin = DVec3::min(cube.from * MIRROR, cube.to * MIRROR);
    json!({ "origin": rounded(origin), "size": rounded(cube.to - cube.from), "uv": Map::from_iter(SIDES.iter().zip(&cube.faces).filter_map(face)) })
}

fn keys(track: &Track) -> Value {
    let value = |key| match track.written(key) {
        [reached, left] if reached == left => rounded(left),
        [reached, left] => json!({ "pre": rounded(reached), "post": rounded(left) }),
    };
    match &track.keys[..] {
        [only] => value(only),
        keys => keys.iter().map(|key| (format!("{:?}", key.seconds), value(key))).collect(),
    }
}
