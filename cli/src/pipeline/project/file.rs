//! Reading `vxs.toml`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glob::Pattern;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use vxs_ir::interchange::palette;
use vxs_ir::{Code, Color, Diagnostic, Order};
use vxs_lang::{Loader, Options};

use super::{Choices, FILE, Project};
use crate::pipeline::loader::Setting;
use crate::system::files::{Text, ending, without_dots};
use crate::system::report::{Done, Failure};

const MOST_BYTES: usize = 1 << 20;
const OF_PROJECT: [&str; 4] = ["out", "models", "exclude", "override"];
const OF_MODELS: [&str; 4] = ["voxels-per-metre", "palette", "snap", "variants"];
/// Those of `export`'s flags that suit any model: with a value, and without.
const VALUED: [&str; 9] = ["format", "for", "blocks", "color", "mesh", "nodes", "lod", "origin", "forward"];
const SWITCHES: [&str; 6] = ["merge", "skin", "meshopt", "bake-ao", "night", "no-particles"];

type Value<'a> = Spanned<DeValue<'a>>;
type Fault = (Diagnostic, Range<usize>);

impl Project {
    pub(super) fn read(root: PathBuf, real_root: PathBuf) -> Self {
        let mut project = Self { root, real_root, out: "out".into(), ..Self::default() };
        let path = project.path(FILE);
        project.inputs.add(&path);
        match Text::read(&path, MOST_BYTES) {
            Ok(file) => project.text = file.text.into(),
            Err(failure) => project.faults.push((failure.into_diagnostic(), 0..0)),
        }
        match DeTable::parse(&project.text.clone()) {
            Ok(table) => project.read_section(None, table.get_ref()),
            Err(error) => {
                let span = error.span().unwrap_or_default();
                let is_odd_space = |letter: char| letter.is_whitespace() && !letter.is_ascii();
                let cause = match project.text.get(span.clone()).is_some_and(|text| text.contains(is_odd_space)) {
                    true => "it has a no-break space or the like, as pasted text may; type a plain one",
                    false => error.message(),
                };
                project.faults.push((Code::BadConfig.error(format!("this is not TOML: {cause}")), span));
            }
        }
        project
    }

    fn read_section(&mut self, pattern: Option<Pattern>, table: &DeTable) {
        let is_general = pattern.is_none();
        let section = self.sections.len();
        self.sections.push((pattern, Choices::default()));
        let mut entries = in_order(table);
        // A palette's module may have lengths in metres.
        entries.order_by_key(|(key, _)| key.get_ref() != "voxels-per-metre");
        for (key, value) in entries {
            let own = OF_PROJECT.iter().filter(|_| is_general);
            let known = own.chain(&OF_MODELS).chain(&VALUED).chain(&SWITCHES).copied();
            let fault = match known.clone().find(|known| known == key.get_ref()) {
                Some(key) => self.read_entry(section, key, value).err(),
                None => Some((unknown_key(key.get_ref(), known), key.span())),
            };
            self.faults.extend(fault);
        }
    }

    fn read_entry(&mut self, section: usize, key: &'static str, value: &Value) -> Result<(), Fault> {
        let wrong = |wanted: &str| (Code::BadConfig.error(format!("`{key}` must be {wanted}")), value.span());
        let text = || value.get_ref().as_str().ok_or_else(|| wrong("a string, in quotes"));
        let switch = || value.get_ref().as_bool().ok_or_else(|| wrong("true or false"));
        match key {
            "out" => self.out = without_dots(text()?.replace('\\', "/").as_ref()),
            "models" => self.models = patterns(value)?,
            "exclude" => self.excluded = patterns(value)?,
            "override" => {
                let wanted = || wrong("sections such as [override.\"props/*\"]");
                for (files, own) in in_order(value.get_ref().as_table().ok_or_else(wanted)?) {
                    self.read_section(
                        Some(pattern(files.get_ref(), files.span())?),
                        own.get_ref().as_table().ok_or_else(wanted)?,
                    );
                }
            }
            "voxels-per-metre" => {
                let scale =
                    number(value).and_then(|text| text.parse().ok()).filter(|own: &f64| own.is_finite() && *own > 0.0);
                self.sections[section].1.voxels_per_metre =
                    Some(scale.ok_or_else(|| wrong("a number above 0, without quotes"))?);
            }
            "palette" => self.sections[section].1.palette = Some(self.palette(value)?),
            "snap" => self.sections[section].1.snaps = Some(switch()?),
            "variants" => self.sections[section].1.has_variants = Some(switch()?),
            _ => {
                let written = match number(value) {
                    _ if SWITCHES.contains(&key) => switch()?.to_string(),
                    Some(number) => number,
                    None if key == "blocks" && value.get_ref().is_array() => {
                        let items = value.get_ref().as_array().into_iter().flatten();
                        let names = items.map(|item| item.get_ref().as_str().ok_or_else(|| wrong("names, in quotes")));
                        names.collect::<Result<Vec<_>, _>>()?.join(",")
                    }
                    None => text()?.into(),
                };
                self.sections[section].1.export.insert(key, (written, value.span()));
            }
        }
        Ok(())
    }

