package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.verbs.raw.Libibverbs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library is loaded once in a JVM, so each way for it to be missing takes a new one. */
class MissingDeviceTest {
  /** Prints why there is no device. */
  static final class Probe {
    private Probe() {}

    public static void main(String[] args) {
      System.out.println(new TestSettings().missingReason());
    }
  }

  @Test
  void unloadableLibraryIsAnAnswer(@TempDir Path folder) throws IOException {
    Programs.requireLinux();
    Files.createFile(folder.resolve("libibverbs.so.1"));

    assertThat(probeWithLibraryIn(folder))
        .contains("libibverbs.so.1 cannot be loaded", "install rdma-core");
  }

  @Test
  void oldLibraryIsAnAnswerThatNamesWhatItLacks(@TempDir Path folder) throws IOException {
    Programs.requireCompiler();
    Path source = Files.writeString(folder.resolve("old.c"), "void ibv_alloc_pd(void) {}");
    Programs.run(List.of("gcc", "-shared", "-o", folder + "/libibverbs.so.1", source.toString()));

    assertThat(probeWithLibraryIn(folder))
        .contains("ibv_reg_mr_iova2", "ibv_create_qp", "or newer")
        .doesNotContain("ibv_alloc_pd");
  }

  @Test
  void otherOperatingSystemIsAnAnswer() {
    assertThat(Programs.java(List.of(), Probe.class, "-Dos.name=FreeBSD"))
        .contains("need 64-bit Linux", "FreeBSD");
  }

  @Test
  void absentDeviceIsAnAnswer() {
    Prerequisite.require(Libibverbs.problem() == null, String.valueOf(Libibverbs.problem()));

    assertThat(new TestSettings().device("absent0").missingReason())
        .startsWith("there is no RDMA device");
  }

  private static String probeWithLibraryIn(Path folder) {
    return Programs.java(List.of("env", "LD_LIBRARY_PATH=" + folder), Probe.class);
  }
}
