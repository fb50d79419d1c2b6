//! Checks each generated crate: every instruction has semantics, and every one that is tested here has been run.

mod analysis;
mod corev;
#[macro_use]
#[path = "../../generated/programs/differential.rs"]
mod differential;
mod examples;
mod hart;
mod thead;

use hart::{Hart, hart};

fn zicond(hart: &mut Hart) {
    hart.computes("czero.eqz a0, a1, a2", |_, value, condition| value * i128::from(condition != 0));
    hart.computes("czero.nez a0, a1, a2", |_, value, condition| value * i128::from(condition == 0));
}

fn xqcili(hart: &mut Hart) {
    for (mnemonic, bits) in [("qc.li", 20), ("qc.e.li", 32)] {
        let top = 1_i128 << (bits - 1);
        for value in (0..bits - 1).map(|bit| 1 << bit).chain([0, -1, -top, top - 1]) {
            hart.computes(&format!("{mnemonic} a0, {value}"), |_, _, _| value);
        }
    }
}

fn main() {
    const CUSTOM: [&str; 6] = ["cv.", "th.", "qc.", "czero.", "factorial", "dummy"];
    let corev32 = hart!(corev32, gpr[10], big_endian: false, CUSTOM);
    corev32.passes(&[corev::alu, corev::mac, corev::memory, corev::branches, zicond]);
    let thead32 = hart!(thead32, gpr[10], big_endian: false, CUSTOM);
    thead32.passes(&[thead::arithmetic, thead::pairs, xqcili, examples::factorial]);
    hart!(thead64, gpr[10], big_endian: false, CUSTOM).passes(&[thead::arithmetic, thead::pairs, zicond]);
    hart!(tiny16, reg[1], big_endian: true, [""]).passes(&[examples::tiny16]);

    analysis::agrees_with_the_manuals();
    effects_agree_with_execute!(corev32, except: []);
    effects_agree_with_execute!(thead32, except: []);
    effects_agree_with_execute!(thead64, except: []);
    effects_agree_with_execute!(tiny16, except: []);
}
