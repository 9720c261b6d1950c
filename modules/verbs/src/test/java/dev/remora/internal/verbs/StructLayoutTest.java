package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.ffi.Errno;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.verbs.raw.Struct;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler check all that the raw package declares. It finds that by reflection. */
class StructLayoutTest {
  private static final String HEADERS =
      """
      #include <errno.h>
      #include <fcntl.h>
      #include <infiniband/verbs.h>
      #include <stddef.h>
      #include <stdio.h>
      #include <sys/epoll.h>
      #include <sys/eventfd.h>
      #include <sys/resource.h>
      """;

  /** A C expression, and the value that the Java side counts on. */
  private record Claim(String expression, long value) {
    String asC() {
      return "printf(\"%%s = %%lld\\n\", \"%1$s\", (long long) (%1$s));\n".formatted(expression);
    }

    String asOutput() {
      return expression + " = " + value;
    }
  }

  private final List<Claim> claims = new ArrayList<>();

  @Test
  void everySizeOffsetAndConstantMatchesTheHeaders(@TempDir Path folder) throws Exception {
    Programs.requireCompiler();
    Prerequisite.require(
        Files.exists(Path.of("/usr/include/infiniband/verbs.h")),
        "libibverbs-dev is not installed");
    for (Class<?> type : rawClasses()) {
      collect(type);
    }
    collect(Errno.class);
    assertThat(claims)
        .extracting(Claim::expression)
        .contains(
            "IBV_QP_STATE",
            "ENOMEM",
            "IBV_EVENT_DEVICE_FATAL",
            "offsetof(struct ibv_async_event, element.port_num)",
            "offsetof(struct ibv_send_wr, wr.rdma.rkey)",
            "offsetof(struct ibv_srq_init_attr, attr.max_wr)",
            "sizeof(struct ibv_recv_wr)",
            "IBV_WC_RECV_RDMA_WITH_IMM",
            "sizeof(struct epoll_event)");

    String body = claims.stream().map(Claim::asC).collect(Collectors.joining());
    Path source =
        Files.writeString(
            folder.resolve("layout.c"), HEADERS + "int main(void) {\n" + body + "}\n");
    String program = folder.resolve("layout").toString();
    Programs.run(List.of("gcc", "-o", program, source.toString()));

    assertThat(Programs.run(List.of(program)).lines())
        .containsExactlyElementsOf(claims.stream().map(Claim::asOutput).toList());
  }

  private static List<Class<?>> rawClasses() throws Exception {
    List<Class<?>> classes = new ArrayList<>();
    try (Stream<Path> files =
        Files.list(Path.of(Struct.class.getResource("Struct.class").toURI()).getParent())) {
      for (Path file : files.sorted().toList()) {
        String name = file.getFileName().toString().replace(".class", "");
        classes.add(Class.forName(Struct.class.getPackageName() + "." + name));
      }
    }
    return classes;
  }

  private void collect(Class<?> type) throws IllegalAccessException {
    for (var field : type.getFields()) {
      switch (field.get(null)) {
        case Struct struct -> collect(struct);
        case Number constant -> claims.add(new Claim(field.getName(), constant.longValue()));
        default -> {}
      }
    }
  }

  private void collect(Struct struct) {
    String size = "sizeof(" + struct.name() + ")";
    if (struct.complete()) {
      claims.add(new Claim(size, struct.size()));
    } else {
      claims.add(new Claim(size + " >= " + struct.size(), 1));
    }
    collectMembers(struct.name(), "", 0, struct.layout());
  }

  private void collectMembers(String type, String prefix, long start, MemoryLayout layout) {
    if (!(layout instanceof GroupLayout group)) {
      return;
    }
    for (MemoryLayout member : group.memberLayouts()) {
      if (member.name().isPresent()) {
        String name = member.name().get();
        String path = prefix + name;
        long offset = start + group.byteOffset(MemoryLayout.PathElement.groupElement(name));
        claims.add(new Claim("offsetof(%s, %s)".formatted(type, path), offset));
        claims.add(new Claim("sizeof(((%s *) 0)->%s)".formatted(type, path), member.byteSize()));
        collectMembers(type, path + ".", offset, member);
      }
    }
  }
}
