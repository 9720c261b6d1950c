package dev.remora.internal.streams;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.jspecify.annotations.Nullable;

/**
 * The messages between the two ends. Their dead letters are not logged, because a heartbeat may
 * outlive its receiver. The class names are serializer manifests.
 */
@JsonIgnoreProperties(ignoreUnknown = true)
sealed interface Signal extends DeadLetterSuppression {
  /**
   * The sender's position.
   *
   * @param ring the sender's ring, once allocated and until the receiver has fetched from it
   * @param last nothing follows this position
   * @param failure why nothing follows, unless the stream is complete
   */
  record Written(long position, @Nullable RdmaBuffer ring, boolean last, @Nullable String failure)
      implements Signal {}

  /** The receiver's position. The sender may overwrite all before it. */
  record Fetched(long position) implements Signal {}

  /** Asks for positions to come to this inbox; see {@link Shortcut}. */
  record Listening(RdmaInbox inbox) implements Signal {}

  /** This end takes no further part. Without a failure: the receiver has all that it wants. */
  record Stop(@Nullable String failure) implements Signal {}

  /** A failure as text, cut so that it fits any frame of remoting. */
  static String describe(Throwable failure) {
    String text = failure.toString();
    return text.substring(0, Math.min(text.length(), 2000));
  }
}
