package pparc;

import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Reads the fields of C structs one after another, and passes over the padding between them. */
final class Struct {
  private final ByteBuffer bytes;

  private Struct(ByteBuffer bytes) { this.bytes = bytes; }

  /** What {@code read} makes of each struct in an array. It must read all of a struct's fields. */
  static <T> List<T> array(long address, long count, int size, Function<Struct, T> read) {
    var items = new ArrayList<T>((int) count);
    if (count == 0) return items;
    byte[] copy = new Pointer(address).getByteArray(0, Math.toIntExact(count * size));
    var fields = new Struct(ByteBuffer.wrap(copy).order(ByteOrder.nativeOrder()));
    while (items.size() < count) items.add(read.apply(fields));
    return items;
  }

  int nextInt() { return bytes.getInt(); }

  float nextFloat() { return bytes.getFloat(); }

  long nextLong() { return bytes.position((bytes.position() + 7) / 8 * 8).getLong(); }

  String nextString() { return Library.string(nextLong()); }
}
