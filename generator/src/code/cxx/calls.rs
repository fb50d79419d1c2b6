//! Calls of the functions that the library lists, and of those that make a transform's result.

use isakit_dsl::cxx::{Call, Expr, Scalar, Template, Unreadable};

use super::{Read, Translator, Type, Value};
use crate::code::rename_words;

/// An `IsakitCxx` record.
#[derive(Debug)]
pub(crate) struct KnownFunction {
    /// As `isInt`, `.isMask` or `Subtarget->is64Bit`.
    pub name: String,
    /// What `value` calls the numbers between `<` and `>`.
    pub templates: Vec<String>,
    pub parameters: Vec<Slot>,
    pub result: Slot,
    /// A code block in `a` and `b`.
    pub value: String,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Fixed(Scalar),
    /// That which the call gives between `<` and `>`, or else that of its first argument.
    Generic,
    /// An `APInt` that is as wide.
    ApInt,
}

/// The name by which the library lists a call's function.
fn listed_name(call: &Call<'_>) -> String {
    match call.receiver {
        Some(Expr::Name(object @ ("Subtarget" | "CurDAG"))) => format!("{object}->{}", call.name),
        Some(_) => format!(".{}", call.name),
        None => call.name.trim_start_matches("llvm::").to_owned(),
    }
}

impl<'a> Translator<'a> {
    pub(super) fn call(&mut self, call: &Call<'a>) -> Read<Value> {
        let name = listed_name(call);
        let unknown =
            || Unreadable(format!("calls `{}`, which is not known in that form", name.trim_start_matches('.')));
        let function = self.functions.iter().find(|function| function.name == name).ok_or_else(unknown)?;
        let is_method = name.starts_with('.');
        let arguments = call.receiver.iter().filter(|_| is_method).chain(&call.arguments);
        let arguments = arguments.map(|argument| self.expr(argument)).collect::<Read<Vec<_>>>()?;
        let (mut numbers, mut generic) = (Vec::new(), arguments.first().map(|first| first.ty));
        for template in &call.templates {
            match *template {
                Template::Number(number) => numbers.push(number),
                Template::Type(ty) => generic = Some(Type::Scalar(ty)),
            }
        }
        let is_object = matches!(generic, Some(Type::ApInt(_) | Type::Node(_)));
        if arguments.len() != function.parameters.len()
            || numbers.len() != function.templates.len()
            || is_method != is_object
        {
            return Err(unknown());
        }
        let generic = generic.unwrap_or(Type::Scalar(Scalar::INT));
        let typed = |slot| match slot {
            Slot::Fixed(ty) => Type::Scalar(ty),
            Slot::Generic => generic,
            Slot::ApInt => Type::ApInt(generic.bits()),
        };
        let mut block = String::new();
        for ((argument, &slot), name) in arguments.into_iter().zip(&function.parameters).zip('a'..) {
            let argument = if let Type::Scalar(ty) = typed(slot) { self.convert(argument, ty)? } else { argument };
            block += &format!("let {name} = {argument}; ");
        }
        block += &rename_words(&function.value, |word| {
            let number = function.templates.iter().position(|name| name == word).map(|index| numbers[index]);
            number.or((word == "W").then(|| generic.bits())).map(|number| number.to_string())
        });
        Ok(self.bind(typed(function.result), format!("{{ {block} }}")))
    }

    /// The number in `CurDAG->getTargetConstant(NUMBER, PLACE, TYPE)`, cut to that type.
    pub(super) fn new_node(&mut self, expr: &Expr<'a>) -> Read<Value> {
        let call = if let Expr::Call(call) = expr { Some((listed_name(call), &call.arguments[..])) } else { None };
        let makers = ["CurDAG->getTargetConstant", "CurDAG->getSignedTargetConstant"];
        let Some((_, [number, _, ty])) = call.filter(|(name, _)| makers.contains(&name.as_str())) else {
            return Err(Unreadable("returns what no `getTargetConstant` has made".to_owned()));
        };
        let bits = match ty {
            Expr::Name("MVT::i32") => 32,
            Expr::Name("MVT::i64") => 64,
            Expr::Call(call) if listed_name(call) == "Subtarget->getXLenVT" => self.word.bits(),
            Expr::Call(call) if listed_name(call) == ".getValueType" => self.width.bits(),
            _ => return Err(Unreadable("makes a constant of a type that is not known".to_owned())),
        };
        let number = self.expr(number)?;
        self.convert(number, Scalar { bits, is_signed: true })
    }
}
