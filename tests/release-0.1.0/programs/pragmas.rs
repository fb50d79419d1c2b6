use acme::pragmas::{LoopPragma, PrefetchMode};
use acme::runtime::PragmaValue::{Integer, Text};

fn main() {
    let pragma = LoopPragma::from_metadata(&[Text("acme.prefetch"), Text("i"), Integer(8), Text("write")]).unwrap();
    assert_eq!(pragma, LoopPragma::Prefetch { the_loop: "i", distance: 8, mode: PrefetchMode::Write });
    assert_eq!(pragma.to_string(), r#"!{!"acme.prefetch", !"i", i32 8, !"write"}"#);

    let checked = LoopPragma::from_spelling("acme prefetch", &[Text("i"), Integer(32), Text("read")]).unwrap();
    assert!(checked.unwrap_err().to_string().contains("0 to 31"));
}
