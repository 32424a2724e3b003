//! A model as the page takes it. Its shape is `Scene` in `viewer/types.d.ts`.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rayon::prelude::*;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use vxs_backend_mesh::{Lean, Mesh, Quad};
use vxs_backend_render::{Lamp, Night, Subject};
use vxs_ir::limits::{exceeded, grouped};
use vxs_ir::{
    Animation, Background, Bounds, Cell, Choice, Code, Diagnostic, FileId, Grid, Interp, Joint, MaterialId, Model,
    Operation, Origin, Palette, PartId, PieceKind, Replay, Span, Track,
};
use vxs_lang::Sources;

/// Of the finished model. The replay may have as many again, or else it is left out.
const MOST_BOXES: usize = 2_000_000;
const MOST_BRICKS: usize = 100_000;
/// Clips are sampled this often, unless that would give more than `MOST_SAMPLES` in all.
const SAMPLE_MS: f64 = 10.0;
const MOST_SAMPLES: f64 = 1_000_000.0;

/// Voxels refer to marks, which refer to statements. Each is listed once.
struct Tables<'a> {
    /// `None` if the model is from a file that has no lines.
    sources: Option<&'a Sources>,
    marks: Vec<(u32, Vec<usize>)>,
    mark_numbers: HashMap<(MaterialId, Vec<usize>), u32>,
    statements: Vec<Value>,
    statement_numbers: HashMap<Vec<Span>, usize>,
}

pub(crate) fn scene(model: &Model, sources: &Sources, is_script: bool) -> Result<Box<RawValue>, Diagnostic> {
    let alive = model.fully_alive()?;
    let rig = alive.rig();
    let program = model.program();
    let too_large = || {
        exceeded(
            "the model is too large for the viewer",
            format!("{} bricks and {} boxes", grouped(MOST_BRICKS as u64), grouped(MOST_BOXES as u64)),
        )
    };
    if model.grids().iter().chain(model.frames()).map(Grid::brick_count).sum::<usize>() > MOST_BRICKS {
        return Err(too_large());
    }
    let pieces = program.pieces();
    let traced = |&(part, operations): &(PartId, _)| {
        Ok::<_, Diagnostic>(Replay::new(program, part, operations).trace()?.groups().collect::<Vec<_>>())
    };
    let replayed = |&(part, operations): &(_, &[Operation])| {
        let mut replay = Replay::new(program, part, operations);
        let mut count = 0;
        let mut step = |index| {
            replay
                .step(index)
                .ok()
                .inspect(|boxes| count += boxes.len())
                .filter(|_| count <= MOST_BOXES / pieces.len().min(16))
        };
        (0..operations.len()).map(&mut step).collect::<Option<Vec<_>>>()
    };
    // A voxel file has no text, and no order in which it was built.
    let has_history = !sources.text(FileId(0)).is_empty();
    let (groups, steps) = rayon::join(
        || pieces.par_iter().map(traced).collect::<Result<Vec<_>, _>>(),
        || has_history.then(|| pieces.par_iter().map(replayed).collect::<Option<Vec<_>>>()).flatten(),
    );
    let groups = groups?;
    let steps = steps.filter(|steps| steps.iter().flatten().map(Vec::len).sum::<usize>() <= MOST_BOXES);
    if groups.iter().flatten().map(|(boxes, ..)| boxes.len()).sum::<usize>() > MOST_BOXES {
        return Err(too_large());
    }

    let (marks, mark_numbers, statements, statement_numbers) = Default::default();
    let mut tables =
        Tables { sources: is_script.then_some(sources), marks, mark_numbers, statements, statement_numbers };
    let mut finished = Vec::new();
    let own_parts = model.grids().len();
    let added = alive.grids().len() - own_parts;
    let is_cut = HashSet::<_>::from_iter(rig.parts.iter().filter_map(|part| Some(part.piece?.of)));
    let mut cut_marks = HashMap::new();
    let owners = rig.part_ids().chain(rig.frames.iter().map(|frame| frame.part));
    for (index, (part, grid)) in owners.zip(alive.grids().iter().chain(alive.frames())).enumerate() {
        let mut bytes = Vec::new();
        let owner = rig.owner(part);
        if !is_cut.contains(&owner) {
            for (boxes, material, history) in &groups[if index < own_parts { index } else { index - added }] {
                let mark = tables.mark(*material, history);
                boxes.iter().for_each(|bounds| push_box(&mut bytes, bounds, mark));
            }
        } else if rig.is_piece(part, PieceKind::Extra) || rig.is_piece(part, PieceKind::Particle) {
            let statements = vec![tables.statement(&rig.parts[part].origin, false)];
            push_cells(&mut bytes, grid, |_, material| tables.mark_of(material, statements.clone()));
        } else {
            let marks = cut_marks.entry(owner).or_insert_with(|| tables.marks_by_cell(&groups[owner]));
            push_cells(&mut bytes, grid, |cell, _| marks.get(&cell).copied().unwrap_or(0));
        }
        finished.push(json!({
            "part": part, "cell": grid.shown().1.cell(), "boxes": BASE64_STANDARD.encode(bytes),
            "leans": BASE64_STANDARD.encode(leans(grid, model.palette())?),
        }));
    }
    let mut order = Vec::new();
    let mut bytes = Vec::new();
    for (piece, index) in in_written_order(&pieces).into_iter().filter(|_| steps.is_some()) {
        let operation = &pieces[piece].1[index];
        for (bounds, material) in steps.iter().flat_map(|steps| &steps[piece][index]) {
            push_box(&mut bytes, bounds, material.map_or(0, |material| tables.mark(material, &[operation])));
        }
        order.push([
            if piece < own_parts { piece } else { piece + added },
            tables.statement(&operation.origin, operation.action.is_move()),
            bytes.len() / 16,
        ]);
    }

    let materials = model.palette().iter().map(|(_, material)| {
        json!([
            material.color,
            material.finish.opacity,
            material.finish.glow,
            material.finish.metal,
            material.is_smooth,
            material.finish.night
        ])
    });
    let parts = rig.part_ids().map(|part| {
        let count = model.grids().get(part.index()).map_or(0, Grid::count);
        let owner = rig.owner(part);
        json!({
            "name": rig.parts[owner].name, "owner": owner, "parent": rig.parts[part].parent, "voxelCount": count,
            "isParticle": rig.is_piece(part, PieceKind::Particle),
        })
    });
    let samples = rig
        .animations
        .iter()
        .map(|clip| {
            clip.length_ms() / SAMPLE_MS * clip.tracks.iter().filter(|track| !is_straight(track)).count() as f64
        })
        .sum::<f64>();
    let step_ms = SAMPLE_MS * (samples / MOST_SAMPLES).ceil().max(1.0);
    let scene = json!({
        "summary": super::summary::headline(model),
        "corner": model.volume().min,
        "size": model.size(),
        "background": (model.background() != Background::Transparent).then(|| model.background().to_string()),
        "night": night(&alive)?,
        "materials": materials.collect::<Value>(),
        "parts": parts.collect::<Value>(),
        "order": rig.parents_first(),
        "joints": rig.joints.iter().map(joint).collect::<Value>(),
        "clips": rig.animations.iter().filter(|clip| clip.has_keys()).map(|own| clip(own, step_ms)).collect::<Value>(),
        "pieces": finished,
        "steps": order,
        "stepBoxes": BASE64_STANDARD.encode(bytes),
        "marks": tables.marks,
        "statements": tables.statements,
    });
    serde_json::value::to_raw_value(&scene).map_err(|error| Code::Io.error(error.to_string()))
}

