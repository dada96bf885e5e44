// modes: default collect
import java.io.*;
import java.util.*;

public class Serialization {
    static class Plain implements Serializable {
        float single = 1.5f;
        double[] doubles = {Math.PI, Double.NaN};
        transient int skipped = 7;
        Object next = this;
    }

    static class WithInitializer extends Plain {
        static {
            System.out.println("initialized");
        }
    }

    static class InheritsInitializer extends WithInitializer {}

    record Point(int x, String name) implements Serializable {}

    public static void main(String[] args) throws Exception {
        for (Class<?> type : List.of(Plain.class, WithInitializer.class, InheritsInitializer.class, int[].class, Plain[].class)) {
            System.out.println(ObjectStreamClass.lookup(type).getSerialVersionUID());
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new InheritsInitializer());
            out.writeObject(new TreeMap<>(Map.of("point", new Point(1, "one"), "state", Thread.State.NEW)));
        }
        System.out.println(Arrays.hashCode(bytes.toByteArray()));
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        Plain plain = (Plain) in.readObject();
        System.out.println(plain.single + " " + Arrays.toString(plain.doubles) + " " + plain.skipped + " " + (plain.next == plain));
        System.out.println(in.readObject());
    }
}
