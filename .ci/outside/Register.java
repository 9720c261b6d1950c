import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import dev.remora.RdmaRegion;
import org.apache.pekko.actor.ActorSystem;

/** Registers a program's own memory, which takes native calls that allocated memory does not. */
void main() throws Exception {
  var config =
      ConfigFactory.parseString(
          """
          pekko.actor.provider = cluster
          pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }\
          """);
  ActorSystem a = ActorSystem.create("register", config),
      b = ActorSystem.create("register", config);
  try {
    RdmaRegion theirs;
    String received;
    try (Arena arena = Arena.ofShared()) {
      theirs = await(Rdma.get(b).register(arena.allocate(64)));
      RdmaRegion mine = await(Rdma.get(a).register(arena.allocateFrom("registered")));
      await(Rdma.get(a).put(mine.buffer(), theirs.buffer()));
      received = theirs.segment().getString(0);
    }
    await(theirs.whenReleased());
    IO.println(received + ", and released with its arena");
  } finally {
    a.terminate();
    b.terminate();
  }
}

<T> T await(CompletionStage<T> stage) throws Exception {
  return stage.toCompletableFuture().get(1, TimeUnit.MINUTES);
}
