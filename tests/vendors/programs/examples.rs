//! The instructions of `defs/examples`.

use crate::hart::{Hart, unsigned};

pub fn factorial(hart: &mut Hart) {
    const TEXT: &str = "factorial a0, a1";
    let mut product = 1_u32;
    for n in 1..100 {
        product = product.wrapping_mul(n);
        hart.gives(TEXT, [0, n.into(), 0], product.into());
    }
    for (n, result) in [(0, 1), (5, 120), (12, 479_001_600), (13, 1_932_053_504), (33, 1 << 31), (34, 0), (-1, 0)] {
        hart.gives(TEXT, [7, n, 0], result);
    }
    for addend in [-2048, -1, 0, 158, 160, 2047] {
        hart.computes(&format!("dummyIType a0, a1, {addend}"), |_, a, _| a + addend);
    }
}

pub fn tiny16(hart: &mut Hart) {
    hart.computes("add r1, r2, r3", |_, a, b| a + b);
    hart.computes("sub r1, r2, r3", |_, a, b| a - b);
    hart.computes("and r1, r2, r3", |_, a, b| a & b);
    hart.computes("or r1, r2, r3", |_, a, b| a | b);
    hart.computes("xor r1, r2, r3", |_, a, b| a ^ b);
    hart.computes("shl r1, r2, r3", |_, a, b| a << unsigned(b, 16).min(16));
    hart.computes("shr r1, r2, r3", |_, a, b| unsigned(a, 16) >> unsigned(b, 16).min(16));
    for addend in [-32, -1, 0, 31] {
        hart.computes(&format!("addi r1, r2, {addend}"), |_, a, _| a + addend);
    }
    for value in [0, 0x1234, 0xffff] {
        hart.computes(&format!("ldi r1, {value}"), |_, _, _| value);
    }
    for (suffix, size, offset) in [("b", 1, 0), ("b", 1, 63), ("w", 2, 0), ("w", 2, 126)] {
        let rest = format!("{suffix} r1, [r2, {offset}]");
        hart.does(&format!("ld{rest}"), |world, [_, base, _]| world.set(0, world.load(base + offset, size)));
        hart.does(&format!("st{rest}"), |world, [value, base, _]| world.store(base + offset, size, value));
    }
    for distance in [-64, 0, 62] {
        hart.does(&format!("beq r1, r2, {distance}"), |world, [a, b, _]| world.branch_if(a == b, distance));
        hart.does(&format!("bne r1, r2, {distance}"), |world, [a, b, _]| world.branch_if(a != b, distance));
    }
    for distance in [-4096, 4094] {
        hart.does(&format!("jmp {distance}"), |world, _| world.branch_if(true, distance));
    }
}
