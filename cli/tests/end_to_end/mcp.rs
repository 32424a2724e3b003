//! The MCP server, spoken to in plain JSON-RPC. CI also drives it with the official client.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Running, Sandbox, column, decode_any, items};

const CUBE: &str = "fill-box at=(0, 0, 0) size=(4, 4, 4) color=#ff0000\n";

struct Client {
    server: Running,
    last_id: u64,
}

impl Client {
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::start_in(sandbox, ".", flags)
    }

    fn start_in(sandbox: &Sandbox, folder: &str, flags: &str) -> Self {
        let read = |out: &mut dyn std::io::BufRead| {
            let mut line = String::new();
            out.read_line(&mut line).ok().filter(|&count| count > 0).map(|_| line)
        };
        let mut command = sandbox.command(&format!("vxs mcp {flags}"));
        command.current_dir(sandbox.path(folder));
        let mut client = Self { server: Running::start(command, read), last_id: 0 };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        assert!(client.ask("initialize", hello)["instructions"].to_string().contains("craft"));
        client.send(json!({ "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.child.stdin.as_mut().expect("a pipe"), "{message}").expect("it listens");
    }

    fn request(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params);
        let mut answer = self.server.next();
        assert_eq!(answer["id"], self.last_id);
        answer["result"].take()
    }

    /// The content of a call's result, and whether that is an error.
    fn call(&mut self, tool: &str, arguments: Value) -> (Vec<Value>, bool) {
        let result = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        (items(&result["content"]).into(), result["isError"] == true)
    }

    #[track_caller]
    fn text(&mut self, tool: &str, arguments: Value, wants_error: bool) -> String {
        let (content, is_error) = self.call(tool, arguments);
        let text = content.last().and_then(|last| last["text"].as_str()).expect("text").to_owned();
        assert_eq!(is_error, wants_error, "{text}");
        text
    }
}

#[test]
fn the_tools_are_few_and_every_listed_argument_is_a_flag() {
    let sandbox = Sandbox::empty();
    let mut client = Client::start(&sandbox, "");
    let list = client.ask("tools/list", json!({}));
    let names = ["append", "edit", "list", "undo", "check", "inspect", "render", "export", "docs"];
    assert_eq!(column(&list["tools"], "name"), names);
    assert!(list.to_string().len() < 8000, "{}", list.to_string().len());
    for tool in &items(&list["tools"])[4..8] {
        let help = client.text("docs", json!({ "topic": tool["name"] }), false);
        for name in tool["inputSchema"]["properties"].as_object().unwrap().keys().skip(1) {
            assert!(help.contains(&format!("--{name} ")), "{name}");
        }
    }
    assert!(client.text("docs", json!({ "search": "round radius" }), false).contains("docs craft"));
}

#[test]
fn a_model_is_built_revised_drawn_and_exported() {
    let sandbox = Sandbox::empty();
    let mut client = Client::start(&sandbox, "");
    let script = "models/-a.vxs";
    let refusal = client.text("append", json!({ "script": script, "text": format!("{CUBE}fil-box") }), true);
    assert!(refusal.contains("<stdin>:2:1") && !sandbox.path(script).exists(), "{refusal}");
    client.text("edit", json!({ "script": script, "action": "retry", "lines": 2, "text": "let a = 1" }), false);
    assert_eq!(sandbox.text(script), format!("vxs 2\n{CUBE}let a = 1\n"));
    for edit in [
        json!({ "action": "amend", "lines": "2", "fields": { "size": [2, 3, 4], "color": "#00ff00" } }),
        json!({ "action": "rename", "old": "a", "new": "b" }),
        json!({ "action": "insert", "lines": "3", "text": "set-voxel at=(9, 9, 9) color=#0000ff\n// gone" }),
        json!({ "action": "remove", "lines": "4" }),
        json!({ "action": "replace", "lines": "4", "text": "let c = 2" }),
    ] {
        let mut arguments = edit;
        arguments["script"] = script.into();
        client.text("edit", arguments, false);
    }
    client.text("undo", json!({ "script": script }), false);
    assert_eq!(client.text("list", json!({ "script": script, "lines": "4" }), false), "4  let b = 1");
    assert!(client.text("inspect", json!({ "script": script }), false).contains("25 voxels"));
    assert!(client.text("check", json!({ "script": script, "strict": true }), true).contains("models/-a.vxs:3:1"));

    let before = sandbox.contents();
    let (content, _) =
        client.call("render", json!({ "script": script, "size": 64, "view": "front", "renderer": "cpu" }));
    let (size, pixels) = decode_any(&BASE64_STANDARD.decode(content[0]["data"].as_str().unwrap()).unwrap());
    assert!(size == (64, 64) && content[0]["mimeType"] == "image/png" && pixels.iter().any(|pixel| pixel[1] > 128));
    let text = content[1]["text"].as_str().unwrap();
    assert!(text.contains("25 voxels") && text.contains("floating-voxels") && !text.contains("wrote"), "{text}");
    assert!(sandbox.contents() == before);
    client.text("export", json!({ "script": script, "out": "a.glb", "for": "godot" }), false);
    sandbox.ok(&format!("vxs export {script} --for godot --out same/a.glb"));
    assert!(sandbox.bytes("a.glb") == sandbox.bytes("same/a.glb"));
    for wrong in [json!({}), json!({ "script": script, "veiw": "top" }), json!({ "script": "none.vxs" })] {
        client.text("render", wrong, true);
    }
}

#[test]
fn a_recorders_script_keeps_its_derived_files_current() {
    let sandbox = Sandbox::with_rig("");
    let mut client = Client::start(&sandbox, "");
    client.text("append", json!({ "script": "./rig.vxs", "text": "define-part leg" }), false);
    assert_eq!(sandbox.json("rig.json")["parts"][2]["name"], "leg");
    assert_eq!(sandbox.ok("voxel-anim undo").out, "undid: define-part leg\n");
}

#[test]
fn calls_that_are_sent_together_take_effect_in_order() {
    let sandbox = Sandbox::empty();
    let mut client = Client::start(&sandbox, "");
    let lines =
        Vec::from_iter((0..8).map(|index| {
            format!("let a{} = {}\n", index + 1, if index == 0 { "0".into() } else { format!("a{index}") })
        }));
    for text in &lines {
        client.request("tools/call", json!({ "name": "append", "arguments": { "script": "a.vxs", "text": text } }));
    }
    lines.iter().for_each(|_| assert_eq!(client.server.next()["result"]["isError"], false));
    assert_eq!(sandbox.text("a.vxs"), format!("vxs 2\n{}", lines.concat()));
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_root_is_read_or_written() {
    let sandbox = Sandbox::empty();
    sandbox.write("secret.vxs", CUBE);
    sandbox.write("secret.txt", "kept");
    sandbox.write("root/a.vxs", format!("{CUBE}define-joint turn axis=y\n"));
    sandbox.write("root/.vxs-state/.gitignore", "*\n");
    for (link, target) in [
        ("up", ".."),
        ("b.vxs", "../secret.vxs"),
        ("c.vxs", "../new.vxs"),
        ("a.interface.json", "../secret.txt"),
        (".vxs-state/a.vxs.refused", "../secret.txt"),
        (".vxs-state/a.vxs.journal", "../secret.txt"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.path(&format!("root/{link}"))).unwrap();
    }
    let mut client = Client::start(&sandbox, "--root root");
    let whole = sandbox.path("secret.vxs").display().to_string();
    for script in ["../secret.vxs", "up/secret.vxs", "b.vxs", "c.vxs", "new/../../new.vxs", &whole] {
        assert!(client.text("list", json!({ "script": script }), true).contains("outside-root"));
        assert!(client.text("append", json!({ "script": script, "text": CUBE }), true).contains("outside-root"));
    }
    for (tool, arguments) in [
        ("export", json!({ "script": "a.vxs", "out": "../a.glb" })),
        ("export", json!({ "script": "a.vxs", "out": "a.glb" })),
        ("render", json!({ "script": "a.vxs", "out": "up/a.png" })),
        ("append", json!({ "script": "a.vxs", "text": "import \"../secret.vxs\"" })),
    ] {
        assert!(client.text(tool, arguments, true).contains("outside the root"));
    }
    for name in ["root", "depfile", "out=../a.png"] {
        client.text("render", json!({ "script": "a.vxs", name: ".." }), true);
    }
    assert!(client.text("append", json!({ "script": "a.vxs", "text": "let a = 1" }), false).contains("no-journal"));
    assert_eq!((sandbox.text("secret.vxs").as_str(), sandbox.text("secret.txt").as_str()), (CUBE, "kept"));
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn a_cancelled_call_stops_and_the_server_lives_on() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", CUBE);
    let mut client = Client::start(&sandbox, "");
    let endless = json!({ "script": "a.vxs", "style": "studio", "samples": 4096, "size": 2048 });
    client.request("tools/call", json!({ "name": "render", "arguments": endless }));
    // The picture's folder is there for as long as the work runs. The wait is bounded only so that a fault cannot hang.
    let wait_for = |count: usize| {
        let has_count = |_: &_| sandbox.path("").read_dir().unwrap().count() == count;
        assert!(
            (0..6000)
                .inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)))
                .any(|step| has_count(&step))
        );
    };
    wait_for(2);
    let id = client.last_id;
    assert!(client.text("check", json!({ "script": "a.vxs" }), false).contains("64 voxels"));
    client.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    wait_for(1);
    assert!(client.text("check", json!({ "script": "a.vxs" }), false).contains("64 voxels"));

    // The folder goes only once the command that draws into it has been killed.
    #[cfg(unix)]
    {
        client.request("tools/call", json!({ "name": "render", "arguments": endless }));
        wait_for(2);
        sandbox.ok(&format!("sh -c 'kill -TERM {}'", client.server.child.id()));
        assert!(client.server.child.wait().unwrap().success());
        wait_for(1);
    }
}

