import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableSnapshotScanner;
import org.apache.hadoop.hbase.snapshot.RestoreSnapshotHelper;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The benchmark's peer: ScanPeer ROOT SNAPSHOT MIDDLE_ROW reads a snapshot with a
 * TableSnapshotScanner on each side of that row. Prints the digest, then the seconds that reading
 * took, without start-up or the restore.
 */
public final class ScanPeer {
  private ScanPeer() {}

  public static void main(String[] args) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.rootdir", args[0]);
    Path root = new Path(args[0]);
    Path restore = new Path(args[0] + "-restore", Long.toString(System.nanoTime()));
    FileSystem fs = root.getFileSystem(conf);
    FileSystem.setDefaultUri(conf, fs.getUri());
    RestoreSnapshotHelper.copySnapshotForScanner(conf, fs, root, restore, args[1]);

    byte[] middle = Bytes.toBytesBinary(args[2]);
    List<Callable<Oracle.Sink>> halves = new ArrayList<>();
    for (Scan scan : List.of(new Scan().withStopRow(middle), new Scan().withStartRow(middle))) {
      scan.setCacheBlocks(false).setReadType(Scan.ReadType.STREAM);
      halves.add(() -> {
        Oracle.Sink sink = new Oracle.Sink(false);
        sink.addAll(new TableSnapshotScanner(conf, root, restore, args[1], scan, true));
        return sink;
      });
    }
    ExecutorService threads = Executors.newFixedThreadPool(halves.size());
    long start = System.nanoTime(), cells = 0, sum = 0;
    for (Future<Oracle.Sink> half : threads.invokeAll(halves)) {
      cells += half.get().cells;
      sum += half.get().sum;
    }
    System.out.println("cells=" + cells + " sum=" + sum + "\n" + (System.nanoTime() - start) / 1e9);
    fs.delete(restore, true);
    System.exit(0);
  }
}
