//! Numbers, strings, code, bits, lists and dags.

use super::Reader;
use crate::eval::{Eval, Fault, within};
use crate::limits::Limit;
use crate::store::{Node, Quote, Shape, Type, Val, Written};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

impl<'t> Reader<'t> {
    pub(super) fn literal(&mut self, syntax: Syntax<'t>, hint: Option<Type>) -> Eval<Val> {
        let (text, place) = (syntax.as_str(), self.place(&syntax));
        match syntax.as_rule() {
            Rule::integer => {
                let number = self.number(&syntax)?;
                let number = self.eval.int(number);
                let Some(digits) = text.strip_prefix("0b") else { return Ok(number) };
                within(Limit::Bits, digits.len()).map_err(|fault| fault.or_at(place))?;
                let bits: Vec<Val> = digits.bytes().rev().map(|digit| Val::bit(digit == b'1')).collect();
                Ok(self.eval.bits(&bits))
            }
            Rule::boolean => Ok(self.eval.int((text == "true").into())),
            Rule::code => Ok(self.verbatim(&text[2..text.len() - 2], Quote::Code)),
            Rule::strings => self.strings(syntax),
            Rule::bits => self.bits(Parts::of(syntax)),
            Rule::list => self.list(Parts::of(syntax), hint, place),
            Rule::dag => self.dag(Parts::of(syntax), place),
            _ => Ok(Val::UNSET),
        }
    }

    /// A number of up to 64 bits. One of 2^63 or more wraps to a negative one.
    pub(super) fn number(&self, syntax: &Syntax) -> Eval<i64> {
        let text = syntax.as_str();
        let unsigned = |digits, radix| u64::from_str_radix(digits, radix).map(u64::cast_signed);
        match text.as_bytes() {
            [b'0', b'x', ..] => unsigned(&text[2..], 16),
            [b'0', b'b', ..] => unsigned(&text[2..], 2),
            [b'-', ..] => text.parse(),
            _ => unsigned(text, 10),
        }
        .map_err(|_| Fault::at(self.place(syntax), "this number does not fit in 64 bits"))
    }

    /// A string that remembers where it is written.
    fn verbatim(&mut self, text: &str, quote: Quote) -> Val {
        let node = Node::String(self.eval.names.intern(text), quote);
        self.eval.values.make_at(node, Type::STRING, self.source.place(text))
    }

