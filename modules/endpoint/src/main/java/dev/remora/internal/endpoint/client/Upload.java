package dev.remora.internal.endpoint.client;

import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.BeginPut;
import dev.remora.internal.endpoint.Protocol.Commit;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongConsumer;

/** The client's side of a put. */
final class Upload implements Pump {
  private final Window window;
  private long size;
  private List<String> nodes;

  Upload(Client client, String name, long size, int copies) {
    this.size = size;
    nodes = List.of(client.node());
    Visit visit =
        client.visit(
            client.node(),
            replyTo -> new BeginPut(name, size, copies, replyTo),
            client.caller().settings().silenceTimeout());
    window = new Window(client, visit, size);
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public List<String> nodes() {
    return nodes;
  }

  @Override
  public String transport() {
    return window.transport();
  }

  @Override
  public void run(Pieces file, LongConsumer progress) {
    long offset = 0;
    long done = 0;
    for (boolean ended = false; !ended || !window.isEmpty(); ) {
      if (ended || window.isFull()) {
        done += window.finish().byteSize();
        progress.accept(done);
      } else {
        MemorySegment piece =
            window.next(size == Protocol.UNKNOWN_SIZE ? Long.MAX_VALUE : size - offset);
        long length = file.next(piece);
        window.start(offset, length);
        offset += length;
        ended = offset == size || length < piece.byteSize();
      }
    }
    size = offset;
    commit();
  }

  @Override
  public void close() {
    window.close();
  }

  private void commit() {
    try {
      Listed named =
          window.visit.await(window.visit.ask(replyTo -> new Commit(size, replyTo), Listed.class));
      nodes = named.entries().getFirst().nodes().stream().map(NodeKey::address).toList();
    } catch (Problem problem) {
      throw problem.kind() == Problem.Kind.NO_NODE
          ? new Problem(
              problem.kind(),
              problem.getMessage() + "; the name has its old value or all of the new one")
          : problem;
    }
  }
}
