//! The exported `.td` files under llvm-tblgen.

use serde_json::Value;

use crate::{DERIVED, EFFECTS, HARD, ODDITIES, ROOT, Sandbox, example};

const TINY16: &str = r#"include "llvm/Target/Target.td"
include "Tiny16InstrInfo.td"
defm : RemapAllTargetPseudoPointerOperands<Tiny16Reg>;
def Instructions : InstrInfo;
def Tiny16 : Target { let InstructionSet = Instructions; }
"#;

const OWN: &str = r#"include "riscv/rv64gc.isa"
def FeatureVendorXAcme : RISCVExtension<2, 3, "Acme things">;
def HasVendorXAcme : Predicate<"Subtarget->hasVendorXAcme()">, AssemblerPredicate<(all_of FeatureVendorXAcme)>;
def WriteField : SchedWrite;
let Predicates = [HasVendorXAcme] in {
  def ADD8W : RVInstR<0, 5, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "add8w", "$rd, $rs1, $rs2">,
              Sched<[WriteIALU, ReadIALU, ReadIALU]> {
    let Semantics = [{ rd = sext(rs1[31:0] + (rs2[31:0] << 3), 64); }];
  }
  let Prototype = "long(long, int, int)" in
  def FIELD : RVInstIBase<6, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, uimm5:$p, uimm5:$w), "field", "$rd, $rs1, $p, $w">,
              Sched<[WriteField, ReadIALU]> {
    bits<5> p;
    bits<5> w;
    let Inst{31-20} = {0b00, w, p};
    let Condition = [{ ule(w + p, 32) }];
  }
}
def : Pat<(sext_inreg (add GPR:$a, (shl GPR:$b, (i64 3))), i32), (ADD8W $a, $b)>;
"#;

/// Exports for LLVM, and writes `target.td` around the files.
pub fn stand_in(isa: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.export(isa, "llvm,json");
    if isa[0] == example("tiny16") {
        sandbox.write("target.td", TINY16);
    } else {
        let (intrinsics, records) = (sandbox.file("IntrinsicsRISCV", ".td"), sandbox.file("RISCVInstrInfo", ".td"));
        sandbox
            .write("target.td", format!("include \"stand-in.td\"\ninclude \"{intrinsics}\"\ninclude \"{records}\"\n"));
    }
    sandbox
}

pub fn tblgen(sandbox: &Sandbox, options: &str) -> String {
    let here = format!("{ROOT}/tests/exports");
    let fixed = ["-I/usr/include/llvm-22", "-I", &here, "target.td"];
    sandbox.tool("llvm-tblgen-22", &Vec::from_iter(fixed.into_iter().chain(options.split(' '))))
}

/// The word that the emitter's table starts each of the export's instructions from, in the order of their names.
fn base_words(emitter: &str, prefix: &str) -> Vec<(String, u64)> {
    let rows = emitter.lines().filter_map(|line| {
        let (word, name) = line.trim().strip_prefix("UINT64_C(")?.split_once("),")?;
        Some((name.trim().strip_prefix("// ")?.strip_prefix(prefix)?.to_owned(), word.parse().ok()?))
    });
    rows.collect()
}

