//! `undo`: take back the last recorded steps.

use clap::{Args, value_parser};
use vxs_ir::{Code, Diagnostic};
use xxhash_rust::xxh3::xxh3_64;

use super::{Call, RECORDERS, Spec};
use crate::system::files::{Staged, Text, shown};
use crate::system::report::{Done, Failure, counted};
use crate::workspace::derived::Update;
use crate::workspace::journal::{Journal, Refusal};
use crate::workspace::{Access, Script};

#[derive(Args)]
struct Flags {
    /// How many calls to take back; a batch counts as one [default: 1]
    #[arg(value_name = "N", value_parser = value_parser!(u32).range(1..))]
    steps: Option<u32>,
}

pub(super) const SPEC: Spec = Spec {
    name: "undo",
    about: "Take back the last calls, but never a line that a person wrote or changed",
    tools: RECORDERS,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script(call.report)?;
    let mut journal = Journal::read(&script);
    let mut text = script.file.text.clone();
    let mut undone = Vec::new();
    for _ in 0..call.flags::<Flags>()?.steps.unwrap_or(1) {
        undone.push(journal.take_back(&mut text).map_err(|refusal| refuse(refusal, &script, undone.len()))?);
    }

    let file = Text { text, encoding: script.file.encoding };
    let staged = Staged::with_bytes(&script.path, &file.to_bytes())?;
    let hash = xxh3_64(file.text.as_bytes());
    let lowered = workspace.setting.lower(file.text);
    let program = lowered.program().filter(|program| workspace.check_kind(program).is_ok());
    let update =
        program.map(|program| Update::everything_possible(&workspace, &script, program, call.report)).transpose();
    let update = update.map_err(|error| Failure::in_sources(&lowered.sources, vec![error]))?;
    staged.commit_durably()?;
    // If this fails, the hashes still show that these steps are gone.
    let _ = journal.save(&script);
    match update {
        Some(update) => update.commit(hash, call.report)?,
        None => call.report.add_unplaced(workspace.still_broken()),
    }

    let statements: Vec<_> = undone.iter().flat_map(|lines| lines.lines()).collect();
    statements.iter().for_each(|line| call.report.say(format!("undid: {line}")));
    call.report.set("undone", statements);
    Ok(())
}

fn refuse(refusal: Refusal, script: &Script, possible: usize) -> Diagnostic {
    let name = shown(&script.path);
    let error = match refusal {
        Refusal::NothingLeft if possible == 0 => {
            Code::NothingToUndo.error(format!("there is no recorded call to undo in {name}"))
        }
        Refusal::NothingLeft => {
            Code::NothingToUndo.error(format!("the journal remembers only {}", counted(possible, "call")))
        }
        Refusal::Changed(lines) => {
            let first = lines.trim_start().lines().next().unwrap_or_default();
            Code::EditedByHand.error(format!("{name} has been edited at or after the recorded line `{first}`"))
        }
        Refusal::Revised(call) => Code::EditedByHand
            .error(format!("{name} has been edited at or beside the lines that `{}` changed", call.trim_end())),
    };
    error.with_hint(match possible {
        0 => "nothing was changed; `remove` and `amend` work on any line".into(),
        _ => format!("nothing was changed; `undo {possible}` would work"),
    })
}
