package dev.remora.internal.model;

/**
 * The version that serialized values carry. A field that older readers may ignore does not change
 * it.
 */
public final class FormatVersion {
  public static final int CURRENT = 1;

  private FormatVersion() {}

  public static void check(String what, int version) {
    if (version != CURRENT) {
      throw new IllegalArgumentException(
          "this %s has format version %d, but this Remora reads only version %d; it is damaged, or it comes from a newer Remora and this node needs an upgrade"
              .formatted(what, version, CURRENT));
    }
  }
}
