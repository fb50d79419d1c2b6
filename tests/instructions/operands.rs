//! The rows of operands that instructions are tried on: corners first, then seeded random ones.

use fastrand::Rng;

/// What the registers and memory hold before one case.
#[derive(Clone, Copy)]
pub struct Row {
    pub operands: [u64; 3],
    pub fcsr: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Single,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Integers,
    /// For square roots and conversions.
    Unary(Precision),
    Binary(Precision),
    Fused(Precision),
}

impl Table {
    /// Every combination of corners and `count` random rows, shuffled so that any part is a fair sample.
    pub fn rows(self, count: usize) -> Vec<Row> {
        let rng = &mut Rng::with_seed(0x15a);
        let (corners, arity) = match self {
            Self::Integers => (integer_corners(), 2),
            Self::Unary(precision) => ([precision.corners(), precision.conversion_corners()].concat(), 1),
            Self::Binary(precision) => (precision.corners(), 2),
            Self::Fused(precision) => (precision.classes(), 3),
        };
        let combinations = corners.len().pow(arity);
        let mut rows: Vec<_> = (0..combinations + count)
            .map(|index| {
                let mut operands = self.random(rng);
                for place in (0..arity).filter(|_| index < combinations) {
                    operands[place as usize] = corners[index / corners.len().pow(place) % corners.len()];
                }
                // Flags that are raised already would hide a wrong one, so few rows have any.
                let flags = if index >= combinations && rng.u8(0..8) == 0 { rng.u64(0..32) } else { 0 };
                Row { operands, fcsr: rng.u64(0..5) << 5 | flags }
            })
            .collect();
        rng.shuffle(&mut rows);
        rows
    }

    fn random(self, rng: &mut Rng) -> [u64; 3] {
        match self {
            Self::Integers => [integer(rng), integer(rng), integer(rng)],
            Self::Unary(precision) => [precision.unary(rng), precision.random(rng), precision.random(rng)],
            Self::Binary(precision) | Self::Fused(precision) => precision.related(rng),
        }
    }
}

fn integer_corners() -> Vec<u64> {
    let powers = [0, 1, 5, 6, 7, 15, 31, 32, 63].map(|shift| 1u64 << shift);
    let mut corners: Vec<_> = powers.iter().flat_map(|&power| [power - 1, power, power.wrapping_neg()]).collect();
    // The last four are ties, or just past one, for a conversion to floating point.
    corners.extend([0xffff_ffff_7fff_ffff, 0x0100_0001, 0x0100_0003, (1 << 53) + 1, (1 << 63) + (1 << 39) + 1]);
    corners
}

/// Uniform bits seldom carry far or tie, so most values are short or made of runs.
fn integer(rng: &mut Rng) -> u64 {
    let run = u64::MAX >> rng.u32(0..64) << rng.u32(0..64);
    let value = match rng.u8(0..5) {
        0 => rng.u64(..),
        1 => rng.u64(..) >> rng.u32(0..64),
        2 => rng.u64(..) & run,
        3 => run ^ 1 << rng.u32(0..64),
        _ => run,
    };
    if rng.bool() { value } else { value.wrapping_neg() }
}

