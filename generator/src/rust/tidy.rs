//! Lays out a module that codegen has built, and gives it the imports that it uses.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Spacing, TokenStream, TokenTree};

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

/// For each name that a module may use, the module that has it, as a path from the crate's root.
pub(super) type Imports = BTreeMap<String, &'static str>;

pub(super) fn module(name: &str, doc: &str, rough: &str, imports: &Imports) -> String {
    // Text that does not parse is our bug. It goes out as it is, so that rustc shows where.
    let Ok(tokens) = rough.parse::<TokenStream>() else { return rough.to_owned() };
    let mut used = BTreeMap::new();
    find_imports(tokens.clone(), imports, &mut used);
    let Ok(file) = syn::parse2::<syn::File>(tokens) else { return rough.to_owned() };
    used.remove(name);
    let uses: String =
        used.iter().filter_map(|(home, names)| import(home, names.iter().filter(|used| **used != name))).collect();
    let uses = syn::parse_file(&uses).map_or(uses, |uses| prettyplease::unparse(&uses));
    let parts = [format!("//! {doc}\n"), uses].into_iter().chain(file.items.into_iter().map(item));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn import<'a>(home: &str, names: impl Iterator<Item = &'a &'a str>) -> Option<String> {
    let names = super::commas(names);
    let path = if home.is_empty() { "super".to_owned() } else { format!("super::{home}") };
    (!names.is_empty()).then(|| format!("use {path}::{{{names}}};"))
}

/// A type's name counts wherever it starts a path, and a module's only before `::`.
fn find_imports<'a>(tokens: TokenStream, imports: &'a Imports, used: &mut BTreeMap<&'a str, BTreeSet<&'a str>>) {
    let is_path = |token: Option<&TokenTree>| matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == ':' && punct.spacing() == Spacing::Joint);
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        match token {
            // A variant's name is no use of the type that has the same name, unlike its fields' types.
            TokenTree::Group(group)
                if index >= 2 && matches!(&tokens[index - 2], TokenTree::Ident(word) if word == "enum") =>
            {
                group
                    .stream()
                    .into_iter()
                    .filter(|token| matches!(token, TokenTree::Group(_)))
                    .for_each(|fields| find_imports(fields.into(), imports, used));
            }
            TokenTree::Group(group) => find_imports(group.stream(), imports, used),
            TokenTree::Ident(ident) if !is_path(index.checked_sub(2).map(|before| &tokens[before])) => {
                if let Some((name, home)) = imports.get_key_value(&ident.to_string())
                    && (name.starts_with(char::is_uppercase) || is_path(tokens.get(index + 1)))
                {
                    used.entry(home).or_default().insert(name);
                }
            }
            _ => {}
        }
    }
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
