//! `voxel.config.json` and `voxel-anim.config.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_json::value::RawValue;
use vxs_backend_render::Backend;
use vxs_ir::{Background, Cell, Choice, Code, limits};

use super::classic_files::read_json;
use super::layout::Layout;
use crate::system::files::{Text, place_of, shown};
use crate::system::report::{Done, Failure};
use crate::system::watch::Inputs;

pub(crate) const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub(crate) size: Cell,
    pub(crate) background: Background,
    pub(crate) layout: Layout,
    pub(crate) script: PathBuf,
    pub(crate) renderer: Backend,
    pub(crate) live: Option<Live>,
}

#[derive(Clone, Debug)]
pub(crate) struct Live {
    pub(crate) endpoint: String,
    pub(crate) token: String,
}

impl Live {
    /// The listener drops a frame with a larger mesh.
    pub(crate) const MOST_MESH_BYTES: u64 = 32 << 20;
}

/// The config's keys. Each value is a slice of the config's text, so an error can point at it.
struct Keys<'a> {
    name: &'a str,
    text: &'a str,
    values: HashMap<String, &'a RawValue>,
}

impl Config {
    pub(crate) fn parse(name: &str, text: &str, is_rig: bool) -> Done<Self> {
        read_json(name, text, Code::BadConfig, |text| {
            Ok(Self::from_keys(&Keys { name, text, values: serde_json::from_str(text)? }, is_rig))
        })?
    }

    pub(crate) fn without_file(script: &Path) -> Self {
        let layout = Layout::new(false, PathBuf::new());
        let background = Background::default();
        Self {
            size: [limits::EXTENT; 3],
            background,
            layout,
            script: script.into(),
            renderer: Backend::Auto,
            live: None,
        }
    }

    fn from_keys(keys: &Keys, is_rig: bool) -> Done<Self> {
        let size = [keys.extent("width")?, keys.extent("height")?, keys.extent("depth")?];
        let background = keys.get("background", |value| {
            text(value)?.trim().parse().map_err(|_| "expected \"transparent\" or a colour such as \"#20242c\"".into())
        })?;
        let mut layout = Layout::new(is_rig, PathBuf::new());
        let Layout { actions, preview, mesh, scene, rig, .. } = &mut layout;
        let for_each_part = if is_rig { "{part}" } else { "" };
        let mut paths = vec![
            ("actions", actions, for_each_part),
            ("preview", preview, for_each_part),
            ("mesh", mesh, for_each_part),
        ];
        if is_rig {
            paths.extend([("scene", scene, "{view}"), ("rig", rig, "")]);
        }
        let script = keys.get("script", |value| path(value, ""))?;
        for (key, template, placeholder) in &mut paths {
            if let Some(given) = keys.get(key, |value| path(value, placeholder))? {
                **template = given;
            }
        }
        for (index, (key, path, _)) in paths.iter().enumerate() {
            let earlier = paths[..index]
                .iter()
                .map(|(key, path, _)| (*key, &**path))
                .chain(script.as_ref().map(|path| ("script", path)));
            if let Some((other, _)) = earlier.into_iter().find(|(_, other)| Path::new(other) == Path::new(path)) {
                let (key, other) = if keys.values.contains_key(*key) { (*key, other) } else { (other, *key) };
                return Err(keys.fault(key, &format!("it is the same path as `{other}`")));
            }
        }
        layout.vertex_colors = keys.get("vertexColors", choice)?.unwrap_or(layout.vertex_colors);
        let beside = if is_rig { layout.rig.clone() } else { layout.actions.replace("{part}", vxs_ir::Builder::ROOT) };
        Ok(Self {
            size,
            background: background.unwrap_or_default(),
            script: script.unwrap_or_else(|| format!("{}.vxs", beside.strip_suffix(".json").unwrap_or(&beside))).into(),
            layout,
            renderer: keys.get("renderer", choice)?.unwrap_or(Backend::Auto),
            live: keys.get("live", live)?,
        })
    }
}

impl Keys<'_> {
    /// The value of a key, unless it is absent or null.
    fn get<T>(&self, key: &str, read: impl FnOnce(&Value) -> Result<T, String>) -> Done<Option<T>> {
        let value = self
            .values
            .get(key)
            .map(|raw| serde_json::from_str::<Value>(raw.get()).map_err(|_| "it is out of range".to_owned()));
        let value = value.filter(|value| value != &Ok(Value::Null));
        value.map(|value| value.and_then(|value| read(&value)).map_err(|cause| self.fault(key, &cause))).transpose()
    }

    fn extent(&self, key: &str) -> Done<i64> {
        let read = |value: &Value| {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            match number.filter(|number: &f64| number.fract() == 0.0 && *number >= 1.0) {
                Some(number) if number <= limits::EXTENT as f64 => Ok(number as i64),
                Some(_) => Err(format!("the limit is {} cells on an axis", limits::grouped(limits::EXTENT as u64))),
                None => Err(format!("expected a whole number of cells, from 1 to {}", limits::EXTENT)),
            }
        };
        self.get(key, read)?.ok_or_else(|| {
            let error = Code::BadConfig.error(format!("the config has no `{key}`"));
            let hint = match vxs_ir::closest(key, self.values.keys().map(String::as_str).filter(|&other| other != key))
            {
                Some(near) => format!("is `{near}` a slip for it?"),
                None => format!("add \"{key}\": 32, or however many cells the volume has"),
            };
            Failure::in_file(
                self.name,
                self.text,
                place_of(self.text, self.text.find('{').unwrap_or(0)),
                error.with_hint(hint),
            )
        })
    }

    fn fault(&self, key: &str, cause: &str) -> Failure {
        let raw = self.values.get(key).map_or(self.text, |raw| raw.get());
        let offset = raw.as_ptr() as usize - self.text.as_ptr() as usize;
        let error = Code::BadConfig.error(format!("the config's `{key}` is wrong: {cause}"));
        Failure::in_file(self.name, self.text, place_of(self.text, offset), error)
    }
}

fn text(value: &Value) -> Result<&str, String> {
    value.as_str().ok_or_else(|| "expected a string".into())
}

fn path(value: &Value, placeholder: &str) -> Result<String, String> {
    match text(value)? {
        "" => Err("expected a path".into()),
        path if !path.contains(placeholder) => {
            Err(format!("the path needs `{placeholder}` in it, or the files would overwrite each other"))
        }
        path => Ok(path.into()),
    }
}

fn choice<C: Choice>(value: &Value) -> Result<C, String> {
    C::from_word(&text(value)?.trim().to_lowercase()).ok_or_else(|| format!("expected one of {}", C::WORDS.join(", ")))
}

fn live(value: &Value) -> Result<Live, String> {
    let expected = || r#"expected {"endpoint": "host:port", "token": "…"}"#.to_owned();
    let token = value.get("token").map_or(Some(""), Value::as_str).ok_or_else(expected)?;
    Ok(Live { endpoint: value["endpoint"].as_str().ok_or_else(expected)?.into(), token: token.into() })
}

/// Reads the config with the default name in a folder, if there is one. Its paths are relative to that folder.
pub(crate) fn in_folder(folder: &Path, is_rig: bool, inputs: &Inputs) -> Done<Option<Config>> {
    let path = folder.join(if is_rig { "voxel-anim.config.json" } else { "voxel.config.json" });
    let Some(file) = Text::read_if_there(&path, MOST_BYTES)? else { return Ok(None) };
    inputs.add(&path);
    let mut config = Config::parse(&shown(&path), &file.text, is_rig)?;
    config.layout.base = folder.into();
    Ok(Some(config))
}
