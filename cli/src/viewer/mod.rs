//! The viewer: one page, which a server keeps current or which carries its model within it.
//!
//! The page is given boxes and not triangles. It meshes them itself, so that it can cut, replay and pick without asking.

pub(crate) mod frames;
mod overrides;
mod rebuild;
pub(crate) mod server;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use vxs_ir::Diagnostic;

pub(crate) use self::rebuild::rebuild;
use crate::describe::{self, short_name};
use crate::pipeline::loader::Compiled;
use crate::system::process;
use crate::system::report::Report;

const MODULES: [(&str, &str); 15] = [
    ("main", include_str!("../../viewer/main.js")),
    ("camera", include_str!("../../viewer/camera.js")),
    ("card", include_str!("../../viewer/card.js")),
    ("changes", include_str!("../../viewer/changes.js")),
    ("controls", include_str!("../../viewer/controls.js")),
    ("dom", include_str!("../../viewer/dom.js")),
    ("draw", include_str!("../../viewer/draw.js")),
    ("shaders", include_str!("../../viewer/shaders.js")),
    ("maths", include_str!("../../viewer/maths.js")),
    ("mesher", include_str!("../../viewer/mesher.js")),
    ("messages", include_str!("../../viewer/messages.js")),
    ("params", include_str!("../../viewer/params.js")),
    ("stage", include_str!("../../viewer/stage.js")),
    ("viewer", include_str!("../../viewer/viewer.js")),
    ("voxels", include_str!("../../viewer/voxels.js")),
];

/// What the page shows. Its shape is `State` in `viewer/types.d.ts`.
#[derive(Clone, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct State {
    pub(crate) version: u64,
    /// Tells one run of the server from the next.
    pub(crate) first_version: u64,
    pub(crate) name: String,
    /// Tells apart files of the same name.
    pub(crate) file_key: String,
    pub(crate) diagnostics: Value,
    pub(crate) params: Value,
    pub(crate) overrides: overrides::Overrides,
    /// Counts the good models.
    pub(crate) scene_version: u64,
    pub(crate) scene: Option<std::sync::Arc<RawValue>>,
    pub(crate) frames: frames::Frames,
}

impl State {
    pub(crate) fn set_model(&mut self, compiled: &Compiled, scene: Box<RawValue>) {
        self.params = describe::params(&compiled.parameters);
        (self.scene, self.scene_version) = (Some(scene.into()), self.scene_version + 1);
    }
}

/// The page with a model and its lints in it, which needs nothing else.
pub(crate) fn standalone(compiled: &Compiled, name: &str, lints: &[Diagnostic]) -> Result<String, Diagnostic> {
    let mut report = Report::quoting();
    report.add(&compiled.sources.renamed(short_name), lints);
    let mut state = State { name: name.into(), diagnostics: json!(report.diagnostics()), ..State::default() };
    state.set_model(compiled, scene(compiled)?);
    // JSON has a `<` only within strings, where this escape means the same and cannot end the element.
    Ok(page(&serde_json::to_string(&state).unwrap_or_default().replace('<', "\\u003c")))
}

fn scene(compiled: &Compiled) -> Result<Box<RawValue>, Diagnostic> {
    process::in_parallel(|| describe::scene::scene(&compiled.model, &compiled.sources, compiled.format.is_none()))
}

/// Each module becomes a `data:` URL, which cannot have relative imports, so an import map names them.
fn page(state: &str) -> String {
    let url = |source: &str| {
        format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source.replace("from \"./", "from \"viewer/")))
    };
    let imports: Map<_, _> =
        MODULES.iter().map(|(name, source)| (format!("viewer/{name}.js"), url(source).into())).collect();
    include_str!("../../viewer/page.html")
        .replacen("/* style */", include_str!("../../viewer/page.css"), 1)
        .replacen("{ \"imports\": {} }", &json!({ "imports": imports }).to_string(), 1)
        .replacen("\"STATE\"", state, 1)
}
