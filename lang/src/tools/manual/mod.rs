//! The built-in manual, made from the same tables that the compiler runs on. It is Markdown that also reads well
//! as plain text.

mod search;

use std::fmt::Write;

use vxs_ir::lint::Lint;
use vxs_ir::{Choice, Code, Diagnostic, FileId, Span};

pub use self::search::search;
use crate::eval::function::{self, FUNCTIONS, Function};
use crate::eval::library::{STD, StdModule};
use crate::eval::statement::{self, FieldSpec, Heading, STATEMENTS, StatementSpec};
use crate::syntax::{Head, KEYWORDS, Keyword, Parameter, keyword, statements};

const LANGUAGE: &str = include_str!("language.md");

const SHAPES: &str = include_str!("shapes.md");

const LIMITS: &str = include_str!("limits.md");

const LINTS: &str = include_str!("lints.md");

const PACKS: &str = include_str!("packs.md");

/// The page of craft, after the front matter that makes it a skill for agents.
const SKILL: &str = include_str!("../../../skills/vxs/SKILL.md");

/// The page for a topic, or the list of topics.
pub fn page(topic: Option<&str>) -> Result<String, Diagnostic> {
    let Some(topic) = topic else { return Ok(index()) };
    let module = STD.iter().find(|module| module.name == topic);
    let found = match topic {
        "language" => Some(LANGUAGE.into()),
        "craft" => Some(craft().into()),
        "skill" => Some(SKILL.into()),
        "shapes" => Some(shapes()),
        "lints" => Some(LINTS.into()),
        "packs" => Some(PACKS.into()),
        "limits" => Some(LIMITS.into()),
        "functions" => Some(functions()),
        "std" => Some(STD.iter().map(std_page).collect::<Vec<_>>().join("\n")),
        "all" => Some(reference()),
        _ => (statement::find(topic).map(statement_page))
            .or_else(|| keyword(topic).map(keyword_page))
            .or_else(|| function::find(topic).map(function_entry))
            .or_else(|| module.map(std_page))
            .or_else(|| lint_page(topic)),
    };
    found.ok_or_else(|| {
        let names = STATEMENTS.iter().map(|spec| spec.name).chain(KEYWORDS.iter().map(|keyword| keyword.name));
        let names = names.chain(all_functions().map(Function::name)).chain([
            "craft",
            "skill",
            "language",
            "shapes",
            "functions",
            "lints",
            "limits",
            "packs",
            "std",
            "all",
        ]);
        let names = names.chain(Lint::WORDS.iter().copied());
        Code::UnknownTopic
            .error(format!("the manual has no topic `{topic}`"))
            .with_hint(format!("`docs --search {topic}` looks for it, and `docs` lists the topics"))
            .suggesting(topic, names)
    })
}

fn index() -> String {
    let mut text = String::from("`docs TOPIC` explains one of these, and `docs --search WORDS` finds a passage.\n\n");
    text += "  craft              how to make a model look and move well, with worked examples\n";
    text += "  skill              the same, as a SKILL.md to install\n";
    text += "  language           values, units, names, blocks and transforms\n";
    text += "  shapes             what all shapes have: modes, filters, rotate, hollow and deform\n";
    text += "  functions          maths, colour, randomness and queries; or name one\n";
    text += "  std                the built-in modules; or name one, as std/motion\n";
    text += "  lints              the faults that `check` finds; or name one, as comes-apart\n";
    text += "  packs              projects and vxs.toml, scripts in scripts, level maps and variants\n";
    text += "  limits             how large a script, a model or a file may be\n";
    text += "  all                the whole reference\n";
    for heading in Heading::ALL {
        let _ = writeln!(text, "\n{heading}:");
        for spec in STATEMENTS.iter().filter(|spec| spec.heading == *heading) {
            let _ = writeln!(text, "  {:18} {}", spec.name, spec.summary());
        }
    }
    text += "\nKeywords:\n";
    text.extend(KEYWORDS.iter().map(|keyword| format!("  {:18} {}\n", keyword.name, keyword.form)));
    text
}

fn craft() -> &'static str {
    SKILL.splitn(3, "---").last().unwrap_or_default().trim_start()
}

fn reference() -> String {
    let mut pages = vec!["# Reference\n\nThis page is the output of `docs all`.\n".to_owned(), LANGUAGE.into()];
    for heading in Heading::ALL {
        pages.push(match heading {
            Heading::Shapes => format!("## {heading}\n\n![Each shape](shapes.png)\n\n{}", shapes()),
            Heading::Materials => format!("## {heading}\n\n![Each style and finish](styles.png)\n"),
            _ => format!("## {heading}\n"),
        });
        pages.extend(STATEMENTS.iter().filter(|spec| spec.heading == *heading).map(|spec| statement_page(spec)));
    }
    pages.push("## Keywords\n".into());
    pages.extend(KEYWORDS.iter().map(keyword_page).chain([functions(), "## Built-in modules\n".into()]));
    pages.extend(STD.iter().map(std_page));
    pages.join("\n")
}

fn statement_page(spec: &StatementSpec) -> String {
    let (own, shared) = spec.split_fields();
    let pointer =
        (!shared.is_empty()).then(|| "- and the fields that [all shapes](#shapes) have: `docs shapes`\n".into());
    let fields: String = own.iter().map(field_entry).chain(pointer).collect();
    format!("### {}\n\n{}\n\n{fields}\n{}", spec.name, spec.description(), code(spec.example))
}

/// Each cell of a lint's row in the page of them all, under the title of its column.
fn lint_page(code: &str) -> Option<String> {
    let cells = |line: &'static str| Vec::from_iter(line.trim_matches('|').split(" | ").map(str::trim));
    let rows = Vec::from_iter(LINTS.lines().filter(|line| line.starts_with('|')).map(cells));
    let own = rows.iter().position(|row| row[0] == format!("`{code}`"))?;
    let titles = rows[..own].iter().rfind(|row| row[0] == "code")?;
    let filled = titles.iter().zip(&rows[own]).skip(1).filter(|(_, cell)| !cell.is_empty());
    let items = String::from_iter(filled.map(|(title, cell)| format!("- {title}: {cell}\n")));
    Some(format!("### {code}\n\n{items}\n`docs allow` shows how to silence it, and `docs lints` has the terms.\n"))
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
    let mut page = format!("### {}\n\n", module.name);
    let text = module.source;
    let source = |span: Span| text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ");
    let about = |span: Span| comment_above(text, span.start as usize).join(" ");
    for statement in statements(&crate::eval::statement::parse(FileId(0), text).0) {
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
