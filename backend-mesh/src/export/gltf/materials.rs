//! Looks as glTF materials.

use gltf_json::material::{AlphaMode, EmissiveFactor, PbrBaseColorFactor, StrengthFactor};
use gltf_json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index};
use vxs_ir::{Color, Material};

use super::super::Job;
use super::super::names::Names;
use super::super::surface::Surfaces;
use super::Writer;

pub(super) const VARIANTS: &str = "KHR_materials_variants";

/// A material, and the one that takes its place at night.
pub(super) type DayAndNight = (Index<json::Material>, Option<Index<json::Material>>);

pub(super) struct Materials {
    pub(super) of_look: Vec<DayAndNight>,
    pub(super) is_textured: bool,
}

pub(in super::super) fn look_name(look: usize) -> String {
    if look == 0 { "voxel".into() } else { format!("voxel{}", look + 1) }
}

impl Materials {
    pub(super) fn new(writer: &mut Writer, job: &Job, surfaces: &Surfaces, stem: &str) -> Self {
        let palette = &job.palette;
        let looks = &surfaces.looks;
        // Engines keep materials and textures by name, so under a preset they are named for the model.
        let mut names = Names::new(job.habits);
        let stem = stem.replace('.', "_");
        let look_names: Vec<_> = match job.habits {
            Some(_) => looks
                .iter()
                .map(|look| names.claim(&format!("{stem}{}", authors_name(job, look)), "material"))
                .collect(),
            None => (0..looks.len()).map(look_name).collect(),
        };
        let named = |name: &str| if job.habits.is_some() { format!("{stem}_{name}") } else { name.into() };
        let colors =
            surfaces.texture.as_ref().map(|texture| add_texture(writer, &named("colors"), &texture.colors(palette)));
        // A skin is meant to be one draw call, so its opaque looks become one material with more textures.
        let is_shared = |index: usize| !looks[index].is_see_through() && surfaces.lit_by[index].is_none();
        let opaque = || (0..looks.len()).filter(|&index| is_shared(index)).map(|index| &looks[index]);
        let shared =
            surfaces.texture.as_ref().filter(|_| job.options.is_skinned && opaque().count() > 1).map(|texture| {
                let byte = |percent: u8| (u32::from(percent) * 255 / 100) as u8;
                let finishes = texture.png(palette, |Material { finish, .. }, _| {
                    Color([u8::MAX, byte(finish.roughness), byte(finish.metal)])
                });
                let mut mixed = json::Material { emissive_factor: EmissiveFactor([1.0; 3]), ..Default::default() };
                mixed.pbr_metallic_roughness.base_color_texture = colors.clone();
                mixed.pbr_metallic_roughness.metallic_roughness_texture =
                    Some(add_texture(writer, &named("finishes"), &finishes));
                let mut add = |name: &str, glowing: fn(&Material) -> Material| {
                    let glow = add_texture(
                        writer,
                        name,
                        &texture.png(palette, |material, _| Color::from_linear(glowing(material).emission())),
                    );
                    writer.document.root.push(json::Material {
                        name: Some(name.into()),
                        emissive_texture: Some(glow),
                        ..mixed.clone()
                    })
                };
                (
                    add(&named("mixed"), Material::clone),
                    opaque()
                        .any(|look| look.finish.night.is_some())
                        .then(|| add(&named("mixed_night"), Material::at_night)),
                )
            });
        let of_look = looks.iter().enumerate().map(|(index, look)| {
            let mut add =
                |name: String, look: &Material| writer.document.root.push(material(name, look, colors.clone()));
            let own = || {
                (
                    add(look_names[index].clone(), look),
                    look.finish.night.map(|_| add(format!("{}_night", look_names[index]), &look.at_night())),
                )
            };
            shared.filter(|_| is_shared(index)).unwrap_or_else(own)
        });
        let of_look: Vec<_> = of_look.collect();
        if of_look.iter().any(|(_, night)| night.is_some()) {
            writer.extend(VARIANTS, serde_json::json!({ "variants": [{ "name": "night" }] }));
        }
        Self { of_look, is_textured: colors.is_some() }
    }
}

/// `_` and the name of the first declared material with this look. All plain colours are one look, which is named only if
/// it is one material.
fn authors_name(job: &Job, look: &Material) -> String {
    let declared = job.model.program().material_names().iter().filter(|(tone, _)| job.palette[**tone].look() == *look);
    let mut names = declared.map(|(_, name)| name);
    let is_plain = look.finish == Default::default();
    match names.next() {
        Some(name) if !is_plain || names.all(|other| other == name) => format!("_{name}"),
        _ if is_plain => String::new(),
        _ if look.is_see_through() => "_glass".into(),
        _ => if look.finish.glow > 0 { "_glow" } else { "_gloss" }.into(),
    }
}

fn material(name: String, look: &Material, colors: Option<Info>) -> json::Material {
    let share = |percent: u8| f32::from(percent) / 100.0;
    json::Material {
        name: Some(name),
        extras: look.finish.night.and_then(|color| super::extras(serde_json::json!({ "night": color }))),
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
    let buffer_view = Some(writer.bytes(png));
    let mime_type = Some(json::image::MimeType("image/png".into()));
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
