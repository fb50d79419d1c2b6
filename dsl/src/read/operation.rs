//! Reads the bang operators. Their type rules are in [`super::signature`].

use super::Reader;
use super::scope::Scope;
use super::signature::{Call, Operand, Want};
use crate::eval::{Eval, Fault};
use crate::store::{Meaning, Op, Quote, Type, Val};
use crate::syntax::{Parts, Rule, Syntax};
use crate::text::Place;

impl<'t> Reader<'t> {
    pub(super) fn operation(&mut self, mut parts: Parts<'t>, hint: Option<Type>) -> Eval<Val> {
        let name = parts.required();
        let (place, name) = (self.place(&name), name.as_str());
        let unknown = || Fault::at(place, format!("unknown operator `{name}`")).suggest(name, Op::names());
        let (op, counts) = Op::named(name).ok_or_else(unknown)?;
        let written = parts.unless(Rule::value).map(|ty| self.type_named(ty)).transpose()?;
        let needs_type = matches!(op, Op::Cast | Op::IsA(_) | Op::Exists(_) | Op::Instances | Op::GetDagArg);
        if written.is_some() != needs_type && op != Op::GetDagOperator {
            let problem =
                if needs_type { format!("needs a type, as in `{name}<T>(...)`") } else { "takes no type".to_owned() };
            return Err(Fault::at(place, format!("`{name}` {problem}")));
        }
        let operands: Vec<Syntax> = parts.collect();
        if !counts.contains(&operands.len()) {
            let wanted = match counts.into_inner() {
                (1, 1) => "1 operand".to_owned(),
                (least, usize::MAX) => format!("{least} or more operands"),
                (least, most) if least == most => format!("{least} operands"),
                (least, most) => format!("{least} to {most} operands"),
            };
            return Err(Fault::at(place, format!("`{name}` takes {wanted}, but has {}", operands.len())));
        }
        let call = Call { op, place, written: written.unwrap_or(Type::RECORD), hint };
        let operands = operands.into_iter();
        match op {
            Op::Foreach | Op::Filter => self.mapping(call, operands),
            Op::Foldl => self.foldl(call, operands),
            _ => self.plain(call, operands),
        }
    }

    fn operand(&mut self, syntax: Syntax<'t>, hint: Option<Type>) -> Eval<Operand> {
        let (place, value) = (self.place(&syntax), self.value(syntax, hint)?);
        Ok(Operand { value, ty: self.eval.type_of(value), place })
    }

    fn plain(&mut self, call: Call, syntax: impl Iterator<Item = Syntax<'t>>) -> Eval<Val> {
        let mut operands = Vec::new();
        // The type that the operands so far have in common, for the operators whose operands must be alike.
        let mut shared = call.hint.filter(|_| matches!(call.op, Op::ListConcat | Op::ListRemove));
        for (index, syntax) in syntax.enumerate() {
            let hint = if matches!((call.op, index), (Op::If, 1 | 2)) { call.hint } else { shared };
            let operand = self.operand(syntax, hint)?;
            self.require(call, operand, Want::of(call.op, index))?;
            if Want::are_alike(call.op, index) && operand.ty != Type::UNSET {
                shared = Some(self.unite(call, shared, operand)?);
            }
            operands.push(operand);
        }
        let ty = self.result_type(call, &operands, shared)?;
        let mut values: Vec<Val> = operands.iter().map(|operand| operand.value).collect();
        if let (Op::Cast | Op::Exists(_), Some(template)) = (call.op, self.multiclass.or(self.record)) {
            self.eval.note_lookup(template, values[0], call.place)?;
        }
        let (zero, one) = (self.eval.int(0), self.eval.int(1));
        let mut op = call.op;
        match (op, &operands[..]) {
            (Op::IsA(_), _) => op = Op::IsA(call.written),
            (Op::Exists(_), _) => op = Op::Exists(call.written),
            (Op::Instances, []) => values.push(self.eval.string(".*", Quote::Plain)),
            (Op::Substr, [_, _]) => values.push(self.eval.int(i64::MAX)),
            (Op::Find, [_, _]) => values.push(zero),
            (Op::Range, [end]) if end.ty == Type::INT => values = vec![zero, end.value, one],
            (Op::Range, [list]) => {
                values = vec![zero, self.apply(Call { op: Op::Size, ..call }, &[list.value], Type::INT)?, one]
            }
            (Op::Range, [start, ..]) => {
                self.require(call, *start, Want::Int)?;
                values.resize(3, one);
            }
            _ => {}
        }
        // Three or more operands nest from the right.
        let is_chain =
            matches!(op, Op::Add | Op::And | Op::Con | Op::ListConcat | Op::Mul | Op::Or | Op::StrConcat | Op::Xor);
        while is_chain && values.len() > 2 {
            let last_two = values.split_off(values.len() - 2);
            values.push(self.apply(call, &last_two, ty)?);
        }
        self.apply(Call { op, ..call }, &values, ty)
    }

