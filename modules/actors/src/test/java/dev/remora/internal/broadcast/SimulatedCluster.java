package dev.remora.internal.broadcast;

import static dev.remora.RdmaInternals.handleOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaEvent;
import dev.remora.RdmaInternals;
import dev.remora.RdmaPublication;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Loan;
import dev.remora.internal.metrics.BroadcastMeters;
import dev.remora.internal.metrics.Meters;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.wire.BroadcastMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;

/**
 * Nodes that run the real {@link Relay} over {@link Links}. Their memory holds one number for each
 * block.
 */
final class SimulatedCluster {
  /** What a node's actor takes for one message that it sends. */
  private static final long SEND_NANOS = 20_000;

  private static final Site.Ticks TICKS = new Site.Ticks(10, 100, 300);

  final Links links = new Links();
  final List<Node> nodes = new ArrayList<>();
  final Set<NodeId> removed = new HashSet<>();
  final Random random;

  /** The share of all messages that is lost. */
  double loss;

  private final double bytesPerNano;
  private final Map<Long, Memory> memories = new HashMap<>();
  private final BroadcastMeters meters =
      new BroadcastMeters(new Meters(null, new Address("pekko", "simulated")));
  private long lastKey;

  SimulatedCluster(int hosts, int megabits, long seed) {
    random = new Random(seed);
    bytesPerNano = megabits / 8000.0;
    IntStream.range(0, hosts).forEach(_ -> addHost());
  }

  Node addHost() {
    return add(links.new Host(bytesPerNano));
  }

  Node add(Links.Host host) {
    var node =
        new Node(host, new NodeId(new Address("pekko", "s", "h", nodes.size()), nodes.size()));
    nodes.add(node);
    return node;
  }

  double nanosForOneTransfer(long bytes) {
    return bytes / bytesPerNano;
  }

  /** Tells the living nodes that one has left the cluster. */
  void remove(Node gone) {
    gone.stopped = true;
    removed.add(gone.id);
    nodes.forEach(node -> node.run(() -> node.relay.onGone(gone.id.incarnation())));
  }

  /** A buffer. Its loans share its blocks. */
  final class Memory {
    final RdmaBuffer buffer;
    final int[] blocks;
    final int blockBytes;
    final List<Loan> loans = new ArrayList<>();
    int stored;
    long fullNanos = -1;

    Memory(Node owner, long size) {
      var shape = Publication.of(owner.id, 0, size);
      blocks = new int[shape.blocks()];
      blockBytes = shape.blockBytes();
      buffer = handle(owner, size);
    }

    Memory filled() {
      Arrays.setAll(blocks, _ -> random.nextInt(1, Integer.MAX_VALUE));
      return this;
    }

    void release() {
      List.copyOf(loans).forEach(it -> it.end().run());
    }

    private RdmaBuffer handle(Node owner, long size) {
      memories.put(++lastKey, this);
      return RdmaInternals.buffer(
          new Handle(owner.id, new GrantRef(0, lastKey, 0, 0, size, false), 0, size));
    }

    private int blockOf(RdmaBuffer range) {
      return (int) (handleOf(range).offset() / blockBytes);
    }
  }

  /** A user's fetch. */
  static final class Fetched {
    Memory memory;
    RdmaResult result;
  }

  final class Node implements Site {
    final Links.Host link;
    final NodeId id;
    final Relay relay = new Relay(this);

    /** A stopped node does nothing, and its connections stay silent. */
    boolean stopped;

    /** What every get from this node fails with, as when it has no window to stage it in. */
    Fault refusal;

    /** The object that receivers get as its id. */
    NodeId sendsAs;

    Duration storeDelay = Duration.ZERO;
    Duration revocationDelay = Duration.ZERO;
    long messages;
    int scratchBlocks;
    int mostScratchBlocks;
    private long sendingUntil;
    private List<Runnable> paused;

    Node(Links.Host link, NodeId id) {
      this.link = link;
      this.id = id;
      sendsAs = id;
    }

    Memory allocate(long size) {
      return new Memory(this, size);
    }

    Publication publish(Memory source) {
      var reply = new CompletableFuture<RdmaPublication>();
      relay.publish(source.buffer, reply);
      links.runUntil(reply::isDone);
      return RdmaInternals.publicationOf(reply.join());
    }

    Fetched fetch(Publication of) {
      var fetched = new Fetched();
      fetched.memory = allocate(of.size());
      relay
          .fetch(
              of,
              result -> {
                assertThat(fetched.result).isNull();
                fetched.result = result;
              })
          .setTarget(fetched.memory.buffer);
      return fetched;
    }

    /** Puts off all that the node does, as a long garbage collection does. */
    void pause(Duration time) {
      paused = new ArrayList<>();
      links.after(
          time.toNanos(),
          () -> {
            List<Runnable> due = paused;
            paused = null;
            due.forEach(this::run);
          });
    }