    fn palette(&self, value: &Value) -> Result<Vec<Color>, Fault> {
        let wrong = || Code::BadConfig.error("`palette` must be the path of a file, or a list of colours, in quotes");
        let color = |item: &Value| {
            item.get_ref().as_str().ok_or_else(wrong).and_then(str::parse).map_err(|fault| (fault, item.span()))
        };
        match value.get_ref() {
            DeValue::Array(items) => items.iter().map(color).collect(),
            DeValue::String(path) => {
                self.palette_in(&path.replace('\\', "/")).map_err(|failure| (failure.into_diagnostic(), value.span()))
            }
            _ => Err((wrong(), value.span())),
        }
    }

    /// The colours of a palette file, or those that a module exports.
    fn palette_in(&self, path: &str) -> Done<Vec<Color>> {
        let mut setting = Setting::alone(self.path(FILE), Some(self.root.clone()), Options::default());
        setting.inputs = self.inputs.clone();
        setting.options.volume.voxels_per_metre = self.sections[0].1.voxels_per_metre;
        let mut loader = setting.loader();
        let name = loader.resolve("", path)?;
        if ending(Path::new(path)) != "vxs" {
            return Ok(palette::read(&name, &loader.read_bytes(&name)?)?);
        }
        let lowered = vxs_lang::lower(&name, loader.read(&name)?, &setting.options, &mut loader);
        let errors = Vec::from_iter(lowered.diagnostics.into_iter().filter(Diagnostic::is_error));
        let none = || {
            Code::BadConfig.error(format!("{name} exports no colours")).with_hint("write `export let NAME = #rrggbb`")
        };
        match errors.is_empty() {
            true => Ok(lowered.exported_colors.filter(|colors| !colors.is_empty()).ok_or_else(none)?),
            false => Err(Failure::in_sources(&lowered.sources, errors)),
        }
    }
}

fn in_order<'a, 'i>(table: &'a DeTable<'i>) -> Vec<(&'a Spanned<toml::de::DeString<'i>>, &'a Value<'i>)> {
    let mut entries = Vec::from_iter(table);
    entries.order_by_key(|(key, _)| key.span().start);
    entries
}

fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str> + Clone) -> Diagnostic {
    if OF_PROJECT.contains(&key) {
        return Code::BadConfig
            .error(format!("`{key}` is for the whole project"))
            .with_hint("move it above the first [override…]");
    }
    let all = format!("the keys are {}", Vec::from_iter(known.clone()).join(", "));
    let near = vxs_ir::closest(key, known).map(|near| format!("did you mean `{near}`?"));
    Code::BadConfig.error(format!("{FILE} has no key `{key}`")).with_hint(near.unwrap_or(all))
}

fn number(value: &Value) -> Option<String> {
    match value.get_ref() {
        DeValue::Integer(own) => i64::from_str_radix(own.as_str(), own.radix()).ok().map(|own| own.to_string()),
        DeValue::Float(own) => Some(own.as_str().into()),
        _ => None,
    }
}

/// One pattern, or a list of them.
fn patterns(value: &Value) -> Result<Vec<Pattern>, Fault> {
    let one = |item: &Value| {
        let wrong = || (Code::BadConfig.error("expected a pattern in quotes, such as \"props/*.vxs\""), item.span());
        pattern(item.get_ref().as_str().ok_or_else(wrong)?, item.span())
    };
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items).iter().map(one).collect()
}

fn pattern(text: &str, span: Range<usize>) -> Result<Pattern, Fault> {
    let pattern = Pattern::new(text.replace('\\', "/").trim_start_matches("./").trim_matches('/'));
    pattern.map_err(|error| (Code::BadConfig.error(format!("this is no pattern: {}", error.msg)), span))
}
