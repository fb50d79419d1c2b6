//! Types each example, a character at a time. A panic in the server fails the request or leaves an entry in the log.
//!
//! Every key is a change of its own. Since each check evaluates the library, the test waits for one, and tries every
//! feature, after one key in `ISAKIT_TEST_KEYS`.

use serde_json::json;

use super::editor::Editor;

const METHODS: [&str; 8] = [
    "completion",
    "signatureHelp",
    "hover",
    "definition",
    "references",
    "codeAction",
    "documentSymbol",
    "semanticTokens/full",
];

#[test]
fn every_example_can_be_typed() {
    let keys: usize = std::env::var("ISAKIT_TEST_KEYS").map_or(60, |keys| keys.parse().unwrap());
    let (mut editor, mut random) = (Editor::new(), fastrand::Rng::with_seed(24));
    let examples = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/defs/examples/*/*.isa")).unwrap();
    let examples: Vec<_> = examples.map(|path| std::fs::read_to_string(path.unwrap()).unwrap()).collect();
    assert!(examples.len() >= 7);
    for text in examples {
        for (at, key) in text.char_indices() {
            editor.show("typed.isa", &text[..at + key.len_utf8()]);
            if random.usize(..keys) == 0 {
                for method in METHODS {
                    editor.ask(method, json!({ "context": { "includeDeclaration": true, "diagnostics": [] } }));
                }
            }
        }
        assert_eq!(editor.diagnostics("typed.isa"), [""; 0]);
    }
}
