//! Lowers syntax to the IR, and resolves its names and types.

mod calls;
mod constants;
mod creation;
mod exceptions;
mod expressions;
mod lambdas;
mod literals;
mod lowerer;
mod members;
mod names;
mod operators;
mod statements;
mod switches;
