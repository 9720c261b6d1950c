package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.core.Speed;
import dev.remora.internal.verbs.discovery.NicRanking;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Chooses among devices that exist only in a sysfs tree. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "PCI addresses are no file names there")
class NicChoiceTest {

  private static final String EDR = "100 Gb/sec (4X EDR)";
  private static final String NDR = "400 Gb/sec (4X NDR)";
  private static final String XDR = "800 Gb/sec (4X XDR)";

  @TempDir Path root;
  private FakeSysfs host;
  private final List<String> gpus = new ArrayList<>();
  private final Set<String> unopenable = new HashSet<>();
  private final List<String> attempts = new ArrayList<>();

  @BeforeEach
  void twoSockets() {
    host = new FakeSysfs(root, "0-1");
  }

  /** Two root complexes a socket; below each, two switches with a GPU and a NIC each. */
  private void eightGpusAndEightNics(int portDown) {
    for (int gpu = 0; gpu < 8; gpu++) {
      int bus = 0x1a + 0x20 * gpu;
      String complex = "pci0000:%02x/0000:%1$02x:0%d.0".formatted(0x10 + 0x40 * (gpu / 2), gpu % 2);
      String above = complex + "/0000:%02x:00.0/0000:%02x:0".formatted(bus - 2, bus - 1);
      host.pci(above + "0.0/0000:%02x:00.0".formatted(bus), gpu / 4);
      gpus.add("0000:%02X:00.0".formatted(bus));
      // The kernel does not number NICs as CUDA numbers GPUs.
      host.nic(
          "mlx5_" + (7 - gpu),
          above + "1.0/0000:%02x:00.0".formatted(bus + 1),
          gpu / 4,
          gpu == portDown ? "down " + NDR : NDR);
    }
    host.nics.sort(null);
  }

  @Test
  void onlyTheNicOnAGpusOwnSwitchIsNearIt() {
    eightGpusAndEightNics(-1);
    Nics nics = open("gpu:2", "all");

    for (int gpu = 0; gpu < 8; gpu++) {
      for (int nic = 0; nic < 8; nic++) {
        assertThat(nics.isFarFromGpu(nic, gpu)).isEqualTo(nic != nics.numberOf("gpu:" + gpu));
      }
    }
  }

  @Test
  void devicesRightOnAVirtualMachinesRootBusAreNotFar() {
    host.pci("pci0000:00/0000:00:04.0", 0);
    gpus.add("0000:00:04.0");
    host.nic("mlx5_0", "pci0000:10/0000:10:05.0", 1, NDR);

    assertThat(open("").isFarFromGpu(0, 0)).isFalse();
  }

  @Test
  void eachGpuGetsTheNicOnItsOwnSwitch() {
    eightGpusAndEightNics(-1);
    Nics nics = open("gpu:2", "all");
    assertThat(nics.names()).hasSize(8).startsWith("mlx5_5");
    assertThat(nics.others()).extracting(Device::description).isEqualTo(nics.names().subList(1, 8));
    assertThat(attempts).doesNotHaveDuplicates();
    for (int gpu = 0; gpu < 8; gpu++) {
      assertThat(nics.names().get(nics.numberOf("gpu:" + gpu))).isEqualTo("mlx5_" + (7 - gpu));
    }
  }

  @Test
  void gpuWhoseNicIsDownGetsOneOnItsRootComplexAndElseOnItsSocket() {
    eightGpusAndEightNics(0);
    assertThat(open("gpu:0").names()).containsExactly("mlx5_6");
    unopenable.add("mlx5_6");
    assertThat(open("gpu:0").names()).containsExactly("mlx5_4");
  }

  @Test
  void byDefaultEveryUsableNicIsOpenedIfTheNodeStripes() {
    eightGpusAndEightNics(-1);
    unopenable.add("mlx5_6");
    Nics nics = open(true, "mlx5_3", "auto");
    assertThat(nics.striped()).hasSize(7).startsWith("mlx5_3").doesNotContain("mlx5_6");
    assertThat(nics.leftOut()).isEmpty();
    assertThat(open(false, "mlx5_3", "auto").names()).containsExactly("mlx5_3");
    assertThat(open(false, "mlx5_3", "mlx5_4").striped()).isEmpty();
  }

