package pparc;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A string in UTF-8, which turns the library's offsets in bytes into the string's own indices. */
final class EncodedText {
  final byte[] bytes;
  private final int[] indices;

  EncodedText(String text) {
    bytes = text.getBytes(UTF_8);
    indices = new int[bytes.length + 1];
    for (int i = 0; i < bytes.length; i++) {
      boolean continuesCharacter = (bytes[i] & 0xc0) == 0x80;
      boolean startsSurrogatePair = (bytes[i] & 0xf8) == 0xf0;
      indices[i + 1] = indices[i] + (continuesCharacter ? 0 : startsSurrogatePair ? 2 : 1);
    }
  }

  /** Reads a pparc_span. */
  Pparc.Span span(Struct fields) {
    return new Pparc.Span(indices[(int) fields.nextLong()], indices[(int) fields.nextLong()]);
  }
}
