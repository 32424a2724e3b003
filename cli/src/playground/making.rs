//! Scripts from files, and files from models.

use serde_json::{Value, json};
use vxs_backend_mesh::{Mesh, export};
use vxs_backend_render::{Backend, Renderer, Shot, Style, Subject};
use vxs_ir::interchange::voxels::{self, Purpose, ReadOptions};
use vxs_ir::{Choice, Diagnostic, Model};
use vxs_lang::Loader;

use super::files::Files;
use super::in_words;

fn messages(warnings: Vec<Diagnostic>) -> Value {
    warnings.into_iter().map(|warning| warning.message.clone()).collect()
}

/// What `vxs import --keys` writes, so that the text needs no other file.
pub(super) fn script(name: &str, files: &mut Files) -> Result<Value, String> {
    if name.to_lowercase().ends_with(".vxs") {
        return Ok(json!({ "text": files.read(name).map_err(in_words)?, "warnings": [] }));
    }
    let mut options = ReadOptions::default();
    options.purpose = Purpose::Script;
    let bytes = files.read_bytes(name).map_err(in_words)?;
    let imported = voxels::read(&[(name, &bytes)], &options, &mut |name| files.read_bytes(name)).map_err(in_words)?;
    let text = vxs_lang::print_model(&imported.model, &imported.notes, None).map_err(in_words)?;
    Ok(json!({ "text": vxs_lang::with_source(&text, name, &imported.format), "warnings": messages(imported.warnings) }))
}

pub(super) fn export(model: Model, name: &str, ending: &str) -> Result<(Value, Vec<u8>), String> {
    let stem = name.strip_suffix(".vxs").unwrap_or(name);
    let made = match voxels::Format::from_word(ending) {
        Some(format) => voxels::write(&model, format, stem).map(|own| (own.files, own.warnings)),
        None => {
            export::export(&model, export::Format::Glb, stem, &Default::default()).map(|own| (own.files, own.warnings))
        }
    };
    let (mut files, warnings) = made.map_err(in_words)?;
    Ok((json!({ "warnings": messages(warnings) }), files.swap_remove(0).1))
}

/// A PNG in the studio style, at rest or at a time of a clip.
pub(super) fn picture(
    model: Model,
    moment: Option<(String, f64)>,
    is_night: bool,
    size: usize,
) -> Result<Vec<u8>, String> {
    let alive = model.fully_alive().map_err(in_words)?;
    let model = alive.unfolded();
    let rig = model.rig();
    let values = moment.and_then(|(clip, time)| Some(rig.values_at(rig.animation(&clip)?, time)));
    let mut shot = Shot::default();
    (shot.style, shot.suits_model, shot.is_night, shot.size) = (Style::Studio, true, is_night, size);
    let meshes =
        Mesh::of_parts_behind_glass(&model).transpose().unwrap_or_else(|| Mesh::of_parts(&model)).map_err(in_words)?;
    let (subject, values) = (Subject::new(&model, &meshes, &[]), values.unwrap_or_else(|| rig.rest_values()));
    let picture = Renderer::new(Backend::Cpu).and_then(|renderer| renderer.still(&subject, &values, &shot));
    Ok(picture.map_err(in_words)?.to_png())
}
