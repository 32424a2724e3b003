//! `vxs view`: the model in a browser, kept current.

use crate::command::flags::Source;
use clap::Args;
use vxs_ir::Code;

use super::{COMPILER, Call, Spec};
use crate::pipeline::config::{self, Live};
use crate::pipeline::loader::Setting;
use crate::system::files::{folder_of, io_error, shown};
use crate::system::report::{Done, Failure};
use crate::system::watch::Watcher;
use crate::viewer::server::{self, Shared};
use crate::viewer::{self, frames};

#[derive(Args)]
struct Flags {
    #[command(flatten)]
    source: Source,
    /// The port on 127.0.0.1; 0 is any [default: 7811, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Also show the frames that a recorder sends here. By itself it takes `live` from the config beside the script
    #[arg(long, value_name = "HOST:PORT", num_args = 0..=1, default_missing_value = "")]
    live: Option<String>,
    /// The token that frames must have
    #[arg(long, requires = "live")]
    token: Option<String>,
}

pub(super) const SPEC: Spec = Spec {
    name: "view",
    about: "Show the model live in a browser, where pointing at a voxel gives its line",
    tools: COMPILER,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "It runs until it is interrupted. `vxs export FILE --out X.html` writes the same page as one file.",
        )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let flags: Flags = call.flags()?;
    let mut setting = call.settings_of(&flags.source)?.pop().ok_or_else(Failure::reported)?;
    let live = live(&flags, &setting)?;
    // A recorder that is about to start has no script yet.
    if let Some(error) = setting.script.metadata().err().filter(|_| live.is_none()) {
        return Err(io_error("read", &setting.script, &error).into());
    }
    let mut watcher = Watcher::new();
    // Each `--set` joins the list of overrides, so that the page marks it and an edit can win over it.
    let given = std::mem::take(&mut setting.options.settings).into_iter().collect();
    let shared = Shared::new(&setting.script, given, watcher.waker());
    let port = flags.port;
    let url = server::start(port, shared.clone())
        .map_err(|error| io_error("serve on port", port.unwrap_or(0).to_string().as_ref(), &error))?;
    let url = format!("http://127.0.0.1:{url}/");
    let listen = |live: Live| {
        frames::listen(live.clone(), shared.clone())
            .map_err(|error| io_error("listen on", live.endpoint.as_ref(), &error))
    };
    let address = live.map(listen).transpose()?;
    call.report.say(format!("{} is at {url}", shown(&setting.script)));
    address.iter().for_each(|address| call.report.say(format!("listening for live frames on {address}")));
    call.report.set("url", url);
    call.report.set("live", address);
    call.report.flush(Ok(()));
    loop {
        watcher.wait(&[&viewer::rebuild(&setting, &shared)]);
    }
}

fn live(flags: &Flags, setting: &Setting) -> Done<Option<Live>> {
    let (Some(endpoint), token) = (flags.live.clone(), flags.token.clone()) else {
        return Ok(None);
    };
    let configs = [true, false].into_iter().filter(|_| endpoint.is_empty() || token.is_none());
    let configs = configs
        .map(|is_rig| config::in_folder(folder_of(&setting.script), is_rig, &setting.inputs))
        .collect::<Done<Vec<_>>>()?;
    let configured = configs.into_iter().flatten().find_map(|config| config.live);
    let endpoint = Some(endpoint)
        .filter(|endpoint| !endpoint.is_empty())
        .or(configured.as_ref().map(|live| live.endpoint.clone()));
    let live =
        endpoint.zip(token.or(configured.map(|live| live.token))).map(|(endpoint, token)| Live { endpoint, token });
    let error = Code::Usage.error("--live needs an address and a token, and no config beside the script has them");
    live.map(Some)
        .ok_or_else(|| Failure::usage(vec![error.with_hint("give both: --live 127.0.0.1:7812 --token SECRET")]))
}
