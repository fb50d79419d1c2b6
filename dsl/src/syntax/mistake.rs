//! Syntax errors in plain words, and where to go on after one.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Rule, Statements, token_at};
use crate::Remedy;
use crate::diagnostic::closest;
use crate::eval::Fault;
use crate::text::is_word_byte;

/// The statements that cannot stand in a record's body.
const OUTER: [&str; 8] = ["class", "def", "defm", "defset", "deftype", "foreach", "if", "multiclass"];
/// The statements that can.
const INNER: [&str; 4] = ["assert", "defvar", "dump", "let"];
/// The statements that hold others.
const HEADS: [&str; 5] = ["defset", "foreach", "if", "let", "multiclass"];
const RESERVED: [&str; 13] =
    ["bit", "bits", "code", "dag", "else", "false", "field", "in", "int", "list", "string", "then", "true"];

/// A statement that does not parse.
pub(crate) struct Mistake<'t> {
    pub fault: Fault,
    /// The text that was skipped.
    pub skipped: &'t str,
}

impl<'t> Mistake<'t> {
    /// The names that the skipped text would have defined.
    pub fn lost_names(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let is_name = |token: &&str| token.bytes().all(is_word_byte);
        let pairs = tokens(self.skipped, 0).zip(tokens(self.skipped, 0).skip(1)).enumerate();
        let defines = |word: &str| word.starts_with("def") || word.ends_with("class");
        pairs.filter(move |&(index, (word, _))| index == 0 || defines(word)).map(|(_, (_, name))| name).filter(is_name)
    }
}

fn tokens(text: &str, mut at: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token = token_at(text, at);
        at = token.as_ptr().addr() - text.as_ptr().addr() + token.len();
        (!token.is_empty()).then_some(token)
    })
}

impl<'t> Statements<'t> {
    pub(super) fn recover(&mut self, error: &Error<Rule>) -> Mistake<'t> {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let (start, stuck) = (self.at, self.at + offset);
        let fault = match &error.variant {
            // pest ran into a limit of its own.
            ErrorVariant::CustomError { .. } => Fault::new("this statement is too complex to read"),
            ErrorVariant::ParsingError { .. } if offset == 0 => self.no_statement(),
            ErrorVariant::ParsingError { positives, .. } => self.explain(stuck, positives),
        };
        self.at = self.next_statement(stuck);
        Mistake { fault: fault.expose(&self.text[stuck..]), skipped: &self.text[start..self.at] }
    }

    fn no_statement(&self) -> Fault {
        let found = token_at(self.text, self.at);
        let fault =
            Fault::at(self.place(found), format!("expected a statement, such as `def`, found {}", quote(found)));
        match found {
            "}" => Fault::at(self.place(found), "this `}` closes nothing"),
            ";" => fault.help("remove it: no `;` follows an `include` or a closing `}`").remedy(Remedy::Remove),
            "#" => fault.help(
                "the directives are `#define`, `#ifdef`, `#ifndef`, `#else` and `#endif`, and `include` has no `#`",
            ),
            "\x1b" => fault.help("this starts a terminal's colour code: save the text without colours"),
            _ => fault.suggest(found, OUTER.into_iter().chain(INNER).chain(["include"])),
        }
    }

    fn explain(&self, stuck: usize, tried: &[Rule]) -> Fault {
        let found = token_at(self.text, stuck);
        let (mut open, mut last) = (Vec::new(), found);
        for token in tokens(&self.text[..stuck], self.at) {
            last = token;
            match token {
                "(" | "[" | "{" | "<" => open.push(token),
                ")" | "]" | "}" | ">" => drop(open.pop()),
                _ => {}
            }
        }
        let starts_statement = found.is_empty() || OUTER.contains(&found) || INNER.contains(&found);
        // Without its keyword, the `{` of a block is read as a range of bits.
        if let ("{", [_], head @ ("foreach" | "let" | "if"), true) =
            (last, &open[..], token_at(self.text, self.at), starts_statement)
        {
            let keyword = if head == "if" { "then " } else { "in " };
            let message = format!("expected `{}` before this `{{`", keyword.trim_end());
            return Fault::at(self.place(last), message).remedy(Remedy::Prepend(keyword));
        }
        let is_word = !found.is_empty() && found.bytes().all(is_word_byte);
        let closer = tried.iter().find_map(|rule| closer(*rule));
        let is_cut_short = if closer == Some("}") && !tried.contains(&Rule::no_comma) {
            found.is_empty() || OUTER.contains(&found)
        } else {
            starts_statement || matches!(found, ";" | ")" | "]" | "}" | ">")
        };
        if let (Some(closer), Some(opener), true) = (closer, open.last(), is_cut_short) {
            let fault = Fault::at(self.place(opener), format!("this `{opener}` has no closing `{closer}`"));
            let (seen, side) = if found.is_empty() { (last, "after") } else { (found, "before") };
            return fault.label(self.place(seen), format!("expected `{closer}` {side} this"));
        }
        if tried.contains(&Rule::no_semicolon) && (starts_statement || found == "}" || is_word && !open.is_empty()) {
            return Fault::at(self.place(last), format!("missing `;` after {}", quote(last)))
                .remedy(Remedy::Append(";"));
        }
        let wants_name = tried.contains(&Rule::name) || tried.contains(&Rule::object_name);
        let is_reserved = RESERVED.contains(&found) || starts_statement && !found.is_empty();
        let place = self.place(if found.is_empty() { last } else { found });
        let fault = Fault::at(place, format!("expected {}, found {}", expectations(tried), quote(found)));
        if found == "&" {
            fault.help("if this is HTML, such as `&lt;` for `<`, copy the text as the page shows it")
        } else if wants_name && is_reserved {
            fault.note(format!("`{found}` is a keyword, so it cannot be a name"))
        } else {
            fault
        }
    }

    /// Only braces are counted, since a missing bracket of another kind may be the very mistake.
    fn next_statement(&self, stuck: usize) -> usize {
        let first = token_at(self.text, self.at);
        let is_head = HEADS.contains(&first) || closest(first, HEADS).is_some() && !OUTER.contains(&first);
        let (mut depth, mut has_ended) = (usize::from(first == "{"), !is_head);
        for token in tokens(self.text, self.at).skip(1) {
            let at = self.place(token).range().start;
            let is_next = match token {
                _ if OUTER.contains(&token) => depth == 0 || !is_head,
                _ => (token == "}" || INNER.contains(&token)) && depth == 0,
            };
            if is_next && has_ended && at >= stuck {
                return at;
            }
            depth = (depth + usize::from(token == "{")).saturating_sub(usize::from(token == "}"));
            has_ended |= at >= stuck && depth == 0 && matches!(token, ";" | "}");
        }
        self.text.len()
    }
}

