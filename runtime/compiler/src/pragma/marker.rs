//! The unit with a marker for each pragma, in which clang resolves the names, works out the constants and writes the
//! hook's call. No C is parsed here.
//!
//! ```c
//! if (__isakit_pragma(7)) { CHECKS; __isakit_integer(1, N); hook(&c, sizeof c, __isakit_value(2)); __isakit_end(); } else
//! ```

use std::collections::{BTreeMap, BTreeSet};

use isakit_runtime::{Pragma, PragmaKind};

use super::definitions::Definitions;
use super::faults::Check;
use super::originals;
use super::unit::{self, Unit};
use super::uses::Use;

pub(super) const START: &str = "__isakit_pragma";
pub(super) const INTEGER: &str = "__isakit_integer";
pub(super) const VALUE: &str = "__isakit_value";
pub(super) const END: &str = "__isakit_end";

/// An `InductionVar` whose marker must tell if it is signed, since no debug information does. The others may not be in
/// scope there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Untyped {
    pub marker: usize,
    pub argument: usize,
}

pub(super) struct Marked<'u> {
    pub text: Vec<u8>,
    /// A marker's number is its index here.
    pub uses: Vec<&'u Use>,
    /// By physical line: the marker's number, and what an error there says.
    pub checks: BTreeMap<usize, (usize, Check)>,
    lines: usize,
    is_cxx: bool,
}

/// The hook's type under a name, with `object` for the address of an object.
pub(super) fn hook_type(pragma: Pragma, name: &str, object: &str, size: &str) -> String {
    let parameters = pragma.parameters().map(|parameter| match parameter.kind() {
        PragmaKind::Object => format!("{object}, {size}"),
        PragmaKind::Keyword => "int".to_owned(),
        _ => "long".to_owned(),
    });
    let parameters = parameters.reduce(|first, next| format!("{first}, {next}"));
    format!("void {name}({})", parameters.as_deref().unwrap_or("void"))
}

/// The types that a hook may have, as C spells them with no header.
fn hook_types(pragma: Pragma) -> [String; 2] {
    ["void *", "const void *"].map(|object| hook_type(pragma, "", object, "__typeof__(sizeof 0)"))
}

impl<'u> Marked<'u> {
    pub fn new(pragmas: &[Pragma], unit: &'u Unit<'_>, untyped: &BTreeSet<Untyped>, is_cxx: bool) -> Self {
        let mut marked = Self { text: Vec::new(), uses: Vec::new(), checks: BTreeMap::new(), lines: 0, is_cxx };
        // The first line names the unit.
        marked.push(unit.origin.marker(false));
        marked.push(unit.origin.marker(true));
        marked.prelude(pragmas);
        marked.push(unit.origin.marker(false));
        let mut groups = unit.groups.iter().map(|group| (&unit.pragma_lines[group.lines.start], group)).peekable();
        let mut corrections = unit.corrections.iter().peekable();
        let (mut pragma_lines, mut definitions) = (unit.pragma_lines.iter().peekable(), Definitions::new(unit.text));
        for (index, line) in unit.lines.iter().enumerate() {
            if let Some((_, origin)) = corrections.next_if(|(at, _)| *at == index) {
                marked.push(origin.marker(origin.file.is_system));
            }
            if let Some((first, group)) = groups.next_if(|(first, _)| first.index == index) {
                group.uses.iter().for_each(|owner| marked.marker(owner, untyped));
                marked.push(first.origin.marker(first.origin.file.is_system));
            }
            let own = &unit.text[line.span.clone()];
            if definitions.follow(line) {
                // The text must not be expanded again.
                marked.push("\n".repeat(line.numbers.clone().count()));
            } else if let Some(origin) = pragma_lines.next_if(|it| it.index == index).map(|it| &it.origin) {
                let rest = originals::without_uses(pragmas, unit.text, line).unwrap_or_else(|| own.to_vec());
                // Only a pragma still has its macros, unless it is OpenMP's.
                let tokens = line.pragma().filter(|tokens| !unit::is_openmp(tokens) && !rest.trim_ascii().is_empty());
                let Some(scope) = tokens.and_then(|tokens| definitions.scope(tokens)) else {
                    marked.push(rest);
                    continue;
                };
                let next = unit::Origin { line: origin.line.saturating_add(1), ..origin.clone() };
                for (directives, origin, text) in [(scope.opening, origin, rest), (scope.closing, &next, Vec::new())] {
                    marked.push(origin.marker(true));
                    marked.push(directives);
                    marked.push(origin.marker(origin.file.is_system));
                    marked.push(text);
                }
            } else {
                marked.push(own);
            }
        }
        marked
    }

    fn push(&mut self, text: impl AsRef<[u8]>) {
        self.lines += text.as_ref().iter().filter(|&&byte| byte == b'\n').count();
        self.text.extend(text.as_ref());
    }

