//! `vxs new`: a script to start from.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use vxs_ir::Code;

use super::{COMPILER, Call, Spec};
use crate::pipeline::outputs::check_ending;
use crate::system::files::{self, shown};
use crate::system::report::{Done, Failure};

/// Each template's name, what it is, and its text. The first is the default.
const TEMPLATES: [(&str, &str, &str); 8] = [
    ("crate", "a static prop with a param", include_str!("../../templates/crate.vxs")),
    ("cube", "the smallest animated model", include_str!("../../templates/cube.vxs")),
    ("fox", "an animal with all its clips, from one line", include_str!("../../templates/fox.vxs")),
    ("human", "a figure with all its clips, from one line", include_str!("../../templates/human.vxs")),
    ("linkage", "a machine whose rod is held by pins", include_str!("../../templates/linkage.vxs")),
    ("walker", "a mech with folded legs, a gait and a turret", include_str!("../../templates/walker.vxs")),
    ("rat", "an animated creature from one line", include_str!("../../templates/rat.vxs")),
    ("rover", "a rig with mirrored wheels, a socket and reusable motion", include_str!("../../templates/rover.vxs")),
];

#[derive(Args)]
struct Flags {
    /// The script to write; or with --project, its folder [default: the current one]
    #[arg(value_name = "FILE", required_unless_present = "project")]
    path: Option<PathBuf>,
    /// Start a project: vxs.toml, with a palette and a model unless the folder has scripts already
    #[arg(long, conflicts_with = "template")]
    project: bool,
    /// What to start from
    #[arg(long, value_name = "NAME", default_value = TEMPLATES[0].0)]
    #[arg(value_parser = PossibleValuesParser::new(TEMPLATES.map(|(name, about, _)| PossibleValue::new(name).help(about))))]
    template: String,
}

pub(super) const SPEC: Spec = Spec {
    name: "new",
    about: "Write a script from a template, or start a project. It never overwrites a file",
    tools: COMPILER,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { path, project, template: wanted } = call.flags()?;
    let path = path.unwrap_or_default();
    if project {
        return start_project(&path, call);
    }
    let (_, _, text) = TEMPLATES.into_iter().find(|(name, ..)| *name == wanted).unwrap_or(TEMPLATES[0]);
    check_ending(&path, "a script", &["vxs"]).map_err(|error| Failure::usage(vec![error]))?;
    let name = shown(&path);
    create(&path, text)?;
    call.report.say(format!("wrote {name}; next: vxs build {name}"));
    call.report.set("script", name);
    Ok(())
}

fn start_project(folder: &Path, call: &mut Call) -> Done {
    const FILES: [(&str, &str); 3] = [
        (crate::pipeline::project::FILE, include_str!("../../templates/project/vxs.toml")),
        ("palette.vxs", include_str!("../../templates/project/palette.vxs")),
        ("props/barrel.vxs", include_str!("../../templates/project/barrel.vxs")),
    ];
    let mut present = walkdir::WalkDir::new(Path::new(".").join(folder)).max_depth(4).into_iter().flatten();
    let count = if present.any(|entry| files::ending(entry.path()) == "vxs") { 1 } else { FILES.len() };
    let paths = Vec::from_iter(FILES[..count].iter().map(|(name, _)| folder.join(name)));
    paths.iter().zip(FILES).try_for_each(|(path, (_, text))| create(path, text))?;
    let names = Vec::from_iter(paths.iter().map(|path| shown(path)));
    let place = if folder.as_os_str().is_empty() { String::new() } else { format!(" in {}", shown(folder)) };
    call.report.say(format!("wrote {}; next{place}: vxs build", names.join(" ")));
    call.report.set("files", names);
    Ok(())
}

fn create(path: &Path, text: &str) -> Done {
    let exists =
        || Code::ProtectedFile.error(format!("{} already exists", shown(path))).with_hint("choose another name");
    if files::create(path, text.as_bytes())? { Ok(()) } else { Err(exists().into()) }
}
