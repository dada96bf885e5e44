"""Writes the Java program that a seed stands for.

A program calls its last method for some rounds, with changing arguments, and returns a checksum of all that it
did. It always ends and is deterministic. Its phase rises in the later rounds, which takes branches, receivers,
nulls and indices that its profile has not seen. Locals are declared at the top of each method, so that any
statement can be deleted.
"""

import random
import re
from dataclasses import dataclass, field

from .grammar import (
    CONSTANTS, ELEMENTWISE, EXPRESSIONS, INDEX_LOOPS, NARROW, NUMERIC, OTHER_LOOPS, STATEMENTS, SUPPORT,
    TYPE_NAMES,
)

ROUNDS = 230
ELEMENTS = NUMERIC + NARROW + "Z"
PLACEHOLDER = re.compile(r"\$([=:!\[]?[A-Za-z])")
LOOP_TURNS = 25


def java_type(kind: str) -> str:
    return f"{TYPE_NAMES[kind[1]]}[]" if kind.startswith("[") else TYPE_NAMES[kind]


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


@dataclass
class Method:
    name: str
    result: str
    parameters: list[str]
    cost: int = 1  # about how many statements one call runs
    lines: list[str] = field(default_factory=list)


class MethodWriter:
    def __init__(self, rng: random.Random, method: Method, callees: list[Method], rarity: float) -> None:
        self.rng = rng
        self.method = method
        self.callees = callees
        self.rarity = rarity
        self.locals: dict[str, list[str]] = {}
        self.counters: list[tuple[str, str]] = []  # of the loops around here, with "x" for an index or a type
        self.labels: list[str] = []
        self.turns = 1  # how often the statement being written runs
        self.budget = 0
        self.names = 0

    def declare(self, kind: str) -> str:
        self.names += 1
        name = f"{'a' if kind.startswith('[') else kind.lower()}{self.names}"
        self.locals.setdefault(kind, []).append(name)
        return name

    def variable(self, kind: str) -> str:
        """A local if there is one, nearly always; otherwise a static field."""
        if kind in self.locals and self.rng.random() < 0.88:
            return self.rng.choice(self.locals[kind])
        if kind == "W":
            return "boxed"
        if kind == "N":
            return f"nodes[{self.rng.randrange(2)}]"
        return f"{'array' if kind.startswith('[') else 'static'}{kind[-1]}{self.rng.randrange(2)}"

    def leaf(self, kind: str) -> str:
        if kind == "O":
            return f"((Object) {self.variable('N')})"
        counters = [name for name, role in self.counters if role.replace("x", "I") == kind]
        if counters and self.rng.random() < 0.3:
            return f"(+{self.rng.choice(counters)})"
        if kind == "T" or (kind in CONSTANTS and self.rng.random() < 0.25):
            return f"({self.rng.choice(CONSTANTS[kind])})"
        return self.variable(kind)

    def index(self, depth: int) -> str:
        indices = [name for name, role in self.counters if role == "x"]
        if indices and self.rng.random() < 0.75:
            shape = self.rng.choice(["#", "#", "#", "31 - #", "# / 2", "# + phase"])
            return shape.replace("#", self.rng.choice(indices))
        return self.expand(self.rng.choice(["$k", "$k", "($I & 31)", "($i >>> 27)", "($r ? $i : $k)"]), depth)

    def call(self, callee: Method, depth: int) -> str:
        self.budget -= callee.cost * self.turns
        return f"{callee.name}({', '.join(self.placeholder(kind, depth) for kind in callee.parameters)})"

    def affordable(self, kind: str | None = None) -> list[Method]:
        return [m for m in self.callees if m.cost * self.turns <= self.budget and kind in (None, m.result)]

    def expression(self, kind: str, depth: int) -> str:
        if depth <= 0 or self.rng.random() < (0.7 if kind in "NT" else 0.15):
            return self.leaf(kind)
        if self.rng.random() < 0.12 and (callees := self.affordable(kind)):
            return self.call(self.rng.choice(callees), min(depth - 1, 1))
        return self.expand(self.rng.choice(EXPRESSIONS[kind]), depth - 1)

    def placeholder(self, code: str, depth: int) -> str:
        kind = code[-1]
        if code == "x":
            return self.index(depth - 1)
        if code == "k":
            return str(self.rng.randrange(8))
        if code == "r":
            # Too many at once would end each late round at its first statement.
            if self.rng.random() > self.rarity:
                return "(phase > 9)"
            return self.expand(self.rng.choice(["(phase == 1)", "(phase == 2)", "(phase > ($i & 3))"]))
        if code.startswith("!"):
            return f"({self.rng.choice(CONSTANTS[kind][1:])})"
        if code.startswith("["):
            return self.variable(code)
        if code.startswith("=") and self.rng.random() < 0.4:
            return self.expand(self.rng.choice([f"$[{kind}[$x]", f"$N.{kind.lower()}"]), 1)
        if code[0] in "=:":
            return self.variable(kind)
        return self.leaf(kind.upper()) if kind.islower() else self.expression(kind, depth)

    def expand(self, template: str, depth: int = 2) -> str:
        return PLACEHOLDER.sub(lambda match: self.placeholder(match[1], depth), template)

    def block(self, size: int) -> list[str]:
        lines: list[str] = []
        while size > 0:
            part = self.rng.randint(1, size)
            if part == 1 or self.rng.random() < 0.4:
                part = 1
            lines += self.statement(part)
            size -= part
        return indented(lines)

    def statement(self, size: int) -> list[str]:
        self.budget -= self.turns
        may_loop = self.turns * LOOP_TURNS * size <= self.budget
        if size == 1:
            return self.elementwise() if may_loop and self.rng.random() < 0.12 else [self.simple()]
        shapes = 2 * [self.branch, self.guarded] + [self.switch, self.locked, self.temporary]
        return self.rng.choice(shapes + 3 * [self.loop, self.loop, self.other_loop] * may_loop)(size - 1)

    def simple(self) -> str:
        roll = self.rng.random()
        if roll < 0.1 and self.labels:
            jump = f"{self.rng.choice(['break', 'continue'])} {self.rng.choice(self.labels)}"
            return self.expand(f"if ({self.rng.choice(['$Z', '$r', '($i & 15) == 3'])}) {jump};", 1)
        if roll < 0.12:
            return self.expand(f"if ($r) {{ trace += h; return ({java_type(self.method.result)}) "
                               f"${self.method.result.translate(str.maketrans(NARROW, 'III'))}; }}", 1)
        if roll < 0.16:
            kind = self.rng.choice([kind for kind in self.locals if kind.startswith("[")] or ["[I"])
            fresh = [f"${kind}", f"${kind}.clone()", f"new {TYPE_NAMES[kind[1]]}[32 + ($i & 7)]"]
            return self.expand(f"{self.variable(kind)} = {self.rng.choice(fresh)};")
        if roll < 0.3 and (callees := self.affordable()):
            callee = self.rng.choice(callees)
            return f"h = h * 7 + {digest(callee.result, self.call(callee, 1))};"
        return self.expand(self.rng.choice(STATEMENTS), self.rng.choice([1, 2, 2, 3]))

    def branch(self, size: int) -> list[str]:
        first = self.rng.randint(1, size)
        lines = [self.expand(self.rng.choice(["if ($Z) {", "if ($Z) {", "if ($r) {", "if (!$r) {"]))]
        lines += self.block(first)
        return lines + (["} else {", *self.block(size - first)] if first < size else []) + ["}"]

    def switch(self, size: int) -> list[str]:
        scale = self.rng.choice([1, 1, -1, 1000])
        lines = [self.expand(f"switch ((($I & 3) + phase) * {scale}) {{")]
        for key in self.rng.sample(range(7), min(size, 6)):
            lines += ["default:" if key == 6 else f"case {key * scale}:", *self.block(max(1, size // 5))]
            lines += ["  break;"] * (self.rng.random() < 0.7)
        return lines + ["}"]

    def guarded(self, size: int) -> list[str]:
        caught = self.rng.choice(4 * ["RuntimeException"] + ["IndexOutOfBoundsException", "Trouble"])
        self.names += 1
        name = f"e{self.names}"
        lines = ["try {", *self.block(size)]
        if self.rng.random() < 0.5:
            often_throws = self.expand("  h += $I / ($i & 7) + $[I[$i & 63];", 1)
            lines.insert(self.rng.choice([1, len(lines)]), often_throws)
            caught = "RuntimeException"
        lines += [f"}} catch ({caught} {name}) {{", f"  h = h * 3 + code({name});", *self.block(1)]
        return lines + (["} finally {", *self.block(1)] if self.rng.random() < 0.3 else []) + ["}"]

    def locked(self, size: int) -> list[str]:
        return [self.expand("synchronized ($N) {", 1), *self.block(size), "}"]

    def temporary(self, size: int) -> list[str]:
        """An object that escape analysis might remove."""
        head = self.expand("new Node($I, $J)", 1)
        others = self.locals.pop("N", [])
        name = self.declare("N")
        body = self.block(size)
        del self.locals["N"]
        self.locals |= {"N": others} if others else {}
        if self.rng.random() < 0.4:
            renewal = self.expand(f"  if ($Z) {name} = new Node({name}.i + $i, $j);", 1)
            self.names += 1
            turn = f"k{self.names}"
            body += [f"  for (int {turn} = 0; {turn} < 5; {turn}++){renewal[1:]}", renewal]
        return [f"for (Node {name} = {head}; ; ) {{", *body, f"  h += {name}.i + {name}.j + mix({name}.d);",
                "  if (phase >= 0) break;", "  throw new Error();", "}"]

    def loop_body(self, label: str, counter: tuple[str, str], size: int) -> list[str]:
        self.labels.append(label)
        self.counters.append(counter)
        self.turns *= LOOP_TURNS
        body = self.block(size)
        self.turns //= LOOP_TURNS
        self.labels.pop()
        self.counters.pop()
        return body

    def loop(self, size: int) -> list[str]:
        self.names += 1
        name = f"k{self.names}"
        is_index = self.rng.random() < 0.75
        head = self.rng.choice(INDEX_LOOPS if is_index else OTHER_LOOPS)
        role = "x" if is_index else "J" if "long" in head else "I"
        head = self.expand(head.replace("#", name), 0)
        return [f"L{name}: {head} {{", *self.loop_body(f"L{name}", (name, role), size), "}"]

    def other_loop(self, size: int) -> list[str]:
        """One that is tested at the bottom, or that is not counted."""
        self.names += 1
        name = f"k{self.names}"
        body = self.loop_body(f"L{name}", (name, "x"), size)
        if self.rng.random() < 0.5:
            inner = [f"L{name}: do {{", *body, self.expand(f"}} while (++{name} < 20 + $k);")]
        else:
            inner = [self.expand(f"L{name}: while (({name} += 1 + ($i & 1)) < 32) {{"), *body, "}"]
        return ["{", f"  int {name} = 0;", *indented(inner), f"  h += {name};", "}"]

    def elementwise(self) -> list[str]:
        kind = self.rng.choice("III" + NUMERIC + NARROW)
        wide = "I" if kind in NARROW else kind
        self.names += 1
        name = f"k{self.names}"
        array = self.variable(f"[{kind}")
        end = self.rng.choice([f"{array}.length - 3", f"{array}.length - 3", "limit - 3", "29"])
        start = self.rng.choice([0, 0, 1, 5])
        lines = [f"for (int {name} = {start}; {name} < {end}; {name}++) {{"]
        for template in self.rng.choices(ELEMENTWISE, k=self.rng.choice([1, 1, 2])):
            total = self.variable(wide)
            text = template.replace("$a", total).replace("$v", f"${wide.lower()}")
            text = text.replace("%", TYPE_NAMES[kind])
            text = text.replace("?", self.rng.choice("+-*" if kind in "FD" else "+-*&|^")).replace("#", name)
            text = re.sub("@", lambda _: self.rng.choice([array, f"$[{kind}"]), text)
            lines.append("  " + self.expand(text.replace("$o", str(self.rng.randint(1, 3)))))
        self.budget -= self.turns * LOOP_TURNS
        return lines + ["}"]

    def write(self, size: int, budget: int) -> None:
        """A size of 0 gives one expression, which is small enough to inline anywhere."""
        method = self.method
        self.budget = budget
        parameters = ", ".join(f"{java_type(kind)} {self.declare(kind)}" for kind in method.parameters)
        modifier = "synchronized " if self.rng.random() < 0.1 else ""
        body: list[str] = []
        if size > 0:
            body.append("  long h = 0;")
            kinds = [*"IIIIIJJJFFDDDZNW", "[I", *(f"[{element}" for element in ELEMENTS)]
            for kind in self.rng.choices(kinds, k=min(size + 2, 22)):
                value = self.placeholder(kind, 1)
                body.append(f"  {java_type(kind)} {self.declare(kind)} = {value};")
            body += self.block(size)
            kept = [digest(kind, name) for kind in NUMERIC + "ZW" for name in self.locals.get(kind, [])]
            terms = ["h", *(term for term in kept if self.rng.random() < 0.8)]
            body.append(f"  trace = trace * 33 + {' + '.join(terms)};")
        value = self.expression("I" if method.result in NARROW else method.result, 2)
        method.cost = budget - self.budget + 1
        method.lines = [f"static {modifier}{java_type(method.result)} {method.name}({parameters}) {{", *body,
                        f"  return ({java_type(method.result)}) {value};", "}"]


def digest(kind: str, value: str) -> str:
    """An integer that depends on a value of any type."""
    return {"F": "mix(%)", "D": "mix(%)", "Z": "(% ? 1 : 2)", "N": "%.i"}.get(kind, "%").replace("%", value)


def fresh_value(kind: str) -> str:
    return {"F": "(short) next() / 8f", "D": "(int) next() / 64d", "Z": "(next() & 1) == 0"}.get(
        kind, f"({TYPE_NAMES[kind]}) next()")


def state_lines(rng: random.Random) -> list[str]:
    """The static fields, a method that refills them, and one that sums them."""
    lines: list[str] = []
    refill: list[str] = []
    total: list[str] = []
    for kind in NUMERIC + "Z":
        lines.append(f"static {TYPE_NAMES[kind]} static{kind}0, static{kind}1;")
        refill.append(f"static{kind}0 = {fresh_value(kind)}; static{kind}1 = {fresh_value(kind)};")
        total.append(f"h = h * 31 + {digest(kind, f'static{kind}0')} + 3 * {digest(kind, f'static{kind}1')};")
    for kind in ELEMENTS:
        name, length = TYPE_NAMES[kind], rng.choice([34, 34, 37, 40, 64, 67])
        second = rng.choice([f"array{kind}0", f"new {name}[{length}]", f"new {name}[{length + 1}]"])
        lines.append(f"static {name}[] array{kind}0 = new {name}[{length}], array{kind}1 = {second};")
        for array in (f"array{kind}0", f"array{kind}1"):
            refill.append(f"for (int k = 0; k < {array}.length; k++) {array}[k] = {fresh_value(kind)};")
            total.append(f"for ({name} v : {array}) h = h * 31 + {digest(kind, 'v')};")
    refill += ["for (int k = 0; k < 4; k++) grid[k] = k == 0 ? arrayI0 : new int[34];",
               "for (int k = 0; k < 8; k++) nodes[k] = k % 6 < 2 ? new Node(k - 1, next()) : new Left(k);"]
    total += ["for (Node node : nodes) h = h * 31 + (node == null ? 0 : node.sum());",
              "for (int[] row : grid) h = h * 31 + java.util.Arrays.hashCode(row);",
              "if (escaped instanceof Node n) h += n.sum();"]
    return [*lines, f"static void refill() {{ {' '.join(refill)} }}",
            f"static long total(long h) {{ {' '.join(total)} return h; }}"]


def write_program(seed: int) -> str:
    """The class is named PROGRAM."""
    rng = random.Random(seed)
    methods: list[Method] = []
    sizes = [0, 0, rng.randint(1, 3), rng.randint(0, 6), rng.randint(3, 12), rng.randint(8, 26)]
    rarity = rng.choice([0.1, 0.3, 0.6])
    for number, size in enumerate(sizes):
        count = rng.choice([1, 2, 3, 4, 4, 14])
        kinds = ["I", *rng.choices([*"IIIJJFDDZNN", "[I", "[I", "[B", "[D"], k=count - 1)]
        method = Method(f"m{number}", rng.choice("IIIJJFDZN" + NARROW), kinds)
        MethodWriter(rng, method, list(methods), rarity).write(size, 20 + size * rng.choice([30, 30, 120]))
        methods.append(method)

    entry = methods[-1]
    arguments = ["nodes[round & nodeMask]" if kind == "N" else f"array{kind[1]}{number % 2}" if kind[0] == "["
                 else fresh_value(kind) for number, kind in enumerate(entry.parameters)]
    run = f"""public static long run() {{
  seed = {seed}; opMask = {rng.choice([0, 1, 3])}; nodeMask = {rng.choice([1, 1, 3])}; limit = 32;
  long h = 0;
  for (int round = 0; round < {ROUNDS}; round++) {{
    phase = round < 80 || round % 4 == 0 ? 0 : round < 150 ? 1 : 1 + round % 3 % 2;
    if (round % 10 == 0) refill();
    if (round >= {rng.randrange(60, ROUNDS)}) {{ opMask = nodeMask = 3; nodes[3] = Late.make(round); }}
    if (round >= {rng.randrange(70, ROUNDS)}) limit = 30 + round % 10;
    try {{
      h = h * 31 + {digest(entry.result, f"{entry.name}({', '.join(arguments)})")};
    }} catch (RuntimeException e) {{
      h = h * 31 + code(e);
    }}
    if (round % 10 == 9) h = total(h) + trace + counter;
  }}
  return h;
}}"""
    members = [*state_lines(rng), *run.split("\n"), *(line for method in methods for line in method.lines)]
    return "\n".join(["public class PROGRAM {", SUPPORT, *indented(members), "}", ""])
