//! Checks that loop over the tables of statements and functions, and over the manual made from them.

use vxs_lang::{Call, Effect, FieldKind, STATEMENTS, format, manual};

use super::{assert_faults, essence, model};

/// What the examples refer to.
const PRELUDE: &str = "fill-box at=(0, 0, 0) size=(7, 7, 7) color=#56684a\ndefine-part hull
    fill-box part=hull at=(0, 0, 0) size=(7, 7, 7) color=#56684a\ndefine-joint yaw part=hull axis=x\ndefine-animation sweep period-ms=1
    set-voxel at=(20, 20, 20) color=#000000\n";

const SOFT: &str = "for name in [\"tail\", \"flag\", \"sea\"] {
  define-part (name) parent=hull { fill-box at=(4, 4, 4) size=(3, 2, 6) color=#808080 }
}
define-socket muzzle part=hull at=(4, 9, 12)\n";

fn context(example: &str) -> String {
    match example.split(' ').next() {
        Some("volume") => String::new(),
        Some("use") => "component wheel(r) { fill-sphere center=(0, 0, 0) r=r color=#000000 }\n".into(),
        Some("add-gait" | "drive-roll" | "sever" | "add-pin" | "add-aim" | "set-rest") => super::motion::LEGS.into(),
        Some("add-level" | "add-spring" | "add-clip") => {
            format!(
                "{}add-swing animation=sweep joints=[hip_l] value=1\ndefine-animation open period-ms=500\n",
                super::motion::LEGS
            )
        }
        Some("pose-joint" | "add-pose") => format!("{PRELUDE}define-pose aim {{ pose-joint joint=yaw value=1 }}\n"),
        Some("define-bend" | "define-cloth" | "add-wave" | "add-flicker" | "add-particles" | "add-impulse") => {
            format!("{PRELUDE}{SOFT}define-animation sweep period-ms=1s\n")
        }
        Some("add-wind") => format!(
            "{PRELUDE}define-animation sweep period-ms=1s\nadd-spring joints=[yaw]\ndefine-joint yaw part=hull axis=z\n"
        ),
        Some("drive-open") => format!("{PRELUDE}define-animation open period-ms=500 loop=false\n"),
        Some("carve-part" | "settle-z-fighting") => {
            format!("{PRELUDE}define-part turret parent=hull {{ set-voxel at=(0, 6, 0) color=#ffffff }}\n")
        }
        Some("show-frame" | "cycle-frames") => {
            format!("{PRELUDE}define-frame blink part=hull\ndefine-animation sweep period-ms=1s\n")
        }
        _ => PRELUDE.into(),
    }
}

#[test]
fn each_example_is_formatted_and_changes_the_model() {
    for spec in STATEMENTS {
        assert_eq!(format(spec.example).unwrap().trim_end(), spec.example);
        let [before, after] = ["", spec.example].map(|example| model(&(context(spec.example) + example)));
        let pieces = |model: &vxs_ir::Model| model.fully_alive().unwrap().grids().len();
        let lints = |model| vxs_ir::lint::run(model).len();
        assert!(
            // These change nothing until they are used.
            spec.heading == vxs_lang::Heading::Materials
                || ["define-pose", "pose-joint", "define-frame"].contains(&spec.name)
                || essence(&before) != essence(&after)
                || pieces(&before) != pieces(&after)
                || before.size() != after.size()
                || lints(&before) != lints(&after),
            "{}",
            spec.name
        );
        assert!(
            spec.summary().ends_with('.') && spec.fields.iter().all(|field| field.description().ends_with('.')),
            "{}",
            spec.name
        );
    }
}

#[test]
fn flags_in_either_form_record_the_example() {
    for spec in STATEMENTS.iter().filter(|spec| spec.effect != Effect::ScriptOnly) {
        let vectors = Call::example(spec);
        let mut parts = Call::new(spec);
        for (flag, value) in vectors.flags().iter().rev() {
            match spec.field(flag).unwrap().parts {
                Some(names) => names.iter().zip(value.split(',')).for_each(|(name, value)| parts.set(name, value)),
                None => parts.set(flag, value),
            }
        }
        assert_eq!([vectors.line().unwrap(), parts.line().unwrap()], [spec.example; 2]);
    }
}

