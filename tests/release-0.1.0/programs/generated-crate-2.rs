use factorial::{Inst, Machine, State, Trap};

struct NoMemory;

impl Machine for NoMemory {
    fn pc(&self) -> u64 { 0 }
    fn jump(&mut self, _target: u64) {}
    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> { Err(Trap::Load(address)) }
    fn store<const N: usize>(&mut self, address: u64, _: [u8; N]) -> Result<(), Trap> { Err(Trap::Store(address)) }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut state = State::new();
    state.set_gpr(10, 6);
    "factorial a0, a0".parse::<Inst>()?.execute(&mut state, &mut NoMemory)?;
    assert_eq!(state.gpr(10), 720);
    Ok(())
}
