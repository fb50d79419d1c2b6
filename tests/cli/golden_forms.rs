//! Golden files as people have them. Each form must pass, and fail at the right line with any one bit flipped.

use crate::sandbox::{FACTORIAL, Run, Sandbox};

/// The instruction, its word as llvm-mc 22 has it, and its length.
const VECTORS: [(&str, u32, usize); 5] = [
    ("li a0, 0x6", 0x4519, 2),
    ("factorial a0, a0", 0x09f5_752b, 4),
    ("addi sp, sp, -16", 0x1141, 2),
    ("add x10, x11, x12", 0x00c5_8533, 4),
    ("lw a0, 0(zero)", 0x0000_2503, 4),
];

struct Line {
    text: &'static str,
    address: usize,
    /// `09f5752b`
    word: String,
    /// `2b 75 f5 09`
    bytes: String,
    /// `[0x2b,0x75,0xf5,0x09]`
    list: String,
}

fn file(head: &str, form: fn(&Line) -> String, flip: Option<(usize, usize)>) -> String {
    let mut text = head.to_owned();
    for (index, &(instruction, word, size)) in VECTORS.iter().enumerate() {
        let word = word ^ flip.filter(|flip| flip.0 == index).map_or(0, |(_, bit)| 1 << bit);
        let bytes: Vec<String> = word.to_le_bytes()[..size].iter().map(|byte| format!("{byte:02x}")).collect();
        let line = Line {
            text: instruction,
            address: 0x1016a + 4 * index,
            word: format!("{word:0digits$x}", digits = 2 * size),
            bytes: bytes.join(" "),
            list: format!("[0x{}]", bytes.join(",0x")),
        };
        text += &form(&line);
        text.push('\n');
    }
    text
}

/// Verifies the files in one run, as `0.txt` and so on.
fn verify_all(files: &[impl AsRef<[u8]>], options: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..files.len()).map(|index| format!("{index}.txt")).collect();
    names.iter().zip(files).for_each(|(name, content)| sandbox.write(name, content));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    sandbox.isakit(&[&["verify", FACTORIAL], options, &names].concat())
}

/// The line of results for each file.
fn summaries(files: &[Vec<u8>]) -> Vec<String> {
    let run = verify_all(files, &[]);
    let summary = |index| run.stdout.lines().find_map(|line| line.strip_prefix(&format!("{index}.txt: ")));
    (0..files.len()).map(|index| summary(index).unwrap_or_else(|| panic!("{}", run.stderr)).to_owned()).collect()
}

#[track_caller]
fn holds(head: &str, form: fn(&Line) -> String) {
    let plain = file(head, form, None);
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let mut files = vec![utf16, windows.into(), plain.to_uppercase().into(), plain.replace('\t', "   ").into()];
    let typeset = plain.replace(' ', "\u{a0}").replace("-16", "\u{2212}16").replace("0x", "0\u{d7}");
    files.push(typeset.replace('\n', "\u{200b}\u{2028}").into());
    files.push(format!("```text\n{plain}```\n").into());
    files.push(plain.clone().into());
    let sound = files.len();
    let flips = VECTORS.iter().enumerate().flat_map(|(index, vector)| (0..8 * vector.2).map(move |bit| (index, bit)));
    files.extend(flips.map(|flip| file(head, form, Some(flip)).into()));
    for (index, summary) in summaries(&files).iter().enumerate() {
        let expected = if index < sound { "5 golden lines passed" } else { "4 golden lines passed, 1 failed" };
        let shown = String::from_utf8_lossy(&files[index]);
        assert_eq!(summary.split(", under").next(), Some(expected), "\n{shown}");
    }
}

#[test]
fn llvm_mc_output() {
    holds("\t.text\nstart:\n", |it| format!("\t{}\t\t# encoding: {}", it.text.replacen(' ', "\t", 1), it.list));
}

