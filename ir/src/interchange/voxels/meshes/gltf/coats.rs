//! A glTF file's materials and textures.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::file::{File, fetch, get};
use super::schema::{Material, Texture, Whole};
use super::vertices::Vertices;
use crate::base::Diagnostic;
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::meshes::coat::{Coat, Wrap};
use crate::interchange::voxels::meshes::scene::{Mesh, Scene};

/// The textures that have been decoded, by the index of their image.
#[derive(Default)]
pub(super) struct Coats(FxHashMap<usize, Option<Arc<RgbaImage>>>);

impl Coats {
    pub(super) fn apply(
        &mut self,
        (file, vertices): (&File, &Vertices),
        material: Option<Whole>,
        mesh: &mut Mesh,
        input: &mut Input,
        scene: &mut Scene,
    ) -> Result<(), Diagnostic> {
        let root = &file.root;
        let Some(material) = material.map(|index| get(&root.materials, index, "material")).transpose()? else {
            mesh.coat = if mesh.colors.is_empty() { Coat::default() } else { Coat::of(Vec4::ONE) };
            return Ok(());
        };
        let surface = material.extensions.diffuse.as_ref().unwrap_or(&material.pbr_metallic_roughness);
        mesh.coat = untextured(material, surface.base_color_factor.map_or(Vec4::ONE, Vec4::from));
        if material.emissive_texture.is_some() {
            scene.draft.warn("textures of emitted light are left out");
        }
        let Some(used) = &surface.base_color_texture else { return Ok(()) };
        let transform = &used.extensions.transform;
        let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
        let map = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
        let uvs = vertices.attribute(&format!("TEXCOORD_{}", transform.tex_coord.unwrap_or(used.tex_coord)))?;
        mesh.uvs = uvs.into_iter().map(|uv| map.transform_point2(Vec2::new(uv.x, uv.y))).collect();
        let texture = get(&root.textures, used.index, "texture")?;
        let sampler = texture.sampler.map(|sampler| get(&root.samplers, sampler, "sampler")).transpose()?;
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
        let source = texture.source.or(texture.extensions.webp.as_ref().and_then(|webp| webp.source));
        let Some((source, image)) = source.and_then(|source| Some((source, file.root.images.get(source.0)?))) else {
            scene.draft.warn("a texture that is not PNG, JPEG or WebP, such as KTX2, is left out");
            return None;
        };
        let decode = || {
            let path = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            let name = path.or(image.name.clone()).unwrap_or_else(|| format!("image {source}"));
            let bytes = match (&image.uri, image.buffer_view) {
                (Some(uri), _) => fetch(input, uri),
                (_, view) => view.map_or(Ok(Vec::new()), |view| file.view(view).map(Vec::from)),
            };
            scene.texture(&name, bytes)
        };
        self.0.entry(source.0).or_insert_with(decode).clone()
    }
}

fn untextured(material: &Material, factor: Vec4) -> Coat {
    let mut coat = Coat::of(factor);
    let pbr = &material.pbr_metallic_roughness;
    let metal = pbr.metallic_factor.unwrap_or(1.0);
    let roughness = pbr.roughness_factor.unwrap_or(1.0);
    // Wholly metallic is the format's default, so on a rough surface it was seldom meant.
    if pbr.metallic_roughness_texture.is_none() && (metal < 0.995 || roughness < 0.845) {
        coat.plate(metal, roughness);
    }
    if material.emissive_texture.is_none() {
        coat.light(
            Vec3::from(material.emissive_factor) * material.extensions.emission.emissive_strength.unwrap_or(1.0),
        );
    }
    match material.alpha_mode.as_str() {
        "MASK" => coat.cutoff = material.alpha_cutoff.unwrap_or(0.5),
        "BLEND" => coat.blend(),
        _ => {}
    }
    coat.transmit(material.extensions.transmission.transmission_factor);
    coat
}

fn wrap(code: Whole) -> Wrap {
    match code.0 {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
