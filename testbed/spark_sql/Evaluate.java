import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * What Spark SQL makes of expressions in ANSI mode: Evaluate INPUTS EXPRESSIONS RESULTS.
 *
 * <p>INPUTS has a line of column names, then rows of strings in hexadecimal or NULL, all separated
 * by commas. RESULTS gets a line for each line of EXPRESSIONS: "refused", or the type and then for
 * each row NULL, "failed", or the value in hexadecimal. A query would stop at its first failed row,
 * so Spark's expression is called for each row instead.
 */
public final class Evaluate {
  private static final HexFormat HEX = HexFormat.of();

  public static void main(String[] arguments) throws Exception {
    List<String> lines = Files.readAllLines(Path.of(arguments[0]));
    StructType schema = new StructType();
    for (String name : lines.get(0).split(",")) schema = schema.add(name, DataTypes.StringType);
    List<InternalRow> rows = lines.stream().skip(1).map(Evaluate::parseRow).toList();

    try (SparkSession spark =
            SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", false)
                .config("spark.sql.ansi.enabled", true)
                .getOrCreate();
        PrintWriter out = new PrintWriter(arguments[2], StandardCharsets.UTF_8)) {
      registerHBaseFunctions(spark);
      spark.createDataFrame(List.of(), schema).createOrReplaceTempView("inputs");
      for (String text : Files.readAllLines(Path.of(arguments[1]))) {
        out.println(judge(spark, text, rows));
      }
    }
  }

  private static InternalRow parseRow(String line) {
    return new GenericInternalRow(
        Arrays.stream(line.split(",", -1))
            .map(field -> field.equals("NULL") ? null : UTF8String.fromBytes(HEX.parseHex(field)))
            .toArray());
  }

  private static String judge(SparkSession spark, String text, List<InternalRow> rows) {
    Expression expression;
    try {
      var plan = spark.sql("SELECT " + text + " AS result FROM inputs").queryExecution().analyzed();
      Project project = (Project) ReplaceExpressions.apply(plan);
      expression =
          BindReferences.bindReference(
              (Expression) project.projectList().head(),
              package$.MODULE$.AttributeSeq(project.child().output()),
              false);
    } catch (Exception refusal) {
      return "refused";
    }
    List<String> results = new ArrayList<>(List.of(expression.dataType().sql()));
    for (InternalRow row : rows) {
      try {
        results.add(show(expression.eval(row)));
      } catch (Exception failure) {
        results.add("failed");
      }
    }
    return String.join(",", results);
  }

  private static String show(Object value) {
    if (value == null) return "NULL";
    if (value instanceof byte[] bytes) return HEX.formatHex(bytes);
    if (value instanceof UTF8String text) return HEX.formatHex(text.getBytes());
    return HEX.formatHex(Bytes.toBytes(value.toString()));
  }

  /** The functions that hbulk adds, by the Java that they stand for. */
  private static void registerHBaseFunctions(SparkSession spark) {
    DataType binary = DataTypes.BinaryType;
    DataType integer = DataTypes.IntegerType;
    register(spark, "int16", binary, n -> Bytes.toBytes(Short.parseShort(n.toString())));
    register(spark, "int32", binary, n -> Bytes.toBytes(Integer.parseInt(n.toString())));
    register(spark, "int64", binary, n -> Bytes.toBytes(Long.parseLong(n.toString())));
    register(spark, "from_int16", integer, b -> (int) Bytes.toShort(sized(b, 2)));
    register(spark, "from_int32", integer, b -> Bytes.toInt(sized(b, 4)));
    register(spark, "from_int64", DataTypes.LongType, b -> Bytes.toLong(sized(b, 8)));
    register(
        spark, "java_hash", integer, v -> v instanceof byte[] b ? Bytes.hashCode(b) : v.hashCode());
    UDF2<byte[], Integer, byte[]> salt =
        (b, buckets) -> b == null ? null : new byte[] {(byte) Math.abs(Bytes.hashCode(b) % buckets)};
    spark.udf().register("salt", salt, binary);
  }

  private static void register(
      SparkSession spark, String name, DataType type, Function<Object, Object> function) {
    UDF1<Object, Object> nullSafe = value -> value == null ? null : function.apply(value);
    spark.udf().register(name, nullSafe, type);
  }

  private static byte[] sized(Object value, int size) {
    byte[] bytes = (byte[]) value;
    if (bytes.length != size) throw new IllegalArgumentException("wrong size");
    return bytes;
  }
}