#[test]
fn mc_tests_with_the_bytes_before() {
    let head = "# RUN: llvm-mc %s -show-encoding \\\n# RUN:   | FileCheck --check-prefix=ASM %s\n\n";
    holds(head, |it| format!("# ASM-AND-OBJ: {0}\n# ASM: encoding: {1}\n{0}", it.text, it.list));
    holds(head, |it| format!("// CHECK: {0} # encoding: {1}\n{0}\n", it.text, it.list));
    holds(head, |it| format!("# CHECK-ENCODING: {}\n\n{}", it.list, it.text));
}

#[test]
fn mc_tests_with_the_bytes_after() {
    holds("", |it| {
        format!("{0}\n# CHECK-INST: {0}\n# CHECK-ENCODING: {1}\n# CHECK-UNKNOWN: 0 <unknown>\n", it.text, it.list)
    });
    holds("", |it| format!("{}\n# ENC: {}", it.text, it.list));
    holds("", |it| format!("{0} # CHECK: {0} # encoding: {1}", it.text, it.list));
}

#[test]
fn mc_tests_that_mix_both_or_use_blocks() {
    holds("", |it| match it.address % 8 {
        2 => format!("{}\n# CHECK: {}\n", it.text, it.list),
        _ => format!("# CHECK: {}\n{}\n", it.list, it.text),
    });
    let block = "# CHECK: [0x19,0x45]\n# CHECK-NEXT: [0x41,0x11]\nli a0, 6\naddi sp, sp, -16\n";
    assert_eq!(summaries(&[block.into()]), ["2 golden lines passed"]);
}

#[test]
fn an_instruction_with_no_check_line_shifts_no_other() {
    let golden = "nop\n# CHECK: [0x19,0x45]\nli a0, 6\n# CHECK: [0x41,0x11]\naddi sp, sp, -16\n";
    let run = Sandbox::new().fed(&["verify", FACTORIAL, "-", "--message-format=json"], golden).failed();
    assert_eq!(run.prints("2 golden lines passed").lines_of("error"), [1]);
}

#[test]
fn listings() {
    let head = "\na.out:\tfile format elf32-littleriscv\n\nDisassembly of section .text:\n\n0001016a <main>:\n";
    holds(head, |it| format!("{:8x}: {:13}\t{}", it.address, it.word, it.text.replacen(' ', "\t", 1)));
    holds(head, |it| format!("{:8x}: {:13}\t{}", it.address, it.bytes, it.text));
    holds(head, |it| format!("{:8x}:\t{:18}\t{}", it.address, it.word, it.text.replace(", ", ",")));
    holds("", |it| format!("{} {}", it.word, it.text));
    let coloured = "0: 4519 li \x1b[0;36ma0\x1b[0m, \x1b[0;31m0x6\x1b[0m\n";
    assert_eq!(summaries(&[coloured.into()]), ["1 golden line passed"]);
}

#[test]
fn branch_targets_in_listings_are_addresses() {
    let golden = "\
        b0: feb508e3 beq a0, a1, 0xa0 <loop>\n\
        b0: feb508e3 beq a0,a1,a0 <f<int>(int, char)::{lambda()#1}+0x4>\n\
        20: bfc5 j 10 <loop>\n\
        20: 9502 jalr a0 <far>\n\
        4: 000080e7 jalr ra # 0 <f>\n";
    assert_eq!(summaries(&[golden.into()]), ["5 golden lines passed"]);
    let sandbox = Sandbox::new();
    sandbox.fed(&["verify", FACTORIAL, "-"], "b4: feb508e3 beq a0, a1, 0xa0 <loop>").failed().says("beq a0, a1, 0xa4");
    sandbox.fed(&["verify", FACTORIAL, "-"], "bfc5 j 0x10 <loop>").failed().says("first column");
    let unknown = "0: 4519 li a0, 6\n2: 09f5752b <unknown>\n6: 0001 .short 0x0001\n";
    sandbox.fed(&["verify", FACTORIAL, "-"], unknown).passed().says("not checked").says("1 more line");
}

