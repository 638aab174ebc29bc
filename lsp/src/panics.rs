//! Converts panics to error messages, so that a bug on one input does not terminate the server.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub fn catch_panic<T>(action: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(action)).map_err(|payload| describe_panic(&*payload))
}

pub fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref::<&str>().copied());
    format!("internal error: {}", text.unwrap_or("no details"))
}
