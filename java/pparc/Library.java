package pparc;

import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** The functions of pparc.h. Addresses are plain numbers, which JNA passes fastest. */
final class Library {
  static {
    if (Native.POINTER_SIZE != Long.BYTES) throw new UnsatisfiedLinkError("pparc needs a 64-bit Java");
    Native.register("pparc");
  }

  private Library() {}

  static native long pparc_version();

  static native long pparc_model_open(byte[] path, byte[] error, long errorSize);
  static native long pparc_model_from_memory(byte[] bytes, long size, byte[] error, long errorSize);
  static native void pparc_model_close(long model);
  static native long pparc_model_kernels(long model);
  static native int pparc_model_language_count(long model);
  static native long pparc_model_language(long model, int number);

  static native long pparc_context_new(long model);
  static native void pparc_context_free(long context);
  static native long pparc_error(long context);
  static native int pparc_context_set_language(long context, byte[] code);

  static native int pparc_feature_count(int flags);
  static native long pparc_feature_name(int flags, int feature);
  static native int pparc_features(long context, long words, long n, int flags, long rows, long nRows);
  static native int pparc_arcs(long context, long words, long n, int flags, long arcs, long nArcs);
  static native int pparc_parse(long context, long words, long n, long tree);
  static native int pparc_analyse(long context, long words, long n, long tree, long morphology);

  static native int pparc_attach(long context, byte[] text, long size, long pps, long nPps);
  static native int pparc_attach_with_details(
      long context, byte[] text, long size, long pps, long details, long nPps);

  /** The C string at an address, or null for NULL. */
  static String string(long address) {
    return address == 0 ? null : new Pointer(address).getString(0, "UTF-8");
  }
}
