package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u64;

/** A resource limit of the process. All ones is no limit. */
public final class Rlimit {
  public static final Struct TYPE = Struct.of("struct rlimit", u64("rlim_cur"), u64("rlim_max"));

  public static final Field.U64 RLIM_CUR = TYPE.u64("rlim_cur");

  private Rlimit() {}
}
