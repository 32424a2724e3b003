//! `vxs new`: a script to start from.

use std::path::PathBuf;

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
    /// The script to write
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// What to start from
    #[arg(long, value_name = "NAME", default_value = TEMPLATES[0].0)]
    #[arg(value_parser = PossibleValuesParser::new(TEMPLATES.map(|(name, about, _)| PossibleValue::new(name).help(about))))]
    template: String,
}

pub(super) const SPEC: Spec = Spec {
    name: "new",
    about: "Write a script from a template. It never overwrites a file",
    tools: COMPILER,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { path, template: wanted } = call.flags()?;
    let (_, _, text) = TEMPLATES.into_iter().find(|(name, ..)| *name == wanted).unwrap_or(TEMPLATES[0]);
    check_ending(&path, "a script", &["vxs"]).map_err(|error| Failure::usage(vec![error]))?;
    let name = shown(&path);
    if !files::create(&path, text.as_bytes())? {
        return Err(Code::ProtectedFile
            .error(format!("{name} already exists"))
            .with_hint("choose another name")
            .into());
    }
    call.report.say(format!("wrote {name}; next: vxs build {name}"));
    call.report.set("script", name);
    Ok(())
}
