package dev.remora.internal.model;

import static java.util.Objects.requireNonNull;

/**
 * The content of an {@code RdmaFile}.
 *
 * @param number random; whoever knows it can download and withdraw the file
 */
public record FileId(NodeId owner, long number, long size) {
  public FileId {
    requireNonNull(owner, "owner");
    if (size < 0) {
      throw new IllegalArgumentException("no file has " + size + " bytes");
    }
  }

  @Override
  public String toString() {
    return "RdmaFile(%d bytes on %s)".formatted(size, owner);
  }
}
