{
use isakit_dsl::{Input, Options, Report, Sources, evaluate};

let text = "class Reg<int n> { bits<5> Number = n; } foreach i = 0...31 in def X#i : Reg<i>;";
let input = Input::Text { name: "regs.td".into(), text: text.into() };
let records = evaluate(&input, &Options::default(), &mut Sources::default(), &mut Report::default()).unwrap();
assert_eq!(records.instances_of("Reg").count(), 32);
assert_eq!(records.def("X7").unwrap().field("Number").unwrap().value().as_int(), Some(7));
}
