//! T-Head's extensions, from the XTheadBa, XTheadMac and XTheadMemPair chapters of its specification.

use crate::hart::{Hart, signed, unsigned};

pub fn arithmetic(hart: &mut Hart) {
    for amount in 0..4 {
        hart.computes(&format!("th.addsl a0, a1, a2, {amount}"), |_, a, b| a + b * 2_i128.pow(amount));
    }
    for (mnemonic, sign) in [("th.mula", 1), ("th.muls", -1)] {
        hart.computes(&format!("{mnemonic} a0, a1, a2"), |d, a, b| d + sign * a * b);
        hart.computes(&format!("{mnemonic}h a0, a1, a2"), |d, a, b| {
            signed(d + sign * signed(a, 16) * signed(b, 16), 32)
        });
        if hart.bits == 64 {
            hart.computes(&format!("{mnemonic}w a0, a1, a2"), |d, a, b| signed(d + sign * a * b, 32));
        }
    }

    hart.gives("th.addsl a0, a1, a2, 3", [0, 1, 5], 41);
    hart.gives("th.mulah a0, a1, a2", [0x7fff_ffff, 0x1_ffff, 0xffff], -0x8000_0000);
    hart.gives("th.muls a0, a1, a2", [10, 3, -4], 22);
}

pub fn pairs(hart: &mut Hart) {
    let mut loads = vec![("lwd", 4, 3, signed as fn(i128, u32) -> i128), ("lwud", 4, 3, unsigned)];
    let mut stores = vec![("swd", 4, 3)];
    if hart.bits == 64 {
        loads.push(("ldd", 8, 4, signed));
        stores.push(("sdd", 8, 4));
    }
    for (name, size, shift, extend) in loads {
        for pair in 0..4 {
            hart.does(&format!("th.{name} a0, a1, (a2), {pair}, {shift}"), |world, [.., base]| {
                for index in 0..2 {
                    let address = base + i128::from((2 * pair + index) * size);
                    world.set(index as usize, extend(world.load(address, size), 8 * size));
                }
            });
        }
        hart.faults(&format!("th.{name} a0, a1, (a2), 0, {shift}"), [1, 2, 0x40], 0x40 + u64::from(size));
    }
    for (name, size, shift) in stores {
        for pair in 0..4 {
            hart.does(&format!("th.{name} a0, a1, (a2), {pair}, {shift}"), |world, [first, second, base]| {
                world.store(base + i128::from(2 * pair * size), size, first);
                world.store(base + i128::from((2 * pair + 1) * size), size, second);
            });
        }
    }
}
