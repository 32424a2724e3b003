//! `inspect`'s closer looks: one cell, one layer, and the feet of one animation.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vxs_ir::footfalls::FootFinder;
use vxs_ir::{Animation, Axis, Bounds, Cell, Color, Diagnostic, Grid, Model, Order, Origin, PartId, Trace};

use crate::describe::summary::{rounded, tuple};
use crate::pipeline::loader::Compiled;
use crate::system::report::{Report, counted};

/// The characters that stand for a layer's colours, the commonest first. Any further colour is a `?`.
const SYMBOLS: &str = "#o+x*=%@&$abcdefghijklmnpqrstuvwyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// Each part that has a voxel in a cell, with its colour and the statements that made it.
pub(super) fn cell(compiled: &Compiled, model: &Model, cell: Cell, report: &mut Report) -> Result<(), Diagnostic> {
    let sources = &compiled.sources;
    let mut found = Vec::new();
    let place = |origin: &Origin, text: &str| {
        let at = sources.locate(origin.span);
        (
            format!("{}:{}: {text}", at.file, at.line),
            json!({ "file": at.file, "line": at.line, "column": at.column, "text": text }),
        )
    };
    let shown = tuple(&cell.map(|part| part as f64));
    for (index, material) in
        PartId::enumerate(model.grids().iter()).filter_map(|(index, grid)| Some((index, grid.get(cell)?)))
    {
        let name = &model.rig().parts[index].name;
        let color = model.palette()[material].color;
        report.say(format!("{shown} is {color} in {name}"));
        let mut statements = Vec::new();
        let history =
            if compiled.format.is_some() { Vec::new() } else { Trace::of(model.program(), index)?.history(cell) };
        for (nth, operation) in history.into_iter().enumerate() {
            let (line, mut statement) = place(&operation.origin, sources.snippet(operation.origin.span));
            let (trail, steps): (Vec<_>, Vec<_>) =
                operation.origin.steps().map(|step| place(&step.origin, &step.message)).unzip();
            report.say(format!("  {} {line}", if nth == 0 { "placed by" } else { "and then " }));
            trail.iter().for_each(|step| report.say(format!("            {step}")));
            statement["trail"] = steps.into();
            statements.push(statement);
        }
        found.push(json!({ "part": name, "color": color, "statements": statements }));
    }
    if found.is_empty() {
        report.say(format!("{shown} is empty"));
    }
    report.set("at", json!({ "cell": cell, "voxels": found }));
    Ok(())
}

