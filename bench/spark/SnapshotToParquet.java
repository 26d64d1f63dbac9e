import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapred.TableSnapshotInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * SnapshotToParquet ROOT SNAPSHOT OUTPUT QUALIFIER,.. is the export that an expert would write: it
 * knows that every row has these columns, and makes no Java strings or external rows. Prints the
 * seconds that the job took, without start-up or the restore.
 */
public final class SnapshotToParquet {
  private SnapshotToParquet() {}

  private static InternalRow convert(Result result) {
    Cell[] cells = result.rawCells();
    Object[] fields = new Object[1 + cells.length];
    fields[0] = UTF8String.fromBytes(result.getRow());
    for (int i = 0; i < cells.length; i++) {
      Cell cell = cells[i];
      fields[1 + i] = UTF8String.fromBytes(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    }
    return new GenericInternalRow(fields);
  }

  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder().master("local[2]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.hadoopRDD.ignoreEmptySplits", false)
        .config("spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version", 2)
        .getOrCreate();
    JobConf conf = new JobConf(HBaseConfiguration.create());
    conf.set("hbase.rootdir", args[0]);
    Scan scan = new Scan().setCacheBlocks(false).setReadType(Scan.ReadType.STREAM);
    conf.set(TableInputFormat.SCAN, TableMapReduceUtil.convertScanToString(scan));
    TableSnapshotInputFormat.setInput(conf, args[1], new Path(args[0] + "-restore"));
    StructType schema = new StructType().add("key", "string");
    for (String name : Arrays.stream(args[3].split(",")).sorted().toList()) schema = schema.add(name, "string");

    long start = System.nanoTime();
    JavaRDD<InternalRow> rows = JavaSparkContext.fromSparkContext(spark.sparkContext())
        .hadoopRDD(conf, TableSnapshotInputFormat.class, ImmutableBytesWritable.class, Result.class)
        .map(pair -> convert(pair._2()));
    spark.internalCreateDataFrame(rows.rdd(), schema, false).write().option("compression", "snappy").parquet(args[2]);
    System.out.println((System.nanoTime() - start) / 1e9);
    spark.stop();
    System.exit(0);
  }
}
