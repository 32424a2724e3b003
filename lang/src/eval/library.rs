//! The modules that are built into the compiler, and imported as `std/…`.

use vxs_ir::{Code, Diagnostic};

pub(crate) struct StdModule {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
}

macro_rules! modules {
    ($($name:literal),*) => {
        &[$(StdModule { name: concat!("std/", $name), source: include_str!(concat!("../../std/", $name, ".vxs")) }),*]
    };
}

pub(crate) static STD: &[StdModule] =
    modules!["building", "colors", "creature", "effects", "human", "motion", "rock", "shapes", "tree"];
/// Files that only the built-in modules import, by relative paths. Users cannot import them, so they may change freely.
static INNER: &[StdModule] = modules![
    "creature/geometry",
    "creature/hexapod",
    "creature/humanoid",
    "creature/quadruped",
    "creature/quadruped-body",
    "creature/quadruped-clips",
    "creature/species",
    "human/body",
    "human/clips",
    "human/figure",
    "human/head",
    "human/solids"
];

/// The built-in module that an import means, or `None` if it means a user's file.
pub(crate) fn resolve(importer: &str, path: &str) -> Option<Result<&'static StdModule, Diagnostic>> {
    let all = || STD.iter().chain(INNER);
    let found = if path.starts_with("std/") {
        STD.iter().find(|module| module.name == path)
    } else {
        let (folder, _) = all().find(|module| module.name == importer)?.name.rsplit_once('/')?;
        let name = format!("{folder}/{}", path.trim_start_matches("./").trim_end_matches(".vxs"));
        all().find(|module| module.name == name)
    };
    Some(found.ok_or_else(|| {
        let names = || STD.iter().map(|module| module.name);
        Code::BadImport
            .error(format!("there is no built-in module `{path}`"))
            .with_hint(format!("there are {}", names().collect::<Vec<_>>().join(", ")))
            .suggesting(path, names())
    }))
}
