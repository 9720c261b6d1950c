package dev.remora.remoting;

/** What {@link TestSerializer} writes. */
public sealed interface TestMessage
    permits Numbered, TestMessage.Gated, TestMessage.Unwritable, TestMessage.Unreadable {
  /** Its deserializer waits until the {@link Gate} of that number is open. */
  record Gated(long gate, int size) implements TestMessage {}

  /** Its serializer throws. */
  record Unwritable() implements TestMessage {}

  /** Its deserializer throws. */
  record Unreadable(int size) implements TestMessage {}
}
