//! What the generated crates say that instructions read, write and lead to, against their specifications.

/// Each row is a line, and then what it writes, what it reads, and what else it does at the address 0x10.
macro_rules! rows {
    ($isa:ident: $($line:literal => $expected:literal,)*) => {$({
        let inst: $isa::Inst = $line.parse().unwrap_or_else(|error| panic!("`{}`: {error}", $line));
        let effects = inst.effects().unwrap();
        let mut words = Vec::from_iter(effects.writes().map(|register| register.to_string()));
        words.push("<-".to_owned());
        words.extend(effects.reads().map(|register| register.to_string()));
        let flags = [(effects.loads(), "loads"), (effects.stores(), "stores"), (effects.has_side_effects(), "more")];
        words.extend(flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()));
        words.extend(Some(format!("{:?}", effects.flow())).filter(|flow| flow != "Next"));
        words.extend(effects.target(0x10).map(|target| format!("{target:#x}")));
        assert_eq!(sorted(&words.join(" ")), sorted($expected), "{}", $line);
    })*};
}

/// The words on each side of the arrow, whose order means nothing.
fn sorted(row: &str) -> Vec<Vec<&str>> {
    let mut sides = Vec::from_iter(row.split("<-").map(|side| Vec::from_iter(side.split_whitespace())));
    sides.iter_mut().for_each(|words| words.sort_unstable());
    sides
}

pub fn agrees_with_the_manuals() {
    rows! { corev32:
        "add a0, a1, a1" => "a0 <- a1",
        "add zero, zero, a1" => "<- a1",
        "auipc a0, 1" => "a0 <-",
        "lw a0, 4(sp)" => "a0 <- sp loads",
        "sw a0, 4(sp)" => "<- a0 sp stores",
        "beq a0, a1, -32" => "<- a0 a1 Branch 0xfffffff0",
        "jal ra, 2048" => "ra <- Jump 0x810",
        "jalr ra, 8(t0)" => "ra <- t0 Jump",
        "ecall" => "<- more Trap",
        "mret" => "<- more Jump",
        "fence" => "<- more",
        "fence.i" => "<- more",
        "csrrw a0, mscratch, a1" => "a0 <- a1 more",
        "lr.w a0, (a1)" => "a0 <- a1 loads more",
        "c.nop" => "<-",
        "c.addi a0, 1" => "a0 <- a0",
        "c.li a0, 1" => "a0 <-",
        "c.lwsp a0, 4(sp)" => "a0 <- sp loads",
        "c.beqz a0, 6" => "<- a0 Branch 0x16",
        "c.j -2" => "<- Jump 0xe",
        "c.jal 32" => "ra <- Jump 0x30",
        "c.jalr a0" => "ra <- a0 Jump",
        "c.jr ra" => "<- ra Jump",
        "c.ebreak" => "<- more Trap",
        "flw fa0, 0(a0)" => "fa0 <- a0 loads",
        "fmv.x.w a0, fa1" => "a0 <- fa1",
        "fcvt.d.s fa0, fa1" => "fa0 <- fa1 more",
        "fmadd.s fa0, fa1, fa2, fa1" => "fa0 <- fa1 fa2 more",
        "cv.mac a0, a1, a2" => "a0 <- a0 a1 a2",
        "cv.lw a0, (a1), 4" => "a0 a1 <- a1 loads",
        "cv.beqimm a0, 3, 8" => "<- a0 Branch 0x18",
    }
    rows! { thead32:
        "cm.push {ra, s0-s1}, -16" => "sp <- sp ra s0 s1 stores",
        "cm.pop {ra, s0}, 16" => "sp ra s0 <- sp loads",
        "cm.popretz {ra}, 16" => "sp ra a0 <- sp loads Jump",
        "cm.mvsa01 s1, s2" => "s1 s2 <- a0 a1",
        "cm.mva01s s1, s2" => "a0 a1 <- s1 s2",
    }
    rows! { thead64:
        "beq a0, a1, -32" => "<- a0 a1 Branch 0xfffffffffffffff0",
        "th.ldd a0, a1, (a2), 0, 4" => "a0 a1 <- a2 loads",
    }
    rows! { tiny16:
        "stw r1, [sp, 2]" => "<- r1 sp stores",
        "bne r0, r1, -18" => "<- r0 r1 Branch 0xfffe",
        "jmp 4" => "<- Jump 0x14",
    }
    registers();
    operands();
}

fn registers() {
    use corev32::{Fpr32, Fpr64, Gpr, Inst, State};

    // The numbers of the psABI's register convention.
    assert_eq!([Gpr::ZERO, Gpr::RA, Gpr::SP, Gpr::FP, Gpr::S0, Gpr::A7, Gpr::T6].map(|it| it as u8), [0, 1, 2, 8, 8, 17, 31]);
    assert_eq!([Fpr32::FT0, Fpr32::FA0, Fpr32::F10, Fpr32::FS11].map(|it| it as u8), [0, 10, 10, 27]);
    assert_eq!(["x8", "S0", "fp"].map(str::parse), [Ok(Gpr::X8); 3]);
    assert!(["", "x32", "fa0", "a0 "].iter().all(|name| name.parse::<Gpr>().is_err()));
    assert_eq!(format!("{:>4}|{:4}|", Gpr::X8, Fpr64::F10), "  s0|fa0 |");

    let mut state = State::new();
    state.set(Fpr32::FA0, 0x3f80_0000);
    assert_eq!(state.get(Fpr64::FA0), 0xffff_ffff_3f80_0000);
    let written = "fmv.w.x fa0, a0".parse::<Inst>().unwrap().effects().unwrap().writes().next().unwrap();
    assert_eq!((written.to::<Fpr64>(), written.to::<Gpr>()), (Some(Fpr64::FA0), None));
    assert!(written.overlaps(Fpr32::FA0) && !written.overlaps(Gpr::A0));
    assert!(State::registers().map(|register| register.index()).eq(0..31 + 32));
}

fn operands() {
    use corev32::{Fpr32, Gpr, Inst};

    let inst: Inst = "c.addi a0, -3".parse().unwrap();
    let roles = Vec::from_iter(inst.operands().map(|it| (it.value(), it.is_output(), it.is_input())));
    assert_eq!(roles, [(10, true, true), (-3, false, true)]);
    let rd = inst.operand("rd").unwrap();
    assert_eq!((rd.register::<Gpr>(), rd.register::<Fpr32>()), (Some(Gpr::A0), None));
    assert_eq!(inst.operand("imm").unwrap().register::<Gpr>(), None);
}
