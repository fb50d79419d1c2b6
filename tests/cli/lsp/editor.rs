//! An editor for the tests. In the text that it is given, `‸` marks the cursor.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::connection::Connection;
use crate::sandbox::{ISAKIT, Sandbox};

pub const BASE: &str = "include \"riscv/rv32i.isa\"\n";

pub struct Editor {
    pub sandbox: Sandbox,
    pub connection: Connection,
    /// By URI.
    texts: BTreeMap<String, String>,
    published: BTreeMap<String, Vec<Value>>,
    version: u64,
    /// The URI of the file that was last shown, and the cursor's offset in it.
    current: String,
    cursor: usize,
}

impl Editor {
    pub fn new() -> Self {
        Self::with(Sandbox::new(), &[])
    }

    pub fn with(sandbox: Sandbox, options: &[&str]) -> Self {
        let mut connection = Connection::new(sandbox.command(ISAKIT, &["lsp"]).args(options));
        connection.request("initialize", json!({ "capabilities": {} }));
        connection.notify("initialized", json!({}));
        let (texts, published, current) = Default::default();
        Self { sandbox, connection, texts, published, version: 0, current, cursor: 0 }
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        let path = self.sandbox.path(name).display().to_string().replace(' ', "%20").replace('é', "%C3%A9");
        if name.contains(':') { name.to_owned() } else { format!("file://{path}") }
    }

    /// Opens a file with this text, or changes it. Nothing is saved.
    pub fn show(&mut self, name: &str, marked: &str) -> &mut Self {
        let (uri, text) = (self.uri(name), marked.replace('‸', ""));
        (self.version, self.cursor) = (self.version + 1, marked.find('‸').unwrap_or(text.len()));
        if self.texts.insert(uri.clone(), text.clone()).is_some() {
            let document = json!({ "uri": uri, "version": self.version });
            let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            self.connection.notify("textDocument/didChange", params);
        } else {
            let item = json!({ "uri": uri, "languageId": "isakit", "version": self.version, "text": text });
            self.connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
        }
        self.current = uri;
        self
    }

    /// Shows `mine.isa`, with this text after RV32I.
    pub fn edit(&mut self, marked: &str) -> &mut Self {
        self.show("mine.isa", &format!("{BASE}{marked}"))
    }

    /// Puts the cursor where `marked` has it, in the first place that has that text.
    pub fn go(&mut self, marked: &str) -> &mut Self {
        let start = self.text().find(&marked.replace('‸', "")).unwrap_or_else(|| panic!("no `{marked}`"));
        self.cursor = start + marked.find('‸').unwrap();
        self
    }

    pub fn save(&mut self, name: &str) {
        let uri = self.uri(name);
        self.sandbox.write(name, &self.texts[&uri]);
        self.connection.notify("textDocument/didSave", json!({ "textDocument": { "uri": uri } }));
    }

    pub fn close(&mut self, name: &str) {
        let uri = self.uri(name);
        self.texts.remove(&uri);
        self.connection.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    pub fn text(&self) -> &str {
        &self.texts[&self.current]
    }

    /// The result of a request about the cursor, which must succeed.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        let before = &self.text()[..self.cursor];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        params["textDocument"] = json!({ "uri": self.current });
        params["range"] = json!({ "start": position, "end": position });
        params["position"] = position;
        let mut response = self.connection.request(&format!("textDocument/{method}"), params);
        assert!(response["error"].is_null(), "{method}: {response}\n{}", self.text());
        self.read_notices();
        response["result"].take()
    }

    fn read_notices(&mut self) {
        for mut notice in std::mem::take(&mut self.connection.notices) {
            assert_eq!(notice["method"], "textDocument/publishDiagnostics", "{notice}\n{}", self.text());
            let list = serde_json::from_value(notice["params"]["diagnostics"].take()).unwrap();
            self.published.insert(notice["params"]["uri"].as_str().unwrap().to_owned(), list);
        }
    }

    /// Each diagnostic of a file, as `TEXT AT ITS RANGE: MESSAGE`, once all changes have been checked.
    pub fn diagnostics(&mut self, name: &str) -> Vec<String> {
        self.connection.request("textDocument/documentSymbol", json!({ "textDocument": { "uri": self.current } }));
        self.read_notices();
        let uri = self.uri(name);
        let shown = |it: &Value| format!("{}: {}", self.at(&uri, &it["range"]), it["message"].as_str().unwrap());
        self.published.get(&uri).into_iter().flatten().map(shown).collect()
    }

    /// The same, once they are as `is_wanted` has them.
    pub fn await_diagnostics(&mut self, name: &str, is_wanted: impl Fn(&[String]) -> bool) -> Vec<String> {
        while !is_wanted(&self.diagnostics(name)) {
            let notice = self.connection.receive();
            self.connection.notices.push(notice);
        }
        self.diagnostics(name)
    }

    pub fn content(&self, uri: &str) -> String {
        let path = uri.trim_start_matches("file://").replace("%20", " ").replace("%C3%A9", "é");
        self.texts.get(uri).cloned().unwrap_or_else(|| std::fs::read_to_string(path).unwrap())
    }

    /// The text at a range.
    pub fn at(&self, uri: &str, range: &Value) -> String {
        let text = self.content(uri);
        text[bytes(&text, range)].to_owned()
    }

    /// Each location as `FILE: LINE`, with `«»` around its range.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let uri = location["uri"].as_str().unwrap();
            let (text, name) = (self.content(uri), uri.rsplit('/').next().unwrap());
            let Range { start, end } = bytes(&text, &location["range"]);
            let (before, after) =
                (text[..start].rsplit('\n').next().unwrap(), text[end..].lines().next().unwrap_or(""));
            format!("{name}: {}«{}»{after}", before.trim_start(), &text[start..end])
        };
        locations.as_array().unwrap().iter().map(place).collect()
    }
}

pub fn bytes(text: &str, range: &Value) -> Range<usize> {
    let offset = |position: &Value| {
        let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + String::from_utf16(&text[start..].encode_utf16().take(character).collect::<Vec<_>>()).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}
