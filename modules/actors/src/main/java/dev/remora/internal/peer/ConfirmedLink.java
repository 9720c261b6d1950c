package dev.remora.internal.peer;

import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Verb;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A link to an inbox, whose messages are done only when they have been {@link Confirmed}. A link
 * reports its messages in the order in which they arrive, so both ends number them alike.
 */
final class ConfirmedLink extends ForwardingLink {
  private final Confirmed confirmed;

  /** The messages that the transport has delivered and the inbox has not confirmed. */
  private final Deque<Chunk> held = new ArrayDeque<>();

  private final Completions filter = this::onChunk;
  private Completions owner = (_, _, _) -> {};
  private long reported;

  /** What the transport reported of other work as it was closed. */
  private final List<Consumer<Completions>> lastReports = new ArrayList<>();

  private @Nullable String closedBecause;

  ConfirmedLink(Link link, Confirmed confirmed) {
    super(link);
    this.confirmed = confirmed;
  }

  /**
   * Closes the transport's link, which has failed and may report messages as delivered only now.
   * True if some must wait for their confirmation, until which this link hides the failure.
   */
  boolean closeTransport(String why) {
    if (closedBecause == null) {
      closedBecause = why;
      link.close(
          (work, status, touched) -> {
            if (isDelivered(work, status)) {
              held.add(work);
            } else {
              lastReports.add(completions -> completions.onChunk(work, status, touched));
            }
          });
    }
    return !held.isEmpty() && !confirmed.covers(reported + held.size());
  }

  @Override
  public boolean hasRoom() {
    return !awaitsLastConfirmations() && link.hasRoom();
  }

  @Override
  public int progress(Completions completions) {
    owner = completions;
    int count = awaitsLastConfirmations() ? 0 : link.progress(filter);
    return count + reportConfirmed();
  }

  @Override
  public void arm(Runnable wake) {
    if (!held.isEmpty()) {
      confirmed.listen(wake);
    }
    if (!awaitsLastConfirmations()) {
      link.arm(wake);
    }
  }

  @Override
  public @Nullable String failure() {
    return held.isEmpty() ? transportFailure() : null;
  }

  @Override
  public String state() {
    return closedBecause == null ? link.state() : "ERR";
  }

  @Override
  public void close(Completions completions) {
    owner = completions;
    if (closedBecause == null) {
      link.close(filter);
    }
    reportConfirmed();
    while (!held.isEmpty()) {
      completions.onChunk(held.remove(), ChunkStatus.LOST, true);
    }
    lastReports.forEach(report -> report.accept(completions));
    lastReports.clear();
  }

  /** An inbox may close on its last message, whose confirmation then comes after the failure. */
  private boolean awaitsLastConfirmations() {
    return closedBecause != null || (!held.isEmpty() && link.failure() != null);
  }

  private @Nullable String transportFailure() {
    return closedBecause != null ? closedBecause : link.failure();
  }

  private static boolean isDelivered(Chunk work, ChunkStatus status) {
    return status == ChunkStatus.DONE && (work.verb() == Verb.SEND || work.immediate().isPresent());
  }

  private void onChunk(Chunk work, ChunkStatus status, boolean touched) {
    if (isDelivered(work, status)) {
      held.add(work);
      reportConfirmed();
    } else {
      owner.onChunk(work, status, touched);
    }
  }

  private int reportConfirmed() {
    int count = 0;
    for (; !held.isEmpty() && confirmed.covers(reported + 1); count++) {
      reported++;
      owner.onChunk(held.remove(), ChunkStatus.DONE, true);
    }
    return count;
  }
}
