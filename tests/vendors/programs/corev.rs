//! CORE-V, from the CV32E40P User Manual's chapter on its custom instructions.

use crate::hart::{Hart, signed, unsigned};

type Extend = fn(i128, u32) -> i128;

/// Divides by 2^`amount`, towards minus infinity. The sum is a 32-bit one, as in the core's adder.
fn normalize(sum: i128, amount: i128, extend: Extend, rounding: &str) -> i128 {
    let divisor = 2_i128.pow(amount as u32);
    extend(sum + if rounding.is_empty() { 0 } else { divisor / 2 }, 32).div_euclid(divisor)
}

pub fn alu(hart: &mut Hart) {
    hart.computes("cv.abs a0, a1", |_, a, _| a.abs());
    for (u, extend) in [("", signed as Extend), ("u", unsigned)] {
        hart.computes(&format!("cv.sle{u} a0, a1, a2"), |_, a, b| (extend(a, 32) <= extend(b, 32)).into());
        hart.computes(&format!("cv.min{u} a0, a1, a2"), |_, a, b| extend(a, 32).min(extend(b, 32)));
        hart.computes(&format!("cv.max{u} a0, a1, a2"), |_, a, b| extend(a, 32).max(extend(b, 32)));
        for (operation, sign) in [("add", 1), ("sub", -1)] {
            for r in ["", "r"] {
                let mnemonic = format!("cv.{operation}{u}{r}n");
                for amount in 0..32 {
                    let text = format!("{mnemonic} a0, a1, a2, {amount}");
                    hart.computes(&text, |_, a, b| normalize(a + sign * b, amount, extend, r));
                }
                let text = format!("{mnemonic}r a0, a1, a2");
                hart.computes(&text, |d, a, b| normalize(d + sign * a, unsigned(b, 5), extend, r));
            }
        }
    }
    for (size, bits) in [("b", 8), ("h", 16)] {
        hart.computes(&format!("cv.ext{size}s a0, a1"), |_, a, _| signed(a, bits));
        hart.computes(&format!("cv.ext{size}z a0, a1"), |_, a, _| unsigned(a, bits));
    }
    for bits in 0..32 {
        let limit = if bits == 0 { 1 } else { 2_i128.pow(bits - 1) };
        hart.computes(&format!("cv.clip a0, a1, {bits}"), |_, a, _| a.clamp(-limit, limit - 1));
        hart.computes(&format!("cv.clipu a0, a1, {bits}"), |_, a, _| a.clamp(0, limit - 1));
    }
    hart.computes("cv.clipr a0, a1, a2", |_, a, b| a.clamp(-(unsigned(b, 31) + 1), unsigned(b, 31)));
    hart.computes("cv.clipur a0, a1, a2", |_, a, b| a.clamp(0, unsigned(b, 31)));

    hart.gives("cv.abs a0, a1", [0, 0x8000_0000, 0], 0x8000_0000);
    hart.gives("cv.clip a0, a1, 8", [0, -300, 0], -128);
    hart.gives("cv.clipu a0, a1, 9", [0, 300, 0], 255);
    hart.gives("cv.addrn a0, a1, a2, 2", [0, 7, 3], 3);
    hart.gives("cv.subn a0, a1, a2, 1", [0, 2, 5], -2);
    hart.gives("cv.subun a0, a1, a2, 1", [0, 2, 5], 0x7fff_fffe);
    hart.gives("cv.addun a0, a1, a2, 1", [0, 0xffff_ffff, 3], 1);
    hart.gives("cv.subrnr a0, a1, a2", [20, 6, 34], 4);
}

pub fn mac(hart: &mut Hart) {
    hart.computes("cv.mac a0, a1, a2", |d, a, b| d + a * b);
    hart.computes("cv.msu a0, a1, a2", |d, a, b| d - a * b);
    for (sign, extend) in [("s", signed as Extend), ("u", unsigned)] {
        for (hh, low) in [("", 0), ("hh", 16)] {
            let product = |a: i128, b: i128| extend(a >> low, 16) * extend(b >> low, 16);
            hart.computes(&format!("cv.mul{hh}{sign} a0, a1, a2"), |_, a, b| product(a, b));
            for r in ["", "r"] {
                for amount in 0..32 {
                    let rest = format!("{hh}{sign}{r}n a0, a1, a2, {amount}");
                    let scaled = |sum| normalize(sum, amount, extend, r);
                    hart.computes(&format!("cv.mul{rest}"), |_, a, b| scaled(product(a, b)));
                    hart.computes(&format!("cv.mac{rest}"), |d, a, b| scaled(product(a, b) + d));
                }
            }
        }
    }

    // A half times minus a half, in Q15.
    hart.gives("cv.mulsrn a0, a1, a2, 15", [0, 0x4000, 0xc000], -0x2000);
    hart.gives("cv.mulhhun a0, a1, a2, 16", [0, 0xffff_0000, 0xffff_0001], 0xfffe);
    hart.gives("cv.macurn a0, a1, a2, 3", [7, 7, 3], 4);
}

pub fn memory(hart: &mut Hart) {
    const STEPS: [i128; 4] = [-2048, -1, 0, 2047];
    let loads =
        [("lb", 1, signed as Extend), ("lbu", 1, unsigned), ("lh", 2, signed), ("lhu", 2, unsigned), ("lw", 4, signed)];
    for (name, size, extend) in loads {
        let steps = STEPS.map(|step| (step.to_string(), Some(step)));
        for (operand, step) in steps.into_iter().chain([("a2".to_owned(), None)]) {
            hart.does(&format!("cv.{name} a0, (a1), {operand}"), |world, [_, base, register]| {
                world.set(0, extend(world.load(base, size), 8 * size));
                world.set(1, base + step.unwrap_or(register));
            });
        }
        hart.does(&format!("cv.{name} a0, a2(a1)"), |world, [_, base, offset]| {
            world.set(0, extend(world.load(base + offset, size), 8 * size));
        });
        // The loaded value wins over the stepped base.
        hart.does(&format!("cv.{name} a0, (a0), 4"), |world, [base, ..]| {
            world.set(0, extend(world.load(base, size), 8 * size));
        });
        hart.faults(&format!("cv.{name} a0, (a1), 4"), [1, 0x40, 0], 0x40);
    }
    for (name, size) in [("sb", 1), ("sh", 2), ("sw", 4)] {
        for step in STEPS {
            hart.does(&format!("cv.{name} a0, (a1), {step}"), |world, [value, base, _]| {
                world.store(base, size, value);
                world.set(1, base + step);
            });
        }
        hart.does(&format!("cv.{name} a0, (a1), a2"), |world, [value, base, step]| {
            world.store(base, size, value);
            world.set(1, base + step);
        });
        hart.does(&format!("cv.{name} a0, a2(a1)"), |world, [value, base, offset]| {
            world.store(base + offset, size, value);
        });
        hart.faults(&format!("cv.{name} a0, (a1), a2"), [1, 0x40, 4], 0x40);
    }
}

pub fn branches(hart: &mut Hart) {
    for value in [-16, -1, 0, 1, 15] {
        for distance in [-4096, -2, 8, 4094] {
            let operands = format!("a1, {value}, {distance}");
            hart.does(&format!("cv.beqimm {operands}"), |world, [_, a, _]| world.branch_if(a == value, distance));
            hart.does(&format!("cv.bneimm {operands}"), |world, [_, a, _]| world.branch_if(a != value, distance));
        }
    }
}
