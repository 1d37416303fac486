import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.*;
import java.io.*;
import java.nio.*;
import java.util.*;

/**
 * libpparc from a 64-bit Java 17, through JNA. Threads share a Pparc, and each makes a Context.
 *
 * <pre>
 * echo "She ate soup with a spoon" |
 *   java -cp /usr/share/java/jna.jar -Djna.library.path=/usr/local/lib Pparc.java fast.pparc
 * </pre>
 */
public final class Pparc implements AutoCloseable {
  public static final int PP = 1, STACK = 2, TO_OBJECT = 4, TO_PREPOSITION = 8;

  /** Words count from 1, and the head 0 is the root. */
  public record Feature(int dependent, int head, int feature) {}

  static { Native.register("pparc"); }

  // Handles are plain numbers, which JNA passes fastest.
  private static native long pparc_model_open(byte[] path, byte[] error, long errorSize);
  private static native void pparc_model_close(long model);
  private static native long pparc_context_new(long model);
  private static native void pparc_context_free(long context);
  private static native int pparc_features(long context, long words, long n, int flags, long rows, long nRows);
  private static native String pparc_error(long context);
  private static native String pparc_feature_name(int flags, int feature);
  private static native int pparc_feature_count(int flags);

  private long model;

  public Pparc(String path) throws IOException {
    var error = new byte[1024];
    model = pparc_model_open(Native.toByteArray(path, "UTF-8"), error, error.length);
    if (model == 0) throw new IOException(Native.toString(error, "UTF-8"));
  }

  public static int featureCount(int flags) { return pparc_feature_count(flags); }
  public static String featureName(int flags, int feature) { return pparc_feature_name(flags, feature); }

  @Override public synchronized void close() { pparc_model_close(model); model = 0; }

  /** For one thread at a time: {@code pparc.new Context()}. */
  public final class Context implements AutoCloseable {
    private long context, address;
    private ByteBuffer buffer; // the two results, a pointer to each word, and the words

    public Context() {
      synchronized (Pparc.this) { context = pparc_context_new(model); }
      if (context == 0) throw new IllegalStateException("the model is closed, or memory is short");
    }

    public List<Feature> features(String[] words, int flags) {
      int start = 16 + 8 * words.length, size = start;
      for (String word : words) size += 3 * word.length() + 1;
      if (buffer == null || buffer.capacity() < size) {
        buffer = ByteBuffer.allocateDirect(2 * size).order(ByteOrder.nativeOrder());
        address = Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
      }
      buffer.position(start);
      for (int i = 0; i < words.length; i++) {
        buffer.putLong(16 + 8 * i, address + buffer.position());
        buffer.put(words[i].replace('\0', ' ').getBytes(UTF_8)).put((byte) 0);
      }
      if (pparc_features(context, address + 16, words.length, flags, address, address + 8) != 0) {
        throw new IllegalArgumentException(pparc_error(context));
      }
      int count = (int) buffer.getLong(8);
      int[] rows = count == 0 ? new int[0] : new Pointer(buffer.getLong(0)).getIntArray(0, 3 * count);
      var found = new ArrayList<Feature>(count);
      for (int i = 0; i < rows.length; i += 3) found.add(new Feature(rows[i], rows[i + 1], rows[i + 2]));
      return found;
    }

    @Override public void close() { pparc_context_free(context); context = 0; }
  }

  /** Reads a sentence from each line, with spaces between its words, and prints its features. */
  public static void main(String[] arguments) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (var pparc = new Pparc(arguments[0]); var context = pparc.new Context()) {
      for (String line; (line = input.readLine()) != null; System.out.println()) {
        for (var row : context.features(line.split(" "), PP)) {
          System.out.print(row.dependent() + ":" + row.head() + ":" + featureName(PP, row.feature()) + " ");
        }
      }
    }
  }
}
