package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_LOC_PROT_ERR;
import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An inlet while it has senders: their queue pairs, and the shared receive queue that it keeps
 * stocked for them. Closing it is the one sure way to get all receives back from the NIC.
 */
final class Reception {
  private final Nic nic;
  private final ReceiveQueue receives;
  private final ReceiveQueue.Claim claim;
  private final CompletionQueue completions;
  private final SharedReceiveQueue shared;
  private final Ration ration;
  private final Alarm alarm;
  private final Consumer<String> onFailure;
  private final InletEnds ends = new InletEnds();
  private final Loopback loopback;
  private @Nullable String loopbackFailure;
  private @Nullable Recall recall;
  private boolean inLine;

  /** {@code onFailure} hears, on any thread, why the inbox cannot go on. */
  Reception(
      Nic nic,
      ReceiveQueue receives,
      CompletionQueue completions,
      Alarm alarm,
      Consumer<String> onFailure) {
    this.nic = nic;
    this.receives = receives;
    this.completions = completions;
    this.alarm = alarm;
    this.onFailure = onFailure;
    try (var undo = new Undo()) {
      shared =
          undo.add(
              new SharedReceiveQueue(nic, completions, nic.receiveDepth(), receives.maxBytes()));
      // Made now, because it is first needed on a polling thread, which must not wait for that.
      loopback = undo.keepFor(new Loopback(nic, shared));
    }
    ration =
        new Ration(
            nic.receiveDepth(), nic.settings().minRnrTimer(), System::nanoTime, alarm::ringBy);
    claim = receives.claimAhead(alarm);
    nic.events()
        .listen(
            shared.address(),
            event -> onFailure.accept("its shared receive queue failed: " + event.text()));
  }

  SharedReceiveQueue shared() {
    return shared;
  }

  int senders() {
    return ends.size();
  }

  /** Why receives cannot be taken back one by one, or null. */
  @Nullable String loopbackFailure() {
    return loopbackFailure;
  }

  void add(InletEnd end) {
    ends.add(end);
    ration.onNewSender();
    restock();
  }

  /** Delivers what the end has taken, and destroys it; false if that has to wait. */
  boolean tryRemove(InletEnd end) {
    end.halt();
    if (!end.isFlushed()) {
      return false;
    }
    drain();
    end.destroy();
    ends.remove(end);
    if (nic.provider().dropsFlushedReceive() && recall == null) {
      recall = new Recall(alarm);
      claim.cancel();
    }
    return true;
  }

  int progress() {
    int count = poll() + restock();
    boolean busy = loopback.isBusy();
    if (recall != null) {
      count += advance(recall, busy);
    } else if (!busy
        && shared.size() > 0
        && receives.isShort()
        && ration.mustYield(shared.size())) {
      reclaim();
      count++;
    }
    return count;
  }

  /** Tells each sender that its end is about to go, which it would learn only from a timeout. */
  void warnSenders(String why) {
    ends.all().forEach(end -> end.tellOfBreak(why));
  }

  /** Delivers what has come, destroys the ends, and gives all other receives back. */
  void close() {
    claim.cancel();
    List<InletEnd> left = ends.all();
    left.forEach(InletEnd::halt);
    drain();
    left.forEach(InletEnd::destroy);
    loopback.queuePair().halt();
    loopback.queuePair().close();
    // Some providers leave a destroyed queue pair's completions, and the next reception must not
    // get them.
    drain();
    nic.events().forget(shared.address());
    shared.close();
    shared.removeAll().reversed().forEach(receives::giveBack);
    if (recall != null) {
      recall.end(receives);
    }
  }

  private int advance(Recall running, boolean loopbackBusy) {
    if (shared.size() == 0) {
      recall = null;
      running.end(receives);
    } else if (!loopbackBusy) {
      running.onAsked();
      reclaim();
    } else if (running.isOverdue()) {
      loopbackFailure = "the NIC has lost the receive of a message that was cut short";
    } else {
      return 0;
    }
    return 1;
  }

  /** Ends, as no receive is posted meanwhile. */
  private void drain() {
    while (poll() > 0) {}
  }

  private int poll() {
    int count = completions.poll();
    if (count < 0) {
      onFailure.accept("ibv_poll_cq failed with " + count);
      return 0;
    }
    for (int i = 0; i < count; i++) {
      if (completions.queuePair(i) == loopback.queuePair().number()) {
        onLoopback(i);
      } else {
        onReceive(i);
      }
    }
    return count;
  }

  private void onReceive(int index) {
    long id = completions.requestId(index);
    Receive receive = shared.remove(id);
    InletEnd end = ends.find(completions.queuePair(index));
    int status = completions.status(index);
    if (status == IBV_WC_LOC_PROT_ERR) {
      onFailure.accept("the NIC cannot write to a posted buffer: " + completions.describe(index));
    }
    if (status != IBV_WC_SUCCESS || end == null) {
      receives.giveBack(receive);
    } else if (!shared.tryFinish(id, receive, completions.receivedBytes(index))) {
      onFailure.accept(ReceiveQueue.CLOSED_MEMORY);
      receives.giveBack(receive);
    } else {
      ration.onArrival();
      end.arrivals()
          .onArrival(receive, completions.receivedBytes(index), completions.immediate(index));
    }
  }

  private void onLoopback(int index) {
    loopback.onCompletion();
    if (completions.status(index) != IBV_WC_SUCCESS) {
      loopbackFailure = completions.describe(index);
    }
    if (completions.requestId(index) != Loopback.SEND_ID) {
      Receive receive = shared.remove(completions.requestId(index));
      if (recall != null) {
        recall.onReturned(receive);
      } else {
        ration.onYielded(shared.size());
        receives.handBack(receive);
      }
    }
  }

  private int restock() {
    if (recall != null) {
      return 0;
    }
    int count = 0;
    for (int limit = ration.limit(); shared.size() < limit; count++) {
      Receive receive = claim.take();
      inLine = receive == null;
      if (receive == null || !tryPost(receive)) {
        return count;
      }
    }
    if (inLine) {
      // A receive that was set aside for the NIC would be of use to nobody.
      inLine = false;
      claim.cancel();
    }
    return count;
  }

  private boolean tryPost(Receive receive) {
    int error = shared.post(receive);
    if (error != 0) {
      receives.giveBack(receive);
      onFailure.accept(Calls.describe("ibv_post_srq_recv", error));
    } else if (shared.size() == 1) {
      ration.onFirstHeld();
    }
    return error == 0;
  }

  private void reclaim() {
    try {

      loopback.send();
    } catch (TransportException e) {
      loopbackFailure = e.getMessage();
    }
  }
}
