//! Slices, options and callbacks with a layout that does not depend on the compiler that built them.

use core::ffi::c_void;
use core::fmt;
use core::marker::PhantomData;

use super::super::assembly::expression::Symbol;

/// `&[T]`.
#[repr(C)]
#[doc(hidden)]
pub struct Slice<'a, T> {
    start: *const T,
    length: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared slice.
unsafe impl<T: Sync> Sync for Slice<'_, T> {}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<'_, T> {}

impl<'a, T> Slice<'a, T> {
    pub const fn new(slice: &'a [T]) -> Self {
        Self { start: slice.as_ptr(), length: slice.len(), borrow: PhantomData }
    }

    pub fn get(self) -> &'a [T] {
        // SAFETY: the fields come from a slice that is borrowed for `'a`.
        unsafe { core::slice::from_raw_parts(self.start, self.length) }
    }
}

/// `&str`.
#[derive(Clone, Copy)]
#[repr(transparent)]
#[doc(hidden)]
pub struct Text<'a>(Slice<'a, u8>);

impl<'a> Text<'a> {
    pub const fn new(text: &'a str) -> Self {
        Self(Slice::new(text.as_bytes()))
    }

    pub fn get(self) -> &'a str {
        // SAFETY: the bytes come from a `str`.
        unsafe { core::str::from_utf8_unchecked(self.0.get()) }
    }
}

/// `Result<T, E>`, and with no `E`, `Option<T>`.
#[repr(C, u8)]
#[doc(hidden)]
pub enum Maybe<T, E = u8> {
    Yes(T),
    No(E),
}

impl<T> From<Option<T>> for Maybe<T> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::No(0), Self::Yes)
    }
}

impl<T, E> Maybe<T, E> {
    pub fn new(result: Result<T, E>) -> Self {
        result.map_or_else(Self::No, Self::Yes)
    }

    pub fn get(self) -> Result<T, E> {
        match self {
            Self::Yes(value) => Ok(value),
            Self::No(error) => Err(error),
        }
    }
}

/// `&mut impl fmt::Write`.
#[repr(C)]
#[doc(hidden)]
pub struct Sink<'a> {
    writer: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, Text<'_>) -> bool,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> Sink<'a> {
    pub fn new<W: fmt::Write>(writer: &'a mut W) -> Self {
        unsafe extern "C" fn write<W: fmt::Write>(writer: *mut c_void, text: Text<'_>) -> bool {
            // SAFETY: `writer` is the `&mut W` that `new` stored beside this function.
            unsafe { &mut *writer.cast::<W>() }.write_str(text.get()).is_ok()
        }
        Self { writer: core::ptr::from_mut(writer).cast(), write: write::<W>, borrow: PhantomData }
    }
}

impl fmt::Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: `new` paired the function with the writer, which is still borrowed.
        unsafe { (self.write)(self.writer, Text::new(text)) }.then_some(()).ok_or(fmt::Error)
    }
}

/// `&impl Fn(&str) -> Symbol`.
#[repr(C)]
#[doc(hidden)]
pub struct Symbols<'a> {
    closure: *const c_void,
    call: unsafe extern "C" fn(*const c_void, Text<'_>) -> Symbol,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Symbols<'a> {
    pub fn new<F: Fn(&str) -> Symbol>(closure: &'a F) -> Self {
        unsafe extern "C" fn call<F: Fn(&str) -> Symbol>(closure: *const c_void, name: Text<'_>) -> Symbol {
            // SAFETY: `closure` is the `&F` that `new` stored beside this function.
            let closure = unsafe { &*closure.cast::<F>() };
            closure(name.get())
        }
        Self { closure: core::ptr::from_ref(closure).cast(), call: call::<F>, borrow: PhantomData }
    }

    pub(crate) fn get(&self, name: &str) -> Symbol {
        // SAFETY: `new` paired the function with the closure, which is still borrowed.
        unsafe { (self.call)(self.closure, Text::new(name)) }
    }
}

/// `&mut impl FnMut(A) -> R`, for plain data.
#[repr(C)]
#[doc(hidden)]
pub struct Callback<'a, A, R> {
    closure: *mut c_void,
    call: unsafe extern "C" fn(*mut c_void, A) -> R,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a, A, R> Callback<'a, A, R> {
    pub fn new<F: FnMut(A) -> R>(closure: &'a mut F) -> Self {
        unsafe extern "C" fn call<A, R, F: FnMut(A) -> R>(closure: *mut c_void, argument: A) -> R {
            // SAFETY: `closure` is the `&mut F` that `new` stored beside this function.
            let closure = unsafe { &mut *closure.cast::<F>() };
            closure(argument)
        }
        Self { closure: core::ptr::from_mut(closure).cast(), call: call::<A, R, F>, borrow: PhantomData }
    }

    pub(crate) fn call(&mut self, argument: A) -> R {
        // SAFETY: `new` paired the function with the closure, which is still borrowed.
        unsafe { (self.call)(self.closure, argument) }
    }
}
