// java.lang.reflect.Array on every pair of types, and its errors.
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

public class ArrayAccess {
    static final Object[] VALUES = {true, (byte) -2, 'c', (short) -300, (1 << 24) + 1, (1L << 53) + 1, 1.5f, 2.25, "text", null};
    static final Class<?>[] TYPES = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
        double.class, String.class};

    static String outcome(Callable<Object> action) {
        try {
            return String.valueOf(action.call());
        } catch (Exception e) {
            return String.valueOf(e instanceof InvocationTargetException ? e.getCause() : e);
        }
    }

    static void show(Callable<Object> action) { System.out.println(outcome(action)); }

    static Object store(Object array, int index, Object value) {
        Array.set(array, index, value);
        return Array.get(array, index);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < TYPES.length; i++) {
            Object array = Array.newInstance(TYPES[i], 3);
            System.out.println(array.getClass() + " " + Array.getLength(array));
            for (Object value : VALUES) show(() -> store(array, 1, value));
            Array.set(array, 2, VALUES[i]);
            for (int j = 0; j < TYPES.length - 1; j++) {
                String name = Character.toUpperCase(TYPES[j].getName().charAt(0)) + TYPES[j].getName().substring(1);
                Method get = Array.class.getMethod("get" + name, Object.class, int.class);
                Method set = Array.class.getMethod("set" + name, Object.class, int.class, TYPES[j]);
                Object value = VALUES[j];
                show(() -> name + " " + get.invoke(null, array, 2));
                show(() -> set.invoke(null, array, 1, value) + " " + Array.get(array, 0) + " " + Array.get(array, 1));
            }
        }
        for (Object array : new Object[] {null, "text", new int[1], new String[1]}) {
            show(() -> Array.getLength(array));
            show(() -> Array.get(array, -1));
            show(() -> Array.getBoolean(array, 1));
            show(() -> store(array, 1, null));
            show(() -> store(array, 1, 2.5));
        }

        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        show(() -> Arrays.deepToString((Object[]) Array.newInstance(long[].class, 2, 1)));
        show(() -> Array.newInstance(deepest, 1));
        show(() -> Array.newInstance(int[].class, new int[255]));
        show(() -> Array.newInstance(int.class, new int[256]));
        show(() -> Array.newInstance(int.class, new int[0]));
        show(() -> Array.newInstance(int.class, (int[]) null));
        show(() -> Array.newInstance(int.class, 0, -4));
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(void.class, -1));
        show(() -> Array.newInstance(null, 1));
    }
}
