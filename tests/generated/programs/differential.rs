/// Runs every instruction of a generated crate on seeded operands and registers, and checks that `execute` does nothing
/// that `effects` leaves out, and refuses just what `encode` does. It passes over the mnemonics in `except`.
macro_rules! effects_agree_with_execute {
    ($isa:ident, except: $except:expr) => {
        effects_agree_with_execute!($isa, except: $except, get: get)
    };
    ($isa:ident, except: $except:expr, get: $get:ident) => {{
        use $isa::runtime::analysis::{Flow, UnknownEffects};
        use $isa::{Inst, Machine, State, Trap};

        #[derive(Debug, Default, PartialEq)]
        struct Trace {
            pc: u64,
            target: Option<u64>,
            loads: Vec<u64>,
            stores: Vec<(u64, Vec<u8>)>,
        }

        impl Machine for Trace {
            fn pc(&self) -> u64 {
                self.pc
            }

            fn jump(&mut self, target: u64) {
                self.target = Some(target);
            }

            fn load<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Trap> {
                self.loads.push(address);
                Ok(std::array::from_fn(|index| (address as u8 ^ index as u8).wrapping_mul(0x9d)))
            }

            fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Result<(), Trap> {
                self.stores.push((address, bytes.to_vec()));
                Ok(())
            }
        }

        struct Dice(u64);

        impl Dice {
            fn roll(&mut self) -> u64 {
                self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                self.0 ^ self.0 >> 32
            }

            /// Small values make branches go both ways, and high ones make a single that is boxed.
            fn value(&mut self) -> u64 {
                let any = self.roll();
                [any, any % 2, any << 3, any | !0 << 32][self.roll() as usize % 4]
            }

            /// The same instruction with other operands, by flipping the bits that keep it so.
            fn vary(&mut self, mut inst: Inst) -> Inst {
                for _ in 0..16 {
                    let mut bytes = inst.encode().unwrap().as_bytes().to_vec();
                    let bit = self.roll() as usize % (8 * bytes.len());
                    bytes[bit / 8] ^= 1 << (bit % 8);
                    inst = $isa::decode(&bytes).ok().map(|it| it.0).filter(|it| it.name() == inst.name()).unwrap_or(inst);
                }
                inst
            }
        }

        fn run(inst: Inst, mut state: State, pc: u64) -> (Result<(), Trap>, Trace, State) {
            let mut trace = Trace { pc, ..Trace::default() };
            (inst.execute(&mut state, &mut trace), trace, state)
        }

        fn check_effects(inst: Inst, dice: &mut Dice) {
            let (pc, mut before, mut other) = (dice.value() & !3, State::new(), State::new());
            let Ok(effects) = inst.effects() else {
                return assert_eq!(run(inst, before, pc).0, Err(Trap::NoSemantics), "{inst}");
            };
            for register in State::registers() {
                before.set(register, dice.value().into());
                other.set(register, dice.value().into());
            }
            effects.reads().for_each(|register| other.set(register, before.$get(register)));
            let (ending, trace, after) = run(inst, before.clone(), pc);
            let (other_ending, other_trace, other) = run(inst, other, pc);
            assert_eq!((ending, &trace), (other_ending, &other_trace), "`{inst}` reads more than {effects:?}");
            assert!(trace.loads.is_empty() || effects.loads(), "{inst}");
            assert!(trace.stores.is_empty() || effects.stores(), "{inst}");
            if ending.is_err() {
                return assert!(effects.may_trap() && after == before, "{inst}");
            }
            for register in effects.writes() {
                assert_eq!(after.$get(register), other.$get(register), "`{inst}` reads more than {effects:?}");
                before.set(register, after.$get(register));
            }
            assert!(State::registers().all(|it| before.$get(it) == after.$get(it)), "`{inst}` writes more than {effects:?}");
            assert!(before == after || effects.has_side_effects(), "{inst}");
            match (effects.flow(), trace.target) {
                (Flow::Next | Flow::Branch, None) => {}
                (Flow::Branch | Flow::Jump, Some(to)) => assert_eq!(effects.target(pc).unwrap_or(to), to, "{inst}"),
                unexpected => panic!("`{inst}` has {unexpected:?}"),
            }
        }

        fn check_refusal(inst: Inst, dice: &mut Dice) {
            let mut raw = inst.to_raw();
            raw.operands[dice.roll() as usize % inst.operands().len().max(1)] ^= 1 << (dice.roll() % 14);
            let Some(inst) = Inst::from_raw(&raw) else { return };
            let (ending, trace, after) = run(inst, State::new(), 0);
            assert_eq!(ending == Err(Trap::Operands), inst.encode().is_err(), "{inst:?}");
            if let Err(error) = inst.encode() {
                assert!(trace == Trace::default() && after == State::new(), "{inst:?}");
                assert_eq!(inst.effects().unwrap_err(), UnknownEffects::Operands(error));
            }
        }

        let (except, mut dice): (&[&str], _) = (&$except, Dice(1));
        assert!(Inst::from_raw(&$isa::runtime::RawInst::new(Inst::all().len(), &[])).is_none());
        for (opcode, mut inst) in Inst::all().enumerate().filter(|(_, inst)| !except.contains(&inst.mnemonic())) {
            assert_eq!((inst.to_raw().opcode, inst.size()), (opcode, inst.encode().unwrap().as_bytes().len()));
            for _ in 0..16 {
                check_effects(inst, &mut dice);
                check_refusal(inst, &mut dice);
                inst = dice.vary(inst);
            }
        }
    }};
}
