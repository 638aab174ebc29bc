"""Composes constructs at random into programs: one package each, whose `Main` passes a hazard through them."""

import re
from dataclasses import dataclass
from random import Random

import unrelated_work
from java_source import format_block, format_compilation_unit
from templates import Construct, Hazard, select_form

LENGTH_WEIGHTS = {1: 25, 2: 28, 3: 22, 4: 17, 5: 4, 6: 2, 8: 2}
SIZE_WEIGHTS = {1: 1, 2: 3, 3: 4, 5: 4, 8: 3, 20: 2, 70: 1, 300: 1}
WORKLOAD_WEIGHTS = {"none": 12, "statements": 1, "loop": 3, "call_tree": 2, "siblings": 2}
TARGET_CLASS = """public static final String NAME = Main.getName() + ".target";
public static String getName() { return NAME; }"""


@dataclass(frozen=True)
class Step:
    construct: Construct
    drops_input: bool
    number: int
    size: int

    def expand(self, template: str, input_expression: str) -> str:
        text = select_form(template, self.drops_input).replace("#", str(self.number))
        return text.replace("$size", str(self.size)).replace("$in", input_expression)

    def format_code(self, input_expression: str, result_variable: str | None = None) -> str:
        """The statements that return the result, or a block that assigns it to `result_variable`."""
        code = self.expand(self.construct.code, input_expression)
        if result_variable:
            code = code.replace("return ", f"{result_variable} = ")
        if self.construct.throws:
            handler = format_block(" catch (Throwable failure)", "throw new IllegalStateException(failure);")
            return f"{format_block('try', code)} {handler}"
        return format_block("", code) if result_variable and "\n" in code else code


@dataclass(frozen=True)
class Program:
    package: str
    rule: str
    # What the program is made of, for the ranking: constructs with their forms, hazard, linkage, sink and workload.
    features: list[str]
    sources: dict[str, str]

    @property
    def size(self) -> int:
        return sum(map(len, self.sources.values()))


