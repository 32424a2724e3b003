//! The files that a page has: those that the examples import, and those that were dropped on it.

use std::collections::BTreeMap;

use vxs_ir::{Code, Diagnostic};
use vxs_lang::{Encoding, Loader};

#[derive(Default)]
pub(super) struct Files(pub(super) BTreeMap<String, Vec<u8>>);

impl Loader for Files {
    fn resolve(&mut self, _: &str, path: &str) -> Result<String, Diagnostic> {
        Ok(path.trim_start_matches("./").into())
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        let decoded = Encoding::decode(self.read_bytes(name)?);
        decoded.map(|(text, _)| text).map_err(|error| Code::BadImport.error(format!("{name}: {}", error.message)))
    }

    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        self.0.get(name).cloned().ok_or_else(|| {
            let error = Code::BadImport.error(format!("there is no `{name}` in this page"));
            error.with_hint("a script here can import `std/…`; the `vxs` command also reads your files")
        })
    }
}
