//! `vxs lsp`: the language server.

use super::{COMPILER, Spec};
use clap::Args;

#[derive(Args)]
struct Flags {
    /// Changes nothing; some editors pass it
    #[arg(long)]
    stdio: bool,
}

pub(super) const SPEC: Spec = Spec {
    name: "lsp",
    about: "Serve an editor: errors and lints as you type, completion, rename and more",
    tools: COMPILER,
    describe: |_, command| Flags::augment_args(command),
    run: |call| Ok(crate::lsp::serve(call.root()?)?),
};
