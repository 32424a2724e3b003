//! Wavefront OBJ, with its MTL files and their textures.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::read_named;
use super::scene::{Coat, Mesh, Scene, Wrap, from_srgb};
use crate::base::{Code, Diagnostic};
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::decode::text_of;

/// A key that we add to each material, for the folder of its library.
const FOLDER: &str = "vxs folder";
/// A key that we add to a material from Blender, which writes linear colours where others write sRGB.
const IS_LINEAR: &str = "vxs linear";

pub(super) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
    let text = text_of(input.bytes).replace("\\\n", " ");
    let mut scene = Scene::new("Wavefront OBJ");
    let mut unread = text.as_bytes();
    let count = |start: &str| text.lines().filter(|line| line.starts_with(start)).count();
    scene.admit([count("v "), count("f ")])?;
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let loaded = RefCell::new((input, &mut scene));
    let outcome = tobj::load_obj_buf(&mut unread, &options, |path| {
        let (input, scene) = &mut *loaded.borrow_mut();
        let name = path.to_string_lossy();
        Ok(library(input, &name).unwrap_or_else(|cause| {
            scene.draft.warn(&format!("the materials of `{}` are left out: {cause}", name.escape_debug()));
            Default::default()
        }))
    });
    let (input, _) = loaded.into_inner();
    let (models, materials) = outcome.map_err(|error| {
        let line = text[..text.len() - unread.len()].lines().count();
        Code::BadFile.error(format!("not a sound OBJ file: at or above line {line}, {error}"))
    })?;
    let materials = materials.unwrap_or_default();
    let mut textures = FxHashMap::default();
    for tobj::Model { name, mesh: source } in models {
        let material = source.material_id.and_then(|index| materials.get(index));
        let coat = material.map(|material| coat(material, input, &mut scene, &mut textures));
        let mut mesh = vertices(name, &source, coat);
        let mut corners = &source.indices[..];
        let mut sides = source.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3));
        while let Some((face, rest)) = sides.next().and_then(|count| corners.split_at_checked(count)) {
            if face.len() < 3 {
                scene.draft.warn("points and lines are left out");
            }
            scene.admit([0, face.len().saturating_sub(3)])?;
            mesh.add_face(face)?;
            corners = rest;
        }
        scene.meshes.push(mesh);
    }
    Ok(scene)
}

fn library(
    input: &mut Input,
    name: &str,
) -> Result<(Vec<tobj::Material>, std::collections::HashMap<String, usize>), String> {
    let text = text_of(&read_named(input, name).map_err(|error| error.message.clone())?);
    let wanted = wanted_statements(&text)?;
    let (mut materials, names) = tobj::load_mtl_buf(&mut wanted.as_bytes()).map_err(|error| error.to_string())?;
    let folder = &name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    for material in &mut materials {
        material.unknown_param.insert(FOLDER.into(), folder.into());
        material.unknown_param.extend(text.starts_with("# Blender").then(|| (IS_LINEAR.into(), String::new())));
    }
    Ok((materials, names))
}

/// The lines of a library that we use, with a grey written out: tobj panics on a colour of fewer than three numbers.
fn wanted_statements(library: &str) -> Result<String, String> {
    let mut wanted = String::new();
    for (number, line) in (1..).zip(library.lines()) {
        match line.split_whitespace().take_while(|word| !word.starts_with('#')).collect::<Vec<_>>()[..] {
            ["Kd", grey] => wanted += &format!("Kd {grey} {grey} {grey}"),
            ["Kd"] | ["Kd", _, _] => return Err(format!("`Kd` on line {number} needs one number or three")),
            ["Kd" | "d" | "map_Kd" | "newmtl", ..] => wanted += line,
            _ => {}
        }
        wanted.push('\n');
    }
    Ok(wanted)
}

fn vertices(name: String, source: &tobj::Mesh, coat: Option<Coat>) -> Mesh {
    let positions: Vec<_> = source.positions.as_chunks().0.iter().map(|&at| Vec3::from_array(at).as_dvec3()).collect();
    let full = if source.vertex_color.iter().any(|&channel| channel > 1.5) { 255.0 } else { 1.0 };
    let colors =
        source.vertex_color.as_chunks::<3>().0.iter().map(|color| from_srgb(color.map(|channel| channel / full)));
    let uvs = source.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v));
    let colors = if colors.len() == positions.len() { colors.collect() } else { Vec::new() };
    let uvs = if uvs.len() == positions.len() { uvs.collect() } else { Vec::new() };
    let coat = coat.or((!colors.is_empty()).then(|| Coat::of(Vec4::ONE))).unwrap_or_default();
    Mesh { name, positions, colors, uvs, coat, ..Mesh::default() }
}

fn coat(
    material: &tobj::Material,
    input: &mut Input,
    scene: &mut Scene,
    textures: &mut FxHashMap<String, Option<Arc<RgbaImage>>>,
) -> Coat {
    let keys = &material.unknown_param;
    let is_linear = material.unknown_param.contains_key(IS_LINEAR);
    let path = material.diffuse_texture.as_deref().map(|statement| {
        let name = without_options(statement);
        let changes = |option: &str, usual: f64| {
            let values = statement.split_whitespace().skip_while(|word| *word != option).skip(1).take(2);
            values.map_while(|word| word.parse::<f64>().ok()).any(|value| value != usual)
        };
        if changes("-s", 1.0) || changes("-o", 0.0) {
            scene.draft.warn(&format!("the scale and offset of the texture `{}` are left out", name.escape_debug()));
        }
        format!("{}{name}", keys.get(FOLDER).map_or("", String::as_str))
    });
    let texture = path.and_then(|path| {
        textures.entry(path).or_insert_with_key(|path| scene.texture(path, read_named(input, path))).clone()
    });
    // Blender's texture replaces the colour, and some programs write black beside one.
    let color = material.diffuse.filter(|&color| texture.is_none() || !is_linear && color != [0.0; 3]);
    let factor =
        color.map_or(Vec4::ONE, |color| if is_linear { Vec3::from(color).extend(1.0) } else { from_srgb(color) });
    // Some programs write `d 0` for what is opaque.
    let opacity = material.dissolve.filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
    let mut coat =
        Coat { texture: texture.map(|texture| (texture, [Wrap::Repeat; 2])), ..Coat::of(factor.with_w(opacity)) };
    coat.blend();
    coat
}

/// The file's name in a statement such as `-s 2 2 1 -clamp on my wall.png`.
fn without_options(statement: &str) -> &str {
    let mut rest = statement.trim();
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_value = word.parse::<f64>().is_ok() || matches!(word, "on" | "off");
        if !(word.starts_with('-') || is_value && rest.len() < statement.trim().len()) {
            break;
        }
        rest = after.trim_start();
    }
    rest.trim_matches('"')
}
