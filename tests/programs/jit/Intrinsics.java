// What level 4 does in place of multianewarray, BigInteger's loops, clone, and some natives of reflection.
import java.lang.invoke.MethodHandles;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;

public class Intrinsics {
  static final Random RANDOM = new Random(5);

  // All ones, and lone bits, make carries run the whole way.
  static BigInteger number(int bits) {
    return switch (RANDOM.nextInt(4)) {
      case 0 -> BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
      case 1 -> BigInteger.ONE.shiftLeft(bits - 1).add(BigInteger.ONE);
      default -> new BigInteger(bits, RANDOM).setBit(0);
    };
  }

  static void bigNumbers() {
    int products = 0;
    int powers = 0;
    for (int i = 0; i < 600; i++) {
      BigInteger a = number(33 + i * 7 % 900);
      BigInteger b = number(i % 50 == 49 ? 16_352 + i / 50 * 8 : 33 + i * 13 % 300);
      products = products * 31 + a.multiply(b).hashCode() + b.multiply(a).hashCode() + a.pow(2).hashCode();
      powers = powers * 31 + b.modPow(BigInteger.valueOf(65_537 + i), number(2 + i * 3 % 530)).hashCode();
    }
    System.out.println(products + " " + powers);
  }

  static String shapeOf(int planes, int rows, int columns) {
    try {
      long[][][] box = new long[planes][rows][columns];
      String[][][] open = new String[rows][planes][];
      if (planes > 1 && rows > 0 && columns > 0) box[1][0][0]++;
      return Arrays.deepToString(box) + Arrays.deepToString(open) + box.getClass();
    } catch (NegativeArraySizeException e) {
      return e.getMessage();
    }
  }

  static void nestedArrays() {
    int hash = 0;
    for (int i = 0; i < 600; i++) hash = hash * 31 + shapeOf(i % 3, i % 4, i % 5).hashCode();
    for (int i = 0; i < 600; i++) hash = hash * 31 + shapeOf(i % 3, i % 4, i % 5 - 1).hashCode();
    System.out.println(hash + " " + shapeOf(0, -2, -3) + " " + shapeOf(2, 1, 2));
  }

  static class Asker {
    static Class<?> whoAmI() {
      return MethodHandles.lookup().lookupClass();
    }
  }

  static String callers(Supplier<MethodHandles.Lookup> indirect) {
    return Asker.whoAmI().getName() + " " + MethodHandles.lookup().lookupClass().getName() + " "
        + indirect.get().lookupClass().isHidden();
  }

  static class Plain {
    long inherited = 1L << 40;

    Object copy() {
      try {
        return clone();
      } catch (CloneNotSupportedException e) {
        return e.getMessage();
      }
    }
  }

  static class Sheep extends Plain implements Cloneable {
    volatile byte legs = 4;
    String name = "Dolly";

    Object twin() throws CloneNotSupportedException {
      return clone();
    }

    public String toString() {
      return getClass().getName() + inherited + legs + name;
    }
  }

  static class Lamb extends Sheep {
    double age = 0.5;

    public String toString() {
      return super.toString() + age;
    }
  }

  static String describe(Object object, Class<?> type) {
    try {
      return type.getSuperclass() + " " + java.lang.reflect.Array.getLength(object);
    } catch (RuntimeException e) {
      return type.getSuperclass() + " " + type.getModifiers() + " " + e.getClass();
    }
  }

  static void objects() throws CloneNotSupportedException {
    Object[] objects = {new int[3], new String[0], "text", null, new long[7][]};
    Class<?>[] types = {Lamb.class, Object.class, Runnable.class, int.class, int[].class, java.util.List.class};
    java.util.Set<String> seen = new java.util.TreeSet<>();
    for (int i = 0; i < 600; i++) {
      Sheep sheep = i % 7 == 0 ? new Lamb() : new Sheep();
      sheep.legs -= i % 2;
      seen.add(sheep.twin() + " " + sheep.copy() + " " + new Plain().copy() + " " + (sheep.twin() == sheep));
      seen.add(describe(objects[i % 5], types[i % 6]));
    }
    seen.forEach(System.out::println);
  }

  public static void main(String[] args) throws CloneNotSupportedException {
    objects();
    bigNumbers();
    nestedArrays();
    System.out.println(java.util.stream.Stream.generate(() -> callers(MethodHandles::lookup)).limit(600).distinct().toList());
  }
}
