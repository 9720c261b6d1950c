package dev.remora.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class OutputFileTest {
  private static final MemorySegment NEW = MemorySegment.ofArray("new".getBytes(UTF_8));

  @TempDir Path folder;

  @Test
  void nothingHasANameBeforeTheCommitSoThatAKillLeavesNothing() {
    try (OutputFile output = OutputFile.open(folder.resolve("out"))) {
      output.write(NEW);
      assertThat(folder).isEmptyDirectory();
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aCommitKeepsLinksAndPermissions() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "older");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);

    try (OutputFile output = OutputFile.open(link)) {
      output.write(NEW);
      assertThat(file).hasContent("older");
      output.commit();
    }

    assertThat(file).hasContent("new");
    assertThat(link).isSymbolicLink();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("file", "link");
  }

  @Test
  void aFullDiskIsNamed() {
    try (OutputFile output = OutputFile.open(Path.of("/dev/full"))) {
      assertThatThrownBy(() -> output.write(NEW)).hasMessageStartingWith("cannot write /dev/full");
    }
  }

  @Test
  void aReplacedFileKeepsItsOwnerGroupAndMode(@TempDir Path own) throws IOException {
    Path file = Files.writeString(own.resolve("shared"), "old");
    Files.setAttribute(file, "unix:mode", 0660);
    if (Files.getAttribute(file, "unix:uid").equals(0)) {
      Files.setAttribute(file, "unix:uid", 1234);
      Files.setAttribute(file, "unix:gid", 1234);
    }
    var before = Files.readAttributes(file, "unix:uid,gid,mode");

    try (OutputFile output = OutputFile.open(file)) {
      output.commit();
    }

    assertThat(file).isEmptyFile();
    assertThat(Files.readAttributes(file, "unix:uid,gid,mode")).isEqualTo(before);
  }
}
