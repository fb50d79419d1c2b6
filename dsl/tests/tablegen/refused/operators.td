class A;
def op;
def other;

def { dag d = (op !ad(1, 2)); }
//~^ error: unknown operator `!ad`

def { dag d = (op !add(1)); }
//~^ error: `!add` takes 2 or more operands, but has 1

def { dag d = (op !sub(1, 2, 3)); }
//~^ error: `!sub` takes 2 operands

def { dag d = (op !add<int>(1, 2)); }
//~^ error: takes no type

def { dag d = (op !cast("a")); }
//~^ error: needs a type

def { dag d = (op !mul(1, "s")); }
//~^ error: `!mul` needs a number here

def { dag d = (op !and(1, ?)); }
//~^ error: `!and` needs a number here

def { dag d = (op !or([1], 1)); }
//~^ error: `!or` needs a number here

def { dag d = (op !xor(op, 1)); }
//~^ error: `!xor` needs a number here

def { dag d = (op !div(1, 0)); }
//~^ error: division by zero

def { dag d = (op !div(-9223372036854775808, -1)); }
//~^ error: does not fit in 64 bits

def { dag d = (op !shl(1, 64)); }
//~^ error: cannot shift by 64

def { dag d = (op !sra(1, -1)); }
//~^ error: cannot shift by -1

def { dag d = (op !srl(1, 100)); }
//~^ error: cannot shift by 100

def { dag d = (op !logtwo(0)); }
//~^ error: needs a positive number

def { dag d = (op !not("s")); }
//~^ error: has no value

def { dag d = (op !eq("s", 1)); }
//~^ error: `!eq` needs a value of type `string`

def { dag d = (op !ne([1], [1])); }
//~^ error: needs a number, a string or a record

def { dag d = (op !lt(op, op)); }
//~^ error: needs a number or a string

def { dag d = (op !le(1, "s")); }
//~^ error: `!le` needs a value of type `int`

def { dag d = (op !gt(?, 1)); }
//~^ error: needs a number or a string

def { dag d = (op !ge(0b1, 0b11)); }
//~^ error: `!ge` needs a value of type `bits<1>`

def { dag d = (op !if(1, 1, "s")); }
//~^ error: `!if` needs a value of type `int`

def { dag d = (op !if(1, ?, ?)); }
//~^ error: needs a result that is not `?`

def { dag d = (op !cond(0: 1)); }
//~^ error: no condition of this `!cond` holds

def { dag d = (op !cond(0: 1, 1: "s")); }
//~^ error: `!cond` needs a value of type `int`

def { dag d = (op !cast<A>("op")); }
//~^ error: `op` is no `A`

def { dag d = (op !cast<int>("1")); }
//~^ error: does not convert to `int`

def { dag d = (op !isa<A>(?)); }
//~^ error: has no value

def { dag d = (op !exists<A>(1)); }
//~^ error: `!exists` needs a string

def { dag d = (op !instances<A>(1)); }
//~^ error: `!instances` needs a string

def { dag d = (op !initialized(1, 2)); }
//~^ error: takes 1 operand

def { dag d = (op !repr()); }
//~^ error: takes 1 operand

def { dag d = (op !strconcat("s", 1)); }
//~^ error: `!strconcat` needs a string

def { dag d = (op !interleave([op], "")); }
//~^ error: a list of strings or numbers

def { dag d = (op !substr("abc", 4)); }
//~^ error: the start 4 is outside the string

def { dag d = (op !substr("abc", 0, -1)); }
//~^ error: the length -1 is negative

def { dag d = (op !find("abc", "a", -1)); }
//~^ error: the start -1 is outside the string

def { dag d = (op !subst("a", "b", ?)); }
//~^ error: `!subst` needs a value

def { dag d = (op !tolower(1)); }
//~^ error: has no value

def { dag d = (op !toupper(1)); }
//~^ error: has no value

def { dag d = (op !match("a", "(")); }
//~^ error: is no regular expression

def { dag d = (op !size(1)); }
//~^ error: a list, a dag or a string

def { dag d = (op !empty(op)); }
//~^ error: a list, a dag or a string

def { dag d = (op !head([]<int>)); }
//~^ error: `!head` needs a list that is not empty

def { dag d = (op !tail(1)); }
//~^ error: `!tail` needs a list

def { dag d = (op !listconcat([1], 2)); }
//~^ error: `!listconcat` needs a list

def { dag d = (op !listremove([1], op)); }
//~^ error: `!listremove` needs a list

def { dag d = (op !listflatten(1)); }
//~^ error: `!listflatten` needs a list

def { dag d = (op !listsplat(1, -1)); }
//~^ error: the count -1 is negative

def { dag d = (op !range(0, 4, 0)); }
//~^ error: the step of `!range` cannot be 0

def { dag d = (op !range([1], 2)); }
//~^ error: `!range` needs an `int`

def { dag d = (op !foreach(x, 1, x)); }
//~^ error: a list or a dag

def { dag d = (op !foreach(1, [1], 1)); }
//~^ error: expected the name of a new variable

def { dag d = (op !foreach(x, [1], !foreach(x, [2], x))); }
//~^ error: `x` is already defined

def { dag d = (op !filter(x, (op), 1)); }
//~^ error: `!filter` needs a list

def { dag d = (op !foldl(0, [1], sum, x, "s")); }
//~^ error: `!foldl` starts from type `int`

def { dag d = (op !con((op), (other))); }
//~^ error: needs dags with one operator

def { dag d = (op !dag(op, ?, ?)); }
//~^ error: needs a list of arguments or a list of names

def { dag d = (op !dag(op, [1], [2])); }
//~^ error: a list of strings

def { dag d = (op !dag(op, [1, 2], ["a"])); }
//~^ error: has no value

def { dag d = (op !getdagop<A>((op))); }
//~^ error: is no `A`

def { dag d = (op !getdagopname(1)); }
//~^ error: has no value

def { dag d = (op !getdagarg<int>((op 1), 1)); }
//~^ error: the index 1 is outside the dag

def { dag d = (op !getdagarg<int>((op 1:$a), "b")); }
//~^ error: no argument named `b`

def { dag d = (op !getdagname((op), 0)); }
//~^ error: the index 0 is outside the dag

def { dag d = (op !setdagop((op), 1)); }
//~^ error: `!setdagop` needs a record

def { dag d = (op !setdagopname((op), 1)); }
//~^ error: `!setdagopname` needs a string

def { dag d = (op !setdagarg((op), 0, 1)); }
//~^ error: the index 0 is outside the dag

def { dag d = (op !setdagname((op 1), "a", "b")); }
//~^ error: no argument named `a`
