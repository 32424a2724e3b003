//! The language server, over its standard input and output.

use std::io::{BufRead, Write};

use serde_json::{Value, json};

use super::{Running, Sandbox, column, items};

const LIBRARY: &str = "// The hull's paint.\nexport let steel = #5c6670\nlet private = 1\n\
export component wheel(r=3, tread=smooth choices=[smooth, ribbed]) {\n  fill-sphere center=(r, r, r) r=r color=steel\n}\n";

const SCRIPT: &str = "import \"./lib.vxs\" as lib\nlet größe = 2 * 3\ndefine-part hull {\n  \
for i in 0..2 { fill-box at=(i, 0, 0) size=(größe, 1, 1) color=lib.steel }\n  use lib.wheel r=größe\n}\n\
define-joint \"🙂\" part=hull axis=y pivot=(größe, 0, 0)\n";

struct Editor {
    sandbox: Sandbox,
    server: Running,
    version: i32,
    text: String,
}

fn read_message(out: &mut dyn BufRead) -> Option<String> {
    let mut header = String::new();
    (0..2).try_for_each(|_| out.read_line(&mut header).ok().map(drop))?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    out.read_exact(&mut body).ok().and_then(|()| String::from_utf8(body).ok())
}

impl Editor {
    fn open(text: &str) -> Self {
        let sandbox = Sandbox::empty();
        sandbox.write("my models/lib.vxs", LIBRARY);
        let mut command = sandbox.command("vxs lsp");
        command.env("XDG_CACHE_HOME", sandbox.path("cache"));
        let mut editor = Self { server: Running::start(command, read_message), sandbox, version: 0, text: text.into() };
        assert_eq!(
            editor.ask("initialize", json!({ "capabilities": {} }))["result"]["capabilities"]["hoverProvider"],
            true
        );
        editor.tell("initialized", json!({}));
        editor.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": editor.uri("main"), "languageId": "vxs", "version": 0, "text": text } }),
        );
        editor
    }

    fn uri(&self, stem: &str) -> String {
        let folder = dunce::canonicalize(self.sandbox.path("my models")).expect("a folder");
        url::Url::from_file_path(folder.join(format!("{stem}.vxs"))).expect("an absolute path").into()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        let input = self.server.child.stdin.as_mut().expect("a pipe");
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).expect("it reads its input");
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        std::iter::repeat_with(|| self.server.next()).find(|message| message["id"] == 1).expect("an answer")
    }

    fn change(&mut self, change: Value) {
        self.version += 1;
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri("main"), "version": self.version }, "contentChanges": [change] }),
        );
    }

    fn set_text(&mut self, text: &str) {
        self.text = text.into();
        self.change(json!({ "text": text }));
    }

    fn diagnostics(&self) -> Value {
        let is_current = |params: &Value| params["uri"] == self.uri("main") && params["version"] == self.version;
        std::iter::repeat_with(|| self.server.next()["params"].take()).find(is_current).expect("diagnostics")["diagnostics"].take()
    }

    /// Sends a request with the cursor just past the first occurrence of `after`.
    fn at(&mut self, method: &str, after: &str, mut params: Value) -> Value {
        let before = &self.text[..self.text.find(after).expect(after) + after.len()];
        let character = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
        params["position"] = json!({ "line": before.matches('\n').count(), "character": character });
        params["textDocument"] = json!({ "uri": self.uri("main") });
        let mut answer = self.ask(&format!("textDocument/{method}"), params);
        answer.get_mut("error").map(Value::take).unwrap_or_else(|| answer["result"].take())
    }
}

fn range([line, from, to]: [u32; 3]) -> Value {
    json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } })
}

