package dev.remora.internal.endpoint.replica;

import dev.remora.internal.endpoint.replica.PeerMessage.Append;
import dev.remora.internal.endpoint.replica.PeerMessage.Appended;
import dev.remora.internal.endpoint.replica.PeerMessage.Install;
import dev.remora.internal.endpoint.replica.PeerMessage.Installed;

/** A node's table, and its part in the rounds of a leader. */
final class Follower {
  private final Surroundings around;
  private final Runnable onCommitted;

  private Table table = new Table();

  /** The number of the last view whose table it has taken. */
  private long installed;

  /** The leader's table while its parts come. The old one stays, in case this node must lead. */
  private Table incoming = new Table();

  private int nextPart;
  private long round;

  Follower(Surroundings around, Runnable onCommitted) {
    this.around = around;
    this.onCommitted = onCommitted;
  }

  Table table() {
    return table;
  }

  long installed() {
    return installed;
  }

  void onNewView(View view) {
    incoming = new Table();
    nextPart = 0;
    round = 0;
    if (view.leader().equals(around.self())) {
      installed = view.number();
    }
  }

  void onInstall(NodeKey leader, Install part) {
    if (part.part() == nextPart) {
      nextPart++;
      incoming.add(part);
      if (part.last()) {
        table = incoming;
        installed = part.view();
      }
    }
    around.send(leader, new Installed(part.view(), part.part()));
  }

  void onAppend(NodeKey leader, Append append) {
    if (append.round() == round + 1) {
      round++;
      onCommitted.run();
      append.writes().forEach(table::apply);
    }
    around.send(leader, new Appended(append.view(), append.round()));
  }
}
