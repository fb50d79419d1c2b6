//! The IR's operations in Verilog. What is known of the operands' bits narrows each, or turns it into wiring.

use isakit_ir::{Binary, Comparison, Sign, Unary, Width};

use super::bus::{Bit, Bus, ONE, ZERO, bits_for, literal};
use super::netlist::Netlist;

/// Simulators differ on longer shift amounts.
const WIDEST_AMOUNT: u32 = 32;
/// Icarus 11 gets a wider one wrong unless it stands in a function.
const WIDEST_DIVISION: u32 = 64;

impl Netlist {
    pub fn unary(&mut self, op: Unary, value: &Bus) -> Bus {
        let width = value.width();
        if let Some((known, exact)) = value.as_constant().zip(Width::new(width)) {
            return Bus::constant(width, op.apply(exact, known));
        }
        match op {
            Unary::Not => self.gate("not", width, if width == 1 { "!@" } else { "~@" }, &[value]),
            Unary::Negate => self.gate("negated", width, "-@", &[value]),
            Unary::SwapBytes => value.0.rchunks(8).flatten().copied().collect(),
            Unary::LeadingZeros | Unary::TrailingZeros | Unary::CountOnes => self.count(op, value).slice(0, width),
        }
    }

    fn count(&mut self, op: Unary, value: &Bus) -> Bus {
        let (width, top) = (value.width(), value.width() - 1);
        let bits = bits_for(width as usize);
        let (number, place) = (|value: u32| format!("{bits}'d{value}"), format!("i[{}:0]", bits - 1));
        let (upwards, downwards) = (format!("i = 0; i < {width}; i = i + 1"), format!("i = {top}; i >= 0; i = i - 1"));
        let (noun, first, order, next) = match op {
            Unary::LeadingZeros => ("leading_zeros", width, upwards, format!("{} - {place}", number(top))),
            Unary::TrailingZeros => ("trailing_zeros", width, downwards, place),
            _ => ("ones", 0, upwards, format!("count + {}", number(1))),
        };
        let function = self.function(&format!("{noun}_{width}"), |name| {
            let (high, first) = (bits - 1, number(first));
            format!(
                "  function automatic [{high}:0] {name}(input [{top}:0] value);\n    integer i;\n    \
                 reg [{high}:0] count;\n    begin\n      count = {first};\n      for ({order})\n        \
                 if (value[i]) count = {next};\n      {name} = count;\n    end\n  endfunction\n"
            )
        });
        self.gate(noun, bits, "@(#)", &[&function, value])
    }

    /// An element of a constant table. Past the end of `values` it is zero.
    pub fn rom(&mut self, table: &str, width: u32, values: &[u128], index: &Bus) -> Bus {
        if let Some(index) = index.as_constant() {
            return Bus::constant(width, values.get(index as usize).copied().unwrap_or(0));
        }
        let function = self.function(&format!("rom_{table}"), |name| {
            let bits = index.width();
            let rows = values.iter().zip(0..).filter(|&(&value, _)| value != 0);
            let rows = rows.map(|(&value, at)| format!("      {bits}'d{at}: {name} = {};\n", literal(width, value)));
            format!(
                "  function automatic [{}:0] {name}(input [{}:0] value);\n    case (value)\n{}      \
                 default: {name} = {};\n    endcase\n  endfunction\n",
                width - 1,
                bits - 1,
                rows.collect::<String>(),
                literal(width, 0)
            )
        });
        self.gate(table, width, "@(#)", &[&function, index])
    }

    /// Both sides are equally wide, unless the right one is an amount.
    pub fn binary(&mut self, op: Binary, left: &Bus, right: &Bus) -> Bus {
        let (width, widest) = (left.width(), left.significant().max(right.significant()));
        match op {
            Binary::And | Binary::Or | Binary::Xor => self.bitwise(op, left, right),
            Binary::Add if left.0.iter().zip(&right.0).all(|(&a, &b)| a == ZERO || b == ZERO) => {
                self.bitwise(Binary::Or, left, right)
            }
            Binary::Add => self.narrowed("sum", widest + 1, "@ + @", left, right),
            Binary::Sub => self.narrowed("difference", width, "@ - @", left, right),
            Binary::Mul => match right.as_constant().filter(|factor| factor.is_power_of_two()) {
                Some(factor) => left.shifted_left(factor.ilog2()),
                None => self.narrowed("product", left.significant() + right.significant(), "@ * @", left, right),
            },
            Binary::Div(sign) | Binary::Rem(sign) => self.divide(op, sign, left, right),
            Binary::Min(sign) | Binary::Max(sign) => {
                let test = if op == Binary::Min(sign) { Comparison::Lt(sign) } else { Comparison::Gt(sign) };
                let takes_left = self.compare(test, left, right);
                self.select(&takes_left, left, right)
            }
            Binary::ShiftLeft | Binary::ShiftRight(_) => self.shift(op, left, right),
            Binary::RotateLeft | Binary::RotateRight => self.rotate(op, left, right),
        }
    }

