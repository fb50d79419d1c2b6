//! Infers the types in a pattern from its leaves and casts, and reports those that disagree.

use isakit_dsl::Record;
use isakit_ir::Width;

use super::Reader;
use super::tree::Tree;
use crate::check::context::Fault;
use crate::check::fields::Fields;
use crate::model::{Class, ValueType, Vector, prose};

/// What a tree's own parts say of its type.
#[derive(Clone, Copy)]
struct Hint {
    ty: ValueType,
    /// It can have no other. A register class only suggests one.
    is_firm: bool,
}

impl<'a> Reader<'_, 'a> {
    /// The one type of some trees that nothing around them types.
    pub(super) fn settle<'t>(&self, trees: impl IntoIterator<Item = &'t Tree<'a>>) -> ValueType
    where
        'a: 't,
    {
        self.best_hint(trees).map_or(self.cx.target.word_type(), |hint| hint.ty)
    }

    fn best_hint<'t>(&self, trees: impl IntoIterator<Item = &'t Tree<'a>>) -> Option<Hint>
    where
        'a: 't,
    {
        trees.into_iter().filter_map(|tree| self.hint(tree)).min_by_key(|hint| !hint.is_firm)
    }

    fn hint(&self, tree: &Tree<'a>) -> Option<Hint> {
        let firm = |ty| Hint { ty, is_firm: true };
        match tree {
            Tree::Leaf { name: Some(name), .. } if self.variable_named(name).is_some() => {
                self.variable_named(name).map(|id| firm(self.variables[id].ty))
            }
            Tree::Leaf { value, .. } => {
                let record = value.as_record()?;
                let suggested = || self.table.get(self.table.type_of(record)?).class().map(|class| class.types[0]);
                let leaf = || self.cx.value_type(record.record("LeafType")?);
                let loose = |ty| Hint { ty, is_firm: false };
                self.cx.value_type(record).map(firm).or_else(|| leaf().or_else(suggested).map(loose))
            }
            Tree::Apply { operator, .. } if operator.is_a("Intrinsic") => {
                self.intrinsic(*operator).ok()?.1.results.first()?.value.map(firm)
            }
            Tree::Apply { operator, args, .. } if operator.is_a("IsakitNode") => {
                match operator.records("Results").first()? {
                    slot if slot.flag("Shared") => {
                        self.best_hint(shared(*operator, args)).or_else(|| self.extension_hint(*operator, args))
                    }
                    slot if slot.text("Kind") == "lane" => {
                        let vector = self.best_hint(shared(*operator, args)).filter(|it| it.ty.vector().is_some());
                        vector.filter(|_| operator.text("Action") == "sum").map(|it| Hint { ty: it.ty.lane(), ..it })
                    }
                    _ => {
                        let compared = self.best_hint(shared(*operator, args)).filter(|it| it.ty.vector().is_some());
                        compared.or(Some(firm(self.cx.target.word_type())))
                    }
                }
            }
            Tree::Apply { operator, .. } => self.cx.value_type(*operator).map(firm),
        }
    }

    /// A word can only be extended to a pair.
    fn extension_hint(&self, operator: Record<'a>, args: &[Tree<'a>]) -> Option<Hint> {
        let (is_extension, word) =
            (operator.records("Operands").first()?.text("Kind") == "narrower", self.cx.target.word);
        let pair = Width::new(2 * word.bits()).filter(|_| is_extension && self.settle(args) == ValueType::Int(word))?;
        Some(Hint { ty: ValueType::Int(pair), is_firm: false })
    }

    /// The type of what is extended or truncated to `result`. A `load` or a register suggests a word.
    pub(super) fn resized_type(
        &self,
        operator: Record<'a>,
        arg: &Tree<'a>,
        result: ValueType,
    ) -> Result<ValueType, Fault> {
        let (ty, is_extended) = (self.settle([arg]), operator.records("Operands")[0].text("Kind") == "narrower");
        let ty = self.in_register_like(result, arg).filter(|_| is_extended).unwrap_or(ty);
        let order = ty.lane().width().bits().cmp(&result.lane().width().bits());
        let lanes = |ty: ValueType| ty.vector().map(|vector| vector.lanes);
        if !ty.is_float() && lanes(ty) == lanes(result) && if is_extended { order.is_lt() } else { order.is_gt() } {
            return Ok(ty);
        }
        let (name, wanted) = (operator.name(), if is_extended { "narrower" } else { "wider" });
        let (needed, cast) = match lanes(result) {
            Some(lanes) => (format!("{lanes} {wanted} lanes"), format!("v{lanes}i16")),
            None if ty.vector().is_some() => (format!("a {wanted} integer"), "v4i32".to_owned()),
            None => (format!("a {wanted} integer"), "i16".to_owned()),
        };
        let error =
            self.cx.places.error(self.record, format!("types disagree: `{name}` to {result} needs {needed}, not {ty}"));
        Err(error.help(format!("give a type with a cast, such as `({cast} GPR:$a)`")).into())
    }

    /// The vector that fills a register with as many lanes as `result` has, unless `tree` has a type of its own.
    fn in_register_like(&self, result: ValueType, tree: &Tree<'a>) -> Option<ValueType> {
        let vector = result.vector().filter(|_| !self.hint(tree).is_some_and(|hint| hint.is_firm))?;
        Some(ValueType::Vector(vector.of(Width::new(self.cx.target.word.bits() / u32::from(vector.lanes))?)))
    }

    /// The type of a vector that gives the scalar `result`. A cast below an extension is enough to count its lanes.
    pub(super) fn reduced_type(&self, tree: &Tree<'a>, result: ValueType) -> ValueType {
        let own = self.settle([tree]);
        let counted = self.inner_vector(tree).filter(|_| own.vector().is_none());
        counted.map_or(own, |vector| ValueType::Vector(vector.of(result.width())))
    }

    fn inner_vector(&self, tree: &Tree<'a>) -> Option<Vector> {
        let args = if let Tree::Apply { args, .. } = tree { &args[..] } else { &[] };
        self.settle([tree]).vector().or_else(|| args.iter().find_map(|arg| self.inner_vector(arg)))
    }

    /// A shift amount is as wide as what it shifts, unless it says otherwise.
    pub(super) fn amount_type(&self, amount: &Tree<'a>, shifted: ValueType) -> ValueType {
        let default = if self.is_narrow_int(shifted) { shifted } else { self.cx.target.word_type() };
        self.hint(amount).filter(|hint| hint.is_firm).map_or(default, |hint| hint.ty)
    }

    pub(super) fn agree(
        &self,
        subject: &str,
        found: Option<ValueType>,
        needed: Option<ValueType>,
    ) -> Result<(), Fault> {
        let name = |ty: Option<ValueType>| ty.map_or("nothing".to_owned(), |ty| ty.to_string());
        if found == needed {
            return Ok(());
        }
        Err(self.error(format!("types disagree: {subject} gives {}, where {} is needed", name(found), name(needed))))
    }

    pub(super) fn check_kind(
        &self,
        operator: Record<'a>,
        slot: Option<Record<'a>>,
        ty: ValueType,
    ) -> Result<(), Fault> {
        match (slot.map(|slot| slot.text("Kind")), ty) {
            (Some("float"), _) if ty.is_half() => {
                Err(self.error(format!("types disagree: `{}` works on f32 and f64, not on {ty}", operator.name())))
            }
            (Some("integer"), ValueType::Float(_) | ValueType::BFloat) => {
                Err(self.error(format!("types disagree: `{}` works on integers, not on {ty}", operator.name())))
            }
            (Some("vector"), _) if ty.vector().is_none() => {
                let message = format!("types disagree: `{}` works on vectors, not on {ty}", operator.name());
                let error = self.cx.places.error(self.record, message);
                Err(error.help("give a type with a cast, such as `(v4i8 GPR:$a)`").into())
            }
            (Some("float"), ValueType::Int(_) | ValueType::Vector(_)) => {
                Err(self.error(format!("types disagree: `{}` works on floats, not on {ty}", operator.name())))
            }
            _ => Ok(()),
        }
    }

    fn is_narrow_int(&self, ty: ValueType) -> bool {
        matches!(ty, ValueType::Int(width) if width.bits() <= self.cx.target.word.bits())
    }

    /// A class holds its own types, and a word-sized one holds any narrower integer, extended. A class of integers
    /// holds the bits of a float or a vector that fits, and one of floats those of 16 bits.
    pub(super) fn check_holds(&self, subject: &str, name: &str, class: &Class, ty: ValueType) -> Result<(), Fault> {
        let extends = |own: &ValueType| {
            let fits = ty.width().bits() <= own.width().bits();
            match (own, ty) {
                (ValueType::Int(own), ValueType::Vector(vector)) => {
                    vector.bits() == own.bits() || (vector.bits() == 32 && fits && *own == self.cx.target.word)
                }
                (ValueType::Vector(_), _) | (_, ValueType::Vector(_)) => false,
                (ValueType::Int(_), ValueType::Int(_)) => self.is_narrow_int(*own) && self.is_narrow_int(ty) && fits,
                (ValueType::Int(_), _) => ty.width() == own.width() || (self.is_narrow_int(*own) && fits),
                _ => ty.is_half(),
            }
        };
        if class.types.contains(&ty) || class.types.iter().any(extends) {
            return Ok(());
        }
        let error = self.cx.places.error(
            self.record,
            format!("types disagree: {subject} is {ty}, and `{name}` holds {}", prose::list(&class.types, "or")),
        );
        let fitting =
            self.table.model.types.iter().find(|other| other.class().is_some_and(|other| other.types.contains(&ty)));
        Err(fitting.into_iter().fold(error, |error, other| error.help(format!("`{}` holds {ty}", other.name))).into())
    }
}

/// The operands of a node that have its common type.
pub(super) fn shared<'t, 'a>(operator: Record<'a>, args: &'t [Tree<'a>]) -> impl Iterator<Item = &'t Tree<'a>> {
    operator.records("Operands").into_iter().zip(args).filter(|(slot, _)| slot.flag("Shared")).map(|(_, arg)| arg)
}
