// Joins the root of a generated crate, and answers one question for each line of the file `questions`.

extern crate std;
use std::{format, print, string::String, vec::Vec};

include!("machine.rs");

impl Machine for Observer {
    fn pc(&self) -> u64 {
        PC
    }

    fn jump(&mut self, target: u64) {
        self.note_jump(target);
    }

    fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
        let mut bytes = [0; N];
        self.note_load(address, &mut bytes).map(|()| bytes)
    }

    fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
        self.note_store(address, &bytes)
    }

    fn retired(&self) -> u64 {
        RETIRED
    }

    fn sync_code(&mut self) {
        self.note_sync();
    }
}

/// The bytes of every register and of all `State`, on a little-endian host.
fn cells(state: &mut State) -> impl Iterator<Item = &mut [u8]> {
    let start = core::ptr::from_mut(state).cast::<u8>();
    state::BANKS.iter().flat_map(move |bank| {
        let size = bank.bits.next_power_of_two().max(8) as usize / 8;
        // SAFETY: the banks are the fields of `State`.
        (0..bank.len).map(move |at| unsafe { core::slice::from_raw_parts_mut(start.add(bank.offset + at * size), size) })
    })
}

fn execute(inst: Inst, values: &[u128]) -> String {
    let (mut state, mut observer) = (State::new(), Observer::default());
    cells(&mut state).zip(values).for_each(|(cell, value)| cell.copy_from_slice(&value.to_le_bytes()[..cell.len()]));
    let ending = inst.execute(&mut state, &mut observer);
    let after = cells(&mut state).map(|cell| cell.iter().rfold(0, |value, &byte| (value << 8) | u128::from(byte)));
    observer.summary(ending, values, after)
}

fn main() {
    let (isa, mut answers) = (&tables::ISA, String::new());
    for line in std::fs::read_to_string("questions").unwrap().lines() {
        let (kind, numbers) = line.split_once(' ').unwrap();
        let numbers: Vec<u128> = numbers.split(' ').map(|number| number.parse().unwrap()).collect();
        let (index, numbers) = (numbers[0] as usize, &numbers[1..]);
        let signed: Vec<_> = numbers.iter().map(|&number| number as i64).collect();
        let count = isa.instructions.get(index).map_or(0, |it| it.form.operands.len());
        let raw = || runtime::RawInst::new(index, &signed[..count]);
        answers += &match kind {
            "Encode" => format!("{:?}", isa.encode(&raw()).ok().map(|it| it.word())),
            "Decode" => {
                let word = Encoding::new(numbers[0] as u64, isa.instructions[index].size, isa.byte_order);
                let found = isa.decode(word.as_bytes()).ok().filter(|it| it.inst.opcode == index);
                format!("{:?}", found.map(|it| it.inst.operands[..count].to_vec()))
            }
            "Execute" => execute(Inst::from_raw(&raw()).unwrap(), &numbers[count..]),
            _ => format!("{:?}", admit(index, &signed)),
        };
        answers.push('\n');
    }
    print!("{answers}");
}
