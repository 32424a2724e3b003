//! What cloth, ropes, water and particles cost a game.

use serde_json::json;
use vxs_backend_mesh::Mesh;
use vxs_ir::{Diagnostic, Model, PartId};

use crate::pipeline::loader::Compiled;
use crate::system::process;
use crate::system::report::{Report, counted};

/// Reports the parts, keys and triangles that each statement adds.
pub(super) fn costs(
    Compiled { model, sources, .. }: &Compiled,
    alive: &Model,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let costs = model.costs(alive);
    if costs.is_empty() {
        return Ok(());
    }
    let (before, after) = process::in_parallel(|| rayon::join(|| Mesh::of_parts(model), || Mesh::of_parts(alive)));
    let triangles =
        |meshes: &[Mesh], parts: &[PartId]| parts.iter().map(|&part| meshes[part].triangle_count()).sum::<usize>();
    let [before, after] = [before?, after?];
    report.say("added for life:");
    let mut entries = Vec::new();
    for cost in costs {
        let made = triangles(&after, &cost.parts) + triangles(&after, &cost.replaced);
        let added = made.saturating_sub(triangles(&before, &cost.replaced));
        // An effect of `std` is the user's `use`.
        let places = || [&cost.origin].into_iter().chain(cost.origin.steps().map(|step| &step.origin));
        let at =
            sources.locate(places().find(|place| place.span.file == vxs_ir::FileId(0)).unwrap_or(&cost.origin).span);
        let name = cost.parts.first().map(|&part| &alive.rig().parts[alive.rig().owner(part)].name);
        let counts = [counted(cost.parts.len(), "part"), counted(cost.keys, "key"), counted(added, "triangle")];
        let title = name.map_or(cost.verb.into(), |name| format!("{} {name}", cost.verb));
        report.say(format!("  line {}: {title}  {}", at.line, counts.join(", ")));
        entries.push(json!({
            "statement": cost.verb, "name": name, "file": at.file, "line": at.line,
            "partCount": cost.parts.len(), "keyCount": cost.keys, "triangleCount": added,
        }));
    }
    report.set("life", entries);
    Ok(())
}