  @Test
  void capabilityLiftsTheMemlockLimitOnlyInTheFirstUserNamespace() {
    String all = "         0          0 4294967295\n";
    assertThat(Memlock.overridesLimit("Name:\tjava\nCapEff:\t0000000000004000\n", all)).isTrue();
    assertThat(
            Memlock.overridesLimit("CapPrm:\t0000000000004000\nCapEff:\t00000000a80425fb\n", all))
        .isFalse();
    assertThat(Memlock.overridesLimit("CapEff:\t000001ffffffffff\n", "0 1000 1\n")).isFalse();
  }

  @Test
  void placementPicksAmongTheOpenNicsOnly() {
    eightGpusAndEightNics(-1);
    Nics nics = open("mlx5_0", "gpu:0", "mlx5_7");
    assertThat(nics.names()).containsExactly("mlx5_0", "mlx5_7");
    assertThat(Stream.of("gpu:3", "gpu:4", "numa:0", "numa:1", "mlx5_7").map(nics::numberOf))
        .containsExactly(1, 0, 1, 0, 1);
    assertThatThrownBy(() -> nics.numberOf("mlx5_3"))
        .isInstanceOf(TransportException.class)
        .hasMessageContainingAll("mlx5_0 (numa:1), mlx5_7 (numa:0)", "other-devices");
  }

  @ParameterizedTest
  @ValueSource(strings = {" GPU : 5 ", "Gpu:05", " mlx5_2\t"})
  void letterCaseAndSpacesDoNotMatter(String selector) {
    eightGpusAndEightNics(-1);
    gpus.replaceAll(busId -> "0000" + busId);
    assertThat(open(selector).names()).containsExactly("mlx5_2");
  }

  @Test
  void selectorThatMatchesNothingSaysWhatThereIs() {
    eightGpusAndEightNics(-1);
    assertThat(reason("numa:2")).contains("no RDMA device at numa:2", "mlx5_7 (numa:0)");
    assertThat(reason("mlx5_8")).contains("no RDMA device named mlx5_8", "mlx5_0");
    assertThat(reason("gpu:8")).isEqualTo("there is no GPU 8");
    assertThat(reason("gpu:")).contains("numa:N or gpu:N");
  }

  @Test
  void fastestActivePortWinsBesideABond() {
    host.nic("mlx5_0", "pci0000:00/0000:01:00.0", 0, "down " + XDR, "25 Gb/sec (1X EDR)");
    host.nic("mlx5_2", "pci0000:00/0000:02:00.0", 0, EDR);
    // A bond is one device, on the first of its functions.
    host.nic("mlx5_bond_0", "pci0000:80/0000:81:00.0", 1, NDR);
    host.pci("pci0000:80/0000:81:00.1", 1);
    assertThat(open("auto").names()).containsExactly("mlx5_bond_0");
    assertThat(open("NUMA:0").names()).containsExactly("mlx5_2");
    host.nic("mlx5_4", "pci0000:80/0000:82:00.0", 1, XDR);
    assertThat(open("").names()).containsExactly("mlx5_4");
  }

  @Test
  void nicWithoutAnIpAddressComesLast() {
    String empty = "0000:0000:0000:0000:0000:0000:0000:0000";
    host.nic("mlx5_0", "pci0000:00/0000:01:00.0", 0, NDR);
    host.nic("mlx5_1", "pci0000:00/0000:01:00.1", 0, EDR);
    host.roce("mlx5_0", empty);
    host.roce("mlx5_1", empty, "0000:0000:0000:0000:0000:ffff:c000:0201");

    assertThat(open("auto", "all").names()).containsExactly("mlx5_1", "mlx5_0");
  }

