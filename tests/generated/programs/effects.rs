use effects::{Inst, Machine, State, Trap};

struct Board {
    memory: [u8; 32],
    target: Option<u64>,
}

impl Machine for Board {
    fn pc(&self) -> u64 {
        0xff_fffe
    }

    fn jump(&mut self, target: u64) {
        self.target = Some(target);
    }

    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        self.memory.get(address as usize..).and_then(|rest| rest.first_chunk().copied()).ok_or(Trap::Load(address))
    }

    fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        *self.memory.get_mut(address as usize..).and_then(|rest| rest.first_chunk_mut()).ok_or(Trap::Store(address))? = bytes;
        Ok(())
    }
}

/// Runs a line from the first state, with `r2` set.
fn run(line: &str, r2: u32) -> (Result<(), Trap>, State, Board) {
    let (mut state, mut board) = (State::new(), Board { memory: [0; 32], target: None });
    board.memory[..6].copy_from_slice(&[0, 0, 3, 0xab, 0xcd, 0xef]);
    state.set_word(2, r2);
    (line.parse::<Inst>().unwrap().execute(&mut state, &mut board), state, board)
}

fn analysis() {
    use effects::runtime::analysis::{Flow, Register, UnknownEffects};
    use effects::{Half, Pair, Word};

    let of = |line: &str| line.parse::<Inst>().unwrap().effects();
    let registers = |line| {
        let effects = of(line).unwrap();
        format!("{:?} from {:?}", Vec::from_iter(effects.writes()), Vec::from_iter(effects.reads()))
    };
    assert_eq!(registers("pair p0, r2"), "[r0, r1] from [r2]");
    assert_eq!(registers("half h2, r3"), "[r2] from []");
    assert_eq!(registers("half h3, r0"), "[] from [r0]");
    assert_eq!(registers("call r0, r2"), "[r0, link] from [r2, link]");
    assert_eq!(of("bump r0, r2").unwrap().state_writes(), ["ACC", "type", "TABLE"]);
    assert_eq!(of("third r0, r2").unwrap().state_writes(), ["FLAGS"]);
    assert_eq!(of("none r0, r2").unwrap_err(), UnknownEffects::NoSemantics { mnemonic: "none" });

    let flow = |line| of(line).map(|effects| (effects.flow(), effects.target(0xff_fffe))).unwrap();
    assert_eq!(flow("call r0, r2"), (Flow::Branch, None));
    assert_eq!(flow("page r2, r0"), (Flow::Branch, Some(0xff_ff20)));
    assert_eq!(flow("skip r0, r0"), (Flow::Jump, Some(2)));
    assert_eq!(flow("fork r0, r0"), (Flow::Branch, None));
    assert_eq!(flow("scan r0, r0"), (Flow::Jump, None));

    let mut state = State::new();
    state.set(Pair::P0, 0xffff_1234_56ab_cdef);
    state.set(Word::R2, u32::MAX);
    state.set(Word::R3, 1);
    assert_eq!((state.word, state.get(Half::H1)), ([0xabcdef, 0x123456, 0xffffff, 0], 0x456));
    assert_eq!(Vec::from_iter(State::registers().map(Register::name)), ["r0", "r1", "r2", "link"]);
    assert_eq!(Vec::from_iter(State::registers().map(|it| it.overlaps(Pair::P0))), [true, true, false, false]);

    // `spin` takes 2^24 rounds to trap.
    effects_agree_with_execute!(effects, except: ["spin"]);
}

fn main() {
    analysis();
    assert_eq!(run("load r0, r2", 0).1.word, [0xabcdef, 0, 0, 0]);
    assert_eq!(run("load r3, r2", 0).1.word, [0; 4]);
    assert_eq!(run("load r0, r2", 3).0, Err(Trap::Load(0xabcdef)));

    // A store that was made before a trap stays.
    let (outcome, _, board) = run("store r0, r2", 19);
    assert_eq!((outcome, &board.memory[18..]), (Err(Trap::Store(31)), &[[0].as_slice(), &[0xff; 12], &[0]].concat()[..]));

    // ACC starts at all ones, and goes to 0, 1 and 2.
    let (_, state, _) = run("bump r0, r2", 0);
    assert_eq!((state.acc, state.the_type, state.table, state.word[0]), (2, 1, [2, 6, 0], 2));
    let (outcome, mut state, _) = run("bump r0, r2", 3);
    state.set_word(2, 0);
    assert_eq!((outcome, state), (Err(Trap::Index), State::new()));

    assert_eq!(run("half h2, r2", 0x123456).1.word[2], 0x123);
    assert_eq!(run("pair p0, r2", 0x123456).1.word, [0xedcba9, 0x123456, 0x123456, 0]);
    assert_eq!(run("pair p0, r2", 0x123456).1.pair(0), 0x1234_56ed_cba9);

    let (_, state, board) = run("call r0, r2", 8);
    assert_eq!((state.link(0), board.target), (0, Some(8)));
    assert_eq!(run("call r0, r2", 0).2.target, None);

    // 10 / 3 is inexact, and is rounded up.
    let (_, state, _) = run("third r0, r2", 10);
    assert_eq!((state.word[0], state.flags), (4, 1));

    assert_eq!(run("bit r0, r2", 1).1.word[0], 1);
    assert_eq!(run("bit r0, r2", 24).0, Err(Trap::Helper));
    assert_eq!(run("spin r0, r2", 1).0, Err(Trap::Endless));
    assert_eq!(run("none r0, r2", 1).0, Err(Trap::NoSemantics));
}
