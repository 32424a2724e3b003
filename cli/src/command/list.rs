//! `list`: the script's lines with their numbers.

use clap::Args;
use vxs_lang::revise::Lines;

use super::flags::lines;
use super::{Call, RECORDERS, Spec};
use crate::system::files::shown;
use crate::system::report::Done;
use crate::system::tool::Tool;
use crate::workspace::Access;
use crate::workspace::revision::NumberedLine;

#[derive(Args)]
struct Flags {
    /// Only these lines
    #[arg(value_name = "FIRST-LAST", value_parser = lines)]
    lines: Option<Lines>,
    /// Only the lines that bear on this animation. With --part, those that move that part in it
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
}

pub(super) const SPEC: Spec = Spec {
    name: "list",
    about: "Print the script's lines with their numbers; or those of one --part or --animation",
    tools: RECORDERS,
    describe: |tool, command| {
        let command = Flags::augment_args(command).mut_arg("animation", |flag| flag.hide(tool == Tool::Static));
        command.after_help("`amend`, `remove` and `batch` take these numbers.")
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { lines, animation } = call.flags()?;
    let part = call.part();
    let workspace = call.workspace(Default::default(), Access::Read)?;
    let script = workspace.script(call.report)?;
    let setting = &workspace.setting;
    let draft = script.draft();
    // A range may run past the end, but must start within the script.
    lines.iter().try_for_each(|lines| draft.checked(&(*lines.start()..=*lines.start())).map(drop))?;
    let mut numbers: Vec<_> = match [part.as_deref(), animation.as_deref()] {
        [None, None] => (1..=draft.line_count()).collect(),
        wanted => {
            let lowered = setting.lower(script.file.text.clone());
            draft.lines_about(wanted, &lowered, &mut setting.loader())?.into_iter().collect()
        }
    };
    numbers.retain(|number| lines.as_ref().is_none_or(|lines| lines.contains(number)));
    let listed: Vec<_> = numbers.iter().map(|&line| NumberedLine { line, text: draft.line(line) }).collect();
    let width = numbers.last().map_or(0, |last| last.to_string().len());
    listed.iter().for_each(|NumberedLine { line, text }| call.report.say(format!("{line:width$}  {text}").trim_end()));
    call.report.set("script", shown(&script.path));
    call.report.set("lines", listed);
    Ok(())
}
