//! Zcmp, which qemu 7.2 lacks: each instruction must leave the registers and the stack as its expansion does.

use std::fmt::Write;

/// What is reported after each case: 32 registers of 8 bytes each, and then the stack.
pub const REPORT: usize = 32 * 8 + STACK;
/// `sp` starts in the middle, and the largest frame has 160 bytes.
const STACK: usize = 2 * 176;

/// One instruction, and the sequence that the manual gives for it.
pub struct Case {
    pub instruction: String,
    expansion: String,
}

pub fn cases(xlen: u32) -> Vec<Case> {
    let (bytes, load, store) = if xlen == 64 { (8, "ld", "sd") } else { (4, "lw", "sw") };
    let mut cases = Vec::new();
    for count in (0..=12).filter(|&count| count != 11) {
        let list = match count {
            0 => "{ra}".to_owned(),
            1 => "{ra, s0}".to_owned(),
            _ => format!("{{ra, s0-s{}}}", count - 1),
        };
        let registers: Vec<_> = (0..count).rev().map(|index| format!("s{index}")).chain(["ra".to_owned()]).collect();
        let below = |access: &str, top: i32| -> String {
            registers.iter().zip(1..).map(|(name, at)| format!("{access} {name}, {}(sp); ", top - at * bytes)).collect()
        };
        for extra in [0, 16, 32, 48] {
            let size = ((count + 1) * bytes + 15) / 16 * 16 + extra;
            let expansion = format!("{}addi sp, sp, -{size}", below(store, 0));
            cases.push(Case { instruction: format!("cm.push {list}, -{size}"), expansion });
            for (name, ending) in [("cm.pop", ""), ("cm.popret", "ret"), ("cm.popretz", "li a0, 0; ret")] {
                // The frame's return address is odd, which a jump ignores.
                let aim = format!("lla t0, 3f + 1; {store} t0, {}(sp); ", size - (count + 1) * bytes);
                let expansion = format!("{aim}{}addi sp, sp, {size}; {ending}", below(load, size));
                cases.push(Case { instruction: format!("{aim}{name} {list}, {size}"), expansion });
            }
        }
    }
    for (a, b) in (0..8).flat_map(|a| (0..8).map(move |b| (a, b))) {
        let expansion = format!("mv a0, s{a}; mv a1, s{b}");
        cases.push(Case { instruction: format!("cm.mva01s s{a}, s{b}"), expansion });
        let expansion = format!("mv s{a}, a0; mv s{b}, a1");
        cases.extend((a != b).then(|| Case { instruction: format!("cm.mvsa01 s{a}, s{b}"), expansion }));
    }
    cases
}

/// Both forms have one layout. Each case runs twice, because only code that has run is compiled, and the second reports.
pub fn assembly(xlen: u32, cases: &[Case], is_expanded: bool) -> String {
    let store = if xlen == 64 { "sd" } else { "sw" };
    let mut text = String::from(".option exact\n.globl _start\n_start:\n");
    for case in cases {
        let code = if is_expanded { &case.expansion } else { &case.instruction };
        // `t1` tells whether it has returned.
        writeln!(
            text,
            "li tp, 2
             1: jal gp, enter; {code}; li t1, 1; j 3f; .org 1b + 128
             3: addi tp, tp, -1; bnez tp, 1b; jal gp, leave"
        )
        .unwrap();
    }
    text += "li a0, 0; li a7, 93; ecall\n";
    writeln!(
        text,
        "enter: lla sp, report + 256; addi t0, sp, {STACK}; li t1, 1; li t2, 1664525
         1: mul t1, t1, t2; addi t1, t1, 1; addi t0, t0, -4; sw t1, 0(t0); bne t0, sp, 1b
         addi sp, sp, {STACK} / 2
         .irp n, 1, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
         li t2, 1664525; mul t1, t1, t2; mv x\\n, t1
         .endr
         jr gp

         leave: lla tp, report"
    )
    .unwrap();
    (0..32).for_each(|number| writeln!(text, "{store} x{number}, {}(tp)", 8 * number).unwrap());
    text + &format!(
        "li a0, 1; mv a1, tp; li a2, {REPORT}; li a7, 64; ecall; jr gp\n.bss\n.balign 16\nreport: .skip {REPORT}\n"
    )
}