    /// One string, or several that stand side by side and are joined.
    fn strings(&mut self, syntax: Syntax<'t>) -> Eval<Val> {
        let inside = |string: &'t str| &string[1..string.len() - 1];
        let whole = inside(syntax.as_str().trim_ascii_end());
        if !whole.bytes().any(|byte| matches!(byte, b'\\' | b'"')) {
            return Ok(self.verbatim(whole, Quote::Plain));
        }
        let mut text = String::new();
        for string in Parts::of(syntax) {
            let mut rest = inside(string.as_str());
            while let Some((plain, escaped)) = rest.split_once('\\') {
                text.push_str(plain);
                text.push(match escaped.chars().next() {
                    Some('t') => '\t',
                    Some('n') => '\n',
                    Some(quoted @ ('\\' | '\'' | '"')) => quoted,
                    other => {
                        let escape = &rest[plain.len()..][..1 + other.map_or(0, char::len_utf8)];
                        let fault = Fault::at(self.source.place(escape), format!("unknown escape `{escape}`"));
                        return Err(fault.help(r#"the escapes are `\t`, `\n`, `\\`, `\'` and `\"`"#));
                    }
                });
                rest = &escaped[1..];
            }
            text.push_str(rest);
        }
        Ok(self.eval.string(&text, Quote::Plain))
    }

    /// `{ a, b }`, where an item may itself be several bits.
    fn bits(&mut self, parts: Parts<'t>) -> Eval<Val> {
        let mut bits = Vec::new();
        for item in parts {
            let (place, item) = (self.place(&item), self.value(item, None)?);
            match (self.eval.shape_of(item), self.eval.node(item)) {
                (Shape::Bits(width), Node::Bits(_) | Node::Variable(_)) => {
                    within(Limit::Bits, bits.len() + width)
                        .and_then(|()| self.eval.spend(width))
                        .map_err(|fault| fault.or_at(place))?;
                    bits.extend((0..width).rev().map(|index| self.eval.bit_of(item, index)));
                }
                (Shape::Bits(width @ 2..), _) => {
                    let fault = Fault::at(place, "an expression that is not known yet can give only one bit here");
                    return Err(fault.help(format!("name its bits by writing `{{{}-0}}` after it", width - 1)));
                }
                _ => {
                    let bit = self.eval.cast(item, Type::BIT, place);
                    bits.push(bit.ok_or_else(|| {
                        Fault::at(place, format!("expected bits, but this is {}", self.eval.describe(item)))
                    })?);
                }
            }
        }
        bits.reverse();
        Ok(self.eval.bits(&bits))
    }

    fn list(&mut self, mut parts: Parts<'t>, hint: Option<Type>, place: Place) -> Eval<Val> {
        let wanted = hint.map(|hint| {
            let no_list = || {
                Fault::at(
                    place,
                    format!("expected a value of type `{}`, but this is a list", self.eval.show_type(hint)),
                )
            };
            self.eval.types.element(hint).ok_or_else(no_list)
        });
        let wanted = wanted.transpose()?;
        let (mut items, mut element) = (Vec::new(), None);
        while let Some(item) = parts.optional(Rule::value) {
            let (place, item) = (self.place(&item), self.value(item, wanted)?);
            let ty = self.eval.type_of(item);
            items.push(item);
            if ty == Type::UNSET {
                continue;
            }
            let earlier = element.unwrap_or(ty);
            element = Some(self.eval.common_type(earlier, ty).ok_or_else(|| {
                let (earlier, item) = (self.eval.show_type(earlier), self.eval.describe(item));
                Fault::at(place, format!("the elements before this have type `{earlier}`, but this is {item}"))
            })?);
        }
        if let Some(written) = parts.next() {
            let written = self.type_named(written)?;
            self.check_elements(&items, element, written, place)?;
            element = Some(written);
        }
        wanted.map_or(Ok(()), |wanted| self.check_elements(&items, element, wanted, place))?;
        let untyped =
            || Fault::at(place, "the type of this list is unknown").help("write it after the list, as in `[]<int>`");
        Ok(self.eval.list(&items, element.or(wanted).ok_or_else(untyped)?))
    }

    fn check_elements(&self, items: &[Val], element: Option<Type>, wanted: Type, place: Place) -> Eval<()> {
        let Some(element) = element.filter(|&element| !self.eval.converts(element, wanted)) else { return Ok(()) };
        let misfit =
            items.iter().find(|&&item| item != Val::UNSET && !self.eval.converts(self.eval.type_of(item), wanted));
        let found = misfit.map_or_else(
            || format!("elements of type `{}`", self.eval.show_type(element)),
            |&item| self.eval.describe(item),
        );
        Err(Fault::at(place, format!("expected a list of `{}`, but this one has {found}", self.eval.show_type(wanted))))
    }

    fn dag(&mut self, parts: Parts<'t>, place: Place) -> Eval<Val> {
        self.open_dags += 1;
        let dag = self.dag_parts(parts, place);
        self.open_dags -= 1;
        dag
    }

    fn dag_parts(&mut self, mut parts: Parts<'t>, place: Place) -> Eval<Val> {
        let operator = parts.required();
        let first = Parts::of(operator.clone()).required();
        let is_lookup = ["!cast", "!getdagop"].iter().any(|name| first.as_str().starts_with(name));
        if !is_lookup && !matches!(first.as_rule(), Rule::name | Rule::unset | Rule::list) {
            return Err(Fault::at(
                self.place(&first),
                "a dag's operator must be a name, `?`, a list, a `!cast` or a `!getdagop`",
            ));
        }
        let mut written = vec![Written { value: self.place(&operator), name: Place::NOWHERE }];
        let operator = self.value(operator, None)?;
        let (name, _) = self.dag_name(&mut parts);
        let (mut args, mut names) = (Vec::new(), Vec::new());
        for mut arg in parts.map(Parts::of) {
            let value = arg.optional(Rule::value);
            let (name, name_place) = self.dag_name(&mut arg);
            written
                .push(Written { value: value.as_ref().map_or(Place::NOWHERE, |it| self.place(it)), name: name_place });
            args.push(value.map_or(Ok(Val::UNSET), |value| self.value(value, None))?);
            names.push(name);
        }
        self.eval.dags.insert(place, written);
        Ok(self.eval.written_dag([operator, name], &args, &names, place))
    }

    fn dag_name(&mut self, parts: &mut Parts<'t>) -> (Val, Place) {
        let Some(name) = parts.optional(Rule::variable) else { return (Val::UNSET, Place::NOWHERE) };
        (self.eval.string(&name.as_str()[1..], Quote::Plain), self.place(&name))
    }
}