#[test]
fn a_listing_in_another_byte_order_with_a_mnemonic_that_looks_like_hex() {
    let golden = "0: 1105 put r1, #5\n2: 0300 fade\n4: 03 00 fade\n6: f000 0100 go 0x106\n";
    Sandbox::with_toy().fed(&["verify", "toy.isa", "-"], golden).passed().prints("4 golden lines passed");
}

#[test]
fn tables() {
    holds("", |it| format!("\"{}\",{}", it.text, it.word));
    holds("Hex,Assembly\n", |it| format!("0x{},\"{}\"", it.word, it.text));
    holds("Add and load vectors;\n;\nAssembly;Bytes\n", |it| format!("{};{}", it.text, it.bytes));
    holds("Assembly\tEncoding\n", |it| format!("{}\t0x{}", it.text, it.word));
    holds("sep=,\nAddress,Name,Word,Example,Note\n", |it| {
        format!("{:08x},{},{},\"{}\",\"one,\ntwo\"", it.address, it.text.split(' ').next().unwrap(), it.word, it.text)
    });
    holds("#;Word;Assembly\n", |it| format!("#{};{};{}", it.address, it.word, it.text));
    holds("| Assembly | Word |\n|---|---|\n", |it| format!("| `{}` | `{}` |", it.text, it.word));
}

#[test]
fn tables_typed_by_hand_or_trimmed_by_a_spreadsheet() {
    holds("asm,hex\n", |it| format!("{},{}", it.text, it.word));
    holds("hex,asm\n", |it| format!("{},{}", it.word, it.text));
    holds("", |it| format!("{};{}", it.text, it.word.trim_start_matches('0')));
    holds("", |it| format!("{};{:0>8}", it.text, it.word));
    holds("", |it| format!("\u{201c}{}\u{201d},\u{201c}{}\u{201d}", it.text, it.word));
}

