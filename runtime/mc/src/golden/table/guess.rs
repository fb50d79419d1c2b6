//! Whether a row could be a vector, though its cells may have slips. Only a row that cannot is a title.

use super::row::Row;
use crate::hex;
use crate::located::span_of;
use crate::statement::first_word;

/// What people write where the word is not known yet.
const PLACEHOLDERS: [&str; 5] = ["tbd", "tbc", "tba", "todo", "n/a"];

/// Whether either the cell in the `assembly` column or one in the `words` columns gives a vector away.
pub(super) fn could_be_a_vector(row: &Row<'_>, assembly: usize, words: &[usize]) -> bool {
    let words = || words.iter().filter_map(|&column| row.digits(column));
    let is_number = |cell: &str| cell.trim_start_matches('[').starts_with(|it: char| it.is_ascii_digit());
    // The delimiter may be missing from this row, or its cells may have slipped sideways.
    let has_stray_word = || runs(row.line.value).any(|run| resembles_a_word(run) && !is_year(run));
    row.is_like_an_instruction(assembly)
        || words().any(starts_with_a_word)
        || (words().any(is_number) && row.has_operands(assembly))
        || (row.code(assembly).is_some_and(has_the_shape_of_assembly)
            && (words().any(stands_for_a_word) || (has_stray_word() && !has_a_date(row.line.value))))
        || (row.columns().any(|column| row.is_like_an_instruction(column)) && has_stray_word())
}

/// Whether `text` is a name and at most a list of operands: no sentence, and no capitalised word.
pub(super) fn has_the_shape_of_assembly(text: &str) -> bool {
    let (first, rest) = first_word(text);
    let is_capitalised = first.starts_with(char::is_uppercase) && first.contains(char::is_lowercase);
    let is_bare = |word: &&str| word.chars().all(char::is_alphabetic);
    let bare_words = rest.split_whitespace().take_while(is_bare).count();
    let is_sentence = bare_words > 0 && rest.split_whitespace().count() > 1;
    first.starts_with(char::is_alphabetic) && !first.ends_with(':') && !is_capitalised && !is_sentence
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|run| !run.is_empty())
}

fn is_year(run: &str) -> bool {
    run.len() == 4 && run.parse().is_ok_and(|year: u32| (1970..2100).contains(&year))
}

fn has_a_date(text: &str) -> bool {
    text.split([' ', ',', ';', '\t', '|']).any(|part| runs(part).count() > 2 && runs(part).take(3).any(is_year))
}

fn stands_for_a_word(cell: &str) -> bool {
    let is_version = cell.split('.').count() == 2 && cell.len() <= "1.10".len();
    (hex::is_reformatted(cell) && !is_version)
        || cell.chars().all(|it| it == '?')
        || PLACEHOLDERS.iter().any(|placeholder| cell.eq_ignore_ascii_case(placeholder))
}

/// Whether a cell starts with a word or with bytes, in any notation and with any remark after them.
fn starts_with_a_word(cell: &str) -> bool {
    let mut parts = runs(cell);
    let Some(first) = parts.next() else { return false };
    let has_digit = |run: &str| hex::is_digits(run) && run.contains(|it: char| it.is_ascii_digit());
    let is_byte = |run: &&str| hex::is_digits(run.trim_start_matches('x')) && run.trim_start_matches('x').len() == 2;
    let after_first = cell[span_of(cell, first).end..].trim_start();
    let bytes = runs(cell).take_while(is_byte).count();
    let bits = runs(cell).take_while(|run| run.chars().all(|it| "01xX_".contains(it))).map(str::len).sum::<usize>();
    hex::is_scientific(cell)
        || (resembles_a_word(first) && !is_year(first))
        || first.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("0x") && first.len() > 2)
        || (has_digit(first) && after_first.starts_with(['(', '#', '*', '?', '\'']))
        || bytes >= 4
        || (bytes >= 2 && has_digit(first) && !after_first.starts_with([':', '-', '/', '.']))
        || bits >= 16
}

/// Whether some letters and digits are four hex digits or more, but for a slip such as `O` for `0`.
fn resembles_a_word(run: &str) -> bool {
    let mended = hex::mend(run);
    let digits = mended.strip_prefix("0x").or(mended.strip_prefix("0X")).unwrap_or(&mended);
    let (length, strays) = (digits.chars().count(), digits.chars().filter(|it| !it.is_ascii_hexdigit()).count());
    let is_numeric = if strays == 0 { &mended } else { run }.starts_with(|it: char| it.is_ascii_digit());
    let allowed = match length {
        0..4 => return false,
        4 if is_numeric => 1,
        4..7 => 0,
        _ if is_numeric => length / 2,
        _ => 1,
    };
    let decimals = run.chars().filter(char::is_ascii_digit).count();
    // A heading such as `Opcode32` is nearly hex once it is mended.
    strays <= allowed && decimals > 0 && (is_numeric || mended == run || 2 * decimals >= length)
}
