package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.verbs.core.AsyncEvents;
import dev.remora.internal.verbs.core.Connector;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.memory.Registrations;
import java.util.ArrayList;
import java.util.List;

/** One port of an RDMA NIC, with the kind of queue pair that suits it. */
public final class VerbsDevice implements Device {

  private final Nic nic;

  private final Connector connector;
  private final Registrations registrations;
  private final String description;

  /** {@code kind} is appended to the NIC's description. */
  VerbsDevice(Nic nic, Connector connector, String kind) {
    this.nic = nic;
    this.connector = connector;
    registrations = new Registrations(nic);
    description = nic.description() + kind;
  }

  /** Opens the main device alone, or says why there is none and what to do. It knows no GPU. */
  public static Availability open(VerbsSettings settings) {
    return Nics.open(settings, List.of(), VerbsDevice::noGpu).main();
  }

  private static String noGpu(int ordinal) {
    throw new TransportException(
        Fault.UNSUPPORTED, "the place of GPU " + ordinal + " is not known here; name the device");
  }

  @Override
  public String transport() {
    return Nic.TRANSPORT;
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Releasable register(Grant grant) {

    // No peer can come through a failed device, and the grant must still serve other transports.
    return openNic().health().fatal() == null ? registrations.add(grant) : () -> true;
  }

  /** If shutting peers out fails, the grant's release tries again. */
  @Override
  public void bar(Grant grant) {
    registrations.tryBar(grant);
  }

  @Override
  public PendingLink dial(int poller) {
    return workingConnector().dial(poller);
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return workingConnector().accept(offer);
  }

  @Override
  public Pending<Channel> dialChannel(int poller) {
    return workingConnector().dialChannel();
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer, int poller) {
    return workingConnector().acceptChannel(offer);
  }

  @Override
  public void watch(Runnable wake) {
    openNic().tasks().watch(wake);
    nic.events().watch(wake);
  }

  @Override
  public List<String> serviceEvents() {
    nic.tasks().runPending();
    if (nic.health().isClosed() || nic.health().fatal() != null) {
      return List.of();
    }
    List<String> lines = onEvents(nic.events().take());
    if (nic.health().fatal() == null) {
      nic.events().rearm();
    }
    return lines;
  }

  /** Acts on events, and returns the lines for the log. */
  List<String> onEvents(List<AsyncEvents.Event> events) {
    List<String> lines = new ArrayList<>();
    for (AsyncEvents.Event event : events) {
      String line = nic.health().onEvent(event);
      if (line != null) {
        lines.add(line);
      }
    }
    if (nic.health().fatal() != null) {
      // With the passive ends gone no peer reaches memory, even if it cannot be deregistered.
      nic.closeUnfinished();
      registrations.close();
    }
    return lines;
  }

  /** A link or channel that is still open fails, and what it needs stays until the next call. */
  @Override
  public void close() {
    nic.closeUnfinished();
    registrations.close();
    nic.close();
  }

  private Connector workingConnector() {
    nic.tasks().runPending();
    String fatal = openNic().health().fatal();
    if (fatal != null) {
      throw new TransportException(Fault.UNREACHABLE, fatal);
    }
    return connector;
  }

  private Nic openNic() {
    if (nic.health().isClosed()) {
      throw new TransportException(
          Fault.SHUT_DOWN, "the device " + nic.context().name() + " has been closed");
    }
    return nic;
  }
}