    fn apply(&mut self, call: Call, operands: &[Val], ty: Type) -> Eval<Val> {
        self.eval.operate(call.op, operands, ty, call.place, self.context())
    }

    pub(super) fn cond(&mut self, mut parts: Parts<'t>, hint: Option<Type>, place: Place) -> Eval<Val> {
        let place = Place::new(place.range().start..place.range().start + Op::Cond.name().len());
        let call = Call { op: Op::Cond, place, written: Type::RECORD, hint };
        let (mut conditions, mut results, mut shared) = (Vec::new(), Vec::new(), None);
        while let Some(condition) = parts.next() {
            conditions.push(self.value(condition, None)?);
            let result = self.operand(parts.required(), hint)?;
            if result.ty != Type::UNSET {
                shared = Some(self.unite(call, shared, result)?);
            }
            results.push(result.value);
        }
        let ty = self.result_type(call, &[], shared)?;
        self.apply(call, &[conditions, results].concat(), ty)
    }

    /// `!foreach(variable, sequence, body)` and `!filter(variable, list, body)`.
    fn mapping(&mut self, call: Call, mut syntax: impl Iterator<Item = Syntax<'t>>) -> Eval<Val> {
        let [variable, sequence, body] = std::array::from_fn(|_| syntax.next().expect("the operands were counted"));
        let sequence = self.operand(sequence, None)?;
        self.require(call, sequence, if call.op == Op::Foreach { Want::ListOrDag } else { Want::List })?;
        let element = self.eval.types.element(sequence.ty);
        let hint = call.hint.and_then(|hint| self.eval.types.element(hint)).filter(|_| call.op == Op::Foreach);
        let ([variable], body) = self.body([(variable, element.unwrap_or(Type::DAG))], body, hint)?;
        let ty = if call.op == Op::Foreach && element.is_some() {
            self.require(call, body, Want::Typed)?;
            self.eval.types.list(body.ty)
        } else {
            sequence.ty
        };
        self.apply(call, &[variable, sequence.value, body.value], ty)
    }

    /// `!foldl(start, list, total, item, body)`.
    fn foldl(&mut self, call: Call, mut syntax: impl Iterator<Item = Syntax<'t>>) -> Eval<Val> {
        let [start, list, total, item, body] =
            std::array::from_fn(|_| syntax.next().expect("the operands were counted"));
        let (start, list) = (self.operand(start, None)?, self.operand(list, None)?);
        self.require(call, start, Want::Typed)?;
        self.require(call, list, Want::List)?;
        let element = self.eval.types.element(list.ty).unwrap_or(Type::UNSET);
        let ([total, item], body) = self.body([(total, start.ty), (item, element)], body, None)?;
        if body.ty != start.ty {
            let (wanted, found) = (self.eval.show_type(start.ty), self.eval.describe(body.value));
            return Err(Fault::at(body.place, format!("`!foldl` starts from type `{wanted}`, but this is {found}")));
        }
        self.apply(call, &[total, item, start.value, list.value, body.value], start.ty)
    }

    /// Reads the last operand of an operator, with the variables that the operator binds in it.
    fn body<const N: usize>(
        &mut self,
        variables: [(Syntax<'t>, Type); N],
        body: Syntax<'t>,
        hint: Option<Type>,
    ) -> Eval<([Val; N], Operand)> {
        let mut bound = Vec::new();
        let mut places = Vec::new();
        for (syntax, ty) in variables {
            let place = self.place(&syntax);
            let word = Parts::of(syntax).required();
            if word.as_rule() != Rule::name || self.place(&word) != place {
                return Err(Fault::at(place, "expected the name of a new variable"));
            }
            let (name, _) = self.name(&word);
            let is_field = self.record.is_some_and(|record| self.eval[record].field(name).is_some());
            if is_field || self.bound.contains(&name) || bound.iter().any(|&(other, _)| other == name) {
                return Err(self.redefined(name, place));
            }
            bound.push((name, self.eval.variable(name, ty)));
            places.push(place);
        }
        self.bound.extend(bound.iter().map(|&(name, _)| name));
        let body = self.scoped(Scope::with(bound.iter().copied()), |this| {
            for (&(name, _), &place) in bound.iter().zip(&places) {
                this.note_declaration(name, place, Meaning::Variable(place));
            }
            this.operand(body, hint)
        });
        self.bound.truncate(self.bound.len() - N);
        Ok((std::array::from_fn(|index| bound[index].1), body?))
    }
}
