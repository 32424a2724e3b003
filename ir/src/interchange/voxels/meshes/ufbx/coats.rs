//! The materials and textures of FBX and MTL files.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;
use ufbx::{Material, MaterialMap, ShaderType, Texture, WrapMode};

use super::{matrix, rgb};
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::meshes::coat::{Coat, Wrap, from_srgb};
use crate::interchange::voxels::meshes::read_named;
use crate::interchange::voxels::meshes::scene::{Mesh, Scene};

/// The textures that have been decoded, by their paths.
#[derive(Default)]
pub(super) struct Coats(FxHashMap<String, Option<Arc<RgbaImage>>>);

/// A material, with what its file says of all its materials.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) material: &'a Material,
    /// What the paths of its textures start with.
    pub(super) folder: &'a str,
    /// Whether its colours are linear light, and not sRGB.
    pub(super) is_linear: bool,
}

impl Coats {
    pub(super) fn apply(&mut self, source: Option<Source>, mesh: &mut Mesh, input: &mut Input, scene: &mut Scene) {
        let Some(Source { material, folder, is_linear }) = source else {
            mesh.coat = if mesh.colors.is_empty() { Coat::default() } else { Coat::of(Vec4::ONE) };
            return;
        };
        let pbr = &material.pbr;
        let is_mtl = material.shader_type == ShaderType::WavefrontMtl;
        let light = |color: Vec3| if is_linear { color } else { from_srgb(color.into()).truncate() };
        let texture = texture_of(material).and_then(|texture| {
            let wraps = [texture.wrap_u, texture.wrap_v]
                .map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
            move_uvs(texture, mesh);
            Some((self.picture(texture, folder, input, scene)?, wraps))
        });
        // A texture replaces the colour, except in an MTL that is not Blender's. Some programs write black beside one.
        let color = pbr.base_color.has_value.then(|| rgb(pbr.base_color.value_vec4));
        // In FBX, vertices' colours beside a texture are mostly masks. Without one, they replace a new material's grey.
        if !is_mtl && texture.is_some() {
            mesh.colors.clear();
        }
        let color = color.filter(|color| is_mtl || mesh.colors.is_empty() || color.min_element() < color.max_element());
        let color = color.filter(|&color| texture.is_none() || !is_linear && color != Vec3::ZERO);
        let mut coat = Coat { texture, ..Coat::of(color.map_or(Vec3::ONE, light).extend(opacity(material))) };
        // A texture's alpha may hold something else, such as gloss.
        let is_cut_out = is_mtl
            || pbr.opacity.texture.is_some()
            || pbr.transmission_color.texture.is_some()
            || pbr.transmission_factor.texture.is_some();
        if is_cut_out || coat.factor.w < 1.0 {
            coat.blend();
        }
        if pbr.emission_color.texture.is_some() {
            scene.draft.warn("textures of emitted light are left out");
        } else if pbr.emission_color.has_value {
            coat.light(light(rgb(pbr.emission_color.value_vec4)) * number(&pbr.emission_factor).unwrap_or(1.0));
        }
        if pbr.metalness.texture.is_none() {
            coat.plate(number(&pbr.metalness).unwrap_or(0.0), number(&pbr.roughness).unwrap_or(0.5));
        }
        mesh.coat = coat;
    }

    fn picture(
        &mut self,
        texture: &Texture,
        folder: &str,
        input: &mut Input,
        scene: &mut Scene,
    ) -> Option<Arc<RgbaImage>> {
        let path = path_of(texture);
        let decode = |path: &String| {
            let bytes = if texture.content.is_empty() { read_named(input, path) } else { Ok(texture.content.to_vec()) };
            scene.texture(path, bytes)
        };
        self.0.entry(format!("{folder}{}", path.trim_matches('"'))).or_insert_with_key(decode).clone()
    }
}

/// The picture that gives a material its colour. Of several layers, it is the lowest.
pub(super) fn texture_of(material: &Material) -> Option<&Texture> {
    material.pbr.base_color.texture.as_ref()?.file_textures.first().map(|texture| &**texture)
}

fn path_of(texture: &Texture) -> &str {
    // ufbx gives all but the last word of a name with spaces to the MTL option before it.
    let Some(arguments) = ufbx::find_prop(&texture.element.props, "obj|args") else {
        return if texture.relative_filename.is_empty() {
            &texture.absolute_filename
        } else {
            &texture.relative_filename
        };
    };
    let mut rest: &str = &arguments.value_str;
    let mut last = "";
    while let Some((word, after)) = rest.split_once([' ', '\t']) {
        let is_value =
            matches!(word, "on" | "off") || word.parse::<f64>().is_ok() || matches!(last, "-imfchan" | "-type");
        if !word.starts_with('-') && (last.is_empty() || !is_value) {
            break;
        }
        (last, rest) = (word, after.trim_start());
    }
    rest
}

/// Applies a texture's scale and offset, which are an MTL's options `-s` and `-o`.
fn move_uvs(texture: &Texture, mesh: &mut Mesh) {
    let option = |name: &str, usual: f64| {
        let words = ufbx::find_prop(&texture.element.props, name).map_or("", |option| &option.value_str);
        let mut numbers = words.split_whitespace().map_while(|word| word.parse().ok());
        DVec3::new(numbers.next().unwrap_or(usual), numbers.next().unwrap_or(usual), usual)
    };
    let [scale, offset] = [option("s", 1.0), option("o", 0.0)];
    let to_texture = matrix(&texture.uv_to_texture);
    if texture.has_uv_transform || [scale, offset] != [DVec3::ONE, DVec3::ZERO] {
        for uv in &mut mesh.uvs {
            let moved = to_texture.transform_point3(DVec3::new(uv.x.into(), (1.0 - uv.y).into(), 0.0)) * scale + offset;
            *uv = Vec2::new(moved.x as f32, 1.0 - moved.y as f32);
        }
    }
}

fn opacity(material: &Material) -> f32 {
    let fbx = &material.fbx;
    let stated = ufbx::find_prop(&material.element.props, "Opacity").map(|opacity| opacity.value_vec4.x as f32);
    let clearness =
        || Some(number(&fbx.transparency_factor)? * rgb(fbx.transparency_color.value_vec4).element_sum() / 3.0);
    let opacity = number(&material.pbr.opacity).or(stated).or_else(|| clearness().map(|clearness| 1.0 - clearness));
    // Some programs write 0 for what is opaque.
    opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0).min(1.0)
}

fn number(map: &MaterialMap) -> Option<f32> {
    map.has_value.then_some(map.value_vec4.x as f32)
}
