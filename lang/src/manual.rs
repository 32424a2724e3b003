//! The built-in manual, made from the same tables that the compiler runs on. It is Markdown that also reads well
//! as plain text.

use std::fmt::Write;

use vxs_ir::{Choice, Diagnostic, FileId, Span};

use crate::function::{self, FUNCTIONS, Function};
use crate::statement::{self, FieldSpec, Group, STATEMENTS, StatementSpec};
use crate::syntax::{self, Head, Parameter, statements};

const LANGUAGE: &str = include_str!("language.md");

const SHAPES: &str = include_str!("shapes.md");

/// A statement that has a shape of its own.
pub(crate) struct Keyword {
    pub(crate) name: &'static str,
    pub(crate) form: &'static str,
    doc: &'static str,
    example: &'static str,
}

/// A module that is built into the compiler.
pub(crate) struct StdModule {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
}

pub(crate) static STD: [StdModule; 7] = [
    StdModule { name: "building", source: include_str!("../std/building.vxs") },
    StdModule { name: "colors", source: include_str!("../std/colors.vxs") },
    StdModule { name: "creature", source: include_str!("../std/creature.vxs") },
    StdModule { name: "motion", source: include_str!("../std/motion.vxs") },
    StdModule { name: "rock", source: include_str!("../std/rock.vxs") },
    StdModule { name: "shapes", source: include_str!("../std/shapes.vxs") },
    StdModule { name: "tree", source: include_str!("../std/tree.vxs") },
];

pub(crate) static KEYWORDS: [Keyword; 12] = [
    Keyword {
        name: "vxs",
        form: "vxs 1",
        doc: "States the version of the language. A script without it is version 1.",
        example: "vxs 1",
    },
    Keyword {
        name: "let",
        form: "let NAME = EXPRESSION",
        doc: "Names a value, from here to the end of the block. A name is bound once in a scope.",
        example: "let steel = #5c6670",
    },
    Keyword {
        name: "param",
        form: "param NAME = DEFAULT min=… max=… choices=[…]",
        doc: "Names a value that `--set NAME=VALUE` can change. `min`, `max` and `choices` may each be left out. \
              Among choices, a bare word is that word.",
        example: "param wheels = 4 min=2 max=8\nparam roof = flat choices=[flat, pitched]",
    },
    Keyword {
        name: "fn",
        form: "fn NAME(A, B) = EXPRESSION",
        doc: "Defines a function. It may call itself, within the limit on nesting.",
        example: "fn odd(n) = mod(n, 2) == 1",
    },
    Keyword {
        name: "for",
        form: "for NAME in RANGE-OR-LIST { … }",
        doc: "Runs a block for each item. `a..b` leaves out b.",
        example: "for i in 0..4 {\n  set-voxel at=(i * 2, 0, 0) color=#ffb02e\n}",
    },
    Keyword {
        name: "if",
        form: "if TEST { … }",
        doc: "Runs a block if a test is true. In an expression it is `if TEST then A else B`.",
        example: "if 2 > 1 {\n  set-voxel at=(0, 0, 0) color=(if mirrored then #ff0000 else #00ff00)\n}",
    },
    Keyword {
        name: "else",
        form: "} else if TEST { … } else { … }",
        doc: "Runs a block if none before it has run.",
        example: "if false {\n  let n = 1\n} else {\n  let n = 2\n}",
    },
    Keyword {
        name: "with",
        form: "with FIELD=VALUE … { … }",
        doc: "Supplies fields to the statements in a block that have them and leave them out, through `use` too.",
        example: "with color=#56684a size=(2, 2, 2) {\n  fill-box at=(0, 0, 0)\n  fill-box at=(4, 0, 0)\n}",
    },
    Keyword {
        name: "component",
        form: "component NAME(A, B=DEFAULT min=… max=…) kind=… { … }",
        doc: "Defines a block that `use` runs. It may hold voxels, parts, joints, sockets and animations. Its \
              parameters are like `param`s, and `kind` is the kind of socket that it fits. Put each parameter on its \
              own line with a comment above it, and an editor shows that comment as its meaning.",
        example: "component wheel(r=3 min=1, tyre=#222222) {\n  fill-cylinder center=(0, 0, 0) r=r height=2 axis=x color=tyre\n}",
    },
    Keyword {
        name: "import",
        form: "import \"PATH\" as NAME",
        doc: "Makes what a file exports available as `NAME.thing`. The path is relative to this file, or is `std/…`. \
              An imported file only declares things, and lies within the script's folder or `--root`.",
        example: "import \"std/colors\" as colors\nset-voxel at=(0, 0, 0) color=colors.brass",
    },
    Keyword {
        name: "export",
        form: "export let … | export param … | export fn … | export component … | export define-material …",
        doc: "Lets files that import this one see a name.",
        example: "export let steel = #5c6670",
    },
    Keyword {
        name: "assert",
        form: "assert (TEST) \"MESSAGE\"",
        doc: "Fails the build unless a test is true. The recorders still append to a script whose assertions fail.",
        example: "assert (count() < 5000) \"too many voxels: {count()}\"",
    },
];