class ProgramBuilder:
    """Builds one program. A stage is a method, or the static block of `Main`, with the code of one or more steps."""

    def __init__(self, package: str, random: Random, hazard: Hazard) -> None:
        self.package, self.random, self.hazard = package, random, hazard
        self.variant = random.choice(hazard.variants)
        self.features = [f"hazard:{hazard.name}"]
        self.members: dict[str, list[str]] = {"Main": ['public static String getName() { return "main"; }']}
        # Calls of the stages that take their input as an argument, with `$in` in its position.
        self.stage_calls: list[str] = []

    def choose_weighted[T](self, weights: dict[T, int]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def choose_feature(self, category: str, names: list[str]) -> str:
        name = self.random.choice(names)
        self.features.append(f"{category}:{name}")
        return name

    def choose_steps(self, constructs: list[Construct], max_length: int) -> list[Step]:
        candidates = [
            construct
            for construct in constructs
            if (construct.types is None or self.variant.type in construct.types)
            and not (construct.reads_properties and self.hazard.rule == "build-time-environment")
        ]
        length = min(self.choose_weighted(LENGTH_WEIGHTS), max_length) if candidates else 0
        # At most one step drops the value, so that a false positive has one cause.
        drop_index = self.random.randrange(length) if length and self.random.random() < 0.55 else None
        steps = [
            Step(self.random.choice(candidates), index == drop_index, index + 1, self.choose_weighted(SIZE_WEIGHTS))
            for index in range(length)
        ]
        self.features += [f"{step.construct.name}:{'drop' if step.drops_input else 'pass'}" for step in steps]
        return steps

    def group_steps(self, steps: list[Step]) -> list[list[Step]]:
        stages: list[list[Step]] = []
        for step in steps:
            can_append = stages and stages[-1][-1].construct.is_inlinable and not step.construct.requires_lazy_input
            if can_append and not self.hazard.lazy and self.random.random() < 0.3:
                stages[-1].append(step)
            else:
                stages.append([step])
        return stages

    def inline_steps(self, owner: str, steps: list[Step], expression: str) -> tuple[list[str], str]:
        """The statements of `steps`, and the variable that holds their result."""
        statements = []
        for step in steps:
            variable = f"value{step.number}"
            self.members[owner].append(step.expand(step.construct.members, expression))
            statements += [f"$T {variable};", step.format_code(expression, variable)]
            expression = variable
        return statements, expression

    def add_stage(self, steps: list[Step], expression: str) -> str:
        """Adds a method that applies `steps` to `expression`, and returns the call of it."""
        number = steps[0].number
        is_lazy = self.hazard.lazy or steps[0].construct.requires_lazy_input
        linkage = self.choose_feature("linkage", ["lazy"] if is_lazy else ["argument", "argument", "field", "lazy"])
        owner = "Main" if linkage != "field" and self.random.random() < 0.5 else f"Stage{number}"
        members = self.members.setdefault(owner, [])
        if linkage == "lazy" and number == 1:
            expression = self.add_source_method(expression)
        statements, last_input = self.inline_steps(owner, steps[:-1], expression if linkage == "lazy" else "input")
        members.append(steps[-1].expand(steps[-1].construct.members, last_input))
        statements.append(steps[-1].format_code(last_input))
        if linkage == "lazy":
            members.append(format_block(f"static $T load{number}()", *statements))
            return f"{owner}.load{number}()"
        if linkage == "field":
            members += ["private final $T input;", f"{owner}($T input) {{ this.input = input; }}"]
            members.append(format_block("$T compute()", *statements))
            self.stage_calls.append(f"new {owner}($in).compute()")
        else:
            members.append(format_block(f"static $T transform{number}($T input)", *statements))
            self.stage_calls.append(f"{owner}.transform{number}($in)")
        return self.stage_calls[-1].replace("$in", expression)

    def add_source_method(self, source: str) -> str:
        """Gives `source` the static type `$T`, which a lambda or a subtype lacks."""
        self.members["Source"] = [f"static $T create() {{ return {source}; }}"]
        return "Source.create()"

    def format_workload(self) -> str:
        """The members of `Main` that do unrelated work before the sink."""
        match self.choose_feature("workload", [self.choose_weighted(WORKLOAD_WEIGHTS)]):
            case "statements":
                statements = unrelated_work.format_statements("Work", range(self.random.choice([30, 100, 400])))
            case "loop":
                declarations, *body = unrelated_work.format_statements("Work", range(7))
                header = f"for (int round = 0; round < {self.random.choice([50, 500, 5000])}; round++)"
                statements = [declarations, format_block(header, *body)]
            case "call_tree":
                depth = self.random.choice([3, 5, 7])
                leaf = format_block("static void level0()", *unrelated_work.format_statements("Work", range(7)))
                levels = [f"static void level{i + 1}() {{ {f'level{i}(); ' * 3}}}" for i in range(depth)]
                self.members["Work"] = [unrelated_work.HELPER_METHODS, leaf, *levels]
                return f"static {{ Work.level{depth}(); }}"
            case "siblings":
                # Earlier calls of the same stage with a harmless argument expose unsound reuse of summaries.
                call = self.random.choice(self.stage_calls or ["$in"]).replace("$in", "$other")
                count = self.random.choice([3, 8, 40])
                return "\n".join(f"public static final $T SIBLING_{index} = {call};" for index in range(count))
            case _:
                return ""
        self.members["Work"] = [unrelated_work.HELPER_METHODS]
        return format_block("static", *statements)

    def build(self, constructs: list[Construct], max_length: int) -> Program:
        stages = self.group_steps(self.choose_steps(constructs, max_length))
        sink = self.hazard.sinks[self.choose_feature("sink", list(self.hazard.sinks))]
        can_inline = stages and "$statements" in sink and all(step.construct.is_inlinable for step in stages[-1])
        inlined_steps = stages.pop() if can_inline and self.random.random() < 0.6 else []
        expression = self.random.choice(self.variant.sources)
        if not stages:
            expression = self.add_source_method(expression)
        for steps in stages:
            expression = self.add_stage(steps, expression)
        statements, expression = self.inline_steps("Main", inlined_steps, expression)
        sink = sink.replace("$in", expression).replace("$statements", "\n".join(statements).replace("\n", "\n    "))
        self.members["Main"] += [self.format_workload(), sink]
        if self.hazard.rule == "init-deadlock":
            self.members["Target"] = [TARGET_CLASS]
        return Program(self.package, self.hazard.rule, list(dict.fromkeys(self.features)), self.format_sources())

    def format_sources(self) -> dict[str, str]:
        other = self.random.choice(self.variant.others)
        if other.startswith("Defaults."):
            self.members["Defaults"] = [f"static $T get() {{ return {self.variant.default}; }}"]
        values = {"$T": self.variant.type, "$other": other, "$package": self.package}
        uses_wildcard_imports = self.random.random() < 0.2
        sources = {}
        for name, members in self.members.items():
            declaration = re.sub(
                r"\$\w+", lambda match: values[match[0]], format_block(f"public class {name}", *members)
            )
            sources[f"{name}.java"] = format_compilation_unit(self.package, declaration, uses_wildcard_imports)
        return sources


def generate_programs(
    seed: int, count: int, constructs: list[Construct], hazards: list[Hazard], max_length: int
) -> list[Program]:
    """The program at an index depends on `seed` but not on `count`."""
    programs = []
    for index in range(count):
        random = Random(f"{seed}:{index}")
        hazard = random.choices(hazards, [hazard.weight for hazard in hazards])[0]
        programs.append(ProgramBuilder(f"p{index:05}", random, hazard).build(constructs, max_length))
    return programs
