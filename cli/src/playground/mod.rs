//! The compiler as the playground in `editors/web` calls it. Its messages are `Request` and `Answers` in `types.d.ts` there.

mod exports;
mod files;
mod making;
mod queries;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use vxs_ir::{Diagnostic, Memo, Model, Rig, lint};
use vxs_lang::{Options, Parameter, Sources};

use self::files::Files;
use crate::describe::problem::{to_json, with_whole_call};
use crate::describe::{params, scene::scene};

#[derive(Deserialize)]
struct Request {
    /// That of the script, or of the file whose bytes come with the request.
    name: String,
    #[serde(default)]
    text: String,
    #[serde(flatten)]
    kind: Kind,
}

/// A place in the text is counted in UTF-16 units, as JavaScript counts.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Kind {
    Store,
    Import,
    Build,
    Check,
    Format,
    Complete { at: usize },
    Hover { at: usize },
    Export { ending: String },
    Draw { clip: Option<String>, time_ms: f64, is_night: bool, size: usize },
}

/// What lasts from one request to the next.
#[derive(Default)]
struct Session {
    files: Files,
    /// Clips that an edit has not touched are not solved again.
    memo: Memo,
    /// The names that completion offers.
    rig: Rig,
}

/// A script as far as it could be compiled.
struct Built {
    model: Option<Model>,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    parameters: Vec<Parameter>,
}

impl Session {
    /// A message is a line of JSON, and then any bytes.
    fn answer(&mut self, message: &[u8]) -> Vec<u8> {
        let (head, bytes) = message.split_at(message.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let request = serde_json::from_slice(head).map_err(|error| error.to_string());
        let (head, bytes) = request
            .and_then(|request| self.serve(request, bytes))
            .unwrap_or_else(|message| (json!({ "error": message }).to_string(), Vec::new()));
        [head.as_bytes(), b"\n", &bytes].concat()
    }

    fn serve(&mut self, Request { name, text, kind }: Request, bytes: &[u8]) -> Result<(String, Vec<u8>), String> {
        let (head, bytes) = match kind {
            Kind::Store => (json!({ "isNew": self.files.0.insert(name, bytes.into()).is_none() }), Vec::new()),
            Kind::Import => (making::script(&name, &mut self.files)?, Vec::new()),
            Kind::Build => return Ok((self.build(&name, text).shown(), Vec::new())),
            Kind::Check => (self.build(&name, text).linted(), Vec::new()),
            Kind::Format => (json!({ "text": vxs_lang::format(&text).ok() }), Vec::new()),
            Kind::Complete { at } => (queries::complete(&name, &text, at, &self.rig, &mut self.files), Vec::new()),
            Kind::Hover { at } => (queries::hover(&name, &text, at, &mut self.files), Vec::new()),
            Kind::Export { ending } => making::export(self.build(&name, text).sound()?, &name, &ending)?,
            Kind::Draw { clip, time_ms, is_night, size } => (
                json!({}),
                making::picture(self.build(&name, text).sound()?, clip.map(|clip| (clip, time_ms)), is_night, size)?,
            ),
        };
        Ok((head.to_string(), bytes))
    }

    fn build(&mut self, name: &str, text: String) -> Built {
        let mut options = Options::default();
        options.memo = Some(self.memo.clone());
        let mut lowered = vxs_lang::lower(name, text, &options, &mut self.files);
        self.rig = lowered.partial_rig().clone();
        let (sources, parameters) = (std::mem::take(&mut lowered.sources), std::mem::take(&mut lowered.parameters));
        let mut diagnostics = std::mem::take(&mut lowered.diagnostics);
        let program = lowered.into_program().filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        program.iter().filter_map(|program| program.memo()).for_each(|memo| self.memo.clone_from(memo));
        let model = program.and_then(|program| program.compile().map_err(|error| diagnostics.push(error)).ok());
        Built { model, sources, diagnostics, parameters }
    }
}

impl Built {
    fn problems(&self) -> Value {
        let problem = |own| json!(to_json(&self.sources, &with_whole_call(own, &self.sources, "vxs"), true));
        self.diagnostics.iter().map(problem).collect()
    }

    fn shown(mut self) -> String {
        let scene = self.model.as_ref().map(|model| scene(model, &self.sources, true));
        let scene = scene.and_then(|scene| scene.map_err(|error| self.diagnostics.push(error)).ok());
        let (problems, params) = (self.problems(), params(&self.parameters));
        // The scene is long, and is text already.
        format!(
            r#"{{"diagnostics":{problems},"params":{params},"scene":{}}}"#,
            scene.as_deref().map_or("null", RawValue::get)
        )
    }

    fn linted(mut self) -> Value {
        self.diagnostics.extend(self.model.iter().flat_map(lint::run).map(|finding| finding.diagnostic));
        json!({ "diagnostics": self.problems() })
    }

    fn sound(self) -> Result<Model, String> {
        let error = self.diagnostics.into_iter().find(Diagnostic::is_error).map(in_words);
        self.model.ok_or_else(|| format!("The script has an error: {}", error.unwrap_or_default()))
    }
}

fn in_words(error: Diagnostic) -> String {
    error.hint.iter().fold(error.message.clone(), |message, hint| format!("{message} ({hint})"))
}
