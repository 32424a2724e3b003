//! The words that belong to the language itself, with how each is written.

/// A statement with its own syntax, in place of `verb field=value …`.
pub(crate) struct Keyword {
    pub(crate) name: &'static str,
    pub(crate) form: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) example: &'static str,
}

pub(crate) static KEYWORDS: [Keyword; 12] = [
    Keyword {
        name: "vxs",
        form: "vxs 2",
        doc: "States the version of the language. A script without it is in the newest. One in an older version keeps its meaning.",
        example: "vxs 2",
    },
    Keyword {
        name: "let",
        form: "let NAME = EXPRESSION",
        doc: "Names a value, from here to the end of the block. A name is bound once in a scope.",
        example: "let steel = #5c6670",
    },
    Keyword {
        name: "param",
        form: "param NAME = DEFAULT min=… max=… whole=true choices=[…]",
        doc: "Names a value that `--set NAME=VALUE` can change, or a `use` of the script. All after the default may be left out. \
              Among choices, an unquoted word is taken literally.",
        example: "param wheels = 4 min=2 max=8 whole=true\nparam roof = flat choices=[flat, pitched]",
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
        doc: "Supplies default fields to the statements in a block, and in the components that it uses.",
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
              An imported file only declares things, and lies within the script's folder, its project or `--root`.",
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

pub(crate) fn keyword(name: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.name == name)
}