/// Prints one layer as characters, as seen from +axis. Where parts overlap, the later part shows.
pub(super) fn layer(model: &Model, (axis, at): (Axis, i64), report: &mut Report) {
    let (across, down) = [(Axis::Z, Axis::Y), (Axis::X, Axis::Z), (Axis::X, Axis::Y)][axis.index()];
    let mut cells = BTreeMap::<Cell, Color>::new();
    for (grid, mut bounds) in model.grids().iter().filter_map(|grid: &Grid| Some((grid, grid.bounds()?))) {
        (bounds.min[axis.index()], bounds.end[axis.index()]) = (at, at.saturating_add(1));
        let mut reader = grid.reader();
        cells.extend(bounds.cells().filter_map(|cell| Some((cell, model.palette()[reader.get(cell)?].color))));
    }
    let mut counts = BTreeMap::<Color, u64>::new();
    cells.values().for_each(|&color| *counts.entry(color).or_default() += 1);
    let mut legend: Vec<_> = counts.into_iter().collect();
    legend.order_by_key(|&(_, count)| std::cmp::Reverse(count));
    let symbols: BTreeMap<_, _> = legend.iter().map(|&(color, _)| color).zip(SYMBOLS.chars()).collect();

    let bounds = cells
        .keys()
        .map(|&cell| Bounds::new(cell, [1; 3]))
        .reduce(Bounds::union)
        .unwrap_or(Bounds::new([0; 3], [0; 3]));
    let in_order = |axis: Axis, is_reversed: bool| {
        let mut values: Vec<_> = (bounds.min[axis.index()]..bounds.end[axis.index()]).collect();
        if is_reversed {
            values.reverse();
        }
        values
    };
    let columns = in_order(across, across == Axis::Z);
    let rows = in_order(down, down == Axis::Y);
    let symbol = |row: i64, column: i64| {
        let mut cell = [at; 3];
        (cell[down.index()], cell[across.index()]) = (row, column);
        cells.get(&cell).map_or('.', |color| symbols.get(color).copied().unwrap_or('?'))
    };
    let lines: Vec<String> =
        rows.iter().map(|&row| columns.iter().map(|&column| symbol(row, column)).collect()).collect();

    report.say(format!(
        "{axis} = {at}: {}; {across} runs across, with its digits downward, and {down} down the side",
        counted(cells.len(), "voxel")
    ));
    let labels = Vec::from_iter(columns.iter().map(i64::to_string));
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    for place in 0..width {
        let digit = |label: &String| format!("{label:>width$}").chars().nth(place);
        report.say(format!("     {}", labels.iter().filter_map(digit).collect::<String>()));
    }
    rows.iter().zip(&lines).for_each(|(row, line)| report.say(format!("{row:4} {line}")));
    legend
        .iter()
        .zip(SYMBOLS.chars())
        .for_each(|((color, count), symbol)| report.say(format!("{symbol} {color}  {}", counted(*count, "voxel"))));
    let legend: Value = symbols.iter().map(|(color, symbol)| (symbol.to_string(), json!(color))).collect();
    let extent = |axis: Axis, values: &[i64]| json!({ "axis": axis.to_string(), "first": values.first(), "last": values.last() });
    report.set("slice", json!({ "axis": axis.to_string(), "at": at, "across": extent(across, &columns), "down": extent(down, &rows), "rows": lines, "legend": legend }));
}

/// Prints each foot's path, and the ground speed that the paths imply.
pub(super) fn feet(model: &Model, animation: &Animation, only: Option<PartId>, report: &mut Report) {
    const SHOWN: usize = 12;
    let Some(gait) = crate::system::process::in_parallel(|| FootFinder::of(model).gait_along_travel(animation)) else {
        report.say(format!("{} is not a walk: no two feet stride in turn", animation.name));
        return report.set("gait", Value::Null);
    };
    let way = match animation.travel.filter(|travel| travel.direction.z < 0.999) {
        _ if gait.ground_speed < 0.0 => ", which is backward".into(),
        Some(travel) => format!(", along {}", tuple(&travel.direction.to_array())),
        None => String::new(),
    };
    report.say(format!("{} implies a ground speed of {:.2} voxels a second{way}", animation.name, gait.ground_speed));
    let mut feet = Vec::new();
    for foot in gait.feet.iter().filter(|foot| only.is_none_or(|part| part == foot.part)) {
        let name = &model.rig().parts[foot.part].name;
        let planted = foot.path.iter().filter(|footing| footing.is_planted).count() as f64 / foot.path.len() as f64;
        report.say(format!(
            "  {name}: stride {:.2}, mean lift {:.2}, planted for {:.0}% of the cycle",
            foot.stride,
            foot.lift,
            100.0 * planted
        ));
        for footing in foot.path.iter().step_by(foot.path.len() / SHOWN) {
            let [x, y, z] = footing.position.to_array().map(rounded);
            let state = if footing.is_planted { "  planted" } else { "" };
            report.say(format!(
                "    {:6.0} ms  x {x:6.2}  y {y:5.2}  z {z:6.2}  tilt {:2.0}°{state}",
                footing.time_ms,
                footing.tilt.to_degrees()
            ));
        }
        let path = foot.path.iter().map(|footing| json!({ "timeMs": footing.time_ms, "position": footing.position.to_array(), "planted": footing.is_planted }));
        feet.push(json!({ "part": name, "stride": foot.stride, "lift": foot.lift, "path": path.collect::<Vec<_>>() }));
    }
    report.set("gait", json!({ "groundSpeed": gait.ground_speed, "feet": feet }));
}
