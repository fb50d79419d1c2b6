//! Finds constraints under which an instruction encodes, whichever registers a compiler then allocates.
//!
//! A compiler knows a few classes, and can keep outputs off inputs. Any other demand on an operand pins it to one
//! register. `cc` and the exports both use this search, and each says how a choice of registers is judged.

/// How many choices of registers one question may try.
const MOST_TRIES: usize = 40_000;

/// An operand that needs a register.
pub struct Open<R> {
    /// What the allocator may choose, if a constraint names just its class.
    pub allocatable: Option<Vec<R>>,
    /// What it may be pinned to, in order of preference.
    pub preferred: Vec<R>,
    /// The same, for when those will not do. Then an output may also take an input's register.
    pub tolerated: Vec<R>,
    pub is_input: bool,
    pub is_output: bool,
    pub early_clobber: bool,
    /// Whether a `Condition` or a narrower instruction can object to its register.
    pub is_restricted: bool,
}

/// What a choice of registers leaves to be demanded of the immediates. The default is nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Demand {
    /// The same only for equal demands.
    pub identity: usize,
    pub size: usize,
}

pub struct Constraints<R> {
    /// For each operand, a register that it may get.
    pub registers: Vec<R>,
    /// For each operand, whether it must get that one.
    pub is_pinned: Vec<bool>,
    /// No output may share a register with another operand.
    pub is_apart: bool,
}

/// `judge` is given a register for each operand, and gives `None` if the instruction cannot have those.
pub fn solve<R: Copy>(
    open: &[Open<R>],
    overlap: &dyn Fn(R, R) -> bool,
    judge: &mut dyn FnMut(&[R]) -> Option<Demand>,
) -> Option<Constraints<R>> {
    let first = |open: &Open<R>| open.allocatable.iter().flatten().chain(&open.tolerated).next().copied();
    let mut search = Search { open, overlap, registers: open.iter().map(first).collect::<Option<_>>()?, tries: 0 };
    let (restricted, others): (Vec<_>, Vec<_>) = (0..open.len()).partition(|&index| open[index].is_restricted);
    let are_free = restricted.iter().all(|&index| open[index].allocatable.is_some());
    let freedom = [false, true].into_iter().find(|&apart| are_free && search.are_alike(&restricted, apart, judge));
    // The search varies the last ones first.
    let pinned = others.into_iter().filter(|&index| open[index].allocatable.is_none());
    let pinned: Vec<_> = pinned.chain(restricted.into_iter().filter(|_| freedom.is_none())).collect();
    let is_apart = freedom == Some(true);
    let registers = search.pin(&pinned, is_apart, judge)?;
    Some(Constraints { registers, is_pinned: (0..open.len()).map(|it| pinned.contains(&it)).collect(), is_apart })
}

struct Search<'a, R> {
    open: &'a [Open<R>],
    overlap: &'a dyn Fn(R, R) -> bool,
    registers: Vec<R>,
    tries: usize,
}

/// Which registers a walk gives to the operands.
struct Space<'a, R> {
    operands: &'a [usize],
    candidates: fn(&Open<R>) -> &[R],
    may_share: &'a dyn Fn(&Open<R>, &Open<R>) -> bool,
}

/// Whether an output can be put in the register of an input, once that has been read.
fn takes_over<R>(a: &Open<R>, b: &Open<R>) -> bool {
    let is_pair = |input: &Open<R>, output: &Open<R>| !input.is_output && !output.is_input && !output.early_clobber;
    is_pair(a, b) || is_pair(b, a)
}

impl<R: Copy> Search<'_, R> {
    /// Whether all that the allocator may choose for some operands is legal, and demands the same. If so, one such
    /// choice is left in `registers`.
    fn are_alike(&mut self, operands: &[usize], is_apart: bool, judge: &mut dyn FnMut(&[R]) -> Option<Demand>) -> bool {
        let may_share = |a: &Open<R>, b: &Open<R>| {
            // One value can be both a tied input and another.
            let is_tied_and_plain = a.is_input && b.is_input && a.is_output != b.is_output;
            let may_meet = takes_over(a, b) || (is_tied_and_plain && !a.early_clobber && !b.early_clobber);
            (!a.is_output && !b.is_output) || (may_meet && !is_apart)
        };
        let space =
            Space { operands, candidates: |it| it.allocatable.as_deref().unwrap_or(&[]), may_share: &may_share };
        let mut first = None;
        self.tries = 0;
        let are_alike = operands.is_empty()
            || self.walk(&space, 0, &mut |registers| {
                judge(registers).is_some_and(|own| own == first.get_or_insert_with(|| (own, registers.to_vec())).0)
            });
        if let Some((_, registers)) = first {
            self.registers = registers;
        }
        are_alike
    }

    /// The first registers for some operands that leave the least to demand.
    fn pin(
        &mut self,
        operands: &[usize],
        is_apart: bool,
        judge: &mut dyn FnMut(&[R]) -> Option<Demand>,
    ) -> Option<Vec<R>> {
        if operands.is_empty() {
            return Some(self.registers.clone());
        }
        let matters = operands.iter().any(|&index| self.open[index].is_restricted);
        let spaces = [
            Space { operands, candidates: |it| &it.preferred, may_share: &|_, _| false },
            Space { operands, candidates: |it| &it.tolerated, may_share: &|a, b| !is_apart && takes_over(a, b) },
        ];
        let mut best: Option<(Demand, Vec<R>)> = None;
        let is_open = |best: &Option<(Demand, _)>| best.as_ref().is_none_or(|(least, _)| matters && least.size > 0);
        for space in &spaces {
            self.tries = 0;
            self.walk(space, 0, &mut |registers| {
                let is_better = |own: &Demand| best.as_ref().is_none_or(|(least, _)| own.size < least.size);
                if let Some(own) = is_open(&best).then(|| judge(registers)).flatten().filter(is_better) {
                    best = Some((own, registers.to_vec()));
                }
                is_open(&best)
            });
        }
        best.map(|(_, registers)| registers)
    }

    /// Visits each choice for the operands from the `next` on. Gives false once `visit` does, or the tries run out.
    fn walk(&mut self, space: &Space<'_, R>, next: usize, visit: &mut dyn FnMut(&[R]) -> bool) -> bool {
        let Some(&operand) = space.operands.get(next) else {
            self.tries += 1;
            return self.tries <= MOST_TRIES && visit(&self.registers);
        };
        let open = self.open;
        (space.candidates)(&open[operand]).iter().all(|&register| {
            let clashes = |&other: &usize| {
                (self.overlap)(register, self.registers[other]) && !(space.may_share)(&open[other], &open[operand])
            };
            space.operands[..next].iter().any(clashes) || {
                self.registers[operand] = register;
                self.walk(space, next + 1, visit)
            }
        })
    }
}