    private void run(Runnable action) {
      if (paused != null) {
        paused.add(action);
      } else if (!stopped) {
        action.run();
      }
    }

    @Override
    public NodeId self() {
      return id;
    }

    @Override
    public long host() {
      return link.number;
    }

    @Override
    public Ticks ticks() {
      return TICKS;
    }

    @Override
    public BroadcastMeters meters() {
      return meters;
    }

    @Override
    public RandomGenerator random() {
      return random;
    }

    @Override
    public long nanoTime() {
      return links.now();
    }

    @Override
    public void after(Duration delay, Runnable action) {
      links.after(delay.toNanos(), () -> run(action));
    }

    @Override
    public void send(NodeId to, BroadcastMessage message) {
      Node receiver = nodes.get((int) to.incarnation());
      messages++;
      sendingUntil = Math.max(sendingUntil, links.now()) + SEND_NANOS;
      if (receiver.equals(this) || random.nextDouble() >= loss) {
        links.after(
            sendingUntil - links.now() + Links.LATENCY_NANOS,
            () ->
                receiver.run(
                    () -> {
                      receiver.messages++;
                      receiver.relay.onMessage(sendsAs, message);
                    }));
      }
    }

    @Override
    public List<NodeId> members() {
      return nodes.stream()
          .map(it -> it.id)
          .filter(it -> !it.equals(id) && !removed.contains(it))
          .toList();
    }

    @Override
    public TransportException whyGone(NodeId node) {
      return removed.contains(node)
          ? new TransportException(Fault.STALE_HANDLE, node + " has left the cluster")
          : null;
    }

    @Override
    public void publish(RdmaEvent event) {}

    @Override
    public long addressOf(RdmaBuffer own) {
      return (handleOf(own).grant().key() << 40) + handleOf(own).offset();
    }

    @Override
    public void lend(
        RdmaBuffer own,
        boolean isTarget,
        Consumer<Loan> onLoan,
        Consumer<TransportException> onFailure) {
      Memory memory = memories.get(handleOf(own).grant().key());
      RdmaBuffer lent = memory.handle(this, own.size());
      var ended = new CompletableFuture<Done>();
      var loan =
          new Loan(
              lent,
              ended,
              () -> {
                memories.remove(handleOf(lent).grant().key());
                after(
                    revocationDelay,
                    () -> {
                      memory.loans.removeIf(it -> it.buffer().equals(lent));
                      ended.complete(Done.done());
                    });
              });
      memory.loans.add(loan);
      after(Duration.ZERO, () -> onLoan.accept(loan));
    }

    @Override
    public void get(
        RdmaBuffer range, Consumer<Block> onBlock, Consumer<TransportException> onFailure) {
      Node owner = nodes.get((int) handleOf(range).owner().incarnation());
      mostScratchBlocks = Math.max(mostScratchBlocks, ++scratchBlocks);
      boolean near = owner.link.equals(link);
      Runnable arrive =
          () ->
              owner.run(
                  () ->
                      run(
                          () -> {
                            Memory memory = memories.get(handleOf(range).grant().key());
                            if (memory == null) {
                              scratchBlocks--;
                              onFailure.accept(
                                  new TransportException(
                                      Fault.STALE_HANDLE, "it has been released"));
                            } else if (owner.refusal != null) {
                              scratchBlocks--;
                              onFailure.accept(new TransportException(owner.refusal, "refused"));
                            } else {
                              onBlock.accept(
                                  new Got(
                                      this,
                                      memory.blocks[memory.blockOf(range)],
                                      RdmaInternals.completed(
                                          0, range.size(), near ? "shm" : "tcp")));
                            }
                          }));
      links.after(
          Links.LATENCY_NANOS,
          near ? arrive : () -> owner.run(() -> owner.link.send(link, range.size(), arrive)));
    }
  }

  private final class Got implements Site.Block {
    private final Node node;
    private final int content;
    private final RdmaResult.Completed origin;

    Got(Node node, int content, RdmaResult.Completed origin) {
      this.node = node;
      this.content = content;
      this.origin = origin;
    }

    @Override
    public int checksum() {
      return content;
    }

    @Override
    public RdmaResult.Completed origin() {
      return origin;
    }

    @Override
    public void store(RdmaBuffer target, Consumer<RdmaResult> onResult) {
      // A copy at 10 GB/s.
      node.after(
          node.storeDelay.plusNanos(target.size() / 10),
          () -> {
            Memory memory = memories.get(handleOf(target).grant().key());
            memory.blocks[memory.blockOf(target)] = content;
            if (++memory.stored == memory.blocks.length) {
              memory.fullNanos = links.now();
            }
            discard();
            onResult.accept(origin);
          });
    }

    @Override
    public void discard() {
      node.scratchBlocks--;
    }
  }
}
