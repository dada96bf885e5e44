// Math's functions against exact arithmetic: each is within one ulp, also for the doubles that lie closest to a
// multiple of pi/2, and keeps the order of its arguments. Compiled code gives the interpreter's very bits.
// modes: default eager tier1
// output: {cos=0, exp=0, exp rises=0, log=0, log rises=0, log10=0, log10 rises=0, pow=0, pow is sqrt=0, same bits=0, sin=0, sin rises=0, tan=0, tan rises=0}
// output: 0.0 -Infinity
// output: 0.0 -Infinity
// output: NaN NaN
// output: Infinity NaN
// output: Infinity Infinity
// output: NaN NaN
import java.math.*;
import java.util.*;
import java.util.function.DoubleUnaryOperator;

public class MathAccuracy {
    // The exact values are integers, with this many bits after the point.
    static final int BITS = 256;
    static final int PI_BITS = 1400;
    static final BigInteger ONE = BigInteger.ONE.shiftLeft(BITS);
    static final BigInteger HALF_PI = arccot(5).shiftLeft(3).subtract(arccot(239).shiftLeft(1));
    static final BigInteger LOG_2 = logOfFraction(ONE.shiftLeft(1));
    static final BigInteger LOG_10 = log(10);
    static final Map<String, Integer> wrong = new TreeMap<>();

    static BigInteger arccot(int x) {
        BigInteger term = BigInteger.ONE.shiftLeft(PI_BITS).divide(BigInteger.valueOf(x)), sum = term;
        for (int n = 3; term.signum() != 0; n += 2) {
            term = term.divide(BigInteger.valueOf(-x * x));
            sum = sum.add(term.divide(BigInteger.valueOf(n)));
        }
        return sum;
    }

    static BigInteger fixed(double x, int bits) {
        int exponent = Math.getExponent(x) - 52;
        return BigInteger.valueOf((long) Math.scalb(x, -exponent)).shiftLeft(exponent + bits);
    }
    static BigInteger times(BigInteger a, BigInteger b) { return a.multiply(b).shiftRight(BITS); }
    static BigInteger over(BigInteger a, BigInteger b) { return a.shiftLeft(BITS).divide(b); }

    // The sums of every fourth term of the series for exp(x).
    static BigInteger[] series(BigInteger x) {
        BigInteger[] sums = {BigInteger.ZERO, BigInteger.ZERO, BigInteger.ZERO, BigInteger.ZERO};
        BigInteger term = ONE;
        for (int n = 0; term.signum() != 0; term = times(term, x).divide(BigInteger.valueOf(++n)))
            sums[n % 4] = sums[n % 4].add(term);
        return sums;
    }
    static BigInteger exp(BigInteger x) { return Arrays.stream(series(x)).reduce(BigInteger::add).get(); }

    static BigInteger logOfFraction(BigInteger m) {
        BigInteger term = over(m.subtract(ONE), m.add(ONE)), square = times(term, term), sum = BigInteger.ZERO;
        for (int n = 1; term.signum() != 0; n += 2, term = times(term, square)) sum = sum.add(term.divide(BigInteger.valueOf(n)));
        return sum.shiftLeft(1);
    }
    static BigInteger log(double x) {
        int k = Math.getExponent(x * (x < 1 ? 0x1p60 : 1)) - (x < 1 ? 60 : 0);
        return logOfFraction(fixed(Math.scalb(x, -k), BITS)).add(LOG_2.multiply(BigInteger.valueOf(k)));
    }

    static void count(String what, boolean isRight) { wrong.merge(what, isRight ? 0 : 1, Integer::sum); }

    static void check(String name, double result, BigInteger exact) {
        count(name, fixed(result, BITS).subtract(exact).abs().compareTo(fixed(Math.ulp(result), BITS)) <= 0);
    }

