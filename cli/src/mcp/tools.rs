//! The list of tools. It is in every agent's context, so it is kept short, and `docs` gives the rest.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use vxs_backend_mesh::export::Engine;
use vxs_backend_render::{Style, View};
use vxs_ir::Choice;
use vxs_lang::revise::Nameable;

pub(super) fn all() -> Vec<Tool> {
    let of = |kind: &str, description: &str| json!({ "type": kind, "description": description });
    let [text, flag, number, count] =
        ["string", "boolean", "number", "integer"].map(|kind| move |about: &str| of(kind, about));
    let one_of = |words: &[&str], about: &str| json!({ "type": "string", "enum": words, "description": about });
    // Some clients refuse an object whose properties are not listed, so names with values are a list.
    let pairs = |about: &str| json!({ "type": "array", "items": { "type": "string" }, "description": about });
    let set = pairs(r#"Values for the script's params, such as ["wheels=6"]"#);
    let append = json!({ "text": text("Statements, one to a line") });
    let actions = ["edit", "amend", "remove", "replace", "insert", "rename", "retry"];
    let edit = json!({
        "action": one_of(&actions, "edit (the default): put the text `new` in place of `old`, which must occur once. \
            amend: change `fields` of the statement at `name` or `lines`. remove: take that out, with its block. replace: put `text` in place of `lines`. insert: put `text` above `lines`. rename: `old` to \
            `new`, everywhere. retry: send the last refused text again, with `text` in place of `lines` of that text"),
        "lines": text("A line, or a range: 12 or 12-14"),
        "name": text("What a statement declares, in place of its line"),
        "fields": pairs(r##"Such as ["at=(4, 0, 4)", "color=#56684a"]. An empty value takes a field out"##),
        "text": text("Statements, one to a line"),
        "old": text("Text of the script; for rename, a name"),
        "new": text("What takes its place"),
        "kind": one_of(Nameable::WORDS, "Which to rename, if several have the name"),
    });
    let list = json!({
        "part": text("Only the lines that bear on this part"),
        "animation": text("Only the lines that bear on this animation"),
        "lines": text("Only this range, such as 10-40"),
    });
    let inspect = json!({
        "part": text("Only this part"),
        "animation": text("Each joint's keys and each foot's path in this animation"),
        "time": number("Pose it at this many milliseconds"),
        "place": text("The path of a socket or part; or with a,b their distance"),
        "at": text("Which line placed this voxel: x,y,z"),
        "slice": text("One layer as characters, such as y=12"),
    });
    let render = json!({
        "view": one_of(View::WORDS, "iso by default"),
        "sheet": flag("Four views, with rulers to read coordinates from"),
        "overlay": flag("Mark pivots, axes, sockets and faults"),
        "style": one_of(Style::WORDS, "clay shows form alone; studio is path-traced and slow"),
        "animation": text("The animation to show, as a filmstrip or at a time"),
        "time": number("Pose it at this many milliseconds"),
        "filmstrip": count("This many moments of the animation in one picture"),
        "focus": text("Frame this part"),
        "azimuth": number("Degrees around the model: 0 is the front, 180 the back"),
        "size": count("The side in pixels, 512 by default"),
        "out": text("Also keep it as this .png or .jpg; a .gif plays the animation"),
        "set": set,
    });
    let export = json!({
        "out": text("The file to write: .glb, .gltf, .vrm, .obj, .ply, .stl, .vox or .html"),
        "for": one_of(Engine::WORDS, "Adapt the file to this program"),
        "set": set,
    });
    let docs = json!({
        "topic": text("craft, language, a lint, a statement, a function, a std module, or render, inspect or export for all its arguments"),
        "search": text("Words to look for"),
    });
    let more = "`docs` with this tool's name gives more arguments.";
    vec![
        tool(
            "append",
            "Add statements at the end of a script, and start the script if there is none.",
            append,
            &["text"],
        ),
        tool("edit", "Revise earlier lines. It is checked, all or nothing, and prints the changed lines.", edit, &[]),
        tool("list", "The script's lines with their numbers.", list, &[]),
        tool("undo", "Take back the last appends and edits.", json!({ "steps": count("How many; 1 by default") }), &[]),
        tool(
            "check",
            "Report errors and faults of shape and motion, each with its line and a remedy.",
            json!({ "set": set, "all": flag("Every finding, and not only the gravest") }),
            &[],
        ),
        tool("inspect", &format!("Counts, bounds, colours, parts, joints and motion in numbers. {more}"), inspect, &[]),
        tool("render", &format!("A picture of the model, with its counts and warnings. {more}"), render, &[]),
        tool("export", &format!("Write the model as one file for an engine. {more}"), export, &["out"]),
        tool("docs", "The manual. With no arguments, it lists the topics.", docs, &[]),
    ]
}

/// Whether an argument is text, whatever it looks like.
pub(super) fn is_text(tool: &str, argument: &str) -> bool {
    let mut tools = all().into_iter().filter(|own| own.name == tool);
    tools.any(|tool| tool.input_schema["properties"][argument]["type"] == "string")
}

fn tool(name: &'static str, description: &str, own: Value, required: &[&str]) -> Tool {
    let mut properties = JsonObject::new();
    let mut required = required.to_vec();
    if name != "docs" {
        properties.insert(
            "script".into(),
            json!({ "type": "string", "description": "The path of a .vxs file in the root folder" }),
        );
        required.insert(0, "script");
    }
    properties.extend(own.as_object().cloned().unwrap_or_default());
    let schema = [("type", "object".into()), ("properties", properties.into()), ("required", required.into())];
    let only_reads = matches!(name, "list" | "check" | "inspect" | "docs");
    Tool::new(name, description.to_owned(), JsonObject::from_iter(schema.map(|(key, value)| (key.into(), value))))
        .with_annotations(ToolAnnotations::new().read_only(only_reads).open_world(false))
}