#[test]
fn an_argument_may_be_larger_than_a_command_line() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", format!("let note = \"\"\n{CUBE}"));
    let mut client = Client::start(&sandbox, "");
    let note = format!("\"{}\"", "x".repeat(200_000));
    client.text(
        "edit",
        json!({ "script": "a.vxs", "action": "amend", "lines": "1", "fields": { "note": note } }),
        false,
    );
    assert_eq!(sandbox.text("a.vxs"), format!("let note = {note}\n{CUBE}"));
    assert!(client.text("render", json!({ "script": "a.vxs", "out": "notes.md" }), true).contains("ends in .md"));
}

#[test]
fn arguments_may_be_empty_or_sent_as_strings() {
    let sandbox = Sandbox::empty();
    let mut client = Client::start(&sandbox, "");
    assert!(!client.ask("tools/list", json!({})).to_string().contains(r#"{"type":"object","description""#));
    sandbox.write(
        "a.vxs",
        format!("vxs 2\nparam n = 1\n{CUBE}fill-box at=(0, 4, 0) size=(n, 1, 1) color=#ff0000 // 12\n"),
    );
    for set in [json!({ "n": 3 }), json!(r#"{"n": 3}"#), json!(["n=3"]), json!(r#"["n=3"]"#)] {
        let arguments = json!({ "script": "a.vxs", "set": set, "part": "", "time": null, "at": "", "voxels": "false" });
        assert!(client.text("inspect", arguments, false).contains("67 voxels"));
    }
    for mut edit in [
        json!({ "action": "edit", "old": " // 12", "new": "", "lines": "", "fields": {}, "kind": null }),
        json!({ "old": "(4, 4, 4)", "new": "(4, 4, 2)" }),
        json!({ "action": "amend", "name": "n", "fields": r#"{"n": 2}"#, "old": "", "new": "" }),
    ] {
        edit["script"] = "a.vxs".into();
        client.text("edit", edit, false);
    }
    let expected = format!(
        "vxs 2\nparam n = 2\n{}fill-box at=(0, 4, 0) size=(n, 1, 1) color=#ff0000\n",
        CUBE.replace("4, 4, 4", "4, 4, 2")
    );
    assert_eq!(sandbox.text("a.vxs"), expected);
}

#[test]
fn a_picture_is_still_and_within_what_clients_take() {
    let sandbox = Sandbox::empty();
    let mut client = Client::start(&sandbox, "");
    sandbox.write(
        "a.vxs",
        format!("{CUBE}define-joint j axis=y\ndefine-animation a period-ms=1s {{ add-spin joints=[j] }}"),
    );
    let mut size = |mut arguments: Value| {
        (arguments["script"], arguments["renderer"]) = ("a.vxs".into(), "cpu".into());
        let (content, _) = client.call("render", arguments);
        assert_eq!(content[0]["mimeType"], "image/png", "{content:?}");
        decode_any(&BASE64_STANDARD.decode(content[0]["data"].as_str().unwrap()).unwrap()).0
    };
    assert_eq!(size(json!({ "size": "2048", "view": "top", "out": "big.png" })), (2000, 2000));
    assert_eq!(size(json!({ "size": 32, "out": "a.gif" })), (128, 64));
    assert_eq!(size(json!({ "size": 32, "turntable": true })), (128, 64));
    assert_eq!(size(json!({ "size": 32, "animation": "a" })), size(json!({ "size": 32, "filmstrip": 8 })));
    assert!(decode_any(&sandbox.bytes("big.png")).0 == (2048, 2048) && sandbox.bytes("a.gif").starts_with(b"GIF"));
}

#[test]
fn imports_reach_the_project_above_unless_a_root_is_given() {
    let sandbox = Sandbox::empty();
    sandbox.write("vxs.toml", "voxels-per-metre = 10\n");
    sandbox.write("palette.vxs", "export let oak = #a06030\n");
    sandbox
        .write("props/a.vxs", "import \"../palette.vxs\"\nfill-box at=(0, 0, 0) size=(1m, 1, 1) color=palette.oak\n");
    let mut client = Client::start_in(&sandbox, "props", "");
    assert!(client.text("check", json!({ "script": "a.vxs" }), false).contains("10 voxels"));
    client.text("append", json!({ "script": "../b.vxs", "text": "let a = 1" }), true);
    assert!(
        Client::start(&sandbox, "--root props")
            .text("check", json!({ "script": "a.vxs" }), true)
            .contains("outside-root")
    );
}
