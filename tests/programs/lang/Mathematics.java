// StrictMath to the bit, and Math at the arguments whose results are specified exactly.
import java.lang.reflect.Method;
import java.util.Random;

public class Mathematics {
    static final double[] SPECIAL = {Double.NaN, 0.0, -0.0, 1, -1, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static void strict(String name, int arity) throws Exception {
        Method method = arity == 1 ? StrictMath.class.getMethod(name, double.class)
                                   : StrictMath.class.getMethod(name, double.class, double.class);
        Random random = new Random(name.hashCode());
        long hash = 0;
        for (int i = 0; i < 500; i++) {
            double x = i < SPECIAL.length ? SPECIAL[i] : Math.scalb(random.nextDouble() - 0.5, random.nextInt(40) - 15);
            Object result = arity == 1 ? method.invoke(null, x) : method.invoke(null, x, random.nextDouble() * 9);
            hash = hash * 31 + Double.doubleToLongBits((Double) result);
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) throws Exception {
        for (String name : "sin cos tan asin acos atan log log10 sqrt sinh cosh tanh expm1 log1p".split(" ")) strict(name, 1);
        strict("atan2", 2);
        strict("IEEEremainder", 2);
        for (double x : SPECIAL) {
            System.out.printf("%s: %.12f %.12f %.12f %.12f %s %s %s%n", x, Math.sin(x), Math.cos(x), Math.tan(x),
                Math.exp(x), Math.log(x), Math.log10(x), Math.sqrt(x));
            for (double y : SPECIAL) System.out.print(Math.pow(x, y) + "," + Math.pow(x * 2, y * 3) + "," + Math.fma(x, y, -0.0) + " ");
            System.out.println(Math.floor(x / 2) + " " + Math.ceil(x / 2));
        }
        for (int n = 0; n <= 22; n++) System.out.print(Math.log10(Math.pow(10, n)) + " ");
        System.out.println(Math.fma(0.1, 10, -1) + " " + Math.fma(0.1f, 10, -1));
        System.out.println(Long.toHexString(Double.doubleToRawLongBits(Double.longBitsToDouble(0x7ff8000000000123L))));
    }
}
