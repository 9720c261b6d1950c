package dev.remora.internal.endpoint.replica;

import dev.remora.internal.endpoint.replica.PeerMessage.Submit;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** This node's requests, which it sends to each leader in turn until one answers. */
final class Requests {

  private static final class Open {
    final Replica.Reply reply;
    Command command;
    @Nullable Long floor;
    int ticks;

    Open(Command command, Replica.Reply reply) {
      this.command = command;
      this.reply = reply;
    }
  }

  private static final int RESEND_TICKS = 4;

  private final Surroundings around;
  private final long patienceTicks;
  private final SequencedMap<Long, Open> open = new LinkedHashMap<>();
  private @Nullable NodeKey leader;
  private long committedWrites;

  Requests(Surroundings around, Duration patience) {
    this.around = around;
    patienceTicks = patience.dividedBy(Replica.TICK);
  }

  void add(long id, Command command, Replica.Reply reply) {
    var request = new Open(command, reply);
    open.put(id, request);
    send(id, request);
  }

  /** This node has left its view, or has yet to hear from the new one's leader. */
  void pause() {
    leader = null;
  }

  void onCommitted(NodeKey present, long writes) {
    committedWrites = writes;
    if (leader == null) {
      leader = present;
      open.forEach(this::send);
    }
  }

  void onAnswer(Answer answer) {
    Open request = open.remove(answer.id());
    if (request != null) {
      request.reply.onAnswer(answer);
    }
  }

  void tick() {
    for (var each : List.copyOf(open.entrySet())) {
      Open request = each.getValue();
      if (++request.ticks == patienceTicks && !(request.command instanceof Command.Cancel)) {
        giveUp(each.getKey(), request);
      } else if (request.ticks % RESEND_TICKS == 0) {
        send(each.getKey(), request);
      }
    }
  }

  /**
   * A write is cancelled, so that it cannot overwrite a newer one long after its client has been
   * told.
   */
  private void giveUp(long id, Open request) {
    boolean isRead = request.command instanceof Command.Read;
    if (isRead) {
      open.remove(id);
    }
    request.command = new Command.Cancel();
    request.reply.onLate(!isRead && request.floor != null);
  }

  private void send(long id, Open request) {
    if (leader != null) {
      request.floor = request.floor == null ? Long.valueOf(committedWrites) : request.floor;
      around.send(leader, new Submit(new Request(id, request.floor, request.command)));
    }
  }
}
