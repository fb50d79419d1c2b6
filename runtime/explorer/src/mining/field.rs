//! Decides which constants of a shape are fixed, and which become immediates in the bits that are left.

use super::shape::{Role, Shape};

/// The bits of a word beside the opcode and `funct3`.
pub const PAYLOAD: u32 = 22;
pub const REGISTER_BITS: u32 = 5;
/// No immediate is widened past this unasked.
const USUAL_BITS: u32 = 12;
const MOST_SCALE: u32 = 3;
/// A branch reaches at least 256 bytes either way.
const LEAST_DISTANCE_BITS: u32 = 8;
/// Constants that add less than this share are not worth an immediate.
const LEAST_SHARE: f64 = 0.02;
/// How many of the heaviest lists of constants are tried as the first.
const SEEDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Fixed(i64),
    /// Its value is the field's, shifted left by `scale`.
    Immediate {
        bits: u32,
        is_signed: bool,
        scale: u32,
    },
}

/// The constants that one slot has been asked to hold.
#[derive(Clone, Copy)]
struct Spread {
    least: i64,
    most: i64,
    /// All of their bits together.
    ones: i64,
}

impl Field {
    pub fn bits(self) -> u32 {
        if let Self::Immediate { bits, .. } = self { bits } else { 0 }
    }

    pub fn holds(self, value: i64) -> bool {
        match self {
            Self::Fixed(own) => own == value,
            Self::Immediate { bits, is_signed, scale } => {
                let high = value >> scale >> (bits - u32::from(is_signed));
                value.trailing_zeros() >= scale && (high == 0 || is_signed && high == -1)
            }
        }
    }
}

impl Spread {
    fn of(value: i64) -> Self {
        Self { least: value, most: value, ones: value }
    }

    fn with(self, value: i64) -> Self {
        Self { least: self.least.min(value), most: self.most.max(value), ones: self.ones | value }
    }

    /// The narrowest that holds them all.
    fn field(self, role: Role) -> Field {
        let (is_signed, scale) = match role {
            Role::Distance => (true, 1),
            _ if self.least == self.most => return Field::Fixed(self.least),
            Role::Amount => (false, 0),
            Role::Other => (self.least < 0, self.ones.trailing_zeros().min(MOST_SCALE)),
        };
        let size = |value: i64| 64 - (value >> scale).max(!(value >> scale)).leading_zeros();
        let bits = size(self.least).max(size(self.most)) + u32::from(is_signed);
        Field::Immediate {
            bits: bits.max(if role == Role::Distance { LEAST_DISTANCE_BITS } else { 1 }),
            is_signed,
            scale,
        }
    }
}

/// The fields that hold the most weight of `lists`, which are the distinct constants of a shape with the heaviest first.
pub fn choose(shape: &Shape, lists: &[(&[i64], f64)], word: u32) -> Option<Vec<Field>> {
    let (roles, room) = (shape.roles(), PAYLOAD.checked_sub(REGISTER_BITS * shape.registers() as u32)?);
    let fields =
        |spreads: &[Spread]| Vec::from_iter(spreads.iter().zip(&roles).map(|(spread, &role)| spread.field(role)));
    let size = |fields: &[Field]| fields.iter().map(|field| field.bits()).sum::<u32>();
    let weight = |fields: &[Field]| {
        let held = lists.iter().filter(|(list, _)| fields.iter().zip(*list).all(|(field, &value)| field.holds(value)));
        held.map(|(_, weight)| weight).sum::<f64>()
    };
    let grown = |&(seed, _): &(&[i64], f64)| {
        let mut spreads: Vec<_> = seed.iter().map(|&value| Spread::of(value)).collect();
        let mut best = Some(fields(&spreads)).filter(|fields| size(fields) <= room).map(|it| (weight(&it), it))?;
        for (list, _) in lists {
            let wider: Vec<_> = spreads.iter().zip(*list).map(|(spread, &value)| spread.with(value)).collect();
            let new = fields(&wider);
            if size(&new) <= room && new != best.1 && weight(&new) > best.0 * (1.0 + LEAST_SHARE) {
                (spreads, best) = (wider, (weight(&new), new));
            }
        }
        Some(best)
    };
    let (_, mut best) = lists.iter().take(SEEDS).filter_map(grown).reduce(|a, b| if b.0 > a.0 { b } else { a })?;
    // Bits that are left over make the instruction more general.
    for _ in 0..USUAL_BITS {
        for index in 0..best.len() {
            let (is_spare, most) =
                (size(&best) < room, if roles[index] == Role::Amount { word.ilog2() } else { USUAL_BITS });
            if let Field::Immediate { bits, .. } = &mut best[index] {
                *bits += u32::from(is_spare && *bits < most);
            }
        }
    }
    Some(best)
}