/// The page for a topic, or the list of topics.
pub fn page(topic: Option<&str>) -> Result<String, Diagnostic> {
    let Some(topic) = topic else { return Ok(index()) };
    let module = topic.strip_prefix("std/").and_then(|name| STD.iter().find(|module| module.name == name));
    let found = match topic {
        "language" => Some(LANGUAGE.into()),
        "shapes" => Some(shapes()),
        "functions" => Some(functions()),
        "std" => Some(STD.iter().map(std_page).collect::<Vec<_>>().join("\n")),
        "all" => Some(reference()),
        _ => (statement::find(topic).map(statement_page))
            .or_else(|| keyword(topic).map(keyword_page))
            .or_else(|| function::find(topic).map(function_entry))
            .or_else(|| module.map(std_page)),
    };
    found.ok_or_else(|| {
        let names = STATEMENTS.iter().map(|spec| spec.name).chain(KEYWORDS.iter().map(|keyword| keyword.name));
        let names =
            names.chain(all_functions().map(Function::name)).chain(["language", "shapes", "functions", "std", "all"]);
        Diagnostic::error("unknown-topic", format!("the manual has no topic `{topic}`"))
            .with_hint("`vxs docs` lists the topics")
            .suggesting(topic, names)
    })
}

pub(crate) fn keyword(name: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.name == name)
}

fn index() -> String {
    let mut text = String::from("`vxs docs TOPIC` explains one of these.\n\n");
    text += "  language           values, units, names, blocks and transforms\n";
    text += "  shapes             what all shapes have: modes, filters, rotate, hollow and deform\n";
    text += "  functions          maths, colour, randomness and queries; or name one\n";
    text += "  std                the built-in modules; or name one, as std/motion\n";
    text += "  all                the whole reference\n";
    for group in Group::ALL {
        let _ = writeln!(text, "\n{group}:");
        for spec in STATEMENTS.iter().filter(|spec| spec.group == *group) {
            let _ = writeln!(text, "  {:18} {}", spec.name, spec.summary());
        }
    }
    text += "\nKeywords:\n";
    text.extend(KEYWORDS.iter().map(|keyword| format!("  {:18} {}\n", keyword.name, keyword.form)));
    text
}

fn reference() -> String {
    let mut pages = vec!["# Reference\n\nThis page is the output of `vxs docs all`.\n".to_owned(), LANGUAGE.into()];
    for group in Group::ALL {
        pages.push(match group {
            Group::Shapes => format!("## {group}\n\n![Each shape](shapes.png)\n\n{}", shapes()),
            Group::Materials => format!("## {group}\n\n![Each style and finish](styles.png)\n"),
            _ => format!("## {group}\n"),
        });
        pages.extend(STATEMENTS.iter().filter(|spec| spec.group == *group).map(|spec| statement_page(spec)));
    }
    pages.push("## Keywords\n".into());
    pages.extend(KEYWORDS.iter().map(keyword_page).chain([functions(), "## Built-in modules\n".into()]));
    pages.extend(STD.iter().map(std_page));
    pages.join("\n")
}

