class Format<bits<7> opcode> {
  field bits<16> Inst;
  bits<5> rd;
  bit flag;
  let Inst{6-0} = opcode;
  let Inst{11...7} = rd;
  let Inst{12} = flag;
  let Inst{13, 15} = 0b10;
}
def open : Format<0x2b>;
def fixed : Format<-1> { let rd = 17; let flag = 1; }
def partly : Format<3> { let rd{0-1} = 0b10; let rd{4} = ?; }
let Inst<15-13> = 5 in def outer : Format<0>;

class Splice<bits<2> pair, int number> {
  bits<5> joined = {pair, 1, pair{0-1}};
  bits<3> low = number;
  bit one = !eq(number, 5);
  bits<1> single = one;
  int back = joined;
}
def spliced : Splice<0b10, 5>;
def picked {
  bits<4> nibble = 0xabc{7 - 4};
  bits<2> computed = !add(1, 2){!sub(3, 2), false};
  bits<70> wide = -1;
  bits<0> none = {};
  bits<3> holes = {?, 1, 0};
}