    /// An operator whose result has zeros from bit `significant` up.
    fn narrowed(&mut self, noun: &str, significant: u32, template: &str, left: &Bus, right: &Bus) -> Bus {
        let width = significant.clamp(1, left.width());
        self.gate(noun, width, template, &[&left.slice(0, width), &right.slice(0, width)]).slice(0, left.width())
    }

    fn bitwise(&mut self, op: Binary, left: &Bus, right: &Bus) -> Bus {
        let wired = left.0.iter().zip(&right.0).map(|(&a, &b)| match (op, a, b) {
            (Binary::And, ZERO, _) | (Binary::And, _, ZERO) => Some(ZERO),
            (Binary::Or, ONE, _) | (Binary::Or, _, ONE) => Some(ONE),
            (Binary::And, ONE, bit) | (Binary::And, bit, ONE) | (_, ZERO, bit) | (_, bit, ZERO) => Some(bit),
            _ if a == b => Some(if op == Binary::Xor { ZERO } else { a }),
            _ => None,
        });
        let (widths, is_logical) = ([left.significant(), right.significant()], left.width() == 1);
        let (narrowest, widest) = (widths[0].min(widths[1]), widths[0].max(widths[1]));
        wired.collect::<Option<Bus>>().unwrap_or_else(|| match op {
            Binary::And => self.narrowed("and", narrowest, if is_logical { "@ && @" } else { "@ & @" }, left, right),
            Binary::Or => self.narrowed("or", widest, if is_logical { "@ || @" } else { "@ | @" }, left, right),
            _ => self.narrowed("xor", widest, "@ ^ @", left, right),
        })
    }

    /// On magnitudes, as simulators differ on a signed division that overflows.
    fn divide(&mut self, op: Binary, sign: Sign, left: &Bus, right: &Bus) -> Bus {
        let (width, is_quotient) = (left.width(), op == Binary::Div(sign));
        let by_zero = if is_quotient { Bus::constant(width, u128::MAX) } else { left.clone() };
        let is_zero = self.compare(Comparison::Eq, right, &Bus::constant(width, 0));
        let signs = [left, right].map(|side| Bus(vec![if sign == Sign::Signed { side.top() } else { ZERO }]));
        let (dividend, divisor) = (self.negated_if(&signs[0], left), self.negated_if(&signs[1], right));
        let (noun, template, is_negative) = match is_quotient {
            true => ("quotient", "@ / @", self.bitwise(Binary::Xor, &signs[0], &signs[1])),
            false => ("remainder", "@ % @", signs[0].clone()),
        };
        let significant = dividend.significant().max(divisor.significant());
        let magnitude = if significant <= WIDEST_DIVISION {
            self.narrowed(noun, significant, template, &dividend, &divisor)
        } else {
            let function = self.function(&format!("{noun}_{width}"), |name| {
                let (top, formula) = (width - 1, template.replacen('@', "value", 1).replace('@', "divisor"));
                format!(
                    "  function automatic [{top}:0] {name}(input [{top}:0] value, input [{top}:0] divisor);\n    \
                     {name} = {formula};\n  endfunction\n"
                )
            });
            self.gate(noun, width, "@(#, #)", &[&function, &dividend, &divisor])
        };
        let result = self.negated_if(&is_negative, &magnitude);
        self.select(&is_zero, &by_zero, &result)
    }

    fn negated_if(&mut self, condition: &Bus, value: &Bus) -> Bus {
        let negated = self.unary(Unary::Negate, value);
        self.select(condition, &negated, value)
    }

