package dev.remora.internal.verbs;

import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.PendingLink;
import java.util.List;

/**
 * An Elastic Fabric Adapter, which carries work as scalable reliable datagrams (SRD). Its memory,
 * events and closing are those of any verbs device.
 */
record EfaDevice(VerbsDevice common, EfaLimits limits) implements Device {
  @Override
  public String transport() {
    return common.transport();
  }

  @Override
  public String description() {
    return common.description() + ", EFA SRD";
  }

  @Override
  public Releasable register(Grant grant) {
    return common.register(grant);
  }

  @Override
  public void bar(Grant grant) {
    common.bar(grant);
  }

  @Override
  public PendingLink dial() {
    return new EfaPendingLink(common.workingNic(), limits, false, common.unfinished());
  }

  @Override
  public PendingLink dialInbox() {
    return new EfaPendingLink(common.workingNic(), limits, true, common.unfinished());
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return new EfaPassiveEnd(
        common.workingNic(), limits, EfaEndpoint.fromBytes(offer), common.unfinished());
  }

  @Override
  public Inlet openInlet(ReceiveQueue receives) {
    return new EfaInlet(common.workingNic(), limits, receives);
  }

  @Override
  public void watch(Runnable wake) {
    common.watch(wake);
  }

  @Override
  public List<String> serviceEvents() {
    return common.serviceEvents();
  }

  @Override
  public void close() {
    common.close();
  }
}
