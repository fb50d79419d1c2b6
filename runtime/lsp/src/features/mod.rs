//! What the server does for an editor, a file for each job.

pub mod actions;
pub mod completion;
mod declarations;
pub mod diagnostics;
pub mod highlight;
pub mod hover;
pub mod navigation;
pub mod signature;
pub mod symbols;

use lsp_types as lsp;

pub fn capabilities() -> lsp::InitializeResult {
    let characters = |text: &str| Some(text.chars().map(String::from).collect());
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        // Checking takes far longer than sending a file, and with whole files the two sides cannot drift apart.
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = lsp::CompletionOptions { trigger_characters: characters("$!\"/."), ..Default::default() };
    let signature = lsp::SignatureHelpOptions { trigger_characters: characters("<(,"), ..Default::default() };
    let tokens =
        lsp::SemanticTokensOptions { legend: highlight::legend(), full: Some(true.into()), ..Default::default() };
    let capabilities = lsp::ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        signature_help_provider: Some(signature),
        semantic_tokens_provider: Some(tokens.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        code_action_provider: Some(true.into()),
        ..Default::default()
    };
    let server = lsp::ServerInfo { name: "isakit".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
    lsp::InitializeResult { capabilities, server_info: Some(server) }
}