/// Tables with one wrong row, and its line.
const HIDDEN_ROWS: &[(&str, u64)] = &[
    // Ditto marks, which CSV takes for quotes.
    ("ret;8067;base\nli a0, 6;4519;\"\nnop;14;\"\nret;8067;\n", 3),
    ("ret;8067;\"see\nnop;14;x\nret;8067;below\"\n", 2),
    ("\"addi a0, a0, 1 # one\nnop\",00150513\nret,8067\n", 1),
    // A spreadsheet's marks, which start as comments do.
    ("8067;ret\n########;nop\n", 2),
    ("8067;ret\n#NV;nop\n", 2),
    ("1;8067;ret\n###;00000014;nop\n", 2),
    // A row's number that happens to be its instruction's word.
    ("1;nop;14\n", 1),
    // Two tables side by side.
    ("ret;8067;;mac a0, a1, a2;00c5850b\n", 1),
    ("ret;8067;flush;0600200b\n", 1),
    ("ret;8067;c.foo;9c41\n", 1),
    ("ret;00008067;flush;9c41\n", 1),
    ("Asm;Word;Asm;Word\nret;8067;;\nnop;13;Flush;200b\n", 3),
    // Two words for one instruction.
    ("Asm;Old;New\naddi a0, a0, 1;00150513;7c39e2fb\naddi a0, a0, 2;00250513;1d08a45b\n", 2),
    ("addi a0, a0, 1;00150513;\naddi a0, a0, 2;00250513;0025257b\n", 2),
    ("Asm;Old;New\nc.li a0, 1;4505;8105\nc.li a0, 2;4509;9e0d\n", 2),
    ("c.li a0, 1;4505;4585\nc.li a0, 2;4509;4589\n", 1),
    ("Asm;Word;RTL output\naddi a0, a0, 1;00150513;00151513\n", 2),
    ("Asm;Word;Word in rev B\naddi a0, a0, 1;00150513;7c39e2f0\n", 2),
    ("addi a0, a0, 1;00150513;0x00151513 (new)\n", 1),
    ("addi a0, a0, 1;00150513;000000000001 01010 001 01010 0010011\n", 1),
    ("addi a0, a0, 1;00150513;1377555\naddi a0, a0, 2;00250513;1377555\n", 2),
    ("Asm;A;B\nadd a0, a1, a2;00c58533;852e\n", 2),
    ("Asm;Old;New\nnop;13;73\nret;8067;9067\n", 2),
    // Ids that start as comments do.
    ("a;ret;8067\n#fix-3;nop;14\n", 2),
    ("#fix-3;nop;14\n#fix-4;ret;8067\n", 1),
    ("a;ret;8067\n#see 3;flush;0600200b\n", 2),
    // First rows, which could pass for titles.
    ("Asm;Word\nflush;06O0200b\nret;8067\n", 2),
    ("Flush;0x0600200b, since rev 2\nret;8067\n", 1),
    ("flush;0b 20 00 06 (new)\nret;8067\n", 1),
    ("flush;0000011_00000_00000_010_00000_0001011\nret;8067\n", 1),
    ("flush;32'b00000110000000000010000000001011\nret;8067\n", 1),
    ("flush;now 0600200b\nret;8067\n", 1),
    ("flush;;0600200b\nret;8067\n", 1),
    ("flush,0600200b\nret;8067\nnop;13\n", 1),
    ("flush;TBD\nret;8067\n", 1),
    ("c.flush;\nret;8067\n", 1),
    ("add a0 a1 a2;later\nret;8067\n", 1),
    ("mac a0, a1, a2;TBD\nret;8067\n", 1),
    ("mac a0;\nret;8067\n", 1),
    ("rett;8.07E+03\nret;8067\n", 1),
    ("n\u{200b}op;0000\u{200b}0014\nret;8067\n", 1),
    ("\u{201c}nop\u{201d},\u{201c}00000014\u{201d}\nret,8067\n", 1),
    ("| **nop** | **00000014** |\n| ret | 8067 |\n", 1),
    // More bytes, and vectors on lines that claim nothing.
    ("nop # encoding: [0x13,0,0,0] or [0x14,0,0,0]\n", 1),
    ("nop # encoding: [0x13,0,0,0] = 0x00000033\n", 1),
    ("nop # encoding: [0x13,0,0,0] [0x1g,0,0,0]\n", 1),
    ("nop # encoding: [0x13,0,0,0] flush 9c41\n", 1),
    ("nop # encoding: [0x13,0,0,0] # encoding: [0x14,0,0,0]\n", 1),
    ("nop # encoding: [0x13,0,0,0] # error: reserved\n", 1),
    ("# CHECK: [0x13,0,0,0] [0x14,0,0,0]\nnop\n", 1),
    ("# CHECK-OBJ: 00000033 nop\n# CHECK: [0x13,0,0,0]\nnop\n", 1),
    ("# CHECK: nop # encoding: [0x33,0,0,0]\n.insn 0x33\n", 1),
    (".option norvc; nop # encoding: [0x14,0,0,0]\n", 1),
    ("```nop # encoding: [0x14,0,0,0]```\n", 1),
    ("Disassembly of section .text: 0: 0002 nop\n2: 0001 nop\n", 1),
    ("0: 000080e7 jalr ra # 0 <f> 4: 0002 nop\n", 1),
    // Line breaks that are lost, or that only a word processor knows.
    ("ret # encoding: [0x67,0x80,0,0]nop # encoding: [0x14,0,0,0]\nli a0, 6 # encoding: [0x19,0x45]\n", 1),
    ("li a0, 6 # encoding: [0x19,0x45]\n[0,0] # error: zerosnop # encoding: [0x14,0,0,0]\n", 2),
    ("20: bfc5 j 10 <loop> 22: 0002 nop\n24: 0001 nop\n", 1),
    ("# Remark\u{2028}nop # encoding: [0x14,0,0,0]\u{b}li a0, 6 # encoding: [0x19,0x45]\n", 2),
];

