"""Java code that costs evaluation steps, and has no hazard and no static state. It needs no imports."""

from itertools import batched

from java_source import format_block

# These keep a method below 64 KiB of bytecode, and a class below 65,536 constant pool entries.
STATEMENTS_PER_METHOD = 1000
METHODS_PER_CLASS = 5000

LOCAL_VARIABLES = "int workTotal = 1; java.util.List<String> workNames = new java.util.ArrayList<>();"
STATEMENTS = [
    "workTotal = workTotal * 31 + {index};",
    "workTotal = {helper}.mix(workTotal, {index});",
    "for (int workIndex = 0; workIndex < 3; workIndex++) workTotal += workIndex;",
    'workNames.add("name{index}");',
    "workTotal += new int[{index} % 7 + 1].length;",
    'if (workTotal % 2 == 0) workNames.add({helper}.createName("even", {index}));',
    "workTotal += new StringBuilder().append({index}).length();",
]
HELPER_METHODS = """
static int mix(int hash, int number) { return (hash << 5) - hash + number; }
static String createName(String prefix, int index) {
    if (prefix.isEmpty()) throw new IllegalArgumentException("prefix is empty");
    return prefix + "." + mix(prefix.length(), index);
}"""


def format_statements(helper: str, indexes: range) -> list[str]:
    """One block's statements, which call the class named `helper`."""
    return [LOCAL_VARIABLES, *(STATEMENTS[i % len(STATEMENTS)].format(helper=helper, index=i) for i in indexes)]


def format_helper_class(helper: str, *members: str) -> str:
    return format_block(f"final class {helper}", HELPER_METHODS, *members)


def format_run_method(helper: str, statement_count: int) -> str:
    """The members that give the class `helper` a method `int run()` of `statement_count` statements."""
    parts: list[str] = []
    for start in range(0, statement_count, STATEMENTS_PER_METHOD):
        statements = format_statements(helper, range(start, min(start + STATEMENTS_PER_METHOD, statement_count)))
        method = format_block("static int run()", *statements, "return workTotal;")
        parts.append(format_block(f"static final class Part{len(parts)}", method))
    calls = [f"Part{index}.run();" for index in range(len(parts))]
    return "\n".join([format_block("static int run()", *calls, "return 0;"), *parts])


def format_call_chain(depth: int) -> str:
    """The members whose method `call(supplier)` returns `supplier.get()` from `depth` nested calls."""

    def format_method(name: str, callee_index: int) -> str:
        callee = f"Chain{callee_index // METHODS_PER_CLASS}.call{callee_index}(supplier)"
        result = callee if callee_index < depth else "supplier.get()"
        return f"static <V> V {name}(java.util.function.Supplier<V> supplier) {{ return {result}; }}"

    classes = [
        format_block(f"static final class Chain{number}", *(format_method(f"call{i}", i + 1) for i in indexes))
        for number, indexes in enumerate(batched(range(depth), METHODS_PER_CLASS))
    ]
    return "\n".join([format_method("call", 0), *classes])
