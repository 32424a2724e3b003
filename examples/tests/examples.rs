//! The examples, and the scripts and tables in the manual.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vxs_ir::Code;
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::interchange::voxels;
use vxs_ir::lint::Lint;
use vxs_ir::status::Judge;
use vxs_ir::{Choice, Diagnostic, Model};
use vxs_lang::{Loader, Options, Reporter};

/// A loader that reads imports from the examples' folder.
struct Examples;

impl Loader for Examples {
    fn resolve(&mut self, _: &str, path: &str) -> Result<String, Diagnostic> {
        Ok(path.into())
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        Ok(read(&Path::new("examples").join(name)))
    }

    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        Ok(std::fs::read(project().join("examples").join(name)).expect("a file of the project"))
    }
}

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(project().join(path)).expect("a file of the project").replace("\r\n", "\n")
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = project().join(folder).read_dir().expect("a folder").map(|entry| entry.expect("an entry").path());
    let within = |path: PathBuf| if path.is_dir() { files(&path, extension) } else { vec![path] };
    paths.flat_map(within).filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// The model of a script that passes `check --strict` and `fmt --check`.
#[track_caller]
fn compile(text: &str, settings: &[(&str, u32)]) -> Model {
    let mut options = Options::default();
    options.settings = settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let lowered = vxs_lang::lower("example.vxs", text, &options, &mut Examples);
    let mut reporter = Reporter::new(&lowered.sources, false);
    assert_eq!(lowered.diagnostics.iter().map(|problem| reporter.render(problem)).collect::<String>(), "", "{text}");
    assert_eq!(vxs_lang::format(text).as_deref(), Ok(text));
    let sources = lowered.sources.clone();
    let model = lowered.into_program().expect("no errors").compile().expect("within the limits");
    let lints =
        vxs_ir::lint::run(&model).into_iter().map(|finding| Reporter::new(&sources, false).render(&finding.diagnostic));
    assert_eq!(lints.collect::<String>(), "", "{text}");
    model
}

fn example(name: &str) -> String {
    read(&Path::new("examples").join(name))
}

#[test]
fn the_built_in_modules_are_formatted() {
    let modules = files("lang/std".as_ref(), "vxs");
    assert!(modules.len() >= 8);
    modules.iter().map(|path| read(path)).for_each(|text| assert_eq!(vxs_lang::format(&text), Ok(text)));
}

#[test]
fn every_example_compiles_and_its_animations_move() {
    let mut scripts = files("examples".as_ref(), "vxs");
    // The command's own tests build that project.
    scripts.retain(|script| script.iter().all(|folder| folder != "dungeon"));
    assert!(scripts.len() >= 8);
    for script in scripts {
        let model = compile(&read(&script), &[]);
        assert!(model.rig().animations.iter().all(|animation| Judge::new(&model).moves(animation)), "{script:?}");
    }
}

#[test]
fn the_written_tank_is_the_recorded_one_in_a_third_of_the_text() {
    let texts = ["tank.vxs", "tank-recorded.vxs"].map(example);
    assert!(3 * texts[0].len() <= texts[1].len());
    let [written, recorded] = texts.map(|text| {
        let model = compile(&text, &[]);
        let voxels = model
            .grids()
            .iter()
            .map(|grid| grid.voxels().into_iter().map(|(cell, id)| (cell, model.palette()[id].color)).collect());
        (model.size(), voxels.collect::<Vec<Vec<_>>>(), RigFile::from_rig(model.rig()).to_json())
    });
    assert!(written == recorded && written.0 == [40, 30, 80]);
}

#[test]
fn the_guard_is_cut_from_the_file_that_its_figure_exports() {
    let figure = compile(&example("guard-figure.vxs"), &[]);
    let exported = voxels::write(&figure, voxels::Format::Vox, "guard").expect("a small model").files.remove(0).1;
    assert!(Examples.read_bytes("guard.vox").is_ok_and(|kept| kept == exported), "export guard-figure.vxs again");
    let guard = compile(&example("guard.vxs"), &[]);
    assert!(guard.count() == figure.count() && guard.grids().iter().all(|grid| !grid.is_empty()));
}

