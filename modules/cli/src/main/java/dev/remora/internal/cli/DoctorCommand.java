package dev.remora.internal.cli;

import com.typesafe.config.ConfigFactory;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RegionPair;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.benchmarks.pair.SmallMessage;
import dev.remora.internal.cli.Finding.Verdict;
import dev.remora.internal.config.Settings;
import dev.remora.internal.cuda.Cuda;
import dev.remora.internal.cuda.Gpu;
import dev.remora.internal.shm.ShmDevice;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.DeviceInfo;
import dev.remora.internal.verbs.Inventory;
import dev.remora.internal.verbs.Nics;
import dev.remora.internal.verbs.PortInfo;
import dev.remora.internal.verbs.VerbsSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code remora doctor}. */
@Command(
    name = "doctor",
    description = "Check this machine, and try each transport between two JVMs.")
final class DoctorCommand implements Callable<Integer> {

  private final HostChecks host = new HostChecks(Path.of("/"));
  private int status;

  @Spec CommandSpec spec = CommandSpec.create();

  @Override
  public Integer call() {
    Settings all = Settings.from(ConfigFactory.load());
    VerbsSettings settings = all.verbs();
    host.findings().forEach(this::report);
    List<DeviceInfo> devices = Inventory.list();
    devices.forEach(this::checkPorts);
    checkGpus(devices);
    Nics nics = Nics.open(settings, ordinal -> Cuda.gpu(ordinal).busId());
    nics.leftOut().forEach(line -> report(Finding.warn("verbs", line)));
    boolean expected = host.hasNics() || !settings.device().isEmpty();
    boolean verbs = opens("verbs", nics.main(), expected ? Verdict.FAIL : Verdict.ABSENT);
    nics.closeAll();
    if (opens("shm", ShmDevice.open(), Verdict.WARN)) {
      attempt("shm", () -> transfer("shm"));
    }
    if (verbs) {
      attempt("verbs", () -> transfer("verbs"));
    }
    if (verbs && nics.striped().size() > 1) {
      attempt("path", () -> new PathChecks(this::report).checkNics(nics.striped()));
    }
    attempt("tcp", () -> transfer("tcp"));
    attempt("path", () -> new PathChecks(this::report).check(all.tcp().otherHosts()));
    return status;
  }

  private void checkPorts(DeviceInfo device) {
    device.problem().ifPresent(problem -> report(Finding.warn("device", problem)));
    for (PortInfo port : device.ports()) {
      String name = device.name() + " port " + port.number();
      if (!port.state().equals("ACTIVE")) {
        report(
            Finding.warn(
                "port",
                name
                    + " is "
                    + port.state()
                    + "; check its link and, on InfiniBand, the subnet manager"));
      } else if (port.linkLayer().equals("Ethernet")
          && port.gids().stream().noneMatch(gid -> gid.scope().equals("global"))) {
        report(Finding.warn("port", name + " has no global GID; give its interface an IP address"));
      } else {
        report(Finding.ok("port", name + ", " + port.linkLayer() + ", " + port.speed()));
      }
    }
  }

  private void checkGpus(List<DeviceInfo> devices) {
    String problem = Cuda.problem();
    if (problem != null) {
      report(new Finding(Verdict.ABSENT, "cuda", problem));
    }
    List<String> nics =
        devices.stream().filter(it -> it.problem().isEmpty()).map(DeviceInfo::name).toList();
    for (Gpu gpu : Cuda.gpus()) {
      String text =
          "GPU %d, %s; nearest NIC: %s; dma-buf: %b; nvidia-peermem: %b"
              .formatted(
                  gpu.ordinal(),
                  gpu.name(),
                  Inventory.nearestTo(gpu.busId(), nics).orElse("none"),
                  gpu.dmaBuf(),
                  host.hasPeerMem());
      report(
          nics.isEmpty() || gpu.dmaBuf() || host.hasPeerMem()
              ? Finding.ok("cuda", text)
              : Finding.warn("cuda", text + "; for GPUDirect, run modprobe nvidia-peermem"));
    }
  }

  private boolean opens(String transport, Availability availability, Verdict ifMissing) {
    switch (availability) {
      case Availability.Missing(String reason) -> report(new Finding(ifMissing, transport, reason));
      case Availability.Available(Device device) -> {
        report(Finding.ok(transport, device.description()));
        device.close();
      }
    }
    return availability instanceof Availability.Available;
  }

  private void transfer(String transport) {
    try (NodePair nodes = NodePair.start(transport)) {
      RegionPair regions = nodes.allocate(1 << 20);
      for (Operation operation : List.of(Operation.PUT, Operation.GET)) {
        regions.fillSource(operation, operation == Operation.PUT ? 1 : 2);
        nodes.await(nodes.rdma().run(regions.op(operation)));
        regions.checkEqual();
      }
      report(Finding.ok(transport, "1 MiB went to a second JVM, and 1 MiB came back"));
      SmallMessage.exchange(nodes);
      report(
          Finding.ok(transport, "a message of " + SmallMessage.BYTES + " bytes came to an inbox"));
    }
  }

  private void attempt(String topic, Runnable check) {
    try {
      check.run();
    } catch (RuntimeException failure) {
      report(new Finding(Verdict.FAIL, topic, RunFailure.describe(failure)));
      status = failure instanceof Mismatch ? Main.MISMATCH : status;
    }
  }

  private void report(Finding finding) {
    spec.commandLine().getOut().println(finding.line());
    status = finding.verdict() == Verdict.FAIL ? Math.max(status, Main.FAILED) : status;
  }
}