impl Tables<'_> {
    /// Marks count from 1, since 0 is an empty cell.
    fn mark(&mut self, material: MaterialId, history: &[&Operation]) -> u32 {
        let statements =
            history.iter().map(|operation| self.statement(&operation.origin, operation.action.is_move())).collect();
        self.mark_of(material, statements)
    }

    fn marks_by_cell(&mut self, groups: &[(Vec<Bounds>, MaterialId, Vec<&Operation>)]) -> HashMap<Cell, u32> {
        let mut marks = HashMap::new();
        for (boxes, material, history) in groups {
            let mark = self.mark(*material, history);
            marks.extend(boxes.iter().flat_map(|bounds| bounds.cells()).map(|cell| (cell, mark)));
        }
        marks
    }

    fn mark_of(&mut self, material: MaterialId, statements: Vec<usize>) -> u32 {
        *self.mark_numbers.entry((material, statements)).or_insert_with_key(|(_, statements)| {
            self.marks.push((material.0, statements.clone()));
            self.marks.len() as u32
        })
    }

    /// A statement is listed with each `use` or loop around it. A file that is no script has no lines.
    fn statement(&mut self, origin: &Origin, is_move: bool) -> usize {
        const LONGEST: usize = 200;
        let sources = self.sources;
        let spans = [origin.span].into_iter().chain(origin.steps().map(|step| step.origin.span));
        *self.statement_numbers.entry(spans.filter(|_| sources.is_some()).collect()).or_insert_with_key(|spans| {
            let line = |&span: &Span| {
                let sources = sources?;
                let [place, end] = [span, Span { start: span.end, ..span }].map(|span| sources.locate(span));
                let mut rest = sources.snippet(span).chars();
                let mut text: String = rest.by_ref().take(LONGEST).collect();
                text.extend(rest.next().map(|_| '…'));
                Some(json!({ "file": super::short_name(place.file), "line": place.line, "lastLine": end.line, "text": text, "isMove": is_move }))
            };
            self.statements.push(spans.iter().filter_map(line).collect());
            self.statements.len() - 1
        })
    }
}

/// Each piece and index of an operation, by the line of the script that began it. A piece's own order is kept.
fn in_written_order(pieces: &[(PartId, &[Operation])]) -> Vec<(usize, usize)> {
    let mut order = Vec::new();
    for (piece, (_, operations)) in pieces.iter().enumerate() {
        let mut place = 0;
        for (index, Operation { origin, .. }) in operations.iter().enumerate() {
            place = origin.steps().last().map_or(origin.span, |step| step.origin.span).start.max(place);
            order.push((place, piece, index));
        }
    }
    order.sort_unstable();
    order.into_iter().map(|(_, piece, index)| (piece, index)).collect()
}

