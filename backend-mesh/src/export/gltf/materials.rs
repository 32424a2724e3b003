//! Looks as glTF materials.

use gltf_json::material::{AlphaMode, EmissiveFactor, PbrBaseColorFactor, StrengthFactor};
use gltf_json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index};
use vxs_ir::{Color, Material};

use super::super::Job;
use super::super::surface::Surfaces;
use super::Writer;

pub(super) struct Materials {
    pub(super) of_look: Vec<Index<json::Material>>,
    pub(super) is_textured: bool,
}

pub(in super::super) fn look_name(look: usize) -> String {
    if look == 0 { "voxel".into() } else { format!("voxel{}", look + 1) }
}

impl Materials {
    pub(super) fn new(writer: &mut Writer, job: &Job, surfaces: &Surfaces) -> Self {
        let (palette, looks) = (job.model.palette(), &surfaces.looks);
        let colors = surfaces.texture.as_ref().map(|texture| add_texture(writer, "colors", &texture.colors(palette)));
        // A skin is meant to be one draw call, so its opaque looks become one material with more textures.
        let is_mixed = job.options.is_skinned && looks.iter().filter(|look| !look.is_see_through()).count() > 1;
        let shared = surfaces.texture.as_ref().filter(|_| is_mixed).map(|texture| {
            let byte = |percent: u8| (u32::from(percent) * 255 / 100) as u8;
            let finishes = texture.png(palette, |Material { finish, .. }, _| {
                Color([u8::MAX, byte(finish.roughness), byte(finish.metal)])
            });
            let glows = texture.png(palette, |material, _| Color::from_linear(material.emission()));
            let mut shared = json::Material {
                name: Some("mixed".into()),
                emissive_factor: EmissiveFactor([1.0; 3]),
                ..Default::default()
            };
            shared.pbr_metallic_roughness.base_color_texture = colors.clone();
            shared.pbr_metallic_roughness.metallic_roughness_texture = Some(add_texture(writer, "finishes", &finishes));
            shared.emissive_texture = Some(add_texture(writer, "glow", &glows));
            writer.document.root.push(shared)
        });
        let of_look = looks.iter().enumerate().map(|(index, look)| {
            shared
                .filter(|_| !look.is_see_through())
                .unwrap_or_else(|| writer.document.root.push(material(index, look, colors.clone())))
        });
        Self { of_look: of_look.collect(), is_textured: colors.is_some() }
    }
}

fn material(index: usize, look: &Material, colors: Option<Info>) -> json::Material {
    let share = |percent: u8| f32::from(percent) / 100.0;
    json::Material {
        name: Some(look_name(index)),
        alpha_mode: Valid(if look.is_see_through() { AlphaMode::Blend } else { AlphaMode::Opaque }),
        emissive_factor: EmissiveFactor(look.emission()),
        pbr_metallic_roughness: json::material::PbrMetallicRoughness {
            base_color_factor: PbrBaseColorFactor([1.0, 1.0, 1.0, share(look.finish.opacity)]),
            base_color_texture: colors,
            metallic_factor: StrengthFactor(share(look.finish.metal)),
            roughness_factor: StrengthFactor(share(look.finish.roughness)),
            ..Default::default()
        },
        ..Default::default()
    }
}

fn add_texture(writer: &mut Writer, name: &str, png: &[u8]) -> Info {
    let (buffer_view, mime_type) = (Some(writer.bytes(png)), Some(json::image::MimeType("image/png".into())));
    let root = &mut writer.document.root;
    if root.samplers.is_empty() {
        root.push(Sampler {
            mag_filter: Some(Valid(MagFilter::Nearest)),
            min_filter: Some(Valid(MinFilter::Nearest)),
            wrap_s: Valid(WrappingMode::ClampToEdge),
            wrap_t: Valid(WrappingMode::ClampToEdge),
            ..Default::default()
        });
    }
    let source = root.push(json::Image {
        buffer_view,
        mime_type,
        name: Some(name.into()),
        uri: None,
        extensions: None,
        extras: None,
    });
    let index =
        root.push(json::Texture { source, sampler: Some(Index::new(0)), name: None, extensions: None, extras: None });
    Info { index, tex_coord: 0, extensions: None, extras: None }
}
