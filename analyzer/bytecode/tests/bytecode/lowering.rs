use crate::support::{FIXTURES, FixtureLinker, load_fixture, lower_named_method};
use clinit_bytecode::{ClassFile, Jar, expand_classpath};
use clinit_ir::{Body, CallKind, Constant, MethodCode, Op, Terminator};
use std::path::Path;

#[derive(Clone)]
enum Value {
    Constant(Constant),
    Lambda(MethodCode, u32, Vec<Value>),
}

impl Value {
    fn constant(&self) -> &Constant {
        let Self::Constant(constant) = self else { panic!("a lambda is no constant") };
        constant
    }
}

/// Runs code that only computes, and calls lambdas and the static methods of its own class.
fn run(class: &ClassFile, method: &MethodCode, body: u32, captured: &[Value], arguments: &[Value]) -> Value {
    let body = &method.bodies[body as usize];
    let mut registers: Vec<Option<Value>> = arguments.iter().cloned().map(Some).collect();
    registers.resize(body.register_count as usize, None);
    let mut block = &body.blocks[0];
    loop {
        for instruction in body.block_instructions(block) {
            let operands = body.operands(instruction).iter().map(|register| registers[register.0 as usize].clone());
            let operands: Vec<Value> = operands.map(Option::unwrap).collect();
            registers[instruction.result.unwrap().0 as usize] = Some(match (&instruction.op, &operands[..]) {
                (Op::Constant(constant), _) => Value::Constant(constant.clone()),
                (Op::Copy, [value]) => value.clone(),
                (Op::Captured(position), _) => captured[*position as usize].clone(),
                (Op::Compute(operator), _) => {
                    Value::Constant(operator.fold(&operands.iter().map(Value::constant).collect::<Vec<_>>()).unwrap())
                }
                (Op::Lambda { body, .. }, _) => Value::Lambda(method.clone(), *body, operands),
                (Op::Call(CallKind::Static, callee), _) => {
                    run(class, &lower_named_method(class, &callee.name()), 0, &[], &operands)
                }
                (Op::Call(..), [Value::Lambda(code, body, captured), rest @ ..]) => {
                    run(class, code, *body, captured, rest)
                }
                (op, _) => panic!("cannot run {op:?}"),
            });
        }
        let operand = block.terminator.operand().map(|register| registers[register.0 as usize].clone().unwrap());
        let next = match (&block.terminator, operand) {
            (Terminator::Goto(next), _) => next,
            (Terminator::Branch { false_target: otherwise, .. }, Some(Value::Constant(Constant::Int(0)))) => otherwise,
            (Terminator::Branch { true_target: then, .. }, _) => then,
            (Terminator::Switch { cases, default, .. }, Some(value)) => {
                cases.iter().find(|case| case.0 == *value.constant()).map_or(default, |case| &case.1)
            }
            (_, result) => return result.unwrap(),
        };
        block = &body.blocks[next.0 as usize];
    }
}

fn evaluate_method(class: &ClassFile, method: &str, input: i64) -> String {
    match run(class, &lower_named_method(class, method), 0, &[], &[Value::Constant(Constant::Int(input))]).constant() {
        Constant::Int(number) => number.to_string(),
        other => other.as_name().unwrap().into(),
    }
}

#[test]
fn lowered_code_has_the_same_results_as_the_jvm() {
    let class = load_fixture("Arithmetic");
    assert!(!FIXTURES.arithmetic.is_empty());
    for line in FIXTURES.arithmetic.lines() {
        let [method, input, expected] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        assert_eq!(evaluate_method(&class, method, input.parse().unwrap()), expected, "{method}({input})");
    }
}

