// Not even a constructor for serialization can make a Class object.
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Set;
import java.util.TreeSet;
import sun.reflect.ReflectionFactory;

public class NewClassObject {
    public static void main(String[] args) throws Exception {
        Constructor<?> constructor = ReflectionFactory.getReflectionFactory().newConstructorForSerialization(Class.class, Object.class.getConstructor());
        Set<String> outcomes = new TreeSet<>();
        for (int i = 0; i < 3000; i++) {
            try {
                outcomes.add("made " + (constructor.newInstance() != null));
            } catch (InvocationTargetException e) {
                outcomes.add("caused by " + e.getCause());
            } catch (IllegalAccessError e) {
                outcomes.add(e.toString());
            }
        }
        System.out.println(outcomes);
    }
}
