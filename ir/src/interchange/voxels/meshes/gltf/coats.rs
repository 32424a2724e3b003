//! A glTF file's materials and textures.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::Primitive;
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{Material, Texture};
use image::RgbaImage;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::file::{File, fetch};
use crate::base::Diagnostic;
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::meshes::scene::{Coat, Mesh, Scene, Wrap};

/// The textures that have been decoded, by the index of their image.
#[derive(Default)]
pub(super) struct Coats(FxHashMap<usize, Option<Arc<RgbaImage>>>);

/// `KHR_materials_pbrSpecularGlossiness`, which older files have in place of a base colour.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Diffuse {
    diffuse_factor: Option<[f32; 4]>,
    diffuse_texture: Option<Info>,
}

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl Coats {
    pub(super) fn apply(
        &mut self,
        file: &File,
        primitive: &Primitive,
        mesh: &mut Mesh,
        input: &mut Input,
        scene: &mut Scene,
    ) -> Result<(), Diagnostic> {
        let Some(material) = primitive.material.map(|material| file.get(material, "material")).transpose()? else {
            mesh.coat = if mesh.colors.is_empty() { Coat::default() } else { Coat::of(Vec4::ONE) };
            return Ok(());
        };
        let pbr = &material.pbr_metallic_roughness;
        let diffuse =
            material.extensions.as_ref().and_then(|own| own.others.get("KHR_materials_pbrSpecularGlossiness"));
        let (factor, info) = match diffuse.and_then(|diffuse| Diffuse::deserialize(diffuse).ok()) {
            Some(diffuse) => (diffuse.diffuse_factor.unwrap_or([1.0; 4]), diffuse.diffuse_texture),
            None => (pbr.base_color_factor.0, pbr.base_color_texture.clone()),
        };
        mesh.coat = untextured(material, factor.into());
        if material.emissive_texture.is_some() {
            scene.draft.warn("textures of emitted light are left out");
        }
        let Some(info) = info else { return Ok(()) };
        let transform = info.extensions.as_ref().and_then(|own| own.others.get("KHR_texture_transform"));
        let transform = transform.and_then(|own| TextureTransform::deserialize(own).ok()).unwrap_or_default();
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        let map = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
        let uvs = super::uvs(file, primitive, transform.tex_coord.unwrap_or(info.tex_coord), mesh)?;
        mesh.uvs = uvs.map(|uv| map.transform_point2(uv)).collect();
        let texture = file.get(info.index, "texture")?;
        let sampler = texture.sampler.map(|sampler| file.get(sampler, "sampler")).transpose()?;
        let wraps = sampler.map_or([Wrap::Repeat; 2], |sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap));
        mesh.coat.texture = self.picture(file, texture, input, scene).map(|picture| (picture, wraps));
        Ok(())
    }

    fn picture(
        &mut self,
        file: &File,
        texture: &Texture,
        input: &mut Input,
        scene: &mut Scene,
    ) -> Option<Arc<RgbaImage>> {
        let Some(image) = file.root.get(texture.source) else {
            scene.draft.warn("a texture that is neither PNG nor JPEG, such as KTX2 or WebP, is left out");
            return None;
        };
        let decode = || {
            let path = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            let name = path.or(image.name.clone()).unwrap_or_else(|| format!("image {}", texture.source));
            let bytes = match (&image.uri, image.buffer_view) {
                (Some(uri), _) => fetch(input, uri),
                (_, view) => view.map_or(Ok(Vec::new()), |view| file.view(view).map(Vec::from)),
            };
            scene.texture(&name, bytes)
        };
        self.0.entry(texture.source.value()).or_insert_with(decode).clone()
    }
}

fn untextured(material: &Material, factor: Vec4) -> Coat {
    let mut coat = Coat::of(factor);
    let pbr = &material.pbr_metallic_roughness;
    let percent = |share: f32| (100.0 * share).round().clamp(0.0, 100.0) as u8;
    let [metal, roughness] = [pbr.metallic_factor.0, pbr.roughness_factor.0].map(percent);
    // Wholly metallic is the format's default, so on a rough surface it was seldom meant.
    if pbr.metallic_roughness_texture.is_none() && metal > 0 && (metal < 100 || roughness < 85) {
        (coat.finish.metal, coat.finish.roughness) = (metal, roughness);
    }
    let emitted = Vec3::from(material.emissive_factor.0);
    if material.emissive_texture.is_none() && emitted.max_element() > 0.0 {
        // A voxel glows in its own colour, so one that is black takes that of its light.
        coat.factor = if factor.truncate().max_element() < 0.01 { emitted.extend(factor.w) } else { factor };
        coat.finish.glow = percent(emitted.max_element() / coat.factor.truncate().max_element());
    }
    match material.alpha_mode {
        Checked::Valid(AlphaMode::Mask) => coat.cutoff = material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0),
        Checked::Valid(AlphaMode::Blend) => coat.blend(),
        _ => {}
    }
    coat
}

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
