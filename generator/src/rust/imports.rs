//! Finds the names that a generated module uses from the others, and writes its `use` lines.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::commas;
use super::names::Names;

/// A module, as a path from the crate's root.
type Home = &'static str;
/// Some modules, and the names that each offers.
pub(super) type Vocabulary = &'static [(Home, &'static str)];

const ROOT: Home = "";
const ENUMS: Home = "enums";

/// No enum has one of these names.
pub(super) const COMMON: Vocabulary = &[
    (ROOT, "decoder functions operands procedures state tables"),
    ("inst", "Inst"),
    ("state", "State"),
    (
        "runtime",
        "float internal Argument ByteOrder DecodeError EncodeError Encoding Machine OperandKind Owner ParseError \
         ParseOptions PrintOptions RawInst SemaError Symbol Table Trap",
    ),
    (
        "runtime::internal",
        "Alias Arg Bank Core Execution Expansion FieldName Form Instruction Isa Name Operand OperandType Parameter \
         Prepared Printed Semantics Spelling Step",
    ),
];
const SELECTOR: Vocabulary = &[(ROOT, "functions operands tables"), ("runtime::dag", "NodeId Op Search Type ValueId")];
const CATALOGUE: Vocabulary = &[
    ("runtime::dag", "Op Type"),
    ("runtime::internal", "Slice Text"),
    (
        "runtime::rule",
        "Bounds Builtin Catalogue Cost Effects Implicit Intrinsic Named Operands Operator Parameter Part Port Roles Rule \
         Source Standard Step Usage Values",
    ),
];
const ANALYSIS: Vocabulary = &[
    (ROOT, "enums isakit_registers tables"),
    ("inst", "Inst"),
    ("state", "State"),
    ("runtime", "Owner ParseError ParseOptions PrintOptions Symbol"),
    ("runtime::analysis", "Effects Flow InState NamedRegister OperandValue Register UnknownEffects UnknownRegister"),
    ("runtime::analysis::tables", "Analysis Behaviour Location Member RegisterFile Summary"),
    ("runtime::internal", "Arg"),
];
pub(super) const PRAGMAS: Vocabulary = &[
    (ROOT, "operands"),
    ("runtime", "MetadataSink PragmaError PragmaValue"),
    ("runtime::internal", "Accepts NodeMatch NodeText PragmaParameter PragmaSchema"),
];

/// All the names of a vocabulary, with spaces between them.
pub(super) fn names(vocabulary: Vocabulary) -> String {
    vocabulary.iter().flat_map(|&(_, names)| [names, " "]).collect()
}

/// What kind of module imports. Only one that handles operands imports the enums, so those may share a name with what
/// only the others import.
#[derive(Clone, Copy)]
pub(super) enum Importer {
    Operands,
    Descriptions,
    Selector,
    Catalogue,
    Pragmas,
    Analysis,
}

/// For each name that a module may use, the module that has it.
pub(super) struct Imports<'n>(FxHashMap<&'n str, Home>);

type Used<'n> = BTreeMap<Home, BTreeSet<&'n str>>;

impl<'n> Imports<'n> {
    pub fn new(importer: Importer, names: &'n Names) -> Self {
        let vocabulary = match importer {
            Importer::Operands | Importer::Descriptions => COMMON,
            Importer::Selector => SELECTOR,
            Importer::Catalogue => CATALOGUE,
            Importer::Pragmas => PRAGMAS,
            Importer::Analysis => ANALYSIS,
        };
        let fixed = vocabulary.iter().flat_map(|&(home, names)| names.split_whitespace().map(move |name| (name, home)));
        let modules = names.modules.iter().chain(&names.semantics).map(|name| (name.as_str(), ROOT));
        let modules = modules.filter(|_| !matches!(importer, Importer::Pragmas | Importer::Analysis));
        let enums = names.enums().filter(|_| matches!(importer, Importer::Operands));
        Self(fixed.chain(modules).chain(enums.map(|own| (own.name.as_str(), ENUMS))).collect())
    }

    /// The `use` lines of the module `module`, which holds `tokens`, in rustfmt's order.
    pub fn lines(&self, module: &str, tokens: TokenStream) -> String {
        let mut used = Used::new();
        self.find(tokens, &mut used);
        used.remove(module);
        used.entry(ROOT).or_default().remove(module);
        let line = |(home, names): (Home, BTreeSet<&str>)| {
            let path = if home == ROOT { "super".to_owned() } else { format!("super::{home}") };
            match Vec::from_iter(names)[..] {
                [] => String::new(),
                [only] => format!("use {path}::{only};"),
                ref names => format!("use {path}::{{{}}};", commas(names)),
            }
        };
        BTreeSet::from_iter(used.into_iter().map(line)).into_iter().collect()
    }

    /// A type's name counts wherever it starts a path, and a module's only before `::`.
    fn find(&self, tokens: TokenStream, used: &mut Used<'n>) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut is_enum = false;
        for (index, token) in tokens.iter().enumerate() {
            let before = |distance| index.checked_sub(distance).map(|at: usize| &tokens[at]);
            match token {
                TokenTree::Ident(word) if word == "enum" => is_enum = true,
                // A variant's name is no use of the type that has the same name, unlike its fields' types.
                TokenTree::Group(variants) if is_enum && variants.delimiter() == Delimiter::Brace => {
                    is_enum = false;
                    let fields = variants.stream().into_iter().filter(|token| matches!(token, TokenTree::Group(_)));
                    self.find(fields.collect(), used);
                }
                TokenTree::Group(group) => self.find(group.stream(), used),
                TokenTree::Ident(ident) if !is_path(before(2)) && !is_punct(before(1), '.') => {
                    if let Some((name, &home)) = self.0.get_key_value(ident.to_string().as_str())
                        && (name.starts_with(char::is_uppercase) || is_path(tokens.get(index + 1)))
                        && !(home == ENUMS && introduces_static(before(1)))
                    {
                        used.entry(home).or_default().insert(name);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether a token is the start of `::`.
fn is_path(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == ':' && punct.spacing() == Spacing::Joint)
}

/// A name such as `R` may be both a static's and an enum's. Only statics are borrowed.
fn introduces_static(token: Option<&TokenTree>) -> bool {
    is_punct(token, '&') || matches!(token, Some(TokenTree::Ident(word)) if word == "static")
}

fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}
