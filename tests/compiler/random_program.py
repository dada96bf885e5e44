#!/usr/bin/env python3
"""Writes a seeded Java program that exercises the optimizer:  random_program.py SEED > RandomProgram.java

Each of its methods is first warmed up on tame arguments, so that the compiler speculates, and then given nulls,
aliases, new classes and bounds near overflow. The program prints a digest of everything that each could affect.
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path

METHODS = 24
INTEGERS = ["0", "1", "-1", "2", "3", "7", "8", "31", "32", "33", "255", "256", "65535", "1000003"]
EXTREMES = ["Integer.MAX_VALUE", "Integer.MIN_VALUE"]
LONGS = ["0L", "1L", "-1L", "10L", "64L", "0xffffffffL", "0x123456789abcdefL", "Long.MIN_VALUE"]
DOUBLES = ["0.0", "-0.0", "1.0", "0.5", "4.0", "-3.25", "1e18", "Double.NaN"]
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]
LOOPS = [
    "int {i} = 0; {i} < n; {i}++",
    "int {i} = 0; {i} < a.length - 8; {i}++",
    "int {i} = 1; {i} <= n; {i} += 2",
    "int {i} = 0; {i} + 3 < n; {i} += 4",
    "int {i} = n; {i} > 0; {i}--",
    "int {i} = n; {i} >= 2; {i} -= 3",
    "int {i} = 0; {i} < n; {i} += step",
    "int {i} = base; {i} < base + n; {i}++",
    "int {i} = base + n; {i} > base; {i}--",
    "int {i} = 0; {i} != 3; {i}++",
]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.counters: list[str] = []
        self.names = 0

    def pick(self, *choices: str | Callable[[], str]) -> str:
        choice = self.random.choice(choices)
        return choice if isinstance(choice, str) else choice()

    def new_name(self) -> str:
        self.names += 1
        return f"t{self.names}"

    def index(self) -> str:
        if not self.counters or self.random.random() < 0.2:
            return self.pick("0", "1", "n", lambda: f"{self.integer(1)} & 31")
        i = self.random.choice(self.counters)
        return self.pick(i, i, f"{i} + 1", f"{i} + step", f"63 - {i}", f"{i} - base", f"2 * {i} & 63", f"{i} * 2")

    def box(self) -> str:
        return self.pick("p", "q", "r", "r", "s", "s", "r.next")

    def integer_place(self) -> str:
        return self.pick(
            "x", "y", "z", "x", "y", "total",
            lambda: f"{self.pick('a', 'b')}[{self.index()}]",
            lambda: f"{self.pick('bytes', 'chars')}[{self.index()}]",
            lambda: f"{self.box()}.{self.pick('i', 'i', 'j', 'small')}",
            lambda: f"pair[{self.pick('0', '1')}]",
        )

    def integer(self, depth: int) -> str:
        if depth == 0:
            return self.pick(self.integer_place, self.integer_place, "n", *self.counters,
                             lambda: self.pick(*INTEGERS, *EXTREMES))

        def operand() -> str:
            return self.integer(self.random.randrange(depth))

        return "(" + self.pick(
            lambda: f"{operand()} {self.pick('+', '-', '*', '&', '|', '^', '<<', '>>', '>>>')} {operand()}",
            lambda: f"{operand()} {self.pick('+', '-', '&', '>>', '>>>', '*', '<<')} {self.pick(*INTEGERS)}",
            lambda: f"{operand()} {self.pick('/', '%')} {self.pick('step', '(x | 1)', *INTEGERS[1:])}",
            lambda: f"({self.pick('byte', 'char', 'short')}) {operand()}",
            lambda: f"(int) {self.pick(lambda: self.long(depth - 1), lambda: self.double(depth - 1))}",
            lambda: f"{self.condition(depth - 1)} ? {operand()} : {operand()}",
            lambda: f"{self.pick('Math.min', 'Math.max', 'Integer.rotateLeft', 'mix')}({operand()}, {operand()})",
            lambda: f"{self.pick('Math.abs', 'Integer.bitCount', '- ', '~', 'shape.apply', 'picky')}({operand()})",
            lambda: f"{self.box()}.{self.pick('sum', 'bump')}()",
            lambda: self.pick("((Square) shape).side", "b.length", "unit.apply(y)"),
        ) + ")"

    def long(self, depth: int) -> str:
        if depth == 0:
            return self.pick("w", lambda: f"{self.box()}.wide", lambda: self.pick(*LONGS))
        return "(" + self.pick(
            lambda: f"{self.long(depth - 1)} {self.pick('+', '-', '*', '&', '^', '<<', '>>>')} {self.long(0)}",
            lambda: f"{self.long(depth - 1)} {self.pick('/', '%')} {self.pick(*LONGS[1:])}",
            lambda: f"{self.long(depth - 1)} {self.pick('+', '>>', '>>>')} {self.integer(depth - 1)}",
            lambda: f"(long) {self.double(depth - 1)}",
        ) + ")"

    def double(self, depth: int) -> str:
        if depth == 0:
            return self.pick("d", lambda: f"reals[{self.index()}]", lambda: self.pick(*DOUBLES))
        return "(" + self.pick(
            lambda: f"{self.double(depth - 1)} {self.pick('+', '-', '*', '/')} {self.double(0)}",
            lambda: f"(double) {self.pick(lambda: self.integer(depth - 1), lambda: self.long(depth - 1))}",
            lambda: f"{self.pick('Math.abs', 'Math.sqrt', 'Math.floor', '(float)')}({self.double(depth - 1)})",
        ) + ")"

    def condition(self, depth: int) -> str:
        def comparison(operand: Callable[[int], str]) -> str:
            return f"{operand(depth)} {self.pick(*RELATIONS)} {operand(0)}"

        def compound() -> str:
            return f"{self.condition(0)} {self.pick('&&', '||')} !{self.condition(0)}"

        return "(" + self.pick(
            lambda: comparison(self.integer), lambda: comparison(self.integer), lambda: comparison(self.long),
            lambda: comparison(self.double), lambda: f"({self.integer(depth)} & 1) == 0",
            lambda: self.pick("wild", "wild", "p == q", "q != null", "shape instanceof Square", "isOdd(x)"),
            compound if depth > 0 else "wild",
        ) + ")"

    def simple_statement(self) -> str:
        def assignment() -> str:
            return f"{self.integer_place()} {self.pick('+=', '^=', '-=', '&=')} {self.integer(2)};"

        return self.pick(
            assignment, assignment, assignment, assignment,
            lambda: f"{self.pick('x', 'y', 'p.i', 'q.i', 's.i', 'a[1]', 'b[step]')} = {self.integer(2)};",
            lambda: f"{self.pick('w', self.box() + '.wide')} += {self.long(2)};",
            lambda: f"{self.pick('d', f'reals[{self.index()}]')} = {self.double(2)};",
            lambda: f"{self.pick('r', 's')} = new Box({self.integer(1)}, {self.pick('p', 'p', 'r', 's')});",
            lambda: f"x += new Box({self.integer(1)}, new Box({self.integer(1)}, p)).bump() + {self.integer(1)};",
            lambda: self.pick("r = p;", "p.next = q;", "objects[step] = shape;", "System.arraycopy(a, 1, b, step, n);"),
        )

    def loop(self, depth: int) -> str:
        counter = self.new_name()
        self.counters.append(counter)
        body = self.block(depth - 1 if len(self.counters) < 2 and self.random.random() < 0.5 else 0)
        self.counters.pop()
        leave = self.pick("", "", "", lambda: f"if {self.condition(0)} {self.pick('break', 'continue')};")
        return f"for ({self.pick(*LOOPS).format(i=counter)}) {{ {leave} {body} }}"

    def statement(self, depth: int) -> str:
        if depth == 0:
            return self.simple_statement()

        def block() -> str:
            return self.block(depth - 1)

        def handler() -> str:
            caught = self.pick("RuntimeException", "NullPointerException", "IndexOutOfBoundsException")
            return f"catch ({caught} {self.new_name()}) {block()}"

        return self.pick(
            self.simple_statement, lambda: self.loop(depth), lambda: self.loop(depth), lambda: self.loop(depth),
            lambda: f"if {self.condition(1)} {block()} else {block()}",
            lambda: f"if {self.condition(1)} {block()}",
            lambda: f"try {block()} {self.pick(handler, handler, lambda: 'finally ' + self.block(0))}",
            lambda: f"synchronized ({self.pick('p', 'r')}) {block()}",
            lambda: f"switch ({self.integer(1)} & 7) {{ case 0: {block()} case 1: case 5: {block()} break; "
                    f"default: {block()} }}",
        )

    def block(self, depth: int) -> str:
        return "{\n" + "\n".join(self.statement(depth) for _ in range(self.random.randint(1, 3))) + "\n}"

    def method(self, number: int) -> str:
        return f"""
static long m{number}(Inputs in) {{
int n = in.n, step = in.step, base = in.base, x = in.x, y = 5, z = -9; long w = in.x; double d = n;
boolean wild = in.wild; int[] a = in.a, b = in.b, pair = {{n, 3}}; byte[] bytes = in.bytes; char[] chars = in.chars;
double[] reals = in.reals; Object[] objects = in.objects; Shape shape = in.shape, unit = new Square(n);
Box p = in.p, q = in.q, r = new Box(x, p), s = new Box(n, r);
{self.block(3)} {self.block(2)}
return ((x * 31L + y) * 31 + z) * 31 + w + Double.doubleToLongBits(d) + r.sum() + s.sum() + pair[0] - pair[1];
}}"""

    def program(self) -> str:
        methods = "".join(self.method(number) for number in range(METHODS))
        references = ", ".join(f"RandomProgram::m{number}" for number in range(METHODS))
        frame = Path(__file__).with_name("RandomProgram.java.in").read_text(encoding="utf-8")
        return frame.replace("@METHODS@", methods).replace("@REFERENCES@", references)


if __name__ == "__main__":
    print(Generator(int(sys.argv[1])).program())
