package dev.remora.internal.verbs;

import org.junit.jupiter.api.Tag;

@Tag("verbs")
class VerbsChannelTest extends ChannelContract {
  @Override
  protected TestSettings settings() {
    return new TestSettings();
  }
}
