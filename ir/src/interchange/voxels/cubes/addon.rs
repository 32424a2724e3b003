//! A Bedrock add-on: a zip with a behaviour pack that defines an entity, and a resource pack that draws it.

use std::io::Write;

use serde_json::{Map, Value, json};

use super::atlas::{self, emissive, glows, has_sheen, with_alpha};
use super::json::uuid;
use super::rigging::Entity;
use super::scene::UNITS_PER_METRE;
use crate::base::{Code, Diagnostic};
use crate::interchange::voxels::Edition;
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::flat::merged;
use crate::program::Model;

const VERSION: [u8; 3] = [1, 0, 0];
/// From 0 when it stands to 1 when it strolls.
const WALKING: &str = "math.clamp(query.modified_move_speed * 4.0, 0.0, 1.0)";

pub(super) fn write(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let entity = Entity::of(model, output)?;
    let name = &entity.name;
    let title = output.stem.replace(['#', '\t', '\n', '\r'], " ");
    output.losses.note("metal or gloss", entity.atlas.has(has_sheen));
    output.choices.push(format!("the entity vxs:{name}, for /summon"));
    let text = |value: Value| format!("{value:#}\n").into_bytes();
    let mut files = vec![
        (format!("behaviour/entities/{name}.json"), text(entity.behaviour())),
        (format!("resources/entity/{name}.entity.json"), text(entity.look(model))),
        (format!("resources/render_controllers/{name}.render_controllers.json"), text(entity.render_controller())),
        (format!("resources/models/entity/{name}.geo.json"), entity.geometry().to_string().into()),
        (format!("resources/textures/entity/{name}.png"), entity.atlas.png(emissive)?),
        ("resources/texts/languages.json".into(), text(json!(["en_US"]))),
        (
            "resources/texts/en_US.lang".into(),
            format!("entity.vxs:{name}.name={title}\nitem.spawn_egg.entity.vxs:{name}.name=Spawn {title}\n").into(),
        ),
    ];
    if !entity.scene.clips.is_empty() {
        files.push((
            format!("resources/animations/{name}.animation.json"),
            entity.animations(Edition::Bedrock).to_string().into(),
        ));
    }
    let icon = icon(model)?;
    for (pack, module) in [("behaviour", "data"), ("resources", "resources")] {
        let header = json!({
            "name": title,
            "description": format!("/summon vxs:{name}"),
            "uuid": uuid(&[name, pack]),
            "version": VERSION,
            "min_engine_version": [1, 21, 0],
        });
        let module = json!({ "type": module, "uuid": uuid(&[name, pack, "module"]), "version": VERSION });
        let mut manifest = json!({ "format_version": 2, "header": header, "modules": [module] });
        if pack == "behaviour" {
            manifest["dependencies"] = json!([{ "uuid": uuid(&[name, "resources"]), "version": VERSION }]);
        }
        files.extend([
            (format!("{pack}/manifest.json"), text(manifest)),
            (format!("{pack}/pack_icon.png"), icon.clone()),
        ]);
    }
    files.sort();
    zip(&files).map_err(|error| Code::Io.error(format!("cannot make the add-on: {error}")))
}

