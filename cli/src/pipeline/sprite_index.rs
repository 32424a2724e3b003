//! The JSON that says where each frame of a sprite sheet or an atlas is.

use std::path::Path;

use serde_json::{Map, Value, json};
use vxs_backend_render::{Posing, Shot, Sprites};

use super::classic_files::MOST_BYTES;
use crate::system::files;

/// How long the frame of a model with no clips lasts.
const STILL_MS: u32 = 100;

fn name_of(image: &Path) -> Value {
    json!(image.file_name().map(|name| name.to_string_lossy()))
}

/// Whether a file is the index of this picture.
pub(super) fn describes(index: &Path, image: &Path) -> bool {
    let bytes = files::read_plain(index, MOST_BYTES).unwrap_or_default();
    let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    [&json["image"], &json["meta"]["image"]].contains(&&name_of(image))
}

pub(super) fn of_sheet(image: &Path, sprites: &Sprites, posing: &Posing, shot: &Shot) -> Value {
    let [width, height] = sprites.frame_size;
    let frames = sprites.azimuths.iter().enumerate().flat_map(|(row, azimuth)| {
        sprites.times_ms.iter().enumerate().map(move |(column, time)| {
            json!({ "direction": row, "azimuth": azimuth, "frame": column, "timeMs": time, "x": column * width, "y": row * height })
        })
    });
    json!({
        "image": name_of(image),
        "animation": posing.animation.map(|animation| &animation.name),
        "periodMs": posing.animation.map(|animation| animation.period_ms),
        "frameWidth": width,
        "frameHeight": height,
        "elevation": shot.direction.elevation,
        "anchor": sprites.anchor,
        "pixelsPerVoxel": sprites.pixels_per_voxel,
        "frames": frames.collect::<Vec<_>>(),
    })
}

/// Aseprite's form, with the frames named by their numbers. PixiJS plays `animations`. Phaser plays each tag only once,
/// whatever its `repeat`, so `anims` has the same clips in Phaser's own form.
pub(super) fn of_atlas(image: &Path, atlas: &Sprites, posings: &[Posing]) -> Value {
    let [w, h] = atlas.frame_size;
    let count = atlas.times_ms.len() / posings.len();
    let across = atlas.picture.width() / w;
    let anchor = json!({ "x": atlas.anchor[0] / w as f64, "y": atlas.anchor[1] / h as f64 });
    let mut frames = Map::new();
    let mut tags = Vec::new();
    let mut animations = Map::new();
    let mut anims = Vec::new();
    let texture = image.file_stem().map(|stem| stem.to_string_lossy());
    for (Posing { animation, .. }, azimuth) in
        posings.iter().flat_map(|posing| atlas.azimuths.iter().map(move |azimuth| (posing, azimuth)))
    {
        let clip = animation.map_or("rest", |animation| &animation.name);
        let from = frames.len();
        let name = if atlas.azimuths.len() > 1 {
            format!("{clip}_{}", (azimuth * 10.0).round() / 10.0)
        } else {
            clip.to_owned()
        };
        let period = animation.map_or(STILL_MS, |animation| animation.period_ms) as usize;
        for (nth, index) in (from..from + count).enumerate() {
            let frame = json!({
                "frame": { "x": index % across * w, "y": index / across * h, "w": w, "h": h },
                "rotated": false, "trimmed": false,
                "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h }, "sourceSize": { "w": w, "h": h },
                "duration": (period * (nth + 1) / count - period * nth / count).max(1), "anchor": anchor,
            });
            frames.insert(index.to_string(), frame);
        }
        let mut tag = json!({ "name": name, "from": from, "to": from + count - 1, "direction": "forward" });
        let plays_once = animation.is_some_and(|animation| !animation.playback.looping);
        if plays_once {
            tag["repeat"] = "1".into();
        }
        tags.push(tag);
        anims.push(json!({
            "key": name, "defaultTextureKey": texture, "duration": period.max(1), "repeat": if plays_once { 0 } else { -1 },
            "frames": Vec::from_iter((from..from + count).map(|index| json!({ "frame": index.to_string() }))),
        }));
        animations.insert(name, (from..from + count).map(|index| index.to_string()).collect());
    }
    let size = json!({ "w": atlas.picture.width(), "h": atlas.picture.height() });
    let meta = json!({
        "app": "vxs", "version": env!("CARGO_PKG_VERSION"), "image": name_of(image), "format": "RGBA8888", "size": size, "scale": "1",
        "frameTags": tags, "pixelsPerVoxel": atlas.pixels_per_voxel,
    });
    json!({ "frames": frames, "animations": animations, "anims": anims, "meta": meta })
}
