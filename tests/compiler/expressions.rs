//! Writes random C functions out of the idioms that Pats look for, in every integer type and with no undefined behaviour.
//!
//! Most of a csmith program folds to constants, and little of the rest is rotates, clamps or narrow arithmetic.

use std::fmt::Write;

use fastrand::Rng;

const TYPES: [&str; 10] =
    ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "int32_t", "uint32_t", "uint32_t", "int64_t", "uint64_t"];
const CONSTANTS: &str = "0 1 -1 2 3 5 6 9 12 24 127 -128 255 0x800 -0x801 0x7fff -0x8000 0xffff 0x10000 ~0x40000 \
                         0x7fffffff 0x80000000 0xffffffff 0x3fffffffc";

/// `A`, `B` and `C` are expressions, `K` a constant, `N` a number from 1 to 31, and `T` one type throughout.
const IDIOMS: &str = "
    (T)A ; (T)((uint64_t)A + B) ; (uint32_t)A + (uint32_t)B ; (uint32_t)A - (uint32_t)B ; (T)((uint64_t)A * K)
    (uint32_t)A + (uint32_t)B * (uint32_t)C ; (uint64_t)A - (uint64_t)B * C ; (int16_t)A * (int16_t)B + (int8_t)C
    ((int32_t)A >> 2) + ((int32_t)B >> 2) ; (int16_t)A * 5 - (uint8_t)B ; (uint16_t)A * 12 + (int16_t)B
    ((uint64_t)A << N % 4) + B ; ((uint64_t)(uint32_t)A << N % 4) + B ; ((uint32_t)A << N % 4) + (uint32_t)B
    (T)A & ~(T)B ; (T)A | ~(T)B ; (T)~(A ^ B) ; A & K ; A | K ; A ^ K ; (T)A >> N % 8 ; A >> N % 8 & K
    (uint32_t)A >> (B & 31) & 1 ; A | 1u << (B & 31) ; A & ~(1ull << (B & 63)) ; A ^ 1ul << (B & 31)
    (int32_t)((uint32_t)A << N) >> 24 ; (int64_t)((uint64_t)A << 40) >> 48 ; (uint32_t)A << 8 | (uint8_t)B
    MIN(T, A, B) ; MAX(T, A, B) ; MAX(T, A, K) ; MIN(T, MAX(T, A, K), K) ; MAX(T, MIN(T, A, 127), -128)
    (T)A < (T)B ; (T)A <= (T)B ; (T)A > (T)K ; (T)A == (T)B ; -((T)A != (T)K) ; (T)A ? B : C ; (T)A < (T)K ? B : C
    EITHER(T, A, B, C) ; BOTH(T, A, B, C) ; abs((int16_t)A) ; abs((int32_t)A >> 1) ; (T)llabs((int64_t)A >> 1)
    __builtin_rotateleft32(A, N) ; __builtin_rotateright32(A, B) ; __builtin_rotateleft64(A, B)
    __builtin_rotateright64(A, N) ; __builtin_rotateleft16(A, N) ; __builtin_rotateright8(A, B)
    __builtin_bswap16(A) ; __builtin_bswap32(A) ; __builtin_bswap64(A) ; __builtin_bitreverse8(A)
    __builtin_popcountll((T)A) ; __builtin_clzg((uint8_t)A, 8) ; __builtin_ctzg((uint16_t)A, 16)
    __builtin_clzg((uint32_t)A, 32) ; __builtin_ctz(A | 1u << N) ; __builtin_clzg((uint64_t)A, 64) ; __builtin_ctzg((uint64_t)A, 64)
    MIN(int, (uint8_t)A + (uint8_t)B, 255) ; MAX(int, MIN(int, (int16_t)A - (int16_t)B, 32767), -32768)
    __builtin_elementwise_add_sat((uint32_t)A, (uint32_t)B) ; __builtin_elementwise_sub_sat((uint32_t)A, (uint32_t)B)
    (uint8_t)A / ((uint8_t)B | 1) ; (int16_t)A % 7 ; (uint32_t)((uint64_t)(uint32_t)A * (uint32_t)B >> 32) + 1
    DISTANCE(T, A, B) ; abs((int16_t)A - (int16_t)B) ; abs((uint8_t)A - (uint8_t)B) ; MIN(int, MAX(int, A, 0), 255) ; ~((T)A | B)
    (T)A >> 7 ; (int32_t)A >> 16 ; (uint32_t)A >> 24 ; (uint32_t)A >> N & 0x3f ; DOT(A, B, C) ; (A & 0xfffff) | (uint32_t)B << 20
    ((T *)memory)[A & 15] ; ((T *)memory)[N % 16] ; ((struct cell *)memory)[(uint8_t)A % 8].half[B & 1]";