/// No current compiler emits `jsr` or an overlong character, so this class with `static int m(int)` is hand-assembled.
#[test]
fn a_subroutine_of_an_early_class_returns_to_each_caller() {
    // jsr 8; jsr 8; iload_0; ireturn; 8: astore_1; iinc 0 5; ret 1
    let code = b"\xa8\0\x08\xa8\0\x05\x1a\xac\x4c\x84\0\x05\xa9\x01";
    let pool = b"\0\x06\x01\0\x01m\x07\0\x01\x01\0\x04(I)I\x01\0\x04Code\x01\0\x03\xe0\x90\x80";
    let up_to_methods = b"\0\x01\0\x02\0\0\0\0\0\0\0\x01";
    let up_to_code = b"\0\x08\0\x01\0\x03\0\x01\0\x04\0\0\0\x1a\0\x01\0\x02\0\0\0\x0e";
    let parts: [&[u8]; 6] = [b"\xca\xfe\xba\xbe\0\0\0\x2e", pool, up_to_methods, up_to_code, code, &[0; 6]];
    assert_eq!(evaluate_method(&ClassFile::parse(parts.concat()).unwrap(), "m", 1), "11");
}

fn format_body(body: &Body) -> String {
    let words = body.instructions.iter().map(|instruction| match &instruction.op {
        Op::Call(_, callee) => format!("{}/{}", callee.name(), body.operands(instruction).len()),
        Op::Constant(Constant::Int(number)) => number.to_string(),
        Op::Constant(constant) => constant.as_name().unwrap().into(),
        op => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn compiler_idioms_lower_to_the_expected_operations() {
    for (owner, method, expected) in [
        ("Shapes", "constructs", "New <init>/1"),
        ("Shapes", "clones", "CloneArray Cast"),
        ("Shapes", "primitiveClass", "int"),
        ("Shapes", "asserts", "1 0 Compute New <init>/1"),
        ("Shapes", "constructorReference", "Lambda; New <init>/1"),
        ("Shapes", "polymorphic", "0 NewArray invokeExact/2"),
        ("Shapes", "missing", "Unknown <init>/1 Unresolved"),
        ("Shapes$Point", "hashCode", "hashCode/1"),
    ] {
        let bodies: Vec<String> =
            lower_named_method(&load_fixture(owner), method).bodies.iter().map(format_body).collect();
        assert_eq!(bodies.join("; "), expected, "{method}");
    }
}

#[test]
fn a_handler_that_covers_itself_is_an_error_path_and_no_loop() {
    let blocks = &lower_named_method(&load_fixture("Shapes"), "locks").bodies[0].blocks;
    assert!(blocks.iter().any(|block| block.always_throws && matches!(block.terminator, Terminator::Throw(_))));
    assert!(!blocks.iter().any(|block| block.loop_info.is_some()));
}

/// Reads every declaration and method of a class, and returns its body count.
pub fn read_all(bytes: Vec<u8>) -> Result<usize, String> {
    let class = ClassFile::parse(bytes)?;
    std::hint::black_box((
        class.read_header(&FixtureLinker),
        class.list_referenced_classes().count(),
        class.list_method_names().count(),
    ));
    class.read_fields(&FixtureLinker).iter().for_each(|field| drop(class.read_constant(field.name)));
    let bodies = |index| {
        class.read_signature(index, &FixtureLinker);
        Ok(class.lower_method(index, &FixtureLinker)?.map_or(0, |code| code.bodies.len()))
    };
    (0..class.method_names().len()).map(bodies).sum()
}

#[test]
#[ignore = "reads the jars that CLASSPATH names"]
fn every_method_of_real_jars_lowers() {
    let (mut bodies, mut failures) = (0, Vec::new());
    for path in expand_classpath(&std::env::var("CLASSPATH").unwrap(), Path::new("")).unwrap() {
        let jar = Jar::open(&path, 25).unwrap();
        for (name, entry) in jar.classes() {
            match jar.read_entry(entry).and_then(read_all) {
                Ok(count) => bodies += count,
                Err(error) => failures.push(format!("{name}: {error}")),
            }
        }
    }
    println!("{bodies} bodies");
    assert!(bodies > 0 && failures.is_empty(), "{failures:#?}");
}
