//! `view` and `build --watch`. The page itself is driven by `.ci/check-viewer.js`.

use std::io::{BufRead, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Running, Sandbox};

const SCRIPT: &str =
    "import \"lib/n.vxs\" as lib\nparam h = 1 min=1 max=4\nfill-box at=(0, 0, 0) size=(lib.n, h, 1) color=#ffffff\n";

struct Viewer {
    address: String,
    live: Value,
    _server: Running,
}

pub(super) fn start(sandbox: &Sandbox, call: &str) -> Running {
    Running::start(sandbox.command(&format!("{call} --json")), |out| out.lines().next()?.ok())
}

impl Viewer {
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let server = start(sandbox, &format!("vxs view {flags} --port 0"));
        let said = server.next();
        let address =
            said["url"].as_str().and_then(|url| url.strip_prefix("http://127.0.0.1:")).expect("a loopback URL");
        Self {
            address: format!("127.0.0.1:{}", address.trim_end_matches('/')),
            live: said["live"].clone(),
            _server: server,
        }
    }

    /// Sends an HTTP request, and returns the response's status and body.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.address).expect("it listens");
        let mut reply = Vec::new();
        let request = format!(
            "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_end(&mut reply)).expect("it answers");
        let start = reply.windows(4).position(|end| end == b"\r\n\r\n").expect("headers") + 4;
        (String::from_utf8_lossy(&reply[9..12]).parse().expect("a status"), reply.split_off(start))
    }

    fn ask(&self, line: &str, body: &str) -> (u16, Vec<u8>) {
        self.send(line, &format!("Host: {}", self.address), body)
    }

    /// Polls the viewer until its state passes `test`. Fails on the third poll that brings no change.
    #[track_caller]
    fn until(&self, test: impl Fn(&Value) -> bool) -> Value {
        let mut state = Value::Null;
        let mut idle = 0;
        while state.is_null() || !test(&state) {
            let next: Value =
                serde_json::from_slice(&self.ask(&format!("GET /state?after={}", state["version"]), "").1)
                    .expect("JSON");
            idle += i32::from(next["version"] == state["version"]);
            assert!(idle < 3, "{next}");
            state = next;
        }
        state
    }

    #[track_caller]
    fn until_count(&self, count: u64) -> Value {
        self.until(|state| state["scene"]["parts"][0]["voxelCount"] == count && state["diagnostics"] == json!([]))
    }
}

#[test]
fn the_viewer_follows_every_way_of_saving() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", SCRIPT);
    let viewer = Viewer::start(&sandbox, "a.vxs");
    viewer.until(|state| state["diagnostics"][0]["code"] == "bad-import" && state["scene"].is_null());
    sandbox.write("lib/n.vxs", "export let n = 2");
    viewer.until_count(2);
    sandbox.write("lib/n.vxs", "export let n = 3");
    viewer.until_count(3);
    sandbox.write("new", "export let n = 4");
    std::fs::rename(sandbox.path("new"), sandbox.path("lib/n.vxs")).unwrap();
    viewer.until_count(4);
    std::fs::remove_file(sandbox.path("a.vxs")).unwrap();
    assert_eq!(viewer.until(|state| state["diagnostics"][0]["code"] == "io")["scene"]["parts"][0]["voxelCount"], 4);
    sandbox.write("a.vxs", SCRIPT.replace("h, 1)", "h, 2)"));
    assert_eq!(
        viewer.until_count(8)["params"],
        json!([{ "name": "h", "value": "1", "min": "1", "max": "4", "choices": [], "hasDecimalPoint": false }])
    );
    viewer.ask("POST /params", r#"{"h": "3"}"#);
    viewer.until_count(24);
    sandbox.write("a.vxs", SCRIPT.replace("max=4", "max=2"));
    viewer.until_count(4);
}

#[test]
fn the_server_answers_only_its_own_page_and_serves_no_file() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "set-voxel at=(0, 0, 0) color=#ffffff");
    let viewer = Viewer::start(&sandbox, "a.vxs");
    assert_eq!(viewer.send("GET /", "Host: localhost:1", "").0, 200);
    for headers in [
        "Host: example.test",
        "Host: localhost.example.test:80",
        "Accept: */*",
        "Host: localhost\r\nOrigin: http://example.test",
    ] {
        assert_eq!(
            ["GET /", "GET /state", "POST /params"].map(|line| viewer.send(line, headers, "").0),
            [403; 3],
            "{headers}"
        );
    }
    assert_eq!(
        ["GET /a.vxs", "GET /../a.vxs", "GET /frame?index=0", "POST /params"].map(|line| viewer.ask(line, "").0),
        [404, 404, 404, 400]
    );
    sandbox.refuses(&format!("vxs view a.vxs --port {}", viewer.address.rsplit(':').next().unwrap()), 1, "io");
    sandbox.refuses("vxs view absent.vxs", 1, "io");
    sandbox.refuses("vxs view a.vxs --live", 2, "usage");
}

#[test]
fn live_frames_need_the_token() {
    let sandbox = Sandbox::empty();
    let viewer = Viewer::start(&sandbox, "rig.vxs --live 127.0.0.1:0 --token right");
    for (token, part) in [("wrong", "hull"), ("right", "arm")] {
        let recorder = Sandbox::with_rig(&format!(r#", "live": {{"endpoint": {}, "token": "{token}"}}"#, viewer.live));
        recorder.ok(&format!("voxel-anim render --component {part}"));
        sandbox.write("sent.png", recorder.bytes(&format!("parts/{part}.png")));
    }
    let frames = viewer.until(|state| state["frames"]["1"]["operationCount"] == 1)["frames"].take();
    assert!(frames.get("0").is_none() && viewer.ask("GET /frame?index=1", "") == (200, sandbox.bytes("sent.png")));
}

#[test]
fn an_exported_page_holds_its_model_as_text() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "set-voxel at=(0, 0, 0) color=#ffffff\nwarn text=\"</script><!-- \\\"STATE\\\"\"");
    sandbox.ok("vxs export a.vxs --out a.html");
    let page = sandbox.text("a.html");
    let state: Value =
        serde_json::from_str(page.split("id=\"state\">").nth(1).unwrap().split('<').next().unwrap()).unwrap();
    assert_eq!(state["diagnostics"][0]["message"], "</script><!-- \"STATE\"");
    assert!(!page.contains("://") && !page.contains(sandbox.path("").to_str().unwrap()));
    sandbox.refuses("vxs export a.vxs --out a.html --time 1", 2, "usage");
}

#[test]
fn a_watching_build_makes_again_only_what_has_changed() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", SCRIPT);
    sandbox.write("b.vxs", "set-voxel at=(0, 0, 0) color=#ffffff");
    sandbox.write("lib/n.vxs", "export let n = oops");
    let build = start(&sandbox, "vxs build a.vxs b.vxs --watch --renderer cpu");
    assert_eq!(build.next()["ok"], false);
    sandbox.write("lib/n.vxs", "export let n = 5");
    let mended = std::iter::repeat_with(|| build.next()).find(|answer| answer["ok"] == true).unwrap();
    assert_eq!(
        json!([super::column(&mended["models"], "script"), mended["models"][0]["voxelCount"]]),
        json!([["a.vxs"], 5])
    );
}
