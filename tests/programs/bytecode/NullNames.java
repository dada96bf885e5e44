// javac: -g
// With a table of local variables, a NullPointerException uses their names.
public class NullNames {
    static void walk(int[][] rows, String größe) {
        try {
            for (int row = 0; row < rows.length; row++) rows[row][0] = 1;
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
        try {
            größe.length();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        walk(new int[2][], null);
        walk(null, "");
    }
}