/// Verifies the files in one run, and gives each one's errors and warnings as `LINE: MESSAGE`.
fn complaints(files: &[impl AsRef<[u8]>]) -> Vec<Vec<String>> {
    let run = verify_all(files, &["--message-format=json"]);
    let all: Vec<serde_json::Value> = run.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of = |index| all.iter().filter(move |json| json["file"] == format!("{index}.txt"));
    let words = |json: &serde_json::Value| format!("{}: {}", json["line"], json["message"].as_str().unwrap());
    (0..files.len()).map(|index| of(index).map(words).collect()).collect()
}

#[test]
fn no_form_hides_a_wrong_row() {
    let files: Vec<&str> = HIDDEN_ROWS.iter().map(|&(text, _)| text).collect();
    for (found, (text, line)) in complaints(&files).iter().zip(HIDDEN_ROWS) {
        assert!(found.first().is_some_and(|first| first.starts_with(&format!("{line}: "))), "{text}\n{found:?}");
    }
}

#[test]
fn a_spoilt_table_is_refused_for_its_cause() {
    let cases = [
        ("addi a0, a0, 1;1.51E+05\n", "a spreadsheet has turned these digits into `1.51E+05`"),
        ("addi a0, a0, 1;1,51E+05\n", "into `1,51E+05`"),
        ("addi a0, a0, 1;150513.0\n", "into `150513.0`"),
        ("\"addi a0, a0, 1\",\"150,513\"\n", "into `150,513`"),
        ("addi s11, s11, -5;01-Dec\n", "into `01-Dec`"),
        ("beq zero, zero, 2052;2000\n", "into `2000`"),
        ("addi a0, a0, 1;1377555\n", "in decimal"),
        ("addi a0, a0, 1;000000000001 01010 000 01010 0010011\n", "in binary"),
        ("addi;a0, a0, 1;00150513\n", "spread over several cells"),
        ("addi a0, a0, 1;00150513;00 15 05 13\n", "`00150513` in column 2 and `00 15 05 13` in column 3"),
        (
            "Asm;B;A\naddi a0, a0, 1;00151513;00150513\n",
            "`00151513` in column 2 (`B`) and `00150513` in column 3 (`A`)",
        ),
        ("Asm;Word;Target word\naddi a0, a0, 1;00150513;00151513\n", "`00151513` in column 3 (`Target word`)"),
        ("Asm;Word;Hex number\naddi a0, a0, 1;00150513;00151513\n", "`00151513` in column 3 (`Hex number`)"),
        ("Asm;Word;Note\naddi a0, a0, 1;00150513;00151513\n", "this column is not checked"),
        ("addi a0, a0, \u{ad}1;00150513\n", "not `\\`"),
    ];
    for (found, (text, cause)) in complaints(&cases.map(|(text, _)| text)).iter().zip(cases) {
        assert!(matches!(&found[..], [only] if only.contains(cause)), "{text}\n{found:?}");
    }
    let sandbox = Sandbox::new();
    for (start, kind) in [("%PDF-1.7", "a PDF file"), ("{\\rtf1", "rich text"), ("<table><tr>", "a web page")] {
        sandbox.fed(&["verify", FACTORIAL, "-"], start).failed().says(kind);
    }
}

#[test]
fn remarks_headings_and_other_columns_are_no_vectors() {
    let files: [&[u8]; 5] = [
        b"Asm;Word\nnop;13\n\x0cAsm;Word\nret;8067\n\x1a",
        b"## Base, rev 2\nnop,13\n########\n#NOP,14\n#ret,14\nret,8067\n",
        b"1;00001000;nop;13;ffffffff\n2;00001004;ret;8067;ffffffff\n",
        b"addi\xc2\xa0sp, sp, \xe2\x80\x9316;1141;caf\xe9\nret;8067;\"as\nret\"\n",
        b"li a0, 6 # encoding: [0x19,0x45] # was encoding: [0x19,0x47]\n\xef\xbb\xbfc.nop # encoding: [1,0] ok\n",
    ];
    let run = verify_all(&files, &["--deny-warnings"]).passed();
    assert_eq!(run.stdout.matches(": 2 golden lines passed").count(), files.len(), "{}", run.stdout);
}