    static void checkAngle(double x) {
        BigInteger[] sums = series(fixed(x, PI_BITS).mod(HALF_PI.shiftLeft(2)).shiftRight(PI_BITS - BITS));
        BigInteger sin = sums[1].subtract(sums[3]), cos = sums[0].subtract(sums[2]);
        check("sin", Math.sin(x), sin);
        check("cos", Math.cos(x), cos);
        check("tan", Math.tan(x), over(sin, cos));
    }

    // By the continued fraction of 2^exponent / (pi/2), whose last convergent that fits a double is the best.
    static double closestToQuarterTurn(int exponent) {
        BigInteger a = HALF_PI, b = BigInteger.ONE.shiftLeft(PI_BITS + exponent).mod(HALF_PI);
        for (BigInteger before = BigInteger.ZERO, best = BigInteger.ONE; ; ) {
            BigInteger[] step = a.divideAndRemainder(b);
            BigInteger next = step[0].multiply(best).add(before);
            if (next.bitLength() > 53) return Math.scalb(best.doubleValue(), exponent);
            before = best;
            best = next;
            a = b;
            b = step[1];
        }
    }

    static void checkRising(String name, DoubleUnaryOperator function, double around) {
        double x = around - 20 * Math.ulp(around);
        for (int i = 0; i < 40; i++) count(name + " rises", function.applyAsDouble(x) <= function.applyAsDouble(x = Math.nextUp(x)));
    }

    static double[] all(double x) {
        return new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x), Math.log10(x), Math.pow(x, 0.5),
                             Math.pow(x, 2), Math.pow(1.5, x), Math.sin(1e22), Math.log10(0.8657), Math.pow(7.1, 0.5)};
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        double[] samples = random.doubles(50).map(x -> Math.scalb(x, random.nextInt(60) - 10)).toArray();
        double[][] first = Arrays.stream(samples).mapToObj(MathAccuracy::all).toArray(double[][]::new);

        for (int exponent = -52; exponent <= 971; exponent++) {
            checkAngle(closestToQuarterTurn(exponent) * (exponent % 2 == 0 ? 1 : -1));
            checkAngle(Math.scalb(1 + random.nextDouble(), exponent + 52) * (random.nextBoolean() ? 1 : -1));
        }
        checkAngle(Double.MAX_VALUE);
        for (int i = 0; i < 1500; i++) {
            double x = i % 3 == 0 ? Math.scalb(1 + random.nextDouble(), random.nextInt(2098) - 1074) : 0.5 + 1.5 * random.nextDouble();
            check("log", Math.log(x), log(x));
            check("log10", Math.log10(x), over(log(x), LOG_10));
            double y = random.nextDouble() * 8, base = 1 + random.nextDouble() * 3;
            check("exp", Math.exp(y), exp(fixed(y, BITS)));
            check("pow", Math.pow(base, y), exp(times(log(base), fixed(y, BITS))));
            count("pow is sqrt", Math.pow(x, 0.5) == Math.sqrt(x));
        }
        for (int i = 0; i < 100_000; i++) {
            double x = random.nextDouble() * 1000;
            count("pow is sqrt", Math.pow(x, 0.5) == Math.sqrt(x));
        }
        for (int k = -300; k <= 300; k++) {
            checkRising("log10", Math::log10, Math.scalb(Math.sqrt(2), k));
            checkRising("log10", Math::log10, Math.scalb(1.0, k));
            checkRising("log", Math::log, Math.scalb(1 + random.nextDouble(), k));
            checkRising("exp", Math::exp, k * random.nextDouble());
            checkRising("sin", Math::sin, k / 200.0);
            checkRising("tan", Math::tan, k / 200.0);
        }
        checkRising("tan", Math::tan, 0x1p26);
        for (int i = 0; i < 20_000; i++) count("same bits", Arrays.equals(all(samples[i % 50]), first[i % 50]));
        System.out.println(wrong);
        for (double x : new double[] {0.0, -0.0, -1, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN})
            System.out.println(Math.pow(x, 0.5) + " " + Math.log10(x));
    }
}
