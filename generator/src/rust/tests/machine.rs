// The machine that both executors run on. It takes note of all that they do.

const PC: u64 = 0x8765_4321_0fed_cba8;
const RETIRED: u64 = 0x1234_5678_9abc_def0;

#[derive(Default)]
struct Observer(String);

impl Observer {
    fn note_jump(&mut self, target: u64) {
        self.0 += &format!("jump {target:x}; ");
    }

    /// One address in eight faults.
    fn note_load(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Trap> {
        self.0 += &format!("load {address:x} {}; ", bytes.len());
        bytes.iter_mut().zip(1..).for_each(|(byte, at)| *byte = (address.wrapping_add(at).wrapping_mul(0x9d) >> 2) as u8);
        if (address >> 3) % 8 == 5 { Err(Trap::Load(address)) } else { Ok(()) }
    }

    fn note_store(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        self.0 += &format!("store {address:x} {bytes:x?}; ");
        if (address >> 3) % 8 == 6 { Err(Trap::Store(address)) } else { Ok(()) }
    }

    fn note_sync(&mut self) {
        self.0 += "sync; ";
    }

    /// `before` and `after` have the value of every cell.
    fn summary(&self, ending: Result<(), Trap>, before: &[u128], after: impl Iterator<Item = u128>) -> String {
        let changes: Vec<_> = after.enumerate().filter(|&(at, value)| before[at] != value).collect();
        format!("{ending:?} {}{changes:x?}", self.0)
    }
}
