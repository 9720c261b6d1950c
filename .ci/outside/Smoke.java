import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.*;
import dev.remora.streams.RdmaSourceRef;
import dev.remora.streams.RdmaStreamRefs;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

record Note(RdmaBuffer buffer) {}

final boolean hasJackson =
    ConfigFactory.defaultReference().hasPath("pekko.actor.serializers.jackson-cbor");
final Config config =
    ConfigFactory.parseString(
        """
        pekko.actor.provider = cluster
        pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
        pekko.cluster { jmx.enabled = off, gossip-interval = 100ms, leader-actions-interval = 100ms }
        """
            + (hasJackson ? "pekko.actor.serialization-bindings.\"Smoke$Note\" = jackson-cbor" : ""));
final BlockingQueue<Object> received = new LinkedBlockingQueue<>();
final ActorSystem<Object> a = ActorSystem.create(Behaviors.empty(), "smoke", config);
final ActorSystem<Object> b =
    ActorSystem.create(
        Behaviors.receiveMessage(
            message -> {
              received.add(message);
              return Behaviors.same();
            }),
        "smoke",
        config);

/** Uses each of Remora's libraries between two nodes, which mail their handles to each other. */
void main() throws Exception {
  try {
    Cluster.get(a).join(a.address());
    var up = new CompletableFuture<Void>();
    Cluster.get(a).registerOnMemberUp((Runnable) () -> Cluster.get(b).join(a.address()));
    Cluster.get(b).registerOnMemberUp((Runnable) () -> up.complete(null));
    await(up);
    byte[] large = new byte[5_000_000];
    new Random(1).nextBytes(large);
    ByteString bytes = ByteString.fromArray(large);
    Rdma first = Rdma.get(a), second = Rdma.get(b);

    RdmaRegion target = await(first.allocate(large.length));
    RdmaRegion source = await(second.allocate(large.length));
    source.segment().copyFrom(MemorySegment.ofArray(large));
    RdmaBuffer handle = hasJackson ? mail(new Note(target.buffer())).buffer() : mail(target.buffer());
    // The second node has the source, so the first asks it to run the put.
    await(first.put(source.buffer(), handle));
    check("put", target.segment().mismatch(source.segment()) < 0);

    ActorRef<RdmaArrival> receiver = b.narrow();
    RdmaInbox inbox = await(second.openInbox(InboxOptions.defaults(), receiver));
    await(first.run(RdmaOp.send(target.buffer().slice(0, 100), inbox)));
    check("inbox", ((RdmaArrival) next()).bytes().equals(bytes.take(100)));

    RdmaSourceRef ref = mail(Source.single(bytes).runWith(RdmaStreamRefs.sourceRef(), a));
    check("stream", await(ref.getSource().runWith(Sink.seq(), b)).equals(List.of(bytes)));

    RdmaFile file = mail(await(first.offerFile(Files.write(Path.of("sent"), large), Duration.ofMinutes(1))));
    await(second.download(file, Path.of("received")));
    check("file", Files.mismatch(Path.of("sent"), Path.of("received")) < 0);

    // Artery alone would drop it.
    check("remoting", Arrays.equals(mail(large), large));
    IO.println("put, inbox, stream, file and remoting work");
  } finally {
    b.terminate();
    await(b.getWhenTerminated());
    a.terminate();
  }
}

/** Sends a message from the first node to the second, and gives what has arrived. */
@SuppressWarnings("unchecked")
<T> T mail(T message) throws InterruptedException {
  ActorRefResolver.get(a).resolveActorRef(b.address() + "/user").tell(message);
  return (T) next();
}

Object next() throws InterruptedException {
  return Objects.requireNonNull(received.poll(1, TimeUnit.MINUTES), "no message has come");
}

void check(String what, boolean holds) {
  if (!holds) {
    throw new AssertionError(what + " gave other bytes");
  }
}

<T> T await(CompletionStage<T> stage) throws Exception {
  return stage.toCompletableFuture().get(1, TimeUnit.MINUTES);
}