#[test]
fn no_flag_can_add_a_field_or_a_line() {
    let attacks = [
        "1\nclear-voxel at=(0,0,0)",
        "1\rx",
        "1 r=2",
        "1 // c",
        "1 # c",
        "1 {",
        "1 }",
        "(1",
        "1)",
        "\"a",
        "",
        "1,2,3) x=(1",
        "\u{2028}",
        "1;2",
    ];
    for spec in STATEMENTS.iter().filter(|spec| spec.effect != Effect::ScriptOnly) {
        for (field, attack) in spec.fields.iter().flat_map(|field| attacks.map(|attack| (field, attack))) {
            let mut call = Call::new(spec);
            Call::example(spec)
                .flags()
                .iter()
                .filter(|(flag, _)| flag != field.name)
                .for_each(|(flag, value)| call.set(flag, value));
            call.set(field.name, attack);
            match call.line() {
                Ok(line) if field.kind() == FieldKind::Names || field.takes == "a list of strings" => {
                    let escaped = |name: &str| name.trim().replace('{', "\\{").replace(['\n', '\r'], "\\n");
                    assert!(attack.split(',').all(|name| line.contains(&format!("\"{}\"", escaped(name)))), "{line}");
                }
                Ok(line) => assert!(
                    !line.contains(['\n', '\r'])
                        && matches!(field.kind(), FieldKind::Name | FieldKind::Text)
                        && line.contains(&format!(
                            "\"{}\"",
                            attack.replace('{', "\\{").replace(['\n', '\r'], "\\n").replace('"', "\\\"")
                        )),
                    "{line}"
                ),
                Err(errors) => assert!(!errors.is_empty() && errors.iter().all(|error| error.span.is_none())),
            }
        }
    }
}

#[test]
fn every_example_in_the_reference_runs() {
    let reference = manual::page(Some("all")).unwrap();
    let fragments: Vec<_> =
        reference.split("```vxs fragment\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(fragments.len() > STATEMENTS.len());
    fragments.into_iter().for_each(|fragment| assert_faults(&(context(fragment) + fragment), &[]));

    let functions = manual::page(Some("functions")).unwrap();
    let examples: Vec<_> =
        functions.lines().filter(|line| line.starts_with("- ")).map(|line| line.rsplit('`').nth(1).unwrap()).collect();
    assert!(examples.len() > 30);
    examples.into_iter().for_each(|example| assert_faults(&format!("{PRELUDE}assert ({example})"), &[]));
}

/// The line that a statement's example records with one flag changed.
fn example_with(
    spec: &'static vxs_lang::StatementSpec,
    flag: &str,
    value: &str,
) -> Result<String, Vec<vxs_ir::Diagnostic>> {
    let mut call = Call::new(spec);
    Call::example(spec).flags().iter().filter(|(name, _)| name != flag).for_each(|(name, value)| call.set(name, value));
    call.set(flag, value);
    call.line()
}

#[test]
fn every_list_and_vector_flag_takes_commas_with_or_without_brackets() {
    let mut count = 0;
    for spec in STATEMENTS.iter().filter(|spec| spec.effect != Effect::ScriptOnly) {
        for field in spec.fields {
            let in_example =
                Call::example(spec).flags().iter().find(|(name, _)| name == field.name).map(|(_, value)| value.clone());
            let bracketed = match (field.kind(), field.takes) {
                (FieldKind::Pair, _) => "(1, 0)".into(),
                (FieldKind::Vector, takes) if takes.contains("direction") => "(0, 0, 1)".into(),
                (FieldKind::Vector, _) | (_, "a number above 0, or one for each axis") => "(2, 1, 1)".into(),
                (FieldKind::Names, _) => "[a, b]".into(),
                (_, "a list of strings") => r#"["yaw", "hip"]"#.into(),
                (_, takes) if takes.starts_with("a list") => {
                    in_example.unwrap_or("[0, 1]".replace('0', if field.name == "phases" { "0.5" } else { "1" }))
                }
                _ => continue,
            };
            let bare = bracketed[1..bracketed.len() - 1].replace(' ', "");
            let bare = if field.takes == "a list of strings" { bare.replace('"', "") } else { bare };
            let [with, without] = [&bracketed, &bare].map(|value| example_with(spec, field.name, value));
            assert_eq!(with, without, "{} --{}", spec.name, field.name);
            count += usize::from(with.is_ok());
        }
    }
    assert!(count > 100, "{count}");
}

#[test]
fn every_name_flag_takes_a_keyword_as_a_name() {
    for spec in STATEMENTS.iter().filter(|spec| spec.effect != Effect::ScriptOnly) {
        let takes_names = |field: &&vxs_lang::FieldSpec| matches!(field.kind(), FieldKind::Name | FieldKind::Names);
        for field in spec.fields.iter().filter(takes_names) {
            for word in ["if", "then", "else", "in", "true", "export", "min"] {
                let [keyword, plain] = [word, "plain"].map(|name| example_with(spec, field.name, name));
                assert_eq!(keyword.is_ok(), plain.is_ok(), "{} --{} {word}", spec.name, field.name);
            }
        }
    }
}
