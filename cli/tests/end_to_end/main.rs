//! Runs the real binaries, as their users do.

mod building;
mod cache;
mod calls;
mod checking;
mod classic;
mod conformance;
mod corpus;
mod derived;
mod export;
mod files;
mod history;
mod library;
mod limits;
mod live;
mod lsp;
mod mcp;
mod motion;
mod outputs;
mod project;
mod released;
mod render;
mod revising;
mod space;
mod state;
mod stored;
mod studies;
mod studio;
mod styles;
mod upgrade;
mod validate;
mod voxels;
mod watching;

#[cfg(unix)]
mod faults;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};

/// A folder to work in.
struct Sandbox(tempfile::TempDir);

struct Output {
    code: i32,
    out: String,
    err: String,
}

impl Sandbox {
    fn empty() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    /// A sandbox with a config for each recorder. The volume is 16 cells a side, and `keys` are added to the config.
    fn with_config(keys: &str) -> Self {
        let sandbox = Self::empty();
        for name in ["voxel.config.json", "voxel-anim.config.json"] {
            sandbox.write(name, format!(r#"{{"width": 16, "height": 16, "depth": 16, "renderer": "cpu"{keys}}}"#));
        }
        sandbox
    }

    fn new() -> Self {
        Self::with_config("")
    }

    /// A sandbox with a rig of two parts, a joint and an animation.
    fn with_rig(keys: &str) -> Self {
        let sandbox = Self::with_config(keys);
        for call in [
            "define-part --name hull",
            "define-part --name arm --parent hull",
            "fill-box --part hull --at 4,0,4 --size 8,4,8 --color '#ff0000'",
            "fill-box --part arm --at 7,4,7 --size 2,2,9 --color '#0000ff'",
            "define-joint --name yaw --part arm --axis y --pivot 8,4,8",
            "define-animation --name sweep --period-ms 1000",
            "add-keyframe --animation sweep --joint yaw --t-ms 0 --value 0 --interp linear",
            "add-keyframe --animation sweep --joint yaw --t-ms 500 --value 90deg --interp linear",
        ] {
            sandbox.ok(&format!("voxel-anim {call}"));
        }
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().expect("inside the sandbox"))
            .and_then(|()| std::fs::write(path, bytes))
            .expect("a writable sandbox");
    }

    fn append(&self, name: &str, text: &str) {
        self.write(name, self.text(name) + text);
    }

    #[track_caller]
    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).expect(name)
    }

    #[track_caller]
    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).expect("UTF-8")
    }

    #[track_caller]
    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.bytes(name)).expect(name)
    }

    /// The pixels of a 512×512 RGBA PNG.
    #[track_caller]
    fn picture(&self, name: &str) -> Vec<[u8; 4]> {
        decode_picture(&self.bytes(name))
    }

    /// Every file and folder, with its bytes.
    fn contents(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        let mut found = BTreeMap::new();
        let mut waiting = vec![self.0.path().to_owned()];
        while let Some(folder) = waiting.pop() {
            for path in folder.read_dir().expect("a folder").map(|entry| entry.expect("an entry").path()) {
                let name = path.strip_prefix(self.0.path()).expect("inside").to_string_lossy().replace('\\', "/");
                found.insert(name, std::fs::read(&path).ok());
                waiting.extend(path.is_dir().then_some(path));
            }
        }
        found
    }

    /// The same, without the private files of scripts.
    fn public_contents(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        self.contents().into_iter().filter(|(name, _)| !name.contains(".vxs-state")).collect()
    }

    fn files_under(&self, folder: &str) -> Vec<String> {
        let files = self.contents().into_iter().filter(|(_, bytes)| bytes.is_some());
        files.filter_map(|(name, _)| name.strip_prefix(folder).map(String::from)).collect()
    }

    /// Builds a command from a line in shell quoting, whose first word is the binary's name.
    fn command(&self, call: &str) -> Command {
        let words = shlex::split(call).expect("shell quoting");
        let mut command = Command::new(binary(&words[0]));
        command.args(&words[1..]).current_dir(self.0.path());
        command
    }

    fn run(&self, call: &str) -> Output {
        finish(&mut self.command(call), "")
    }

    fn batch(&self, tool: &str, input: &str) -> Output {
        finish(&mut self.command(&format!("{tool} batch")), input)
    }

    #[track_caller]
    fn ok(&self, call: &str) -> Output {
        let output = self.run(call);
        assert_eq!(output.code, 0, "{call}\n{}", output.err);
        output
    }

    /// The JSON that a call prints with `--json`, whose keys must agree with its exit code.
    #[track_caller]
    fn ask(&self, call: &str, code: i32) -> Value {
        let output = self.run(&format!("{call} --json"));
        assert_eq!((output.code, output.err.as_str()), (code, ""), "{call}\n{}", output.out);
        let answer: Value = serde_json::from_str(&output.out).expect("one JSON object");
        assert_eq!(answer["ok"], code == 0);
        for diagnostic in answer["diagnostics"].as_array().expect("diagnostics") {
            assert!(
                ["severity", "code", "message", "file", "line", "column"]
                    .iter()
                    .all(|key| diagnostic.get(key).is_some())
            );
        }
        answer
    }

    /// Checks that a call fails with this diagnostic and touches nothing, and returns the diagnostic.
    #[track_caller]
    fn refuses(&self, call: &str, exit: i32, code: &str) -> Value {
        let before = self.contents();
        let mut answer = self.ask(call, exit);
        assert_eq!(answer["diagnostics"][0]["code"], code, "{call}\n{answer}");
        assert!(self.contents() == before, "{call} changed a file");
        answer["diagnostics"][0].take()
    }
}

