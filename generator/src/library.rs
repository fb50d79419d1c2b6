//! What messages say of the library: which file declares a name, and which extensions there are.

use isakit_dsl::{Advice, Missing};

const FEATURE: &str = "HasStdExt";

/// Help for a name or a file that is missing. Extensions' names differ by a letter or two, so the nearest in spelling
/// is usually another extension.
pub(crate) fn advise(missing: Missing<'_>) -> Option<Advice> {
    match missing {
        Missing::Name { name, has_class, .. } if !has_class("Target") => {
            let is_telling = name.contains(|it: char| it.is_ascii_uppercase() || it.is_ascii_digit());
            let is_used = |(_, text)| lines(text).flat_map(words).any(|word| word == name);
            (is_telling && sources().any(is_used)).then(|| {
                format!(
                    "`{name}` comes from the library: start the file with a base or a preset, such as \
                     `include \"riscv/rv32imac.isa\"`"
                )
                .into()
            })
        }
        Missing::Name { has_class, .. } if !has_class("RVInst") => None,
        Missing::Name { name, guess, .. } => {
            match (name.strip_prefix(FEATURE), guess.and_then(|it| it.strip_prefix(FEATURE))) {
                (Some(asked), Some(known)) if is_slip(asked, known) => None,
                (None, Some(known))
                    if name.ends_with(known) || guess.is_some_and(|it| it.eq_ignore_ascii_case(name)) =>
                {
                    None
                }
                (None, None) => declarer(name).map(|path| Advice {
                    help: format!("`{name}` needs `include \"{path}\"` before it"),
                    include: Some(path),
                }),
                _ => Some(
                    format!(
                        "the library has no such extension. Leave the predicate out, or declare one that holds: \
                 `def {name} : Predicate<\"\">;`"
                    )
                    .into(),
                ),
            }
        }
        Missing::File { path, guess } => {
            let (folder, known) = guess.filter(|&guess| sources().any(|(path, _)| path == guess))?.rsplit_once('/')?;
            let stem = |path: &'_ str| path.rsplit('/').next().unwrap_or(path).split('.').next().map(str::to_owned);
            let siblings = sources().filter_map(|(path, _)| path.strip_prefix(folder)?.strip_prefix('/'));
            let siblings: Vec<_> = siblings.filter(|name| !name.contains('/')).filter_map(stem).collect();
            (!is_slip(&stem(path)?, &stem(known)?))
                .then(|| format!("the library's `{folder}` folder has {}", siblings.join(", ")).into())
        }
    }
}

/// The file whose extension makes a predicate hold.
pub(crate) fn provider(predicate: &str) -> Option<&'static str> {
    let provides = |line: &str| line.contains("IsakitExtension<") && words(line).any(|word| word == predicate);
    sources().find(|(_, text)| lines(text).any(provides)).map(|(path, _)| path)
}

/// The file to include for a class or a record that no base has.
fn declarer(name: &str) -> Option<&'static str> {
    let declares = |line: &str| {
        let mut words = words(line);
        matches!(words.next(), Some("class" | "multiclass" | "def"))
            && words.next() == Some(name)
            && !line.contains('#')
    };
    let extensions = || sources().filter(|(path, _)| path.starts_with("riscv/") && !path.starts_with("riscv/base/"));
    // What two extensions share lies in a file that both include.
    let sharer = || {
        let is_shared = |(path, text): &(&str, &str)| {
            path.starts_with("riscv/base/") && text.contains("IsakitExtension<") && lines(text).any(declares)
        };
        let (shared, _) = sources().find(is_shared)?;
        extensions().find(|(_, text)| lines(text).any(|line| line.contains(shared)))
    };
    let extension =
        extensions().find(|(path, text)| *path != "riscv/i.isa" && lines(text).any(declares)).or_else(sharer);
    let is_llvms = || sources().any(|(path, text)| path.starts_with("llvm/") && lines(text).any(declares));
    extension.map(|(path, _)| path).or_else(|| is_llvms().then_some("llvm/riscv.isa"))
}

/// Whether `asked` is `known` in another case, or a long name with its letters swapped or one of them lost or doubled.
fn is_slip(asked: &str, known: &str) -> bool {
    const LONG: usize = 5;
    let letters = |name: &str| {
        let mut letters: Vec<char> = name.to_lowercase().chars().collect();
        letters.sort_unstable();
        letters
    };
    let (typed, meant) = (letters(asked), letters(known));
    let without = |letters: &[char], at: usize| [&letters[..at], &letters[at + 1..]].concat();
    let is_doubled = |at: usize| typed[at - 1] == typed[at] && without(&typed, at) == meant;
    asked.eq_ignore_ascii_case(known)
        || (meant.len() >= LONG
            && (typed == meant
                || (0..meant.len()).any(|at| without(&meant, at) == typed)
                || (1..typed.len()).any(is_doubled)))
}

fn sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    isakit_defs::FILES.iter().copied().filter(|(path, _)| path.ends_with(".isa"))
}

/// The lines of a file without their comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}