    fn prelude(&mut self, pragmas: &[Pragma]) {
        let linkage = if self.is_cxx { "extern \"C\"" } else { "" };
        for function in [
            format!("int {START}(int)"),
            format!("void {INTEGER}(int, long long)"),
            format!("long {VALUE}(int)"),
            format!("void {END}(void)"),
        ] {
            self.push(format!("{linkage} {function} __attribute__((__nothrow__));\n"));
        }
        for &pragma in pragmas.iter().filter(|_| !linkage.is_empty()) {
            for ty in pragma.hook().into_iter().flat_map(|_| hook_types(pragma)) {
                self.push(format!("char {}(__typeof__({ty}) *);\n", fits(pragma)));
            }
        }
    }

    fn marker(&mut self, owner: &'u Use, untyped: &BTreeSet<Untyped>) {
        let (number, is_cxx) = (self.uses.len(), self.is_cxx);
        self.uses.push(owner);
        let mut line = |check, text: String| {
            self.push(owner.origin.marker(true));
            self.push(text + "\n");
            self.checks.insert(self.lines, (number, check));
        };
        let at_run_time = if is_cxx { "!__builtin_is_constant_evaluated() && " } else { "" };
        line(Check::Other, format!("if ({at_run_time}{START}({number})) {{"));
        let mut passed = Vec::new();
        for (index, (parameter, argument)) in owner.typed().enumerate() {
            let text = &argument.text;
            passed.push(match parameter.kind() {
                PragmaKind::Object => {
                    let ObjectTests { is_function, is_pointer } = ObjectTests::new(text, is_cxx);
                    let address = format!("__builtin_addressof({text})");
                    line(Check::Variable(index), format!("_Static_assert(sizeof({address}) && !{is_function}, \"\");"));
                    if owner.pragma.hook().is_some() {
                        line(Check::Size(index), format!("(void)sizeof({text});"));
                    }
                    format!(
                        "(void *)__builtin_choose_expr({is_pointer}, {text}, {address}), \
                         __builtin_choose_expr({is_pointer}, sizeof 0 * 0, sizeof({text}))"
                    )
                }
                PragmaKind::Integer => {
                    let (name, range) = (format!("__isakit_constant{index}"), parameter.range());
                    line(Check::Constant(index), format!("enum : long long {{ {name} = (long long)(({text}) | 0) }};"));
                    line(
                        Check::Range(index),
                        format!("_Static_assert((long long){name} >= {}LL, \"\");", range.start()),
                    );
                    line(Check::Range(index), format!("_Static_assert((({text}) | 0) <= {}LL, \"\");", range.end()));
                    line(Check::Other, format!("{INTEGER}({index}, {name});"));
                    format!("(long){name}")
                }
                PragmaKind::Keyword => parameter.keywords().take_while(|word| word != text).count().to_string(),
                _ => {
                    if untyped.contains(&Untyped { marker: number, argument: index }) {
                        let is_signed = format!("(long long)(__typeof__((void)0, {text}))-1 < 0");
                        line(Check::Variable(index), format!("{INTEGER}({index}, {is_signed});"));
                    }
                    format!("{VALUE}({index})")
                }
            });
        }
        if let Some(hook) = owner.pragma.hook() {
            let test = match is_cxx {
                true => format!("sizeof({}({hook}))", fits(owner.pragma)),
                false => hook_types(owner.pragma)
                    .map(|ty| format!("__builtin_types_compatible_p(__typeof__({hook}), {ty})"))
                    .join(" || "),
            };
            line(Check::Hook, format!("_Static_assert({test}, \"\");"));
            line(Check::Other, format!("{hook}({});", passed.join(", ")));
        }
        line(Check::Other, format!("{END}(); }} else"));
    }
}

/// Constant expressions on the type of a name.
struct ObjectTests {
    is_function: String,
    /// An array is none.
    is_pointer: String,
}

impl ObjectTests {
    fn new(name: &str, is_cxx: bool) -> Self {
        let ty = format!("__typeof__({name})");
        if is_cxx {
            return Self { is_function: format!("__is_function({ty})"), is_pointer: format!("__is_pointer({ty})") };
        }
        let decays_to = |ty: &str| format!("__builtin_types_compatible_p({ty}, __typeof__((void)0, {name}))");
        Self {
            is_function: decays_to(&format!("__typeof__(__builtin_addressof({name}))")),
            is_pointer: format!(
                "__builtin_classify_type({name}) == __builtin_classify_type(\"\") && {}",
                decays_to(&ty)
            ),
        }
    }
}

/// A C++ function that takes just the hooks of the right type, and so picks among overloads.
fn fits(pragma: Pragma) -> String {
    let kinds = pragma.parameters().map(|parameter| (parameter.kind() as u8).to_string());
    format!("__isakit_fits{}", kinds.collect::<String>())
}
