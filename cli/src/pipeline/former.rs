//! Finds the files that an earlier call made of a model, so that those that this call does not make can be removed.

use std::path::Path;

use vxs_backend_mesh::export::{Format, MOST_LODS};
use vxs_backend_render::View;
use vxs_ir::{Choice, Model};

use super::authorship;
use super::layout::Layout;
use super::outputs::Outputs;

/// For `vxs build`: the files of parts that have gone.
pub(crate) fn retire_built(model: &Model, script: &Path, folder: &Path, outputs: &mut Outputs) {
    let is_rig = model.program().is_rig();
    let rigged = Layout::new(true, folder.into());
    // A folder that the user chose may hold a rig beside a static model. Our own holds only this script's files.
    let is_own_folder = folder == Layout::default_folder(script);
    if is_rig || is_own_folder {
        let has_gone = |part: &String| !is_rig || model.rig().part(part).is_none();
        rigged.listed_parts().into_iter().filter(has_gone).for_each(|part| rigged.retire_part(&part, outputs));
    }
    if !is_own_folder {
        return;
    }
    retire_previews(model, &rigged, outputs);
    if is_rig {
        Layout::new(false, folder.into()).retire_part(vxs_ir::Builder::ROOT, outputs);
    } else {
        outputs.retire(rigged.rig());
        View::STANDARD.iter().for_each(|view| outputs.retire(rigged.scene(view.word())));
    }
}

/// For a rig's folder under `out`: the previews of parts that have gone. `vxs render` leaves no list of them.
pub(crate) fn retire_previews(model: &Model, layout: &Layout, outputs: &mut Outputs) {
    let sample = layout.preview("part");
    let entries = sample.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".png")?.to_owned()));
    names.filter(|name| model.rig().part(name).is_none()).for_each(|name| outputs.retire(layout.preview(&name)));
}

/// For an export of meshes: every file that can go beside `out`. Those that the call writes again will stay.
pub(crate) fn retire_exported(out: &Path, format: Format, outputs: &mut Outputs) {
    let stem = out.file_stem().unwrap_or_default().to_string_lossy();
    let beside = |rest: &str| out.with_file_name(format!("{stem}.{rest}"));
    let mut models = vec![out.to_owned()];
    for level in (1..=MOST_LODS).map(|level| beside(&format!("lod{level}.{format}"))) {
        if authorship::is_coarser_version(&level) {
            outputs.retire(level.clone());
            models.push(level);
        }
    }
    if format == Format::Obj {
        for model in models {
            let stem = vxs_backend_mesh::export::plain_name(&model.file_stem().unwrap_or_default().to_string_lossy());
            ["mtl", "texture.png"]
                .into_iter()
                .for_each(|rest| outputs.retire(out.with_file_name(format!("{stem}.{rest}"))));
        }
    }
    // X.glb, X.gltf and X.vrm have the same files beside them.
    let shares_them = |other: &Format| other.has_rig() && *other != format && beside(other.word()).exists();
    if format.has_rig() && !Format::ALL.iter().any(shares_them) {
        ["interface.json", "bodies.js", "bodies.py"].into_iter().for_each(|rest| outputs.retire(beside(rest)));
    }
}
