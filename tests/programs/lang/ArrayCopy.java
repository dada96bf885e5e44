// System.arraycopy between every kind of operand, with the message of each refusal.
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

public class ArrayCopy {
    static void copy(Object from, int i, Object to, int j, int length) {
        String failure = "";
        try {
            System.arraycopy(from, i, to, j, length);
        } catch (NullPointerException e) {
            failure = "null";
        } catch (RuntimeException e) {
            failure = e.toString();
        }
        System.out.println(Arrays.deepToString(new Object[] {from, i, to, j, length}) + " " + failure);
    }

    public static void main(String[] args) {
        List<Supplier<Object>> operands = List.of(
            () -> null,
            () -> "text",
            () -> new boolean[] {true, false, true},
            () -> new byte[] {1, 2, 3},
            () -> new char[] {'a', 'b', 'c'},
            () -> new long[] {1, 2, 3},
            () -> new String[] {"x", null, "z"},
            () -> new Integer[] {null, 2, 3},
            () -> new Object[] {"p", 7, "q"},
            () -> new int[][] {{1}, {2}, {3}});
        for (Supplier<Object> from : operands) {
            for (Supplier<Object> to : operands) {
                copy(from.get(), 0, to.get(), 1, 2);
                copy(from.get(), 4, to.get(), 0, 0);
            }
        }
        int[] edges = {Integer.MIN_VALUE, -1, 0, 1, 2, 3, Integer.MAX_VALUE};
        for (int i : edges) {
            for (int j : edges) {
                for (int length : edges) {
                    Object array = (i + j) % 2 == 0 ? new short[] {1, 2, 3} : new String[] {"a", "b", "c"};
                    copy(array, i, array, j, length);
                }
            }
        }
    }
}
