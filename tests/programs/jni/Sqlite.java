// Debian's SQLite JDBC driver: a JNI library that caches IDs, copies arrays, throws, and calls back into Java.
// classpath: /usr/share/java/sqlite-jdbc.jar
// packages: libxerial-sqlite-jdbc-java
import java.sql.*;
import java.util.Arrays;
import org.sqlite.Function;

public class Sqlite {
    public static void main(String[] args) throws Exception {
        // Demi searches Debian's folder of JNI libraries on any JDK. Of HotSpot's builds, only Debian's own do.
        if (!System.getProperty("java.vm.name").equals("Demi")) {
            String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
            System.setProperty("org.sqlite.lib.path", "/usr/lib/" + cpu + "-linux-gnu/jni");
        }
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
             Statement statement = connection.createStatement()) {
            Function.create(connection, "twice", new Function() {
                protected void xFunc() throws SQLException {
                    if (value_long(0) < 0) throw new SQLException("negative");
                    result(2 * value_long(0));
                }
            });
            statement.execute("create table item(id integer primary key, name text, weight real, data blob)");
            try (PreparedStatement insert = connection.prepareStatement("insert into item values(?, ?, ?, ?)")) {
                for (int id = 0; id < 1_000; id++) {
                    insert.setInt(1, id);
                    insert.setString(2, "item \u20ac" + id);
                    insert.setDouble(3, id / 8.0);
                    insert.setBytes(4, new byte[] {(byte) id, -1});
                    insert.executeUpdate();
                }
            }
            try (ResultSet row = statement.executeQuery("select sum(twice(id)), max(name), avg(weight), max(data) from item")) {
                System.out.println(row.getLong(1) + " " + row.getString(2).hashCode() + " " + row.getDouble(3) + " "
                    + Arrays.toString(row.getBytes(4)));
            }
            for (String wrong : new String[] {"select twice(-1)", "insert into item(id) values(1)", "select nonsense"}) {
                try {
                    statement.execute(wrong);
                } catch (SQLException e) {
                    System.out.println(e);
                }
            }
        }
    }
}
