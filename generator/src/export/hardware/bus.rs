//! A value in a circuit: for each of its bits, where that comes from. Slices, extensions and masks cost no logic.

use isakit_ir::Sign;

index_vec::define_index_type! { pub(super) struct SignalId = u32; }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bit {
    Constant(bool),
    Of { signal: SignalId, position: u32 },
}

pub(super) const ZERO: Bit = Bit::Constant(false);
pub(super) const ONE: Bit = Bit::Constant(true);

/// From the least significant bit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Bus(pub Vec<Bit>);

/// What one part of a concatenation can spell.
#[derive(Clone, Copy)]
pub(super) enum Run {
    Constant { width: u32, value: u128 },
    Slice { signal: SignalId, low: u32, width: u32, times: u32 },
}

impl FromIterator<Bit> for Bus {
    fn from_iter<T: IntoIterator<Item = Bit>>(bits: T) -> Self {
        Self(bits.into_iter().collect())
    }
}

impl Bus {
    pub fn constant(width: u32, value: u128) -> Self {
        (0..width).map(|position| Bit::Constant(value >> position & 1 == 1)).collect()
    }

    pub fn truth(value: bool) -> Self {
        Self(vec![Bit::Constant(value)])
    }

    pub fn whole(signal: SignalId, width: u32) -> Self {
        (0..width).map(|position| Bit::Of { signal, position }).collect()
    }

    pub fn width(&self) -> u32 {
        self.0.len() as u32
    }

    /// Its width without the zeros at the top.
    pub fn significant(&self) -> u32 {
        self.0.iter().rposition(|&bit| bit != ZERO).map_or(0, |top| top as u32 + 1)
    }

    pub fn top(&self) -> Bit {
        self.0.last().copied().unwrap_or(ZERO)
    }

    /// With `fill` above its own bits.
    pub fn filled(&self, low: u32, width: u32, fill: Bit) -> Self {
        self.0.iter().copied().skip(low as usize).chain(std::iter::repeat(fill)).take(width as usize).collect()
    }

    pub fn slice(&self, low: u32, width: u32) -> Self {
        self.filled(low, width, ZERO)
    }

    pub fn resize(&self, sign: Sign, width: u32) -> Self {
        self.filled(0, width, if sign == Sign::Signed { self.top() } else { ZERO })
    }

    pub fn shifted_left(&self, by: u32) -> Self {
        std::iter::repeat_n(ZERO, by as usize).chain(self.0.iter().copied()).take(self.0.len()).collect()
    }

    /// The least and the greatest value that it can have, as `Sign::rank` orders them.
    pub fn range(&self, sign: Sign) -> [u128; 2] {
        [false, true].map(|unknown| {
            self.0.iter().enumerate().fold(0, |value, (position, bit)| {
                let is_sign = sign == Sign::Signed && position + 1 == self.0.len();
                let is_set = if let Bit::Constant(is_set) = *bit { is_set != is_sign } else { unknown };
                value | u128::from(is_set) << position
            })
        })
    }

    pub fn as_constant(&self) -> Option<u128> {
        let [least, greatest] = self.range(Sign::Unsigned);
        (least == greatest).then_some(least)
    }

    /// From the least significant.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for &bit in &self.0 {
            match (runs.last_mut(), bit) {
                (Some(Run::Constant { width, value }), Bit::Constant(is_set)) => {
                    *value |= u128::from(is_set) << *width;
                    *width += 1;
                }
                (Some(Run::Slice { signal: own, low, width, times: 1 }), Bit::Of { signal, position })
                    if *own == signal && position == *low + *width =>
                {
                    *width += 1;
                }
                (Some(Run::Slice { signal: own, low, width: 1, times }), Bit::Of { signal, position })
                    if *own == signal && position == *low =>
                {
                    *times += 1;
                }
                (_, Bit::Constant(is_set)) => runs.push(Run::Constant { width: 1, value: is_set.into() }),
                (_, Bit::Of { signal, position }) => {
                    runs.push(Run::Slice { signal, low: position, width: 1, times: 1 })
                }
            }
        }
        runs
    }
}

/// How many bits hold every number up to this one.
pub(super) fn bits_for(greatest: usize) -> u32 {
    usize::BITS - greatest.leading_zeros()
}

pub(super) fn literal(width: u32, value: u128) -> String {
    match (width, value) {
        (1, _) => format!("1'b{value}"),
        (_, ..10) => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

/// What stands before the name in a declaration.
pub(super) fn range(width: u32) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}
