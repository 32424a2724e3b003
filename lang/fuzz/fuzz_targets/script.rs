//! Any bytes through the decoder, lexer, parser, evaluator, reporter, formatter and revisions.

#![no_main]

use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{Action, Model, lint};
use vxs_lang::revise::{Chosen, Draft, spliced};
use vxs_lang::{Encoding, NoImports, Options, Reporter, format, lower};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok((text, _)) = Encoding::decode(bytes.into()) else { return };
    let lowered = lower("fuzz.vxs", text.clone(), &Options::default(), &mut NoImports);
    let mut reporter = Reporter::new(&lowered.sources, false);
    for diagnostic in lowered.diagnostics.iter().take(8) {
        assert!(reporter.render(diagnostic).contains(diagnostic.code));
    }
    revise(&text);
    let Ok(formatted) = format(&text) else { return assert!(lowered.program().is_none()) };
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted), "formatting is idempotent");

    let Some(program) = lowered.program() else { return };
    let again = lower("fuzz.vxs", formatted, &Options::default(), &mut NoImports);
    let same = again.program().expect("formatting adds no error");
    assert_eq!(RigFile::from_rig(program.rig()).to_json(), RigFile::from_rig(same.rig()).to_json());
    for part in program.rig().part_ids() {
        // A patch is equal only to itself, so it is compared by the cells that the whole model ends up with.
        let [before, after] = [program, same].map(|program| {
            let operations = program.operations(part).iter();
            operations.map(|op| (Some(&op.action).filter(|action| !matches!(action, Action::Patch(_))), &op.transform))
        });
        assert!(before.eq(after), "formatting keeps the model");
    }
    if program.volume().size.is_some_and(|size| size.iter().all(|&extent| extent <= 128)) {
        let cells = |model: Model| model.grids().iter().map(|grid| grid.voxels()).collect::<Vec<_>>();
        let [before, after] = [program, same].map(|program| program.clone().compile().map(cells).ok());
        assert!(before == after, "formatting keeps the cells");
    }
    if let Some(model) = program.clone().compile().ok().filter(|model| model.count() < 2000) {
        drop(lint::run(&model));
        drop(model.alive(|_| true, true));
    }
});

/// The text's length chooses a line, and one of its words is renamed.
fn revise(text: &str) {
    let draft = Draft::new("fuzz.vxs", text.into());
    let line = 1 + text.len() % (draft.line_count() + 1);
    let words: Vec<_> = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let changes = [
        draft.remove(&Chosen::Lines(line..=line)),
        draft.remove(&Chosen::Name("a".into())),
        draft.edit(draft.line(line), "").map(|splice| vec![splice]),
        draft.insert(line, "let a = 1\n").map(|splice| vec![splice]),
        draft.replace(&(line..=line + 1), "let a = 1\n").map(|splice| vec![splice]),
        draft.amend(&Chosen::Lines(line..=line), &[("color".into(), "#123456".into())]),
        draft.amend(&Chosen::Lines(line..=line + 2), &[("at".into(), String::new())]),
        draft.rename([words[text.len() % words.len()], "other"], None, &Options::default(), &mut NoImports),
    ];
    changes.iter().flatten().for_each(|splices| drop(spliced(text, splices)));
}