/// Eight 16-bit numbers: the corner, which is signed, the size, and the two halves of the mark.
fn push_box(bytes: &mut Vec<u8>, bounds: &Bounds, mark: u32) {
    bytes.extend(
        bounds
            .min
            .into_iter()
            .chain(bounds.size())
            .flat_map(|number| (number as u16).to_le_bytes())
            .chain(mark.to_le_bytes()),
    );
}

/// The same for each run of a grid's cells that have one mark.
fn push_cells(bytes: &mut Vec<u8>, grid: &Grid, mut mark: impl FnMut(Cell, MaterialId) -> u32) {
    let mut cells =
        Vec::from_iter(grid.shown().0.voxels().into_iter().map(|(cell, material)| (cell, mark(cell, material))));
    cells.sort_unstable();
    for run in cells.chunk_by(|(a, first), (b, second)| [a[0], a[1], a[2] + 1] == *b && first == second) {
        push_box(bytes, &Bounds::new(run[0].0, [1, 1, run.len() as i64]), run[0].1);
    }
}

/// Five 16-bit numbers for each face of a smooth material: its cell, which face it is, and how its normal leans.
fn leans(grid: &Grid, palette: &Palette) -> Result<Vec<u8>, Diagnostic> {
    if !palette.iter().any(|(_, material)| material.is_smooth) {
        return Ok(Vec::new());
    }
    let mesh = Mesh::of_grid(grid, palette)?;
    let faces = mesh.quads().iter().filter(|quad| quad.lean != Lean::default()).flat_map(|quad| quad.faces());
    let numbers = |Quad { min: [x, y, z], face, lean, .. }| {
        [x, y, z, face.index() as i16, i16::from_le_bytes(lean.0.map(i8::cast_unsigned))]
    };
    Ok(faces.flat_map(numbers).flat_map(i16::to_le_bytes).collect())
}

fn night(model: &Model) -> Result<Value, Diagnostic> {
    let glows = model.palette().iter().any(|(_, material)| material.at_night().finish.glow > 0);
    let meshes = if glows { Mesh::of_parts(model)? } else { Vec::new() };
    let Night { background, lamps } = Night::of(&Subject::new(model, &meshes, &[]));
    let lamp = |(part, Lamp { position, light, range, beam }): (Option<PartId>, Lamp)| {
        let (way, cosines) = beam.map_or(([0.0; 3], [-2.0, -1.0]), |(way, cosines)| (way.to_array(), cosines));
        json!({ "part": part, "position": position.to_array(), "light": light.to_array(), "range": range, "way": way, "cosines": cosines })
    };
    Ok(json!({ "background": background.to_string(), "lamps": lamps.into_iter().map(lamp).collect::<Value>() }))
}

fn joint(joint: &Joint) -> Value {
    json!({
        "name": joint.name, "part": joint.part, "governs": joint.governs, "kind": joint.kind.word(), "drive": joint.drive.word(),
        "min": joint.min, "max": joint.max, "rest": joint.rest, "pivot": joint.pivot.to_array(), "mount": joint.mount().to_cols_array(),
        "direction": (!joint.is_uniform).then(|| joint.right_handed_direction().to_array()),
    })
}

fn is_straight(track: &Track) -> bool {
    track.keys.iter().all(|key| matches!(key.interp, Interp::Linear | Interp::Constant))
}

fn clip(clip: &Animation, step_ms: f64) -> Value {
    let times = || (0..=(clip.length_ms() / step_ms) as usize).map(|step| step as f64 * step_ms);
    let tracks = clip.tracks.iter().map(|track| {
        let value = |time: f64| clip.sample(track, time);
        let keyed = track.keys.iter().map(|key| f64::from(key.time_ms));
        // Each key is a sample too, with one just before it if the value jumps there.
        let steps = track.keys.windows(2).filter(|pair| pair[0].interp == Interp::Constant);
        let steps = steps.map(|pair| f64::from(pair[1].time_ms) - 0.01);
        let end = if clip.playback.looping { clip.length_ms() - 0.01 } else { clip.length_ms() }.max(0.0);
        let between = times().filter(|_| !is_straight(track));
        let mut own = Vec::from_iter(keyed.chain(steps).chain(between).chain([0.0, end]).map(|time| time.min(end)));
        own.sort_by(f64::total_cmp);
        own.dedup();
        let keys: Vec<_> =
            own.into_iter().flat_map(|time| [time, value(time)]).flat_map(|own| (own as f32).to_le_bytes()).collect();
        json!({ "joint": track.joint, "keys": BASE64_STANDARD.encode(keys) })
    });
    json!({
        "name": clip.name, "lengthMs": clip.length_ms(), "loops": clip.playback.looping, "autoPlays": clip.playback.auto_play, "then": clip.then,
        "tracks": tracks.collect::<Value>(),
        "flips": clip.flips.iter().map(|flip| json!([flip.time_ms, flip.part, flip.frame])).collect::<Value>(),
    })
}
