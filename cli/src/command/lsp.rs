//! `vxs lsp`: the language server.

use super::{COMPILER, Spec, parse as args};

pub(super) const SPEC: Spec = Spec {
    name: "lsp",
    about: "Serve an editor on standard input and output: errors and lints as you type, completion, rename and more",
    tools: COMPILER,
    describe: |_, command| command.arg(args::flag("stdio", "Changes nothing; some editors pass it")),
    run: |call| Ok(crate::lsp::serve(call.value("root"))?),
};
