//! The translation, against what clang makes of the same C++ over LLVM's own headers.

use std::process::Command;

use isakit_dsl::{Input, Report, Sources};

use crate::model::Produced;

/// Each is the value of a transform, where `Imm` is the constant of the node `N`.
const EXPRESSIONS: &str = "Imm + 1; -Imm * 3; ~Imm ^ 5 | Imm & 12; Imm / 7; Imm % 7; Imm >> 3; uint64_t(Imm) >> 3; \
    (int)Imm >> 1; (unsigned)Imm + 1; (unsigned)Imm - 2 < 5; Imm < 5u; (int)Imm < 5u; (int)Imm < 0x80000000; \
    (int)Imm < 2147483648; -1 < 1ULL; (uint8_t)Imm + (int8_t)Imm; ~(uint16_t)Imm; static_cast<bool>(Imm) + !Imm; \
    1u << (Imm & 31); 1LL << (Imm & 63); Imm == 1 || Imm > 9 && Imm != 64; Imm & 1 == 0; Imm ? -1 : 1u; 010 + 0b11 + 1'000; \
    isUInt<5>(Imm); isUInt<64>(Imm); isInt<12>(Imm); isInt<32>(Imm + 1); isShiftedUInt<5, 2>(Imm); isShiftedInt<10, 1>(Imm); \
    isUIntN(7, Imm); isIntN(7, Imm); isPowerOf2_32(Imm); isPowerOf2_64(Imm + 1); isMask_32(Imm); isMask_64(Imm); \
    isShiftedMask_32(Imm); isShiftedMask_64(~Imm); Log2_32(Imm); Log2_64(Imm); SignExtend32<12>(Imm); SignExtend64<12>(Imm); \
    llvm::has_single_bit<uint32_t>(Imm); llvm::popcount<uint32_t>(Imm); llvm::countr_zero(N->getZExtValue()); \
    llvm::countr_one<uint64_t>(Imm); llvm::countl_zero<uint32_t>(Imm); llvm::countl_one<uint8_t>(Imm); \
    llvm::bit_width<uint64_t>(Imm); maskTrailingOnes<uint64_t>(Imm & 63); maskLeadingOnes<uint32_t>(Imm & 31); Lo_32(Imm); \
    Hi_32(Imm); UINT64_C(1) << 40; N->getZExtValue() < 9; N->getAPIntValue().getActiveBits(); N->getAPIntValue().logBase2(); \
    N->getAPIntValue().countr_one(); N->getAPIntValue().isPowerOf2(); N->getAPIntValue().isMask(); \
    N->getAPIntValue().isShiftedMask(); N->getAPIntValue().isAllOnes(); N->getAPIntValue().isNegative(); \
    N->getAPIntValue().isIntN(8); N->getAPIntValue().isSignedIntN(8); N->getAPIntValue().ult(64); N->getAPIntValue().sge(-2)";

/// The bodies of functions, with `RESULT(...)` for the node that they return.
const BODIES: [&str; 2] = [
    "if (Imm < 0) return RESULT(0); else if (Imm > 99) { Imm -= 7; } unsigned Low = Imm; Low *= 3; return RESULT(Low);",
    "auto Value = N->getZExtValue(); if (Value & 1) { int Value = 3; Imm = Value; } return RESULT(Imm + (Value >> 60));",
];

const PROGRAM: &str = r#"#include "llvm/ADT/APInt.h"
#include "llvm/Support/MathExtras.h"
#include <cstdio>
using namespace llvm;
struct Node {
  APInt Value;
  const APInt &getAPIntValue() const { return Value; }
  uint64_t getZExtValue() const { return Value.getZExtValue(); }
  int64_t getSExtValue() const { return Value.getSExtValue(); }
};
#define RESULT uint64_t
"#;

fn constants() -> Vec<i64> {
    let near = |bit: u32| [-1, 0, 1].map(|step| (1_i64 << bit).wrapping_add(step));
    let powers = [1, 2, 5, 6, 7, 10, 11, 31, 32, 63].into_iter().flat_map(near);
    powers.flat_map(|value| [value, value.wrapping_neg()]).chain([0, 124, 0xff0, 0x1234_5678_9abc_def0]).collect()
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs clang-22 and llvm-22-dev"]
fn it_computes_what_clang_does() {
    let returns = EXPRESSIONS.split(';').map(|expression| format!("return RESULT({expression});"));
    let bodies: Vec<_> = returns
        .chain(BODIES.map(str::to_owned))
        .map(|body| format!("int64_t Imm = N->getSExtValue(); {body}"))
        .collect();
    let (folder, constants) = (tempfile::tempdir().unwrap(), constants());
    let path = |name: &str| folder.path().join(name);

    let functions: String = bodies.iter().map(|body| format!("[](Node *N) -> uint64_t {{ {body} }},\n")).collect();
    let values: String = constants.iter().map(|value| format!("{value:#x}ULL, ")).collect();
    let main = format!(
        r#"uint64_t (*Functions[])(Node *) = {{ {functions} }};
        int main() {{
          for (auto Function : Functions)
            for (uint64_t Value : {{ {values} }}) {{ Node N{{APInt(64, Value)}}; printf("%lu\n", Function(&N)); }}
        }}"#
    );
    std::fs::write(path("main.cpp"), PROGRAM.to_owned() + &main).unwrap();
    let options =
        "-std=c++17 -w -fwrapv -I/usr/include/llvm-22 -I/usr/include/llvm-c-22 -fuse-ld=lld main.cpp -lLLVM-22";
    run(Command::new("clang++-22").args(options.split(' ')).current_dir(folder.path()));
    let printed = run(&mut Command::new(path("a.out")));
    let mut expected = printed.lines().map(|line| line.parse::<u128>().unwrap());

    let pats = bodies.iter().map(|body| {
        let results = body.split("RESULT(").enumerate().map(|(index, part)| match index {
            0 => part.to_owned(),
            _ => format!("CurDAG->getTargetConstant({}", part.replacen(");", ", SDLoc(N), MVT::i64);", 1)),
        });
        let transform = format!("SDNodeXForm<imm, [{{ {} }}]>", results.collect::<String>());
        format!("def : Pat<(xor GPR:$a, imm:$k), (XORI $a, ({transform} imm:$k))>;\n")
    });
    let text = "include \"riscv/rv64i.isa\"\ninclude \"llvm/riscv.isa\"\n".to_owned() + &pats.collect::<String>();
    std::fs::write(path("all.isa"), text).unwrap();
    let mut report = Report::default();
    let model = crate::check(&Input::File(path("all.isa")), &crate::options(), &mut Sources::default(), &mut report);
    let isa = model.unwrap_or_else(|| panic!("{:#?}", report.finish())).0;
    assert_eq!(isa.patterns.len(), bodies.len());
    for (pattern, body) in isa.patterns.iter().zip(&bodies) {
        let Produced::Computed { code, .. } = &pattern.to.instructions()[0].1[1] else { panic!("{body}") };
        for &value in &constants {
            let ours = isa.functions.evaluate(code, &[u128::from(value as u64)]);
            assert_eq!(ours, expected.next(), "{body} at {value}");
        }
    }
}
