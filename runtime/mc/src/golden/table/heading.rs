//! What a column's heading says of the numbers under it.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    /// They are instruction words.
    Words,
    /// They are addresses, ids, masks or remarks.
    Aside,
    /// It has a term for those and one for words, as `Target word` has, so the numbers must tell.
    Either,
    /// They are operands or results, which may be those of an assembler.
    Data,
    /// It does not tell.
    Unknown,
    /// The column has no heading.
    Missing,
}

/// The first entry with a word of the heading decides, so `Address (hex)` is no column of words.
const VOCABULARY: [(Heading, &str); 6] = [
    (Heading::Words, "encoding encoded"),
    (
        Heading::Aside,
        "address addresses addr adr adresse pc vma offset location target id no nr num number index line row ticket \
         bug issue commit hash crc checksum date mask match note remark comment",
    ),
    (Heading::Data, "result input operand data imm immediate rs rd cycle flag csr"),
    (Heading::Words, "word"),
    (Heading::Data, "output value in out before after"),
    (Heading::Words, "hex byte golden draft final obsolete old new"),
];

impl Heading {
    pub fn read(text: Option<&str>) -> Self {
        let Some(text) = text.map(str::to_lowercase) else { return Self::Missing };
        let has = |term: &str| {
            text.split(|it: char| !it.is_alphabetic()).any(|word| word == term || word.strip_suffix('s') == Some(term))
        };
        let found = VOCABULARY.iter().find(|(_, terms)| terms.split(' ').any(has));
        match found {
            Some((Self::Aside, _)) if has("word") || (has("hex") && !has("mask") && !has("match")) => Self::Either,
            Some(&(heading, _)) => heading,
            None if text == "#" => Self::Aside,
            None => Self::Unknown,
        }
    }
}
