import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.snapshot.ExportSnapshot;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.util.ToolRunner;

/** Sets up the tests of snapshots. Each argument is one command, its words split by spaces. */
public final class Snapshots {
  private static final String USAGE = """
      take TABLE NAME FORMAT TTL   FORMAT is 0 or 2; TTL is in seconds, or 0
      export NAME URL              through ExportSnapshot
      put TABLE ROW FAMILY         a cell that stays unflushed""";

  public static void main(String[] commands) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    Connection connection = ConnectionFactory.createConnection(conf);
    Admin admin = connection.getAdmin();
    for (String command : commands) {
      String[] words = command.split(" ");
      switch (words[0]) {
        case "take" -> admin.snapshot(new SnapshotDescription(words[2], TableName.valueOf(words[1]),
            SnapshotType.FLUSH, null, -1, Integer.parseInt(words[3]), Map.of("TTL", Long.valueOf(words[4]))));
        case "export" -> {
          // HDFS's checksums cannot be compared with a local disk's.
          String[] flags = {"--snapshot", words[1], "--copy-to", words[2], "--no-checksum-verify"};
          if (ToolRunner.run(conf, new ExportSnapshot(), flags) != 0) System.exit(1);
        }
        case "put" -> connection.getTable(TableName.valueOf(words[1]))
            .put(new Put(Bytes.toBytes(words[2])).addColumn(Bytes.toBytes(words[3]), null, null));
        default -> throw new IllegalArgumentException(USAGE);
      }
    }
    System.exit(0);
  }
}
