package dev.remora.internal.verbs;

import org.junit.jupiter.api.Tag;

@Tag("verbs")
class SharedQueueTest extends SharedQueueContract {
  @Override
  protected TestSettings settings() {
    return new TestSettings();
  }
}
