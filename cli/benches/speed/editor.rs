//! The language server and the viewer, as an editor and a browser meet them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::measure::time;
use super::{Bench, example, recorded};

/// Each round types a letter and asks for completions, while the server is still checking the previous edit.
pub(crate) fn completion(bench: &Bench) {
    let mut server = bench.vxs("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    let mut input = server.stdin.take().expect("a pipe");
    let mut output = BufReader::new(server.stdout.take().expect("a pipe"));
    let mut send = |method: &str, params: Value, is_request: bool| {
        let message = if is_request {
            Message::from(Request::new(1.into(), method.into(), params))
        } else {
            Notification::new(method.into(), params).into()
        };
        message.write(&mut input).expect("it reads");
        while is_request && !matches!(Message::read(&mut output).expect("an answer"), Some(Message::Response(_))) {}
    };
    let names: String = (0..500).map(|i| format!("let size_{i} = ({i} + 1) * 2\n")).collect();
    let text = format!("import \"std/creature\" as creature\n{names}{}fill-box size=(si", recorded(1498));
    let uri = "untitled:long.vxs";
    send("initialize", json!({ "capabilities": {} }), true);
    send(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": uri, "languageId": "vxs", "version": 0, "text": text } }),
        false,
    );
    let millis = time(51, || {
        send(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": uri, "version": 1 }, "contentChanges": [{ "text": text }] }),
            false,
        );
        send(
            "textDocument/completion",
            json!({ "textDocument": { "uri": uri }, "position": { "line": 1999, "character": 17 } }),
            true,
        );
    });
    println!("completion in 2,000 lines, after an edit: {millis:.1} ms");
    server.kill().and_then(|()| server.wait()).expect("it ends");
}

pub(crate) fn viewer(bench: &Bench) {
    let text = std::fs::read_to_string(example("tank")).expect("an example");
    bench.write("viewed.vxs", &text);
    let mut server = bench.vxs("view viewed.vxs --port 0").stdout(Stdio::piped()).spawn().expect("it starts");
    let said =
        BufReader::new(server.stdout.take().expect("a pipe")).lines().next().and_then(Result::ok).expect("a URL");
    let address = said.split('/').nth(2).expect("an address");
    let mut state = Value::Null;
    let mut edit = 0;
    let millis = time(21, || {
        edit += 1;
        bench.write("viewed.vxs", format!("{text}define-part part{edit}\n"));
        let is_new = |part: &Value| part["name"] == format!("part{edit}");
        while !state["scene"]["parts"].as_array().is_some_and(|parts| parts.iter().any(is_new)) {
            let mut stream = TcpStream::connect(address).expect("it listens");
            let mut reply = String::new();
            let request = format!("GET /state?after={} HTTP/1.0\r\nHost: {address}\r\n\r\n", state["version"]);
            stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut reply)).expect("it answers");
            state = serde_json::from_str(reply.split("\r\n\r\n").nth(1).unwrap_or_default()).expect("JSON");
        }
    });
    println!("from saving the tank to the page having it: {millis:.0} ms");
    server.kill().and_then(|()| server.wait()).expect("it ends");
}