const STATEMENTS: &str = "
    V = A ; V = A ; V = A ; if ((T)A < (T)B) V = C ; ((T *)memory)[A & 15] = ~B ; ((uint32_t *)memory)[N % 16] += A
    ((uint32_t *)memory)[A & 15] |= B ; for (int i = 0; i < rounds; i++) V = A ^ i
    for (int i = 0; i < rounds; i++) { int32_t next = ((T *)memory)[i] ^ A; if (next > (int32_t)V) V = next; }
    for (int i = 0, most = A, least = B; i < rounds; i++) V = (most = MAX(int, most, C ^ i)) + 1ll * (least = MIN(int, least, A))";

const PRELUDE: &str = "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>
#define MIN(T, a, b) ({ struct { T a_, b_; } s = {a, b}; s.a_ < s.b_ ? s.a_ : s.b_; })
#define MAX(T, a, b) ({ struct { T a_, b_; } s = {a, b}; s.a_ > s.b_ ? s.a_ : s.b_; })
#define EITHER(T, a, b, c) ({ struct { T a_, b_, c_; } s = {a, b, c}; s.a_ < s.c_ || s.b_ < s.c_; })
#define BOTH(T, a, b, c) ({ struct { T a_, b_, c_; } s = {a, b, c}; (s.a_ <= s.c_) & (s.c_ >= s.b_); })
#define DISTANCE(T, a, b) ({ struct { T a_, b_; } s = {a, b}; (T)(s.a_ > s.b_ ? s.a_ - 0ull - s.b_ : s.b_ - 0ull - s.a_); })
#define DOT(a, b, c) ({ struct { uint32_t a_, b_, c_; } s = {a, b, c}; \\
  s.c_ + (int16_t)s.a_ * (int16_t)s.b_ + (int16_t)(s.a_ >> 16) * (int16_t)(s.b_ >> 16); })
struct cell { uint32_t word; int16_t half[2]; uint8_t byte; };
uint64_t memory[16];
";

const VARIABLES: usize = 4;

fn choices(list: &str) -> Vec<&str> {
    list.lines().flat_map(|line| line.split(" ; ")).map(str::trim).filter(|choice| !choice.is_empty()).collect()
}

fn fill(random: &mut Rng, template: &str, depth: u32) -> String {
    let (ty, variable) = (random.choice(TYPES).unwrap(), format!("v{}", random.usize(..VARIABLES)));
    let word = |word: &str| {
        let (name, after) = word.split_at(word.trim_end_matches(|it: char| !it.is_alphanumeric()).len());
        let text = match name {
            "A" | "B" | "C" if depth == 0 || random.u8(..4) == 0 => format!("v{}", random.usize(..VARIABLES)),
            "A" | "B" | "C" => {
                let idiom = random.choice(choices(IDIOMS)).unwrap();
                format!("({})", fill(random, idiom, depth - 1))
            }
            "K" => format!("({})", random.choice(CONSTANTS.split_whitespace().collect::<Vec<_>>()).unwrap()),
            "N" => random.u8(1..32).to_string(),
            "T" => ty.to_owned(),
            "V" => variable.clone(),
            _ => name.to_owned(),
        };
        text + after
    };
    template.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_').map(word).collect()
}

/// It prints one line for each function, and needs `-fno-strict-aliasing`.
pub fn program(seed: u64, functions: usize) -> String {
    let (mut random, mut text, mut calls) = (Rng::with_seed(seed), PRELUDE.to_owned(), String::new());
    for index in 0..functions {
        let parameters: String =
            (0..VARIABLES).map(|it| format!("{} v{it}, ", random.choice(TYPES).unwrap())).collect();
        let result = random.choice(TYPES).unwrap();
        writeln!(text, "__attribute__((noinline)) {result} f{index}({parameters}int rounds) {{").unwrap();
        for _ in 0..random.usize(..4) {
            let statement = random.choice(choices(STATEMENTS)).unwrap();
            writeln!(text, "  {};", fill(&mut random, statement, 2)).unwrap();
        }
        writeln!(text, "  return {};\n}}", fill(&mut random, "A", 3)).unwrap();
        writeln!(calls, "  TRY({index});").unwrap();
    }
    text + r#"
__attribute__((noinline)) uint64_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  uint64_t edge = (1ull << (8 << (state >> 50) % 4) - 1) + (state >> 40) % 3 - 1;
  return (uint64_t[]){state ^ state >> 29, edge, -edge, (state >> 30) % 5 - 2}[state >> 62];
}
__attribute__((noinline)) uint64_t mixed(uint64_t sum, uint64_t result) {
  for (int i = 0; i < 16; i++) sum = (sum ^ sum >> 31 ^ memory[i]) * 31, memory[i] = next();
  return sum + result;
}
#define TRY(n) sum = 0; _Pragma("nounroll") for (int i = 0; i < 200; i++) { \
  uint64_t a = next(), b = next(), c = next(), d = next(); sum = mixed(sum, f##n(a, b, c, d, i % 7)); } \
  printf("f%d %llx\n", n, (unsigned long long)sum)
int main(void) {
  uint64_t sum;
"# + &calls
        + "}\n"
}