impl Precision {
    fn fraction_bits(self) -> u32 {
        match self {
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    fn sign(self) -> u64 {
        match self {
            Self::Single => 1 << 31,
            Self::Double => 1 << 63,
        }
    }

    fn min_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    fn infinity(self) -> u64 {
        self.sign() - self.min_normal()
    }

    /// A register that holds these bits.
    fn boxed(self, bits: u64) -> u64 {
        bits | !(self.sign() - 1) << 1
    }

    fn encode(self, value: f64) -> u64 {
        match self {
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    fn with_both_signs(self, magnitudes: impl IntoIterator<Item = u64>) -> Vec<u64> {
        magnitudes.into_iter().flat_map(|bits| [self.boxed(bits), self.boxed(bits ^ self.sign())]).collect()
    }

    /// One number of each class, and one that is badly boxed if it is read as a single.
    fn classes(self) -> Vec<u64> {
        let infinity = self.infinity();
        let mut classes = self.with_both_signs([0, 1, self.encode(1.0), infinity - 1, infinity]);
        classes.extend([self.boxed(infinity + 1), u64::MAX, 0xffff_fffe_3f80_0000]);
        classes
    }

    fn corners(self) -> Vec<u64> {
        let (normal, one) = (self.min_normal(), self.encode(1.0));
        let half_ulp = self.encode(0.5 / normal as f64);
        let edges = [normal - 1, normal, normal + 1, one - 1, one + 1, half_ulp, self.infinity() + normal / 2];
        [self.classes(), self.with_both_signs(edges), self.with_both_signs([0.5, 3.0].map(|value| self.encode(value)))]
            .concat()
    }

    /// The numbers at and beside the ends of each integer type and of single precision.
    fn conversion_corners(self) -> Vec<u64> {
        let wholes = [0, 1, 31, 32, 63, 64].map(|power| 2f64.powi(power));
        let wholes = wholes.into_iter().flat_map(|whole| [-1.0, -0.5, 0.0, 0.5, 1.0].map(|step| whole + step));
        let singles = [-150, -149, -126, 128].map(|power| 2f64.powi(power));
        let singles = singles.into_iter().flat_map(|edge| [0.0, 1.0, 2.0].map(|n| edge - edge * n / 2f64.powi(25)));
        let edges = wholes.chain(singles).map(|value| self.encode(value));
        self.with_both_signs(edges.flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]))
    }

    fn random(self, rng: &mut Rng) -> u64 {
        let (top, middle) = (self.infinity() >> self.fraction_bits(), self.encode(1.0) >> self.fraction_bits());
        let exponent = match rng.u8(0..10) {
            0 => rng.u64(0..3),
            1 => top - rng.u64(0..4),
            2..5 => rng.u64(0..top),
            _ => rng.u64(middle - 30..middle + 66),
        };
        let bits =
            (rng.u64(0..2) * self.sign()) | exponent << self.fraction_bits() | (integer(rng) % self.min_normal());
        let spoiled = self == Self::Single && rng.u8(0..50) == 0;
        self.boxed(bits) ^ u64::from(spoiled) << rng.u32(32..64)
    }

    /// `value` or a close neighbour, with either sign.
    fn near(self, value: f64, rng: &mut Rng) -> u64 {
        let step = [0, 0, 0, 1, -1, 2, -2, rng.i64(-999..999)][rng.usize(0..8)];
        self.boxed(self.encode(value).wrapping_add_signed(step) ^ (rng.u64(0..2) * self.sign()))
    }

    fn unary(self, rng: &mut Rng) -> u64 {
        let single = Self::Single.random(rng);
        let value = match rng.u8(0..5) {
            0 => (integer(rng) >> rng.u32(0..64)) as f64 / 2.0,
            1 => self.decode(self.random(rng)).powi(2),
            2 => Self::Single.decode(single).midpoint(Self::Single.decode(single ^ 1)),
            _ => return self.random(rng),
        };
        self.near(value, rng)
    }

    /// Operands whose sum, product or quotient is likely to cancel, to tie, or to land on an end of the range.
    fn related(self, rng: &mut Rng) -> [u64; 3] {
        let a = self.random(rng);
        let x = self.decode(a);
        let end = self.decode([1, self.min_normal(), self.infinity() - 1][rng.usize(0..3)]);
        let half_ulp = |value: f64| self.decode(self.encode(value) & self.infinity()) / (2 * self.min_normal()) as f64;
        let b = match rng.u8(0..8) {
            0 => self.near(x, rng),
            1 => self.near(half_ulp(x), rng),
            2 => self.near(end / x, rng),
            3 => self.near(x / end, rng),
            _ => self.random(rng),
        };
        let product = x * self.decode(b);
        let c = match rng.u8(0..6) {
            0 | 1 => self.near(product, rng),
            2 => self.near(half_ulp(product), rng),
            3 => self.near(product * 2f64.powi(rng.i32(-110..110)), rng),
            _ => self.random(rng),
        };
        [a, b, c]
    }
}
