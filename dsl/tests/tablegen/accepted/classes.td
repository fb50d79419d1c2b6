class Node;
class Node<int value = 0> { Node next = ?; int Value = value; }
def last : Node<2>;
def first : Node { let next = last; int following = next.Value; }
def ring : Node<3> { let next = ring; }

// Fields are bound late, and template arguments early.
class Sum<int start> { int a = start; int b = !add(a, 1); int c = !add(start, 1); }
def late : Sum<1> { let a = 10; }
def redeclared : Sum<1> { bit a = 0; }

class Defaults<int a, int b = !add(a, 1), string s = "s" # b> { list<int> Numbers = [a, b]; string S = s; }
def positional : Defaults<1, 5>;
def named : Defaults<s = "x", a = 2>;
def both : Defaults<3, s = "y">;
def unset : Node<?>;

class Root { int depth = 0; }
class Left : Root { let depth = 1; }
class Right : Root { string side = NAME; }
def diamond : Left, Right;

class Hides<int a> { defvar twice = !mul(a, 2); int a = twice; int b = a; }
def hides : Hides<4>;
def loose { int unknown; field int waiting = !add(unknown, 1); field list<int> outside = [1][0...1]; }
def quoted : Defaults<"a" = 4>;
