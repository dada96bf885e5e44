"""What random programs are made of. A placeholder in a template starts with $:

  $I $J $F $D $Z   an expression of that type; $N is a Node, $O an Object, $T a String and $W an Integer
  $i $j $f $d $z   a variable or a constant of that type
  $=I              something of that type that may be assigned to, and $:I such a local
  $!I              a constant of that type
  $[I              an array of that element type, with at least 32 elements
  $x               an index: nearly always in range
  $k               a small constant
  $r               a condition that is false until the program's later rounds, when its code is compiled
"""

TYPE_NAMES = {
    "I": "int", "J": "long", "F": "float", "D": "double", "Z": "boolean",
    "B": "byte", "S": "short", "C": "char", "N": "Node", "O": "Object", "T": "String",
    "W": "Integer",
}
NUMERIC = "IJFD"
NARROW = "BSC"

CONSTANTS = {
    "I": "0 1 -1 2 3 4 7 8 10 16 31 32 33 -8 63 64 127 128 255 256 -128 1000 32767 65535 65536 -7 641"
         " 1000000007 0x40000000 0x55555555 Integer.MAX_VALUE Integer.MIN_VALUE".split(),
    "J": "0L 1L -1L 2L 3L 7L 10L 64L -16L 255L 1000000007L 0x7fffffffL 0x80000000L 0xffffffffL 0x100000000L"
         " -0x80000001L 0x123456789abcdefL Long.MAX_VALUE Long.MIN_VALUE".split(),
    "F": "0f -0f 1f -1f 2f 0.5f 0.1f 3f -2.5f 1e10f 1e-40f 2147483648f Float.NaN Float.MAX_VALUE".split(),
    "D": "0d -0d 1d -1d 2d 0.5 0.1 3d -2.5 1e19 4.9e-324 2147483647.5 Double.NaN -1/0d".split(),
    "Z": ["true", "false"],
    "T": ['"a"', '"demi"', r'"caf\u00e9"', r'"\u20ac uro"', '"the quick brown fox jumps over the lazy dog"'],
}


def _arithmetic(t: str) -> list[str]:
    x, leaf = f"${t}", f"${t.lower()}"
    shapes = [f"({x} {operator} {x})" for operator in "++--*"]
    shapes += [f"({x} {operator} {leaf})" for operator in "+-*"]
    shapes += [f"(({TYPE_NAMES[t]}) ${other})" for other in NUMERIC if other != t]
    shapes += [f"Math.{name}({x}, {x})" for name in ("min", "max")]
    shapes += [f"(- {x})", f"Math.abs({x})", f"($Z ? {x} : {x})", f"($Z ? {leaf} : {leaf})"]
    shapes += [f"($r ? {x} : {x})"]
    return shapes + [f"$[{t}[$x]", f"$[{t}[$x]", f"$N.{t.lower()}", f"($:{t} += {x})", f"($:{t}++)"]


def _integral(t: str, box: str) -> list[str]:
    x, leaf = f"${t}", f"${t.lower()}"
    shapes = [f"({x} {operator} {operand})" for operator in "&|^^" for operand in (x, leaf)]
    shapes += [f"({x} {shift} {count})" for shift in ("<<", ">>", ">>>") for count in ("$I", "$k", "$i")]
    for operator in "/%":
        divisors = (f"{x} | 1", f"{leaf} | 2", "$k + 1", f"$!{t} | ($k & 1)")
        shapes += [f"({x} {operator} ({divisor}))" for divisor in divisors]
    shapes += [f"({x} / ($r ? 0 : -1))", f"(~{x})", f"Math.floorMod({x}, {x} | 1)", f"({x} + ({x} << $k))"]
    shapes += [f"{box}.{name}({x}, $I)" for name in ("rotateLeft", "rotateRight")]
    return shapes + [f"{box}.reverseBytes({x})", f"{box}.valueOf({x}).{TYPE_NAMES[t]}Value()"]


def _floating(t: str) -> list[str]:
    x = f"${t}"
    cast = f"({TYPE_NAMES[t]})"
    return [f"({x} / {x})", f"({x} / ${t.lower()})", f"({cast} (short) $I % ${t.lower()})",
            f"({cast} ($I & 255))", f"({cast} (byte) $I)", f"Math.signum({x})"]


