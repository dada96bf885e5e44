// What a NullPointerException says of each instruction that throws one, and of each source of the null.
import java.util.List;
import java.util.Map;

public class NullMessages {
    static NullMessages shared;
    static int[][][][][][][] deep = new int[1][1][1][1][1][1][];
    static int index;
    NullMessages next;
    long wide;
    int position;
    Object[] items = new Object[300];

    static NullMessages none(String text, Object[] objects, StringBuilder builder, Map<?, ?> map, long n) {
        return null;
    }

    static int zero() {
        return 0;
    }

    void field() {
        next.next = this;
    }

    void parameter(long first, String second) {
        second.length();
    }

    static void reassigned(String text) {
        text = null;
        text.length();
    }

    static void reassignedInLoop(String text) {
        for (int i = 0; i < 2; i++) {
            text.length();
            text = null;
        }
    }

    static void incremented(Object[] objects, int i) {
        i++;
        objects[i].hashCode();
    }

    static void eitherOne(boolean which, String a, String b) {
        (which ? a : b).length();
    }

    static void inHandler(String text) {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            text.length();
        }
    }

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("nothing thrown");
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        NullMessages one = new NullMessages();
        NullMessages chain = new NullMessages();
        for (int i = 0; i < 6; i++) {
            NullMessages head = new NullMessages();
            head.next = chain;
            chain = head;
        }
        NullMessages seven = chain;

        show(() -> index = ((int[]) null)[0]);
        show(() -> one.wide = ((long[]) null)[0]);
        show(() -> ((double[]) null)[0] = 1);
        show(() -> ((float[]) null)[0]++);
        show(() -> ((boolean[]) null)[0] = true);
        show(() -> ((char[]) null)[0] = 'c');
        show(() -> index = ((short[]) null)[0]);
        show(() -> ((Object[]) null)[0] = one);
        show(() -> index = ((byte[]) null).length);
        show(() -> { throw null; });
        show(() -> { synchronized (shared) { index++; } });
        show(() -> shared.wide = 1);
        show(() -> shared.wide++);
        show(() -> { List<String> list = null; list.add(0, "x"); });
        show(() -> { Integer boxed = null; index = boxed; });
        show(() -> { int[] numbers = null; numbers.clone(); });
        show(() -> none("", null, null, null, 0).field());
        show(() -> ((String) one.items[200]).length());
        show(() -> one.items[one.position].toString());
        show(() -> one.items[zero()].toString());
        show(() -> one.items[zero() + 1].toString());
        show(() -> one.items[(new int[1])[0]].toString());
        show(() -> new NullMessages().next.field());
        show(() -> seven.next.next.next.next.next.next.next.field());
        show(() -> deep[0][0][0][0][0][0][0] = 1);
        show(one::field);
        show(() -> one.parameter(0, null));
        show(() -> reassigned(""));
        show(() -> reassignedInLoop(""));
        show(() -> incremented(one.items, 0));
        show(() -> eitherOne(true, null, ""));
        show(() -> inHandler(null));
        show(() -> { throw new NullPointerException(); });
        show(() -> { throw new NullPointerException("its own"); });
    }
}
