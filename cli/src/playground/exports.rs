//! The functions that WebAssembly exports. The page writes a message where `vxs_reserve` says, and reads the answer where
//! `vxs_answer` says.
#![expect(unsafe_code, reason = "an exported name could clash with another library's")]

use std::cell::RefCell;

use super::Session;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn vxs_reserve(length: usize) -> *mut u8 {
    MESSAGE.set(vec![0; length]);
    MESSAGE.with_borrow_mut(Vec::as_mut_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn vxs_answer() -> *const u8 {
    MESSAGE.set(SESSION.with_borrow_mut(|session| session.answer(&MESSAGE.take())));
    MESSAGE.with_borrow(Vec::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn vxs_answer_length() -> usize {
    MESSAGE.with_borrow(Vec::len)
}
