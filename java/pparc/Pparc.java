package pparc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static pparc.Library.*;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A model of libpparc, from a 64-bit Java 17. pparc.h describes each call and each field.
 *
 * <p>Threads share a Pparc, and each makes a Context. Words count from 1, and the head 0 is the root.
 *
 * <pre>
 * try (var model = new Pparc(path); var context = model.new Context()) {
 *   for (var row : context.features(words, Pparc.PP)) System.out.println(row);
 * }
 * </pre>
 */
public final class Pparc implements AutoCloseable {
  public static final int PP = 1, STACK = 2, TO_OBJECT = 4, TO_PREPOSITION = 8;

  public record Feature(int dependent, int head, int feature) {}

  public record Arc(int dependent, int head, float probability) {}

  public record Word(int head, String relation, String tag, String fineTag) {}

  public record AnalysedWord(Word word, String lemma, String features) {}

  /** In the indices of the Java string, as {@code substring} takes them. A missing word's is empty. */
  public record Span(int start, int end) {}

  /** {@code negated} and {@code passive} are null if the head is no predicate. */
  public record Phrase(
      Span head, Span preposition, Span object, Span phrase, String relation, float probability,
      float ppProbability, Span subject, Span directObject, Boolean negated, Boolean passive) {}

  public record DetailedPhrase(
      Phrase phrase, String role, String supersense, float roleProbability, String headLemma,
      String objectLemma, Span marker, Span subjectPhrase, Span directObjectPhrase) {}

  private static final int ERROR_SIZE = 1024;
  private long model;

  public Pparc(String path) throws IOException {
    var error = new byte[ERROR_SIZE];
    model = opened(pparc_model_open(Native.toByteArray(path, "UTF-8"), error, ERROR_SIZE), error);
  }

  /** From the bytes of a model's file, such as a resource of your own jar. */
  public Pparc(byte[] bytes) throws IOException {
    var error = new byte[ERROR_SIZE];
    model = opened(pparc_model_from_memory(bytes, bytes.length, error, ERROR_SIZE), error);
  }

  public static String version() { return string(pparc_version()); }

  public static int featureCount(int flags) { return pparc_feature_count(flags); }

  /** Null if there is no such feature. */
  public static String featureName(int flags, int feature) {
    return string(pparc_feature_name(flags, feature));
  }

  public synchronized String kernels() { return string(pparc_model_kernels(model)); }

  public synchronized List<String> languages() {
    var numbers = IntStream.range(0, pparc_model_language_count(model));
    return numbers.mapToObj(number -> string(pparc_model_language(model, number))).toList();
  }

  /** Its contexts stay usable. */
  @Override public synchronized void close() {
    pparc_model_close(model);
    model = 0;
  }

  private static long opened(long model, byte[] error) throws IOException {
    if (model == 0) throw new IOException(Native.toString(error, "UTF-8"));
    return model;
  }

  /**
   * For one thread at a time. A call throws IllegalArgumentException for bad input, and
   * UnsupportedOperationException for what the model cannot do.
   */
  public final class Context implements AutoCloseable {
    // The buffer has places for three results, then a pointer to each word, and then the words.
    private static final int FIRST = 0, SECOND = 8, COUNT = 16, WORDS = 24;
    // The sizes of the structs in pparc.h.
    private static final int ROW = 12, WORD = 32, MORPHOLOGY = 16, PHRASE = 120, DETAILS = 88;

    private long context, address;
    private ByteBuffer buffer;

    public Context() {
      synchronized (Pparc.this) { context = pparc_context_new(model); }
      if (context == 0) throw new IllegalStateException("the model is closed, or memory is short");
      put(new String[0]);
    }

    /** A code such as "de", or null to leave the language open. */
    public void setLanguage(String code) {
      check(pparc_context_set_language(context, code == null ? null : Native.toByteArray(code, "UTF-8")));
    }

    public List<Feature> features(String[] words, int flags) {
      put(words);
      check(pparc_features(context, address + WORDS, words.length, flags, address, address + COUNT));
      return Struct.array(result(FIRST), result(COUNT), ROW,
          row -> new Feature(row.nextInt(), row.nextInt(), row.nextInt()));
    }

    public List<Arc> arcs(String[] words, int flags) {
      put(words);
      check(pparc_arcs(context, address + WORDS, words.length, flags, address, address + COUNT));
      return Struct.array(result(FIRST), result(COUNT), ROW,
          row -> new Arc(row.nextInt(), row.nextInt(), row.nextFloat()));
    }

    public List<Word> parse(String[] words) {
      put(words);
      check(pparc_parse(context, address + WORDS, words.length, address));
      return tree(words.length);
    }

    public List<AnalysedWord> analyse(String[] words) {
      put(words);
      check(pparc_analyse(context, address + WORDS, words.length, address, address + SECOND));
      var tree = tree(words.length).iterator();
      return Struct.array(result(SECOND), words.length, MORPHOLOGY,
          row -> new AnalysedWord(tree.next(), row.nextString(), row.nextString()));
    }

    public List<Phrase> attach(String text) {
      var encoded = new EncodedText(text);
      check(pparc_attach(context, encoded.bytes, encoded.bytes.length, address, address + COUNT));
      return phrases(encoded);
    }

    public List<DetailedPhrase> attachWithDetails(String text) {
      var encoded = new EncodedText(text);
      check(pparc_attach_with_details(
          context, encoded.bytes, encoded.bytes.length, address, address + SECOND, address + COUNT));
      var phrases = phrases(encoded).iterator();
      return Struct.array(result(SECOND), result(COUNT), DETAILS, row -> new DetailedPhrase(
          phrases.next(), row.nextString(), row.nextString(), row.nextFloat(), row.nextString(),
          row.nextString(), encoded.span(row), encoded.span(row), encoded.span(row)));
    }

    @Override public void close() {
      pparc_context_free(context);
      context = 0;
    }

    private void put(String[] words) {
      int start = WORDS + Long.BYTES * words.length, size = start;
      for (String word : words) size += 3 * word.length() + 1;
      if (buffer == null || buffer.capacity() < size) {
        buffer = ByteBuffer.allocateDirect(2 * size).order(ByteOrder.nativeOrder());
        address = Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
      }
      buffer.position(start);
      for (int i = 0; i < words.length; i++) {
        buffer.putLong(WORDS + Long.BYTES * i, address + buffer.position());
        buffer.put(words[i].replace('\0', ' ').getBytes(UTF_8)).put((byte) 0);
      }
    }

    private long result(int place) { return buffer.getLong(place); }

    private List<Word> tree(int size) {
      return Struct.array(result(FIRST), size, WORD,
          row -> new Word(row.nextInt(), row.nextString(), row.nextString(), row.nextString()));
    }

    private List<Phrase> phrases(EncodedText text) {
      return Struct.array(result(FIRST), result(COUNT), PHRASE, row -> new Phrase(
          text.span(row), text.span(row), text.span(row), text.span(row), row.nextString(),
          row.nextFloat(), row.nextFloat(), text.span(row), text.span(row),
          yesOrNo(row.nextInt()), yesOrNo(row.nextInt())));
    }

    private static Boolean yesOrNo(int answer) { return answer < 0 ? null : answer > 0; }

    private void check(int status) {
      if (status == 0) return;
      if (context == 0) throw new IllegalStateException("the context is closed");
      String message = string(pparc_error(context));
      switch (status) {
        case 1 -> throw new IllegalArgumentException(message);
        case 2 -> throw new UnsupportedOperationException(message);
        case 3 -> throw new OutOfMemoryError(message);
        default -> throw new IllegalStateException(message);
      }
    }
  }
}