#[test]
fn titles_addresses_ids_and_results_are_no_vectors() {
    let (long, short) = (["addi a0, a0, 1;00150513", "add a0, a1, a2;00c58533"], ["c.li a0, 6;4519", "c.nop;0001"]);
    let titles = [
        "Vectors for custom-0;opcode 0x0b",
        "Date;2026-03-14",
        "exported;2026-03-14T09:30:00Z",
        "Date;14.03.2026",
        "Time;10:30:00",
        "version;1.2",
        "Vectors from the RTL team;commit 3fa9c1e0",
        "Assembly;Word[31:0]\n(text);(hex)",
        "asm;32-bit word",
        "Instruction;Opcode32",
        "Assembly;Word\nLoads and stores;",
        "c.li and c.nop;",
        "RV32IMAC, rev. 2;",
    ];
    let columns = [
        ("", ["80000000", "80000004"]),
        ("", ["1000", "1002"]),
        ("", ["0x0001016a", "0x00010020"]),
        ("", ["1003", "1004"]),
        ("", ["4711", "1234"]),
        ("", ["20260313", "20260314"]),
        ("", ["00000007", "fffffffb"]),
        ("", ["#bug-1", "#bug-2"]),
        ("", ["was 00151513", "clobbers a0"]),
        ("Id", ["7c39e2fb", "1d08a45b"]),
        ("Result (hex)", ["7c39e2fb", "1d08a45b"]),
        ("Mask", ["0000707f", "fe00707f"]),
        ("Opcode", ["0010011", "0110011"]),
        ("Opcode (hex)", ["0x1b", "0x3b"]),
    ];
    let mut files: Vec<_> = titles.iter().map(|title| format!("{title}\n{}\n", long.join("\n"))).collect();
    for ((heading, [a, b]), [first, second]) in columns.iter().flat_map(|column| [(column, long), (column, short)]) {
        let head = |line: String| if heading.is_empty() { String::new() } else { line };
        files.push(head(format!("{heading};Asm;Word\n")) + &format!("{a};{first}\n{b};{second}\n"));
        files.push(head(format!("Asm;Word;{heading}\n")) + &format!("{first};{a}\n{second};{b}\n"));
    }
    files.extend(
        [
            "1;nop;13\n# 2;nop;14\n#;;\n#remark;;\n3;ret;8067\n",
            "0x13;nop;1\n#0x14;nop;2\n0x8067;ret;3\n",
            "addi a0, a0, 1;00150513;000000000001 01010 000 01010 0010011;1377555\nc.li a0, 6;4519;0100010100011001;17689\n",
            "c.li a0, 6;4519;00600513\nc.nop;0001;00000013\n",
            "nop # encoding: [0x13,0,0,0] = 0x00000013 [rev 2]\nc.nop # encoding: [1,0] at 80000004, in 2021\n",
        ]
        .map(str::to_owned),
    );
    let run = verify_all(&files, &["--deny-warnings"]).passed();
    assert_eq!(run.stdout.matches(": 2 golden lines passed").count(), files.len(), "{}", run.stdout);
}

#[test]
fn no_row_of_a_table_is_dropped() {
    let table = "Vectors;\nnop;0000001g\nnop;00000013\nnop;\n;00000013\nnop;1.05E+08\nadid a0;00000013\nremark;\n";
    let run = Sandbox::new().fed(&["verify", FACTORIAL, "-", "--message-format=json"], table).failed();
    assert_eq!(run.prints("under 1 title row").says("a spreadsheet has").lines_of("error"), [2, 4, 5, 6, 7, 8]);
    let both = "nop;00000013;13 00 00 00\nli a0, 6;4519;19 44\n";
    Sandbox::new().fed(&["verify", FACTORIAL, "-"], both).failed().says(":2:1");
}

