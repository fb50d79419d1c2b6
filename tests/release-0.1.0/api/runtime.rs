{
use isakit_runtime::{ByteOrder, Encoding};

let encoding = Encoding::new(0x09f5_752b, 4, ByteOrder::Little);
assert_eq!(encoding.as_bytes(), [0x2b, 0x75, 0xf5, 0x09]);
}