_BIT_COUNTS = ("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "signum")

EXPRESSIONS = {
    "I": _arithmetic("I") + _integral("I", "Integer")
    + [f"((int) ({TYPE_NAMES[t]}) $I)" for t in NARROW]
    + [f"((int) $[{t}[$x])" for t in NARROW] + [f"((int) $N.{t.lower()})" for t in NARROW]
    + [f"{box}.{name}(${t})" for name in _BIT_COUNTS for box, t in (("Integer", "I"), ("Long", "J"))][::2]
    + [f"Long.{name}($J)" for name in _BIT_COUNTS]
    + ["($Z ? 1 : 0)", "$[I.length", "$[B.length", "$N.get($I)", "$N.get($i)", "$N.fixed($I)",
       "grid[$x & 3][$x]", "Integer.divideUnsigned($I, $I | 1)", "Boolean.hashCode($Z)", "Long.hashCode($J)",
       "ops[$i & opMask].apply($I)", "apply(v -> v * $k + phase, $I)", "Long.compare($J, $J)", "Math.round($F)",
       "Double.compare($D, $D)", "Float.floatToIntBits($F)", "Integer.compareUnsigned($I, $I)", "$T.length()",
       "$T.hashCode()", "((int) $T.charAt(0))", "$T.indexOf($k + 'a')", "Math.addExact($I >> 1, $r ? $I : $k)",
       "(new int[] {$I, $I, $I})[$i & 1]", "recurse($i & 7, $I)", "((int) $W)", "((int) $W)", "$N.locked($I)",
       "new Node($I, $J).i"],
    "J": _arithmetic("J") + _integral("J", "Long")
    + ["($I & 0xffffffffL)", "((long) $I * $I)", "((long) $I + $k)", "Double.doubleToLongBits($D)",
       "Math.multiplyHigh($J, $J)", "Math.round($D)", "new Node($I, $J).j"],
    "F": _arithmetic("F") + _floating("F")
    + ["((float) Math.sqrt($F))", "Float.intBitsToFloat($I & 0xbfffffff)"],
    "D": _arithmetic("D") + _floating("D") + [f"Math.{name}($D)" for name in ("sqrt", "floor", "ceil", "rint")]
    + ["Double.valueOf($D).doubleValue()"],
    "Z": [f"(${t} {test} ${side})" for t in "IIJFD" for test in ("<", "<=", ">", ">=", "==", "!=")
          for side in (t, t.lower())]
    + 4 * ["(($I & $k) == 0)", "(($J & 1) != 0)", "($Z && $Z)", "($Z || $Z)", "(!$Z)", "($Z ^ $z)", "$r"]
    + 2 * ["($O instanceof Node)", "($O instanceof Left)", "($N instanceof Op)", "($O instanceof int[])",
           "($O instanceof Object[])", "($N == $N)", "($N.next == null)", "($[I == $[I)", "$[Z[$x]", "$N.z",
           "$T.equals($T)", "($W == $W)"],
    "N": ["nodes[$x & nodeMask]", "nodes[$i & nodeMask]", "new Node($I, $J)", "new Left($I)", "($Z ? $N : $N)",
          "$N.copy()", "$N.next", "($r ? null : $N)", "((Node) ($r ? $O : $N))"],
    "O": ["((Object) $N)", "((Object) $N)", "((Object) $[I)", "((Object) $T)", "((Object) nodes)",
          "((Object) ($Z ? $N : null))"],
    "W": ["((Integer) $I)", "((Integer) (int) (byte) $I)", "($Z ? $W : $W)"],
    "T": ['("x" + (byte) $I)', "Integer.toString($I)", "($Z ? $T : $T)"],
}

STATEMENTS = (
    [f"$={t} = ${t};" for t in "IIIJJFDZ"]
    + [f"$={t} {operator}= ${t};" for t in NUMERIC for operator in "++-*"]
    + [f"$={t} {operator}= ${t};" for t in "IJ" for operator in ("^", "^", "|", ">>>", "<<")]
    + [f"$[{t}[$x] = ({TYPE_NAMES[t]}) $I;" for t in NARROW] + [f"$N.{t.lower()} += $I;" for t in NARROW]
    + 3 * ["h = h * 31 + $I;", "h = h * 31 + $J;", "h += mix($D);", "$:N = $N;"]
    + ["$N.next = $N;", "nodes[$x & 7] = $N;", "escaped = $O;", "if ($r) escaped = $N;", "grid[$x & 3] = $[I;",
       "$:W = $W;", "$:W += $I;", "$:I = $k;", "if ($r) escaped = $W;",
       "grid[$k & 3] = (new int[$k + 1][32 + $k])[0];",
       "if ($r) ((Object[]) nodes)[$k] = $O;", "if ($r) throw new Trouble($I);", "counter++;",
       "h += new Node($I, $J).locked($I);", "synchronized (root) { root.i++; } synchronized (root) { h += $I; }",
       "{ int k = $i & 7; while (k != ($r ? 3 : limit)) h += $[I[k++]; }",
       "{ int k = 0, to = $k; do $[S[to++] += $[B[k]; while (++k < ($r ? $k : 25)); }",
       "System.arraycopy($[I, $k, $[I, $k, $i & 15);", "System.arraycopy($[B, $k, $[B, $x & 7, $k * 3);",
       "System.arraycopy(nodes, $k & 3, nodes, $k & 3, 4);", "java.util.Arrays.fill($[S, $k, 20, (short) $I);",
       "if (java.util.Arrays.equals($[B, $[B)) h++;"]
)

# A loop over `#`, which runs at most about 40 times. Those that are indices stay within 0 to 31 until a $r.
INDEX_LOOPS = [
    "for (int # = 0; # < 32; #++)",
    "for (int # = $k; # < ($r ? 99 : 29); #++)",
    "for (int # = $i & 7; # <= ($i & 31); # += 1 + $k % 3)",
    "for (int # = 31; # >= ($r ? -2 : 0); #--)",
    "for (int # = 31 - $k; # > 0; # -= 2)",
    "for (int # = 0; # != 24; # += 4)",
    "for (int # = $k; # != ($r ? 3 : 27) && # < 32; #++)",
    "for (int # = 31; # != $k; #--)",
    "for (int # = 9; # >= $k + 2; # -= 1 + $k % 3)",
    "for (int # = $k, up# = 31; ($[I[up#] | 1) != 0 && # < ($r ? 40 : 28); #++, up#--)",
    "for (int # = 1; # < 32; # <<= 1)",
    "for (int # = 0; # < limit; #++)",
    "for (int # = 0; # < $k; #++)",
]
OTHER_LOOPS = [
    "for (int # = Integer.MAX_VALUE - 20; # < Integer.MAX_VALUE - ($i & 3); #++)",
    "for (int # = Integer.MAX_VALUE - 9; # > 0; # += 1 + $k)",
    "for (int # = Integer.MIN_VALUE + 17; # < 0; # -= 3)",
    "for (int # = -9; # < ($i & 15); #++)",
    "for (long # = 0xfffffff0L; # < 0x100000009L; #++)",
    "for (long # = $j & 31; # > -3; # -= 2)",
    "for (byte # = 110; # > 0; #++)",
    "for (char # = 9; # < 100; #--)",
]

# Bodies that a vectorizer would take. `#` is the index, `@` an array, `%` its element type, `?` an operator,
# $v an invariant, $a an accumulator and $o an offset.
ELEMENTWISE = [
    "@[#] = (%) (@[#] ? @[#]);", "@[#] ?= $v;", "@[#] = (%) (@[# + $o] ? $v);", "@[# + $o] ?= @[#];",
    "@[#] = (%) $v;", "@[#] = (%) #;", "$a ?= @[#];", "$a += @[#] * @[#];", "$a = Math.max($a, @[#]);",
]

# What every program has, around its random methods.
SUPPORT = """
  interface Op { int apply(int v); }
  static final class Trouble extends RuntimeException {
    final int code;
    Trouble(int code) { super(null, null, false, false); this.code = code; }
  }
  static class Node implements Cloneable {
    byte b; short s; char c; boolean z; int i; long j; float f; double d; Node next = root;
    Node(int i, long j) { this.i = i; this.j = j; }
    Node copy() { try { return (Node) clone(); } catch (CloneNotSupportedException e) { throw new Error(e); } }
    int get(int v) { return i + v; }
    int fixed(int v) { return v ^ s; }
    synchronized int locked(int v) { return phase == 2 && Thread.holdsLock(this) ? v : (i += v); }
    long sum() { return b + s * 3 + c * 5 + (z ? 7 : 0) + i * 11L + j + mix(f) + mix(d) + next.i; }
  }
  static class Left extends Node implements Op {
    Left(int i) { super(i, 1); }
    int get(int v) { return i++ - v; }
    public int apply(int v) { return v + i; }
  }
  // Loaded only in a later round, when it breaks what compiled code assumed of fixed().
  static class Late extends Node {
    Late(int i) { super(i, 2); }
    static Node make(int i) { return new Late(i); }
    int get(int v) { return 1000 / (v & 7); }
    int fixed(int v) { return v + 1; }
  }
  static int phase, limit, opMask, nodeMask;
  static volatile int counter;
  static long seed, trace;
  // A node that referred to itself would always escape.
  static final Node root = new Node(0, 0);
  static { root.next = root; }
  static Object escaped;
  static Integer boxed = 3;
  static final Node[] nodes = new Node[8];
  static final int[][] grid = new int[4][];
  static final Op[] ops = {v -> v * 3, v -> v >> 1, new Left(5), v -> counter};
  static int apply(Op op, int v) { return op.apply(v); }
  static int recurse(int n, int v) { return n == 0 ? v : recurse(n - 1, v * 5 + n) - n; }
  static long mix(double d) { return Double.doubleToLongBits(d) * 0x9e3779b97f4a7c15L >>> 7; }
  static long next() { seed = seed * 6364136223846793005L + 1; return seed >> (seed >>> 58); }
  static int code(RuntimeException e) { return e instanceof Trouble t ? t.code : kind(e); }
  static int kind(Object o) { return o.getClass().getName().length(); }
""".strip("\n")
