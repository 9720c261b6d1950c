package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.Provider;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Settings for tests: small queues and chunks, and patience for an emulated machine. The system
 * properties that choose a node's device, port, GID and queue pairs choose those of the tests too.
 */
public final class TestSettings {
  private String device = property("device").orElse("");
  private int port = property("port").map(Integer::parseInt).orElse(0);
  private int gidIndex = property("gid-index").map(Integer::parseInt).orElse(-1);
  private int sendQueueDepth = 16;
  private int ackTimeout = 18;
  private int psn = -1;
  private int rnrRetry = 7;
  private int maxInlineBytes = 64;
  private long maxChunkBytes = 1 << 20;
  private Duration settleTime = Duration.ZERO;
  private QpType qpType =
      QpType.valueOf(property("qp-type").orElse("auto").toUpperCase(Locale.ROOT));
  private List<String> otherDevices = List.of();
  private GidFilter gidFilter =
      new GidFilter(
          property("gid-type"),
          property("gid-scope"),
          property("gid-subnet").map(TestSettings::subnet));
  private Optional<Boolean> memoryWindows = property("memory-windows").map("on"::equals);
  private int serviceLevel;
  private int trafficClass;

  private static Optional<String> property(String key) {
    return Optional.ofNullable(System.getProperty("remora.verbs." + key))
        .filter(value -> !value.equals("auto"));
  }

  static Subnet subnet(String cidr) {
    return Subnet.parse(cidr)
        .orElseThrow(() -> new AssertionError(cidr + " is not a subnet such as 10.1.0.0/16"));
  }

  public TestSettings device(String value) {
    device = value;
    return this;
  }

  TestSettings port(int value) {
    port = value;
    return this;
  }

  TestSettings gidIndex(int value) {
    gidIndex = value;
    return this;
  }

  public TestSettings sendQueueDepth(int value) {
    sendQueueDepth = value;
    return this;
  }

  TestSettings ackTimeout(int value) {
    ackTimeout = value;
    return this;
  }

  TestSettings rnrRetry(int value) {
    rnrRetry = value;
    return this;
  }

  public TestSettings psn(int value) {
    psn = value;
    return this;
  }

  public TestSettings maxInlineBytes(int value) {
    maxInlineBytes = value;
    return this;
  }

  public TestSettings maxChunkBytes(long value) {
    maxChunkBytes = value;
    return this;
  }

  public TestSettings settleTime(Duration value) {
    settleTime = value;
    return this;
  }

  public TestSettings qpType(QpType value) {
    qpType = value;
    return this;
  }

  TestSettings otherDevices(List<String> value) {
    otherDevices = value;
    return this;
  }

  TestSettings gidFilter(GidFilter value) {
    gidFilter = value;
    return this;
  }

  TestSettings memoryWindows(boolean value) {
    memoryWindows = Optional.of(value);
    return this;
  }

  TestSettings serviceLevel(int value) {
    serviceLevel = value;
    return this;
  }

  TestSettings trafficClass(int value) {
    trafficClass = value;
    return this;
  }

  VerbsSettings build() {
    return new VerbsSettings(
        device,
        port,
        gidIndex,
        sendQueueDepth,
        4096,
        ackTimeout,
        6,
        rnrRetry,
        12,
        16,
        0,
        255,
        serviceLevel,
        trafficClass,
        psn,
        maxInlineBytes,
        maxChunkBytes,
        settleTime,
        qpType,
        otherDevices,
        gidFilter,
        memoryWindows,
        Optional.empty(),
        Optional.empty());
  }

  /** The inside of a device. Skips the test if that is missing. */
  public Nic nic() {
    node().close();
    try (var devices = new DeviceList()) {
      return Drivers.openNic(devices.named(NicChoice.of(build(), _ -> "").device()), build());
    }
  }

  /** A node that treats its device as one of another provider. */
  TestNode nodeAs(Provider provider) {
    Nic real = nic();
    var disguised =
        new Nic(
            real.settings(),
            real.context(),
            real.limits(),
            provider,
            real.port(),
            real.domain(),
            real.sink(),
            real.waiter(),
            real.events(),
            real.health(),
            real.tasks(),
            real.unfinished(),
            real.description());
    return new TestNode(_ -> new Availability.Available(Drivers.drive(disguised, qpType)));
  }

  public Availability open() {
    return VerbsDevice.open(build());
  }

  /** Skips the test if the device is missing. */
  public TestNode node() {
    return new TestNode(_ -> open());
  }

  /** Why the device does not open, which it must not. */
  public String missingReason() {
    Availability availability = open();
    assertThat(availability).isInstanceOf(Availability.Missing.class);
    return ((Availability.Missing) availability).reason();
  }
}
