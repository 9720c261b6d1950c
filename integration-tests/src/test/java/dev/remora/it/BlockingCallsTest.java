package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.failure;
import static dev.remora.Results.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.it.Nodes.Member;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a NIC, all calls but those of the data path wait for the kernel and the NIC's firmware. */
class BlockingCallsTest {
  private static final Set<String> DATA_PATH =
      Set.of(
          "transport",
          "chunkBytes",
          "abilities",
          "hasRoom",
          "post",
          "progress",
          "arm",
          "direct",
          "maxFrameBytes",
          "claim",
          "sendBuffer",
          "commit",
          "flush",
          "failure",
          "wasRefused",
          "equals",
          "hashCode");

  private final Set<String> calls = ConcurrentHashMap.newKeySet();
  private final Set<String> onPollingThreads = ConcurrentHashMap.newKeySet();

  private final class Watching extends Faults {
    @Override
    public Availability device(String transport, Supplier<Availability> real) {
      Availability found = super.device(transport, real);
      return found instanceof Availability.Available(Device device)
          ? new Availability.Available(watch(Device.class, device))
          : found;
    }
  }

  private <T> T watch(Class<T> type, T target) {
    return Spy.on(
        type,
        target,
        (method, _, call) -> {
          String name = type.getSimpleName() + "." + method;
          if (!DATA_PATH.contains(method)
              && Thread.currentThread().getName().contains("remora.dispatcher")) {
            onPollingThreads.add(name);
          }
          calls.add(name);
          return switch (call.call()) {
            case AcceptedChannel it ->
                new AcceptedChannel(watch(Channel.class, it.channel()), it.answer());
            case PassiveEnd it -> watch(PassiveEnd.class, it);
            case PendingLink it -> watch(PendingLink.class, it);
            case Pending<?> it -> watch(Pending.class, it);
            case CompletionStage<?> it ->
                it.thenApply(
                    made ->
                        made instanceof Link link
                            ? watch(Link.class, link)
                            : watch(Channel.class, (Channel) made));
            case Object other -> other;
            case null -> null;
          };
        });
  }

  private void awaitCall(String name) {
    await().atMost(PATIENCE).pollInterval(Duration.ofMillis(5)).until(() -> calls.remove(name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void connectionsOpenAndCloseOffThePollingThreads(String transport) {
    try (Nodes nodes = new Nodes(transport)) {
      Member a = nodes.start("", new Watching());
      Member b = nodes.start("", new Watching());
      RdmaInbox inbox =
          get(
              b.rdma()
                  .openInbox(
                      InboxOptions.defaults().withSlots(1),
                      b.kit().<RdmaArrival>createTestProbe().ref()));

      get(a.rdma().run(RdmaOp.signal(inbox, 1)));
      awaitCall("Device.acceptChannel");

      failure(
          a.rdma().run(RdmaOp.signal(inbox, 2).withTimeout(Duration.ofMillis(100))),
          Reason.TIMEOUT);
      get(b.rdma().closeInbox(inbox));
      get(a.rdma().disconnect(b.address()));
      awaitCall("Channel.close");

      get(a.rdma().connect(b.address()));
      get(a.rdma().connections());
      awaitCall("Link.state");

      a.faults().linkFailure = "the port went down";
      a.faults().wake.run();
      awaitCall("Link.close");
      a.faults().linkFailure = null;

      get(a.rdma().connect(b.address()));
      get(b.rdma().disconnect(a.address()));
      awaitCall("Link.close");

      get(a.rdma().connect(b.address()));
      get(a.rdma().disconnect(b.address()));
      awaitCall("Link.close");

      awaitCall("PassiveEnd.tryRelease");
      assertThat(onPollingThreads).isEmpty();
    }
  }
}