  @Test
  void gpusOnOneSwitchTakeDifferentNics() {
    String above = "pci0000:00/0000:00:01.0/0000:01:00.0/0000:02:0";
    for (int i = 0; i < 2; i++) {
      host.pci(above + "%d.0/0000:1%1$d:00.0".formatted(i), 0);
      gpus.add("0000:1%d:00.0".formatted(i));
      host.nic("mlx5_" + i, above + "%d.0/0000:2%1$d:00.0".formatted(i + 2), 0, NDR);
    }
    Nics nics = open("gpu:0", "gpu:1");

    assertThat(nics.names()).containsExactly("mlx5_0", "mlx5_1");
    assertThat(Stream.of("gpu:0", "gpu:1").map(nics::numberOf)).containsExactly(0, 1);
  }

  @Test
  void podPassesOverTheDevicesThatItSeesButCannotOpen() {
    eightGpusAndEightNics(-1);
    unopenable.addAll(host.nics);
    assertThat(reason("auto")).contains("mlx5_0 is not ours", "mlx5_7 is not ours");
    unopenable.removeAll(List.of("mlx5_3", "mlx5_6"));
    Nics nics = open("auto", "all");
    assertThat(nics.names()).containsExactly("mlx5_3", "mlx5_6");
    assertThat(nics.leftOut()).hasSize(6).allMatch(line -> line.endsWith("is not ours"));
  }

  @Test
  void iwarpDeviceIsPassedOverAndRefusedByName() {
    host.nic("irdma0", "pci0000:00/0000:00:06.0", 0, NDR);
    host.nodeType("irdma0", "4: RNIC");
    host.nic("mlx5_0", "pci0000:00/0000:00:07.0", 0, EDR);
    host.nodeType("mlx5_0", "1: CA");

    assertThat(open("auto").names()).containsExactly("mlx5_0");
    assertThat(reason("irdma0")).contains("irdma0 is an iWARP device", "switch it to RoCE");
  }

  @Test
  void machineWithOneNumaNodeHasEveryNicOnIt() {
    host = new FakeSysfs(root, "0");
    host.nic("efa_0", "pci0000:00/0000:00:06.0", -1, EDR);
    assertThat(open("numa:0").names()).containsExactly("efa_0");
  }

  @Test
  void devicesThatSysfsDoesNotKnowAreTriedInTheirOrder() {
    host.nics.addAll(List.of("second", "first"));
    gpus.add("0000:3B:00.0");
    assertThat(open("gpu:0").names()).containsExactly("second");
  }

  @ParameterizedTest
  @CsvSource({
    "1,1,2.5 Gb/sec (1X),2500", "2,2,20 Gb/sec (4X DDR),20000", "8,4,120 Gb/sec (12X QDR),120000",
    "2,8,40 Gb/sec (4X FDR10),40000", "2,16,56 Gb/sec (4X FDR),56000",
        "4,32,200 Gb/sec (8X EDR),200000",
    "16,64,100 Gb/sec (2X HDR),100000", "2,128,400 Gb/sec (4X NDR),400000",
        "2,256,800 Gb/sec (4X XDR),800000"
  })
  void verbsAndSysfsAgreeOnSpeeds(int width, int speed, String rate, int megabits) {
    assertThat(Speed.ofRate(rate)).contains(Speed.ofBits(width, speed));
    assertThat(Speed.ofBits(width, speed).megabits()).isEqualTo(megabits);
  }

  private String reason(String selector) {
    return ((Availability.Missing) open(selector).main()).reason();
  }

  private Nics open(String main, String... others) {
    return open(false, main, others);
  }

  private Nics open(boolean stripes, String main, String... others) {
    var ranking = new NicRanking(host.sysfs(), 0, this::busId);
    return Nics.open(
        ranking, new NicOpener(ranking, host.nics, this::device), main, List.of(others), stripes);
  }

  private String busId(int ordinal) {
    if (ordinal >= gpus.size()) {
      throw new TransportException(Fault.INVALID, "there is no GPU " + ordinal);
    }
    return gpus.get(ordinal);
  }

  /** One that can only tell its description. */
  private Device device(String name) {
    attempts.add(name);
    Drivers.refuseIwarp(host.sysfs(), name);
    if (unopenable.contains(name)) {
      throw new TransportException(Fault.TRANSPORT_ERROR, name + " is not ours");
    }
    return (Device)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Device.class}, (_, _, _) -> name);
  }
}
