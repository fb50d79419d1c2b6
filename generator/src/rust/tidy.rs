//! Lays out a module that codegen has built, and gives it the imports that it uses.

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};

use super::imports::Imports;

/// The parser drops plain comments, so they pass through it as doc comments with this mark.
const COMMENT_MARK: &str = "///¶";

/// A plain comment, to stand before an item, a statement or a match arm.
pub(super) fn comment(text: &str) -> String {
    format!("{COMMENT_MARK} {}\n", doc_text(text))
}

/// Text from the definitions, made harmless for a comment, between backticks.
pub(super) fn doc_text(text: &str) -> String {
    let harmless = |character: char| match character {
        '\t' => ' ',
        '`' => '\'',
        _ if character == ' ' || character.is_ascii_graphic() || character.is_alphanumeric() => character,
        _ => '?',
    };
    text.chars().map(harmless).collect()
}

pub(super) fn module(name: &str, doc: &str, rough: &str, imports: &Imports<'_>) -> String {
    let parts = || {
        let tokens = rough.parse::<TokenStream>()?;
        let uses = prettyplease::unparse(&syn::parse_file(&imports.lines(name, tokens.clone()))?);
        // A syntax tree is many times the size of its text, so each item's is dropped before the next is parsed.
        let items = |input: ParseStream<'_>| {
            std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse().map(item))).collect()
        };
        let items: Vec<String> = items.parse2(tokens)?;
        syn::Result::Ok([format!("//! {doc}\n"), uses].into_iter().chain(items))
    };
    // Text that does not parse is our bug. It goes out as it is, so that rustc shows where.
    let Ok(parts) = parts() else { return rough.to_owned() };
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn item(item: syn::Item) -> String {
    let is_impl = matches!(item, syn::Item::Impl(_));
    let text = prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items: vec![item] });
    let mut laid_out = String::with_capacity(text.len());
    let mut previous = "";
    for line in text.lines() {
        let ends_member = previous == "    }" || previous.starts_with("    type ");
        if is_impl && ends_member && line != "}" {
            laid_out.push('\n');
        }
        let code = line.trim_start();
        match code.strip_prefix(COMMENT_MARK) {
            Some(comment) => laid_out.extend([&line[..line.len() - code.len()], "//", comment]),
            None => laid_out.push_str(line),
        }
        laid_out.push('\n');
        previous = line;
    }
    laid_out
}
