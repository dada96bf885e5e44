// The accessors that reflection generates after some calls do not ask a loader for classes that it already has.
import java.lang.reflect.*;

public class AccessorLoaders {
    public static class Target {
        public static int twice(int value) {
            return 2 * value;
        }
    }

    static class Forgetful extends ClassLoader {
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.endsWith("Target")) throw new ClassNotFoundException(name);
            return super.loadClass(name, resolve);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = AccessorLoaders.class.getResourceAsStream("AccessorLoaders$Target.class").readAllBytes();
        Class<?> target = new Forgetful().define(bytes);
        Method twice = target.getMethod("twice", int.class);
        Constructor<?> constructor = target.getConstructor();
        int sum = 0;
        for (int i = 0; i < 40; i++) sum += (int) twice.invoke(constructor.newInstance(), i);
        System.out.println(sum);
    }
}
