//! Loading a file of any kind: a script, other programs' voxels, pictures and meshes, and the classic tool's JSON.

use std::path::{Path, PathBuf};

use vxs_ir::Code;
use vxs_ir::interchange::action_log;
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::interchange::voxels::{self, MOST_BYTES};
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::{ClassicModel, Loader, Sources};

use super::classic_files::{add_logs, json_value, read_json};
use super::config::{self, Config};
use super::layout::Layout;
use super::loader::{Compiled, Setting};
use crate::system::files::{self, Text, shown};
use crate::system::process;
use crate::system::report::{Done, Report};

impl Setting {
    /// Compiles the file, whose content says whether it is a script or something to import.
    pub(crate) fn load(&self, report: &mut Report) -> Done<Compiled> {
        self.project.iter().try_for_each(|(project, _)| project.check())?;
        let name = shown(&self.script);
        let bytes = files::read(&self.script, voxels::MOST_BYTES)?;
        // Any other binary file also goes to the voxel readers, which report it as an unknown format.
        let is_binary =
            || !name.ends_with(".vxs") && encoding_rs::Encoding::for_bom(&bytes).is_none() && bytes.contains(&0);
        if voxels::recognises(&name, &bytes) || is_binary() {
            return voxels(self, &[(&name, &bytes)], report);
        }
        let text = Text::decode(bytes, &name)?.text;
        match classic(self, &text, report)? {
            Some((format, script)) => Ok(Compiled { format: Some(format.into()), ..self.compile(script, report)? }),
            None if text.len() > SCRIPT_BYTES => Err(files::too_large(&name, SCRIPT_BYTES).into()),
            None => {
                let lowered = self.lower(text);
                self.check_is_script(&lowered).and_then(|()| self.finish(lowered, report))
            }
        }
    }
}

/// Reads a model from a voxel file or from some pictures. `files` holds the name and bytes of each.
pub(crate) fn voxels(setting: &Setting, files: &[(&str, &[u8])], report: &mut Report) -> Done<Compiled> {
    let name = shown(&setting.script);
    let options = &setting.options;
    if !options.settings.is_empty() || options.variant.is_some() || options.severed.is_some() {
        let error = Code::Usage.error(format!("{name} is no script, so it has no params, variants or severed parts"));
        return Err(error.with_hint("`vxs import` makes a script of it").into());
    }
    let script = &setting.script;
    let reading = &setting.reading;
    let mut companions = Vec::new();
    let is_mesh = files.iter().any(|(name, bytes)| voxels::is_mesh(name, bytes));
    let mut loader = setting.loader();
    let imported = process::in_parallel(|| {
        voxels::read(files, reading, &mut |name| {
            // A mesh names whole paths, which must stay within its root as a script's do.
            if is_mesh {
                let name = files::name_on_disk(files::folder_of(script), name);
                return loader.resolve("", &name).and_then(|name| loader.read_bytes(&name));
            }
            let path = script.with_file_name(files::name_on_disk(files::folder_of(script), name));
            companions.push(path.clone());
            files::read_plain(&path, MOST_BYTES)
        })
    });
    companions.iter().for_each(|path| setting.inputs.add(path));
    let imported = imported?;
    let mut sources = Sources::default();
    sources.add(name, String::new());
    imported.warnings.into_iter().for_each(|warning| report.add_unplaced(warning));
    Ok(Compiled {
        model: imported.model,
        sources,
        parameters: Vec::new(),
        variants: Vec::new(),
        format: Some(imported.format),
        is_from_mesh: is_mesh,
        has_exports: false,
        notes: imported.notes,
    })
}

/// The format and the script of an action log, or of a `rig.json` with its logs. `None` if the text is not JSON.
fn classic(setting: &Setting, text: &str, report: &mut Report) -> Done<Option<(&'static str, String)>> {
    let name = shown(&setting.script);
    let folder = setting.script.parent().unwrap_or(Path::new(""));
    if voxels::other_format(&name).is_some() {
        return Ok(None);
    }
    let ends_in = |wanted| setting.script.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted));
    let is_rig = match text.trim_start().as_bytes().first() {
        Some(&opening @ (b'{' | b'[')) if !ends_in("vxs") => opening == b'{',
        _ if ends_in("json") && !text.starts_with("vxs ") => true,
        _ => return Ok(None),
    };
    let is_named_so = setting.script.file_name().is_some_and(|name| name == "rig.json");
    let is_ours = |json: serde_json::Value| json["parts"].is_array() && (is_named_so || json["joints"].is_array());
    if is_rig && !json_value(text).is_none_or(is_ours) {
        return Err(not_ours(&name).into());
    }
    let config = config_near(folder, is_rig, setting)?;
    let mut model = ClassicModel::default();
    if let Some(config) = &config {
        (model.size, model.background) = (Some(config.size), config.background);
    }
    if !is_rig {
        model.logs.push((None, read_json(&name, text, Code::BadLog, action_log::parse)?));
        return Ok(Some(("classic action log", model.to_script())));
    }
    model.rig = read_json(&name, text, Code::BadRig, RigFile::parse)?;
    if model.rig.parts.is_empty() && model.rig.joints.is_empty() && model.rig.animations.is_empty() {
        return Err(not_ours(&name).into());
    }
    let layout = config.map_or_else(|| Layout::new(true, folder.into()), |config| config.layout);
    model.rig.parts.iter().for_each(|part| setting.inputs.add(&layout.actions(&part.name)));
    if let Some(missing) = model.rig.parts.iter().map(|part| layout.actions(&part.name)).find(|log| !log.exists()) {
        let message = format!("there is no {}, and a part without an action log has no voxels", shown(&missing));
        report.add_unplaced(Code::LostInImport.warning(message));
    }
    add_logs(&mut model, &layout, true, report)?;
    Ok(Some(("classic rig.json", model.to_script())))
}

fn not_ours(name: &str) -> vxs_ir::Diagnostic {
    let error = Code::UnknownFormat.error(format!("{name} is JSON, but has no parts and joints"));
    error.with_hint("the JSON that can be read is an action log, a rig.json, a .gltf, a .geo.json or a .bbmodel")
}

/// Finds the workspace's config, since neither a log nor `rig.json` states the volume. A part's log is one folder below
/// the config.
fn config_near(folder: &Path, is_rig: bool, setting: &Setting) -> Done<Option<Config>> {
    let mut places = vec![(folder.to_owned(), true)];
    if !is_rig {
        places.insert(0, (folder.into(), false));
        places.extend(folder.ends_with("parts").then(|| (folder.parent().map_or_else(PathBuf::new, Into::into), true)));
    }
    places
        .into_iter()
        .find_map(|(folder, is_rig)| config::in_folder(&folder, is_rig, &setting.inputs).transpose())
        .transpose()
}
