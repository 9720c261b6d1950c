package dev.remora.remoting;

import org.junit.jupiter.api.Tag;

/** The basic cases, over a verbs device. */
@Tag("verbs")
class VerbsTest extends BasicContract {
  VerbsTest() {
    super("verbs");
  }
}
