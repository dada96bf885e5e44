/** Objects that need not be allocated until a trap asks for them. */
public class Escapes {
    static final class Cell {
        int value;
        double weight;
        Cell next;

        Cell(int value, Cell next) { this.value = value; this.next = next; }
    }

    static Cell kept;

    // needs: escape-analysis
    // lacks: NewInstance|Load|Store
    static int accumulator(int n) {
        Cell cell = new Cell(1, null);
        for (int i = 0; i < n; i++) cell.value += 100 / (i + 1);
        return cell.value;
    }

    // needs: escape-analysis
    // lacks: NewInstance
    // has: Guard unreached.*new Escapes.Cell\(.*new Escapes.Cell\(
    static int nested(int x) {
        Cell inner = new Cell(x, null);
        Cell outer = new Cell(x + 1, inner);
        inner.weight = x / 2.0;
        if (x < 0) {
            kept = outer;
            inner.value = 77;
        }
        return outer.value + outer.next.value;
    }

    // needs: escape-analysis
    // lacks: NewArray
    static int smallArray(int x, int divisor) {
        byte[] bytes = {(byte) x, 2, 0};
        return 1000 / divisor + bytes[0] + bytes[2] + bytes.length;
    }

    // has 1: NewInstance
    static int published(int x) {
        Cell cell = new Cell(x, null);
        kept = cell;
        return cell.value;
    }

    // has 1: NewArray
    static int variableIndex(int x) { return new int[] {1, 2, 3, 4}[x & 3]; }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 1; i < 200; i++) {
            sum += accumulator(i % 5) + nested(i) + smallArray(i, i) + published(i) + variableIndex(i);
        }
        System.err.println(sum + " " + nested(-5) + " " + kept.value + " " + kept.next.value + " " + kept.next.weight);
    }
}