#[test]
fn errors_and_lints_come_as_you_type_with_their_fixes() {
    let mut editor = Editor::open("let s = \"🙂é\" + oops\nfill-box at=(1, 2\nfil-box x=1\n");
    let found = editor.diagnostics();
    assert_eq!(column(&found, "code"), ["undefined-name", "unclosed-bracket", "unknown-statement"]);
    assert_eq!(found[0]["range"], range([0, 16, 20]));
    editor.change(json!({ "range": range([0, 16, 20]), "text": "\"\"" }));
    assert_eq!(items(&editor.diagnostics()).len(), 2);
    let actions = |editor: &mut Editor, line, found| {
        editor.at("codeAction", "", json!({ "range": range([line, 0, 0]), "context": { "diagnostics": found } }))
    };
    let edits = |editor: &Editor, action: &Value| action["edit"]["changes"][editor.uri("main")].clone();
    let fixes = actions(&mut editor, 2, json!([]));
    assert_eq!(edits(&editor, &fixes[0]), json!([{ "range": range([2, 0, 7]), "newText": "fill-box" }]));
    editor.set_text("define-part hull\ndefine-part arm parent=hul\n");
    let fixes = actions(&mut editor, 1, json!([]));
    assert_eq!(edits(&editor, &fixes[0]), json!([{ "range": range([1, 23, 26]), "newText": "hull" }]));

    editor.set_text("fill-box at=(0, 0, 0) size=(5, 5, 5) color=#ffffff\nset-voxel at=(9, 9, 9) color=#000000");
    let found = editor.diagnostics();
    assert_eq!(
        json!([found[0]["code"], found[0]["severity"], found[0]["range"]["start"]["line"]]),
        json!(["floating-voxels", 2, 1])
    );
    let fixes = actions(&mut editor, 1, found);
    assert_eq!(edits(&editor, &fixes[0])[0]["newText"], "\nallow floating-voxels\n");
}

#[test]
fn an_unsaved_import_counts_and_its_fault_shows_at_the_import() {
    let mut editor = Editor::open("\nimport \"./lib.vxs\" as lib\nset-voxel at=(0, 0, 0) color=lib.steel\n");
    assert_eq!(editor.diagnostics(), json!([]));
    editor.tell("textDocument/didOpen", json!({ "textDocument": { "uri": editor.uri("lib"), "languageId": "vxs", "version": 7, "text": "export let steel = oops" } }));
    let found = editor.diagnostics();
    assert_eq!(
        json!([found[0]["range"]["start"]["line"], found[0]["relatedInformation"][0]["location"]]),
        json!([1, { "uri": editor.uri("lib"), "range": range([0, 19, 23]) }])
    );
}

#[test]
fn completion_knows_verbs_fields_choices_and_names() {
    let mut editor = Editor::open(SCRIPT);
    for (typed, offered, withheld) in [
        ("fill-", "fill-cylinder", "größe"),
        ("fill-box at=(1, 2, 3) ", "size", "at"),
        ("fill-cylinder axis=", "z", "größe"),
        ("fill-box at=(1, gr", "größe", "i"),
        ("for j in 0..3 {\n  fill-box at=(", "j", "i"),
        ("fill-box color=light", "lighten", "fill-box"),
        ("fill-box color=lib.", "steel", "private"),
        ("fill-box part=", "hull", "größe"),
        ("add-keyframe joint=", "🙂", "hull"),
        ("let b = bounds(\"", "hull", "größe"),
        ("use lib.", "wheel", "steel"),
        ("use lib.wheel r=2 ", "tread", "r"),
        ("use lib.wheel tread=", "ribbed", "größe"),
        ("allow ", "floating-voxels", "name"),
        ("import \"std/", "std/creature", "größe"),
    ] {
        editor.set_text(&format!("{SCRIPT}// …\n{typed}"));
        let offers = editor.at("completion", &format!("…\n{typed}"), json!({}));
        let labels = column(&offers, "label");
        assert!(labels.contains(&&json!(offered)) && !labels.contains(&&json!(withheld)), "{typed}: {labels:?}");
    }
    editor.set_text("fill-");
    assert_eq!(editor.at("completion", "fill-", json!({}))[0]["textEdit"]["range"], range([0, 0, 5]));
}

