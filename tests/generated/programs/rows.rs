//! Executes each argument, and prints the value that it leaves.

use rows::{Inst, Machine, State, Trap};

struct NoMemory;

impl Machine for NoMemory {
    fn pc(&self) -> u64 {
        0
    }

    fn jump(&mut self, _target: u64) {}

    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        Err(Trap::Load(address))
    }

    fn store<const N: usize>(&mut self, address: u64, _: [u8; N]) -> Result<(), Trap> {
        Err(Trap::Store(address))
    }
}

fn main() {
    for line in std::env::args().skip(1) {
        let mut state = State::new();
        match line.parse::<Inst>().unwrap().execute(&mut state, &mut NoMemory) {
            Ok(()) => println!("{:#x}", state.value),
            Err(_) => println!("traps"),
        }
    }
}
