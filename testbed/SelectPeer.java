import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;

/**
 * The benchmark's peer: SelectPeer QUERY FILE writes a query's rows as CSV, which must need no
 * quotes. Prints the seconds that took, without start-up, connecting or a first small query.
 */
public final class SelectPeer {
  private SelectPeer() {}

  private static void export(Connection connection, String query, Path file) throws Exception {
    try (Statement statement = connection.createStatement(); Writer out = Files.newBufferedWriter(file)) {
      statement.setFetchSize(10_000);
      ResultSet rows = statement.executeQuery(query);
      int columns = rows.getMetaData().getColumnCount();
      for (int i = 1; i <= columns; i++) out.append(rows.getMetaData().getColumnName(i)).append(i < columns ? ',' : '\n');
      while (rows.next()) {
        for (int i = 1; i <= columns; i++) {
          Object value = rows.getObject(i);
          if (value instanceof java.math.BigDecimal decimal) value = decimal.toPlainString();
          out.append(value == null ? "" : value.toString()).append(i < columns ? ',' : '\n');
        }
      }
    }
  }

  public static void main(String[] args) throws Exception {
    java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone("UTC"));
    try (Connection connection = DriverManager.getConnection("jdbc:phoenix")) {
      export(connection, args[0] + " LIMIT 1000", Path.of(args[1]));
      long start = System.nanoTime();
      export(connection, args[0], Path.of(args[1]));
      System.out.println((System.nanoTime() - start) / 1e9);
    }
    System.exit(0);
  }
}