fn statement_page(spec: &StatementSpec) -> String {
    let (own, shared) = spec.split_fields();
    let pointer =
        (!shared.is_empty()).then(|| "- and the fields that [all shapes](#shapes) have: `vxs docs shapes`\n".into());
    let fields: String = own.iter().map(field_entry).chain(pointer).collect();
    format!("### {}\n\n{}\n\n{fields}\n{}", spec.name, spec.description(), code(spec.example))
}

/// What the shapes have in common.
fn shapes() -> String {
    let fields: String = STATEMENTS[0].split_fields().1.iter().map(field_entry).collect();
    SHAPES.replace("{fields}\n", &fields)
}

pub(crate) fn field_entry(field: &FieldSpec) -> String {
    let parts = field.parts.map(|parts| format!(", or `{}`", parts.join("` `"))).unwrap_or_default();
    let takes = if field.choices.is_empty() { field.takes.into() } else { field.choices.join(", ") };
    let default = field.default().map(|default| format!(" Default: {default}.")).unwrap_or_default();
    format!("- `{}`{parts} ({takes}): {}{default}\n", field.name, field.description())
}

fn keyword_page(keyword: &Keyword) -> String {
    format!("### {}\n\n`{}`\n\n{}\n\n{}", keyword.name, keyword.form, keyword.doc, code(keyword.example))
}

fn all_functions() -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.iter().flat_map(|table| table.iter())
}

fn functions() -> String {
    let entries: String = all_functions().map(function_entry).collect();
    format!("## Functions\n\nAn argument marked `?` may be left out. Each example is true.\n\n{entries}")
}

fn function_entry(function: &Function) -> String {
    format!("- `{}`: {} `{}`\n", function.signature, function.doc, function.example)
}

/// A module's opening comment, and each export with the comment above it.
fn std_page(module: &StdModule) -> String {
    let (mut page, text) = (format!("### std/{}\n\n", module.name), module.source);
    let source = |span: Span| text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ");
    let about = |span: Span| comment_above(text, span.start as usize).join(" ");
    for statement in statements(&syntax::parse(FileId(0), text).0) {
        let doc = about(statement.span);
        let (title, parameters) = match &statement.head {
            Head::Command(command) if command.verb.text == "vxs" => {
                page += &format!("{doc}\n\n");
                continue;
            }
            _ if !statement.is_exported => continue,
            Head::Component(signature) => (signature.name.text.to_string(), &signature.parameters[..]),
            _ => (source(statement.span).splitn(3, ' ').last().unwrap_or_default().into(), &[][..]),
        };
        let _ = writeln!(page, "- `{title}`{}{doc}", if doc.is_empty() { "" } else { ": " });
        for parameter in parameters {
            let meaning = about(parameter.name.span);
            let _ =
                writeln!(page, "  - `{}`: {meaning} {}", parameter.name.text, default_and_range(parameter, &source));
        }
    }
    page
}

fn default_and_range(parameter: &Parameter, source: &dyn Fn(Span) -> String) -> String {
    let constraint = |name| parameter.constraints.iter().find(|field| field.name.text == name);
    let [min, max, choices] = ["min", "max", "choices"].map(|name| Some(source(constraint(name)?.value.span)));
    let range = match (min, max, choices) {
        (.., Some(choices)) => format!(" One of {}.", choices.trim_matches(['[', ' ', ',', ']'])),
        (Some(min), Some(max), _) => format!(" From {min} to {max}."),
        (Some(min), None, _) => format!(" At least {min}."),
        (None, Some(max), _) => format!(" At most {max}."),
        (None, None, _) => String::new(),
    };
    match &parameter.default {
        Some(default) => format!("Default: `{}`.{range}", source(default.span)),
        None => format!("Required.{range}"),
    }
}

/// The comment lines just above the line that holds a byte, without their marks.
pub(crate) fn comment_above(text: &str, offset: usize) -> Vec<&str> {
    let above = &text[..text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)];
    let mut comments: Vec<_> = above.lines().rev().map_while(comment).collect();
    comments.reverse();
    comments
}

/// The text of a line that is only a comment.
pub(crate) fn comment(line: &str) -> Option<&str> {
    let line = line.trim();
    line.strip_prefix("//").or(line.strip_prefix("# ")).map(str::trim)
}

fn code(example: &str) -> String {
    format!("```vxs fragment\n{example}\n```\n")
}