#[test]
fn hover_gives_docs_and_values_and_definitions_cross_imports() {
    let mut editor = Editor::open(&format!(
        "{SCRIPT}import \"std/colors\" as colors\nlet c = mix(colors.brass, #000000, 1%)\nbroken (("
    ));
    for (after, phrase) in [
        ("size=(gr", "größe = 6"),
        ("at=(i", "i = 0, then 1"),
        ("lib.st", "The hull's paint."),
        ("fill-b", "lowest corner"),
        ("ax", "x, y, z"),
        ("mi", "mix(a, b"),
    ] {
        let hover = editor.at("hover", after, json!({}));
        assert!(hover["contents"]["value"].as_str().is_some_and(|text| text.contains(phrase)), "{after}: {hover}");
    }
    for (after, file, place) in [
        ("lib.st", "lib", [1, 11, 16]),
        ("wheel r", "lib", [3, 23, 24]),
        ("pivot=(g", "main", [1, 4, 9]),
        ("part=h", "main", [2, 12, 16]),
    ] {
        assert_eq!(
            editor.at("definition", after, json!({})),
            json!({ "uri": editor.uri(file), "range": range(place) }),
            "{after}"
        );
    }
    let built_in = editor.at("definition", "colors.br", json!({}));
    let text =
        std::fs::read_to_string(url::Url::parse(built_in["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap())
            .unwrap();
    assert!(
        text.lines()
            .nth(built_in["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .starts_with("export let brass")
    );
}

#[test]
fn rename_reaches_every_importer_and_refuses_to_change_the_meaning() {
    let mut editor = Editor::open(SCRIPT);
    editor.sandbox.write("my models/other.vxs", "import \"./lib.vxs\" as l\nlet steel = l.steel");
    let ranges = |editor: &Editor, edit: &Value, file| json!(column(&edit["changes"][editor.uri(file)], "range"));
    let edit = editor.at("rename", "lib.st", json!({ "newName": "iron" }));
    let expected =
        [json!([range([3, 69, 74])]), json!([range([1, 11, 16]), range([4, 41, 46])]), json!([range([1, 14, 19])])];
    assert_eq!(["main", "lib", "other"].map(|file| ranges(&editor, &edit, file)), expected);
    let edit = editor.at("rename", "part=h", json!({ "newName": "body" }));
    assert_eq!(ranges(&editor, &edit, "main"), json!([range([2, 12, 16]), range([6, 23, 27])]));
    assert_eq!(
        items(&editor.at("references", "let gr", json!({ "context": { "includeDeclaration": false } }))).len(),
        3
    );
    for (name, reason) in [("i", "means something else"), ("a b", "cannot be a name")] {
        assert!(
            editor.at("rename", "let gr", json!({ "newName": name }))["message"].to_string().contains(reason),
            "{name}"
        );
    }
    let mut editor = Editor::open("let label = \"deck\"\ndefine-part hull\n");
    assert!(editor.at("rename", "let la", json!({ "newName": "hull" }))["message"].to_string().contains("would break"));
}

#[test]
fn outline_formatting_colours_and_a_clean_exit() {
    let mut editor = Editor::open("define-part a {\r\ndefine-joint  \"🙂\" axis=x\r\nlet é = #FF0000\r\n}");
    let outline = editor.at("documentSymbol", "", json!({}));
    assert_eq!(json!([outline[0]["name"], column(&outline[0]["children"], "name")]), json!(["a", ["🙂", "é"]]));
    let edits = editor.at("formatting", "", json!({ "options": { "tabSize": 8, "insertSpaces": false } }));
    assert_eq!(edits[0]["newText"], "define-part a {\r\n  define-joint \"🙂\" axis=x\r\n  let é = #ff0000\r\n}\r\n");
    let red = json!({ "red": 1.0, "green": 0.0, "blue": 0.0, "alpha": 1.0 });
    assert_eq!(editor.at("documentColor", "", json!({})), json!([{ "range": range([2, 8, 15]), "color": red }]));
    assert_eq!(
        editor.at("colorPresentation", "", json!({ "color": red, "range": range([2, 8, 15]) }))[0]["label"],
        "#ff0000"
    );
    assert_eq!(
        [editor.ask("nonsense", json!({})), editor.ask("textDocument/hover", json!({}))]
            .map(|answer| answer["error"]["code"].clone()),
        [-32601, -32602]
    );
    editor.ask("shutdown", Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.child.wait().unwrap().success());
}

#[test]
fn no_place_in_a_half_typed_script_stops_the_server() {
    let mut editor = Editor::open("");
    for (end, _) in SCRIPT.char_indices().step_by(3) {
        editor.set_text(&SCRIPT[..end]);
        for method in ["completion", "hover", "definition", "documentSymbol"] {
            assert!(editor.at(method, &SCRIPT[..end], json!({})).get("code").is_none());
        }
    }
    let far = json!({ "textDocument": { "uri": editor.uri("main") }, "position": { "line": 99, "character": 4_000_000_000u32 } });
    assert!(editor.ask("textDocument/completion", far)["result"].is_array());
}