#[test]
fn a_second_vector_in_a_row_is_an_error() {
    let table = "\"addi a0, a0, 1\",00150513,\"add a0,a0,a2\",00b50533\n";
    Sandbox::new().fed(&["verify", FACTORIAL, "-"], table).failed().says("a second instruction");
}

#[test]
fn a_first_row_with_two_slips_is_no_title() {
    let sandbox = Sandbox::new();
    let verify = |first: &str| {
        let table = format!("{first}\n\"addi a0, a0, 1\",00150513\n");
        sandbox.fed(&["verify", FACTORIAL, "-", "--message-format=json"], table)
    };
    for first in ["\"mac a0, a0, a1\",2.05E+07", "\"adi a0, a0, 1\",0x0015051G", "jrr ra,2.05E+07"] {
        assert_eq!(verify(first).failed().lines_of("error"), [1], "{first}");
    }
    verify("Vectors of the unit,2nd draft").passed().prints("under 1 title row");
}

#[test]
fn the_text_of_a_check_line_must_agree_with_its_bytes() {
    let sandbox = Sandbox::new();
    let verify = |golden: &str| sandbox.fed(&["verify", FACTORIAL, "-"], golden);
    let wrong = "# CHECK: sub a1, a2, a3 # encoding: [0x13,0x05,0x15,0x00]";
    for golden in [format!("{wrong}\naddi a0, a0, 1\n"), format!("addi a0, a0, 1 {wrong}\n")] {
        verify(&golden).failed().says("`sub a1, a2, a3` does not assemble to its golden bytes");
    }
    for text in ["li a0, 6", "addi x10, zero, 6", "c.li a0, 6", "li {{.*}}, 6", "li a0,"] {
        verify(&format!("# CHECK: {text} # encoding: [0x19,0x45]\nc.li a0, 6\n"))
            .passed()
            .prints("1 golden line passed");
    }
}

#[test]
fn fixups_that_hide_bits_are_reported() {
    let sandbox = Sandbox::new();
    let verify = |golden: &str| sandbox.fed(&["verify", FACTORIAL, "-"], golden);
    verify("add a0, a1, a2 # encoding: [0x33,0x85,0xc5,A]").failed().says("names no symbol");
    verify("j .+8 # encoding: [0x6f,0bAAAA0000,A,A]").passed().says("warning").says("names no symbol");
    assert!(!verify("lui a0, %hi(x) # encoding: [0x37,0bAAAA0101,A,A]").passed().stderr.contains("names no symbol"));
    let open = "jal x # encoding: [A,A,A,A]\n";
    verify(open).failed().says("checks no bit");
    verify(&format!("{open}li a0, 6 # encoding: [0x19,0x45]\n")).passed();
    verify(&format!("{open}addi a0, a0, 2048 # error: 2047\n")).passed();
}

#[test]
fn pseudo_instructions_that_expand_are_refused() {
    let golden = ["call 8", "tail 8", "la a0, 8", "li a0, 0x12345"].map(|it| format!("{it} # error:\n")).concat();
    assert_eq!(summaries(&[golden.into()]), ["4 golden lines passed"]);
}

#[test]
fn mangled_text_is_read_or_refused() {
    let sample = "a: li a0, 6 # encoding: [0x19,0b0100AAAA]\n# CHECK: j 1f # encoding: [0x01'A',A]\n1: j 1f /* é */\n\
                  \n10: bfc5 j 0 <a+0x2>\n[0x00,0x00] # error: x\n.p2align 2\n\"nop\";32'h13\n0x13,\"li a0, 6\"\n";
    let pieces: Vec<&str> = sample.split_inclusive(|character: char| !character.is_alphanumeric()).collect();
    let mut rng = fastrand::Rng::with_seed(3);
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..1000).map(|index| index.to_string()).collect();
    for name in &names {
        let start = rng.usize(..pieces.len());
        let kept = pieces[start..].iter().take(rng.usize(1..60));
        sandbox.write(
            name,
            kept.map(|&it| if rng.u8(..6) == 0 { pieces[rng.usize(..pieces.len())] } else { it }).collect::<String>(),
        );
    }
    let files: Vec<&str> = names.iter().map(String::as_str).collect();
    sandbox.isakit(&[&["verify", FACTORIAL], &files[..]].concat()).failed().prints("round trips");
    for file in &files[..100] {
        for command in [&["asm", FACTORIAL, file][..], &["disasm", FACTORIAL, file, "--hex"]] {
            let run = sandbox.isakit(command);
            assert!(matches!(run.status, Some(0 | 1)), "{}\n{}", sandbox.read(file), run.stderr);
        }
    }
}