    fn shift(&mut self, op: Binary, value: &Bus, amount: &Bus) -> Bus {
        let width = value.width();
        let fill = if op == Binary::ShiftRight(Sign::Signed) { value.top() } else { ZERO };
        if let Some(by) = amount.as_constant().map(|by| by.min(width.into()) as u32) {
            return if op == Binary::ShiftLeft { value.shifted_left(by) } else { value.filled(by, width, fill) };
        }
        let mut amount = amount.slice(0, amount.significant());
        if amount.width() > WIDEST_AMOUNT {
            let is_large = self.compare(Comparison::Gt(Sign::Unsigned), &amount, &Bus::constant(amount.width(), 255));
            amount = self.select(&is_large, &Bus::constant(8, 255), &amount.slice(0, 8));
        }
        let template = match op {
            Binary::ShiftLeft => "@ << @",
            _ if fill == ZERO => "@ >> @",
            _ => "$unsigned($signed(#) >>> @)",
        };
        self.gate("shifted", width, template, &[value, &amount])
    }

    fn rotate(&mut self, op: Binary, value: &Bus, amount: &Bus) -> Bus {
        let width = value.width();
        if let Some(by) = amount.as_constant() {
            let (mut bits, by) = (value.0.clone(), (by % u128::from(width)) as usize);
            bits.rotate_right(if op == Binary::RotateLeft { by } else { width as usize - by });
            return Bus(bits);
        }
        let (turn, rest) = if width.is_power_of_two() {
            let turn = amount.slice(0, width.ilog2());
            (turn.clone(), self.unary(Unary::Negate, &turn))
        } else {
            let (amount, whole) = (amount.slice(0, amount.width().max(8)), |bits| Bus::constant(bits, width.into()));
            let turn = self.binary(Binary::Rem(Sign::Unsigned), &amount, &whole(amount.width())).slice(0, 8);
            (turn.clone(), self.binary(Binary::Sub, &whole(8), &turn))
        };
        let [up, down] = if op == Binary::RotateLeft { [turn, rest] } else { [rest, turn] };
        let high = self.shift(Binary::ShiftLeft, value, &up);
        let low = self.shift(Binary::ShiftRight(Sign::Unsigned), value, &down);
        self.bitwise(Binary::Or, &high, &low)
    }

    pub fn select(&mut self, condition: &Bus, then: &Bus, otherwise: &Bus) -> Bus {
        match condition.as_constant() {
            Some(0) => otherwise.clone(),
            None if then != otherwise => {
                let width = then.significant().max(otherwise.significant());
                let operands = [condition, &then.slice(0, width), &otherwise.slice(0, width)];
                self.gate("choice", width, "@ ? @ : @", &operands).slice(0, then.width())
            }
            _ => then.clone(),
        }
    }

    pub fn compare(&mut self, op: Comparison, left: &Bus, right: &Bus) -> Bus {
        let symbol = match op {
            Comparison::Eq | Comparison::Ne => return self.equality(op, left, right),
            Comparison::Lt(_) => "<",
            Comparison::Le(_) => "<=",
            Comparison::Gt(_) => ">",
            Comparison::Ge(_) => ">=",
        };
        let ([least, greatest], [other_least, other_greatest]) = (left.range(op.sign()), right.range(op.sign()));
        let extremes = [least.cmp(&other_greatest), greatest.cmp(&other_least)].map(|order| op.holds(order));
        if left == right || extremes[0] == extremes[1] {
            return Bus::truth(if left == right { op.holds(std::cmp::Ordering::Equal) } else { extremes[0] });
        }
        let width = left.significant().max(right.significant());
        let template = match op.sign() == Sign::Signed && width == left.width() {
            true => format!("$signed(#) {symbol} $signed(#)"),
            false => format!("@ {symbol} @"),
        };
        self.gate("test", 1, &template, &[&left.slice(0, width), &right.slice(0, width)])
    }

    /// A test for each run of bits that can differ, so that a mask reads as the fields that it keeps.
    fn equality(&mut self, op: Comparison, left: &Bus, right: &Bus) -> Bus {
        let pairs: Vec<_> = left.0.iter().zip(&right.0).map(|(&a, &b)| [a, b]).collect();
        let is_eq = op == Comparison::Eq;
        if pairs.iter().any(|pair| matches!(pair, [Bit::Constant(a), Bit::Constant(b)] if a != b)) {
            return Bus::truth(!is_eq);
        }
        let (template, join) = if is_eq { ("@ == @", Binary::And) } else { ("@ != @", Binary::Or) };
        pairs.split(|[a, b]| a == b).filter(|run| !run.is_empty()).fold(Bus::truth(is_eq), |all, run| {
            let [left, right] = [0, 1].map(|side| run.iter().map(|pair| pair[side]).collect::<Bus>());
            let test = self.gate("test", 1, template, &[&left, &right]);
            self.bitwise(join, &all, &test)
        })
    }
}
