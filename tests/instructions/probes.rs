//! Every instruction, in each form that is worth trying.

use crate::Core;
use crate::operands::{Precision, Table};
use crate::program::Probe;

const SIGNED_12: &[i64] = &[0, 1, -1, 2047, -2048, 0x555, -0x556];
const SIGNED_6: &[i64] = &[0, 1, -1, 31, -32, 21, -22];
const ORDERINGS: [&str; 4] = ["", ".aq", ".rl", ".aqrl"];

pub fn all(core: Core, xlen: u32) -> Vec<Probe> {
    let mut list = List { xlen, probes: Vec::new() };
    if core == Core::Small {
        list.zfinx();
        return list.probes;
    }
    list.integer();
    list.compressed();
    list.zcb();
    list.control();
    list.loads_and_stores();
    list.atomics();
    list.system();
    list.float(Precision::Single);
    list.float(Precision::Double);
    list.probes
}

struct List {
    xlen: u32,
    probes: Vec<Probe>,
}

fn sample(instruction: String) -> Probe {
    Probe::new(Table::Integers, instruction).sampled()
}

impl List {
    /// The words of `common`, and on RV64 those of `wide` too.
    fn names(&self, common: &'static str, wide: &'static str) -> Vec<&'static str> {
        common.split_whitespace().chain(wide.split_whitespace().filter(|_| self.xlen == 64)).collect()
    }

    /// These words on RV32, and none on RV64.
    fn narrow(&self, names: &'static str) -> Vec<&'static str> {
        names.split_whitespace().filter(|_| self.xlen == 32).collect()
    }

    /// The first of `forms` on every row, and the others on a sample.
    fn forms(&mut self, table: Table, name: &str, forms: &[&str]) {
        let mut probes = forms.iter().map(|operands| Probe::new(table, format!("{name} {operands}")));
        self.probes.extend(probes.next());
        self.probes.extend(probes.map(Probe::sampled));
    }

    /// Each of `values` after the first of `forms`, and the last value after the others.
    fn immediates(&mut self, name: &str, forms: &[&str], values: &[i64]) {
        self.probes.extend(values.iter().map(|value| sample(format!("{name} {}, {value}", forms[0]))));
        let last = values.last().unwrap();
        self.probes.extend(forms[1..].iter().map(|operands| sample(format!("{name} {operands}, {last}"))));
    }

    fn integer(&mut self) {
        let binary = self.names(
            "add sub and or xor sll srl sra slt sltu mul mulh mulhsu mulhu div divu rem remu
             sh1add sh2add sh3add andn orn xnor max maxu min minu rol ror bclr bext binv bset
             clmul clmulh clmulr pack packh",
            "addw subw sllw srlw sraw mulw divw divuw remw remuw add.uw sh1add.uw sh2add.uw sh3add.uw rolw rorw
             packw",
        );
        let halves = self.narrow("sha512sig0h sha512sig0l sha512sig1h sha512sig1l sha512sum0r sha512sum1r");
        for name in binary.into_iter().chain(halves) {
            let forms = [
                "a0, a1, a2",
                "a1, a1, a2",
                "a2, a1, a2",
                "a1, a1, a1",
                "zero, a1, a2",
                "a0, zero, a2",
                "a0, a1, zero",
            ];
            self.forms(Table::Integers, name, &forms);
        }
        let unary = ["a0, a1", "a1, a1", "zero, a1", "a0, zero"];
        let names = self.names(
            "clz ctz cpop orc.b rev8 sext.b sext.h zext.h brev8 sha256sig0 sha256sig1 sha256sum0 sha256sum1",
            "clzw ctzw cpopw sha512sig0 sha512sig1 sha512sum0 sha512sum1",
        );
        for name in names.into_iter().chain(self.narrow("zip unzip")) {
            self.forms(Table::Integers, name, &unary);
        }
        for name in self.names("addi andi ori xori slti sltiu", "addiw") {
            self.immediates(name, &unary, SIGNED_12);
        }
        for name in self.names("slli srli srai rori bclri bexti binvi bseti", "slli.uw") {
            self.immediates(name, &unary, &Vec::from_iter(0..self.xlen.into()));
        }
        for name in self.names("", "slliw srliw sraiw roriw") {
            self.immediates(name, &unary, &Vec::from_iter(0..32));
        }
        for name in ["lui", "auipc"] {
            self.immediates(name, &["a0", "zero"], &[0, 1, 0x7ffff, 0x80000, 0xfffff, 0xa5a5a]);
        }
    }

    fn compressed(&mut self) {
        for name in self.names("c.sub c.xor c.or c.and", "c.addw c.subw") {
            self.forms(Table::Integers, name, &["a1, a2", "a1, a1"]);
        }
        for name in ["c.add", "c.mv"] {
            self.forms(Table::Integers, name, &["a1, a2", "a1, a1", "zero, a1"]);
        }
        for name in self.names("c.addi c.andi", "c.addiw") {
            self.immediates(name, &["a1"], SIGNED_6);
        }
        self.immediates("c.li", &["a1", "zero"], SIGNED_6);
        self.immediates("c.lui", &["a1", "zero"], &[1, 31, 0xfffe0, 0xfffff, 21]);
        let shifts = Vec::from_iter(0..self.xlen.into());
        self.immediates("c.slli", &["a1", "zero"], &shifts);
        self.immediates("c.srli", &["a1"], &shifts);
        self.immediates("c.srai", &["a1"], &shifts);
        let steps = [16, -16, 496, -512, 336].map(|step| format!("c.addi16sp sp, {step}"));
        let addresses = [4, 1020, 340, 680].map(|offset| format!("c.addi4spn a0, sp, {offset}"));
        self.probes.extend(steps.into_iter().chain(addresses).map(|text| sample(text).before("mv sp, a1")));
        self.probes.extend(["c.nop", "c.nop 5"].map(|text| sample(text.into())));
    }

    fn zcb(&mut self) {
        let mut add = |probe: Probe, wide: String| self.probes.push(probe.expanding_to(wide));
        for name in
            ["zext.b", "sext.b", "zext.h", "sext.h", "not"].into_iter().chain((self.xlen == 64).then_some("zext.w"))
        {
            add(sample(format!("c.{name} a1")), format!("{name} a1, a1"));
        }
        for source in ["a1", "a2"] {
            add(sample(format!("c.mul a1, {source}")), format!("mul a1, a1, {source}"));
        }
        for (name, size) in [("lbu", 1), ("lhu", 2), ("lh", 2), ("sb", 1), ("sh", 2)] {
            for (offset, register) in (0..4).step_by(size).flat_map(|offset| [(offset, "a1"), (offset, "a2")]) {
                let wide = format!("{name} {register}, {offset}(a1)");
                add(sample(format!("c.{wide}")).before("lla a1, memory + 5"), wide);
            }
        }
    }

    /// The probes of F that stay within its registers, with an integer register for each.
    fn zfinx(&mut self) {
        self.float(Precision::Single);
        self.probes.retain(|it| !["fmv.", "fcvt.d", " f0"].iter().any(|part| it.instruction.contains(part)));
        for probe in &mut self.probes {
            probe.instruction = probe.instruction.replace(" fa", " a");
        }
        self.forms(Table::Binary(Precision::Single), "fdiv.s", &["zero, a1, a2", "a0, zero, a2", "a0, a1, zero"]);
        for (name, source) in [("csrrs", "a1"), ("csrrw", "a1"), ("csrrwi", "21")] {
            self.probes.extend(["fflags", "frm", "fcsr"].map(|csr| sample(format!("{name} a0, {csr}, {source}"))));
        }
    }

    /// `start` and a label, both ways and both near and as far as `reach`. `a0` tells which way it went.
    fn transfer(&mut self, start: &str, reach: u32) {
        for gap in [0, reach - 16] {
            let forward = format!("li a0, 1; j 3f; .skip {gap}; 1: li a0, 2; 3:");
            let forward = Probe::new(Table::Integers, format!("{start} 1f")).after(forward);
            self.probes.push(if gap == 0 { forward } else { forward.sampled() });
            let backward = format!("j 2f; 1: li a0, 2; j 3f; .skip {gap}; 2:");
            self.probes.push(sample(format!("{start} 1b")).before(backward).after("li a0, 1; 3:"));
        }
    }

    fn control(&mut self) {
        for name in ["beq", "bne", "blt", "bge", "bltu", "bgeu"] {
            for registers in ["a1, a2", "a1, zero"] {
                self.transfer(&format!("{name} {registers},"), 4096);
            }
        }
        self.transfer("c.beqz a1,", 256);
        self.transfer("c.bnez a1,", 256);
        self.transfer("c.j", 2048);
        if self.xlen == 32 {
            self.transfer("c.jal", 2048);
        }
        self.transfer("jal ra,", 1 << 19);
        self.transfer("jal zero,", 64);
        let mut indirect = |text: String, base: &str, offset: i64| {
            // A jump clears the lowest bit of its target.
            for odd in [0, 1] {
                let aim = format!("lla {base}, 1f + {}", odd - offset);
                self.probes.push(sample(text.clone()).before(aim).after("li a0, 1; 1:"));
            }
        };
        for &offset in SIGNED_12 {
            for link in ["ra", "a1", "zero"] {
                indirect(format!("jalr {link}, {offset}(a1)"), "a1", offset);
            }
        }
        for base in ["a1", "ra"] {
            indirect(format!("c.jr {base}"), base, 0);
            indirect(format!("c.jalr {base}"), base, 0);
        }
    }

    /// Accesses that are aligned, misaligned, and across the two pages of `memory`.
    fn access(&mut self, name: &str, registers: &[&str], base: &str, offsets: &[i64]) {
        for register in registers {
            for (offset, place) in offsets.iter().zip([0, 7, 8, 1, 4, 6, 5]) {
                let aim = format!("lla {base}, memory + {}", place - offset);
                self.probes.push(sample(format!("{name} {register}, {offset}({base})")).before(aim));
            }
        }
    }

    fn loads_and_stores(&mut self) {
        for name in self.names("lb lbu lh lhu lw sb sh sw", "lwu ld sd") {
            self.access(name, &["a2", "a1", "zero"], "a1", SIGNED_12);
        }
        for name in ["flw", "fld", "fsw", "fsd"] {
            self.access(name, &["fa1"], "a1", SIGNED_12);
        }
        let short = if self.xlen == 64 { ("c.ld c.sd", 8, "a2") } else { ("c.flw c.fsw", 4, "fa1") };
        for (names, size, register) in [("c.lw c.sw", 4, "a2"), ("c.fld c.fsd", 8, "fa1"), short] {
            for name in names.split(' ') {
                self.access(name, &[register], "a1", &[0, 31, 21, 10].map(|index| index * size));
                self.access(&format!("{name}sp"), &[register], "sp", &[0, 63, 21, 42].map(|index| index * size));
            }
        }
    }

    fn atomics(&mut self) {
        for size in self.names("w", "d") {
            // The second half of `memory` holds the first operand.
            let aim = "lla a1, memory + 8";
            // A store-conditional ends any reservation, whether or not it stores.
            let release = format!("lla t1, output; sc.{size} zero, zero, (t1)");
            for ordering in ORDERINGS {
                let forms = ["a0, a2", "a1, a2", "a2, a2", "zero, a2", "a0, a1", "a0, zero"];
                for (index, registers) in forms.into_iter().enumerate() {
                    for name in ["swap", "add", "and", "or", "xor", "min", "max", "minu", "maxu"] {
                        let probe =
                            Probe::new(Table::Integers, format!("amo{name}.{size}{ordering} {registers}, (a1)"));
                        self.probes.push(if index == 0 { probe.before(aim) } else { probe.before(aim).sampled() });
                    }
                    let reserve = format!("lr.{size} t1, (a1)");
                    let elsewhere = format!("lr.{size} t1, (s4)");
                    let spent = format!("{reserve}; sc.{size} zero, a0, (a1)");
                    let lost = format!("{reserve}; sc.{size} zero, a0, (s4)");
                    for history in [&reserve, &elsewhere, &spent, &lost] {
                        let probe = sample(format!("sc.{size}{ordering} {registers}, (a1)"));
                        self.probes.push(probe.before(format!("{aim}; {history}")));
                    }
                }
                for register in ["a0", "a1", "zero"] {
                    let probe = sample(format!("lr.{size}{ordering} {register}, (a1)"));
                    let store = format!("lla t1, memory + 8; sc.{size} a2, a2, (t1)");
                    self.probes.push(probe.before(format!("{release}; {aim}")).after(store));
                }
            }
        }
    }

    fn system(&mut self) {
        for csr in ["fflags", "frm", "fcsr"] {
            for name in ["csrrw", "csrrs", "csrrc"] {
                let forms = [("a0", "a1"), ("a1", "a1"), ("zero", "a1"), ("a0", "zero")];
                self.probes.extend(forms.map(|(rd, rs)| sample(format!("{name} {rd}, {csr}, {rs}"))));
                let forms = [format!("a0, {csr}"), format!("zero, {csr}")];
                self.immediates(&format!("{name}i"), &[&forms[0], &forms[1]], &[0, 1, 31, 10, 21]);
            }
        }
        self.probes.extend(["fence iorw, iorw", "fence r, w", "fence.tso"].map(|text| sample(text.into())));
        // Writes `addi a0, a0, IMM`, with the first operand as IMM, over code that has already run.
        let patch = "slli t1, a1, 20; li t2, 0x50513; or t1, t1, t2; lla t2, patched; sw t1, 0(t2)";
        self.probes.push(sample("fence.i".into()).before(patch).after("jalr t2"));
    }

    /// `forms`, and the first of them in each rounding mode.
    fn rounded(&mut self, table: Table, name: &str, forms: &[&str]) {
        let in_mode = |mode: &str| Probe::new(table, format!("{name} {}, {mode}", forms[0]));
        self.probes.extend(["rne", "rtz", "rdn", "rup", "rmm", "dyn"].map(in_mode));
        // Real programs run like this, to nearest with inexact raised, and the host's arithmetic may then stand in.
        self.probes.push(in_mode("dyn").before("csrwi fcsr, 1"));
        // A reserved mode in `frm` is no fault while nothing reads it.
        self.probes.push(in_mode("rup").before("csrwi frm, 7").sampled());
        self.probes.extend(forms[1..].iter().map(|form| Probe::new(table, format!("{name} {form}")).sampled()));
    }

    fn float(&mut self, precision: Precision) {
        let (unary, binary) = (Table::Unary(precision), Table::Binary(precision));
        let (suffix, other, bits) = match precision {
            Precision::Single => ("s", "d", "w"),
            Precision::Double => ("d", "s", "d"),
        };
        let two_sources = ["fa0, fa1, fa2", "fa1, fa1, fa2", "fa1, fa2, fa1", "fa0, fa1, fa1"];
        for name in ["fadd", "fsub", "fmul", "fdiv"] {
            self.rounded(binary, &format!("{name}.{suffix}"), &two_sources);
        }
        for name in ["fmin", "fmax", "fsgnj", "fsgnjn", "fsgnjx"] {
            self.forms(binary, &format!("{name}.{suffix}"), &two_sources);
        }
        for name in ["feq", "flt", "fle"] {
            self.forms(binary, &format!("{name}.{suffix}"), &["a0, fa1, fa2", "zero, fa1, fa2", "a0, fa1, fa1"]);
        }
        for name in ["fmadd", "fmsub", "fnmadd", "fnmsub"] {
            let forms = ["fa1, fa1, fa2, fa0", "fa0, fa1, fa2, fa0", "fa0, fa1, fa1, fa1"];
            self.rounded(Table::Fused(precision), &format!("{name}.{suffix}"), &forms);
        }
        for name in ["fsqrt", &format!("fcvt.{other}")] {
            self.rounded(unary, &format!("{name}.{suffix}"), &["fa0, fa1", "fa1, fa1"]);
        }
        let (to_integer, from_integer) = (["a0, fa1", "zero, fa1"], ["fa0, a1", "fa0, zero"]);
        for integer in self.names("w wu", "l lu") {
            self.rounded(unary, &format!("fcvt.{integer}.{suffix}"), &to_integer);
            self.rounded(Table::Integers, &format!("fcvt.{suffix}.{integer}"), &from_integer);
        }
        self.forms(unary, &format!("fclass.{suffix}"), &to_integer);
        if precision == Precision::Single || self.xlen == 64 {
            self.forms(unary, &format!("fmv.x.{bits}"), &to_integer);
            self.forms(Table::Integers, &format!("fmv.{bits}.x"), &from_integer);
        }
        // Unlike x0, f0 keeps what it is given.
        self.probes.push(Probe::new(binary, format!("fadd.{suffix} f0, fa1, fa2")).after("fmv.d fa0, f0").sampled());
    }
}