#[test]
fn the_castle_builds_at_both_ends_of_its_params() {
    for (size, towers) in [(72, 3), (72, 8), (160, 3), (160, 8)] {
        let castle = compile(&example("castle.vxs"), &[("size", size), ("towers", towers)]);
        assert_eq!(castle.bounds().map(|bounds| bounds.size()[0]), Some(i64::from(size) - 3));
    }
}

#[test]
fn scenery_is_sound_at_any_size_and_seed() {
    for (seed, (size, share)) in [(20, 0), (28, 30), (45, 60), (90, 100)].into_iter().enumerate() {
        for call in [
            format!("tree.oak height={size} seed={seed}"),
            format!("tree.pine height={size} snow={share}% seed={seed}"),
            format!("tree.palm height={size} seed={seed}"),
            format!("tree.bush r={} berries={share} seed={seed}", size / 6),
            format!("rock.boulder size=({size}, 14, 20) moss={share}% seed={seed}"),
            format!("rock.crystals height={size} seed={seed}"),
            format!("building.roof size=({size}, 14, 24) sweep={share}%"),
            format!("building.house size=({size}, {size}, 24)"),
        ] {
            let module = call.split('.').next().unwrap();
            let script = format!("import \"std/{module}\" as {module}\nuse {call} at=(64, 0, 64)\n");
            assert!(compile(&script, &[]).count() > 40, "{call}");
        }
    }
}

#[test]
fn every_script_in_the_manual_compiles() {
    let pages: String = files("docs".as_ref(), "md")
        .iter()
        .chain(&["README.md".into(), "lang/skills/vxs/SKILL.md".into()])
        .map(|page| read(page))
        .collect();
    let scripts: Vec<_> = pages.split("```vxs\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(scripts.len() >= 8);
    scripts.into_iter().for_each(|script| assert!(compile(script, &[]).count() > 0, "{script}"));
}

#[test]
fn the_reference_is_current() {
    for topic in ["lints", "limits", "packs"] {
        let is_current = read(format!("docs/{topic}.md").as_ref()) == vxs_lang::manual::page(Some(topic)).unwrap();
        assert!(is_current, "edit lang/src/tools/manual/{topic}.md, and copy it to docs");
    }
    let is_current = read("docs/reference.md".as_ref()) == vxs_lang::manual::page(Some("all")).unwrap();
    assert!(is_current, "run: cargo run -- docs all > docs/reference.md");
}

#[test]
fn the_manual_lists_exactly_the_codes_that_there_are() {
    let page = read("docs/diagnostics.md".as_ref()) + &read("docs/lints.md".as_ref());
    let cells = page
        .lines()
        .filter(|row| row.starts_with("| `") && !row.starts_with("| `allow "))
        .filter_map(|row| row[2..].split(" | ").next());
    let listed: BTreeSet<_> = cells.flat_map(|cell| cell.split(", ")).map(|code| code.trim_matches('`')).collect();
    let known: BTreeSet<_> = Code::WORDS.iter().chain(Lint::WORDS).copied().collect();
    assert_eq!(listed.symmetric_difference(&known).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn every_parameter_of_a_built_in_component_has_its_own_meaning() {
    let page = vxs_lang::manual::page(Some("std")).unwrap();
    let mut above = "";
    let mut count = 0;
    for line in page.lines() {
        let text = line.split_once("`: ").map_or("", |(_, text)| text);
        if line.starts_with("  - ") {
            let meaning = text.split(" Default: `").next().unwrap().split(" Required.").next().unwrap();
            assert!(meaning.ends_with('.') && meaning != above && meaning != text, "{line}");
            count += 1;
        } else {
            above = text;
        }
    }
    assert!(count > 100);
}
