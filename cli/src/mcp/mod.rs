//! The MCP server. Each tool call runs one of the commands, in a process of its own.
//!
//! So a tool and its command cannot differ, a cancelled call is simply killed, and a model that runs out of memory does
//! not take the server with it.

mod picture;
mod plan;
mod run;
mod tools;

use std::path::{Path, PathBuf};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{Mutex, Semaphore};
use vxs_ir::{Code, Diagnostic};

use self::plan::Plan;
use crate::system::files::io_error;

/// The only argument of a process that the server starts. The system limits the size of arguments, so the others are a
/// list in JSON on the first line of its input: the script, and then a command.
pub(crate) const MARK: &str = "--called-by-mcp";

const INSTRUCTIONS: &str = include_str!("instructions.md");

/// The most calls that run at once. Each can use every core.
const MOST_RUNNING: usize = 4;

struct Server {
    root: PathBuf,
    /// The folder that imports may reach.
    readable: PathBuf,
    program: PathBuf,
    /// Held while a script changes, so that calls take effect in the order in which they came.
    turn: Mutex<()>,
    running: Semaphore,
}

/// Serves until standard input ends, or the system asks it to stop.
pub(crate) fn serve(given: Option<&Path>) -> Result<(), Diagnostic> {
    let root = given.unwrap_or(".".as_ref());
    let failed = |cause: &dyn std::fmt::Display| Code::Io.error(format!("the server has stopped: {cause}"));
    let folder = root.read_dir().and_then(|_| dunce::canonicalize(root));
    let root = folder.map_err(|error| io_error("read", root, &error))?;
    let project = crate::pipeline::project::Project::around(&root).filter(|_| given.is_none());
    let server = Server {
        readable: project.map_or(root.clone(), |project| project.real_root.clone()),
        root,
        program: std::env::current_exe().map_err(|error| failed(&error))?,
        turn: Mutex::new(()),
        running: Semaphore::new(MOST_RUNNING),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(service) => {
                #[cfg(unix)]
                stop_on_signals(&service);
                service.waiting().await.map(drop).map_err(|error| failed(&error))
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    outcome
}

/// Stopping in order ends the running commands, and removes their scratch folders.
#[cfg(unix)]
fn stop_on_signals(service: &rmcp::service::RunningService<RoleServer, Server>) {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    for mut signal in kinds.into_iter().flat_map(signal) {
        let token = service.cancellation_token();
        tokio::spawn(async move {
            signal.recv().await;
            token.cancel();
        });
    }
}

impl Server {
    async fn answer(&self, plan: Plan) -> CallToolResult {
        let _turn = Some(self.turn.lock().await).filter(|_| plan.changes_script);
        let _place = if plan.changes_script { None } else { self.running.acquire().await.ok() };
        run::run(&self.program, [&self.root, &self.readable], plan).await.unwrap_or_else(|error| refusal(&error))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("vxs", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(plan) = Plan::of(&request.name, request.arguments.unwrap_or_default(), [&self.root, &self.readable])
        else {
            return Err(ErrorData::invalid_params(format!("there is no tool called {:?}", request.name), None));
        };
        let result = match plan {
            Ok(plan) => context.ct.run_until_cancelled(self.answer(plan)).await,
            Err(error) => Some(refusal(&error)),
        };
        Ok(result.unwrap_or_else(|| CallToolResult::error(vec![ContentBlock::text("the call was cancelled")])).into())
    }
}

fn refusal(error: &Diagnostic) -> CallToolResult {
    let text = vxs_lang::Reporter::new(&vxs_lang::Sources::default(), false).render(error);
    CallToolResult::error(vec![ContentBlock::text(text)])
}