fn hex(value: &Value) -> u64 {
    u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap()
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn tblgen_takes_every_example_and_computes_our_fixed_bits() {
    let folders = std::fs::read_dir(format!("{ROOT}/defs/examples")).unwrap();
    let examples = folders.map(|folder| example(folder.unwrap().file_name().to_str().unwrap()));
    for isa in examples.chain([HARD.to_owned()]) {
        let sandbox = stand_in(&[&isa]);
        let ours = sandbox.json(&sandbox.file("", ".json"));
        let all = |key: &str| ours[key].as_array().unwrap().iter();
        let name = ours["name"].as_str().unwrap().to_uppercase();
        let prefix = if isa == example("tiny16") { format!("{name}_") } else { format!("X{name}_") };
        let mut expected: Vec<_> = all("instructions")
            .map(|it| {
                let fields = it["fields"].as_array().unwrap().iter().filter(|field| !field["value"].is_null());
                let word =
                    fields.fold(0, |word, field| word | (hex(&field["value"]) << field["low"].as_u64().unwrap()));
                (it["name"].as_str().unwrap().trim_start_matches(&format!("{name}_")).to_owned(), word)
            })
            .collect();
        expected.sort();
        assert_eq!(base_words(&tblgen(&sandbox, "-gen-emitter"), &prefix), expected, "{isa}");
        let [decoder, _, selector, intrinsics] =
            ["-gen-disassembler", "-gen-asm-writer", "-gen-dag-isel", "-gen-intrinsic-impl"]
                .map(|it| tblgen(&sandbox, it));
        assert!(expected.iter().all(|(name, _)| decoder.contains(&format!("{prefix}{name}"))), "{isa}");
        // LLVM selects an access that advances its pointer in C++, and a standard instruction has no prefix.
        let advances = |pattern: &&Value| pattern["text"].as_str().unwrap().starts_with("(post_");
        let is_custom = |name: &&str| all("instructions").any(|it| it["name"] == *name);
        let selected = all("patterns").filter(|it| !advances(it)).filter_map(|it| it["to"]["name"].as_str());
        let selected = selected.filter(is_custom).filter(|_| isa != HARD);
        for instruction in selected.map(|it| it.trim_start_matches(&format!("{name}_"))) {
            assert!(selector.contains(&format!("{prefix}{instruction}")), "{instruction}");
        }
        for intrinsic in all("intrinsics").filter(|_| isa != HARD) {
            // One that LLVM has already gets the feature's name.
            let own = intrinsic["ir_name"].as_str().unwrap();
            let renamed = own.replace("riscv.cv.", &format!("riscv.x{}.cv.", name.to_lowercase()));
            assert!(intrinsics.contains(&renamed), "{renamed}");
        }
    }
}

/// LLVM's own records of the bits, which must put each operand's where our fields say.
#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn tblgen_places_every_bit_as_we_do() {
    let sandbox = stand_in(&[HARD]);
    let records = tblgen(&sandbox, "-print-records");
    for instruction in sandbox.json("hard.json")["instructions"].as_array().unwrap() {
        let bits = instruction["fields"].as_array().unwrap().iter().flat_map(|field| {
            let number = |key: &str| field[key].as_u64();
            (0..=number("high").unwrap() - number("low").unwrap()).rev().map(move |bit| match number("operand") {
                Some(index) => {
                    let name =
                        instruction["operands"][index as usize]["name"].as_str().unwrap().replace("Code", "op_Code");
                    format!("{name}{{{}}}", number("operand_low").unwrap() + bit)
                }
                None => ((hex(&field["value"]) >> bit) & 1).to_string(),
            })
        });
        let name = instruction["name"].as_str().unwrap();
        let record = records.split(&format!("\ndef XHARD_{name} ")).nth(1).unwrap().split("\n}").next().unwrap();
        assert!(record.contains(&format!(" Inst = {{ {} }};", bits.collect::<Vec<_>>().join(", "))), "{record}");
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn tblgen_takes_odd_names_rv64_and_a_whole_target() {
    let whole = stand_in(&["rv32gc", "--all"]);
    assert!(tblgen(&whole, "-gen-compress-inst-emitter").contains("XRV32GC_C_ADDI4SPN"));
    assert!(tblgen(&whole, "-gen-disassembler").contains("XRV32GC_C_ADDI16SP"));
    let (oddities, rv64) = (stand_in(&[ODDITIES]), stand_in(&[HARD, "-DRV64"]));
    assert!(tblgen(&oddities, "-gen-asm-matcher").contains("XODDITIES_VECTOR"));
    assert!(tblgen(&oddities, "-gen-dag-isel").contains("XODDITIES_EXTRACT"));
    assert!(tblgen(&rv64, "-gen-dag-isel").contains("XHARD_DIVMOD"));
    assert!(tblgen(&rv64, "-gen-compress-inst-emitter").contains("XHARD_C_NAND"));
}

#[test]
fn records_read_as_a_person_would_write_them() {
    let sandbox = Sandbox::new();
    sandbox.write("own.isa", OWN);
    let run = sandbox.export(&["own.isa", "--deny-warnings"], "llvm");
    assert!(!run.stderr.contains("sext_inreg"), "{}", run.stderr);
    let text = sandbox.read("RISCVInstrInfoXAcme.td").split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        r#"def FeatureVendorXAcme : RISCVExtension<2, 3, "Acme things">;"#,
        "def WriteField : SchedWrite;",
        r#"def XACME_ADD8W : RVInstR<0b0000000, 0b101, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "add8w", "$rd, $rs1, $rs2">, Sched<[WriteIALU, ReadIALU, ReadIALU]>;"#,
        "def XACME_FIELD : RVInstIBase<0b110, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$rs1, uimm5:$p, uimm5:$w),",
        "return isUInt<5>(P) && isUInt<5>(W) && W + P <= 32;",
    ] {
        assert!(text.contains(part), "{part}\n{text}");
    }
    assert_eq!(text.matches("let Predicates").count(), 1);
    assert!(sandbox.read("RISCVXAcme.h").contains("if (W + P > 32)"));
    assert!(sandbox.read("BuiltinsRISCVXAcme.td").contains("\"xacme,64bit\""));
}

#[test]
fn each_of_several_features_keeps_its_own_instructions() {
    let sandbox = Sandbox::new();
    let other = r#"def FeatureVendorXOther : RISCVExtension<1, 0, "">;
        def HasVendorXOther : Predicate<"">, AssemblerPredicate<(all_of FeatureVendorXOther)>;
        let Predicates = [HasVendorXOther] in defm twice : RISCVOpR<1, 4, OPC_CUSTOM_1, "twice", [{ rd = rs1 + rs1; }]>;
        defm half : RISCVOpR<2, 4, OPC_CUSTOM_1, "half", [{ rd = lshr(rs1, 1); }]>;"#;
    sandbox.write("both.isa", OWN.to_owned() + other);
    sandbox.export(&["both.isa"], "llvm");
    let text = sandbox.read("RISCVInstrInfoXBoth.td");
    for (feature, instruction) in [("XAcme", "ADD8W"), ("XOther", "TWICE"), ("XBoth", "HALF")] {
        let block =
            text.split("\nlet Predicates = ").find(|block| block.contains(&format!("def XBOTH_{instruction} ")));
        assert!(block.unwrap().starts_with(&format!("[HasVendor{feature}, IsRV64]")), "{text}");
    }
    assert!(sandbox.read("BuiltinsRISCVXBoth.td").contains("\"xother,64bit\""));
}

#[test]
fn clang_gets_its_builtins_checks_and_cases() {
    let sandbox = Sandbox::new();
    sandbox.export(&[&example("factorial")], "llvm");
    for (file, part) in [
        (
            "BuiltinsRISCVXFactorial.td",
            "def factorial : RISCVBuiltin<\"unsigned int(unsigned int)\", \"xfactorial,32bit\">",
        ),
        ("IntrinsicsRISCVXFactorial.td", "[IntrNoMem, ImmArg<ArgIndex<1>>]"),
        ("SemaRISCVXFactorial.inc", "SemaRef.BuiltinConstantArgRange(TheCall, 1, -2048, 2047)"),
        ("SemaRISCVXFactorial.inc", "!= 159"),
        ("CGBuiltinRISCVXFactorial.inc", "ID = Intrinsic::riscv_dummy_IType;"),
    ] {
        assert!(sandbox.read(file).contains(part), "{}", sandbox.read(file));
    }
    sandbox.export(&[HARD], "llvm");
    let prototype = "\"_Vector<2, short>(_Vector<2, short>, _Vector<4, unsigned char>)\"";
    assert!(sandbox.read("BuiltinsRISCVXHard.td").contains(prototype));
}

/// The text of each C++ block of a page that starts so.
fn snippets(page: &str, starts: &[&str]) -> String {
    let blocks = page.split("```c++\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.filter(|block| starts.iter().any(|start| block.starts_with(start))).collect()
}

/// One target has all three, since LLVM's files are slow to read.
#[test]
#[ignore = "needs llvm-tblgen-22, llvm-22-dev, libclang-22-dev and clang-22"]
fn the_cxx_compiles_against_llvms_headers() {
    let (sandbox, mut target) = (Sandbox::new(), "include \"stand-in.td\"\n".to_owned());
    for (name, isa) in [("Dsp", example("dsp").as_str()), ("Hard", HARD), ("Effects", EFFECTS)] {
        sandbox.export(&[isa], "llvm");
        target += &format!("include \"IntrinsicsRISCVX{name}.td\"\ninclude \"RISCVInstrInfoX{name}.td\"\n");
    }
    sandbox.write("target.td", target);
    let all = |start: &str, end: &str| {
        ["Dsp", "Hard", "Effects"].map(|it| sandbox.read(&format!("{start}X{it}{end}"))).concat()
    };
    let (lowerings, pages) = (all("CGBuiltinRISCV", ".inc"), all("README-", ".md"));
    let builtins = lowerings.split("case RISCV::").skip(1).filter_map(|rest| rest.split(':').next());
    sandbox.write("BuiltinIDs.inc", builtins.collect::<Vec<_>>().join(", "));
    for (name, text) in [
        ("CGBuiltin.inc", lowerings.clone()),
        ("Sema.inc", all("SemaRISCV", ".inc")),
        ("ISelLowering.inc", all("RISCVISelLowering", ".inc")),
        ("Operand.inc", snippets(&pages, &["template <bool", "template <unsigned"])),
        ("Parser.inc", snippets(&pages, &["ParseStatus", "template <std::optional"])),
        ("Validate.inc", snippets(&pages, &["if (const char"])),
        ("Decode.inc", snippets(&pages, &["if (Result"])),
        ("Reserve.inc", snippets(&pages, &["if (STI."])),
    ] {
        assert!(text.contains(';'), "{name}");
        sandbox.write(name, text);
    }
    for options in [
        "-gen-intrinsic-enums -intrinsic-prefix=riscv -o Intrinsics.inc",
        "-gen-register-info -o Registers.inc",
        "-gen-instr-info -o Instructions.inc",
        "-gen-dag-isel -o Selector.inc",
    ] {
        tblgen(&sandbox, options);
    }
    let source = format!("{ROOT}/tests/exports/backend.cpp");
    let folders =
        ["-I.", "-isystem/usr/include/llvm-22", "-isystem/usr/include/llvm-c-22", "-isystem/usr/lib/llvm-22/include"];
    sandbox.tool("clang++-22", &[&folders[..], &["-std=c++17", "-fsyntax-only", &source]].concat());
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn llvm_is_told_what_each_instruction_does() {
    let sandbox = stand_in(&[EFFECTS]);
    let table = tblgen(&sandbox, "-gen-instr-info");
    for (name, flags) in [
        ("PURE", ""),
        ("BELOW", "UnmodeledSideEffects"),
        ("PICK", "UnmodeledSideEffects"),
        ("QUOTIENT", "UnmodeledSideEffects"),
        ("SET_T4", "UnmodeledSideEffects"),
        ("PLUS", "MayRaiseFPException UnmodeledSideEffects"),
        ("CALL", "Call"),
        ("RETURN", "Barrier Return Terminator UnmodeledSideEffects"),
        ("LEAST", "Commutable Rematerializable"),
        ("GATHER", ""),
    ] {
        let row =
            table.lines().find(|row| row.contains("0x0ULL") && row.ends_with(&format!(" XEFFECTS_{name}"))).unwrap();
        let mut found: Vec<_> = row.split("MCID::").skip(1).filter_map(|it| it.split(')').next()).collect();
        found.retain(|flag| !flag.ends_with("RegAllocReq"));
        found.sort();
        assert_eq!(found.join(" "), flags, "{name}");
    }
    let records = tblgen(&sandbox, "-print-records");
    let record = |name: &str| records.split(&format!("\ndef {name} ")).nth(1).unwrap().split("\n}").next().unwrap();
    assert!(record("XEFFECTS_PLUS").contains("Uses = [FRM]"));
    for (name, has_side_effects, returns) in [
        ("pure", false, true),
        ("pick", false, false),
        ("below", true, false),
        ("plus", true, false),
        ("xor_t4", true, false),
    ] {
        let intrinsic = record(&format!("int_riscv_{name}"));
        assert_eq!(intrinsic.contains("IntrHasSideEffects"), has_side_effects, "{name}");
        assert_eq!(intrinsic.contains("DisableDefaultAttributes = 0"), returns, "{name}");
        assert_eq!(sandbox.attributes("BuiltinsRISCVXEffects.td", name).contains("Const"), returns, "{name}");
    }

    let selector = tblgen(&sandbox, "-gen-dag-isel");
    let source_of = |result: &str| {
        let lines: Vec<_> = selector.lines().collect();
        let pairs = lines.windows(2).filter(|pair| pair[1].contains(&format!("Dst: (XEFFECTS_{result}:")));
        pairs.map(|pair| pair[0]).collect::<String>()
    };
    assert!(source_of("STRICT").contains("_align2") && selector.contains("getAlign() >= Align(2)"));
    assert!(source_of("INDEXED").contains("(ld:") && !source_of("INDEXED").contains("_align"));
    assert!(selector.contains("!Subtarget->isRegisterReservedByUser(RISCV::X19)"));

    let matcher = tblgen(&sandbox, "-gen-asm-matcher");
    for mnemonic in ["indexed", "at", "lw"] {
        assert!(matcher.contains(&format!("/* {mnemonic} */, 2 /* 1 */, MCK_XEffectsGprOffset")), "{mnemonic}");
    }
    assert!(matcher.contains("return parseXEffectsOffset(Operands);"));
    assert!(tblgen(&sandbox, "-gen-disassembler").contains("XEFFECTS_INDEXED"));
}

#[test]
fn what_llvm_would_get_wrong_is_left_out() {
    let sandbox = Sandbox::new();
    let run = sandbox.export(&[EFFECTS], "llvm");
    for why in [
        "its access of 4 bytes is aligned",
        "it overwrites `X29`, which another instruction reads",
        "`s0` (`x8`), which is the frame pointer",
        "`a5` (`x15`), which calls pass arguments in",
        "will not compress `INDEXED`",
        "may give `TWIN2` a line that is `TWIN1` here",
        "`isCommutable` of `GATHER` is left out",
        "`usesCustomInserter` of `LEAST` is left out",
    ] {
        assert!(run.stderr.contains(why), "{why}\n{}", run.stderr);
    }
    assert!(!sandbox.read("RISCVInstrInfoXEffects.td").contains("zextloadi16"));
    for (file, part) in [
        ("RISCVXEffects.h", "{RISCV::F3_D, RISCV::X18, RISCV::X28, RISCV::X29}"),
        ("RISCVXEffects.h", "Bit(31) == Bit(27)"),
        ("README-XEffects.md", "markCarriers(*this, Reserved, true)"),
        ("README-XEffects.md", "ParseStatus parseXEffectsOffset("),
        ("CGBuiltinRISCVXEffects.inc", "return Builder.CreateIsNotNull(Builder.CreateTrunc("),
        ("CGBuiltinRISCVXEffects.inc", "CreateStore(Builder.CreateZExt(Builder.CreateIsNotNull("),
    ] {
        assert!(sandbox.read(file).contains(part), "{part}\n{}", sandbox.read(file));
    }
    assert!(!sandbox.read("SemaRISCVXEffects.inc").contains("BuiltinConstantArgRange"));
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn tblgen_takes_the_pats_that_select_derives() {
    let selector = tblgen(&stand_in(&[DERIVED]), "-gen-dag-isel");
    let sources = selector.split("// Src: ").skip(1).filter(|it| !it.starts_with("(intrinsic_"));
    let results: Vec<_> = sources.filter_map(|it| it.lines().nth(1)).collect();
    for name in ["SIG0", "MAC", "SADD", "CLIP", "LANE", "UNSET", "LHX", "BUMP", "BEQI", "LI32"] {
        assert!(results.iter().any(|it| it.contains(&format!("// Dst: (XDERIVED_{name}"))), "{name}: {results:#?}");
    }
}
