//! Effects as Rust: on `state`, which holds the registers, and `machine`, which holds memory and control flow.

use isakit_ir::{Effect, Expr, Float, Kind, Node, Sign, StateId, Width};

use super::numbers::{masked, resized};
use super::text::Text;
use super::{Emitter, Machine, native, native_bits};

impl<'a> Emitter<'a> {
    fn machine(&self) -> &'a Machine<'a> {
        self.machine.expect("pure code has no effects")
    }

    /// Writes the operands, and has `finish` join them. Those that may borrow `state` or `machine` go into locals first.
    pub(super) fn staged(&mut self, operands: &[Expr], finish: impl FnOnce(&mut Self, Vec<Text>) -> String) -> Text {
        let borrows = |node: Node| match node {
            Node::Expr(Expr { kind: Kind::Effect(effect, _), .. }) => effect.changes_something(),
            _ => node.called().is_some_and(|callee| self.functions[callee].effects.is_impure),
        };
        if !operands.iter().any(|operand| Node::Expr(operand).any(&mut { borrows })) {
            let texts = operands.iter().map(|operand| self.number(operand)).collect();
            return Text::atom(finish(self, texts));
        }
        let mut code = String::new();
        let mut texts = Vec::new();
        for operand in operands {
            if operand.as_constant().is_some() {
                texts.push(self.number(operand));
                continue;
            }
            let (value, name) = (self.number(operand).code, self.names.value("operand"));
            code += &format!("let {name} = {value};\n");
            texts.push(Text::atom(name));
        }
        Text::loose(format!("{{\n{code}{}\n}}", finish(self, texts)))
    }

    /// An effect that gives a value: a `bool` for a comparison, and else its native type.
    pub(super) fn effect_value(&mut self, effect: Effect, operands: &[Expr], width: Width) -> Text {
        let machine = self.machine();
        match effect {
            Effect::Pc => masked(resized(Text::atom("machine.pc()"), Width::DOUBLE, width), width),
            Effect::Retired => Text::atom("machine.retired()"),
            Effect::Read(state) => {
                self.staged(operands, |this, index| this.cell(state, index.first().zip(operands.first())))
            }
            Effect::Load => self.staged(operands, |_, texts| {
                let address = resized(texts[0].clone(), operands[0].width, Width::DOUBLE).code;
                match width.bits() {
                    bits if bits == native_bits(width) => {
                        format!("{}::from_{}_bytes(machine.load({address})?)", native(width), machine.endian())
                    }
                    bits if bits > 64 => {
                        format!("{}.number::<{}>(machine.load({address})?)", machine.byte_order, bits / 8)
                    }
                    bits => format!(
                        "{}::try_from({}.number::<{}>(machine.load({address})?)).unwrap_or(0)",
                        native(width),
                        machine.byte_order,
                        bits / 8
                    ),
                }
            }),
            Effect::Float(op) => {
                let result = self.staged(operands, |this, texts| this.float(op, texts, width));
                if matches!(op, Float::ToInt(_)) { resized(result, Width::DOUBLE, width) } else { result }
            }
            _ => unreachable!("the checker lets nothing use what this gives"),
        }
    }

    pub(super) fn effect_statement(&mut self, effect: Effect, operands: &[Expr], width: Width) -> String {
        let machine = self.machine();
        let address = |texts: &[Text]| resized(texts[0].clone(), operands[0].width, Width::DOUBLE).code;
        let code = match effect {
            Effect::Trap(cause) => return format!("Trap::{cause:?}.raise()?;"),
            Effect::SyncCode => return "machine.sync_code();".to_owned(),
            Effect::Yield => return "machine.yield_after();".to_owned(),
            Effect::Blame => self.staged(operands, |_, texts| format!("machine.blame({});", address(&texts))),
            Effect::Jump if machine.checks_jumps => {
                self.staged(operands, |_, texts| format!("machine.jump_if_aligned({})?;", address(&texts)))
            }
            Effect::Output(position) => return (machine.output)(position, &self.number(&operands[0]).code),
            Effect::Jump => self.staged(operands, |_, texts| format!("machine.jump({});", address(&texts))),
            Effect::Write(state) => self.staged(operands, |this, mut texts| {
                let value = texts.pop().map_or(String::new(), |value| value.code);
                let cell = this.cell(state, texts.first().zip(operands.first()));
                format!("{cell} = {value};")
            }),
            Effect::Store => self.staged(operands, |_, texts| {
                let bytes = match operands[1].width {
                    width if width.bits() == native_bits(width) => {
                        texts[1].method(&format!("to_{}_bytes", machine.endian()), "").code
                    }
                    width => format!(
                        "{}.bytes::<{}>({})",
                        machine.byte_order,
                        width.bits() / 8,
                        resized(texts[1].clone(), width, Width::WIDEST).code
                    ),
                };
                format!("machine.store({}, {bytes})?;", address(&texts))
            }),
            _ => return format!("let _ = {};", self.effect_value(effect, operands, width).code),
        };
        // The locals that it staged have names of their own, so they need no block.
        code.code.strip_prefix("{\n").and_then(|inner| inner.strip_suffix("\n}")).unwrap_or(&code.code).to_owned()
    }

    fn cell(&self, state: StateId, index: Option<(&Text, &Expr)>) -> String {
        let field = format!("state.{}", self.machine().states[state.0]);
        match index {
            None => field,
            Some((_, Expr { kind: Kind::Constant(index), .. })) => format!("{field}[{index}]"),
            Some((index, _)) => format!("{field}[{}]", index.cast("usize").code),
        }
    }

    fn float(&self, op: Float, mut texts: Vec<Text>, width: Width) -> String {
        let world = &self.functions.world;
        let field = |state| self.cell(state, None);
        let mode = op.rounds().then(|| texts.pop()).flatten();
        let mode = mode.map(|mode| {
            format!("internal::rounding({}, {})?", mode.code, world.rounding_mode.map_or("0".to_owned(), field))
        });
        let (name, extra) = match op {
            Float::Convert => (format!("convert::<_, {}>", native(width)), None),
            Float::ToInt(Sign::Signed) => ("to_signed".to_owned(), Some(width.bits().to_string())),
            Float::ToInt(Sign::Unsigned) => ("to_unsigned".to_owned(), Some(width.bits().to_string())),
            Float::FromInt(Sign::Unsigned) => (format!("from_unsigned::<{}>", native(width)), None),
            Float::FromInt(Sign::Signed) => {
                texts[0] = texts[0].cast("i64");
                (format!("from_signed::<{}>", native(width)), None)
            }
            _ => (format!("{op:?}").to_lowercase(), None),
        };
        let flags = format!("&mut {}", world.float_flags.map_or("0".to_owned(), field));
        let arguments: Vec<_> =
            texts.into_iter().map(|text| text.code).chain(extra).chain(mode).chain([flags]).collect();
        format!("float::{name}({})", arguments.join(", "))
    }
}
