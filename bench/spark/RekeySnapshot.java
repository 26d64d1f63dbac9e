import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapred.TableSnapshotInputFormat;
import org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2;
import org.apache.hadoop.hbase.mapreduce.TableInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.mapred.JobConf;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * RekeySnapshot ROOT SNAPSHOT OUTPUT is the job that an expert would write for the key
 * substr(md5(key),1,4) || key: it knows that there is one family, and that the first hex digit picks
 * the region. Each row crosses the shuffle as one byte array. Prints the seconds that the job took,
 * without start-up or the restore.
 */
public final class RekeySnapshot {
  private static final byte[] FAMILY = {'c', 'f'};
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(java.nio.charset.StandardCharsets.US_ASCII);
  private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(RekeySnapshot::md5);

  private RekeySnapshot() {}

  private static MessageDigest md5() {
    try {
      return MessageDigest.getInstance("MD5");
    } catch (NoSuchAlgorithmException missing) {
      throw new IllegalStateException(missing);
    }
  }

  private static final class ByFirstDigit extends Partitioner {
    private static final long serialVersionUID = 1;

    @Override
    public int numPartitions() {
      return 16;
    }

    @Override
    public int getPartition(Object key) {
      return Character.digit(((byte[]) key)[0], 16);
    }
  }

  private static final class Unsigned implements Comparator<byte[]>, Serializable {
    private static final long serialVersionUID = 1;

    @Override
    public int compare(byte[] a, byte[] b) {
      return Arrays.compareUnsigned(a, b);
    }
  }

  private static Tuple2<byte[], byte[]> pack(Result result) {
    Cell[] cells = result.rawCells();
    Cell first = cells[0];
    MessageDigest md5 = MD5.get();
    md5.update(first.getRowArray(), first.getRowOffset(), first.getRowLength());
    byte[] hash = md5.digest();
    byte[] key = new byte[4 + first.getRowLength()];
    for (int i = 0; i < 4; i++) key[i] = DIGITS[hash[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
    System.arraycopy(first.getRowArray(), first.getRowOffset(), key, 4, first.getRowLength());

    int size = 0;
    for (Cell cell : cells) size += 8 + 2 + 4 + cell.getQualifierLength() + cell.getValueLength();
    ByteBuffer row = ByteBuffer.allocate(size);
    for (Cell cell : cells) {
      row.putLong(cell.getTimestamp()).putShort((short) cell.getQualifierLength()).putInt(cell.getValueLength());
      row.put(cell.getQualifierArray(), cell.getQualifierOffset(), cell.getQualifierLength());
      row.put(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    }
    return new Tuple2<>(key, row.array());
  }

  private static Iterator<Tuple2<ImmutableBytesWritable, Cell>> unpack(Tuple2<byte[], byte[]> pair) {
    byte[] key = pair._1();
    ImmutableBytesWritable writableKey = new ImmutableBytesWritable(key);
    ByteBuffer row = ByteBuffer.wrap(pair._2());
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return row.hasRemaining();
      }

      @Override
      public Tuple2<ImmutableBytesWritable, Cell> next() {
        long timestamp = row.getLong();
        int qualifierSize = row.getShort();
        int valueSize = row.getInt();
        int start = row.position();
        row.position(start + qualifierSize + valueSize);
        return new Tuple2<>(writableKey, new KeyValue(key, 0, key.length, FAMILY, 0, FAMILY.length, row.array(), start,
            qualifierSize, timestamp, KeyValue.Type.Put, row.array(), start + qualifierSize, valueSize));
      }
    };
  }

  public static void main(String[] args) throws Exception {
    JavaSparkContext spark = new JavaSparkContext(new SparkConf().setMaster("local[2]").setAppName("rekey")
        .set("spark.ui.enabled", "false")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.hadoopRDD.ignoreEmptySplits", "false")
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .set("spark.kryo.referenceTracking", "false")
        .set("spark.shuffle.compress", "false")
        .set("spark.shuffle.file.buffer", "1m"));
    JobConf conf = new JobConf(HBaseConfiguration.create());
    conf.set("hbase.rootdir", args[0]);
    Scan scan = new Scan().readAllVersions().setCacheBlocks(false).setReadType(Scan.ReadType.STREAM);
    conf.set(TableInputFormat.SCAN, TableMapReduceUtil.convertScanToString(scan));
    TableSnapshotInputFormat.setInput(conf, args[1], new Path(args[0] + "-restore"));
    conf.set("hbase.mapreduce.hfileoutputformat.table.name", "rekeyed");
    conf.set("hbase.mapreduce.hfileoutputformat.compression", "snappy");
    conf.set("hbase.mapreduce.hfileoutputformat.datablock.encoding", "FAST_DIFF");
    conf.set("hbase.hfileoutputformat.families.bloomtype", "cf=ROW");
    conf.setBoolean("hbase.bulkload.locality.sensitive.enabled", false);
    conf.setInt("mapreduce.fileoutputcommitter.algorithm.version", 2);
    conf.setInt("io.file.buffer.size", 262144);

    long start = System.nanoTime();
    spark.hadoopRDD(conf, TableSnapshotInputFormat.class, ImmutableBytesWritable.class, Result.class)
        .mapToPair(pair -> pack(pair._2()))
        .repartitionAndSortWithinPartitions(new ByFirstDigit(), new Unsigned())
        .flatMapToPair(RekeySnapshot::unpack)
        .saveAsNewAPIHadoopFile(args[2], ImmutableBytesWritable.class, Cell.class, HFileOutputFormat2.class, conf);
    System.out.println((System.nanoTime() - start) / 1e9);
    spark.stop();
    System.exit(0);
  }
}
