//! Running a planned command, and making a tool's result of what it printed and drew.

use std::io;
use std::path::Path;
use std::process::Stdio;

use rmcp::model::{CallToolResult, ContentBlock};
use tokio::io::AsyncWriteExt;
use vxs_ir::{Code, Diagnostic};

use super::plan::Plan;
use super::{MARK, picture};
use crate::system::files::{io_error, shown};

/// More than this would crowd everything else out of an agent's context.
const MOST_TEXT_BYTES: usize = 128 << 10;

/// Dropping the future kills the command.
pub(super) async fn run(
    program: &Path,
    [root, readable]: [&Path; 2],
    mut plan: Plan,
) -> Result<CallToolResult, Diagnostic> {
    let is_help = plan.flags.iter().any(|flag| flag == "--help");
    let draws = plan.command == "render" && !is_help;
    // Even a picture that nobody keeps may not be written outside the root.
    let scratch = (draws && plan.out.is_none()).then(|| tempfile::Builder::new().prefix(".vxs-").tempdir_in(root));
    let scratch = scratch.transpose().map_err(|error| io_error("write", root, &error))?;
    let folder = scratch.as_ref().and_then(|scratch| scratch.path().file_name()).map(|name| shown(name.as_ref()));
    let ending = if plan.flags.iter().any(|flag| flag == "--turntable") { "gif" } else { "png" };
    let out = plan.out.take().or(folder.as_ref().map(|folder| format!("{folder}/picture.{ending}")));
    plan.flags.extend(out.iter().map(|out| format!("--out={out}")));

    let output = output(program, [root, readable], plan).await.map_err(|error| io_error("run", program, &error))?;
    let printed = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes)).concat();
    let is_about_scratch =
        |line: &&str| folder.as_ref().is_some_and(|folder| line.starts_with(&format!("wrote {folder}")));
    let mut text = printed.lines().filter(|line| !is_about_scratch(line)).collect::<Vec<_>>().join("\n");
    if is_help {
        text.insert_str(0, "Each flag below is also an argument of the tool, without its dashes.\n\n");
    }
    if text.len() > MOST_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MOST_TEXT_BYTES));
        text += "\n… The rest is cut off: ask for less, such as one part or a range of lines.";
    }
    match (output.status.code(), out.filter(|_| draws)) {
        (None, _) => Err(Code::Limit.error("the system has ended the call, perhaps for lack of memory")),
        (Some(0), Some(out)) => {
            let path = root.join(out);
            let shown = tokio::task::spawn_blocking(move || picture::for_client(&path)).await;
            let (picture, remarks) = shown.map_err(|error| Code::Io.error(error.to_string()))??;
            Ok(CallToolResult::success(vec![picture, ContentBlock::text(text + &remarks)]))
        }
        (Some(0), None) => Ok(CallToolResult::success(vec![ContentBlock::text(text)])),
        _ => Ok(CallToolResult::error(vec![ContentBlock::text(text)])),
    }
}

async fn output(program: &Path, [root, readable]: [&Path; 2], plan: Plan) -> io::Result<std::process::Output> {
    let mut command = tokio::process::Command::new(program);
    let arguments =
        [vec![shown(readable), plan.script, plan.command.into()], plan.flags, vec!["--".into()], plan.operands]
            .concat();
    command.arg(MARK).current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // A command that refuses its flags reads nothing, and says why.
        let _ = input.write_all(format!("{}\n{}", serde_json::json!(arguments), plan.input).as_bytes()).await;
    }
    child.wait_with_output().await
}
