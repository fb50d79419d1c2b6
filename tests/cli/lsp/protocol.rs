//! The life cycle, and messages that are wrong. The error codes are those of the specification.

use serde_json::json;

use super::connection::Connection;
use super::editor::Editor;
use crate::sandbox::{ISAKIT, Sandbox};

#[test]
fn a_bad_message_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::new();
    assert_eq!(editor.edit("def X : Nothing;").diagnostics("mine.isa").len(), 1);
    let (document, origin) = (json!({ "uri": editor.uri("mine.isa") }), json!({ "line": 0, "character": 0 }));
    let connection = &mut editor.connection;
    for (method, params, code) in [
        ("textDocument/nothing", json!({}), -32601),
        ("textDocument/hover", json!(7), -32602),
        ("textDocument/hover", json!({ "textDocument": document, "position": { "line": -1, "character": 0 } }), -32602),
        ("textDocument/hover", json!({ "textDocument": { "uri": "file:///closed.isa" }, "position": origin }), -32602),
        ("initialize", json!({ "capabilities": {} }), -32600),
    ] {
        assert_eq!(connection.request(method, params)["error"]["code"], code, "{method}");
    }
    for body in ["{ not JSON", "[]", "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":5}"] {
        connection.send(body);
        assert_eq!(connection.receive()["error"]["code"], -32700, "{body}");
    }
    for header in ["Content-Length: 99999999999999\r\n\r\n", "Content-Type: text\r\n\r\n"] {
        connection.write(header.as_bytes());
        assert_eq!(connection.receive()["error"]["code"], -32700, "{header}");
    }
    connection.notify("textDocument/didChange", json!({ "textDocument": 7 }));
    assert_eq!(connection.receive()["method"], "window/logMessage");
    for (line, character) in [(1, u32::MAX), (u32::MAX, 0)] {
        let params = json!({ "textDocument": document, "position": { "line": line, "character": character } });
        assert!(connection.request("textDocument/completion", params)["result"].is_array());
    }
    assert_eq!(editor.edit("").diagnostics("mine.isa").len(), 0);
}

#[test]
fn a_change_may_give_a_range() {
    let mut editor = Editor::new();
    assert_eq!(editor.edit("/*😀*/ def X : Stat<8>;").diagnostics("mine.isa").len(), 1);
    let (end, document) =
        (json!({ "line": 1, "character": 19 }), json!({ "uri": editor.uri("mine.isa"), "version": 9 }));
    let change = json!({ "range": { "start": end, "end": end }, "text": "e" });
    editor.connection.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    let published = &editor.connection.receive()["params"];
    assert_eq!([&published["version"], &published["diagnostics"]], [&json!(9), &json!([])]);
}

#[test]
fn the_status_says_whether_shutdown_came_first() {
    let sandbox = Sandbox::new();
    for (is_orderly, status) in [(true, 0), (false, 1)] {
        let mut connection = Connection::new(&mut sandbox.command(ISAKIT, &["lsp", "--stdio"]));
        assert_eq!(connection.request("shutdown", json!(null))["error"]["code"], -32002);
        assert_eq!(
            connection.request("initialize", json!({ "capabilities": {} }))["result"]["serverInfo"]["name"],
            "isakit"
        );
        if is_orderly {
            assert!(connection.request("shutdown", json!(null))["error"].is_null());
            assert_eq!(connection.request("textDocument/hover", json!({}))["error"]["code"], -32600);
        }
        connection.notify("exit", json!(null));
        assert_eq!(connection.server.wait().unwrap().code(), Some(status));
    }
    sandbox.fed(&["lsp"], "").failed();
}