impl Entity<'_> {
    fn has_clip(&self, name: &str) -> bool {
        self.scene.clips.iter().any(|clip| clip.name == name)
    }

    fn behaviour(&self) -> Value {
        let [low, high] = self.reach.map(|corner| corner / UNITS_PER_METRE);
        let [width, height] =
            [(high.x - low.x).min(high.z - low.z), high.y].map(|side| (side.max(0.1) * 100.0).round() / 100.0);
        let mut components = json!({
            "minecraft:type_family": { "family": [self.name] },
            "minecraft:collision_box": { "width": width, "height": height },
            "minecraft:health": { "value": 20, "max": 20 },
            "minecraft:physics": {},
            "minecraft:persistent": {},
        });
        if self.has_clip("walk") {
            components["minecraft:movement"] = json!({ "value": 0.2 });
            components["minecraft:navigation.walk"] = json!({ "avoid_water": true });
            components["minecraft:behavior.random_stroll"] = json!({ "priority": 1 });
            (components["minecraft:movement.basic"], components["minecraft:jump.static"]) = (json!({}), json!({}));
        }
        let description =
            json!({ "identifier": format!("vxs:{}", self.name), "is_spawnable": true, "is_summonable": true });
        json!({ "format_version": "1.21.0", "minecraft:entity": { "description": description, "components": components } })
    }

    fn look(&self, model: &Model) -> Value {
        let name = &self.name;
        let material = if self.atlas.has(glows) { "entity_emissive_alpha" } else { "entity_alphatest" };
        let mut description = json!({
            "identifier": format!("vxs:{name}"),
            "materials": { "default": material, "glass": "entity_alphablend" },
            "textures": { "default": format!("textures/entity/{name}") },
            "geometry": { "default": format!("geometry.{name}") },
            "render_controllers": [format!("controller.render.vxs_{name}")],
            "spawn_egg": { "base_color": "#ee8a2b", "overlay_color": "#3a4a5a" },
        });
        let starts_by_itself = |name: &str| {
            let mut animations = model.rig().animations.iter().filter(|own| own.playback.auto_play);
            animations.any(|own| super::json::plain_name(&own.name) == name)
        };
        let played = Vec::from_iter(self.scene.clips.iter().filter_map(|clip| match clip.name.as_str() {
            "walk" => Some(json!({ "walk": WALKING })),
            "idle" if self.has_clip("walk") => Some(json!({ "idle": format!("1.0 - {WALKING}") })),
            name => (name == "idle" || starts_by_itself(name)).then(|| name.into()),
        }));
        if !self.scene.clips.is_empty() {
            let clips = self.scene.clips.iter().map(|clip| (clip.name.clone(), self.clip_name(clip).into()));
            description["animations"] = Map::from_iter(clips).into();
        }
        if !played.is_empty() {
            description["scripts"] = json!({ "animate": played });
        }
        json!({ "format_version": "1.10.0", "minecraft:client_entity": { "description": description } })
    }

    fn render_controller(&self) -> Value {
        let glass = self.glass.iter().map(|bone| json!({ bone: "Material.glass" }));
        let materials = Value::from_iter([json!({ "*": "Material.default" })].into_iter().chain(glass));
        let controller = json!({
            "geometry": "Geometry.default",
            "materials": materials,
            "textures": ["Texture.default"],
            // It changes nothing, but Mojang's validator asks for it.
            "uv_anim": { "offset": [0, 0], "scale": [1, 1] },
        });
        json!({ "format_version": "1.8.0", "render_controllers": { format!("controller.render.vxs_{}", self.name): controller } })
    }
}

/// The model's colours, from the front.
fn icon(model: &Model) -> Result<Vec<u8>, Diagnostic> {
    const SIDE: usize = 256;
    let grid = merged(model, |_| true)?.0;
    let mut fronts = rustc_hash::FxHashMap::default();
    grid.for_each_voxel(|[x, y, z], material| {
        let front = fronts.entry([x, y]).or_insert((z, material));
        *front = (z, material).max(*front);
    });
    let (middle, span) =
        grid.bounds().map_or(Default::default(), |own| (own.middle(), own.size()[0].max(own.size()[1])));
    let pixel = |at: usize| {
        let [across, down] =
            [at % SIDE, at / SIDE].map(|at| ((at as f64 + 0.5) / SIDE as f64 - 0.5) * 1.1 * span as f64);
        let front = fronts.get(&[middle.x + across, middle.y - down].map(|at| at.floor() as i64));
        front.map_or([0xc8, 0xdc, 0xe8, 0xff], |front| with_alpha(&model.palette()[front.1], u8::MAX))
    };
    atlas::png([SIDE; 2], &Vec::from_iter((0..SIDE * SIDE).map(pixel)))
}

fn zip(files: &[(String, Vec<u8>)]) -> Result<Vec<u8>, rawzip::Error> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in files {
        let (mut entry, config) =
            archive.new_file(name.as_str()).compression_method(rawzip::CompressionMethod::DEFLATE).start()?;
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(&mut entry, flate2::Compression::default()));
        writer.write_all(bytes)?;
        let (encoder, descriptor) = writer.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()
}
