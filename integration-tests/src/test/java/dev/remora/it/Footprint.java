package dev.remora.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * What this JVM holds, after a collection.
 *
 * @param mappings those of shared memory; the JVM's own come and go
 * @param objects live instances of Remora's classes
 */
record Footprint(
    long descriptors, long mappings, long threads, long objects, long heapBytes, long directBytes) {
  static Footprint now() {
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      long objects = liveObjects();
      return new Footprint(
          open.count(),
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(it -> it.contains("memfd:"))
              .count(),
          Thread.getAllStackTraces().keySet().stream()
              .filter(it -> it.getName().contains("remora"))
              .count(),
          objects,
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
          ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
              .mapToLong(BufferPoolMXBean::getMemoryUsed)
              .sum());
    } catch (IOException | JMException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Taking the histogram collects the heap. */
  private static long liveObjects() throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    return histogram
        .toString()
        .lines()
        .filter(line -> line.contains(" dev.remora.internal.") && !line.contains("$$Lambda"))
        .mapToLong(line -> Long.parseLong(line.strip().split("\\s+", -1)[1]))
        .sum();
  }

  void assertNativeBackAt(Footprint level) {
    assertThat(descriptors).as("descriptors").isLessThanOrEqualTo(level.descriptors);
    assertThat(mappings).as("mappings").isLessThanOrEqualTo(level.mappings);
    assertThat(threads).as("threads").isLessThanOrEqualTo(level.threads);
  }

  /** Pools may have grown a little; one object or 50 bytes a cycle would be far more. */
  void assertBackAt(Footprint level) {
    assertNativeBackAt(level);

    assertThat(objects).as("objects").isLessThan(level.objects + 150);
    assertThat(heapBytes).as("heap").isLessThan(level.heapBytes + (4 << 20));
    assertThat(directBytes).as("direct buffers").isLessThan(level.directBytes + (2 << 20));
  }
}
