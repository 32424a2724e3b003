//! `vxs build`: every artifact of a script.

use std::path::PathBuf;

use vxs_backend_render::Backend;
use vxs_ir::Diagnostic;
use vxs_ir::interchange::rig_json::RigFile;

use super::render::{Request, Summary, renderer_arg};
use super::{COMPILER, Call, Spec};
use crate::args;
use crate::artifacts::{self, Layout, LazyRenderer};
use crate::files::{self, shown};
use crate::loader::Setting;
use crate::report::{Done, Failure, Report};

pub(super) const SPEC: Spec = Spec {
    name: "build",
    about: "Write each part's GLB and preview; for a rig, also four scene pictures and rig.json",
    tools: COMPILER,
    describe: |tool, command| {
        let out = args::path_option(
            "out",
            "DIR",
            "The folder to write to; with several scripts, each gets DIR/STEM/ [default: out/STEM/]",
        );
        command
            .args(args::script_args(tool, true))
            .arg(out)
            .arg(renderer_arg())
            .after_help("Example:\n  vxs build tank.vxs --set wheels=6")
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let scripts: Vec<_> = call.files().into_iter().map(|setting| setting.script).collect();
    let out = call.value::<PathBuf>("out");
    let folder = |script: &PathBuf| match (&out, Layout::default_folder(script)) {
        (Some(out), _) if scripts.len() == 1 => out.clone(),
        (Some(out), default) => out.join(default.file_name().unwrap_or_default()),
        (None, default) => default,
    };
    let mut taken = std::collections::HashMap::new();
    for script in &scripts {
        if let Some(other) =
            taken.insert(shown(&folder(script)).to_lowercase(), script).filter(|&other| other != script)
        {
            let message =
                format!("{} and {} would both be built into {}", shown(other), shown(script), shown(&folder(script)));
            return Err(Failure::usage(vec![
                Diagnostic::error("usage", message).with_hint("build them in two calls, each with its own --out"),
            ]));
        }
    }

    let renderer = LazyRenderer::new(call.value("renderer").unwrap_or(Backend::Auto));
    let mut models = Vec::new();
    let outcome = call.for_each_file(|setting, report| {
        let summary = build(setting, folder(&setting.script), &renderer, report)?;
        if scripts.len() > 1 {
            report.say(format!("{}:", shown(&setting.script)));
        }
        summary.say(report);
        let mut model = serde_json::json!(summary);
        model["script"] = shown(&setting.script).into();
        models.push(model);
        Ok(())
    });
    call.report.set("models", models);
    outcome
}

fn build(setting: &Setting, folder: PathBuf, renderer: &LazyRenderer, report: &mut Report) -> Done<Summary> {
    let compiled = setting.load(report)?;
    let model = &compiled.model;
    let layout = Layout::new(model.program().is_rig(), folder);
    let jobs = Request::default().jobs(model, &layout)?;
    let rig = (model.program().is_rig() || model.rig().has_game_data()).then(|| layout.rig());
    let protected = setting.protected();
    jobs.iter().map(|job| &job.path).chain(&rig).try_for_each(|path| protected.check(path))?;
    let mut summary =
        Summary::new(&compiled, &jobs, artifacts::make(model, model, &jobs, layout.vertex_colors, renderer)?);
    if let Some(rig) = rig {
        files::write(&rig, RigFile::from_rig(model.rig()).to_json().as_bytes())?;
        summary.files.push(shown(&rig));
    }
    Ok(summary)
}
