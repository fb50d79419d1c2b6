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

fn main() {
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