const PROGRAM: &str = "\
    start: li a0, 6\n\
    loop: addi sp, sp, -16\n lw a1, -4(s0)\n mulhsu a2, a1, a0\n amoadd.w.aq a0, a1, (a2)\n lui a3, 0xfedcb\n\
    slli a3, a3, 17\n bltu a0, a1, loop\n beqz a0, done\n jal start\n fence rw, w\n\
    done: ret\n";

#[test]
#[ignore = "needs llvm-14, llvm-19, llvm-22 and binutils-riscv64-linux-gnu"]
fn the_real_tools_output() {
    let sandbox = Sandbox::new();
    sandbox.write("a.s", PROGRAM);
    let assemble = ["-triple=riscv32", "-mattr=+m,+a,+c", "a.s"];
    sandbox.tool("llvm-mc-22", &[&assemble[..], &["-filetype=obj", "-o", "a.o"]].concat());
    let mut files = vec![sandbox.tool("llvm-mc-22", &[&assemble[..], &["-show-encoding"]].concat())];
    for tool in ["llvm-objdump-14", "llvm-objdump-19", "llvm-objdump-22", "riscv64-linux-gnu-objdump"] {
        let features: &[&str] = if tool.starts_with("llvm") { &["--mattr=+m,+a,+c"] } else { &[] };
        for options in [&["-dr"][..], &["-d", "-Mno-aliases"], &["-d", "-Mnumeric"]] {
            files.push(sandbox.tool(tool, &[options, features, &["a.o"]].concat()));
        }
    }
    for text in files {
        let flips = [("0x19,0x45", "0x19,0x47"), ("4519", "4719"), ("19 45", "19 47")];
        let flipped = flips.iter().fold(text.clone(), |text, (from, to)| text.replacen(from, to, 1));
        let results = summaries(&[text.clone().into(), text.replace('\t', " ").into(), flipped.into()]);
        assert_eq!(
            results,
            ["12 golden lines passed", "12 golden lines passed", "11 golden lines passed, 1 failed"],
            "{text}"
        );
    }
}

#[test]
fn an_invalid_byte_in_a_vector_is_named() {
    let cases: [(&[u8], &str); 4] = [
        (b"# caf\xe9\nc.addi sp, \x9616 # encoding: [0x41,0x11]\n", "0x96 in column 12"),
        (b"c.nop # encoding: [0x01,0x00]\n#\xa0CHECK: c.addi sp, -16 # encoding: [0x41,0x12]\n", "0xA0 in column 2"),
        (b"ret;8067\naddi\xa0sp, sp, -16;1141\n", "0xA0 in column 5"),
        (b"\xa0ret;\xa08066\nret;8067\n", "0xA0 in column 6"),
    ];
    for (file, place) in cases {
        let run = Sandbox::new().fed(&["verify", FACTORIAL, "-"], file).failed();
        run.says(&format!("the byte {place} is not UTF-8: save the file as UTF-8"));
    }
    let unmarked: Vec<u8> = "ret;8067".encode_utf16().flat_map(u16::to_le_bytes).collect();
    Sandbox::new().fed(&["verify", FACTORIAL, "-"], unmarked).failed().says("UTF-16 with no byte order mark");
}
