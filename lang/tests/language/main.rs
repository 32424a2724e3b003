//! The language, tested through small scripts.

mod anatomy;
mod body;
mod borrowed;
mod clip_lints;
mod clips;
mod constraints;
mod diagnostics;
mod edits;
mod evaluation;
mod fine;
mod form;
mod formatting;
mod frames;
mod gaits;
mod hostile;
mod human;
mod life;
mod limits;
mod lints;
mod materials;
mod models;
mod motion;
mod overlaps;
mod palettes;
mod played;
mod records;
mod rigs;
mod scripts;
mod shapes;
mod springs;
mod surfaces;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use vxs_ir::interchange::voxels;
use vxs_ir::{Cell, Diagnostic, Model};
use vxs_lang::{Loader, Lowered, Options, Reporter};

/// Files that exist only in memory.
struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn resolve(&mut self, _: &str, path: &str) -> Result<String, Diagnostic> {
        Ok(path.trim_start_matches("./").into())
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        let text = self.0.iter().find(|(known, _)| *known == name).map(|(_, text)| text.to_string());
        text.ok_or_else(|| vxs_ir::Code::BadImport.error(format!("cannot import {name}")))
    }

    /// A file that is not listed is a `.vox` of one voxel.
    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        if let Ok(text) = self.read(name) {
            return Ok(text.into_bytes());
        }
        let written = voxels::write(&model("set-voxel at=(0, 0, 0) color=#808080"), voxels::Format::Vox, "m");
        written.map(|mut written| written.files.remove(0).1)
    }
}

fn lower_with(source: &str, files: &[(&str, &str)], settings: &[(&str, &str)]) -> Lowered {
    let mut options = Options::default();
    options.settings = settings.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    vxs_lang::lower("main.vxs", source, &options, &mut Files(files))
}

fn lower(source: &str) -> Lowered {
    lower_with(source, &[], &[])
}

fn report(lowered: &Lowered) -> String {
    let mut reporter = Reporter::new(&lowered.sources, false);
    lowered.diagnostics.iter().map(|diagnostic| reporter.render(diagnostic)).collect()
}

/// The model of a script that has no error and no warning.
#[track_caller]
fn finish(lowered: Lowered) -> Model {
    assert!(lowered.diagnostics.is_empty(), "{}", report(&lowered));
    lowered.into_program().expect("no errors").compile().expect("within the limits")
}

#[track_caller]
fn model(source: &str) -> Model {
    finish(lower(source))
}

/// Each part's cells and their colours.
fn cells(model: &Model) -> BTreeMap<String, BTreeMap<Cell, String>> {
    let listed = |grid: &vxs_ir::Grid| {
        grid.voxels().into_iter().map(|(cell, id)| (cell, model.palette()[id].color.to_string())).collect()
    };
    model.rig().parts.iter().zip(model.grids()).map(|(part, grid)| (part.name.clone(), listed(grid))).collect()
}

fn occupied(source: &str) -> BTreeSet<Cell> {
    cells(&model(source)).into_values().flat_map(BTreeMap::into_keys).collect()
}

/// The layer z = 0 as seen from the front, with a space after each row. Red, green and blue are `r`, `g` and `b`.
#[track_caller]
fn slice(source: &str) -> String {
    let layer: BTreeMap<_, _> =
        cells(&model(source)).into_values().flatten().filter(|(cell, _)| cell[2] == 0).collect();
    let [right, top] = [0, 1].map(|axis| layer.keys().map(|cell| cell[axis]).max().unwrap_or(-1));
    let letter = |x, y| match layer.get(&[x, y, 0]).map(String::as_str) {
        None => '.',
        Some("#ff0000") => 'r',
        Some("#00ff00") => 'g',
        Some("#0000ff") => 'b',
        Some(_) => '#',
    };
    (0..=top).rev().map(|y| (0..=right).map(|x| letter(x, y)).collect()).collect::<Vec<String>>().join(" ")
}

/// Everything that the back ends would see of a model.
fn essence(model: &Model) -> String {
    format!("{:?}\n{}", cells(model), vxs_ir::interchange::rig_json::RigFile::from_rig(model.rig()).to_json())
}

#[track_caller]
fn assert_same(source: &str, plain: &str) {
    assert_eq!(essence(&model(source)), essence(&model(plain)), "{source}");
}

/// Each diagnostic's line and code.
fn faults(lowered: &Lowered) -> Vec<(usize, &'static str)> {
    let line = |diagnostic: &Diagnostic| diagnostic.span.map_or(0, |span| lowered.sources.locate(span).line);
    lowered.diagnostics.iter().map(|diagnostic| (line(diagnostic), diagnostic.code)).collect()
}

#[track_caller]
fn assert_faults(source: &str, expected: &[(usize, &str)]) {
    let lowered = lower(source);
    assert_eq!(faults(&lowered), expected, "{}", report(&lowered).chars().take(3000).collect::<String>());
}