fn closer(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::no_close_angle => Some(">"),
        Rule::no_close_brace => Some("}"),
        Rule::no_close_round => Some(")"),
        Rule::no_close_square => Some("]"),
        _ => None,
    }
}

/// What the rules that were tried stand for, such as "`,` or `>`".
fn expectations(tried: &[Rule]) -> String {
    const WORDS: &[(&[Rule], &str)] = &[
        (&[Rule::no_value, Rule::value, Rule::range, Rule::dag_arg], "a value"),
        (&[Rule::declaration], "a declaration"),
        (&[Rule::assignment, Rule::let_keyword], "`let`"),
        (&[Rule::no_type], "a type"),
        (&[Rule::name, Rule::object_name, Rule::parent, Rule::binding], "a name"),
        (&[Rule::no_integer], "a number"),
        (&[Rule::no_variable], "a name that starts with `$`"),
        (&[Rule::no_comma], "`,`"),
        (&[Rule::no_colon, Rule::parents], "`:`"),
        (&[Rule::no_equals], "`=`"),
        (&[Rule::no_semicolon], "`;`"),
        (&[Rule::no_open_brace, Rule::block], "`{`"),
        (&[Rule::no_open_angle], "`<`"),
        (&[Rule::no_open_round], "`(`"),
        (&[Rule::no_close_angle], "`>`"),
        (&[Rule::no_close_brace], "`}`"),
        (&[Rule::no_close_round], "`)`"),
        (&[Rule::no_close_square], "`]`"),
        (&[Rule::in_keyword], "`in`"),
        (&[Rule::then_keyword], "`then`"),
    ];
    let any_of = |rules: &[Rule]| rules.iter().any(|rule| tried.contains(rule));
    let mut words: Vec<&str> = WORDS.iter().filter(|(rules, _)| any_of(rules)).map(|&(_, word)| word).collect();
    if any_of(&[Rule::no_value, Rule::no_type]) {
        words.retain(|&word| word != "a name");
    }
    match words.split_last() {
        None => "something else".to_owned(),
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

fn quote(token: &str) -> String {
    match token.chars().next() {
        None => "the end of the file".to_owned(),
        Some('"') => "a string".to_owned(),
        Some('[') if token.len() > 1 => "a code block".to_owned(),
        Some(first) if !first.is_ascii_graphic() => format!("the character U+{:04X}", u32::from(first)),
        Some(_) => format!("`{}`", &token[..token.len().min(60)]),
    }
}