/// A process that runs until this value is dropped.
struct Running {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Running {
    /// Starts the command. `read` reads one message from its output.
    fn start(mut command: Command, read: fn(&mut dyn BufRead) -> Option<String>) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the binary starts");
        let mut out = BufReader::new(child.stdout.take().expect("a pipe"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut out)).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    /// The next piece of JSON. The wait is bounded only so that a fault cannot hang the tests.
    #[track_caller]
    fn next(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(120)).expect("more output")).expect("JSON")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn binary(name: &str) -> &Path {
    Path::new(match name {
        "vxs" => env!("CARGO_BIN_EXE_vxs"),
        "voxel" => env!("CARGO_BIN_EXE_voxel"),
        "voxel-anim" => env!("CARGO_BIN_EXE_voxel-anim"),
        other => other,
    })
}

fn finish(command: &mut Command, input: &str) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("the binary starts");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("it reads its input");
    let output = child.wait_with_output().expect("it ends");
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("UTF-8"));
    Output { code: output.status.code().unwrap_or_else(|| panic!("killed by a signal: {err}")), out, err }
}

fn decode_picture(png: &[u8]) -> Vec<[u8; 4]> {
    let (size, pixels) = decode_any(png);
    assert_eq!(size, (512, 512));
    pixels
}

/// The width, height and pixels of an RGBA PNG.
fn decode_any(png: &[u8]) -> ((usize, usize), Vec<[u8; 4]>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().expect("a PNG");
    let mut pixels = vec![[0; 4]; (reader.info().width * reader.info().height) as usize];
    let frame = reader.next_frame(pixels.as_flattened_mut()).expect("a whole PNG");
    assert_eq!(frame.color_type, png::ColorType::Rgba);
    ((frame.width as usize, frame.height as usize), pixels)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// One key of each object in a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    items(list).iter().map(|item| &item[key]).collect()
}

/// The digest of a part that `inspect --voxels` listed, as the conformance files define it.
fn digest(part: &Value) -> String {
    let line =
        |voxel: &Value| format!("{} {} {} {}\n", voxel[0], voxel[1], voxel[2], voxel[3].as_str().expect("a colour"));
    Sha256::digest(items(&part["voxels"]).iter().map(line).collect::<String>())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// JSON with every number as a real, since `1` and `1.0` mean the same to its readers.
fn with_reals(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(list) => list.iter().map(with_reals).collect(),
        Value::Object(keys) => keys.iter().map(|(key, value)| (key.clone(), with_reals(value))).collect(),
        other => other.clone(),
    }
}
