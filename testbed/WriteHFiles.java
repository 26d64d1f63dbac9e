import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.ChecksumType;

/**
 * Has HBase write awkward cells in many layouts, each to DIR/LAYOUT/cf/file.
 *
 * <p>Usage: WriteHFiles DIR LAYOUT.. A layout is CODEC-ENCODING-BLOOM-CHECKSUM, and then any of
 * -tags, -dictionary (compressed tags), -ids (sequence ids), -huge (a cell of several chunks) and
 * -stream (HBase's ZSTD codec, not Hadoop's). The cells depend only on the encoding and on -huge.
 */
public final class WriteHFiles {
  private static final byte[] FAMILY = "cf".getBytes(StandardCharsets.US_ASCII);
  private static final byte[] LETTERS = {0, 'a', '\\', '\t', (byte) 0x80, (byte) 0xFF};
  private static final long[] TIMESTAMPS = {0, 255, 256, 1700000000000L, 1700000000001L, Long.MAX_VALUE - 1};
  private static final KeyValue.Type[] MARKERS = {KeyValue.Type.Delete, KeyValue.Type.DeleteColumn,
      KeyValue.Type.DeleteFamily, KeyValue.Type.DeleteFamilyVersion};

  public static void main(String[] args) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    // Small, so that even these files have deep indexes and blooms of several chunks.
    conf.setInt("hfile.index.block.max.size", 256);
    conf.setInt("hfile.index.block.min.entries", 4);
    conf.setInt("io.storefile.bloom.block.size", 64);
    conf.setInt("RowPrefixBloomFilter.prefix_length", 3);
    conf.set(Compression.LZO_CODEC_CLASS_KEY, "org.apache.hadoop.hbase.io.compress.aircompressor.LzoCodec");
    Compression.Algorithm.LZO.reload(conf);
    for (int i = 1; i < args.length; i++) {
      write(conf, new Path(args[0], args[i] + "/cf/file"), args[i]);
    }
  }

  private static void write(Configuration conf, Path path, String layout) throws Exception {
    List<String> words = List.of(layout.split("-"));
    conf.set(Compression.ZSTD_CODEC_CLASS_KEY, words.contains("stream")
        ? "org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec" : Compression.ZSTD_CODEC_CLASS_DEFAULT);
    Compression.Algorithm.ZSTD.reload(conf);
    FileSystem fs = path.getFileSystem(conf);
    HFileContextBuilder context = new HFileContextBuilder()
        .withCompression(Compression.Algorithm.valueOf(words.get(0)))
        .withDataBlockEncoding(DataBlockEncoding.valueOf(words.get(1)))
        .withChecksumType(ChecksumType.valueOf(words.get(3)))
        .withIncludesTags(words.contains("tags"))
        .withCompressTags(words.contains("dictionary"))
        .withIncludesMvcc(words.contains("ids"))
        .withBlockSize(words.contains("dictionary") ? 32768 : 2048);
    StoreFileWriter writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, fs)
        .withFilePath(path).withFileContext(context.build())
        .withBloomType(BloomType.valueOf(words.get(2))).build();
    for (KeyValue cell : cells(new Random(words.get(1).hashCode()), words.contains("huge"))) writer.append(cell);
    writer.appendMetadata(7, false);
    writer.close();
  }

  private static byte[] bytes(Random random, int... sizes) {
    byte[] bytes = new byte[sizes[random.nextInt(sizes.length)]];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = i + 3 < bytes.length ? (byte) 'p' : LETTERS[random.nextInt(LETTERS.length)];
    }
    return bytes;
  }

  private static List<KeyValue> cells(Random random, boolean huge) {
    List<KeyValue> cells = new ArrayList<>();
    byte[] row = null;
    byte[] value = {};
    for (int i = 0; i < 1000; i++) {
      if (i == 0 || random.nextInt(4) == 0) row = bytes(random, 1, 2, 3, 20, 20, 255, 256);
      if (random.nextInt(3) > 0) value = bytes(random, 0, 1, 15, 16, 17, 130);
      // More kinds than the dictionary holds, and of many sizes: a wrong entry derails a reader.
      List<Tag> tags = new ArrayList<>();
      for (int left = random.nextInt(4); left > 0; left--) {
        tags.add(new ArrayBackedTag((byte) (64 + random.nextInt(10)), new byte[random.nextInt(20)]));
      }
      KeyValue cell = new KeyValue(row, FAMILY, bytes(random, 0, 1, 2, 9, 130),
          TIMESTAMPS[random.nextInt(TIMESTAMPS.length)],
          random.nextInt(8) > 0 ? KeyValue.Type.Put : MARKERS[random.nextInt(MARKERS.length)],
          huge && i == 500 ? bytes(random, 600_000) : value, tags);
      cell.setSequenceId(random.nextLong() >>> 1 + random.nextInt(63));
      cells.add(cell);
    }
    cells.sort(CellComparator.getInstance());
    return cells;
  }
}
