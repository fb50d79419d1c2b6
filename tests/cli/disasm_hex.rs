//! `isakit disasm --hex`.

use crate::sandbox::{FACTORIAL, Sandbox};

#[test]
fn bytes_are_taken_as_people_type_them() {
    for text in [
        "0x2b,0x75,0xf5,0x09,0x19,0x45",
        "[0x2b,0x75,0xf5,0x09]\n[0x19 0x45] # two",
        "2b 75 F5 09\r\n19 45",
        "09f5752b 4519",
        "0x09F5752B, 0x4519",
        "{ 0x2b, 0x75, 0xf5, 0x9, 0x19, 0x45 };",
        "0b00101011 0b01110101 0b11110101 0b00001001 0b00011001 0b01000101",
        "0\u{d7}752b,\u{a0}0\u{d7}09f5 # one\u{2028}4519",
        "9f5752b\n4519",
        r"\x2b\x75\xf5\x09\x19\x45",
    ] {
        let run = Sandbox::new().fed(&["disasm", FACTORIAL, "--hex"], text).passed();
        assert_eq!((&*run.stdout, &*run.stderr), ("\tfactorial\ta0, a0\n\tli\ta0, 6\n", ""), "{text}");
    }
}

#[test]
fn no_aliases_shows_each_instruction_itself() {
    let run = Sandbox::new().fed(&["disasm", FACTORIAL, "--hex", "-M", "no-aliases"], "4519 00008067").passed();
    assert_eq!(run.stdout, "\tc.li\ta0, 6\n\tjalr\tzero, 0(ra)\n");
}

#[test]
fn unknown_and_truncated_words_are_reported_and_the_rest_is_read() {
    let run = Sandbox::new().fed(&["disasm", FACTORIAL, "--hex"], "0000000b 4519\n[13 05] 4519 13").failed();
    assert_eq!(run.stdout, "\tli\ta0, 6\n\tli\ta0, 6\n");
    run.says("no instruction has this 32-bit word: 0x0000000b")
        .says(":1:1")
        .says("end inside")
        .says(":2:2")
        .says(":2:14");
}

#[test]
fn text_that_is_not_hex_stops_everything() {
    let run = Sandbox::new().fed(&["disasm", FACTORIAL, "--hex"], "0x2g 4519 [19 45").failed();
    assert_eq!(run.says("`0x2g` is not a byte").says("bracket has no partner").stdout, "");
}

#[test]
fn a_word_without_its_leading_zeros_takes_no_bytes_from_the_next() {
    let sandbox = Sandbox::new();
    for text in ["513 513", "150513 150513", "2503 00150513", "13 8067 13"] {
        let run = sandbox.fed(&["disasm", FACTORIAL, "--hex"], text).failed();
        assert_eq!(run.says("write its leading zeros").says(":1:1").stdout, "", "{text}");
    }
    // In a dump of memory, an instruction may lie across two words.
    let run = sandbox.fed(&["disasm", FACTORIAL, "--hex"], "752b4519 451909f5").passed();
    assert_eq!(run.stdout, "\tli\ta0, 6\n\tfactorial\ta0, a0\n\tli\ta0, 6\n");
}

#[test]
fn words_follow_the_targets_byte_order_and_soft_fail_is_flagged() {
    let sandbox = Sandbox::with_toy();
    let run = sandbox.fed(&["disasm", "toy.isa", "--hex"], "1105 11 05 0302").passed();
    assert_eq!(run.says("warning").says("in bit 1").stdout, "\tput\tr1, #5\n\tput\tr1, #5\n\tfade\n");
    sandbox.fed(&["disasm", "toy.isa", "--hex", "--deny-warnings"], "0302").failed();
}

#[test]
fn short_numbers_that_could_be_one_instruction_or_several_are_refused() {
    let sandbox = Sandbox::new();
    for text in [
        "2503 8067",
        "0x2503\n0x8067",
        "0513,4519",
        "8067 0513",
        "2503\n0505",
        "[0x8067, 0x8067]",
        "4519 8067 2503",
        "13\n73\n13\n13",
    ] {
        let run = sandbox.fed(&["disasm", FACTORIAL, "--hex"], text).failed();
        assert_eq!(run.says("lost their leading zeros").stdout, "", "{text}");
    }
    for text in ["0x13,0x03,0x13,0x03", "13\n03\n13\n03"] {
        assert_eq!(sandbox.fed(&["disasm", FACTORIAL, "--hex"], text).passed().stdout, "\taddi\tt1, t1, 49\n");
    }
}
